//! Turns MSL into C++ that runs on the CPU engine. This is an emulation: no Metal compiler is involved.
//!
//! It knows only the text and what an application would tell Metal, so it takes any translator's MSL. Clang checks the
//! C++ in it against the stand-in `metal_stdlib`, and [`rules`] checks what only Metal's compiler would.

mod entry;
mod outline;
mod rewrite;
mod rules;
mod stage_data;
mod tokens;

use std::sync::LazyLock;

use shaderproof_translator::back::msl::Version;
use shaderproof_translator::back::{Class, Slot, cpp};

use self::outline::Outline;
use self::tokens::Tokens;
use crate::engine::cpu::compiled::Toolchain;

/// The function of the C interface that a library exports.
pub const INTERFACE_NAME: &str = "__shader";

const STAND_IN: [&str; 5] = [
    include_str!("../metal_stdlib/types.h"),
    include_str!("../metal_stdlib/functions.h"),
    include_str!("../metal_stdlib/threads.h"),
    include_str!("../metal_stdlib/textures.h"),
    include_str!("../metal_stdlib/entry.h"),
];

/// Clang 14 lacks `_Float16` on x86.
pub static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain {
    programs: &["clang++-22", "clang++"],
    variable: "SHADERPROOF_CLANG",
    package: "clang-22",
    flags: &[
        "-std=c++14",
        "-O1",
        "-ffreestanding",
        "-fbuiltin",
        "-fdeclspec",
        "-fsigned-char",
        "-fno-math-errno",
        "-fno-strict-aliasing",
        // Metal's conversions saturate, and its halves round after each operation.
        "-fno-strict-float-cast-overflow",
        "-fexcess-precision=16",
        // The engine's buffers are less aligned than a `float4` is.
        "-fmax-type-align=4",
        // The stand-in has the handlers.
        "-fsanitize=signed-integer-overflow",
        "-fsanitize-minimal-runtime",
        "-fno-sanitize-recover=all",
        "-fno-sanitize-link-runtime",
        "-fno-caret-diagnostics",
        "-Wno-everything",
        "-Werror=c++17-extensions",
        "-Werror=c++20-extensions",
        "-Werror=vla-extension",
        "-Werror=zero-length-array",
    ],
    prelude: [cpp::INTERFACE, &STAND_IN.concat()].concat().leak(),
});

/// What is bound at one index of an argument table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// One element of a descriptor.
    Descriptor(Slot, u32),
    /// The buffer that such an element's texture is made from, with no padding between its rows.
    Texels(Slot, u32),
    /// The push constants.
    PushConstants,
    /// The length in bytes of each buffer, at its index.
    BufferSizes,
}

/// A function of some MSL, with what an application tells Metal about it.
pub struct Job<'a> {
    /// The text.
    pub code: &'a str,
    /// The function's name, or nothing for the first vertex, fragment or kernel function.
    pub entry_point: Option<&'a str>,
    /// The version of the language, on macOS.
    pub version: Version,
    /// The threads per threadgroup of a kernel.
    pub workgroup_size: [u32; 3],
    /// The index and the bits of each function constant that is given a value.
    pub constants: &'a [(u32, u64)],
    /// What is bound at an index.
    pub bound: &'a dyn Fn(Class, u32) -> Option<Bound>,
}

/// A function that is ready for the [`TOOLCHAIN`].
pub struct Emulated {
    /// The C++, whose lines are at first those of the MSL.
    pub source: String,
    /// The user-defined values that a vertex function gives or a fragment function takes: each one's name and type.
    pub varyings: Vec<(String, String)>,
}

/// Why Metal would refuse some MSL, or why it cannot be emulated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct Refusal {
    /// The line, from 1.
    pub line: u32,
    /// The reason.
    pub message: String,
}

type Checked<T> = Result<T, Refusal>;

/// Checks a function's MSL, and writes it as C++ with the C interface around it.
pub fn emulate(job: &Job<'_>) -> Checked<Emulated> {
    let tokens = Tokens::read(job.code)?;
    let outline = Outline::of(&tokens)?;
    let is_wanted = |function: &&outline::Function<'_>| {
        function.stage.is_some() && job.entry_point.is_none_or(|name| name == function.name)
    };
    let Some(function) = outline.functions.iter().find(is_wanted) else {
        let name = job.entry_point.map_or(String::new(), |name| format!(" called {name}"));
        return Err(Refusal { line: 1, message: format!("there is no vertex, fragment or kernel function{name}") });
    };
    rules::check(&tokens, &outline, function, job.version)?;
    let (mut source, waits) = rewrite::as_cpp(&tokens, &outline, job.constants);
    let varyings = entry::write(&mut source, &tokens, &outline, function, waits, job)?;
    Ok(Emulated { source, varyings })
}

/// Metal refuses a pipeline whose fragment function takes a value that its vertex function does not give as that type.
pub fn check_linkage(vertex: &[(String, String)], fragment: &[(String, String)]) -> Result<(), String> {
    match fragment.iter().find(|input| !vertex.contains(input)) {
        Some((name, ty)) => Err(format!("the vertex function has no {ty} for the fragment function's input {name}")),
        None => Ok(()),
    }
}
