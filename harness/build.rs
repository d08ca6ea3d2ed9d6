//! Names this build by its sources, so that results can tell which harness and which translator gave them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// All that executes and judges a shader. The CPU engine computes with the translator's own arithmetic.
/// Outside the workspace there is only `src`, and the package's version stands for the rest.
const HARNESS: &[&str] = &["src", "../Cargo.lock", "../translator/src/ir", "../translator/src/passes/fold"];
const TRANSLATOR: &[&str] = &["../translator/src"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for (variable, sources) in [("HARNESS", HARNESS), ("BUILD", TRANSLATOR)] {
        env!("CARGO_PKG_VERSION").hash(&mut hasher);
        for source in sources.iter().map(Path::new).filter(|source| source.exists()) {
            println!("cargo::rerun-if-changed={}", source.display());
            add(source, &mut hasher)?;
        }
        println!("cargo::rustc-env=SHADERPROOF_{variable}={:016x}", hasher.finish());
    }
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        (path, fs::read(path)?).hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    // Editors keep their own files beside a source.
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '#']));
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| add(&entry.path(), hasher))
}
