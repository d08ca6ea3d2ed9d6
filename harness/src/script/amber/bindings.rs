//! `BIND`.

use super::buffers::DeclaredBuffer;
use super::pipeline::{DeclaredPipeline, PipelineKind};
use super::{Parser, opencl, ray_tracing};
use crate::script::tokens::{Tokens, expected};
use crate::script::{Binding, Descriptor, DescriptorKind, Parsed, SamplerId, Usage, limits, require};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Color,
    DepthStencil,
    Resolve,
    PushConstant,
    Descriptor(DescriptorKind),
}

pub(super) const ROLES: &[(&str, Role)] = &[
    ("color", Role::Color),
    ("depth_stencil", Role::DepthStencil),
    ("resolve", Role::Resolve),
    ("push_constant", Role::PushConstant),
    ("uniform", Role::Descriptor(DescriptorKind::UniformBuffer)),
    ("storage", Role::Descriptor(DescriptorKind::StorageBuffer)),
    ("uniform_dynamic", Role::Descriptor(DescriptorKind::UniformBufferDynamic)),
    ("storage_dynamic", Role::Descriptor(DescriptorKind::StorageBufferDynamic)),
    ("uniform_texel_buffer", Role::Descriptor(DescriptorKind::UniformTexelBuffer)),
    ("storage_texel_buffer", Role::Descriptor(DescriptorKind::StorageTexelBuffer)),
    ("sampled_image", Role::Descriptor(DescriptorKind::SampledImage)),
    ("storage_image", Role::Descriptor(DescriptorKind::StorageImage)),
    ("combined_image_sampler", Role::Descriptor(DescriptorKind::CombinedImageSampler)),
    ("input_attachment", Role::Descriptor(DescriptorKind::InputAttachment)),
];

#[derive(Clone, Copy)]
pub(super) struct DeclaredColor {
    pub location: u32,
    pub image: DeclaredBuffer,
    pub mip_level: u32,
}

#[derive(Clone)]
pub(super) struct DeclaredBinding<'a> {
    place: Tokens<'a>,
    kind: DescriptorKind,
    elements: Vec<Element>,
    /// For input attachments, the index of the first.
    first_index: Option<u32>,
}

impl DeclaredBinding<'_> {
    /// The input attachments that it binds, each with its index.
    pub fn input_attachments(&self) -> impl Iterator<Item = (u32, DeclaredBuffer)> {
        let indices = self.first_index.into_iter().flat_map(|first| first..);
        indices.zip(&self.elements).filter_map(|(index, element)| match element {
            Element::Buffer(element) => Some((index, element.buffer)),
            Element::Sampler(_) => None,
        })
    }
}

/// A descriptor whose buffer may not have its size yet.
#[derive(Clone, Copy)]
enum Element {
    Sampler(SamplerId),
    Buffer(BufferElement),
}

#[derive(Clone, Copy)]
struct BufferElement {
    buffer: DeclaredBuffer,
    sampler: Option<SamplerId>,
    base_mip_level: u32,
    dynamic_offset: u32,
    offset: u64,
    range: Option<u64>,
}

impl<'a> Parser<'a> {
    pub(super) fn bind(&mut self, pipeline: &mut DeclaredPipeline<'a>) -> Parsed {
        let object = self.tokens.next();
        let is_array = matches!(object, Some("BUFFER_ARRAY" | "SAMPLER_ARRAY"));
        let mut names = vec![self.tokens.word("a name")?];
        while let Some(name) = self.tokens.peek().filter(|word| is_array && !matches!(*word, "AS" | "DESCRIPTOR_SET")) {
            self.tokens.next();
            names.push(name);
        }
        match object {
            Some("BUFFER" | "BUFFER_ARRAY") => {
                let buffers = names.iter().map(|name| self.buffers.get(name).copied()).collect::<Parsed<Vec<_>>>()?;
                self.bind_buffers(pipeline, &buffers)
            }
            Some("SAMPLER" | "SAMPLER_ARRAY") => {
                let samplers = names.iter().map(|name| self.samplers.get(name).copied().map(Element::Sampler));
                let elements = samplers.collect::<Parsed<_>>()?;
                let slot = self.slot()?;
                let kind = DescriptorKind::Sampler;
                pipeline
                    .bindings
                    .insert(slot, DeclaredBinding { place: self.tokens, kind, elements, first_index: None });
                Ok(())
            }
            Some("ACCELERATION_STRUCTURE") => Err(ray_tracing()),
            other => Err(expected("BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY", other)),
        }
    }

    /// Reads a descriptor set and binding.
    fn slot(&mut self) -> Parsed<(u32, u32)> {
        if self.tokens.accept("KERNEL") {
            return Err(opencl());
        }
        self.tokens.expect("DESCRIPTOR_SET")?;
        let set = self.tokens.within("a descriptor set", 0, limits::SET_OR_LOCATION)?;
        self.tokens.expect("BINDING")?;
        Ok((set, self.tokens.within("a binding", 0, limits::BINDING)?))
    }

    fn bind_buffers(&mut self, pipeline: &mut DeclaredPipeline<'a>, buffers: &[DeclaredBuffer]) -> Parsed {
        self.tokens.expect("AS")?;
        match (self.tokens.choice(ROLES)?, buffers) {
            (Role::Descriptor(kind), _) => self.bind_descriptors(pipeline, kind, buffers)?,
            (Role::Color, &[image]) => {
                self.builder.check_attachment(image.id, Usage::COLOR_ATTACHMENT)?;
                self.tokens.expect("LOCATION")?;
                let location = self.tokens.within("a location", 0, limits::SET_OR_LOCATION)?;
                let mip_level = self.base_mip_level(buffers)?;
                let free = pipeline.colors.iter().all(|color| color.location != location && color.image.id != image.id);
                require!(free, "this pipeline draws to that location or that buffer already");
                pipeline.colors.push(DeclaredColor { location, image, mip_level });
            }
            (Role::Resolve, &[image]) => {
                self.builder.check_attachment(image.id, Usage::COLOR_ATTACHMENT)?;
                pipeline.resolves.push(image);
            }
            (Role::DepthStencil, &[image]) => {
                self.builder.check_attachment(image.id, Usage::DEPTH_STENCIL_ATTACHMENT)?;
                pipeline.depth_stencil = Some(image);
            }
            (Role::PushConstant, &[buffer]) => pipeline.push_constants = Some(buffer.id),
            _ => return Err("only descriptors can be bound as an array".to_owned().into()),
        }
        Ok(())
    }

    fn base_mip_level(&mut self, images: &[DeclaredBuffer]) -> Parsed<u32> {
        let levels = images.iter().map(|image| image.mip_levels).min().unwrap_or(1);
        if self.tokens.accept("BASE_MIP_LEVEL") { self.tokens.within("a mip level", 0, levels - 1) } else { Ok(0) }
    }

    fn bind_descriptors(
        &mut self,
        pipeline: &mut DeclaredPipeline<'a>,
        kind: DescriptorKind,
        buffers: &[DeclaredBuffer],
    ) -> Parsed {
        let mut sampler = None;
        if kind == DescriptorKind::CombinedImageSampler {
            self.tokens.expect("SAMPLER")?;
            sampler = Some(*self.samplers.read(&mut self.tokens)?);
        }
        let mut first_index = None;
        if kind == DescriptorKind::InputAttachment {
            require!(pipeline.kind == PipelineKind::Graphics, "only a graphics pipeline has input attachments");
            self.tokens.expect("INDEX")?;
            first_index = Some(self.tokens.within("an input attachment index", 0, limits::SET_OR_LOCATION)?);
        }
        let slot = self.slot()?;
        let base_mip_level = if Usage::IMAGE.contains(kind.usage()) { self.base_mip_level(buffers)? } else { 0 };
        let element =
            |&buffer| BufferElement { buffer, sampler, base_mip_level, dynamic_offset: 0, offset: 0, range: None };
        let mut elements: Vec<_> = buffers.iter().map(element).collect();
        if kind.usage().intersects(Usage::UNIFORM | Usage::STORAGE) {
            buffer_ranges(&mut self.tokens, kind, &mut elements)?;
        } else {
            buffers.iter().try_for_each(|buffer| self.builder.pack_texels(buffer.id).map(drop))?;
        }
        let elements = elements.into_iter().map(Element::Buffer).collect();
        pipeline.bindings.insert(slot, DeclaredBinding { place: self.tokens, kind, elements, first_index });
        Ok(())
    }

    /// Completes a binding, once every buffer has its size.
    pub(super) fn resolve_binding(
        &mut self,
        (set, binding): (u32, u32),
        declared: &DeclaredBinding<'a>,
    ) -> Parsed<Binding> {
        self.tokens = declared.place;
        let elements = declared.elements.iter().map(|element| match *element {
            Element::Sampler(sampler) => Ok(Descriptor::Sampler(sampler)),
            Element::Buffer(element) => self.descriptor(declared.kind.usage(), element),
        });
        Ok(Binding { set, binding, kind: declared.kind, elements: elements.collect::<Parsed<_>>()? })
    }

    fn descriptor(&mut self, usage: Usage, element: BufferElement) -> Parsed<Descriptor> {
        let BufferElement { buffer: DeclaredBuffer { id, .. }, sampler, base_mip_level, .. } = element;
        let buffer = &self.builder.script[id];
        require!(buffer.size > 0, "`{}` has no size: give it one, or draw to it in some pipeline", buffer.name);
        if usage.intersects(Usage::LINEAR) {
            self.builder.readable(id)?;
        }
        if usage.intersects(Usage::UNIFORM | Usage::STORAGE) {
            return self.builder.buffer_descriptor(id, element.offset, element.dynamic_offset, element.range);
        }
        if !Usage::IMAGE.contains(usage) {
            return Ok(Descriptor::TexelBuffer(id));
        }
        if buffer.image.is_none() {
            require!(buffer.size == buffer.layout.stride, "`{}` needs a WIDTH and HEIGHT to be an image", buffer.name);
            self.builder.shape(id, element.buffer.shape(1, 1))?;
        }
        Ok(Descriptor::Image { image: id, base_mip_level, sampler })
    }
}

/// Reads the offsets and ranges of buffer descriptors, each a list with a value for every element.
fn buffer_ranges(tokens: &mut Tokens<'_>, kind: DescriptorKind, elements: &mut [BufferElement]) -> Parsed {
    if matches!(kind, DescriptorKind::UniformBufferDynamic | DescriptorKind::StorageBufferDynamic) {
        tokens.expect("OFFSET")?;
        for element in &mut *elements {
            element.dynamic_offset = tokens.integer("an offset for each buffer")?;
        }
    }
    if tokens.accept("DESCRIPTOR_OFFSET") {
        for element in &mut *elements {
            element.offset = tokens.integer("an offset for each buffer")?;
        }
    }
    if tokens.accept("DESCRIPTOR_RANGE") {
        for element in elements {
            // All ones is `VK_WHOLE_SIZE`.
            let whole = tokens.accept("-1");
            let range = if whole { u64::MAX } else { tokens.integer("a range for each buffer")? };
            element.range = (range != u64::MAX).then_some(range);
        }
    }
    Ok(())
}
