//! `DCL`, `IMM` and `PROPERTY`.

use super::scanner::Scanner;
use crate::Result;
use crate::ir::Stage;
use crate::tgsi::{
    Declaration, File, Format, Immediate, ImmediateType, Mask, Primitive, Property, PropertyName, Semantic,
    SemanticName,
};

fn hexadecimal(text: &[u8]) -> Option<u64> {
    let [b'0', b'x' | b'X', digits @ ..] = text else { return None };
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// The bits of an integer. Either sign is taken for either type, as in C.
fn integer(text: &[u8], bits: u32) -> Option<u64> {
    let digits = text.strip_prefix(b"-").or_else(|| text.strip_prefix(b"+")).unwrap_or(text);
    let add = |sum: u64, &digit: &u8| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into());
    let magnitude = digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())?;
    match text[0] {
        b'-' => (magnitude <= 1 << (bits - 1)).then(|| magnitude.wrapping_neg() & u64::MAX >> (64 - bits)),
        _ => Some(magnitude),
    }
}

impl Scanner<'_> {
    pub(super) fn declaration(&mut self, stage: Stage, line: u32) -> Result<Declaration> {
        let mut declaration = Declaration { line, ..Declaration::new(self.keyword()?, 0) };
        self.expect(b'[')?;
        let start = *self;
        let mut outer = if self.peek() == b']' { None } else { Some(self.range()?) };
        self.expect(b']')?;
        (declaration.first, declaration.last) = match outer {
            Some(range) if self.peek() != b'[' => outer.take().unwrap_or(range),
            _ => {
                self.expect(b'[')?;
                let range = self.range()?;
                self.expect(b']')?;
                range
            }
        };
        declaration.mask = self.mask()?;
        while self.accept(b',') {
            self.attribute(&mut declaration)?;
        }
        match outer {
            // The primitive decides how many vertices there are.
            _ if declaration.is_per_vertex(stage) => {}
            Some((first, last)) if first != last => return Err(start.error("a declaration names one buffer")),
            _ => declaration.dimension = outer.map(|(buffer, _)| buffer),
        }
        Ok(declaration)
    }

    fn range(&mut self) -> Result<(u16, u16)> {
        let first = self.number()?;
        if !self.accept(b'.') {
            return Ok((first, first));
        }
        self.expect(b'.')?;
        Ok((first, self.number()?))
    }

    fn attribute(&mut self, declaration: &mut Declaration) -> Result<()> {
        let file = declaration.file;
        let is_varying = matches!(file, File::Input | File::Output | File::SystemValue);
        // These two are printed before any word whose place gives its meaning.
        if self.accept_word("ARRAY") {
            declaration.array = self.bracketed(b'(', b')')?;
        } else if self.accept_word("LOCAL") {
            declaration.is_local = true;
        } else if is_varying
            && declaration.semantic.is_none()
            && let Some(name) = self.accept_keyword()
        {
            declaration.semantic = Some(self.semantic(name)?);
        } else if is_varying && let Some(interpolation) = self.accept_keyword() {
            declaration.interpolation = Some(interpolation);
        } else if is_varying && let Some(location) = self.accept_keyword() {
            declaration.location = location;
        } else if matches!(file, File::Image | File::SamplerView) && declaration.target.is_none() {
            declaration.target = Some(self.keyword()?);
        } else if file == File::SamplerView
            && let Some(first) = self.accept_keyword()
        {
            let mut types = [first; 4];
            if self.peek() == b',' {
                for ty in &mut types[1..] {
                    self.expect(b',')?;
                    *ty = self.keyword()?;
                }
            }
            declaration.return_types = Some(types);
        } else if file == File::Memory {
            declaration.memory = Some(self.keyword()?);
        } else if file == File::Image
            && let Some(format) = self.format()
        {
            declaration.format = Some(format);
        } else if is_varying && self.accept_word("STREAM") {
            for (stream, before) in declaration.streams.iter_mut().zip(b"(,,,") {
                self.expect(*before)?;
                *stream = self.number()?;
            }
            self.expect(b')')?;
        } else {
            *match file {
                _ if is_varying && self.accept_word("INVARIANT") => &mut declaration.is_invariant,
                File::Image if self.accept_word("WR") => &mut declaration.is_writable,
                File::Image if self.accept_word("RAW") => &mut declaration.is_raw,
                File::Buffer if self.accept_word("ATOMIC") => &mut declaration.is_atomic,
                _ if is_varying && declaration.semantic.is_none() => return Err(self.unknown("semantic")),
                _ => return Err(self.unknown("attribute")),
            } = true;
        }
        Ok(())
    }

    pub(super) fn semantic(&mut self, name: SemanticName) -> Result<Semantic> {
        let index = if self.peek() == b'[' { self.bracketed(b'[', b']')? } else { 0 };
        Ok(Semantic { name, index: index.into() })
    }

    pub(super) fn format(&mut self) -> Option<Format> {
        let word = self.peek_word();
        word.get(..12).filter(|start| start.eq_ignore_ascii_case(b"PIPE_FORMAT_"))?;
        self.advance(word.len());
        Some(Format(String::from_utf8_lossy(word).to_ascii_uppercase().into()))
    }

    pub(super) fn property(&mut self, line: u32) -> Result<Property> {
        let name: PropertyName = self.keyword()?;
        let value = if self.peek().is_ascii_digit() {
            self.number()?
        } else if name == PropertyName::TessellationPrimitive {
            self.keyword::<Primitive>()? as u32
        } else {
            let position = name.words().iter().position(|word| self.accept_word(word));
            position.ok_or_else(|| self.expected(format_args!("a value for {name}")))? as u32
        };
        Ok(Property { name, value, line })
    }

    /// The immediate that comes after `count` others.
    pub(super) fn immediate(&mut self, count: u32) -> Result<Immediate> {
        let start = *self;
        if self.peek() == b'[' && u32::from(self.bracketed(b'[', b']')?) != count {
            return Err(start.error(format_args!("immediates are numbered in order, so this is IMM[{count}]")));
        }
        let mut immediate = Immediate { ty: self.keyword()?, bits: [0; 4], length: 0, hexadecimal: Mask::empty() };
        let ty = immediate.ty;
        self.expect(b'{')?;
        loop {
            // Mesa reads a double in hexadecimal as two words.
            let is_word =
                ty == ImmediateType::F64 && self.peek_word().len() <= 10 && hexadecimal(self.peek_word()).is_some();
            let width = if ty < ImmediateType::F64 || is_word { 32 } else { 64 };
            if immediate.length + width as u8 / 32 > 4 {
                return Err(self.error("an immediate holds at most four 32-bit numbers, or two of 64 bits"));
            }
            let bits = self.literal(ty, |text| {
                let bits = match (hexadecimal(text), ty) {
                    (Some(bits), _) => {
                        immediate.hexadecimal |= Mask::from_bits_truncate(1 << immediate.length);
                        bits
                    }
                    (_, ImmediateType::F32) => str::from_utf8(text).ok()?.parse::<f32>().ok()?.to_bits().into(),
                    (_, ImmediateType::F64) => str::from_utf8(text).ok()?.parse::<f64>().ok()?.to_bits(),
                    _ => integer(text, width)?,
                };
                (width == 64 || bits >> 32 == 0).then_some(bits)
            })?;
            for half in 0..width / 32 {
                immediate.bits[usize::from(immediate.length)] = (bits >> (32 * half)) as u32;
                immediate.length += 1;
            }
            if !self.accept(b',') {
                self.expect(b'}')?;
                return Ok(immediate);
            }
        }
    }
}
