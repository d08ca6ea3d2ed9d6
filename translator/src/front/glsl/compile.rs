//! From text to a verified module.

use super::complete::{apply_memory_model, match_image_formats};
use super::parse::{Facts, parse};
use super::preprocessor::{Preprocessed, preprocess};
use super::{Log, Options, Pragmas, Shader, Source};
use crate::Error;
use crate::ir::{Module, verify};
use crate::limits::Limit;

/// Why a shader did not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The shader breaks the rules of its language.
    #[error("{0}")]
    Rejected(Log),
    /// The shader may be valid, but is past one of this library's limits. The log says where.
    #[error("{1}")]
    TooLarge(Limit, Log),
    /// The shader uses something that cannot be translated.
    #[error(transparent)]
    Untranslatable(Error),
    /// The front end accepted the shader and wrote a module that does not verify, which is its own fault.
    #[error("internal error in the GLSL front end: {0}")]
    Internal(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Rejected(log) => log.into(),
            Failure::TooLarge(limit, _) => Self::Limit(limit),
            Failure::Untranslatable(error) => error,
            Failure::Internal(_) => Self::invalid(crate::Place::Module, failure),
        }
    }
}

/// Compiles the strings of one shader.
///
/// Vulkan GLSL gives a module that is ready to emit. OpenGL's GLSL keeps OpenGL's view until it is linked.
pub fn compile(strings: &[Source<'_>], options: &Options) -> Result<Shader, Failure> {
    let Preprocessed { mut tokens, sources, mut diagnostics } = preprocess(strings, options);
    let mut module = Module::with_capacity((tokens.all().len() / 2 + 16).min(1 << 16));
    let facts = parse(&mut tokens, &mut diagnostics, &options.resources, &mut module);
    if let Some(feature) = diagnostics.unsupported.take() {
        return Err(Failure::Untranslatable(feature.into()));
    }
    let (has_errors, limit) = (diagnostics.has_errors(), diagnostics.limit());
    let log = diagnostics.finish(&sources);
    if has_errors {
        return Err(match limit {
            Some(limit) => Failure::TooLarge(limit, log),
            None => Failure::Rejected(log),
        });
    }
    let dialect = tokens.dialect;
    module.source.is_opengl = !dialect.is_vulkan();
    module.source.glsl_version = Some(dialect.version.number.into());
    module.source.is_es = dialect.is_es();
    module.source.line_starts = sources.line_starts();
    module.source.files = sources.into_files();
    module.vulkan_memory_model |= dialect.pragmas.contains(Pragmas::VULKAN_MEMORY_MODEL);
    let Facts {
        variables,
        functions,
        initializer,
        layout,
        per_vertex,
        loop_declarations,
        constants,
        mixes_image_formats,
    } = facts;
    complete(&mut module, mixes_image_formats).map_err(|error| match error {
        Error::Invalid(_) => Failure::Internal(error),
        _ => Failure::Untranslatable(error),
    })?;
    let [per_vertex_inputs, per_vertex_outputs] = per_vertex;
    Ok(Shader {
        module,
        stage: dialect.stage,
        dialect,
        warnings: log,
        variables,
        functions,
        initializer,
        layout,
        per_vertex_inputs,
        per_vertex_outputs,
        is_all_invariant: dialect.pragmas.contains(Pragmas::INVARIANT_ALL),
        loop_declarations,
        constants,
    })
}

fn complete(module: &mut Module, mixes_image_formats: bool) -> crate::Result<()> {
    if mixes_image_formats {
        match_image_formats(module)?;
    }
    if module.vulkan_memory_model {
        apply_memory_model(module)?;
    }
    verify(module)
}
