//! Turns atomic operations into the `Interlocked` functions, which give the old value through their last argument.

use super::Lowered;
use crate::ir::{Builder, Edit, Immediate, Op, Scalar, Semantics, Space, Synchronization, Type, Value, Values};
use crate::{Feature, Result};

const BOTH: Semantics = Semantics::ACQUIRE_RELEASE.union(Semantics::SEQUENTIALLY_CONSISTENT);

impl Lowered<'_> {
    pub(super) fn atomic(&mut self, b: &mut Builder, value: Value) -> Result<Edit> {
        let (op, given) = (b[value].op, Values::from_slice(b.operands(value)));
        let (pointer, ty) = (given[0], b.pointee(given[0]));
        let (scalar, space) = (ty.scalar().unwrap_or(Scalar::U32), b.space(pointer));
        let exchanges = matches!(op, Op::AtomicExchange | Op::AtomicStore);
        let oldest = match scalar {
            Scalar::I32 | Scalar::U32 => 50,
            Scalar::F32 if exchanges => self.options.beyond_glslang("exchanging a float").map(|()| 50)?,
            Scalar::I64 | Scalar::U64 => 66,
            _ => u8::MAX,
        };
        self.model.require(oldest, Feature::OperationOn(op, scalar))?;
        let (name, arguments): (_, &[Value]) = match op {
            Op::AtomicLoad => ("Or", &[b.zero(ty)]),
            Op::AtomicCompareExchange => ("CompareExchange", &[given[2], given[1]]),
            Op::AtomicISub => {
                let zero = b.zero(ty);
                ("Add", &[b.apply(Op::ISub, &[zero, given[1]])])
            }
            Op::AtomicIAdd => ("Add", &given[1..]),
            Op::AtomicSMin | Op::AtomicUMin => ("Min", &given[1..]),
            Op::AtomicSMax | Op::AtomicUMax => ("Max", &given[1..]),
            Op::AtomicAnd => ("And", &given[1..]),
            Op::AtomicOr => ("Or", &given[1..]),
            Op::AtomicXor => ("Xor", &given[1..]),
            _ => ("Exchange", &given[1..]),
        };
        let (mut operands, name) = match space {
            Some(Space::Storage) => {
                (self.address(b, value), [".Interlocked", name, if scalar.bits() == 64 { "64" } else { "" }].concat())
            }
            Some(Space::Image) => {
                (Values::from_slice(&[self.texel_place(b, pointer)?]), ["Interlocked", name].concat())
            }
            Some(Space::Workgroup) => (Values::from_slice(&[pointer]), ["Interlocked", name].concat()),
            _ => return self.model.refuse("atomic operations outside buffers, images and workgroup memory"),
        };
        let old = b.local(ty);
        b.set_name(old, "old");
        operands.extend(arguments.iter().copied().chain([old]));

        // The functions order nothing else.
        let Immediate::Synchronization(order) = b[value].immediate else { return Ok(Edit::Keep) };
        let fence = |this: &Self, b: &mut Builder, side: Semantics| match order.semantics.intersects(side | BOTH) {
            true => this.barrier(b, Synchronization { execution: crate::ir::Scope::Invocation, ..order }),
            false => Ok(()),
        };
        fence(self, b, Semantics::RELEASE)?;
        b.intrinsic(Op::WritingIntrinsic, &name, Type::VOID, &operands);
        fence(self, b, Semantics::ACQUIRE)?;
        Ok(if op == Op::AtomicStore { Edit::Remove } else { Edit::Replace(b.load(old)) })
    }
}
