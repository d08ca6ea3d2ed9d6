//! Sizes and alignments: those that a type's explicit layout states, and those that a packing rule would give it.

use super::{Length, MatrixLayout, Module, Op, Type, TypeKind};

/// A rule that places the members of a block (Vulkan specification, "Offset and Stride Assignment").
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Vectors align to two or four components, and arrays, matrices and structs to at least 16 bytes.
    Std140,
    /// The same without the rounding to 16 bytes.
    Std430,
    /// Everything aligns to its widest scalar.
    Scalar,
}

/// The space that a type takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Its size in bytes.
    pub size: u64,
    /// The number that its offset is a multiple of.
    pub alignment: u64,
}

impl Packing {
    /// The extent of a scalar or a vector.
    pub fn vector(self, ty: Type) -> Extent {
        let (bytes, rows) = (u64::from(ty.bits() / 8).max(1), u64::from(ty.rows()));
        Extent {
            size: bytes * rows,
            alignment: if self == Self::Scalar { bytes } else { bytes * rows.next_power_of_two() },
        }
    }

    /// The alignment of an array, a matrix or a struct whose parts have at most this alignment.
    pub fn aggregate_alignment(self, alignment: u64) -> u64 {
        if self == Self::Std140 { alignment.max(16) } else { alignment }
    }

    /// The stride between elements of this extent, and the extent of `count` of them.
    pub fn repeat(self, element: Extent, count: u32) -> (u64, Extent) {
        let alignment = self.aggregate_alignment(element.alignment);
        let stride = element.size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        let tail = if self == Self::Scalar { element.size } else { stride };
        let size = count.checked_sub(1).map_or(0, |rest| stride.saturating_mul(rest.into()).saturating_add(tail));
        (stride, Extent { size, alignment })
    }
}

/// The vectors that a matrix is stored as: their type and their number.
pub fn matrix_vectors(ty: Type, row_major: bool) -> (Type, u32) {
    if row_major { (ty.with_rows(ty.columns()), ty.rows()) } else { (ty.column(), ty.columns()) }
}

impl Module {
    /// The length of an array before specialization. It is unknown for a runtime array.
    pub fn default_length(&self, length: Length) -> Option<u32> {
        match length {
            Length::Fixed(length) => Some(length),
            Length::Specialized(value) if self[value].op == Op::SpecializationConstant => {
                self.as_index(self.operands(value)[0])
            }
            Length::Specialized(value) => self.as_index(self.defaults[value]?),
            Length::Runtime => None,
        }
    }

    /// How many innermost elements a type has before specialization. A runtime array has none.
    pub fn element_count(&self, ty: Type) -> u64 {
        let levels = std::iter::successors(self.types.as_array(ty), |array| self.types.as_array(array.element));
        levels.fold(1, |count, array| count.saturating_mul(self.default_length(array.length).unwrap_or(0).into()))
    }

    /// The extent of a type under `packing`, or nothing if its explicit layout is not the one that `packing` gives.
    ///
    /// `matrix` is the layout of the member that holds the type. A runtime array counts as empty. So does one that an
    /// expression sizes, since compilers disagree on its room.
    pub fn packed_extent(&self, ty: Type, matrix: Option<MatrixLayout>, packing: Packing) -> Option<Extent> {
        match self.types.kind(ty) {
            TypeKind::Numeric if ty.is_matrix() => {
                let matrix = matrix?;
                let (vector, count) = matrix_vectors(ty, matrix.row_major);
                let (stride, extent) = packing.repeat(packing.vector(vector), count);
                (stride == u64::from(matrix.stride)).then_some(extent)
            }
            TypeKind::Numeric => Some(packing.vector(ty)),
            TypeKind::Array(array) => {
                let element = self.packed_extent(array.element, matrix, packing)?;
                let length = match array.length {
                    Length::Specialized(value) if self[value].op != Op::SpecializationConstant => None,
                    length => self.default_length(length),
                };
                let (stride, extent) = packing.repeat(element, length.unwrap_or(0));
                (stride == u64::from(array.stride?)).then_some(extent)
            }
            TypeKind::Struct(_) => {
                let mut whole = Extent { size: 0, alignment: packing.aggregate_alignment(1) };
                for member in self.types.members(ty) {
                    let extent = self.packed_extent(member.ty, member.matrix, packing)?;
                    let offset = whole.size.checked_next_multiple_of(extent.alignment)?;
                    if offset != u64::from(member.offset?) {
                        return None;
                    }
                    whole = Extent {
                        size: offset.checked_add(extent.size)?,
                        alignment: whole.alignment.max(extent.alignment),
                    };
                }
                if packing != Packing::Scalar {
                    whole.size = whole.size.checked_next_multiple_of(whole.alignment)?;
                }
                Some(whole)
            }
            _ => None,
        }
    }

    /// The bytes from the start of an explicitly laid out type to the end of its last part, counting whole strides.
    ///
    /// A runtime array counts as empty.
    pub fn declared_size(&self, ty: Type, matrix: Option<MatrixLayout>) -> u64 {
        match (self.types.kind(ty), matrix) {
            (TypeKind::Numeric, Some(matrix)) if ty.is_matrix() => {
                u64::from(matrix.stride) * u64::from(matrix_vectors(ty, matrix.row_major).1)
            }
            (TypeKind::Numeric, _) => u64::from(ty.bits() / 8 * ty.rows() * ty.columns()),
            (TypeKind::Array(array), _) => {
                u64::from(array.stride.unwrap_or(0)) * u64::from(self.default_length(array.length).unwrap_or(0))
            }
            _ => (self.types.members(ty).iter())
                .map(|member| {
                    self.declared_size(member.ty, member.matrix).saturating_add(member.offset.unwrap_or(0).into())
                })
                .max()
                .unwrap_or(0),
        }
    }

    /// How many locations an input or output of this type takes.
    pub fn location_count(&self, ty: Type) -> u32 {
        match self.types.kind(ty) {
            TypeKind::Numeric => ty.columns() * if ty.bits() == 64 && ty.rows() > 2 { 2 } else { 1 },
            TypeKind::Array(array) => {
                self.location_count(array.element).saturating_mul(self.default_length(array.length).unwrap_or(1))
            }
            _ => {
                self.types.members(ty).iter().fold(0, |sum, member| sum.saturating_add(self.location_count(member.ty)))
            }
        }
    }
}
