//! Holds 16-bit floats in 32 bits, and rounds each result that might have more.
//!
//! `half` is 32 bits wide unless the compiler is told otherwise, and `min16float` may be either. Narrow integers must be
//! gone already, so every cast of a half is to or from whole words.

use super::Options;
use crate::ir::{Builder, Edit, Effect, Immediate, Module, Op, OpSet, Scalar, Table, Type, Value};
use crate::passes::retype::retype;
use crate::{Feature, Result};

/// The operations whose result is one of their operands' numbers, or as exact as those are.
const EXACT: OpSet = OpSet::range(Op::Constant, Op::Shuffle)
    .union(OpSet::range(Op::Select, Op::InsertDynamic))
    .union(OpSet::range(Op::Round, Op::Ceil))
    .union(OpSet::range(Op::FMin, Op::NClamp))
    .union(OpSet::of(&[Op::FNegate, Op::Transpose, Op::Step]));

fn is_half(ty: Type) -> bool {
    ty.scalar() == Some(Scalar::F16)
}

pub fn widen_halves(module: &mut Module, options: &Options) -> Result<()> {
    let mut old = Table::<Value, Option<Type>>::with_length(module.value_count());
    for value in (0..module.value_count()).map(Value::new) {
        let ty = module.type_of(value);
        old[value] = Some(ty);
        if let Some(bits) = module.as_bits(value).filter(|_| is_half(ty)) {
            module[value].immediate = Immediate::Bits(Scalar::F32.encode(Scalar::F16.decode(bits)).into());
        }
    }
    retype(module, |_, ty| if is_half(ty) { ty.with_scalar(Scalar::F32) } else { ty });
    // Replacing a value would hide its old type from its users, so those are read first.
    let mut old_operand = Table::<Value, Option<Type>>::with_length(module.value_count());
    module.walk_all(|value| old_operand[value] = module.operands(value).first().and_then(|&first| old[first]));
    module.rewrite(|b, value| {
        let (Some(to), Some(from)) = (old[value], old_operand[value]) else { return Ok(Edit::Keep) };
        let (instruction, first) = (b[value], b.operands(value)[0]);
        let is_moved = EXACT.contains(instruction.op) || instruction.op.effect() == Effect::Writes;
        if is_moved || !is_half(to) && !is_half(from) {
            return Ok(Edit::Keep);
        }
        options.shader_model.require(50, Feature::Scalar(Scalar::F16))?;
        let result = match instruction.op {
            Op::Bitcast if is_half(from) => {
                let words = pack(b, first);
                return Ok(Edit::Replace(b.bitcast(words, to)));
            }
            Op::Bitcast => return Ok(Edit::Replace(unpack(b, first, to.rows()))),
            Op::FConvert => b.convert(first, instruction.ty.scalar().unwrap_or(Scalar::F32)),
            _ if !is_half(to) => return Ok(Edit::Keep),
            op => {
                let operands = crate::ir::Values::from_slice(b.operands(value));
                let copy = b.emit_with(op, instruction.ty, &operands, instruction.immediate);
                b.add_flags(copy, instruction.flags);
                copy
            }
        };
        Ok(Edit::Replace(if is_half(to) { round(b, result, options) } else { result }))
    })
}

fn round(b: &mut Builder, number: Value, options: &Options) -> Value {
    let ty = b.type_of(number);
    // glslang copies the argument of these functions for each component, so nested calls take exponential time.
    if ty.is_matrix() || !ty.is_scalar() && options.for_glslang() {
        return b.construct_with(ty, |b, index| {
            let part = b.extract(number, index);
            round(b, part, options)
        });
    }
    let bits = b.intrinsic(Op::Intrinsic, "f32tof16", ty.with_scalar(Scalar::U32), &[number]);
    b.intrinsic(Op::Intrinsic, "f16tof32", ty, &[bits])
}

/// The words that hold two or four numbers as halves.
pub fn pack(b: &mut Builder, numbers: Value) -> Value {
    let ty = b.type_of(numbers).with_scalar(Scalar::U32);
    let halves = b.intrinsic(Op::Intrinsic, "f32tof16", ty, &[numbers]);
    b.construct_with(ty.with_rows(ty.rows() / 2), |b, word| {
        let (low, high) = (b.extract(halves, 2 * word), b.extract(halves, 2 * word + 1));
        let high = b.apply_number(Op::ShiftLeft, high, 16.0);
        b.apply(Op::BitwiseOr, &[low, high])
    })
}

/// The `count` halves in a value's bits.
pub fn unpack(b: &mut Builder, value: Value, count: u32) -> Value {
    let words = b.bitcast(value, Type::vector(Scalar::U32, count / 2));
    let halves = b.construct_with(Type::vector(Scalar::U32, count), |b, index| {
        let word = b.extract(words, index / 2);
        if index % 2 == 0 {
            b.apply_number(Op::BitwiseAnd, word, 65535.0)
        } else {
            b.apply_number(Op::ShiftRightLogical, word, 16.0)
        }
    });
    b.intrinsic(Op::Intrinsic, "f16tof32", Type::vector(Scalar::F32, count), &[halves])
}
