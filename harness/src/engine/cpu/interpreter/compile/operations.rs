//! The instructions that give values.

use shaderproof_translator::ir::{Flags, GroupOperation, Immediate, Op, Scalar, Scope, Type, Value};
use shaderproof_translator::passes::fold::{self, Numbers};
use smallvec::{SmallVec, smallvec};

use super::{Compiled, Compiler, run};
use crate::engine::cpu::Collective;
use crate::engine::cpu::interpreter::code::{Action, CollectiveStep, Register, Registers};
use crate::engine::cpu::interpreter::kernels::{self, Operation, Signature};
use crate::engine::{EngineError, lacks};
use crate::script::Stage;

impl Compiler<'_> {
    pub(super) fn operation(&mut self, value: Value) -> Compiled<Registers> {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        let (op, count) = (instruction.op, self.check_size(instruction.ty)?);
        let mut fresh = |action: fn(Register) -> Action| {
            let result = self.allocate(1);
            self.push(action(result));
            result
        };
        match op {
            Op::Demote => self.push(Action::Demote),
            Op::IsHelperInvocation => return Ok(smallvec![fresh(|result| Action::IsHelper { result })]),
            Op::ReadClock => {
                return Ok(Registers::from_slice(&[fresh(|result| Action::Clock { result }), Register::ZERO][..count]));
            }
            Op::Access => self.access(value)?,
            Op::Store => self.store(operands[0], operands[1])?,
            Op::Load => return self.load(operands[0]),
            Op::ArrayLength => return self.array_length(operands[0]),
            // The atomic operation takes a texel pointer apart, and fragments already run in order.
            Op::TexelPointer | Op::BeginInterlock | Op::EndInterlock => {}
            Op::ControlBarrier | Op::MemoryBarrier => self.barrier(instruction.immediate),
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                return self.interpolate(op, operands, count);
            }
            _ if op.is_atomic() => return self.atomic(value),
            _ if op.has_image_arguments() || (Op::ImageQuerySize..=Op::ImageQuerySamples).contains(&op) => {
                return self.image(value, count);
            }
            _ if (Op::DPdx..=Op::FwidthCoarse).contains(&op) => {
                let registers = self.value(operands[0])?;
                return Ok(self.derivative(op, instruction.ty.scalar().unwrap_or(Scalar::F32), registers));
            }
            _ if (Op::SubgroupElect..=Op::QuadAny).contains(&op) => return self.subgroup(value, count),
            _ => return self.pure(value, count),
        }
        Ok(Registers::new())
    }

    fn barrier(&mut self, immediate: Immediate) {
        let Immediate::Synchronization(barrier) = immediate else { return };
        self.push(Action::Fence {
            semantics: barrier.semantics,
            is_subgroup_barrier: barrier.execution == Scope::Subgroup,
        });
        if barrier.execution >= Scope::Workgroup && self.code.stage == Stage::Compute {
            self.push(Action::WorkgroupBarrier);
        }
    }

    fn interpolate(&mut self, op: Op, operands: &[Value], count: usize) -> Compiled<Registers> {
        let (pointer, argument) = (self.pointer(operands[0])?, self.padded(&operands[1..])?);
        let component = |index: usize| {
            let (address, result) = (self.address(pointer.base, pointer.laid.offset + index as u64), self.allocate(1));
            self.push(Action::Interpolate { op, result, address, argument });
            result
        };
        Ok((0..count).map(component).collect())
    }

    /// Without quads every derivative is 0.
    pub(super) fn derivative(&mut self, op: Op, scalar: Scalar, value: Registers) -> Registers {
        let count = value.len();
        match self.has_derivatives {
            true => self.collective(Collective::new(op, scalar), value, Register::ZERO, count),
            false => Registers::from_elem(Register::ZERO, count),
        }
    }

    fn subgroup(&mut self, value: Value, count: usize) -> Compiled<Registers> {
        let (instruction, operands) = (&self.module[value], self.module.operands(value));
        let (first, rest) = operands.split_at(operands.len().min(1));
        let scalar = first.first().and_then(|&first| self.module.type_of(first).scalar()).unwrap_or(Scalar::Bool);
        let group = if let Immediate::Group(group) = instruction.immediate { group } else { GroupOperation::Reduce };
        let cluster = rest.get(usize::from(!instruction.op.has_group_operation())).and_then(|&size| self.index(size));
        let operation = Collective { op: instruction.op, scalar, group, cluster: cluster.unwrap_or(0) };
        let (registers, [argument]) = (self.joined(first)?, self.padded(rest)?);
        Ok(self.collective(operation, registers, argument, count))
    }

    fn collective(&mut self, operation: Collective, value: Registers, argument: Register, count: usize) -> Registers {
        let result = self.allocate(count);
        self.push(Action::Collective(Box::new(CollectiveStep { operation, value, argument, result, count })));
        run(result, count)
    }

    pub(super) fn compute(&mut self, signature: Signature, operands: &[Register]) -> Register {
        self.compute_with(signature, kernels::kernel(signature), operands)
    }

    fn compute_with(&mut self, signature: Signature, kernel: kernels::Kernel, operands: &[Register]) -> Register {
        let operands: [_; 4] = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        let is_hazardous = signature.is_hazardous(|index| self.known.get(&operands[index].0).copied());
        let result = self.allocate(1);
        self.push(Action::Compute { operation: Operation { signature, kernel, is_hazardous }, result, operands });
        result
    }

    fn select(&mut self, operands: [Register; 3]) -> Register {
        let result = self.allocate(1);
        self.push(Action::Select { result, operands });
        result
    }

    /// `yes` where `index` is `wanted`, and else `no`.
    fn select_at(&mut self, index: Register, wanted: usize, [yes, no]: [Register; 2]) -> Register {
        let wanted = self.constant(wanted as u64);
        let is_wanted =
            self.compute(Signature { op: Op::IEqual, from: [Scalar::U32; 2], to: Scalar::Bool }, &[index, wanted]);
        self.select([is_wanted, yes, no])
    }

    /// Folds registers with one operation, from the left.
    fn chain(&mut self, op: Op, scalar: Scalar, registers: &[Register]) -> Register {
        registers[1..].iter().fold(registers[0], |sum, &next| self.compute(Signature::same(op, scalar), &[sum, next]))
    }

    fn pure(&mut self, value: Value, count: usize) -> Compiled<Registers> {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        let (op, ty) = (instruction.op, instruction.ty);
        let mut values = SmallVec::<[(Type, Registers); 4]>::new();
        for &operand in operands {
            values.push((module.type_of(operand), self.value(operand)?));
        }
        let all = || values.iter().flat_map(|value| value.1.iter().copied());
        let Some((first_type, first)) = values.first() else { return Ok(Registers::new()) };
        // A scalar stands for each component.
        let at = |operand: usize, index: usize| values[operand].1[index.min(values[operand].1.len() - 1)];
        let (rows, columns) = (first_type.rows() as usize, first_type.columns() as usize);
        Ok(match (op, instruction.immediate) {
            (Op::Construct | Op::CopyLogical | Op::ArithmeticFence, _) => all().collect(),
            (Op::Bitcast, _) if first_type.bits() == ty.bits() => first.clone(),
            (Op::Image, _) => smallvec![first[0]],
            (Op::SampledImage, _) => smallvec![first[0], at(1, 0)],
            (Op::TexelsResident, _) => smallvec![self.constant(1)],
            (Op::Extract, _) => {
                let part =
                    first.get(self.before(*first_type, instruction.index())..).and_then(|rest| rest.get(..count));
                Registers::from_slice(part.ok_or_else(past_the_end)?)
            }
            (Op::Insert, _) => {
                let (mut whole, part) = (first.clone(), &values[1].1);
                let place =
                    whole.get_mut(self.before(ty, instruction.index())..).and_then(|rest| rest.get_mut(..part.len()));
                place.ok_or_else(past_the_end)?.copy_from_slice(part);
                whole
            }
            (Op::Shuffle, Immediate::Swizzle(swizzle)) => {
                swizzle.components().iter().map(|&index| all().nth(index.into()).unwrap_or_default()).collect()
            }
            (Op::Transpose, _) => (0..count).map(|index| first[index % columns * rows + index / columns]).collect(),
            (Op::Select, _) => {
                (0..count).map(|index| self.select([0, 1, 2].map(|operand| at(operand, index)))).collect()
            }
            (Op::ExtractDynamic | Op::InsertDynamic, _) => {
                let length = self.constant(rows as u64);
                let index = self.indexed(Register::ZERO, operands[operands.len() - 1], 1, length)?;
                match op {
                    Op::InsertDynamic => {
                        (0..rows).map(|row| self.select_at(index, row, [at(1, 0), first[row]])).collect()
                    }
                    _ => smallvec![(1..rows).fold(first[0], |other, row| self.select_at(
                        index,
                        row,
                        [first[row], other]
                    ))],
                }
            }
            (Op::Any, _) => smallvec![self.chain(Op::LogicalOr, Scalar::Bool, first)],
            (Op::All, _) => smallvec![self.chain(Op::LogicalAnd, Scalar::Bool, first)],
            (Op::Length | Op::Distance | Op::Normalize, _) if rows > 1 => {
                let same = |op| Signature::same(op, ty.scalar().unwrap_or(Scalar::F32));
                let mut vector = first.clone();
                if op == Op::Distance {
                    (0..rows).for_each(|row| vector[row] = self.compute(same(Op::FSub), &[first[row], at(1, row)]));
                }
                let squared = self.product(ty, &vector, 1, &vector);
                let length = self.compute(same(Op::Sqrt), &squared);
                match op {
                    Op::Normalize => vector.iter().map(|&it| self.compute(same(Op::FDiv), &[it, length])).collect(),
                    _ => smallvec![length],
                }
            }
            (Op::Dot | Op::VectorTimesMatrix, _) => self.product(ty, first, 1, &values[1].1),
            (Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct, _) => {
                self.product(ty, first, rows, &values[1].1)
            }
            _ => return self.arithmetic(value, &values, count),
        })
    }

    /// A product of matrices, of which the left has `rows`. Each step rounds, as it does on a device.
    fn product(&mut self, ty: Type, left: &[Register], rows: usize, right: &[Register]) -> Registers {
        let scalar = ty.scalar().unwrap_or(Scalar::F32);
        let mut result = Registers::new();
        for column in right.chunks(left.len() / rows) {
            for row in 0..rows {
                let factors = left[row..].iter().step_by(rows).zip(column);
                let terms: Registers =
                    factors.map(|(&x, &y)| self.compute(Signature::same(Op::FMul, scalar), &[x, y])).collect();
                result.push(self.chain(Op::FAdd, scalar, &terms));
            }
        }
        result
    }

    fn arithmetic(&mut self, value: Value, values: &[(Type, Registers)], count: usize) -> Compiled<Registers> {
        let instruction = &self.module[value];
        let (op, ty, missing) = (instruction.op, instruction.ty, || lacks(format!("the operation {}", instruction.op)));
        let scalar = |index: usize| values[index.min(values.len() - 1)].0.scalar().ok_or_else(missing);
        let op = if matches!(op, Op::VectorTimesScalar | Op::MatrixTimesScalar) { Op::FMul } else { op };
        let signature = Signature { op, from: [scalar(0)?, scalar(1)?], to: ty.scalar().ok_or_else(missing)? };
        if signature.evaluate([0; 4]).is_some() {
            let truncates = op == Op::FConvert && instruction.flags.contains(Flags::ROUND_TOWARD_ZERO);
            let kernel = if truncates { kernels::toward_zero } else { kernels::kernel(signature) };
            let component = |index: usize| {
                let operands: Registers = values.iter().map(|(_, it)| it[index.min(it.len() - 1)]).collect();
                self.compute_with(signature, kernel, &operands)
            };
            return Ok((0..count).map(component).collect());
        }
        let zeros: Vec<_> =
            values.iter().map(|(ty, registers)| Numbers::new(*ty, smallvec![0; registers.len()])).collect();
        fold::whole(op, ty, &zeros).ok_or_else(missing)?;
        let result = self.allocate(count);
        self.push(Action::Whole { op, ty, result, operands: values.into() });
        Ok(run(result, count))
    }
}

fn past_the_end() -> EngineError {
    EngineError::Pipeline("a constant index lies past the end of a specialized array".into())
}
