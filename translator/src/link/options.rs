//! What a caller can ask of the linker. Each option is also a command-line flag.

use std::str::FromStr;

use crate::passes::Rewrites;

/// How to link.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "flags", derive(clap::Args))]
#[cfg_attr(feature = "flags", group(id = "linking"))]
pub struct Options {
    /// The API that will run the program
    #[cfg_attr(feature = "flags", arg(long = "link-for", value_enum, default_value_t, value_name = "API"))]
    pub api: Api,
    /// Link a separable program, which may lack stages and keeps the varyings at its ends
    #[cfg_attr(feature = "flags", arg(long))]
    pub separable: bool,
    /// Put an attribute at a location, as glBindAttribLocation does
    #[cfg_attr(feature = "flags", arg(long = "bind-attribute", value_name = "NAME=LOCATION"))]
    pub attribute_locations: Vec<BoundLocation>,
    /// Put a fragment output at a location, as glBindFragDataLocationIndexed does
    #[cfg_attr(feature = "flags", arg(long = "bind-output", value_name = "NAME=LOCATION[,INDEX]"))]
    pub output_locations: Vec<BoundLocation>,
    /// Record an output with transform feedback, as glTransformFeedbackVaryings does
    #[cfg_attr(feature = "flags", arg(long = "capture", value_name = "NAME"))]
    pub captured_varyings: Vec<String>,
    /// Record each of those outputs in a buffer of its own
    #[cfg_attr(feature = "flags", arg(long = "capture-separately"))]
    pub captures_separately: bool,
    /// The OpenGL state that is compiled into the shaders for Vulkan.
    #[cfg_attr(feature = "flags", command(flatten))]
    pub state: State,
    /// The passes to run on each stage.
    #[cfg_attr(feature = "flags", command(flatten, next_help_heading = "Passes"))]
    pub rewrites: Rewrites,
}

impl Options {
    /// The options that command-line flags such as `--zero-locals` spell.
    #[cfg(feature = "flags")]
    pub fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self, clap::Error> {
        crate::passes::from_flags(flags)
    }
}

/// The API that will run a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
pub enum Api {
    /// Check, assign locations and bindings, and rewrite what Vulkan lacks
    #[default]
    Vulkan,
    /// Check, and assign locations. Uniforms, built-ins and conventions stay OpenGL's
    #[cfg_attr(feature = "flags", value(name = "gl"))]
    OpenGl,
}

/// The state of OpenGL that Vulkan's pipelines lack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::Args))]
pub struct State {
    /// Which row of OpenGL's picture is row 0 of Vulkan's attachments
    #[cfg_attr(feature = "flags", arg(long, value_enum, default_value_t, value_name = "ROW"))]
    pub first_row: FirstRow,
    /// Leave clip-space depth alone, for glClipControl's GL_ZERO_TO_ONE or VK_EXT_depth_clip_control
    #[cfg_attr(feature = "flags", arg(long = "keep-clip-depth"))]
    pub keeps_clip_depth: bool,
    /// The program draws points, for which Vulkan needs a size even if the shader writes none
    #[cfg_attr(feature = "flags", arg(long = "points"))]
    pub draws_points: bool,
    /// Points have glPointSize's size whatever the shader writes, as with GL_PROGRAM_POINT_SIZE off
    #[cfg_attr(feature = "flags", arg(long = "fixed-point-size"))]
    pub ignores_point_size: bool,
    /// How shadow2D and its kin spread a comparison over their four results, as GL_DEPTH_TEXTURE_MODE says
    #[cfg_attr(feature = "flags", arg(long, value_enum, default_value_t, value_name = "MODE"))]
    pub depth_mode: DepthMode,
    /// How many colour attachments gl_FragColor is written to [default: 1]
    #[cfg_attr(feature = "flags", arg(long, value_name = "COUNT"))]
    pub draw_buffers: Option<u32>,
    /// gl_PointCoord starts at the bottom, as with GL_POINT_SPRITE_COORD_ORIGIN set to GL_LOWER_LEFT
    #[cfg_attr(feature = "flags", arg(long = "lower-left-points"))]
    pub has_lower_left_points: bool,
    /// The enabled clip planes or distances, as a bit mask [default: each distance that the shader has, and no plane]
    #[cfg_attr(feature = "flags", arg(long, value_name = "MASK"))]
    pub clip_planes: Option<u8>,
    /// The vertices of a patch, for a program without a tessellation control shader [default: 3]
    #[cfg_attr(feature = "flags", arg(long, value_name = "COUNT"))]
    pub patch_vertices: Option<std::num::NonZeroU32>,
    /// Back faces take gl_BackColor, as with GL_VERTEX_PROGRAM_TWO_SIDE
    #[cfg_attr(feature = "flags", arg(long = "two-sided"))]
    pub is_two_sided: bool,
    /// gl_Color is not interpolated, as with glShadeModel(GL_FLAT)
    #[cfg_attr(feature = "flags", arg(long = "flat-shaded"))]
    pub is_flat_shaded: bool,
    /// Do not clamp gl_FrontColor and its kin, as with GL_CLAMP_VERTEX_COLOR off
    #[cfg_attr(feature = "flags", arg(long = "unclamped-colors"))]
    pub has_unclamped_colors: bool,
}

/// What a depth `d` is sampled as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
pub enum DepthMode {
    /// (d, d, d, 1)
    #[default]
    Luminance,
    /// (d, d, d, d)
    Intensity,
    /// (0, 0, 0, d)
    Alpha,
    /// (d, 0, 0, 1)
    Red,
}

/// The row of OpenGL's picture that is row 0 of a Vulkan attachment. Shaders see OpenGL's coordinates with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
pub enum FirstRow {
    /// As OpenGL's textures and glReadPixels have it. OpenGL's counter-clockwise faces are Vulkan's clockwise ones
    #[default]
    Bottom,
    /// As a window shows it. Faces keep their winding
    Top,
}

/// A location that the application chose for a name. One in the shader overrides it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoundLocation {
    /// The variable's name.
    pub name: String,
    /// Its location.
    pub location: u32,
    /// An output's input to dual-source blending.
    pub index: u32,
}

impl FromStr for BoundLocation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, place) = text.split_once('=')?;
            let (location, index) = place.split_once(',').unwrap_or((place, "0"));
            Some(Self { name: name.to_owned(), location: location.parse().ok()?, index: index.parse().ok()? })
        };
        parse().ok_or("expected a name, `=` and a number")
    }
}
