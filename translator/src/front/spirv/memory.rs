//! Variables, pointers, loads and stores, atomic operations and barriers.

use rspirv::spirv::{MemoryAccess as Mask, Op as Core};

use super::{Meaning, Reader};
use crate::Result;
use crate::ir::{Contents, Flags, Immediate, MemoryAccess, Op, Scope, Semantics, Synchronization, Type, Value, Values};

impl<'a> Reader<'a> {
    pub(super) fn local(&mut self, ty: Type, id: u32, operands: &'a [u32]) -> Result<()> {
        let (Some(function), Some((pointee, _))) = (self.b.function, ty.as_pointer()) else {
            return Err(self.error("its type is not a pointer"));
        };
        if pointee == Type::VOID {
            // Some compilers give every function a variable for its result.
            return self.define(id, Meaning::Ignored);
        }
        if self.opaque_pointee(ty).is_some() {
            return self.opaque_variable(id, None);
        }
        self.require_data(pointee)?;
        let variable = self.b.create(Op::Local, ty, &[], Immediate::None);
        self.b.at(self.b[function].locals, None, |b| b.place(variable));
        if let Some(&initializer) = operands.get(1) {
            let value = self.value(initializer)?;
            self.b.store(variable, value);
        }
        self.result(id, ty, variable)
    }

    #[inline]
    pub(super) fn access(&mut self, ty: Type, id: u32, operands: &'a [u32]) -> Result<()> {
        let (&[base], ids) = self.take(operands)?;
        let (base, mut indices) = (self.value(base)?, Values::new());
        self.gather(ids, &mut indices)?;
        // Before SPIR-V 1.3, pointers into uniform and storage buffers have the same storage class.
        let is_declared_right = ty.as_pointer().map(|(_, space)| space) == self.b.space(base);
        let access = if is_declared_right && !indices.is_empty() {
            self.b.access_as(ty, base, &indices)
        } else {
            self.b.access(base, &indices)
        };
        self.inherit_non_uniform(access);
        self.result(id, self.b.type_of(access), access)
    }

    pub(super) fn scope(&self, id: u32) -> Result<Scope> {
        let word = self.literal(id)?;
        self.known(Scope::from_spirv(word), "scope", word)
    }

    /// Memory operands, which may be absent: how to store, how to load, and the words after them.
    #[inline]
    fn memory_operands(&self, operands: &'a [u32]) -> Result<([MemoryAccess; 2], &'a [u32])> {
        let Some((&word, mut rest)) = operands.split_first() else { return Ok(Default::default()) };
        let mask = self.known(Mask::from_bits(word), "memory operand", word)?;
        let mut accesses = [MemoryAccess {
            volatile: mask.contains(Mask::VOLATILE),
            nontemporal: mask.contains(Mask::NONTEMPORAL),
            non_private: mask.contains(Mask::NON_PRIVATE_POINTER),
            coherence: None,
        }; 2];
        if mask.contains(Mask::ALIGNED) {
            rest = self.take::<1>(rest)?.1;
        }
        for (access, bit) in accesses.iter_mut().zip([Mask::MAKE_POINTER_AVAILABLE, Mask::MAKE_POINTER_VISIBLE]) {
            if mask.contains(bit) {
                let (&[scope], after) = self.take(rest)?;
                (access.coherence, rest) = (Some(self.scope(scope)?), after);
            }
        }
        Ok((accesses, rest))
    }

    #[inline]
    pub(super) fn load(&mut self, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let (&[pointer], rest) = self.take(operands)?;
        if let Meaning::OpaqueVariable(variable) = self.meaning(pointer) {
            return self.load_opaque(variable);
        }
        let (pointer, ([_, access], _)) = (self.value(pointer)?, self.memory_operands(rest)?);
        let value = self.b.load_with(ty, pointer, access.into());
        if self.b[pointer].flags.contains(Flags::NON_UNIFORM) && self.b.types.holds(ty, Contents::OPAQUE) {
            self.b.add_flags(value, Flags::NON_UNIFORM);
        }
        Ok(value)
    }

    #[inline]
    pub(super) fn store(&mut self, operands: &'a [u32]) -> Result<()> {
        let (&[pointer, value], rest) = self.take(operands)?;
        let value = self.value(value)?;
        if let Meaning::OpaqueVariable(variable) = self.meaning(pointer) {
            return self.store_opaque(variable, value);
        }
        let (pointer, ([access, _], _)) = (self.value(pointer)?, self.memory_operands(rest)?);
        self.b.store_with(pointer, value, access.into());
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, operands: &'a [u32]) -> Result<()> {
        let (&[target, source], rest) = self.take(operands)?;
        let ([store, load], rest) = self.memory_operands(rest)?;
        let load = if rest.is_empty() { load } else { self.memory_operands(rest)?.0[1] };
        let (target, source) = (self.value(target)?, self.value(source)?);
        let ty = self.b.pointee(source);
        let value = self.b.load_with(ty, source, load.into());
        self.b.store_with(target, value, store.into());
        Ok(())
    }

    pub(super) fn array_length(&mut self, operands: &'a [u32]) -> Result<Value> {
        let &[block, member] = self.first(operands)?;
        let block = self.value(block)?;
        let array = self.b.access_part(block, member);
        Ok(self.b.emit(Op::ArrayLength, Type::U32, &[array]))
    }

    fn semantics(&self, id: u32) -> Result<Semantics> {
        Ok(Semantics::from_bits_truncate(self.literal(id)? as u16))
    }

    fn synchronization(&self, scope: u32, semantics: u32) -> Result<Synchronization> {
        Ok(Synchronization { semantics: self.semantics(semantics)?, ..Synchronization::relaxed(self.scope(scope)?) })
    }

    /// An atomic operation, given the operands after its result.
    pub(super) fn atomic(&mut self, opcode: Core, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let (&[pointer, scope, semantics], mut rest) = self.take(operands)?;
        let mut synchronization = self.synchronization(scope, semantics)?;
        let mut values = Values::from_elem(self.value(pointer)?, 1);
        let op = match opcode {
            Core::AtomicIIncrement | Core::AtomicIDecrement => {
                self.require_data(ty)?;
                values.push(self.b.constant(ty, 1.0));
                if opcode == Core::AtomicIIncrement { Op::AtomicIAdd } else { Op::AtomicISub }
            }
            Core::AtomicCompareExchange => {
                let (&[unequal], after) = self.take(rest)?;
                (synchronization.unequal, rest) = (self.semantics(unequal)?, after);
                Op::AtomicCompareExchange
            }
            _ => self.known(Op::from_core(opcode), "opcode", opcode as u32)?,
        };
        values.extend(self.values(rest)?);
        Ok(self.b.emit_with(op, ty, &values, Immediate::Synchronization(synchronization)))
    }

    pub(super) fn barrier(&mut self, opcode: Core, operands: &'a [u32]) -> Result<()> {
        let (op, synchronization) = if opcode == Core::ControlBarrier {
            let &[execution, memory, semantics] = self.first(operands)?;
            (
                Op::ControlBarrier,
                Synchronization { execution: self.scope(execution)?, ..self.synchronization(memory, semantics)? },
            )
        } else {
            let &[memory, semantics] = self.first(operands)?;
            (Op::MemoryBarrier, self.synchronization(memory, semantics)?)
        };
        self.b.emit_with(op, Type::VOID, &[], Immediate::Synchronization(synchronization));
        Ok(())
    }

    /// `OpUndef`. Optimizers leave some of pointer or image type, which only dead code uses.
    pub(super) fn undefined(&mut self, ty: Type, id: u32) -> Result<()> {
        let meaning = if self.b.types.is_data(ty) { Meaning::Value(self.b.undefined(ty)) } else { Meaning::Ignored };
        self.define(id, meaning)
    }
}
