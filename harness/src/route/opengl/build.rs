//! Compiles and links a case's programs, and judges whether that ends as the case expects.

use shaderproof_translator::front::glsl::{self, Failure};
use shaderproof_translator::ir::Module;
use shaderproof_translator::link::{self, LinkError, ProgramMap};
use shaderproof_translator::{Error, Target, back, front};

use super::device::Device;
use super::failure;
use crate::compare::judge_build;
use crate::outcome::{Step, Stop};
use crate::route::EmittedShader;
use crate::route::translate::{ir_stage, refusal};
use crate::script::Stage;
use crate::script::opengl::{Author, Case, Expected, Language, Refusal, Shader};

#[derive(Default)]
pub(super) struct Built {
    pub modules: Vec<(Stage, Module)>,
    pub map: ProgramMap,
    /// For OpenGL, what each module's GLSL must say that the IR does not hold.
    pub glsl_options: Vec<(Stage, back::glsl::Options)>,
}

/// Why there is no program.
enum Unbuilt {
    /// The case's own shaders break a rule.
    Refused(Refusal),
    /// Something that says nothing of the case's shaders, and so never passes one.
    Ours(Error),
}

fn shaders(case: &Case) -> impl Iterator<Item = &Shader> {
    case.programs.iter().flat_map(|program| &program.shaders)
}

/// The text of each shader of each program, under the name that diagnostics give it.
pub(super) fn sources(case: &Case, has: impl Fn(&str) -> bool) -> Vec<EmittedShader> {
    let source = |(shader, number): (&Shader, u32)| EmittedShader {
        name: format!("source-{number}"),
        extension: shader.stage.extension(),
        bytes: shader.source(&has),
    };
    shaders(case).zip(1..).map(source).collect()
}

/// The program, if one is expected. It fails if the build ends in any other way than the expected one.
pub(super) fn judge(case: &Case, device: &Device, sources: &[EmittedShader]) -> Result<Option<Built>, Stop> {
    let built = compile(case, device, sources).and_then(|compiled| match case.expected {
        Expected::CompileError => Ok(None),
        _ => link(case, device, compiled).map(Some),
    });
    let (built, refusal) = match built {
        Ok(built) => (built, None),
        Err(Unbuilt::Refused(refusal)) => (None, Some(refusal)),
        Err(Unbuilt::Ours(error)) => return Err(refusal(error, |error| failure(case, Step::Translate, error))),
    };
    judge_build(case.expected, refusal.as_ref())
        .map(|()| built)
        .map_err(|message| failure(case, Step::Translate, message))
}

fn compile(case: &Case, device: &Device, sources: &[EmittedShader]) -> Result<Vec<glsl::Shader>, Unbuilt> {
    let (mut compiled, mut logs) = (Vec::new(), Vec::new());
    for (shader, EmittedShader { name, extension, bytes }) in shaders(case).zip(sources) {
        if let Language::SpirvAssembly(constants) = &shader.language {
            let constants = Vec::from_iter(constants.iter().map(|constant| (constant.id, constant.bits.into())));
            let module =
                front::spirv::read(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes)));
            let stage = ir_stage(shader.stage);
            compiled.push(
                module.and_then(|it| glsl::Shader::from_opengl_spirv(it, stage, &constants)).map_err(Unbuilt::Ours)?,
            );
            continue;
        }
        let source = glsl::Source { name: &format!("{name}.{extension}"), text: bytes };
        match glsl::compile(&[source], &device.options(shader.stage)) {
            Ok(shader) => compiled.push(shader),
            Err(Failure::Rejected(log)) if shader.author == Author::Case => logs.push(log.to_string()),
            Err(failure) => return Err(Unbuilt::Ours(failure.into())),
        }
    }
    if logs.is_empty() { Ok(compiled) } else { Err(Unbuilt::Refused(Refusal::Compile(logs.join("\n")))) }
}

/// `compiled` has the shaders of each program in turn.
fn link(case: &Case, device: &Device, compiled: Vec<glsl::Shader>) -> Result<Built, Unbuilt> {
    // Fixed function alone needs no program.
    if case.programs.is_empty() {
        return Ok(Built::default());
    }
    let options_of = |stage| {
        let own = compiled.iter().filter(|shader| shader.stage == ir_stage(stage));
        match Target::Glsl(Default::default()).for_shaders(own, device.link.rewrites.hash_names.as_ref()).into_owned() {
            Target::Glsl(options) if device.link.api == link::Api::OpenGl => Some((stage, *options)),
            _ => None,
        }
    };
    let glsl_options = Stage::ALL.into_iter().filter_map(options_of).collect();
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
        LinkError::Link(_) => Unbuilt::Refused(Refusal::Link(error.to_string())),
        LinkError::Validation(_) => Unbuilt::Refused(Refusal::Validation(error.to_string())),
        LinkError::Translation(error) => Unbuilt::Ours(error),
    })?;
    let own_stage = |linked| Stage::ALL.into_iter().find(|&stage| ir_stage(stage) == linked);
    let modules = stages.into_iter().filter_map(|(stage, module)| Some((own_stage(stage)?, module))).collect();
    Ok(Built { modules, map, glsl_options })
}
