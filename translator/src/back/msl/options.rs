//! How to translate to MSL.

use std::fmt;

use crate::back::text::Style;
use crate::passes::locations::Varying;

/// A version of the Metal Shading Language, from 1.2 on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u8);

#[expect(missing_docs, reason = "the names say it")]
impl Version {
    pub const V1_2: Self = Self(12);
    pub const V2_0: Self = Self(20);
    pub const V2_1: Self = Self(21);
    pub const V2_2: Self = Self(22);
    pub const V2_3: Self = Self(23);
    pub const V2_4: Self = Self(24);
    pub const V3_0: Self = Self(30);
    pub const V3_1: Self = Self(31);
    pub const V3_2: Self = Self(32);
    pub const V4_0: Self = Self(40);
}

impl Version {
    /// The version `major.minor`, if there is one.
    pub fn new(major: u32, minor: u32) -> Option<Self> {
        matches!((major, minor), (1, 2) | (2, 0..=4) | (3, 0..=2) | (4, 0..=1))
            .then(|| Self((major * 10 + minor) as u8))
    }

    /// Ten times the version: 23 for 2.3.
    pub const fn tenths(self) -> u8 {
        self.0
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::V1_2
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

/// The operating system. Before version 3.0, each gained features at its own pace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Platform {
    #[default]
    MacOs,
    Ios,
}

/// The choices that MSL output offers. The defaults keep the shader's meaning or refuse it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The version to write. By default it is the earliest that has all that the shader needs.
    pub version: Option<Version>,
    /// Whose version that is.
    pub platform: Platform,
    /// Negates a vertex shader's `position.y`. Metal's clip space points up and Vulkan's points down, so this gives the
    /// picture that Vulkan does with a viewport of positive height.
    pub flip_y: bool,
    /// Maps clip-space depth from OpenGL's -w..w to 0..w.
    pub fix_clip_space: bool,
    /// Gives every colour output four components, as Metal wants at least as many as the attachment has.
    pub pad_color_outputs: bool,
    /// Leaves out the point size, which Metal refuses in a pipeline that is declared to draw lines or triangles.
    pub drop_point_size: bool,
    /// The inputs of the fragment shader that a vertex shader feeds. Metal requires outputs of the same types.
    pub fragment_inputs: Vec<Varying>,
    /// Uses each resource's binding as its index, in place of numbering them from 0.
    pub index_by_binding: bool,
    /// Declares texel buffers as `texture_buffer`, and not as 2D textures that are filled row by row.
    pub native_texel_buffers: bool,
    /// Declares 1D images as 2D textures of one row, which can have mip levels.
    pub rows_as_2d: bool,
    /// The IDs and bits of specialization constants, for those that cannot stay function constants.
    pub specialization: Vec<(u32, u64)>,
    /// Plainer ways to print.
    pub style: Style,
}
