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
    /// Lines of the IR's text form.
    Lines,
    /// Tokens in one GLSL shader.
    Tokens,
    /// Tokens that macros and included files produce, in all.
    MacroExpansion,
    /// Macros in one another's arguments, or operators in one another in an `#if`.
    MacroNesting,
    /// Files included in one another.
    IncludeNesting,
    /// Characters in a name, or in a token that `##` makes.
    TokenLength,
    /// GLSL statements, expressions and initializers inside one another.
    SyntaxNesting,
    /// Scalars, vectors, matrices and resources in one GLSL array or struct, at any depth.
    ArrayElements,
    /// Members of one GLSL struct or block, parameters of one function, inputs and outputs with a location, or
    /// elements of one input or output.
    Members,
    /// GLSL functions of one name.
    Overloads,
    /// Declarations, immediates, properties and instructions in one TGSI shader.
    Statements,
    /// Steps that follow TGSI's registers through branches and loops.
    RegisterTracking,
}

impl Limit {
    /// The largest amount that is accepted.
    pub const fn maximum(self) -> usize {
        match self {
            Self::InputSize => 64 << 20,
            // The next three are SPIR-V's universal limits (section 2.17).
            Self::IdBound => 4_194_303,
            Self::ControlNesting => 1023,
            Self::TypeNesting => 255,
            Self::TypeWeight => 1 << 18,
            // A fuzzer would spend its time on small shaders that expand, so it gets less.
            Self::Instructions | Self::MacroExpansion if cfg!(fuzzing) => 1 << 16,
            Self::Instructions | Self::MacroExpansion => 1 << 22,
            Self::Lines => 1 << 20,
            Self::Tokens => 1 << 23,
            Self::MacroNesting => 256,
            Self::IncludeNesting => 64,
            Self::TokenLength => 65535,
            Self::Overloads => 1024,
            Self::SyntaxNesting => 256,
            Self::ArrayElements => 1 << 28,
            Self::Members => 16383,
            Self::Statements => 1 << 19,
            Self::RegisterTracking => 1 << 24,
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
            Self::Lines => "lines of IR text",
            Self::Tokens => "tokens",
            Self::MacroExpansion => "tokens from macros and included files",
            Self::MacroNesting => "levels of nesting in the preprocessor",
            Self::IncludeNesting => "levels of included files",
            Self::TokenLength => "characters in one token",
            Self::SyntaxNesting => "levels of nested statements and expressions",
            Self::ArrayElements => "elements in one array or struct",
            Self::Members => "members, parameters or varyings in one list",
            Self::Overloads => "overloads of one function",
            Self::Statements => "TGSI statements",
            Self::RegisterTracking => "steps to follow registers through control flow",
        };
        write!(f, "{} {what}", self.maximum())
    }
}
