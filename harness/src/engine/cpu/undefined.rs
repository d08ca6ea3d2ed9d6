//! Undefined behaviour: how an undefined value remembers its cause, and the report when one matters.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Resources;
use crate::engine::{EngineError, ShaderCode};
use crate::script::Stage;

/// What a shader did that has no defined result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UndefinedKind {
    /// It read a variable before writing it, used `OpUndef`, left an output unwritten, or read an input that
    /// nothing supplies.
    Uninitialised,
    /// An index or an address lay outside its array, buffer or image.
    OutOfBounds,
    /// It divided an integer by zero, or took a remainder of a division by zero.
    DivisionByZero,
    /// A shift or a bit field was wider than its type.
    OversizedShift,
    /// An operand lay outside the domain of its function, or a number outside the type that it was converted to.
    OutOfDomain,
    /// A derivative or a subgroup operation needed an invocation that was not active.
    InactiveInvocation,
    /// Only some invocations of a workgroup reached a barrier.
    DivergentBarrier,
    /// Two invocations used the same workgroup memory without synchronisation, and one of them wrote it.
    Race,
    /// It reached `OpUnreachable`, or the end of a function that must return a value.
    Unreachable,
}

impl UndefinedKind {
    /// Each kind in order, with its description.
    const ALL: [(Self, &str); 9] = [
        (Self::Uninitialised, "an uninitialised value"),
        (Self::OutOfBounds, "an out-of-bounds access"),
        (Self::DivisionByZero, "a division by zero"),
        (Self::OversizedShift, "an oversized shift"),
        (Self::OutOfDomain, "an operand outside its function's domain"),
        (Self::InactiveInvocation, "a read from an inactive invocation"),
        (Self::DivergentBarrier, "a barrier in divergent control flow"),
        (Self::Race, "a race on workgroup memory"),
        (Self::Unreachable, "unreachable code that is reached"),
    ];
}

impl fmt::Display for UndefinedKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}

/// Why undefined behaviour matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consequence {
    /// It matters whatever comes of it, as a stray write does.
    Itself,
    /// Its result is written to a buffer, an image or an attachment, or places a primitive.
    Output,
    /// Its result decides a branch, a loop or a switch.
    ControlFlow,
    /// Its result decides where a write goes.
    Address,
}

/// A place in a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourcePlace {
    /// The file, or the shader's name if it has no file of its own.
    pub file: String,
    /// The line, counting from 1, if it is known.
    pub line: Option<u32>,
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// The first undefined behaviour that mattered in a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct UndefinedBehaviour {
    /// What the shader did.
    pub kind: UndefinedKind,
    /// Where it did so.
    pub place: SourcePlace,
    /// Why that matters.
    pub consequence: Consequence,
    /// Where it came to matter, if that is in a shader. For a race, it may be the other access.
    pub second_place: Option<SourcePlace>,
}

impl fmt::Display for UndefinedBehaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: undefined behaviour: {}", self.place, self.kind)?;
        f.write_str(match self.consequence {
            Consequence::Itself if self.second_place.is_some() => " with the access",
            Consequence::Itself => "",
            Consequence::Output => " reaches an output",
            Consequence::ControlFlow => " decides control flow",
            Consequence::Address => " decides where a write goes",
        })?;
        self.second_place.iter().try_for_each(|place| write!(f, " at {place}"))
    }
}

/// An instruction of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Site {
    pub stage: Stage,
    /// The shader's own number for it.
    pub instruction: u32,
}

/// The cause of an undefined value. It travels in place of the value's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Origin(pub u64);

impl Origin {
    const UNREAD: u64 = 1 << 48;
    /// That of an input which nothing supplies, until its shader puts its own place there.
    pub const UNSUPPLIED: Self = Self((Stage::Vertex as u64) << 32 | 1 << 49);

    /// What a variable holds before it is written. Its place is the declaration's, until it is read.
    pub fn unread(self) -> Self {
        Self(self.0 | Self::UNREAD)
    }

    /// What a read at `site` gives, if a variable holds this.
    pub fn read_at(self, site: Site) -> Self {
        if self.0 & Self::UNREAD == 0 { self } else { Self::new(self.kind(), site) }
    }

    #[inline]
    pub fn new(kind: UndefinedKind, site: Site) -> Self {
        Self((kind as u64) << 40 | (site.stage as u64) << 32 | u64::from(site.instruction))
    }

    pub fn kind(self) -> UndefinedKind {
        UndefinedKind::ALL[usize::from((self.0 >> 40) as u8)].0
    }

    pub fn site(self) -> Site {
        Site { stage: Stage::ALL[((self.0 >> 32) as u8).ilog2() as usize], instruction: self.0 as u32 }
    }
}

impl Resources<'_> {
    pub(super) fn locate(&self, site: Site) -> SourcePlace {
        match self.program.iter().find(|shader| shader.stage == site.stage).map(|shader| &shader.code) {
            Some(ShaderCode::Cpu(shader)) => shader.locate(site.instruction),
            _ => SourcePlace::default(),
        }
    }

    /// The error for undefined behaviour that matters.
    #[cold]
    pub(super) fn report(&self, origin: Origin, consequence: Consequence, second: Option<Site>) -> EngineError {
        EngineError::Undefined(Box::new(UndefinedBehaviour {
            kind: origin.kind(),
            place: self.locate(origin.site()),
            consequence,
            second_place: second.map(|site| self.locate(site)),
        }))
    }
}
