//! Casts between 64-bit components and narrower ones with shifts, for languages whose casts keep the width.

use crate::ir::{Builder, Op, Scalar, Type, Value};

/// A bit cast to or from one or two 64-bit components, by way of words.
pub fn regroup(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = b.type_of(value);
    let (wide, half) = (Type::of(Scalar::U64), b.u32(32));
    let words = Type::vector(Scalar::U32, from.bits() * from.rows() / 32);
    if from.bits() == 64 {
        let value = b.bitcast(value, from.with_scalar(Scalar::U64));
        let words = b.construct_with(words, |b, index| {
            let part = b.extract(value, index / 2);
            let part = if index % 2 == 1 { b.apply(Op::ShiftRightLogical, &[part, half]) } else { part };
            b.convert(part, Scalar::U32)
        });
        return b.bitcast(words, to);
    }
    let words = b.bitcast(value, words);
    let joined = b.construct_with(wide.with_rows(to.rows()), |b, index| {
        let [low, high] = [0, 1].map(|half| {
            let word = b.extract(words, 2 * index + half);
            b.convert(word, Scalar::U64)
        });
        let high = b.apply(Op::ShiftLeft, &[high, half]);
        b.apply(Op::BitwiseOr, &[low, high])
    });
    b.bitcast(joined, to)
}
