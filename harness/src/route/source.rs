//! From a script's shader to the SPIR-V that Amber would make of it.

use std::collections::HashMap;

use rspirv::spirv::Capability;

use super::tools::{Job, Language, Message, Rejection, Rules, Tools, optimize};
use crate::outcome::{Cause, SkipReason, Step, Stop};
use crate::script::{ProgramStage, Shader, Source, Stage, TargetEnvironment};

/// Everything that decides what a shader compiles to.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    source: Source,
    includes: Vec<(String, String)>,
    environment: Option<TargetEnvironment>,
    stage: Stage,
    entry_point: String,
    optimizations: Vec<String>,
}

/// Recent modules, so that a shader that several cases or targets share is compiled once.
#[derive(Default)]
pub(super) struct Sources(HashMap<Key, Vec<u32>>);

impl Sources {
    const CAPACITY: usize = 1024;

    /// The valid module for `shader`, attached as `stage`.
    pub fn module(&mut self, tools: &Tools, shader: &Shader, stage: &ProgramStage) -> Result<Vec<u32>, Stop> {
        let key = Key {
            source: shader.source.clone(),
            includes: shader.includes.clone(),
            environment: shader.environment,
            stage: stage.stage,
            entry_point: stage.entry_point.clone(),
            optimizations: stage.optimizations.clone(),
        };
        if let Some(module) = self.0.get(&key) {
            return Ok(module.clone());
        }
        let module = compile(tools, shader, stage)?;
        if self.0.len() == Self::CAPACITY {
            self.0.clear();
        }
        self.0.insert(key, module.clone());
        Ok(module)
    }
}

fn compile(tools: &Tools, shader: &Shader, stage: &ProgramStage) -> Result<Vec<u32>, Stop> {
    let includes = &shader.includes;
    let glslang = |language, source, entry_point, environment| {
        tools.shaderc()?.compile(&Job { language, source, stage: stage.stage, entry_point, environment, includes })
    };
    let compile: &dyn Fn(TargetEnvironment) -> _ = match &shader.source {
        Source::Glsl(text) => &|environment| glslang(Language::Glsl, text, "main", environment),
        Source::Hlsl(text) => &|environment| glslang(Language::Hlsl, text, &stage.entry_point, environment),
        Source::SpirvAssembly(text) => &|environment| tools.spirv_tools()?.assemble(text, environment.spirv_minor),
        Source::Spirv(words) => &|_| Ok(words.clone()),
        Source::Linked => return Err(Stop::fail(Step::OutsideCompile, "only the linker has this shader")),
        Source::Tgsi(_) => {
            return Err(Stop::skip(
                Step::Translate,
                SkipReason::TargetCannotExpress("TGSI, which no driver takes".into()),
            ));
        }
    };
    let attempt = |environment| valid(tools, compile(environment)?);
    let mut module = shader.environment.map_or_else(|| with_oldest_version(attempt), attempt);
    if !stage.optimizations.is_empty() {
        module = module.and_then(|module| valid(tools, optimize(&module, &stage.optimizations)?));
    }
    module.map_err(|rejection| {
        let cause = match unknown_capability(&rejection) {
            Some(name) => {
                Cause::Skip(SkipReason::ToolLacks(format!("SPIRV-Tools is older than the capability {name}")))
            }
            None => Cause::SourceRefused(rejection.located(&shader.path.to_string_lossy(), shader.first_line)),
        };
        Stop { step: Step::OutsideCompile, cause }
    })
}

/// A capability that SPIR-V has and the assembler does not know. Only that of every version counts.
fn unknown_capability(Rejection(messages): &Rejection) -> Option<&str> {
    let [message] = &messages[..] else { return None };
    let name = message.text.strip_prefix("invalid SPIR-V: Invalid capability '")?.strip_suffix("'.")?;
    name.parse::<Capability>().is_ok().then_some(name)
}

fn valid(tools: &Tools, module: Vec<u32>) -> Result<Vec<u32>, Rejection> {
    tools.spirv_tools()?.validate(&module, Rules::Universal)?;
    Ok(module)
}

/// The result of the first SPIR-V version that `attempt` takes. The Vulkan CTS sets many scripts' versions from outside.
fn with_oldest_version<T>(attempt: impl Fn(TargetEnvironment) -> Result<T, Rejection>) -> Result<T, Rejection> {
    let attempt = |minor| attempt(TargetEnvironment::of_spirv(minor));
    attempt(0).or_else(|Rejection(mut messages)| {
        // No Vulkan has 1.1 or 1.2 without 1.3.
        for minor in 3..=6 {
            match attempt(minor) {
                Ok(done) => return Ok(done),
                // The author's version is unknown, so any version's complaint may be the real one.
                Err(Rejection(more)) => {
                    let known = |new: &Message| messages.iter().any(|old| old.text.starts_with(&new.text));
                    let new: Vec<_> = more.into_iter().filter(|message| !known(message)).collect();
                    let mark = |Message { line, text }| Message { line, text: format!("{text} (as SPIR-V 1.{minor})") };
                    messages.extend(new.into_iter().map(mark));
                }
            }
        }
        Err(Rejection(messages))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_version_that_works_is_taken() {
        let needs = |least| {
            with_oldest_version(|environment| match environment.spirv_minor {
                minor if minor >= least => Ok(minor),
                _ => Err("too old".to_owned().into()),
            })
        };
        assert_eq!([0, 1, 4, 6].map(needs), [0, 3, 4, 6].map(Ok));
    }

    #[test]
    fn a_capability_that_is_newer_than_the_assembler_is_told_from_a_slip() {
        let rejection = |name| Rejection::from(format!("invalid SPIR-V: Invalid capability '{name}'."));
        assert_eq!(unknown_capability(&rejection("FMAKHR")), Some("FMAKHR"));
        assert_eq!(unknown_capability(&rejection("Shadre")), None);
    }

    #[test]
    fn each_versions_complaint_is_reported_once() {
        let complaint = |environment: TargetEnvironment| if environment.spirv_minor < 4 { "too old" } else { "a slip" };
        let rejection = with_oldest_version::<()>(|environment| Err(complaint(environment).to_owned().into()));
        assert_eq!(rejection.unwrap_err().located("case", 7), "case:7: too old\ncase:7: a slip (as SPIR-V 1.4)");
    }
}
