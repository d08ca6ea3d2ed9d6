//! Counts a case's data against the limits, so that a case past one is refused before its data is made.

use super::{ParseError, Parsed, limits, require};

/// How much data is made before the whole case is known to be within the limits.
const ON_TRUST: u64 = limits::BUFFER_BYTES as u64 / 256;

/// The bytes that a case's buffers, images and shaders take so far.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    spent: u64,
    /// Past this the parser only counts.
    made: u64,
}

impl Budget {
    /// For a parser whose data cannot be much larger than its text.
    pub const TRUSTED: Self = Self { spent: 0, made: u64::MAX };

    /// Parses a case. One with much data is parsed twice: to count it, and then to make it.
    pub fn parse<T>(parse: impl Fn(Self) -> Result<(T, Self), ParseError>) -> Result<T, ParseError> {
        let (case, budget) = parse(Self { spent: 0, made: ON_TRUST })?;
        if budget.makes_data() { Ok(case) } else { Ok(parse(Self::TRUSTED)?.0) }
    }

    pub fn spend(&mut self, bytes: usize) -> Parsed {
        self.spent += bytes as u64;
        require!(
            self.spent <= limits::CASE_BYTES,
            "the case's data is past the limit of {} MiB",
            limits::CASE_BYTES >> 20
        );
        Ok(())
    }

    /// Whether to make the data that was just counted. If not, the case is thrown away once it is parsed.
    pub fn makes_data(self) -> bool {
        self.spent <= self.made
    }
}
