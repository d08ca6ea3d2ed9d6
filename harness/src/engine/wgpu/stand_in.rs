//! Copies that are bound in place of a buffer that WebGPU cannot bind as the script asks.

use std::ops::Range;

use super::gpu::Gpu;
use super::memory::{BUFFER_USAGES, Memory, create_texture};
use super::{formats, inexpressible};
use crate::engine::{EngineError, Place};
use crate::format::Format;
use crate::script::{BufferId, ImageShape, Script, Usage};

/// A copy that is filled before each command, and copied back after it if shaders may write to it.
pub struct StandIn {
    original: BufferId,
    is_written: bool,
    copy: Copy,
}

enum Copy {
    /// Part of a buffer that is misaligned, too short, or also written through another binding.
    Range { buffer: wgpu::Buffer, range: Range<usize> },
    /// A texel buffer, row by row, and the format that it is widened from if wgpu lacks it.
    Texels { texture: wgpu::Texture, widened_from: Option<Format> },
}

impl StandIn {
    /// A buffer of `size` bytes that starts with `range` of the original.
    pub fn range(
        gpu: &Gpu,
        original: BufferId,
        range: Range<u64>,
        size: u64,
        is_written: bool,
    ) -> (Self, wgpu::Buffer) {
        let buffer = gpu.buffer(size, BUFFER_USAGES);
        let copy = Copy::Range { buffer: buffer.clone(), range: range.start as usize..range.end as usize };
        (Self { original, is_written, copy }, buffer)
    }

    /// A texture with exactly the original's texels, as the shader takes their number from its size.
    pub fn texels(
        gpu: &Gpu,
        script: &Script,
        original: BufferId,
        is_storage: bool,
    ) -> Result<(Self, wgpu::Texture), EngineError> {
        let buffer = &script[original];
        let format = buffer.format.ok_or_else(|| EngineError::Pipeline(format!("`{}` has no format", buffer.name)))?;
        let count = (buffer.size / format.size()) as u32;
        let widest = gpu.limits.max_texture_dimension_2d.min(count);
        let width = (1..=widest).rev().find(|&width| count.is_multiple_of(width)).unwrap_or(1);
        let is_native = formats::texture_format(format)
            .is_some_and(|native| gpu.device.features().contains(native.required_features()));
        let stored = if is_native { Some(format) } else { formats::widened(format).filter(|_| !is_storage) };
        let stored = stored.ok_or_else(|| inexpressible(format!("a texel buffer of format {format}")))?;
        let usage = if is_storage { Usage::STORAGE_IMAGE } else { Usage::SAMPLED_IMAGE };
        let texture = create_texture(gpu, ImageShape::flat(width, count / width), stored, usage)?;
        let copy = Copy::Texels { texture: texture.clone(), widened_from: (!is_native).then_some(format) };
        Ok((Self { original, is_written: is_storage, copy }, texture))
    }

    pub fn fill(&self, gpu: &Gpu, memory: &Memory<'_>) -> Result<(), EngineError> {
        let contents = memory.contents(self.original)?;
        match &self.copy {
            Copy::Range { buffer, range } => {
                let mut bytes = contents[range.clone()].to_vec();
                bytes.resize(buffer.size() as usize, 0);
                gpu.queue.write_buffer(buffer, 0, &bytes);
            }
            Copy::Texels { texture, widened_from: None } => {
                gpu.write_texture(texture.as_image_copy(), &contents[..texture_size(texture)]);
            }
            &Copy::Texels { ref texture, widened_from: Some(format) } => {
                let mut bytes = Vec::new();
                contents.chunks_exact(format.size()).for_each(|texel| formats::widen(format, texel, &mut bytes));
                gpu.write_texture(texture.as_image_copy(), &bytes);
            }
        }
        Ok(())
    }

    /// Copies back the bytes that differ from `before`, so that writes through other bindings survive.
    pub fn write_back(&self, gpu: &Gpu, memory: &mut Memory<'_>, before: &[u8]) -> Result<(), EngineError> {
        let (start, bytes) = match &self.copy {
            Copy::Range { buffer, range } => (range.start, gpu.read_buffer(buffer, range.len())?),
            Copy::Texels { texture, .. } => {
                let mut bytes = vec![0; texture_size(texture)];
                gpu.read_texture(texture.as_image_copy(), &mut bytes)?;
                (0, bytes)
            }
        };
        let mut merged = memory.contents(self.original)?.into_owned();
        for ((merged, &old), new) in merged.iter_mut().zip(before).skip(start).zip(bytes) {
            if new != old {
                *merged = new;
            }
        }
        memory.write(Place::Buffer(self.original), &merged)
    }

    /// The buffer that [`Self::write_back`] must be called for, if shaders may write to the copy.
    pub fn written(&self) -> Option<BufferId> {
        self.is_written.then_some(self.original)
    }
}

fn texture_size(texture: &wgpu::Texture) -> usize {
    texture.width() as usize * texture.height() as usize * texture.format().block_copy_size(None).unwrap_or(0) as usize
}
