//! Implicit conversions, and how they rank the overloads of a function (GLSL 4.60, sections 4.1.10 and 6.1).

use std::cmp::Ordering;

use super::Extension::*;
use super::{Dialect, Gate, NEVER};
use crate::ir::{Scalar, Type};

const EXPLICIT_TYPES: Gate = Gate::only(&[
    ExtShaderExplicitArithmeticTypesFloat16,
    ExtShaderExplicitArithmeticTypesFloat32,
    ExtShaderExplicitArithmeticTypesFloat64,
    ExtShaderExplicitArithmeticTypesInt8,
    ExtShaderExplicitArithmeticTypesInt16,
    ExtShaderExplicitArithmeticTypesInt32,
    ExtShaderExplicitArithmeticTypesInt64,
]);
const TO_FLOAT: Gate = Gate::new(NEVER, 120, &[ExtShaderImplicitConversions]);
/// Conversion from `int` to `uint`, and the choice among several inexact overloads, came together.
const RANKING: Gate = Gate::new(NEVER, 400, &[ArbGpuShader5, MesaShaderIntegerFunctions, ExtShaderImplicitConversions]);

/// Whether components of type `from` become `to` without a constructor. A type converts to itself.
#[inline]
pub fn can_convert(dialect: &Dialect, from: Scalar, to: Scalar) -> bool {
    from == to || widens(dialect, from, to)
}

fn widens(dialect: &Dialect, from: Scalar, to: Scalar) -> bool {
    let is_lossless = match (from.is_integer(), to.is_integer()) {
        _ if from == Scalar::Bool || to == Scalar::Bool => false,
        (true, true) => to.bits() > from.bits() || (to.bits() == from.bits() && to.is_unsigned()),
        (true, false) => to.bits() >= from.bits(),
        (false, true) => false,
        (false, false) => to.bits() > from.bits(),
    };
    is_lossless
        && (dialect.allows(&EXPLICIT_TYPES)
            || match (from, to) {
                (Scalar::I32, Scalar::U32) => dialect.allows(&RANKING),
                (Scalar::I32 | Scalar::U32, Scalar::F32) => dialect.allows(&TO_FLOAT),
                (Scalar::U32, Scalar::I64) => false,
                // The storage extensions give small types no arithmetic.
                (Scalar::F16, _) => dialect.enabled(AmdGpuShaderHalfFloat),
                (Scalar::I8 | Scalar::U8, _) => false,
                (Scalar::I16 | Scalar::U16, _) => dialect.enabled(AmdGpuShaderInt16),
                _ => true,
            })
}

/// How an argument becomes a parameter's type. A lesser one is a better match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// It has that type.
    Exact,
    /// From a float to `double`, or from a small type to the 32-bit one of its kind.
    Promotion,
    /// From an integer to this float.
    ToFloat(Scalar),
    /// Any other.
    Other,
}

impl Conversion {
    /// The implicit conversion between two types, if there is one.
    #[inline]
    pub fn between(dialect: &Dialect, from: Type, to: Type) -> Option<Self> {
        if from == to {
            return Some(Self::Exact);
        }
        let (source, target) = (from.scalar()?, to.scalar()?);
        (from.with_scalar(target) == to && widens(dialect, source, target)).then(|| match target {
            Scalar::F32 if source == Scalar::F16 => Self::Promotion,
            Scalar::F64 if source == Scalar::F32 => Self::Promotion,
            Scalar::I32 => Self::Promotion,
            _ if source.is_integer() && target.is_float() => Self::ToFloat(target),
            _ => Self::Other,
        })
    }

    fn compare(self, other: Self) -> Ordering {
        let class = |conversion| match conversion {
            Self::Exact => 0,
            Self::Promotion => 1,
            Self::ToFloat(_) | Self::Other => 2,
        };
        match (self, other) {
            (Self::ToFloat(ours), Self::ToFloat(theirs)) => ours.bits().cmp(&theirs.bits()),
            _ => class(self).cmp(&class(other)),
        }
    }
}

/// The candidate that a call means, given each one's conversions, or nothing if there is none or it is ambiguous.
pub fn best_match<T>(dialect: &Dialect, candidates: &[T], conversions: impl Fn(&T) -> &[Conversion]) -> Option<usize> {
    let is_exact = |candidate| conversions(candidate).iter().all(|&conversion| conversion == Conversion::Exact);
    let exact = candidates.iter().position(is_exact);
    if exact.is_some() || candidates.len() == 1 {
        return exact.or(Some(0));
    }
    let can_rank = dialect.allows(&RANKING) || dialect.allows(&EXPLICIT_TYPES) || dialect.enabled(ArbGpuShaderFp64);
    let beats = |ours: &T, theirs: &T| {
        let mut orders = conversions(ours).iter().zip(conversions(theirs)).map(|(a, b)| a.compare(*b));
        orders.clone().any(Ordering::is_lt) && orders.all(Ordering::is_le)
    };
    let beats_all = |&index: &usize| {
        candidates.iter().enumerate().all(|(other, theirs)| other == index || beats(&candidates[index], theirs))
    };
    (0..candidates.len()).find(beats_all).filter(|_| can_rank)
}
