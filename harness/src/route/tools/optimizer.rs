//! spirv-opt, for `SHADER_OPTIMIZATION`. It runs as a program because Debian's libraries do not export the optimizer.

use std::io::{Seek, Write};
use std::process::{Command, Output, Stdio};

use super::Rejection;
use crate::route::{prefix, spirv_minor};

fn run(arguments: &[&str], input: Stdio) -> Result<Output, String> {
    let output = Command::new(prefix::locate("bin", "spirv-opt")).args(arguments).stdin(input).output();
    let output = output.map_err(|error| {
        format!("spirv-opt is missing ({error}): {}", prefix::how_to_install("spirv-tools", "spirv-tools"))
    })?;
    if output.status.success() {
        Ok(output)
    } else {
        Err(format!("spirv-opt failed: {}", String::from_utf8_lossy(&output.stderr).trim_end()))
    }
}

pub(super) fn version() -> Result<String, String> {
    // Builds differ in where they print it.
    let Output { stdout, stderr, .. } = run(&["--version"], Stdio::null())?;
    let text = [stdout, stderr].concat();
    Ok(String::from_utf8_lossy(&text).split_whitespace().nth(1).unwrap_or("unknown").to_owned())
}

/// A pass, and not an option that names a file to read or write.
fn is_pass(flag: &str) -> bool {
    matches!(flag, "-O" | "-Os") || flag.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
}

pub(in crate::route) fn optimize(module: &[u32], flags: &[String]) -> Result<Vec<u32>, Rejection> {
    if let Some(flag) = flags.iter().find(|flag| !is_pass(flag)) {
        return Err(format!("`{flag}` is not an optimization pass").into());
    }
    let input = tempfile::tempfile().and_then(|mut file| {
        file.write_all(bytemuck::cast_slice(module))?;
        file.rewind()?;
        Ok(file)
    });
    let input = input.map_err(|error| format!("cannot write spirv-opt's input: {error}"))?;

    let environment = format!("--target-env=spv1.{}", spirv_minor(module));
    let mut arguments = vec![environment.as_str(), "--skip-validation", "-", "-o", "-"];
    arguments.extend(flags.iter().map(String::as_str));
    let bytes = run(&arguments, input.into())?.stdout;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
}
