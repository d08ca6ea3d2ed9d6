//! The IR of the functions in the table.

use super::atomics::{scope, semantics, widest_scope};
use crate::front::glsl::{Dialect, Pragmas};
use crate::ir::{
    Builder, Effect, GroupOperation, Immediate, Op, Scalar, Scope, Semantics, Stage, Synchronization, Type, Value,
    Values,
};
use crate::passes::fold;

/// An operation for each kind of component.
#[derive(Clone, Copy, Debug)]
pub(super) struct ByType {
    pub float: Op,
    pub signed: Op,
    pub unsigned: Op,
    pub boolean: Op,
}

impl ByType {
    pub const MINIMUM: Self = Self { float: Op::FMin, signed: Op::SMin, unsigned: Op::UMin, boolean: Op::LogicalAnd };
    pub const MAXIMUM: Self = Self { float: Op::FMax, signed: Op::SMax, unsigned: Op::UMax, boolean: Op::LogicalOr };

    fn of(self, ty: Type) -> Op {
        match ty.scalar() {
            Some(Scalar::Bool) => self.boolean,
            _ if ty.is_float() => self.float,
            _ if ty.is_signed() => self.signed,
            _ => self.unsigned,
        }
    }

    fn apply(self, b: &mut Builder, left: Value, right: Value) -> Value {
        fold::apply(b, self.of(b.type_of(left)), &[left, right])
    }
}

/// What a function does with its arguments.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    /// One instruction of the arguments as they are.
    Plain(Op),
    /// One instruction, with each scalar repeated for every component.
    Each(ByType),
    /// Two instructions of the same inputs. Their results go to the function's result, and then to its outputs.
    Two(Op, Op),
    /// A binary operation on the first two arguments, and then on that and the third.
    Chain(ByType),
    Median,
    /// `mix` by Booleans.
    Choose,
    Dot,
    MultiplyColumns,
    Derivative(Op),
    /// The noise functions, which GLSL 4.40 defines to give zero.
    Zero,
    ToYuv,
    FromYuv,
    /// A control barrier that also orders this memory.
    Barrier(Scope, Semantics),
    /// A memory barrier.
    Fence(Scope, Semantics),
    /// Either barrier, with its scopes and semantics as arguments.
    ScopedBarrier(Op),
    Clock(Scope),
    Group(ByType, GroupOperation),
    Broadcast,
    QuadSwap(u8),
    /// The first 64 bits of a ballot.
    LongBallot,
}

impl Action {
    pub fn has_effects(self) -> bool {
        match self {
            Self::Plain(op) => op.effect() == Effect::Writes,
            Self::Barrier(..) | Self::Fence(..) | Self::ScopedBarrier(_) | Self::Clock(_) => true,
            _ => false,
        }
    }

    /// Whether constant arguments give a constant.
    pub fn can_fold(self) -> bool {
        match self {
            Self::Plain(op) => op.effect() == Effect::Pure && !op.is_subgroup() && op != Op::TexelsResident,
            Self::Each(_) | Self::Chain(_) | Self::Median | Self::Choose | Self::Dot | Self::MultiplyColumns => true,
            Self::Derivative(_) | Self::ToYuv | Self::FromYuv => true,
            _ => false,
        }
    }

    pub fn write(self, b: &mut Builder, dialect: &Dialect, ty: Type, values: &[Value]) -> Result<Value, String> {
        let first = values.first().map_or(Type::VOID, |&first| b.type_of(first));
        let barrier = |b: &mut Builder, op, execution, memory, semantics| {
            let synchronization = Synchronization { execution, semantics, ..Synchronization::relaxed(memory) };
            b.emit_with(op, ty, &[], Immediate::Synchronization(synchronization))
        };
        Ok(match self {
            Self::Plain(op) => fold::emit(b, op, ty, values),
            Self::Each(ops) => {
                let mut operands = Values::from_slice(values);
                for operand in &mut operands {
                    if b.type_of(*operand).rows() != ty.rows() {
                        *operand = b.splat(*operand, ty.rows());
                    }
                }
                fold::emit(b, ops.of(first), ty, &operands)
            }
            Self::Two(leading, trailing) => {
                let (inputs, outputs) = values.split_at(values.len() - 1 - usize::from(ty == Type::VOID));
                let last = outputs[outputs.len() - 1];
                let results =
                    [(leading, first), (trailing, b.pointee(last))].map(|(op, ty)| fold::emit(b, op, ty, inputs));
                outputs.iter().rev().zip(results.iter().rev()).for_each(|(&output, &value)| _ = b.store(output, value));
                results[0]
            }
            Self::Chain(ops) => values[1..].iter().fold(values[0], |left, &right| ops.apply(b, left, right)),
            Self::Median => {
                let [low, high] = [ByType::MINIMUM, ByType::MAXIMUM].map(|ops| ops.apply(b, values[0], values[1]));
                let capped = ByType::MINIMUM.apply(b, high, values[2]);
                ByType::MAXIMUM.apply(b, low, capped)
            }
            Self::Choose => fold::emit(b, Op::Select, ty, &[values[2], values[1], values[0]]),
            Self::Dot => fold::emit(b, if first.is_scalar() { Op::FMul } else { Op::Dot }, ty, values),
            Self::MultiplyColumns => b.construct_with(ty, |b, index| {
                let columns = [values[0], values[1]].map(|matrix| b.extract(matrix, index));
                fold::apply(b, Op::FMul, &columns)
            }),
            Self::Derivative(_) if b[values[0]].op.is_constant() => b.zero(ty),
            Self::Derivative(op) => at_32_bits(b, op, values[0]),
            Self::Zero => b.zero(ty),
            Self::ToYuv | Self::FromYuv => convert_color(b, values[0], values[1], matches!(self, Self::ToYuv)),
            Self::Barrier(Scope::Workgroup, _) if dialect.stage == Stage::TessellationControl => {
                // Without the Vulkan memory model, the barrier orders the outputs by itself.
                match dialect.pragmas.contains(Pragmas::VULKAN_MEMORY_MODEL) {
                    true => {
                        barrier(b, Op::ControlBarrier, Scope::Workgroup, Scope::Workgroup, ordered(Semantics::OUTPUT))
                    }
                    false => barrier(b, Op::ControlBarrier, Scope::Workgroup, Scope::Invocation, Semantics::empty()),
                }
            }
            Self::Barrier(scope, memory) => barrier(b, Op::ControlBarrier, scope, scope, ordered(memory)),
            Self::Fence(scope, memory) => {
                barrier(b, Op::MemoryBarrier, Scope::Invocation, scope.min(widest_scope(dialect)), ordered(memory))
            }
            Self::ScopedBarrier(op) => {
                let (execution, rest) = values.split_at(values.len() - 3);
                let execution = execution.first().map_or(Ok(Scope::Invocation), |&value| scope(b, value))?;
                let (memory, semantics) = (scope(b, rest[0])?, semantics(b, op, rest[1], rest[2])?);
                barrier(b, op, execution, memory, semantics)
            }
            Self::Clock(scope) => barrier(b, Op::ReadClock, Scope::Invocation, scope, Semantics::empty()),
            Self::Group(ops, group) => {
                if values.get(1).and_then(|&size| b.as_bits(size)).is_some_and(|size| !size.is_power_of_two()) {
                    return Err("the size of a cluster must be a power of two".to_owned());
                }
                b.emit_with(ops.of(first), ty, values, Immediate::Group(group))
            }
            // Before SPIR-V 1.5, a broadcast can only be from a constant lane.
            Self::Broadcast if b.is_module_scope(values[1]) => b.emit(Op::SubgroupBroadcast, ty, values),
            Self::Broadcast => b.emit(Op::SubgroupShuffle, ty, values),
            Self::QuadSwap(direction) => {
                let direction = b.u32(direction.into());
                b.emit(Op::QuadSwap, ty, &[values[0], direction])
            }
            Self::LongBallot => {
                let mask = b.apply(Op::SubgroupBallot, values);
                let low = b.resize(mask, 2);
                b.bitcast(low, ty)
            }
        })
    }
}

fn ordered(memory: Semantics) -> Semantics {
    memory | Semantics::ACQUIRE_RELEASE
}

/// SPIR-V has derivatives of 32-bit floats only.
fn at_32_bits(b: &mut Builder, op: Op, value: Value) -> Value {
    let own = b.type_of(value).scalar().unwrap_or(Scalar::F32);
    let wide = b.convert(value, Scalar::F32);
    let result = b.apply(op, &[wide]);
    b.convert(result, own)
}

/// For each value of `yuvCscStandardEXT`: the weights of red and blue in luma (ITU-R BT.601 and BT.709), the range of
/// luma, that of chroma, and the luma of black, in 255ths.
const STANDARDS: [[f64; 5]; 3] =
    [[0.299, 0.114, 219.0, 224.0, 16.0], [0.299, 0.114, 255.0, 255.0, 0.0], [0.2126, 0.0722, 219.0, 224.0, 16.0]];

fn convert_color(b: &mut Builder, color: Value, standard: Value, is_to_yuv: bool) -> Value {
    let (vector, matrix) = (Type::vector(Scalar::F32, 3), Type::matrix(Scalar::F32, 3, 3));
    let constant = |b: &mut Builder, numbers: [f64; 3], scale: f64| {
        b.construct_with(vector, |b, index| b.constant(Type::F32, numbers[index as usize] * scale / 255.0))
    };
    let mut result = color;
    for ([red, blue, luma, chroma, black], number) in STANDARDS.into_iter().zip(0..) {
        let green = 1.0 - red - blue;
        let rows = [
            constant(b, [red, green, blue], luma),
            constant(b, [-red, -green, 1.0 - blue], chroma / (2.0 - 2.0 * blue)),
            constant(b, [1.0 - red, -green, -blue], chroma / (2.0 - 2.0 * red)),
        ];
        let (forward, offset) = (b.construct(matrix, &rows), constant(b, [black, 128.0, 128.0], 1.0));
        let converted = if is_to_yuv {
            let centered = fold::apply(b, Op::VectorTimesMatrix, &[color, forward]);
            fold::apply(b, Op::FAdd, &[centered, offset])
        } else {
            let operands = [fold::apply(b, Op::FSub, &[color, offset]), fold::apply(b, Op::MatrixInverse, &[forward])];
            fold::apply(b, Op::VectorTimesMatrix, &operands)
        };
        let number = b.i32(number);
        let is_it = fold::apply(b, Op::IEqual, &[standard, number]);
        result = fold::emit(b, Op::Select, vector, &[is_it, converted, result]);
    }
    result
}
