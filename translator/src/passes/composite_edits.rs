//! Spells out the two ways of making a composite from others that text languages have no expression for.
//!
//! ```text
//! Shuffle a, b swizzle(0, 1, 5)  →  vec3(a.xy, b.y)
//! Insert v, s index(1)           →  vec3(v.x, s, v.z)
//! Insert array, s index(1)       →  copy = array; copy[1] = s; copy
//! ```

use crate::Result;
use crate::ir::{Builder, Edit, Immediate, Module, Op, OpSet, Value, Values};

/// Leaves no [`Op::Insert`], and no [`Op::Shuffle`] of two vectors.
pub fn expand_composite_edits(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::Shuffle, Op::Insert]) }, |b, value| {
        let &[first, second] = b.operands(value) else { return Ok(Edit::Keep) };
        let ty = b.type_of(value);
        Ok(Edit::Replace(match b[value].immediate {
            Immediate::Swizzle(swizzle) => {
                let split = b.type_of(first).rows() as u8;
                let runs = swizzle.components().chunk_by(|&x, &y| first == second || (x < split) == (y < split));
                let parts: Values =
                    runs.map(|run| pick(b, if run[0] < split { first } else { second }, run, split)).collect();
                b.construct(ty, &parts)
            }
            _ if ty.is_numeric() => {
                let replaced = b[value].index();
                b.construct_with(ty, |b, index| if index == replaced { second } else { b.extract(first, index) })
            }
            _ => {
                let copy = b.local_with(first);
                let part = b.access_part(copy, b[value].index());
                b.store(part, second);
                b.load(copy)
            }
        }))
    })
}

/// Components of one vector. Those from `split` on are counted from there.
fn pick(b: &mut Builder, vector: Value, run: &[u8], split: u8) -> Value {
    let components: smallvec::SmallVec<[u8; 4]> = run.iter().map(|&of| of.checked_sub(split).unwrap_or(of)).collect();
    b.swizzle(vector, &components)
}
