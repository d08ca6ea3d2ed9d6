//! The instructions inside a block. Most come straight from the operation table, with casts wherever SPIR-V is looser
//! about signedness than the IR.

use rspirv::spirv::{GlslStd450Op, Op as Core};

use super::words::Encoded;
use super::{Meaning, Reader};
use crate::ir::{
    Contents, GroupOperation, Immediate, Op, Scalar, Scope, Swizzle, Synchronization, Type, Typing, Value, Values,
};
use crate::{Deferred, Result};

impl<'a> Reader<'a> {
    /// Reads any instruction of a block other than its merge instruction and its terminator.
    #[inline(always)]
    pub(super) fn operation(&mut self, instruction: Encoded<'a>) -> Result<()> {
        use Core as C;
        let (opcode, operands) = (instruction.opcode, instruction.operands);
        match opcode {
            C::Store => self.store(operands),
            C::Phi | C::Line | C::NoLine | C::Nop | C::AssumeTrueKHR => Ok(()),
            C::CopyMemory => self.copy_memory(operands),
            C::ImageWrite => self.image_operation(opcode, Type::VOID, operands).map(drop),
            C::AtomicStore => self.atomic(opcode, Type::VOID, operands).map(drop),
            C::ControlBarrier | C::MemoryBarrier => self.barrier(opcode, operands),
            C::EmitVertex
            | C::EndPrimitive
            | C::EmitStreamVertex
            | C::EndStreamPrimitive
            | C::DemoteToHelperInvocation
            | C::BeginInvocationInterlockEXT
            | C::EndInvocationInterlockEXT => self.tabled(opcode, Type::VOID, operands).map(drop),
            C::ExtInst | C::ExtInstWithForwardRefsKHR if self.is_debug_instruction(operands) => Ok(()),
            _ => {
                let (&[ty, id], rest) = self.take(operands)?;
                self.computation(opcode, self.ty(ty)?, id, rest)
            }
        }
    }

    pub(super) fn is_debug_instruction(&self, operands: &[u32]) -> bool {
        operands.get(2).is_some_and(|&set| self.meaning(set) == Meaning::DebugInstructions)
    }

    /// An instruction with a result, given the operands after that.
    pub(super) fn computation(&mut self, opcode: Core, ty: Type, id: u32, operands: &'a [u32]) -> Result<()> {
        use Core as C;
        let value = match opcode {
            C::Load => self.load(ty, operands)?,
            C::AccessChain | C::InBoundsAccessChain => return self.access(ty, id, operands),
            C::Variable => return self.local(ty, id, operands),
            C::Undef => return self.undefined(ty, id),
            C::CompositeExtract => self.extract(operands)?,
            C::CompositeInsert => self.insert(operands)?,
            C::VectorShuffle => self.shuffle(ty, operands)?,
            C::CompositeConstruct => {
                let mut parts = Values::new();
                self.gather(operands, &mut parts)?;
                self.require_data(ty)?;
                self.b.construct(ty, &parts)
            }
            C::CompositeConstructReplicateEXT => self.replicate(ty, operands)?,
            C::ExtInst => self.extended(ty, operands)?,
            C::FunctionCall => self.call(ty, operands)?,
            C::CopyObject | C::ExpectKHR => {
                let value = self.value(self.first::<1>(operands)?[0])?;
                let ty = if self.b.types.holds(ty, Contents::POINTER) { self.b.type_of(value) } else { ty };
                return self.result(id, ty, value);
            }
            C::ArrayLength => {
                let length = self.array_length(operands)?;
                self.with_width(length, ty)
            }
            C::ImageSampleImplicitLod
            | C::ImageSampleExplicitLod
            | C::ImageSampleDrefImplicitLod
            | C::ImageSampleDrefExplicitLod
            | C::ImageSampleProjImplicitLod
            | C::ImageSampleProjExplicitLod
            | C::ImageSampleProjDrefImplicitLod
            | C::ImageSampleProjDrefExplicitLod
            | C::ImageFetch
            | C::ImageGather
            | C::ImageDrefGather
            | C::ImageRead
            | C::ImageSparseSampleImplicitLod
            | C::ImageSparseSampleExplicitLod
            | C::ImageSparseSampleDrefImplicitLod
            | C::ImageSparseSampleDrefExplicitLod
            | C::ImageSparseFetch
            | C::ImageSparseGather
            | C::ImageSparseDrefGather
            | C::ImageSparseRead => self.image_operation(opcode, ty, operands)?,
            C::AtomicIIncrement | C::AtomicIDecrement => self.atomic(opcode, ty, operands)?,
            C::IAddCarry => self.pair(ty, operands, [Op::IAdd, Op::AddCarry])?,
            C::ISubBorrow => self.pair(ty, operands, [Op::ISub, Op::SubBorrow])?,
            C::UMulExtended => self.pair(ty, operands, [Op::IMul, Op::UMulHigh])?,
            C::SMulExtended => self.pair(ty, operands, [Op::IMul, Op::SMulHigh])?,
            C::SDot | C::UDot | C::SUDot | C::SDotAccSat | C::UDotAccSat | C::SUDotAccSat => {
                self.integer_dot(opcode, ty, operands)?
            }
            C::ReadClockKHR => {
                let scope = Synchronization::relaxed(self.scope(self.first::<1>(operands)?[0])?);
                self.b.emit_with(Op::ReadClock, ty, &[], Immediate::Synchronization(scope))
            }
            C::PtrAccessChain | C::InBoundsPtrAccessChain | C::PtrEqual | C::PtrNotEqual | C::PtrDiff => {
                return Err(Deferred::VariablePointers.into());
            }
            _ => self.tabled(opcode, ty, operands)?,
        };
        self.result(id, ty, value)
    }

    /// An instruction whose operands are those of an operation in the table.
    #[inline]
    fn tabled(&mut self, opcode: Core, ty: Type, mut operands: &'a [u32]) -> Result<Value> {
        let Some(op) = Op::from_core(opcode) else { return self.older_subgroup_operation(opcode, ty, operands) };
        let mut immediate = Immediate::None;
        if op.is_atomic() {
            return self.atomic(opcode, ty, operands);
        }
        if op.is_subgroup() {
            let (&[scope], rest) = self.take(operands)?;
            if self.scope(scope)? != Scope::Subgroup {
                return Err(self.error("its scope is not the subgroup"));
            }
            operands = rest;
        }
        if op.has_group_operation() {
            let (&[word], rest) = self.take(operands)?;
            immediate = Immediate::Group(self.known(GroupOperation::from_spirv(word), "group operation", word)?);
            operands = rest;
        }
        self.apply_to(op, ty, operands, immediate)
    }

    #[inline]
    fn apply_to(&mut self, op: Op, ty: Type, ids: &[u32], immediate: Immediate) -> Result<Value> {
        let mut values = Values::new();
        self.gather(ids, &mut values)?;
        self.typed(op, ty, &mut values, immediate)
    }

    /// The instructions of SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote.
    fn older_subgroup_operation(&mut self, opcode: Core, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let op = match opcode {
            Core::SubgroupBallotKHR => Op::SubgroupBallot,
            Core::SubgroupFirstInvocationKHR => Op::SubgroupBroadcastFirst,
            Core::SubgroupReadInvocationKHR => Op::SubgroupShuffle,
            Core::SubgroupAllKHR => Op::SubgroupAll,
            Core::SubgroupAnyKHR => Op::SubgroupAny,
            Core::SubgroupAllEqualKHR => Op::SubgroupAllEqual,
            _ => return Err(self.error("a shader cannot have this in a function")),
        };
        self.apply_to(op, ty, operands, Immediate::None)
    }

    /// Writes `op` with its operands cast to the types that it demands. The result may differ from `ty` in signedness.
    #[inline]
    fn typed(&mut self, op: Op, ty: Type, values: &mut [Value], immediate: Immediate) -> Result<Value> {
        if !op.arity().contains(&(values.len() as u32)) {
            return Err(self.error("it has the wrong number of operands"));
        }
        let first = values.first().map_or(Type::VOID, |&first| self.b.type_of(first));
        // The leading operands take `common`, and the rest take the width of `other`.
        let (result, common, count, other) = match *op.typing() {
            Typing::Same(class) => (class.adapt(ty), class.adapt(ty), values.len(), Type::VOID),
            Typing::Compare(class) | Typing::Reduce(class) => (ty, class.adapt(first), values.len(), Type::VOID),
            Typing::Shift(class) => (class.adapt(ty), class.adapt(ty), 1, Type::VOID),
            Typing::BitField(class) => (class.adapt(ty), class.adapt(ty), values.len() - 2, Type::I32),
            Typing::Count(class) => (first.signed(), class.adapt(first), 1, Type::VOID),
            Typing::Convert(from, to) => (to.adapt(ty), from.adapt(first), 1, Type::VOID),
            Typing::Lane(class) => (class.adapt(ty), class.adapt(ty), 1, Type::U32),
            Typing::Fixed(result, operands) => (result, Type::VOID, 0, operands.first().copied().unwrap_or(Type::VOID)),
            Typing::Atomic(_) | Typing::Special => return self.special(op, ty, values),
        };
        for (index, value) in values.iter_mut().enumerate() {
            *value = if index < count { self.with_sign(*value, common) } else { self.with_width(*value, other) };
        }
        let value = self.b.emit_with(op, result, values, immediate);
        Ok(if result.bits() == ty.bits() { value } else { self.with_width(value, ty) })
    }

    fn special(&mut self, op: Op, ty: Type, values: &mut [Value]) -> Result<Value> {
        match (op, &mut *values) {
            (Op::Select, _) => self.require_data(ty)?,
            (Op::Bitcast, &mut [value]) => return Ok(self.b.bitcast(value, ty)),
            (Op::CopyLogical, &mut [value]) => return Ok(self.b.copy_logical(value, ty)),
            (Op::Ldexp, [_, exponent]) => *exponent = self.with_sign(*exponent, self.b.type_of(*exponent).signed()),
            (Op::InterpolateAtSample | Op::TileColorRead, [_, sample]) => *sample = self.with_width(*sample, Type::I32),
            (Op::InterpolateAtOffset, [_, offset]) => *offset = self.b.convert(*offset, Scalar::F32),
            _ if (Op::SampledImage..=Op::ImageQuerySamples).contains(&op) => return self.image_query(op, ty, values),
            _ => {}
        }
        Ok(self.b.emit(op, ty, values))
    }

    fn extended(&mut self, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let (&[set, word], rest) = self.take(operands)?;
        if self.meaning(set) != Meaning::GlslInstructions {
            return Err(self.error("its instruction set is not GLSL.std.450"));
        }
        let opcode = self.known(GlslStd450Op::from_u32(word), "extended instruction", word)?;
        let ops = match opcode {
            GlslStd450Op::Modf | GlslStd450Op::ModfStruct => [Op::ModfFraction, Op::Trunc],
            GlslStd450Op::Frexp | GlslStd450Op::FrexpStruct => [Op::FrexpSignificand, Op::FrexpExponent],
            _ => {
                let op = self.known(Op::from_extended(opcode), "extended instruction", word)?;
                return self.apply_to(op, ty, rest, Immediate::None);
            }
        };
        if matches!(opcode, GlslStd450Op::ModfStruct | GlslStd450Op::FrexpStruct) {
            return self.pair(ty, rest, ops);
        }
        let &[number, pointer] = self.first(rest)?;
        let (number, pointer) = (self.value(number)?, self.value(pointer)?);
        let second = self.half(ops[1], self.b.pointee(pointer), &[number])?;
        self.b.store(pointer, second);
        self.half(ops[0], ty, &[number])
    }

    /// One of the two results of an instruction, with exactly the type `ty`.
    fn half(&mut self, op: Op, ty: Type, values: &[Value]) -> Result<Value> {
        let own = if op == Op::FrexpExponent { ty.with_scalar(Scalar::I32) } else { ty };
        let value = self.typed(op, own, &mut Values::from_slice(values), Immediate::None)?;
        Ok(self.with_width(value, ty))
    }

    /// An instruction whose result is a struct of two.
    fn pair(&mut self, ty: Type, operands: &'a [u32], ops: [Op; 2]) -> Result<Value> {
        let values = self.values(operands)?;
        let [first, second] = self.b.types.members(ty) else {
            return Err(self.error("its result is not a struct of two"));
        };
        let types = [first.ty, second.ty];
        let parts = [self.half(ops[0], types[0], &values)?, self.half(ops[1], types[1], &values)?];
        Ok(self.b.construct(ty, &parts))
    }

    fn integer_dot(&mut self, opcode: Core, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let accumulates = matches!(opcode, Core::SDotAccSat | Core::UDotAccSat | Core::SUDotAccSat);
        let first_is_signed = !matches!(opcode, Core::UDot | Core::UDotAccSat);
        let signs = [first_is_signed, matches!(opcode, Core::SDot | Core::SDotAccSat), first_is_signed];
        let with_sign = |ty: Type, signed| if signed { ty.signed() } else { ty.unsigned() };
        let mut values = self.values(&operands[..operands.len().min(2 + usize::from(accumulates))])?;
        for (value, signed) in values.iter_mut().zip(signs) {
            *value = self.with_sign(*value, with_sign(self.b.type_of(*value), signed));
        }
        Ok(self.b.emit(Op::IntegerDot, with_sign(ty, first_is_signed), &values))
    }

    #[inline]
    fn part(&mut self, composite: Value, index: u32) -> Result<Value> {
        let ty = self.b.type_of(composite);
        if self.b.types.part(ty, index).is_none() || self.b.types.part_count(ty).is_some_and(|count| index >= count) {
            return Err(self.error(format_args!("{} has no part {index}", self.b.types.describe(ty))));
        }
        if self.b[composite].op == Op::Load && self.b.types.holds(ty, Contents::OPAQUE) {
            // Images cannot be held in values, but what holds them never changes.
            let [pointer] = self.b.arguments(composite);
            let pointer = self.b.access_part(pointer, index);
            return Ok(self.b.load(pointer));
        }
        Ok(self.b.extract(composite, index))
    }

    #[inline]
    fn extract(&mut self, operands: &'a [u32]) -> Result<Value> {
        let (&[composite], indices) = self.take(operands)?;
        let composite = self.value(composite)?;
        indices.iter().try_fold(composite, |whole, &index| self.part(whole, index))
    }

    fn insert(&mut self, operands: &'a [u32]) -> Result<Value> {
        let (&[part, composite], indices) = self.take(operands)?;
        let (part, mut wholes) = (self.value(part)?, self.values(&[composite])?);
        for &index in &indices[..indices.len().saturating_sub(1)] {
            let inner = self.part(wholes[wholes.len() - 1], index)?;
            wholes.push(inner);
        }
        Ok(wholes.iter().zip(indices).rev().fold(part, |part, (&whole, &index)| self.b.insert_part(whole, index, part)))
    }

    fn shuffle(&mut self, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let (&[first, second], literals) = self.take(operands)?;
        let (first, second) =
            if first == second { (self.value(first)?, None) } else { (self.value(first)?, Some(self.value(second)?)) };
        let (size, other) = (self.b.type_of(first).rows(), self.b.type_of(second.unwrap_or(first)).rows());
        // An undefined component may be any of the others.
        let defined = literals.iter().copied().find(|&literal| literal != u32::MAX).unwrap_or(0);
        let mut components = [0; 4];
        for (component, &literal) in components.iter_mut().zip(literals) {
            let literal = if literal == u32::MAX { defined } else { literal };
            if literal >= size + other {
                return Err(self.error(format_args!("its vectors have no component {literal}")));
            }
            *component = if second.is_none() { literal % size } else { literal } as u8;
        }
        let Some(components) = components.get_mut(..literals.len()).filter(|components| components.len() > 1) else {
            return Err(self.error("it must pick 2 to 4 components"));
        };
        Ok(match second.filter(|_| components.iter().any(|&component| u32::from(component) >= size)) {
            None => self.b.swizzle(first, components),
            Some(second) if components.iter().all(|&component| u32::from(component) >= size) => {
                components.iter_mut().for_each(|component| *component -= size as u8);
                self.b.swizzle(second, components)
            }
            Some(second) => {
                self.b.emit_with(Op::Shuffle, ty, &[first, second], Immediate::Swizzle(Swizzle::new(components)))
            }
        })
    }
}
