//! Where outside tools come from: the prefix that `SHADERPROOF_TOOLS` names, or else the system.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::{env, fs, io};

use tempfile::TempDir;

/// The environment variable that names a folder with `bin/`, `lib/` and `share/`, such as a conda prefix.
pub const VARIABLE: &str = "SHADERPROOF_TOOLS";

fn prefix() -> Option<PathBuf> {
    env::var_os(VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The path of a file in one of the prefix's folders. Without a prefix it is the bare name, which the system looks up.
pub(super) fn locate(folder: &str, name: &str) -> PathBuf {
    prefix().map_or_else(|| name.into(), |prefix| prefix.join(folder).join(name))
}

/// Says how to get a missing tool, given its Debian and conda-forge packages.
pub(super) fn how_to_install(debian: &str, conda: &str) -> String {
    match prefix() {
        Some(prefix) => format!("install conda-forge's {conda} in {}, or unset {VARIABLE}", prefix.display()),
        None => format!("install the package {debian}, or set {VARIABLE} to a prefix with conda-forge's {conda}"),
    }
}

/// The prefix's validation layers, which a process can load for as long as this lives.
pub struct ValidationLayers {
    /// The prefix's own manifest gives the library's bare name, for which the loader would find the system's copy, so
    /// this folder holds a manifest with the full path.
    folder: TempDir,
}

impl ValidationLayers {
    /// Absent if there is no prefix, or it has no layers.
    pub fn find() -> io::Result<Option<Self>> {
        const MANIFEST: &str = "VkLayer_khronos_validation.json";
        let manifest = prefix().map(|prefix| prefix.join("share/vulkan/explicit_layer.d").join(MANIFEST));
        let Some(manifest) = manifest.filter(|path| path.exists()) else { return Ok(None) };

        let mut manifest: serde_json::Value = serde_json::from_slice(&fs::read(manifest)?)?;
        if let Some(serde_json::Value::String(library)) = manifest.pointer_mut("/layer/library_path") {
            *library = std::path::absolute(locate("lib", library))?.to_string_lossy().into_owned();
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(MANIFEST), manifest.to_string())?;
        Ok(Some(Self { folder }))
    }

    /// The environment that makes a new process use them.
    pub fn environment(&self) -> Vec<(OsString, OsString)> {
        let mut variables = vec![("VK_LAYER_PATH".into(), self.folder.path().into())];
        // The layers need the prefix's C++ library, and a worker would otherwise start with the system's older one.
        let cpp_library = locate("lib", "libstdc++.so.6");
        if cpp_library.exists() {
            let mut preloaded = env::var_os("LD_PRELOAD").unwrap_or_default();
            preloaded.extend([OsStr::new(":"), cpp_library.as_os_str()]);
            variables.push(("LD_PRELOAD".into(), preloaded));
        }
        variables
    }
}
