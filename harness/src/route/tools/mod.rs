//! The outside compilers, each loaded on first use and kept for the life of the worker.

mod hlsl;
mod library;
mod optimizer;
mod shaderc;
mod spirv_tools;

use std::cell::OnceCell;

pub(super) use hlsl::HlslCompiler;
pub(super) use optimizer::optimize;
pub(super) use shaderc::{Job, Language, Shaderc};
pub(super) use spirv_tools::{Rules, SpirvTools};

use super::{Target, compiled};
use crate::engine::cpu::compiled::Compiler;

/// The name of the tool that compiles target `hlsl`, whichever that is.
pub const HLSL_COMPILER: &str = "HLSL compiler";

/// Whether an outside compiler is installed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolStatus {
    /// The tool's name.
    pub name: &'static str,
    /// Whether no target runs on a driver without it. The others serve only some cases.
    pub required: bool,
    /// Its version, or what to install.
    pub version: Result<String, String>,
}

/// One complaint of an outside compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Message {
    /// The line of the text that it was given, counting from 1.
    pub line: Option<u32>,
    pub text: String,
}

/// Why an outside compiler gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rejection(pub Vec<Message>);

impl From<String> for Rejection {
    fn from(text: String) -> Self {
        Self(vec![Message { line: None, text }])
    }
}

impl Rejection {
    /// Whether glslang, DXC or Slang says that the fault is its own.
    pub fn is_internal(&self) -> bool {
        let starts =
            ["shaderc: internal error", "Internal compiler error", "Internal Compiler error", "internal error"];
        self.0.first().is_some_and(|message| starts.iter().any(|start| message.text.starts_with(start)))
    }

    /// The messages, placed in `file`, where the compiled text starts on `first_line`.
    pub fn located(&self, file: &str, first_line: u32) -> String {
        let place = |message: &Message| {
            let line = first_line.saturating_add(message.line.unwrap_or(1).saturating_sub(1));
            format!("{file}:{line}: {}", message.text)
        };
        self.0.iter().map(place).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Default)]
pub(super) struct Tools {
    shaderc: OnceCell<Result<Shaderc, String>>,
    spirv_tools: OnceCell<Result<SpirvTools, String>>,
    hlsl: OnceCell<Result<HlslCompiler, String>>,
    /// By target.
    compilers: [OnceCell<Result<Compiler, String>>; Target::ALL.len()],
}

impl Tools {
    pub fn shaderc(&self) -> Result<&Shaderc, String> {
        self.shaderc.get_or_init(Shaderc::load).as_ref().map_err(String::clone)
    }

    pub fn spirv_tools(&self) -> Result<&SpirvTools, String> {
        self.spirv_tools.get_or_init(SpirvTools::load).as_ref().map_err(String::clone)
    }

    pub fn hlsl(&self) -> Result<&HlslCompiler, String> {
        self.hlsl.get_or_init(HlslCompiler::find).as_ref().map_err(String::clone)
    }

    /// The C++ compiler of a target that runs as native code.
    pub fn compiler(&self, target: Target) -> Result<&Compiler, String> {
        let (_, toolchain) = compiled::toolchain(target).ok_or_else(|| format!("{target} has no C++ compiler"))?;
        self.compilers[target as usize].get_or_init(|| Compiler::find(toolchain)).as_ref().map_err(String::clone)
    }

    pub fn status(&self) -> Vec<ToolStatus> {
        vec![
            ToolStatus { name: "glslang", required: true, version: self.shaderc().map(Shaderc::version) },
            ToolStatus { name: "SPIRV-Tools", required: true, version: self.spirv_tools().map(SpirvTools::version) },
            ToolStatus { name: "spirv-opt", required: false, version: optimizer::version() },
            ToolStatus {
                name: HLSL_COMPILER,
                required: false,
                version: self.hlsl().and_then(|hlsl| hlsl.version(self)),
            },
        ]
    }
}
