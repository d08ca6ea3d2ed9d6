//! How large a shader may be. Each limit bounds the time, memory or stack that a translation can take.

use std::fmt;

/// A bound on the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Bytes in one input.
    InputSize,
    /// The ID bound in a SPIR-V header.
    IdBound,
    /// Control-flow constructs inside one another.
    ControlNesting,
    /// Arrays and structs inside one another.
    TypeNesting,
    /// Members of a struct, with those of the structs inside it.
    TypeWeight,
    /// Instructions in a module, after lowering has expanded it.
    Instructions,
}

impl Limit {
    /// The largest amount that is accepted.
    pub const fn maximum(self) -> usize {
        match self {
            Self::InputSize => 256 << 20,
            // The next three are SPIR-V's universal limits (section 2.17).
            Self::IdBound => 4_194_303,
            Self::ControlNesting => 1023,
            Self::TypeNesting => 255,
            Self::TypeWeight => 1 << 18,
            Self::Instructions => 1 << 22,
        }
    }

    /// Refuses an amount past the limit.
    #[inline]
    pub fn check(self, amount: usize) -> crate::Result<()> {
        if amount > self.maximum() { Err(crate::Error::Limit(self)) } else { Ok(()) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::InputSize => "bytes of input",
            Self::IdBound => "SPIR-V IDs",
            Self::ControlNesting => "levels of nested control flow",
            Self::TypeNesting => "levels of nested types",
            Self::TypeWeight => "members in one type",
            Self::Instructions => "instructions",
        };
        write!(f, "{} {what}", self.maximum())
    }
}
