//! What is done with the results of comparisons, kept as logic and selection.

use smallvec::SmallVec;

use super::Reader;
use super::lanes::{Lane, Operand, ZEROS, looks_like_float};
use crate::ir::{Op, Scalar, Value};
use crate::tgsi::Opcode;

impl Reader<'_> {
    /// A bitwise operation on the results of comparisons, as the logic that it is.
    pub(super) fn logic(&mut self, opcode: Opcode, operands: &[Operand], channels: &[u8]) -> Option<Value> {
        use Opcode::*;
        if operands.iter().any(Operand::is_modified) {
            return None;
        }
        let [first, last] = [0, operands.len() - 1].map(|index| operands[index].pick(channels));
        let is_truth = |lanes: &[Lane]| self.are_masks(lanes) && lanes.iter().any(|&lane| self.natural(lane).is_some());
        let (condition, other) = if is_truth(&first) { (&first, &last) } else { (&last, &first) };
        if !is_truth(condition) || (opcode != AND && !self.are_masks(other)) {
            return None;
        }
        let condition = self.gather(condition, Scalar::Bool);
        if opcode == NOT {
            return Some(self.b.not(condition));
        } else if !self.are_masks(other) {
            return Some(self.pick_bits(condition, other, &ZEROS[..channels.len()]));
        }
        let op = match opcode {
            AND => Op::LogicalAnd,
            OR => Op::LogicalOr,
            USEQ => Op::LogicalEqual,
            _ => Op::LogicalNotEqual,
        };
        let other = self.gather(other, Scalar::Bool);
        Some(self.b.apply(op, &[condition, other]))
    }

    pub(super) fn conditional_move(&mut self, opcode: Opcode, operands: &[Operand], channels: &[u8]) -> Value {
        let lanes = operands[0].pick(channels);
        let tested = if lanes.iter().all(|&lane| lane == lanes[0]) { &channels[..1] } else { channels };
        let condition = if opcode == Opcode::UCMP {
            self.truth(&lanes[..tested.len()])
        } else {
            let number = self.value(&operands[0], tested, Scalar::F32);
            self.b.apply_number(Op::FOrdLessThan, number, 0.0)
        };
        let [accept, reject] = [1, 2].map(|index| Operand::from(self.moved(&operands[index], channels)).pick(channels));
        self.pick_bits(condition, &accept, &reject)
    }

    /// Selects between bits, in the type that they have or will be used as.
    fn pick_bits(&mut self, condition: Value, accept: &[Lane], reject: &[Lane]) -> Value {
        let all: SmallVec<[Lane; 8]> = accept.iter().chain(reject).copied().collect();
        let are_floats =
            all.iter().all(|&lane| !matches!(lane, Lane::Bits(bits) if bits != 0 && !looks_like_float(bits)));
        let has_float = all.iter().any(|&lane| matches!(lane, Lane::Bits(bits) if bits != 0));
        let scalar = match self.natural_number(&all) {
            _ if self.are_masks(&all) => Scalar::Bool,
            Some(natural) => natural,
            None if are_floats && has_float => Scalar::F32,
            None => self.expected_type().filter(|it| are_floats || it.is_integer()).unwrap_or(Scalar::U32),
        };
        let [accept, reject] = [accept, reject].map(|lanes| self.gather(lanes, scalar));
        self.b.select(condition, accept, reject)
    }
}
