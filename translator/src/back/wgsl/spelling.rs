//! How WGSL writes each operation that lowering leaves.

use crate::ir::{Op, OpSet};

/// A family of binary operators, as WGSL's grammar groups them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Multiplicative,
    Additive,
    Shift,
    Relational,
    Bitwise,
    /// `&&` and `||`. For vectors they are `&` and `|`.
    Logical,
}

/// The form of an operation's expression or statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// A call with the operands in order.
    Function(&'static str),
    /// One member of the struct that a function returns.
    Member(&'static str, &'static str),
    Prefix(&'static str),
    Infix(&'static str, Family),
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
    use {Family::*, Op::*, Spelling::*};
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
        Construct | ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert => {
            return Constructor;
        }
        SNegate | FNegate => return Prefix("-"),
        Not => return Prefix("~"),
        LogicalNot => return Prefix("!"),
        IMul | FMul | VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector
        | MatrixTimesMatrix => return Infix(" * ", Multiplicative),
        UDiv | SDiv | FDiv => return Infix(" / ", Multiplicative),
        UMod | SRem | FRem => return Infix(" % ", Multiplicative),
        IAdd | FAdd => return Infix(" + ", Additive),
        ISub | FSub => return Infix(" - ", Additive),
        ShiftLeft => return Infix(" << ", Shift),
        ShiftRightLogical | ShiftRightArithmetic => return Infix(" >> ", Shift),
        IEqual | FOrdEqual | LogicalEqual => return Infix(" == ", Relational),
        INotEqual | LogicalNotEqual => return Infix(" != ", Relational),
        ULessThan | SLessThan | FOrdLessThan => return Infix(" < ", Relational),
        ULessThanEqual | SLessThanEqual | FOrdLessThanEqual => return Infix(" <= ", Relational),
        UGreaterThan | SGreaterThan | FOrdGreaterThan => return Infix(" > ", Relational),
        UGreaterThanEqual | SGreaterThanEqual | FOrdGreaterThanEqual => return Infix(" >= ", Relational),
        BitwiseAnd => return Infix(" & ", Bitwise),
        BitwiseOr => return Infix(" | ", Bitwise),
        BitwiseXor => return Infix(" ^ ", Bitwise),
        LogicalAnd => return Infix(" && ", Logical),
        LogicalOr => return Infix(" || ", Logical),
        ModfFraction => return Member("modf", ".fract"),
        FrexpSignificand => return Member("frexp", ".fract"),
        FrexpExponent => return Member("frexp", ".exp"),
        ArrayLength => "arrayLength",
        Dot => "dot",
        Transpose => "transpose",
        BitFieldInsert => "insertBits",
        BitFieldSExtract | BitFieldUExtract => "extractBits",
        BitReverse => "reverseBits",
        BitCount => "countOneBits",
        FindILsb => "firstTrailingBit",
        FindSMsb | FindUMsb => "firstLeadingBit",
        Any => "any",
        All => "all",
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
        Trunc => "trunc",
        FAbs | SAbs => "abs",
        FSign | SSign => "sign",
        Floor => "floor",
        Ceil => "ceil",
        Fract => "fract",
        Radians => "radians",
        Degrees => "degrees",
        Sin => "sin",
        Cos => "cos",
        Tan => "tan",
        Asin => "asin",
        Acos => "acos",
        Atan => "atan",
        Sinh => "sinh",
        Cosh => "cosh",
        Tanh => "tanh",
        Asinh => "asinh",
        Acosh => "acosh",
        Atanh => "atanh",
        Atan2 => "atan2",
        Pow => "pow",
        Exp => "exp",
        Log => "log",
        Exp2 => "exp2",
        Log2 => "log2",
        Sqrt => "sqrt",
        InverseSqrt => "inverseSqrt",
        Determinant => "determinant",
        FMin | UMin | SMin => "min",
        FMax | UMax | SMax => "max",
        FClamp | UClamp | SClamp => "clamp",
        FMix => "mix",
        Step => "step",
        SmoothStep => "smoothstep",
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
        Length => "length",
        Distance => "distance",
        Cross => "cross",
        Normalize => "normalize",
        FaceForward => "faceForward",
        Reflect => "reflect",
        Refract => "refract",
        _ => return Missing,
    })
}
