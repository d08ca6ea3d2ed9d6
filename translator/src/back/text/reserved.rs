//! A language's reserved words, hashed at compile time.

const SLOTS: usize = 4096;

/// A set of words.
pub struct Reserved {
    text: &'static [u8],
    /// The start and the length of each word, by open addressing. An empty slot has no length.
    slots: [(u16, u8); SLOTS],
}

/// FNV-1a, which can run at compile time.
#[inline]
pub(super) const fn hash(word: &[u8]) -> u64 {
    let (mut hash, mut index) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while index < word.len() {
        hash = (hash ^ word[index] as u64).wrapping_mul(0x100_0000_01b3);
        index += 1;
    }
    hash ^ hash << 40
}

impl Reserved {
    /// The set of the words in `text`, between white space. There can be up to 2,000.
    pub const fn new(text: &'static str) -> Self {
        let mut set = Self { text: text.as_bytes(), slots: [(0, 0); SLOTS] };
        let mut start = 0;
        while start < set.text.len() {
            let mut end = start;
            while end < set.text.len() && !set.text[end].is_ascii_whitespace() {
                end += 1;
            }
            if end > start {
                let mut slot = hash(set.text.split_at(end).0.split_at(start).1) as usize % SLOTS;
                while set.slots[slot].1 != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                set.slots[slot] = (start as u16, (end - start) as u8);
            }
            start = end + 1;
        }
        set
    }

    /// Whether the set has `word`, whose [`hash`] is given.
    #[inline]
    pub(super) fn contains(&self, word: &[u8], hash: u64) -> bool {
        let slots = (hash as usize % SLOTS..).map(|slot| self.slots[slot % SLOTS]);
        slots
            .take_while(|&(_, length)| length != 0)
            .any(|(start, length)| usize::from(length) == word.len() && self.text[start.into()..].starts_with(word))
    }
}

/// C++'s keywords, for the languages that are built on it.
macro_rules! cpp_keywords {
    () => {
        "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
        compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype
        default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int
        long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
        reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
        this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile
        wchar_t while xor xor_eq "
    };
}
pub(crate) use cpp_keywords;
