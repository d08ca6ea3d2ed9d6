//! From what the controls find to a party and a sentence. A control runs only when its answer can matter.

use super::controls::Control;
use super::finding::{Finding, Kinship};
use crate::outcome::Step;
use crate::route::{Api, Route, Target};
use crate::run::{Blame, Symptom, Verdict};

/// What is to be explained.
pub(super) struct Failure {
    pub finding: Finding,
    pub route: Route,
    /// That of the driver.
    pub api: Api,
    pub is_hlsl_by_glslang: bool,
    pub is_flaky: bool,
    /// Whether the interpreter gave the values that the case expects, so that its passing proves little.
    pub is_generated: bool,
}

/// Runs a control. A control that cannot run, or skips the case, finds nothing.
type Ask<'a> = dyn FnMut(Control) -> Option<Finding> + 'a;

/// A party and the evidence.
type Ruling = (Blame, String);

pub(super) fn decide(failure: &Failure, ask: &mut Ask<'_>) -> Ruling {
    let &Failure { finding: ref own, route, api, is_hlsl_by_glslang, is_flaky, is_generated } = failure;
    match (Inquiry { own, route, api, is_flaky, is_generated, ask }).decide() {
        // Our emitter passes only because it works around them.
        (Blame::Emitter, _) if is_hlsl_by_glslang && own.step > Some(Step::Emit) => {
            let doubt =
                "The HLSL is wrong, or meets one of the faults of glslang's HLSL front end. DXC or Slang tells which.";
            (Blame::Undecided, doubt.to_owned())
        }
        ruling => ruling,
    }
}

struct Inquiry<'a, 'b> {
    own: &'a Finding,
    route: Route,
    api: Api,
    is_flaky: bool,
    is_generated: bool,
    ask: &'a mut Ask<'b>,
}

macro_rules! rule {
    ($party:expr, $($sentence:tt)*) => {
        return ($party, format!($($sentence)*))
    };
}

impl Inquiry<'_, '_> {
    fn passing(&mut self, control: Control) -> Option<Finding> {
        (self.ask)(control).filter(Finding::passes)
    }

    fn showing(&mut self, control: Control, symptom: Symptom) -> Option<Finding> {
        (self.ask)(control).filter(|finding| finding.shows(symptom))
    }

    /// Who translated the shaders, as a party and by name.
    fn author(&self) -> (Blame, String) {
        match self.route.active_emitter() {
            Some(name) => (Blame::Emitter, name.to_string()),
            None => (Blame::Translator, "the translator".into()),
        }
    }

    fn decide(mut self) -> Ruling {
        let (own, (author, name)) = (self.own, self.author());
        let has_died = own.verdict != Verdict::Fail;
        match own.step {
            _ if own.shows(Symptom::Killed) => rule!(Blame::Undecided, "Something outside the run killed the worker."),
            Some(Step::Translate) if has_died => {
                rule!(Blame::Translator, "The worker died or hung inside the translator.")
            }
            Some(Step::Emit) if has_died => rule!(author, "It is {name} that crashed or hung, on a valid shader."),
            Some(Step::Emit) => rule!(author, "The shader passes spirv-val, and {name} refuses it."),
            _ if own.shows(Symptom::Panic) => rule!(Blame::Shaderproof, "The harness's own code panicked."),
            None => rule!(Blame::Undecided, "The worker never began the case."),
            Some(Step::Parse) if has_died => rule!(Blame::Shaderproof, "The worker died or hung reading the case."),
            Some(Step::Parse) => rule!(Blame::Case, "The case cannot be read, so nothing has translated or run it."),
            // Another compiler may take minutes over such a shader, and its verdict would change nothing.
            _ if own.shows(Symptom::PastLimit) => rule!(Blame::Case, "A shader is past a limit of {name}."),
            Some(Step::Translate) => self.translating(),
            Some(Step::OutsideCompile) => self.compiling(),
            Some(Step::Pipeline | Step::Execute | Step::Compare) => self.running(),
        }
    }

    fn translating(&mut self) -> Ruling {
        let (author, name) = (Blame::Translator, "the translator");
        match (self.ask)(Control::Native) {
            Some(native) if native.stops_at_shaders() => {
                rule!(Blame::Case, "{native} fails at the same shaders, without {name}.")
            }
            Some(native) if native.step.is_none_or(|step| step > Step::OutsideCompile) => {
                rule!(author, "The compiler of {native} gives the verdict that the case expects, and {name} does not.")
            }
            _ => rule!(Blame::Undecided, "No other compiler gave a verdict on the shaders that {name} stops at."),
        }
    }

    /// An OpenGL driver is its own compiler.
    fn compiler(&self) -> Blame {
        if self.api == Api::OpenGl { Blame::Driver } else { Blame::OutsideCompiler }
    }

    fn compiling(&mut self) -> Ruling {
        let (own, compiler, (author, name)) = (self.own, self.compiler(), self.author());
        if own.verdict != Verdict::Fail || own.shows(Symptom::CompilerFault) {
            rule!(compiler, "The compiler crashed, hung or reported an internal error, as no shader may make it do.");
        }
        if self.route.target == Target::Native {
            return self.compiling_source(own);
        }
        let native = (self.ask)(Control::Native);
        match &native {
            Some(native) if native.stops_at_shaders() && native.reason == own.reason => {
                return self.compiling_source(native);
            }
            None if own.shows(Symptom::SourceRefused) => {
                rule!(
                    Blame::Undecided,
                    "The source itself is refused, before {name} sees it, and `native` skips the case."
                )
            }
            Some(native) if native.shows(Symptom::InvalidUsage) => return invalid(native),
            Some(native) if native.stops_at_shaders() => {
                rule!(Blame::Undecided, "The translation is refused, but {native} fails at the source too.")
            }
            _ => {}
        }
        if let Some(other) = (self.api == Api::OpenGl).then(|| self.passing(Control::Elsewhere)).flatten() {
            rule!(compiler, "{other} compiles and passes the translation that is refused here.");
        }
        match native {
            Some(native) => rule!(author, "What {name} wrote does not compile, and the source does on {native}."),
            None => rule!(author, "What {name} wrote does not compile, though it took the source."),
        }
    }

    /// The compiler of `native` has not given the verdict that the case expects.
    fn compiling_source(&mut self, native: &Finding) -> Ruling {
        let compiler = if self.route.target == Target::Native { self.compiler() } else { Blame::OutsideCompiler };
        match (self.ask)(Control::Reference).or_else(|| (self.ask)(Control::Spirv)) {
            Some(ours) if ours.passes() => {
                rule!(compiler, "{ours} passes with our own compiler, whose verdict is the one that the case expects.")
            }
            Some(ours) if ours.stops_at_shaders() => {
                rule!(Blame::Case, "{native} and {ours} both fail at the shaders.")
            }
            _ => rule!(Blame::Undecided, "{native} fails at the shaders, and no other compiler's run passes."),
        }
    }

    fn running(&mut self) -> Ruling {
        let (own, reference) = (self.own, (self.ask)(Control::Reference));
        if let Some(found) = reference.as_ref().filter(|found| found.shows(Symptom::Undefined)) {
            rule!(Blame::Case, "The interpreter finds that the source has no defined result: {}", found.reason);
        }
        if self.is_flaky {
            return self.flaking(reference.as_ref());
        }
        if self.route.target == Target::Native {
            return self.running_source(own, reference.as_ref());
        }
        let native = (self.ask)(Control::Native).filter(|native| !native.stops_at_shaders());
        // An emitter gets our SPIR-V where `native` has none.
        if let Some(name) = self.route.active_emitter().filter(|_| native.as_ref().is_none_or(Finding::passes))
            && let Some(ours) = (self.ask)(Control::Spirv).filter(|ours| ours.fails_like(own))
        {
            rule!(Blame::Undecided, "{ours} fails alike without {name}.");
        }
        match native {
            Some(native) if !native.passes() && (native.kinship == Kinship::Same || native.fails_like(own)) => {
                self.running_source(&native, reference.as_ref())
            }
            native if self.api == Api::Cpu => self.running_on_the_cpu(native.filter(Finding::passes), reference),
            native => self.running_translation(native.filter(Finding::passes), reference),
        }
    }

    fn flaking(&mut self, reference: Option<&Finding>) -> Ruling {
        let (author, name) = self.author();
        match reference.filter(|it| it.passes()).and_then(|_| self.showing(Control::Interpreted, Symptom::Undefined)) {
            Some(found) => rule!(author, "The source is well defined, and what {name} wrote is not: {}", found.reason),
            None => {
                rule!(Blame::Undecided, "It passed in another attempt, so a control's one run would prove nothing.")
            }
        }
    }

    /// It fails on `native`, so no translator is needed for that.
    fn running_source(&mut self, native: &Finding, reference: Option<&Finding>) -> Ruling {
        if native.shows(Symptom::InvalidUsage) {
            return invalid(native);
        }
        // A hang would only be waited for again.
        if native.verdict != Verdict::Timeout
            && let Some(validated) = self.showing(Control::NativeValidated, Symptom::InvalidUsage)
        {
            return invalid(&validated);
        }
        let other = (self.ask)(Control::NativeElsewhere).filter(|other| other.name != native.name);
        let witnesses = || reference.into_iter().chain(&other);
        let passing = witnesses().filter(|it| it.passes()).map(Finding::to_string).collect::<Vec<_>>().join(" and ");
        let agreeing = reference.filter(|it| it.fails_like(native)).or(other.as_ref().filter(|it| it.confirms(native)));
        if self.is_generated && native.step == Some(Step::Compare) && !other.as_ref().is_some_and(Finding::passes) {
            let ours = match (self.ask)(Control::NativeInterpreted).filter(|it| it.step > Some(Step::Pipeline)) {
                Some(_) => "Our front end and glslang read the source differently",
                None => "The expected values are the interpreter's",
            };
            rule!(Blame::Undecided, "{ours}, and no driver passes where {native} fails.");
        }
        if reference.is_some_and(Finding::passes)
            && !other.as_ref().is_some_and(Finding::passes)
            && let Some(compiled) = (self.ask)(Control::NativeInterpreted).filter(|it| it.step > Some(Step::Pipeline))
        {
            rule!(
                Blame::OutsideCompiler,
                "The interpreter passes the source and fails its SPIR-V: {}",
                compiled.reason
            );
        }
        match agreeing {
            Some(agreeing) if passing.is_empty() => {
                rule!(Blame::Case, "{native} and {agreeing}, which share no compiler, fail in the same way.")
            }
            Some(agreeing) => {
                rule!(Blame::Undecided, "{native} and {agreeing} fail alike, but it passes on {passing}.")
            }
            None if !passing.is_empty() => {
                rule!(Blame::Driver, "{native} fails with no translator in the way, and it passes on {passing}.")
            }
            None if native.verdict == Verdict::Crash && native.step == Some(Step::Pipeline) => {
                rule!(Blame::Driver, "{native} crashes creating a pipeline, with no translator in the way.")
            }
            None => rule!(Blame::Undecided, "{native} fails too, and no independent control passes or fails alike."),
        }
    }

    /// `native` is there if it passes.
    fn running_on_the_cpu(&mut self, native: Option<Finding>, reference: Option<Finding>) -> Ruling {
        let (author, name) = self.author();
        match (reference, &native) {
            (Some(reference), _) if reference.passes() => {
                rule!(author, "{reference} passes on the same engine, where the code that {name} wrote fails.")
            }
            (None, Some(native)) => rule!(author, "{native} passes, and the code that {name} wrote fails."),
            (_, None) => rule!(Blame::Undecided, "No driver passes or fails alike on `native`."),
            (Some(_), Some(native)) => self.interpreting(native),
        }
    }

    /// `reference` fails and `native` passes.
    fn interpreting(&mut self, native: &Finding) -> Ruling {
        if self.passing(Control::NativeInterpreted).is_some() {
            rule!(Blame::Translator, "The interpreter passes glslang's SPIR-V, and fails what our front end read.");
        }
        match (self.ask)(Control::Spirv) {
            Some(spirv) if !spirv.passes() => {
                rule!(Blame::Translator, "{native} passes, and {spirv} and the interpreter fail after one front end.")
            }
            _ => rule!(
                Blame::Undecided,
                "{native} passes: the CPU engine is wrong, or the case expects one driver's way."
            ),
        }
    }

    /// A translation fails on a driver. `native` is there if it passes.
    fn running_translation(&mut self, native: Option<Finding>, reference: Option<Finding>) -> Ruling {
        let (own, (author, name)) = (self.own, self.author());
        let trusts_interpreter = reference.as_ref().is_some_and(Finding::passes);
        let interpreted = trusts_interpreter.then(|| (self.ask)(Control::Interpreted)).flatten();
        let is_ours = self.route.active_emitter().is_none();
        if trusts_interpreter && is_ours && !interpreted.as_ref().is_some_and(Finding::passes) {
            let spirv = (self.ask)(Control::SpirvInterpreted);
            if let Some(spirv) = spirv.filter(|spirv| !spirv.passes()) {
                rule!(author, "The interpreter passes the source and fails our SPIR-V of it: {}", spirv.reason);
            }
        }
        if let Some(found) = interpreted.as_ref().filter(|found| !found.passes()) {
            // glslang's GLSL is vouched for by `native`. Nothing vouches for a compiler of HLSL, but another emitter's run.
            if self.route.target == Target::Hlsl && (is_ours || self.passing(Control::Ours).is_none()) {
                rule!(
                    Blame::Undecided,
                    "The interpreter fails what the HLSL compiled to; {name} or the compiler is wrong."
                );
            }
            rule!(author, "The interpreter passes the source and fails what {name} made of it: {}", found.reason);
        }
        if let Some(validated) =
            (own.verdict != Verdict::Timeout).then(|| self.showing(Control::Validated, Symptom::InvalidUsage)).flatten()
        {
            return match self.showing(Control::NativeValidated, Symptom::InvalidUsage) {
                None => (author, format!("Only what {name} wrote is invalid: {}", validated.reason)),
                Some(native) => invalid(&native),
            };
        }
        if own.verdict == Verdict::Crash && own.step == Some(Step::Pipeline) {
            rule!(Blame::Driver, "It crashes creating a pipeline that nothing shows to be invalid.");
        }
        match (self.ask)(Control::Elsewhere) {
            Some(other) if other.passes() => rule!(Blame::Driver, "The same translation passes as {other}."),
            Some(other) if other.confirms(own) && (native.is_some() || trusts_interpreter) => {
                rule!(author, "The source passes, and what {name} wrote fails alike on {other}, an independent driver.")
            }
            _ if interpreted.is_some() => {
                rule!(Blame::Driver, "The interpreter passes the very SPIR-V that fails here.")
            }
            _ => {}
        }
        match (native, reference) {
            (Some(native), Some(reference)) if is_ours && reference.fails_like(own) => self.interpreting(&native),
            (Some(native), _) if native.kinship == Kinship::Same => {
                rule!(author, "{native} passes, and what {name} wrote fails there.")
            }
            (native, _) => match (self.ask)(if is_ours { Control::Spirv } else { Control::Ours }) {
                Some(ours) if !is_ours && ours.passes() => rule!(author, "{ours} passes, and what {name} wrote fails."),
                Some(spirv) if is_ours && native.is_some() && spirv.name != own.name && spirv.fails_like(own) => {
                    rule!(author, "The source passes on `native`, and {spirv} fails alike after the same front end.")
                }
                _ => rule!(Blame::Undecided, "No control tells what {name} wrote from the driver that ran it."),
            },
        }
    }
}

fn invalid(native: &Finding) -> Ruling {
    (Blame::Case, format!("It is invalid on {native}, with no translator in the way: {}", native.reason))
}
