//! Accesses, loads, stores and atomic operations.

use shaderproof_translator::ir::{Immediate, Length, Op, Scalar, Semantics, Space, Value};
use smallvec::SmallVec;

use super::layout::Laid;
use super::{Compiled, Compiler, run};
use crate::engine::cpu::interpreter::code::{
    Action, Atomic, AtomicTarget, DESCRIPTOR, Place, Region, Register, Registers,
};
use crate::engine::cpu::interpreter::kernels::Signature;

/// Something in memory, whose address is its offset plus what `base` holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pointer {
    pub laid: Laid,
    pub base: Register,
    /// How many descriptors are bound, for a whole resource variable.
    pub bound: Option<Register>,
}

impl Compiler<'_> {
    pub(super) fn pointer(&mut self, value: Value) -> Compiled<Pointer> {
        if let Some(pointer) = self.pointers[value] {
            return Ok(pointer);
        }
        let pointer = self.global(value)?;
        self.pointers[value] = Some(pointer);
        Ok(pointer)
    }

    /// A register with the whole address.
    pub(super) fn address(&mut self, base: Register, offset: u64) -> Register {
        match self.constant(offset) {
            Register::ZERO => base,
            offset if base == Register::ZERO => offset,
            offset => self.compute(Signature::same(Op::IAdd, Scalar::U64), &[base, offset]),
        }
    }

    /// `base + index * stride`, which is undefined unless `index` is below `length`.
    pub(super) fn indexed(
        &mut self,
        base: Register,
        index: Value,
        stride: u64,
        length: Register,
    ) -> Compiled<Register> {
        let index = (self.scalar(index)?, self.module.type_of(index).scalar().unwrap_or(Scalar::U32));
        let result = self.allocate(1);
        self.push(Action::Index { result, base, index, stride, length });
        Ok(result)
    }

    pub(super) fn access(&mut self, value: Value) -> Compiled {
        let (root, indices) = self.module.path(value);
        let Pointer { mut laid, mut base, mut bound } = self.pointer(root)?;
        for &index in indices {
            let (parts, bound) = (self.parts(laid.ty), bound.take());
            if let Some(index) = self.index(index).filter(|&index| index < parts) {
                laid = self.part(laid, index);
                continue;
            }
            let stride = self.part(laid, 1).offset.wrapping_sub(laid.offset);
            let is_runtime = self.module.types.as_array(laid.ty).is_some_and(|array| array.length == Length::Runtime);
            let length = match bound {
                Some(bound) if is_runtime => bound,
                // The access itself finds the end of the buffer. This keeps the address from reaching the next one.
                _ if is_runtime => self.constant((DESCRIPTOR / 2).div_ceil(stride.max(1))),
                _ => self.constant(parts.into()),
            };
            self.note_write(root, laid);
            base = self.indexed(base, index, stride, length)?;
            laid = self.part(laid, 0);
        }
        self.pointers[value] = Some(Pointer { laid, base, bound: None });
        Ok(())
    }

    /// Notes that a step may write `laid`, if that is part of an output.
    pub(super) fn note_write(&mut self, pointer: Value, laid: Laid) {
        if self.module.space(pointer) == Some(Space::Output) {
            self.written.push(laid.offset..laid.offset + self.count(laid.ty) as u64);
        }
    }

    fn place(&mut self, Pointer { laid, base, .. }: Pointer) -> Box<Place> {
        let mut scalars = SmallVec::new();
        self.scalars(laid, &mut scalars);
        Box::new(Place { region: laid.region, address: base, scalars })
    }

    pub(super) fn load(&mut self, pointer: Value) -> Compiled<Registers> {
        let (space, pointer) = (self.module.space(pointer), self.pointer(pointer)?);
        let count = self.check_size(pointer.laid.ty)?;
        if !self.module.types.is_data(pointer.laid.ty) {
            // An image or a sampler is the address of its descriptor.
            return Ok(self
                .place(pointer)
                .scalars
                .iter()
                .map(|&(offset, _)| self.address(pointer.base, offset))
                .collect());
        }
        let variable = Register(pointer.laid.offset as u32);
        let is_direct = pointer.laid.region == Region::Registers && pointer.base == Register::ZERO;
        // Only `HelperInvocation` can change, and only by a demotion.
        if is_direct && space == Some(Space::Input) && !self.module.uses(Op::Demote) {
            return Ok(run(variable, count));
        }
        let result = self.allocate(count);
        if is_direct {
            (0..count).for_each(|index| {
                self.push(Action::Read { result: result.plus(index), variable: variable.plus(index) })
            });
        } else {
            let place = self.place(pointer);
            self.push(Action::Load { place, result });
        }
        Ok(run(result, count))
    }

    pub(super) fn store(&mut self, target: Value, value: Value) -> Compiled {
        let (pointer, values) = (self.pointer(target)?, self.value(value)?);
        self.note_write(target, pointer.laid);
        if pointer.laid.region == Region::Registers && pointer.base == Register::ZERO {
            let is_local = self.module.space(target) == Some(Space::Function);
            self.assign(Register(pointer.laid.offset as u32), &values, is_local);
        } else {
            let place = self.place(pointer);
            self.push(Action::Store { place, values: values.into_boxed_slice() });
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, first: Register, values: &[Register], is_local: bool) {
        for (index, &value) in values.iter().enumerate() {
            self.push(Action::Assign { variable: first.plus(index), value, is_local });
        }
    }

    pub(super) fn array_length(&mut self, array: Value) -> Compiled<Registers> {
        let Pointer { laid, base, .. } = self.pointer(array)?;
        let (address, stride) = (self.address(base, laid.offset), self.part(laid, 1).offset - laid.offset);
        let result = self.allocate(1);
        self.push(Action::ArrayLength { result, address, stride: stride.max(1) });
        Ok(run(result, 1))
    }

    pub(super) fn atomic(&mut self, value: Value) -> Compiled<Registers> {
        let module = self.module;
        let (pointer, operands) = (module.operands(value)[0], &module.operands(value)[1..]);
        let target = if module[pointer].op == Op::TexelPointer {
            let [image, address, sample] = module.arguments(pointer);
            let (image, [x, y, z]) = (self.load(image)?[0], self.padded(&[address])?);
            AtomicTarget::Texel([image, x, y, z, self.scalar(sample)?])
        } else {
            let Pointer { laid, base, .. } = self.pointer(pointer)?;
            AtomicTarget::Memory(laid.region, self.address(base, laid.offset))
        };
        let (op, scalar) = (module[value].op, module.pointee(pointer).scalar().unwrap_or(Scalar::U32));
        let semantics = match module[value].immediate {
            Immediate::Synchronization(synchronization) => synchronization.semantics,
            _ => Semantics::empty(),
        };
        let (operands, result) = (self.padded(operands)?, self.allocate(1));
        self.push(Action::Atomic(Box::new(Atomic { op, scalar, target, semantics, result, operands })));
        Ok(run(result, 1))
    }
}
