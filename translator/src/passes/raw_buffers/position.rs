//! A part of a buffer, as a byte offset.

use crate::ir::{Builder, Flags, Immediate, MatrixLayout, Op, Operands, Scalar, Type, TypeKind, Value, Values};
use crate::passes::fold;

#[derive(Clone, Copy)]
pub(super) struct Position {
    /// What lies there.
    pub ty: Type,
    /// The indices into an array of buffers.
    pub descriptor: Operands,
    /// [`Flags::NON_UNIFORM`], if those indices are.
    pub flags: Flags,
    /// The memory model's operands of the access.
    pub access: Immediate,
    /// The part of the offset that is known.
    pub constant: u32,
    /// The rest of the offset, as a `u32` count of `alignment` bytes.
    pub variable: Option<Value>,
    /// The largest power of two that the rest is sure to be a multiple of.
    pub alignment: u32,
    is_inside_block: bool,
    /// The layout of the matrices in the member that holds it.
    matrix: Option<MatrixLayout>,
}

impl Position {
    pub fn of(b: &Builder, variable: Value, flags: Flags, access: Immediate) -> Self {
        Self {
            ty: b.pointee(variable),
            descriptor: Operands::default(),
            flags: flags & Flags::NON_UNIFORM,
            access,
            constant: 0,
            variable: None,
            alignment: 1 << 31,
            is_inside_block: false,
            matrix: None,
        }
    }

    pub fn part(&self, b: &mut Builder, index: Value) -> Self {
        let mut part = Self { ty: b.indexed(self.ty, index).unwrap_or(Type::VOID), ..*self };
        let stride = match (b.types.kind(self.ty), self.matrix) {
            (TypeKind::Array(_), _) if !self.is_inside_block => {
                let mut descriptor = Values::from_slice(b.pooled(self.descriptor));
                descriptor.push(index);
                part.descriptor = b.pool(&descriptor);
                return part;
            }
            (TypeKind::Array(array), _) => array.stride.unwrap_or(0),
            (TypeKind::Struct(_), _) => {
                let member = &b.types.members(self.ty)[b.as_index(index).unwrap_or(0) as usize];
                (part.is_inside_block, part.matrix) = (true, member.matrix);
                return part.after(member.offset.unwrap_or(0));
            }
            (_, Some(matrix)) if matrix.row_major != self.ty.is_matrix() => matrix.stride,
            _ => self.ty.bits() / 8,
        };
        if let Some(index) = b.as_index(index) {
            return part.after(index.wrapping_mul(stride));
        }
        let index = b.convert(index, Scalar::U32);
        part.alignment = self.alignment.min(1 << stride.trailing_zeros().min(31));
        let units = scaled(b, index, stride / part.alignment);
        part.variable = Some(self.variable.map_or(units, |before| {
            let before = scaled(b, before, self.alignment / part.alignment);
            b.apply(Op::IAdd, &[before, units])
        }));
        part
    }

    /// Whether it is a vector whose components lie side by side, at a known place within 16 bytes.
    pub fn is_within_vector(&self) -> bool {
        self.is_run() && self.ty.bits() == 32 && self.alignment >= 16 && self.constant % 16 / 4 + self.ty.rows() <= 4
    }

    /// How many words it has, if it is one or more numbers of 32 or 64 bits that lie side by side.
    pub fn words(&self) -> Option<u32> {
        let is_whole = (self.ty.is_scalar() || self.is_run()) && self.ty.component() != Type::BOOL;
        (is_whole && self.ty.bits() >= 32).then(|| self.ty.bits() / 32 * self.ty.rows())
    }

    /// The first two components of such a vector, and the others.
    pub fn halves(&self) -> [Self; 2] {
        let with_rows = |rows| Self { ty: self.ty.with_rows(rows), ..*self };
        [with_rows(2), with_rows(self.ty.rows() - 2).after(self.ty.bits() / 4)]
    }

    /// Whether it is a vector whose components are all the bytes of one word.
    pub fn fills_word(&self) -> bool {
        self.is_run() && self.ty.bits() * self.ty.rows() == 32 && self.alignment >= 4 && self.constant.is_multiple_of(4)
    }

    fn is_run(&self) -> bool {
        self.ty.is_vector() && self.matrix.is_none_or(|matrix| !matrix.row_major)
    }

    /// Where in its word it starts.
    pub fn first_bit(&self, b: &mut Builder) -> Value {
        let (byte, eight) = (self.remainder(b, 4, 1), b.u32(8));
        fold::apply(b, Op::IMul, &[byte, eight])
    }

    pub fn after(self, bytes: u32) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }

    /// The offset divided by `unit`, a power of two.
    pub fn quotient(&self, b: &mut Builder, unit: u32) -> Value {
        let Some(variable) = self.variable else { return b.u32(self.constant / unit) };
        let step = self.alignment.min(unit);
        let (steps, constant) = (scaled(b, variable, self.alignment / step), self.constant / step);
        let sum = if constant == 0 { steps } else { b.apply_number(Op::IAdd, steps, constant.into()) };
        if unit == step { sum } else { b.apply_number(Op::UDiv, sum, (unit / step).into()) }
    }

    /// Which `unit` of the surrounding `whole` it is in. Both are powers of two.
    pub fn remainder(&self, b: &mut Builder, whole: u32, unit: u32) -> Value {
        if self.alignment >= whole {
            return b.u32(self.constant % whole / unit);
        }
        let units = self.quotient(b, unit);
        b.apply_number(Op::UMod, units, (whole / unit).into())
    }
}

fn scaled(b: &mut Builder, value: Value, factor: u32) -> Value {
    if factor == 1 { value } else { b.apply_number(Op::IMul, value, factor.into()) }
}
