//! Atomic operations, barriers and clocks.
//!
//! Where GLSL's plain function promises as much as the module asks, that is written. Otherwise the scope and the
//! semantics are spelled out, by GL_KHR_memory_scope_semantics.

use super::Printer;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::lower::atomic_function;
use crate::back::text::{Expressions, Precedence};
use crate::ir::{Flags, Op, Scalar, Scope, Semantics, Space, Stage, Synchronization, Type, Value};

const ORDER: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);
const RESOURCES: Semantics = Semantics::BUFFER.union(Semantics::WORKGROUP).union(Semantics::IMAGE);
const STORAGE: Semantics = RESOURCES.union(Semantics::OUTPUT);
const EXTRAS: Semantics = Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE);

const WORDS: [(Semantics, &str); 10] = [
    (Semantics::BUFFER, "gl_StorageSemanticsBuffer"),
    (Semantics::WORKGROUP, "gl_StorageSemanticsShared"),
    (Semantics::IMAGE, "gl_StorageSemanticsImage"),
    (Semantics::OUTPUT, "gl_StorageSemanticsOutput"),
    (Semantics::ACQUIRE, "gl_SemanticsAcquire"),
    (Semantics::RELEASE, "gl_SemanticsRelease"),
    (Semantics::ACQUIRE_RELEASE, "gl_SemanticsAcquireRelease"),
    (Semantics::MAKE_AVAILABLE, "gl_SemanticsMakeAvailable"),
    (Semantics::MAKE_VISIBLE, "gl_SemanticsMakeVisible"),
    (Semantics::VOLATILE, "gl_SemanticsVolatile"),
];

/// GLSL takes an order only with some storage, and the reverse. `strongest` is the most that the operation allows.
fn normalized(semantics: Semantics, strongest: Semantics, own_storage: Semantics) -> Semantics {
    let order = match semantics & ORDER {
        _ if semantics.contains(Semantics::SEQUENTIALLY_CONSISTENT) => strongest,
        order if order.is_empty() || order == strongest => order,
        order @ (Semantics::ACQUIRE | Semantics::RELEASE) if strongest == Semantics::ACQUIRE_RELEASE => order,
        _ => strongest,
    };
    let storage = semantics & STORAGE | own_storage;
    if order.is_empty() || storage.is_empty() {
        semantics & Semantics::VOLATILE
    } else {
        order | storage | semantics & EXTRAS
    }
}

impl Printer<'_> {
    pub(super) fn synchronized(&mut self, value: Value, synchronization: Synchronization) {
        let (op, is_pair) = (self.module[value].op, self.module.type_of(value).is_vector());
        match (op, synchronization.memory) {
            (Op::ReadClock, Scope::Subgroup) => {
                self.require(ARB_shader_clock);
                self.push(if is_pair { "clock2x32ARB()" } else { "clockARB()" });
            }
            (Op::ReadClock, _) => {
                self.require(EXT_shader_realtime_clock);
                self.push(if is_pair { "clockRealtime2x32EXT()" } else { "clockRealtimeEXT()" });
            }
            (Op::ControlBarrier | Op::MemoryBarrier, _) => self.barrier(op, synchronization),
            _ => self.atomic(value, synchronization),
        }
    }

    fn scope(&mut self, scope: Scope) {
        self.require(KHR_memory_scope_semantics);
        self.out.extend(["gl_Scope", scope.min(Scope::Device).name()]);
    }

    /// Writes the two arguments that give the semantics, each after a comma.
    fn semantics(&mut self, semantics: Semantics) {
        for (part, none) in
            [(semantics & STORAGE, "gl_StorageSemanticsNone"), (semantics - STORAGE, "gl_SemanticsRelaxed")]
        {
            let words = WORDS.iter().filter(|row| part.contains(row.0)).map(|row| row.1);
            for (index, word) in words.chain(part.is_empty().then_some(none)).enumerate() {
                self.out.extend([if index == 0 { ", " } else { " | " }, word]);
            }
        }
    }

    fn barrier(&mut self, op: Op, Synchronization { execution, memory, mut semantics, .. }: Synchronization) {
        // Atomic counters are buffers to anything that has no word for them.
        if semantics.contains(Semantics::ATOMIC_COUNTER) && !semantics.intersects(STORAGE) {
            semantics |= RESOURCES;
        }
        // Older compilers name the storage and leave out the order.
        if !semantics.intersects(ORDER) {
            semantics |= Semantics::ACQUIRE_RELEASE;
        }
        let semantics = normalized(semantics, Semantics::ACQUIRE_RELEASE, Semantics::empty());
        let storage = semantics & STORAGE;
        if !self.dialect().is_vulkan {
            return self.opengl_barrier(op, execution, memory, storage);
        }
        let own = if self.lowered.stage == Stage::Compute { Semantics::WORKGROUP } else { Semantics::OUTPUT };
        let is_local = storage.is_empty() || (storage == own && memory <= Scope::Workgroup);
        let plain = match (op, execution, memory, storage) {
            _ if semantics.intersects(EXTRAS) => None,
            (Op::ControlBarrier, Scope::Workgroup, ..) if is_local => Some("barrier()"),
            (Op::ControlBarrier, Scope::Subgroup, Scope::Subgroup, RESOURCES) => Some("subgroupBarrier()"),
            (Op::ControlBarrier, ..) => None,
            // It orders nothing.
            _ if storage.is_empty() => return,
            _ if self.module.vulkan_memory_model => None,
            (_, _, Scope::Device, RESOURCES) => Some("memoryBarrier()"),
            (_, _, Scope::Device, Semantics::BUFFER) => Some("memoryBarrierBuffer()"),
            (_, _, Scope::Device, Semantics::IMAGE) => Some("memoryBarrierImage()"),
            _ if self.lowered.stage != Stage::Compute => None,
            (_, _, Scope::Device, Semantics::WORKGROUP) => Some("memoryBarrierShared()"),
            (_, _, Scope::Workgroup, RESOURCES) => Some("groupMemoryBarrier()"),
            _ => None,
        };
        self.require((execution == Scope::Subgroup || memory == Scope::Subgroup).then_some(KHR_shader_subgroup_basic));
        if let Some(call) = plain {
            return self.push(call);
        }
        if op == Op::ControlBarrier {
            self.push("controlBarrier(");
            self.scope(execution);
            self.push(", ");
        } else {
            self.push("memoryBarrier(");
        }
        self.scope(memory);
        self.semantics(semantics);
        self.push(")");
    }

    /// Writes the plain functions that promise at least as much, as up to two statements.
    fn opengl_barrier(&mut self, op: Op, execution: Scope, memory: Scope, storage: Semantics) {
        let (storage, is_compute) = (storage - Semantics::OUTPUT, self.lowered.stage == Stage::Compute);
        let control = (op == Op::ControlBarrier).then_some(if execution == Scope::Subgroup {
            "subgroupBarrier()"
        } else {
            "barrier()"
        });
        self.require((control.is_some() && execution == Scope::Subgroup).then_some(KHR_shader_subgroup_basic));
        let fence = match storage {
            _ if storage.is_empty() => None,
            Semantics::WORKGROUP if control.is_some() || !is_compute => None,
            Semantics::WORKGROUP => Some("memoryBarrierShared()"),
            _ if is_compute && memory <= Scope::Workgroup => Some("groupMemoryBarrier()"),
            Semantics::BUFFER if self.dialect().since(310, 430) => Some("memoryBarrierBuffer()"),
            Semantics::IMAGE if self.dialect().since(310, 430) => Some("memoryBarrierImage()"),
            _ => Some("memoryBarrier()"),
        };
        self.out.extend([fence, fence.and(control).and(Some("; ")), control].into_iter().flatten());
    }

    fn atomic(&mut self, value: Value, synchronization: Synchronization) {
        let (module, op, operands) = (self.module, self.module[value].op, self.module.operands(value));
        let (pointer, cell) = (operands[0], module.pointee(operands[0]));
        let is_vulkan = self.dialect().is_vulkan;
        self.require(match cell.scalar() {
            Some(Scalar::I64 | Scalar::U64) => {
                Some(if is_vulkan { EXT_shader_atomic_int64 } else { NV_shader_atomic_int64 })
            }
            _ if cell == Type::of(Scalar::F16) || matches!(op, Op::AtomicFMin | Op::AtomicFMax) => {
                Some(EXT_shader_atomic_float2)
            }
            _ if module.space(pointer) == Some(Space::Image) && op == Op::AtomicExchange && !is_vulkan => None,
            _ => cell.is_float().then_some(if is_vulkan { EXT_shader_atomic_float } else { NV_shader_atomic_float }),
        });
        let strongest = match op {
            Op::AtomicLoad => Semantics::ACQUIRE,
            Op::AtomicStore => Semantics::RELEASE,
            _ => Semantics::ACQUIRE_RELEASE,
        };
        if let (Op::TexelPointer, &[image, address, sample]) = (module[pointer].op, module.operands(pointer)) {
            self.out.extend(["imageAtomic", atomic_function(op), "("]);
            self.is_non_uniform = module[pointer].flags.contains(Flags::NON_UNIFORM);
            self.operand(image, Precedence::Any);
            self.is_non_uniform = false;
            let has_samples = module.types.as_image(module.pointee(image)).is_some_and(|image| image.multisampled);
            self.more_arguments([address, sample].into_iter().take(1 + usize::from(has_samples)));
        } else {
            self.out.extend(["atomic", atomic_function(op), "("]);
            self.operand(pointer, Precedence::Any);
        }
        // A compare-exchange has its comparand first.
        self.more_arguments(operands[1..].iter().rev().copied());
        let own_storage = match module.space(pointer) {
            Some(Space::Image) => Semantics::IMAGE,
            Some(Space::Workgroup) => Semantics::WORKGROUP,
            _ => Semantics::BUFFER,
        };
        let semantics = normalized(synchronization.semantics, strongest, own_storage);
        let default_scope = if module.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device };
        if !semantics.is_empty() || synchronization.memory > default_scope || strongest != Semantics::ACQUIRE_RELEASE {
            self.push(", ");
            self.scope(synchronization.memory);
            self.semantics(semantics);
            if op == Op::AtomicCompareExchange {
                self.semantics(normalized(synchronization.unequal, Semantics::ACQUIRE, own_storage));
            }
        }
        self.push(")");
    }

    fn more_arguments(&mut self, arguments: impl Iterator<Item = Value>) {
        for argument in arguments {
            self.push(", ");
            self.operand(argument, Precedence::Any);
        }
    }
}
