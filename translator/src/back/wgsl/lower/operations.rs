//! Gives operations the operand and result types of WGSL's.

use super::inexpressible;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Scalar, ScalarSet, Type, Value};
use crate::passes::composite_edits::join_components;
use crate::passes::exponents::narrow_exponent;
use crate::passes::regroup::regroup;
use crate::{Feature, Result};

const ADAPTED: OpSet = OpSet::of(&[
    Op::Construct,
    Op::Bitcast,
    Op::PackDouble2x32,
    Op::UnpackDouble2x32,
    Op::ShiftLeft,
    Op::ShiftRightLogical,
    Op::ShiftRightArithmetic,
    Op::BitFieldInsert,
    Op::BitFieldSExtract,
    Op::BitFieldUExtract,
    Op::BitReverse,
    Op::BitCount,
    Op::FindILsb,
    Op::FindSMsb,
    Op::FindUMsb,
    Op::Ldexp,
    Op::FrexpExponent,
    Op::Refract,
    Op::ExtractDynamic,
])
.union(DERIVATIVES);

/// The operations that take a derivative of their operand.
pub const DERIVATIVES: OpSet = OpSet::range(Op::DPdx, Op::FwidthCoarse);

/// `scalars` are those that the module may hold.
pub fn adapt_operations(module: &mut Module, scalars: ScalarSet) -> Result<()> {
    let mut ops = ADAPTED;
    if scalars.intersects(const { ScalarSet::of(&[Scalar::I64, Scalar::U64]) }) {
        ops.insert(Op::Access);
    }
    module.rewrite_ops(&ops, |b, value| {
        if b[value].op == Op::Construct {
            return Ok(join_components(b, value));
        }
        let (op, ty, first) = (b[value].op, b.type_of(value), b.operands(value)[0]);
        let count = b.operands(value).len();
        let result = match op {
            Op::Access | Op::ExtractDynamic => {
                for index in 1..count {
                    if b.type_of(b.operands(value)[index]).bits() == 64 {
                        convert_operand(b, value, index, Scalar::U32);
                    }
                }
                value
            }
            Op::ShiftLeft | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                convert_operand(b, value, 1, Scalar::U32)
            }
            Op::Ldexp => narrow_exponent(b, value),
            // naga gives the exponent of a double 64 bits, and WGSL has no doubles to say otherwise.
            Op::FrexpExponent if b.type_of(first).bits() == 64 => {
                return Err(inexpressible(Feature::OperationOn(op, Scalar::F64)));
            }
            Op::FrexpExponent => value,
            Op::Refract => convert_operand(b, value, 2, ty.scalar().unwrap_or(Scalar::F32)),
            Op::Bitcast if is_native_bitcast(b.type_of(first), ty) => value,
            Op::Bitcast | Op::PackDouble2x32 | Op::UnpackDouble2x32 => regroup(b, first, ty),
            _ if DERIVATIVES.contains(op) => match ty.scalar() {
                Some(Scalar::F32) | None => value,
                Some(scalar) => {
                    let single = b.convert(first, Scalar::F32);
                    let derivative = b.apply(op, &[single]);
                    b.convert(derivative, scalar)
                }
            },
            _ if ty.bits() == 64 => {
                return Err(inexpressible(Feature::OperationOn(op, ty.scalar().unwrap_or(Scalar::U64))));
            }
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
                convert_operand(b, value, count - 2, Scalar::U32);
                convert_operand(b, value, count - 1, Scalar::U32)
            }
            // WGSL's counts have the type of their operand.
            _ if b.type_of(first) != ty => {
                let unsigned = b.emit(op, b.type_of(first), &[first]);
                b.bitcast(unsigned, ty)
            }
            _ => value,
        };
        Ok(Edit::Replace(result))
    })
}

/// Converts one operand of `value`, and returns `value`.
fn convert_operand(b: &mut Builder, value: Value, index: usize, to: Scalar) -> Value {
    b.operands_mut(value)[index] = b.convert(b.operands(value)[index], to);
    value
}

/// WGSL changes the number of components only between `f16` and 32 bits.
fn is_native_bitcast(from: Type, to: Type) -> bool {
    from.rows() == to.rows() || from.bits().max(to.bits()) == 32
}
