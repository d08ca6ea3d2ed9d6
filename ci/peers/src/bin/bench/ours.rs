//! Our library, from each kind of input to an output that is then dropped. `None` is a refusal.

use shaderproof_peers::used;
use shaderproof_translator::back::{cpp, glsl, hlsl, msl};
use shaderproof_translator::compiler::{Compiler, Options};
use shaderproof_translator::front::glsl::{Resource, Source, Spec};
use shaderproof_translator::front::{spirv, tgsi};
use shaderproof_translator::ir::Module;
use shaderproof_translator::reflect::reflect;
use shaderproof_translator::{Result, Target};

use crate::inputs::Shader;

/// What a job ends with.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// A verified module.
    Module,
    Spirv,
    Glsl,
    Wgsl,
    Hlsl,
    Msl,
    Cpp,
    Reflection,
}

impl Output {
    pub const ALL: [(Self, &str); 8] = [
        (Self::Module, "module"),
        (Self::Spirv, "spirv"),
        (Self::Glsl, "glsl"),
        (Self::Wgsl, "wgsl"),
        (Self::Hlsl, "hlsl"),
        (Self::Msl, "msl"),
        (Self::Cpp, "cpp"),
        (Self::Reflection, "reflection"),
    ];

    fn target(self) -> Option<Target> {
        Some(match self {
            Self::Module | Self::Reflection => return None,
            Self::Spirv => Target::Spirv(Default::default()),
            Self::Glsl => Target::Glsl(Box::new(glsl::Options::vulkan())),
            Self::Wgsl => Target::Wgsl(Default::default()),
            Self::Hlsl => {
                let shader_model = hlsl::ShaderModel::new(62).expect("shader model 6.2 exists");
                Target::Hlsl(Box::new(hlsl::Options { shader_model, ..Default::default() }))
            }
            Self::Msl => Target::Msl(msl::Options { version: Some(msl::Version::V3_0), ..Default::default() }),
            Self::Cpp => {
                let header = cpp::Header::Included("shaderproof.h".into());
                Target::Cpp(cpp::Options { header, ..Default::default() })
            }
        })
    }

    fn options(self) -> Options {
        Options { target: self.target(), reflects: self == Self::Reflection, ..Options::default() }
    }

    fn write(self, module: Result<Module>) -> Option<()> {
        let module = module.ok()?;
        match self.target() {
            Some(target) => used(target.emit(module).ok()),
            None if self == Self::Reflection => used(Some(reflect(&module))),
            None => used(Some(module)),
        }
    }
}

pub fn from_spirv(words: &[u32], output: Output) -> Option<()> {
    output.write(spirv::read(words))
}

pub fn from_tgsi(text: &[u8], output: Output) -> Option<()> {
    output.write(tgsi::read(text, &Default::default()))
}

fn source(shader: &Shader) -> [Source<'_>; 1] {
    [Source { name: "shader", text: shader.text.as_bytes() }]
}

pub fn from_glsl(shader: &Shader, output: Output) -> Option<()> {
    let compiler = Compiler::new(Options { spec: Some(Spec::Vulkan), ..output.options() });
    used(compiler.compile(shader.stage, &source(shader)).ok())
}

/// The limits that a generated program is past, and what they are raised to.
pub const RAISED_LIMITS: ([Resource; 10], i32) = {
    use Resource::*;
    let limits = [
        MaxVertexUniformComponents,
        MaxFragmentUniformComponents,
        MaxVertexUniformVectors,
        MaxFragmentUniformVectors,
        MaxUniformLocations,
        MaxVertexOutputComponents,
        MaxFragmentInputComponents,
        MaxVertexOutputVectors,
        MaxFragmentInputVectors,
        MaxVaryingVectors,
    ];
    (limits, 1 << 16)
};

pub fn link(shaders: &[Shader; 2], output: Output) -> Option<()> {
    let mut options = output.options();
    RAISED_LIMITS.0.into_iter().for_each(|limit| options.resources[limit] = RAISED_LIMITS.1);
    let sources = shaders.each_ref().map(source);
    used(Compiler::new(options).link(&[0, 1].map(|index| (shaders[index].stage, &sources[index][..]))).ok())
}
