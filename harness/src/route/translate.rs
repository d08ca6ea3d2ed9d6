//! Our translator's place in a route: a method for each target, and the steps that they share.

use shaderproof_translator::ir;
use shaderproof_translator::{Error, Unsupported, back};

use super::tools::{Job, Language, Rejection, Rules};
use super::{EmittedShader, Trip};
use crate::engine::{RoutedShader, ShaderCode};
use crate::outcome::{Cause, SkipReason, Step, Stop};
use crate::script::{ProgramStage, Shader, Stage, TargetEnvironment};

impl Trip<'_> {
    pub(super) fn spirv(&mut self, stage: &ProgramStage) -> Result<RoutedShader, Stop> {
        let output =
            back::spirv::emit(self.read(stage)?, &Default::default()).map_err(|error| self.stop(stage, error))?;
        self.keep(stage, "spv", bytemuck::cast_slice(&output.code));
        self.for_vulkan(stage, output.code, output.entry_point)
    }

    pub(super) fn vulkan_glsl(&mut self, stage: &ProgramStage) -> Result<RoutedShader, Stop> {
        let module = self.read(stage)?;
        let version = module.source.spirv.unwrap_or_default();
        let (output, _) =
            back::glsl::emit(module, &back::glsl::Options::vulkan()).map_err(|error| self.stop(stage, error))?;
        self.keep(stage, "glsl", output.code.as_bytes());
        let module = self.compile_vulkan_glsl(stage, &output.code, version.minor())?;
        self.for_vulkan(stage, module, output.entry_point)
    }

    /// Has glslang compile a translation whose source was SPIR-V 1.`minor`.
    pub(super) fn compile_vulkan_glsl(
        &mut self,
        stage: &ProgramStage,
        source: &str,
        minor: u8,
    ) -> Result<Vec<u32>, Stop> {
        (self.on_step)(Step::OutsideCompile);
        // Subgroup operations take SPIR-V 1.3 in GLSL, though a source may have had them from an older extension.
        let least = if source.contains("#extension GL_KHR_shader_subgroup") { 3 } else { 0 };
        let job = Job {
            language: Language::Glsl,
            source,
            stage: stage.stage,
            entry_point: "main",
            environment: TargetEnvironment::of_spirv(minor.max(least)),
            includes: &[],
        };
        let compiled = self.router.tools.shaderc().map_err(Rejection::from).and_then(|shaderc| shaderc.compile(&job));
        compiled.map_err(|rejection| self.refused(stage, "glslang", &rejection))
    }

    /// The skip or failure for an error of our translator.
    pub(super) fn stop(&self, stage: &ProgramStage, error: Error) -> Stop {
        let Shader { name, path, first_line, .. } = &self.script[stage.shader];
        refusal(error, |error| {
            Stop::fail(Step::Translate, format_args!("{}:{first_line}: shader {name}: {error}", path.display()))
        })
    }

    /// Hands on a module that comes of a translation, once spirv-val has passed it if that was asked for.
    fn for_vulkan(
        &mut self,
        stage: &ProgramStage,
        module: Vec<u32>,
        entry_point: String,
    ) -> Result<RoutedShader, Stop> {
        self.validate_spirv(stage, &module)?;
        Ok(RoutedShader { stage: stage.stage, code: ShaderCode::Spirv(module), entry_point })
    }

    pub(super) fn validate_spirv(&mut self, stage: &ProgramStage, module: &[u32]) -> Result<(), Stop> {
        if self.validate {
            (self.on_step)(Step::OutsideCompile);
            let validator = self.router.tools.spirv_tools().map_err(Rejection::from);
            let verdict = validator.and_then(|validator| validator.validate(module, Rules::Vulkan));
            verdict.map_err(|rejection| self.refused(stage, "spirv-val", &rejection))?;
        }
        Ok(())
    }

    /// The failure when an outside `tool` refuses the shader that was last [kept](Self::keep).
    pub(super) fn refused(&self, stage: &ProgramStage, tool: &str, rejection: &Rejection) -> Stop {
        let name = &self.script[stage.shader].name;
        let file = format!("{name}.{}", self.emitted.last().map_or("", |shader| shader.extension));
        let messages = rejection.located(&file, 1);
        let message = format!("{tool} refuses the translation of shader {name}: {messages}");
        let cause = if rejection.is_internal() { Cause::CompilerFault(message) } else { Cause::Fail(message) };
        Stop { step: Step::OutsideCompile, cause }
    }

    /// Records a translation, before any later step can refuse it.
    pub(super) fn keep(&mut self, stage: &ProgramStage, extension: &'static str, bytes: &[u8]) {
        let name = self.script[stage.shader].name.clone();
        self.emitted.push(EmittedShader { name, extension, bytes: bytes.to_vec() });
    }
}

/// What an error of the translator comes to. `failure` words one that is not a Skip.
pub(super) fn refusal(error: Error, failure: impl FnOnce(Error) -> Stop) -> Stop {
    match error {
        Error::Unsupported(unsupported) => skip(*unsupported),
        Error::Limit(_) => Stop { step: Step::Translate, cause: Cause::PastLimit(failure(error).cause.to_string()) },
        Error::Invalid(_) => failure(error),
    }
}

fn skip(unsupported: Unsupported) -> Stop {
    let reason = match unsupported {
        Unsupported::Deferred(feature) => SkipReason::NotImplemented(feature.to_string()),
        Unsupported::Inexpressible { feature, .. } => SkipReason::TargetCannotExpress(feature.to_string()),
    };
    Stop::skip(Step::Translate, reason)
}

pub(super) fn ir_stage(stage: Stage) -> ir::Stage {
    match stage {
        Stage::Vertex => ir::Stage::Vertex,
        Stage::TessellationControl => ir::Stage::TessellationControl,
        Stage::TessellationEvaluation => ir::Stage::TessellationEvaluation,
        Stage::Geometry => ir::Stage::Geometry,
        Stage::Fragment => ir::Stage::Fragment,
        Stage::Compute => ir::Stage::Compute,
    }
}
