//! Leaves only the arithmetic that HLSL has for doubles. Its other functions take one, and round it to a float first.

use super::ShaderModel;
use super::operations::face_forward;
use crate::ir::{Builder, Edit, Flags, Module, Op, OpSet, Scalar, Type, Value, Values};
use crate::passes::polyfill::polyfill_where;
use crate::passes::regroup::regroup;
use crate::{Feature, Result};

const WORDS: Type = Type::vector(Scalar::U32, 2);

/// What must be expanded or refused.
const INEXACT: OpSet = OpSet::range(Op::Round, Op::Trunc)
    .union(OpSet::range(Op::FSign, Op::MatrixInverse))
    .union(OpSet::range(Op::FMix, Op::Ldexp))
    .union(OpSet::range(Op::Length, Op::InterpolateAtOffset))
    .union(OpSet::range(Op::VectorTimesMatrix, Op::Transpose))
    .union(OpSet::range(Op::DPdx, Op::FwidthCoarse))
    .union(OpSet::range(Op::ModfFraction, Op::FrexpExponent))
    .union(OpSet::of(&[Op::Dot, Op::FusedMultiplyAdd]));

fn takes_doubles(module: &Module, value: Value) -> bool {
    module.operands(value).first().is_some_and(|&first| module.type_of(first).scalar() == Some(Scalar::F64))
}

/// Tests for NaN and infinity by comparing, since the bits of a double take 64-bit integers.
pub fn classify(module: &mut Module) -> Result<()> {
    polyfill_where(module, &const { OpSet::of(&[Op::NMin, Op::NMax, Op::NClamp]) }, takes_doubles)?;
    module.rewrite_ops(&const { OpSet::of(&[Op::IsNan, Op::IsInf]) }, |b, value| {
        if !takes_doubles(b, value) {
            return Ok(Edit::Keep);
        }
        let [number] = b.arguments(value);
        let magnitude = b.apply(Op::FAbs, &[number]);
        let result = match b[value].op {
            Op::IsNan => b.apply(Op::FUnordNotEqual, &[number, number]),
            _ => b.apply_number(Op::FOrdGreaterThan, magnitude, f64::MAX),
        };
        b.add_flags(result, Flags::NO_CONTRACTION);
        Ok(Edit::Replace(result))
    })
}

pub fn expand(module: &mut Module, model: ShaderModel) -> Result<()> {
    polyfill_where(
        module,
        &const { OpSet::of(&[Op::Transpose, Op::Determinant, Op::FMix, Op::Reflect]) },
        takes_doubles,
    )?;
    module.rewrite_ops(&INEXACT, |b, value| {
        if !takes_doubles(b, value) {
            return Ok(Edit::Keep);
        }
        let (op, ty, operands) = (b[value].op, b.type_of(value), Values::from_slice(b.operands(value)));
        b.flags = b[value].flags & Flags::NO_CONTRACTION;
        let result = function(b, op, ty, &operands);
        result.map(Edit::Replace).ok_or_else(|| model.lacks(Feature::OperationOn(op, Scalar::F64)))
    })
}

fn function(b: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let flag = |b: &mut Builder, op, x, y| {
        let holds = b.apply(op, &[x, y]);
        b.convert(holds, Scalar::F64)
    };
    Some(match (op, operands) {
        (Op::Fma | Op::FusedMultiplyAdd, _) => b.intrinsic(Op::Intrinsic, "fma", ty, operands),
        (Op::Dot, &[x, y]) => dot(b, x, y),
        (Op::VectorTimesMatrix, &[vector, matrix]) => b.construct_with(ty, |b, index| {
            let column = b.extract(matrix, index);
            dot(b, vector, column)
        }),
        (Op::MatrixTimesVector, &[matrix, vector]) => transform(b, matrix, vector),
        (Op::MatrixTimesMatrix, &[left, right]) => b.construct_with(ty, |b, index| {
            let column = b.extract(right, index);
            transform(b, left, column)
        }),
        (Op::Cross, &[x, y]) => {
            let products = [[[1, 2, 0], [2, 0, 1]], [[2, 0, 1], [1, 2, 0]]].map(|[of_x, of_y]| {
                let factors = [b.swizzle(x, &of_x), b.swizzle(y, &of_y)];
                b.apply(Op::FMul, &factors)
            });
            b.apply(Op::FSub, &products)
        }
        (Op::FSign, &[x]) => {
            let zero = b.zero(ty);
            let signs = [flag(b, Op::FOrdGreaterThan, x, zero), flag(b, Op::FOrdLessThan, x, zero)];
            b.apply(Op::FSub, &signs)
        }
        (Op::Step, &[edge, x]) => flag(b, Op::FOrdGreaterThanEqual, x, edge),
        (Op::SmoothStep, &[low, high, x]) => {
            let ratio = [b.apply(Op::FSub, &[x, low]), b.apply(Op::FSub, &[high, low])];
            let clamped = [b.apply(Op::FDiv, &ratio), b.zero(ty), b.constant(ty, 1.0)];
            let t = b.apply(Op::FClamp, &clamped);
            let twice = b.apply_number(Op::FMul, t, -2.0);
            let factors = [b.apply(Op::FMul, &[t, t]), b.apply_number(Op::FAdd, twice, 3.0)];
            b.apply(Op::FMul, &factors)
        }
        (Op::RoundEven | Op::Round | Op::Floor | Op::Ceil | Op::Trunc, &[x]) => whole(b, op, x),
        (Op::Sqrt, &[x]) => square_root(b, x),
        (Op::InverseSqrt, &[x]) => {
            let ratio = [b.constant(ty, 1.0), square_root(b, x)];
            b.apply(Op::FDiv, &ratio)
        }
        (Op::Length, &[x]) => {
            let square = dot(b, x, x);
            square_root(b, square)
        }
        (Op::Distance, _) => {
            let difference = b.apply(Op::FSub, operands);
            function(b, Op::Length, ty, &[difference])?
        }
        (Op::Normalize, &[x]) => {
            let length = function(b, Op::Length, ty.component(), operands)?;
            let length = b.splat(length, ty.rows());
            b.apply(Op::FDiv, &[x, length])
        }
        (Op::FaceForward, _) => face_forward(b, operands, dot),
        (Op::Refract, &[incident, normal, ratio]) => refract(b, incident, normal, ratio),
        (Op::Ldexp | Op::FrexpSignificand | Op::FrexpExponent, _) => b.construct_with(ty, |b, index| {
            let parts: Values = operands.iter().map(|&operand| b.extract(operand, index)).collect();
            if op == Op::Ldexp { scale(b, parts[0], parts[1]) } else { split(b, op, parts[0]) }
        }),
        (Op::Fract, &[x]) => {
            let below = whole(b, Op::Floor, x);
            b.apply(Op::FSub, &[x, below])
        }
        _ => return None,
    })
}

fn dot(b: &mut Builder, x: Value, y: Value) -> Value {
    let products = b.apply(Op::FMul, &[x, y]);
    (1..b.type_of(x).rows()).fold(b.extract(products, 0), |sum, index| {
        let product = b.extract(products, index);
        b.apply(Op::FAdd, &[sum, product])
    })
}

fn transform(b: &mut Builder, matrix: Value, vector: Value) -> Value {
    let term = |b: &mut Builder, index| {
        let factors = [b.extract(matrix, index), b.extract(vector, index)];
        b.apply(Op::VectorTimesScalar, &factors)
    };
    (1..b.type_of(vector).rows()).fold(term(b, 0), |sum, index| {
        let term = term(b, index);
        b.apply(Op::FAdd, &[sum, term])
    })
}

fn refract(b: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let (ty, ratio, cosine) = (b.type_of(incident), b.convert(ratio, Scalar::F64), dot(b, normal, incident));
    let [cosine_squared, ratio_squared] = [cosine, ratio].map(|factor| b.apply(Op::FMul, &[factor, factor]));
    let sine_squared = b.apply_number(Op::FSub, cosine_squared, 1.0);
    let bent = b.apply(Op::FMul, &[ratio_squared, sine_squared]);
    let square = b.apply_number(Op::FAdd, bent, 1.0);
    let terms = [b.apply(Op::FMul, &[ratio, cosine]), square_root(b, square)];
    let along = b.apply(Op::FAdd, &terms);
    let parts = [[incident, ratio], [normal, along]].map(|factors| b.apply(Op::VectorTimesScalar, &factors));
    let (result, is_reflected, zero) =
        (b.apply(Op::FSub, &parts), b.apply_number(Op::FOrdLessThan, square, 0.0), b.zero(ty));
    b.select(is_reflected, zero, result)
}

/// `ldexp` of a scalar, by three powers of two that are each a normal number.
fn scale(b: &mut Builder, x: Value, exponent: Value) -> Value {
    let wide = if b.type_of(exponent).bits() == 64 { Scalar::I64 } else { Scalar::I32 };
    let exponent = b.convert(exponent, wide);
    let exponent = b.apply_number(Op::SMax, exponent, -3000.0);
    let exponent = b.apply_number(Op::SMin, exponent, 3000.0);
    let exponent = b.convert(exponent, Scalar::I32);
    let third = b.apply_number(Op::SDiv, exponent, 3.0);
    let rest = b.apply_number(Op::IMul, third, -2.0);
    [third, third, b.apply(Op::IAdd, &[exponent, rest])].into_iter().fold(x, |x, exponent| {
        let biased = b.apply_number(Op::IAdd, exponent, 1023.0);
        let words = [b.i32(0), b.apply_number(Op::ShiftLeft, biased, 20.0)];
        let words = b.construct(WORDS.signed(), &words);
        let factor = b.bitcast(words, b.type_of(x));
        b.apply(Op::FMul, &[x, factor])
    })
}

/// One result of `frexp` of a scalar. A subnormal number counts as zero, as Vulkan allows.
fn split(b: &mut Builder, op: Op, x: Value) -> Value {
    let words = b.bitcast(x, WORDS.signed());
    let (low, high) = (b.extract(words, 0), b.extract(words, 1));
    let field = b.apply_number(Op::BitwiseAnd, high, f64::from(0x7ff0_0000));
    let result = if op == Op::FrexpExponent {
        let biased = b.apply_number(Op::ShiftRightArithmetic, field, 20.0);
        b.apply_number(Op::ISub, biased, 1022.0)
    } else {
        let rest = b.apply(Op::BitwiseXor, &[high, field]);
        let words = [low, b.apply_number(Op::BitwiseOr, rest, f64::from(1022 << 20))];
        let words = b.construct(WORDS.signed(), &words);
        b.bitcast(words, b.type_of(x))
    };
    let ty = b.type_of(result);
    let (is_zero, zero) = (b.apply_number(Op::IEqual, field, 0.0), b.zero(ty));
    b.select(is_zero, zero, result)
}

/// Scales a number into a float's range, takes the root there, and refines it twice by Newton's method.
fn square_root(b: &mut Builder, x: Value) -> Value {
    let ty = b.type_of(x);
    let (mut scaled, mut factor) = (x, b.constant(ty, 1.0));
    for exponent in [512, 256, 128, 64] {
        let (limit, one) = (2_f64.powi(exponent), b.constant(ty, 1.0));
        let mut root = one;
        for (compare, limit) in [(Op::FOrdGreaterThan, limit), (Op::FOrdLessThan, limit.recip())] {
            let (is_past, step) = (b.apply_number(compare, scaled, limit), b.constant(ty, limit.sqrt()));
            root = b.select(is_past, step, root);
        }
        let square = b.apply(Op::FMul, &[root, root]);
        (scaled, factor) = (b.apply(Op::FDiv, &[scaled, square]), b.apply(Op::FMul, &[factor, root]));
    }
    let single = b.convert(scaled, Scalar::F32);
    let estimate = b.apply(Op::Sqrt, &[single]);
    let estimate = b.convert(estimate, Scalar::F64);
    let refined = (0..2).fold(estimate, |root, _| {
        let quotient = b.apply(Op::FDiv, &[scaled, root]);
        let sum = b.apply(Op::FAdd, &[root, quotient]);
        b.apply_number(Op::FMul, sum, 0.5)
    });
    // Zero and infinity are their own roots, and Newton's step would make a NaN of them.
    let (twice, result) = (b.apply(Op::FAdd, &[scaled, scaled]), b.apply(Op::FMul, &[refined, factor]));
    let is_own = b.apply(Op::FOrdEqual, &[twice, scaled]);
    b.select(is_own, estimate, result)
}

/// Rounds by way of two integers of 26 bits, past which a double has no fraction. A compiler may fold away the usual
/// trick of adding a large number and subtracting it.
fn whole(b: &mut Builder, op: Op, x: Value) -> Value {
    const STEP: f64 = (1 << 26) as f64;
    let cut = |b: &mut Builder, number| {
        let integer = b.convert(number, Scalar::U32);
        (b.convert(integer, Scalar::F64), integer)
    };
    let (magnitude, is_negative) = (b.apply(Op::FAbs, &[x]), b.apply_number(Op::FOrdLessThan, x, 0.0));
    let steps = b.apply_number(Op::FMul, magnitude, STEP.recip());
    let steps = cut(b, steps).0;
    let high = b.apply_number(Op::FMul, steps, STEP);
    let rest = b.apply(Op::FSub, &[magnitude, high]);
    let (low, low_bits) = cut(b, rest);
    let (mut result, fraction) = (b.apply(Op::FAdd, &[high, low]), b.apply(Op::FSub, &[rest, low]));
    if op != Op::Trunc {
        let goes_out = if matches!(op, Op::Round | Op::RoundEven) {
            let odd = b.apply_number(Op::BitwiseAnd, low_bits, 1.0);
            let tie = [b.apply_number(Op::FOrdEqual, fraction, 0.5), b.convert(odd, Scalar::Bool)];
            let either = [b.apply_number(Op::FOrdGreaterThan, fraction, 0.5), b.apply(Op::LogicalAnd, &tie)];
            b.apply(Op::LogicalOr, &either)
        } else {
            let both = [
                b.apply_number(Op::FOrdGreaterThan, fraction, 0.0),
                if op == Op::Floor { is_negative } else { b.not(is_negative) },
            ];
            b.apply(Op::LogicalAnd, &both)
        };
        let one = b.convert(goes_out, Scalar::F64);
        result = b.apply(Op::FAdd, &[result, one]);
    }
    let negated = b.apply(Op::FNegate, &[result]);
    let (signed, has_fraction) =
        (b.select(is_negative, negated, result), b.apply_number(Op::FOrdLessThan, magnitude, STEP * STEP));
    b.select(has_fraction, signed, x)
}

/// A cast with 64-bit components on either side. `asuint` and `asdouble` take one double apart and put one together.
pub fn cast(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = b.type_of(value);
    let has_doubles = [from, to].iter().any(|ty| ty.scalar() == Some(Scalar::F64));
    if !has_doubles && from.bits() != to.bits() {
        return regroup(b, value, to);
    }
    let count = from.rows().min(to.rows());
    let (one_from, one_to) = (from.with_rows(from.rows() / count), to.with_rows(to.rows() / count));
    let convert = |index: u32| {
        let first = (index * one_from.rows()) as u8;
        let part = b.swizzle(value, &[first, first + 1][..one_from.rows() as usize]);
        let words = match one_from.scalar() {
            Some(Scalar::F64) => {
                let words = b.local(WORDS);
                b.set_name(words, "words");
                let operands = [part, b.access_part(words, 0), b.access_part(words, 1)];
                b.intrinsic(Op::WritingIntrinsic, "asuint", Type::VOID, &operands);
                b.load(words)
            }
            _ if one_from.bits() == 64 => regroup(b, part, WORDS),
            _ => b.bitcast(part, WORDS),
        };
        match one_to.scalar() {
            Some(Scalar::F64) => {
                let halves = [b.extract(words, 0), b.extract(words, 1)];
                b.intrinsic(Op::Intrinsic, "asdouble", one_to, &halves)
            }
            _ if one_to.bits() == 64 => regroup(b, words, one_to),
            _ => b.bitcast(words, one_to),
        }
    };
    let parts: Values = (0..count).map(convert).collect();
    b.construct(to, &parts)
}
