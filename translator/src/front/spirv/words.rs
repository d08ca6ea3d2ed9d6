//! Splits the words into instructions and operands, checking every length.

use std::borrow::Cow;
use std::sync::LazyLock;

use rspirv::spirv::Op as Core;

use super::Reader;
use crate::Result;
use crate::ir::Span;

/// The opcodes that need no extension. Looking one up is far quicker than `Core::from_u32`'s search.
pub(super) type CommonOpcodes = [Option<Core>; 404];

pub(super) static COMMON_OPCODES: LazyLock<CommonOpcodes> =
    LazyLock::new(|| std::array::from_fn(|opcode| Core::from_u32(opcode as u32)));

/// One instruction, still as words.
#[derive(Clone, Copy)]
pub(super) struct Encoded<'a> {
    pub opcode: Core,
    /// The index of its first word.
    pub at: u32,
    pub operands: &'a [u32],
}

impl Encoded<'_> {
    /// The index of the next instruction.
    #[inline]
    pub fn end(&self) -> usize {
        self.at as usize + 1 + self.operands.len()
    }
}

impl<'a> Reader<'a> {
    /// The words after the first of the instruction at `at`, which becomes the one being read.
    #[inline(always)]
    fn operands_at(&mut self, at: usize) -> Result<&'a [u32]> {
        let Some(&first) = self.words.get(at) else { return Err(self.error("the module ends inside a function")) };
        self.b.span = Span(at as u32);
        let operands = self.words.get(at + 1..at + (first >> 16) as usize);
        operands.ok_or_else(|| self.error("its word count is zero or runs past the end of the module"))
    }

    /// The instruction at `at`, which becomes the one being read.
    #[inline(always)]
    pub(super) fn decode(&mut self, at: usize) -> Result<Encoded<'a>> {
        let operands = self.operands_at(at)?;
        let opcode = self.words[at] & 0xffff;
        let decoded = self.common_opcodes.get(opcode as usize).map_or_else(|| Core::from_u32(opcode), |&known| known);
        Ok(Encoded { opcode: self.known(decoded, "opcode", opcode)?, at: at as u32, operands })
    }

    /// The first `N` operands, and the rest.
    #[inline]
    pub(super) fn take<const N: usize>(&self, operands: &'a [u32]) -> Result<(&'a [u32; N], &'a [u32])> {
        operands.split_first_chunk().ok_or_else(|| self.error("it has too few operands"))
    }

    /// The first `N` operands.
    #[inline]
    pub(super) fn first<const N: usize>(&self, operands: &'a [u32]) -> Result<&'a [u32; N]> {
        Ok(self.take(operands)?.0)
    }

    /// The bytes of the string at the start of `operands`, without its zero.
    #[inline(always)]
    pub(super) fn c_string(&self, operands: &'a [u32]) -> Result<&'a [u8]> {
        const { assert!(cfg!(target_endian = "little"), "strings are read in place, lowest byte of each word first") };
        for (index, &word) in operands.iter().enumerate() {
            // The lowest bit of these is in the first byte that is zero.
            let zeros = word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080;
            if zeros != 0 {
                return Ok(&bytemuck::cast_slice(operands)[..index * 4 + zeros.trailing_zeros() as usize / 8]);
            }
        }
        Err(self.error("a string does not end"))
    }

    /// The same as text, and the operands after it.
    pub(super) fn string(&self, operands: &'a [u32]) -> Result<(Cow<'a, str>, &'a [u32])> {
        let bytes = self.c_string(operands)?;
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        Ok((text, &operands[bytes.len() / 4 + 1..]))
    }

    /// The position of the first instruction from `at` on that may shape control flow, is a line, or has a fault.
    #[inline]
    pub(super) fn skip_ordinary(&self, mut at: usize) -> usize {
        while let Some(&first) = self.words.get(at) {
            let (opcode, end) = (first & 0xffff, at + (first >> 16) as usize);
            let is_ordinary = (Core::FunctionCall as u32..Core::Phi as u32).contains(&opcode);
            if !is_ordinary || self.common_opcodes[opcode as usize].is_none() || end == at || end >= self.words.len() {
                break;
            }
            at = end;
        }
        at
    }
}
