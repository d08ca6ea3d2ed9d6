//! Reads the shaders that the contests translate.

use std::path::{Path, PathBuf};
use std::{fs, io};

use shaderproof_translator::ir::Stage;
use walkdir::WalkDir;

use crate::Input;

/// A GLSL shader.
pub struct Shader {
    pub path: PathBuf,
    pub stage: Stage,
    pub text: String,
}

/// The paths of the modules in a folder that are at most 4 KiB long.
pub fn small_modules(folder: &Path) -> io::Result<Vec<Input<PathBuf>>> {
    read_all(folder, |path, bytes| (bytes.len() <= 4096).then(|| path.to_owned()))
}

/// What `read` makes of each file under a folder, in the order of their names.
fn read_all<T>(folder: &Path, read: impl Fn(&Path, Vec<u8>) -> Option<T>) -> io::Result<Vec<Input<T>>> {
    let mut inputs = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(&path).display().to_string();
            inputs.extend(read(&path, fs::read(&path)?).map(|content| Input { name, content }));
        }
    }
    Ok(inputs)
}

pub fn modules(folders: &[PathBuf]) -> io::Result<Vec<Input<Vec<u32>>>> {
    let words = |_: &Path, bytes: Vec<u8>| Some(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
    let each: io::Result<Vec<_>> = folders.iter().map(|folder| read_all(folder, words)).collect();
    Ok(each?.into_iter().flatten().collect())
}

/// The files that are named for a stage, less those with `.asm.` in their names, which are SPIR-V assembly.
pub fn shaders(folder: &Path) -> io::Result<Vec<Input<Shader>>> {
    read_all(folder, |path, bytes| {
        let name = path.file_name()?.to_str().filter(|name| !name.contains(".asm."))?;
        let stage = Stage::from_extension(name.rsplit('.').next()?)?;
        Some(Shader { path: path.to_owned(), stage, text: String::from_utf8(bytes).ok()? })
    })
}

pub fn tgsi(folder: &Path) -> io::Result<Vec<Input<Vec<u8>>>> {
    read_all(folder, |path, bytes| (path.extension()? == "tgsi").then_some(bytes))
}
