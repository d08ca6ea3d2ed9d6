//! Interned strings, kept end to end in one buffer.

use std::hash::Hasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::{Handle, Name};

/// The strings of a module. Equal strings have equal [`Name`]s. They are the author's text, not yet identifiers.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: HashTable<Name>,
}

fn hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

impl Names {
    pub(super) fn with_capacity(count: usize) -> Self {
        let (text, ranges) = (String::with_capacity(count * 12), Vec::with_capacity(count));
        Self { text, ranges, table: HashTable::with_capacity(count) }
    }

    /// The name for `text`, added if it is new.
    pub fn intern(&mut self, text: &str) -> Name {
        let code = hash(text);
        let is_it = |name: &Name| {
            let (start, end) = self.ranges[name.index()];
            self.text.as_bytes()[start as usize..end as usize] == *text.as_bytes()
        };
        if let Some(&name) = self.table.find(code, is_it) {
            return name;
        }
        let name = Name::new(self.ranges.len());
        self.ranges.push((self.text.len() as u32, (self.text.len() + text.len()) as u32));
        self.text.push_str(text);
        let Self { text: all, ranges, table } = self;
        table.insert_unique(code, name, |name| {
            let (start, end) = ranges[name.index()];
            hash(&all[start as usize..end as usize])
        });
        name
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
