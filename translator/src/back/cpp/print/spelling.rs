//! The operator or the function of the runtime for each operation that is no more than that.

use crate::back::text::{Precedence, Usual, usual};
use crate::ir::{Module, Op, Scalar, Type, Value};

pub enum Spelling {
    Function(&'static str),
    Prefix(&'static str),
    Infix(&'static str, Precedence),
    Special,
}

/// Whether C++'s own `+`, `-` and `*` are defined for all values of a type, and give that type.
pub fn has_safe_arithmetic(ty: Type) -> bool {
    !ty.is_scalar() || matches!(ty.scalar(), Some(Scalar::U32 | Scalar::U64 | Scalar::F32 | Scalar::F64))
}

/// The runtime's operators on vectors are always defined. On scalars, a function stands in where C++'s may not be.
#[inline]
pub fn spelling(module: &Module, value: Value) -> Spelling {
    use Precedence::*;
    use Spelling::{Function, Infix, Prefix, Special};

    let (op, ty) = (module[value].op, module[value].ty);
    let either = |is_safe: bool, operator, function| if is_safe { operator } else { Function(function) };
    let arithmetic = |operator, function| either(has_safe_arithmetic(ty), operator, function);
    // Whether the right operand is a constant that makes the operator safe.
    let allows = |is_safe: &dyn Fn(u64) -> bool| {
        !ty.is_scalar() || ty.bits() >= 32 && module.as_bits(module.operands(value)[1]).is_some_and(is_safe)
    };
    let can_divide = || allows(&|bits| bits != 0 && ty.scalar().is_some_and(|scalar| bits != scalar.mask()));
    let can_shift = || allows(&|bits| bits < ty.bits().into());
    Function(match op {
        Op::IAdd | Op::FAdd => return arithmetic(Infix(" + ", Additive), "add"),
        Op::ISub | Op::FSub => return arithmetic(Infix(" - ", Additive), "subtract"),
        Op::IMul | Op::FMul => return arithmetic(Infix(" * ", Multiplicative), "multiply"),
        Op::SNegate | Op::FNegate => return arithmetic(Prefix("-"), "negate"),
        Op::FDiv => return arithmetic(Infix(" / ", Multiplicative), "divide"),
        Op::UDiv | Op::SDiv => return either(can_divide(), Infix(" / ", Multiplicative), "divide"),
        Op::UMod | Op::SRem => return either(can_divide(), Infix(" % ", Multiplicative), "remainder"),
        Op::FRem => return either(ty.is_vector(), Infix(" % ", Multiplicative), "remainder"),
        Op::ShiftLeft => return either(has_safe_arithmetic(ty) && can_shift(), Infix(" << ", Shift), "shift_left"),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            return either(can_shift(), Infix(" >> ", Shift), "shift_right");
        }
        Op::SMod | Op::FMod => "mod",
        Op::FusedMultiplyAdd => "fma",
        Op::BitFieldInsert => "with_bit_field",
        Op::BitFieldSExtract | Op::BitFieldUExtract => "bit_field",
        Op::BitReverse => "bit_reverse",
        Op::BitCount => "bit_count",
        Op::FindILsb => "find_lsb",
        Op::FindSMsb | Op::FindUMsb => "find_msb",
        Op::IsNan => "is_nan",
        Op::IsInf => "is_infinite",
        Op::Round | Op::RoundEven => "round_even",
        Op::FAbs => "fabs",
        Op::FSign | Op::SSign => "sign",
        Op::Fract => "fract",
        Op::Radians => "radians",
        Op::Degrees => "degrees",
        Op::Asinh => "asinh",
        Op::Acosh => "acosh",
        Op::Atanh => "atanh",
        Op::Atan2 => "atan2",
        Op::InverseSqrt => "inverse_sqrt",
        Op::NMin => "min",
        Op::NMax => "max",
        Op::NClamp => "clamp",
        Op::FMix => "mix",
        Op::Ldexp => "ldexp",
        Op::FaceForward => "face_forward",
        Op::Reflect => "reflect",
        Op::ModfFraction => "modf_fraction",
        Op::FrexpSignificand => "frexp_significand",
        Op::FrexpExponent => "frexp_exponent",
        Op::SubgroupInverseBallot => "inverse_ballot",
        Op::SubgroupBallotBitExtract => "ballot_bit",
        Op::Demote => "discard",
        Op::IsHelperInvocation => "is_helper",
        Op::MemoryBarrier => "memory_barrier",
        _ => match usual(op) {
            Usual::Function(name) => name,
            Usual::Prefix(text) => return Prefix(text),
            Usual::Infix(text, own) => return Infix(text, own),
            Usual::Conversion | Usual::Varies => return Special,
        },
    })
}
