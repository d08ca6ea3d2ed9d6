//! The compiler's and the linker's entry points, until the translator has them.

use shaderproof_translator::front::glsl::{Resources, Shader};
use shaderproof_translator::ir::Stage;
use shaderproof_translator::link::{self, LinkError, Program};
use shaderproof_translator::{Deferred, Error};

fn missing() -> Error {
    Deferred::GlslExtension("front end".to_owned()).into()
}

#[expect(dead_code)]
pub(super) struct Separable {
    pub shaders: Vec<Shader>,
    pub active_stages: Vec<Stage>,
}

pub(super) fn link(_: Vec<Shader>, _: &link::Options, _: &Resources) -> Result<Program, LinkError> {
    Err(missing().into())
}

pub(super) fn link_pipeline(_: Vec<Separable>, _: &link::Options, _: &Resources) -> Result<Program, LinkError> {
    Err(missing().into())
}
