//! What each channel of a register holds, and how channels become one typed value.

use smallvec::SmallVec;

use super::Reader;
use crate::ir::{Op, Scalar, Type, Value};

/// The 32 bits of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    /// A constant of no type yet. A channel that nothing has written is zero.
    Bits(u32),
    /// A component of a value. A Boolean stands for all ones or zero, and 64-bit numbers are counted in halves.
    Part(Value, u8),
    /// A component of a read from [storage](super::storage), whose type its users decide.
    Read(u32, u8),
    /// A cell of a [join](super::joins).
    Joined(u32),
}

pub(super) type Lanes = [Lane; 4];

pub(super) const ZEROS: Lanes = [Lane::Bits(0); 4];
pub(super) const ONE: Lane = Lane::Bits(1.0_f32.to_bits());
pub(super) const XYZW: &[u8] = &[0, 1, 2, 3];
pub(super) const UVEC2: Type = Type::vector(Scalar::U32, 2);
pub(super) const VEC4: Type = Type::vector(Scalar::F32, 4);

/// A source after its swizzle.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub lanes: Lanes,
    pub negate: bool,
    pub absolute: bool,
}

impl Operand {
    pub fn is_modified(&self) -> bool {
        self.negate || self.absolute
    }

    pub fn pick(&self, channels: &[u8]) -> SmallVec<[Lane; 4]> {
        let picked = std::array::from_fn(|index| self.lanes[usize::from(channels.get(index).map_or(0, |it| it & 3))]);
        SmallVec::from_buf_and_len(picked, channels.len())
    }

    /// A channel's bits, if they are known.
    pub fn bits(&self, channel: u8) -> Option<u32> {
        match self.lanes[usize::from(channel)] {
            Lane::Bits(bits) if !self.is_modified() => Some(bits),
            _ => None,
        }
    }
}

impl From<Lanes> for Operand {
    fn from(lanes: Lanes) -> Self {
        Self { lanes, negate: false, absolute: false }
    }
}

/// Whether bits are a float of an everyday size, which few integers are.
pub(super) fn looks_like_float(bits: u32) -> bool {
    (1e-9..1e9).contains(&f32::from_bits(bits).abs())
}

impl Reader<'_> {
    /// The components of a value, with zeros after them. A scalar is in every channel.
    pub(super) fn lanes_of(&self, value: Value) -> Lanes {
        let rows = self.b.type_of(value).rows() as u8;
        [0, 1, 2, 3].map(|index| match rows {
            1 => Lane::Part(value, 0),
            _ if index < rows => Lane::Part(value, index),
            _ => Lane::Bits(0),
        })
    }

    /// The type that a lane was computed with.
    pub(super) fn natural(&self, lane: Lane) -> Option<Scalar> {
        match self.settled(lane) {
            Lane::Part(value, _) => self.b.type_of(value).scalar(),
            Lane::Joined(cell) => self.joins.cells[cell as usize].natural,
            Lane::Bits(_) | Lane::Read(..) => None,
        }
    }

    /// The 32-bit type that the first typed lane was computed with.
    pub(super) fn natural_number(&self, lanes: &[Lane]) -> Option<Scalar> {
        let scalar = lanes.iter().find_map(|&lane| self.natural(lane))?;
        Some(if scalar != Scalar::Bool && scalar.bits() == 32 { scalar } else { Scalar::U32 })
    }

    /// The integer type that needs no cast, for an operation that ignores signs.
    pub(super) fn integer_type(&self, lanes: &[Lane]) -> Scalar {
        if self.natural_number(lanes) == Some(Scalar::I32) { Scalar::I32 } else { Scalar::U32 }
    }

    /// Whether each lane is all ones or zero.
    pub(super) fn are_masks(&self, lanes: &[Lane]) -> bool {
        lanes.iter().all(|&lane| matches!(lane, Lane::Bits(0 | u32::MAX)) || self.natural(lane) == Some(Scalar::Bool))
    }

    /// Whether each lane is not zero.
    pub(super) fn truth(&mut self, lanes: &[Lane]) -> Value {
        if self.are_masks(lanes) {
            return self.gather(lanes, Scalar::Bool);
        }
        let integers = self.gather(lanes, self.integer_type(lanes));
        self.b.apply_number(Op::INotEqual, integers, 0.0)
    }

    /// Up to four lanes as a scalar or a vector of a 32-bit type, or of Booleans if they [are masks](Self::are_masks).
    pub(super) fn gather(&mut self, lanes: &[Lane], scalar: Scalar) -> Value {
        let (mut typed, count) = (ZEROS, lanes.len());
        for (index, &lane) in lanes.iter().enumerate() {
            if let Lane::Joined(cell) = self.settled(lane) {
                self.materialize(cell, lanes, scalar);
            }
            typed[index] = match self.settled(lane) {
                Lane::Read(read, component) => Lane::Part(self.view(read, scalar), component),
                lane => lane,
            };
        }
        let ty = Type::vector(scalar, count as u32);
        let (mut parts, mut start) = (SmallVec::<[Value; 4]>::new(), 0);
        let is_splat = typed[1..count].iter().all(|&lane| lane == typed[0]);
        let end = if is_splat { 1 } else { count };
        while start < end {
            let (mut components, mut length) = ([0; 4], 0);
            parts.push(match typed[start] {
                Lane::Part(value, first) => {
                    let is_wide = self.b.type_of(value).bits() == 64;
                    while let Some(&Lane::Part(next, component)) = typed[..end].get(start + length)
                        && next == value
                        && (!is_wide || component / 2 == first / 2)
                    {
                        components[length] = component;
                        length += 1;
                    }
                    self.cast(value, &mut components[..length], scalar)
                }
                Lane::Bits(bits) => {
                    self.b.constant_bits(ty.component(), if scalar == Scalar::Bool { bits & 1 } else { bits }.into())
                }
                Lane::Read(..) | Lane::Joined(_) => self.b.undefined(ty.component()),
            });
            start += length.max(1);
        }
        if is_splat { self.b.splat(parts[0], count as u32) } else { self.b.construct(ty, &parts) }
    }

    /// Some components of a value, as the same bits in another type.
    fn cast(&mut self, mut value: Value, components: &mut [u8], scalar: Scalar) -> Value {
        let b = &mut self.b;
        if b.type_of(value).bits() == 64 {
            let op = if b.type_of(value).is_float() { Op::UnpackDouble2x32 } else { Op::Bitcast };
            value = b.emit(op, UVEC2, &[value]);
            components.iter_mut().for_each(|component| *component %= 2);
        }
        value = b.swizzle(value, components);
        let ty = b.type_of(value).with_scalar(scalar);
        if b.type_of(value).component() == Type::BOOL && scalar != Scalar::Bool {
            let integers = if ty.is_integer() { ty } else { ty.with_scalar(Scalar::U32) };
            let (ones, zero) = (b.constant_bits(integers, u64::MAX), b.zero(integers));
            value = b.select(value, ones, zero);
        }
        b.bitcast(value, ty)
    }

    /// Two lanes as one 64-bit number.
    pub(super) fn gather_wide(&mut self, lanes: [Lane; 2], scalar: Scalar) -> Value {
        let ty = Type::of(scalar);
        if let [Lane::Joined(low), Lane::Joined(high)] = lanes.map(|lane| self.settled(lane)) {
            self.materialize_wide([low, high], scalar);
        }
        match lanes.map(|lane| self.settled(lane)) {
            [Lane::Bits(low), Lane::Bits(high)] => self.b.constant_bits(ty, u64::from(high) << 32 | u64::from(low)),
            [Lane::Part(low, 0), Lane::Part(high, 1)] if low == high && self.b.type_of(low).bits() == 64 => {
                self.b.bitcast(low, ty)
            }
            _ => {
                let halves = self.gather(&lanes, Scalar::U32);
                self.b.emit(if scalar == Scalar::F64 { Op::PackDouble2x32 } else { Op::Bitcast }, ty, &[halves])
            }
        }
    }

    /// Some channels of an operand in a 32-bit type, after its modifiers.
    pub(super) fn value(&mut self, operand: &Operand, channels: &[u8], scalar: Scalar) -> Value {
        let mut lanes = operand.pick(channels);
        if !operand.is_modified() {
            return self.gather(&lanes, scalar);
        } else if scalar == Scalar::F32 && lanes.iter().all(|lane| matches!(lane, Lane::Bits(_))) {
            for lane in &mut lanes {
                if let Lane::Bits(bits) = lane {
                    *bits = *bits & !(u32::from(operand.absolute) << 31) ^ u32::from(operand.negate) << 31;
                }
            }
            return self.gather(&lanes, scalar);
        }
        let value = self.gather(&lanes, scalar.signed());
        self.modify(operand, value, scalar)
    }

    /// Applies an operand's modifiers to a float or a signed integer, and gives the result the type `scalar`.
    pub(super) fn modify(&mut self, operand: &Operand, mut value: Value, scalar: Scalar) -> Value {
        let ops = if scalar.is_float() { [Op::FAbs, Op::FNegate] } else { [Op::SAbs, Op::SNegate] };
        for (op, _) in ops.into_iter().zip([operand.absolute, operand.negate]).filter(|&(_, is_set)| is_set) {
            value = self.b.apply(op, &[value]);
        }
        self.b.bitcast(value, self.b.type_of(value).with_scalar(scalar))
    }

    /// The lanes of an operand whose bits are only moved. Its modifiers take them as floats.
    pub(super) fn moved(&mut self, operand: &Operand, channels: &[u8]) -> Lanes {
        if !operand.is_modified() {
            return operand.lanes;
        }
        let value = self.value(operand, channels, Scalar::F32);
        self.spread(value, channels)
    }

    /// Puts the components of a value into `channels`, or a scalar into all.
    pub(super) fn spread(&self, value: Value, channels: &[u8]) -> Lanes {
        let mut lanes = [Lane::Part(value, 0); 4];
        if self.b.type_of(value).is_vector() {
            (0..).zip(channels).for_each(|(index, &channel)| lanes[usize::from(channel)] = Lane::Part(value, index));
        }
        lanes
    }
}
