//! Variables that hold untyped bits: buffers, constants, attributes, and registers that are indexed or shared.
//!
//! Each gets its type at the end. It is the one that all uses agree on, and else `u32`, which no device rounds or
//! flushes. Until then a load is written once for each type that its bits are used as.

use smallvec::{SmallVec, smallvec};

use super::lanes::{Lane, Lanes, looks_like_float};
use super::{Reader, numbered};
use crate::ir::{Array, Immediate, Length, Member, Name, Op, Scalar, Space, Struct, Type, Value};

/// What a variable is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Register,
    /// A vertex attribute, with the type that the application gives it.
    Attribute(Option<Scalar>),
    Array(u32),
    /// A block with a member for each register, so that each has its own type.
    ConstantMembers(u32),
    ConstantArray(u32),
    /// A block with an array of words.
    Buffer,
    /// An array of words.
    Shared(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct StorageId(u32);

pub(super) struct Storage {
    pub variable: Value,
    pub shape: Shape,
    space: Space,
    pub block_name: Option<Name>,
    /// The type so far, for each member.
    types: SmallVec<[Option<Scalar>; 16]>,
}

/// A pointer to a register, a channel or a word.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub pointer: Value,
    storage: StorageId,
    member: u32,
    rows: u32,
}

struct Read {
    cursor: Cursor,
    /// The load that marks its place in the code. It is the first view.
    anchor: Value,
    /// Its value as each of [`VIEWS`].
    views: [Option<Value>; 3],
}

const VIEWS: [Scalar; 3] = [Scalar::F32, Scalar::I32, Scalar::U32];

struct Write {
    cursor: Cursor,
    store: Value,
    lanes: Lanes,
}

#[derive(Default)]
pub(super) struct Storages {
    all: Vec<Storage>,
    reads: Vec<Read>,
    writes: Vec<Write>,
}

impl std::ops::Index<StorageId> for Storages {
    type Output = Storage;

    fn index(&self, id: StorageId) -> &Storage {
        &self.all[id.0 as usize]
    }
}

impl std::ops::IndexMut<StorageId> for Storages {
    fn index_mut(&mut self, id: StorageId) -> &mut Storage {
        &mut self.all[id.0 as usize]
    }
}

impl Storages {
    fn vote(&mut self, cursor: Cursor, scalar: Scalar) {
        let storage = &mut self[cursor.storage];
        let ty = &mut storage.types[cursor.member as usize];
        *ty = Some(match (storage.shape, ty.unwrap_or(scalar)) {
            (_, earlier) if earlier == scalar => scalar,
            // An attribute must match its format, and only floats are read both ways.
            (Shape::Attribute(_), earlier) if earlier.is_float() || scalar.is_float() => Scalar::F32,
            (Shape::Attribute(_), _) => Scalar::I32,
            _ => Scalar::U32,
        });
    }

    fn type_of(&self, cursor: Cursor) -> Type {
        Type::vector(self[cursor.storage].scalar(cursor.member), cursor.rows)
    }
}

impl Storage {
    fn scalar(&self, member: u32) -> Scalar {
        match (self.shape, self.types[member as usize]) {
            (Shape::Attribute(Some(scalar)), _) | (_, Some(scalar)) => scalar,
            (Shape::Buffer | Shape::Shared(_), None) => Scalar::U32,
            _ => Scalar::F32,
        }
    }
}

impl Reader<'_> {
    /// Takes over a variable, whatever type it was declared with.
    pub(super) fn add_storage(&mut self, variable: Value, shape: Shape) -> StorageId {
        let members = if let Shape::ConstantMembers(count) = shape { count as usize } else { 1 };
        let space = self.b.space(variable).unwrap_or(Space::Private);
        self.storages.all.push(Storage { variable, shape, space, block_name: None, types: smallvec![None; members] });
        StorageId(self.storages.all.len() as u32 - 1)
    }

    /// A pointer to the register or word at `element`, or to one `channel` of that register.
    pub(super) fn cursor(&mut self, storage: StorageId, element: Option<Value>, channel: Option<Value>) -> Cursor {
        let Storage { variable, shape, .. } = self.storages[storage];
        let (mut operands, mut member) = (SmallVec::<[Value; 4]>::from_slice(&[variable]), 0);
        match shape {
            Shape::ConstantArray(_) | Shape::Buffer => operands.push(self.b.i32(0)),
            Shape::ConstantMembers(_) => member = element.and_then(|it| self.b.as_index(it)).unwrap_or(0),
            _ => {}
        }
        operands.extend(element.into_iter().chain(channel));
        let pointer = if operands.len() == 1 { variable } else { self.b.emit(Op::Access, Type::VOID, &operands) };
        let is_word = channel.is_some() || matches!(shape, Shape::Buffer | Shape::Shared(_));
        Cursor { pointer, storage, member, rows: if is_word { 1 } else { 4 } }
    }

    /// The pointer, for an atomic operation on a `u32`.
    pub(super) fn unsigned_pointer(&mut self, cursor: Cursor) -> Value {
        self.storages.vote(cursor, Scalar::U32);
        self.b[cursor.pointer].ty = Type::U32.pointer(self.storages[cursor.storage].space);
        cursor.pointer
    }

    /// The pointer to a buffer's array, for its length. Only its address matters, so that fixes the type too.
    pub(super) fn array_pointer(&mut self, storage: StorageId) -> Value {
        let (variable, member) = (self.storages[storage].variable, self.b.i32(0));
        self.storages.vote(Cursor { pointer: variable, storage, member: 0, rows: 1 }, Scalar::U32);
        let array = self.b.types.array(Array { element: Type::U32, length: Length::Runtime, stride: Some(4) });
        let ty = array.pointer(Space::Storage);
        self.b.emit(Op::Access, ty, &[variable, member])
    }

    pub(super) fn load(&mut self, cursor: Cursor) -> Lanes {
        let (anchor, read) = (self.b.emit(Op::Load, Type::VOID, &[cursor.pointer]), self.storages.reads.len() as u32);
        self.storages.reads.push(Read { cursor, anchor, views: [None; 3] });
        [0, 1, 2, 3].map(|component| Lane::Read(read, if cursor.rows == 1 { 0 } else { component }))
    }

    /// Writes a register, or the first lane to a channel or a word.
    pub(super) fn store(&mut self, cursor: Cursor, lanes: Lanes) {
        let store = self.b.store(cursor.pointer, cursor.pointer);
        self.storages.writes.push(Write { cursor, store, lanes });
    }

    /// What a read gave, as a 32-bit type.
    pub(super) fn view(&mut self, read: u32, scalar: Scalar) -> Value {
        let Read { cursor, anchor, views } = self.storages.reads[read as usize];
        let (index, ty) = (VIEWS.iter().position(|&it| it == scalar).unwrap_or(2), Type::vector(scalar, cursor.rows));
        views[index].unwrap_or_else(|| {
            let view = if views == [None; 3] {
                self.b[anchor].ty = ty;
                anchor
            } else {
                self.b.after(anchor, |b| b.emit(Op::Load, ty, &[cursor.pointer]))
            };
            self.storages.vote(cursor, scalar);
            self.storages.reads[read as usize].views[index] = Some(view);
            view
        })
    }

    /// Gives each store its value, now that the loads have shown what untyped bits are used as.
    pub(super) fn resolve_stores(&mut self) {
        for index in 0..self.storages.writes.len() {
            let Write { cursor, store, lanes } = self.storages.writes[index];
            let lanes = &lanes[..cursor.rows as usize];
            let scalar = self.natural_number(lanes).unwrap_or_else(|| self.storages[cursor.storage].scalar(0));
            (self.b.block, self.b.before) = (self.b.block_of(store).unwrap_or(self.b.block), Some(store));
            let value = self.gather(lanes, scalar);
            self.b.operands_mut(store)[1] = value;
            if !self.b[value].op.is_constant() {
                self.storages.vote(cursor, scalar);
            } else if self.storages[cursor.storage].scalar(0) == Scalar::F32
                && lanes.iter().any(|&lane| matches!(lane, Lane::Bits(bits) if bits != 0 && !looks_like_float(bits)))
            {
                self.storages.vote(cursor, Scalar::U32);
            }
        }
    }

    /// Gives each variable its type, and casts what is read or written as another.
    pub(super) fn resolve_types(&mut self) {
        let (b, storages) = (&mut self.b, &self.storages);
        for storage in &storages.all {
            let (register, word) = (Type::vector(storage.scalar(0), 4), Type::of(storage.scalar(0)));
            let member = |name, ty, offset| Member { offset: Some(offset), ..Member::new(name, ty) };
            let mut block_of_array = |element, length, stride| {
                let array = b.types.array(Array { element, length, stride: Some(stride) });
                vec![member(Some(b.names.intern("data")), array, 0)]
            };
            let members = match storage.shape {
                Shape::ConstantArray(length) => block_of_array(register, Length::Fixed(length), 16),
                Shape::Buffer => block_of_array(word, Length::Runtime, 4),
                Shape::ConstantMembers(count) => (0..count)
                    .map(|index| member(numbered(b, "c", index), Type::vector(storage.scalar(index), 4), index * 16))
                    .collect(),
                _ => Vec::new(),
            };
            let ty = match storage.shape {
                Shape::Register | Shape::Attribute(_) => register,
                Shape::Array(length) => b.types.fixed_array(register, length),
                Shape::Shared(length) => b.types.fixed_array(word, length),
                _ => b.types.add_struct(Struct { name: storage.block_name, members, is_block: true, source_id: None }),
            };
            b[storage.variable].ty = ty.pointer(storage.space);
            // As a register that is followed lane by lane does.
            let zero = (storage.shape == Shape::Register).then(|| b.zero(ty));
            if let Some(global) = b.global_mut(storage.variable) {
                global.initializer = zero;
            }
        }
        for &Read { cursor, anchor, views } in &storages.reads {
            let (ty, Cursor { pointer, .. }) = (storages.type_of(cursor), cursor);
            if views == [None; 3] {
                b.remove(anchor);
                if b[pointer].op == Op::Access {
                    b.remove(pointer);
                }
                continue;
            }
            b[pointer].ty = ty.pointer(storages[cursor.storage].space);
            let views = views.into_iter().flatten();
            let load = views.clone().find(|&view| b.type_of(view) == ty);
            let load = load.unwrap_or_else(|| b.create(Op::Load, ty, &[pointer], Immediate::None));
            if let Some(block) = b.block_of(anchor).filter(|_| load != anchor) {
                b.remove(load);
                b.insert(block, Some(anchor), load);
            }
            for view in views.filter(|&view| view != load) {
                b.set_op(view, Op::Bitcast);
                b.operands_mut(view)[0] = load;
            }
        }
        for &Write { cursor, store, .. } in &storages.writes {
            let (ty, value) = (storages.type_of(cursor), b.operands(store)[1]);
            b[cursor.pointer].ty = ty.pointer(storages[cursor.storage].space);
            (b.block, b.before) = (b.block_of(store).unwrap_or(b.block), Some(store));
            b.operands_mut(store)[1] = b.reinterpret_constant(value, ty).unwrap_or_else(|| b.bitcast(value, ty));
        }
    }
}
