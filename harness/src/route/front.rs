//! From a script's shader to our IR, through the front end that its language and the route choose.

use shaderproof_translator::front;
use shaderproof_translator::ir::Module;

use super::Trip;
use super::translate::ir_stage;
use crate::outcome::{Step, Stop};
use crate::script::{ProgramStage, Source};

impl Trip<'_> {
    /// The module of `stage`, with its entry point alone.
    pub(super) fn read(&mut self, stage: &ProgramStage) -> Result<Module, Stop> {
        match &self.script[stage.shader].source {
            Source::Linked => {
                (self.on_step)(Step::Translate);
                Ok(self.linked[stage.shader.0].clone())
            }
            _ => self.outside_compiled(stage).and_then(|words| self.read_spirv(stage, &words)),
        }
    }

    fn read_spirv(&mut self, stage: &ProgramStage, words: &[u32]) -> Result<Module, Stop> {
        (self.on_step)(Step::Translate);
        let read = front::spirv::read(words).and_then(|mut module| {
            module.select_entry_point(Some(&stage.entry_point), Some(ir_stage(stage.stage)))?;
            Ok(module)
        });
        read.map_err(|error| self.stop(stage, error))
    }
}
