//! Translates the stages of a Vulkan program to OpenGL's GLSL, so that they link and mean what they did.

use shaderproof_translator::back::glsl::{self, Units};
use shaderproof_translator::ir::BuiltIn;
use shaderproof_translator::passes::fit_stages::fit_stages;
use shaderproof_translator::passes::inputs::flip_in_unit_square;

use super::Trip;
use crate::engine::gl::Implementation;
use crate::engine::{GlslModule, RoutedProgram, RoutedShader, ShaderCode};
use crate::outcome::Stop;
use crate::script::{Program, Stage};

impl Trip<'_> {
    pub(super) fn glsl(&mut self, program: &Program, driver: &Implementation) -> Result<RoutedProgram, Stop> {
        let mut modules = self.read_stages(program)?;
        let Some(last) = program.stages.last() else { return Ok(RoutedProgram::default()) };
        fit_stages(&mut modules).map_err(|error| self.stop(last, error))?;
        let (mut shaders, mut units) = (Vec::new(), Units::default());
        for (stage, mut module) in program.stages.iter().zip(modules) {
            // OpenGL ES cannot be told that a point's coordinates start at its first row.
            if driver.is_es() {
                flip_in_unit_square(&mut module, BuiltIn::PointCoord).map_err(|error| self.stop(stage, error))?;
            }
            let is_last_before_fragment =
                program.stages.iter().rfind(|other| other.stage < Stage::Fragment) == Some(stage);
            let version = self.route.version.unwrap_or(driver.language);
            let options = glsl::Options {
                version: Some(version),
                flatten_uniform_blocks: version < 130,
                es: Some(driver.is_es()),
                push_constants_as_block: true,
                fix_clip_space: is_last_before_fragment && !driver.has_clip_control(),
                specialization: Some(stage.constants()),
                first_units: Some(units),
                links_by_location: true,
                ..glsl::Options::default()
            };
            let (output, interface) = glsl::emit(module, &options).map_err(|error| self.stop(stage, error))?;
            self.keep(stage, "glsl", output.code.as_bytes());
            units = interface.units_after(units);
            let code = ShaderCode::Glsl(Box::new(GlslModule { code: output.code, interface }));
            shaders.push(RoutedShader { stage: stage.stage, code, entry_point: output.entry_point });
        }
        Ok(RoutedProgram { shaders })
    }
}
