//! Tokens, and the cursor that the parser reads them through.

use super::{Dialect, Flavor, Symbol, Symbols};
use crate::ir::{Image, Scalar, Span, Type, TypeKind, Types};

macro_rules! kinds {
    ($($variant:ident = $text:literal,)*) => {
        /// What a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            /// The end of the shader, which the cursor never passes.
            End,
            /// A name: see [`Token::symbol`].
            Identifier,
            /// A number, `true` or `false`: see [`Token::literal`].
            Literal,
            /// A type's keyword: see [`Tokens::type_name`].
            Type,
            /// The preprocessor's own. The parser never sees this or the next three.
            Newline,
            /// `#`.
            Hash,
            /// `##`.
            Paste,
            /// A string, a malformed number, or a character that GLSL does not have.
            Other,
            $(#[doc = concat!("`", $text, "`.")] $variant,)*
        }

        impl Kind {
            /// How it is written, or a description if that varies.
            pub const fn text(self) -> &'static str {
                match self {
                    Self::End => "the end of the shader",
                    Self::Identifier => "a name",
                    Self::Literal => "a literal",
                    Self::Type => "a type",
                    Self::Newline => "the end of the line",
                    Self::Hash => "#",
                    Self::Paste => "##",
                    Self::Other => "an invalid token",
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

kinds! {
    LeftParen = "(", RightParen = ")", LeftBracket = "[", RightBracket = "]", LeftBrace = "{", RightBrace = "}",
    Dot = ".", Comma = ",", Colon = ":", Semicolon = ";", Question = "?", Plus = "+", Minus = "-", Star = "*",
    Slash = "/", Percent = "%", Bang = "!", Tilde = "~", Ampersand = "&", Bar = "|", Caret = "^", ShiftLeft = "<<",
    ShiftRight = ">>", Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=", EqualEqual = "==",
    NotEqual = "!=", AndAnd = "&&", OrOr = "||", XorXor = "^^", Increment = "++", Decrement = "--", Assign = "=",
    PlusAssign = "+=", MinusAssign = "-=", StarAssign = "*=", SlashAssign = "/=", PercentAssign = "%=",
    AmpersandAssign = "&=", BarAssign = "|=", CaretAssign = "^=", ShiftLeftAssign = "<<=", ShiftRightAssign = ">>=",

    Attribute = "attribute", Const = "const", Uniform = "uniform", Varying = "varying", Buffer = "buffer",
    Shared = "shared", Coherent = "coherent", DeviceCoherent = "devicecoherent",
    QueueFamilyCoherent = "queuefamilycoherent", WorkgroupCoherent = "workgroupcoherent",
    SubgroupCoherent = "subgroupcoherent", NonPrivate = "nonprivate", Volatile = "volatile", Restrict = "restrict",
    ReadOnly = "readonly", WriteOnly = "writeonly", Layout = "layout", Centroid = "centroid", Flat = "flat",
    Smooth = "smooth", NoPerspective = "noperspective", Patch = "patch", Sample = "sample",
    PerVertex = "pervertexEXT", NonUniform = "nonuniformEXT", Invariant = "invariant", Precise = "precise",
    Subroutine = "subroutine", In = "in", Out = "out", InOut = "inout", Lowp = "lowp", Mediump = "mediump",
    Highp = "highp", Precision = "precision", Struct = "struct", Break = "break", Continue = "continue", Do = "do",
    For = "for", While = "while", Switch = "switch", Case = "case", Default = "default", If = "if", Else = "else",
    Discard = "discard", Demote = "demote", TerminateInvocation = "terminateInvocation", Return = "return",
}

/// One token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: Kind,
    pub(super) scalar: Scalar,
    /// Whether white space comes before it.
    pub is_spaced: bool,
    /// Whether it names a macro that was being expanded where it was found, and so is never expanded.
    pub(super) is_painted: bool,
    /// Where it starts, or where the macro that it came from was used.
    pub span: Span,
    /// A literal's bits, or the symbol of any other token whose spelling varies.
    pub(super) data: u64,
}

impl Token {
    /// The word of an identifier, a keyword or a type.
    #[inline]
    pub fn symbol(self) -> Symbol {
        Symbol(self.data as u32)
    }

    /// A literal's type and bits.
    #[inline]
    pub fn literal(self) -> (Scalar, u64) {
        (self.scalar, self.data)
    }

    /// Whether it is an identifier, a keyword or a type: a word that has a [`Self::symbol`].
    #[inline]
    pub fn is_word(self) -> bool {
        matches!(self.kind, Kind::Identifier | Kind::Type) || self.kind as u8 >= Kind::Attribute as u8
    }
}

/// The type that a keyword names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    /// `void`, a scalar, a vector or a matrix.
    Plain(Type, Flavor),
    /// `sampler2D` and the like.
    Combined(Image, Flavor),
    /// `texture2D`, `image2D`, `subpassInput` and the like. An image's format is unknown.
    Image(Image),
    /// `sampler` or `samplerShadow`.
    Sampler(Flavor),
}

impl TypeName {
    /// The type in the IR, and what that leaves out.
    #[inline]
    pub fn intern(self, types: &mut Types) -> (Type, Flavor) {
        match self {
            Self::Plain(ty, flavor) => (ty, flavor),
            Self::Combined(image, flavor) => (types.sampled_image(image), flavor),
            Self::Image(image) => (types.image(image), Flavor::Plain),
            Self::Sampler(flavor) => (types.sampler(), flavor),
        }
    }

    /// The inverse of [`Self::intern`], or nothing for an array or a struct.
    pub fn of(types: &Types, ty: Type, flavor: Flavor) -> Option<Self> {
        match types.kind(ty) {
            TypeKind::Void | TypeKind::Numeric => Some(Self::Plain(ty, flavor)),
            TypeKind::SampledImage(image) => Some(Self::Combined(image, flavor)),
            TypeKind::Image(image) => Some(Self::Image(Image { format: crate::ir::ImageFormat::Unknown, ..image })),
            TypeKind::Sampler => Some(Self::Sampler(flavor)),
            TypeKind::Array(_) | TypeKind::Struct(_) | TypeKind::Pointer(..) => None,
        }
    }
}

/// A preprocessed shader, and a position in it.
#[derive(Debug)]
pub struct Tokens {
    /// The language at the position.
    pub dialect: Dialect,
    /// The words of the whole shader.
    pub symbols: Symbols,
    /// It ends with [`Kind::End`].
    pub(super) list: Vec<Token>,
    pub(super) position: usize,
    /// The dialects still to come, last first, each with the position at which it starts.
    pub(super) changes: Vec<(usize, Dialect)>,
}

impl Tokens {
    /// The token at the position.
    #[inline]
    pub fn peek(&self) -> Token {
        self.list[self.position]
    }

    /// The token that is `distance` further on.
    #[inline]
    pub fn peek_at(&self, distance: usize) -> Token {
        self.list[(self.position + distance).min(self.list.len() - 1)]
    }

    /// The token at the position, which then moves on.
    #[inline]
    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        if let Some(&(start, dialect)) = self.changes.last()
            && start <= self.position
        {
            self.dialect = dialect;
            self.changes.pop();
        }
        token
    }

    /// How many tokens are behind the position.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// Goes back to an earlier [`Self::position`]. The dialect stays as it is.
    pub fn rewind(&mut self, position: usize) {
        self.position = position.min(self.position);
    }

    /// All tokens, the last of which is [`Kind::End`].
    pub fn all(&self) -> &[Token] {
        &self.list
    }

    /// What a [`Kind::Type`] token names.
    #[inline]
    pub fn type_name(&self, token: Token) -> TypeName {
        self.symbols.type_name(token.symbol())
    }

    /// A token as a message shows it.
    pub fn describe(&self, token: Token) -> String {
        match token.kind {
            Kind::End | Kind::Literal => token.kind.text().to_owned(),
            Kind::Identifier | Kind::Type => format!("`{}`", self.symbols.text(token.symbol())),
            kind => format!("`{}`", kind.text()),
        }
    }
}
