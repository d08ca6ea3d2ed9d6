//! Turns the author's names, which may be any text, into distinct identifiers that every target accepts.
//!
//! An identifier is ASCII, has no `__`, and does not start with a digit. `_` and a number is kept for what has no name.

use std::ops::Index;

use hashbrown::HashTable;

use super::literal::push_integer;
use super::reserved::{Prefixes, Reserved, hash};

/// Longer names are cut. WebGL allows 256 characters, and a suffix needs room.
const LONGEST: usize = 200;

const UNDERSCORE: u8 = 1;
const FOREIGN: u8 = 2;

/// What each byte is to an identifier. Letters and digits are zero.
static KINDS: [u8; 256] = {
    let (mut kinds, mut byte) = ([FOREIGN; 256], 0_u8);
    while byte < 128 {
        if byte.is_ascii_alphanumeric() {
            kinds[byte as usize] = 0;
        }
        byte += 1;
    }
    kinds[b'_' as usize] = UNDERSCORE;
    kinds
};

/// An identifier that a [`Namer`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier {
    start: u32,
    end: std::num::NonZeroU32,
}

/// Where an identifier must be distinct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Everywhere. Types, functions and variables share this.
    Module,
    /// In the current function, where it also hides nothing of the module's.
    Function,
    /// Among the members of the current struct.
    Struct,
}

#[derive(Clone, Copy)]
struct Taken {
    hash: u64,
    identifier: Identifier,
    /// The last suffix that was tried after it.
    suffix: u32,
}

/// The identifiers of one text.
pub struct Namer {
    text: String,
    taken: [HashTable<Taken>; 3],
    numbers: [u32; 3],
    reserved: &'static Reserved,
    reserved_members: &'static Reserved,
    prefixes: &'static Prefixes,
    /// Whether `_` and a capital letter starts a reserved name, as in C.
    pub follows_c: bool,
}

impl Namer {
    /// A namer that avoids `reserved`, or for members `reserved_members`, and all that starts with a reserved prefix.
    pub fn new(reserved: &'static Reserved, reserved_members: &'static Reserved, prefixes: &'static Prefixes) -> Self {
        let taken = [HashTable::with_capacity(28), HashTable::new(), HashTable::new()];
        let text = String::with_capacity(512);
        Self { text, taken, numbers: [0; 3], reserved, reserved_members, prefixes, follows_c: false }
    }

    /// Whether a name starts with a letter, and a new namer would leave it as it is.
    pub fn keeps(name: &str, reserved: &Reserved, prefixes: &Prefixes) -> bool {
        is_clean(name.as_bytes(), prefixes) && !reserved.contains(name.as_bytes(), hash(name.as_bytes()))
    }

    /// Frees the identifiers of the current function or struct for the next one.
    pub fn leave(&mut self, reach: Reach) {
        self.taken[reach as usize].clear();
        if reach == Reach::Struct {
            self.numbers[reach as usize] = 0;
        }
    }

    fn since(&self, start: usize) -> Identifier {
        Identifier { start: start as u32, end: std::num::NonZeroU32::MIN.saturating_add(self.text.len() as u32 - 1) }
    }

    /// Whether the language keeps a word from variables.
    pub fn is_reserved(&self, name: &str) -> bool {
        self.reserved.contains(name.as_bytes(), hash(name.as_bytes()))
    }

    /// Exactly this text, which must be reserved so that nothing else gets it.
    pub fn verbatim(&mut self, name: &str) -> Identifier {
        let start = self.text.len();
        self.text.push_str(name);
        self.since(start)
    }

    /// An unused identifier that is as close to `name` as it can be.
    pub fn fresh(&mut self, name: &str, reach: Reach) -> Identifier {
        let start = self.text.len();
        if !name.is_empty() {
            self.push_clean(name);
        }
        if self.text.len() == start {
            let number = &mut self.numbers[if reach == Reach::Struct { reach as usize } else { 0 }];
            *number += 1;
            self.text.push('_');
            push_integer(&mut self.text, *number - 1);
            return self.since(start);
        }
        let (plain_end, plain_hash) = (self.text.len(), hash(&self.text.as_bytes()[start..]));
        let mut own_hash = plain_hash;
        if self.is_in_use(start, plain_hash, reach) {
            if !self.text.ends_with('_') {
                self.text.push('_');
            }
            let stem = self.text.len();
            // Resuming at the last suffix keeps a thousand variables of one name linear.
            let mut suffix = *self.last_suffix(start..plain_end, plain_hash, reach);
            loop {
                suffix += 1;
                self.text.truncate(stem);
                push_integer(&mut self.text, suffix);
                own_hash = hash(&self.text.as_bytes()[start..]);
                if !self.is_in_use(start, own_hash, reach) {
                    break;
                }
            }
            *self.last_suffix(start..plain_end, plain_hash, reach) = suffix;
        }
        let taken = Taken { hash: own_hash, identifier: self.since(start), suffix: 0 };
        if self.taken[reach as usize].capacity() == 0 {
            self.taken[reach as usize] = HashTable::with_capacity(14);
        }
        self.taken[reach as usize].insert_unique(own_hash, taken, |taken| taken.hash);
        taken.identifier
    }

    fn last_suffix(&mut self, plain: std::ops::Range<usize>, hash: u64, reach: Reach) -> &mut u32 {
        let end = std::num::NonZeroU32::MIN.saturating_add(plain.end as u32 - 1);
        let new = Taken { hash, identifier: Identifier { start: plain.start as u32, end }, suffix: 0 };
        let is_it = |taken: &Taken| self.text[taken.identifier.range()] == self.text[plain.clone()];
        &mut self.taken[reach as usize].entry(hash, is_it, |taken| taken.hash).or_insert(new).into_mut().suffix
    }

    #[inline]
    fn is_in_use(&self, start: usize, hash: u64, reach: Reach) -> bool {
        let word = &self.text.as_bytes()[start..];
        let has = |reach: Reach| {
            let is_it = |taken: &Taken| taken.hash == hash && &self.text.as_bytes()[taken.identifier.range()] == word;
            self.taken[reach as usize].find(hash, is_it).is_some()
        };
        match reach {
            Reach::Struct => self.reserved_members.contains(word, hash) || has(Reach::Struct),
            _ => self.reserved.contains(word, hash) || has(Reach::Module) || has(Reach::Function),
        }
    }

    /// Appends what can be kept of `name`, which may be nothing.
    #[inline]
    fn push_clean(&mut self, name: &str) {
        if is_clean(name.as_bytes(), self.prefixes) {
            self.text.push_str(name);
        } else {
            self.push_cleaned(name);
        }
    }

    fn push_cleaned(&mut self, name: &str) {
        let start = self.text.len();
        let mut previous = 0;
        // glslang ends a function's name with its signature.
        for byte in name.bytes().take(LONGEST).take_while(|&byte| byte != b'(') {
            let byte = if byte.is_ascii_alphanumeric() { byte } else { b'_' };
            if byte != b'_' || previous != b'_' {
                self.text.push(char::from(byte & 0x7f));
            }
            previous = byte;
        }
        let clean = &self.text[start..];
        if clean.bytes().all(|byte| byte == b'_' || byte.is_ascii_digit()) {
            self.text.truncate(start);
        } else if clean.as_bytes()[0].is_ascii_digit() || self.prefixes.start(clean.as_bytes()) {
            self.text.insert(start, '_');
        }
        if self.follows_c && matches!(self.text.as_bytes()[start..], [b'_', b'A'..=b'Z', ..]) {
            self.text.insert(start, 'v');
        }
    }
}

/// Whether it is sure that nothing of a name must change, as for most.
#[inline]
fn is_clean(name: &[u8], prefixes: &Prefixes) -> bool {
    let (faults, _) = name.iter().fold((0, 0), |(faults, previous), &byte| {
        let kind = KINDS[usize::from(byte)];
        (faults | kind & (previous | FOREIGN), kind)
    });
    faults == 0 && name.first().is_some_and(u8::is_ascii_alphabetic) && name.len() <= LONGEST && !prefixes.start(name)
}

impl Identifier {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end.get() as usize
    }
}

impl Index<Identifier> for Namer {
    type Output = str;

    #[inline]
    fn index(&self, identifier: Identifier) -> &str {
        &self.text[identifier.range()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static WORDS: Reserved = Reserved::new("float main\n  if");
    static MEMBER_WORDS: Reserved = Reserved::new("if");

    fn names(requests: &[(&str, Reach)]) -> Vec<String> {
        let mut namer = Namer::new(&WORDS, &MEMBER_WORDS, &const { Prefixes::new(&["gl_"]) });
        let identifiers: Vec<_> = requests.iter().map(|&(name, reach)| namer.fresh(name, reach)).collect();
        identifiers.into_iter().map(|identifier| namer[identifier].to_owned()).collect()
    }

    #[test]
    fn any_text_becomes_an_identifier() {
        let requests = ["shade(vf3;", "a.b__c", "2d", "gl_Position", "", "_0", "größe", "x; }\n#define", "float"];
        let expected = ["shade", "a_b_c", "_2d", "_gl_Position", "_0", "_1", "gr_e", "x_define", "float_1"];
        assert_eq!(names(&requests.map(|name| (name, Reach::Module))), expected);
    }

    #[test]
    fn suffixes_never_collide_with_the_authors_names() {
        let requests = ["a", "a_1", "a", "a_2", "a_", "a_"];
        let expected = ["a", "a_1", "a_2", "a_2_1", "a_", "a_3"];
        assert_eq!(names(&requests.map(|name| (name, Reach::Function))), expected);
    }

    #[test]
    fn a_local_hides_nothing_and_members_stand_apart() {
        let requests = [("x", Reach::Module), ("x", Reach::Function), ("x", Reach::Struct), ("main", Reach::Struct)];
        assert_eq!(names(&requests), ["x", "x_1", "x", "main"]);
    }
}
