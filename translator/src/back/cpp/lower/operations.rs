//! Replaces the operations that are conversions in C++, and those that mean nothing to a host that runs them in order.

use crate::Result;
use crate::ir::{Edit, ImageFlags, Module, Op, OpSet, Scalar, Type};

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
