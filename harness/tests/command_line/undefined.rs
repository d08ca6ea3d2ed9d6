//! What target `reference` reports as undefined, and what it must not.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use shaderproof::engine::cpu::{Consequence, CpuEngine, UndefinedKind};
use shaderproof::execute::{ReadOutputs, execute};
use shaderproof::outcome::Cause;
use shaderproof::route::{Router, Target};
use shaderproof::script::{CaseFile, Test};

use crate::fixture::{Scratch, passing};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/undefined");

/// The report that a case's comment `undefined: KIND, CONSEQUENCE` asks for on its line, or null without one.
fn marked(text: &str) -> Value {
    let mark = text.lines().zip(1..).find_map(|(line, number)| Some((line.split_once(" undefined: ")?.1, number)));
    mark.map_or(Value::Null, |(words, line)| json!([words.split(", ").collect::<Vec<_>>(), line]))
}

#[test]
fn each_case_is_flagged_on_its_marked_line_or_passes() {
    let scratch = Scratch::with(&[]);
    let status = scratch.command("run --target reference").arg(FOLDER).output().unwrap().status;
    assert_eq!(status.code(), Some(1));
    let results = scratch.json();
    let records = results["results"].as_array().unwrap();
    assert_eq!(records.len(), fs::read_dir(FOLDER).unwrap().count() - 1);
    for record in records {
        let (name, report) = (record["case"].as_str().unwrap(), &record["undefined"]);
        let expected = marked(&fs::read_to_string(Path::new(FOLDER).join(name)).unwrap());
        if expected.is_null() {
            assert_eq!(record["status"], "Pass", "{record:#}");
        } else {
            assert_eq!(
                json!([[report["kind"], report["consequence"]], report["place"]["line"]]),
                expected,
                "{record:#}"
            );
            assert_eq!(record["status"], "Fail");
            assert!(record["reason"].as_str().unwrap().contains(&format!("{name}:{}: undefined", expected[1])));
        }
    }
}

#[test]
fn a_program_gets_the_report_as_a_value() {
    let file = CaseFile::load(&Path::new(FOLDER).join("division-by-zero.amber"), Path::new(FOLDER)).unwrap();
    let Test::Vulkan(script) = &*file.case(None).unwrap() else { panic!("AmberScript is Vulkan-style") };
    let programs = Router::new(false).route(script, Target::Reference.into(), None, &mut |_| {}).programs.unwrap();
    let stop = execute(script, &programs, &mut CpuEngine, ReadOutputs::No).result.unwrap_err();
    let Cause::Undefined(report) = stop.cause else { panic!("{stop}") };
    assert_eq!((report.kind, report.consequence), (UndefinedKind::DivisionByZero, Consequence::Output));
    assert_eq!(report.second_place.unwrap().line, report.place.line.map(|line| line + 1));
}

#[test]
fn an_endless_loop_costs_one_result() {
    let endless = passing().replace("value = 7u;", "\nwhile (value != 7u) value += 2u;");
    let scratch = Scratch::with(&[("a.amber", &endless), ("b.amber", &passing())]);
    scratch
        .expect(1, "run . --target reference --driver-env cpu:SHADERPROOF_STEP_LIMIT=5000")
        .says("a.amber:6: the shader is still running here after 5000 steps");
    assert_eq!(scratch.statuses(), ["a.amber@reference/cpu,Timeout", "b.amber@reference/cpu,Pass"]);
}

#[test]
fn a_shader_too_large_to_hold_is_refused_at_once() {
    let huge = passing().replace("value = 7u;", "uint all[2000000]; all[value] = 7u; value = all[0];");
    let scratch = Scratch::with(&[("a.amber", &huge), ("b.amber", &passing())]);
    scratch.expect(0, "run . --target reference").says("room for more than 524288 scalars");
}
