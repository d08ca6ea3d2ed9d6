//! From declared pipelines to the model's: attachments get their sizes, and then bindings their ranges.

use std::collections::{BTreeMap, HashSet};

use super::Parser;
use super::bindings::{DeclaredBinding, DeclaredColor};
use super::buffers::DeclaredBuffer;
use super::pipeline::{DeclaredPipeline, PipelineKind};
use crate::script::build::{ClearValues, DEFAULT_COLOR_FORMAT};
use crate::script::{
    Buffer, BufferId, ColorAttachment, Framebuffer, FramebufferId, Graphics, ImageShape, Indices, Parsed, Pipeline,
    Stage, Topology, Usage, require,
};

/// The buffer that a pipeline draws to when it binds no colour attachment.
const DEFAULT_COLOR: &str = "framebuffer";

/// A pipeline that commands can use. A draw still sets its topology, and perhaps its vertex inputs.
pub(super) struct ReadyPipeline {
    pub pipeline: Pipeline,
    pub indices: Option<Indices>,
    pub clear_values: ClearValues,
}

impl<'a> Parser<'a> {
    /// The pipelines, in the order of their declarations.
    pub(super) fn resolve_pipelines(&mut self) -> Parsed<Vec<ReadyPipeline>> {
        let mut declared = std::mem::take(&mut self.pipelines.items);
        let mut sized = HashSet::new();
        let mut framebuffers = Vec::new();
        for pipeline in &mut declared {
            self.tokens = pipeline.place;
            if pipeline.kind == PipelineKind::Graphics && pipeline.colors.is_empty() {
                pipeline.colors.push(DeclaredColor { location: 0, image: self.default_color()?, mip_level: 0 });
            }
            framebuffers.push(self.framebuffer(pipeline, &mut sized)?);
        }
        // Amber attaches the default buffer to compute pipelines too, and scripts rely on the size that it gets.
        if let (Ok(&image), Some(first)) = (self.buffers.get(DEFAULT_COLOR), declared.first())
            && self.builder.script[image.id].size == 0
        {
            self.builder.shape(image.id, image.shape(first.framebuffer_size[0], first.framebuffer_size[1]))?;
        }
        declared
            .into_iter()
            .zip(framebuffers)
            .map(|(pipeline, framebuffer)| self.ready(pipeline, framebuffer))
            .collect()
    }

    fn default_color(&mut self) -> Parsed<DeclaredBuffer> {
        if self.buffers.get(DEFAULT_COLOR).is_err() {
            let id = self.builder.texel_buffer(DEFAULT_COLOR, DEFAULT_COLOR_FORMAT);
            self.buffers.add(DEFAULT_COLOR, DeclaredBuffer::new(id));
        }
        let image = *self.buffers.get(DEFAULT_COLOR)?;
        self.builder.check_attachment(image.id, Usage::COLOR_ATTACHMENT)?;
        Ok(image)
    }

    /// Sizes a pipeline's attachments. `sized` holds those that earlier pipelines have sized.
    fn framebuffer(
        &mut self,
        pipeline: &DeclaredPipeline<'a>,
        sized: &mut HashSet<BufferId>,
    ) -> Parsed<Option<FramebufferId>> {
        let [width, height] = pipeline.framebuffer_size;
        let drawn = || {
            pipeline
                .colors
                .iter()
                .map(|color| (color.image, color.mip_level))
                .chain(pipeline.depth_stencil.map(|image| (image, 0)))
        };
        for (image, level) in drawn().chain(pipeline.resolves.iter().map(|&image| (image, 0))) {
            let buffer = &self.builder.script[image.id];
            let fits = buffer.image.is_some_and(|shape| shape.extent(level) == [width, height, 1]);
            let first = sized.insert(image.id);
            require!(fits || first, "`{}` is drawn to by pipelines with different FRAMEBUFFER_SIZEs", buffer.name);
            if !fits || first && level == 0 {
                self.builder.shape(image.id, image.shape(width << level, height << level))?;
            }
        }
        if pipeline.kind == PipelineKind::Compute {
            return Ok(None);
        }
        let samples = pipeline.colors[0].image.samples;
        require!(drawn().all(|(image, _)| image.samples == samples), "the attachments have different sample counts");
        let resolvable = if samples > 1 { pipeline.colors.len() } else { 0 };
        require!(
            pipeline.resolves.len() <= resolvable && pipeline.resolves.iter().all(|image| image.samples == 1),
            "each resolve target must have one sample, and follow from a multisampled colour attachment"
        );
        let attachment = |(index, color): (usize, &DeclaredColor)| ColorAttachment {
            layer: 0,
            location: color.location,
            image: color.image.id,
            mip_level: color.mip_level,
            resolve: pipeline.resolves.get(index).map(|image| image.id),
        };
        let mut colors: Vec<_> = pipeline.colors.iter().enumerate().map(attachment).collect();
        colors.sort_by_key(|color| color.location);
        let depth_stencil = pipeline.depth_stencil.map(|image| image.id);
        let drawn = Framebuffer { width, height, layers: 1, samples, colors, depth_stencil, inputs: Vec::new() };
        let inputs = self.input_attachments(pipeline, &drawn)?;
        sized.extend(inputs.iter().map(|&(_, image)| image));
        Ok(Some(self.builder.framebuffer(Framebuffer { inputs, ..drawn })))
    }

    /// Those of a pipeline that draws to `drawn`. One that has no size yet gets the framebuffer's.
    fn input_attachments(
        &mut self,
        pipeline: &DeclaredPipeline<'a>,
        drawn: &Framebuffer,
    ) -> Parsed<Vec<(u32, BufferId)>> {
        let mut inputs = BTreeMap::new();
        for (index, image) in pipeline.bindings.values().flat_map(DeclaredBinding::input_attachments) {
            if self.builder.script[image.id].size == 0 {
                self.builder.shape(image.id, image.shape(drawn.width, drawn.height))?;
            }
            let Buffer { name, image: shape, .. } = &self.builder.script[image.id];
            let wanted = ImageShape { samples: image.samples, ..ImageShape::flat(drawn.width, drawn.height) };
            require!(
                *shape == Some(wanted),
                "the input attachment `{name}` must be a 2D image of the FRAMEBUFFER_SIZE, with one level"
            );
            require!(
                drawn.attachments().all(|other| other.0 != image.id),
                "the pipeline draws to its input attachment `{name}`"
            );
            let is_apart = inputs.iter().all(|(&other, &id)| (other == index) == (id == image.id));
            require!(is_apart, "each input attachment needs one index of its own, and `{name}` cannot have {index}");
            inputs.insert(index, image.id);
        }
        Ok(Vec::from_iter(inputs))
    }

    fn ready(&mut self, declared: DeclaredPipeline<'a>, framebuffer: Option<FramebufferId>) -> Parsed<ReadyPipeline> {
        let bindings = declared.bindings.iter().map(|(&slot, binding)| self.resolve_binding(slot, binding));
        let bindings = bindings.collect::<Parsed<_>>()?;
        self.tokens = declared.place;
        let DeclaredPipeline { name, stages, push_constants, vertex_inputs, indices, state, .. } = declared;
        let (needed, kind) =
            if framebuffer.is_some() { (Stage::Vertex, "vertex") } else { (Stage::Compute, "compute") };
        require!(stages.iter().any(|attached| attached.stage == needed), "the pipeline `{name}` needs a {kind} shader");
        let vertex_buffers = vertex_inputs.iter().map(|input| input.buffer);
        for id in vertex_buffers.chain(indices.map(|indices| indices.buffer)).chain(push_constants) {
            self.builder.readable(id)?;
        }
        let graphics = framebuffer.map(|framebuffer| Graphics {
            further_viewports: Vec::new(),
            feedback: None,
            framebuffer,
            vertex_inputs,
            topology: Topology::TriangleStrip,
            state,
        });
        let program = self.builder.program(stages);
        let pipeline = Pipeline { name: name.to_owned(), program, bindings, push_constants, graphics };
        Ok(ReadyPipeline { pipeline, indices, clear_values: ClearValues::default() })
    }
}
