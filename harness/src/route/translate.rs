//! Our translator's place in a route: a method for each target, and the steps that they share.

use shaderproof_translator::ir::{self, Module};
use shaderproof_translator::{Error, Unsupported, front};

use super::{EmittedShader, Trip};
use crate::engine::RoutedShader;
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{ProgramStage, Stage};

impl Trip<'_> {
    /// A target whose emitter is not written yet.
    pub(super) fn without_emitter(&mut self, stage: &ProgramStage, source: &[u32]) -> Result<RoutedShader, Stop> {
        let text = self.translate(stage, source, |module| Ok(ir::text::print(&module)))?;
        self.keep(stage, "ir", text.as_bytes());
        Err(Stop::skip(Step::Translate, SkipReason::NotImplemented(format!("the target {}", self.target))))
    }

    /// Reads `source`, leaves only the entry point of `stage` in it, and hands it to `emit`.
    fn translate<T>(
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
                let shader = &self.script[stage.shader];
                let place = format_args!("{}:{}", shader.path.display(), shader.first_line);
                Stop::fail(Step::Translate, format_args!("{place}: shader {}: {error}", shader.name))
            }
        })
    }

    /// Records a translation, before any later step can refuse it.
    fn keep(&mut self, stage: &ProgramStage, extension: &'static str, bytes: &[u8]) {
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
