//! `shaderproof init`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::error::{AtPath, Error};
use crate::report::terminal::say;
use crate::run::reproduce::quoted;

/// Each file's path in the suite, and its text.
macro_rules! starter {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("starter/", $name)))),*]
    };
}

/// The suite file comes last, so that a folder that has it has all the rest.
const FILES: [(&str, &str); 5] = starter![
    "compute/squares.amber",
    "graphics/quarters.amber",
    "graphics/uniform.shader_test",
    "reference-images/compute/squares.amber/squares.txt",
    "suite.toml",
];

#[derive(Args)]
pub(super) struct Options {
    /// The suite's folder, which is made if need be
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub(super) fn init(Options { folder }: &Options) -> Result<ExitCode, Error> {
    let files = FILES.map(|(name, text)| (folder.join(name), text));
    if let Some((taken, _)) = files.iter().rev().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::Usage(format!("{} exists, so nothing was written; name another folder", taken.display())));
    }
    for parent in files.iter().filter_map(|(path, _)| path.parent()) {
        fs::create_dir_all(parent).at(parent)?;
    }
    for (path, text) in &files {
        File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())).at(path)?;
        say(&format!("Wrote {}", path.display()));
    }
    say(&format!("\nRun it with: shaderproof run {}", quoted(folder.as_os_str())));
    Ok(ExitCode::SUCCESS)
}
