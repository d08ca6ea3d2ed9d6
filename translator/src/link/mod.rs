//! Links OpenGL's shaders into a program: joins those of one stage, checks the stages against each other, and assigns
//! locations and bindings, all in the IR. `docs/linking.md` has the rules.

mod atomic_counters;
mod conventions;
mod descriptors;
mod feedback;
mod fixed_function;
mod from_spirv;
mod grid;
mod import;
mod join;
mod leaves;
mod locations;
mod map;
mod matching;
mod options;
mod packing;
mod stages;
mod uniforms;
mod unit;
mod varyings;

use std::collections::BTreeMap;
use std::fmt;

pub use self::map::{
    DefaultBlock, Descriptor, DriverUniform, Element, FORMAT_VERSION, FeedbackBuffer, Field, Located, ProgramMap,
    Shape, Subroutine, Uniform, Varying,
};
pub use self::options::{Api, BoundLocation, DepthMode, FirstRow, Options, State};
use self::packing::Sides;
use self::unit::noun;
use self::varyings::Boundary;
use crate::front::glsl::{Resource, Resources, Shader};
use crate::ir::{BuiltIn, Module, Space, Stage, Value, verify};
use crate::passes::prune::prune_functions;
use crate::passes::rectangles::lower_rectangles;

/// A linked program.
#[derive(Clone, Debug)]
pub struct Program {
    /// One module for each stage, in the pipeline's order. Each has one entry point.
    pub stages: Vec<(Stage, Module)>,
    /// How to feed it.
    pub map: ProgramMap,
}

/// Why there is no program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The shaders break these rules of linking, so `glLinkProgram` would fail.
    #[error("{}", .0.join("\n"))]
    Link(Vec<String>),
    /// Each program links, and they do not fit together, so `glValidateProgramPipeline` would fail.
    #[error("{}", .0.join("\n"))]
    Validation(Vec<String>),
    /// The program is valid, and cannot be translated.
    #[error(transparent)]
    Translation(#[from] crate::Error),
}

/// One program of a pipeline.
#[derive(Clone, Debug)]
pub struct Separable {
    /// Its shaders.
    pub shaders: Vec<Shader>,
    /// The stages that the pipeline takes from it, as `glUseProgramStages` gives them.
    pub active_stages: Vec<Stage>,
}

type Outcome<T> = Result<T, LinkError>;

/// Links shaders, in any order and any number to a stage, as `glLinkProgram` does.
pub fn link(shaders: Vec<Shader>, options: &Options, resources: &Resources) -> Result<Program, LinkError> {
    let mut linker = Linker::new(options, resources, options.separable);
    let stages = linker.program(shaders, 0)?;
    linker.pipeline(stages.into_iter().map(|shader| (shader, 0)).collect())
}

/// Links separable programs, and then fits their active stages together, as Vulkan needs them.
pub fn link_pipeline(programs: Vec<Separable>, options: &Options, resources: &Resources) -> Result<Program, LinkError> {
    let mut linker = Linker::new(options, resources, true);
    let mut stages = Vec::new();
    let mut is_partly_active = false;
    for (Separable { shaders, active_stages }, index) in programs.into_iter().zip(0..) {
        let own = linker.program(shaders, index)?;
        // What is wrong inside a program is found first, so that all that is left belongs to the pipeline.
        let alone = Options { api: Api::OpenGl, captured_varyings: Vec::new(), ..options.clone() };
        Linker::new(&alone, resources, true).pipeline(own.iter().map(|shader| (shader.clone(), index)).collect())?;
        let active = own.iter().filter(|shader| active_stages.contains(&shader.stage)).count();
        is_partly_active |= (1..own.len()).contains(&active);
        stages.extend(own.into_iter().filter(|it| active_stages.contains(&it.stage)).map(|shader| (shader, index)));
    }
    stages.sort_by_key(|(shader, _)| shader.stage);
    linker.check_pipeline(&stages, is_partly_active);
    linker.is_separable = false;
    linker.verdict().and_then(|()| linker.pipeline(stages)).map_err(|error| match error {
        LinkError::Link(errors) => LinkError::Validation(errors),
        other => other,
    })
}

/// What is known so far about the program.
struct Linker<'a> {
    options: &'a Options,
    resources: &'a Resources,
    is_separable: bool,
    errors: Vec<String>,
    map: ProgramMap,
    /// The outputs that transform feedback records.
    captured: Vec<(Stage, Value)>,
    /// The blocks that a stage declares, that OpenGL counts as active, and that the stage does not use.
    unused_blocks: Vec<Descriptor>,
    /// The first free binding of each set.
    next_bindings: BTreeMap<u32, u32>,
}

impl<'a> Linker<'a> {
    fn new(options: &'a Options, resources: &'a Resources, is_separable: bool) -> Self {
        let map = ProgramMap { format_version: FORMAT_VERSION, ..ProgramMap::default() };
        let (errors, captured, unused_blocks, next_bindings) = Default::default();
        Self { options, resources, is_separable, errors, map, captured, unused_blocks, next_bindings }
    }

    fn error(&mut self, message: impl fmt::Display) {
        self.errors.push(message.to_string());
    }

    /// Stops if there are errors, since the next step relies on what they break.
    fn verdict(&mut self) -> Outcome<()> {
        if self.errors.is_empty() { Ok(()) } else { Err(LinkError::Link(std::mem::take(&mut self.errors))) }
    }

    fn limit(&self, resource: Resource) -> u32 {
        self.resources[resource].max(0).unsigned_abs()
    }

    fn check_limit(&mut self, stage: Stage, what: &str, count: u64, resource: Resource) {
        let limit = self.limit(resource);
        if count > limit.into() {
            self.error(format_args!("the {} shader uses {count} {what}, and {resource} is {limit}", noun(stage)));
        }
    }

    /// Whether a shader was written for OpenGL and will run on Vulkan.
    fn converts(&self, shader: &Shader) -> bool {
        self.options.api == Api::Vulkan && !shader.dialect.is_vulkan()
    }

    /// One shader for each stage of a program, in the pipeline's order, that agree on their uniforms.
    fn program(&mut self, mut shaders: Vec<Shader>, index: usize) -> Outcome<Vec<Shader>> {
        self.check_stages(&shaders, self.is_separable);
        self.verdict()?;
        shaders.iter_mut().for_each(|shader| self.options.rewrites.prepare(shader));
        let mut stages = Vec::new();
        for &stage in Stage::ALL {
            let own: Vec<_> = shaders.extract_if(.., |shader| shader.stage == stage).collect();
            if !own.is_empty() {
                stages.push(self.join(own)?);
            }
        }
        stages.windows(2).for_each(|pair| self.check_built_ins(&pair[0], &pair[1]));
        self.verdict()?;
        self.map.subroutines.extend(stages.iter().flat_map(Shader::subroutines));
        stages.iter_mut().for_each(|shader| prune_functions(&mut shader.module));
        if !stages[0].dialect.is_vulkan() {
            self.share_uniforms(&mut stages);
            self.check_uniform_limits(&stages);
            self.verdict()?;
            self.locate_uniforms(&stages, index)?;
        }
        Ok(stages)
    }

    /// Fits stages together. Each comes with the position of its program.
    fn pipeline(mut self, stages: Vec<(Shader, usize)>) -> Outcome<Program> {
        let (mut shaders, mut programs): (Vec<_>, Vec<_>) = stages.into_iter().unzip();
        let is_rasterized =
            |it: &Shader| matches!(it.stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry);
        let last = shaders.iter().rposition(|it| it.stage < Stage::Fragment).filter(|&it| is_rasterized(&shaders[it]));
        if last.is_none() && !self.options.captured_varyings.is_empty() {
            self.error("transform feedback needs a vertex, tessellation evaluation or geometry shader");
        }
        for (index, shader) in shaders.iter_mut().enumerate() {
            self.rewrite_stage(shader, last == Some(index))?;
        }
        for index in 0..=shaders.len() {
            let (before, after) = shaders.split_at_mut(index);
            let producer = before.last_mut().filter(|it| it.stage < Stage::Fragment);
            let consumer = after.first_mut().filter(|it| !matches!(it.stage, Stage::Vertex | Stage::Compute));
            let is_inside = index > 0 && programs.get(index).is_none_or(|&it| it == programs[index - 1]);
            self.connect(
                Sides { producer, consumer },
                if is_inside { Boundary::InProgram } else { Boundary::BetweenPrograms },
            )?;
        }
        if let [vertex, evaluation, ..] = &shaders[..]
            && (vertex.stage, evaluation.stage) == (Stage::Vertex, Stage::TessellationEvaluation)
            && self.converts(evaluation)
        {
            shaders.insert(1, self.pass_patches_on(evaluation));
            programs.insert(1, programs[1]);
        }
        shaders.iter().filter(|shader| shader.dialect.is_vulkan()).for_each(|shader| self.reserve_bindings(shader));
        let mut stages = Vec::with_capacity(shaders.len());
        for (mut shader, program) in shaders.into_iter().zip(programs) {
            self.bind_resources(&mut shader, program)?;
            if self.converts(&shader) {
                lower_rectangles(&mut shader.module)?;
                shader.module.source.is_opengl = false;
            }
            self.options.rewrites.rewrite_names(&mut shader.module, &mut self.map.hashed_names)?;
            verify(&shader.module)?;
            stages.push((shader.stage, shader.module));
        }
        self.list_unused_blocks();
        Ok(Program { stages, map: self.map })
    }

    /// All that needs no other stage. `is_last` says that the rasterizer takes the stage's outputs.
    fn rewrite_stage(&mut self, shader: &mut Shader, is_last: bool) -> Outcome<()> {
        let converts = self.converts(shader);
        let known = shader.module.value_count();
        self.options.rewrites.rewrite_shader_code(shader)?;
        shader.adopt_varyings(known);
        remove_unused_built_ins(shader);
        if converts {
            self.emulate_fixed_function(shader, is_last)?;
        }
        match shader.stage {
            Stage::Vertex => self.locate_attributes(shader)?,
            Stage::Fragment => self.locate_outputs(shader)?,
            _ => {}
        }
        let known = shader.module.value_count();
        if is_last || shader.stage == Stage::Fragment {
            self.options.rewrites.rewrite_colors(&mut shader.module)?;
        }
        shader.adopt_varyings(known);
        // Each of the next three adds code at the end, which must see the position before the following one does.
        if is_last {
            self.capture(shader)?;
        }
        if converts {
            if is_last {
                self.clip_by_planes(shader)?;
            }
            self.adopt_conventions(shader, is_last)?;
            Self::fetch_framebuffer(shader)?;
        }
        Ok(())
    }
}

/// A built-in that is only declared would still need its device feature, and a distance would still clip.
fn remove_unused_built_ins(shader: &mut Shader) {
    let live = shader.live_variables();
    let is_unused = |it: &unit::Declaration| {
        // To mention a sample's number or position at all is to ask for shading at each sample.
        let stays = match it.decorations.built_in {
            Some(BuiltIn::SampleId | BuiltIn::SamplePosition) => it.variable.is_used,
            // OpenGL counts these among the active attributes.
            Some(BuiltIn::VertexId | BuiltIn::InstanceId) => it.variable.is_used,
            Some(BuiltIn::Position) => it.space == Space::Output,
            _ => it.decorations.offset.is_some(),
        };
        it.variable.is_built_in && it.space.is_varying() && !live[it.value] && !stays
    };
    let unused: Vec<_> = shader.declarations().filter(is_unused).map(|it| it.value).collect();
    shader.module.remove_globals(unused);
}
