//! The steps that compute results from registers. An undefined operand makes the result undefined for the same cause.

use shaderproof_translator::ir::{Op, Scalar, Type};
use shaderproof_translator::passes::fold::{self, Numbers};
use smallvec::SmallVec;

use super::Running;
use crate::engine::cpu::batch::{each, span};
use crate::engine::cpu::interpreter::code::{CollectiveStep, Register, Registers};
use crate::engine::cpu::interpreter::kernels::Operation;
use crate::engine::cpu::texel::float;
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{At, Collective, Row, UndefinedKind};

impl Running<'_, '_> {
    #[inline]
    pub(super) fn compute(&mut self, operation: &Operation, result: Register, [a, b, c, d]: [Register; 4]) {
        let (active, site, signature) = (self.thread.active, self.site(), &operation.signature);
        let (rows, rest) = self.thread.rows.split_at_mut(result.index());
        let (result, a, b, c, d) = (&mut rest[0], a.index(), b.index(), c.index(), d.index());
        let undefined = (rows[a].undefined | rows[b].undefined | rows[c].undefined | rows[d].undefined) & active;
        let is_uniform = rows[a].is_uniform & rows[b].is_uniform & rows[c].is_uniform & rows[d].is_uniform;
        let first = active.trailing_zeros() as usize;
        let is_single = is_uniform || active.is_power_of_two();
        if is_single {
            let [x, y, z, w] = [rows[a].get(first), rows[b].get(first), rows[c].get(first), rows[d].get(first)];
            result.fill(0);
            (operation.kernel)(signature, &mut result.bits[..1], [&[x], &[y], &[z], &[w]]);
        } else {
            let lanes = span(active);
            [a, b, c, d].into_iter().for_each(|operand| rows[operand].broadcast());
            let operands =
                [&rows[a].bits[first..], &rows[b].bits[first..], &rows[c].bits[first..], &rows[d].bits[first..]];
            (operation.kernel)(signature, &mut result.bits[lanes], operands);
            (result.is_uniform, result.undefined) = (false, 0);
        }
        let suspect = if operation.is_hazardous { active } else { undefined };
        for lane in each(if is_single { suspect & 1 << first } else { suspect }) {
            let operands = [&rows[a], &rows[b], &rows[c], &rows[d]];
            let value = if undefined >> lane & 1 == 1 {
                let absorbing =
                    signature.absorbing().filter(|&it| operands[..2].iter().any(|row| row.value(lane) == Ok(it)));
                absorbing.map_or_else(|| operands.iter().try_fold(0, |_, row| row.value(lane)), Ok)
            } else if let Some(kind) =
                signature.hazard([rows[a].get(lane), rows[b].get(lane), rows[c].get(lane), rows[d].get(lane)])
            {
                Err(Origin::new(kind, site))
            } else {
                continue;
            };
            if is_single { result.fill_value(value) } else { result.overwrite(lane, value) }
        }
    }

    pub(super) fn select(&mut self, result: Register, [condition, yes, no]: [Register; 3]) {
        let active = self.thread.active;
        let (rows, rest) = self.thread.rows.split_at_mut(result.index());
        let (result, condition, yes, no) =
            (&mut rest[0], &rows[condition.index()], &rows[yes.index()], &rows[no.index()]);
        let chosen = |lane: usize| condition.value(lane).map(|truth| if truth == 0 { no } else { yes });
        if condition.is_uniform {
            result.copy(chosen(0).unwrap_or(condition));
        } else {
            result.fill_with(
                span(active).end,
                |lane| if condition.bits[lane] == 0 { no.get(lane) } else { yes.get(lane) },
            );
            for lane in each(active & (condition.undefined | yes.undefined | no.undefined)) {
                result.put(lane, chosen(lane).and_then(|row| row.value(lane)));
            }
        }
    }

    pub(super) fn whole(&mut self, op: Op, ty: Type, result: Register, operands: &[(Type, Registers)]) {
        let registers = operands.iter().flat_map(|operand| operand.1.iter().copied());
        self.map_lanes(registers, true, (result, (ty.rows() * ty.columns()) as usize), |this, lane| {
            let numbers = |(ty, registers): &(Type, Registers)| {
                Numbers::new(*ty, registers.iter().map(|&register| this.row(register).get(lane)).collect())
            };
            let mut bits =
                fold::whole(op, ty, &operands.iter().map(numbers).collect::<SmallVec<[_; 3]>>()).unwrap_or_default();
            bits.iter_mut().for_each(|bits| *bits &= ty.scalar().map_or(0, Scalar::mask));
            Ok(bits)
        });
    }

    pub(super) fn index(
        &mut self,
        result: Register,
        [base, index, length]: [Register; 3],
        scalar: Scalar,
        stride: u64,
    ) {
        let (active, outside) = (self.thread.active, self.origin(UndefinedKind::OutOfBounds));
        let (rows, rest) = self.thread.rows.split_at_mut(result.index());
        let (result, base, index) = (&mut rest[0], &rows[base.index()], &rows[index.index()]);
        // A negative index is no less than the top bit.
        let length =
            rows[length.index()].get(0).min(if scalar.is_signed() { 1 << (scalar.bits() - 1) } else { u64::MAX });
        let address = |lane: usize| {
            let (base, index) = (base.value(lane)?, index.value(lane)?);
            if index < length { Ok(base + index * stride) } else { Err(outside) }
        };
        if active.is_power_of_two() || base.is_uniform && index.is_uniform {
            return result.fill_value(address(active.trailing_zeros() as usize));
        }
        let mut is_suspect = (base.undefined | index.undefined) & active != 0;
        result.fill_with(span(active).end, |lane| {
            is_suspect |= index.get(lane) >= length;
            base.get(lane).wrapping_add(index.get(lane).wrapping_mul(stride))
        });
        if is_suspect {
            each(active).for_each(|lane| result.overwrite(lane, address(lane)));
        }
    }

    pub(super) fn collective(&mut self, step: &CollectiveStep) {
        let (active, inactive) = (self.thread.active, self.origin(UndefinedKind::InactiveInvocation));
        let operation = Collective { op: self.collective_op(step), ..step.operation };
        let (rows, results) = self.thread.rows.split_at_mut(step.result.index());
        let (operands, argument) =
            (step.value.iter().map(|register| &rows[register.index()]), &rows[step.argument.index()]);
        let values: [&Row; 4] = std::array::from_fn(|index| operands.clone().nth(index).unwrap_or(&rows[0]));
        let value = |lane| [values[0].get(lane), values[1].get(lane), values[2].get(lane), values[3].get(lane)];
        // Where the result has as many components as the value, each comes from its own.
        let is_componentwise = step.count == step.value.len() && step.count > 1;
        operation.run(
            active,
            self.batch.subgroup_size,
            value,
            |lane| argument.get(lane) as u32,
            |lane, answer| {
                for (index, result) in results[..step.count].iter_mut().enumerate() {
                    let inputs = if is_componentwise { &values[index..=index] } else { &values[..] };
                    let component = argument.value(lane).and(answer.ok_or(inactive)).and_then(|(vector, sources)| {
                        inputs.iter().try_for_each(|row| row.check(sources)).map(|()| vector[index])
                    });
                    result.overwrite(lane, component);
                }
            },
        );
    }

    pub(super) fn interpolate(&mut self, op: Op, result: Register, address: Register, argument: [Register; 2]) {
        for lane in each(self.thread.active) {
            let [address, x, y] = [address, argument[0], argument[1]].map(|register| self.row(register).value(lane));
            let value = address.and_then(|address| {
                let at = match op {
                    Op::InterpolateAtSample => At::Sample(x? as u32),
                    Op::InterpolateAtOffset => At::Offset([x?, y?].map(|it| self.disturbed_offset(float(it)))),
                    _ => At::Centroid,
                };
                let (variable, inputs) = (Register(address as u32), &self.code.inputs);
                let own = self.row(variable).value(lane)?;
                let input = self.interpolator.zip(inputs.iter().position(|input| input.0 == variable));
                Ok(input.map_or(own, |(interpolator, input)| interpolator.interpolate(input, lane, at)))
            });
            self.thread.rows[result.index()].overwrite(lane, value);
        }
    }
}
