//! A graphics pipeline's fixed-function state.

use ash::vk;

use super::adapter::vk_format;
use super::device::Device;
use super::framebuffer::Framebuffer;
use super::owned::Owned;
use super::pipeline::only;
use crate::engine::EngineError;
use crate::script::{Graphics, GraphicsState, Script, StencilFace, Topology, VertexInput, Viewport};

/// Creates the pipeline whose stages and layout `info` gives.
pub(super) fn create<'d>(
    device: &'d Device,
    script: &Script,
    source: &Graphics,
    framebuffer: &Framebuffer<'_>,
    info: vk::GraphicsPipelineCreateInfo<'_>,
) -> Result<Owned<'d, vk::Pipeline>, EngineError> {
    let state = &source.state;
    let (bindings, attributes): (Vec<_>, Vec<_>) = (0..).zip(&source.vertex_inputs).map(vertex_input).unzip();
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let input_assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::from_raw(source.topology as i32))
        .primitive_restart_enable(state.primitive_restart);
    let tessellation =
        vk::PipelineTessellationStateCreateInfo::default().patch_control_points(state.patch_control_points);
    let areas = [state.viewport].into_iter().chain(source.further_viewports.iter().copied().map(Some));
    let viewports: Vec<_> = areas.map(|area| viewport(area, framebuffer.area.extent)).collect();
    let scissors = vec![framebuffer.area; viewports.len()];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let mut last = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    let rasterization = rasterization(state);
    let rasterization = if state.provoking_last { rasterization.push_next(&mut last) } else { rasterization };
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(script[source.framebuffer].samples));
    let depth_stencil = depth_stencil(state);
    let blends = vec![blend(state); framebuffer.color_slots];
    let color_blend = vk::PipelineColorBlendStateCreateInfo::default()
        .logic_op_enable(state.logic_op_enable)
        .logic_op(vk::LogicOp::from_raw(state.logic_op as i32))
        .attachments(&blends);

    let mut info = info
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&input_assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .color_blend_state(&color_blend)
        .render_pass(*framebuffer.render_pass);
    if source.topology == Topology::PatchList {
        info = info.tessellation_state(&tessellation);
    }
    if script[source.framebuffer].depth_stencil.is_some() {
        info = info.depth_stencil_state(&depth_stencil);
    }
    Owned::new(device, |device| {
        // SAFETY: all that `info` points to is alive, and `check` has accepted it.
        only(unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
    })
}

/// An attribute's offset is applied when its buffer is bound, where no limit restricts it.
fn vertex_input(
    (binding, input): (u32, &VertexInput),
) -> (vk::VertexInputBindingDescription, vk::VertexInputAttributeDescription) {
    let VertexInput { location, format, stride, rate, .. } = *input;
    (
        vk::VertexInputBindingDescription { binding, stride, input_rate: vk::VertexInputRate::from_raw(rate as i32) },
        vk::VertexInputAttributeDescription { location, binding, format: vk_format(format), offset: 0 },
    )
}

fn viewport(viewport: Option<Viewport>, whole: vk::Extent2D) -> vk::Viewport {
    match viewport {
        Some(Viewport { x, y, width, height, min_depth, max_depth }) => {
            vk::Viewport { x, y, width, height, min_depth, max_depth }
        }
        None => vk::Viewport::default().width(whole.width as f32).height(whole.height as f32).max_depth(1.0),
    }
}

fn rasterization(state: &GraphicsState) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(state.depth_clamp)
        .rasterizer_discard_enable(state.rasterizer_discard)
        .polygon_mode(vk::PolygonMode::from_raw(state.polygon_mode as i32))
        .cull_mode(vk::CullModeFlags::from_raw(state.cull_mode as u32))
        .front_face(vk::FrontFace::from_raw(state.front_face as i32))
        .depth_bias_enable(state.depth_bias_enable)
        .depth_bias_constant_factor(state.depth_bias.constant_factor)
        .depth_bias_clamp(state.depth_bias.clamp)
        .depth_bias_slope_factor(state.depth_bias.slope_factor)
        .line_width(state.line_width)
}

fn depth_stencil(state: &GraphicsState) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let face = |face: StencilFace| vk::StencilOpState {
        fail_op: vk::StencilOp::from_raw(face.fail_op as i32),
        pass_op: vk::StencilOp::from_raw(face.pass_op as i32),
        depth_fail_op: vk::StencilOp::from_raw(face.depth_fail_op as i32),
        compare_op: vk::CompareOp::from_raw(face.compare_op as i32),
        compare_mask: face.compare_mask,
        write_mask: face.write_mask,
        reference: face.reference,
    };
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(state.depth_test)
        .depth_write_enable(state.depth_write)
        .depth_compare_op(vk::CompareOp::from_raw(state.depth_compare_op as i32))
        .depth_bounds_test_enable(state.depth_bounds_test)
        .min_depth_bounds(state.depth_bounds[0])
        .max_depth_bounds(state.depth_bounds[1])
        .stencil_test_enable(state.stencil_test)
        .front(face(state.stencil_front))
        .back(face(state.stencil_back))
}

fn blend(state: &GraphicsState) -> vk::PipelineColorBlendAttachmentState {
    let GraphicsState { color_blend: color, alpha_blend: alpha, .. } = *state;
    vk::PipelineColorBlendAttachmentState {
        blend_enable: state.blend.into(),
        src_color_blend_factor: vk::BlendFactor::from_raw(color.source as i32),
        dst_color_blend_factor: vk::BlendFactor::from_raw(color.destination as i32),
        color_blend_op: vk::BlendOp::from_raw(color.op as i32),
        src_alpha_blend_factor: vk::BlendFactor::from_raw(alpha.source as i32),
        dst_alpha_blend_factor: vk::BlendFactor::from_raw(alpha.destination as i32),
        alpha_blend_op: vk::BlendOp::from_raw(alpha.op as i32),
        color_write_mask: vk::ColorComponentFlags::from_raw(state.color_write_mask.into()),
    }
}
