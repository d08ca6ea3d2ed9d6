//! A pipeline's descriptors, from the linker's map and what OpenGL's binding points hold.

use shaderproof_translator::back::Slot;
use shaderproof_translator::link::{self, DriverUniform};
use shaderproof_translator::reflect::ResourceKind;

use super::uniforms::Owner;
use super::{Context, left_out};
use crate::format::Format;
use crate::outcome::Stop;
use crate::script::opengl::{BufferSlot, BufferTarget};
use crate::script::{Action, Binding, BufferId, Descriptor, DescriptorKind, Graphics, Pipeline, PipelineId};

impl Context<'_> {
    /// Adds a draw or a dispatch, with the commands that bring its buffers up to date.
    pub(super) fn run(
        &mut self,
        variant: usize,
        graphics: Option<Graphics>,
        action: impl FnOnce(PipelineId) -> Action,
    ) -> Result<(), Stop> {
        self.catch_up(variant);
        self.store_state(variant)?;
        let (program, bindings) = (self.program(variant), self.bindings(variant)?);
        let pipeline = Pipeline { name: "program".to_owned(), program, bindings, push_constants: None, graphics };
        let pipeline = self.builder.pipeline(pipeline);
        let aliases = std::mem::take(&mut self.textures.aliases);
        aliases.iter().for_each(|&(from, to)| self.push(Action::Copy { from, to }));
        self.push(action(pipeline));
        aliases.iter().for_each(|&(to, from)| self.push(Action::Copy { from, to }));
        Ok(())
    }

    /// Fills the uniforms that OpenGL keeps itself.
    fn store_state(&mut self, variant: usize) -> Result<(), Stop> {
        let (variant, fixed) = (&mut self.variants[variant], &self.fixed);
        for (block, stored) in variant.built.map.default_blocks.iter().zip(&mut variant.blocks) {
            for field in block.fields.iter().filter(|field| field.driver.is_some() || field.name.starts_with("gl_")) {
                let values = match field.driver {
                    None => {
                        fixed.uniform(&field.name).ok_or_else(|| left_out(&format!("the uniform {}", field.name)))?
                    }
                    Some(DriverUniform::DrawId) if variant.key.is_some_and(|key| key.emulates_draw_id) => {
                        vec![fixed.draw.id as f32]
                    }
                    Some(DriverUniform::BaseInstance) => vec![fixed.draw.base_instance as f32],
                    Some(DriverUniform::FramebufferHeight) => vec![fixed.draw.height as f32],
                    Some(DriverUniform::SampleCount) => vec![fixed.draw.samples as f32],
                    Some(DriverUniform::OuterLevels) => fixed.outer_levels.to_vec(),
                    Some(DriverUniform::InnerLevels) => fixed.inner_levels.to_vec(),
                    Some(_) => continue,
                };
                let bits = values.iter().cycle().map(|&value| field.shape.scalar.encode(value.into()));
                field.write(&mut stored.contents, 0, bits);
            }
        }
        Ok(())
    }

    fn bindings(&mut self, variant: usize) -> Result<Vec<Binding>, Stop> {
        let map = self.variants[variant].built.map.clone();
        let mut bindings = Vec::new();
        let mut bind = |Slot { set, binding }, kind, elements| bindings.push(Binding { set, binding, kind, elements });
        for (index, block) in map.default_blocks.iter().enumerate() {
            let buffer = self.block(variant, Owner::Stage(index), &format!("{} uniforms", block.stage));
            bind(block.slot, DescriptorKind::UniformBuffer, vec![self.whole(buffer)]);
        }
        for (index, descriptor) in map.descriptors.iter().enumerate() {
            let kind = match descriptor.kind {
                ResourceKind::UniformBuffer => DescriptorKind::UniformBuffer,
                ResourceKind::StorageBuffer | ResourceKind::AtomicCounter => DescriptorKind::StorageBuffer,
                ResourceKind::CombinedImageSampler => DescriptorKind::CombinedImageSampler,
                ResourceKind::StorageImage => DescriptorKind::StorageImage,
                ResourceKind::UniformTexelBuffer => DescriptorKind::UniformTexelBuffer,
                ResourceKind::InputAttachment => return Err(left_out("reading the framebuffer in a shader")),
                _ => return Err(left_out(&format!("binding `{}`", descriptor.name))),
            };
            let elements =
                (0..descriptor.elements.len()).map(|element| self.element(variant, descriptor, (index, element)));
            bind(descriptor.slot, kind, elements.collect::<Result<_, _>>()?);
        }
        bindings.sort_by_key(|binding| (binding.set, binding.binding));
        Ok(bindings)
    }

    fn element(
        &mut self,
        variant: usize,
        descriptor: &link::Descriptor,
        place: (usize, usize),
    ) -> Result<Descriptor, Stop> {
        let element = &descriptor.elements[place.1];
        let index = self.variants[variant].units.get(&place).copied().unwrap_or(element.unit);
        let bound = |target| self.buffers.get(&BufferSlot { target, index }).copied();
        let buffer = match (descriptor.kind, descriptor.image) {
            // No command binds a buffer texture.
            (ResourceKind::UniformTexelBuffer, Some(image)) => {
                let format = super::textures::plain_format(image);
                return Ok(Descriptor::TexelBuffer(self.own(&format!("no texels of {format}"), |builder, name| {
                    let buffer = builder.blank_buffer(name, Format::size(format));
                    builder.script.buffers[buffer.0].format = Some(format);
                    buffer
                })));
            }
            (ResourceKind::StorageImage, Some(image)) => return self.storage_image(index, image),
            (_, Some(image)) => return self.sampled_image(index, image),
            (ResourceKind::StorageBuffer, _) => bound(BufferTarget::Storage),
            (ResourceKind::AtomicCounter, _) => bound(BufferTarget::AtomicCounter),
            _ => None,
        };
        let buffer = buffer.unwrap_or_else(|| self.block(variant, Owner::Descriptor(place.0, place.1), &element.name));
        Ok(self.whole(buffer))
    }

    /// The buffer of a block that the case binds nothing to, with its current contents.
    fn block(&mut self, variant: usize, owner: Owner, name: &str) -> BufferId {
        let block = self.variants[variant].blocks.iter().find(|block| block.owner == owner);
        let contents = block.map_or_else(|| vec![0; 16], |block| block.contents.clone());
        // Each program of a pipeline has blocks of its own.
        let program = match owner {
            Owner::Descriptor(index, _) => self.variants[variant].built.map.descriptors[index].program,
            Owner::Stage(_) => 0,
        };
        let name = if variant + program == 0 { name.to_owned() } else { format!("{name} {variant}.{program}") };
        let buffer = self.own(&name, |builder, name| builder.blank_buffer(name, contents.len()));
        self.builder.write(self.line, buffer, contents);
        buffer
    }

    fn whole(&self, buffer: BufferId) -> Descriptor {
        Descriptor::Buffer { buffer, offset: 0, size: self.builder.script[buffer].size as u64, dynamic_offset: 0 }
    }
}
