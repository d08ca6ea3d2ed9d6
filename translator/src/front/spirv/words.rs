//! Splits the words into instructions and operands, checking every length.

use std::borrow::Cow;
use std::ffi::CStr;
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

    /// The string at the start of `operands`.
    #[inline(always)]
    pub(super) fn c_string(&self, operands: &'a [u32]) -> Result<&'a CStr> {
        const { assert!(cfg!(target_endian = "little"), "strings are read in place, lowest byte of each word first") };
        CStr::from_bytes_until_nul(bytemuck::cast_slice(operands)).map_err(|_| self.error("a string does not end"))
    }

    /// The same as text, and the operands after it.
    pub(super) fn string(&self, operands: &'a [u32]) -> Result<(Cow<'a, str>, &'a [u32])> {
        let text = self.c_string(operands)?;
        Ok((text.to_string_lossy(), &operands[text.count_bytes() / 4 + 1..]))
    }
}
