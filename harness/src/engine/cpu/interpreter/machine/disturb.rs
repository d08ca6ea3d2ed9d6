//! What a [`DisturbedEngine`] changes in a run.

use std::ops::RangeInclusive;

use shaderproof_translator::ir::{BuiltIn, Op, Qualifiers, Scalar, Type};
use shaderproof_translator::passes::fold::{self, Numbers};
use smallvec::SmallVec;

use super::Running;
use crate::engine::EngineError;
use crate::engine::cpu::batch::each;
use crate::engine::cpu::contention::{Doubt, Location, Touch, Visitor};
use crate::engine::cpu::interpreter::code::{Action, CollectiveStep, ImageStep, Register, Registers, Step};
use crate::engine::cpu::interpreter::kernels::Signature;
use crate::engine::cpu::interpreter::precision::{is_medium, last_place};
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{
    Consequence, DisturbedEngine, ImageView, LANES, Level, Lookup, Row, Slot, UndefinedKind, Varying,
};
use crate::script::Stage;

/// The error of an interpolated input, as a share of its largest value nearby.
const INTERPOLATION: f64 = 1.0 / (1 << 19) as f64;
/// That of a filtered texel, which a device may compute in the texture's own precision.
const FILTERING: f64 = 1.0 / 1024.0;
/// That of a position in a texture, in texels. Vulkan asks for 4 bits there, and devices have 8.
const SUBTEXEL: f64 = 1.0 / 128.0;
/// That of a level of detail which comes from gradients, whose length may be approximated, and of one that is given.
const LEVELS: [f64; 2] = [0.625, 1.0 / 16.0];
/// That of the offset at which an input is interpolated, in pixels.
const SUBPIXEL: f64 = 1.0 / 16.0;
/// The largest number that `mediump` must hold.
const MEDIUM_RANGE: f64 = 16384.0;
/// What an undefined value leaves in an output if nothing is disturbed: an unlikely number in every type.
const GARBAGE: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// The sizes of a float type's normal numbers.
fn normal(scalar: Scalar) -> RangeInclusive<f64> {
    match scalar {
        Scalar::F16 => 2_f64.powi(-14)..=65504.0,
        Scalar::F64 => f64::MIN_POSITIVE..=f64::MAX,
        _ => f32::MIN_POSITIVE.into()..=f32::MAX.into(),
    }
}

impl<'a> Running<'_, 'a> {
    /// The engine, in any run but its first.
    fn erring(&self) -> Option<&'a DisturbedEngine> {
        self.resources.disturbance.filter(|engine| !engine.is_first_run())
    }

    fn key(&self, bits: u64) -> u64 {
        bits ^ u64::from(self.instruction).rotate_right(20)
    }

    fn is_relaxed(&self) -> bool {
        self.code.relaxed[self.instruction as usize]
    }

    /// A float that is off by `error`, one way or the other.
    fn nudged(&self, engine: &DisturbedEngine, scalar: Scalar, bits: u64, error: f64) -> u64 {
        let number = scalar.decode(bits);
        if error == 0.0 || !number.is_finite() {
            return bits;
        }
        engine.has_latitude.set(true);
        scalar.encode(number + error.max(number.abs() * last_place(scalar, false)) * engine.sign(self.key(bits)))
    }

    /// Gives each active lane of a register that is defined what `change` makes of the lane and its bits.
    fn change(&mut self, register: Register, change: impl Fn(&Self, usize, u64) -> u64) {
        let row = self.row(register);
        let (lanes, is_uniform) = (self.thread.active & !row.undefined, row.is_uniform);
        for lane in each(lanes).take(if is_uniform { 1 } else { LANES }) {
            let bits = change(self, lane, self.row(register).get(lane));
            let row = &mut self.thread.rows[register.index()];
            if is_uniform { row.fill(bits) } else { row.overwrite(lane, Ok(bits)) }
        }
    }

    /// Follows each step.
    pub(super) fn disturb(&mut self, engine: &DisturbedEngine, step: &Step) {
        if engine.is_first_run() {
            if engine.stage == self.code.stage
                && let Some(has_run) = &mut engine.executed.borrow_mut()[step.instruction as usize]
            {
                *has_run |= !matches!(step.action, Action::Control { .. });
            }
            return;
        }
        match &step.action {
            Action::Compute { operation, result, operands } => {
                self.change(*result, |this, lane, bits| {
                    this.computed(engine, &operation.signature, operands.map(|it| this.row(it).get(lane)), bits)
                });
            }
            Action::Whole { op, ty, result, operands } => self.disturb_whole(engine, *op, *ty, *result, operands),
            Action::Collective(step) => self.disturb_collective(engine, step),
            Action::Image(step) => self.disturb_image(engine, step),
            Action::Interpolate { result, .. } => self.change(*result, |this, _, bits| {
                this.nudged(engine, Scalar::F32, bits, INTERPOLATION * Scalar::F32.decode(bits).abs().max(1.0))
            }),
            Action::Clock { result } => self.change(*result, |_, _, _| engine.garbage(Scalar::U32)),
            _ => {}
        }
    }

    fn computed(&self, engine: &DisturbedEngine, signature: &Signature, operands: [u64; 4], bits: u64) -> u64 {
        let (scalar, is_relaxed) = (signature.to, self.is_relaxed());
        // A device may take a denormal for zero. A cast of a small integer's bits is one.
        let is_denormal = |(from, bits): (&Scalar, u64)| {
            from.is_float() && from.decode(bits) != 0.0 && from.decode(bits).abs() < *normal(*from).start()
        };
        let may_flush = scalar == Scalar::Bool || matches!(signature.op, Op::FSign | Op::Step | Op::Floor | Op::Ceil);
        if may_flush && signature.from.iter().zip(operands).any(is_denormal) {
            return engine.garbage(scalar);
        }
        if !scalar.is_float() {
            let fits =
                if scalar.is_signed() { i16::try_from(scalar.sign_extend(bits)).is_ok() } else { bits <= 0xffff };
            return if is_relaxed && scalar.bits() == 32 && !fits { engine.garbage(scalar) } else { bits };
        }
        let (result, least) = (scalar.decode(bits), if is_relaxed { Scalar::F16 } else { scalar });
        // A device need not keep infinities, NaNs or denormals.
        match result.abs() {
            size if size == 0.0 || normal(least).contains(&size) => {
                self.nudged(engine, scalar, bits, signature.error(operands, result, is_relaxed))
            }
            size if size < 1.0 => self.nudged(engine, scalar, bits, size),
            _ => engine.garbage(scalar),
        }
    }

    /// An operation that mixes components is as far off as its operands, were they rounded, would take it.
    fn disturb_whole(
        &mut self,
        engine: &DisturbedEngine,
        op: Op,
        ty: Type,
        result: Register,
        operands: &[(Type, Registers)],
    ) {
        let Some(scalar) = ty.scalar().filter(|_| !matches!(op, Op::Bitcast | Op::FaceForward)) else { return };
        let is_exact = matches!(op, Op::UnpackHalf2x16 | Op::PackDouble2x32 | Op::UnpackDouble2x32);
        let results = if is_exact { 0 } else { (ty.rows() * ty.columns()) as usize };
        for index in 0..results {
            self.change(result.plus(index), |this, lane, bits| {
                let numbers = |(ty, registers): &(Type, Registers)| {
                    let nudged = |bits| match ty.scalar().filter(|scalar| scalar.is_float()) {
                        Some(from) if op != Op::PackHalf2x16 || !is_medium(from.decode(bits)) => {
                            let place = last_place(from, this.is_relaxed() || op == Op::PackHalf2x16);
                            this.nudged(engine, from, bits, 2.0 * place * from.decode(bits).abs())
                        }
                        _ => bits,
                    };
                    Numbers::new(*ty, registers.iter().map(|&it| nudged(this.row(it).get(lane))).collect())
                };
                // A determinant's products may overflow though its result would not.
                if matches!(op, Op::MatrixInverse | Op::Determinant) && (this.is_relaxed() || scalar == Scalar::F16) {
                    let (ty, registers) = &operands[0];
                    let sizes = registers.iter().map(|&it| scalar.decode(this.row(it).get(lane)).abs());
                    if sizes.fold(0.0, f64::max).powi(ty.rows() as i32) > MEDIUM_RANGE {
                        return engine.garbage(scalar);
                    }
                }
                let whole = fold::whole(op, ty, &operands.iter().map(numbers).collect::<SmallVec<[_; 3]>>());
                let bits = whole.map_or(bits, |whole| whole[index] & scalar.mask());
                match scalar.is_float().then(|| scalar.decode(bits).abs()) {
                    Some(size) if size.is_finite() => {
                        this.nudged(engine, scalar, bits, 4.0 * last_place(scalar, this.is_relaxed()) * size)
                    }
                    Some(_) => engine.garbage(scalar),
                    None => bits,
                }
            });
        }
    }

    /// A derivative that need not be fine may be that of any pixel of its quad.
    fn disturb_collective(&mut self, engine: &DisturbedEngine, step: &CollectiveStep) {
        engine.has_latitude.set(true);
        if !matches!(step.operation.op, Op::DPdx | Op::DPdy | Op::Fwidth) && step.operation.finer().is_none() {
            return;
        }
        let other = engine.random(self.key(0)) as usize % 4;
        for row in &mut self.thread.rows[step.result.index()..][..step.count] {
            let before = row.clone();
            for lane in each(self.thread.active).filter(|lane| self.thread.active >> (lane ^ other) & 1 == 1) {
                row.overwrite(lane, before.value(lane ^ other));
            }
        }
    }

    /// The operation that [`Self::disturb_collective`] starts from.
    pub(super) fn collective_op(&self, step: &CollectiveStep) -> Op {
        self.erring().and(step.operation.finer()).unwrap_or(step.operation.op)
    }

    fn disturb_image(&mut self, engine: &DisturbedEngine, step: &ImageStep) {
        let is_filtered = step.op == Op::ImageSample || self.code.is_relaxed && step.op != Op::ImageWrite;
        for index in 0..if is_filtered && step.scalar.is_float() { step.count } else { 0 } {
            self.change(step.result.plus(index), |this, _, bits| {
                this.nudged(engine, step.scalar, bits, FILTERING * step.scalar.decode(bits).abs())
            });
        }
    }

    pub(super) fn disturbed_lookup(&self, view: &ImageView<'_>, mut lookup: Lookup) -> Lookup {
        let Some(engine) = self.erring() else { return lookup };
        engine.has_latitude.set(true);
        let texel = 1.0 / f64::from(view.size(0).map_or(1, |size| size[0]));
        let sign = |axis: usize| engine.sign(self.key(u64::from(lookup.coordinate[axis % 4].to_bits()) + axis as u64));
        let (signs, error) = (std::array::from_fn::<_, 6, _>(sign), (SUBTEXEL * texel) as f32);
        (0..4).for_each(|axis| lookup.coordinate[axis] += error * signs[axis] as f32);
        lookup.bias += (LEVELS[usize::from(matches!(lookup.level, Level::Explicit(_)))] * signs[4]) as f32;
        lookup.reference = lookup.reference.map(|depth| depth + (signs[5] / 16384.0) as f32);
        lookup
    }

    pub(super) fn disturbed_offset(&self, offset: f32) -> f32 {
        offset + self.erring().map_or(0.0, |engine| SUBPIXEL * engine.sign(self.key(offset.to_bits().into()))) as f32
    }

    /// Starts a batch.
    pub(super) fn disturb_inputs(&mut self, engine: &DisturbedEngine) {
        let code = self.code;
        if code.stage != Stage::Compute {
            engine.group.set(engine.group.get() + 1);
        }
        for (input, &(register, _)) in code.interface.inputs.iter().zip(&code.inputs) {
            let is_interpolated = match input.slot {
                _ if engine.is_first_run() => false,
                Slot::Location { .. } => code.stage == Stage::Fragment && !input.qualifiers.contains(Qualifiers::FLAT),
                Slot::BuiltIn(BuiltIn::FragCoord, axis) => axis >= 2,
                Slot::BuiltIn(built_in, _) => {
                    // The later runs have other subgroups.
                    if (BuiltIn::SubgroupSize as u32..=BuiltIn::SubgroupLtMask as u32).contains(&(built_in as u32)) {
                        engine.has_latitude.set(true);
                    }
                    built_in != BuiltIn::SamplePosition
                }
            };
            if let (true, true, &Varying { scalar, .. }) = (is_interpolated, input.scalar.is_float(), input) {
                let sizes = each(self.thread.active).flat_map(|lane| self.row(register).value(lane));
                let largest = sizes.map(|bits| scalar.decode(bits).abs()).fold(0.25, f64::max);
                let place = last_place(scalar, code.is_relaxed);
                self.change(register, |this, _, bits| {
                    this.nudged(engine, scalar, bits, INTERPOLATION * largest + place * scalar.decode(bits).abs())
                });
            }
        }
    }

    /// Ends a batch. An undefined output of a vertex shader matters only once a fragment shader reads it.
    pub(super) fn disturb_outputs(&mut self) -> Result<(), EngineError> {
        let mut rows = std::mem::take(&mut self.batch.outputs);
        for (row, &Varying { slot, scalar, .. }) in rows.iter_mut().zip(&self.code.interface.outputs) {
            let is_relaxed = self.code.is_relaxed && scalar.is_float() && matches!(slot, Slot::Location { .. });
            for lane in each(self.batch.lanes & !self.batch.helpers) {
                match (Row::value(row, lane), self.erring()) {
                    (Err(origin), _) if self.code.stage == Stage::Fragment => {
                        row.put(lane, Ok(self.spill(origin, scalar, false)?));
                    }
                    (Ok(bits), Some(engine)) if is_relaxed && !is_medium(scalar.decode(bits)) => {
                        let error = last_place(scalar, true) * scalar.decode(bits).abs();
                        row.put(lane, Ok(self.nudged(engine, scalar, bits, error)));
                    }
                    _ => {}
                }
            }
        }
        self.batch.outputs = rows;
        Ok(())
    }

    /// The error for an undefined value that reaches an output, or the garbage that takes its place if the engine or the
    /// case asks for that. An access out of bounds stays an error, since it may do harm on a device.
    #[cold]
    pub(super) fn spill(&self, origin: Origin, scalar: Scalar, is_in_step: bool) -> Result<u64, EngineError> {
        let report = || self.resources.report(origin, Consequence::Output, is_in_step.then(|| self.site()));
        if !self.resources.spills || origin.kind() == UndefinedKind::OutOfBounds {
            return Err(report());
        }
        let Some(engine) = self.resources.disturbance else { return Ok(GARBAGE & scalar.mask()) };
        if let first @ None = &mut *engine.undefined.borrow_mut()
            && let EngineError::Undefined(behaviour) = report()
        {
            *first = Some(*behaviour);
        }
        Ok(engine.garbage(scalar))
    }

    /// Notes whether what is written to a buffer is garbage, so that it stays undefined when it is read back.
    pub(super) fn note_spoiled(&self, address: u64, cause: Option<Origin>) {
        let Some(mut spoiled) = self.resources.disturbance.map(|engine| engine.spoiled.borrow_mut()) else { return };
        match cause {
            Some(origin) => spoiled.insert(address, origin),
            None => spoiled.remove(&address),
        };
    }

    pub(super) fn check_unspoiled(&self, address: u64) -> Result<(), Origin> {
        self.resources.disturbance.and_then(|engine| engine.spoiled.borrow().get(&address).copied()).map_or(Ok(()), Err)
    }

    /// Notes an access in the first run, and in a later one fails if so much as `doubt` depends on the order.
    pub(super) fn touch(&self, location: Location, touch: Touch, lane: usize, doubt: Doubt) -> Result<(), Origin> {
        let Some(engine) = self.resources.disturbance else { return Ok(()) };
        let mut contention = engine.contention.borrow_mut();
        if !engine.is_first_run() {
            let is_in_doubt = contention.doubt(location) >= Some(doubt);
            return if is_in_doubt { Err(self.origin(UndefinedKind::Race)) } else { Ok(()) };
        }
        if self.batch.helpers >> lane & 1 == 0 {
            let (group, invocation) = (engine.group.get(), (self.batch.index * LANES + lane) as u32);
            contention.note(location, touch, Visitor { group, invocation, barriers: self.thread.barriers });
        }
        Ok(())
    }
}
