//! The GLSL compiler in one call: sources in; object code, diagnostics and reflection out.
//!
//! ```
//! use shaderproof_translator::compiler::{Compiler, Failure, Options};
//! use shaderproof_translator::front::glsl::{Resource, Source, Spec};
//! use shaderproof_translator::{Target, ir::Stage};
//!
//! let mut options = Options { spec: Some(Spec::WebGl), ..Options::new(Target::Spirv(Default::default())) };
//! options.resources[Resource::MaxDrawBuffers] = 1;
//! options.link.rewrites.zero_locals = true;
//! let compiler = Compiler::new(options);
//!
//! let text = b"uniform mediump vec4 tint; void main() { gl_FragColor = tint; }";
//! let compiled = compiler.compile(Stage::Fragment, &[Source { name: "tint.frag", text }])?;
//! assert_eq!(compiled.output.unwrap().code.as_bytes()[..4], 0x0723_0203_u32.to_ne_bytes());
//! assert_eq!(compiled.reflection.unwrap().shader.unwrap().uniforms[0].type_name, "vec4");
//! assert_eq!(compiled.map.unwrap().default_blocks[0].slot.binding, 1);
//!
//! let wrong = Source { name: "wrong.frag", text: b"void main() { gl_FragColor = tint; }" };
//! let Err(Failure::Rejected(log)) = compiler.compile(Stage::Fragment, &[wrong]) else { panic!() };
//! assert!(log.to_string().contains("wrong.frag:1:30"));
//! # Ok::<(), Failure>(())
//! ```

use std::sync::Arc;

use crate::back::Output;
#[cfg(feature = "hlsl")]
use crate::back::hlsl;
use crate::front::glsl::{self, Includer, Log, Resources, Shader, Source, Spec};
use crate::ir::{Module, Space, Stage};
use crate::link::{self, Api, LinkError, ProgramMap};
use crate::passes::NameMap;
use crate::reflect::{Reflection, reflect_shader};
use crate::{Code, Error, Place, Target};

/// All that stays the same from one shader to the next.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What to write, or nothing to validate only.
    pub target: Option<Target>,
    /// The rules for the shaders. By default they are the most permissive that fit each one's version and words.
    pub spec: Option<Spec>,
    /// The device's limits and extensions.
    pub resources: Resources,
    /// The macros that each shader starts with: each name, and the text that replaces it.
    pub defines: Vec<(String, String)>,
    /// What finds the files of `#include`. Without one, `#include` is an error.
    pub includer: Option<Arc<dyn Includer>>,
    /// The passes, and how to link. A target that runs on only one API overrides [`link::Options::api`].
    pub link: link::Options,
    /// Whether to return a [`Reflection`], which costs about as much as writing SPIR-V.
    pub reflects: bool,
}

impl Options {
    /// The defaults for a target, with reflection.
    pub fn new(target: Target) -> Self {
        Self { target: Some(target), reflects: true, ..Self::default() }
    }
}

/// Compiles any number of shaders, on any number of threads at once. It keeps nothing between them.
#[derive(Clone, Debug)]
pub struct Compiler {
    options: Options,
}

/// One shader's translation.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// The object code, if there is a target.
    pub output: Option<Output<Code>>,
    /// The warnings.
    pub warnings: Log,
    /// What the shader declares, before any pass.
    pub reflection: Option<Reflection>,
    /// Where its inputs, outputs and uniforms went, if they had to be placed for the target.
    pub map: Option<ProgramMap>,
    /// The author's name and the hashed one, for each name that was hashed.
    pub hashed_names: NameMap,
    /// The register of each uniform and block, if the target is HLSL.
    #[cfg(feature = "hlsl")]
    pub registers: Option<hlsl::Interface>,
}

/// A program's translation.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The object code of each stage in the pipeline's order, if there is a target.
    pub outputs: Vec<(Stage, Output<Code>)>,
    /// The warnings of all the shaders.
    pub warnings: Log,
    /// What each shader declares, in the order in which they were given.
    pub reflections: Vec<Reflection>,
    /// How to feed the program.
    pub map: ProgramMap,
    /// The registers of each of `outputs`, if the target is HLSL.
    #[cfg(feature = "hlsl")]
    pub registers: Vec<hlsl::Interface>,
}

/// Why there is no translation.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// A shader is wrong. The log has its errors and warnings.
    #[error("{0}")]
    Rejected(Log),
    /// The shaders break these rules of linking.
    #[error("{}", .0.join("\n"))]
    Link(Vec<String>),
    /// The shaders are valid as far as is known, and cannot be translated.
    #[error(transparent)]
    Translation(#[from] Error),
}

impl From<LinkError> for Failure {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Link(errors) | LinkError::Validation(errors) => Self::Link(errors),
            LinkError::Translation(error) => Self::Translation(error),
        }
    }
}

impl From<glsl::Failure> for Failure {
    fn from(failure: glsl::Failure) -> Self {
        match failure {
            glsl::Failure::Rejected(log) => Self::Rejected(log),
            other => Self::Translation(other.into()),
        }
    }
}

impl Compiler {
    /// A compiler. Making one costs nothing.
    pub fn new(mut options: Options) -> Self {
        options.link.api = options.target.as_ref().and_then(Target::api).unwrap_or(options.link.api);
        Self { options }
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Compiles one shader, which is its strings one after another.
    ///
    /// For a target that runs on Vulkan, an OpenGL shader is linked as a separable program of one stage.
    pub fn compile(&self, stage: Stage, sources: &[Source]) -> Result<Compiled, Failure> {
        let (options, api) = (&self.options, self.options.target.as_ref().and_then(Target::api));
        // What is GLSL for either API means Vulkan's when it goes there, with its own bindings and clip space.
        let may_be_vulkan = options.spec.is_none() && api == Some(Api::Vulkan) && sources.iter().any(has_version);
        let mut shader = match may_be_vulkan.then(|| self.read(stage, sources, Some(Spec::Vulkan))) {
            Some(Ok(shader)) if has_locations(&shader.module) => shader,
            Some(Err(failure @ Failure::Translation(Error::Limit(_)))) => return Err(failure),
            _ => self.read(stage, sources, options.spec)?,
        };
        let is_described = matches!(options.target, Some(Target::Reflection));
        let mut compiled = Compiled {
            warnings: std::mem::take(&mut shader.warnings),
            reflection: (options.reflects || is_described).then(|| self.reflect(&shader)),
            ..Compiled::default()
        };
        let Some(target) = &options.target else { return Ok(compiled) };
        if let Some(reflection) = compiled.reflection.as_ref().filter(|_| is_described) {
            compiled.output = Some(crate::target::description(&shader.module, reflection.to_json()));
            return Ok(compiled);
        }
        let target = target.for_shaders([&shader], options.link.rewrites.hash_names.as_ref());
        let module = if api == Some(Api::Vulkan) && !self.is_ready(&shader) {
            let alone = link::Options { separable: true, ..options.link.clone() };
            let link::Program { mut stages, map } = link::link(vec![shader], &alone, &options.resources)?;
            compiled.hashed_names.clone_from(&map.hashed_names);
            compiled.map = Some(map);
            stages.remove(0).1
        } else {
            let rewritten = options.link.rewrites.apply_to_shader(&mut shader, &mut compiled.hashed_names)?;
            if let Some(uniform) =
                rewritten.gathered.iter().flat_map(|it| &it.uniforms).find(|it| it.initializer.is_some())
            {
                let name = shader.module.name_of(uniform.value);
                let message = format!("gathering `{name}` would lose its initializer: link, and take it from the map");
                return Err(Error::invalid(Place::Module, message).into());
            }
            shader.module
        };
        compiled.output = Some(match &*target {
            #[cfg(feature = "hlsl")]
            Target::Hlsl(options) => {
                let (output, registers) = hlsl::emit(module, options)?;
                compiled.registers = Some(registers);
                output.map(Code::Text)
            }
            target => target.emit(module)?,
        });
        Ok(compiled)
    }

    /// Compiles shaders, each a stage and its strings, and links them into a program.
    pub fn link(&self, shaders: &[(Stage, &[Source])]) -> Result<Linked, Failure> {
        let options = &self.options;
        let read_all =
            |spec| shaders.iter().map(|&(stage, sources)| self.read(stage, sources, spec)).collect::<Vec<_>>();
        let mut results = read_all(options.spec);
        // One shader's words can show the whole program's rules.
        let is_of = |spec| results.iter().flatten().any(|shader: &Shader| shader.dialect.spec == spec);
        if let Some(spec) = [Spec::Vulkan, Spec::Gles].into_iter().find(|&spec| is_of(spec))
            && !results.iter().all(|result| result.as_ref().is_ok_and(|shader| shader.dialect.spec == spec))
            && options.spec.is_none()
        {
            results = read_all(Some(spec));
        }
        let (mut compiled, mut log) = (Vec::new(), Log::default());
        for result in results {
            match result {
                Ok(mut shader) => {
                    log.0.append(&mut shader.warnings.0);
                    compiled.push(shader);
                }
                Err(Failure::Rejected(mut errors)) => log.0.append(&mut errors.0),
                Err(other) => return Err(other),
            }
        }
        if compiled.len() < shaders.len() {
            return Err(Failure::Rejected(log));
        }
        let reflections = compiled.iter().filter(|_| options.reflects).map(|shader| self.reflect(shader)).collect();
        let own_target = |stage| {
            let own = compiled.iter().filter(|shader| shader.stage == stage);
            Some(options.target.as_ref()?.for_shaders(own, options.link.rewrites.hash_names.as_ref()))
        };
        let targets: Vec<_> = Stage::ALL.iter().copied().map(own_target).collect();
        let link::Program { stages, map } = link::link(compiled, &options.link, &options.resources)?;
        let mut linked = Linked {
            outputs: Vec::new(),
            warnings: log,
            reflections,
            map,
            #[cfg(feature = "hlsl")]
            registers: Vec::new(),
        };
        #[cfg(feature = "hlsl")]
        if let Some(Target::Hlsl(options)) = &options.target {
            let (stages, modules): (Vec<_>, Vec<_>) = stages.into_iter().unzip();
            let linkages = hlsl::link(&modules, options.linkage.patch_size, options.shader_model)?;
            for ((stage, module), linkage) in stages.into_iter().zip(modules).zip(linkages) {
                let (output, registers) = hlsl::emit(module, &hlsl::Options { linkage, ..(**options).clone() })?;
                linked.outputs.push((stage, output.map(Code::Text)));
                linked.registers.push(registers);
            }
            return Ok(linked);
        }
        let emit = |(stage, module)| Some(targets[stage as usize].as_ref()?.emit(module).map(|output| (stage, output)));
        linked.outputs = stages.into_iter().filter_map(emit).collect::<Result<_, _>>()?;
        Ok(linked)
    }

    fn read(&self, stage: Stage, sources: &[Source], spec: Option<Spec>) -> Result<Shader, Failure> {
        let Options { resources, defines, includer, .. } = &self.options;
        let (resources, defines, includer) = (resources.clone(), defines.clone(), includer.clone());
        Ok(glsl::compile(sources, &glsl::Options { stage, spec, resources, defines, includer })?)
    }

    fn reflect(&self, shader: &Shader) -> Reflection {
        reflect_shader(shader, &self.options.resources, self.options.link.rewrites.hash_names.as_ref())
    }

    /// Whether it is Vulkan GLSL that says where everything is, so that the linker has nothing to add.
    fn is_ready(&self, shader: &Shader) -> bool {
        let (module, link) = (&shader.module, &self.options.link);
        let needs_binding = |space| matches!(space, Some(Space::Uniform | Space::Storage | Space::UniformConstant));
        shader.dialect.is_vulkan()
            && link.captured_varyings.is_empty()
            && !link.rewrites.emulate_draw_id
            && has_locations(module)
            && module.globals().all(|it| it.decorations.binding.is_some() || !needs_binding(module.space(it.value)))
    }
}

fn has_version(source: &Source) -> bool {
    let is_directive = |line: &[u8]| {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_start();
        line.strip_prefix(b"#").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"version"))
    };
    source.text.split(|&byte| byte == b'\n').any(is_directive)
}

/// Whether each input and output has a location or is built in, as Vulkan demands.
pub fn has_locations(module: &Module) -> bool {
    module.globals().filter(|global| module.space(global.value).is_some_and(Space::is_varying)).all(|global| {
        let members = module.types.members(module.types.innermost(module.pointee(global.value)));
        let mut all = members.iter().map(|member| &member.decorations).chain([&global.decorations]);
        all.any(|decorations| decorations.location.is_some() || decorations.built_in.is_some())
    })
}
