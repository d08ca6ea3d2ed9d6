//! The locations that inputs and outputs take, and the bytes that outputs take in transform feedback buffers.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::layout::{Id, Ids, Layout};
use crate::front::glsl::Resource;
use crate::ir::{Contents, Decorations, Mode, Qualifiers, Scalar, Space, Span, Stage, Type, TypeKind};
use crate::limits::Limit;

/// Some components of some locations.
struct Claim {
    /// The space, the blend index, and whether it is a patch's.
    kind: (Space, u32, bool),
    locations: Range<u32>,
    /// A bit for each component, in the first location and each second one from it, and then in the others.
    components: [u8; 2],
    /// What variables that share a location must agree on.
    class: (Option<Scalar>, Qualifiers),
}

/// A transform feedback buffer.
#[derive(Default)]
struct Buffer {
    stride: Option<(u32, Span)>,
    taken: Vec<Range<u64>>,
    has_doubles: bool,
}

#[derive(Default)]
pub(super) struct Locations {
    claims: SmallVec<[Claim; 8]>,
    /// The locations from the first that is claimed to the last, of inputs and of outputs.
    extents: [Option<Range<u32>>; 2],
    buffers: FxHashMap<u32, Buffer>,
}

impl Locations {
    pub(super) fn stride(&self, buffer: u32) -> Option<u32> {
        self.buffers.get(&buffer)?.stride.map(|stride| stride.0)
    }
}

impl Parser<'_> {
    /// Checks a variable's or a member's location and component against its type and against all others.
    pub(super) fn claim_locations(&mut self, ty: Type, space: Space, decorations: &Decorations, span: Span) {
        let Some(location) = decorations.location else {
            let is_alone = decorations.component.is_none() && decorations.index.is_none();
            self.check(is_alone, span, "`component` and `index` need a `location`");
            return self.check(!self.is_vulkan(), span, "in Vulkan GLSL, an input or output needs a location");
        };
        let inner = self.b.types.innermost(ty);
        let (first, width) = (decorations.component.unwrap_or(0), if inner.bits() == 64 { 2 } else { 1 });
        let size = if inner.is_numeric() { inner.rows() * width } else { 4 };
        if decorations.component.is_some() && (!inner.is_scalar_or_vector() || first % width != 0 || first + size > 4) {
            return self.error(span, "a `component` needs a scalar or a vector that fits the location from there");
        }
        let index = decorations.index.unwrap_or(0);
        self.check(index <= 1, span, "`index` must be 0 or 1");
        let mask = ((1_u16 << size) - 1) << first;
        let is_attribute = space == Space::Input && self.stage() == Stage::Vertex;
        let claim = Claim {
            kind: (space, index, decorations.qualifiers.contains(Qualifiers::PATCH)),
            locations: location..location.saturating_add(self.b.location_count(ty)),
            components: [mask as u8 & 15, if size > 4 { mask as u8 >> 4 } else { mask as u8 }],
            class: (inner.scalar().map(Scalar::unsigned), decorations.qualifiers & Qualifiers::INTERPOLATION),
        };
        // Desktop OpenGL leaves the rest to the linker, which counts only the active variables.
        if !self.is_es() && !self.is_vulkan() {
            return;
        }
        if self.is_at_pipeline_end(space) && !self.is_vulkan() {
            let limit = match index {
                _ if is_attribute => Resource::MaxVertexAttribs,
                0 => Resource::MaxDrawBuffers,
                _ => Resource::MaxDualSourceDrawBuffers,
            };
            if claim.locations.end > self.limit(limit) {
                self.error(span, format!("the location goes past the device's {limit}, {}", self.limit(limit)));
            }
        }

        // Locations are nearly always declared in order, and then no other can be in the way.
        let Range { start, end } = claim.locations;
        let extent = self.locations.extents[usize::from(space == Space::Output)].get_or_insert(start..start);
        let rivals = if start < extent.end && extent.start < end { &self.locations.claims[..] } else { &[] };
        *extent = extent.start.min(start)..extent.end.max(end);
        let problem = rivals.iter().filter(|other| other.kind == claim.kind).find_map(|other| {
            let shared = claim.locations.start.max(other.locations.start)..claim.locations.end.min(other.locations.end);
            let at = |claim: &Claim, location: u32| claim.components[(location - claim.locations.start) as usize % 2];
            if shared.clone().take(2).any(|location| at(&claim, location) & at(other, location) != 0) {
                return Some("another variable already has this location");
            }
            (!shared.is_empty() && claim.class != other.class)
                .then_some("variables that share a location must agree in type and interpolation")
        });
        match problem {
            Some(problem) => self.error(span, problem),
            None if self.within(Limit::Members, self.locations.claims.len() + 1).is_ok() => {
                self.locations.claims.push(claim)
            }
            None => {}
        }
    }

    /// The size and the alignment of a type in a transform feedback buffer.
    pub(super) fn captured_extent(&self, ty: Type) -> (u64, u64) {
        match self.b.types.kind(ty) {
            TypeKind::Array(array) => {
                let (size, alignment) = self.captured_extent(array.element);
                (size * u64::from(self.b.default_length(array.length).unwrap_or(1)), alignment)
            }
            TypeKind::Struct(_) => {
                let extents = self.b.types.members(ty).iter().map(|member| self.captured_extent(member.ty));
                let (size, alignment) = extents
                    .fold((0_u64, 1), |whole, part| (whole.0.next_multiple_of(part.1) + part.0, whole.1.max(part.1)));
                (size.next_multiple_of(alignment), alignment)
            }
            _ => (u64::from(ty.bits() / 8 * ty.rows() * ty.columns()), u64::from(ty.bits() / 8).max(1)),
        }
    }

    /// Applies an output's stream and transform feedback qualifiers. A block has no `ty`, since its members have.
    pub(super) fn capture(
        &mut self,
        layout: &Layout,
        ty: Option<Type>,
        space: Space,
        decorations: &mut Decorations,
        span: Span,
    ) {
        if space != Space::Output {
            return;
        }
        let stream = layout.number(Id::Stream).unwrap_or(self.defaults.stream);
        self.check(stream < self.limit(Resource::MaxVertexStreams).max(1), span, "the device has no such stream");
        decorations.stream = Some(stream).filter(|&stream| stream != 0);
        if !layout.has_any(Ids::TRANSFORM_FEEDBACK) {
            return;
        }
        let buffer = layout.number(Id::XfbBuffer).unwrap_or(self.defaults.xfb_buffer);
        decorations.xfb_buffer = Some(buffer);
        self.use_buffer(buffer, layout, span);
        if let (Some(offset), Some(ty)) = (layout.number(Id::XfbOffset), ty) {
            decorations.offset = Some(offset);
            self.claim_bytes(buffer, offset, ty, span);
        }
    }

    /// Notes that a declaration names a buffer, and perhaps its stride.
    pub(super) fn use_buffer(&mut self, buffer: u32, layout: &Layout, span: Span) {
        self.add_mode(Mode::Xfb);
        self.check(
            buffer < self.limit(Resource::MaxTransformFeedbackBuffers),
            span,
            "the device has no such transform feedback buffer",
        );
        if let Some(stride) = layout.number(Id::XfbStride) {
            let known = self.locations.buffers.entry(buffer).or_default().stride.get_or_insert((stride, span)).0;
            self.check(known == stride, span, "the buffer already has another `xfb_stride`");
        }
    }

    pub(super) fn claim_bytes(&mut self, buffer: u32, offset: u32, ty: Type, span: Span) {
        let (size, alignment) = self.captured_extent(ty);
        let bytes = u64::from(offset)..u64::from(offset) + size;
        self.check(bytes.start % alignment == 0, span, "`xfb_offset` must be a multiple of the size of the components");
        self.check(!self.b.types.holds(ty, Contents::RUNTIME_ARRAY), span, "a captured array needs a size");
        let buffer = self.locations.buffers.entry(buffer).or_default();
        let overlaps = buffer.taken.iter().any(|other| other.start < bytes.end && bytes.start < other.end);
        buffer.has_doubles |= alignment == 8;
        buffer.taken.push(bytes);
        let count = buffer.taken.len();
        _ = self.within(Limit::Members, count);
        self.check(!overlaps, span, "another output is captured at this offset");
    }

    /// Checks each buffer's stride against what it holds, and gives one to each that has none.
    pub(super) fn close_buffers(&mut self) {
        let largest = u64::from(self.limit(Resource::MaxTransformFeedbackInterleavedComponents)) * 4;
        let mut buffers = std::mem::take(&mut self.locations.buffers);
        for buffer in buffers.values_mut() {
            let alignment = if buffer.has_doubles { 8 } else { 4 };
            let needed = buffer.taken.iter().map(|bytes| bytes.end).max().unwrap_or(0).next_multiple_of(alignment);
            let (stride, span) = *buffer.stride.get_or_insert((needed.try_into().unwrap_or(u32::MAX), Span::default()));
            let stride = u64::from(stride);
            self.check(stride % alignment == 0, span, "`xfb_stride` must be a multiple of 4, or of 8 with doubles");
            self.check(stride >= needed, span, "`xfb_stride` is too small for the outputs in the buffer");
            self.check(
                stride <= largest || self.is_vulkan(),
                span,
                "a transform feedback buffer's stride is past the device's limit",
            );
        }
        self.locations.buffers = buffers;
    }
}
