//! Parses a case file, and each case in it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use shaderproof::script::{CaseFile, Test};

/// The files that a case names must lie in its suite, which is this folder.
static SUITE: LazyLock<PathBuf> = LazyLock::new(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("suite"));

/// `name` gives the format. The shaders are left to the translator's own targets, which are seeded with them.
pub fn parse(name: &str, input: &[u8]) {
    let file = match CaseFile::parse(input, &SUITE.join(name), &SUITE) {
        Ok(file) => file,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    for name in file.names().map_or(vec![None], |names| names.map(Some).collect()) {
        // The model promises that each ID is in range.
        if let Ok(Test::Vulkan(script)) = file.case(name).as_deref() {
            for (buffer, _) in script.commands.iter().flat_map(|command| script.uses(&command.action)) {
                _ = &script[buffer];
            }
        }
    }
}
