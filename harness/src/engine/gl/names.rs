//! OpenGL's numbers for what the script model names, and those of the compatibility profile, which glow leaves out.

use glow as gl;

use crate::script::{AddressMode, CompareOp, Filter};

pub(super) const POINT_SPRITE: u32 = 0x8861;
pub(super) const DEPTH_TEXTURE_MODE: u32 = 0x884b;
pub(super) const MODELVIEW: u32 = 0x1700;
pub(super) const PROJECTION: u32 = 0x1701;
pub(super) const FLAT: u32 = 0x1d00;
pub(super) const SMOOTH: u32 = 0x1d01;
pub(super) const LIGHT0: u32 = 0x4000;
pub(super) const TEXTURE_COORD_ARRAY: u32 = 0x8078;
pub(super) const SHADER_INCLUDE: u32 = 0x8dae;

pub(super) const WRAP_AXES: [u32; 3] = [gl::TEXTURE_WRAP_S, gl::TEXTURE_WRAP_T, gl::TEXTURE_WRAP_R];

/// OpenGL and Vulkan list comparisons in the same order.
pub(super) fn comparison(op: CompareOp) -> u32 {
    gl::NEVER + op as u32
}

pub(super) fn filter(in_level: Filter, between_levels: Option<Filter>) -> u32 {
    let choices = match between_levels {
        None => [gl::NEAREST, gl::LINEAR],
        Some(Filter::Nearest) => [gl::NEAREST_MIPMAP_NEAREST, gl::LINEAR_MIPMAP_NEAREST],
        Some(Filter::Linear) => [gl::NEAREST_MIPMAP_LINEAR, gl::LINEAR_MIPMAP_LINEAR],
    };
    choices[in_level as usize]
}

pub(super) fn wrap(mode: AddressMode) -> u32 {
    [gl::REPEAT, gl::MIRRORED_REPEAT, gl::CLAMP_TO_EDGE, gl::CLAMP_TO_BORDER, gl::MIRROR_CLAMP_TO_EDGE][mode as usize]
}
