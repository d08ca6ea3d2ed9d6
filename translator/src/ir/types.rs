//! The table of types that are neither numeric nor pointers: arrays, structs, images and samplers.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Decorations, Handle, Image, Name, Scalar, ScalarSet, Space, StructId, Type, Value};
use crate::limits::Limit;

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of an instruction without a result.
    Void,
    /// A scalar, vector or matrix, which the handle itself describes.
    Numeric,
    /// An array.
    Array(Array),
    /// A struct or an interface block.
    Struct(StructId),
    /// A pointer to a type in a space.
    Pointer(Type, Space),
    /// An image without a sampler.
    Image(Image),
    /// A sampler.
    Sampler,
    /// An image combined with a sampler.
    SampledImage(Image),
}

/// An array type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// The type of each element.
    pub element: Type,
    /// How many there are.
    pub length: Length,
    /// The bytes from one element to the next, where the layout is explicit.
    pub stride: Option<u32>,
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// Known, and at least 1.
    Fixed(u32),
    /// An integer specialization constant or expression.
    Specialized(Value),
    /// Decided by what is bound.
    Runtime,
}

/// How the matrices in a struct member lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct MatrixLayout {
    /// The bytes from one column to the next, or from one row to the next if `row_major`.
    pub stride: u32,
    /// Whether the components of a row are adjacent.
    pub row_major: bool,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The author's name for it.
    pub name: Option<Name>,
    /// Its type.
    pub ty: Type,
    /// Its byte offset, where the layout is explicit. Offsets need not increase.
    pub offset: Option<u32>,
    /// The layout of a matrix or an array of matrices, where the layout is explicit.
    pub matrix: Option<MatrixLayout>,
    /// Its part in the shader's interface.
    pub decorations: Decorations,
}

impl Member {
    /// A member with no layout and no decorations.
    pub fn new(name: Option<Name>, ty: Type) -> Self {
        Self { name, ty, offset: None, matrix: None, decorations: Decorations::default() }
    }
}

/// A struct's definition.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Struct {
    /// The author's name for it.
    pub name: Option<Name>,
    /// Its members.
    pub members: Vec<Member>,
    /// Whether it is an interface block.
    pub is_block: bool,
    /// Its ID in the SPIR-V that it came from.
    pub source_id: Option<u32>,
}

bitflags::bitflags! {
    /// What a type is or holds at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u8 {
        /// An offset or a stride.
        const LAYOUT = 1;
        /// An image or a sampler.
        const OPAQUE = 1 << 1;
        /// An array of [`Length::Runtime`].
        const RUNTIME_ARRAY = 1 << 2;
        /// An array of [`Length::Specialized`].
        const SPECIALIZED_ARRAY = 1 << 3;
        /// A struct.
        const STRUCT = 1 << 4;
        /// A matrix.
        const MATRIX = 1 << 5;
        /// A pointer.
        const POINTER = 1 << 6;
        /// A struct without members.
        const EMPTY_STRUCT = 1 << 7;
    }
}

/// Facts about a whole type, gathered when it is added so that no question needs a walk.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    contents: Contents,
    scalars: ScalarSet,
    depth: u32,
    weight: u32,
}

impl Summary {
    fn include(&mut self, part: Self) {
        self.contents |= part.contents;
        self.scalars |= part.scalars;
        self.depth = self.depth.max(part.depth + 1);
        self.weight = self.weight.saturating_add(part.weight).saturating_add(1);
    }
}

/// The types of a module. A type's parts always have smaller handles than it does.
#[derive(Clone, Debug, Default)]
pub struct Types {
    entries: Vec<(TypeKind, Summary)>,
    structs: Vec<Struct>,
    table: HashTable<Type>,
}

impl Types {
    pub(super) fn with_capacity(count: usize) -> Self {
        Self { entries: Vec::with_capacity(count), structs: Vec::with_capacity(count.min(8)), table: HashTable::new() }
    }

    /// One more than the largest index of a type that is no pointer.
    pub fn count(&self) -> usize {
        Type::INLINE + self.entries.len()
    }

    /// Every type that is neither numeric nor a pointer, parts before wholes.
    pub fn iter(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.entries.len()).map(Type::in_table)
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&(TypeKind, Summary)> {
        self.entries.get(ty.index().wrapping_sub(Type::INLINE))
    }

    /// What a type is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match self.entry(ty) {
            Some(entry) => entry.0,
            None if ty == Type::VOID => TypeKind::Void,
            None => ty.as_pointer().map_or(TypeKind::Numeric, |(pointee, space)| TypeKind::Pointer(pointee, space)),
        }
    }

    #[inline]
    fn summary(&self, ty: Type) -> Summary {
        self.entry(ty).map_or_else(
            || Summary {
                contents: match ty {
                    _ if ty.is_matrix() => Contents::MATRIX,
                    _ if ty.is_pointer() => Contents::POINTER,
                    _ => Contents::empty(),
                },
                scalars: ScalarSet::in_numeric(ty),
                ..Summary::default()
            },
            |entry| entry.1,
        )
    }

    /// Whether the type is or holds any of `contents`. This does not look through pointers.
    #[inline]
    pub fn holds(&self, ty: Type, contents: Contents) -> bool {
        self.summary(ty).contents.intersects(contents)
    }

    /// Whether values of the type can be stored and selected: it is no pointer and holds no image or sampler.
    #[inline]
    pub fn is_data(&self, ty: Type) -> bool {
        ty != Type::VOID && !self.holds(ty, Contents::OPAQUE.union(Contents::POINTER))
    }

    /// The scalars in a type at any depth. This does not look through pointers or into images.
    #[inline]
    pub fn scalars(&self, ty: Type) -> ScalarSet {
        self.summary(ty).scalars
    }

    /// Refuses a type that is too deep or too large to walk.
    pub fn check_limits(&self, ty: Type) -> crate::Result<()> {
        let summary = self.summary(ty);
        Limit::TypeNesting.check(summary.depth as usize)?;
        Limit::TypeWeight.check(summary.weight as usize)
    }

    fn intern(&mut self, kind: TypeKind, summary: Summary) -> Type {
        let Self { entries, table, .. } = self;
        if table.capacity() == 0 {
            *table = HashTable::with_capacity(entries.capacity());
        }
        let kind_of = |ty: &Type| entries[ty.index() - Type::INLINE].0;
        let (hash, new) = (|kind| FxBuildHasher.hash_one(kind), Type::in_table(entries.len()));
        let ty = *table.entry(hash(kind), |ty| kind_of(ty) == kind, |ty| hash(kind_of(ty))).or_insert(new).get();
        if ty == new {
            entries.push((kind, summary));
        }
        ty
    }

    fn opaque(&mut self, kind: TypeKind) -> Type {
        self.intern(kind, Summary { contents: Contents::OPAQUE, ..Summary::default() })
    }

    /// An array type.
    pub fn array(&mut self, array: Array) -> Type {
        let mut summary = Summary::default();
        summary.include(self.summary(array.element));
        summary.contents |= match array.length {
            Length::Fixed(_) => Contents::empty(),
            Length::Specialized(_) => Contents::SPECIALIZED_ARRAY,
            Length::Runtime => Contents::RUNTIME_ARRAY,
        };
        if array.stride.is_some() {
            summary.contents |= Contents::LAYOUT;
        }
        self.intern(TypeKind::Array(array), summary)
    }

    /// An array of a known length, without a layout.
    pub fn fixed_array(&mut self, element: Type, length: u32) -> Type {
        self.array(Array { element, length: Length::Fixed(length), stride: None })
    }

    /// An image type.
    pub fn image(&mut self, image: Image) -> Type {
        self.opaque(TypeKind::Image(image))
    }

    /// The sampler type.
    pub fn sampler(&mut self) -> Type {
        self.opaque(TypeKind::Sampler)
    }

    /// The type of an image combined with a sampler.
    pub fn sampled_image(&mut self, image: Image) -> Type {
        self.opaque(TypeKind::SampledImage(image))
    }

    /// A new struct type, distinct from every other.
    pub fn add_struct(&mut self, definition: Struct) -> Type {
        let mut summary = Summary { contents: Contents::STRUCT, ..Summary::default() };
        summary.contents.set(Contents::EMPTY_STRUCT, definition.members.is_empty());
        for member in &definition.members {
            summary.include(self.summary(member.ty));
            if member.offset.is_some() || member.matrix.is_some() {
                summary.contents |= Contents::LAYOUT;
            }
        }
        self.entries.push((TypeKind::Struct(StructId::new(self.structs.len())), summary));
        self.structs.push(definition);
        Type::in_table(self.entries.len() - 1)
    }

    /// The definition, if the type is a struct.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        if let TypeKind::Struct(id) = self.entry(ty)?.0 { Some(&self.structs[id.index()]) } else { None }
    }

    /// A struct's definition, to change names and decorations. Other changes need a new type.
    pub fn as_struct_mut(&mut self, ty: Type) -> Option<&mut Struct> {
        if let TypeKind::Struct(id) = self.kind(ty) { Some(&mut self.structs[id.index()]) } else { None }
    }

    /// The members of a struct, and none for any other type.
    #[inline]
    pub fn members(&self, ty: Type) -> &[Member] {
        self.as_struct(ty).map_or(&[], |definition| &definition.members)
    }

    /// Whether the type is an interface block.
    pub fn is_block(&self, ty: Type) -> bool {
        self.as_struct(ty).is_some_and(|definition| definition.is_block)
    }

    /// The description, if the type is an array.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<Array> {
        if let TypeKind::Array(array) = self.entry(ty)?.0 { Some(array) } else { None }
    }

    /// The description, if the type is an image with or without a sampler.
    #[inline]
    pub fn as_image(&self, ty: Type) -> Option<Image> {
        if let TypeKind::Image(image) | TypeKind::SampledImage(image) = self.entry(ty)?.0 { Some(image) } else { None }
    }

    /// The type inside all levels of array.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some(array) = self.as_array(ty) {
            ty = array.element;
        }
        ty
    }

    /// How many levels of array a type has.
    #[inline]
    pub fn array_levels(&self, ty: Type) -> usize {
        std::iter::successors(self.as_array(ty), |array| self.as_array(array.element)).count()
    }

    /// The length of each level of array, outermost first. One that is not fixed counts as 0.
    pub fn lengths(&self, ty: Type) -> smallvec::SmallVec<[u32; 4]> {
        let levels = std::iter::successors(self.as_array(ty), |array| self.as_array(array.element));
        levels.map(|array| if let Length::Fixed(length) = array.length { length } else { 0 }).collect()
    }

    /// The same levels of array around another innermost type.
    pub fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some(array) = self.as_array(ty) else { return innermost };
        let element = self.with_innermost(array.element, innermost);
        self.array(Array { element, ..array })
    }

    /// How many components, columns, elements or members a composite has, if that is known.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Numeric if ty.is_matrix() => Some(ty.columns()),
            TypeKind::Numeric if ty.is_vector() => Some(ty.rows()),
            TypeKind::Array(Array { length: Length::Fixed(length), .. }) => Some(length),
            TypeKind::Struct(id) => Some(self.structs[id.index()].members.len() as u32),
            _ => None,
        }
    }

    /// The type of a composite's part. Only a struct looks at `index`.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        self.part_at(ty, || Some(index))
    }

    #[inline(always)]
    pub(super) fn part_at(&self, ty: Type, index: impl FnOnce() -> Option<u32>) -> Option<Type> {
        match self.entry(ty).map(|entry| &entry.0) {
            Some(TypeKind::Array(array)) => Some(array.element),
            Some(TypeKind::Struct(id)) => self.structs[id.index()].members.get(index()? as usize).map(|it| it.ty),
            _ if ty.is_vector() => Some(ty.component()),
            _ => ty.is_matrix().then(|| ty.column()),
        }
    }

    /// Whether two types differ at most in layout and decorations, as [`Op::CopyLogical`](super::Op) requires.
    pub fn match_logically(&self, a: Type, b: Type) -> bool {
        a == b
            || match (self.kind(a), self.kind(b)) {
                (TypeKind::Array(a), TypeKind::Array(b)) => {
                    a.length == b.length && self.match_logically(a.element, b.element)
                }
                (TypeKind::Struct(_), TypeKind::Struct(_)) => {
                    let (a, b) = (self.members(a), self.members(b));
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.match_logically(a.ty, b.ty))
                }
                _ => false,
            }
    }

    /// A type as messages show it.
    pub fn describe(&self, ty: Type) -> String {
        let scalar = ty.scalar().unwrap_or(Scalar::Bool);
        match self.kind(ty) {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Numeric if ty.is_matrix() => format!("{scalar}x{}x{}", ty.columns(), ty.rows()),
            TypeKind::Numeric if ty.is_vector() => format!("{scalar}x{}", ty.rows()),
            TypeKind::Numeric => scalar.to_string(),
            TypeKind::Array(array) => format!("array of {}", self.describe(array.element)),
            TypeKind::Struct(_) => "struct".to_owned(),
            TypeKind::Pointer(pointee, space) => format!("{space} pointer to {}", self.describe(pointee)),
            TypeKind::Image(image) => format!("{} image", image.dimension),
            TypeKind::Sampler => "sampler".to_owned(),
            TypeKind::SampledImage(image) => format!("{} sampled image", image.dimension),
        }
    }
}
