//! Case files: which format each has, and the cases in it.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};

use super::deqp::Library;
use super::files::{self, Files};
use super::vkscript::Dialect;
use super::{ParseError, Problem, Script, Stage, amber, opengl, piglit, piglit_compiler, vkscript};
use crate::digest::Digest;

/// What to tell someone who names no case file.
pub const CASE_FILES: &str =
    ".amber, .vkscript, .shader_test, .vk_shader_test and .test files, and shaders with a [config] comment";

#[derive(Clone, Copy)]
enum Format {
    /// AmberScript or VkScript.
    Amber,
    /// piglit's or VkRunner's.
    ShaderTest,
    ShaderLibrary,
    /// If it has a `[config]` comment.
    CompilerTest(Stage),
}

impl Format {
    /// Goes by the extension, in either case.
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "amber" | "vkscript" => Some(Self::Amber),
            "shader_test" | "vk_shader_test" => Some(Self::ShaderTest),
            "test" => Some(Self::ShaderLibrary),
            _ => piglit_compiler::stage(path).map(Self::CompilerTest),
        }
    }
}

/// Whether `path` is a case file. One that may be and cannot be read counts, so that it fails as a case.
pub fn is_case_file(path: &Path) -> bool {
    match Format::of(path) {
        Some(Format::CompilerTest(_)) => files::read(path).map_or(true, |bytes| piglit_compiler::has_config(&bytes)),
        format => format.is_some(),
    }
}

/// Whether the cases in a file were written for OpenGL, and not for Vulkan.
pub fn is_for_opengl(path: &Path) -> bool {
    match Format::of(path) {
        Some(Format::ShaderTest) => {
            files::read(path).is_ok_and(|bytes| piglit::is_for_opengl(&String::from_utf8_lossy(&bytes)))
        }
        Some(Format::ShaderLibrary | Format::CompilerTest(_)) => true,
        Some(Format::Amber) | None => false,
    }
}

/// The names of the cases in a file whose format gives them names. Any other file, or a malformed one, is one case.
pub fn case_names(path: &Path, suite_root: &Path) -> Option<Vec<String>> {
    let Some(Format::ShaderLibrary) = Format::of(path) else { return None };
    Some(CaseFile::load(path, suite_root).ok()?.names()?.map(str::to_owned).collect())
}

/// One case, in the model of the API that it was written for.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Test {
    Vulkan(Script),
    OpenGl(opengl::Case),
}

/// A case file that has been parsed.
#[derive(Debug)]
pub struct CaseFile {
    path: PathBuf,
    contents: Contents,
    version: Digest,
}

#[derive(Debug)]
enum Contents {
    One(Box<Test>),
    Library(Library),
}

impl CaseFile {
    /// Reads the file at `path`. The files that it names must lie under `suite_root`.
    pub fn load(path: &Path, suite_root: &Path) -> Result<Self, ParseError> {
        let bytes = files::read(path).map_err(|problem| problem.at(path, 1))?;
        Self::parse(&bytes, path, suite_root)
    }

    /// Like [`load`](Self::load), for a file whose contents are at hand.
    pub fn parse(bytes: &[u8], path: &Path, suite_root: &Path) -> Result<Self, ParseError> {
        let version = Cell::new(Digest::of(bytes));
        let files = Files { script: path, suite_root, version: &version, named_bytes: &Cell::new(0) };
        let one = |test| Contents::One(Box::new(test));
        let contents = match Format::of(path).unwrap_or(Format::Amber) {
            Format::Amber => {
                let text = files::text(bytes).map_err(|error| error.at(path))?;
                // As in Amber, the first line decides: the Vulkan CTS keeps VkScript in `.amber` files.
                one(Test::Vulkan(match text.trim_start().starts_with("#!amber") {
                    true => amber::parse(&text, files)?,
                    false => vkscript::parse(&text, files, Dialect::Amber)?,
                }))
            }
            Format::ShaderTest => {
                let text = files::shader_text(bytes).map_err(|error| error.at(path))?;
                one(match piglit::is_for_opengl(&text) {
                    true => Test::OpenGl(piglit::parse(&text, path)?),
                    false => Test::Vulkan(vkscript::parse(&text, files, Dialect::VkRunner)?),
                })
            }
            Format::ShaderLibrary => Contents::Library(Library::parse(bytes, files)?),
            Format::CompilerTest(stage) => one(Test::OpenGl(piglit_compiler::parse(bytes, path, stage)?)),
        };
        Ok(Self { path: path.to_owned(), contents, version: version.get() })
    }

    /// The hash of the file and of those that it names.
    pub fn version(&self) -> Digest {
        self.version
    }

    /// The names of its cases, if its format gives them names.
    pub fn names(&self) -> Option<impl Iterator<Item = &str>> {
        let Contents::Library(library) = &self.contents else { return None };
        Some(library.names())
    }

    /// The case with one of the file's [names](Self::names), or its only case if it has none.
    pub fn case(&self, name: Option<&str>) -> Result<Cow<'_, Test>, ParseError> {
        let found = match (&self.contents, name) {
            (Contents::One(test), None) => Some(Cow::Borrowed(&**test)),
            (Contents::Library(library), Some(name)) => {
                library.case(name).transpose()?.map(Test::OpenGl).map(Cow::Owned)
            }
            _ => None,
        };
        found.ok_or_else(|| {
            Problem::from("the file has changed since its cases were listed".to_owned()).at(&self.path, 1)
        })
    }
}
