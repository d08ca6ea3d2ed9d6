//! The steps on images.

use shaderproof_translator::ir::Op;

use super::Running;
use crate::engine::EngineError;
use crate::engine::cpu::batch::each;
use crate::engine::cpu::contention::{Doubt, Location, Touch};
use crate::engine::cpu::interpreter::code::{DESCRIPTOR, ImageOperands, ImageStep, Register};
use crate::engine::cpu::texel::{self, float, float_bits};
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{Bytes, Consequence, Gathered, ImageView, Level, Lookup, Resource, UndefinedKind, Vector};
use crate::script::Sampler;

impl<'r, 'a> Running<'r, 'a> {
    fn resource(&self, register: Register, lane: usize) -> Result<Option<&'r Resource<'a>>, Origin> {
        Ok(self.descriptors.get((self.row(register).value(lane)? / DESCRIPTOR) as usize))
    }

    fn view(&self, register: Register, lane: usize) -> Result<&'r ImageView<'a>, Origin> {
        match self.resource(register, lane)? {
            Some(Resource::Image(view, _)) => Ok(view),
            _ => Err(self.origin(UndefinedKind::OutOfBounds)),
        }
    }

    fn sampler(&self, register: Register, lane: usize) -> Result<&'a Sampler, Origin> {
        match self.resource(register, lane)? {
            Some(Resource::Sampler(sampler) | Resource::Image(_, Some(sampler))) => Ok(sampler),
            _ => Err(self.origin(UndefinedKind::Uninitialised)),
        }
    }

    fn integer(&self, register: Register, lane: usize) -> i32 {
        self.row(register).get(lane) as i32
    }

    /// The memory of the texel that an atomic operation names, if that is inside its image.
    pub(super) fn texel(&self, registers: [Register; 5], lane: usize) -> Result<Option<Bytes<'a>>, Origin> {
        registers.iter().try_for_each(|&register| self.row(register).value(lane).map(drop))?;
        let [_, x, y, z, sample] = registers.map(|register| self.integer(register, lane));
        Ok(self.view(registers[0], lane)?.texel([x, y, z], 0, sample))
    }

    /// Which texel that is.
    pub(super) fn location_of(&self, registers: [Register; 5], lane: usize) -> Location {
        let [_, x, y, z, sample] = registers.map(|register| self.integer(register, lane));
        Location::Texel(self.row(registers[0]).get(lane), [x, y, z], sample)
    }

    fn location(&self, operands: &ImageOperands, lane: usize) -> Location {
        let image = self.row(operands.image).get(lane);
        Location::Texel(image, self.address(operands, lane), self.integer(operands.sample, lane))
    }

    fn address(&self, operands: &ImageOperands, lane: usize) -> [i32; 3] {
        let moved = |axis: usize| {
            self.integer(operands.coordinate[axis], lane).wrapping_add(self.integer(operands.offset[axis], lane))
        };
        [moved(0), moved(1), moved(2)]
    }

    pub(super) fn image(&mut self, step: &ImageStep) -> Result<(), EngineError> {
        if step.op == Op::ImageWrite {
            return each(self.writers()).try_for_each(|lane| self.write_texel(step, lane));
        }
        let mut gradients = step.operands.gradients.iter().flatten().flatten();
        let others_agree = gradients.all(|&register| self.row(register).is_uniform)
            && (step.op != Op::ImageRead || self.resources.disturbance.is_none());
        self.map_lanes(step.needed.iter().copied(), others_agree, (step.result, step.count), |this, lane| {
            this.image_result(step, lane).map(|texel| texel.map(|bits| texel::narrow(bits, step.scalar)))
        });
        Ok(())
    }

    fn write_texel(&self, step: &ImageStep, lane: usize) -> Result<(), EngineError> {
        let operands = &step.operands;
        let known = step.needed.iter().try_for_each(|&register| self.row(register).value(lane).map(drop));
        let view = known.and(self.view(operands.image, lane)).map_err(|it| self.matters(it, Consequence::Address))?;
        let mut value = [0; 4];
        for (_, component) in view.codec.fields() {
            let bits = self.row(operands.texel[component]).value(lane);
            value[component] = texel::widen(bits.or_else(|it| self.spill(it, step.scalar, true))?, step.scalar);
        }
        let (address, sample) = (self.address(operands, lane), self.integer(operands.sample, lane));
        let before = self.resources.disturbance.and_then(|_| view.read(address, 0, sample));
        // A write outside an image has no effect.
        view.write(address, sample, value);
        if before.is_some() {
            let touch = if before == view.read(address, 0, sample) { Touch::Rewrite } else { Touch::Write };
            if let Err(race) = self.touch(self.location(operands, lane), touch, lane, Doubt::Contents) {
                view.write(address, sample, [texel::widen(self.spill(race, step.scalar, true)?, step.scalar); 4]);
            }
        }
        Ok(())
    }

    fn image_result(&self, ImageStep { op, operands, .. }: &ImageStep, lane: usize) -> Result<Vector, Origin> {
        let (view, outside) = (self.view(operands.image, lane)?, self.origin(UndefinedKind::OutOfBounds));
        let integer = |register| self.integer(register, lane);
        match op {
            Op::ImageQueryLevels => Ok([view.levels().into(); 4]),
            Op::ImageQuerySamples => Ok([view.samples().into(); 4]),
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                view.size(integer(operands.lod)).map(|[x, y, z]| [x, y, z, 0].map(u64::from)).ok_or(outside)
            }
            Op::ImageFetch | Op::ImageRead => {
                if *op == Op::ImageRead {
                    self.touch(self.location(operands, lane), Touch::Read, lane, Doubt::Reads)?;
                }
                let texel = view.read(self.address(operands, lane), integer(operands.lod), integer(operands.sample));
                texel.or((self.resources.is_robust && view.is_texel_buffer).then_some([0; 4])).ok_or(outside)
            }
            _ => self.filtered(*op, operands, view, lane),
        }
    }

    fn filtered(&self, op: Op, operands: &ImageOperands, view: &ImageView<'_>, lane: usize) -> Result<Vector, Origin> {
        let (number, integer) =
            (|register| float(self.row(register).get(lane)), |register| self.integer(register, lane));
        let sampler = self.sampler(operands.sampler, lane)?;
        let level_matters = op == Op::ImageQueryLod || view.levels() > 1 || sampler.min_filter != sampler.mag_filter;
        let level = match operands.gradients.filter(|_| level_matters) {
            None => Level::Explicit(number(operands.lod)),
            Some(gradients) => {
                gradients.as_flattened().iter().try_for_each(|&register| self.row(register).value(lane).map(drop))?;
                Level::Gradient(gradients.map(|gradient| gradient.map(number)))
            }
        };
        let lookup = Lookup {
            coordinate: operands.coordinate.map(number),
            level,
            bias: number(operands.bias),
            minimum_lod: operands.minimum_lod.map(number),
            offset: operands.offset.map(integer),
            reference: operands.reference.map(number),
        };
        // A device's limits decide how far an offset may reach.
        if self.resources.disturbance.is_some() && lookup.offset.iter().any(|offset| !(-32..32).contains(offset)) {
            return Err(self.origin(UndefinedKind::OutOfDomain));
        }
        let lookup = self.disturbed_lookup(view, lookup);
        Ok(match op {
            Op::ImageGather => {
                let offsets = operands.offsets.map(|offsets| offsets.map(|offset| offset.map(integer)));
                view.gather(sampler, &lookup, &Gathered { component: integer(operands.component) as usize, offsets })
            }
            Op::ImageQueryLod => {
                let [level, lod] = view.query_lod(sampler, &lookup).map(|it| float_bits(it.into()));
                [level, lod, 0, 0]
            }
            _ => view.sample(sampler, &lookup),
        })
    }
}
