//! Translates the stages of a program to HLSL, for an outside compiler that makes SPIR-V or for wgpu's Direct3D 12.

use shaderproof_translator::back::Slot;
use shaderproof_translator::back::hlsl::{
    self, Attribute, HeapSampler, Placement, Register, RegisterClass, ShaderModel,
};
use shaderproof_translator::ir::{Module, Op};

use super::Trip;
use super::tools::{HlslCompiler, Job, Language};
use crate::engine::wgpu::{self, Numbering};
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode, WgpuCode};
use crate::outcome::{SkipReason, Step, Stop};
use crate::script::{DescriptorKind, Dimension, Program, ProgramStage, TargetEnvironment};

/// The model of a route that names none: the last before the intrinsics that glslang lacks.
pub(super) const USUAL_MODEL: u16 = 62;

impl Trip<'_> {
    fn shader_model(&self) -> ShaderModel {
        ShaderModel::new(self.route.version.unwrap_or(USUAL_MODEL)).expect("a route has only the versions that exist")
    }

    pub(super) fn hlsl(&mut self, program: &Program) -> Result<RoutedProgram, Stop> {
        let modules = self.read_stages(program)?;
        let Some(last) = program.stages.last() else { return Ok(RoutedProgram::default()) };
        let pipelines =
            self.script.pipelines.iter().filter(|pipeline| std::ptr::eq(&self.script[pipeline.program], program));
        let mut sizes =
            pipelines.clone().filter_map(|pipeline| Some(pipeline.graphics.as_ref()?.state.patch_control_points));
        let (patch_size, model) = (sizes.next().unwrap_or(32), self.shader_model());
        if program.stages.iter().any(|stage| stage.stage == crate::script::Stage::TessellationControl)
            && sizes.any(|size| size != patch_size)
        {
            return Err(Stop::skip(
                Step::Translate,
                SkipReason::TargetCannotExpress("one hull shader for patches of several sizes".into()),
            ));
        }
        let images = pipelines.clone().flat_map(|of| &of.bindings).filter(|it| it.kind == DescriptorKind::StorageImage);
        let mut shapes = images.flat_map(|it| &it.elements).filter_map(|it| self.script[it.buffer()?].image);
        if shapes.any(|shape| matches!(shape.dimension, Dimension::Cube | Dimension::CubeArray)) {
            let feature = "binding a storage cube as the array that HLSL declares";
            return Err(Stop::skip(Step::Translate, SkipReason::NotImplemented(feature.into())));
        }
        let is_free = |&binding: &u32| {
            pipelines.clone().flat_map(|of| &of.bindings).all(|bound| (bound.set, bound.binding) != (0, binding))
        };
        let supplied = Slot { set: 0, binding: (0..).find(is_free).unwrap_or(0) };
        let linkages = hlsl::link(&modules, Some(patch_size), model).map_err(|error| self.stop(last, error))?;
        let is_glslang = matches!(self.router.tools.hlsl(), Ok(HlslCompiler::Glslang));
        let consumer = if is_glslang { hlsl::Consumer::Glslang } else { hlsl::Consumer::Vulkan };
        let mut shaders = Vec::new();
        for ((stage, module), linkage) in program.stages.iter().zip(modules).zip(linkages) {
            let options = hlsl::Options {
                shader_model: model,
                consumer,
                supplied: Some(supplied),
                specialization: stage.constants(),
                linkage,
                ..hlsl::Options::default()
            };
            shaders.push(self.hlsl_for_vulkan(stage, module, &options)?);
        }
        Ok(RoutedProgram { shaders })
    }

    fn hlsl_for_vulkan(
        &mut self,
        stage: &ProgramStage,
        module: Module,
        options: &hlsl::Options,
    ) -> Result<RoutedShader, Stop> {
        // `discard` leaves a helper running only from SPIR-V 1.6 on.
        let demotes = module.uses(Op::Demote);
        let environment = TargetEnvironment::of_spirv(if demotes { 6 } else { 3 });
        let (output, interface) = hlsl::emit(module, options).map_err(|error| self.stop(stage, error))?;
        self.keep(stage, "hlsl", output.code.as_bytes());
        (self.on_step)(Step::OutsideCompile);
        let tools = &self.router.tools;
        let compiler = tools.hlsl().map_err(|missing| Stop::fail(Step::OutsideCompile, missing))?;
        let (source, entry_point) = (&*output.code, &*output.entry_point);
        let job = Job { language: Language::Hlsl, source, stage: stage.stage, entry_point, environment, includes: &[] };
        let compiled = compiler.compile(tools, &job, options.shader_model);
        let words = compiled.map_err(|rejection| {
            // glslang 12 declares the buffers of HLSL as no version since 1.4 allows.
            if demotes && rejection.is_internal() && rejection.0[0].text.contains("BufferBlock") {
                let feature = "demotion beside a storage buffer, of which this glslang makes invalid SPIR-V";
                return Stop::skip(Step::OutsideCompile, SkipReason::TargetCannotExpress(feature.into()));
            }
            self.refused(stage, compiler.name(), &rejection)
        })?;
        self.validate_spirv(stage, &words)?;
        let code = match interface.supplied().and(options.supplied) {
            Some(slot) => ShaderCode::SuppliedSpirv(words, slot.binding),
            None => ShaderCode::Spirv(words),
        };
        Ok(RoutedShader { stage: stage.stage, code, entry_point: output.entry_point })
    }

    pub(super) fn hlsl_on_wgpu(&mut self, program: &Program) -> Result<RoutedProgram, Stop> {
        let modules = self.read_stages(program)?;
        let Some(last) = program.stages.last() else { return Ok(RoutedProgram::default()) };
        let model = ShaderModel::new(60).expect("6.0 is a model");
        let mut linkages = hlsl::link(&modules, None, model).map_err(|error| self.stop(last, error))?.into_iter();
        self.passthrough(program, |trip, stage, module, numbering| {
            let options = hlsl::Options {
                shader_model: model,
                linkage: linkages.next().unwrap_or_default(),
                ..registers(numbering)
            };
            let (output, _) = hlsl::emit(module, &options).map_err(|error| trip.stop(stage, error))?;
            trip.keep(stage, "hlsl", output.code.as_bytes());
            Ok((WgpuCode::Hlsl(output.code), output.entry_point))
        })
    }
}

/// The options that put everything where wgpu's root signature has it.
fn registers(numbering: &Numbering) -> hlsl::Options {
    /// More vertex attributes than wgpu allows.
    const LOCATIONS: u32 = 32;
    let direct3d = numbering.direct3d();
    let slot = |register: wgpu::Register| Slot { set: register.space, binding: register.index };
    let place = |(&source, &wgpu::Register { class, index, space })| {
        let class = match class {
            wgpu::RegisterClass::Constants => RegisterClass::ConstantBuffer,
            wgpu::RegisterClass::View => RegisterClass::ShaderResource,
            wgpu::RegisterClass::Unordered => RegisterClass::UnorderedAccess,
        };
        Placement { source, register: Register { class, space, index } }
    };
    let in_heap = |(&source, &(indices, position))| HeapSampler { source, indices: slot(indices), position };
    hlsl::Options {
        placements: direct3d.registers.iter().map(place).collect(),
        heap_samplers: direct3d.samplers.iter().map(in_heap).collect(),
        push_constants: direct3d.immediates.map(slot),
        supplied: Some(slot(direct3d.special_constants)),
        vertex_semantics: (0..LOCATIONS).map(|at| (Attribute::Location(at), format!("LOC{at}"))).collect(),
        flatten_matrix_semantics: true,
        drop_points: true,
        ..hlsl::Options::default()
    }
}
