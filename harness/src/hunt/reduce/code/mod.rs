//! Smaller versions of a shader's text. They need not mean the same, or even compile: each is only a guess, which the
//! [trial](super::trial) then judges.

pub(super) mod glsl;
mod spirv;
#[cfg(test)]
mod tests;
mod tgsi;

use super::offer::{Flow, Offer};

/// The languages that can be shrunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    /// GLSL, and HLSL as far as it looks the same.
    Glsl,
    SpirvAssembly,
    Tgsi,
}

/// One kind of change, with its name.
pub(super) type Pass = (&'static str, fn(&str, &mut Offer<'_, String>) -> Flow);

impl Language {
    /// In the order that removes most for the fewest trials. Each makes its language's measure smaller, so they end.
    pub fn passes(self) -> &'static [Pass] {
        match self {
            Self::Glsl => glsl::PASSES,
            Self::SpirvAssembly => spirv::PASSES,
            Self::Tgsi => tgsi::PASSES,
        }
    }
}
