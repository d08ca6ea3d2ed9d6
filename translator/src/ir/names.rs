//! Interned strings, kept end to end in one buffer.

use std::hash::Hasher;
use std::ops::Index;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use super::{Handle, Name};

/// The strings of a module. Equal strings have equal [`Name`]s. They are the author's text, not yet identifiers.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: HashTable<Name>,
}

fn hash(text: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text);
    hasher.finish()
}

impl Names {
    pub(super) fn with_capacity(count: usize) -> Self {
        let (text, ranges) = (String::with_capacity(count * 12), Vec::with_capacity(count));
        Self { text, ranges, table: HashTable::with_capacity(count) }
    }

    /// The name for `text`, added if it is new.
    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_with(text.as_bytes(), |all| all.push_str(text))
    }

    /// The same for bytes, with U+FFFD for any that are not UTF-8.
    pub fn intern_bytes(&mut self, text: &[u8]) -> Name {
        if text.len() > 16 || !text.is_ascii() {
            return self.intern(&String::from_utf8_lossy(text));
        }
        // For a short name this is quicker than to validate it and then copy it.
        self.intern_with(text, |all| text.iter().for_each(|&byte| all.push(char::from(byte & 0x7f))))
    }

    #[inline(always)]
    fn intern_with(&mut self, text: &[u8], append: impl FnOnce(&mut String)) -> Name {
        let Self { text: all, ranges, table } = self;
        let text_of = |name: &Name| {
            let (start, end) = ranges[name.index()];
            &all.as_bytes()[start as usize..end as usize]
        };
        match table.entry(hash(text), |name| text_of(name) == text, |name| hash(text_of(name))) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(free) => {
                ranges.push((all.len() as u32, (all.len() + text.len()) as u32));
                append(all);
                *free.insert(Name::new(ranges.len() - 1)).get()
            }
        }
    }

    /// How many distinct names there are.
    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    /// The text of a name, or nothing.
    pub fn text(&self, name: Option<Name>) -> &str {
        name.map_or("", |name| &self[name])
    }
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        let (start, end) = self.ranges[name.index()];
        &self.text[start as usize..end as usize]
    }
}
