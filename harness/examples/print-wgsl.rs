//! Prints our WGSL for a folder of cases or of SPIR-V modules, as a line of JSON for each shader.
//!
//! ```sh
//! cargo run --example print-wgsl -- FOLDER...
//! ```
//!
//! A case's shaders are those that `--target wgsl` runs, by our GLSL front end and by glslang. What is refused is left out.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shaderproof::engine::{ShaderCode, WgpuCode};
use shaderproof::route::{Route, Routed, Router, Target, Via};
use shaderproof::script::{CaseFile, Test};
use shaderproof::suite::{Case, discover};
use shaderproof_translator::back::wgsl::{self, Extensions, Interface};
use shaderproof_translator::front::spirv;

fn print(set: &Path, name: &str, code: &str, interface: &Interface) {
    let extensions: Vec<_> = interface.extensions.iter_names().map(|(name, _)| name).collect();
    println!("{}", serde_json::json!({ "set": set, "name": name, "code": code, "extensions": extensions }));
}

fn route(router: &mut Router, case: &Case, route: Route) -> Option<Routed> {
    let file = CaseFile::load(&case.path, case.suite.root()).ok()?;
    match &*file.case(case.member.as_deref()).ok()? {
        Test::Vulkan(script) => Some(router.route(script, route, None, &mut |_| {})),
        Test::OpenGl(case) => route.via.is_none().then(|| router.route_opengl(case, route, &mut |_| {}).routed),
    }
}

fn print_cases(set: &Path, router: &mut Router) -> Result<(), Box<dyn Error>> {
    for case in discover(&[set.into()])? {
        for target in [None, Some(Via::Glslang)].map(|via| Route { via, ..Target::Wgsl.into() }) {
            let programs = route(router, &case, target).and_then(|routed| routed.programs.ok()).unwrap_or_default();
            for (index, shader) in programs.iter().flat_map(|program| &program.shaders).enumerate() {
                let ShaderCode::Wgpu(module) = &shader.code else { continue };
                let WgpuCode::Wgsl(code) = &module.code else { continue };
                // The harness writes for naga, which rejects this directive.
                let has_subgroups = module.interface.extensions.contains(Extensions::SUBGROUPS);
                let directive = if has_subgroups { wgsl::ENABLE_SUBGROUPS } else { "" };
                print(
                    set,
                    &format!("{}@{target}.{index}", case.name),
                    &format!("{directive}{code}"),
                    &module.interface,
                );
            }
        }
    }
    Ok(())
}

fn print_modules(set: &Path) -> Result<(), Box<dyn Error>> {
    let options =
        wgsl::Options { enable_subgroups: true, drop_precise: true, drop_point_size: true, ..Default::default() };
    for entry in walkdir::WalkDir::new(set).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "spv")
            && let Ok((output, interface)) =
                spirv::read_bytes(&fs::read(&path)?).and_then(|it| wgsl::emit(it, &options))
        {
            print(set, &path.strip_prefix(set)?.to_string_lossy(), &output.code, &interface);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut router = Router::new(false);
    for set in env::args_os().skip(1).map(PathBuf::from) {
        print_cases(&set, &mut router)?;
        print_modules(&set)?;
    }
    Ok(())
}
