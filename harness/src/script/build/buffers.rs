//! Creating and sizing buffers and images.

use super::Builder;
use crate::format::{Aspect, Format, Layout};
use crate::script::{Action, Buffer, BufferId, Descriptor, ImageShape, Parsed, Usage, data, limits, require};

impl Builder {
    /// Adds an empty buffer.
    pub fn buffer(&mut self, name: &str, layout: Layout, format: Option<Format>) -> BufferId {
        let name = name.to_owned();
        let buffer = Buffer { name, layout, format, size: 0, data: Vec::new(), image: None, usage: Usage::empty() };
        self.script.buffers.push(buffer);
        BufferId(self.script.buffers.len() - 1)
    }

    /// Adds an empty buffer of texels.
    pub fn texel_buffer(&mut self, name: &str, format: Format) -> BufferId {
        self.buffer(name, data::texel_layout(format), Some(format))
    }

    /// Adds an image of zeros, whose shape is known to be within the limits.
    pub fn blank_image(&mut self, name: &str, format: Format, shape: ImageShape) -> BufferId {
        let id = self.texel_buffer(name, format);
        let buffer = &mut self.script.buffers[id.0];
        buffer.image = Some(shape);
        buffer.size = buffer.planes().last().map_or(0, |plane| plane.1.end);
        id
    }

    /// Adds a buffer of zeros, whose size is known to be within the limits.
    pub fn blank_buffer(&mut self, name: &str, size: usize) -> BufferId {
        let id = self.texel_buffer(name, if size.is_multiple_of(4) { Format::R32_UINT } else { Format::R8_UINT });
        self.script.buffers[id.0].size = size;
        id
    }

    /// Adds a command that writes the start of a buffer, which grows to hold it.
    pub fn write(&mut self, line: u32, buffer: BufferId, bytes: Vec<u8>) {
        let size = &mut self.script.buffers[buffer.0].size;
        *size = bytes.len().max(*size);
        self.command(line, Action::Write { buffer, offset: 0, bytes });
    }

    /// Counts `bytes` against the limit for a case.
    pub(in crate::script) fn spend(&mut self, bytes: usize) -> Parsed {
        self.budget.spend(bytes)
    }

    pub(in crate::script) fn resize(&mut self, id: BufferId, size: usize) -> Parsed {
        self.spend(data::size(size, 1)?.saturating_sub(self.script[id].size))?;
        let buffer = &mut self.script.buffers[id.0];
        buffer.size = size;
        buffer.data.truncate(size);
        Ok(())
    }

    /// Makes the buffer at least `size` bytes long.
    pub(in crate::script) fn grow(&mut self, id: BufferId, size: usize) -> Parsed {
        self.resize(id, size.max(self.script[id].size))
    }

    /// Gives a buffer its size and first contents.
    pub(in crate::script) fn fill(&mut self, id: BufferId, data: Vec<u8>) -> Parsed {
        self.resize(id, data.len())?;
        if self.budget.makes_data() {
            self.script.buffers[id.0].data = data;
        }
        Ok(())
    }

    /// Removes the padding between elements, which a device does not expect between texels.
    pub(in crate::script) fn pack_texels(&mut self, id: BufferId) -> Parsed<Format> {
        let buffer = &mut self.script.buffers[id.0];
        let format = buffer.format.ok_or_else(|| format!("the type of `{}` is not a texel format", buffer.name))?;
        let (padded, packed) = (buffer.layout.stride, format.aspect_format(format.aspects()[0]).size());
        if padded != packed {
            buffer.data = buffer.data.chunks_exact(padded).flat_map(|element| &element[..packed]).copied().collect();
            buffer.size = buffer.size / padded * packed;
            buffer.layout.stride = packed;
        }
        Ok(format)
    }

    /// Makes a buffer an image of this shape, whatever its size was.
    pub(in crate::script) fn shape(&mut self, id: BufferId, shape: ImageShape) -> Parsed {
        self.pack_texels(id)?;
        let buffer = &mut self.script.buffers[id.0];
        let (name, longest) = (&buffer.name, shape.width.max(shape.height).max(shape.depth));
        require!(longest <= limits::IMAGE_SIDE, "`{name}` has a side past the limit of {} pixels", limits::IMAGE_SIDE);
        require!(shape.mip_levels <= longest.ilog2() + 1, "`{name}` is too small for {} mip levels", shape.mip_levels);
        require!(shape.mip_levels == 1 || shape.samples == 1, "`{name}` cannot have both mip levels and samples");
        buffer.image = Some(shape);
        let size = buffer.planes().last().map_or(0, |plane| plane.1.end);
        data::size(size, shape.samples as usize)?;
        self.resize(id, size)
    }

    /// Checks that a buffer's format suits a colour attachment, or else a depth and stencil attachment.
    pub(in crate::script) fn check_attachment(&mut self, id: BufferId, usage: Usage) -> Parsed {
        let format = self.pack_texels(id)?;
        let (color, name) = (usage == Usage::COLOR_ATTACHMENT, &self.script[id].name);
        let role = if color { "colour" } else { "depth or stencil" };
        require!((format.aspects() == [Aspect::Color]) == color, "`{name}` is {format}, which is not a {role} format");
        Ok(())
    }

    /// A descriptor for `range` bytes of a buffer, or for all that follow the offsets.
    pub(in crate::script) fn buffer_descriptor(
        &self,
        id: BufferId,
        offset: u64,
        dynamic_offset: u32,
        range: Option<u64>,
    ) -> Parsed<Descriptor> {
        let buffer = &self.script[id];
        let start = offset.saturating_add(dynamic_offset.into());
        let left = (buffer.size as u64).saturating_sub(start);
        let size = range.unwrap_or(left);
        require!(
            (1..=left).contains(&size),
            "cannot bind {size} bytes from byte {start} of `{}`, which has {} bytes",
            buffer.name,
            buffer.size
        );
        Ok(Descriptor::Buffer { buffer: id, offset, size, dynamic_offset })
    }
}
