//! Finds the MSL type that puts every part of a buffer where the source does.
//!
//! MSL derives offsets and strides from types, as C does. So:
//!
//! - a vector that is not aligned as Metal's are, or has no room for a fourth component, is packed;
//! - an element whose stride is wider than its size goes into a struct with padding;
//! - a row-major matrix is stored transposed, and one with another stride as an array of its vectors;
//! - members are sorted by offset, with arrays of `char` in the gaps that alignment does not make.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::layout::{Extent, matrix_vectors};
use crate::ir::{
    Array, Builder, Contents, Length, MatrixLayout, Member, Module, Op, Scalar, Struct, Type, TypeKind, Types, Value,
};
use crate::passes::name_structs::add_struct;
use crate::passes::places::Storage;

/// The stride that marks an array of scalars as a packed vector.
const PACKED: Option<u32> = Some(0);

/// The vector that a type is the packed form of.
#[inline]
pub fn packed_vector(types: &Types, ty: Type) -> Option<Type> {
    let array = types.as_array(ty).filter(|array| array.stride == PACKED)?;
    Some(array.element.with_rows(types.part_count(ty)?))
}

/// What is asked of a buffer's type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    /// A store must leave the padding between numbers alone, so nothing that has any may be copied whole.
    pub is_written: bool,
    /// C++ cannot copy a `volatile` object, and Metal's matrices are objects.
    pub is_volatile: bool,
}

/// How a type of the source is stored.
#[derive(Clone, Copy)]
pub struct Stored {
    pub ty: Type,
    pub extent: Extent,
}

impl Stored {
    /// `room` has the bytes that are free at some place, and the greatest alignment that the place has.
    fn fits(self, room: Extent) -> bool {
        self.extent.size <= room.size && self.extent.alignment <= room.alignment
    }
}

/// Room for anything. `long4` has the greatest alignment.
const ANYWHERE: Extent = Extent { size: u32::MAX as u64, alignment: 32 };

/// The types that stand for the source's in memory.
#[derive(Default)]
pub struct StoredTypes {
    /// The struct that pads an element to a stride.
    paddings: FxHashMap<(Type, u64), Type>,
    is_padding: FxHashSet<Type>,
    /// Where each member of the source is in a stored struct that was rebuilt.
    positions: FxHashMap<Type, Vec<u32>>,
    /// Each struct, by the greatest alignment that its members may have.
    structs: FxHashMap<(Type, u64, Rules), Option<Stored>>,
    without_matrices: FxHashMap<Type, Type>,
}

impl Storage for StoredTypes {
    fn position(&self, stored: Type, index: u32) -> u32 {
        self.positions.get(&stored).map_or(index, |positions| positions[index as usize])
    }

    fn is_padding(&self, stored: Type) -> bool {
        self.is_padding.contains(&stored)
    }

    fn is_cell(&self, module: &Module, stored: Type) -> bool {
        packed_vector(&module.types, stored).is_some()
    }

    fn read_cell(&self, b: &mut Builder, cell: Value, ty: Type) -> Value {
        b.emit(Op::Load, ty, &[cell])
    }

    fn write_cell(&self, b: &mut Builder, cell: Value, value: Value) {
        b.store(cell, value);
    }
}

impl StoredTypes {
    /// How a buffer of this type is stored, or nothing if a member lies in the padding that another must have.
    pub fn buffer(&mut self, module: &mut Module, ty: Type, rules: Rules) -> Option<Stored> {
        self.part(module, ty, None, ANYWHERE, rules)
    }

    /// A type with arrays of columns in place of matrices, which had no constructor in threadgroup memory before 3.0.
    pub fn without_matrices(&mut self, module: &mut Module, ty: Type) -> Type {
        if !module.types.holds(ty, Contents::MATRIX) {
            return ty;
        } else if let Some(&known) = self.without_matrices.get(&ty) {
            return known;
        }
        let stored = match module.types.kind(ty) {
            TypeKind::Numeric => module.types.fixed_array(ty.column(), ty.columns()),
            TypeKind::Array(array) => {
                let element = self.without_matrices(module, array.element);
                module.types.array(Array { element, ..array })
            }
            _ => {
                let mut definition = module.types.as_struct(ty).cloned().unwrap_or_default();
                definition.members.iter_mut().for_each(|member| member.ty = self.without_matrices(module, member.ty));
                module.types.add_struct(definition)
            }
        };
        self.without_matrices.insert(ty, stored);
        stored
    }

    fn part(
        &mut self,
        module: &mut Module,
        ty: Type,
        matrix: Option<MatrixLayout>,
        room: Extent,
        rules: Rules,
    ) -> Option<Stored> {
        let stored = match module.types.kind(ty) {
            TypeKind::Numeric if ty.is_matrix() => {
                let MatrixLayout { stride, row_major } = matrix?;
                let (vector, count) = matrix_vectors(ty, row_major);
                let element = self.part(module, vector, None, element_room(room, stride), rules)?;
                if element.ty == vector && element.extent.size == u64::from(stride) && !rules.is_volatile {
                    let extent = Extent { size: element.extent.size * u64::from(count), ..element.extent };
                    Stored { ty: Type::matrix(ty.scalar()?, count, vector.rows()), extent }
                } else {
                    self.array(module, element, Length::Fixed(count), stride)?
                }
            }
            TypeKind::Numeric => vector(module, ty, room, rules)?,
            TypeKind::Array(array) => {
                let stride = array.stride?;
                let element = self.part(module, array.element, matrix, element_room(room, stride), rules)?;
                let is_same =
                    element.ty == array.element && element.extent.size == u64::from(stride) && !rules.is_volatile;
                let stored = self.array(module, element, array.length, stride)?;
                if is_same { Stored { ty, ..stored } } else { stored }
            }
            _ => {
                // A struct's size is a multiple of its alignment, so packing its vectors can make it smaller.
                let mut stored = self.structure(module, ty, ANYWHERE.alignment, rules)?;
                while !stored.fits(room) && stored.extent.alignment > 1 {
                    stored = self.structure(module, ty, room.alignment.min(stored.extent.alignment / 2), rules)?;
                }
                stored
            }
        };
        stored.fits(room).then_some(stored)
    }

    fn array(&mut self, module: &mut Module, element: Stored, length: Length, stride: u32) -> Option<Stored> {
        let (stride, gap) = (u64::from(stride), u64::from(stride) - element.extent.size);
        let extent =
            Extent { size: stride.checked_mul(module.default_length(length).unwrap_or(1).into())?, ..element.extent };
        let pad = || {
            let members = vec![Member::new(Some(module.names.intern("value")), element.ty), padding(module, gap)];
            let ty = add_struct(module, "Padded", members);
            self.is_padding.insert(ty);
            ty
        };
        let element =
            if gap == 0 { element.ty } else { *self.paddings.entry((element.ty, stride)).or_insert_with(pad) };
        Some(Stored { ty: module.types.array(Array { element, length, stride: None }), extent })
    }

    fn structure(&mut self, module: &mut Module, ty: Type, most_alignment: u64, rules: Rules) -> Option<Stored> {
        if let Some(&known) = self.structs.get(&(ty, most_alignment, rules)) {
            return known;
        }
        let stored = self.place_members(module, ty, most_alignment, rules);
        self.structs.insert((ty, most_alignment, rules), stored);
        stored
    }

    fn place_members(&mut self, module: &mut Module, ty: Type, most_alignment: u64, rules: Rules) -> Option<Stored> {
        let offsets =
            module.types.members(ty).iter().enumerate().map(|(index, of)| Some((u64::from(of.offset?), index)));
        let mut order: SmallVec<[(u64, usize); 12]> = offsets.collect::<Option<_>>()?;
        order.sort_unstable();
        // Each member's index in the source, its type, and the padding to declare before it.
        let mut fields = SmallVec::<[(usize, Type, u64); 12]>::new();
        let (mut end, mut alignment, mut is_same, mut has_gaps) = (0u64, 1, !rules.is_volatile, false);
        for (position, &(offset, index)) in order.iter().enumerate() {
            let Member { ty: source, matrix, .. } = module.types.members(ty)[index];
            let size = order.get(position + 1).map_or(ANYWHERE.size, |next| next.0 - offset);
            let room = Extent { size, alignment: 1 << (offset | most_alignment).trailing_zeros() };
            let Stored { ty: stored, extent } = self.part(module, source, matrix, room, rules)?;
            let gap = if end.next_multiple_of(extent.alignment) == offset { 0 } else { offset - end };
            is_same &= stored == source && index == position && gap == 0 && matrix.is_none_or(|of| !of.row_major);
            has_gaps |= offset != end;
            fields.push((index, stored, gap));
            (end, alignment) = (offset + extent.size, alignment.max(extent.alignment));
        }
        let extent = Extent { size: end.max(1).next_multiple_of(alignment), alignment };
        let is_same = is_same && !(rules.is_written && (has_gaps || extent.size != end));
        Some(Stored { ty: if is_same { ty } else { self.rebuild(module, ty, &fields) }, extent })
    }

    fn rebuild(&mut self, module: &mut Module, source: Type, fields: &[(usize, Type, u64)]) -> Type {
        let (mut members, mut positions) = (Vec::with_capacity(fields.len()), vec![0; fields.len()]);
        for &(index, ty, gap) in fields {
            members.extend((gap != 0).then(|| padding(module, gap)));
            positions[index] = members.len() as u32;
            members.push(Member::new(module.types.members(source)[index].name, ty));
        }
        let name = module.types.as_struct(source).and_then(|definition| definition.name);
        let ty = module.types.add_struct(Struct { name, members, ..Struct::default() });
        self.positions.insert(ty, positions);
        ty
    }
}

/// The room that each element of an array has.
fn element_room(whole: Extent, stride: u32) -> Extent {
    Extent { size: stride.into(), alignment: 1 << (u64::from(stride) | whole.alignment).trailing_zeros() }
}

fn vector(module: &mut Module, ty: Type, room: Extent, rules: Rules) -> Option<Stored> {
    let (bytes, rows) =
        (u64::from(ty.scalar().filter(|&scalar| scalar != Scalar::Bool)?.bytes()), u64::from(ty.rows()));
    let size = bytes * rows.next_power_of_two();
    let aligned = Stored { ty, extent: Extent { size, alignment: size } };
    if ty.is_scalar() || aligned.fits(room) && !(rules.is_written && rows == 3) {
        return Some(aligned);
    }
    // There is no `packed_ulong`.
    let stride = if bytes == 8 { None } else { PACKED };
    let ty = module.types.array(Array { element: ty.component(), length: Length::Fixed(ty.rows()), stride });
    Some(Stored { ty, extent: Extent { size: bytes * rows, alignment: bytes } })
}

/// The stride keeps its type apart from the source's arrays of bytes.
fn padding(module: &mut Module, bytes: u64) -> Member {
    let array = Array { element: Type::of(Scalar::I8), length: Length::Fixed(bytes as u32), stride: Some(u32::MAX) };
    Member::new(Some(module.names.intern("padding")), module.types.array(array))
}
