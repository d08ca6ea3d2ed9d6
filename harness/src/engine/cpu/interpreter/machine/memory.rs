//! Loads, stores and atomic operations.

use shaderproof_translator::ir::{Op, Scalar};

use super::Running;
use super::shared::{Accessor, Use};
use crate::engine::EngineError;
use crate::engine::cpu::batch::{each, span};
use crate::engine::cpu::contention::{Doubt, Location, Touch};
use crate::engine::cpu::interpreter::code::{Atomic, AtomicTarget, DESCRIPTOR, Place, Region, Register};
use crate::engine::cpu::interpreter::kernels::Signature;
use crate::engine::cpu::resources::{read_bits, write_bits};
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{Bytes, Consequence, LANES, Mask, Resource, Row, UndefinedKind};

impl<'a> Running<'_, 'a> {
    /// Two rows, if they are not the same one.
    #[inline]
    fn pair(&mut self, to: Register, from: Register) -> Option<[&mut Row; 2]> {
        self.thread.rows.get_disjoint_mut([to.index(), from.index()]).ok()
    }

    #[inline]
    pub(super) fn copy(&mut self, to: Register, from: Register) {
        self.pair(to, from).into_iter().for_each(|[to, from]| to.copy(from));
    }

    pub(super) fn forget(&mut self, first: Register, count: usize) {
        let unwritten = Err(self.origin(UndefinedKind::Uninitialised).unread());
        self.thread.rows[first.index()..][..count].iter_mut().for_each(|row| row.fill_value(unwritten));
        self.thread.steps += count as u64;
    }

    #[inline]
    pub(super) fn read(&mut self, result: Register, variable: Register) {
        self.copy(result, variable);
        let (site, row) = (self.site(), &mut self.thread.rows[result.index()]);
        for lane in each(row.undefined & if row.is_uniform { 1 } else { self.thread.active }) {
            let value = Err(Origin(row.bits[lane]).read_at(site));
            if row.is_uniform { row.fill_value(value) } else { row.overwrite(lane, value) }
        }
    }

    #[inline]
    pub(super) fn assign(&mut self, variable: Register, value: Register, is_local: bool) {
        let (active, callers) = (self.thread.active, self.thread.calls.last().filter(|_| is_local).map(|call| call.1));
        let concerned = self.thread.live & callers.unwrap_or(u64::MAX);
        let Some([variable, value]) = self.pair(variable, value) else { return };
        if concerned & !active == 0 {
            return variable.copy(value);
        }
        variable.spread();
        value.broadcast();
        for lane in span(active) {
            let keep = (active >> lane & 1).wrapping_sub(1);
            variable.bits[lane] = variable.bits[lane] & keep | value.bits[lane] & !keep;
        }
        variable.undefined = variable.undefined & !active | value.undefined & active;
    }

    pub(super) fn accessor(&self, lane: usize) -> Accessor {
        let invocation = self.batch.index * LANES + lane;
        Accessor {
            invocation,
            subgroup_size: self.batch.subgroup_size,
            barriers: self.thread.barriers,
            site: self.site(),
        }
    }

    /// The bytes of a buffer from an address on.
    #[inline]
    fn rest(&self, address: u64) -> Bytes<'a> {
        match self.descriptors.get((address / DESCRIPTOR) as usize) {
            Some(Resource::Buffer(bytes)) => bytes.get((address % DESCRIPTOR) as usize..).unwrap_or_default(),
            _ => &[],
        }
    }

    /// The bytes of a scalar in a buffer. There are none outside it, if the case allows that.
    #[inline]
    fn bytes(&self, address: Result<u64, Origin>, scalar: Scalar) -> Result<Bytes<'a>, Origin> {
        let outside = || self.origin(UndefinedKind::OutOfBounds);
        match address.and_then(|address| self.rest(address).get(..scalar.bytes() as usize).ok_or_else(outside)) {
            Err(origin) if self.resources.is_robust && origin.kind() == UndefinedKind::OutOfBounds => Ok(&[]),
            bytes => bytes,
        }
    }

    /// The error for a write whose address is undefined.
    fn stray(&self, origin: Origin) -> EngineError {
        let is_own = origin.kind() == UndefinedKind::OutOfBounds;
        self.matters(origin, if is_own { Consequence::Itself } else { Consequence::Address })
    }

    #[inline]
    fn fetch(
        &mut self,
        (region, scalar): (Region, Scalar),
        address: Result<u64, Origin>,
        lane: usize,
        how: Use,
    ) -> Result<u64, Origin> {
        match region {
            Region::Registers => self.thread.rows[address? as usize].value(lane).map_err(|it| it.read_at(self.site())),
            Region::Descriptors => {
                let bytes = self.bytes(address, scalar)?;
                if let Some(address) = address.ok().filter(|&address| self.is_watched(address)) {
                    if how == Use::Read {
                        self.touch(Location::Buffer(address), Touch::Read, lane, Doubt::Reads)?;
                    }
                    self.check_unspoiled(address)?;
                }
                Ok(read_bits(bytes))
            }
            Region::SharedScalars => self.shared.read(address? as usize, self.accessor(lane), how),
            Region::SharedBytes => (0..scalar.bytes() as usize).try_fold(0, |bits, byte| {
                Ok(bits | self.shared.read(address? as usize + byte, self.accessor(lane), how)? << (8 * byte))
            }),
        }
    }

    #[inline]
    fn put(
        &mut self,
        (region, scalar): (Region, Scalar),
        address: Result<u64, Origin>,
        (lane, how): (usize, Use),
        value: Result<u64, Origin>,
    ) -> Result<(), EngineError> {
        if region == Region::Descriptors {
            let bytes = self.bytes(address, scalar).map_err(|origin| self.stray(origin))?;
            let mut value = value;
            if let Some(address) = address.ok().filter(|&address| self.is_watched(address)) {
                if how == Use::Write {
                    let touch = if value == Ok(read_bits(bytes)) { Touch::Rewrite } else { Touch::Write };
                    value = self.touch(Location::Buffer(address), touch, lane, Doubt::Contents).and(value);
                }
                self.note_spoiled(address, value.err());
            }
            write_bits(bytes, value.or_else(|origin| self.spill(origin, scalar, true))?);
            return Ok(());
        }
        if address.is_err() && self.batch.helpers >> lane & 1 == 1 {
            return Ok(());
        }
        let (address, accessor) = (address.map_err(|origin| self.stray(origin))? as usize, self.accessor(lane));
        let written = match region {
            Region::SharedScalars => self.shared.write(address, accessor, how, value),
            Region::SharedBytes => (0..scalar.bytes() as usize).try_for_each(|byte| {
                self.shared.write(address + byte, accessor, how, value.map(|bits| bits >> (8 * byte) & 0xff))
            }),
            _ => {
                self.thread.rows[address].put(lane, value);
                Ok(())
            }
        };
        written
            .map_err(|other| self.resources.report(self.origin(UndefinedKind::Race), Consequence::Itself, Some(other)))
    }

    #[inline]
    fn is_watched(&self, address: u64) -> bool {
        self.watched.get((address / DESCRIPTOR) as usize) == Some(&true)
    }

    /// The buffer that all of `lanes` address, if they agree and are defined.
    #[inline]
    fn common_buffer(&self, place: &Place, lanes: Mask) -> Option<Bytes<'a>> {
        let row = self.row(place.address);
        let first = row.get(each(lanes).next().filter(|_| place.region == Region::Descriptors)?) / DESCRIPTOR;
        let is_common = row.undefined & lanes == 0 && each(lanes).all(|lane| row.get(lane) / DESCRIPTOR == first);
        (is_common && !self.is_watched(first * DESCRIPTOR)).then(|| self.rest(first * DESCRIPTOR))
    }

    pub(super) fn load(&mut self, place: &Place, result: Register) {
        let (active, base) = (self.thread.active, self.row(place.address));
        let uniform =
            (base.is_uniform || active.is_power_of_two()).then(|| base.value(active.trailing_zeros() as usize));
        let is_watched =
            |base: &Result<u64, _>| place.region == Region::Descriptors && base.is_ok_and(|it| self.is_watched(it));
        let uniform = uniform.filter(|base| !is_watched(base));
        let buffer = if uniform.is_none() { self.common_buffer(place, active) } else { None };
        self.thread.steps += place.scalars.len() as u64;
        for (index, &(offset, scalar)) in place.scalars.iter().enumerate() {
            let (result, mut left) = (result.plus(index), active);
            match (place.region, uniform) {
                (Region::Registers, Some(Ok(base))) => self.read(result, Register((base + offset) as u32)),
                (Region::Descriptors, Some(base)) => {
                    let value = self.bytes(base.map(|base| base.wrapping_add(offset)), scalar).map(read_bits);
                    self.thread.rows[result.index()].fill_value(value);
                }
                _ => {
                    if let Some((buffer, [result, base])) = buffer.zip(self.pair(result, place.address)) {
                        let mut outside = 0;
                        result.fill_with(span(active).end, |lane| {
                            let bytes = within(buffer, base.bits[lane], offset, scalar);
                            outside |= u64::from(bytes.is_none()) << lane;
                            bytes.map_or(0, read_bits)
                        });
                        left &= outside;
                    }
                    for lane in each(left) {
                        let address = self.row(place.address).value(lane).map(|base| base.wrapping_add(offset));
                        let value = self.fetch((place.region, scalar), address, lane, Use::Read);
                        self.thread.rows[result.index()].put(lane, value);
                    }
                }
            }
        }
    }

    pub(super) fn store(&mut self, place: &Place, values: &[Register]) -> Result<(), EngineError> {
        let lanes = if place.region == Region::Registers { self.thread.active } else { self.writers() };
        let (base, buffer) = (self.row(place.address), self.common_buffer(place, lanes));
        let uniform = base.value(0).ok().filter(|_| base.is_uniform);
        self.thread.steps += values.len() as u64;
        for (&(offset, scalar), &value) in place.scalars.iter().zip(values) {
            if let (Region::Registers, Some(base)) = (place.region, uniform) {
                self.assign(Register((base + offset) as u32), value, false);
                continue;
            }
            let (base, row, mut left) = (self.row(place.address), self.row(value), lanes);
            if let Some(buffer) = buffer {
                for lane in each(lanes & !row.undefined) {
                    let Some(bytes) = within(buffer, base.get(lane), offset, scalar) else { continue };
                    write_bits(bytes, row.get(lane));
                    left &= !(1 << lane);
                }
            }
            for lane in each(left) {
                let address = self.row(place.address).value(lane).map(|base| base.wrapping_add(offset));
                self.put((place.region, scalar), address, (lane, Use::Write), self.row(value).value(lane))?;
            }
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, result: Register, address: Register, stride: u64) {
        self.map_lanes([address].into_iter(), true, (result, 1), |this, lane| {
            Ok([this.rest(this.row(address).get(lane)).len() as u64 / stride])
        });
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic) -> Result<(), EngineError> {
        let (scalar, reads) = (atomic.scalar, atomic.op != Op::AtomicStore);
        for lane in each(self.thread.active) {
            let writes = atomic.op != Op::AtomicLoad && self.writers() >> lane & 1 == 1;
            let operands = atomic.operands.map(|operand| self.row(operand).value(lane));
            let in_order = |doubt| match self.resources.disturbance {
                Some(engine) => {
                    let location = match atomic.target {
                        AtomicTarget::Memory(Region::Descriptors, address) => {
                            Location::Buffer(self.row(address).get(lane))
                        }
                        AtomicTarget::Memory(_, address) => {
                            Location::Workgroup(engine.group.get(), self.row(address).get(lane))
                        }
                        AtomicTarget::Texel(registers) => self.location_of(registers, lane),
                    };
                    self.touch(location, Touch::Atomic(atomic.op), lane, doubt)
                }
                None => Ok(()),
            };
            let [result, contents] = [Doubt::AtomicResults, Doubt::Contents].map(in_order);
            let updated = |atomic, old, operands| contents.and(updated(atomic, old, operands));
            let old = match atomic.target {
                AtomicTarget::Memory(region, address) => {
                    let address = self.row(address).value(lane);
                    let old = self.fetch((region, scalar), address, lane, Use::AtomicRead);
                    if writes {
                        self.put((region, scalar), address, (lane, Use::AtomicWrite), updated(atomic, old, operands))?;
                    }
                    old
                }
                AtomicTarget::Texel(registers) => {
                    let bytes =
                        self.texel(registers, lane).map_err(|origin| self.matters(origin, Consequence::Address))?;
                    // A write outside an image has no effect.
                    let old = bytes.map(read_bits).ok_or(self.origin(UndefinedKind::OutOfBounds));
                    if let Some(bytes) = bytes.filter(|_| writes) {
                        write_bits(bytes, updated(atomic, old, operands).or_else(|it| self.spill(it, scalar, true))?);
                    }
                    old.map(|bits| bits & scalar.mask())
                }
            };
            self.shared.atomic(self.accessor(lane), atomic.semantics, [reads, writes]);
            self.thread.rows[atomic.result.index()].overwrite(lane, result.and(old));
        }
        Ok(())
    }
}

/// The bytes of a scalar at `offset` from an address in `buffer`.
#[inline]
fn within(buffer: Bytes<'_>, address: u64, offset: u64, scalar: Scalar) -> Option<Bytes<'_>> {
    buffer.get((address % DESCRIPTOR).saturating_add(offset) as usize..)?.get(..scalar.bytes() as usize)
}

/// What an atomic operation leaves in memory.
fn updated(
    atomic: &Atomic,
    old: Result<u64, Origin>,
    [value, comparand]: [Result<u64, Origin>; 2],
) -> Result<u64, Origin> {
    let op = match atomic.op {
        Op::AtomicCompareExchange if old? != comparand? => return old,
        Op::AtomicIAdd => Op::IAdd,
        Op::AtomicISub => Op::ISub,
        Op::AtomicSMin => Op::SMin,
        Op::AtomicUMin => Op::UMin,
        Op::AtomicSMax => Op::SMax,
        Op::AtomicUMax => Op::UMax,
        Op::AtomicAnd => Op::BitwiseAnd,
        Op::AtomicOr => Op::BitwiseOr,
        Op::AtomicXor => Op::BitwiseXor,
        Op::AtomicFAdd => Op::FAdd,
        Op::AtomicFMin => Op::NMin,
        Op::AtomicFMax => Op::NMax,
        _ => return value,
    };
    let signature = Signature::same(op, atomic.scalar);
    match signature.absorbing().filter(|&bits| value == Ok(bits)) {
        Some(bits) => Ok(bits),
        None => Ok(signature.evaluate([old?, value?, 0, 0]).unwrap_or(0)),
    }
}
