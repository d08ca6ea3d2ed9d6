//! A run of encoded instructions.

use rspirv::spirv::Op as Core;

/// The operands of one instruction.
pub(super) type Words = smallvec::SmallVec<[u32; 12]>;

pub(super) struct Section {
    words: Vec<u32>,
    /// The word counts of all its instructions, or-ed together.
    counts: usize,
}

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), counts: 0 }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Starts an instruction whose operands, `count` words of them, come next.
    #[inline]
    fn open(&mut self, opcode: Core, count: usize) {
        self.counts |= count + 1;
        self.words.push(((count + 1) as u32) << 16 | opcode as u32);
    }

    #[inline]
    pub fn words(&mut self, words: &[u32]) {
        self.words.extend(words.iter().copied());
    }

    #[inline]
    pub fn add(&mut self, opcode: Core, operands: &[u32]) {
        self.add_two(opcode, operands, &[]);
    }

    #[inline]
    pub fn add_two(&mut self, opcode: Core, first: &[u32], second: &[u32]) {
        self.open(opcode, first.len() + second.len());
        self.words(first);
        self.words(second);
    }

    /// An instruction with a string between its other operands. The string ends at its first zero byte.
    pub fn with_string(&mut self, opcode: Core, before: &[u32], text: &str, after: &[u32]) {
        let text = text.as_bytes();
        let (whole, rest) = text[..text.iter().position(|&byte| byte == 0).unwrap_or(text.len())].as_chunks();
        self.open(opcode, before.len() + whole.len() + 1 + after.len());
        self.words(before);
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.push(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
        self.words(after);
    }

    pub fn append(&mut self, other: &Self) {
        self.words.extend_from_slice(&other.words);
        self.counts |= other.counts;
    }

    /// The words, unless an instruction was too long for its word count.
    pub fn into_words(self) -> Option<Vec<u32>> {
        (self.counts <= u16::MAX.into()).then_some(self.words)
    }
}
