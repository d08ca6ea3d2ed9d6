//! `shaderproof completions`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::error::{AtPath, Error};

#[derive(Args)]
pub(super) struct Options {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn completions(options: &Options) -> Result<ExitCode, Error> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut super::Command::command(), env!("CARGO_PKG_NAME"), &mut script);
    io::stdout().write_all(&script).at(Path::new("standard output"))?;
    Ok(ExitCode::SUCCESS)
}
