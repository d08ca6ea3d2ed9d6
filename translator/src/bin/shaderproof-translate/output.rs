//! Writes a translation, so that a file holds either all of it or what it held before.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use shaderproof_translator::Code;
use shaderproof_translator::back::{Binding, Output};
use shaderproof_translator::compiler::Compiled;
use shaderproof_translator::link::ProgramMap;
use shaderproof_translator::passes::NameMap;

use crate::failure::Failure;

pub enum Destination {
    Standard,
    File(PathBuf),
}

/// What `--binding-map` writes.
#[derive(Serialize)]
struct BindingMapFile<'a> {
    format_version: u32,
    entry_point: &'a str,
    resources: &'a [Binding],
    #[serde(skip_serializing_if = "NameMap::is_empty")]
    hashed_names: &'a NameMap,
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<&'a ProgramMap>,
}

pub fn write_binding_map(path: &Path, translation: &Output<Code>, compiled: &Compiled) -> Result<(), Failure> {
    let (entry_point, resources) = (&translation.entry_point, &translation.bindings.resources);
    let (hashed_names, program) = (&compiled.hashed_names, compiled.map.as_ref());
    write_json(path, &BindingMapFile { format_version: 1, entry_point, resources, hashed_names, program })
}

pub fn write_json(path: &Path, contents: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(contents).map_err(io::Error::from);
    let written = json.and_then(|json| replace(path, (json + "\n").as_bytes()));
    written.map_err(|error| Failure::Write(path.to_owned(), error))
}

pub fn write(translation: &Output<Code>, destination: &Destination) -> Result<(), Failure> {
    let bytes = translation.code.as_bytes();
    let (path, written) = match destination {
        Destination::File(path) => (path.as_path(), replace(path, bytes)),
        Destination::Standard => {
            (Path::new("standard output"), io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
        }
    };
    match written {
        // The reader has all that it wants, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|error| Failure::Write(path.to_owned(), error)),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A new file has nothing to lose, and a device, a pipe or a link must stay what it is.
    let Some(old) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) else {
        return fs::write(path, bytes);
    };
    if old.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(old.permissions())?;
    Ok(file.persist(path).map(drop)?)
}
