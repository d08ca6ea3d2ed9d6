//! OpenGL-style cases on an OpenGL driver: as they are, or as our GLSL. The engine carries out their commands.

use shaderproof_translator::back::glsl;
use shaderproof_translator::ir::Module;
use shaderproof_translator::reflect::ResourceKind;
use shaderproof_translator::{Error, link};

use super::build::{self, Built};
use super::device::Device;
use super::failure;
use crate::engine::GlslModule;
use crate::engine::gl::{Code, Implementation, ProgramSource, ShaderSource};
use crate::outcome::{SkipReason, Step, Stop};
use crate::registry::Registry;
use crate::route::front::apply_pass;
use crate::route::translate::refusal;
use crate::route::{EmittedShader, Route, Router};
use crate::script::Stage;
use crate::script::opengl::{Action, Case, DepthMode, Language, Primitive, Profile, Program, Uniform};

/// What our translator made of a case for an OpenGL driver.
#[derive(Debug)]
pub struct Translated {
    /// Its programs, none if our compiler refuses them as the case expects, or why the case has ended.
    pub programs: Result<Option<Vec<ProgramSource>>, Stop>,
    /// The GLSL as our compiler got it, which messages refer to.
    pub sources: Vec<EmittedShader>,
    /// All that our translator wrote.
    pub emitted: Vec<EmittedShader>,
}

impl Router {
    /// The programs of `case` as its own tool would give them to `driver`, and their texts.
    pub fn originals(
        &self,
        case: &Case,
        driver: &Implementation,
    ) -> Result<(Vec<ProgramSource>, Vec<EmittedShader>), Stop> {
        if !case.options.is_empty() {
            let options = format!("our compiler's options ({})", case.options.join(" "));
            return Err(inexpressible(options));
        }
        let sources = build::sources(case, |name| driver.has(name));
        let assembled = self.assembled(case, &sources)?;
        let mut texts = assembled.iter();
        let mut programs = Vec::new();
        for program in &case.programs {
            let mut shaders = Vec::new();
            for (shader, EmittedShader { name, extension, bytes }) in program.shaders.iter().zip(&mut texts) {
                let code = match &shader.language {
                    Language::Glsl => Code::Glsl(bytes.clone()),
                    Language::SpirvAssembly(values) => Code::Spirv(bytes.clone(), values.clone()),
                };
                shaders.push(ShaderSource { name: format!("{name}.{extension}"), stage: shader.stage, code });
            }
            programs.push(program_source(case, program, shaders));
        }
        Ok((programs, sources))
    }

    /// Builds the programs of `case`, judges how that ends, and writes what was built as GLSL for `driver`.
    pub fn translations(&self, case: &Case, route: Route, driver: &Implementation) -> Translated {
        let mut writer = Writer { registry: &self.registry, case, route, driver, emitted: Vec::new() };
        let mut sources = Vec::new();
        let programs = Device::new(case, route).and_then(|mut device| {
            sources = build::sources(case, |name| device.has(name));
            device.link.api = link::Api::OpenGl;
            if case.programs.is_empty() {
                return Err(inexpressible("a case without shaders"));
            }
            build::judge(case, &device, &self.assembled(case, &sources)?)?.map(|built| writer.linked(built)).transpose()
        });
        Translated { programs, sources, emitted: writer.emitted }
    }
}

fn program_source(case: &Case, program: &Program, shaders: Vec<ShaderSource>) -> ProgramSource {
    ProgramSource {
        shaders,
        separable: program.separable,
        attributes: case.bound_attributes.clone(),
        ..ProgramSource::default()
    }
}

/// The names that our linker has hashed, and those of the samplers that it has taken out of structs.
fn renamed(map: &link::ProgramMap) -> Vec<(String, String)> {
    let hashed = |name: &String| map.hashed_names.get(name).unwrap_or(name).clone();
    let mut renamed = Vec::from_iter(map.hashed_names.clone());
    for link::Descriptor { name, elements, .. } in map.descriptors.iter().filter(|own| !own.name.contains('.')) {
        for (index, element) in elements.iter().enumerate().filter(|(_, element)| element.name.contains('.')) {
            let subscript = if index > 0 { format!("[{index}]") } else { String::new() };
            renamed.push((element.name.clone(), hashed(name) + &subscript));
        }
    }
    renamed
}

/// What a case for OpenGL relies on that no state of OpenGL ES and no shader for it can give.
fn missing_from_es(case: &Case, source: &ProgramSource) -> Option<&'static str> {
    let says = |word| source.shaders.iter().any(|shader| shader.says(word));
    let resources = || source.interfaces().flat_map(|(_, interface)| &interface.resources);
    let is_image = |name: &str| {
        resources().any(|own| own.kind == glsl::ResourceKind::Image && name.split('[').next() == Some(&own.source_name))
    };
    case.commands.iter().filter(|_| case.profile != Profile::Es).find_map(|command| match &command.action {
        Action::Uniform(Uniform::Named { name, .. }, _) if is_image(name) => {
            Some("an image unit that the program sets")
        }
        Action::Draw(draw) if draw.primitive == Primitive::Points && says("gl_PointSize") => {
            Some("a point size that is switched on and off")
        }
        _ => None,
    })
}

/// What a case's commands rely on that the version of its translations has no way to say.
fn missing_from_version(case: &Case, source: &ProgramSource) -> Option<&'static str> {
    let (_, &glsl::Interface { version, is_es, .. }) = source.interfaces().max_by_key(|own| own.1.version)?;
    let is_legacy_call = |word: &[u8]| word == b"shadow1D" || word == b"shadow2D";
    let mut shaders = case.programs.iter().flat_map(|program| &program.shaders);
    let loses_depth_modes = version >= 130 && shaders.any(|shader| shader.text.windows(8).any(is_legacy_call));
    case.commands.iter().find_map(|command| match &command.action {
        Action::Uniform(Uniform::Location(_), _) if version < if is_es { 310 } else { 130 } => {
            Some("locations of uniforms")
        }
        Action::BindTexture { sampling, .. }
            if loses_depth_modes && sampling.depth_mode.is_some_and(|mode| mode != DepthMode::Luminance) =>
        {
            Some("a comparison that follows GL_DEPTH_TEXTURE_MODE")
        }
        _ => None,
    })
}

fn inexpressible(feature: impl Into<String>) -> Stop {
    Stop::skip(Step::Translate, SkipReason::TargetCannotExpress(feature.into()))
}

struct Writer<'a> {
    registry: &'a Registry,
    case: &'a Case,
    route: Route,
    driver: &'a Implementation,
    emitted: Vec<EmittedShader>,
}

impl Writer<'_> {
    /// Gives each linked stage back to the program that it came from.
    fn linked(&mut self, Built { mut modules, map, glsl_options }: Built) -> Result<Vec<ProgramSource>, Stop> {
        let has_blocks =
            !map.default_blocks.is_empty() || map.descriptors.iter().any(|own| own.kind == ResourceKind::UniformBuffer);
        if has_blocks && self.route.version.is_some_and(|version| version < 140) {
            return Err(inexpressible("uniform blocks"));
        }
        let mut programs = Vec::new();
        for program in &self.case.programs {
            let own = modules.extract_if(.., |(stage, _)| program.shaders.iter().any(|shader| shader.stage == *stage));
            let shaders = own.map(|(stage, module)| {
                // A shader keeps its version unless it changes language.
                let version =
                    (module.source.is_es != self.driver.is_es() || self.is_spirv()).then_some(self.driver.language);
                let own = glsl_options.iter().find(|own| own.0 == stage).map(|own| own.1.clone());
                self.write(stage, module, glsl::Options { version, ..own.unwrap_or_default() })
            });
            let shaders = shaders.collect::<Result<_, _>>()?;
            let source = ProgramSource {
                renamed: renamed(&map),
                subroutines: map.subroutines.clone(),
                ..program_source(self.case, program, shaders)
            };
            missing_from_version(self.case, &source).map_or(Ok(()), |feature| Err(inexpressible(feature)))?;
            programs.push(self.for_es(source)?);
        }
        Ok(programs)
    }

    fn is_spirv(&self) -> bool {
        self.case.programs.iter().flat_map(|program| &program.shaders).any(|shader| shader.language != Language::Glsl)
    }

    /// OpenGL ES has no fixed-function stages. It links a program that lacks a stage only if that is separable.
    fn for_es(&self, source: ProgramSource) -> Result<ProgramSource, Stop> {
        let has = |stage| source.shaders.iter().any(|shader| shader.stage == stage);
        let is_whole = has(Stage::Compute)
            || has(Stage::Vertex)
                && has(Stage::Fragment)
                && has(Stage::TessellationControl) == has(Stage::TessellationEvaluation);
        if let Some(feature) = self.driver.is_es().then(|| missing_from_es(self.case, &source)).flatten() {
            return Err(inexpressible(feature));
        }
        if !self.driver.is_es() || is_whole || source.separable {
            Ok(source)
        } else if self.case.commands.is_empty() {
            Ok(ProgramSource { separable: true, ..source })
        } else {
            Err(inexpressible("a stage that is left to fixed function"))
        }
    }

    fn write(&mut self, stage: Stage, mut module: Module, options: glsl::Options) -> Result<ShaderSource, Stop> {
        apply_pass(self.registry, self.route, &mut module).map_err(|error| self.stop(error))?;
        let options =
            glsl::Options { version: self.route.version.or(options.version), es: Some(self.driver.is_es()), ..options };
        let (output, interface) = glsl::emit(module, &options).map_err(|error| self.stop(error))?;
        let name = stage.extension();
        self.emitted.push(EmittedShader { name: name.into(), extension: "glsl", bytes: output.code.clone().into() });
        let code = Code::Translation(Box::new(GlslModule { code: output.code, interface }));
        Ok(ShaderSource { name: format!("{name}.glsl"), stage, code })
    }

    fn stop(&self, error: Error) -> Stop {
        refusal(error, |error| failure(self.case, Step::Translate, error))
    }
}
