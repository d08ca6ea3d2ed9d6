//! Declares a buffer as a plain array, and computes the offset of everything in it.
//!
//! This is the way out for any layout that a language cannot declare. A uniform buffer becomes an array of four-word
//! vectors, which every packing rule allows, and the others become arrays of words. Functions must not take pointers
//! into the buffers.

mod cells;
mod position;

use smallvec::SmallVec;

use self::cells::RawBuffer;
use self::position::Position;
use super::aggregates::{Parts, assemble, for_each_index};
use crate::Result;
use crate::ir::{Builder, Edit, Module, Op, OpSet, Type, Value, find_sorted};

/// How a buffer's scalars are reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// Through 32-bit words alone. Part of a word is stored with two atomic operations.
    Words,
    /// Through one more variable on the same binding for each other width, and for each type of atomic operation.
    Aliased,
    /// Through a loose uniform that is named as the block was: an array of four-component vectors. They have the
    /// block's scalar if it has just one of 32 bits, and else they are words. This is not for storage buffers.
    Flattened,
    /// As with `Words`, but a storage buffer's index and length count bytes, and one pointer may reach up to four words
    /// or a 64-bit atomic. Only a back end's lowering can use this, since such a module does not verify.
    ByteAddress,
}

/// Replaces each of `variables`, which are buffers or arrays of them. The new variables keep their names and bindings.
///
/// Returns each old variable with each that replaced it.
pub fn raw_buffers(module: &mut Module, variables: &[Value], cells: Cells) -> Result<Vec<(Value, Value)>> {
    if variables.is_empty() {
        return Ok(Vec::new());
    }
    let (mut buffers, mut places) = (Vec::with_capacity(variables.len()), SmallVec::<[_; 8]>::new());
    for &old in variables {
        let Some(buffer) = RawBuffer::new(module, old, cells) else { continue };
        places.push((old, buffers.len()));
        buffers.push(buffer);
    }
    places.sort_unstable();
    module.rewrite_ops(&OpSet::ACCESSES, |b, value| {
        let op = b[value].op;
        let pointer = if op == Op::Access { value } else { b.operands(value)[0] };
        let (root, indices) = b.path(pointer);
        let Some(buffer) = find_sorted(&places, root).map(|&place| &mut buffers[place]) else { return Ok(Edit::Keep) };
        if op == Op::Access {
            return Ok(Edit::Remove);
        }
        let mut position = Position::of(b, root, b[pointer].flags, b[value].immediate);
        for step in 1..=indices.len() {
            position = position.part(b, b.operands(pointer)[step]);
        }
        Ok(match op {
            Op::Load => Edit::Replace(load(b, buffer, &position)),
            Op::Store => {
                store(b, buffer, &position, b.operands(value)[1]);
                Edit::Remove
            }
            Op::ArrayLength => Edit::Replace(buffer.length(b, &position)),
            _ => {
                let result = buffer.atomic(b, &position, value);
                if b.type_of(value) == Type::VOID { Edit::Remove } else { Edit::Replace(result) }
            }
        })
    })?;
    let mut pairs = Vec::with_capacity(buffers.len());
    for buffer in &buffers {
        module.remove_global(buffer.old.value);
        buffer.views.iter().for_each(|view| pairs.push((buffer.old.value, view.1)));
    }
    Ok(pairs)
}

fn load(b: &mut Builder, buffer: &mut RawBuffer, position: &Position) -> Value {
    if let Some(whole) = buffer.load_run(b, position) {
        return whole;
    } else if position.ty.is_scalar() {
        return buffer.load(b, position);
    } else if let Some(halves) = buffer.halves(position) {
        let halves = halves.map(|half| load(b, buffer, &half));
        return b.construct(position.ty, &halves);
    }
    assemble(b, position.ty, |b, index| {
        let part = position.part(b, index);
        load(b, buffer, &part)
    })
}

fn store(b: &mut Builder, buffer: &mut RawBuffer, position: &Position, value: Value) {
    if let Some(words) = buffer.words(b, position) {
        let value = b.bitcast(value, b.pointee(words));
        b.store_with(words, value, position.access);
        return;
    } else if position.ty.is_scalar() || buffer.is_one_word(position) {
        return buffer.store(b, position, value);
    } else if let Some(halves) = buffer.halves(position) {
        for (half, components) in halves.iter().zip([[0, 1], [2, 3]]) {
            let value = b.swizzle(value, &components[..half.ty.rows() as usize]);
            store(b, buffer, half, value);
        }
        return;
    }
    let parts = Parts::of(b, value);
    for_each_index(b, position.ty, |b, index| {
        let (part, value) = (position.part(b, index), parts.get(b, index));
        store(b, buffer, &part, value);
    });
}
