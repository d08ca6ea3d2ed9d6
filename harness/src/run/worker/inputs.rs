//! Hashes of all that decides a result, by which a later run knows that it may reuse it.

use std::collections::BTreeSet;
use std::{env, fs};

use crate::digest::Digest;
use crate::run::protocol::{Open, Opened};
use crate::script::{Buffer, Script};

/// How the variables that drivers, layers and compilers read begin.
const VARIABLES: &[&str] = &[
    "ACO_",
    "AMD_",
    "ANV_",
    "ASAHI_",
    "DRI_",
    "DXC_",
    "EGL_",
    "FD_",
    "GALLIUM_",
    "GALLIVM_",
    "INTEL_",
    "IR3_",
    "LIBGL_",
    "LP_",
    "LVP_",
    "MESA_",
    "MVK_",
    "NAK_",
    "NIR_",
    "NOUVEAU_",
    "NVK_",
    "PAN",
    "RADV_",
    "SHADERPROOF_ASSUME_",
    "SOFTPIPE_",
    "SWIFTSHADER_",
    "TU_",
    "V3D_",
    "VK_",
    "WGPU_",
    "ZINK_",
    "__GL",
    "__NV",
    "CXX",
];
/// It names a temporary folder. The layers themselves are among the libraries.
const LAYER_PATH: &str = "VK_LAYER_PATH";

/// Stands for the harness without its translator, the driver, the outside compilers and their settings.
pub(super) fn of_worker(open: &Open, opened: &Opened) -> Digest {
    let is_read = |name: &str| name != LAYER_PATH && VARIABLES.iter().any(|start| name.starts_with(start));
    let variables: BTreeSet<_> = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_read)).collect();
    let harness = Digest::of(env!("SHADERPROOF_HARNESS"));
    harness.and_value(&(&opened.selected, &opened.tools, open.validate, variables)).and_digest(libraries())
}

/// A driver that is rebuilt keeps its version, so the size and time of each loaded library count too.
fn libraries() -> Digest {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let paths = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    let paths: BTreeSet<_> = paths.filter(|path| path.ends_with(".so") || path.contains(".so.")).collect();
    let stamp = |path| fs::metadata(path).map(|file| (file.len(), file.modified().ok())).ok();
    paths.into_iter().map(|path| Digest::of(path).and_value(&stamp(path))).sum()
}

/// Stands for a script that our linker has laid out. Its shaders are the case's own, and are not read again.
pub(super) fn of_script(script: &Script) -> Digest {
    let Script {
        allows_undefined_outputs: _,
        path: _,
        shaders: _,
        options,
        requirements,
        programs,
        buffers,
        samplers,
        framebuffers,
        pipelines,
        commands,
    } = script;
    let rest =
        Digest::default().and_value(&(options, requirements, programs, samplers, framebuffers, pipelines, commands));
    buffers.iter().fold(rest, |digest, Buffer { name, layout, format, size, data, image, usage }| {
        digest.and(data).and_value(&(name, layout, format, size, image, usage))
    })
}
