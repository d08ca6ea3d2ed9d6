//! The atomic operations that GLSL has no function for.

use super::Lowered;
use crate::back::glsl::gates;
use crate::ir::{Builder, Immediate, Op, Scope, Semantics, Space, Synchronization, Type, Value, Values};

const ORDERS: Semantics = Semantics::ACQUIRE
    .union(Semantics::RELEASE)
    .union(Semantics::ACQUIRE_RELEASE)
    .union(Semantics::SEQUENTIALLY_CONSISTENT);

impl Lowered<'_> {
    pub(super) fn atomic(&mut self, b: &mut Builder, value: Value) -> Value {
        let (mut op, mut operands) = (b[value].op, Values::from_slice(b.operands(value)));
        let (pointer, ty) = (operands[0], b.pointee(operands[0]));
        match b.space(pointer) {
            Some(Space::AtomicCounter) => return self.counter(b, op, &operands),
            Some(Space::Image) => {
                self.needs.feature(&gates::IMAGE_ATOMICS);
                let notes = &mut self.notes[b.root(pointer)];
                (notes.is_read, notes.is_written) = (true, true);
            }
            _ => {}
        }
        let (zero, is_vulkan) = (b.zero(ty), self.needs.dialect.is_vulkan);
        match op {
            Op::AtomicISub => {
                op = Op::AtomicIAdd;
                operands[1] = match b.as_bits(operands[1]) {
                    Some(bits) => b.constant_bits(ty, bits.wrapping_neg()),
                    None => b.apply(Op::ISub, &[zero, operands[1]]),
                };
            }
            Op::AtomicLoad if !is_vulkan => {
                op = if ty.is_float() { Op::AtomicFAdd } else { Op::AtomicIAdd };
                operands.push(zero);
            }
            Op::AtomicStore if !is_vulkan => op = Op::AtomicExchange,
            _ => {}
        }
        let Immediate::Synchronization(mut synchronization) = b[value].immediate else { return value };
        // OpenGL's atomic functions order nothing, so a barrier on each side does.
        let is_fenced = !is_vulkan && synchronization.semantics.intersects(ORDERS);
        let fence = |b: &mut Builder| {
            let semantics = Semantics::ACQUIRE_RELEASE | Semantics::BUFFER | Semantics::WORKGROUP | Semantics::IMAGE;
            let all = Synchronization { semantics, ..Synchronization::relaxed(Scope::Device) };
            if is_fenced {
                b.emit_with(Op::MemoryBarrier, Type::VOID, &[], Immediate::Synchronization(all));
            }
        };
        if !is_vulkan {
            synchronization = Synchronization::relaxed(Scope::Invocation);
        }
        fence(b);
        let result_type = if op == Op::AtomicStore { Type::VOID } else { ty };
        let result = b.emit_with(op, result_type, &operands, Immediate::Synchronization(synchronization));
        fence(b);
        result
    }

    fn counter(&mut self, b: &mut Builder, op: Op, operands: &[Value]) -> Value {
        let by_one = operands.get(1).is_some_and(|&amount| b.as_bits(amount) == Some(1));
        let name = match op {
            Op::AtomicLoad => return b.intrinsic(Op::WritingIntrinsic, "atomicCounter", Type::U32, operands),
            Op::AtomicIAdd if by_one => {
                return b.intrinsic(Op::WritingIntrinsic, "atomicCounterIncrement", Type::U32, &operands[..1]);
            }
            // This one gives the new value.
            Op::AtomicISub if by_one => {
                let new = b.intrinsic(Op::WritingIntrinsic, "atomicCounterDecrement", Type::U32, &operands[..1]);
                return b.apply_number(Op::IAdd, new, 1.0);
            }
            Op::AtomicISub => "Subtract",
            Op::AtomicStore => "Exchange",
            _ => function(op),
        };
        self.needs.feature(&gates::ATOMIC_COUNTER_OPERATIONS);
        let suffix = if self.needs.dialect.has(&gates::ATOMIC_COUNTER_OPERATIONS) { "" } else { "ARB" };
        let mut operands = Values::from_slice(operands);
        operands[1..].reverse();
        b.intrinsic(Op::WritingIntrinsic, &["atomicCounter", name, suffix].concat(), Type::U32, &operands)
    }
}

/// The end of an atomic function's name.
pub(in crate::back::glsl) fn function(op: Op) -> &'static str {
    match op {
        Op::AtomicLoad => "Load",
        Op::AtomicStore => "Store",
        Op::AtomicExchange => "Exchange",
        Op::AtomicCompareExchange => "CompSwap",
        Op::AtomicSMin | Op::AtomicUMin | Op::AtomicFMin => "Min",
        Op::AtomicSMax | Op::AtomicUMax | Op::AtomicFMax => "Max",
        Op::AtomicAnd => "And",
        Op::AtomicOr => "Or",
        Op::AtomicXor => "Xor",
        _ => "Add",
    }
}
