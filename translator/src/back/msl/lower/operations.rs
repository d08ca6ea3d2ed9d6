//! Expands the operations that Metal lacks, and gives the others the operand and result types of Metal's.

use super::Lowering;
use super::arithmetic::{OVERFLOWING, prove_counters, wrap};
use crate::Result;
use crate::back::msl::Version;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Scalar, Type, Value, Values};
use crate::passes::composite_edits::{expand_composite_edits, join_components};
use crate::passes::exponents::narrow_exponent;
use crate::passes::polyfill::{UNUSUAL_COMPARISONS, polyfill_where};
use crate::passes::select::as_branch;

/// What Metal lacks, or defines for fewer operands than SPIR-V does.
///
/// `%` is undefined for negative numbers and `mix` outside 0 to 1, `reflect` normalizes its normal, and fast math may
/// fold any test for a NaN.
const MISSING: OpSet = UNUSUAL_COMPARISONS.union(OpSet::range(Op::AddCarry, Op::SubBorrow)).union(OpSet::of(&[
    Op::SRem,
    Op::SMod,
    Op::FMod,
    Op::FMix,
    Op::Reflect,
    Op::Radians,
    Op::Degrees,
    Op::SSign,
    Op::FindSMsb,
    Op::IsNan,
    Op::IsInf,
    Op::NMin,
    Op::NMax,
    Op::NClamp,
    Op::QuantizeToF16,
    Op::IntegerDot,
    Op::InsertDynamic,
    Op::MatrixInverse,
    Op::OuterProduct,
]));

/// The operations that Metal has for vectors alone.
const MISSING_FOR_SCALARS: OpSet =
    OpSet::of(&[Op::Dot, Op::Length, Op::Distance, Op::Normalize, Op::FaceForward, Op::Refract]);

const ADAPTED: OpSet = OVERFLOWING
    .union(OpSet::range(Op::ShiftLeft, Op::ShiftRightArithmetic))
    .union(OpSet::range(Op::BitFieldInsert, Op::BitFieldUExtract))
    .union(OpSet::range(Op::ModfFraction, Op::FrexpExponent))
    .union(OpSet::range(Op::BeginInterlock, Op::EndInterlock))
    .union(OpSet::of(&[Op::Construct, Op::Select, Op::BitCount, Op::FindILsb, Op::FindUMsb, Op::Ldexp, Op::Refract]))
    .union(OpSet::of(&[Op::PackHalf2x16, Op::UnpackHalf2x16, Op::ArithmeticFence, Op::Dot, Op::Atan2, Op::Tanh]));

impl Lowering<'_> {
    pub(super) fn operations(&mut self, module: &mut Module) -> Result<()> {
        let mut missing = const { MISSING.union(MISSING_FOR_SCALARS) };
        if !self.has(Version::V2_1) {
            missing.insert(Op::BitReverse);
        }
        polyfill_where(module, &missing, |module, value| {
            module[value].op != Op::FMix || !is_fraction(module, module.operands(value)[2])
        })?;
        expand_composite_edits(module)?;
        prove_counters(module);
        module.rewrite_ops(&ADAPTED, |b, value| Ok(adapt(b, value)))
    }
}

/// Whether a value is sure to lie between 0 and 1.
fn is_fraction(module: &Module, value: Value) -> bool {
    let operands = module.operands(value);
    match (module[value].op, module.type_of(value).scalar().zip(module.as_bits(value))) {
        (_, Some((scalar, bits))) => (0.0..=1.0).contains(&scalar.decode(bits)),
        (Op::Fract | Op::Step | Op::SmoothStep, _) => true,
        (Op::FClamp, _) => operands[1..].iter().all(|&of| module[of].op.is_constant() && is_fraction(module, of)),
        (Op::ConstantComposite | Op::Construct, _) => {
            operands.iter().all(|&part| module[part].op != Op::Construct && is_fraction(module, part))
        }
        _ => false,
    }
}

fn adapt(b: &mut Builder, value: Value) -> Edit {
    let (op, ty, count) = (b[value].op, b.type_of(value), b.operands(value).len());
    let (first, scalar) = match op {
        Op::Construct => return join_components(b, value),
        Op::BeginInterlock | Op::EndInterlock => return Edit::Remove,
        _ => (b.operands(value)[0], ty.scalar().unwrap_or(Scalar::U32)),
    };
    Edit::Replace(match op {
        Op::Select if ty.is_scalar_or_vector() => value,
        // The two sides of `?:` cannot be objects in different address spaces.
        Op::Select => as_branch(b, value),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => convert_operand(b, value, 1, scalar),
        Op::ShiftLeft => {
            convert_operand(b, value, 1, scalar);
            return wrap(b, value);
        }
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
            convert_operand(b, value, count - 2, Scalar::U32);
            convert_operand(b, value, count - 1, Scalar::U32)
        }
        Op::BitCount | Op::FindILsb | Op::FindUMsb => {
            let bits = b.bitcast(first, ty.unsigned());
            let counted = count_bits(b, op, bits);
            b.bitcast(counted, ty)
        }
        Op::Ldexp => narrow_exponent(b, value),
        Op::Refract => convert_operand(b, value, 2, scalar),
        Op::ArithmeticFence => first,
        Op::PackHalf2x16 => {
            let halves = b.convert(first, Scalar::F16);
            b.bitcast(halves, ty)
        }
        Op::UnpackHalf2x16 => {
            let halves = b.bitcast(first, ty.with_scalar(Scalar::F16));
            b.convert(halves, scalar)
        }
        Op::ModfFraction => split(b, "modf", first, ty).0,
        Op::FrexpSignificand => split(b, "frexp", first, ty.with_scalar(Scalar::I32)).0,
        Op::FrexpExponent => {
            let exponent = split(b, "frexp", first, ty.with_scalar(Scalar::I32)).1;
            let exponent = b.load(exponent);
            b.convert(exponent, scalar)
        }
        Op::Dot if scalar == Scalar::BF16 => {
            let mut operands = Values::from_slice(b.operands(value));
            operands.iter_mut().for_each(|operand| *operand = b.convert(*operand, Scalar::F32));
            let product = b.apply(op, &operands);
            b.convert(product, scalar)
        }
        // The fast variants are undefined on the axes, and overflow.
        Op::Atan2 | Op::Tanh if scalar == Scalar::F32 => {
            let operands = Values::from_slice(b.operands(value));
            b.intrinsic(Op::Intrinsic, if op == Op::Tanh { "precise::tanh" } else { "precise::atan2" }, ty, &operands)
        }
        Op::Dot | Op::Atan2 | Op::Tanh => value,
        _ => return wrap(b, value),
    })
}

/// Converts one operand of `value`, and returns `value`.
fn convert_operand(b: &mut Builder, value: Value, index: usize, to: Scalar) -> Value {
    b.operands_mut(value)[index] = b.convert(b.operands(value)[index], to);
    value
}

/// Metal's counts have the type of their operand, and give its width for zero, where SPIR-V's searches give -1.
fn count_bits(b: &mut Builder, op: Op, bits: Value) -> Value {
    let ty = b.type_of(bits);
    match op {
        Op::BitCount => b.emit(op, ty, &[bits]),
        Op::FindUMsb => {
            let operands = [b.constant(ty, (ty.bits() - 1).into()), b.intrinsic(Op::Intrinsic, "clz", ty, &[bits])];
            b.apply(Op::ISub, &operands)
        }
        _ => {
            let (is_zero, none) = (b.apply_number(Op::IEqual, bits, 0.0), b.constant_bits(ty, u64::MAX));
            let zeros = b.intrinsic(Op::Intrinsic, "ctz", ty, &[bits]);
            b.select(is_zero, none, zeros)
        }
    }
}

/// Calls a function that gives its second result through a reference. Returns the first, and the second's variable.
fn split(b: &mut Builder, name: &str, number: Value, second: Type) -> (Value, Value) {
    let variable = b.local(second);
    (b.intrinsic(Op::WritingIntrinsic, name, b.type_of(number), &[number, variable]), variable)
}
