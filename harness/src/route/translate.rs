//! Our translator's place in a route: a method for each target, and the steps that they share.

use shaderproof_translator::ir::{self, Module};
use shaderproof_translator::{Error, Unsupported, back, front};

use super::tools::{Job, Language, Rejection, Rules};
use super::{EmittedShader, Trip, spirv_minor};
use crate::engine::{RoutedShader, ShaderCode};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{ProgramStage, Shader, Stage, TargetEnvironment};

impl Trip<'_> {
    pub(super) fn spirv(&mut self, stage: &ProgramStage, source: &[u32]) -> Result<RoutedShader, Stop> {
        let output = self.translate(stage, source, |module| back::spirv::emit(module, &Default::default()))?;
        self.keep(stage, "spv", bytemuck::cast_slice(&output.code));
        self.for_vulkan(stage, output.code, output.entry_point)
    }

    pub(super) fn vulkan_glsl(&mut self, stage: &ProgramStage, source: &[u32]) -> Result<RoutedShader, Stop> {
        let output = self.translate(stage, source, back::glsl::emit)?;
        self.keep(stage, "glsl", output.code.as_bytes());
        (self.on_step)(Step::OutsideCompile);
        // Subgroup operations take SPIR-V 1.3 in GLSL, though a source may have had them from an older extension.
        let least = if output.code.contains("#extension GL_KHR_shader_subgroup") { 3 } else { 0 };
        let job = Job {
            language: Language::Glsl,
            source: &output.code,
            stage: stage.stage,
            entry_point: &output.entry_point,
            environment: TargetEnvironment::of_spirv(spirv_minor(source).max(least)),
            includes: &[],
        };
        let compiled = self.router.tools.shaderc().map_err(Rejection::from).and_then(|shaderc| shaderc.compile(&job));
        let module = compiled.map_err(|rejection| self.refused(stage, "glslang", &rejection))?;
        self.for_vulkan(stage, module, output.entry_point)
    }

    /// Reads `source`, leaves only the entry point of `stage` in it, and hands it to `emit`.
    pub(super) fn translate<T>(
        &mut self,
        stage: &ProgramStage,
        source: &[u32],
        emit: impl FnOnce(Module) -> Result<T, Error>,
    ) -> Result<T, Stop> {
        (self.on_step)(Step::Translate);
        let translated = front::spirv::read(source).and_then(|mut module| {
            module.select_entry_point(Some(&stage.entry_point), Some(ir_stage(stage.stage)))?;
            emit(module)
        });
        translated.map_err(|error| match error {
            Error::Unsupported(unsupported) => Stop::skip(Step::Translate, skip_reason(*unsupported)),
            error => {
                let Shader { name, path, first_line, .. } = &self.script[stage.shader];
                Stop::fail(Step::Translate, format_args!("{}:{first_line}: shader {name}: {error}", path.display()))
            }
        })
    }

    /// Hands on a module that comes of a translation, once spirv-val has passed it if that was asked for.
    fn for_vulkan(
        &mut self,
        stage: &ProgramStage,
        module: Vec<u32>,
        entry_point: String,
    ) -> Result<RoutedShader, Stop> {
        if self.router.validate {
            (self.on_step)(Step::OutsideCompile);
            let validator = self.router.tools.spirv_tools().map_err(Rejection::from);
            let verdict = validator.and_then(|validator| validator.validate(&module, Rules::Vulkan));
            verdict.map_err(|rejection| self.refused(stage, "spirv-val", &rejection))?;
        }
        Ok(RoutedShader { stage: stage.stage, code: ShaderCode::Spirv(module), entry_point })
    }

    /// The failure when an outside `tool` refuses the shader that was last [kept](Self::keep).
    fn refused(&self, stage: &ProgramStage, tool: &str, rejection: &Rejection) -> Stop {
        let name = &self.script[stage.shader].name;
        let file = format!("{name}.{}", self.emitted.last().map_or("", |shader| shader.extension));
        let messages = rejection.located(&file, 1);
        Stop::fail(Step::OutsideCompile, format_args!("{tool} refuses the translation of shader {name}: {messages}"))
    }

    /// Records a translation, before any later step can refuse it.
    pub(super) fn keep(&mut self, stage: &ProgramStage, extension: &'static str, bytes: &[u8]) {
        let name = self.script[stage.shader].name.clone();
        self.emitted.push(EmittedShader { name, extension, bytes: bytes.to_vec() });
    }
}

fn skip_reason(unsupported: Unsupported) -> SkipReason {
    match unsupported {
        Unsupported::Deferred(feature) => SkipReason::NotImplemented(feature.to_string()),
        Unsupported::Inexpressible { feature, .. } => SkipReason::TargetCannotExpress(feature.to_string()),
    }
}

fn ir_stage(stage: Stage) -> ir::Stage {
    match stage {
        Stage::Vertex => ir::Stage::Vertex,
        Stage::TessellationControl => ir::Stage::TessellationControl,
        Stage::TessellationEvaluation => ir::Stage::TessellationEvaluation,
        Stage::Geometry => ir::Stage::Geometry,
        Stage::Fragment => ir::Stage::Fragment,
        Stage::Compute => ir::Stage::Compute,
    }
}
