//! `#include` among the files that a case holds. Nothing is read from the disk.

use std::path::{Component, Path, PathBuf};

use shaderproof_translator::front::glsl::{Include, Included, Includer};

#[derive(Debug)]
pub(super) struct Includes {
    /// Each name and text.
    pub files: Vec<(String, String)>,
    /// Where to look after the including file's folder and the root.
    pub folders: Vec<String>,
}

impl Includer for Includes {
    fn include(&self, Include { path, from, is_system }: Include<'_>) -> Result<Included, String> {
        // Only a name in quotes is looked for beside the file that includes it.
        let from = if is_system && !self.folders.is_empty() { "" } else { from };
        let mut paths =
            [path.to_owned()].into_iter().chain(self.folders.iter().map(|folder| format!("{folder}/{path}")));
        let (name, text) =
            paths.find_map(|path| find_include(&self.files, &path, from)).ok_or("the case has no such file")?;
        Ok(Included { name: name.clone(), text: text.clone().into() })
    }
}

/// Finds the virtual file `requested` beside the one that includes it, or else from the top.
pub(super) fn find_include<'a>(
    files: &'a [(String, String)],
    requested: &str,
    includer: &str,
) -> Option<&'a (String, String)> {
    let normal = |path: &Path| {
        path.components().fold(PathBuf::new(), |mut normal, part| {
            match part {
                Component::CurDir => {}
                Component::ParentDir if normal.pop() => {}
                part => normal.push(part),
            }
            normal
        })
    };
    [Path::new(includer).with_file_name(requested), requested.into()]
        .iter()
        .find_map(|wanted| files.iter().find(|(name, _)| normal(Path::new(name)) == normal(wanted)))
}
