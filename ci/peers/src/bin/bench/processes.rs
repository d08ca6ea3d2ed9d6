//! The contests of command lines, each a whole process from start to exit. The programs are found on the path.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use shaderproof_peers::{Contest, Input, Peer};

use crate::inputs::{Binary, Shader, Tgsi};
use crate::ours::{self, Output, RAISED_LIMITS};

const OURS: &str = "shaderproof-translate";

/// Runs a line of words, with files after them.
fn process<'p>(line: &str, files: impl IntoIterator<Item = &'p PathBuf>) -> Option<()> {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next()?);
    command.args(words).args(files).stdin(Stdio::null()).stdout(Stdio::null());
    command.status().ok()?.success().then_some(())
}

/// `lines` are ours and the peer's.
fn contest<T: 'static>(name: &str, lines: (String, Option<String>), path: fn(&T) -> &PathBuf) -> Contest<'static, T> {
    let side = |line: String| Box::new(move |input: &T| process(&line, [path(input)]));
    Contest {
        name: format!("process/{name}"),
        ours: side(lines.0),
        peer: lines.1.map_or(Peer::None, |line| Peer::Other(side(line))),
    }
}

pub fn from_spirv() -> Vec<Contest<'static, Binary>> {
    let shared = [
        ("glsl", "-V --version 450"),
        ("hlsl", "--hlsl --shader-model 62"),
        ("msl", "--msl --msl-version 20300"),
        ("cpp", "--cpp"),
        ("reflection", "--reflect json"),
    ];
    let shared = shared.map(|(output, options)| {
        (format!("spirv-{output}/spirv-cross"), (format!("{OURS} {options}"), Some(format!("spirv-cross {options}"))))
    });
    let alone = ["spirv", "wgsl"].map(|to| (format!("spirv-{to}/alone"), (format!("{OURS} --to {to}"), None)));
    shared.into_iter().chain(alone).map(|(name, lines)| contest(&name, lines, |it: &Binary| &it.path)).collect()
}

pub fn from_glsl() -> Vec<Contest<'static, Shader>> {
    let peer = "glslangValidator --amb -V --target-env vulkan1.1 -o /dev/stdout";
    let lines = (format!("{OURS} --spec vulkan --to spirv"), Some(peer.to_owned()));
    vec![contest("glsl-spirv/glslang", lines, |shader| &shader.path)]
}

pub fn from_tgsi() -> Vec<Contest<'static, Tgsi>> {
    vec![contest("tgsi-spirv/alone", (format!("{OURS} --to spirv"), None), |shader| &shader.path)]
}

/// Both sides link and write nothing. We also make the SPIR-V, which glslang cannot for GLSL 1.50.
pub fn linking() -> Vec<Contest<'static, [Shader; 2]>> {
    let limits: String = RAISED_LIMITS.0.iter().map(|limit| format!(" --limit {limit}={}", RAISED_LIMITS.1)).collect();
    let side = |line: String| Box::new(move |shaders: &[Shader; 2]| process(&line, shaders.iter().map(|it| &it.path)));
    let (ours, peer) = (format!("{OURS} --link --check --to spirv{limits}"), "glslangValidator -l".to_owned());
    vec![Contest { name: "process/link-spirv/glslang".into(), ours: side(ours), peer: Peer::Other(side(peer)) }]
}

/// The paths of the modules that we translate to GLSL, as one input.
pub fn batch(modules: &[Input<Binary>]) -> Input<Vec<PathBuf>> {
    let accepted: Vec<_> =
        modules.iter().filter(|module| ours::from_spirv(&module.content.words, Output::Glsl).is_some()).collect();
    let mut content: Vec<_> = accepted.iter().map(|module| module.content.path.clone()).collect();
    // One name can be written once.
    content.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    content.dedup_by(|a, b| a.file_name() == b.file_name());
    let bytes = content.iter().filter_map(|path| Some(path.metadata().ok()?.len() as usize)).sum();
    Input { name: format!("{} modules", content.len()), bytes, content }
}

/// `--out-dir` on two cores, with itself on one core as the peer. Each run fills a new folder under `scratch`.
pub fn cores(scratch: &Path) -> Contest<'_, Vec<PathBuf>> {
    let side = |cores: &'static str| {
        let runs = Cell::new(0);
        Box::new(move |modules: &Vec<PathBuf>| {
            let folder = scratch.join(format!("{cores}.{}", runs.replace(runs.get() + 1)));
            let line = format!("taskset -c {cores} {OURS} -V --version 450 --out-dir");
            process(&line, [&folder].into_iter().chain(modules))
        })
    };
    Contest { name: "cores/out-dir/one-core".into(), ours: side("0,1"), peer: Peer::Other(side("0")) }
}
