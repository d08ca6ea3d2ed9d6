//! Spells out the two ways of making a composite from others that text languages have no expression for.
//!
//! ```text
//! Shuffle a, b swizzle(0, 1, 5)  →  vec3(a.xy, b.y)
//! Insert v, s index(1)           →  vec3(v.x, s, v.z)
//! Insert array, s index(1)       →  copy = array; copy[1] = s; copy
//! ```

use smallvec::SmallVec;

use crate::Result;
use crate::ir::{Block, Builder, Edit, Immediate, Module, Op, OpSet, Value, Values};

/// Leaves no [`Op::Insert`], and no [`Op::Shuffle`] of two vectors.
pub fn expand_composite_edits(module: &mut Module) -> Result<()> {
    const OPS: OpSet = OpSet::of(&[Op::Shuffle, Op::Insert]);
    if module.uses_any(&OPS) && module.first(Block::MODULE).is_some() {
        module.rewrite_module_scope(|b, value| Ok(expand_composite_edit(b, value)))?;
    }
    module.rewrite_ops(&OPS, |b, value| Ok(expand_composite_edit(b, value)))
}

/// The same for one instruction, for a pass that is walking the module anyway.
pub fn expand_composite_edit(b: &mut Builder, value: Value) -> Edit {
    let (&[first, second], ty, replaced) = (b.operands(value), b.type_of(value), b[value].index()) else {
        return Edit::Keep;
    };
    Edit::Replace(match (b[value].op, b[value].immediate) {
        (_, Immediate::Swizzle(swizzle)) => {
            let split = b.type_of(first).rows() as u8;
            let runs = swizzle.components().chunk_by(|&x, &y| first == second || (x < split) == (y < split));
            let pick = |run: &[u8]| {
                let own: SmallVec<[u8; 4]> = run.iter().map(|&of| of.checked_sub(split).unwrap_or(of)).collect();
                b.swizzle(if run[0] < split { first } else { second }, &own)
            };
            let parts: Values = runs.map(pick).collect();
            b.construct(ty, &parts)
        }
        (Op::Insert, _) if ty.is_numeric() || b.function.is_none() => {
            if b.types.part_count(ty).is_none_or(|count| count > u16::MAX.into()) {
                return Edit::Keep;
            }
            b.construct_with(ty, |b, index| if index == replaced { second } else { b.extract(first, index) })
        }
        (Op::Insert, _) => {
            let copy = b.local_with(first);
            let part = b.access_part(copy, replaced);
            b.store(part, second);
            b.load(copy)
        }
        _ => return Edit::Keep,
    })
}

/// Joins the neighbouring parts of a new vector that come from one vector: `vec4(v.x, v.y, v.z, w)` is `vec4(v, w)`.
pub fn join_components(b: &mut Builder, value: Value) -> Edit {
    let source = |part: Value| {
        let whole = *b.operands(part).first().filter(|_| b[part].op == Op::Extract)?;
        b.type_of(whole).is_vector().then_some((whole, b[part].index() as u8))
    };
    let ty = b.type_of(value);
    let joins = |pair: &[Value]| source(pair[0]).is_some_and(|x| source(pair[1]).is_some_and(|y| x.0 == y.0));
    if b[value].op != Op::Construct || !ty.is_vector() || !b.operands(value).windows(2).any(joins) {
        return Edit::Keep;
    }
    let sources: SmallVec<[_; 4]> = b.operands(value).iter().map(|&part| (part, source(part))).collect();
    let runs = sources.chunk_by(|x, y| x.1.zip(y.1).is_some_and(|(x, y)| x.0 == y.0));
    let join = |run: &[(Value, Option<(Value, u8)>)]| match run {
        [(_, Some((whole, _))), _, ..] => {
            let components: SmallVec<[u8; 4]> = run.iter().filter_map(|part| Some(part.1?.1)).collect();
            b.swizzle(*whole, &components)
        }
        _ => run[0].0,
    };
    let parts: Values = runs.map(join).collect();
    Edit::Replace(b.construct(ty, &parts))
}
