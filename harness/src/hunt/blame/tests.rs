//! The reasoning, on findings that no driver here would give.

use super::controls::Control::{self, *};
use super::finding::{Finding, Kinship};
use super::reasoning::{Failure, decide};
use crate::outcome::Step;
use crate::route::{Api, Route, Target};
use crate::run::{Blame, Symptom, Verdict};

const PASS: Finding = Finding {
    name: String::new(),
    kinship: Kinship::Independent,
    verdict: Verdict::Pass,
    step: None,
    symptom: None,
    checks: 1,
    reason: String::new(),
};

fn fails_in(step: Step) -> Finding {
    Finding { verdict: Verdict::Fail, step: Some(step), ..PASS }
}

fn wrong() -> Finding {
    fails_in(Step::Compare)
}

fn showing(symptom: Symptom) -> Finding {
    Finding { symptom: Some(symptom), ..fails_in(Step::Execute) }
}

fn here(finding: Finding) -> Finding {
    Finding { kinship: Kinship::Same, ..finding }
}

fn blame(route: impl Into<Route>, own: Finding, controls: &[(Control, Finding)]) -> Blame {
    blame_in(route.into(), false, own, controls)
}

fn blame_in(route: Route, is_generated: bool, own: Finding, controls: &[(Control, Finding)]) -> Blame {
    let (api, is_hlsl_by_glslang) = (route.target.api().unwrap_or(Api::Vulkan), route.target == Target::Hlsl);
    let failure = Failure { finding: here(own), route, api, is_hlsl_by_glslang, is_flaky: false, is_generated };
    let mut ask = |asked| {
        let (control, finding) = controls.iter().find(|(control, _)| *control == asked)?;
        Some(Finding { name: format!("{control:?}"), ..finding.clone() })
    };
    decide(&failure, &mut ask).0
}

#[test]
fn a_translation_is_blamed_if_the_interpreter_fails_it_though_another_driver_is_lucky() {
    let controls =
        |interpreted| [(Native, here(PASS)), (Reference, PASS), (Elsewhere, PASS), (Interpreted, interpreted)];
    assert_eq!(blame(Target::Spirv, wrong(), &controls(showing(Symptom::Undefined))), Blame::Translator);
    assert_eq!(blame(Target::VulkanGlsl, wrong(), &controls(wrong())), Blame::Translator);
    assert_eq!(blame(Target::Hlsl, wrong(), &controls(wrong())), Blame::Undecided);
    assert_eq!(blame(Target::Spirv, wrong(), &controls(PASS)), Blame::Driver);
}

#[test]
fn an_emitter_is_not_blamed_for_what_glslang_makes_of_its_hlsl() {
    let route = |target: Target| Route { emitter: Some("x".parse().unwrap()), ..target.into() };
    let controls = [(Native, here(PASS)), (Reference, PASS), (Interpreted, wrong()), (Ours, PASS)];
    for own in [wrong(), fails_in(Step::OutsideCompile)] {
        assert_eq!(blame(route(Target::VulkanGlsl), own.clone(), &controls), Blame::Emitter);
        assert_eq!(blame(route(Target::Hlsl), own, &controls), Blame::Undecided);
    }
    assert_eq!(blame(route(Target::Hlsl), fails_in(Step::Emit), &controls), Blame::Emitter);
}

#[test]
fn independent_drivers_outvote_the_interpreter_and_related_ones_do_not() {
    let controls = |other| [(Native, here(PASS)), (Reference, PASS), (Interpreted, PASS), (Elsewhere, other)];
    assert_eq!(blame(Target::Spirv, wrong(), &controls(wrong())), Blame::Translator);
    let related = Finding { kinship: Kinship::Related, ..wrong() };
    assert_eq!(blame(Target::Spirv, wrong(), &controls(related.clone())), Blame::Driver);
    assert_eq!(blame(Target::Native, wrong(), &[(NativeElsewhere, related)]), Blame::Undecided);
    assert_eq!(blame(Target::Native, wrong(), &[(NativeElsewhere, wrong())]), Blame::Case);
    assert_eq!(
        blame(Target::Native, wrong(), &[(NativeElsewhere, Finding { checks: 2, ..wrong() })]),
        Blame::Undecided
    );
    assert_eq!(blame(Target::Native, wrong(), &[(NativeElsewhere, wrong()), (Reference, PASS)]), Blame::Undecided);
}

#[test]
fn invalid_usage_is_the_fault_of_whoever_brought_it_in() {
    let invalid = || here(showing(Symptom::InvalidUsage));
    assert_eq!(blame(Target::Native, wrong(), &[(NativeValidated, invalid()), (NativeElsewhere, PASS)]), Blame::Case);
    assert_eq!(blame(Target::Spirv, wrong(), &[(Validated, invalid()), (Elsewhere, PASS)]), Blame::Translator);
    assert_eq!(blame(Target::Spirv, wrong(), &[(Validated, invalid()), (NativeValidated, invalid())]), Blame::Case);
}

#[test]
fn the_interpreter_is_no_witness_for_the_values_that_it_gave() {
    let blame = |controls: &[_]| blame_in(Target::Native.into(), true, wrong(), controls);
    assert_eq!(blame(&[(Reference, PASS), (NativeInterpreted, wrong())]), Blame::Undecided);
    assert_eq!(blame(&[(Reference, PASS), (NativeInterpreted, PASS)]), Blame::Undecided);
    assert_eq!(blame(&[(Reference, PASS), (NativeElsewhere, PASS)]), Blame::Driver);
}

#[test]
fn the_interpreter_tells_the_two_front_ends_apart() {
    let glslang = [(Reference, PASS), (NativeInterpreted, wrong()), (NativeElsewhere, wrong())];
    assert_eq!(blame(Target::Native, wrong(), &glslang), Blame::OutsideCompiler);
    let ours = [(Native, here(PASS)), (Reference, wrong()), (NativeInterpreted, PASS)];
    for target in [Target::Spirv, Target::Glsl, Target::Cpp, Target::Reference] {
        assert_eq!(blame(target, wrong(), &ours), Blame::Translator, "{target}");
    }
}

#[test]
fn a_refusal_needs_a_second_compiler() {
    let (translate, compile) = (|| fails_in(Step::Translate), || fails_in(Step::OutsideCompile));
    assert_eq!(blame(Target::Spirv, translate(), &[(Native, PASS)]), Blame::Translator);
    assert_eq!(blame(Target::Spirv, translate(), &[(Native, compile())]), Blame::Case);
    assert_eq!(blame(Target::Spirv, translate(), &[]), Blame::Undecided);
    assert_eq!(blame(Target::Native, compile(), &[(Reference, PASS)]), Blame::OutsideCompiler);
    assert_eq!(blame(Target::Wgsl, compile(), &[(Native, PASS)]), Blame::Translator);
    assert_eq!(blame(Target::Wgsl, compile(), &[]), Blame::Translator);
    let source = Finding { symptom: Some(Symptom::SourceRefused), ..compile() };
    assert_eq!(blame(Target::Wgsl, source, &[]), Blame::Undecided);
    assert_eq!(blame(Target::Glsl, compile(), &[(Native, PASS), (Elsewhere, PASS)]), Blame::Driver);
}

#[test]
fn a_driver_that_nothing_vouches_for_leaves_it_undecided() {
    assert_eq!(blame(Target::Glsl, wrong(), &[(Native, PASS), (Reference, PASS), (Spirv, PASS)]), Blame::Undecided);
    assert_eq!(blame(Target::Glsl, wrong(), &[(Native, here(PASS))]), Blame::Translator);
    assert_eq!(blame(Target::Spirv, wrong(), &[]), Blame::Undecided);
}
