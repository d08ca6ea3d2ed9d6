//! A result's saved files, in the forms that the page shows.

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rspirv::binary::Disassemble;
use serde::Serialize;

use crate::compare::Output;
use crate::report::text::{shortened, visible};
use crate::run::{Record, Role, StoredRun};

const LARGEST_IMAGE: usize = 16 << 20;
/// Disassembling takes some twenty times a module's size in memory.
const LARGEST_MODULE: usize = 4 << 20;
const LONGEST_SHADER: usize = 256 << 10;
const ELEMENTS_SHOWN: usize = 200;

#[derive(Default, Serialize)]
pub(super) struct Evidence {
    /// The path of every file, from the output folder.
    files: Vec<String>,
    /// Whether some are not shown, being too large, too many or missing.
    is_partial: bool,
    /// Whether what stands as expected is what an earlier run wrote.
    is_drift: bool,
    sources: Vec<Shader>,
    emitted: Vec<Shader>,
    images: Vec<Image>,
    buffer: Option<Buffer>,
}

#[derive(Serialize)]
struct Shader {
    name: String,
    text: String,
}

/// The page decodes either form itself, as a canvas would round the values.
#[derive(Serialize)]
struct Image {
    role: Role,
    /// A PNG file in Base64, or the text of a reference.
    data: String,
    is_png: bool,
}

#[derive(Serialize)]
struct Buffer {
    /// The type of each value in an element.
    types: String,
    length: usize,
    /// How many elements differ, if any are expected.
    differing: Option<usize>,
    /// The first of those, or else of all: each index, actual element and expected one.
    elements: Vec<(usize, String, Option<String>)>,
}

impl Evidence {
    /// Without `copies` it only names the files.
    pub fn of(run: &StoredRun, record: &Record, copies: bool) -> Self {
        let files = record.artifacts.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let mut this = Self { files, is_partial: record.roles.len() < record.artifacts.len(), ..Self::default() };
        let shown = record.artifacts.iter().zip(&record.roles).filter(|(_, role)| **role != Role::Output);
        this.add(shown.map(|(path, &role)| (path.as_path(), role, copies.then(|| run.artifact(path).ok()).flatten())));
        this
    }

    /// Shows the old contents of an output as what was expected, and the new as what is.
    pub fn add_drift(&mut self, runs: [&StoredRun; 2], files: &[PathBuf; 2], copies: bool) {
        let [old, new] = [0, 1].map(|side| copies.then(|| runs[side].artifact(&files[side]).ok()).flatten());
        let output = |file: &Option<Vec<u8>>| Output::from_kept(file.as_ref()?).ok();
        let difference = output(&old).and_then(|old| old.difference(&output(&new)?));
        let difference = difference.map(|png| (Path::new("difference.png"), Role::Difference, Some(png)));
        self.add([(&*files[0], Role::Expected, old), (&files[1], Role::Actual, new)].into_iter().chain(difference));
        self.is_drift = true;
    }

    fn add<'a>(&mut self, files: impl Iterator<Item = (&'a Path, Role, Option<Vec<u8>>)>) {
        let (mut actual, mut expected) = (None, None);
        for (path, role, bytes) in files {
            // A folder may have been passed on without its artifacts.
            let Some(bytes) = bytes else {
                self.is_partial = true;
                continue;
            };
            let is_png = path.extension().is_some_and(|extension| extension == "png");
            let text = || String::from_utf8_lossy(&bytes).into_owned();
            let size_line = bytes.split(|&byte| byte == b'\n').nth(2).unwrap_or_default();
            let is_buffer = !is_png && size_line.split(|&byte| byte == b' ').count() == 2;
            match role {
                Role::Source => self.sources.push(Shader::new(path, &bytes)),
                Role::Emitted => self.emitted.push(Shader::new(path, &bytes)),
                Role::Actual if is_buffer => actual = Some(text()),
                Role::Expected if is_buffer => expected = Some(text()),
                _ if bytes.len() > LARGEST_IMAGE => self.is_partial = true,
                _ => self.images.push(Image {
                    role,
                    data: if is_png { STANDARD.encode(&bytes) } else { text() },
                    is_png,
                }),
            }
        }
        self.buffer = actual.map(|actual| Buffer::new(&actual, expected.as_deref()));
    }
}

impl Shader {
    fn new(path: &Path, bytes: &[u8]) -> Self {
        let is_spirv = path.extension().is_some_and(|extension| extension == "spv");
        let text = if is_spirv && bytes.len() > LARGEST_MODULE {
            "This SPIR-V is too large to show.".into()
        } else if is_spirv {
            // A case's own module may be damaged, and rspirv can panic on one that is cut short.
            let module = catch_unwind(|| rspirv::dr::load_bytes(bytes).map(|module| module.disassemble()).ok());
            module.ok().flatten().unwrap_or_else(|| "This SPIR-V cannot be disassembled.".to_owned()).into()
        } else {
            String::from_utf8_lossy(bytes)
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self { name: visible(&name).into_owned(), text: visible(&shortened(&text, LONGEST_SHADER)).into_owned() }
    }
}

impl Buffer {
    /// Both are references in text, where equal elements are equal lines.
    fn new(actual: &str, expected: Option<&str>) -> Self {
        let types = actual.lines().nth(1).unwrap_or("").trim_start_matches("type ").to_owned();
        let [length, expected_length] = [actual, expected.unwrap_or("")].map(|text| text.lines().skip(3).count());
        let elements = |text| str::lines(text).skip(3).chain(std::iter::repeat("nothing"));
        let pairs =
            elements(actual).zip(elements(expected.unwrap_or(""))).take(length.max(expected_length)).enumerate();
        let listed = pairs.filter(|(_, (own, other))| own != other);
        let element =
            |(index, (own, other)): (usize, (&str, &str))| (index, own.to_owned(), expected.map(|_| other.to_owned()));
        Self {
            types,
            length,
            differing: expected.map(|_| listed.clone().count()),
            elements: listed.take(ELEMENTS_SHOWN).map(element).collect(),
        }
    }
}
