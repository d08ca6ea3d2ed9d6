//! Reads a script's TGSI, with the state that Gallium would take from its pipelines.

use shaderproof_translator::front::tgsi::{Options, translate};
use shaderproof_translator::ir::{Module, Scalar};
use shaderproof_translator::tgsi::{self, Shader};
use shaderproof_translator::{Error, Place};

use super::Trip;
use super::translate::ir_stage;
use crate::format::{Format, Numeric};
use crate::outcome::{Step, Stop};
use crate::script::{Action, Pipeline, ProgramStage, Source, Stage};

fn scalar(format: Format) -> Scalar {
    match format.numeric() {
        Numeric::Sint => Scalar::I32,
        Numeric::Uint => Scalar::U32,
        _ => Scalar::F32,
    }
}

/// A list with each type at its location, and `absent` in the gaps.
fn by_location<T: Copy>(types: impl Iterator<Item = (u32, T)>, absent: T) -> Vec<T> {
    let mut list = Vec::new();
    // TGSI has no more registers than this.
    for (location, ty) in types.filter(|&(location, _)| location < 256) {
        list.resize(list.len().max(location as usize + 1), absent);
        list[location as usize] = ty;
    }
    list
}

impl Trip<'_> {
    pub(super) fn read_tgsi(&mut self, stage: &ProgramStage, text: &str) -> Result<Module, Stop> {
        (self.on_step)(Step::Translate);
        let shader = self.parse_tgsi(stage, text)?;
        let script = self.script;
        let mut variants = Vec::new();
        for pipeline in script.pipelines.iter().filter(|it| script[it.program].stages.contains(stage)) {
            let options = self.state(stage, pipeline)?;
            if !variants.contains(&options) {
                variants.push(options);
            }
        }
        let translate =
            |options: &Options| translate(&shader, options).map_err(|error| self.stop_at_line(stage, error));
        let mut module = translate(variants.first().unwrap_or(&Options::default()))?;
        // One translation serves them all.
        for other in variants.iter().skip(1) {
            let print = shaderproof_translator::ir::text::print;
            if print(&translate(other)?) != print(&module) {
                let message = "its pipelines differ in formats, height or varyings, so each needs a SHADER of its own";
                return Err(self.stop(stage, Error::invalid(Place::Module, message)));
            }
        }
        module.select_entry_point(Some(&stage.entry_point), None).map_err(|error| self.stop(stage, error))?;
        Ok(module)
    }

    fn parse_tgsi(&self, stage: &ProgramStage, text: &str) -> Result<Shader, Stop> {
        let shader = tgsi::parse(text).map_err(|error| self.stop_at_line(stage, error))?;
        if shader.stage != ir_stage(stage.stage) {
            let message = format!("it is attached as {}, and its text says {}", ir_stage(stage.stage), shader.stage);
            return Err(self.stop(stage, Error::invalid(Place::Module, message)));
        }
        Ok(shader)
    }

    /// As [`Self::stop`], with a diagnostic's line counted in the case file.
    fn stop_at_line(&self, stage: &ProgramStage, error: Error) -> Stop {
        let shader = &self.script[stage.shader];
        if let Error::Invalid(diagnostic) = &error
            && let Place::Line { line, .. } = diagnostic.place
        {
            let (path, line) = (shader.path.display(), shader.first_line + line - 1);
            return Stop::fail(Step::Translate, format_args!("{path}:{line}: {}", diagnostic.message));
        }
        self.stop(stage, error)
    }

    fn state(&self, stage: &ProgramStage, pipeline: &Pipeline) -> Result<Options, Stop> {
        let (script, mut options) = (self.script, Options::default());
        let Some(graphics) = &pipeline.graphics else { return Ok(options) };
        let (stages, mut shaders) = (&script[pipeline.program].stages, Vec::new());
        for other in stages {
            if let Source::Tgsi(text) = &script[other.shader].source {
                shaders.push(self.parse_tgsi(other, text)?);
            }
        }
        // A stage in another language needs locations that its author can know.
        if shaders.len() == stages.len() {
            options.fit(ir_stage(stage.stage), &shaders.iter().collect::<Vec<_>>());
        }
        if stage.stage == Stage::Vertex {
            let types = graphics.vertex_inputs.iter().map(|input| (input.location, Some(scalar(input.format))));
            options.attribute_types = by_location(types, None);
            let starts_later = |action: &Action| matches!(action, Action::Draw(draw) if draw.instances.start != 0);
            options.first_instance = (!script.commands.iter().any(|it| starts_later(&it.action))).then_some(0);
        } else if stage.stage == Stage::Fragment {
            let framebuffer = &script[graphics.framebuffer];
            let types =
                framebuffer.colors.iter().filter_map(|it| Some((it.location, scalar(script[it.image].format?))));
            options.color_types = by_location(types, Scalar::F32);
            options.framebuffer_height = Some(framebuffer.height);
        }
        Ok(options)
    }
}
