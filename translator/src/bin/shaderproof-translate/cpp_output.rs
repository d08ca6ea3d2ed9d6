//! The options of C++ output.

use clap::Args;
use shaderproof_translator::back::cpp::{Header, Options};

use crate::failure::Failure;

pub const HEADING: &str = "Options of C++ output";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct CppArguments {
    /// The C function that returns the shader's description [default: shaderproof_get_interface]
    #[arg(long, value_name = "NAME")]
    cpp_interface_name: Option<String>,
    /// Include the runtime header by this name, in place of a copy of it
    #[arg(long, value_name = "FILE")]
    cpp_include: Option<String>,
    /// Print the runtime header, and translate nothing
    #[arg(long, exclusive = true)]
    pub cpp_print_header: bool,
}

impl CppArguments {
    pub fn options(&self) -> Result<Options, Failure> {
        let default = Options::default();
        let options = Options {
            interface_name: self.cpp_interface_name.clone().unwrap_or(default.interface_name),
            header: self.cpp_include.clone().map_or(Header::Embedded, Header::Included),
            ..default
        };
        options.check().map_err(|error| Failure::usage(error.to_string()))?;
        Ok(options)
    }
}
