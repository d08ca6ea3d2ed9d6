//! Edits a SPIR-V module that is known to be valid, word by word.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use super::{Detour, Placement};
use crate::check::finding::{Studied, not_checked};

const HEADER_WORDS: usize = 5;
/// The word of the header that is above every ID.
const BOUND: usize = 3;

/// An opcode and its operands.
type Instruction = (u32, Vec<u32>);

struct Module {
    header: Vec<u32>,
    code: Vec<Instruction>,
}

pub(super) fn fit(words: &[u32], entry: &str, placements: &[Placement], detour: Option<Detour>) -> Studied<Vec<u32>> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut module = Module { header: header.into(), code: Vec::new() };
    while let Some(&first) = rest.first() {
        let (words, after) = rest.split_at((first >> 16) as usize);
        module.code.push((first & 0xffff, words[1..].into()));
        rest = after;
    }
    for &Placement { id, set, binding, .. } in placements.iter().filter(|placement| placement.is_new) {
        let Some(id) = id else { continue };
        module.decorate(id, Decoration::DescriptorSet, set);
        module.decorate(id, Decoration::Binding, binding);
    }
    if let Some(detour) = detour {
        module.divert(entry, detour).ok_or_else(|| not_checked("its position cannot be diverted"))?;
    }
    let encode = |(op, operands): Instruction| [(operands.len() as u32 + 1) << 16 | op].into_iter().chain(operands);
    Ok(module.header.into_iter().chain(module.code.into_iter().flat_map(encode)).collect())
}

impl Module {
    fn all(&self, op: Op) -> impl Iterator<Item = (usize, &[u32])> {
        self.code.iter().enumerate().filter(move |(_, it)| it.0 == op as u32).map(|(index, it)| (index, &*it.1))
    }

    fn id(&mut self) -> u32 {
        self.header[BOUND] += 1;
        self.header[BOUND] - 1
    }

    fn decorate(&mut self, id: u32, decoration: Decoration, operand: u32) {
        let start = [id, decoration as u32];
        self.code.retain(|(op, operands)| *op != Op::Decorate as u32 || !operands.starts_with(&start));
        // Annotations end where types begin.
        let is_type = |it: &Instruction| Op::from_u32(it.0).is_some_and(|op| op.is_type());
        let end = self.code.iter().position(is_type).unwrap_or(0);
        self.code.insert(end, (Op::Decorate as u32, vec![id, decoration as u32, operand]));
    }

    /// Adds a type, a constant or a variable. `ty` is that of the last two.
    fn declare(&mut self, op: Op, ty: Option<u32>, operands: &[u32]) -> u32 {
        let (id, end) = (self.id(), self.all(Op::Function).next().map_or(0, |first| first.0));
        self.code.insert(end, (op as u32, ty.into_iter().chain([id]).chain(operands.iter().copied()).collect()));
        id
    }

    fn ty(&mut self, op: Op, operands: &[u32]) -> u32 {
        let known = self.all(op).find(|(_, own)| own[1..] == *operands).map(|(_, own)| own[0]);
        known.unwrap_or_else(|| self.declare(op, None, operands))
    }

    fn divert(&mut self, name: &str, Detour { attribute, varying }: Detour) -> Option<()> {
        let is_named = |operands: &[u32]| {
            let text = operands[2..].iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
            operands[0] == ExecutionModel::Vertex as u32 && text.eq(name.bytes())
        };
        let (entry, operands) = self.all(Op::EntryPoint).find(|(_, operands)| is_named(operands))?;
        let (function, position) = (operands[1], self.position(&operands[3 + name.len() / 4..]));
        let (float, integer) = (self.ty(Op::TypeFloat, &[32]), self.ty(Op::TypeInt, &[32, 0]));
        let vector = self.ty(Op::TypeVector, &[float, 4]);
        let mut declare = |class: StorageClass, decoration, operand| {
            let pointer = self.ty(Op::TypePointer, &[class as u32, vector]);
            let variable = self.declare(Op::Variable, Some(pointer), &[class as u32]);
            self.decorate(variable, decoration, operand);
            self.code[entry].1.push(variable);
            variable
        };
        let place = declare(StorageClass::Input, Decoration::Location, attribute);
        let copy = varying.map(|location| declare(StorageClass::Output, Decoration::Location, location));
        let (variable, member) = position
            .unwrap_or_else(|| (declare(StorageClass::Output, Decoration::BuiltIn, BuiltIn::Position as u32), None));
        let pointer = self.ty(Op::TypePointer, &[StorageClass::Output as u32, vector]);
        let member = member.map(|member| self.declare(Op::Constant, Some(integer), &[member]));

        let start = self.all(Op::Function).find(|(_, operands)| operands[1] == function)?.0;
        let end = self.all(Op::FunctionEnd).find(|end| end.0 > start)?.0;
        let exits: Vec<_> =
            self.all(Op::Return).map(|exit| exit.0).filter(|exit| (start..end).contains(exit)).collect();
        for exit in exits.into_iter().rev() {
            let (mut code, mut position) = (Vec::new(), variable);
            if let Some(member) = member {
                position = self.id();
                code.push((Op::AccessChain as u32, vec![pointer, position, variable, member]));
            }
            for (from, to) in copy.map(|copy| (position, copy)).into_iter().chain([(place, position)]) {
                let value = self.id();
                code.extend([(Op::Load as u32, vec![vector, value, from]), (Op::Store as u32, vec![to, value])]);
            }
            self.code.splice(exit..exit, code);
        }
        Some(())
    }

    /// The variable of `interface` that is the position, or that has it as a member.
    fn position(&self, interface: &[u32]) -> Option<(u32, Option<u32>)> {
        let mark = [Decoration::BuiltIn as u32, BuiltIn::Position as u32];
        let mut outputs = self.all(Op::Variable).map(|it| it.1).filter(|it| interface.contains(&it[1]));
        outputs.find_map(|variable| {
            if self.all(Op::Decorate).any(|(_, it)| it[0] == variable[1] && it[1..] == mark) {
                return Some((variable[1], None));
            }
            let block = self.all(Op::TypePointer).find(|(_, it)| it[0] == variable[0])?.1[2];
            let (_, member) = self.all(Op::MemberDecorate).find(|(_, it)| it[0] == block && it[2..] == mark)?;
            Some((variable[1], Some(member[1])))
        })
    }
}
