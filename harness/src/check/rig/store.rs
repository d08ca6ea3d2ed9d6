//! A buffer or an image of the case, as a list of the numbers in it.

use shaderproof_translator::ir;

use crate::format::{Field, Format, Numeric, Scalar};
use crate::script::ImageShape;

/// How a store is declared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::check) enum Form {
    /// A buffer of blocks.
    Words,
    /// A buffer of texels or attributes.
    Texels(Format),
    /// An image whose texels the script lists. It is a texture if no round changes it.
    Image(Format, ImageShape),
    /// An image that a pipeline draws to.
    Attachment(Format, ImageShape),
}

/// Where a number's first value comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::check) enum Fill {
    /// The round's style.
    Any,
    /// The same, for a shader that reads it as this narrower type.
    Narrow(Scalar),
    /// The same, but large enough to keep a matrix far from singular.
    Diagonal,
    /// A float that is to become an integer.
    Integer { is_signed: bool },
    /// A float near the one that is this many cells earlier.
    Near(usize),
    /// The number that is this many cells earlier.
    Same(usize),
    /// For each [`Extent`](super::Extent).
    Fixed([f64; 2]),
    /// The same for an x or a y in clip space. With one invocation, it is at the next of so many pixels in each attempt.
    Roaming { numbers: [f64; 2], pixels: usize },
    /// This point, in periods, of a wave that each channel of each image has of its own.
    Wave { channel: usize, phase: f64 },
    /// The bits of a packed texel, in which a small float is finite.
    Packed,
}

/// One number.
#[derive(Clone, Debug)]
pub(in crate::check) struct Cell {
    pub offset: usize,
    pub scalar: Scalar,
    pub fill: Fill,
    /// What the shader calls the vector or the texel that it is in, if the shader may write it.
    pub label: Option<std::rc::Rc<str>>,
    /// The cells that one output of the shader goes to, in different pixels, have the same.
    pub series: usize,
}

impl Cell {
    pub fn new(offset: usize, scalar: Scalar, fill: Fill) -> Self {
        Self { offset, scalar, fill, label: None, series: offset }
    }

    fn field(&self) -> Field {
        Field { scalar: self.scalar, bit_offset: 0, channel: None }
    }

    pub fn load(&self, bytes: &[u8]) -> u64 {
        self.field().load(&bytes[self.offset..])
    }

    pub fn store(&self, bytes: &mut [u8], bits: u64) {
        self.field().store(&mut bytes[self.offset..], bits);
    }
}

#[derive(Clone, Debug)]
pub(in crate::check) struct Store {
    pub name: String,
    pub form: Form,
    /// In bytes.
    pub size: usize,
    pub cells: Vec<Cell>,
    /// Whether each round gives it contents of its own.
    pub varies: bool,
}

impl Store {
    pub fn is_output(&self) -> bool {
        self.cells.iter().any(|cell| cell.label.is_some())
    }

    /// The type in which the script lists its contents.
    pub fn listed_scalar(&self) -> Scalar {
        let first = self.cells.first().map(|cell| cell.scalar);
        let is_listable = |scalar: &Scalar| self.form != Form::Words || scalar.bits >= 32;
        let common = first.filter(|first| is_listable(first) && self.cells.iter().all(|cell| cell.scalar == *first));
        common.unwrap_or(Scalar { numeric: Numeric::Uint, bits: 32 })
    }
}

/// How a shader's scalar lies in memory, unless it is a float that AmberScript has no type for.
pub(super) fn stored(scalar: ir::Scalar) -> Option<Scalar> {
    let numeric = match scalar {
        ir::Scalar::F16 | ir::Scalar::F32 | ir::Scalar::F64 => Numeric::Sfloat,
        _ if scalar.is_float() => return None,
        _ if scalar.is_signed() => Numeric::Sint,
        _ => Numeric::Uint,
    };
    Some(Scalar { numeric, bits: scalar.bits() as u8 })
}

/// The same, but no narrower than 32 bits, as texels and attributes are.
pub(super) fn widened(scalar: ir::Scalar) -> Scalar {
    let numeric = stored(scalar).map_or(Numeric::Sfloat, |stored| stored.numeric);
    Scalar { numeric, bits: scalar.bits().max(32) as u8 }
}

pub(super) const FLOAT: Scalar = Scalar { numeric: Numeric::Sfloat, bits: 32 };
