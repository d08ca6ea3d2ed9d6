//! Edits a SPIR-V module that is known to be valid, word by word.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use super::{CLEARANCE, Copied, Detour, Placement};
use crate::check::finding::{Studied, not_checked};

const HEADER_WORDS: usize = 5;
/// The word of the header that is above every ID.
const BOUND: usize = 3;

/// An opcode and its operands.
type Instruction = (u32, Vec<u32>);

/// A built-in output.
struct Output {
    /// Its variable, and the constants that index into that.
    chain: Vec<u32>,
    ty: u32,
}

struct Module {
    header: Vec<u32>,
    code: Vec<Instruction>,
}

pub(super) fn fit(words: &[u32], entry: &str, placements: &[Placement], detour: Option<&Detour>) -> Studied<Vec<u32>> {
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

    fn variable(&mut self, entry: usize, class: StorageClass, ty: u32, decoration: Decoration, operand: u32) -> u32 {
        let pointer = self.ty(Op::TypePointer, &[class as u32, ty]);
        let variable = self.declare(Op::Variable, Some(pointer), &[class as u32]);
        self.decorate(variable, decoration, operand);
        self.code[entry].1.push(variable);
        variable
    }

    /// Adds an instruction with a result to `code`.
    fn compute(&mut self, code: &mut Vec<Instruction>, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        code.push((op as u32, [&[ty, id], operands].concat()));
        id
    }

    fn pointer(&mut self, code: &mut Vec<Instruction>, output: &Output) -> u32 {
        let pointer = self.ty(Op::TypePointer, &[StorageClass::Output as u32, output.ty]);
        if output.chain.len() == 1 {
            output.chain[0]
        } else {
            self.compute(code, Op::AccessChain, pointer, &output.chain)
        }
    }

    fn divert(&mut self, name: &str, Detour { attribute, copies }: &Detour) -> Option<()> {
        let is_named = |operands: &[u32]| {
            let text = operands[2..].iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
            operands[0] == ExecutionModel::Vertex as u32 && text.eq(name.bytes())
        };
        let (entry, operands) = self.all(Op::EntryPoint).find(|(_, operands)| is_named(operands))?;
        let (function, interface) = (operands[1], operands[3 + name.len() / 4..].to_vec());
        let float = self.ty(Op::TypeFloat, &[32]);
        let vector = self.ty(Op::TypeVector, &[float, 4]);
        let clearance = self.declare(Op::Constant, Some(float), &[CLEARANCE.to_bits()]);
        let place = self.variable(entry, StorageClass::Input, vector, Decoration::Location, *attribute);
        let position = self.output(&interface, BuiltIn::Position, 0).unwrap_or_else(|| {
            let mark = BuiltIn::Position as u32;
            Output {
                chain: vec![self.variable(entry, StorageClass::Output, vector, Decoration::BuiltIn, mark)],
                ty: vector,
            }
        });
        let mut outputs = Vec::new();
        for &Copied { built_in, element, location } in copies {
            let built_in = BuiltIn::from_u32(built_in.to_spirv())?;
            let output = self.output(&interface, built_in, element)?;
            let copy = self.variable(entry, StorageClass::Output, output.ty, Decoration::Location, location);
            outputs.push((built_in, output, copy));
        }

        // One function does the work, and each return of the entry point calls it.
        let void = self.ty(Op::TypeVoid, &[]);
        let (signature, mut code) = (self.ty(Op::TypeFunction, &[void]), Vec::new());
        let epilogue = self.compute(&mut code, Op::Function, void, &[0, signature]);
        code.push((Op::Label as u32, vec![self.id()]));
        let place = self.compute(&mut code, Op::Load, vector, &[place]);
        for (built_in, output, copy) in outputs {
            let pointer = self.pointer(&mut code, &output);
            let own = self.compute(&mut code, Op::Load, output.ty, &[pointer]);
            code.push((Op::Store as u32, vec![copy, own]));
            let changed = match built_in {
                BuiltIn::Layer | BuiltIn::ViewportIndex => self.declare(Op::Constant, Some(output.ty), &[0]),
                BuiltIn::ClipDistance | BuiltIn::CullDistance => {
                    let z = self.compute(&mut code, Op::CompositeExtract, float, &[place, 2]);
                    let more = self.compute(&mut code, Op::FMul, float, &[z, clearance]);
                    self.compute(&mut code, Op::FAdd, float, &[own, more])
                }
                _ => continue,
            };
            code.push((Op::Store as u32, vec![pointer, changed]));
        }
        let position = self.pointer(&mut code, &position);
        code.push((Op::Store as u32, vec![position, place]));
        code.extend([Op::Return, Op::FunctionEnd].map(|op| (op as u32, Vec::new())));

        let start = self.all(Op::Function).find(|(_, operands)| operands[1] == function)?.0;
        let end = self.all(Op::FunctionEnd).find(|end| end.0 > start)?.0;
        let exits = Vec::from_iter(self.all(Op::Return).map(|exit| exit.0).filter(|exit| (start..end).contains(exit)));
        for exit in exits.into_iter().rev() {
            let call = (Op::FunctionCall as u32, vec![void, self.id(), epilogue]);
            self.code.insert(exit, call);
        }
        self.code.extend(code);
        Some(())
    }

    /// The operands of the type `id`, if it is of this kind.
    fn type_operands(&self, op: Op, id: u32) -> Option<&[u32]> {
        self.all(op).find(|(_, it)| it[0] == id).map(|(_, it)| &it[1..])
    }

    /// The built-in among the variables of `interface` or their members. Of an array, it is the one `element`.
    fn output(&mut self, interface: &[u32], built_in: BuiltIn, element: u32) -> Option<Output> {
        let mark = [Decoration::BuiltIn as u32, built_in as u32];
        let (variable, member, ty) =
            self.all(Op::Variable).filter(|(_, it)| interface.contains(&it[1])).find_map(|(_, variable)| {
                let ty = self.type_operands(Op::TypePointer, variable[0])?[1];
                if self.all(Op::Decorate).any(|(_, it)| it[0] == variable[1] && it[1..] == mark) {
                    return Some((variable[1], None, ty));
                }
                let member = self.all(Op::MemberDecorate).find(|(_, it)| it[0] == ty && it[2..] == mark)?.1[1];
                Some((variable[1], Some(member), self.type_operands(Op::TypeStruct, ty)?[member as usize]))
            })?;
        let inner = self.type_operands(Op::TypeArray, ty).map(|array| array[0]);
        let (integer, indices) = (self.ty(Op::TypeInt, &[32, 0]), member.into_iter().chain(inner.and(Some(element))));
        let indices = indices.map(|index| self.declare(Op::Constant, Some(integer), &[index]));
        Some(Output { chain: [variable].into_iter().chain(indices).collect(), ty: inner.unwrap_or(ty) })
    }
}
