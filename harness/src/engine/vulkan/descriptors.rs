//! A pipeline's layout, and descriptor sets filled with the resources that the script binds.

use ash::vk;

use super::adapter::vk_format;
use super::device::Device;
use super::failure;
use super::memory::Buffer;
use super::owned::Owned;
use super::resources::Resources;
use crate::engine::EngineError;
use crate::script::{self, Binding, BufferId, Descriptor, Sampler, Script};

pub(super) struct Descriptors<'d> {
    pub layout: Owned<'d, vk::PipelineLayout>,
    /// One for each set number up to the highest. Those that the script leaves out are empty.
    pub sets: Vec<vk::DescriptorSet>,
    pub dynamic_offsets: Vec<u32>,
    /// The bound images.
    pub images: Vec<BufferId>,
    /// The buffer of a [`SuppliedSpirv`](crate::engine::ShaderCode::SuppliedSpirv).
    pub supplied: Option<Buffer<'d>>,
    pool: Option<Owned<'d, vk::DescriptorPool>>,
    set_layouts: Vec<Owned<'d, vk::DescriptorSetLayout>>,
    image_views: Vec<Owned<'d, vk::ImageView>>,
    buffer_views: Vec<Owned<'d, vk::BufferView>>,
    samplers: Vec<Owned<'d, vk::Sampler>>,
}

/// A set, and one binding of its layout.
type Entry = (u32, vk::DescriptorSetLayoutBinding<'static>);

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(binding.kind as i32)
}

impl<'d> Descriptors<'d> {
    /// `stages` see every binding. `push_constants` is the layout's range, if it has one, and `supplied` the binding of
    /// [`Self::supplied`].
    pub fn new(
        device: &'d Device,
        script: &Script,
        (bindings, supplied): (&[Binding], Option<u32>),
        stages: vk::ShaderStageFlags,
        push_constants: Option<vk::PushConstantRange>,
        resources: &Resources<'d>,
    ) -> Result<Self, EngineError> {
        let entry = |set, binding, ty, count| {
            let is_input = ty == vk::DescriptorType::INPUT_ATTACHMENT;
            let stages = if is_input { vk::ShaderStageFlags::FRAGMENT } else { stages };
            let entry = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(stages);
            (set, entry.descriptor_type(ty).descriptor_count(count))
        };
        let own =
            bindings.iter().map(|own| entry(own.set, own.binding, descriptor_type(own), own.elements.len() as u32));
        let extra = supplied.map(|binding| entry(0, binding, vk::DescriptorType::UNIFORM_BUFFER, 1));
        let entries: Vec<Entry> = extra.into_iter().chain(own).collect();
        let set_count = entries.last().map_or(0, |entry| entry.0 + 1);
        let set_layouts: Vec<_> =
            (0..set_count).map(|set| set_layout(device, &entries, set)).collect::<Result<_, _>>()?;
        let handles: Vec<_> = set_layouts.iter().map(|layout| **layout).collect();
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(push_constants.as_slice());
        let mut descriptors = Self {
            // SAFETY: the set layouts are live, and within the device's limits.
            layout: Owned::new(device, |device| unsafe { device.create_pipeline_layout(&info, None) })?,
            sets: Vec::new(),
            dynamic_offsets: Vec::new(),
            images: Vec::new(),
            supplied: None,
            pool: None,
            set_layouts,
            image_views: Vec::new(),
            buffer_views: Vec::new(),
            samplers: Vec::new(),
        };
        if !entries.is_empty() {
            descriptors.allocate(device, &entries)?;
        }
        if let Some(binding) = supplied {
            let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
            let buffer = *descriptors.supplied.insert(Buffer::new(device, size_of::<[u32; 4]>(), usage)?).raw;
            let info = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
            let write = vk::WriteDescriptorSet::default().dst_set(descriptors.sets[0]).dst_binding(binding);
            let write = write.descriptor_type(vk::DescriptorType::UNIFORM_BUFFER).buffer_info(&info);
            // SAFETY: the write matches the set's layout, and the set is not in use.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        }
        for binding in bindings {
            for (element, descriptor) in (0..).zip(&binding.elements) {
                descriptors.write(device, script, resources, binding, element, descriptor)?;
            }
        }
        Ok(descriptors)
    }

    fn allocate(&mut self, device: &'d Device, entries: &[Entry]) -> Result<(), EngineError> {
        let size = |(_, entry): &Entry| vk::DescriptorPoolSize {
            ty: entry.descriptor_type,
            descriptor_count: entry.descriptor_count,
        };
        let sizes: Vec<_> = entries.iter().map(size).collect();
        let layouts: Vec<_> = self.set_layouts.iter().map(|layout| **layout).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly these sets, and frees them with itself.
        unsafe {
            let pool = self.pool.insert(Owned::new(device, |device| device.create_descriptor_pool(&info, None))?);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(**pool).set_layouts(&layouts);
            self.sets = (device.raw.allocate_descriptor_sets(&info))
                .map_err(|result| failure(EngineError::Pipeline, "allocating descriptor sets", result))?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        device: &'d Device,
        script: &Script,
        resources: &Resources<'d>,
        binding: &Binding,
        element: u32,
        descriptor: &Descriptor,
    ) -> Result<(), EngineError> {
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.sets[binding.set as usize])
            .dst_binding(binding.binding)
            .dst_array_element(element)
            .descriptor_type(descriptor_type(binding));
        // SAFETY: the write matches the set's layout, and the set is not in use.
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        match *descriptor {
            Descriptor::Buffer { buffer, offset, size, dynamic_offset } => {
                use script::DescriptorKind::{StorageBufferDynamic, UniformBufferDynamic};
                if matches!(binding.kind, UniformBufferDynamic | StorageBufferDynamic) {
                    self.dynamic_offsets.push(dynamic_offset);
                }
                update(write.buffer_info(&[vk::DescriptorBufferInfo {
                    buffer: resources.buffer(buffer),
                    offset,
                    range: size,
                }]));
            }
            Descriptor::TexelBuffer(buffer) => {
                let info = vk::BufferViewCreateInfo::default()
                    .buffer(resources.buffer(buffer))
                    .format(script[buffer].format.map_or(vk::Format::UNDEFINED, vk_format))
                    .range(vk::WHOLE_SIZE);
                // SAFETY: the buffer has texel usage, and the device supports that for the format.
                let view = Owned::new(device, |device| unsafe { device.create_buffer_view(&info, None) })?;
                update(write.texel_buffer_view(&[*view]));
                self.buffer_views.push(view);
            }
            Descriptor::Image { image: id, base_mip_level, sampler } => {
                let image = resources.image(id);
                let view = image.view(
                    image.shape.dimension,
                    vk::ImageSubresourceRange {
                        aspect_mask: vk::ImageAspectFlags::from_raw(image.format.aspects()[0] as u32),
                        base_mip_level,
                        level_count: vk::REMAINING_MIP_LEVELS,
                        ..image.whole()
                    },
                )?;
                let sampler = sampler.map(|id| self.sampler(device, &script[id])).transpose()?.unwrap_or_default();
                let image_layout = vk::ImageLayout::GENERAL;
                update(write.image_info(&[vk::DescriptorImageInfo { sampler, image_view: *view, image_layout }]));
                self.image_views.push(view);
                self.images.push(id);
            }
            Descriptor::Sampler(id) => {
                update(
                    write.image_info(&[vk::DescriptorImageInfo::default().sampler(self.sampler(device, &script[id])?)]),
                );
            }
        }
        device.validation()
    }

    fn sampler(&mut self, device: &'d Device, source: &Sampler) -> Result<vk::Sampler, EngineError> {
        let [u, v, w] = source.address_modes.map(|mode| vk::SamplerAddressMode::from_raw(mode as i32));
        let mut info = vk::SamplerCreateInfo::default()
            .mip_lod_bias(source.lod_bias)
            .mag_filter(vk::Filter::from_raw(source.mag_filter as i32))
            .min_filter(vk::Filter::from_raw(source.min_filter as i32))
            .mipmap_mode(vk::SamplerMipmapMode::from_raw(source.mipmap_filter as i32))
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .compare_enable(source.compare.is_some())
            .compare_op(source.compare.map_or(vk::CompareOp::NEVER, |op| vk::CompareOp::from_raw(op as i32)))
            .min_lod(source.min_lod)
            .max_lod(source.max_lod)
            .border_color(vk::BorderColor::from_raw(source.border_color as i32))
            .unnormalized_coordinates(!source.normalized_coordinates);
        let mut border = vk::SamplerCustomBorderColorCreateInfoEXT::default();
        if let Some(float32) = source.custom_border {
            border.custom_border_color = vk::ClearColorValue { float32 };
            info = info.border_color(vk::BorderColor::FLOAT_CUSTOM_EXT).push_next(&mut border);
        }
        // SAFETY: `check` has accepted the sampler.
        let sampler = Owned::new(device, |device| unsafe { device.create_sampler(&info, None) })?;
        let handle = *sampler;
        self.samplers.push(sampler);
        Ok(handle)
    }
}

fn set_layout<'d>(
    device: &'d Device,
    entries: &[Entry],
    set: u32,
) -> Result<Owned<'d, vk::DescriptorSetLayout>, EngineError> {
    let entries: Vec<_> = entries.iter().filter(|entry| entry.0 == set).map(|entry| entry.1).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
    // SAFETY: binding numbers do not repeat within a set.
    Owned::new(device, |device| unsafe { device.create_descriptor_set_layout(&info, None) })
}
