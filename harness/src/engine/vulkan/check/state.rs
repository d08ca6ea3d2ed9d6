//! A graphics pipeline's vertex inputs and fixed-function state.

use ash::vk;

use super::{Adapter, Verdict, depth_in_range, supported, valid, within};
use crate::script::{BlendFactor, Graphics, Pipeline, PolygonMode, Script, Stage, Topology, VertexInput, Viewport};

pub(super) fn graphics(adapter: &Adapter, script: &Script, pipeline: &Pipeline, graphics: &Graphics) -> Verdict {
    let state = &graphics.state;
    let has = |stage| script[pipeline.program].stages.iter().any(|attached| attached.stage == stage);
    let patches = graphics.topology == Topology::PatchList;
    needed_features(graphics).try_for_each(|name| adapter.require(name))?;
    valid(has(Stage::Vertex), "there is no vertex shader")?;
    valid(
        [has(Stage::TessellationControl), has(Stage::TessellationEvaluation)] == [patches; 2],
        "a patch list and the two tessellation shaders go only together",
    )?;
    if patches {
        valid(state.patch_control_points > 0, "a patch has no control points")?;
        within(state.patch_control_points, adapter.limits.max_tessellation_patch_size, "maxTessellationPatchSize")?;
    }

    graphics.vertex_inputs.iter().try_for_each(|input| vertex_input(adapter, script, input))?;
    within(graphics.vertex_inputs.len(), adapter.limits.max_vertex_input_bindings, "maxVertexInputBindings")?;
    within(graphics.further_viewports.len() + 1, adapter.limits.max_viewports, "maxViewports")?;
    state
        .viewport
        .iter()
        .chain(&graphics.further_viewports)
        .try_for_each(|&area| viewport(&adapter.limits, script, area))?;
    if state.depth_bounds_test {
        depth_in_range(script, &state.depth_bounds)?;
    }
    let blended = script[graphics.framebuffer].colors.iter().filter(|_| state.blend);
    blended.filter_map(|color| script[color.image].format).try_for_each(|format| {
        let features = adapter.format_properties(format).optimal_tiling_features;
        let blends = features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND);
        supported(blends, format_args!("blending in format {format}"))
    })
}

fn needed_features(graphics: &Graphics) -> impl Iterator<Item = &'static str> {
    use BlendFactor::{OneMinusSrc1Alpha, OneMinusSrc1Color, Src1Alpha, Src1Color};
    use Topology::*;
    let Graphics { topology, state, .. } = *graphics;
    let second_source = [state.color_blend, state.alpha_blend]
        .iter()
        .flat_map(|equation| [equation.source, equation.destination])
        .any(|factor| matches!(factor, Src1Color | OneMinusSrc1Color | Src1Alpha | OneMinusSrc1Alpha));
    let adjacency = matches!(
        topology,
        LineListWithAdjacency | LineStripWithAdjacency | TriangleListWithAdjacency | TriangleStripWithAdjacency
    );
    let list =
        matches!(topology, PointList | LineList | TriangleList | LineListWithAdjacency | TriangleListWithAdjacency);
    let needs = [
        (adjacency, "geometryShader"),
        (topology == PatchList, "tessellationShader"),
        (state.primitive_restart && list, "primitiveTopologyListRestart"),
        (state.primitive_restart && topology == PatchList, "primitiveTopologyPatchListRestart"),
        (state.polygon_mode != PolygonMode::Fill, "fillModeNonSolid"),
        (state.line_width != 1.0, "wideLines"),
        (state.depth_clamp, "depthClamp"),
        (state.depth_bias_enable && state.depth_bias.clamp != 0.0, "depthBiasClamp"),
        (state.depth_bounds_test, "depthBounds"),
        (state.logic_op_enable, "logicOp"),
        (state.provoking_last, "provokingVertexLast"),
        (graphics.feedback.is_some(), "transformFeedback"),
        (!graphics.further_viewports.is_empty(), "multiViewport"),
        (second_source, "dualSrcBlend"),
    ];
    needs.into_iter().filter(|&(needed, _)| needed).map(|(_, name)| name)
}

fn vertex_input(adapter: &Adapter, script: &Script, input: &VertexInput) -> Verdict {
    let VertexInput { location, buffer, format, offset, stride, .. } = *input;
    let fetches = adapter.format_properties(format).buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER);
    supported(fetches, format_args!("vertex data of format {format}"))?;
    within(u64::from(location) + 1, adapter.limits.max_vertex_input_attributes, "maxVertexInputAttributes")?;
    within(stride, adapter.limits.max_vertex_input_binding_stride, "maxVertexInputBindingStride")?;
    valid(
        (offset as usize) < script[buffer].size,
        format_args!("the vertex data for location {location} starts past the end of {}", script[buffer].name),
    )
}

fn viewport(limits: &vk::PhysicalDeviceLimits, script: &Script, viewport: Viewport) -> Verdict {
    let Viewport { x, y, width, height, min_depth, max_depth } = viewport;
    valid(width > 0.0, "the viewport's width is not above zero")?;
    depth_in_range(script, &[min_depth, max_depth])?;
    let [widest, highest] = limits.max_viewport_dimensions.map(|size| size as f32);
    let bounds = limits.viewport_bounds_range[0]..=limits.viewport_bounds_range[1];
    supported(
        width <= widest
            && height.abs() <= highest
            && [x, y, x + width, y + height].iter().all(|edge| bounds.contains(edge)),
        format_args!("a viewport of {width}x{height} at {x}, {y}"),
    )
}
