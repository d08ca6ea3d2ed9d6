//! How HLSL spells the operations that need no lowering.

use crate::back::text::{Precedence, Usual, usual};
use crate::ir::Op;

#[derive(Clone, Copy)]
pub enum Spelling {
    Function(&'static str),
    Prefix(&'static str),
    Infix(&'static str, Precedence),
    /// `mul` with the operands swapped, since each of SPIR-V's columns is a row here.
    Product,
    /// The result's type, called with the operands.
    Constructor,
    Special,
}

#[inline]
pub const fn spelling(op: Op) -> Spelling {
    use Op::*;
    use Spelling::*;
    Function(match op {
        SMod => return Infix(" % ", Precedence::Multiplicative),
        VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => return Product,
        IsNan => "isnan",
        IsInf => "isinf",
        Determinant => "determinant",
        DPdx => "ddx",
        DPdy => "ddy",
        Fwidth => "fwidth",
        DPdxFine => "ddx_fine",
        DPdyFine => "ddy_fine",
        DPdxCoarse => "ddx_coarse",
        DPdyCoarse => "ddy_coarse",
        Round | RoundEven => "round",
        FAbs => "abs",
        SSign => "sign",
        Fract => "frac",
        Radians => "radians",
        Degrees => "degrees",
        Atan2 => "atan2",
        InverseSqrt => "rsqrt",
        NMin => "min",
        NMax => "max",
        NClamp => "clamp",
        FMix => "lerp",
        Fma => "mad",
        Reflect => "reflect",
        TexelsResident => "CheckAccessFullyMapped",
        _ => match usual(op) {
            Usual::Function(name) => name,
            Usual::Prefix(text) => return Prefix(text),
            Usual::Infix(text, own) => return Infix(text, own),
            Usual::Conversion => return Constructor,
            Usual::Varies => return Special,
        },
    })
}
