//! Evaluates the operations that a specialization constant's expression may hold.

use crate::ir::{Builder, Immediate, Instruction, Op, Scalar, Value, Values};

/// The constant that `instruction` gives for constant `operands`, if it is an operation that can be evaluated.
///
/// An undefined result, such as that of a division by zero, is zero.
pub fn fold(b: &mut Builder, instruction: &Instruction, operands: &[Value]) -> Option<Value> {
    let Instruction { op, ty, immediate, .. } = *instruction;
    let components = |b: &mut Builder| -> Values {
        let mut all = Values::new();
        for &operand in operands {
            (0..b.type_of(operand).rows()).for_each(|index| all.push(b.extract(operand, index)));
        }
        all
    };
    Some(match (op, immediate) {
        (Op::Extract, Immediate::Index(index)) => b.extract(operands[0], index),
        (Op::Insert, Immediate::Index(replaced)) => {
            b.types.part_count(ty)?;
            b.construct_with(ty, |b, index| if index == replaced { operands[1] } else { b.extract(operands[0], index) })
        }
        (Op::Shuffle, Immediate::Swizzle(swizzle)) => {
            let all = components(b);
            b.construct_with(ty, |_, index| all[usize::from(swizzle.components()[index as usize])])
        }
        (Op::Construct, _) if ty.is_vector() => {
            let all = components(b);
            b.construct(ty, &all)
        }
        (Op::Construct, _) => b.constant_composite(ty, operands),
        (Op::CopyLogical, _) if b.type_of(operands[0]) == ty => operands[0],
        (Op::Select, _) if b.type_of(operands[0]).is_scalar() => {
            operands[if b.as_bits(operands[0]) == Some(1) { 1 } else { 2 }]
        }
        _ if ty.is_scalar_or_vector() && operands.iter().all(|&operand| b.type_of(operand).rows() == ty.rows()) => {
            let (from, to) = (b.type_of(*operands.first()?).scalar()?, ty.scalar()?);
            let mut parts = Values::new();
            for index in 0..ty.rows() {
                let mut bits = [0; 3];
                for (bits, &operand) in bits.iter_mut().zip(operands) {
                    let component = b.extract(operand, index);
                    *bits = b.as_bits(component).unwrap_or(0);
                }
                parts.push(b.constant_bits(ty.component(), fold_scalar(op, from, to, bits)?));
            }
            b.construct(ty, &parts)
        }
        _ => return None,
    })
}

fn fold_scalar(op: Op, from: Scalar, to: Scalar, [x, y, z]: [u64; 3]) -> Option<u64> {
    let (signed_x, signed_y) = (from.sign_extend(x), from.sign_extend(y));
    let remainder = signed_x.checked_rem(signed_y).unwrap_or(0);
    Some(match op {
        Op::Bitcast | Op::UConvert => x,
        Op::SConvert => signed_x as u64,
        Op::FConvert => to.encode(from.decode(x)),
        Op::QuantizeToF16 => {
            let half = half::f16::from_f64(from.decode(x));
            let is_subnormal = half.classify() == std::num::FpCategory::Subnormal;
            to.encode(if is_subnormal { 0f64.copysign(half.to_f64()) } else { half.to_f64() })
        }
        Op::Select if x != 0 => y,
        Op::Select => z,
        Op::SNegate => x.wrapping_neg(),
        Op::Not => !x,
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::UDiv => x.checked_div(y).unwrap_or(0),
        Op::UMod => x.checked_rem(y).unwrap_or(0),
        Op::SDiv => signed_x.checked_div(signed_y).unwrap_or(0) as u64,
        Op::SMod if remainder != 0 && (remainder < 0) != (signed_y < 0) => (remainder + signed_y) as u64,
        Op::SRem | Op::SMod => remainder as u64,
        Op::ShiftLeft => x.wrapping_shl(y as u32),
        Op::ShiftRightLogical => x.wrapping_shr(y as u32),
        Op::ShiftRightArithmetic => signed_x.wrapping_shr(y as u32) as u64,
        Op::BitwiseOr | Op::LogicalOr => x | y,
        Op::BitwiseAnd | Op::LogicalAnd => x & y,
        Op::BitwiseXor => x ^ y,
        Op::LogicalNot => (x == 0).into(),
        Op::IEqual | Op::LogicalEqual => (x == y).into(),
        Op::INotEqual | Op::LogicalNotEqual => (x != y).into(),
        Op::ULessThan => (x < y).into(),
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
