//! Reads and writes values of the source's types in memory that a back end has declared with other types.
//!
//! Those may reorder and pad members, pad elements, transpose a row-major matrix or store one as an array, and hold a
//! number or a vector in a cell that the back end reads and writes by itself.

use super::aggregates::{Parts, assemble, for_each_index};
use crate::ir::{Builder, Module, Op, Space, Type, Value, Values};

/// What a back end knows about the types that stand for the source's.
pub trait Storage {
    /// Where the source's member `index` is in the struct `stored`.
    fn position(&self, stored: Type, index: u32) -> u32;

    /// Whether a type only pads its first member.
    fn is_padding(&self, stored: Type) -> bool;

    /// Whether a type is a cell.
    fn is_cell(&self, module: &Module, stored: Type) -> bool;

    /// The value of type `ty` in a cell.
    fn read_cell(&self, b: &mut Builder, cell: Value, ty: Type) -> Value;

    /// Puts a value in a cell.
    fn write_cell(&self, b: &mut Builder, cell: Value, value: Value);
}

/// A part of a variable, as the source sees it and as it is stored.
pub struct Place<'t> {
    types: &'t dyn Storage,
    variable: Value,
    indices: Values,
    /// The source's type.
    ty: Type,
    stored: Type,
    is_row_major: bool,
    /// The column of a row-major matrix, which can only be applied once the row is known.
    column: Option<Value>,
}

impl Clone for Place<'_> {
    /// A list's own `clone` goes one value at a time.
    fn clone(&self) -> Self {
        Self { indices: Values::from_slice(&self.indices), ..*self }
    }
}

impl<'t> Place<'t> {
    /// Where `pointer` leads, given that the source declared its variable with the type `ty`.
    pub fn of(b: &mut Builder, types: &'t dyn Storage, pointer: Value, ty: Type) -> Self {
        let (variable, indices) = b.path(pointer);
        let (indices, stored) = (Values::from_slice(indices), b.pointee(variable));
        let whole = Self { types, variable, indices: Values::new(), ty, stored, is_row_major: false, column: None };
        indices.into_iter().fold(whole, |place, index| place.step(b, index))
    }

    fn step(mut self, b: &mut Builder, index: Value) -> Self {
        let whole = self.ty;
        self.ty = b.indexed(whole, index).unwrap_or(whole);
        let known = b.as_index(index).unwrap_or(0);
        if let Some(member) = b.types.members(whole).get(known as usize) {
            let is_laid_out = b.space(self.variable).is_some_and(Space::is_buffer);
            self.is_row_major = is_laid_out && member.matrix.is_some_and(|matrix| matrix.row_major);
            let position = b.i32(self.types.position(self.stored, known) as i32);
            self.descend(b, position);
        } else if whole.is_matrix() && self.is_row_major {
            self.column = Some(index);
        } else {
            [index].into_iter().chain(self.column.take()).for_each(|index| self.descend(b, index));
        }
        self
    }

    fn descend(&mut self, b: &mut Builder, mut index: Value) {
        // Immediate data has structs for arrays, and an index past their end is undefined.
        if b.indexed(self.stored, index).is_none() {
            index = b.i32(0);
        }
        self.indices.push(index);
        self.stored = b.indexed(self.stored, index).unwrap_or(self.stored);
        if self.types.is_padding(self.stored) {
            let only = b.i32(0);
            self.descend(b, only);
        }
    }

    /// The pointer to what is stored.
    pub fn pointer(&self, b: &mut Builder) -> Value {
        b.access(self.variable, &self.indices)
    }

    fn form(&self, b: &Builder) -> Form {
        let is_transposed = self.is_row_major && b.types.innermost(self.ty).is_matrix();
        if self.column.is_some() {
            Form::Parts
        } else if self.stored == self.ty && !is_transposed {
            Form::Same
        } else if self.types.is_cell(b, self.stored) {
            Form::Cell
        } else if self.stored.is_matrix() {
            Form::Transposed
        } else {
            Form::Parts
        }
    }

    /// The value here.
    pub fn read(&self, b: &mut Builder) -> Value {
        match self.form(b) {
            form @ (Form::Same | Form::Transposed) => {
                let pointer = self.pointer(b);
                let value = b.load(pointer);
                if form == Form::Same { value } else { b.emit(Op::Transpose, self.ty, &[value]) }
            }
            Form::Cell => {
                let pointer = self.pointer(b);
                self.types.read_cell(b, pointer, self.ty)
            }
            // The members that stand for the elements of immediate data cannot be looped over.
            Form::Parts if b.types.as_struct(self.stored).is_some() => b.construct_with(self.ty, |b, index| {
                let index = b.i32(index as i32);
                self.clone().step(b, index).read(b)
            }),
            Form::Parts => assemble(b, self.ty, |b, index| self.clone().step(b, index).read(b)),
        }
    }

    /// Puts `value` here.
    pub fn write(&self, b: &mut Builder, value: Value) {
        match self.form(b) {
            form @ (Form::Same | Form::Transposed) => {
                let value = if form == Form::Same { value } else { b.emit(Op::Transpose, self.stored, &[value]) };
                let pointer = self.pointer(b);
                b.store(pointer, value);
            }
            Form::Cell => {
                let pointer = self.pointer(b);
                self.types.write_cell(b, pointer, value);
            }
            Form::Parts => {
                let parts = Parts::of(b, value);
                for_each_index(b, self.ty, |b, index| {
                    let part = parts.get(b, index);
                    self.clone().step(b, index).write(b, part);
                });
            }
        }
    }
}

/// How a value gets to and from a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Same,
    Transposed,
    Cell,
    /// Each part by itself.
    Parts,
}
