//! Translates the stages of a program to WGSL so that they fit together, as WebGPU demands more of that than Vulkan.

use shaderproof_translator::back::wgsl;
use shaderproof_translator::ir::Module;
use wgpu::naga;

use super::Trip;
use super::tools::Rejection;
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode, WgpuCode, WgpuModule};
use crate::outcome::{Step, Stop};
use crate::script::{Program, ProgramStage};

impl Trip<'_> {
    /// The last stage goes first, since it decides how varyings are interpolated.
    pub(super) fn wgsl(&mut self, program: &Program) -> Result<RoutedProgram, Stop> {
        let sources = program.stages.iter().map(|stage| self.read(stage)).collect::<Result<Vec<_>, _>>()?;
        let mut shaders = Vec::new();
        let mut next: Option<WgpuModule> = None;
        for (stage, source) in program.stages.iter().zip(&sources).rev() {
            let mut options = options(stage, next.as_ref());
            let (mut module, mut entry_point) = self.wgsl_stage(stage, source, &options)?;
            if let Some(next) = next.filter(|next| clash(&module, next)) {
                options.taken_bindings = next.bindings.resources.iter().map(|binding| binding.target).collect();
                (module, entry_point) = self.wgsl_stage(stage, source, &options)?;
            }
            if let WgpuCode::Wgsl(code) = &module.code {
                self.keep(stage, "wgsl", code.as_bytes());
                // wgpu checks every module that it is given, and a script without pipelines gives it none.
                if self.script.pipelines.is_empty() {
                    (self.on_step)(Step::OutsideCompile);
                    validate(code).map_err(|rejection| self.refused(stage, "naga", &rejection))?;
                }
            }
            next = Some(module.clone());
            shaders.push(RoutedShader { stage: stage.stage, code: ShaderCode::Wgpu(Box::new(module)), entry_point });
        }
        shaders.reverse();
        Ok(RoutedProgram { shaders })
    }

    fn wgsl_stage(
        &mut self,
        stage: &ProgramStage,
        source: &Module,
        options: &wgsl::Options,
    ) -> Result<(WgpuModule, String), Stop> {
        let (output, interface) = wgsl::emit(source.clone(), options).map_err(|error| self.stop(stage, error))?;
        Ok((WgpuModule { code: WgpuCode::Wgsl(output.code), bindings: output.bindings, interface }, output.entry_point))
    }
}

pub(super) fn validate(code: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), Rejection> {
    let module = naga::front::wgsl::parse_str(code).map_err(|error| error.emit_to_string(code))?;
    let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(code))?;
    Ok((module, info))
}

/// The engine skips a case for which either assumption made here is wrong.
fn options(stage: &ProgramStage, next: Option<&WgpuModule>) -> wgsl::Options {
    wgsl::Options {
        flip_y: true,
        pad_color_outputs: true,
        fragment_inputs: next.map(|next| next.interface.inputs.clone()).unwrap_or_default(),
        specialization: stage.constants(),
        drop_point_size: true,
        assume_one_integer_level: true,
        ..wgsl::Options::default()
    }
}

/// Whether two stages declare different things at one binding.
fn clash(first: &WgpuModule, second: &WgpuModule) -> bool {
    let declared = |module: &WgpuModule| -> Vec<_> {
        let resources = module.bindings.resources.iter().zip(&module.interface.resources);
        resources
            .map(|(binding, &kind)| (binding.target, (binding.source, binding.element, binding.part, kind)))
            .collect()
    };
    let second = declared(second);
    declared(first).iter().any(|first| second.iter().any(|second| first.0 == second.0 && first.1 != second.1))
}
