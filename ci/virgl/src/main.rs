//! Runs TGSI shaders on virglrenderer with seeded inputs, and writes AmberScript cases that expect what it gave.
//!
//! `shaderproof-virgl FOLDER SEED FILE...` writes `NAME.amber` and `NAME.traced.amber`, or a `.refused` file with the
//! reason in place of either. It skips what is already there, so that it can be started again after a crash.

mod amber;
mod inputs;
mod observe;
mod partners;
mod renderer;
mod scene;
mod virgl;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use shaderproof_translator::tgsi;

use self::renderer::Renderer;
use self::scene::Scene;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, seed, files @ ..] = &arguments[..] else { return Err("usage: FOLDER SEED FILE...".into()) };
    let (renderer, seed) = (Renderer::start()?, seed.parse::<u64>()?);
    for file in files.iter().map(Path::new) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        for (suffix, is_traced) in [("", false), (".traced", true)] {
            let [case, refusal] = ["amber", "refused"].map(|it| PathBuf::from(format!("{folder}/{name}{suffix}.{it}")));
            if case.exists() || refusal.exists() {
                continue;
            }
            let seed =
                name.bytes().fold(seed * 2 + u64::from(is_traced), |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte));
            fs::write(&refusal, "virglrenderer crashes\n")?;
            match script(&renderer, file, seed, is_traced) {
                Ok(script) => {
                    script.map_or(Ok(()), |script| fs::write(case, script))?;
                    fs::remove_file(refusal)?;
                }
                Err(reason) => fs::write(refusal, format!("{reason}\n"))?,
            }
        }
    }
    Ok(())
}

/// Nothing if the shader cannot be traced.
///
/// virglrenderer has no `SWITCH`, `CAL` or `CONT`. It runs `NAME.plain`, where there is one, which says the same without.
fn script(renderer: &Renderer, file: &Path, seed: u64, is_traced: bool) -> Result<Option<String>> {
    let scene_of = |file: &Path| Scene::new(&tgsi::parse(fs::read(file)?)?, seed, is_traced);
    let plain = Some(file.with_extension("plain")).filter(|plain| plain.exists());
    let Some(scene) = scene_of(file)?.filter(|_| plain.is_none() || !is_traced) else { return Ok(None) };
    let twin = plain.map(|plain| scene_of(&plain)).transpose()?.flatten();
    let results = virgl::run(renderer, twin.as_ref().unwrap_or(&scene))?;
    Ok(Some(amber::script(&scene, &results)?))
}
