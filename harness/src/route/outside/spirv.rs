//! Reads and edits SPIR-V as words, so that our translator has no part in what an outside emitter gets.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter;

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use shaderproof_translator::back::Slot;

use crate::engine::vulkan::interface::{entry_point, instructions};
use crate::script::{Specialization, Stage};

const HEADER_WORDS: usize = 5;

/// Each instruction, with the place of its first operand.
fn placed(module: &[u32]) -> impl Iterator<Item = (usize, Op, &[u32])> {
    instructions(module).scan(HEADER_WORDS, |next, (op, operands)| {
        *next += 1 + operands.len();
        Some((*next - operands.len(), op, operands))
    })
}

/// The place of the operand of each `decoration`, by the ID that has it.
fn decorations(module: &[u32], decoration: Decoration) -> BTreeMap<u32, usize> {
    let place = |(at, op, operands): (usize, Op, &[u32])| match (op, operands) {
        (Op::Decorate, &[id, own, _]) if own == decoration as u32 => Some((id, at + 2)),
        _ => None,
    };
    placed(module).filter_map(place).collect()
}

/// Each variable with a binding, and the places of its set and its binding.
fn bound(module: &[u32]) -> Vec<(u32, usize, usize)> {
    let sets = decorations(module, Decoration::DescriptorSet);
    let bindings = decorations(module, Decoration::Binding).into_iter();
    bindings.filter_map(|(id, binding)| Some((id, *sets.get(&id)?, binding))).collect()
}

pub(super) fn slots(module: &[u32]) -> impl Iterator<Item = Slot> {
    bound(module).into_iter().map(|(_, set, binding)| Slot { set: module[set], binding: module[binding] })
}

pub(super) fn has(module: &[u32], op: Op) -> bool {
    instructions(module).any(|(own, _)| own == op)
}

pub(super) fn renumber(module: &mut [u32], new: impl Fn(Slot) -> Slot) {
    for (_, set, binding) in bound(module) {
        Slot { set: module[set], binding: module[binding] } = new(Slot { set: module[set], binding: module[binding] });
    }
}

/// Names each variable `binding_N`, and the push constants as if they had the binding `spare`.
pub(super) fn name_for_bindings(module: &[u32], spare: u32) -> Vec<u32> {
    let mut names = BTreeMap::from_iter(bound(module).into_iter().map(|(id, _, binding)| (id, module[binding])));
    names.extend(instructions(module).filter_map(|instruction| match instruction {
        (Op::Variable, &[_, id, class, ..]) if class == StorageClass::PushConstant as u32 => Some((id, spare)),
        _ => None,
    }));
    let renamed = HashSet::<_>::from_iter(names.keys().copied());
    let mut named = module[..HEADER_WORDS].to_vec();
    for (at, op, operands) in placed(module) {
        // Names come last before these, and a module with a resource has one of them.
        if matches!(op, Op::ModuleProcessed | Op::Decorate | Op::MemberDecorate | Op::DecorateId | Op::DecorateString) {
            std::mem::take(&mut names).into_iter().for_each(|(id, number)| named.extend(name(id, number)));
        }
        if op != Op::Name || !operands.first().is_some_and(|id| renamed.contains(id)) {
            named.extend(&module[at - 1..at + operands.len()]);
        }
    }
    named
}

fn name(id: u32, number: u32) -> impl Iterator<Item = u32> {
    let mut text = format!("binding_{number}").into_bytes();
    text.resize((text.len() + 1).next_multiple_of(4), 0);
    let words = Vec::from_iter(text.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    [(words.len() as u32 + 2) << 16 | Op::Name as u32, id].into_iter().chain(words)
}

/// Makes `values` the defaults of their constants. Fails for a constant whose type is not a Boolean or one word.
pub(super) fn set_defaults(module: &mut [u32], values: &[Specialization]) -> Option<()> {
    let ids = decorations(module, Decoration::SpecId);
    let mut edits = Vec::new();
    for (at, op, operands) in placed(module) {
        let given = || {
            let id = module[*ids.get(operands.get(1)?)?];
            values.iter().find(|value| value.id == id).map(|value| value.bits)
        };
        match (op, given()) {
            (Op::SpecConstant, Some(bits)) => {
                let is_word = |(_, ty): (Op, &[u32])| ty.starts_with(&[operands[0], 32]);
                instructions(module)
                    .filter(|(op, _)| matches!(op, Op::TypeInt | Op::TypeFloat))
                    .any(is_word)
                    .then_some(())?;
                edits.push((at + 2, bits));
            }
            (Op::SpecConstantTrue | Op::SpecConstantFalse, Some(bits)) => {
                edits.push((
                    at - 1,
                    3 << 16 | if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue } as u32,
                ));
            }
            _ => {}
        }
    }
    edits.into_iter().for_each(|(at, word)| module[at] = word);
    Some(())
}

/// The size of a compute shader's workgroups by the defaults of its constants, unless that takes arithmetic.
pub(super) fn workgroup_size(module: &[u32], name: &str) -> Option<[u32; 3]> {
    let entry = entry_point(module, Stage::Compute, name)?;
    let (mut constants, mut literal, mut ids) = (HashMap::new(), None, None);
    for instruction in instructions(module) {
        match instruction {
            (Op::ExecutionMode, &[id, mode, x, y, z]) if id == entry && mode == ExecutionMode::LocalSize as u32 => {
                literal = Some([x, y, z]);
            }
            (Op::ExecutionModeId, &[id, mode, x, y, z]) if id == entry && mode == ExecutionMode::LocalSizeId as u32 => {
                ids = Some([x, y, z]);
            }
            (
                Op::Constant | Op::SpecConstant | Op::ConstantComposite | Op::SpecConstantComposite,
                [_, id, rest @ ..],
            ) => {
                constants.insert(*id, rest);
            }
            _ => {}
        }
    }
    // The built-in overrides the modes.
    let is_size = |&(_, at): &(u32, usize)| module[at] == BuiltIn::WorkgroupSize as u32;
    if let Some((id, _)) = decorations(module, Decoration::BuiltIn).into_iter().find(is_size) {
        ids = Some((*constants.get(&id)?).try_into().ok()?);
    }
    let Some(ids) = ids else { return literal };
    let [x, y, z] = ids.map(|id| constants.get(&id)?.first().copied());
    Some([x?, y?, z?])
}

/// Its variables of a storage class, each with the location at which it starts.
fn located(module: &[u32], class: StorageClass) -> Vec<(u32, u32)> {
    let located = decorations(module, Decoration::Location);
    let location = |instruction: (Op, &[u32])| match instruction {
        (Op::Variable, &[_, id, own, ..]) if own == class as u32 => located.get(&id).map(|&at| (id, module[at])),
        _ => None,
    };
    instructions(module).filter_map(location).collect()
}

pub(super) fn locations(module: &[u32], class: StorageClass) -> HashSet<u32> {
    located(module, class).into_iter().map(|(_, location)| location).collect()
}

/// `writer`, with each output flat whose input in `reader` is.
pub(super) fn as_flat_as(writer: &[u32], reader: &[u32]) -> Vec<u32> {
    let flat = |id: u32| [id, Decoration::Flat as u32];
    let is_flat = |module, id| instructions(module).any(|(op, operands)| op == Op::Decorate && operands == flat(id));
    let inputs = located(reader, StorageClass::Input);
    let is_wanted = |&(id, location): &(u32, u32)| {
        !is_flat(writer, id) && inputs.iter().any(|&(input, own)| own == location && is_flat(reader, input))
    };
    let outputs = located(writer, StorageClass::Output).into_iter().filter(is_wanted);
    let added = outputs.flat_map(|(id, _)| iter::once(3 << 16 | Op::Decorate as u32).chain(flat(id)));
    let start = placed(writer).find(|&(_, op, _)| op == Op::Decorate).map_or(writer.len(), |(at, ..)| at - 1);
    [&writer[..start], &Vec::from_iter(added), &writer[start..]].concat()
}

/// Whether it declares one of `wanted` as a variable.
pub(super) fn declares(module: &[u32], wanted: &[BuiltIn]) -> bool {
    let built_ins = decorations(module, Decoration::BuiltIn).into_values();
    built_ins.flat_map(|at| iter::repeat(module[at]).zip(wanted)).any(|(own, wanted)| own == *wanted as u32)
}
