//! Loads and stores a composite part by part.

use super::aggregates::{Parts, assemble, for_each_index};
use crate::Result;
use crate::ir::{Builder, Edit, Immediate, Module, Op, OpSet, Value};

/// Splits the loads and stores whose pointers `must_split` picks, until it picks none. It must not pick a scalar.
pub fn split_accesses(module: &mut Module, must_split: impl Fn(&Module, Value) -> bool) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::Load, Op::Store]) }, |b, value| {
        let splitter = Splitter { must_split: &must_split, access: b[value].immediate };
        Ok(match (b[value].op, b.operands(value)) {
            (Op::Load, &[pointer]) if must_split(b, pointer) => Edit::Replace(splitter.load(b, pointer)),
            (Op::Store, &[pointer, stored]) if must_split(b, pointer) => {
                splitter.store(b, pointer, stored);
                Edit::Remove
            }
            _ => Edit::Keep,
        })
    })
}

struct Splitter<'a> {
    must_split: &'a dyn Fn(&Module, Value) -> bool,
    access: Immediate,
}

impl Splitter<'_> {
    fn load(&self, b: &mut Builder, pointer: Value) -> Value {
        let ty = b.pointee(pointer);
        if !(self.must_split)(b, pointer) {
            return b.load_with(ty, pointer, self.access);
        }
        assemble(b, ty, |b, index| {
            let part = b.access(pointer, &[index]);
            self.load(b, part)
        })
    }

    fn store(&self, b: &mut Builder, pointer: Value, value: Value) {
        if !(self.must_split)(b, pointer) {
            b.store_with(pointer, value, self.access);
            return;
        }
        let parts = Parts::of(b, value);
        for_each_index(b, b.type_of(value), |b, index| {
            let (part, value) = (b.access(pointer, &[index]), parts.get(b, index));
            self.store(b, part, value);
        });
    }
}
