//! Images as shaders see them, and the operations that need no sampler.

use super::texel::{self, Codec};
use super::{Bytes, Vector};
use crate::format::Format;
use crate::script::{Dimension, ImageShape};

/// An image from one of its levels on, or a texel buffer.
///
/// An address is x, y and then the slice, layer or face, except that the layer of a 1D array is second. Components
/// that the image has no use for are 0. A texel is four `f32`s, or four integers that are extended to 64 bits.
#[derive(Clone, Debug)]
pub struct ImageView<'a> {
    /// The size from the view's first level on.
    pub(super) shape: ImageShape,
    pub(super) codec: Codec,
    pub(super) is_texel_buffer: bool,
    levels: Vec<Bytes<'a>>,
}

impl<'a> ImageView<'a> {
    /// A view of `levels`, each tightly packed with the samples of a texel side by side.
    pub fn new(shape: ImageShape, format: Format, levels: Vec<Bytes<'a>>) -> Self {
        Self { shape, codec: Codec::new(format), is_texel_buffer: false, levels }
    }

    /// A view of a texel buffer.
    pub fn of_buffer(format: Format, bytes: Bytes<'a>) -> Self {
        let shape =
            ImageShape { dimension: Dimension::One, ..ImageShape::flat((bytes.len() / format.size()) as u32, 1) };
        Self { is_texel_buffer: true, ..Self::new(shape, format, vec![bytes]) }
    }

    /// How its texels are addressed.
    pub fn dimension(&self) -> Dimension {
        self.shape.dimension
    }

    /// The size of a level as a shader's query gives it, with layers or whole cubes last, if there is such a level.
    pub fn size(&self, level: i32) -> Option<[u32; 3]> {
        self.levels.get(usize::try_from(level).ok()?)?;
        let [width, height, depth] = self.shape.extent(level as u32);
        Some(match self.shape.dimension {
            Dimension::OneArray => [width, depth, 1],
            Dimension::Cube | Dimension::CubeArray => [width, height, depth / 6],
            _ => [width, height, depth],
        })
    }

    /// The number of levels.
    pub fn levels(&self) -> u32 {
        self.shape.mip_levels
    }

    /// The number of samples.
    pub fn samples(&self) -> u32 {
        self.shape.samples
    }

    /// The memory of a texel, as an atomic operation needs it, or nothing if that is outside the image.
    pub fn texel(&self, [x, y, z]: [i32; 3], level: i32, sample: i32) -> Option<Bytes<'a>> {
        let address = if self.shape.dimension == Dimension::OneArray { [x, 0, y] } else { [x, y, z] };
        self.at(address, level, sample)
    }

    /// Like [`Self::texel`], with the layer always third.
    #[inline]
    pub(super) fn at(&self, address: [i32; 3], level: i32, sample: i32) -> Option<Bytes<'a>> {
        let bytes = self.levels.get(usize::try_from(level).ok()?)?;
        let ([x, y, z], [width, height, depth]) = (address, self.shape.extent(level as u32));
        let mut index = 0;
        for (position, count) in [(z, depth), (y, height), (x, width), (sample, self.shape.samples)] {
            index = index * count as usize + u32::try_from(position).ok().filter(|&it| it < count)? as usize;
        }
        bytes.get(index * self.codec.size()..(index + 1) * self.codec.size())
    }

    /// A texel, or nothing if it is outside the image.
    pub fn read(&self, address: [i32; 3], level: i32, sample: i32) -> Option<Vector> {
        Some(self.codec.decode(&texel::load(self.texel(address, level, sample)?)))
    }

    /// Writes a texel of the first level, and tells whether it is inside the image.
    pub fn write(&self, address: [i32; 3], sample: i32, value: Vector) -> bool {
        let Some(bytes) = self.texel(address, 0, sample) else { return false };
        texel::store(bytes, &self.codec.pack(value));
        true
    }
}
