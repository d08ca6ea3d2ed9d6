//! From a script's shader to the SPIR-V that Amber would make of it.

use std::collections::HashMap;

use super::tools::{Job, Language, Rejection, Rules, Tools, optimize};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{ProgramStage, Shader, Source, Stage, TargetEnvironment};

/// Everything that decides what a shader compiles to.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    source: Source,
    includes: Vec<(String, String)>,
    environment: TargetEnvironment,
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
    let Shader { environment, ref includes, .. } = *shader;
    let glslang = |language, source, entry_point| {
        tools.shaderc()?.compile(&Job { language, source, stage: stage.stage, entry_point, environment, includes })
    };
    let assemble = |text| tools.spirv_tools()?.assemble(text, environment.spirv_minor);
    let module = match &shader.source {
        Source::Glsl(text) => glslang(Language::Glsl, text, "main"),
        Source::Hlsl(text) => glslang(Language::Hlsl, text, &stage.entry_point),
        Source::SpirvAssembly(text) => assemble(text),
        Source::Spirv(words) => Ok(words.clone()),
        Source::Tgsi(_) => return Err(Stop::skip(Step::Translate, SkipReason::NotImplemented("TGSI shaders".into()))),
    };
    module.and_then(|module| validate_and_optimize(tools, module, &stage.optimizations)).map_err(|rejection| {
        Stop::fail(Step::OutsideCompile, rejection.located(&shader.path.to_string_lossy(), shader.first_line))
    })
}

fn validate_and_optimize(tools: &Tools, module: Vec<u32>, flags: &[String]) -> Result<Vec<u32>, Rejection> {
    let validator = tools.spirv_tools()?;
    validator.validate(&module, Rules::Universal)?;
    if flags.is_empty() {
        return Ok(module);
    }
    let module = optimize(&module, flags)?;
    validator.validate(&module, Rules::Universal)?;
    Ok(module)
}
