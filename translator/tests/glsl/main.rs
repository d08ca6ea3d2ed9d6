//! The GLSL front end: its verdicts and messages, its limits, and damaged shaders.

mod files;
mod limits;
mod mutation;

use shaderproof_translator::front::glsl::{self, Failure, Options, Shader, Source};

fn compile(text: &[u8], options: &Options) -> Result<Shader, Failure> {
    glsl::compile(&[Source { name: "test", text }], options)
}
