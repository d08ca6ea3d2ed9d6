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
    /// Fix a specialization constant. The value is its bits: an integer, in decimal or after 0x
    #[arg(long, value_name = "ID=VALUE", value_parser = constant)]
    cpp_constant: Vec<(u32, u64)>,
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
            // As with other options, the last one counts.
            specialization: self.cpp_constant.iter().rev().copied().collect(),
        };
        options.check().map_err(|error| Failure::usage(error.to_string()))?;
        Ok(options)
    }
}

fn constant(text: &str) -> Result<(u32, u64), String> {
    let bits = |value: &str| match value.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => value.parse().ok().or_else(|| value.parse().ok().map(i64::cast_unsigned)),
    };
    let pair = text.split_once('=').and_then(|(id, value)| Some((id.parse().ok()?, bits(value)?)));
    pair.ok_or_else(|| "it is not an ID, `=` and an integer".to_owned())
}
