//! Casts between 64-bit components and narrower ones with shifts, for languages whose casts keep the width.

use crate::ir::{Builder, Op, Scalar, Type, Value};

/// A bit cast to or from one or two 64-bit components, by way of words.
pub fn regroup(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = b.type_of(value);
    let count = from.bits() * from.rows() / 64;
    let (wide, words) = (Type::vector(Scalar::U64, count), Type::vector(Scalar::U32, 2 * count));
    let half = b.constant_bits(wide.with_scalar(Scalar::U32), 32);
    if from.bits() == 64 {
        let value = b.bitcast(value, wide);
        let high = b.apply(Op::ShiftRightLogical, &[value, half]);
        let halves = [value, high].map(|part| b.convert(part, Scalar::U32));
        let apart = b.construct(words, &halves);
        let words = b.swizzle(apart, if count == 1 { &[0, 1] } else { &[0, 2, 1, 3] });
        return b.bitcast(words, to);
    }
    let words = b.bitcast(value, words);
    let [low, high] = [[0, 2], [1, 3]].map(|components| {
        let word = b.swizzle(words, &components[..count as usize]);
        b.convert(word, Scalar::U64)
    });
    let high = b.apply(Op::ShiftLeft, &[high, half]);
    let joined = b.apply(Op::BitwiseOr, &[low, high]);
    b.bitcast(joined, to)
}
