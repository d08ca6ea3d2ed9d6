//! Atomic functions on memory, texels and counters, and the scopes and semantics that they share with barriers.

use super::{Call, Kind, Overload, Parameter, Parameters, Passing, ResultPrecision};
use crate::front::glsl::Extension::*;
use crate::front::glsl::{Dialect, Flavor, Gate, NEVER, Pragmas};
use crate::ir::{
    Builder, Dimension, Flags, ImageFormat, Immediate, Op, Scalar, Scope, Semantics, Space, Synchronization, Type,
    Value, Values,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Memory,
    Texel,
    Counter(CounterSource),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CounterSource {
    /// Reading, incrementing and decrementing.
    Basic,
    Core,
    Extension,
}

/// An atomic function. Its operation is the one for unsigned integers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Atomic {
    target: Target,
    op: Op,
}

impl Atomic {
    pub fn from_name(name: &str) -> Option<Self> {
        let basic = Target::Counter(CounterSource::Basic);
        let (target, operation) = match name.strip_prefix("atomicCounter") {
            Some("") => (basic, "Load"),
            Some("Increment") => (basic, "Add"),
            Some("Decrement") => (basic, "Subtract"),
            Some("Load" | "Store" | "LoadARB" | "StoreARB") => return None,
            Some(rest) => match rest.strip_suffix("ARB") {
                Some(rest) => (Target::Counter(CounterSource::Extension), rest),
                None => (Target::Counter(CounterSource::Core), rest),
            },
            None => match name.strip_prefix("imageAtomic") {
                Some(rest) => (Target::Texel, rest),
                None => (Target::Memory, name.strip_prefix("atomic")?),
            },
        };
        let op = match operation {
            "Add" => Op::AtomicIAdd,
            "Subtract" if matches!(target, Target::Counter(_)) => Op::AtomicISub,
            "Min" => Op::AtomicUMin,
            "Max" => Op::AtomicUMax,
            "And" => Op::AtomicAnd,
            "Or" => Op::AtomicOr,
            "Xor" => Op::AtomicXor,
            "Exchange" => Op::AtomicExchange,
            "CompSwap" => Op::AtomicCompareExchange,
            "Load" => Op::AtomicLoad,
            "Store" => Op::AtomicStore,
            _ => return None,
        };
        Some(Self { target, op })
    }

    pub fn gate(self) -> Gate {
        match (self.target, self.op) {
            (Target::Counter(CounterSource::Basic), _) => Gate::new(310, 420, &[ArbShaderAtomicCounters]),
            (Target::Counter(CounterSource::Core), _) => Gate::new(NEVER, 460, &[]),
            (Target::Counter(CounterSource::Extension), _) => Gate::only(&[ArbShaderAtomicCounterOps]),
            (_, Op::AtomicLoad | Op::AtomicStore) => Gate::only(&[KhrMemoryScopeSemantics]),
            (Target::Memory, _) => Gate::new(310, 430, &[ArbShaderStorageBufferObject, ArbComputeShader]),
            (Target::Texel, _) => Gate::new(320, 420, &[ArbShaderImageLoadStore, OesShaderImageAtomic]),
        }
    }

    /// The operation on cells of a type, if the dialect has it.
    fn op_on(self, scalar: Scalar, dialect: &Dialect) -> Option<Op> {
        let op = match self.op {
            Op::AtomicUMin if scalar.is_signed() => Op::AtomicSMin,
            Op::AtomicUMax if scalar.is_signed() => Op::AtomicSMax,
            Op::AtomicUMin if scalar.is_float() => Op::AtomicFMin,
            Op::AtomicUMax if scalar.is_float() => Op::AtomicFMax,
            Op::AtomicIAdd if scalar.is_float() => Op::AtomicFAdd,
            Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor | Op::AtomicCompareExchange if scalar.is_float() => {
                return None;
            }
            op => op,
        };
        let gate = match (scalar, op) {
            (Scalar::I32 | Scalar::U32, _) => Gate::ALWAYS,
            (Scalar::I64 | Scalar::U64, _) => {
                Gate::only(&[ExtShaderAtomicInt64, NvShaderAtomicInt64, ExtShaderImageInt64])
            }
            (Scalar::F16, _) | (_, Op::AtomicFMin | Op::AtomicFMax) => Gate::only(&[ExtShaderAtomicFloat2]),
            (Scalar::F32, Op::AtomicExchange) if self.target == Target::Texel => {
                Gate::new(310, 450, &[ArbEs31Compatibility, NvShaderAtomicFloat, ExtShaderAtomicFloat])
            }
            (Scalar::F32, _) => Gate::only(&[ExtShaderAtomicFloat, NvShaderAtomicFloat]),
            (Scalar::F64, _) => Gate::only(&[ExtShaderAtomicFloat]),
            _ => return None,
        };
        dialect.allows(&gate).then_some(op)
    }

    /// How many values of the cell's type it takes.
    fn data_count(self) -> usize {
        if self.target == Target::Counter(CounterSource::Basic) { 0 } else { *self.op.arity().start() as usize - 1 }
    }

    pub fn overload(self, call: &Call) -> Option<Overload> {
        let first = call.arguments.first()?;
        let is_counter = matches!(self.target, Target::Counter(_));
        (is_counter == (first.flavor == Flavor::AtomicCounter)).then_some(())?;
        let mut parameters = Parameters::from_iter([Parameter { ty: first.ty, passing: Passing::Memory }]);
        let mut cell = first.ty;
        if self.target == Target::Texel {
            let image = call.types.as_image(cell).filter(|it| it.storage && it.dimension != Dimension::Subpass)?;
            parameters.extend(super::images::address(image));
            cell = Type::of(image.texel);
        }
        self.op_on(cell.scalar().filter(|_| cell.is_scalar())?, call.dialect)?;
        parameters.extend((0..self.data_count()).map(|_| cell.into()));
        let is_scoped = call.arguments.len() > parameters.len() || matches!(self.op, Op::AtomicLoad | Op::AtomicStore);
        if is_scoped && !is_counter && call.dialect.enabled(KhrMemoryScopeSemantics) {
            let count = if self.op == Op::AtomicCompareExchange { 5 } else { 3 };
            parameters.extend((0..count).map(|_| Parameter { ty: Type::I32, passing: Passing::Constant }));
        }
        let (reads, writes) = (self.op != Op::AtomicStore, self.op != Op::AtomicLoad);
        let overload = call.fit(if reads { cell } else { Type::VOID }, parameters, Kind::Atomic(self))?;
        Some(Overload { precision: ResultPrecision::High, has_effects: true, reads, writes, ..overload })
    }

    pub fn write(self, b: &mut Builder, dialect: &Dialect, values: &[Value]) -> Result<Value, String> {
        let (pointer, rest) = match (self.target, b.space(values[0])) {
            (Target::Texel, _) => texel_pointer(b, values)?,
            (Target::Counter(_), _) | (_, Some(Space::Storage | Space::Workgroup)) => (values[0], &values[1..]),
            _ => return Err("an atomic function needs a variable in shared memory or in a buffer".to_owned()),
        };
        let cell = b.pointee(pointer);
        let op = cell.scalar().and_then(|scalar| self.op_on(scalar, dialect)).unwrap_or(self.op);
        let (data, order) = rest.split_at(self.data_count());
        let mut synchronization = Synchronization::relaxed(widest_scope(dialect));
        if let &[memory, storage, ordering, ref unequal @ ..] = order {
            synchronization.memory = scope(b, memory)?;
            synchronization.semantics = semantics(b, op, storage, ordering)?;
            if let &[storage, ordering] = unequal {
                synchronization.unequal = semantics(b, Op::AtomicLoad, storage, ordering)?;
            }
        }
        // GLSL has a compare-exchange's comparand first, and the IR has it last.
        let mut operands: Values = std::iter::once(pointer).chain(data.iter().rev().copied()).collect();
        let is_step = data.is_empty() && op != Op::AtomicLoad;
        operands.extend(is_step.then(|| b.u32(1)));
        let ty = if op == Op::AtomicStore { Type::VOID } else { cell };
        let before = b.emit_with(op, ty, &operands, Immediate::Synchronization(synchronization));
        // A decrement alone gives the value after it.
        Ok(if is_step && op == Op::AtomicISub { b.apply_number(Op::ISub, before, 1.0) } else { before })
    }
}

/// The pointer to the texel that the first arguments name, and the other arguments.
fn texel_pointer<'a>(b: &mut Builder, values: &'a [Value]) -> Result<(Value, &'a [Value]), String> {
    use ImageFormat::*;
    let is_parameter = b[b.root(values[0])].op == Op::Parameter;
    let image = b.types.as_image(b.pointee(values[0]));
    let image = image.filter(|image| is_parameter || matches!(image.format, R32i | R32ui | R32f | R64i | R64ui));
    let image = image.ok_or("an atomic function needs an image whose format is `r32i`, `r32ui` or `r32f`")?;
    let sample = if image.multisampled { values[2] } else { b.i32(0) };
    let ty = Type::of(image.texel).pointer(Space::Image);
    let pointer = b.emit(Op::TexelPointer, ty, &[values[0], values[1], sample]);
    let inherited = b[values[0]].flags & Flags::NON_UNIFORM;
    b.add_flags(pointer, inherited);
    Ok((pointer, &values[2 + usize::from(image.multisampled)..]))
}

/// The scope of the functions that name none.
pub(super) fn widest_scope(dialect: &Dialect) -> Scope {
    if dialect.pragmas.contains(Pragmas::VULKAN_MEMORY_MODEL) { Scope::QueueFamily } else { Scope::Device }
}

/// The scope that an argument names. GLSL's constants have SPIR-V's numbers.
pub(super) fn scope(b: &mut Builder, value: Value) -> Result<Scope, String> {
    let scope = b.as_index(value).and_then(Scope::from_spirv).filter(|&scope| scope != Scope::CrossDevice);
    b.vulkan_memory_model |= scope == Some(Scope::QueueFamily);
    Ok(scope.ok_or("a scope must be one of the `gl_Scope` constants")?)
}

/// The semantics that two arguments name, if `op` can have them.
pub(super) fn semantics(b: &mut Builder, op: Op, storage: Value, ordering: Value) -> Result<Semantics, String> {
    use Semantics as S;
    let read = |value, allowed: S| S::from_bits(b.as_index(value)?.try_into().ok()?).filter(|&it| allowed.contains(it));
    let (orders, extras) =
        (S::ACQUIRE | S::RELEASE | S::ACQUIRE_RELEASE, S::MAKE_AVAILABLE | S::MAKE_VISIBLE | S::VOLATILE);
    let storage = read(storage, S::BUFFER | S::WORKGROUP | S::IMAGE | S::OUTPUT)
        .ok_or("storage semantics must be made of the `gl_StorageSemantics` constants")?;
    let ordering = read(ordering, orders | extras).ok_or("semantics must be made of the `gl_Semantics` constants")?;
    let [acquires, releases] = [S::ACQUIRE, S::RELEASE].map(|order| ordering.intersects(order | S::ACQUIRE_RELEASE));
    let problem = match op {
        _ if (ordering & orders).bits().count_ones() > 1 => "semantics can have only one order",
        Op::AtomicLoad if releases => "a load cannot release",
        Op::AtomicStore if acquires => "a store cannot acquire",
        _ if ordering.contains(S::MAKE_AVAILABLE) && !releases => "only a release can make writes available",
        _ if ordering.contains(S::MAKE_VISIBLE) && !acquires => "only an acquire can make writes visible",
        _ if ordering.contains(S::VOLATILE) && !op.is_atomic() => "a barrier cannot be volatile",
        Op::MemoryBarrier if !acquires && !releases => "a memory barrier needs an order",
        _ if (acquires || releases) && storage.is_empty() && !op.is_atomic() => "an order needs storage semantics",
        _ => {
            b.vulkan_memory_model |= ordering.intersects(extras) || storage.contains(S::OUTPUT);
            // Vulkan takes an order only together with some storage, and neither means anything alone.
            let orders_storage = (acquires || releases) && !storage.is_empty();
            return Ok(if orders_storage { storage | ordering } else { ordering & S::VOLATILE });
        }
    };
    Err(problem.to_owned())
}
