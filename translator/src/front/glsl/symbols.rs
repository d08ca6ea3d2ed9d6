//! The words of a shader, each numbered once.

use super::{Flavor, TypeName};
use crate::ir::{Handle, Type};

/// A word. Symbols are dense, so one can index a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

impl Handle for Symbol {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct Word {
    start: u32,
    end: u32,
    type_name: Option<TypeName>,
}

/// The words of a shader.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    text: String,
    words: Vec<Word>,
}

impl Symbols {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.words.len()
    }

    /// How a word is spelled.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        let word = &self.words[symbol.index()];
        &self.text[word.start as usize..word.end as usize]
    }

    #[inline]
    pub(super) fn type_name(&self, symbol: Symbol) -> TypeName {
        self.words[symbol.index()].type_name.unwrap_or(TypeName::Plain(Type::VOID, Flavor::Plain))
    }
}
