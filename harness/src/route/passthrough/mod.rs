//! Finished shaders for wgpu: the way by which HLSL can reach Direct3D 12, and MSL can reach Metal.

mod fit;

use shaderproof_translator::back;
use shaderproof_translator::ir::Module;

use self::fit::fit;
use super::Trip;
use crate::engine::wgpu::Numbering;
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode, WgpuCode, WgpuModule};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{Program, ProgramStage};

impl<'a> Trip<'a> {
    /// `emit` writes each fitted stage in turn, and gives its code and the name of its entry point.
    ///
    /// The module has no specialization constants, no arrays of resources and no combined image samplers, and its y is
    /// flipped. Each resource is used, and is a variable with a set and a binding of its own, by which the [`Numbering`]
    /// knows it. A storage buffer is `non_writable` exactly if it is bound read-only.
    pub(super) fn passthrough(
        &mut self,
        program: &Program,
        mut emit: impl FnMut(&mut Self, &ProgramStage, Module, &Numbering) -> Result<(WgpuCode, String), Stop>,
    ) -> Result<RoutedProgram, Stop> {
        let (mut numbering, mut fitted) = (Numbering::default(), Vec::new());
        for stage in &program.stages {
            let mut module = self.read(stage)?;
            let described = fit(&mut module, stage, &mut numbering).map_err(|error| self.stop(stage, error))?;
            fitted.push((stage, module, described));
        }
        let finish = |(stage, module, (bindings, interface)): (&ProgramStage, _, _)| {
            let (code, entry_point) = emit(self, stage, module, &numbering)?;
            let code = ShaderCode::Wgpu(Box::new(WgpuModule { code, bindings, interface }));
            Ok(RoutedShader { stage: stage.stage, code, entry_point })
        };
        Ok(RoutedProgram { shaders: fitted.into_iter().map(finish).collect::<Result<_, Stop>>()? })
    }

    /// One stage of `spirv+wgpu`.
    pub(super) fn spirv_for_wgpu(
        &mut self,
        stage: &ProgramStage,
        module: Module,
        _: &Numbering,
    ) -> Result<(WgpuCode, String), Stop> {
        // These define what SPIR-V leaves open, so no capability shows the need for one, and wgpu cannot be asked for it.
        let mut extensions = self.script.requirements.device_extensions.iter();
        if let Some(name) = extensions.find(|name| name.starts_with("VK_KHR_maintenance")) {
            return Err(Stop::skip(Step::Pipeline, SkipReason::DeviceLacks(format!("{name}, through wgpu"))));
        }
        let output = back::spirv::emit(module, &Default::default()).map_err(|error| self.stop(stage, error))?;
        self.keep(stage, "spv", bytemuck::cast_slice(&output.code));
        self.validate_spirv(stage, &output.code)?;
        Ok((WgpuCode::Spirv(output.code), output.entry_point))
    }
}
