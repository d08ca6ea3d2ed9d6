//! Vulkan's fixed-function state in OpenGL.
//!
//! Both APIs put y = -1 at row 0 of an attachment, so nothing is flipped: positions, `gl_FragCoord`, derivatives and
//! sample positions agree. OpenGL calls that row the bottom, so only its idea of clockwise is the other way round.

use glow::{self as gl, HasContext};

use crate::engine::gl::context::Context;
use crate::engine::gl::{NEVER, names};
use crate::engine::{EngineError, inexpressible};
use crate::script::opengl::Profile;
use crate::script::{CullMode, Framebuffer, FrontFace, GraphicsState, PolygonMode, StencilFace, Viewport};

/// By the value of a `VkStencilOp`.
const STENCIL_OPS: [u32; 8] =
    [gl::KEEP, gl::ZERO, gl::REPLACE, gl::INCR, gl::DECR, gl::INVERT, gl::INCR_WRAP, gl::DECR_WRAP];
/// By the value of a `VkBlendOp`.
const BLEND_OPS: [u32; 5] = [gl::FUNC_ADD, gl::FUNC_SUBTRACT, gl::FUNC_REVERSE_SUBTRACT, gl::MIN, gl::MAX];
/// By the value of a `VkBlendFactor`.
const BLEND_FACTORS: [u32; 19] = [
    gl::ZERO,
    gl::ONE,
    gl::SRC_COLOR,
    gl::ONE_MINUS_SRC_COLOR,
    gl::DST_COLOR,
    gl::ONE_MINUS_DST_COLOR,
    gl::SRC_ALPHA,
    gl::ONE_MINUS_SRC_ALPHA,
    gl::DST_ALPHA,
    gl::ONE_MINUS_DST_ALPHA,
    gl::CONSTANT_COLOR,
    gl::ONE_MINUS_CONSTANT_COLOR,
    gl::CONSTANT_ALPHA,
    gl::ONE_MINUS_CONSTANT_ALPHA,
    gl::SRC_ALPHA_SATURATE,
    gl::SRC1_COLOR,
    gl::ONE_MINUS_SRC1_COLOR,
    gl::SRC1_ALPHA,
    gl::ONE_MINUS_SRC1_ALPHA,
];

/// Sets what Vulkan fixes and OpenGL leaves to state. Translations make up for what a context cannot set.
pub(super) fn follow_vulkan(gl: &Context<'_>) {
    // SAFETY: the context is current, and has each function.
    unsafe {
        gl.disable(gl::DITHER);
        if gl.is.has_clip_control() {
            let control = if gl.is.is_es() { gl.more.ClipControlEXT } else { gl.more.ClipControl };
            control(gl::LOWER_LEFT, gl::ZERO_TO_ONE);
        }
        if !gl.is.is_es() {
            gl.enable(gl::FRAMEBUFFER_SRGB);
            gl.enable(gl::PROGRAM_POINT_SIZE);
            (gl.more.ProvokingVertex)(gl::FIRST_VERTEX_CONVENTION);
            (gl.more.PointParameteri)(gl::POINT_SPRITE_COORD_ORIGIN, gl::LOWER_LEFT as i32);
        }
        if gl.is.profile == Profile::Compatibility {
            gl.enable(names::POINT_SPRITE);
        }
    }
}

/// Sets what OpenGL heeds in a clear or a resolve, and Vulkan does not.
pub(super) fn unmask(gl: &Context<'_>) {
    // SAFETY: the context is current.
    unsafe {
        gl.disable(gl::RASTERIZER_DISCARD);
        gl.color_mask(true, true, true, true);
        gl.depth_mask(true);
        gl.stencil_mask(u32::MAX);
    }
}

/// Sets all of `state`.
pub(super) fn apply(gl: &Context<'_>, state: &GraphicsState, framebuffer: &Framebuffer) -> Result<(), EngineError> {
    if state.depth_bounds_test {
        return Err(inexpressible("the depth bounds test"));
    }
    viewport(gl, state.viewport, framebuffer)?;
    rasterization(gl, state)?;
    depth_and_stencil(gl, state);
    blending(gl, state)
}

/// Switches something that only some contexts know.
fn optional(gl: &Context<'_>, capability: u32, is_on: bool, is_known: bool, name: &str) -> Result<(), EngineError> {
    if is_known {
        gl.switch(capability, is_on);
    }
    gl.is.require(is_known || !is_on, name)
}

fn viewport(gl: &Context<'_>, viewport: Option<Viewport>, framebuffer: &Framebuffer) -> Result<(), EngineError> {
    let whole = ([0.0, 0.0, framebuffer.width as f32, framebuffer.height as f32], 0.0, 1.0);
    let (rectangle, near, far) = viewport
        .map_or(whole, |given| ([given.x, given.y, given.width, given.height], given.min_depth, given.max_depth));
    if rectangle[3] < 0.0 {
        return Err(inexpressible("a viewport of negative height"));
    }
    if [near, far].iter().any(|depth| !(0.0..=1.0).contains(depth)) {
        return Err(inexpressible("a depth range outside 0 to 1"));
    }
    let [x, y, width, height] = rectangle.map(|value| value as i32);
    // SAFETY: the context is current.
    unsafe {
        gl.depth_range(near.into(), far.into());
        if rectangle.iter().all(|value| value.fract() == 0.0) {
            gl.viewport(x, y, width, height);
        } else {
            gl.is.require(gl.is.offers(41, NEVER, &["GL_ARB_viewport_array"]), "viewports between pixels")?;
            gl.viewport_f32_slice(0, 1, &[rectangle]);
        }
    }
    Ok(())
}

fn rasterization(gl: &Context<'_>, state: &GraphicsState) -> Result<(), EngineError> {
    let is_desktop = !gl.is.is_es();
    let can_clamp = gl.is.offers(32, NEVER, &["GL_EXT_depth_clamp"]);
    optional(gl, gl::DEPTH_CLAMP, state.depth_clamp, can_clamp, "depth clamping")?;
    let can_restart = gl.is.offers(43, 30, &["GL_ARB_ES3_compatibility"]);
    optional(gl, gl::PRIMITIVE_RESTART_FIXED_INDEX, state.primitive_restart, can_restart, "primitive restart")?;
    gl.is.require(is_desktop || state.polygon_mode == PolygonMode::Fill, "polygon modes")?;
    gl.switch(gl::RASTERIZER_DISCARD, state.rasterizer_discard);
    gl.switch(gl::CULL_FACE, state.cull_mode != CullMode::None);
    gl.switch(gl::POLYGON_OFFSET_FILL, state.depth_bias_enable);
    let bias = state.depth_bias;
    // SAFETY: the context is current, and has each function.
    unsafe {
        gl.cull_face([gl::BACK, gl::FRONT, gl::BACK, gl::FRONT_AND_BACK][state.cull_mode as usize]);
        gl.front_face(if state.front_face == FrontFace::Clockwise { gl::CCW } else { gl::CW });
        gl.line_width(state.line_width);
        if is_desktop {
            gl.polygon_mode(gl::FRONT_AND_BACK, [gl::FILL, gl::LINE, gl::POINT][state.polygon_mode as usize]);
            gl.switch(gl::POLYGON_OFFSET_LINE, state.depth_bias_enable);
            gl.switch(gl::POLYGON_OFFSET_POINT, state.depth_bias_enable);
        }
        if bias.clamp == 0.0 {
            gl.polygon_offset(bias.slope_factor, bias.constant_factor);
        } else {
            gl.is.require(gl.is.has("GL_EXT_polygon_offset_clamp"), "clamped depth bias")?;
            (gl.more.PolygonOffsetClampEXT)(bias.slope_factor, bias.constant_factor, bias.clamp);
        }
    }
    Ok(())
}

fn depth_and_stencil(gl: &Context<'_>, state: &GraphicsState) {
    gl.switch(gl::DEPTH_TEST, state.depth_test);
    gl.switch(gl::STENCIL_TEST, state.stencil_test);
    // SAFETY: the context is current.
    unsafe {
        gl.depth_mask(state.depth_write);
        gl.depth_func(names::comparison(state.depth_compare_op));
        for (face, stencil) in [(gl::FRONT, state.stencil_front), (gl::BACK, state.stencil_back)] {
            let StencilFace { fail_op, pass_op, depth_fail_op, compare_op, compare_mask, write_mask, reference } =
                stencil;
            let [fail, depth_fail, pass] = [fail_op, depth_fail_op, pass_op].map(|op| STENCIL_OPS[op as usize]);
            gl.stencil_op_separate(face, fail, depth_fail, pass);
            // Vulkan takes the reference's low bits, where OpenGL would clamp it.
            gl.stencil_func_separate(face, names::comparison(compare_op), (reference & 0xff) as i32, compare_mask);
            gl.stencil_mask_separate(face, write_mask);
        }
    }
}

fn blending(gl: &Context<'_>, state: &GraphicsState) -> Result<(), EngineError> {
    optional(gl, gl::COLOR_LOGIC_OP, state.logic_op_enable, !gl.is.is_es(), "logical operations")?;
    gl.switch(gl::BLEND, state.blend);
    let (color, alpha) = (state.color_blend, state.alpha_blend);
    let [color_source, color_destination, alpha_source, alpha_destination] =
        [color.source, color.destination, alpha.source, alpha.destination].map(|factor| BLEND_FACTORS[factor as usize]);
    let [red, green, blue, opacity] = [1, 2, 4, 8].map(|bit| state.color_write_mask & bit != 0);
    // SAFETY: the context is current, and has each function.
    unsafe {
        gl.color_mask(red, green, blue, opacity);
        if state.blend {
            gl.blend_equation_separate(BLEND_OPS[color.op as usize], BLEND_OPS[alpha.op as usize]);
            gl.blend_func_separate(color_source, color_destination, alpha_source, alpha_destination);
        }
        if state.logic_op_enable {
            // The two APIs list these in the same order.
            (gl.more.LogicOp)(gl::CLEAR + state.logic_op as u32);
        }
    }
    Ok(())
}
