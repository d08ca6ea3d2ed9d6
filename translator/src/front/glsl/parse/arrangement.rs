//! Places the members of a buffer block, where `offset` and `align` may override its packing rule.

use std::ops::Range;

use super::Parser;
use crate::ir::lay_out::{LARGEST_BLOCK, Stored};
use crate::ir::layout::Packing;
use crate::ir::{Span, Struct, Type};

/// What a member's layout qualifiers ask for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) row_major: bool,
    pub(super) offset: Option<u32>,
    pub(super) align: Option<u32>,
    pub(super) span: Span,
}

impl Parser<'_> {
    /// A block as its buffer holds it (GLSL 4.60, section 4.4.5).
    pub(super) fn arrange(&mut self, block: Struct, packing: Packing, placements: &[Placement]) -> Type {
        // Vulkan takes members in any order, and aligns a vector as its components.
        let is_relaxed = self.is_vulkan() && placements.iter().any(|placement| placement.offset.is_some());
        let mut taken: Vec<Range<u64>> = Vec::new();
        let diagnostics = &mut *self.diagnostics;
        let start = |index: usize, stored: &Stored, natural: u64| {
            let Placement { offset, align, span, .. } = placements[index];
            let alignment =
                if is_relaxed && stored.ty.is_vector() { Packing::Scalar.vector(stored.ty) } else { stored.extent }
                    .alignment;
            let wanted = offset.map_or(natural.min(LARGEST_BLOCK), u64::from);
            let start = wanted.next_multiple_of(align.unwrap_or(1).max(1).into());
            let bytes = start..start.saturating_add(stored.extent.size);
            if bytes.end > LARGEST_BLOCK {
                diagnostics.error(span, format_args!("the block is larger than {LARGEST_BLOCK} bytes"));
            } else if wanted % alignment != 0 {
                diagnostics
                    .error(span, format_args!("the offset must be a multiple of the member's alignment, {alignment}"));
            } else if is_relaxed && taken.iter().any(|other| other.start < bytes.end && bytes.start < other.end) {
                diagnostics.error(span, "the member overlaps another");
            } else if is_relaxed {
                taken.push(bytes);
            } else if wanted < natural {
                diagnostics.error(span, "the offset lies before the end of the previous member");
            }
            start
        };
        self.layouts.place(&mut self.b, block, packing, |index| placements[index].row_major, start).ty
    }
}
