//! The words of a shader, each numbered once.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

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
    table: HashTable<(Key, Symbol)>,
}

/// A word of up to 16 bytes itself, padded with zeros, so that finding it compares no text. For a longer word it is a
/// hash, and then a number that no ASCII can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key([u64; 2]);

impl Key {
    const LONG: u64 = u64::MAX;

    /// The key of a word that is not empty. It reads past the word where it can, which needs no loop.
    #[inline]
    pub fn new(text: &[u8], word: Range<usize>) -> Self {
        let length = word.len();
        if length > 16 {
            return Self([FxBuildHasher.hash_one(&text[word]), Self::LONG]);
        }
        let bits = match text[word.start..].first_chunk() {
            Some(&bytes) => u128::from_le_bytes(bytes) & u128::MAX >> (128 - 8 * length),
            None => text[word].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte)),
        };
        Self([bits as u64, (bits >> 64) as u64])
    }

    #[inline]
    fn hash(self) -> u64 {
        FxBuildHasher.hash_one((self.0[0], self.0[1]))
    }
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
    pub fn find(&self, word: &str) -> Option<Symbol> {
        self.find_key((!word.is_empty()).then(|| Key::new(word.as_bytes(), 0..word.len()))?, word.as_bytes())
    }

    #[inline]
    pub(super) fn find_key(&self, key: Key, word: &[u8]) -> Option<Symbol> {
        let is_same =
            |known: &(Key, Symbol)| known.0 == key && (key.0[1] != Key::LONG || self.text(known.1).as_bytes() == word);
        self.table.find(key.hash(), is_same).map(|known| known.1)
    }

    /// Adds an ASCII word that is new.
    pub(super) fn add(&mut self, key: Key, word: &[u8]) -> Symbol {
        let (symbol, start) = (Symbol(self.words.len() as u32), self.text.len() as u32);
        self.text.extend(word.iter().map(|&byte| char::from(byte & 0x7f)));
        let type_name = TypeName::Plain(Type::VOID, Flavor::Plain);
        self.words.push(Word { start, end: self.text.len() as u32, type_name });
        self.table.insert_unique(key.hash(), (key, symbol), |known| known.0.hash());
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
