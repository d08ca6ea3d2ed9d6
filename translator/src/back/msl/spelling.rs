//! How MSL writes each operation that lowering leaves.

use crate::back::text::Precedence;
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
        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert => return Conversion,
        SNegate | FNegate => return Prefix("-"),
        Not => return Prefix("~"),
        LogicalNot => return Prefix("!"),
        IMul | FMul | VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector
        | MatrixTimesMatrix => return Infix(" * ", Precedence::Multiplicative),
        UDiv | SDiv | FDiv => return Infix(" / ", Precedence::Multiplicative),
        UMod => return Infix(" % ", Precedence::Multiplicative),
        IAdd | FAdd => return Infix(" + ", Precedence::Additive),
        ISub | FSub => return Infix(" - ", Precedence::Additive),
        ShiftLeft => return Infix(" << ", Precedence::Shift),
        ShiftRightLogical | ShiftRightArithmetic => return Infix(" >> ", Precedence::Shift),
        IEqual | FOrdEqual | LogicalEqual => return Infix(" == ", Precedence::Equality),
        INotEqual | FUnordNotEqual | LogicalNotEqual => return Infix(" != ", Precedence::Equality),
        ULessThan | SLessThan | FOrdLessThan => return Infix(" < ", Precedence::Relational),
        ULessThanEqual | SLessThanEqual | FOrdLessThanEqual => return Infix(" <= ", Precedence::Relational),
        UGreaterThan | SGreaterThan | FOrdGreaterThan => return Infix(" > ", Precedence::Relational),
        UGreaterThanEqual | SGreaterThanEqual | FOrdGreaterThanEqual => return Infix(" >= ", Precedence::Relational),
        BitwiseAnd => return Infix(" & ", Precedence::BitwiseAnd),
        BitwiseOr => return Infix(" | ", Precedence::BitwiseOr),
        BitwiseXor => return Infix(" ^ ", Precedence::BitwiseXor),
        LogicalAnd => return Infix(" && ", Precedence::LogicalAnd),
        LogicalOr => return Infix(" || ", Precedence::LogicalOr),
        Demote => "discard_fragment",
        Dot => "dot",
        Transpose => "transpose",
        BitFieldInsert => "insert_bits",
        BitFieldSExtract | BitFieldUExtract => "extract_bits",
        BitReverse => "reverse_bits",
        BitCount => "popcount",
        UMulHigh | SMulHigh => "mulhi",
        Any => "any",
        All => "all",
        // Metal's derivatives are the fine ones, which a coarse one may be.
        DPdx | DPdxFine | DPdxCoarse => "dfdx",
        DPdy | DPdyFine | DPdyCoarse => "dfdy",
        Fwidth | FwidthFine | FwidthCoarse => "fwidth",
        Round | RoundEven => "rint",
        Trunc => "trunc",
        FAbs | SAbs => "abs",
        FSign => "sign",
        FRem => "fmod",
        Floor => "floor",
        Ceil => "ceil",
        Fract => "fract",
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
        InverseSqrt => "rsqrt",
        Determinant => "determinant",
        FMin | UMin | SMin => "min",
        FMax | UMax | SMax => "max",
        FClamp | UClamp | SClamp => "clamp",
        FMix => "mix",
        Step => "step",
        SmoothStep => "smoothstep",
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
        Length => "length",
        Distance => "distance",
        Cross => "cross",
        Normalize => "normalize",
        FaceForward => "faceforward",
        Refract => "refract",
        _ if SPECIAL.contains(op) => return Special,
        _ => return Missing,
    })
}
