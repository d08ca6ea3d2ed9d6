//! The memory of a framebuffer, and clearing and resolving it.

use crate::engine::cpu::Bytes;
use crate::engine::cpu::memory::Memory;
use crate::engine::cpu::texel::{self, Codec, Stored};
use crate::format::Aspect;
use crate::script::{BufferId, Clear, Framebuffer, Plane};

/// One plane of an attachment, from its first layer on.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    bytes: Bytes<'a>,
    pub codec: Codec,
    /// The size of the image, which may be more than the framebuffer's.
    size: [usize; 2],
}

impl<'a> Surface<'a> {
    fn new(memory: &'a Memory<'_>, image: BufferId, plane: Plane, layer: u32) -> Option<Self> {
        let (shape, format) = memory.describe(image);
        let (codec, [width, height, _]) = (Codec::new(format.aspect_format(plane.aspect)), shape.extent(plane.level));
        let size = [width as usize, height as usize];
        let start = layer as usize * size[0] * size[1] * shape.samples as usize * codec.size();
        Some(Self { bytes: memory.plane(image, plane).get(start..).filter(|bytes| !bytes.is_empty())?, codec, size })
    }

    /// The memory of one sample.
    #[inline]
    pub fn sample(&self, index: usize) -> Bytes<'a> {
        &self.bytes[index * self.codec.size()..][..self.codec.size()]
    }
}

pub(super) struct Color<'a> {
    pub location: u32,
    pub surface: Surface<'a>,
    resolve: Option<Surface<'a>>,
}

pub(in crate::engine::cpu) struct Attachments<'a> {
    pub(super) framebuffer: &'a Framebuffer,
    pub(super) colors: Vec<Color<'a>>,
    pub(super) depth: Option<Surface<'a>>,
    pub(super) stencil: Option<Surface<'a>>,
}

impl<'a> Attachments<'a> {
    pub fn new(memory: &'a Memory<'_>, framebuffer: &'a Framebuffer) -> Self {
        let plane = |image, level, aspect, layer| Surface::new(memory, image, Plane { level, aspect }, layer);
        let colors = framebuffer.colors.iter().filter_map(|color| {
            Some(Color {
                location: color.location,
                surface: plane(color.image, color.mip_level, Aspect::Color, color.layer)?,
                resolve: color.resolve.and_then(|image| plane(image, 0, Aspect::Color, 0)),
            })
        });
        let [depth, stencil] =
            [Aspect::Depth, Aspect::Stencil].map(|aspect| plane(framebuffer.depth_stencil?, 0, aspect, 0));
        Self { framebuffer, colors: colors.collect(), depth, stencil }
    }

    /// The index of a pixel's first sample.
    #[inline]
    pub(super) fn index(&self, surface: &Surface<'_>, pixel: [u32; 2], layer: u32) -> usize {
        position(surface, pixel, layer) * self.framebuffer.samples as usize
    }

    fn rows(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.framebuffer.layers).flat_map(|layer| (0..self.framebuffer.height).map(move |y| (layer, y)))
    }

    pub fn clear(&self, clear: &Clear) {
        let colors = self.colors.iter().map(|color| (&color.surface, clear.color.map(f32::to_bits)));
        let depth = self.depth.iter().map(|surface| (surface, [clear.depth.to_bits(); 4]));
        for (surface, value) in colors.chain(depth).chain(self.stencil.iter().map(|it| (it, [clear.stencil & 0xff; 4])))
        {
            let (size, stored) = (surface.codec.size(), surface.codec.pack(value.map(u64::from)));
            let row = stored[..size].repeat((self.framebuffer.width * self.framebuffer.samples) as usize);
            for (layer, y) in self.rows() {
                let cells = &surface.bytes[self.index(surface, [0, y], layer) * size..];
                cells.iter().zip(&row).for_each(|(cell, &byte)| cell.set(byte));
            }
        }
        self.resolve();
    }

    /// Gives each resolve target the mean of the samples, or the first of them if they are integers.
    pub(super) fn resolve(&self) {
        let samples = self.framebuffer.samples as usize;
        for Color { surface, resolve, .. } in &self.colors {
            let Some(resolve) = resolve else { continue };
            for (layer, y) in self.rows() {
                for x in 0..self.framebuffer.width {
                    let first = self.index(surface, [x, y], layer);
                    let sample = |sample: usize| -> Stored { texel::load(surface.sample(first + sample)) };
                    let mut resolved = sample(0);
                    if !surface.codec.is_integer && (1..samples).any(|other| sample(other) != resolved) {
                        let colors = || (0..samples).map(|index| surface.codec.color(&sample(index)));
                        let mean = |channel: usize| colors().map(|color| color[channel]).sum::<f64>() / samples as f64;
                        resolved = resolve.codec.pack([0, 1, 2, 3].map(|channel| texel::float_bits(mean(channel))));
                    }
                    texel::store(resolve.sample(position(resolve, [x, y], layer)), &resolved);
                }
            }
        }
    }
}

#[inline]
fn position(surface: &Surface<'_>, [x, y]: [u32; 2], layer: u32) -> usize {
    (layer as usize * surface.size[1] + y as usize) * surface.size[0] + x as usize
}
