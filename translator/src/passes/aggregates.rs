//! Builds and takes apart composites for the other passes: in straight code if they are small, and else in a loop.
//!
//! An index here is a value, which is a constant wherever a struct needs one.

use crate::ir::{Builder, Length, Module, Type, Value};

/// The longest array that is handled without a loop.
const UNROLLED_LENGTH: u32 = 8;

/// How many times to loop over a type's parts, if it takes a loop.
fn trip_count(module: &mut Module, ty: Type) -> Option<Value> {
    let array = module.types.as_array(ty)?;
    match array.length {
        // Unrolling arrays of arrays would grow exponentially.
        Length::Fixed(length) if length == 1 || (length <= UNROLLED_LENGTH && array.element.is_numeric()) => None,
        Length::Fixed(length) => Some(module.u32(length)),
        Length::Specialized(length) => Some(length),
        Length::Runtime => Some(module.u32(0)),
    }
}

/// Calls `visit` with the index of each part of a composite type.
pub fn for_each_index(b: &mut Builder, ty: Type, mut visit: impl FnMut(&mut Builder, Value)) {
    match trip_count(b, ty) {
        Some(count) => b.count_up(count, |b, index| visit(b, index)),
        None => {
            for index in 0..b.types.part_count(ty).unwrap_or(0) {
                let index = b.i32(index as i32);
                visit(b, index);
            }
        }
    }
}

/// A composite whose parts `part` makes from their indices.
pub fn assemble(b: &mut Builder, ty: Type, mut part: impl FnMut(&mut Builder, Value) -> Value) -> Value {
    if trip_count(b, ty).is_none() {
        return b.construct_with(ty, |b, index| {
            let index = b.i32(index as i32);
            part(b, index)
        });
    }
    let whole = b.local(ty);
    for_each_index(b, ty, |b, index| {
        let (value, pointer) = (part(b, index), b.access(whole, &[index]));
        b.store(pointer, value);
    });
    b.load(whole)
}

/// A composite value, ready for the indices that [`for_each_index`] and [`assemble`] give.
#[derive(Clone, Copy)]
pub struct Parts(Value);

impl Parts {
    /// Prepares `composite`, which goes to a variable if it takes a loop.
    pub fn of(b: &mut Builder, composite: Value) -> Self {
        let ty = b.type_of(composite);
        Self(if trip_count(b, ty).is_some() { b.local_with(composite) } else { composite })
    }

    /// The part at `index`.
    pub fn get(self, b: &mut Builder, index: Value) -> Value {
        match b.as_index(index).filter(|_| b.space(self.0).is_none()) {
            Some(index) => b.extract(self.0, index),
            None => {
                let pointer = b.access(self.0, &[index]);
                b.load(pointer)
            }
        }
    }
}
