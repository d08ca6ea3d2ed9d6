//! Reads an input, and chooses its front end.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shaderproof_translator::front::spirv;
use shaderproof_translator::ir::{Module, Stage, text};
use shaderproof_translator::limits::Limit;
use shaderproof_translator::tgsi;

use crate::failure::Failure;

pub enum Input {
    Standard,
    File(PathBuf),
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        if path == Path::new("-") { Self::Standard } else { Self::File(path) }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("<stdin>"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

impl Input {
    pub fn read(&self) -> Result<Vec<u8>, Failure> {
        let (source, size): (Box<dyn Read>, _) = match self {
            Self::Standard => (Box::new(io::stdin()), 0),
            Self::File(path) => {
                let file = File::open(path).map_err(Failure::Read)?;
                let size = file.metadata().map_err(Failure::Read)?.len();
                (Box::new(file), size.try_into().unwrap_or(usize::MAX))
            }
        };
        Limit::InputSize.check(size)?;
        let mut bytes = Vec::with_capacity(size + 1);
        source.take(Limit::InputSize.maximum() as u64 + 1).read_to_end(&mut bytes).map_err(Failure::Read)?;
        Limit::InputSize.check(bytes.len())?;
        Ok(bytes)
    }

    /// Whether it is a SPIR-V file too short to nest deeper than any thread's stack allows.
    pub fn is_small_module(&self) -> bool {
        let is_short = |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= 16 << 10);
        self.has_extension("spv") && matches!(self, Self::File(path) if is_short(path))
    }

    fn has_extension(&self, wanted: &str) -> bool {
        matches!(self, Self::File(path) if path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted)))
    }

    pub fn is_tgsi(&self, bytes: &[u8]) -> bool {
        !spirv::has_magic_number(bytes) && (self.has_extension("tgsi") || tgsi::has_header(bytes))
    }

    /// The stage of a GLSL shader, and nothing for other input. `given` is that of `--stage`.
    pub fn glsl_stage(&self, bytes: &[u8], given: Option<Stage>) -> Result<Option<Stage>, Failure> {
        let named = if let Self::File(path) = self { stage_in_name(path) } else { None };
        if spirv::has_magic_number(bytes)
            || ["ir", "spvasm"].iter().any(|it| self.has_extension(it))
            || self.is_tgsi(bytes)
        {
            return Ok(None);
        } else if named.is_some() {
            return Ok(given.or(named));
        } else if ["entry ", "OpMemoryModel"].iter().any(|start| has_line(bytes, start)) {
            return Ok(None);
        } else if given.is_none() && (has_line(bytes, "#version") || self.has_extension("glsl")) {
            return Err(Failure::usage("this is GLSL, and its name does not give its stage; give --stage"));
        }
        Ok(given.filter(|_| !self.has_extension("spv") || has_line(bytes, "#version")))
    }

    pub fn parse(&self, bytes: &[u8]) -> Result<Module, Failure> {
        if spirv::has_magic_number(bytes) {
            return Ok(spirv::read_bytes(bytes)?);
        }
        if bytes.is_empty() {
            return Err(Failure::usage("the input is empty"));
        }
        if !self.has_extension("ir") {
            if let Some(message) = self.diagnose(bytes) {
                return Err(Failure::usage(message));
            }
            if !matches!(self, Self::Standard) || bytes.contains(&0) {
                return Ok(spirv::read_bytes(bytes)?);
            }
        }
        let source = str::from_utf8(bytes).map_err(|_| Failure::usage("IR text must be saved as UTF-8"))?;
        Ok(text::parse(source)?)
    }

    /// Names what a file is, where it is something that users often give in place of a SPIR-V binary.
    fn diagnose(&self, bytes: &[u8]) -> Option<&'static str> {
        (has_line(bytes, "OpMemoryModel") || has_line(bytes, "OpCapability") || self.has_extension("spvasm"))
            .then_some("this is SPIR-V assembly, not a SPIR-V binary; assemble it with spirv-as")
    }
}

/// The stage that a name such as `a.frag` or `a.frag.glsl` gives.
pub fn stage_in_name(path: &Path) -> Option<Stage> {
    let is_wrapped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl"));
    let extension = if is_wrapped { Path::new(path.file_stem()?) } else { path }.extension()?;
    Stage::from_extension(extension.to_str()?)
}

fn has_line(bytes: &[u8], start: &str) -> bool {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').lines().any(|line| line.trim().starts_with(start))
}
