//! Loops that apply one operation to many lanes. What each operation means is the constant folder's to say.

use std::fmt;

use shaderproof_translator::ir::{Op, Scalar};
use shaderproof_translator::passes::fold;

/// An operation on single components, with the types of its first two operands and of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signature {
    pub op: Op,
    pub from: [Scalar; 2],
    pub to: Scalar,
}

impl Signature {
    /// One whose operands and result have one type.
    pub fn same(op: Op, scalar: Scalar) -> Self {
        Self { op, from: [scalar; 2], to: scalar }
    }

    /// The result, if the operation works component by component.
    pub fn evaluate(&self, operands: [u64; 4]) -> Option<u64> {
        fold::component(self.op, self.from, self.to, operands)
    }
}

/// Fills the results from operands that are at least as many.
pub(super) type Kernel = fn(&Signature, &mut [u64], [&[u64]; 4]);

pub(super) struct Operation {
    pub signature: Signature,
    pub kernel: Kernel,
    /// Whether some operands may leave its result undefined.
    pub is_hazardous: bool,
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.signature.fmt(f)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn each_lane(results: &mut [u64], operands: [&[u64]; 4], evaluate: impl Fn([u64; 4]) -> Option<u64>) {
    let [x, y, z, w] = operands;
    let (x, y, z, w) = (&x[..results.len()], &y[..results.len()], &z[..results.len()], &w[..results.len()]);
    for lane in 0..results.len() {
        results[lane] = evaluate([x[lane], y[lane], z[lane], w[lane]]).unwrap_or(0);
    }
}

fn general(signature: &Signature, results: &mut [u64], operands: [&[u64]; 4]) {
    each_lane(results, operands, |operands| signature.evaluate(operands));
}

/// A narrowing conversion that rounds toward zero.
pub(super) fn toward_zero(signature: &Signature, results: &mut [u64], operands: [&[u64]; 4]) {
    each_lane(results, operands, |operands| {
        let nearest = signature.evaluate(operands)?;
        Some(nearest - u64::from(signature.to.decode(nearest).abs() > signature.from[0].decode(operands[0]).abs()))
    });
}

/// The common operations each get a loop of their own, which the compiler vectorises.
pub(super) fn kernel(signature: Signature) -> Kernel {
    macro_rules! specialised {
        ($($from:ident -> $to:ident: $($op:ident)*;)*) => {
            match (signature.op, signature.from[0], signature.to) {
                $($((Op::$op, Scalar::$from, Scalar::$to) => |_, results, operands| {
                    each_lane(results, operands, |it| fold::component(Op::$op, [Scalar::$from; 2], Scalar::$to, it));
                },)*)*
                _ => general,
            }
        };
    }
    specialised! {
        F32 -> F32: FAdd FSub FMul FDiv FMod FNegate FAbs FMin FMax FClamp FMix Step SmoothStep Floor Fract Sqrt;
        F32 -> Bool: FOrdEqual FUnordNotEqual FOrdLessThan FOrdGreaterThan FOrdLessThanEqual FOrdGreaterThanEqual;
        F32 -> I32: ConvertFToS;
        F32 -> U32: ConvertFToU;
        I32 -> F32: ConvertSToF;
        U32 -> F32: ConvertUToF;
        I32 -> I32: IAdd ISub IMul SDiv SMod SMin SMax SClamp BitwiseAnd BitwiseOr BitwiseXor ShiftLeft ShiftRightArithmetic;
        U32 -> U32: IAdd ISub IMul UDiv UMod UMin UMax BitwiseAnd BitwiseOr BitwiseXor ShiftLeft ShiftRightLogical;
        I32 -> Bool: IEqual INotEqual SLessThan SGreaterThan SLessThanEqual SGreaterThanEqual;
        U32 -> Bool: IEqual INotEqual ULessThan UGreaterThan ULessThanEqual UGreaterThanEqual;
        U64 -> U64: IAdd;
        Bool -> Bool: LogicalAnd LogicalOr LogicalNot;
    }
}
