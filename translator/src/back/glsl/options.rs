//! How to translate to GLSL. An option that SPIRV-Cross also has means the same here.

use super::Units;
use crate::ir::{Scalar, Type};

/// The choices that GLSL output offers. The default is GLSL for OpenGL, in the source's version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The number after `#version`. By default it is the source's, or its counterpart in the other language.
    pub version: Option<u16>,
    /// Whether to write GLSL ES. By default that follows from `version`, or else from the source.
    pub es: Option<bool>,
    /// Writes GL_KHR_vulkan_glsl, with sets, push constants, separate samplers and specialization constants.
    pub vulkan_semantics: bool,
    /// Declares each uniform block and the push constants as one array of vectors, named as the block is.
    pub flatten_uniform_blocks: bool,
    /// Declares push constants for OpenGL as a uniform block, in place of a uniform struct.
    pub push_constants_as_block: bool,
    /// Declares uniform blocks for OpenGL as uniform structs.
    pub blocks_as_uniforms: bool,
    /// Declares each member of a varying block or struct as a variable.
    pub flatten_varyings: bool,
    /// Declares `gl_PerVertex` and the locations of varyings, as separable programs need on the desktop.
    pub separate_shader_objects: bool,
    /// Leaves bindings to the application where only ARB_shading_language_420pack could declare them.
    pub avoids_420pack: bool,
    /// Gives a combined pair of an image and a sampler the image's binding, for OpenGL.
    pub pairs_inherit_bindings: bool,
    /// Takes the first instance to be 0 on OpenGL, so that no uniform has to give it.
    pub zero_base_instance: bool,
    /// Input attachments by index, each with the location of the colour output that holds it, for framebuffer fetch.
    pub fetched_attachments: Vec<(u32, u32)>,
    /// Maps clip-space depth from Vulkan's 0..w to OpenGL's -w..w.
    pub fix_clip_space: bool,
    /// Negates the position's y.
    pub flip_y: bool,
    /// Gives every computed number a variable.
    pub force_temporaries: bool,
    /// Declares every variable at the start of its function.
    pub declare_locals_first: bool,
    /// Leaves out the inputs, outputs and resources that no code names.
    pub remove_unused_variables: bool,
    /// More extensions to require, by their whole names.
    pub extensions: Vec<String>,
    /// Variables to replace with built-ins.
    pub remaps: Vec<Remap>,
    /// The names of variables, each with the type to declare it as, such as `samplerExternalOES`.
    pub variable_types: Vec<(String, String)>,
    /// The inputs and input attachments to read from pixel local storage, in its order.
    pub pixel_local_inputs: Vec<PixelLocal>,
    /// The outputs to write to pixel local storage, in its order.
    pub pixel_local_outputs: Vec<PixelLocal>,
    /// What varyings meet by, in a version that has no locations for them.
    pub matching: Matching,
    /// Whether a GLSL ES source's `gl_FragColor` goes to every draw buffer (EXT_draw_buffers). A desktop one's always does.
    pub broadcasts_color: bool,
    /// The names of the fragment outputs that start with the framebuffer's value (EXT_shader_framebuffer_fetch).
    pub fetched_outputs: Vec<String>,
    /// The names of the built-in colours that are interpolated whatever `glShadeModel` says.
    pub smooth_colors: Vec<String>,
    /// Whether to declare `gl_PerVertex` again, for inputs and for outputs. Both ends of an interface must, or neither.
    pub vertex_blocks: [bool; 2],
    /// Asks for the compatibility profile even if nothing in this stage needs it, as it changes `gl_PerVertex`.
    pub compatibility: bool,
    /// Writes ARB_shader_group_vote and ARB_shader_ballot where they suffice, for drivers without KHR_shader_subgroup.
    pub arb_subgroups: bool,
    /// OVR_multiview's `num_views`.
    pub views: Option<u32>,
    /// A bit for each `blend_support_*` equation, in the order of KHR_blend_equation_advanced.
    pub blend_support: u16,
    /// Fixes every specialization constant: at the bits given with its ID, or else at its default.
    pub specialization: Option<Vec<(u32, u64)>>,
    /// Numbers OpenGL's resources one after another from these units, in place of keeping their bindings.
    pub first_units: Option<Units>,
    /// Names varyings by location, and resources by stage, so that stages link whatever their authors called things.
    pub links_by_location: bool,
}

impl Options {
    /// GLSL 4.50 for Vulkan, which can say the most.
    pub fn vulkan() -> Self {
        Self { version: Some(450), vulkan_semantics: true, ..Self::default() }
    }
}

/// What an output and the next stage's input meet by, if the source gives them locations and the version has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
pub enum Matching {
    /// Their locations, through ARB_separate_shader_objects or else through names such as `varying_3`
    #[default]
    Location,
    /// The author's names, which must then agree
    Name,
    /// Their names if the source is SPIR-V that has them, and else their locations.
    #[cfg_attr(feature = "flags", value(skip))]
    AsSpirvCross,
}

/// A variable that is not declared, because the compiler has one to take its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remap {
    /// The variable's name.
    pub variable: String,
    /// What to write for it.
    pub replacement: String,
    /// How many components that has, if the variable is an input attachment. The last one fills the rest.
    pub components: u32,
}

/// A member of a block of EXT_shader_pixel_local_storage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PixelLocal {
    /// How it is stored.
    pub format: PixelLocalFormat,
    /// The name of the variable that it replaces.
    pub variable: String,
}

/// A format of pixel local storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the layout qualifier of its name")]
pub enum PixelLocalFormat {
    R11fG11fB10f,
    R32f,
    Rg16f,
    Rg16,
    Rgb10A2,
    Rgba8,
    Rgba8i,
    Rg16i,
    Rgba8ui,
    Rgb10A2ui,
    Rg16ui,
    R32ui,
}

spelled!(PixelLocalFormat {
    R11fG11fB10f = "r11f_g11f_b10f", R32f = "r32f", Rg16f = "rg16f", Rg16 = "rg16", Rgb10A2 = "rgb10_a2",
    Rgba8 = "rgba8", Rgba8i = "rgba8i", Rg16i = "rg16i", Rgba8ui = "rgba8ui", Rgb10A2ui = "rgb10_a2ui",
    Rg16ui = "rg16ui", R32ui = "r32ui",
});

impl PixelLocalFormat {
    /// The type of a member of this format.
    pub const fn ty(self) -> Type {
        let (scalar, size) = match self {
            Self::R32f => (Scalar::F32, 1),
            Self::Rg16f | Self::Rg16 => (Scalar::F32, 2),
            Self::R11fG11fB10f => (Scalar::F32, 3),
            Self::Rgb10A2 | Self::Rgba8 => (Scalar::F32, 4),
            Self::Rg16i => (Scalar::I32, 2),
            Self::Rgba8i => (Scalar::I32, 4),
            Self::R32ui => (Scalar::U32, 1),
            Self::Rg16ui => (Scalar::U32, 2),
            Self::Rgba8ui | Self::Rgb10A2ui => (Scalar::U32, 4),
        };
        Type::vector(scalar, size)
    }
}
