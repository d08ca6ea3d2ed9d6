//! Each translator, from the words of a module to an output that is then dropped. `None` is a refusal.

use naga::back::{glsl, pipeline_constants, spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use shaderproof_translator::Target;
use shaderproof_translator::front::spirv;
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::targets::Glsl;

use crate::{Contest, used};

pub const CONTESTS: &[Contest<[u32]>] = &[
    Contest { name: "read/naga", ours: |words| used(spirv::read(words).ok()), peer: |words| used(naga_read(words)) },
    // naga writes no C++, and this build of SPIRV-Cross leaves out the emitter that it derives from its GLSL one.
    Contest { name: "cpp/naga-glsl", ours: our_cpp, peer: naga_glsl },
    Contest { name: "cpp/spirv-cross-glsl", ours: our_cpp, peer: spirv_cross_glsl },
    Contest { name: "glsl/naga", ours: our_glsl, peer: naga_glsl },
    Contest { name: "wgsl/naga", ours: |words| ours(words, &Target::Wgsl(Default::default())), peer: naga_wgsl },
    Contest { name: "spirv/naga", ours: |words| ours(words, &Target::Spirv(Default::default())), peer: naga_spirv },
    Contest { name: "msl/naga", ours: our_msl, peer: naga_msl },
    Contest { name: "msl/spirv-cross", ours: our_msl, peer: spirv_cross_msl },
    Contest { name: "glsl/spirv-cross", ours: our_glsl, peer: spirv_cross_glsl },
    Contest { name: "hlsl/naga", ours: our_hlsl, peer: naga_hlsl },
    Contest { name: "hlsl/spirv-cross", ours: our_hlsl, peer: spirv_cross_hlsl },
];

fn our_hlsl(words: &[u32]) -> Option<()> {
    use shaderproof_translator::back::hlsl::{Options, ShaderModel};
    ours(words, &Target::Hlsl(Box::new(Options { shader_model: ShaderModel::new(62)?, ..Options::default() })))
}

fn ours(words: &[u32], target: &Target) -> Option<()> {
    used(target.emit(spirv::read(words).ok()?).ok())
}

fn our_cpp(words: &[u32]) -> Option<()> {
    use shaderproof_translator::back::cpp::{Header, Options};
    ours(words, &Target::Cpp(Options { header: Header::Included("shaderproof.h".into()), ..Options::default() }))
}

fn our_glsl(words: &[u32]) -> Option<()> {
    ours(words, &Target::Glsl(Box::new(shaderproof_translator::back::glsl::Options::vulkan())))
}

fn our_msl(words: &[u32]) -> Option<()> {
    use shaderproof_translator::back::msl::{Options, Version};
    ours(words, &Target::Msl(Options { version: Some(Version::V3_0), ..Options::default() }))
}

// Wherever naga can add code that we do not (a flipped y, zeroed memory, bounded loops), that is turned off.
fn naga_read(words: &[u32]) -> Option<(naga::Module, ModuleInfo)> {
    use naga::front::spv::{Frontend, Options};
    let options = Options { adjust_coordinate_space: false, strict_capabilities: false, ..Options::default() };
    naga_validate(Frontend::new(words.iter().copied(), &options).parse().ok()?)
}

pub fn naga_validate(module: naga::Module) -> Option<(naga::Module, ModuleInfo)> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
    Some((module, info))
}

fn naga_glsl(words: &[u32]) -> Option<()> {
    let (module, info) = naga_read(words)?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default()).ok()?;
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
    glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default()).ok()?.write().ok()?;
    used(Some(text))
}

fn naga_msl(words: &[u32]) -> Option<()> {
    use naga::back::msl;
    let (module, info) = naga_read(words)?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default()).ok()?;
    let options = msl::Options {
        lang_version: (3, 0),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..msl::Options::default()
    };
    let (text, written) = msl::write_string(&module, &info, &options, &Default::default()).ok()?;
    // naga leaves out an entry point that it cannot write, and succeeds.
    used(written.entry_point_names.first()?.is_ok().then_some(text))
}

fn naga_wgsl(words: &[u32]) -> Option<()> {
    let (module, info) = naga_read(words)?;
    used(wgsl::write_string(&module, &info, wgsl::WriterFlags::empty()).ok())
}

fn naga_hlsl(words: &[u32]) -> Option<()> {
    use naga::back::hlsl;
    let (module, info) = naga_read(words)?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default()).ok()?;
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_2,
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..hlsl::Options::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).ok()?;
    used(written.entry_point_names.first()?.is_ok().then_some(text))
}

fn naga_spirv(words: &[u32]) -> Option<()> {
    naga_write_spirv(naga_read(words)?)
}

pub fn naga_write_spirv((module, info): (naga::Module, ModuleInfo)) -> Option<()> {
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default()).ok()?;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..spv::Options::default()
    };
    used(spv::write_vec(&module, &info, &options, None).ok())
}

fn spirv_cross_hlsl(words: &[u32]) -> Option<()> {
    use spirv_cross2::targets::Hlsl;
    let mut options = Hlsl::options();
    options.shader_model = spirv_cross2::compile::hlsl::HlslShaderModel::ShaderModel6_2;
    used(spirv_cross2::Compiler::<Hlsl>::new(spirv_cross2::Module::from_words(words)).ok()?.compile(&options).ok())
}

fn spirv_cross_glsl(words: &[u32]) -> Option<()> {
    let mut options = Glsl::options();
    (options.version, options.vulkan_semantics) = (GlslVersion::Glsl450, true);
    used(spirv_cross2::Compiler::<Glsl>::new(spirv_cross2::Module::from_words(words)).ok()?.compile(&options).ok())
}

fn spirv_cross_msl(words: &[u32]) -> Option<()> {
    use spirv_cross2::targets::Msl;
    let mut options = Msl::options();
    options.version = spirv_cross2::compile::msl::MslVersion::new(3, 0, 0);
    used(spirv_cross2::Compiler::<Msl>::new(spirv_cross2::Module::from_words(words)).ok()?.compile(&options).ok())
}
