//! A language's reserved words, hashed at compile time.

const SLOTS: usize = 4096;

/// A set of words.
pub struct Reserved {
    text: &'static [u8],
    /// The start and the length of each word, by open addressing. An empty slot has no length.
    slots: [(u16, u8); SLOTS],
}

/// The starts of words that a language keeps for itself.
pub struct Prefixes {
    list: &'static [&'static str],
    /// A bit for the first character of each.
    initials: u128,
}

impl Prefixes {
    /// The set of these, which are ASCII.
    pub const fn new(list: &'static [&'static str]) -> Self {
        let (mut initials, mut index) = (0, 0);
        while index < list.len() {
            initials |= 1 << list[index].as_bytes()[0];
            index += 1;
        }
        Self { list, initials }
    }

    /// Whether an ASCII word, which is not empty, starts with one.
    #[inline]
    pub(super) fn start(&self, word: &[u8]) -> bool {
        self.initials >> word[0] & 1 != 0
            && self.list.iter().map(|it| it.as_bytes()).any(|it| it[0] == word[0] && word.starts_with(it))
    }
}

/// A hash that can run at compile time. It takes eight bytes at a step, and the last steps overlap.
#[inline]
pub(super) const fn hash(word: &[u8]) -> u64 {
    const fn mix(state: u64, bytes: u64) -> u64 {
        let product = (state ^ bytes) as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    }
    let (mut state, mut rest) = (mix(0x243f_6a88_85a3_08d3, word.len() as u64), word);
    while let Some((chunk, after @ [_, ..])) = rest.split_first_chunk() {
        (state, rest) = (mix(state, u64::from_le_bytes(*chunk)), after);
    }
    let last = match (word.last_chunk(), word.first_chunk(), word.last_chunk(), word) {
        (Some(last), ..) => u64::from_le_bytes(*last),
        (_, Some(first), Some(last), _) => (u32::from_le_bytes(*first) as u64) << 32 | u32::from_le_bytes(*last) as u64,
        (.., [first, ..]) => (*first as u64) << 16 | (word[word.len() / 2] as u64) << 8 | word[word.len() - 1] as u64,
        (.., []) => 0,
    };
    mix(state, last)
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
