//! Instructions and their operands.

use super::scanner::{Scanner, quoted};
use crate::Result;
use crate::tgsi::keywords::Keyword;
use crate::tgsi::opcode::Trailer;
use crate::tgsi::{Channel, Destination, Index, Indirect, Instruction, Mask, Opcode, Register, Source, TexelOffset};

#[inline]
fn channel(letter: u8) -> Option<Channel> {
    // The letters run w, x, y, z.
    [Channel::W, Channel::X, Channel::Y, Channel::Z].get(usize::from((letter | 0x20).wrapping_sub(b'w'))).copied()
}

fn strip_suffix(word: &mut &[u8], suffix: &str) -> bool {
    let (stem, end) = word.split_at(word.len().saturating_sub(suffix.len()));
    let has_it = end.eq_ignore_ascii_case(suffix.as_bytes());
    if has_it {
        *word = stem;
    }
    has_it
}

impl Scanner<'_> {
    #[inline]
    pub(super) fn instruction_number(&mut self) -> Result<Option<u32>> {
        if !self.peek().is_ascii_digit() {
            return Ok(None);
        }
        let number = self.number()?;
        self.expect(b':')?;
        Ok(Some(number))
    }

    /// Adds an instruction to `list`. It is large, so it is filled where it will stay.
    pub(super) fn instruction(&mut self, list: &mut Vec<Instruction>) -> Result<Opcode> {
        let word = self.peek_word();
        let (mut stem, mut precise, mut saturate) = (word, false, false);
        let opcode = Opcode::find(word).or_else(|| {
            (precise, saturate) = (strip_suffix(&mut stem, "_PRECISE"), strip_suffix(&mut stem, "_SAT"));
            Opcode::find(stem)
        });
        let opcode = opcode.ok_or_else(|| match crate::ir::Stage::find(word) {
            Some(_) => self.error("a second shader starts here; a file holds one"),
            None => self.unknown(Opcode::KIND),
        })?;
        let position = list.len();
        list.push(Instruction { saturate, precise, line: self.line, ..opcode.into() });
        let instruction = &mut list[position];
        self.advance(word.len());
        let (destinations, operands) = (opcode.destinations(), opcode.destinations() + opcode.sources());
        for index in 0..operands {
            if index != 0 && !self.accept(b',') {
                return Err(self.expected(format_args!("`,` and operand {} of {opcode}'s {operands}", index + 1)));
            } else if index < destinations {
                instruction.destinations.push(Destination { register: self.register()?, mask: self.mask()? });
            } else {
                instruction.sources.push(self.source()?);
            }
        }
        self.trailer(instruction)?;
        Ok(opcode)
    }

    #[inline]
    fn trailer(&mut self, instruction: &mut Instruction) -> Result<()> {
        let (opcode, trailer) = (instruction.opcode, instruction.opcode.trailer());
        if trailer == Trailer::Texture {
            self.accept(b',').then_some(()).ok_or_else(|| self.expected("`,` and a texture target"))?;
            instruction.target = Some(self.keyword()?);
        }
        while self.peek() == b',' {
            let comma = *self;
            self.advance(1);
            match trailer {
                Trailer::Texture | Trailer::Offsets if instruction.offsets.len() < 4 => {
                    let (register, [x, y, z, _]) = (self.register()?, self.swizzle(3)?);
                    instruction.offsets.push(TexelOffset { register, swizzle: [x, y, z] });
                }
                Trailer::Memory => {
                    if let Some(qualifier) = self.accept_keyword() {
                        instruction.qualifiers.retain(|other| *other != qualifier);
                        instruction.qualifiers.push(qualifier);
                    } else if let Some(format) = self.format() {
                        instruction.format = Some(format);
                    } else {
                        let target = self.accept_keyword().ok_or_else(|| self.unknown("qualifier, target or format"));
                        instruction.target = Some(target?);
                    }
                }
                _ if opcode.takes(instruction.sources.len() + 1) => instruction.sources.push(self.source()?),
                _ => return Err(comma.error(format_args!("{opcode} has no more operands"))),
            }
        }
        if trailer == Trailer::Label && self.accept(b':') {
            instruction.label = Some(self.number()?);
        }
        Ok(())
    }

    #[inline]
    fn source(&mut self) -> Result<Source> {
        let (negate, absolute) = (self.accept(b'-'), self.accept(b'|'));
        let source = Source { register: self.register()?, swizzle: self.swizzle(4)?, negate, absolute };
        if absolute {
            self.expect(b'|')?;
        }
        Ok(source)
    }

    #[inline]
    fn register(&mut self) -> Result<Register> {
        let (file, index) = (self.keyword()?, self.index()?);
        Ok(match self.peek() {
            b'[' => Register { file, dimension: Some(index), index: self.index()? },
            _ => Register { file, dimension: None, index },
        })
    }

    #[inline]
    fn index(&mut self) -> Result<Index> {
        self.expect(b'[')?;
        if self.peek().is_ascii_alphabetic() {
            return self.indirect_index();
        }
        let sign = if self.accept(b'-') { -1 } else { 1 };
        let offset = sign * i32::from(self.number::<u16>()?);
        self.expect(b']')?;
        Ok(Index { offset, indirect: None })
    }

    fn indirect_index(&mut self) -> Result<Index> {
        let (file, index) = (self.keyword()?, self.bracketed(b'[', b']')?);
        let [channel, ..] = self.swizzle(1)?;
        let sign = if self.accept(b'-') { -1 } else { i32::from(self.accept(b'+')) };
        let offset = if sign == 0 { 0 } else { sign * i32::from(self.number::<u16>()?) };
        self.expect(b']')?;
        let array = if self.peek() == b'(' { self.bracketed(b'(', b')')? } else { 0 };
        Ok(Index { offset, indirect: Some(Indirect { file, index, channel, array }) })
    }

    pub(super) fn bracketed(&mut self, open: u8, close: u8) -> Result<u16> {
        self.expect(open)?;
        let number = self.number()?;
        self.expect(close)?;
        Ok(number)
    }

    /// A swizzle of `length` channels, or of one that stands for them all.
    #[inline]
    fn swizzle(&mut self, length: usize) -> Result<[Channel; 4]> {
        if !self.accept(b'.') {
            return Ok(Channel::ALL);
        }
        let word = self.peek_word();
        let read = |index: usize| channel(word[index.min(word.len() - 1)]);
        if (word.len() == length || word.len() == 1)
            && let (Some(x), Some(y), Some(z), Some(w)) = (read(0), read(1), read(2), read(3))
        {
            self.advance(word.len());
            return Ok([x, y, z, w]);
        }
        let counts = ["one", "", "one or three", "one or four"][length - 1];
        Err(self.error(format_args!("{} is not a swizzle here, which has {counts} of x, y, z and w", quoted(word))))
    }

    #[inline]
    pub(super) fn mask(&mut self) -> Result<Mask> {
        if !self.accept(b'.') {
            return Ok(Mask::all());
        }
        let word = self.peek_word();
        let add =
            |bits: u8, &letter| channel(letter).map(|it| 1 << it as u8).filter(|&it| it > bits).map(|it| it | bits);
        let Some(bits @ 1..) = word.iter().try_fold(0, add) else {
            return Err(self.error(format_args!("{} is not a mask, which has x, y, z and w in order", quoted(word))));
        };
        self.advance(word.len());
        Ok(Mask::from_bits_truncate(bits))
    }
}
