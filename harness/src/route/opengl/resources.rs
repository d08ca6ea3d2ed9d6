//! The buffers and textures of a linked program, which hold what OpenGL keeps as uniforms and texture units.

use std::collections::HashMap;

use shaderproof_translator::back::Slot;
use shaderproof_translator::ir::{self, Image, Scalar};
use shaderproof_translator::link::{self, DriverUniform, Field, ProgramMap};
use shaderproof_translator::reflect::ResourceKind;

use super::not_implemented;
use crate::format::Format;
use crate::outcome::{Step, Stop};
use crate::script::build::Builder;
use crate::script::opengl::{Component, Value};
use crate::script::{Binding, BufferId, Descriptor, DescriptorKind, Dimension, ImageShape, Sampler, SamplerId};

/// What OpenGL samples from a unit without a texture.
const INCOMPLETE_TEXTURE: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[derive(Default)]
pub(super) struct Resources<'a> {
    blocks: Vec<Block<'a>>,
    samplers: Vec<SamplerUniform<'a>>,
    /// The colour of each texture unit that has a texture.
    units: HashMap<u32, [f32; 4]>,
}

struct Block<'a> {
    buffer: BufferId,
    fields: &'a [Field],
    contents: Vec<u8>,
}

/// A sampler, with an image of one texel that takes the colour of its unit.
struct SamplerUniform<'a> {
    name: &'a str,
    unit: u32,
    image: BufferId,
}

impl<'a> Resources<'a> {
    /// Makes all that `map` lists, for a window of `height`, and gives a pipeline's bindings for it.
    pub fn new(builder: &mut Builder, map: &'a ProgramMap, height: u32) -> Result<(Self, Vec<Binding>), Stop> {
        let (mut resources, mut bindings) = (Self::default(), Vec::new());
        let mut bind = |Slot { set, binding }, kind, elements| bindings.push(Binding { set, binding, kind, elements });
        for block in &map.default_blocks {
            let mut contents = block.initial_contents();
            for field in block.fields.iter().filter(|field| field.driver == Some(DriverUniform::FramebufferHeight)) {
                field.write(&mut contents, 0, [(height as f32).to_bits().into()]);
            }
            let element = resources.block(builder, &format!("{} uniforms", block.stage), &block.fields, contents);
            bind(block.slot, DescriptorKind::UniformBuffer, vec![element]);
        }
        for descriptor in &map.descriptors {
            let kind = match descriptor.kind {
                ResourceKind::UniformBuffer => DescriptorKind::UniformBuffer,
                ResourceKind::StorageBuffer | ResourceKind::AtomicCounter => DescriptorKind::StorageBuffer,
                ResourceKind::CombinedImageSampler => DescriptorKind::CombinedImageSampler,
                _ => return Err(unbindable()),
            };
            let element = |element: &'a link::Element| match descriptor.image {
                Some(image) => resources.sampler(builder, element, image),
                None => {
                    let contents = vec![0; descriptor.size.unwrap_or(0).next_multiple_of(16) as usize];
                    Ok(resources.block(builder, &element.name, &descriptor.fields, contents))
                }
            };
            bind(descriptor.slot, kind, descriptor.elements.iter().map(element).collect::<Result<_, _>>()?);
        }
        bindings.sort_by_key(|binding| (binding.set, binding.binding));
        Ok((resources, bindings))
    }

    fn block(&mut self, builder: &mut Builder, name: &str, fields: &'a [Field], contents: Vec<u8>) -> Descriptor {
        let buffer = builder.texel_buffer(name, Format::R32_UINT);
        builder.script.buffers[buffer.0].size = contents.len();
        let descriptor = Descriptor::Buffer { buffer, offset: 0, size: contents.len() as u64, dynamic_offset: 0 };
        self.blocks.push(Block { buffer, fields, contents });
        descriptor
    }

    fn sampler(&mut self, builder: &mut Builder, element: &'a link::Element, image: Image) -> Result<Descriptor, Stop> {
        let dimension = match image.dimension {
            _ if image.arrayed || image.multisampled || image.depth || image.texel != Scalar::F32 => None,
            ir::Dimension::D1 => Some(Dimension::One),
            ir::Dimension::D2 => Some(Dimension::Two),
            ir::Dimension::D3 => Some(Dimension::Three),
            _ => None,
        };
        let shape = ImageShape { dimension: dimension.ok_or_else(unbindable)?, ..ImageShape::flat(1, 1) };
        let image = builder.blank_image(&element.name, Format::R8G8B8A8_UNORM, shape);
        builder.script.samplers = vec![Sampler::default()];
        self.samplers.push(SamplerUniform { name: &element.name, unit: element.unit, image });
        Ok(Descriptor::Image { image, base_mip_level: 0, sampler: Some(SamplerId(0)) })
    }

    /// Sets a uniform, an element of one or a member of a block. As in OpenGL, one that is not active is ignored.
    pub fn set_uniform(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let mismatch = || format!("the value for the uniform {name} is not of its type");
        let names_first = |known: &str| known.strip_prefix(name).is_some_and(|rest| ["", "[0]"].contains(&rest));
        for sampler in self.samplers.iter_mut().filter(|sampler| names_first(sampler.name)) {
            let [Component::Int(unit)] = value.components[..] else { return Err(mismatch()) };
            sampler.unit = unit.cast_unsigned();
        }
        for Block { fields, contents, .. } in &mut self.blocks {
            for (field, element) in fields.iter().filter_map(|field| Some((field, element(field, name)?))) {
                let shape = (value.shape.columns.into(), value.shape.rows.into());
                let bits = value.components.iter().map(|&component| stored(component, field.shape.scalar));
                let bits =
                    bits.collect::<Option<Vec<_>>>().filter(|_| shape == (field.shape.columns, field.shape.rows));
                field.write(contents, element, bits.ok_or_else(mismatch)?);
            }
        }
        Ok(())
    }

    pub fn set_texture(&mut self, unit: u32, color: [f32; 4]) {
        self.units.insert(unit, color);
    }

    /// What each buffer and image must hold for the next draw.
    pub fn writes(&self) -> Vec<(BufferId, Vec<u8>)> {
        let texel = |sampler: &SamplerUniform<'_>| {
            let color = self.units.get(&sampler.unit).unwrap_or(&INCOMPLETE_TEXTURE);
            (sampler.image, color.map(|channel| (channel * 255.0).round() as u8).to_vec())
        };
        let blocks = self.blocks.iter().map(|block| (block.buffer, block.contents.clone()));
        blocks.chain(self.samplers.iter().map(texel)).collect()
    }
}

fn unbindable() -> Stop {
    not_implemented(Step::Pipeline, "images, and textures other than plain float ones, in an OpenGL-style draw")
}

/// The element of `field` that `name` means, if it means one.
fn element(field: &Field, name: &str) -> Option<u32> {
    match name.strip_prefix(field.name.as_str())? {
        "" => Some(0),
        index => index.strip_prefix('[')?.strip_suffix(']')?.parse().ok().filter(|_| field.shape.length.is_some()),
    }
}

/// The bits of `component` in a uniform of `scalar`, if `glUniform` would take it.
fn stored(component: Component, scalar: Scalar) -> Option<u64> {
    Some(match (component, scalar) {
        (_, Scalar::Bool) => (component.to_f32() != 0.0).into(),
        (Component::Float(value), Scalar::F32) => value.to_bits().into(),
        (Component::Int(value), Scalar::I32) => value.cast_unsigned().into(),
        (Component::Bool(value), Scalar::I32) => value.into(),
        (Component::Uint(value), Scalar::U32) => value.into(),
        _ => return None,
    })
}
