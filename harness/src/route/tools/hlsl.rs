//! The compiler that makes SPIR-V of our HLSL: DXC where it is installed, and else glslang.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use shaderproof_translator::back::hlsl::ShaderModel;

use super::{Job, Rejection, Tools};
use crate::route::prefix;
use crate::script::Stage;

/// The environment variable that chooses another: `glslang`, or the path of `dxc` or of Slang's `slangc`.
const VARIABLE: &str = "SHADERPROOF_HLSL_COMPILER";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::route) enum Maker {
    Dxc,
    Slang,
}

pub(in crate::route) enum HlslCompiler {
    Glslang,
    Program { maker: Maker, path: PathBuf, version: String },
}

impl HlslCompiler {
    pub(super) fn find() -> Result<Self, String> {
        match env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            Some(value) if value == "glslang" => Ok(Self::Glslang),
            Some(path) => {
                Self::program(path.as_ref())?.ok_or_else(|| format!("{VARIABLE} names no program: {}", path.display()))
            }
            None => {
                let mut found = [prefix::locate("bin", "dxc"), "dxc".into()]
                    .into_iter()
                    .filter_map(|path| Self::program(&path).transpose());
                found.next().unwrap_or(Ok(Self::Glslang))
            }
        }
    }

    /// Absent if there is no such file.
    fn program(path: &Path) -> Result<Option<Self>, String> {
        let is_slang = path.file_stem().is_some_and(|name| name == "slangc");
        let (maker, flag) = if is_slang { (Maker::Slang, "-v") } else { (Maker::Dxc, "--version") };
        let output = match Command::new(path).arg(flag).stdin(Stdio::null()).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            output => output.map_err(|error| format!("cannot run {}: {error}", path.display()))?,
        };
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let version = text.lines().next().unwrap_or_default().trim().to_owned();
        Ok(Some(Self::Program { maker, path: path.to_owned(), version }))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Glslang => "glslang",
            Self::Program { maker: Maker::Dxc, .. } => "DXC",
            Self::Program { maker: Maker::Slang, .. } => "Slang",
        }
    }

    /// Its name and its version.
    pub(super) fn version(&self, tools: &Tools) -> Result<String, String> {
        Ok(match self {
            Self::Glslang => format!("glslang {}", tools.shaderc()?.version()),
            Self::Program { version, .. } => format!("{} {version}", self.name()),
        })
    }

    pub fn compile(&self, tools: &Tools, job: &Job<'_>, model: ShaderModel) -> Result<Vec<u32>, Rejection> {
        let Self::Program { maker, path, .. } = self else { return tools.shaderc()?.compile(job) };
        let stage = match job.stage {
            Stage::Vertex => "vs",
            Stage::TessellationControl => "hs",
            Stage::TessellationEvaluation => "ds",
            Stage::Geometry => "gs",
            Stage::Fragment => "ps",
            Stage::Compute => "cs",
        };
        // Both start at 6.0, which takes all that is written for an earlier model.
        let number = model.number().max(60);
        let profile = format!("{stage}_{}_{}", number / 10, number % 10);
        let (vulkan, spirv) = (job.environment.vulkan_minor.min(3), job.environment.spirv_minor);
        let options = match maker {
            Maker::Dxc => format!(
                "-spirv -fspv-target-env=vulkan1.{vulkan} -fvk-support-nonzero-base-vertex \
                 -fvk-support-nonzero-base-instance -T {profile} -Fo shader.spv -E"
            ),
            Maker::Slang => format!(
                "-lang hlsl -target spirv -O0 -profile {profile}+spirv_1_{spirv} -fvk-b-shift 0 all -fvk-t-shift 0 all \
                 -fvk-s-shift 0 all -fvk-u-shift 0 all -fvk-use-entrypoint-name -o shader.spv -entry"
            ),
        };
        let run = || {
            let folder = tempfile::tempdir()?;
            fs::write(folder.path().join("shader.hlsl"), job.source)?;
            let program = if path.components().count() > 1 { std::path::absolute(path)? } else { path.clone() };
            let mut command = Command::new(program);
            command.args(options.split(' ')).args([job.entry_point, "shader.hlsl"]);
            let output = command.current_dir(&folder).stdin(Stdio::null()).output()?;
            if !output.status.success() {
                let kind = if output.status.code().is_none() { "internal error: " } else { "" };
                let log = String::from_utf8_lossy(&output.stderr);
                return Ok(Err(format!("{kind}{} ({})", log.trim_end(), output.status)));
            }
            fs::read(folder.path().join("shader.spv")).map(Ok)
        };
        let bytes = run().map_err(|error| format!("cannot run {}: {error}", path.display()))??;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }
}
