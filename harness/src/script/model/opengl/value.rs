//! The values of uniforms and attributes.

/// The size of a scalar, vector or matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// More than 1 in a matrix.
    pub columns: u8,
    /// The components of a vector or column.
    pub rows: u8,
}

impl Shape {
    /// The number of components.
    pub fn components(self) -> usize {
        usize::from(self.columns * self.rows)
    }
}

/// A scalar, vector or matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// Its size.
    pub shape: Shape,
    /// Column by column, and all of one type.
    pub components: Vec<Component>,
}

/// One number of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Component {
    Float(f32),
    Int(i32),
    Uint(u32),
    Bool(bool),
    Double(f64),
    Int64(i64),
    Uint64(u64),
}

impl Component {
    /// What GLSL's `float()` makes of it.
    pub fn to_f32(self) -> f32 {
        match self {
            Self::Float(value) => value,
            Self::Int(value) => value as f32,
            Self::Uint(value) => value as f32,
            Self::Bool(value) => value.into(),
            Self::Double(value) => value as f32,
            Self::Int64(value) => value as f32,
            Self::Uint64(value) => value as f32,
        }
    }

    /// Its bits in memory.
    pub fn bits(self) -> u64 {
        match self {
            Self::Float(value) => value.to_bits().into(),
            Self::Int(value) => value.cast_unsigned().into(),
            Self::Uint(value) => value.into(),
            Self::Bool(value) => value.into(),
            Self::Double(value) => value.to_bits(),
            Self::Int64(value) => value.cast_unsigned(),
            Self::Uint64(value) => value,
        }
    }

    /// Its bytes in memory: four, or eight.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let is_wide = matches!(self, Self::Double(_) | Self::Int64(_) | Self::Uint64(_));
        self.bits().to_le_bytes().into_iter().take(if is_wide { 8 } else { 4 })
    }
}
