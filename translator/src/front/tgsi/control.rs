//! Branches, loops, switches and subroutines.

use rustc_hash::{FxHashMap, FxHashSet};

use super::joins::{Edges, Head, Region, Site};
use super::{Reader, numbered};
use crate::Result;
use crate::ir::{Block, Case, FunctionId, Op, Scalar, Span, Type, Value};
use crate::tgsi::{Instruction, Mask, Opcode};

/// A loop or a switch that is being translated.
struct Target {
    construct: Value,
    region: Region,
    exits: Edges,
    head: Option<Head>,
}

#[derive(Default)]
pub(super) struct Flow {
    targets: Vec<Target>,
    /// Whether nothing reaches the current instruction.
    is_dead: bool,
    is_in_subroutine: bool,
    /// The function of each `BGNSUB` that is called.
    functions: FxHashMap<u32, FunctionId>,
    untranslated: Vec<(u32, FunctionId)>,
}

impl<'a> Reader<'a> {
    pub(super) fn functions(&mut self, main: FunctionId) -> Result<()> {
        self.statements()?;
        if !self.flow.is_dead {
            self.leave()?;
        }
        self.flow.is_in_subroutine = true;
        while let Some((label, function)) = self.flow.untranslated.pop() {
            (self.b.function, self.position) = (Some(function), label as usize);
            self.block(self.b[function].body)?;
        }
        self.b.function = Some(main);
        Ok(())
    }

    pub(super) fn current(&self) -> &'a Instruction {
        &self.shader.instructions[self.position]
    }

    /// Translates from the next instruction into `block`.
    fn block(&mut self, block: Block) -> Result<()> {
        (self.b.block, self.flow.is_dead) = (block, false);
        self.position += 1;
        self.statements()
    }

    /// Translates up to the next instruction that ends a block.
    fn statements(&mut self) -> Result<()> {
        use Opcode::*;
        loop {
            let instruction = self.current();
            self.b.span = Span(instruction.line);
            match instruction.opcode {
                ELSE | ENDIF | ENDLOOP | CASE | DEFAULT | ENDSWITCH | ENDSUB | END => return Ok(()),
                opcode @ (IF | UIF | BGNLOOP | SWITCH | BGNSUB) => {
                    let (end, outer) = (self.structure.end(&self.shader.instructions, self.position), self.b.block);
                    if !self.flow.is_dead && opcode != BGNSUB {
                        let region = self.region(self.position..end)?;
                        match opcode {
                            BGNLOOP => self.repeat(region)?,
                            SWITCH => self.switch(region)?,
                            _ => self.branch(region)?,
                        }
                    }
                    (self.position, self.b.block) = (end, outer);
                }
                _ if self.flow.is_dead => {}
                _ => self.instruction(instruction)?,
            }
            self.position += 1;
        }
    }

    /// Adds the end of the current block to `edges`, if it is reached.
    fn fall_out(&mut self, region: &Region, edges: &mut Edges) -> Result<()> {
        if !self.flow.is_dead {
            edges.push(self.edge(region, None)?);
        }
        Ok(())
    }

    fn branch(&mut self, region: Region) -> Result<()> {
        let condition = self.condition()?;
        let (construct, accept, reject) = self.b.nest(Op::If, &[condition]);
        let (entry, mut edges) = (self.edge(&region, Some(construct))?, Edges::new());
        self.block(accept)?;
        self.fall_out(&region, &mut edges)?;
        if self.current().opcode == Opcode::ELSE {
            self.restore(&region, entry);
            self.block(reject)?;
            self.fall_out(&region, &mut edges)?;
        } else {
            edges.push(entry);
        }
        self.flow.is_dead = edges.is_empty();
        self.join(&region, entry, edges, Site::After(construct), None)
    }

    #[inline(never)]
    fn condition(&mut self) -> Result<Value> {
        let operand = self.source(0, Mask::X)?;
        if self.current().opcode == Opcode::UIF {
            return Ok(self.truth(&operand.lanes[..1]));
        }
        let number = self.value(&operand, &[0], Scalar::F32);
        Ok(self.b.apply_number(Op::FUnordNotEqual, number, 0.0))
    }

    fn repeat(&mut self, region: Region) -> Result<()> {
        let (construct, body, _) = self.b.nest(Op::Loop, &[]);
        let entry = self.edge(&region, Some(construct))?;
        let head = self.head(&region, entry, body);
        self.flow.targets.push(Target { construct, region: region.clone(), exits: Edges::new(), head: Some(head) });
        self.block(body)?;
        if !self.flow.is_dead {
            let edge = self.edge(&region, None)?;
            self.add_back_edge(head, edge);
        }
        let exits = self.flow.targets.pop().map(|target| target.exits).unwrap_or_default();
        self.flow.is_dead = exits.is_empty();
        self.join(&region, entry, exits, Site::After(construct), Some(head))
    }

    fn switch(&mut self, region: Region) -> Result<()> {
        let construct = self.begin_switch()?;
        let ty = self.b.type_of(self.b.operands(construct)[0]);
        let entry = self.edge(&region, Some(construct))?;
        self.flow.targets.push(Target { construct, region: region.clone(), exits: Edges::new(), head: None });
        let (mut cases, mut seen, mut edges) = (Vec::<Case>::new(), FxHashSet::default(), Edges::new());
        self.position += 1;
        while self.current().opcode != Opcode::ENDSWITCH {
            let case = self.labels(ty, &mut seen)?;
            if let Some(previous) = cases.last_mut() {
                previous.falls_through = !edges.is_empty();
            }
            edges.push(entry);
            self.join(&region, entry, std::mem::take(&mut edges), Site::Start(case.block), None)?;
            (self.b.block, self.flow.is_dead) = (case.block, false);
            cases.push(case);
            self.statements()?;
            self.fall_out(&region, &mut edges)?;
        }
        edges.extend(self.flow.targets.pop().into_iter().flat_map(|target| target.exits));
        edges.extend((!cases.iter().any(|case| case.is_default)).then_some(entry));
        self.b[construct].immediate = self.b.add_cases(cases);
        self.flow.is_dead = edges.is_empty();
        self.join(&region, entry, edges, Site::After(construct), None)
    }

    /// A switch that has no cases yet.
    #[inline(never)]
    fn begin_switch(&mut self) -> Result<Value> {
        let operand = self.source(0, Mask::X)?;
        let scalar = self.natural_number(&operand.lanes[..1]).filter(|it| it.is_integer()).unwrap_or(Scalar::I32);
        let selector = self.value(&operand, &[0], scalar);
        Ok(self.b.emit(Op::Switch, Type::VOID, &[selector]))
    }

    /// The case that a run of `CASE` and `DEFAULT` opens.
    #[inline(never)]
    fn labels(&mut self, ty: Type, seen: &mut FxHashSet<u32>) -> Result<Case> {
        let block = self.b.add_block();
        let mut case = Case { values: Default::default(), is_default: false, falls_through: false, block };
        loop {
            self.b.span = Span(self.current().line);
            match self.current().opcode {
                Opcode::DEFAULT => case.is_default = true,
                Opcode::CASE => {
                    let bits = self.immediate_operand()?;
                    if !seen.insert(bits) {
                        return Err(self.error(format_args!("a second CASE for {}", bits.cast_signed())));
                    }
                    case.values.push(self.b.constant_bits(ty, bits.into()));
                }
                _ => return Ok(case),
            }
            self.position += 1;
        }
    }

    /// `BRK` or `CONT`.
    pub(super) fn jump(&mut self, op: Op) -> Result<()> {
        let index = self.flow.targets.iter().rposition(|target| op == Op::Break || target.head.is_some());
        let index = index.ok_or_else(|| self.error("there is nothing to leave"))?;
        let Target { construct, ref region, head, .. } = self.flow.targets[index];
        let (region, jump) = (region.clone(), self.b.jump(op, construct));
        let edge = self.edge(&region, Some(jump))?;
        match head {
            Some(head) if op == Op::Continue => self.add_back_edge(head, edge),
            _ => self.flow.targets[index].exits.push(edge),
        }
        self.flow.is_dead = true;
        Ok(())
    }

    /// Hands on the outputs, if the main program ends here.
    fn leave(&mut self) -> Result<()> {
        let has_outputs = !self.flow.is_in_subroutine && self.stage != crate::ir::Stage::Geometry;
        if has_outputs { self.flush_outputs(0) } else { Ok(()) }
    }

    /// `RET` or `KILL`.
    pub(super) fn end_with(&mut self, op: Op) -> Result<()> {
        if op == Op::Return {
            self.leave()?;
        }
        if op != Op::Return || self.b.function.is_none_or(|function| self.b[function].body != self.b.block) {
            self.b.emit(op, Type::VOID, &[]);
        }
        self.flow.is_dead = true;
        Ok(())
    }

    pub(super) fn call(&mut self, label: u32) {
        let Self { b, flow: Flow { functions, untranslated, .. }, .. } = self;
        let function = *functions.entry(label).or_insert_with(|| {
            let name = numbered(b, "subroutine", label);
            let function = b.add_function(name, Type::VOID);
            untranslated.push((label, function));
            function
        });
        b.call(function, &[]);
    }
}
