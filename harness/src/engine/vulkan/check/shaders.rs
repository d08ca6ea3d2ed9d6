//! Shaders against the device, and against what their pipelines bind.

use ash::vk;

use super::{Adapter, Verdict, supported, valid, within};
use crate::engine::vulkan::interface::{Interface, Resource};
use crate::engine::vulkan::pipeline::required_subgroup_size;
use crate::engine::vulkan::{features, spirv_of, supplied_binding};
use crate::engine::{EngineError, RoutedProgram, RoutedShader};
use crate::route::spirv_minor;
use crate::script::{Pipeline, ProgramStage, Script, Stage};

/// Gives a [promise](features::promise_behind) that a shader asks for and the device does not make, if there is one.
pub(in crate::engine::vulkan) fn shaders(
    adapter: &Adapter,
    script: &Script,
    programs: &[RoutedProgram],
) -> Result<Option<&'static str>, EngineError> {
    let mut unpromised = None;
    for pipeline in &script.pipelines {
        for (stage, routed) in script[pipeline.program].stages.iter().zip(&programs[pipeline.program.0].shaders) {
            let interface = shader(adapter, script, pipeline, stage, routed)
                .map_err(|error| error.in_pipeline(script, &pipeline.name))?;
            let mut promises = interface.modes.into_iter().filter_map(features::promise_behind);
            unpromised = unpromised.or(promises.find(|name| !adapter.has(name)));
        }
    }
    Ok(unpromised)
}

fn shader(
    adapter: &Adapter,
    script: &Script,
    pipeline: &Pipeline,
    stage: &ProgramStage,
    routed: &RoutedShader,
) -> Result<Interface, EngineError> {
    let (module, name, entry_point) = (spirv_of(routed)?, &script[stage.shader].name, &routed.entry_point);
    let interface = Interface::of(module, stage.stage, entry_point).ok_or_else(|| {
        EngineError::Pipeline(format!("shader {name} has no {:?} entry point named {entry_point}", stage.stage))
    })?;

    supported(spirv_minor(module) < 6 || adapter.api_version >= vk::API_VERSION_1_3, "SPIR-V 1.6")?;
    for &capability in &interface.capabilities {
        let choices = features::needed_for(capability);
        if let Some(first) = choices.first().filter(|_| !choices.iter().any(|name| adapter.has(name))) {
            adapter.require(first)?;
        }
    }
    interface.extensions.iter().try_for_each(|name| adapter.require(name))?;
    let has_subgroups = adapter.subgroup_stages.as_raw() & stage.stage as u32 != 0;
    supported(
        has_subgroups || !interface.uses_subgroups,
        format_args!("subgroup operations in the {:?} stage", stage.stage),
    )?;
    subgroups(adapter, stage)?;
    interface.workgroup_size.map_or(Ok(()), |size| workgroup(&adapter.limits, size))?;

    let is_bound = |used: &&Resource| used.set != 0 || Some(used.binding) != supplied_binding(routed);
    interface.resources.iter().filter(is_bound).try_for_each(|used| resource(script, pipeline, name, used))?;
    let pushed = pipeline.push_constants.is_some();
    valid(pushed || !interface.push_constants, format_args!("shader {name} reads push constants, but none are bound"))?;
    if let (Stage::Vertex, Some(graphics)) = (stage.stage, &pipeline.graphics) {
        for &location in &interface.inputs {
            let fed = graphics.vertex_inputs.iter().any(|input| input.location == location);
            valid(fed, format_args!("shader {name} reads location {location}, which has no vertex data"))?;
        }
    }
    Ok(interface)
}

fn subgroups(adapter: &Adapter, stage: &ProgramStage) -> Verdict {
    let control = stage.subgroup;
    if control.varying_size || control.required_size.is_some() {
        adapter.require("subgroupSizeControl")?;
    }
    if control.fully_populated {
        adapter.require("computeFullSubgroups")?;
        valid(stage.stage == Stage::Compute, "only a compute shader's subgroups can be FULLY_POPULATED")?;
    }
    let Some(size) = required_subgroup_size(adapter, control) else { return Ok(()) };
    valid(!control.varying_size, "a subgroup size cannot be both required and varying")?;
    let sizes = &adapter.subgroup_sizes;
    supported(
        (sizes.min_subgroup_size..=sizes.max_subgroup_size).contains(&size)
            && sizes.required_subgroup_size_stages.as_raw() & stage.stage as u32 != 0,
        format_args!("a required subgroup size of {size} in the {:?} stage", stage.stage),
    )
}

fn workgroup(limits: &vk::PhysicalDeviceLimits, size: [u32; 3]) -> Verdict {
    (size.into_iter().zip(limits.max_compute_work_group_size))
        .try_for_each(|(size, limit)| within(size, limit, "maxComputeWorkGroupSize"))?;
    let invocations: u128 = size.into_iter().map(u128::from).product();
    within(invocations, limits.max_compute_work_group_invocations, "maxComputeWorkGroupInvocations")
}

fn resource(script: &Script, pipeline: &Pipeline, shader: &str, used: &Resource) -> Verdict {
    let Resource { set, binding, kinds, count, image, input_index } = *used;
    let refuse = |but: String| {
        let wanted = kinds[0];
        Err(EngineError::Pipeline(format!(
            "shader {shader} uses a {wanted:?} at set {set}, binding {binding}, but {but}"
        )))
    };
    let Some(bound) = pipeline.bindings.iter().find(|bound| (bound.set, bound.binding) == (set, binding)) else {
        return refuse("nothing is bound there".to_owned());
    };
    if !kinds.contains(&bound.kind) {
        return refuse(format!("a {:?} is bound there", bound.kind));
    }
    if bound.elements.len() < count as usize {
        return refuse(format!("only {} of its {count} elements are bound", bound.elements.len()));
    }
    if let Some((index, graphics)) = input_index.zip(pipeline.graphics.as_ref()) {
        let is_there = |image| script[graphics.framebuffer].inputs.contains(&(index, image));
        if !bound.elements[0].buffer().is_some_and(is_there) {
            return refuse(format!("what is bound there is not the input attachment with INDEX {index}"));
        }
    }
    let Some(declared) = image else { return Ok(()) };
    for buffer in bound.elements.iter().filter_map(|element| element.buffer()).map(|id| &script[id]) {
        let Some(shape) = buffer.image else { continue };
        if (Some(shape.dimension), shape.samples > 1) != (declared.dimension, declared.multisampled) {
            return refuse(format!("the image {} has other dimensions or samples than it declares", buffer.name));
        }
    }
    Ok(())
}
