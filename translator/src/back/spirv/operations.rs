//! The instructions inside a block.

use rspirv::spirv::{Capability, Decoration, FPRoundingMode, GlslStd450Op, MemoryAccess as Mask, Op as Core};

use super::{GLSL_INSTRUCTIONS, Id, Words, Writer, inexpressible};
use crate::ir::{
    Encoding, Flags, GroupOperation, Immediate, MemoryAccess, Op, Scalar, Scope, Space, SpirvVersion, Synchronization,
    Type, Value,
};
use crate::{Feature, Result};

impl Writer<'_> {
    /// Writes an instruction with a result that is not a value of the IR.
    #[inline]
    pub(super) fn compute(&mut self, opcode: Core, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.code.add_two(opcode, &[ty, id], operands);
        id
    }

    /// Writes the instruction that gives `value` its result, if it has one.
    #[inline]
    pub(super) fn define(&mut self, value: Value, opcode: Core, operands: &[u32]) {
        let ty = self.module.type_of(value);
        if ty == Type::VOID && opcode != Core::FunctionCall {
            return self.code.add(opcode, operands);
        }
        let ty = self.ty(ty);
        let id = self.compute(opcode, ty, operands);
        self.values[value] = id;
        self.annotate(id, value);
    }

    /// Gives `id` the name and the flags of `value`.
    #[inline]
    pub(super) fn annotate(&mut self, id: Id, value: Value) {
        let instruction = &self.module[value];
        self.name(id, instruction.name);
        if !instruction.flags.is_empty() {
            self.flags(id, instruction.op, instruction.flags);
        }
    }

    fn flags(&mut self, id: Id, op: Op, mut flags: Flags) {
        if flags.contains(Flags::LOW_PRECISION) {
            flags |= Flags::MEDIUM_PRECISION;
        }
        // These are promises, so they can go wherever they would not be valid.
        let may_wrap = matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeft | Op::SNegate);
        if !may_wrap || self.version < SpirvVersion::V1_4 {
            flags -= Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        }
        for (_, decoration) in Flags::DECORATIONS.into_iter().filter(|row| flags.contains(row.0)) {
            self.decorate((id, None), decoration, &[]);
        }
        self.needs.add_if(flags.contains(Flags::NON_UNIFORM), Capability::ShaderNonUniform);
        for (flag, mode) in
            [(Flags::ROUND_TO_NEAREST_EVEN, FPRoundingMode::RTE), (Flags::ROUND_TOWARD_ZERO, FPRoundingMode::RTZ)]
        {
            self.decorate_number((id, None), Decoration::FPRoundingMode, flags.contains(flag).then_some(mode as u32));
        }
        if flags.contains(Flags::FAST_MATH) {
            self.needs.add(Capability::FloatControls2);
            self.decorate((id, None), Decoration::FPFastMathMode, &[flags.to_fast_math()]);
        }
    }

    #[inline]
    pub(super) fn operation(&mut self, value: Value) -> Result<()> {
        let (module, instruction) = (self.module, &self.module[value]);
        let (op, operands) = (instruction.op, module.operands(value));
        self.needs.ops.insert(op);
        match (op, instruction.immediate, op.encoding()) {
            (Op::Load | Op::Store, ..) => self.load_or_store(value),
            (Op::Access, ..) => {
                let words = self.ids(operands);
                self.define(value, Core::AccessChain, &words);
                if let Some(space) = module.space(value).filter(|&space| space > Space::Output) {
                    self.use_pointer(value, space);
                }
            }
            // It must be in the block that uses it, so `combine` writes it there.
            (Op::SampledImage, ..) => {}
            (Op::Extract | Op::Insert | Op::Shuffle, ..) => {
                let (opcode, words) = self.composite_operation(value);
                self.define(value, opcode, &words);
            }
            (_, Immediate::Synchronization(synchronization), _) => self.synchronized(value, synchronization),
            (_, Immediate::Image(_), _) => self.image_operation(value),
            (_, Immediate::Function(callee), _) => {
                let mut words = self.ids(operands);
                words.insert(0, self.functions[callee]);
                self.define(value, Core::FunctionCall, &words);
            }
            (_, _, Encoding::Core(opcode)) if op.is_subgroup() => self.subgroup_operation(value, opcode),
            (_, _, Encoding::Core(opcode)) => {
                let words = self.ids(operands);
                self.define(value, opcode, &words);
                let is_bfloat_dot = op == Op::Dot && instruction.ty == Type::of(Scalar::BF16);
                self.needs.add_if(is_bfloat_dot, Capability::BFloat16DotProductKHR);
            }
            (_, _, Encoding::Extended(opcode)) => {
                let mut words = Words::from_slice(&[GLSL_INSTRUCTIONS, opcode as u32]);
                words.extend(self.ids(operands));
                self.define(value, Core::ExtInst, &words);
            }
            (Op::ArrayLength, ..) => self.array_length(value),
            (Op::IntegerDot, ..) => self.integer_dot(value),
            (Op::AddCarry, ..) => self.half(value, Core::IAddCarry, &[], 1),
            (Op::SubBorrow, ..) => self.half(value, Core::ISubBorrow, &[], 1),
            (Op::UMulHigh, ..) => self.half(value, Core::UMulExtended, &[], 1),
            (Op::SMulHigh, ..) => self.half(value, Core::SMulExtended, &[], 1),
            (Op::ModfFraction, ..) => {
                self.half(value, Core::ExtInst, &[GLSL_INSTRUCTIONS, GlslStd450Op::ModfStruct as u32], 0)
            }
            (Op::FrexpSignificand | Op::FrexpExponent, ..) => {
                let head = [GLSL_INSTRUCTIONS, GlslStd450Op::FrexpStruct as u32];
                self.half(value, Core::ExtInst, &head, (op == Op::FrexpExponent).into());
            }
            _ => return Err(inexpressible(Feature::Operation(op))),
        }
        if self.needs.narrow != Default::default() {
            self.note_narrow_types(value);
        }
        Ok(())
    }

    fn note_narrow_types(&mut self, value: Value) {
        let (module, operands) = (self.module, self.module.operands(value));
        for ty in operands.iter().chain([&value]).map(|&value| module.type_of(value)) {
            let only_moves =
                matches!(module[value].op, Op::Load | Op::Store | Op::UConvert | Op::SConvert | Op::FConvert);
            if !(only_moves && ty.is_numeric()) {
                self.needs.arithmetic(module.types.scalars(ty));
            }
        }
    }

    #[inline]
    fn load_or_store(&mut self, value: Value) {
        let (module, instruction) = (self.module, &self.module[value]);
        let (operands, is_load) = (module.operands(value), instruction.op == Op::Load);
        let mut words = self.ids(operands);
        if let Immediate::Memory(access) = instruction.immediate {
            self.memory_operands(access, is_load, &mut words);
        }
        self.define(value, if is_load { Core::Load } else { Core::Store }, &words);
        if let Some(space) = module.space(operands[0]).filter(|space| space.is_varying()) {
            self.use_pointer(operands[0], space);
        }
    }

    fn memory_operands(&mut self, access: MemoryAccess, is_load: bool, words: &mut Words) {
        let mut mask = Mask::empty();
        mask.set(Mask::VOLATILE, access.volatile);
        mask.set(Mask::NONTEMPORAL, access.nontemporal);
        mask.set(Mask::NON_PRIVATE_POINTER, access.non_private);
        mask.set(
            if is_load { Mask::MAKE_POINTER_VISIBLE } else { Mask::MAKE_POINTER_AVAILABLE },
            access.coherence.is_some(),
        );
        words.push(mask.bits());
        words.extend(access.coherence.map(|scope| self.scope(scope)));
    }

    /// The opcode and operands of an extract, an insert or a shuffle.
    #[inline]
    pub(super) fn composite_operation(&mut self, value: Value) -> (Core, Words) {
        let instruction = &self.module[value];
        let ids = self.ids(self.module.operands(value));
        match (instruction.op, instruction.immediate) {
            (_, Immediate::Swizzle(swizzle)) => {
                let components = swizzle.components().iter().map(|&component| component.into());
                (Core::VectorShuffle, [ids[0], ids[ids.len() - 1]].into_iter().chain(components).collect())
            }
            (Op::Insert, _) => (Core::CompositeInsert, Words::from_slice(&[ids[1], ids[0], instruction.index()])),
            _ => (Core::CompositeExtract, Words::from_slice(&[ids[0], instruction.index()])),
        }
    }

    fn synchronized(&mut self, value: Value, synchronization: Synchronization) {
        let (module, op) = (self.module, self.module[value].op);
        if op == Op::ReadClock {
            let scope = self.literal(synchronization.memory.to_spirv());
            return self.define(value, Core::ReadClockKHR, &[scope]);
        }
        let order = [self.scope(synchronization.memory), self.literal(synchronization.semantics.bits().into())];
        let mut words = self.ids(module.operands(value));
        let opcode = match op.encoding() {
            Encoding::Core(opcode) => {
                let pointer = module.operands(value)[0];
                self.needs.atomic(op, module.pointee(pointer).scalar().unwrap_or(Scalar::U32));
                let counts = module.space(pointer) == Some(Space::AtomicCounter) && op != Op::AtomicLoad;
                self.needs.add_if(counts, Capability::AtomicStorageOps);
                if op == Op::AtomicCompareExchange {
                    words.insert(1, self.literal(synchronization.unequal.bits().into()));
                }
                opcode
            }
            _ if op == Op::ControlBarrier => {
                words.push(self.scope(synchronization.execution));
                Core::ControlBarrier
            }
            _ => Core::MemoryBarrier,
        };
        words.insert_from_slice(words.len().min(1), &order);
        self.define(value, opcode, &words);
    }

    fn subgroup_operation(&mut self, value: Value, opcode: Core) {
        let (module, instruction) = (self.module, &self.module[value]);
        let mut words = Words::from_slice(&[self.scope(Scope::Subgroup)]);
        if let Immediate::Group(group) = instruction.immediate {
            words.push(group.to_spirv());
            let is_clustered = group == GroupOperation::ClusteredReduce;
            self.needs.add_if(is_clustered, Capability::GroupNonUniformClustered);
            self.needs.add_if(
                !is_clustered && instruction.op != Op::SubgroupBallotBitCount,
                Capability::GroupNonUniformArithmetic,
            );
        }
        if let (Op::SubgroupBroadcast | Op::QuadBroadcast, &[_, lane]) = (instruction.op, module.operands(value))
            && !module.is_module_scope(lane)
        {
            self.needs.at_least(SpirvVersion::V1_5);
        }
        words.extend(self.ids(module.operands(value)));
        self.define(value, opcode, &words);
    }

    /// SPIR-V names a runtime array by the struct that ends with it.
    fn array_length(&mut self, value: Value) {
        let (module, pointer) = (self.module, self.module.operands(value)[0]);
        let (root, indices) = module.path(pointer);
        let (outer, member) = indices.split_at(indices.len() - 1);
        let mut block = self.id(root);
        if !outer.is_empty() {
            let ty = outer.iter().try_fold(module.pointee(root), |ty, &index| module.indexed(ty, index));
            let class = self.storage_class(module.space(root).unwrap_or(Space::Storage));
            let ty = [class, self.ty(ty.unwrap_or(Type::VOID))];
            let (ty, mut words) = (self.other_type(Core::TypePointer, &ty), self.ids(outer));
            words.insert(0, block);
            block = self.compute(Core::AccessChain, ty, &words);
            self.flags(block, Op::Access, module[pointer].flags & Flags::NON_UNIFORM);
        }
        self.define(value, Core::ArrayLength, &[block, module.as_index(member[0]).unwrap_or(0)]);
    }

    fn integer_dot(&mut self, value: Value) {
        let (module, operands) = (self.module, self.module.operands(value));
        let [first, second] = [0, 1].map(|index| module.type_of(operands[index]));
        let opcodes = match (first.is_signed(), second.is_signed()) {
            (true, true) => [Core::SDot, Core::SDotAccSat],
            (true, false) => [Core::SUDot, Core::SUDotAccSat],
            _ => [Core::UDot, Core::UDotAccSat],
        };
        let mut words = self.ids(operands);
        self.needs.add(match (first.rows(), first.bits()) {
            (1, _) => {
                words.push(rspirv::spirv::PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
                Capability::DotProductInput4x8BitPacked
            }
            (4, 8) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        self.define(value, opcodes[operands.len() - 2], &words);
    }

    /// One member of the struct of two that an instruction gives.
    fn half(&mut self, value: Value, opcode: Core, head: &[u32], member: u32) {
        let (module, operands) = (self.module, self.module.operands(value));
        let first = module.type_of(operands[0]);
        let second = match module[value].op {
            Op::FrexpSignificand => first.with_scalar(Scalar::I32),
            Op::FrexpExponent => module.type_of(value),
            _ => first,
        };
        let words: Words = head.iter().copied().chain(self.ids(operands)).collect();
        self.define_member(value, opcode, [first, second], &words, member);
    }

    pub(super) fn define_member(&mut self, value: Value, opcode: Core, types: [Type; 2], words: &[u32], member: u32) {
        let types = types.map(|ty| self.ty(ty));
        let ty = self.other_type(Core::TypeStruct, &types);
        let pair = self.compute(opcode, ty, words);
        self.define(value, Core::CompositeExtract, &[pair, member]);
    }
}
