//! The depth bounds, stencil and depth tests.

use super::attachments::Surface;
use super::setup::Polygon;
use super::{Attachments, Context};
use crate::engine::cpu::resources::{read_bits, write_bits};
use crate::engine::cpu::sampler::passes;
use crate::format::Scalar;
use crate::script::{GraphicsState, StencilOp};

pub(super) struct DepthStencil<'a> {
    state: &'a GraphicsState,
    /// Each is present if a test uses it.
    depth: Option<(&'a Surface<'a>, Scalar)>,
    stencil: Option<&'a Surface<'a>>,
    /// Whether depths outside 0 to 1 are kept.
    is_unrestricted: bool,
}

impl<'a> DepthStencil<'a> {
    /// Nothing if every sample passes and nothing is written.
    pub fn new(Context { memory, graphics, .. }: Context<'a>, attachments: &'a Attachments<'a>) -> Option<Self> {
        let state = &graphics.state;
        let depth = attachments.depth.as_ref().filter(|_| state.depth_test || state.depth_bounds_test);
        let stencil = attachments.stencil.as_ref().filter(|_| state.stencil_test);
        depth.or(stencil)?;
        let extensions = &memory.script.requirements.device_extensions;
        let is_unrestricted = extensions.iter().any(|name| name == "VK_EXT_depth_range_unrestricted");
        Some(Self { state, depth: depth.map(|it| (it, it.codec.layout.fields[0].scalar)), stencil, is_unrestricted })
    }

    /// Either plane. They have the same size.
    pub fn surface(&self) -> &Surface<'a> {
        self.depth.map(|depth| depth.0).or(self.stencil).expect("some test is enabled")
    }

    /// Tests one sample, and writes its depth and stencil. `reference` is the shader's own stencil value.
    pub fn run(&self, polygon: &Polygon<'_>, index: usize, mut depth: f64, reference: Option<u32>) -> bool {
        let (state, viewport) = (self.state, polygon.shared.viewport);
        if state.depth_clamp {
            let (near, far) = (f64::from(viewport.min_depth), f64::from(viewport.max_depth));
            depth = depth.max(near.min(far)).min(near.max(far));
        }
        if !self.is_unrestricted {
            depth = depth.clamp(0.0, 1.0);
        }
        let (mut depth_passes, mut write) = (true, None);
        if let Some((surface, scalar)) = self.depth {
            let (bytes, new) = (surface.sample(index), scalar.nearest((depth as f32).into()));
            let stored = scalar.value(read_bits(bytes) & scalar.mask());
            if state.depth_bounds_test && !(state.depth_bounds[0]..=state.depth_bounds[1]).contains(&(stored as f32)) {
                return false;
            }
            depth_passes = !state.depth_test || passes(state.depth_compare_op, scalar.value(new), stored);
            write = (state.depth_test && state.depth_write && depth_passes).then_some((bytes, new));
        }
        if let Some(surface) = self.stencil {
            let (face, cell) =
                (if polygon.is_front { state.stencil_front } else { state.stencil_back }, &surface.sample(index)[0]);
            let (old, reference, mask) =
                (cell.get(), reference.unwrap_or(face.reference) as u8, face.compare_mask as u8);
            let stencil_passes = passes(face.compare_op, reference & mask, old & mask);
            let op = match (stencil_passes, depth_passes) {
                (false, _) => face.fail_op,
                (true, false) => face.depth_fail_op,
                (true, true) => face.pass_op,
            };
            cell.set(old ^ (old ^ updated(op, old, reference)) & face.write_mask as u8);
            if !stencil_passes {
                return false;
            }
        }
        write.into_iter().for_each(|(bytes, new)| write_bits(bytes, new));
        depth_passes
    }
}

fn updated(op: StencilOp, old: u8, reference: u8) -> u8 {
    match op {
        StencilOp::Keep => old,
        StencilOp::Zero => 0,
        StencilOp::Replace => reference,
        StencilOp::IncrementAndClamp => old.saturating_add(1),
        StencilOp::DecrementAndClamp => old.saturating_sub(1),
        StencilOp::Invert => !old,
        StencilOp::IncrementAndWrap => old.wrapping_add(1),
        StencilOp::DecrementAndWrap => old.wrapping_sub(1),
    }
}
