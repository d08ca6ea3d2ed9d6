//! Leaves only casts that keep the width of each component. The others go through GLSL's packing functions.

use crate::ir::{Builder, Op, Scalar, Type, Value, Values};

pub(super) fn regroup(b: &mut Builder, source: Value, to: Type) -> Value {
    let from = b.type_of(source);
    let count = from.rows().min(to.rows());
    let (from_group, to_group) = (from.with_rows(from.rows() / count), to.with_rows(to.rows() / count));
    let convert = |index: u32| {
        let first = (index * from_group.rows()) as u8;
        let group = b.swizzle(source, &[first, first + 1, first + 2, first + 3][..from_group.rows() as usize]);
        one_group(b, group, to_group)
    };
    let groups: Values = (0..count).map(convert).collect();
    b.construct(to, &groups)
}

/// A vector as one scalar, or a scalar as a vector.
fn one_group(b: &mut Builder, source: Value, to: Type) -> Value {
    const HALVES: Type = Type::vector(Scalar::F16, 2);
    const DOUBLE: Type = Type::of(Scalar::F64);
    let (from, raw) = (b.type_of(source), |ty: Type| ty.with_scalar(ty.scalar().map_or(Scalar::U32, Scalar::raw)));
    // The first four need no integer type that the module lacks.
    let (name, parameter, result) = match (from, to, to.bits()) {
        (HALVES, ..) => ("packFloat2x16", from, Type::U32),
        (_, HALVES, _) => ("unpackFloat2x16", Type::U32, to),
        (_, DOUBLE, _) if from.rows() == 2 => ("packDouble2x32", raw(from), to),
        (DOUBLE, _, 32) => ("unpackDouble2x32", from, raw(to)),
        // These two are in every extension that has 64-bit integers.
        (.., 64) if from.bits() == 32 => ("packUint2x32", raw(from), raw(to)),
        (.., 32) if from.bits() == 64 => ("unpackUint2x32", raw(from), raw(to)),
        (.., bits) => {
            let names =
                if to.is_scalar() { ["pack16", "pack32", "pack64"] } else { ["unpack8", "unpack16", "unpack32"] };
            (names[(bits >> u32::from(to.is_scalar())) as usize / 16], raw(from), raw(to))
        }
    };
    let argument = b.bitcast(source, parameter);
    let packed = b.intrinsic(Op::Intrinsic, name, result, &[argument]);
    b.bitcast(packed, to)
}
