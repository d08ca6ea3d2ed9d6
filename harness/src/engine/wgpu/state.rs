//! Vulkan's fixed-function state in wgpu's terms.
//!
//! The vertex shader negates y and wgpu's viewport points the other way, so every vertex lands where it does on Vulkan.
//! Winding, fragment coordinates and the viewport therefore carry over unchanged.

use super::gpu::Gpu;
use super::inexpressible;
use crate::engine::EngineError;
use crate::script::{
    BlendEquation, BlendFactor, BlendOp, CompareOp, CullMode, FrontFace, GraphicsState, LogicOp, PolygonMode,
    StencilFace, StencilOp,
};

/// Refuses the state that has no counterpart.
pub fn check(state: &GraphicsState, topology: wgpu::PrimitiveTopology) -> Result<(), EngineError> {
    use wgpu::PrimitiveTopology::{LineList, LineStrip};
    let has_lines = matches!(topology, LineList | LineStrip) || state.polygon_mode == PolygonMode::Line;
    let viewport = |test: fn(crate::script::Viewport) -> bool| state.viewport.is_some_and(test);
    let missing = [
        (has_lines && state.line_width != 1.0, "wide lines"),
        (state.depth_bounds_test, "the depth bounds test"),
        (state.logic_op_enable && state.logic_op != LogicOp::Copy, "logic operations"),
        (state.depth_bias_enable && state.depth_bias.constant_factor.fract() != 0.0, "a fractional depth bias"),
        (viewport(|viewport| viewport.height < 0.0), "a viewport of negative height"),
        (viewport(|viewport| viewport.min_depth > viewport.max_depth), "an inverted depth range"),
        (viewport(|viewport| viewport.min_depth < 0.0 || viewport.max_depth > 1.0), "a depth range beyond 0 to 1"),
    ];
    missing.into_iter().find(|&(is_used, _)| is_used).map_or(Ok(()), |(_, feature)| Err(inexpressible(feature)))
}

/// Whether no primitive gives a fragment. An empty scissor rectangle has the same effect.
pub fn discards_everything(state: &GraphicsState, topology: wgpu::PrimitiveTopology) -> bool {
    state.rasterizer_discard || state.cull_mode == CullMode::FrontAndBack && topology.is_triangles()
}

pub fn primitive(
    gpu: &Gpu,
    state: &GraphicsState,
    topology: wgpu::PrimitiveTopology,
) -> Result<wgpu::PrimitiveState, EngineError> {
    let (polygon_mode, mut features) = match state.polygon_mode {
        PolygonMode::Fill => (wgpu::PolygonMode::Fill, wgpu::Features::empty()),
        PolygonMode::Line => (wgpu::PolygonMode::Line, wgpu::Features::POLYGON_MODE_LINE),
        PolygonMode::Point => (wgpu::PolygonMode::Point, wgpu::Features::POLYGON_MODE_POINT),
    };
    features.set(wgpu::Features::DEPTH_CLIP_CONTROL, state.depth_clamp);
    gpu.require(features)?;
    Ok(wgpu::PrimitiveState {
        topology,
        strip_index_format: topology.is_strip().then_some(wgpu::IndexFormat::Uint32),
        front_face: match state.front_face {
            FrontFace::CounterClockwise => wgpu::FrontFace::Ccw,
            FrontFace::Clockwise => wgpu::FrontFace::Cw,
        },
        cull_mode: match state.cull_mode {
            CullMode::None | CullMode::FrontAndBack => None,
            CullMode::Front => Some(wgpu::Face::Front),
            CullMode::Back => Some(wgpu::Face::Back),
        },
        unclipped_depth: state.depth_clamp,
        polygon_mode,
        conservative: false,
    })
}

/// The depth and stencil state, with the stencil reference.
pub fn depth_stencil(
    state: &GraphicsState,
    topology: wgpu::PrimitiveTopology,
    format: wgpu::TextureFormat,
) -> Result<(wgpu::DepthStencilState, u32), EngineError> {
    let has_depth = format.has_depth_aspect();
    let (stencil, reference) =
        if state.stencil_test && format.has_stencil_aspect() { stencil(state)? } else { Default::default() };
    let mut bias = wgpu::DepthBiasState::default();
    if state.depth_bias_enable && topology.is_triangles() {
        let from = state.depth_bias;
        // The bias counts steps of the format, and wgpu may store these two as floats without telling.
        let is_unsure = matches!(format, wgpu::TextureFormat::Depth24Plus | wgpu::TextureFormat::Depth24PlusStencil8);
        if is_unsure && from.constant_factor != 0.0 {
            return Err(inexpressible("a constant depth bias on a 24-bit depth format"));
        }
        bias = wgpu::DepthBiasState {
            constant: from.constant_factor as i32,
            slope_scale: from.slope_factor,
            clamp: from.clamp,
        };
    }
    let compare = if state.depth_test { state.depth_compare_op } else { CompareOp::Always };
    let depth_stencil = wgpu::DepthStencilState {
        format,
        depth_write_enabled: has_depth.then_some(state.depth_test && state.depth_write),
        depth_compare: has_depth.then(|| compare_function(compare)),
        stencil,
        bias,
    };
    Ok((depth_stencil, reference))
}

/// WebGPU has one reference and one pair of masks, so the faces that make use of each must agree on it.
fn stencil(state: &GraphicsState) -> Result<(wgpu::StencilState, u32), EngineError> {
    let faces = [(&state.stencil_front, CullMode::Front), (&state.stencil_back, CullMode::Back)];
    let shared = |name: &str, is_used: fn(&StencilFace) -> bool, value: fn(&StencilFace) -> u32| {
        let used = faces.iter().filter(|(face, culled)| state.cull_mode != *culled && is_used(face));
        let mut values = used.map(|(face, _)| value(face) & 0xff);
        let first = values.next().unwrap_or(0);
        let agree = values.all(|value| value == first);
        agree.then_some(first).ok_or_else(|| inexpressible(format!("a stencil {name} for each face")))
    };
    fn compares(face: &StencilFace) -> bool {
        !matches!(face.compare_op, CompareOp::Always | CompareOp::Never)
    }
    fn operations(face: &StencilFace) -> [StencilOp; 3] {
        [face.fail_op, face.depth_fail_op, face.pass_op]
    }
    let stencil = wgpu::StencilState {
        front: stencil_face(&state.stencil_front),
        back: stencil_face(&state.stencil_back),
        read_mask: shared("compare mask", compares, |face| face.compare_mask)?,
        write_mask: shared("write mask", |face| operations(face) != [StencilOp::Keep; 3], |face| face.write_mask)?,
    };
    let refers = |face: &StencilFace| compares(face) || operations(face).contains(&StencilOp::Replace);
    Ok((stencil, shared("reference", refers, |face| face.reference)?))
}

fn stencil_face(face: &StencilFace) -> wgpu::StencilFaceState {
    let operation = |op| match op {
        StencilOp::Keep => wgpu::StencilOperation::Keep,
        StencilOp::Zero => wgpu::StencilOperation::Zero,
        StencilOp::Replace => wgpu::StencilOperation::Replace,
        StencilOp::IncrementAndClamp => wgpu::StencilOperation::IncrementClamp,
        StencilOp::DecrementAndClamp => wgpu::StencilOperation::DecrementClamp,
        StencilOp::Invert => wgpu::StencilOperation::Invert,
        StencilOp::IncrementAndWrap => wgpu::StencilOperation::IncrementWrap,
        StencilOp::DecrementAndWrap => wgpu::StencilOperation::DecrementWrap,
    };
    wgpu::StencilFaceState {
        compare: compare_function(face.compare_op),
        fail_op: operation(face.fail_op),
        depth_fail_op: operation(face.depth_fail_op),
        pass_op: operation(face.pass_op),
    }
}

pub fn compare_function(op: CompareOp) -> wgpu::CompareFunction {
    match op {
        CompareOp::Never => wgpu::CompareFunction::Never,
        CompareOp::Less => wgpu::CompareFunction::Less,
        CompareOp::Equal => wgpu::CompareFunction::Equal,
        CompareOp::LessOrEqual => wgpu::CompareFunction::LessEqual,
        CompareOp::Greater => wgpu::CompareFunction::Greater,
        CompareOp::NotEqual => wgpu::CompareFunction::NotEqual,
        CompareOp::GreaterOrEqual => wgpu::CompareFunction::GreaterEqual,
        CompareOp::Always => wgpu::CompareFunction::Always,
    }
}

/// The blend state of every attachment that is not of integers. A logic operation turns blending off.
pub fn blend(state: &GraphicsState) -> Option<wgpu::BlendState> {
    (state.blend && !state.logic_op_enable).then(|| wgpu::BlendState {
        color: blend_component(state.color_blend),
        alpha: blend_component(state.alpha_blend),
    })
}

fn blend_component(equation: BlendEquation) -> wgpu::BlendComponent {
    let operation = match equation.op {
        BlendOp::Add => wgpu::BlendOperation::Add,
        BlendOp::Subtract => wgpu::BlendOperation::Subtract,
        BlendOp::ReverseSubtract => wgpu::BlendOperation::ReverseSubtract,
        BlendOp::Min => wgpu::BlendOperation::Min,
        BlendOp::Max => wgpu::BlendOperation::Max,
    };
    // Vulkan ignores the factors of these two, and WebGPU requires them to be one.
    let has_factors = !matches!(equation.op, BlendOp::Min | BlendOp::Max);
    let factor = |factor| if has_factors { blend_factor(factor) } else { wgpu::BlendFactor::One };
    wgpu::BlendComponent { src_factor: factor(equation.source), dst_factor: factor(equation.destination), operation }
}

fn blend_factor(factor: BlendFactor) -> wgpu::BlendFactor {
    match factor {
        // The blend constants are zero.
        BlendFactor::Zero | BlendFactor::ConstantColor | BlendFactor::ConstantAlpha => wgpu::BlendFactor::Zero,
        BlendFactor::One | BlendFactor::OneMinusConstantColor | BlendFactor::OneMinusConstantAlpha => {
            wgpu::BlendFactor::One
        }
        BlendFactor::SrcColor => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSrcColor => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::DstColor => wgpu::BlendFactor::Dst,
        BlendFactor::OneMinusDstColor => wgpu::BlendFactor::OneMinusDst,
        BlendFactor::SrcAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSrcAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::DstAlpha => wgpu::BlendFactor::DstAlpha,
        BlendFactor::OneMinusDstAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
        BlendFactor::SrcAlphaSaturate => wgpu::BlendFactor::SrcAlphaSaturated,
        BlendFactor::Src1Color => wgpu::BlendFactor::Src1,
        BlendFactor::OneMinusSrc1Color => wgpu::BlendFactor::OneMinusSrc1,
        BlendFactor::Src1Alpha => wgpu::BlendFactor::Src1Alpha,
        BlendFactor::OneMinusSrc1Alpha => wgpu::BlendFactor::OneMinusSrc1Alpha,
    }
}
