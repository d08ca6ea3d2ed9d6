//! Compiles and links a case's programs, and judges whether that ends as the case expects.

use shaderproof_translator::front::glsl::{self, Failure};
use shaderproof_translator::ir::Module;
use shaderproof_translator::link::{self, LinkError, ProgramMap};
use shaderproof_translator::{Error, front};

use super::device::Device;
use super::failure;
use crate::outcome::{Step, Stop};
use crate::route::EmittedShader;
use crate::route::translate::{ir_stage, skip};
use crate::script::Stage;
use crate::script::opengl::{Author, Case, Expected, Language, Shader};

#[derive(Default)]
pub(super) struct Built {
    pub modules: Vec<(Stage, Module)>,
    pub map: ProgramMap,
}

/// Why there is no program.
enum Refusal {
    /// The compiler's diagnostics about the case's own shaders.
    Compile(String),
    /// The rules of linking that a program breaks.
    Link(String),
    /// Why separable programs do not fit together.
    Validation(String),
    /// Something that says nothing of the case's shaders, and so never passes one.
    Ours(Error),
}

fn shaders(case: &Case) -> impl Iterator<Item = &Shader> {
    case.programs.iter().flat_map(|program| &program.shaders)
}

/// The text of each shader of each program, under the name that diagnostics give it.
pub(super) fn sources(case: &Case, device: &Device) -> Vec<EmittedShader> {
    let source = |(shader, number): (&Shader, u32)| EmittedShader {
        name: format!("source-{number}"),
        extension: shader.stage.extension(),
        bytes: shader.source(|name| device.has(name)),
    };
    shaders(case).zip(1..).map(source).collect()
}

/// The program, if one is expected. It fails if the build ends in any other way than the expected one.
pub(super) fn judge(case: &Case, device: &Device, sources: &[EmittedShader]) -> Result<Option<Built>, Stop> {
    use Expected::{Builds, CompileError, CompileOrLinkError, Compiles, LinkError, ValidationError};

    let expected = case.expected;
    let wrong = |what: &str| failure(case, Step::Translate, format_args!("{expected}, but {what}"));
    let built = match compile(case, device, sources) {
        Ok(_) if expected == CompileError => return Err(wrong("there is none")),
        compiled => compiled.and_then(|programs| link(case, device, programs)),
    };
    match (built, expected) {
        (Ok(built), Builds | Compiles) => Ok(Some(built)),
        (Ok(_), _) => Err(wrong("there is none")),
        (Err(Refusal::Compile(_)), CompileError | CompileOrLinkError)
        | (Err(Refusal::Link(_)), LinkError | CompileOrLinkError | Compiles)
        | (Err(Refusal::Validation(_)), ValidationError) => Ok(None),
        (Err(Refusal::Compile(log)), _) => Err(wrong(&format!("a shader does not compile:\n{log}"))),
        (Err(Refusal::Link(log)), _) => Err(wrong(&format!("a program does not link:\n{log}"))),
        (Err(Refusal::Validation(log)), _) => Err(wrong(&format!("the programs link and do not fit together:\n{log}"))),
        (Err(Refusal::Ours(Error::Unsupported(unsupported))), _) => Err(skip(*unsupported)),
        (Err(Refusal::Ours(error)), _) => Err(failure(case, Step::Translate, error)),
    }
}

fn compile(case: &Case, device: &Device, sources: &[EmittedShader]) -> Result<Vec<glsl::Shader>, Refusal> {
    let (mut compiled, mut logs) = (Vec::new(), Vec::new());
    for (shader, EmittedShader { name, extension, bytes }) in shaders(case).zip(sources) {
        if let Language::SpirvAssembly(constants) = &shader.language {
            let constants = Vec::from_iter(constants.iter().map(|constant| (constant.id, constant.bits.into())));
            let module =
                front::spirv::read(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes)));
            let stage = ir_stage(shader.stage);
            compiled.push(
                module.and_then(|it| glsl::Shader::from_opengl_spirv(it, stage, &constants)).map_err(Refusal::Ours)?,
            );
            continue;
        }
        let source = glsl::Source { name: &format!("{name}.{extension}"), text: bytes };
        match glsl::compile(&[source], &device.options(shader.stage)) {
            Ok(shader) => compiled.push(shader),
            Err(Failure::Rejected(log)) if shader.author == Author::Case => logs.push(log.to_string()),
            Err(failure) => return Err(Refusal::Ours(failure.into())),
        }
    }
    if logs.is_empty() { Ok(compiled) } else { Err(Refusal::Compile(logs.join("\n"))) }
}

/// `compiled` has the shaders of each program in turn.
fn link(case: &Case, device: &Device, compiled: Vec<glsl::Shader>) -> Result<Built, Refusal> {
    // Fixed function alone needs no program.
    if case.programs.is_empty() {
        return Ok(Built::default());
    }
    let linked = if let [program] = case.programs.as_slice() {
        let options = link::Options { separable: program.separable || device.link.separable, ..device.link.clone() };
        link::link(compiled, &options, &device.resources)
    } else {
        let mut compiled = compiled.into_iter();
        let programs = case.programs.iter().map(|program| link::Separable {
            shaders: compiled.by_ref().take(program.shaders.len()).collect(),
            active_stages: program.shaders.iter().map(|shader| ir_stage(shader.stage)).collect(),
        });
        link::link_pipeline(programs.collect(), &device.link, &device.resources)
    };
    let link::Program { stages, map } = linked.map_err(|error| match error {
        LinkError::Link(_) => Refusal::Link(error.to_string()),
        LinkError::Validation(_) => Refusal::Validation(error.to_string()),
        LinkError::Translation(error) => Refusal::Ours(error),
    })?;
    let own_stage = |linked| Stage::ALL.into_iter().find(|&stage| ir_stage(stage) == linked);
    let modules = stages.into_iter().filter_map(|(stage, module)| Some((own_stage(stage)?, module))).collect();
    Ok(Built { modules, map })
}
