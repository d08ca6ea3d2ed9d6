//! Moves a stage's position between the conventions of two APIs.

use super::epilog::edit_position;
use crate::Result;
use crate::ir::{Module, Op};

/// A change of the range of depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// From `0..w` to `-w..w`.
    ToOpenGl,
    /// From `-w..w` to `0..w`.
    FromOpenGl,
}

/// Negates y if `flips_y`, and maps the depth. `gl_PerVertex` must be split.
pub fn adjust_clip_space(module: &mut Module, flips_y: bool, depth: Option<Depth>) -> Result<()> {
    if !flips_y && depth.is_none() {
        return Ok(());
    }
    edit_position(module, |b, position| {
        let [x, y, z, w] = [0, 1, 2, 3].map(|axis| b.extract(position, axis));
        let z = match depth {
            Some(Depth::ToOpenGl) => {
                let twice = b.apply_number(Op::FMul, z, 2.0);
                b.apply(Op::FSub, &[twice, w])
            }
            Some(Depth::FromOpenGl) => {
                let sum = b.apply(Op::FAdd, &[z, w]);
                b.apply_number(Op::FMul, sum, 0.5)
            }
            None => z,
        };
        let y = if flips_y { b.apply(Op::FNegate, &[y]) } else { y };
        b.construct(b.type_of(position), &[x, y, z, w])
    })
}
