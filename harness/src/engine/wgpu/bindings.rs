//! Bind groups: a pipeline's descriptors, put where the translator's binding map says.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};

use shaderproof_translator::back::wgsl::{
    Access, BufferUsage, Count, Resource, ResourceKind, SampleType, ViewDimension,
};
use shaderproof_translator::back::{Binding, Slot};
use wgpu::TextureFormatFeatureFlags as FormatFlags;

use super::gpu::Gpu;
use super::memory::Memory;
use super::stand_in::StandIn;
use super::{inexpressible, lacks, sampler};
use crate::engine::{EngineError, WgpuModule};
use crate::script::{BufferId, Descriptor, Pipeline, Script};

/// One binding of the translated program, with the descriptors that fill it.
struct Wanted<'a> {
    binding: &'a Binding,
    resource: Resource,
    visibility: wgpu::ShaderStages,
    descriptors: &'a [Descriptor],
}

/// What fills one binding, or one element of a binding array.
enum Bound {
    Buffer { buffer: wgpu::Buffer, offset: u64, size: u64 },
    Sampler(wgpu::Sampler),
    View(wgpu::TextureView),
}

/// The bind groups of one pipeline.
pub struct BindGroups {
    /// By set.
    pub layouts: Vec<Option<wgpu::BindGroupLayout>>,
    pub groups: Vec<(u32, wgpu::BindGroup)>,
    /// The copies that are bound in place of the script's buffers.
    pub stand_ins: Vec<StandIn>,
}

struct Binder<'a> {
    gpu: &'a Gpu,
    script: &'a Script,
    memory: &'a Memory<'a>,
    /// The buffers that some binding may write.
    written: Vec<BufferId>,
    stand_ins: Vec<StandIn>,
}

impl BindGroups {
    pub fn new(
        gpu: &Gpu,
        script: &Script,
        memory: &Memory<'_>,
        pipeline: &Pipeline,
        stages: &[(wgpu::ShaderStages, &WgpuModule)],
    ) -> Result<Self, EngineError> {
        let wanted = wanted(pipeline, stages)?;
        let is_written = |wanted: &&Wanted| match wanted.resource.kind {
            ResourceKind::Buffer { usage, .. } => usage == BufferUsage::Storage,
            _ => false,
        };
        let written = wanted.values().filter(is_written).flat_map(|wanted| wanted.descriptors);
        let written = written.filter_map(Descriptor::buffer).collect();
        let mut binder = Binder { gpu, script, memory, written, stand_ins: Vec::new() };

        let mut sets = BTreeMap::<u32, (Vec<wgpu::BindGroupLayoutEntry>, Vec<Vec<Bound>>)>::new();
        for (slot, wanted) in &wanted {
            gpu.require_limit("descriptor sets", slot.set.saturating_add(1), gpu.limits.max_bind_groups)?;
            let bindings = slot.binding.saturating_add(1);
            gpu.require_limit("binding numbers", bindings, gpu.limits.max_bindings_per_bind_group)?;
            let (ty, bound) = binder.bind(wanted)?;
            let count = NonZeroU32::new(bound.len() as u32).filter(|_| wanted.resource.count != Count::One);
            let (entries, contents) = sets.entry(slot.set).or_default();
            entries.push(wgpu::BindGroupLayoutEntry {
                binding: slot.binding,
                visibility: wanted.visibility,
                ty,
                count,
            });
            contents.push(bound);
        }
        check_layouts(&wanted, &sets.values().flat_map(|(entries, _)| entries).collect::<Vec<_>>())?;

        let mut result = Self { layouts: Vec::new(), groups: Vec::new(), stand_ins: binder.stand_ins };
        for (set, (entries, contents)) in sets {
            let layout = gpu
                .device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            result.groups.push((set, create_group(gpu, &layout, &entries, &contents)));
            result.layouts.resize(set as usize, None);
            result.layouts.push(Some(layout));
        }
        Ok(result)
    }
}

fn wanted<'a>(
    pipeline: &'a Pipeline,
    stages: &[(wgpu::ShaderStages, &'a WgpuModule)],
) -> Result<BTreeMap<Slot, Wanted<'a>>, EngineError> {
    let mut wanted = BTreeMap::new();
    for &(stage, module) in stages {
        for (binding, &resource) in module.bindings.resources.iter().zip(&module.interface.resources) {
            let Slot { set, binding: number } = binding.source;
            let given = pipeline.bindings.iter().find(|given| (given.set, given.binding) == (set, number));
            let elements = given.map_or(&[][..], |given| &given.elements);
            let first = binding.element.unwrap_or(0) as usize;
            let descriptors = match resource.count {
                Count::One => elements.get(first..=first),
                Count::Fixed(count) => elements.get(..count as usize),
                Count::Runtime => Some(elements).filter(|elements| !elements.is_empty()),
            };
            let descriptors = descriptors.ok_or_else(|| {
                let name = &binding.name;
                EngineError::Pipeline(format!(
                    "the shader uses `{name}` at set {set}, binding {number}, which is not bound"
                ))
            })?;
            let new = Wanted { binding, resource, visibility: stage, descriptors };
            wanted.entry(binding.target).or_insert(new).visibility |= stage;
        }
    }
    Ok(wanted)
}

/// Refuses the combinations of bindings that Vulkan allows and wgpu does not.
fn check_layouts(wanted: &BTreeMap<Slot, Wanted>, entries: &[&wgpu::BindGroupLayoutEntry]) -> Result<(), EngineError> {
    use shaderproof_translator::back::Part;
    use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType};
    let all = || wanted.values().zip(entries);
    for ((first, a), (second, b)) in all().flat_map(|first| all().map(move |second| (first, second))) {
        let are_paired = first.binding.source == second.binding.source
            && first.binding.element == second.binding.element
            || first.binding.part == Part::Whole && second.binding.part == Part::Whole;
        match (a.ty, b.ty) {
            (BindingType::Sampler(SamplerBindingType::Filtering), BindingType::Texture { sample_type, .. })
                if are_paired && sample_type == (TextureSampleType::Float { filterable: false }) =>
            {
                return Err(inexpressible(format!("linear filtering of the format of `{}`", second.binding.name)));
            }
            (BindingType::Buffer { ty: BufferBindingType::Uniform, .. }, _)
                if b.count.is_some() && first.binding.target.set == second.binding.target.set =>
            {
                return Err(inexpressible("a uniform buffer in the same set as a binding array"));
            }
            _ => {}
        }
    }
    Ok(())
}

impl Binder<'_> {
    fn bind(&mut self, wanted: &Wanted) -> Result<(wgpu::BindingType, Vec<Bound>), EngineError> {
        let mut bound = Vec::new();
        let mut common = None;
        for &descriptor in wanted.descriptors {
            let (ty, element) = self.bind_one(wanted, descriptor)?;
            bound.push(element);
            // An array's samplers filter if any does, and its textures can be filtered if all can.
            let is_wider = matches!(
                ty,
                wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)
                    | wgpu::BindingType::Texture {
                        sample_type: wgpu::TextureSampleType::Float { filterable: false },
                        ..
                    }
            );
            common = common.filter(|_| !is_wider).or(Some(ty));
        }
        Ok((common.ok_or_else(|| mismatch(wanted))?, bound))
    }

    fn bind_one(&mut self, wanted: &Wanted, descriptor: Descriptor) -> Result<(wgpu::BindingType, Bound), EngineError> {
        match (wanted.resource.kind, descriptor) {
            (
                ResourceKind::Buffer { usage, minimum_size, is_measured },
                Descriptor::Buffer { buffer, offset, size, dynamic_offset },
            ) => {
                let padded = size.max(minimum_size).next_multiple_of(4);
                if is_measured && padded != size {
                    return Err(inexpressible("the length of a runtime array that is empty or ends inside a word"));
                }
                if usage == BufferUsage::Storage && wanted.visibility.contains(wgpu::ShaderStages::VERTEX) {
                    self.gpu.require(wgpu::Features::VERTEX_WRITABLE_STORAGE)?;
                }
                self.buffer(usage, buffer, offset + u64::from(dynamic_offset), size, padded)
            }
            (
                ResourceKind::Sampler { is_comparison },
                Descriptor::Sampler(id) | Descriptor::Image { sampler: Some(id), .. },
            ) => {
                let ty = match (is_comparison, sampler::is_filtering(&self.script[id])) {
                    (true, _) => wgpu::SamplerBindingType::Comparison,
                    (false, true) => wgpu::SamplerBindingType::Filtering,
                    (false, false) => wgpu::SamplerBindingType::NonFiltering,
                };
                let sampler = sampler::create(self.gpu, &self.script[id], is_comparison)?;
                Ok((wgpu::BindingType::Sampler(ty), Bound::Sampler(sampler)))
            }
            (_, Descriptor::Image { image, base_mip_level, .. }) => {
                self.view(wanted, self.memory.texture(image)?, base_mip_level)
            }
            (kind, Descriptor::TexelBuffer(id)) => {
                let is_storage = matches!(kind, ResourceKind::StorageTexture { .. });
                let (stand_in, texture) = StandIn::texels(self.gpu, self.script, id, is_storage)?;
                self.stand_ins.push(stand_in);
                self.view(wanted, &texture, 0)
            }
            _ => Err(mismatch(wanted)),
        }
    }

    /// Binds `size` bytes from `offset`, which the shader must see as `padded` bytes.
    fn buffer(
        &mut self,
        usage: BufferUsage,
        id: BufferId,
        offset: u64,
        size: u64,
        padded: u64,
    ) -> Result<(wgpu::BindingType, Bound), EngineError> {
        let limits = &self.gpu.limits;
        let is_written = usage == BufferUsage::Storage;
        let (ty, alignment, limit) = if usage == BufferUsage::Uniform {
            let ty = wgpu::BufferBindingType::Uniform;
            (ty, limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_binding_size)
        } else {
            let ty = wgpu::BufferBindingType::Storage { read_only: !is_written };
            (ty, limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_binding_size)
        };
        self.gpu.require_limit("bytes in a buffer binding", padded, limit)?;
        let buffer = self.memory.buffer(id)?.clone();
        let fits = offset.is_multiple_of(alignment.into()) && offset + padded <= buffer.size();
        // WebGPU does not let one command use a buffer both read-only and writably.
        let bound = if fits && (is_written || !self.written.contains(&id)) {
            Bound::Buffer { buffer, offset, size: padded }
        } else {
            let (stand_in, buffer) = StandIn::range(self.gpu, id, offset..offset + size, padded, is_written);
            self.stand_ins.push(stand_in);
            Bound::Buffer { buffer, offset: 0, size: padded }
        };
        Ok((wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }, bound))
    }

    fn view(
        &self,
        wanted: &Wanted,
        texture: &wgpu::Texture,
        base_mip_level: u32,
    ) -> Result<(wgpu::BindingType, Bound), EngineError> {
        let format = texture.format();
        let flags = self.gpu.format_features(format).flags;
        let aspect = if format.has_depth_aspect() { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All };
        let (ty, dimension, mip_level_count) = match wanted.resource.kind {
            ResourceKind::Texture { dimension, sample, is_multisampled: multisampled, assumes_one_level } => {
                if assumes_one_level && texture.mip_level_count() - base_mip_level > 1 {
                    return Err(inexpressible("sampling an integer image that has mip levels"));
                }
                let filterable = flags.contains(FormatFlags::FILTERABLE) && !multisampled && !format.has_depth_aspect();
                let sample_type = match sample {
                    SampleType::Float => wgpu::TextureSampleType::Float { filterable },
                    SampleType::Depth => wgpu::TextureSampleType::Depth,
                    SampleType::Signed => wgpu::TextureSampleType::Sint,
                    SampleType::Unsigned => wgpu::TextureSampleType::Uint,
                };
                let view_dimension = view_dimension(dimension);
                (wgpu::BindingType::Texture { sample_type, view_dimension, multisampled }, view_dimension, None)
            }
            ResourceKind::StorageTexture { dimension, format: declared, access } => {
                // wgpu's names are WGSL's with capitals.
                if !declared.eq_ignore_ascii_case(&format!("{format:?}")) {
                    return Err(inexpressible(format!("a storage image of format {format:?} declared as {declared}")));
                }
                let (access, flag) = storage_access(access);
                if !flags.contains(flag) {
                    return Err(lacks(format!("{access:?} access to storage textures of format {declared}")));
                }
                let view_dimension = view_dimension(dimension);
                (wgpu::BindingType::StorageTexture { access, format, view_dimension }, view_dimension, Some(1))
            }
            _ => return Err(mismatch(wanted)),
        };
        let dimension = Some(dimension);
        let view =
            wgpu::TextureViewDescriptor { dimension, aspect, base_mip_level, mip_level_count, ..Default::default() };
        Ok((ty, Bound::View(texture.create_view(&view))))
    }
}

fn mismatch(wanted: &Wanted) -> EngineError {
    let Binding { name, source: Slot { set, binding }, .. } = wanted.binding;
    EngineError::Pipeline(format!("`{name}` at set {set}, binding {binding} is bound to another kind of resource"))
}

fn view_dimension(dimension: ViewDimension) -> wgpu::TextureViewDimension {
    match dimension {
        ViewDimension::D2 => wgpu::TextureViewDimension::D2,
        ViewDimension::D2Array => wgpu::TextureViewDimension::D2Array,
        ViewDimension::Cube => wgpu::TextureViewDimension::Cube,
        ViewDimension::CubeArray => wgpu::TextureViewDimension::CubeArray,
        ViewDimension::D3 => wgpu::TextureViewDimension::D3,
    }
}

fn storage_access(access: Access) -> (wgpu::StorageTextureAccess, FormatFlags) {
    match access {
        Access::Read => (wgpu::StorageTextureAccess::ReadOnly, FormatFlags::STORAGE_READ_ONLY),
        Access::Write => (wgpu::StorageTextureAccess::WriteOnly, FormatFlags::STORAGE_WRITE_ONLY),
        Access::ReadWrite => (wgpu::StorageTextureAccess::ReadWrite, FormatFlags::STORAGE_READ_WRITE),
        Access::Atomic => (wgpu::StorageTextureAccess::Atomic, FormatFlags::STORAGE_ATOMIC),
    }
}

fn create_group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    entries: &[wgpu::BindGroupLayoutEntry],
    contents: &[Vec<Bound>],
) -> wgpu::BindGroup {
    let mut arrays = vec![(Vec::new(), Vec::new()); contents.len()];
    for (elements, (samplers, views)) in contents.iter().zip(&mut arrays) {
        for element in elements {
            match element {
                Bound::Sampler(sampler) => samplers.push(sampler),
                Bound::View(view) => views.push(view),
                Bound::Buffer { .. } => {}
            }
        }
    }
    let mut filled = Vec::new();
    for ((entry, elements), (samplers, views)) in entries.iter().zip(contents).zip(&arrays) {
        let resource = match (&elements[0], entry.count) {
            (&Bound::Buffer { ref buffer, offset, size }, _) => {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) })
            }
            (Bound::Sampler(sampler), None) => wgpu::BindingResource::Sampler(sampler),
            (Bound::Sampler(_), Some(_)) => wgpu::BindingResource::SamplerArray(samplers),
            (Bound::View(view), None) => wgpu::BindingResource::TextureView(view),
            (Bound::View(_), Some(_)) => wgpu::BindingResource::TextureViewArray(views),
        };
        filled.push(wgpu::BindGroupEntry { binding: entry.binding, resource });
    }
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &filled })
}
