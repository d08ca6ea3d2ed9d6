//! The result of an expression: a value, or a place that no instruction has touched yet.

use super::symbols::RecordId;
use crate::front::glsl::Flavor;
use crate::ir::{Flags, Qualifiers, Span, Swizzle, Type, Value};

/// A precision qualifier, from none to the highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    #[default]
    None,
    Low,
    Medium,
    High,
}

impl Precision {
    pub(super) fn flags(self) -> Flags {
        match self {
            Self::Low => Flags::LOW_PRECISION,
            Self::Medium => Flags::MEDIUM_PRECISION,
            Self::None | Self::High => Flags::empty(),
        }
    }

    pub(super) fn qualifiers(self) -> Qualifiers {
        match self {
            Self::Low => Qualifiers::LOW_PRECISION,
            Self::Medium => Qualifiers::MEDIUM_PRECISION,
            Self::None | Self::High => Qualifiers::empty(),
        }
    }

    pub(super) fn of_member(qualifiers: Qualifiers) -> Self {
        if qualifiers.contains(Qualifiers::LOW_PRECISION) {
            Self::Low
        } else if qualifiers.contains(Qualifiers::MEDIUM_PRECISION) {
            Self::Medium
        } else {
            Self::High
        }
    }
}

/// What an expression is made of, by the language's rules. One that is not constant may still fold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Constness {
    /// Constants alone.
    #[default]
    Constant,
    /// Specialization constants too.
    Specialized,
    /// Loop indices too: a constant-index-expression of GLSL ES 1.00's Appendix A.
    LoopIndex,
    Runtime,
}

/// What an operation's result takes from its operands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub(super) constness: Constness,
    pub(super) precision: Precision,
    pub(super) is_non_uniform: bool,
    /// The depth of the expression's tree.
    pub(super) depth: u16,
}

impl Traits {
    pub(super) fn runtime(precision: Precision) -> Self {
        Self { constness: Constness::Runtime, precision, ..Self::default() }
    }

    #[inline]
    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            constness: self.constness.max(other.constness),
            precision: self.precision.max(other.precision),
            is_non_uniform: self.is_non_uniform | other.is_non_uniform,
            depth: self.depth.max(other.depth),
        }
    }

    #[inline]
    pub(super) fn flags(self) -> Flags {
        self.precision.flags() | if self.is_non_uniform { Flags::NON_UNIFORM } else { Flags::empty() }
    }
}

/// The shapes of expression that a rule asks for by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Shape {
    #[default]
    Other,
    /// The index of the loop whose header is being read.
    LoopIndex,
    /// That index, compared with a constant.
    LoopTest,
    /// That index, changed by a constant.
    LoopStep,
    /// Expressions joined by commas.
    Sequence,
    /// `gl_InvocationID`.
    InvocationId,
    /// A texture and a sampler, combined by a constructor.
    Combined,
    /// One of ARB_shader_ballot's masks, whose variable has another type.
    WideMask,
}

/// Why a place cannot be assigned to, beyond what its space and its memory qualifiers say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lock {
    Constant,
    Temporary,
    LoopIndex,
    /// It is a tessellation control output of what may be another vertex.
    OtherVertex,
}

/// The way from a variable to a part of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    /// Where its indices start in the parser's pool.
    pub(super) start: u32,
    pub(super) length: u16,
    pub(super) swizzle: Option<Swizzle>,
    /// The variable's record, unless it is a plain local variable.
    pub(super) record: Option<RecordId>,
    /// The member of the variable's block that it lies in.
    pub(super) member: Option<u16>,
    pub(super) memory: Qualifiers,
    pub(super) lock: Option<Lock>,
}

/// What an expression gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    /// Its type as the author sees it, without a layout.
    pub(super) ty: Type,
    pub(super) flavor: Flavor,
    pub(super) traits: Traits,
    pub(super) shape: Shape,
    pub(super) span: Span,
    /// The value, or the variable that `place` starts from.
    pub(super) value: Value,
    pub(super) place: Option<Place>,
}

impl Operand {
    #[inline]
    pub(super) fn new(value: Value, ty: Type, traits: Traits, span: Span) -> Self {
        Self { ty, flavor: Flavor::Plain, traits, shape: Shape::Other, span, value, place: None }
    }

    /// A whole variable.
    pub(super) fn variable(pointer: Value, ty: Type, precision: Precision, span: Span) -> Self {
        Self { place: Some(Place::default()), ..Self::new(pointer, ty, Traits::runtime(precision), span) }
    }

    #[inline]
    pub(super) fn is_constant(&self) -> bool {
        self.traits.constness == Constness::Constant
    }
}
