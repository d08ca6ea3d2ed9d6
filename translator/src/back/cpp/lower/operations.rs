//! Replaces the operations that are conversions in C++, and those that mean nothing to a host that runs them in order.

use crate::Result;
use crate::ir::{
    Decorations, Edit, ImageFlags, Immediate, Module, Op, OpSet, Qualifiers, Scalar, Scope, Space, Synchronization,
    Type, Value,
};

const ADAPTED: OpSet = OpSet::range(Op::ImageSample, Op::ImageRead).union(OpSet::of(&[
    Op::PackHalf2x16,
    Op::UnpackHalf2x16,
    Op::PackDouble2x32,
    Op::UnpackDouble2x32,
    Op::ArithmeticFence,
    Op::TexelsResident,
    Op::BeginInterlock,
    Op::EndInterlock,
]));

pub fn adapt_operations(module: &mut Module) -> Result<()> {
    fence_volatile_loads(module)?;
    module.rewrite_ops(&ADAPTED, |b, value| {
        let (ty, first) = (b.type_of(value), b.operands(value).first().copied());
        Ok(Edit::Replace(match (b[value].op, first) {
            (Op::PackHalf2x16, Some(floats)) => {
                let halves = b.convert(floats, Scalar::F16);
                b.bitcast(halves, ty)
            }
            (Op::UnpackHalf2x16, Some(word)) => {
                let halves = b.bitcast(word, Type::vector(Scalar::F16, 2));
                b.convert(halves, Scalar::F32)
            }
            (Op::PackDouble2x32 | Op::UnpackDouble2x32, Some(bits)) => b.bitcast(bits, ty),
            (Op::ArithmeticFence, Some(number)) => number,
            // No image is sparse.
            (Op::TexelsResident, _) => b.bool(true),
            (Op::BeginInterlock | Op::EndInterlock, _) => return Ok(Edit::Remove),
            _ if b.image_arguments(value).is_some_and(|it| it.flags.contains(ImageFlags::RESIDENCY)) => b.zero(ty),
            _ => return Ok(Edit::Keep),
        }))
    })
}

/// A compiler would otherwise take a load out of the loop that polls with it.
fn fence_volatile_loads(module: &mut Module) -> Result<()> {
    let is_volatile = |module: &Module, load: Value| {
        let (root, has) =
            (module.path(module.operands(load)[0]).0, |it: &Decorations| it.qualifiers.contains(Qualifiers::VOLATILE));
        let members = || module.types.members(module.types.innermost(module.pointee(root)));
        matches!(module.space(root), Some(Space::Storage | Space::Workgroup))
            && (module[load].memory_access().volatile
                || module.global(root).is_some_and(|global| has(&global.decorations))
                || members().iter().any(|member| has(&member.decorations)))
    };
    if !module.uses(Op::Loop) {
        return Ok(());
    }
    module.rewrite(|b, value| {
        if b[value].op == Op::Load && is_volatile(b, value) {
            b.emit_with(
                Op::MemoryBarrier,
                Type::VOID,
                &[],
                Immediate::Synchronization(Synchronization::relaxed(Scope::Device)),
            );
        }
        Ok(Edit::Keep)
    })
}
