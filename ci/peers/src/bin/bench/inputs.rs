//! Reads the shaders that the contests translate.

use std::path::{Path, PathBuf};
use std::{fs, io};

use shaderproof_peers::Input;
use shaderproof_translator::ir::Stage;
use walkdir::WalkDir;

/// A SPIR-V module.
pub struct Binary {
    pub path: PathBuf,
    pub words: Vec<u32>,
}

/// A GLSL shader.
pub struct Shader {
    pub path: PathBuf,
    pub stage: Stage,
    pub text: String,
}

/// A TGSI shader.
pub struct Tgsi {
    pub path: PathBuf,
    pub text: Vec<u8>,
}

/// The inputs of each kind, in the order of their files.
#[derive(Default)]
pub struct Inputs {
    pub modules: Vec<Input<Binary>>,
    pub shaders: Vec<Input<Shader>>,
    pub tgsi: Vec<Input<Tgsi>>,
    /// OpenGL's vertex and fragment shaders.
    pub programs: Vec<Input<[Shader; 2]>>,
}

/// A file that is named for a stage, unless it has `.asm.` in its name and so is SPIR-V assembly.
fn shader(path: &Path, bytes: Vec<u8>) -> Option<Shader> {
    let name = path.file_name()?.to_str().filter(|name| !name.contains(".asm."))?;
    let stage = Stage::from_extension(name.rsplit('.').next()?)?;
    Some(Shader { path: path.to_owned(), stage, text: String::from_utf8(bytes).ok()? })
}

impl Inputs {
    /// Adds each file under a folder.
    pub fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                let name = path.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(&path).display().to_string();
                self.add_file(name, path)?;
            }
        }
        Ok(())
    }

    /// Adds a file as what its extension says, if that is a kind of input.
    pub fn add_file(&mut self, name: String, path: PathBuf) -> io::Result<()> {
        let text = fs::read(&path)?;
        let bytes = text.len();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("spv") => {
                let words = text.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
                self.modules.push(Input { name, bytes, content: Binary { path, words } });
            }
            Some("tgsi") => self.tgsi.push(Input { name, bytes, content: Tgsi { path, text } }),
            _ => self.shaders.extend(shader(&path, text).map(|content| Input { name, bytes, content })),
        }
        Ok(())
    }

    pub fn add_program(&mut self, name: String, [vertex, fragment]: [PathBuf; 2]) -> io::Result<()> {
        let read = |path: &Path| shader(path, fs::read(path)?).ok_or_else(|| io::Error::other("it is no shader"));
        let content = [read(&vertex)?, read(&fragment)?];
        self.programs.push(Input { name, bytes: content.iter().map(|shader| shader.text.len()).sum(), content });
        Ok(())
    }
}
