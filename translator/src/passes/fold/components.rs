//! The operations in which each component of the result comes from the same component of each operand.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::Numbers;
use crate::ir::{Op, Scalar};

pub(super) fn evaluate(op: Op, to: Scalar, operands: &[Numbers], index: usize) -> Option<u64> {
    let at = |position: usize| operands.get(position).map_or(0, |operand| operand.at(index));
    let second = operands.get(1).unwrap_or(&operands[0]);
    component(op, [operands[0].scalar, second.scalar], to, [at(0), at(1), at(2), at(3)])
}

/// One component of a result of type `to`, if `op` works component by component.
///
/// `from` and `second` are the types of the first two operands. All bits are zero-extended. An optimised caller whose
/// operation and types are constants is left with the code of that operation alone.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn component(op: Op, [from, second]: [Scalar; 2], to: Scalar, [x, y, z, w]: [u64; 4]) -> Option<u64> {
    let bits = match op {
        Op::Select => Some(if x != 0 { y } else { z }),
        Op::Bitcast => (from.bits() == to.bits()).then_some(x),
        _ if (Op::ConvertFToU..=Op::FConvert).contains(&op) => Some(convert(from, to, x)),
        // These only touch the sign, so they keep the rest of a NaN.
        Op::FNegate => Some(x ^ 1 << (from.bits() - 1)),
        Op::FAbs => Some(x & from.mask() >> 1),
        Op::FrexpExponent => Some(split(from.decode(x)).1 as u64),
        Op::Ldexp => Some(to.encode(scale(from.decode(x), second.sign_extend(y)))),
        _ if !from.is_float() => integer(op, from, [x, y, z, w]),
        _ if to == Scalar::Bool => compare(op, from.decode(x), from.decode(y)).map(u64::from),
        _ => float(op, to, [from.decode(x), from.decode(y), from.decode(z)]).map(|number| to.encode(number)),
    };
    Some(bits? & to.mask())
}

/// The same number in another type, as a constructor in GLSL converts it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    let integer = if from.is_signed() { from.sign_extend(bits) as u64 } else { bits };
    match to {
        _ if from.is_float() && to.is_integer() => match from.decode(bits) {
            // Converting to 64 bits is one instruction, and to 128 a library call.
            number if number.abs() < i64::MAX as f64 => number as i64 as u64,
            number => number as i128 as u64,
        },
        _ if to.is_integer() => integer,
        // Going through `f64` would round a 64-bit integer twice.
        Scalar::F32 if from.is_signed() => (integer as i64 as f32).to_bits().into(),
        Scalar::F32 if from.is_integer() => (integer as f32).to_bits().into(),
        _ => to.encode(from.decode(bits)),
    }
}

/// `number` times two to the power of `exponent`, in steps that are each a finite `f64`.
fn scale(number: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-2400, 2400) as i32;
    let third = exponent / 3;
    [third, third, exponent - 2 * third].into_iter().fold(number, |product, step| product * 2_f64.powi(step))
}

/// The significand and the exponent that `frexp` gives.
fn split(number: f64) -> (f64, i64) {
    if number == 0.0 || !number.is_finite() {
        return (number, 0);
    }
    let lift = if number.is_normal() { 0 } else { 64 };
    let exponent = (scale(number, lift).to_bits() >> 52 & 0x7ff) as i64 - 1022 - lift;
    (scale(number, -exponent), exponent)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn float(op: Op, scalar: Scalar, [x, y, z]: [f64; 3]) -> Option<f64> {
    Some(match op {
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => x * y,
        Op::FDiv => x / y,
        Op::FRem => x % y,
        // A device rounds the quotient, which can decide on which side of a whole number it lies.
        Op::FMod => x - y * scalar.decode(scalar.encode(x / y)).floor(),
        Op::Fma | Op::FusedMultiplyAdd if scalar == Scalar::F32 => (x as f32).mul_add(y as f32, z as f32).into(),
        Op::Fma | Op::FusedMultiplyAdd => x.mul_add(y, z),
        Op::QuantizeToF16 => {
            let half = half::f16::from_f64(x);
            if half.classify() == std::num::FpCategory::Subnormal { 0_f64.copysign(x) } else { half.to_f64() }
        }
        Op::Round | Op::RoundEven => x.round_ties_even(),
        Op::Trunc => x.trunc(),
        Op::Floor => x.floor(),
        Op::Ceil => x.ceil(),
        Op::Fract => x - x.floor(),
        Op::ModfFraction => (if x.is_infinite() { 0.0 } else { x.fract() }).copysign(x),
        Op::FrexpSignificand => split(x).0,
        Op::FSign if x == 0.0 => x,
        Op::FSign => x.signum(),
        Op::Radians => x.to_radians(),
        Op::Degrees => x.to_degrees(),
        Op::Sin => x.sin(),
        Op::Cos => x.cos(),
        Op::Tan => x.tan(),
        Op::Asin => x.asin(),
        Op::Acos => x.acos(),
        Op::Atan => x.atan(),
        Op::Sinh => x.sinh(),
        Op::Cosh => x.cosh(),
        Op::Tanh => x.tanh(),
        Op::Asinh => x.asinh(),
        Op::Acosh => x.acosh(),
        Op::Atanh => x.atanh(),
        Op::Atan2 => x.atan2(y),
        Op::Pow => x.powf(y),
        Op::Exp => x.exp(),
        Op::Log => x.ln(),
        Op::Exp2 => x.exp2(),
        Op::Log2 => x.log2(),
        Op::Sqrt => x.sqrt(),
        Op::InverseSqrt => x.sqrt().recip(),
        Op::FMin | Op::NMin => x.min(y),
        Op::FMax | Op::NMax => x.max(y),
        Op::FClamp | Op::NClamp => x.max(y).min(z),
        Op::FMix => x * (1.0 - z) + y * z,
        Op::Step => f64::from(u8::from(y.partial_cmp(&x) != Some(Less))),
        Op::SmoothStep => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn compare(op: Op, x: f64, y: f64) -> Option<bool> {
    let order = x.partial_cmp(&y);
    Some(match op {
        Op::IsNan => x.is_nan(),
        Op::IsInf => x.is_infinite(),
        Op::FOrdEqual => x == y,
        Op::FUnordNotEqual => x != y,
        Op::FOrdLessThan => x < y,
        Op::FOrdGreaterThan => x > y,
        Op::FOrdLessThanEqual => x <= y,
        Op::FOrdGreaterThanEqual => x >= y,
        Op::FUnordEqual => matches!(order, None | Some(Equal)),
        Op::FOrdNotEqual => matches!(order, Some(Less | Greater)),
        Op::FUnordLessThan => matches!(order, None | Some(Less)),
        Op::FUnordGreaterThan => matches!(order, None | Some(Greater)),
        Op::FUnordLessThanEqual => order != Some(Greater),
        Op::FUnordGreaterThanEqual => order != Some(Less),
        _ => return None,
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn integer(op: Op, scalar: Scalar, [x, y, z, w]: [u64; 4]) -> Option<u64> {
    let [signed_x, signed_y, signed_z] = [x, y, z].map(|bits| scalar.sign_extend(bits));
    let remainder = || signed_x.checked_rem(signed_y).unwrap_or(0);
    let low_ones = |count: u64| !u64::MAX.unbounded_shl(count as u32);
    let highest_one = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match op {
        Op::SNegate => x.wrapping_neg(),
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::UDiv => x.checked_div(y).unwrap_or(0),
        Op::UMod => x.checked_rem(y).unwrap_or(0),
        Op::SDiv if y == 0 => 0,
        Op::SDiv => signed_x.wrapping_div(signed_y) as u64,
        Op::SMod if remainder() != 0 && (remainder() < 0) != (signed_y < 0) => (remainder() + signed_y) as u64,
        Op::SRem | Op::SMod => remainder() as u64,
        Op::AddCarry => (x.wrapping_add(y) & scalar.mask() < x).into(),
        Op::UMulHigh => ((u128::from(x) * u128::from(y)) >> scalar.bits()) as u64,
        Op::SMulHigh => ((i128::from(signed_x) * i128::from(signed_y)) >> scalar.bits()) as u64,
        Op::SAbs => signed_x.unsigned_abs(),
        Op::SSign => signed_x.signum() as u64,
        Op::UMin => x.min(y),
        Op::UMax => x.max(y),
        Op::UClamp => x.max(y).min(z),
        Op::SMin => signed_x.min(signed_y) as u64,
        Op::SMax => signed_x.max(signed_y) as u64,
        Op::SClamp => signed_x.max(signed_y).min(signed_z) as u64,
        Op::ShiftLeft => x.wrapping_shl(y as u32),
        Op::ShiftRightLogical => x.wrapping_shr(y as u32),
        Op::ShiftRightArithmetic => signed_x.wrapping_shr(y as u32) as u64,
        Op::Not => !x,
        Op::BitwiseOr | Op::LogicalOr => x | y,
        Op::BitwiseAnd | Op::LogicalAnd => x & y,
        Op::BitwiseXor => x ^ y,
        Op::BitFieldInsert => x ^ (x ^ y.unbounded_shl(z as u32)) & low_ones(w).unbounded_shl(z as u32),
        Op::BitFieldUExtract => x.unbounded_shr(y as u32) & low_ones(z),
        Op::BitFieldSExtract => {
            let unused = 64 - z.min(64) as u32;
            (x.unbounded_shr(y as u32).unbounded_shl(unused) as i64).unbounded_shr(unused) as u64
        }
        Op::BitReverse => x.reverse_bits() >> (64 - scalar.bits()),
        Op::BitCount => x.count_ones().into(),
        Op::FindILsb => highest_one(x & x.wrapping_neg()),
        Op::FindUMsb => highest_one(x),
        Op::FindSMsb => highest_one((signed_x ^ signed_x >> 63) as u64),
        Op::LogicalNot => (x == 0).into(),
        Op::IEqual | Op::LogicalEqual => (x == y).into(),
        Op::INotEqual | Op::LogicalNotEqual => (x != y).into(),
        Op::ULessThan | Op::SubBorrow => (x < y).into(),
        Op::ULessThanEqual => (x <= y).into(),
        Op::UGreaterThan => (x > y).into(),
        Op::UGreaterThanEqual => (x >= y).into(),
        Op::SLessThan => (signed_x < signed_y).into(),
        Op::SLessThanEqual => (signed_x <= signed_y).into(),
        Op::SGreaterThan => (signed_x > signed_y).into(),
        Op::SGreaterThanEqual => (signed_x >= signed_y).into(),
        _ => return None,
    })
}
