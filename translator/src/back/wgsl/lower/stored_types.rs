//! Finds the WGSL type that puts every part of a variable where the source does.
//!
//! WGSL derives offsets and strides from types, and only `@size` on a member can add padding. So:
//!
//! - an element whose stride is wider than WGSL's goes into a struct with one padded member;
//! - a row-major matrix is stored transposed, and one with a wider stride as an array of its vectors;
//! - members are sorted by offset, after a padding member if the first is not at 0;
//! - whatever an atomic operation can reach is made of `atomic` cells;
//! - immediate data, which cannot hold arrays, has a struct for each.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::layout::{Extent, Packing, matrix_vectors};
use crate::ir::{
    Array, Builder, Contents, Length, MatrixLayout, Member, Module, Op, Scalar, Space, Struct, Type, TypeKind, Value,
};
use crate::passes::name_structs::add_struct;
use crate::passes::narrow_integers::NARROW;
use crate::passes::places::Storage;

/// The most bytes of immediate data that are declared. Devices offer 256 at most.
const LARGEST_IMMEDIATE: u64 = 4096;

/// What is asked of a variable's type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    pub space: Space,
    /// Whether atomic operations reach into the variable.
    pub has_atomics: bool,
}

/// How a type of the source is stored.
#[derive(Clone, Copy)]
pub struct Stored {
    pub ty: Type,
    pub extent: Extent,
}

/// The types that stand for the source's in memory.
#[derive(Default)]
pub struct StoredTypes {
    /// The structs of one integer that are printed as `atomic<T>`.
    cells: SmallVec<[Type; 4]>,
    /// The `@size` of each member that needs one.
    member_sizes: FxHashMap<(Type, usize), u64>,
    /// The struct that pads an element to a stride.
    paddings: FxHashMap<(Type, u64), Type>,
    is_padding: FxHashSet<Type>,
    /// Where each member of the source is in a stored struct, if any has moved.
    positions: FxHashMap<Type, Vec<u32>>,
    /// The members that hold numbers which atomic operations reach.
    atomic_members: FxHashSet<(Type, usize)>,
    structs: FxHashMap<(Type, Rules), Option<Stored>>,
}

impl Storage for StoredTypes {
    fn position(&self, stored: Type, index: u32) -> u32 {
        self.positions.get(&stored).map_or(index, |positions| positions[index as usize])
    }

    fn is_padding(&self, stored: Type) -> bool {
        self.is_padding.contains(&stored)
    }

    fn is_cell(&self, _: &Module, stored: Type) -> bool {
        self.is_cell(stored)
    }

    fn read_cell(&self, b: &mut Builder, cell: Value, ty: Type) -> Value {
        let integer = b.types.part(b.pointee(cell), 0).unwrap_or(ty);
        let bits = b.intrinsic(Op::ReadingIntrinsic, "atomicLoad", integer, &[cell]);
        b.bitcast(bits, ty)
    }

    fn write_cell(&self, b: &mut Builder, cell: Value, value: Value) {
        let integer = b.types.part(b.pointee(cell), 0).unwrap_or(Type::U32);
        let operands = [cell, b.bitcast(value, integer)];
        b.intrinsic(Op::WritingIntrinsic, "atomicStore", Type::VOID, &operands);
    }
}

impl StoredTypes {
    /// Whether a type is printed as an `atomic` of its one member.
    pub fn is_cell(&self, ty: Type) -> bool {
        self.cells.contains(&ty)
    }

    /// A member's `@size`, if it needs one.
    pub fn member_size(&self, ty: Type, index: usize) -> Option<u64> {
        self.member_sizes.get(&(ty, index)).copied()
    }

    /// Notes that an atomic operation goes through `pointer`.
    pub fn mark_atomic(&mut self, module: &Module, pointer: Value) {
        let (root, indices) = module.path(pointer);
        let (mut ty, mut member) = (module.pointee(root), None);
        for &index in indices {
            if module.types.as_struct(ty).is_some() {
                member = module.as_index(index).map(|index| (ty, index as usize));
            }
            ty = module.indexed(ty, index).unwrap_or(ty);
        }
        if member.is_some_and(|member| self.atomic_members.insert(member)) {
            self.structs.clear();
        }
    }

    /// How a variable of this type is stored, or nothing if WGSL's alignment rules cannot give its layout.
    pub fn variable(&mut self, module: &mut Module, ty: Type, rules: Rules) -> Option<Stored> {
        if rules.space.is_buffer() && module.types.scalars(ty).intersects(NARROW) {
            return None;
        }
        self.part(module, ty, None, rules.has_atomics, rules)
    }

    /// `is_atomic` covers the numbers in `ty` that are not inside a struct.
    fn part(
        &mut self,
        module: &mut Module,
        ty: Type,
        matrix: Option<MatrixLayout>,
        is_atomic: bool,
        rules: Rules,
    ) -> Option<Stored> {
        let is_laid_out = rules.space.is_buffer();
        match module.types.kind(ty) {
            TypeKind::Numeric if ty.is_matrix() => {
                let matrix = matrix.filter(|_| is_laid_out);
                let (vector, count) = matrix_vectors(ty, matrix.is_some_and(|matrix| matrix.row_major));
                let (natural, extent) = Packing::Std430.repeat(Packing::Std430.vector(vector), count);
                if !is_atomic && matrix.is_none_or(|matrix| u64::from(matrix.stride) == natural) {
                    return Some(Stored { ty: Type::matrix(ty.scalar()?, count, vector.rows()), extent });
                }
                let element = self.part(module, vector, None, is_atomic, rules)?;
                self.array(module, element, Length::Fixed(count), matrix.map(|matrix| matrix.stride), rules)
            }
            TypeKind::Numeric if is_atomic => {
                let cell = self.cell(module, ty.scalar()?);
                if ty.is_scalar() {
                    Some(cell)
                } else {
                    self.array(module, cell, Length::Fixed(ty.rows()), None, rules)
                }
            }
            TypeKind::Numeric => {
                let is_shareable = ty.component() != Type::BOOL || !is_laid_out;
                is_shareable.then(|| Stored { ty, extent: Packing::Std430.vector(ty) })
            }
            TypeKind::Array(array) => {
                let element = self.part(module, array.element, matrix, is_atomic, rules)?;
                let stored = self.array(module, element, array.length, array.stride.filter(|_| is_laid_out), rules)?;
                let is_same = module.types.as_array(stored.ty).is_some_and(|new| new.element == array.element);
                Some(if is_same { Stored { ty, ..stored } } else { stored })
            }
            _ => {
                if let Some(&known) = self.structs.get(&(ty, rules)) {
                    return known;
                }
                let stored = self.structure(module, ty, rules);
                self.structs.insert((ty, rules), stored);
                stored
            }
        }
    }

    /// A float's cell holds its bits.
    pub fn cell(&mut self, module: &mut Module, scalar: Scalar) -> Stored {
        let integer = Type::of(if scalar.is_float() { scalar.raw() } else { scalar });
        let known = self.cells.iter().copied().find(|&cell| module.types.part(cell, 0) == Some(integer));
        let ty = known.unwrap_or_else(|| {
            let cell = add_struct(module, "", vec![Member::new(None, integer)]);
            self.cells.push(cell);
            cell
        });
        Stored { ty, extent: Packing::Std430.vector(integer) }
    }

    fn array(
        &mut self,
        module: &mut Module,
        element: Stored,
        length: Length,
        stride: Option<u32>,
        rules: Rules,
    ) -> Option<Stored> {
        let (natural, _) = Packing::Std430.repeat(element.extent, 1);
        let (stride, alignment) = (stride.map_or(natural, u64::from), element.extent.alignment);
        let suits_space = rules.space != Space::Uniform || stride.is_multiple_of(16) && length != Length::Runtime;
        if stride < natural || !stride.is_multiple_of(alignment) || !suits_space {
            return None;
        }
        // WebGPU makes room for one element of a runtime array.
        let count = module.default_length(length).unwrap_or(1);
        let extent = Extent { size: stride.checked_mul(count.into())?, alignment };
        if rules.space == Space::PushConstant {
            if extent.size > LARGEST_IMMEDIATE {
                return None;
            }
            let member = |index| Member::new(Some(module.names.intern(&format!("element_{index}"))), element.ty);
            let members = (0..count).map(member).collect();
            let ty = add_struct(module, "Elements", members);
            if stride != natural {
                self.member_sizes.extend((0..count as usize).map(|index| ((ty, index), stride)));
            }
            return Some(Stored { ty, extent });
        }
        let element = if stride == natural { element.ty } else { self.padded(module, element.ty, stride) };
        Some(Stored { ty: module.types.array(Array { element, length, stride: None }), extent })
    }

    fn padded(&mut self, module: &mut Module, element: Type, stride: u64) -> Type {
        *self.paddings.entry((element, stride)).or_insert_with(|| {
            let member = Member::new(Some(module.names.intern("value")), element);
            let ty = add_struct(module, "Padded", vec![member]);
            self.member_sizes.insert((ty, 0), stride);
            self.is_padding.insert(ty);
            ty
        })
    }

    fn structure(&mut self, module: &mut Module, ty: Type, rules: Rules) -> Option<Stored> {
        let is_laid_out = rules.space.is_buffer();
        let mut fields = SmallVec::<[Field; 12]>::new();
        let mut is_same = true;
        for index in 0..module.types.members(ty).len() {
            let Member { ty: source, offset, matrix, .. } = module.types.members(ty)[index];
            let is_atomic = rules.has_atomics && self.atomic_members.contains(&(ty, index));
            let stored = self.part(module, source, matrix, is_atomic, rules)?;
            is_same &= stored.ty == source && !(is_laid_out && matrix.is_some_and(|matrix| matrix.row_major));
            fields.push(Field { source: Some(index), stored, offset: offset.unwrap_or(0).into() });
        }
        let mut extent = Packing::Std430.vector(Type::U32);
        let mut sizes = SmallVec::new();
        if is_laid_out {
            fields.sort_by_key(|field| field.offset);
            if fields.first()?.offset > 0 {
                fields.insert(0, Field { source: None, stored: Stored { ty: Type::U32, extent }, offset: 0 });
            }
            (extent, sizes) = place(module, &fields, rules.space)?;
        }
        let is_in_order = fields.iter().enumerate().all(|(position, field)| field.source == Some(position));
        let ty = if is_same && is_in_order { ty } else { self.rebuild(module, ty, &fields) };
        self.member_sizes.extend(sizes.into_iter().map(|(position, size)| ((ty, position), size)));
        Some(Stored { ty, extent })
    }

    fn rebuild(&mut self, module: &mut Module, source: Type, fields: &[Field]) -> Type {
        let padding = module.names.intern("padding");
        let members = module.types.members(source);
        let mut positions = vec![0; members.len()];
        let member = |(position, field): (u32, &Field)| {
            field.source.inspect(|&index| positions[index] = position);
            Member::new(field.source.map_or(Some(padding), |index| members[index].name), field.stored.ty)
        };
        let members = (0..).zip(fields).map(member).collect();
        let name = module.types.as_struct(source).and_then(|definition| definition.name);
        let ty = module.types.add_struct(Struct { name, members, ..Struct::default() });
        self.positions.insert(ty, positions);
        ty
    }
}

/// A member of a stored struct.
struct Field {
    /// Its index in the source's struct, or nothing for padding.
    source: Option<usize>,
    stored: Stored,
    offset: u64,
}

/// The position and the `@size` of each field that needs one.
type Sizes = SmallVec<[(usize, u64); 4]>;

/// The extent of a struct whose fields are at their offsets, and the sizes that put them there.
fn place(module: &Module, fields: &[Field], space: Space) -> Option<(Extent, Sizes)> {
    let (mut end, mut alignment, mut sizes) = (0u64, 1, SmallVec::new());
    let mut earliest = 0;
    for (position, &Field { stored: Stored { ty, extent }, offset, .. }) in fields.iter().enumerate() {
        // WGSL, "Address Space Layout Constraints": a uniform's arrays and structs take whole blocks of 16 bytes.
        let block = if space == Space::Uniform && !ty.is_numeric() { 16 } else { 1 };
        if offset < earliest || !offset.is_multiple_of(extent.alignment.max(block)) {
            return None;
        }
        if offset != end.next_multiple_of(extent.alignment) {
            sizes.push((position - 1, offset - fields[position - 1].offset));
        }
        end = offset.checked_add(extent.size).filter(|&end| end <= i32::MAX as u64)?;
        let is_unbounded = module.types.holds(ty, Contents::RUNTIME_ARRAY);
        earliest = if is_unbounded { u64::MAX } else { end.next_multiple_of(block) };
        alignment = alignment.max(extent.alignment);
    }
    Some((Extent { size: end.next_multiple_of(alignment), alignment }, sizes))
}
