//! What a case requires, against what the context has.

use glow as gl;

use super::Compiler;
use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::script::Relation;
use crate::script::opengl::{Case, Limit, Profile, Requirement};

pub(super) fn check(gl: &Context<'_>, case: &Case, compiler: Compiler) -> Result<(), EngineError> {
    let is_same_api = gl.is.is_es() == (case.profile == Profile::Es);
    let concerns_driver = |requirement: &&Requirement| match requirement {
        _ if compiler == Compiler::Driver => true,
        // The rest are about the source, which the driver never sees. A translation names its own extensions.
        Requirement::Gl(Relation::GreaterOrEqual | Relation::Greater, _) | Requirement::Extension(_) => {
            is_same_api && !case.commands.is_empty()
        }
        Requirement::Integer(..) | Requirement::Above(..) => !case.commands.is_empty(),
        _ => false,
    };
    case.requirements.iter().filter(concerns_driver).try_for_each(|requirement| meet(gl, requirement))
}

fn meet(gl: &Context<'_>, requirement: &Requirement) -> Result<(), EngineError> {
    match *requirement {
        Requirement::Gl(relation, release) => gl.is.require(
            relation.holds(gl.is.release.into(), release.into()),
            format_args!("a version that is {relation:?} to {}.{}", release / 10, release % 10),
        ),
        Requirement::Glsl(version) => gl.is.require(gl.is.language >= version, format_args!("#version {version}")),
        Requirement::Integer(name, relation, wanted) => {
            let actual = gl.limit(name.value);
            let what = format_args!("a {name} that is {relation:?} to {wanted} (it has {actual})");
            gl.is.require(relation.holds(actual.into(), wanted.into()), what)
        }
        Requirement::Extension(ref choices) => {
            gl.is.require(choices.iter().any(|name| gl.is.has(name)), choices.join(" or "))
        }
        Requirement::NoExtension(ref name) => gl.is.require(!gl.is.has(name), format_args!("a context without {name}")),
        Requirement::OneDrawBuffer => gl.is.require(gl.limit(gl::MAX_DRAW_BUFFERS) == 1, "a limit of one draw buffer"),
        Requirement::Above(limit, least) => {
            let (name, what) = match limit {
                Limit::VertexImageUniforms => (gl::MAX_VERTEX_IMAGE_UNIFORMS, "images in a vertex shader"),
                Limit::VertexAtomicCounters => (gl::MAX_VERTEX_ATOMIC_COUNTERS, "atomic counters in a vertex shader"),
                Limit::VertexShaderStorageBlocks => {
                    (gl::MAX_VERTEX_SHADER_STORAGE_BLOCKS, "storage blocks in a vertex shader")
                }
                Limit::FragmentShaderStorageBlocks => {
                    (gl::MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, "storage blocks in a fragment shader")
                }
            };
            gl.within(u64::from(least) + 1, name, what)
        }
    }
}
