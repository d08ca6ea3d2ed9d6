//! How to translate to WGSL.

use crate::back::Slot;

use super::Varying;

/// The choices that WGSL output offers. The defaults keep the shader's meaning or refuse it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Negates a vertex shader's `position.y`. WebGPU's clip space points up and Vulkan's points down, so this gives the
    /// picture that Vulkan does with a viewport of positive height.
    pub flip_y: bool,
    /// Gives every colour output four components, as WebGPU wants at least as many as the attachment has.
    pub pad_color_outputs: bool,
    /// The inputs of the fragment shader that a vertex shader feeds. WebGPU requires outputs of the same type and
    /// interpolation, where Vulkan lets the fragment shader decide.
    pub fragment_inputs: Vec<Varying>,
    /// Bindings that another stage of the pipeline has taken, and that this one must leave alone.
    pub taken_bindings: Vec<Slot>,
    /// The IDs and bits of specialization constants, for those that cannot stay overrides. Others keep their defaults.
    pub specialization: Vec<(u32, u64)>,
    /// Accepts a point size other than 1, and drops it. That is right unless points are drawn.
    pub drop_point_size: bool,
    /// Accepts sampling of integer images, from their first mip level. That is right unless they have more.
    pub assume_one_integer_level: bool,
    /// Accepts `precise` arithmetic, which WGSL implementations may still fuse and reassociate.
    pub drop_precise: bool,
    /// Leaves each barrier where it is, even if WGSL cannot prove that all invocations reach it. naga accepts that, and
    /// browsers that use Tint do not.
    pub keep_barriers: bool,
    /// Writes `enable subgroups;` where it applies. The specification requires it, and naga rejects it.
    pub enable_subgroups: bool,
}
