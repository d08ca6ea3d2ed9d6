//! Scalars, and the type handle, which spells out scalar, vector and matrix types in its own bits.

use super::{Handle, Space};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    BF16,
    E4M3,
    E5M2,
}

spelled!(Scalar {
    Bool = "bool", I8 = "i8", U8 = "u8", I16 = "i16", U16 = "u16", I32 = "i32", U32 = "u32", I64 = "i64", U64 = "u64",
    F16 = "f16", F32 = "f32", F64 = "f64", BF16 = "bf16", E4M3 = "e4m3", E5M2 = "e5m2",
});

impl Scalar {
    /// The integer with this many bits.
    pub const fn integer(bits: u32, signed: bool) -> Option<Self> {
        let unsigned = match bits {
            8 => Self::U8,
            16 => Self::U16,
            32 => Self::U32,
            64 => Self::U64,
            _ => return None,
        };
        Some(if signed { unsigned.signed() } else { unsigned })
    }

    /// Its width. A Boolean counts as 32 bits, as it does in buffers and specialization data.
    pub const fn bits(self) -> u32 {
        match self {
            Self::I8 | Self::U8 | Self::E4M3 | Self::E5M2 => 8,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 16,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    /// Its size in memory.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// Ones in all of its bits.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Whether it is a floating-point type.
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    /// Whether it is an integer of either signedness.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether it is an unsigned integer.
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// The signed form of an integer. Other scalars stay as they are.
    pub const fn signed(self) -> Self {
        if self.is_unsigned() { Self::ALL[self as usize - 1] } else { self }
    }

    /// The unsigned form of an integer. Other scalars stay as they are.
    pub const fn unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize + 1] } else { self }
    }

    /// Its name in GLSL, and how the names of its vectors, matrices and images start there.
    pub const fn glsl_spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::I8 => ("int8_t", "i8"),
            Self::U8 => ("uint8_t", "u8"),
            Self::I16 => ("int16_t", "i16"),
            Self::U16 => ("uint16_t", "u16"),
            Self::I32 => ("int", "i"),
            Self::U32 => ("uint", "u"),
            Self::I64 => ("int64_t", "i64"),
            Self::U64 => ("uint64_t", "u64"),
            Self::F16 => ("float16_t", "f16"),
            Self::F32 => ("float", ""),
            Self::F64 => ("double", "d"),
            Self::BF16 => ("bfloat16_t", "bf16"),
            Self::E4M3 => ("floate4m3_t", "fe4m3"),
            Self::E5M2 => ("floate5m2_t", "fe5m2"),
        }
    }

    /// The unsigned integer of the same width.
    pub const fn raw(self) -> Self {
        match self.bits() {
            8 => Self::U8,
            16 => Self::U16,
            32 => Self::U32,
            _ => Self::U64,
        }
    }
}

/// A set of scalars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScalarSet(u16);

impl ScalarSet {
    /// The 8-bit scalars.
    pub const BYTES: Self = Self::of(&[Scalar::I8, Scalar::U8, Scalar::E4M3, Scalar::E5M2]);
    /// The 16-bit scalars.
    pub const HALVES: Self = Self::of(&[Scalar::I16, Scalar::U16, Scalar::F16, Scalar::BF16]);

    /// The set of these.
    pub const fn of(scalars: &[Scalar]) -> Self {
        match scalars {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// The set of a numeric type's component, and the empty set for any other type.
    #[inline]
    pub const fn in_numeric(ty: Type) -> Self {
        Self(if ty.is_inline() { 1 << (ty.0 & 15) & !(1 << Type::VOID.0) } else { 0 })
    }

    /// Whether `scalar` is in the set.
    pub const fn contains(self, scalar: Scalar) -> bool {
        self.0 & (1 << scalar as u8) != 0
    }

    /// Whether the sets share a scalar.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The scalars in the set.
    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        let sets = std::iter::successors(Some(self.0), |set| Some(set & set.wrapping_sub(1)));
        sets.map_while(|set| Scalar::from_index(set.trailing_zeros()))
    }
}

impl std::ops::BitOrAssign for ScalarSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A type. Equal types have equal handles, except that each struct is distinct.
///
/// The first 256 handles need no table: four bits of scalar, two of rows and two of columns. These are the *numeric*
/// types, Booleans included. A pointer needs none either: it is its pointee's handle, with its space in the top four
/// bits, so it cannot be the key of a [`Table`](super::Table). [`Types`](super::Types) describes the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

#[expect(missing_docs, reason = "the names say it")]
impl Type {
    pub const VOID: Self = Self(15);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const U32: Self = Self::of(Scalar::U32);
    pub const F32: Self = Self::of(Scalar::F32);
}

impl Type {
    /// How many handles are taken before the first one in the table.
    pub(crate) const INLINE: usize = 256;

    pub(super) const fn in_table(index: usize) -> Self {
        Self((Self::INLINE + index) as u32)
    }

    const SPACE_SHIFT: u32 = 28;

    /// A pointer to this type. No pointer can point to another, so that gives a pointer to [`Self::VOID`].
    #[inline]
    pub const fn pointer(self, space: Space) -> Self {
        let pointee = if self.is_pointer() { Self::VOID } else { self };
        Self((space as u32 + 1) << Self::SPACE_SHIFT | pointee.0)
    }

    /// Whether it is a pointer.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 >> Self::SPACE_SHIFT != 0
    }

    /// The pointee and its space, if it is a pointer.
    #[inline]
    pub fn as_pointer(self) -> Option<(Self, Space)> {
        let space = Space::from_index((self.0 >> Self::SPACE_SHIFT).wrapping_sub(1))?;
        Some((self.pointee(), space))
    }

    /// What it points to, or [`Self::VOID`] if it is no pointer.
    #[inline]
    pub const fn pointee(self) -> Self {
        if self.is_pointer() { Self(self.0 & ((1 << Self::SPACE_SHIFT) - 1)) } else { Self::VOID }
    }

    /// Whether it is numeric or void, which has the bits of a scalar that does not exist.
    #[inline]
    const fn is_inline(self) -> bool {
        self.0 < Self::INLINE as u32
    }

    /// A scalar type.
    pub const fn of(scalar: Scalar) -> Self {
        Self(scalar as u32)
    }

    /// A vector of 2 to 4 components, or the scalar for 1.
    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// A matrix of 2 to 4 columns and rows.
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        Self(scalar as u32 | (rows.wrapping_sub(1) & 3) << 4 | (columns.wrapping_sub(1) & 3) << 6)
    }

    /// Whether it is a scalar, a vector or a matrix.
    #[inline]
    pub const fn is_numeric(self) -> bool {
        self.is_inline() && self.0 != Self::VOID.0
    }

    /// Whether it is a scalar.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.0 < Self::VOID.0
    }

    /// Whether it is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 >= 16 && self.0 < 64
    }

    /// Whether it is a scalar or a vector.
    #[inline]
    pub const fn is_scalar_or_vector(self) -> bool {
        self.0 < 64 && self.0 != Self::VOID.0
    }

    /// Whether it is a matrix.
    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.0 >= 64 && self.0 < Self::INLINE as u32
    }

    /// The component of a numeric type.
    #[inline]
    pub const fn scalar(self) -> Option<Scalar> {
        if self.is_inline() { Scalar::from_index(self.0 & 15) } else { None }
    }

    /// The components of a vector or the rows of a matrix, and 1 for anything else.
    #[inline]
    pub const fn rows(self) -> u32 {
        if self.is_inline() { (self.0 >> 4 & 3) + 1 } else { 1 }
    }

    /// The columns of a matrix, and 1 for anything else.
    #[inline]
    pub const fn columns(self) -> u32 {
        if self.is_inline() { (self.0 >> 6) + 1 } else { 1 }
    }

    /// The scalar type of a numeric type's components. Other types stay as they are, here and in the methods below.
    #[inline]
    pub const fn component(self) -> Self {
        if self.is_inline() { Self(self.0 & 15) } else { self }
    }

    /// The type of a matrix's columns.
    #[inline]
    pub const fn column(self) -> Self {
        if self.is_inline() { Self(self.0 & 63) } else { self }
    }

    /// The same shape with another component.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        if self.is_numeric() { Self(self.0 & !15 | scalar as u32) } else { self }
    }

    /// A vector of `size` of this type's components, or the scalar for 1.
    #[inline]
    pub const fn with_rows(self, size: u32) -> Self {
        match self.scalar() {
            Some(scalar) => Self::vector(scalar, size),
            None => self,
        }
    }

    /// The same shape with signed integers in place of unsigned ones.
    #[inline]
    pub fn signed(self) -> Self {
        self.scalar().map_or(self, |scalar| self.with_scalar(scalar.signed()))
    }

    /// The same shape with unsigned integers in place of signed ones.
    #[inline]
    pub fn unsigned(self) -> Self {
        self.scalar().map_or(self, |scalar| self.with_scalar(scalar.unsigned()))
    }

    /// Whether its components are floating-point numbers.
    #[inline]
    pub fn is_float(self) -> bool {
        self.scalar().is_some_and(Scalar::is_float)
    }

    /// Whether its components are integers.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.scalar().is_some_and(Scalar::is_integer)
    }

    /// Whether its components are signed integers.
    #[inline]
    pub fn is_signed(self) -> bool {
        self.scalar().is_some_and(Scalar::is_signed)
    }

    /// The width of its components, and 0 for a type that is not numeric.
    #[inline]
    pub fn bits(self) -> u32 {
        self.scalar().map_or(0, Scalar::bits)
    }
}

impl Handle for Type {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}
