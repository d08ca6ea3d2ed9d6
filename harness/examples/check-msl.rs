//! Compiles files of MSL in the emulation, without running them, and prints each that is refused with its first error.
//!
//! ```sh
//! cargo run --example check-msl -- FILE...
//! ```
//!
//! The version is the one that the file's first line gives as `-std=`, or else 3.0.

use std::process::ExitCode;
use std::{env, fs};

use shaderproof::engine::cpu::compiled::Compiler;
use shaderproof::route::msl::emulation::{Bound, Job, TOOLCHAIN, emulate};
use shaderproof_translator::back::Slot;
use shaderproof_translator::back::msl::Version;

fn stated_version(code: &str) -> Option<Version> {
    let (major, rest) = code.lines().next()?.split_once("-std=")?.1.split_once("metal")?.1.split_once('.')?;
    Version::new(major.parse().ok()?, rest.get(..1)?.parse().ok()?)
}

fn check(compiler: &Compiler, path: &str) -> Result<(), String> {
    let code = &fs::read_to_string(path).map_err(|error| error.to_string())?;
    let version = stated_version(code).unwrap_or(Version::V3_0);
    let bound = &|_, _| Some(Bound::Descriptor(Slot::default(), 0));
    let job = Job { code, entry_point: None, version, workgroup_size: [1; 3], constants: &[], bound };
    compiler.build(&emulate(&job).map_err(|refusal| refusal.to_string())?.source).map(drop)
}

fn main() -> ExitCode {
    let compiler = match Compiler::find(&TOOLCHAIN) {
        Ok(compiler) => compiler,
        Err(advice) => {
            eprintln!("error: {advice}");
            return ExitCode::FAILURE;
        }
    };
    for path in env::args().skip(1) {
        if let Err(messages) = check(&compiler, &path) {
            let first = messages.lines().find(|line| line.contains("error")).or(messages.lines().next());
            println!("{path}\t{}", first.unwrap_or_default());
        }
    }
    ExitCode::SUCCESS
}
