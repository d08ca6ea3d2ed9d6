//! A function's declaration, and a first look at its blocks: where each starts, merges and branches.

use rspirv::spirv::Op as Core;
use smallvec::SmallVec;

use super::structure::{Frame, Role};
use super::words::Encoded;
use super::{Joins, Meaning, Reader};
use crate::ir::{Block, Flags, FunctionId, Immediate, Name, Op, SourceLine, Span, Type, Value, Values};
use crate::{Deferred, Result};

/// A block's merge instruction.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    pub block: u32,
    /// A loop's continue target.
    pub continuing: Option<u32>,
    pub hints: Flags,
}

/// A block of SPIR-V. Labels are named by their index in the function.
#[derive(Clone)]
pub(super) struct Label<'a> {
    pub id: u32,
    /// The word after its `OpLabel`.
    pub start: u32,
    /// The word after its last phi, or `start`.
    pub after_phis: u32,
    /// The word after its last ordinary instruction.
    pub end: u32,
    pub merge: Option<Merge>,
    pub terminator: Encoded<'a>,
    /// What a branch to it means while a construct that it bounds is open.
    pub role: Option<Role>,
    pub is_reached: bool,
    pub is_read: bool,
    /// The body of the loop that it heads.
    pub loop_body: Option<Block>,
    /// Where in a phi the last predecessor was found. The next is usually near.
    pub phi_position: u32,
}

impl Label<'_> {
    #[inline]
    pub fn has_phis(&self) -> bool {
        self.after_phis != self.start
    }
}

/// The control-flow graph of the function being read.
pub(super) struct Graph<'a> {
    pub labels: Vec<Label<'a>>,
    /// How many labels the earlier functions had.
    earlier_labels: u32,
    pub frames: SmallVec<[Frame; 8]>,
    /// For each label, the undeclared joins that it dominates immediately, in the order of execution.
    pub joins: Vec<Vec<usize>>,
    pub depth: usize,
    /// The innermost continuing part being read.
    pub continuing: Block,
    /// The functions that were called before their definitions.
    awaited: rustc_hash::FxHashSet<u32>,
}

impl Default for Graph<'_> {
    fn default() -> Self {
        Self {
            labels: Vec::with_capacity(8),
            earlier_labels: 0,
            frames: SmallVec::new(),
            joins: Vec::new(),
            depth: 0,
            continuing: Block::MODULE,
            awaited: Default::default(),
        }
    }
}

impl Graph<'_> {
    pub fn undefined_functions(&self) -> Vec<u32> {
        let mut ids: Vec<_> = self.awaited.iter().copied().collect();
        ids.sort_unstable();
        ids
    }
}

impl<'a> Reader<'a> {
    /// A call, given the operands after its result.
    pub(super) fn call(&mut self, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let (&[callee], ids) = self.take(operands)?;
        let (callee, mut arguments) = (self.callee(callee)?, Values::new());
        for &id in ids {
            arguments.push(match self.meaning(id) {
                Meaning::OpaqueVariable(variable) => self.load_opaque(variable)?,
                _ => self.value(id)?,
            });
        }
        Ok(self.b.emit_with(Op::Call, ty, &arguments, Immediate::Function(callee)))
    }

    /// The function `id`, which may be defined later.
    fn callee(&mut self, id: u32) -> Result<FunctionId> {
        if let Meaning::Function(function) = self.meaning(id) {
            return Ok(function);
        }
        self.graph.awaited.insert(id);
        self.declare_function(id)
    }

    fn declare_function(&mut self, id: u32) -> Result<FunctionId> {
        let function = self.b.add_function(None, Type::VOID);
        self.define(id, Meaning::Function(function)).map(|()| function)
    }

    /// Reads a whole function, and returns the index of the word after it.
    pub(super) fn function(&mut self, instruction: Encoded<'a>) -> Result<usize> {
        let &[result, id] = self.first(instruction.operands)?;
        let function = if self.graph.awaited.remove(&id) { self.callee(id)? } else { self.declare_function(id)? };
        let (result, (name, flags)) = (self.ty(result)?, self.name_and_flags(id)?);
        if result != Type::VOID {
            self.require_data(result)?;
        }
        let declaration = &mut self.b[function];
        (declaration.name, declaration.result, declaration.flags) = (name, result, flags & Flags::PRECISION);
        declaration.span = Span(instruction.at);
        let blocks = [declaration.parameters, declaration.locals, declaration.body];
        let end = self.scan(function, instruction.end())?;
        if self.graph.labels.is_empty() {
            return Err(Deferred::Libraries.into());
        }
        if self.joins == Joins::Anywhere {
            self.graph.joins = self.find_joins()?;
        }
        blocks.into_iter().for_each(|block| self.open[block] = true);
        (self.b.function, self.b.block) = (Some(function), blocks[2]);
        self.body()?;
        (self.b.function, self.b.block) = (None, Block::MODULE);
        blocks.into_iter().for_each(|block| self.open[block] = false);
        Ok(end)
    }

    /// Declares the parameters and finds the labels.
    fn scan(&mut self, function: FunctionId, mut at: usize) -> Result<usize> {
        use Core as C;
        self.graph.earlier_labels += self.graph.labels.len() as u32;
        self.graph.labels.clear();
        let mut open: Option<Label> = None;
        loop {
            let instruction = self.decode(at)?;
            at = instruction.end();
            match (instruction.opcode, &mut open) {
                (C::Line | C::NoLine, _) => self.line(instruction)?,
                (C::Phi, Some(label)) => label.after_phis = at as u32,
                (C::SelectionMerge | C::LoopMerge, Some(label)) => {
                    (label.end, label.merge) = (instruction.at, Some(self.merge(instruction)?));
                }
                (
                    C::Branch
                    | C::BranchConditional
                    | C::Switch
                    | C::Return
                    | C::ReturnValue
                    | C::Kill
                    | C::TerminateInvocation
                    | C::Unreachable,
                    Some(label),
                ) => {
                    (label.end, label.terminator) = (label.end.min(instruction.at), instruction);
                    self.graph.labels.extend(open.take());
                }
                (C::Label | C::FunctionEnd, Some(_)) => return Err(self.error("the block before it has no terminator")),
                (_, Some(_)) => at = self.skip_ordinary(at),
                (C::Label, None) => open = Some(self.open_label(instruction)?),
                (C::FunctionParameter, None) => self.parameter(function, instruction)?,
                (C::FunctionEnd, None) => return Ok(at),
                (C::Nop, None) => {}
                (C::ExtInst, None) if self.is_debug_instruction(instruction.operands) => {}
                (_, None) => return Err(self.error("it is outside any block")),
            }
        }
    }

    fn open_label(&mut self, instruction: Encoded<'a>) -> Result<Label<'a>> {
        let (&[id], start) = (self.first(instruction.operands)?, instruction.end() as u32);
        self.define(id, Meaning::Label(self.graph.earlier_labels + self.graph.labels.len() as u32))?;
        // A line lasts to the end of its block.
        if self.b.source.lines.last().is_some_and(|line| line.file.is_some()) {
            self.b.source.lines.push(SourceLine { start: Span(instruction.at), file: None, line: 0 });
        }
        Ok(Label {
            id,
            start,
            after_phis: start,
            end: u32::MAX,
            merge: None,
            terminator: instruction,
            role: None,
            is_reached: false,
            is_read: false,
            loop_body: None,
            phi_position: 0,
        })
    }

    fn merge(&self, instruction: Encoded<'a>) -> Result<Merge> {
        let (&[block, second], rest) = self.take(instruction.operands)?;
        let is_loop = instruction.opcode == Core::LoopMerge;
        let control = if is_loop { self.first::<1>(rest)?[0] } else { second };
        // Both kinds of control keep their first two hints in the same bits. The others are only hints too.
        let hints = [Flags::empty(), Flags::UNROLL, Flags::DO_NOT_UNROLL, Flags::empty()][control as usize & 3];
        Ok(Merge { block, continuing: is_loop.then_some(second), hints })
    }

    fn parameter(&mut self, function: FunctionId, instruction: Encoded<'a>) -> Result<()> {
        let &[ty, id] = self.first(instruction.operands)?;
        let (ty, (name, flags)) = (self.ty(ty)?, self.name_and_flags(id)?);
        let opaque = self.opaque_pointee(ty);
        let parameter = self.b.add_parameter(function, opaque.unwrap_or(ty));
        (self.b[parameter].name, self.b[parameter].span) = (name, self.b.span);
        self.b.add_flags(parameter, flags & (Flags::PRECISION | Flags::NON_UNIFORM));
        match opaque {
            Some(_) => self.opaque_variable(id, Some((parameter, self.b[function].parameters))),
            None => self.define(id, Meaning::Value(parameter)),
        }
    }

    fn line(&mut self, instruction: Encoded<'a>) -> Result<()> {
        let (file, line) = match *instruction.operands {
            [file, line, ..] => (Some(self.file_name(file)?), line),
            _ => (None, 0),
        };
        self.b.source.lines.push(SourceLine { start: Span(instruction.at), file, line });
        Ok(())
    }

    fn file_name(&mut self, id: u32) -> Result<Name> {
        match self.meaning(id) {
            Meaning::File(name) => Ok(name),
            Meaning::String(at) => {
                let (text, _) = self.string(&self.words[at as usize + 2..])?;
                let name = self.b.names.intern(&text);
                self.ids[id as usize].meaning = Meaning::File(name);
                Ok(name)
            }
            _ => Err(self.expected(id, "a string")),
        }
    }

    /// The index of one of this function's labels.
    #[inline]
    pub(super) fn label(&self, id: u32) -> Result<usize> {
        match self.meaning(id) {
            Meaning::Label(index) if index >= self.graph.earlier_labels => {
                Ok((index - self.graph.earlier_labels) as usize)
            }
            _ => Err(self.error(format_args!("%{id} is not a label of this function"))),
        }
    }
}
