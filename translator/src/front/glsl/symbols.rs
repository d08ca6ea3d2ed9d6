//! The words of a shader, each numbered once.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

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
    type_name: TypeName,
}

/// The words of a shader.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    text: String,
    words: Vec<Word>,
    table: HashTable<Symbol>,
}

#[inline]
fn hash(word: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(word);
    hasher.finish()
}

#[inline]
fn spelling<'a>(text: &'a str, word: &Word) -> &'a [u8] {
    &text.as_bytes()[word.start as usize..word.end as usize]
}

impl Symbols {
    pub(super) fn with_capacity(count: usize) -> Self {
        let (text, words) = (String::with_capacity(count * 10), Vec::with_capacity(count));
        Self { text, words, table: HashTable::with_capacity(count) }
    }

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

    /// The symbol of a word, if the shader has it.
    #[inline]
    pub fn find(&self, word: impl AsRef<[u8]>) -> Option<Symbol> {
        let word = word.as_ref();
        self.table.find(hash(word), |symbol| spelling(&self.text, &self.words[symbol.index()]) == word).copied()
    }

    /// Adds an ASCII word that [`Self::find`] does not know.
    pub(super) fn add(&mut self, word: &[u8]) -> Symbol {
        let Self { text, words, table } = self;
        let (symbol, start) = (Symbol(words.len() as u32), text.len() as u32);
        text.push_str(str::from_utf8(word).unwrap_or_default());
        words.push(Word { start, end: text.len() as u32, type_name: TypeName::Plain(Type::VOID, Flavor::Plain) });
        table.insert_unique(hash(word), symbol, |symbol| hash(spelling(text, &words[symbol.index()])));
        symbol
    }

    #[inline]
    pub(super) fn type_name(&self, symbol: Symbol) -> TypeName {
        self.words[symbol.index()].type_name
    }

    pub(super) fn set_type_name(&mut self, symbol: Symbol, name: TypeName) {
        self.words[symbol.index()].type_name = name;
    }
}
