//! Compute and render pipelines.

use shaderproof_translator::back::wgsl::Varying;
use shaderproof_translator::ir::Scalar;
use wgpu::TextureFormatFeatureFlags as FormatFlags;

use super::bindings::BindGroups;
use super::geometry::{self, Attribute};
use super::gpu::Gpu;
use super::memory::Memory;
use super::{inexpressible, lacks, passthrough, requirements, state};
use crate::engine::{EngineError, RoutedShader, ShaderCode, WgpuModule};
use crate::format::{Format, Numeric};
use crate::script::{Graphics, Pipeline, PolygonMode, ProgramStage, Script, Stage, Topology};

/// One compiled stage of a program.
pub struct Shader<'a> {
    stage: wgpu::ShaderStages,
    source: &'a WgpuModule,
    entry_point: &'a str,
    module: wgpu::ShaderModule,
    overrides: Vec<(String, f64)>,
}

impl<'a> Shader<'a> {
    pub fn new(gpu: &Gpu, routed: &'a RoutedShader, attached: &ProgramStage) -> Result<Self, EngineError> {
        let ShaderCode::Wgpu(source) = &routed.code else {
            return Err(EngineError::Pipeline("the wgpu engine was given a shader that is not for it".to_owned()));
        };
        let stage = match routed.stage {
            Stage::Vertex => wgpu::ShaderStages::VERTEX,
            Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
            Stage::Compute => wgpu::ShaderStages::COMPUTE,
            other => return Err(inexpressible(format!("the {other:?} stage"))),
        };
        requirements::check_shader(gpu, &source.interface)?;
        let module = passthrough::load(gpu, source, &routed.entry_point)?;
        gpu.errors(EngineError::Compile)?;
        let value = |&(id, scalar): &(u32, Scalar)| {
            let bits = attached.specialization.iter().find(|given| given.id == id)?.bits;
            Some((id.to_string(), scalar.decode(u64::from(bits) & scalar.mask())))
        };
        let overrides = source.interface.overrides.iter().filter_map(value).collect();
        Ok(Self { stage, source, entry_point: &routed.entry_point, module, overrides })
    }

    fn constants(&self) -> Vec<(&str, f64)> {
        self.overrides.iter().map(|(id, value)| (id.as_str(), *value)).collect()
    }
}

fn options<'a>(constants: &'a [(&'a str, f64)]) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions { constants, zero_initialize_workgroup_memory: true }
}

/// A pipeline with all that is bound to it.
pub struct Prepared {
    pub kind: Kind,
    pub bindings: BindGroups,
    pub immediate_size: u32,
}

pub enum Kind {
    Compute(wgpu::ComputePipeline),
    Render(Render),
}

pub struct Render {
    pub pipeline: wgpu::RenderPipeline,
    pub attributes: Vec<Attribute>,
    pub stencil_reference: u32,
    pub discards_everything: bool,
    /// An attachment for a pipeline that WebGPU requires one of and the script gives none.
    pub spare_depth: Option<wgpu::Texture>,
}

impl Prepared {
    pub fn new(
        gpu: &Gpu,
        script: &Script,
        memory: &Memory<'_>,
        pipeline: &Pipeline,
        shaders: &[Shader<'_>],
    ) -> Result<Self, EngineError> {
        let stages: Vec<_> = shaders.iter().map(|shader| (shader.stage, shader.source)).collect();
        let bindings = BindGroups::new(gpu, script, memory, pipeline, &stages)?;
        let immediate_size = shaders.iter().map(|shader| shader.source.interface.immediate_size).max().unwrap_or(0);
        let immediate_size = immediate_size.next_multiple_of(wgpu::IMMEDIATE_DATA_ALIGNMENT);
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &bindings.layouts.iter().map(Option::as_ref).collect::<Vec<_>>(),
            immediate_size,
        });
        let kind = match (&pipeline.graphics, shaders) {
            (None, [compute]) => Kind::Compute(gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &compute.module,
                entry_point: Some(compute.entry_point),
                compilation_options: options(&compute.constants()),
                cache: None,
            })),
            (Some(graphics), [vertex, rest @ ..]) => {
                Kind::Render(RenderBuilder { gpu, script, memory, graphics }.build(&layout, vertex, rest.first())?)
            }
            _ => return Err(EngineError::Pipeline(format!("pipeline `{}` has no shader to run", pipeline.name))),
        };
        gpu.errors(EngineError::Pipeline)?;
        Ok(Self { kind, bindings, immediate_size })
    }
}

struct RenderBuilder<'a> {
    gpu: &'a Gpu,
    script: &'a Script,
    memory: &'a Memory<'a>,
    graphics: &'a Graphics,
}

impl RenderBuilder<'_> {
    fn build(
        &self,
        layout: &wgpu::PipelineLayout,
        vertex: &Shader<'_>,
        fragment: Option<&Shader<'_>>,
    ) -> Result<Render, EngineError> {
        let Self { gpu, graphics, .. } = *self;
        let framebuffer = &self.script[graphics.framebuffer];
        let topology = geometry::topology(graphics.topology)?;
        state::check(&graphics.state, topology)?;
        let has_points = graphics.topology == Topology::PointList || graphics.state.polygon_mode == PolygonMode::Point;
        if has_points && vertex.source.interface.drops_point_size {
            return Err(inexpressible("a point size other than 1"));
        }

        let locations = vertex.source.interface.outputs.iter().map(|output| u64::from(output.location) + 1).max();
        gpu.require_limit(
            "locations between stages",
            locations.unwrap_or(0),
            gpu.limits.max_inter_stage_shader_variables,
        )?;
        let attributes = self.attributes(&vertex.source.interface.inputs)?;
        let targets = self.targets(fragment.map_or(&[], |fragment| &fragment.source.interface.outputs))?;
        let needs_depth =
            framebuffer.colors.is_empty() || fragment.is_some_and(|fragment| fragment.source.interface.writes_depth);
        let spare_depth = (needs_depth && framebuffer.depth_stencil.is_none()).then(|| {
            let (size, usage) = ([framebuffer.width, framebuffer.height], wgpu::TextureUsages::RENDER_ATTACHMENT);
            gpu.flat_texture(size, framebuffer.samples, wgpu::TextureFormat::Depth32Float, usage)
        });
        let depth_stencil = match (framebuffer.depth_stencil, &spare_depth) {
            (Some(id), _) => Some(state::depth_stencil(&graphics.state, topology, self.memory.texture(id)?.format())?),
            (None, Some(spare)) => Some(state::depth_stencil(&Default::default(), topology, spare.format())?),
            (None, None) => None,
        };
        let (depth_stencil, stencil_reference) = depth_stencil.unzip();

        let fragment_constants = fragment.map(Shader::constants).unwrap_or_default();
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: &vertex.module,
                entry_point: Some(vertex.entry_point),
                compilation_options: options(&vertex.constants()),
                buffers: &attributes.iter().map(|attribute| Some(attribute.layout())).collect::<Vec<_>>(),
            },
            primitive: state::primitive(gpu, &graphics.state, topology)?,
            depth_stencil,
            multisample: wgpu::MultisampleState { count: framebuffer.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &fragment.map_or_else(|| gpu.shader("@fragment fn main() {}"), |shader| shader.module.clone()),
                entry_point: fragment.map(|fragment| fragment.entry_point),
                compilation_options: options(&fragment_constants),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        });
        let discards_everything = state::discards_everything(&graphics.state, topology);
        let stencil_reference = stencil_reference.unwrap_or(0);
        Ok(Render { pipeline, attributes, stencil_reference, discards_everything, spare_depth })
    }

    fn attributes(&self, inputs: &[Varying]) -> Result<Vec<Attribute>, EngineError> {
        self.gpu.require_limit("vertex buffers", inputs.len() as u64, self.gpu.limits.max_vertex_buffers)?;
        let attribute = |input: &Varying| {
            let location = input.location;
            match self.graphics.vertex_inputs.iter().find(|source| source.location == location) {
                None => Err(inexpressible(format!("a vertex input without data (location {location})"))),
                Some(source) if !agree(input, source.format) => {
                    Err(inexpressible(format!("vertex data of format {} read as another type", source.format)))
                }
                Some(&source) => Attribute::new(source),
            }
        };
        inputs.iter().map(attribute).collect()
    }

    fn targets(&self, outputs: &[Varying]) -> Result<Vec<Option<wgpu::ColorTargetState>>, EngineError> {
        let (state, limits) = (&self.graphics.state, &self.gpu.limits);
        let mut targets = Vec::new();
        for color in &self.script[self.graphics.framebuffer].colors {
            self.gpu.require_limit(
                "colour attachments",
                color.location.saturating_add(1),
                limits.max_color_attachments,
            )?;
            let mut target = wgpu::ColorTargetState::from(self.memory.texture(color.image)?.format());
            target.write_mask = wgpu::ColorWrites::empty();
            let output = outputs.iter().find(|output| output.location == color.location);
            if let (Some(output), Some(format)) = (output, self.script[color.image].format) {
                if !agree(output, format) {
                    return Err(inexpressible(format!("an attachment of format {format} written as another type")));
                }
                target.write_mask = wgpu::ColorWrites::from_bits_truncate(state.color_write_mask.into());
                target.blend = state::blend(state).filter(|_| output.ty.is_float());
                if target.blend.is_some()
                    && !self.gpu.format_features(target.format).flags.contains(FormatFlags::BLENDABLE)
                {
                    return Err(lacks(format!("blending in format {format}")));
                }
            }
            targets.resize(color.location as usize, None);
            targets.push(Some(target));
        }
        Ok(targets)
    }
}

/// Whether a format's components are of the varying's kind: floats, signed integers or unsigned integers.
fn agree(varying: &Varying, format: Format) -> bool {
    match format.numeric() {
        Numeric::Uint => varying.ty.is_integer() && !varying.ty.is_signed(),
        Numeric::Sint => varying.ty.is_signed(),
        _ => varying.ty.is_float(),
    }
}
