//! `PIPELINE` and `DERIVE_PIPELINE` blocks, and the shaders and vertex data in them.

use std::collections::BTreeMap;

use super::bindings::{DeclaredBinding, DeclaredColor};
use super::buffers::DeclaredBuffer;
use super::shader::STAGES;
use super::{ON_OFF, Parser, opencl, ray_tracing, state, types, unknown};
use crate::script::build::{DEFAULT_FRAMEBUFFER_SIZE, program_stage};
use crate::script::keywords::POLYGON_MODES;
use crate::script::tokens::Tokens;
use crate::script::tokens::flags;
use crate::script::{
    BufferId, GraphicsState, IndexKind, Indices, InputRate, Parsed, ProgramStage, Specialization, Stage, SubgroupSize,
    VertexInput, data, limits, require,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PipelineKind {
    Graphics,
    Compute,
}

/// A pipeline as its block describes it, before the sizes of its buffers are known.
#[derive(Clone)]
pub(super) struct DeclaredPipeline<'a> {
    pub name: &'a str,
    /// Where it is declared.
    pub place: Tokens<'a>,
    pub kind: PipelineKind,
    pub stages: Vec<ProgramStage>,
    /// By set and binding.
    pub bindings: BTreeMap<(u32, u32), DeclaredBinding<'a>>,
    pub push_constants: Option<BufferId>,
    pub framebuffer_size: [u32; 2],
    pub colors: Vec<DeclaredColor>,
    pub resolves: Vec<DeclaredBuffer>,
    pub depth_stencil: Option<DeclaredBuffer>,
    pub vertex_inputs: Vec<VertexInput>,
    pub indices: Option<Indices>,
    pub state: GraphicsState,
}

impl<'a> Parser<'a> {
    pub(super) fn pipeline(&mut self) -> Parsed {
        if self.tokens.accept("raytracing") {
            return Err(ray_tracing());
        }
        let kind = self.tokens.choice(&[("graphics", PipelineKind::Graphics), ("compute", PipelineKind::Compute)])?;
        let name = self.pipelines.fresh(&mut self.tokens)?;
        self.pipeline_body(DeclaredPipeline {
            name,
            place: self.tokens,
            kind,
            stages: Vec::new(),
            bindings: BTreeMap::new(),
            push_constants: None,
            framebuffer_size: DEFAULT_FRAMEBUFFER_SIZE,
            colors: Vec::new(),
            resolves: Vec::new(),
            depth_stencil: None,
            vertex_inputs: Vec::new(),
            indices: None,
            state: GraphicsState::default(),
        })
    }

    pub(super) fn derived_pipeline(&mut self) -> Parsed {
        let name = self.pipelines.fresh(&mut self.tokens)?;
        self.tokens.expect("FROM")?;
        let parent = self.pipelines.read(&mut self.tokens)?.clone();
        self.pipeline_body(DeclaredPipeline { name, place: self.tokens, ..parent })
    }

    fn pipeline_body(&mut self, mut pipeline: DeclaredPipeline<'a>) -> Parsed {
        self.tokens.end_of_line()?;
        while let Some(word) = self.tokens.next_in_block("PIPELINE")? {
            let (tokens, state) = (&mut self.tokens, &mut pipeline.state);
            match word {
                "ATTACH" => self.attach(&mut pipeline)?,
                "SHADER_PASSES" => self.passes(&mut pipeline)?,
                "SHADER_OPTIMIZATION" => self.optimizations(&mut pipeline)?,
                "SUBGROUP" => self.subgroup(&mut pipeline)?,
                "BIND" => self.bind(&mut pipeline)?,
                "VERTEX_DATA" => self.vertex_data(&mut pipeline)?,
                "INDEX_DATA" => pipeline.indices = Some(self.index_data()?),
                "FRAMEBUFFER_SIZE" => pipeline.framebuffer_size = [self.image_side()?, self.image_side()?],
                "VIEWPORT" => state.viewport = Some(state::viewport(tokens)?),
                "POLYGON_MODE" => state.polygon_mode = tokens.choice(POLYGON_MODES)?,
                "PATCH_CONTROL_POINTS" => state.patch_control_points = tokens.within("a number of points", 1, 64)?,
                "DEPTH" => state::depth(tokens, state)?,
                "STENCIL" => state::stencil(tokens, state)?,
                "BLEND" => state::blend(tokens, state)?,
                // Amber takes these for OpenCL C alone.
                "COMPILE_OPTIONS" | "SET" => return Err(opencl()),
                _ => return Err(unknown("PIPELINE command", word)),
            }
            self.tokens.end_of_line()?;
        }
        self.pipelines.add(pipeline.name, pipeline);
        Ok(())
    }

    fn attach(&mut self, pipeline: &mut DeclaredPipeline<'a>) -> Parsed {
        let tokens = &mut self.tokens;
        let &(shader, own_stage) = self.shaders.read(tokens)?;
        let stage = if tokens.accept("TYPE") { Some(tokens.choice(STAGES)?) } else { own_stage };
        let stage = stage.ok_or_else(|| "a multi shader needs a TYPE".to_owned())?;
        require!(
            (stage == Stage::Compute) == (pipeline.kind == PipelineKind::Compute),
            "compute pipelines take compute shaders, and graphics pipelines the others"
        );
        // A shader that replaces another keeps its entry point and specialization, as in Amber.
        let index = pipeline.stages.iter().position(|attached| attached.stage == stage).unwrap_or_else(|| {
            pipeline.stages.push(program_stage(stage, shader));
            pipeline.stages.len() - 1
        });
        let attached = &mut pipeline.stages[index];
        attached.shader = shader;
        while let Some(option) = tokens.next() {
            match option {
                "ENTRY_POINT" => attached.entry_point = tokens.word("the entry point's name")?.to_owned(),
                "SPECIALIZE" => {
                    let constant = specialization(tokens)?;
                    attached.specialization.retain(|earlier| earlier.id != constant.id);
                    attached.specialization.push(constant);
                    attached.specialization.sort_by_key(|constant| constant.id);
                }
                _ => return Err(unknown("ATTACH option", option)),
            }
        }
        Ok(())
    }

    /// Reads a shader's name, and finds the stages that it is attached to.
    fn attached<'p>(&mut self, pipeline: &'p mut DeclaredPipeline<'a>) -> Parsed<Vec<&'p mut ProgramStage>> {
        let &(shader, _) = self.shaders.read(&mut self.tokens)?;
        let stages: Vec<_> = pipeline.stages.iter_mut().filter(|stage| stage.shader == shader).collect();
        require!(!stages.is_empty(), "`{}` is not attached to this pipeline", self.builder.script[shader].name);
        Ok(stages)
    }

    fn optimizations(&mut self, pipeline: &mut DeclaredPipeline<'a>) -> Parsed {
        let stages = self.attached(pipeline)?;
        let mut flags = Vec::new();
        while let Some(word) = self.tokens.next_in_block("SHADER_OPTIMIZATION")? {
            // The optimizer's other short options name files, which a script must not reach.
            let pass = word.strip_prefix("--").unwrap_or(word);
            let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-=:".contains(&byte);
            let is_pass = pass.starts_with(|first: char| first.is_ascii_lowercase()) && pass.bytes().all(plain);
            require!(is_pass || matches!(word, "-O" | "-Os"), "`{word}` is not an optimization pass");
            flags.push(if is_pass { format!("--{pass}") } else { word.to_owned() });
        }
        for stage in stages {
            stage.optimizations.clone_from(&flags);
        }
        Ok(())
    }

    fn passes(&mut self, pipeline: &mut DeclaredPipeline<'a>) -> Parsed {
        let (stages, mut words) = (self.attached(pipeline)?, Vec::new());
        while let Some(word) = self.tokens.next_in_block("SHADER_PASSES")? {
            words.push(word);
        }
        stages.into_iter().for_each(|stage| stage.passes = flags(&words));
        Ok(())
    }

    fn subgroup(&mut self, pipeline: &mut DeclaredPipeline<'a>) -> Parsed {
        let stages = self.attached(pipeline)?;
        let mut control = stages[0].subgroup;
        while let Some(option) = self.tokens.next_in_block("SUBGROUP")? {
            let mut feature = "subgroupSizeControl";
            match option {
                "FULLY_POPULATED" => {
                    control.fully_populated = self.tokens.choice(ON_OFF)?;
                    feature = "computeFullSubgroups";
                }
                "VARYING_SIZE" => control.varying_size = self.tokens.choice(ON_OFF)?,
                "REQUIRED_SIZE" => {
                    control.required_size = Some(self.tokens.read("MIN, MAX or a power of two", subgroup_size)?)
                }
                _ => return Err(unknown("SUBGROUP option", option)),
            }
            self.builder.require_feature(&format!("SubgroupSizeControl.{feature}"))?;
        }
        require!(!control.varying_size || control.required_size.is_none(), "a REQUIRED_SIZE cannot vary");
        for stage in stages {
            stage.subgroup = control;
        }
        Ok(())
    }

    fn vertex_data(&mut self, pipeline: &mut DeclaredPipeline<'a>) -> Parsed {
        let tokens = &mut self.tokens;
        let id = self.buffers.read(tokens)?.id;
        let buffer = &self.builder.script[id];
        tokens.expect("LOCATION")?;
        let location = tokens.within("a location", 0, limits::SET_OR_LOCATION)?;
        require!(
            pipeline.vertex_inputs.iter().all(|input| input.location != location),
            "location {location} has vertex data already"
        );
        let (mut format, mut element_size) = (buffer.format, buffer.layout.stride);
        let (mut offset, mut stride, mut rate) = (0, None, InputRate::Vertex);
        while let Some(option) = tokens.next() {
            match option {
                "RATE" => rate = tokens.choice(&[("vertex", InputRate::Vertex), ("instance", InputRate::Instance)])?,
                "OFFSET" => offset = tokens.integer("an offset in bytes")?,
                "STRIDE" => stride = Some(tokens.within("a stride", 1, u32::MAX)?),
                "FORMAT" => {
                    let given = tokens.format()?;
                    (format, element_size) = (Some(given), data::texel_layout(given).stride);
                }
                _ => return Err(unknown("VERTEX_DATA option", option)),
            }
        }
        let format =
            format.ok_or_else(|| format!("the type of `{}` is not a vertex format, so give a FORMAT", buffer.name))?;
        let stride = stride.unwrap_or(element_size as u32);
        pipeline.vertex_inputs.push(VertexInput { location, buffer: id, format, offset, stride, rate });
        Ok(())
    }

    fn index_data(&mut self) -> Parsed<Indices> {
        let buffer = self.buffers.read(&mut self.tokens)?.id;
        let scalar = self.builder.script[buffer].layout.fields[0].scalar;
        let kinds = [IndexKind::U8, IndexKind::U16, IndexKind::U32];
        let kind = kinds.into_iter().find(|&kind| kind as usize == scalar.size() && !scalar.is_float());
        let kind = kind.ok_or_else(|| "indices must be integers of 8, 16 or 32 bits".to_owned())?;
        Ok(Indices { buffer, kind, vertex_offset: 0 })
    }
}

fn specialization(tokens: &mut Tokens<'_>) -> Parsed<Specialization> {
    let id = tokens.integer("a specialization constant's ID")?;
    tokens.expect("AS")?;
    let is_word = |numbers: &data::Numbers| numbers.rows == 1 && numbers.scalar.bits == 32;
    let scalar = tokens.read("int32, uint32 or float", |name| types::numbers(name).filter(is_word))?.scalar;
    Ok(Specialization { id, bits: scalar.encode(data::number(tokens.word("a value")?, scalar)?) as u32 })
}

fn subgroup_size(word: &str) -> Option<SubgroupSize> {
    match word {
        "MIN" => Some(SubgroupSize::Minimum),
        "MAX" => Some(SubgroupSize::Maximum),
        _ => word.parse().ok().filter(|size: &u32| size.is_power_of_two()).map(SubgroupSize::Exactly),
    }
}
