//! A pipeline with its shader stages and descriptors.

use std::ffi::CString;

use ash::vk;

use super::adapter::Adapter;
use super::descriptors::Descriptors;
use super::device::Device;
use super::framebuffer::Framebuffer;
use super::owned::Owned;
use super::resources::Resources;
use super::{graphics, spirv_of, supplied_binding};
use crate::engine::{EngineError, RoutedProgram, RoutedShader};
use crate::script::{self, ProgramStage, Script, SubgroupControl, SubgroupSize};

/// The subgroup size that a stage must run with on this device.
pub(super) fn required_subgroup_size(adapter: &Adapter, control: SubgroupControl) -> Option<u32> {
    control.required_size.map(|size| match size {
        SubgroupSize::Minimum => adapter.subgroup_sizes.min_subgroup_size,
        SubgroupSize::Maximum => adapter.subgroup_sizes.max_subgroup_size,
        SubgroupSize::Exactly(size) => size,
    })
}

/// All that a `VkPipelineShaderStageCreateInfo` points to, but for the specialization info, which points here.
struct Stage<'d> {
    stage: vk::ShaderStageFlags,
    flags: vk::PipelineShaderStageCreateFlags,
    module: Owned<'d, vk::ShaderModule>,
    entry_point: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    values: Vec<u32>,
    subgroup_size: Option<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'static>>,
}

impl<'d> Stage<'d> {
    fn new(
        adapter: &Adapter,
        device: &'d Device,
        source: &ProgramStage,
        shader: &RoutedShader,
    ) -> Result<Self, EngineError> {
        use vk::PipelineShaderStageCreateFlags as Flags;
        let flag = |on, flag| if on { flag } else { Flags::empty() };
        let constant = |(index, constant): (u32, &script::Specialization)| vk::SpecializationMapEntry {
            constant_id: constant.id,
            offset: 4 * index,
            size: 4,
        };
        let info = vk::ShaderModuleCreateInfo::default().code(spirv_of(shader)?);
        Ok(Self {
            stage: vk::ShaderStageFlags::from_raw(source.stage as u32),
            flags: flag(source.subgroup.fully_populated, Flags::REQUIRE_FULL_SUBGROUPS)
                | flag(source.subgroup.varying_size, Flags::ALLOW_VARYING_SUBGROUP_SIZE),
            // SAFETY: a driver may crash on an invalid module, which is a result that the worker process contains.
            module: Owned::new(device, |device| unsafe { device.create_shader_module(&info, None) })?,
            entry_point: CString::new(&*shader.entry_point)
                .map_err(|error| EngineError::Pipeline(error.to_string()))?,
            constants: (0..).zip(&source.specialization).map(constant).collect(),
            values: source.specialization.iter().map(|constant| constant.bits).collect(),
            subgroup_size: required_subgroup_size(adapter, source.subgroup).map(|required_subgroup_size| {
                vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo { required_subgroup_size, ..Default::default() }
            }),
        })
    }

    fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.constants).data(bytemuck::cast_slice(&self.values))
    }

    fn info<'a>(&'a self, specialization: &'a vk::SpecializationInfo<'a>) -> vk::PipelineShaderStageCreateInfo<'a> {
        let p_next = self.subgroup_size.as_ref().map_or(std::ptr::null(), |size| std::ptr::from_ref(size).cast());
        let info = vk::PipelineShaderStageCreateInfo { p_next, ..Default::default() }
            .flags(self.flags)
            .stage(self.stage)
            .module(*self.module)
            .name(&self.entry_point);
        if self.constants.is_empty() { info } else { info.specialization_info(specialization) }
    }
}

pub(super) struct Pipeline<'d> {
    raw: Owned<'d, vk::Pipeline>,
    bind_point: vk::PipelineBindPoint,
    pub descriptors: Descriptors<'d>,
    /// As large as the device allows, so that a block longer than the script's data reads zeros.
    push_constants: Option<vk::PushConstantRange>,
}

impl<'d> Pipeline<'d> {
    pub fn new(
        adapter: &Adapter,
        device: &'d Device,
        script: &Script,
        source: &script::Pipeline,
        program: &RoutedProgram,
        resources: &Resources<'d>,
        framebuffers: &[Framebuffer<'d>],
    ) -> Result<Self, EngineError> {
        let stages = script[source.program].stages.iter().zip(&program.shaders);
        let stages: Vec<_> =
            stages.map(|(stage, shader)| Stage::new(adapter, device, stage, shader)).collect::<Result<_, _>>()?;
        let specializations: Vec<_> = stages.iter().map(Stage::specialization).collect();
        let infos: Vec<_> = stages.iter().zip(&specializations).map(|(stage, values)| stage.info(values)).collect();

        let stage_flags = stages.iter().fold(vk::ShaderStageFlags::empty(), |flags, stage| flags | stage.stage);
        let size = adapter.limits.max_push_constants_size;
        let push_constants = source.push_constants.map(|_| vk::PushConstantRange { stage_flags, offset: 0, size });
        let bindings = (&source.bindings[..], program.shaders.iter().find_map(supplied_binding));
        let descriptors = Descriptors::new(device, script, bindings, stage_flags, push_constants, resources)?;

        let layout = *descriptors.layout;
        let (bind_point, raw) = match &source.graphics {
            Some(source) => {
                let info = vk::GraphicsPipelineCreateInfo::default().stages(&infos).layout(layout);
                let raw = graphics::create(device, script, source, &framebuffers[source.framebuffer.0], info)?;
                (vk::PipelineBindPoint::GRAPHICS, raw)
            }
            None => {
                let info = [vk::ComputePipelineCreateInfo::default().stage(infos[0]).layout(layout)];
                let raw = Owned::new(device, |device| {
                    // SAFETY: all that `info` points to is alive, and `check` has accepted it.
                    only(unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &info, None) })
                })?;
                (vk::PipelineBindPoint::COMPUTE, raw)
            }
        };
        Ok(Self { raw, bind_point, descriptors, push_constants })
    }

    /// Binds the pipeline and its descriptors, and pushes its constants.
    ///
    /// # Safety
    ///
    /// `commands` must be recording.
    pub unsafe fn bind(&self, device: &ash::Device, commands: vk::CommandBuffer, push_constants: &[u8]) {
        let Descriptors { layout, sets, dynamic_offsets, .. } = &self.descriptors;
        // SAFETY: the sets and the range are those of the pipeline's layout.
        unsafe {
            device.cmd_bind_pipeline(commands, self.bind_point, *self.raw);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, self.bind_point, **layout, 0, sets, dynamic_offsets);
            }
            if let Some(range) = self.push_constants {
                let mut bytes = push_constants.to_vec();
                bytes.resize(range.size as usize, 0);
                device.cmd_push_constants(commands, **layout, range.stage_flags, 0, &bytes);
            }
        }
    }
}

/// The result of asking for one pipeline.
pub(super) fn only(
    result: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> ash::prelude::VkResult<vk::Pipeline> {
    result.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
}
