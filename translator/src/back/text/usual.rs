//! The operators and the functions that the languages of C's family spell alike. Each lists its own exceptions first.

use super::Precedence;
use crate::ir::Op;

/// How an operation is usually written.
#[derive(Clone, Copy, Debug)]
pub enum Usual {
    /// A call with the operands in order.
    Function(&'static str),
    /// An operator before the operand.
    Prefix(&'static str),
    /// An operator between the operands, with its spaces.
    Infix(&'static str, Precedence),
    /// The result's type, applied to the operand.
    Conversion,
    /// The languages differ.
    Varies,
}

/// How `op` is usually written.
#[inline]
pub const fn usual(op: Op) -> Usual {
    use {Op::*, Usual::*};
    match op {
        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert => Conversion,
        SNegate | FNegate => Prefix("-"),
        Not => Prefix("~"),
        LogicalNot => Prefix("!"),
        IMul | FMul | VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector
        | MatrixTimesMatrix => Infix(" * ", Precedence::Multiplicative),
        UDiv | SDiv | FDiv => Infix(" / ", Precedence::Multiplicative),
        UMod => Infix(" % ", Precedence::Multiplicative),
        IAdd | FAdd => Infix(" + ", Precedence::Additive),
        ISub | FSub => Infix(" - ", Precedence::Additive),
        ShiftLeft => Infix(" << ", Precedence::Shift),
        ShiftRightLogical | ShiftRightArithmetic => Infix(" >> ", Precedence::Shift),
        IEqual | FOrdEqual | LogicalEqual => Infix(" == ", Precedence::Equality),
        INotEqual | FUnordNotEqual | LogicalNotEqual => Infix(" != ", Precedence::Equality),
        ULessThan | SLessThan | FOrdLessThan => Infix(" < ", Precedence::Relational),
        ULessThanEqual | SLessThanEqual | FOrdLessThanEqual => Infix(" <= ", Precedence::Relational),
        UGreaterThan | SGreaterThan | FOrdGreaterThan => Infix(" > ", Precedence::Relational),
        UGreaterThanEqual | SGreaterThanEqual | FOrdGreaterThanEqual => Infix(" >= ", Precedence::Relational),
        BitwiseAnd => Infix(" & ", Precedence::BitwiseAnd),
        BitwiseOr => Infix(" | ", Precedence::BitwiseOr),
        BitwiseXor => Infix(" ^ ", Precedence::BitwiseXor),
        LogicalAnd => Infix(" && ", Precedence::LogicalAnd),
        LogicalOr => Infix(" || ", Precedence::LogicalOr),
        Dot => Function("dot"),
        Transpose => Function("transpose"),
        Any => Function("any"),
        All => Function("all"),
        Trunc => Function("trunc"),
        SAbs => Function("abs"),
        Floor => Function("floor"),
        Ceil => Function("ceil"),
        Sin => Function("sin"),
        Cos => Function("cos"),
        Tan => Function("tan"),
        Asin => Function("asin"),
        Acos => Function("acos"),
        Atan => Function("atan"),
        Sinh => Function("sinh"),
        Cosh => Function("cosh"),
        Tanh => Function("tanh"),
        Pow => Function("pow"),
        Exp => Function("exp"),
        Log => Function("log"),
        Exp2 => Function("exp2"),
        Log2 => Function("log2"),
        Sqrt => Function("sqrt"),
        FMin | UMin | SMin => Function("min"),
        FMax | UMax | SMax => Function("max"),
        FClamp | UClamp | SClamp => Function("clamp"),
        Step => Function("step"),
        SmoothStep => Function("smoothstep"),
        Length => Function("length"),
        Distance => Function("distance"),
        Cross => Function("cross"),
        Normalize => Function("normalize"),
        Refract => Function("refract"),
        _ => Varies,
    }
}
