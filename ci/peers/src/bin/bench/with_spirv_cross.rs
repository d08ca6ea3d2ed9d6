//! SPIRV-Cross as a library.

use shaderproof_peers::used;
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::compile::msl::MslVersion;
use spirv_cross2::targets::{self, Glsl, Hlsl, Msl};
use spirv_cross2::{Compiler, Module};

use crate::ours::Output;

/// What does the job, if anything does.
pub fn translator(output: Output) -> Option<fn(&[u32]) -> Option<()>> {
    match output {
        // This build leaves out the C++ emitter, which is derived from the GLSL one.
        Output::Glsl | Output::Cpp => Some(glsl),
        Output::Hlsl => Some(hlsl),
        Output::Msl => Some(msl),
        Output::Reflection => Some(reflection),
        Output::Module | Output::Spirv | Output::Wgsl => None,
    }
}

fn glsl(words: &[u32]) -> Option<()> {
    let mut options = Glsl::options();
    (options.version, options.vulkan_semantics) = (GlslVersion::Glsl450, true);
    used(Compiler::<Glsl>::new(Module::from_words(words)).ok()?.compile(&options).ok())
}

fn hlsl(words: &[u32]) -> Option<()> {
    let mut options = Hlsl::options();
    options.shader_model = HlslShaderModel::ShaderModel6_2;
    used(Compiler::<Hlsl>::new(Module::from_words(words)).ok()?.compile(&options).ok())
}

fn msl(words: &[u32]) -> Option<()> {
    let mut options = Msl::options();
    options.version = MslVersion::new(3, 0, 0);
    used(Compiler::<Msl>::new(Module::from_words(words)).ok()?.compile(&options).ok())
}

/// The resources and which of them are used. Ours also describes each one's type and decorations.
fn reflection(words: &[u32]) -> Option<()> {
    let compiler = Compiler::<targets::None>::new(Module::from_words(words)).ok()?;
    used(compiler.active_interface_variables().ok())?;
    used(compiler.shader_resources().ok()?.all_resources().ok())
}
