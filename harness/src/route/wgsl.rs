//! Translates the stages of a program to WGSL so that they fit together, as WebGPU demands more of that than Vulkan.

use shaderproof_translator::back::wgsl;

use super::Trip;
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode, WgslModule};
use crate::outcome::Stop;
use crate::script::{Program, ProgramStage};

impl Trip<'_> {
    /// The last stage goes first, since it decides how varyings are interpolated.
    pub(super) fn wgsl(&mut self, program: &Program) -> Result<RoutedProgram, Stop> {
        let sources = program.stages.iter().map(|stage| self.source(stage)).collect::<Result<Vec<_>, _>>()?;
        let mut shaders = Vec::new();
        let mut next: Option<WgslModule> = None;
        for (stage, source) in program.stages.iter().zip(&sources).rev() {
            let mut options = options(stage, next.as_ref());
            let (mut module, mut entry_point) = self.wgsl_stage(stage, source, &options)?;
            if let Some(next) = next.filter(|next| clash(&module, next)) {
                options.taken_bindings = next.bindings.resources.iter().map(|binding| binding.target).collect();
                (module, entry_point) = self.wgsl_stage(stage, source, &options)?;
            }
            self.keep(stage, "wgsl", module.code.as_bytes());
            next = Some(module.clone());
            shaders.push(RoutedShader { stage: stage.stage, code: ShaderCode::Wgsl(Box::new(module)), entry_point });
        }
        shaders.reverse();
        Ok(RoutedProgram { shaders })
    }

    fn wgsl_stage(
        &mut self,
        stage: &ProgramStage,
        source: &[u32],
        options: &wgsl::Options,
    ) -> Result<(WgslModule, String), Stop> {
        let (output, interface) = self.translate(stage, source, |module| wgsl::emit(module, options))?;
        Ok((WgslModule { code: output.code, bindings: output.bindings, interface }, output.entry_point))
    }
}

/// The engine skips a case for which either assumption made here is wrong.
fn options(stage: &ProgramStage, next: Option<&WgslModule>) -> wgsl::Options {
    wgsl::Options {
        flip_y: true,
        pad_color_outputs: true,
        fragment_inputs: next.map(|next| next.interface.inputs.clone()).unwrap_or_default(),
        specialization: stage.specialization.iter().map(|given| (given.id, given.bits.into())).collect(),
        drop_point_size: true,
        assume_one_integer_level: true,
        ..wgsl::Options::default()
    }
}

/// Whether two stages declare different things at one binding.
fn clash(first: &WgslModule, second: &WgslModule) -> bool {
    let declared = |module: &WgslModule| -> Vec<_> {
        let resources = module.bindings.resources.iter().zip(&module.interface.resources);
        resources
            .map(|(binding, &kind)| (binding.target, (binding.source, binding.element, binding.part, kind)))
            .collect()
    };
    let second = declared(second);
    declared(first).iter().any(|first| second.iter().any(|second| first.0 == second.0 && first.1 != second.1))
}
