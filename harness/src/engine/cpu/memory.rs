//! A case's buffers and images, and the views of them that shaders get.

use std::cell::{Cell, OnceCell};

use super::{Bytes, ImageView, Resource, Resources};
use crate::engine::{Place, RoutedShader};
use crate::format::Format;
use crate::script::{BufferId, Descriptor, ImageShape, Pipeline, Plane, Script};

/// Enough for the widest vector that native code may load whole.
const ALIGNMENT: usize = 64;

/// Zeroed memory that starts on a multiple of [`ALIGNMENT`].
pub(super) struct Allocation(Vec<Cell<u8>>);

impl Allocation {
    pub fn new(size: usize) -> Self {
        Self(vec![Cell::new(0); size + ALIGNMENT])
    }

    pub fn bytes(&self) -> Bytes<'_> {
        &self.0[self.0.as_ptr().addr().wrapping_neg() % ALIGNMENT..][..self.0.len() - ALIGNMENT]
    }
}

/// Each buffer and image is made when it is first used.
pub(super) struct Memory<'a> {
    pub script: &'a Script,
    buffers: Vec<OnceCell<Allocation>>,
    images: Vec<OnceCell<Vec<(Plane, Allocation)>>>,
}

impl<'a> Memory<'a> {
    pub fn new(script: &'a Script) -> Self {
        let buffers = script.buffers.iter().map(|_| OnceCell::new()).collect();
        Self { script, buffers, images: script.buffers.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn buffer(&self, id: BufferId) -> Bytes<'_> {
        self.buffers[id.0].get_or_init(|| Allocation::new(self.script[id].size)).bytes()
    }

    /// The size and format of an image.
    pub fn describe(&self, id: BufferId) -> (ImageShape, Format) {
        self.script[id].image.zip(self.script[id].format).expect("an image has a shape and a format")
    }

    /// A plane of an image, with the samples of each texel side by side. It is empty if the image lacks it.
    pub fn plane(&self, id: BufferId, plane: Plane) -> Bytes<'_> {
        let planes = self.images[id.0].get_or_init(|| {
            let samples = self.describe(id).0.samples as usize;
            let planes = self.script[id].planes().into_iter();
            planes.map(|(plane, range)| (plane, Allocation::new(range.len() * samples))).collect()
        });
        planes.iter().find(|entry| entry.0 == plane).map_or(&[], |entry| entry.1.bytes())
    }

    pub fn place(&self, place: Place) -> Bytes<'_> {
        match place {
            Place::Buffer(id) => self.buffer(id),
            Place::Image(id, plane) => self.plane(id, plane),
        }
    }

    pub fn resources<'r>(
        &'r self,
        pipeline: &Pipeline,
        program: &'r [RoutedShader],
        push_constants: Bytes<'r>,
    ) -> Resources<'r> {
        let bindings = pipeline.bindings.iter().map(|binding| {
            ((binding.set, binding.binding), binding.elements.iter().map(|element| self.resource(element)).collect())
        });
        let is_robust = self.script.requirements.features.iter().any(|it| it.member() == "robustBufferAccess");
        Resources {
            bindings: bindings.collect(),
            push_constants,
            is_robust,
            program,
            spills: self.script.allows_undefined_outputs,
            disturbance: None,
        }
    }

    fn resource(&self, descriptor: &Descriptor) -> Resource<'_> {
        match *descriptor {
            Descriptor::Buffer { buffer, offset, size, dynamic_offset } => {
                Resource::Buffer(&self.buffer(buffer)[offset as usize + dynamic_offset as usize..][..size as usize])
            }
            Descriptor::TexelBuffer(id) => {
                let format = self.script[id].format.expect("a texel buffer has a format");
                Resource::Image(ImageView::of_buffer(format, self.buffer(id)), None)
            }
            Descriptor::Image { image, base_mip_level, sampler } => {
                let (whole, format) = self.describe(image);
                let (aspect, [width, height, depth]) = (format.aspects()[0], whole.extent(base_mip_level));
                let levels = (base_mip_level..whole.mip_levels).map(|level| self.plane(image, Plane { level, aspect }));
                let shape = ImageShape { width, height, depth, mip_levels: whole.mip_levels - base_mip_level, ..whole };
                let view = ImageView::new(shape, format.aspect_format(aspect), levels.collect());
                Resource::Image(view, sampler.map(|id| &self.script[id]))
            }
            Descriptor::Sampler(id) => Resource::Sampler(&self.script[id]),
        }
    }
}
