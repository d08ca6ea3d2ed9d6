//! Compiling and linking by the driver.

use std::ptr;

use glow::{self as gl, HasContext};
use shaderproof_translator::back::glsl::{Interface, Resource, ResourceKind};
use shaderproof_translator::link::Subroutine;

use super::context::{Context, c_name};
use crate::engine::{EngineError, GlslModule};
use crate::script::opengl::{Profile, Refusal};
use crate::script::{Specialization, Stage};

/// The first version of GLSL that the core profile takes.
pub const FIRST_CORE_VERSION: u16 = 140;
const SHADER_BINARY_FORMAT_SPIR_V: u32 = 0x9551;

/// A shader in a form that OpenGL takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// GLSL or GLSL ES.
    Glsl(Vec<u8>),
    /// The same, from our translator.
    Translation(Box<GlslModule>),
    /// A module for `ARB_gl_spirv`, whose entry point is `main`.
    Spirv(Vec<u8>, Vec<Specialization>),
}

/// One shader object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShaderSource {
    /// What messages call it.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// Its contents.
    pub code: Code,
}

impl ShaderSource {
    /// Whether it is a translation that has this word.
    pub fn says(&self, word: &str) -> bool {
        matches!(&self.code, Code::Translation(module) if module.code.contains(word))
    }

    /// What our translator says of it.
    pub(super) fn interface(&self) -> Option<&Interface> {
        match &self.code {
            Code::Translation(module) => Some(&module.interface),
            _ => None,
        }
    }
}

/// One program object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProgramSource {
    /// Its shaders.
    pub shaders: Vec<ShaderSource>,
    /// `GL_PROGRAM_SEPARABLE`.
    pub separable: bool,
    /// The locations to give its attributes by name, beyond those that a translation lists.
    pub attributes: Vec<(String, u32)>,
    /// Each word, or whole name of a uniform, that our linker has changed, with what it has become.
    pub renamed: Vec<(String, String)>,
    /// The numbers by which a translation's plain uniforms select what were subroutines.
    pub subroutines: Vec<Subroutine>,
}

impl ProgramSource {
    /// What our translator says of each shader that it wrote.
    pub fn interfaces(&self) -> impl Iterator<Item = (Stage, &Interface)> {
        self.shaders.iter().filter_map(|shader| Some((shader.stage, shader.interface()?)))
    }

    /// The context that takes these translations of a case that was written for `own`.
    pub fn profile_for(programs: &[Self], own: Profile) -> Profile {
        let interfaces = || programs.iter().flat_map(Self::interfaces).map(|(_, interface)| interface);
        let is_legacy =
            interfaces().any(|interface| interface.is_compatibility || interface.version < FIRST_CORE_VERSION);
        match own {
            _ if interfaces().any(|interface| interface.is_es) => Profile::Es,
            Profile::Es | Profile::Core if !is_legacy => Profile::Core,
            _ => Profile::Compatibility,
        }
    }

    /// What the translations call the case's uniforms and attributes.
    pub fn names(&self) -> Names {
        let mut renamed = Vec::new();
        for (stage, interface) in self.interfaces() {
            let inputs = interface.inputs.iter().filter(|_| stage == Stage::Vertex);
            let attributes = inputs.map(|input| (&input.source_name, &input.name));
            let names =
                attributes.chain(interface.resources.iter().map(|resource| (&resource.source_name, &resource.name)));
            renamed.extend(names.filter(|(old, new)| old != new).map(|(old, new)| (old.clone(), new.clone())));
        }
        let resources = self.interfaces().flat_map(|(_, interface)| &interface.resources);
        let gathered =
            resources.filter(|own| own.name.starts_with("DefaultUniforms")).map(|own| own.name.clone()).collect();
        Names { renamed: [self.renamed.clone(), renamed], gathered }
    }
}

/// The names of a translated program.
pub struct Names {
    /// Each name in the source that a translation has changed, with what it has become.
    /// The linker's changes come first, and the emitter's second.
    renamed: [Vec<(String, String)>; 2],
    /// The blocks that our linker has gathered loose uniforms into, one for each stage.
    pub gathered: Vec<String>,
}

impl Names {
    /// What the driver calls something that the case calls `name`, such as `lights[1].colour`.
    pub fn of(&self, name: &str) -> String {
        self.renamed.iter().fold(name.to_owned(), |name, renamed| {
            let find = |old: &str| renamed.iter().find(|pair| pair.0 == old).map(|pair| pair.1.clone());
            let rename = |part: &str| {
                let (word, rest) = part.split_at(part.find('[').unwrap_or(part.len()));
                find(word).unwrap_or_else(|| word.to_owned()) + rest
            };
            find(&name).unwrap_or_else(|| name.split('.').map(rename).collect::<Vec<_>>().join("."))
        })
    }

    /// Every name that a uniform may have: its own, and that of a member of each gathered block.
    pub fn of_uniform(&self, name: &str) -> Vec<String> {
        let own = self.of(name);
        self.gathered.iter().map(|block| format!("{block}.{own}")).chain([own.clone()]).collect()
    }
}

impl From<Refusal> for EngineError {
    fn from(refusal: Refusal) -> Self {
        Self::Compile(format!("the driver refuses the translation: {refusal}"))
    }
}

/// The type of a stage's shader objects, and its bit for `glUseProgramStages`.
pub(super) fn stage_names(stage: Stage) -> (u32, u32) {
    match stage {
        Stage::Vertex => (gl::VERTEX_SHADER, gl::VERTEX_SHADER_BIT),
        Stage::TessellationControl => (gl::TESS_CONTROL_SHADER, gl::TESS_CONTROL_SHADER_BIT),
        Stage::TessellationEvaluation => (gl::TESS_EVALUATION_SHADER, gl::TESS_EVALUATION_SHADER_BIT),
        Stage::Geometry => (gl::GEOMETRY_SHADER, gl::GEOMETRY_SHADER_BIT),
        Stage::Fragment => (gl::FRAGMENT_SHADER, gl::FRAGMENT_SHADER_BIT),
        Stage::Compute => (gl::COMPUTE_SHADER, gl::COMPUTE_SHADER_BIT),
    }
}

impl Context<'_> {
    /// Compiles a shader. The inner error is the compiler's. With `include_paths`, `#include` looks in those.
    pub fn compile(
        &self,
        source: &ShaderSource,
        include_paths: &[String],
    ) -> Result<Result<gl::Shader, Refusal>, EngineError> {
        // SAFETY: each pointer comes with its length or ends in a zero byte, and outlives its call.
        unsafe {
            let shader = self.create_shader(stage_names(source.stage).0);
            let shader = shader.map_err(|_| self.is.lacks(format_args!("the {:?} stage", source.stage)))?;
            let name = shader.0.get();
            let compile = |text: &[u8]| {
                (self.more.ShaderSource)(name, 1, &text.as_ptr().cast(), &(text.len() as i32));
                let paths: Vec<_> = include_paths.iter().map(|path| c_name(path)).collect();
                let paths: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
                match paths.len() {
                    0 => self.compile_shader(shader),
                    count => (self.more.CompileShaderIncludeARB)(name, count as i32, paths.as_ptr(), ptr::null()),
                }
            };
            match &source.code {
                Code::Glsl(text) => compile(text),
                Code::Translation(module) => compile(module.code.as_bytes()),
                Code::Spirv(bytes, values) => {
                    self.is.require(self.is.has("GL_ARB_gl_spirv"), "GL_ARB_gl_spirv")?;
                    let size = bytes.len() as i32;
                    (self.more.ShaderBinary)(1, &name, SHADER_BINARY_FORMAT_SPIR_V, bytes.as_ptr().cast(), size);
                    let (ids, bits): (Vec<_>, Vec<_>) = values.iter().map(|value| (value.id, value.bits)).unzip();
                    (self.more.SpecializeShaderARB)(
                        name,
                        c"main".as_ptr(),
                        ids.len() as u32,
                        ids.as_ptr(),
                        bits.as_ptr(),
                    );
                }
            }
            if self.get_shader_compile_status(shader) {
                return Ok(Ok(shader));
            }
            // Only now, because a driver may take an extension of the language that it does not list.
            source.interface().map_or(Ok(()), |interface| self.require_language(interface))?;
            Ok(Err(Refusal::Compile(format!("{}: {}", source.name, self.get_shader_info_log(shader).trim_end()))))
        }
    }

    /// Links the `shaders` that were compiled from `source`. The inner error is the linker's.
    pub fn link(
        &self,
        source: &ProgramSource,
        shaders: &[gl::Shader],
    ) -> Result<Result<gl::Program, Refusal>, EngineError> {
        // SAFETY: each name ends in a zero byte, and outlives its call.
        unsafe {
            let program = self.create_program().map_err(EngineError::Pipeline)?;
            shaders.iter().for_each(|&shader| self.attach_shader(program, shader));
            if source.separable {
                self.is.require(self.is.offers(41, 31, &["GL_ARB_separate_shader_objects"]), "separable programs")?;
                (self.more.ProgramParameteri)(program.0.get(), gl::PROGRAM_SEPARABLE, 1);
            }
            for (name, location) in &source.attributes {
                self.bind_attrib_location(program, *location, name);
            }
            source.interfaces().for_each(|(stage, interface)| self.give_locations(program, stage, interface));
            self.link_program(program);
            if self.get_program_link_status(program) {
                let resources = source.interfaces().flat_map(|(_, interface)| &interface.resources);
                resources
                    .filter(|resource| !resource.is_unit_declared)
                    .for_each(|resource| self.give_units(program, resource));
                return Ok(Ok(program));
            }
            Ok(Err(Refusal::Link(self.get_program_info_log(program).trim_end().to_owned())))
        }
    }

    /// Skips the case if a translation says that it needs what the driver lacks.
    fn require_language(&self, Interface { version, extensions, .. }: &Interface) -> Result<(), EngineError> {
        self.is.require(*version <= self.is.language, format_args!("#version {version}"))?;
        extensions.iter().try_for_each(|name| self.is.require(self.is.has(name), format_args!("GL_{name}")))
    }

    /// Older versions cannot state locations.
    fn give_locations(&self, program: gl::Program, stage: Stage, interface: &Interface) {
        let ends = match stage {
            Stage::Vertex => interface.inputs.as_slice(),
            Stage::Fragment if !self.is.is_es() => interface.outputs.as_slice(),
            _ => &[],
        };
        for end in ends.iter().filter(|end| !end.name.starts_with("gl_")) {
            let Some(location) = end.location else { continue };
            // SAFETY: the name ends in a zero byte, and outlives the call.
            unsafe {
                match stage {
                    Stage::Vertex => self.bind_attrib_location(program, location, &end.name),
                    _ => (self.more.BindFragDataLocationIndexed)(
                        program.0.get(),
                        location,
                        end.index,
                        c_name(&end.name).as_ptr(),
                    ),
                }
            }
        }
    }

    /// Nor can they state units. A resource that the driver has found no use for gets none.
    fn give_units(&self, program: gl::Program, Resource { name, kind, unit, count, .. }: &Resource) {
        let Some(first) = *unit else { return };
        let elements = (0..*count).map(|element| (format!("{name}[{element}]"), first + element));
        // SAFETY: the context is current.
        unsafe {
            self.use_program(Some(program));
            for (name, unit) in [(name.clone(), first)].into_iter().chain(elements) {
                match kind {
                    ResourceKind::Texture | ResourceKind::Image => {
                        let location = self.get_uniform_location(program, &name);
                        location.iter().for_each(|location| self.uniform_1_i32(Some(location), unit as i32));
                    }
                    ResourceKind::UniformBlock => {
                        let index = self.get_uniform_block_index(program, &name);
                        index.into_iter().for_each(|index| self.uniform_block_binding(program, index, unit));
                    }
                    ResourceKind::StorageBlock => {
                        let index = self.get_shader_storage_block_index(program, &name);
                        index.into_iter().for_each(|index| self.shader_storage_block_binding(program, index, unit));
                    }
                    ResourceKind::AtomicCounter | ResourceKind::Uniform => {}
                }
            }
            self.use_program(None);
        }
    }
}
