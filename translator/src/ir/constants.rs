//! Interned constants: equal constants of one type are one [`Value`].

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::{Block, Handle, Immediate, Module, Op, Scalar, Type, Value, Values};

impl Scalar {
    /// The bits of the nearest value to `number`. An 8-bit float is exact only for values that it can hold.
    #[inline]
    pub fn encode(self, number: f64) -> u64 {
        match self {
            Self::F32 => u64::from((number as f32).to_bits()),
            Self::F64 => number.to_bits(),
            _ if self.is_integer() => number as i64 as u64 & self.mask(),
            _ => self.encode_other(number),
        }
    }

    fn encode_other(self, number: f64) -> u64 {
        let half = u64::from(half::f16::from_f64(number).to_bits());
        match self {
            Self::F16 => half,
            Self::BF16 => u64::from(half::bf16::from_f64(number).to_bits()),
            Self::E5M2 => half >> 8,
            // Dividing by 2^8 turns a half's exponent bias of 15 into this format's 7.
            Self::E4M3 => half >> 8 & 0x80 | Self::F16.encode(number.abs() / 256.0) >> 7,
            _ => u64::from(number != 0.0),
        }
    }

    /// The number that `bits` stands for. A 64-bit integer may be rounded.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f64::from(f32::from_bits(bits as u32)),
            Self::F64 => f64::from_bits(bits),
            _ => self.decode_other(bits),
        }
    }

    fn decode_other(self, bits: u64) -> f64 {
        match self {
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => half::bf16::from_bits(bits as u16).to_f64(),
            Self::E5M2 => Self::F16.decode(bits << 8),
            Self::E4M3 if bits & 0x7f == 0x7f => f64::NAN,
            Self::E4M3 => Self::F16.decode((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256.0,
            _ if self.is_signed() => self.sign_extend(bits) as f64,
            _ => bits as f64,
        }
    }

    /// `bits` read as a signed integer of this width.
    #[inline]
    pub const fn sign_extend(self, bits: u64) -> i64 {
        (bits << (64 - self.bits())) as i64 >> (64 - self.bits())
    }
}

/// The operation adds nothing to this, since the type and the operands nearly decide it.
#[inline]
fn hash_constant(ty: Type, operands: &[Value], immediate: Immediate) -> u64 {
    let bits = if let Immediate::Bits(bits) = immediate { bits.into() } else { 0_u64 };
    let mut hasher = FxHasher::default();
    hasher.write_usize(ty.index());
    hasher.write_u64(bits);
    operands.iter().for_each(|operand| hasher.write_usize(operand.index()));
    hasher.finish()
}

impl Module {
    /// Every constant that the module has held, in no order.
    pub fn constants(&self) -> impl Iterator<Item = Value> {
        self.constants.iter().copied()
    }

    /// A constant that is no scalar with bits.
    fn intern_constant(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let hash = hash_constant(ty, operands, Immediate::None);
        let same = |&value: &Value| self[value].op == op && self[value].ty == ty && self.operands(value) == operands;
        match self.constants.find(hash, same) {
            Some(&value) => value,
            None => self.add_constant(hash, op, ty, operands, Immediate::None),
        }
    }

    /// `bits` must fit the type.
    fn intern_scalar(&mut self, ty: Type, bits: u64) -> Value {
        let immediate = Immediate::Bits(bits.into());
        let hash = hash_constant(ty, &[], immediate);
        match self.constants.find(hash, |&value| self[value].ty == ty && self.as_bits(value) == Some(bits)) {
            Some(&value) => value,
            None => self.add_constant(hash, Op::Constant, ty, &[], immediate),
        }
    }

    #[inline(never)]
    fn add_constant(&mut self, hash: u64, op: Op, ty: Type, operands: &[Value], immediate: Immediate) -> Value {
        let value = self.create(op, ty, operands, immediate);
        self.nodes[value.index()].1.block = Some(Block::MODULE);
        let mut constants = std::mem::take(&mut self.constants);
        constants.insert_unique(hash, value, |&value| {
            hash_constant(self[value].ty, self.operands(value), self[value].immediate)
        });
        self.constants = constants;
        value
    }

    /// A numeric constant with these bits in every component.
    #[inline]
    pub fn constant_bits(&mut self, ty: Type, bits: u64) -> Value {
        if ty.is_numeric() && !ty.is_scalar() {
            return self.splat_bits(ty, bits);
        }
        self.intern_scalar(ty, bits & ty.scalar().map_or(0, Scalar::mask))
    }

    fn splat_bits(&mut self, ty: Type, bits: u64) -> Value {
        let (part, count) = if ty.is_matrix() { (ty.column(), ty.columns()) } else { (ty.component(), ty.rows()) };
        let parts = [self.constant_bits(part, bits); 4];
        self.constant_composite(ty, &parts[..count as usize])
    }

    /// A numeric constant with the nearest value to `number` in every component.
    pub fn constant(&mut self, ty: Type, number: f64) -> Value {
        self.constant_bits(ty, ty.scalar().map_or(0, |scalar| scalar.encode(number)))
    }

    /// A `u32` constant.
    pub fn u32(&mut self, number: u32) -> Value {
        self.intern_scalar(Type::U32, number.into())
    }

    /// An `i32` constant.
    pub fn i32(&mut self, number: i32) -> Value {
        self.intern_scalar(Type::I32, number.cast_unsigned().into())
    }

    /// A Boolean constant.
    pub fn bool(&mut self, truth: bool) -> Value {
        self.constant_bits(Type::BOOL, truth.into())
    }

    /// A composite constant with one constant for each part.
    pub fn constant_composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.intern_constant(Op::ConstantComposite, ty, parts)
    }

    /// The constant that is zero throughout.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_numeric() { self.constant_bits(ty, 0) } else { self.intern_constant(Op::Null, ty, &[]) }
    }

    /// Any value of a type.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern_constant(Op::Undefined, ty, &[])
    }

    /// The bits of a scalar constant that specialization cannot change.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<u64> {
        if let Immediate::Bits(bits) = self[value].immediate { Some(bits.into()) } else { None }
    }

    /// An integer constant, if it fits in a `u32`.
    #[inline]
    pub fn as_index(&self, value: Value) -> Option<u32> {
        self.as_bits(value).filter(|_| self[value].ty.is_integer())?.try_into().ok()
    }

    /// The bits that every component of a scalar or vector constant has, if they are all equal.
    pub fn as_splat_bits(&self, value: Value) -> Option<u64> {
        match self.operands(value) {
            [first, rest @ ..] if self[value].op == Op::ConstantComposite && self[value].ty.is_vector() => {
                self.as_bits(*first).filter(|_| rest.iter().all(|part| part == first))
            }
            _ => self.as_bits(value),
        }
    }

    /// Whether a value is the constant that [`Self::zero`] gives.
    pub fn is_zero(&self, value: Value) -> bool {
        match self[value].op {
            Op::Null => true,
            Op::ConstantComposite => {
                self[value].ty.is_numeric() && self.operands(value).iter().all(|&part| self.is_zero(part))
            }
            _ => self.as_bits(value) == Some(0),
        }
    }

    /// The same bits as a constant of another type with as many components, if `value` is a plain constant.
    pub fn reinterpret_constant(&mut self, value: Value, ty: Type) -> Option<Value> {
        if self[value].ty.rows() != ty.rows() {
            return None;
        }
        match self[value].op {
            Op::Constant => self.as_bits(value).map(|bits| self.constant_bits(ty, bits)),
            Op::Undefined => Some(self.undefined(ty)),
            Op::ConstantComposite if self[value].ty.is_vector() => {
                let mut parts = Values::from_slice(self.operands(value));
                for part in &mut parts {
                    *part = self.reinterpret_constant(*part, ty.component())?;
                }
                Some(self.constant_composite(ty, &parts))
            }
            _ => None,
        }
    }
}
