//! The options of MSL output, as spirv-cross spells them.

use clap::Args;
use shaderproof_translator::back::msl::{Options, Platform, Version};

use crate::target::SharedArguments;

pub const HEADING: &str = "Options of MSL output";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct MslArguments {
    /// The version to write, such as 20100 for 2.1 [default: 1.2, or the earliest that has what the shader needs]
    #[arg(long, value_name = "MMmmpp", value_parser = version)]
    msl_version: Option<Version>,
    /// Write for iOS, which gained some features in other versions than macOS
    #[arg(long)]
    msl_ios: bool,
    /// Give every colour output four components
    #[arg(long)]
    msl_pad_fragment_output: bool,
    /// Use each resource's binding as its index
    #[arg(long)]
    msl_decoration_binding: bool,
    /// Declare texel buffers as texture_buffer, not as 2D textures
    #[arg(long)]
    msl_texture_buffer_native: bool,
    /// Declare 1D images as 2D textures
    #[arg(long)]
    msl_texture_1d_as_2d: bool,
}

fn version(text: &str) -> Result<Version, &'static str> {
    let version = text.parse::<u32>().ok().and_then(|number| Version::new(number / 10_000, number / 100 % 100));
    version.ok_or("it is not a version from 1.2 to 4.1, written as 10200 to 40100")
}

impl MslArguments {
    pub fn options(&self, shared: &SharedArguments) -> Options {
        Options {
            version: self.msl_version,
            platform: if self.msl_ios { Platform::Ios } else { Platform::MacOs },
            flip_y: shared.flip_vert_y,
            fix_clip_space: shared.fixup_clipspace,
            pad_color_outputs: self.msl_pad_fragment_output,
            index_by_binding: self.msl_decoration_binding,
            native_texel_buffers: self.msl_texture_buffer_native,
            rows_as_2d: self.msl_texture_1d_as_2d,
            style: shared.style(),
            ..Options::default()
        }
    }
}
