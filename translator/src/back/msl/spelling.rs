//! How MSL writes each operation that lowering leaves.

use crate::back::text::{Precedence, Usual, usual};
use crate::ir::{Op, OpSet};

/// The form of an operation's expression or statement.
#[derive(Clone, Copy)]
pub enum Spelling {
    /// A call with the operands in order.
    Function(&'static str),
    Prefix(&'static str),
    Infix(&'static str, Precedence),
    /// The result's type, applied to the operand.
    Conversion,
    /// Syntax of its own.
    Special,
    /// MSL has nothing for it.
    Missing,
}

/// The operations whose spelling is [`Spelling::Missing`].
pub const MISSING: OpSet = {
    let (mut missing, mut index) = (OpSet::of(&[]), 0);
    while index < Op::ALL.len() {
        if matches!(spelling(Op::ALL[index]), Spelling::Missing) {
            missing.insert(Op::ALL[index]);
        }
        index += 1;
    }
    missing
};

const SPECIAL: OpSet = OpSet::range(Op::Constant, Op::Store)
    .union(OpSet::range(Op::Intrinsic, Op::Return))
    .union(OpSet::of(&[Op::Extract, Op::ExtractDynamic, Op::Shuffle, Op::Select, Op::Construct, Op::Bitcast]))
    .union(OpSet::of(&[Op::Unreachable]));

pub const fn spelling(op: Op) -> Spelling {
    use {Op::*, Spelling::*};
    Function(match op {
        Demote => "discard_fragment",
        BitFieldInsert => "insert_bits",
        BitFieldSExtract | BitFieldUExtract => "extract_bits",
        BitReverse => "reverse_bits",
        BitCount => "popcount",
        UMulHigh | SMulHigh => "mulhi",
        // Metal's derivatives are the fine ones, which a coarse one may be.
        DPdx | DPdxFine | DPdxCoarse => "dfdx",
        DPdy | DPdyFine | DPdyCoarse => "dfdy",
        Fwidth | FwidthFine | FwidthCoarse => "fwidth",
        Round | RoundEven => "rint",
        FAbs => "abs",
        FSign => "sign",
        FRem => "fmod",
        Fract => "fract",
        Asinh => "asinh",
        Acosh => "acosh",
        Atanh => "atanh",
        Atan2 => "atan2",
        InverseSqrt => "rsqrt",
        Determinant => "determinant",
        FMix => "mix",
        Fma | FusedMultiplyAdd => "fma",
        Ldexp => "ldexp",
        PackSnorm4x8 => "pack_float_to_snorm4x8",
        PackUnorm4x8 => "pack_float_to_unorm4x8",
        PackSnorm2x16 => "pack_float_to_snorm2x16",
        PackUnorm2x16 => "pack_float_to_unorm2x16",
        UnpackSnorm4x8 => "unpack_snorm4x8_to_float",
        UnpackUnorm4x8 => "unpack_unorm4x8_to_float",
        UnpackSnorm2x16 => "unpack_snorm2x16_to_float",
        UnpackUnorm2x16 => "unpack_unorm2x16_to_float",
        FaceForward => "faceforward",
        _ if SPECIAL.contains(op) => return Special,
        _ => match usual(op) {
            Usual::Function(name) => name,
            Usual::Prefix(text) => return Prefix(text),
            Usual::Infix(text, own) => return Infix(text, own),
            Usual::Conversion => return Conversion,
            Usual::Varies => return Missing,
        },
    })
}
