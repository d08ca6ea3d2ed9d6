//! How WGSL writes each operation that lowering leaves.

use crate::back::text::{Precedence, Usual, usual};
use crate::ir::{Op, OpSet};

/// The form of an operation's expression or statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// A call with the operands in order.
    Function(&'static str),
    /// One member of the struct that a function returns.
    Member(&'static str, &'static str),
    Prefix(&'static str),
    Infix(&'static str, Precedence),
    /// The result's type, applied to the operands.
    Constructor,
    /// Syntax of its own.
    Special,
    /// WGSL has nothing for it.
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

pub const fn spelling(op: Op) -> Spelling {
    use {Op::*, Spelling::*};
    Function(match op {
        Constant
        | ConstantComposite
        | Null
        | Undefined
        | SpecializationConstant
        | Global
        | Local
        | Parameter
        | Access
        | Load
        | Store
        | Extract
        | ExtractDynamic
        | Shuffle
        | Select
        | Bitcast
        | Call
        | Intrinsic
        | ReadingIntrinsic
        | ConvergentIntrinsic
        | WritingIntrinsic
        | If
        | Loop
        | Switch
        | Break
        | Continue
        | BreakIf
        | Return
        | Demote => return Special,
        Construct => return Constructor,
        SRem | FRem => return Infix(" % ", Precedence::Multiplicative),
        // naga compiles `!=` as an ordered comparison.
        FUnordNotEqual => return Missing,
        ModfFraction => return Member("modf", ".fract"),
        FrexpSignificand => return Member("frexp", ".fract"),
        FrexpExponent => return Member("frexp", ".exp"),
        ArrayLength => "arrayLength",
        BitFieldInsert => "insertBits",
        BitFieldSExtract | BitFieldUExtract => "extractBits",
        BitReverse => "reverseBits",
        BitCount => "countOneBits",
        FindILsb => "firstTrailingBit",
        FindSMsb | FindUMsb => "firstLeadingBit",
        DPdx => "dpdx",
        DPdy => "dpdy",
        Fwidth => "fwidth",
        DPdxFine => "dpdxFine",
        DPdyFine => "dpdyFine",
        FwidthFine => "fwidthFine",
        DPdxCoarse => "dpdxCoarse",
        DPdyCoarse => "dpdyCoarse",
        FwidthCoarse => "fwidthCoarse",
        Round | RoundEven => "round",
        FAbs => "abs",
        FSign | SSign => "sign",
        Fract => "fract",
        Radians => "radians",
        Degrees => "degrees",
        Asinh => "asinh",
        Acosh => "acosh",
        Atanh => "atanh",
        Atan2 => "atan2",
        InverseSqrt => "inverseSqrt",
        Determinant => "determinant",
        FMix => "mix",
        Fma => "fma",
        Ldexp => "ldexp",
        PackSnorm4x8 => "pack4x8snorm",
        PackUnorm4x8 => "pack4x8unorm",
        PackSnorm2x16 => "pack2x16snorm",
        PackUnorm2x16 => "pack2x16unorm",
        PackHalf2x16 => "pack2x16float",
        UnpackSnorm4x8 => "unpack4x8snorm",
        UnpackUnorm4x8 => "unpack4x8unorm",
        UnpackSnorm2x16 => "unpack2x16snorm",
        UnpackUnorm2x16 => "unpack2x16unorm",
        UnpackHalf2x16 => "unpack2x16float",
        FaceForward => "faceForward",
        Reflect => "reflect",
        _ => match usual(op) {
            Usual::Function(name) => name,
            Usual::Prefix(text) => return Prefix(text),
            Usual::Infix(text, own) => return Infix(text, own),
            Usual::Conversion => return Constructor,
            Usual::Varies => return Missing,
        },
    })
}
