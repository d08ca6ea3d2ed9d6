//! The options of WGSL output.

use clap::Args;
use shaderproof_translator::back::wgsl::Options;

use crate::target::SharedArguments;

pub const HEADING: &str = "Options of WGSL output";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct WgslArguments {
    /// Accept `precise` and float controls, which WGSL does not honour
    #[arg(long)]
    wgsl_drop_precise: bool,
    /// Accept a point size other than 1, which WebGPU does not draw
    #[arg(long)]
    wgsl_drop_point_size: bool,
    /// Leave barriers in control flow that WGSL cannot prove uniform, which naga accepts and Tint rejects
    #[arg(long)]
    wgsl_keep_barriers: bool,
    /// Write `enable subgroups;`, which browsers require and naga rejects
    #[arg(long)]
    wgsl_enable_subgroups: bool,
}

impl WgslArguments {
    pub fn options(&self, shared: &SharedArguments) -> Options {
        Options {
            flip_y: shared.flip_vert_y,
            drop_precise: self.wgsl_drop_precise,
            drop_point_size: self.wgsl_drop_point_size,
            keep_barriers: self.wgsl_keep_barriers,
            enable_subgroups: self.wgsl_enable_subgroups,
            ..Options::default()
        }
    }
}
