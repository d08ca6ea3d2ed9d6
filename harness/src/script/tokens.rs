//! The words and numbers of AmberScript and VkScript.
//!
//! Words are split by white space, and `,`, `(` and `)` are words of their own. `#` starts a comment, a backslash at
//! the end of a line joins the next one to it, and double quotes make one word of a name with spaces.

use super::{Margin, Parsed, Problem, require};
use crate::format::Format;

/// A place in a text. Only [`next_line`](Self::next_line) and what builds on it leave the current line.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, first_line: u32) -> Self {
        Self { rest: text, line: first_line }
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    fn skip_space(&mut self) {
        loop {
            let space = self.rest.bytes().take_while(|&byte| byte != b'\n' && byte.is_ascii_whitespace()).count();
            self.rest = &self.rest[space..];
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            let Some(next) = after_continuation(self.rest) else { return };
            self.rest = next;
            self.line += 1;
        }
    }

    /// The next word on this line.
    pub fn next(&mut self) -> Option<&'a str> {
        self.skip_space();
        let bytes = self.rest.as_bytes();
        let length = match bytes.first()? {
            b'\n' => return None,
            b',' | b'(' | b')' => 1,
            b'"' => {
                let end = 1 + self.rest[1..].find(['"', '\n']).unwrap_or(bytes.len() - 1);
                if bytes.get(end) == Some(&b'"') {
                    let word = &self.rest[1..end];
                    self.rest = &self.rest[end + 1..];
                    return Some(word);
                }
                end
            }
            _ => (1..bytes.len()).find(|&index| self.ends_word(index)).unwrap_or(bytes.len()),
        };
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        Some(word)
    }

    fn ends_word(&self, index: usize) -> bool {
        match self.rest.as_bytes()[index] {
            b',' | b'(' | b')' | b'#' => true,
            b'\\' => after_continuation(&self.rest[index..]).is_some(),
            byte => byte.is_ascii_whitespace(),
        }
    }

    pub fn peek(&self) -> Option<&'a str> {
        { *self }.next()
    }

    /// Moves past line ends to the next word, and tells whether there is one.
    pub fn next_line(&mut self) -> bool {
        loop {
            self.skip_space();
            match self.rest.strip_prefix('\n') {
                Some("") => return false,
                Some(rest) => *self = Self::new(rest, self.line + 1),
                None => return !self.rest.is_empty(),
            }
        }
    }

    /// The next word on any line.
    pub fn next_anywhere(&mut self) -> Option<&'a str> {
        self.next_line();
        self.next()
    }

    /// The next word of a block, or nothing at its `END`.
    pub fn next_in_block(&mut self, block: &str) -> Parsed<Option<&'a str>> {
        let word = self.next_anywhere().ok_or_else(|| format!("{block} has no END"))?;
        Ok((word != "END").then_some(word))
    }

    /// The lines from the next one up to an `END` that is alone on its line or follows a closing brace, and the
    /// number of the first.
    pub fn verbatim_block(&mut self, block: &str) -> Parsed<(&'a str, u32)> {
        self.end_of_line()?;
        let body = self.rest.strip_prefix('\n').unwrap_or("");
        let first_line = self.line + 1;
        let mut length = 0;
        for (line, number) in body.split_inclusive('\n').zip(first_line..) {
            if let Some((code, _)) = line.split_once("END")
                && (code.trim_end().is_empty() || code.trim_end().ends_with('}'))
            {
                let code_end = length + code.trim_end().len();
                let mut end = Self::new(&body[code_end..], number);
                if end.accept("END") && end.peek().is_none() {
                    *self = end;
                    return Ok((&body[..code_end], first_line));
                }
            }
            length += line.len();
        }
        Err(format!("{block} has no END on a line of its own").into())
    }

    /// The same for TGSI, whose main program has an `END` too. If that has no number, it closes the block as well,
    /// unless a subroutine or another `END` comes next.
    pub fn tgsi_block(&mut self) -> Parsed<(&'a str, u32)> {
        let mut ahead = *self;
        let (text, first_line) = ahead.verbatim_block("SHADER")?;
        let words = |text: &'a str| {
            text.lines()
                .flat_map(|line| line.split(['#', ';', '/']).next())
                .flat_map(|code| code.split([' ', '\t', ':']))
        };
        if words(text).any(|word| word.trim().eq_ignore_ascii_case("END")) {
            *self = ahead;
            return Ok((text, first_line));
        }
        let next = words(ahead.rest).map(str::trim).find(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_of_line()?;
        let body = &self.rest[1..];
        let mut end = body.len() - ahead.rest.len();
        if next.is_some_and(|word| word == "END" || word.eq_ignore_ascii_case("BGNSUB")) {
            ahead.end_of_line()?;
            end = body.len() + 1 - ahead.rest.len() + ahead.verbatim_block("SHADER")?.0.len();
        }
        *self = ahead;
        Ok((&body[..end], first_line))
    }

    /// Takes the next word if it is `word`.
    pub fn accept(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next() == Some(word);
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, word: &str) -> Parsed {
        let found = self.next();
        if found == Some(word) { Ok(()) } else { Err(expected(&format!("`{word}`"), found)) }
    }

    pub fn end_of_line(&mut self) -> Parsed {
        self.next().map_or(Ok(()), |word| Err(expected("the end of the line", Some(word))))
    }

    /// The next word, as `convert` reads it.
    pub fn read<T>(&mut self, what: &str, convert: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let word = self.next();
        word.and_then(convert).ok_or_else(|| expected(what, word))
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.read(what, Some)
    }

    pub fn integer<T: TryFrom<i128>>(&mut self, what: &str) -> Parsed<T> {
        self.read(what, |word| integer(word)?.try_into().ok())
    }

    /// An integer from `low` to `high`.
    pub fn within(&mut self, what: &str, low: u32, high: u32) -> Parsed<u32> {
        let word = self.next();
        let value = word.and_then(integer).and_then(|value| u32::try_from(value).ok());
        value
            .filter(|value| (low..=high).contains(value))
            .ok_or_else(|| expected(&format!("{what} from {low} to {high}"), word))
    }

    /// A finite number.
    pub fn float(&mut self, what: &str) -> Parsed<f32> {
        self.read(what, |word| Some(float(word)? as f32).filter(|value| value.is_finite()))
    }

    /// `N` values that `read` reads in turn.
    pub fn array<T: Copy + Default, const N: usize>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<[T; N]> {
        let mut values = [T::default(); N];
        for value in &mut values {
            *value = read(self)?;
        }
        Ok(values)
    }

    /// The value of the next word in `table`, whose names match in either case and after an optional `prefix`.
    pub fn keyword<T: Copy>(&mut self, prefix: &str, table: &[(&str, T)]) -> Parsed<T> {
        let word = self.next();
        word.and_then(|word| look_up(word.strip_prefix(prefix).unwrap_or(word), table)).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|row| row.0).collect();
            expected(&format!("one of {}", names.join(", ")), word)
        })
    }

    pub fn choice<T: Copy>(&mut self, table: &[(&str, T)]) -> Parsed<T> {
        self.keyword("", table)
    }

    pub fn format(&mut self) -> Parsed<Format> {
        self.read("a format such as R8G8B8A8_UNORM", Format::from_name)
    }

    /// From one to four tolerances, each a number with or without `%`.
    pub fn margins(&mut self) -> Parsed<Vec<Margin>> {
        let mut margins = Vec::new();
        while let Some(word) = self.peek()
            && let Some(value) = float(word.strip_suffix('%').unwrap_or(word))
        {
            self.next();
            require!(value.is_finite() && value >= 0.0, "a tolerance must be finite and not negative, unlike `{word}`");
            let percent = word.ends_with('%') || self.accept("%");
            margins.push(if percent { Margin::Percent(value) } else { Margin::Absolute(value) });
            self.accept(",");
        }
        require!((1..=4).contains(&margins.len()), "expected one to four tolerances, found {}", margins.len());
        Ok(margins)
    }
}

fn after_continuation(text: &str) -> Option<&str> {
    text.strip_prefix('\\')?.trim_start_matches([' ', '\t']).strip_prefix('\n')
}

pub(super) fn look_up<T: Copy>(word: &str, table: &[(&str, T)]) -> Option<T> {
    table.iter().find(|row| row.0.eq_ignore_ascii_case(word)).map(|row| row.1)
}

pub(super) fn expected(what: &str, found: Option<&str>) -> Problem {
    match found {
        Some(word) => format!("expected {what}, found `{}`", word.escape_debug().take(80).collect::<String>()).into(),
        None => format!("expected {what}, found the end of the line").into(),
    }
}

/// A decimal or `0x` hexadecimal integer.
pub(super) fn integer(word: &str) -> Option<i128> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
        None => word.parse().ok(),
    }
}

/// Any number. As in Amber, a hexadecimal one gives its value and not the float's bits.
pub(super) fn float(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| integer(word).map(|value| value as f64))
}

/// Command-line flags from their words, of which a comma is one.
pub fn flags(words: &[&str]) -> Vec<String> {
    words.join(" ").replace(" , ", ",").split_whitespace().map(str::to_owned).collect()
}
