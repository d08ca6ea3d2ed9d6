//! The emulation of Metal, on MSL that our emitter did not write, and the MSL that would go to Metal.

mod metal;
mod spirv_cross;
mod strictness;

use std::path::Path;
use std::rc::Rc;

use shaderproof::engine::cpu::CpuEngine;
use shaderproof::engine::cpu::compiled::{Compiler, Library, Toolchain};
use shaderproof::engine::{RoutedProgram, RoutedShader, ShaderCode};
use shaderproof::execute::{ReadOutputs, execute};
use shaderproof::route::msl::emulation::{Bound, INTERFACE_NAME, Job, TOOLCHAIN, emulate};
use shaderproof::script::{CaseFile, Script, Stage, Test};
use shaderproof_translator::back::Slot;
use shaderproof_translator::back::msl::Version;

/// Where spirv-cross takes the sizes of buffers.
const BUFFER_SIZES: u32 = 25;

fn script(text: &str) -> Script {
    let file = CaseFile::parse(text.as_bytes(), Path::new("case.amber"), Path::new(".")).unwrap();
    let Test::Vulkan(script) = file.case(None).unwrap().into_owned() else { panic!("it is not AmberScript") };
    script
}

/// Builds a function whose indices are bindings of set 0.
fn build_with(
    code: &str,
    version: Version,
    workgroup_size: [u32; 3],
    toolchain: &'static Toolchain,
) -> Result<Library, String> {
    let bound = &|_, binding| match binding {
        BUFFER_SIZES => Some(Bound::BufferSizes),
        _ => Some(Bound::Descriptor(Slot { set: 0, binding }, 0)),
    };
    let job = Job { code, entry_point: None, version, workgroup_size, constants: &[], bound };
    let emulated = emulate(&job).map_err(|refusal| refusal.to_string())?;
    Compiler::find(toolchain).unwrap().build(&emulated.source)
}

fn build(code: &str, version: Version) -> Result<Library, String> {
    build_with(code, version, [1; 3], &TOOLCHAIN)
}

/// Runs a script of one compute pipeline with `kernel` in place of its shader.
fn run(script: &Script, kernel: &str, workgroup_size: [u32; 3], toolchain: &'static Toolchain) -> Result<(), String> {
    let code =
        ShaderCode::Cpu(Rc::new(build_with(kernel, Version::V3_0, workgroup_size, toolchain)?.shader(INTERFACE_NAME)?));
    let shaders = vec![RoutedShader { stage: Stage::Compute, code, entry_point: String::new() }];
    let execution = execute(script, &[RoutedProgram { shaders }], &mut CpuEngine, ReadOutputs::No);
    execution.result.map_err(|stop| stop.cause.to_string())?;
    assert_ne!(execution.checks, 0);
    Ok(())
}
