//! Fixed-function state, and clears.

use glow::{self as gl, HasContext};

use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::engine::gl::names;
use crate::script::FrontFace;
use crate::script::opengl::{Profile, State};

/// Switches on what is always on in OpenGL ES.
pub(super) fn follow_es(gl: &Context<'_>) {
    gl.switch(gl::PROGRAM_POINT_SIZE, true);
    gl.switch(gl::FRAMEBUFFER_SRGB, true);
    if gl.is.profile == Profile::Compatibility {
        gl.switch(names::POINT_SPRITE, true);
    }
}

pub(super) fn set(gl: &Context<'_>, state: &State) -> Result<(), EngineError> {
    let more = gl.more;
    let is_legacy = matches!(
        state,
        State::ClipPlane(..) | State::Color(_) | State::TexCoord(..) | State::Light { .. } | State::FlatShading(_)
    );
    let is_compatible = gl.is.profile == Profile::Compatibility;
    gl.is.require(is_compatible || !is_legacy, "the state of the compatibility profile")?;
    // SAFETY: each list is as long as the most that its function reads.
    unsafe {
        match state {
            State::Enabled(capability, is_on) => gl.switch(capability.value, *is_on),
            // No shader of another profile can see the matrix.
            State::Projection(_) if !is_compatible => {}
            State::Projection(matrix) => {
                (more.MatrixMode)(names::PROJECTION);
                (more.LoadMatrixf)(matrix.as_ptr());
                (more.MatrixMode)(names::MODELVIEW);
            }
            State::ClipPlane(index, plane) => (more.ClipPlane)(gl::CLIP_DISTANCE0 + index, plane.as_ptr()),
            State::Color(color) => (more.Color4fv)(color.as_ptr()),
            State::TexCoord(unit, value) => (more.MultiTexCoord4fv)(gl::TEXTURE0 + unit, value.as_ptr()),
            State::Light { index, parameter, values } => {
                (more.Lightfv)(names::LIGHT0 + index, parameter.value, values.as_ptr());
            }
            State::FlatShading(is_flat) => (more.ShadeModel)(if *is_flat { names::FLAT } else { names::SMOOTH }),
            State::ProvokingFirst(true) => (more.ProvokingVertex)(gl::FIRST_VERTEX_CONVENTION),
            State::ProvokingFirst(false) => (more.ProvokingVertex)(gl::LAST_VERTEX_CONVENTION),
            State::FrontFace(face) => gl.front_face(if *face == FrontFace::Clockwise { gl::CW } else { gl::CCW }),
            State::DepthFunction(op) => gl.depth_func(names::comparison(*op)),
            State::PolygonMode { face, mode } => gl.polygon_mode(face.value, mode.value),
            State::Hint { target, mode } => gl.hint(target.value, mode.value),
            State::Viewport(index, rectangle) => gl.viewport_f32_slice(*index, 1, &[*rectangle]),
            State::PatchVertices(count) => gl.patch_parameter_i32(gl::PATCH_VERTICES, *count as i32),
            State::DefaultOuterLevels(levels) => {
                (more.PatchParameterfv)(gl::PATCH_DEFAULT_OUTER_LEVEL, levels.as_ptr())
            }
            State::DefaultInnerLevels(levels) => {
                (more.PatchParameterfv)(gl::PATCH_DEFAULT_INNER_LEVEL, levels.as_ptr())
            }
        }
    }
    Ok(())
}

pub(super) fn clear(gl: &Context<'_>, color: Option<[f32; 4]>, depth: Option<f32>) {
    let mut bits = 0;
    // SAFETY: the context is current.
    unsafe {
        if let Some([red, green, blue, alpha]) = color {
            gl.clear_color(red, green, blue, alpha);
            bits |= gl::COLOR_BUFFER_BIT;
        }
        if let Some(depth) = depth {
            gl.clear_depth(depth.into());
            bits |= gl::DEPTH_BUFFER_BIT;
        }
        gl.clear(bits);
    }
}
