//! Binds a pipeline's descriptors to the units that the translations name.

use glow::{self as gl, HasContext};
use shaderproof_translator::back::Slot;
use shaderproof_translator::back::glsl::{Resource, ResourceKind, Units};

use super::resources::{Resources, VECTOR_SIZE};
use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::engine::gl::formats;
use crate::engine::gl::program::ProgramSource;
use crate::format::Format;
use crate::script::{Binding, BufferId, Descriptor, Pipeline, Script, Stage, Usage};

/// Each kind of unit, with its name, its limit in a program, and that in each of [`Stage::ALL`].
const LIMITS: [(ResourceKind, &str, u32, [u32; 6]); 4] = [
    (
        ResourceKind::Texture,
        "textures",
        gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS,
        [
            gl::MAX_VERTEX_TEXTURE_IMAGE_UNITS,
            gl::MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
            gl::MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS,
            gl::MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
            gl::MAX_TEXTURE_IMAGE_UNITS,
            gl::MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        ],
    ),
    (
        ResourceKind::Image,
        "images",
        gl::MAX_IMAGE_UNITS,
        [
            gl::MAX_VERTEX_IMAGE_UNIFORMS,
            gl::MAX_TESS_CONTROL_IMAGE_UNIFORMS,
            gl::MAX_TESS_EVALUATION_IMAGE_UNIFORMS,
            gl::MAX_GEOMETRY_IMAGE_UNIFORMS,
            gl::MAX_FRAGMENT_IMAGE_UNIFORMS,
            gl::MAX_COMPUTE_IMAGE_UNIFORMS,
        ],
    ),
    (
        ResourceKind::UniformBlock,
        "uniform blocks",
        gl::MAX_UNIFORM_BUFFER_BINDINGS,
        [
            gl::MAX_VERTEX_UNIFORM_BLOCKS,
            gl::MAX_TESS_CONTROL_UNIFORM_BLOCKS,
            gl::MAX_TESS_EVALUATION_UNIFORM_BLOCKS,
            gl::MAX_GEOMETRY_UNIFORM_BLOCKS,
            gl::MAX_FRAGMENT_UNIFORM_BLOCKS,
            gl::MAX_COMPUTE_UNIFORM_BLOCKS,
        ],
    ),
    (
        ResourceKind::StorageBlock,
        "storage blocks",
        gl::MAX_SHADER_STORAGE_BUFFER_BINDINGS,
        [
            gl::MAX_VERTEX_SHADER_STORAGE_BLOCKS,
            gl::MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS,
            gl::MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS,
            gl::MAX_GEOMETRY_SHADER_STORAGE_BLOCKS,
            gl::MAX_FRAGMENT_SHADER_STORAGE_BLOCKS,
            gl::MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
        ],
    ),
];

/// Skips a program that has more resources than the driver has units.
pub(super) fn check_counts(gl: &Context<'_>, source: &ProgramSource) -> Result<(), EngineError> {
    for (stage, interface) in source.interfaces() {
        let mut ends = interface.units_after(Units::default());
        for (kind, name, in_program, in_stages) in LIMITS {
            let own = interface.resources.iter().filter(|resource| resource.kind == kind);
            let count: u64 = own.map(|resource| u64::from(resource.count)).sum();
            if count > 0 {
                let in_stage = in_stages[Stage::ALL.partition_point(|&other| other < stage)];
                gl.within(count, in_stage, &format!("{name} in the {stage:?} stage"))?;
                gl.within(ends.of(kind).map_or(0, |end| (*end).into()), in_program, name)?;
            }
        }
    }
    Ok(())
}

pub(super) struct Binder<'a> {
    pub gl: &'a Context<'a>,
    pub script: &'a Script,
    pub resources: &'a Resources,
    pub program: gl::Program,
    pub pipeline: &'a Pipeline,
    pub push_constants: &'a [u8],
}

impl Binder<'_> {
    pub fn bind(&self, resource: &Resource) -> Result<(), EngineError> {
        let Some(first) = resource.unit else { return self.flattened(resource) };
        if resource.is_push_constants {
            return self.push(first);
        }
        let Some(slot) = resource.source else { return Ok(()) };
        let usage = match resource.kind {
            ResourceKind::Texture => Usage::SAMPLED_IMAGE | Usage::UNIFORM_TEXEL | Usage::INPUT_ATTACHMENT,
            ResourceKind::Image => Usage::STORAGE_IMAGE | Usage::STORAGE_TEXEL,
            ResourceKind::UniformBlock => Usage::UNIFORM,
            _ => Usage::STORAGE,
        };
        for element in 0..resource.count {
            let unit = first + element;
            match self.descriptor(slot, element, usage)? {
                Descriptor::Buffer { buffer, offset, size, dynamic_offset } => {
                    self.range(resource.kind, unit, buffer, offset + u64::from(dynamic_offset), size)?;
                }
                Descriptor::TexelBuffer(id) => self.texel_buffer(resource.kind, unit, id)?,
                Descriptor::Image { image, base_mip_level, .. } if resource.kind == ResourceKind::Image => {
                    let image = self.resources.image(image)?;
                    self.image_unit(unit, image.texture, base_mip_level, image.storage.internal, image.format)?;
                }
                Descriptor::Image { image, base_mip_level, sampler } => {
                    let separate = resource.sampler.map(|(slot, own)| {
                        let is_single = self.elements(slot).is_ok_and(|elements| elements.len() == 1);
                        self.descriptor(slot, own.unwrap_or(if is_single { 0 } else { element }), Usage::empty())
                    });
                    let sampler = match separate.transpose()? {
                        Some(Descriptor::Sampler(id) | Descriptor::Image { sampler: Some(id), .. }) => Some(id),
                        Some(_) => return Err(unbound(slot, "its sampler's descriptor is of another type")),
                        None => sampler,
                    };
                    let image = self.resources.image(image)?;
                    let texture = image.levels_from(self.gl, base_mip_level)?;
                    self.texture_unit(unit, image.target, texture, sampler.map(|id| self.resources.sampler(id)));
                }
                Descriptor::Sampler(_) => return Err(unbound(slot, "a sampler is bound there")),
            }
        }
        Ok(())
    }

    /// Copies a block into the array of vectors that stands for it, in a version without blocks.
    fn flattened(&self, resource: &Resource) -> Result<(), EngineError> {
        let (gl, program) = (self.gl, self.program);
        let mut bytes = match resource.source.map(|slot| self.descriptor(slot, 0, Usage::UNIFORM)).transpose()? {
            Some(Descriptor::Buffer { buffer, offset, dynamic_offset, .. }) => {
                let mut bytes = vec![0; self.script[buffer].size];
                gl.read_buffer_bytes(self.resources.buffer(buffer)?, &mut bytes)?;
                bytes.split_off(offset as usize + dynamic_offset as usize)
            }
            _ if resource.is_push_constants => self.push_constants.to_vec(),
            _ => return Ok(()),
        };
        bytes.resize(bytes.len().next_multiple_of(VECTOR_SIZE), 0);
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect();
        // SAFETY: the context and the program are current, and there is one answer for the one index.
        unsafe {
            let Some(index) = gl.get_uniform_indices(program, &[&resource.name])[0] else { return Ok(()) };
            let location = gl.get_uniform_location(program, &resource.name);
            match gl.get_active_uniforms_parameter(program, &[index], gl::UNIFORM_TYPE)[0] as u32 {
                gl::FLOAT_VEC4 => gl.uniform_4_f32_slice(location.as_ref(), bytemuck::cast_slice(&words)),
                _ => gl.uniform_4_i32_slice(location.as_ref(), &words),
            }
        }
        gl.errors(EngineError::Pipeline)
    }

    fn elements(&self, slot: Slot) -> Result<&[Descriptor], EngineError> {
        self.binding(slot).map(|binding| binding.elements.as_slice())
    }

    fn binding(&self, slot: Slot) -> Result<&Binding, EngineError> {
        let found = self.pipeline.bindings.iter().find(|bound| (bound.set, bound.binding) == (slot.set, slot.binding));
        found.ok_or_else(|| unbound(slot, "nothing is bound there"))
    }

    /// One element of what is bound at `slot`, which must have some of `usage`, if that is not empty.
    fn descriptor(&self, slot: Slot, element: u32, usage: Usage) -> Result<Descriptor, EngineError> {
        let binding = self.binding(slot)?;
        if !usage.is_empty() && !usage.intersects(binding.kind.usage()) {
            return Err(unbound(slot, &format!("a {:?} is bound there", binding.kind)));
        }
        binding.elements.get(element as usize).copied().ok_or_else(|| unbound(slot, "too few elements are bound there"))
    }

    fn push(&self, unit: u32) -> Result<(), EngineError> {
        if self.pipeline.push_constants.is_none() {
            return Err(EngineError::Pipeline("a shader reads push constants, but none are bound".into()));
        }
        let mut bytes = self.push_constants.to_vec();
        bytes.resize(bytes.len().max(1).next_multiple_of(VECTOR_SIZE), 0);
        let buffer = self.gl.buffer(gl::UNIFORM_BUFFER, &bytes)?;
        // SAFETY: the context is current.
        unsafe { self.gl.bind_buffer_base(gl::UNIFORM_BUFFER, unit, Some(buffer)) };
        Ok(())
    }

    fn range(&self, kind: ResourceKind, unit: u32, id: BufferId, offset: u64, size: u64) -> Result<(), EngineError> {
        let gl = self.gl;
        let (target, alignment, size) = match kind {
            ResourceKind::UniformBlock => {
                (gl::UNIFORM_BUFFER, gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT, size.next_multiple_of(VECTOR_SIZE as u64))
            }
            _ => (gl::SHADER_STORAGE_BUFFER, gl::SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, size),
        };
        let alignment = u64::from(gl.limit(alignment));
        let what = format_args!("a buffer offset of {offset} (it needs multiples of {alignment})");
        gl.is.require(offset.is_multiple_of(alignment), what)?;
        // SAFETY: the context is current.
        unsafe { gl.bind_buffer_range(target, unit, Some(self.resources.buffer(id)?), offset as i32, size as i32) };
        Ok(())
    }

    fn texel_buffer(&self, kind: ResourceKind, unit: u32, id: BufferId) -> Result<(), EngineError> {
        let (gl, source) = (self.gl, &self.script[id]);
        let format = source.format.ok_or_else(|| EngineError::Pipeline(format!("{} has no format", source.name)))?;
        let storage = formats::required_storage(format)?;
        let lacks_format = || gl.is.lacks(format_args!("texel buffers of format {format}"));
        if storage.transfer.layout != *format.layout() || !gl.is.offers(43, 32, &["GL_ARB_texture_buffer_range"]) {
            return Err(lacks_format());
        }
        gl.errors(EngineError::Pipeline)?;
        let buffer = self.resources.buffer(id)?.0.get();
        // SAFETY: the context is current. The last unit is no shader's.
        let texture = unsafe {
            let texture = gl.create_texture().map_err(EngineError::Pipeline)?;
            gl.active_texture(gl::TEXTURE0 + gl.limit(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1);
            gl.bind_texture(gl::TEXTURE_BUFFER, Some(texture));
            (gl.more.TexBufferRange)(gl::TEXTURE_BUFFER, storage.internal, buffer, 0, source.size);
            texture
        };
        gl.errors(|_| lacks_format())?;
        if kind == ResourceKind::Image {
            return self.image_unit(unit, texture, 0, storage.internal, format);
        }
        self.texture_unit(unit, gl::TEXTURE_BUFFER, texture, None);
        Ok(())
    }

    fn texture_unit(&self, unit: u32, target: u32, texture: gl::Texture, sampler: Option<gl::Sampler>) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.active_texture(gl::TEXTURE0 + unit);
            self.gl.bind_texture(target, Some(texture));
            self.gl.bind_sampler(unit, sampler);
        }
    }

    fn image_unit(
        &self,
        unit: u32,
        texture: gl::Texture,
        level: u32,
        internal: u32,
        format: Format,
    ) -> Result<(), EngineError> {
        self.gl.errors(EngineError::Pipeline)?;
        // SAFETY: the context is current.
        unsafe { self.gl.bind_image_texture(unit, Some(texture), level as i32, true, 0, gl::READ_WRITE, internal) };
        self.gl.errors(|_| self.gl.is.lacks(format_args!("storage images of format {format}")))
    }
}

fn unbound(Slot { set, binding }: Slot, but: &str) -> EngineError {
    EngineError::Pipeline(format!("a shader uses set {set}, binding {binding}, but {but}"))
}
