//! naga as a library. Wherever it can add code that we do not (a flipped y, zeroed memory, bounded loops), that is
//! turned off.

use naga::Module;
use naga::back::{glsl, hlsl, msl, pipeline_constants, spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use shaderproof_peers::used;
use shaderproof_translator::ir::Stage;

use crate::inputs::Shader;
use crate::ours::Output;

pub fn from_spirv(words: &[u32], output: Output) -> Option<()> {
    use naga::front::spv::{Frontend, Options};
    let options = Options { adjust_coordinate_space: false, strict_capabilities: false, ..Options::default() };
    let module = Frontend::new(words.iter().copied(), &options).parse().ok()?;
    write(&module, output)
}

pub fn from_glsl(shader: &Shader, output: Output) -> Option<()> {
    let stage = match shader.stage {
        Stage::Vertex => naga::ShaderStage::Vertex,
        Stage::Fragment => naga::ShaderStage::Fragment,
        Stage::Compute => naga::ShaderStage::Compute,
        _ => return None,
    };
    let module = naga::front::glsl::Frontend::default().parse(&stage.into(), &shader.text).ok()?;
    write(&module, output)
}

fn write(module: &Module, output: Output) -> Option<()> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).ok()?;
    let write = match output {
        // A validated module is naga's reflection.
        Output::Module | Output::Reflection => return used(Some(info)),
        Output::Wgsl => return write_wgsl(module, &info),
        Output::Spirv => write_spirv,
        // naga writes no C++.
        Output::Glsl | Output::Cpp => write_glsl,
        Output::Hlsl => write_hlsl,
        Output::Msl => write_msl,
    };
    let (module, info) = pipeline_constants::process_overrides(module, &info, None, &Default::default()).ok()?;
    write(&module, &info)
}

fn write_glsl(module: &Module, info: &ModuleInfo) -> Option<()> {
    let entry = module.entry_points.first()?;
    let options = glsl::Options {
        version: glsl::Version::Desktop(450),
        writer_flags: glsl::WriterFlags::empty(),
        zero_initialize_workgroup_memory: false,
        ..glsl::Options::default()
    };
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default()).ok()?.write().ok()?;
    used(Some(text))
}

fn write_msl(module: &Module, info: &ModuleInfo) -> Option<()> {
    let options = msl::Options {
        lang_version: (3, 0),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..msl::Options::default()
    };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).ok()?;
    // naga leaves out an entry point that it cannot write, and succeeds.
    used(written.entry_point_names.first()?.is_ok().then_some(text))
}

fn write_wgsl(module: &Module, info: &ModuleInfo) -> Option<()> {
    used(wgsl::write_string(module, info, wgsl::WriterFlags::empty()).ok())
}

fn write_hlsl(module: &Module, info: &ModuleInfo) -> Option<()> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_2,
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..hlsl::Options::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None).ok()?;
    used(written.entry_point_names.first()?.is_ok().then_some(text))
}

fn write_spirv(module: &Module, info: &ModuleInfo) -> Option<()> {
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..spv::Options::default()
    };
    used(spv::write_vec(module, info, &options, None).ok())
}
