//! Loads, stores and atomic operations on buffers and shared memory, and the barriers that order them.

use super::bounds::upper_bound;
use super::lanes::{Lane, Lanes, Operand, ZEROS};
use super::resources::Kind;
use super::storage::{Cursor, Shape, StorageId};
use super::{Reader, deferred};
use crate::ir::{
    Decorations, Immediate, Op, Qualifiers, Scalar, Scope, Semantics, Space, Stage, Synchronization, Type, Value,
};
use crate::tgsi::{File, Mask, MemoryType, Opcode, Register};
use crate::{Deferred, Result};

/// What OpenGL promises of shared memory.
const SHARED_BYTES: u32 = 32768;

/// The index of a word.
#[derive(Clone, Copy)]
enum Word {
    Known(u32),
    Computed(Value),
}

impl Reader<'_> {
    /// `LOAD`, `STORE`, `RESQ` or an atomic operation.
    pub(super) fn memory(&mut self) -> Result<()> {
        let instruction = self.current();
        let (opcode, mask) = (instruction.opcode, instruction.destinations[0].mask);
        let is_store = opcode == Opcode::STORE;
        let resource = if is_store { &instruction.destinations[0].register } else { &instruction.sources[0].register };
        let mut operands = [Operand::from(ZEROS); 3];
        for (operand, source) in operands.iter_mut().zip(&instruction.sources[usize::from(!is_store)..]) {
            *operand = self.operand(source, Mask::all())?;
        }
        if is_store {
            operands[1] = self.moved(&operands[1], super::lanes::XYZW).into();
        }
        let swizzle = instruction.sources[0].swizzle.map(|channel| channel as usize);
        let is_swizzled = opcode == Opcode::LOAD;
        let needed = mask.positions().iter().fold(0, |bits, &it| bits | 1 << swizzle[usize::from(it)]);
        let mask = if is_swizzled { Mask::from_bits_truncate(needed) } else { mask };
        let lanes = match resource.file {
            File::Image => self.image(resource.index, &operands)?,
            File::Buffer | File::Memory | File::Atomic | File::ConstantBuffer => {
                self.words(resource, mask, &operands)?
            }
            File::Temporary | File::Constant | File::Input if instruction.target.is_some() => {
                return Err(deferred("bindless handles"));
            }
            _ => {
                return Err(self.error(format_args!("{opcode} takes a buffer, an image or memory, and not {resource}")));
            }
        };
        if is_store { Ok(()) } else { self.result(if is_swizzled { swizzle.map(|it| lanes[it]) } else { lanes }) }
    }

    fn words(&mut self, resource: &Register, mask: Mask, operands: &[Operand; 3]) -> Result<Lanes> {
        let opcode = self.current().opcode;
        let first = match operands[0].bits(0) {
            _ if resource.file == File::Atomic => match resource.index.indirect {
                Some(_) => Word::Computed(self.index(resource.index, 0)?),
                None => Word::Known(resource.index.offset.cast_unsigned()),
            },
            Some(bytes) => Word::Known(bytes / 4),
            None => {
                let bytes = self.value(&operands[0], &[0], Scalar::U32);
                Word::Computed(self.b.apply_number(Op::ShiftRightLogical, bytes, 2.0))
            }
        };
        let (file, index) = match (resource.file, opcode) {
            (File::ConstantBuffer, Opcode::LOAD) => (File::Constant, resource.index),
            (File::Memory | File::Atomic, Opcode::RESQ) | (File::ConstantBuffer, _) => {
                return Err(self.error(format_args!("{opcode} cannot take {resource}")));
            }
            (File::Atomic, _) => (File::Atomic, resource.dimension.unwrap_or(0.into())),
            (file, _) => (file, resource.index),
        };
        self.choose(
            file,
            index,
            |_| true,
            |this, index| {
                let storage = match file {
                    File::Constant => this.constant_buffer(index)?,
                    File::Memory => this.shared_memory(index)?,
                    File::Atomic => this.block_storage(Kind::Counters, index, |_| Shape::Buffer)?,
                    _ => this.block_storage(Kind::Buffer, index, |_| Shape::Buffer)?,
                };
                let writes = !matches!(opcode, Opcode::LOAD | Opcode::RESQ);
                let broken = if writes { Qualifiers::NON_WRITABLE } else { Qualifiers::empty() };
                if file != File::Constant {
                    this.note_access(this.storages[storage].variable, broken);
                }
                let mut lanes = ZEROS;
                match opcode {
                    Opcode::RESQ => {
                        let array = this.array_pointer(storage);
                        let words = this.b.emit(Op::ArrayLength, Type::U32, &[array]);
                        lanes[0] = Lane::Part(this.b.apply_number(Op::IMul, words, 4.0), 0);
                    }
                    Opcode::LOAD | Opcode::STORE => {
                        for &channel in mask.positions() {
                            let (at, step) =
                                (usize::from(channel), if file == File::Atomic { 0 } else { channel.into() });
                            match this.word(storage, first, step)? {
                                Some(cursor) if writes => this.store(cursor, [operands[1].lanes[at]; 4]),
                                Some(cursor) => lanes[at] = this.load(cursor)[0],
                                None => {}
                            }
                        }
                    }
                    _ => {
                        if let Some(cursor) = this.word(storage, first, 0)? {
                            let pointer = this.unsigned_pointer(cursor);
                            let old = this.atomic(pointer, operands)?;
                            lanes = this.lanes_of(old);
                        }
                    }
                }
                Ok(lanes)
            },
        )
    }

    fn shared_memory(&mut self, index: u16) -> Result<StorageId> {
        if self.declaration_of(File::Memory, index)?.is_some_and(|it| it.memory != Some(MemoryType::Shared)) {
            return Err(Deferred::Kernels.into());
        } else if self.stage != Stage::Compute {
            return Err(self.error("only a compute shader has shared memory"));
        }
        Ok(self.resources.shared.unwrap_or_else(|| {
            let variable = self.b.add_global(Type::U32, Space::Workgroup, Decorations::default());
            self.b.set_name(variable, "memory");
            let storage = self.add_storage(variable, Shape::Shared(1));
            *self.resources.shared.insert(storage)
        }))
    }

    /// The word that comes `step` after `first`, or nothing if that is past the end of a constant buffer.
    fn word(&mut self, storage: StorageId, first: Word, step: u32) -> Result<Option<Cursor>> {
        let (word, known) = match first {
            Word::Known(first) => (self.b.i32((first + step).cast_signed()), Some(first + step)),
            Word::Computed(first) if step == 0 => (first, None),
            Word::Computed(first) => (self.b.apply_number(Op::IAdd, first, step.into()), None),
        };
        let (element, channel) = match (self.storages[storage].shape, known) {
            (Shape::Shared(length), _) => {
                let most = self.options.shared_bytes.unwrap_or(SHARED_BYTES).div_ceil(4);
                let needed = known.map_or_else(|| upper_bound(&self.b, word).saturating_add(1).min(most), |it| it + 1);
                if needed > 1 << 20 {
                    return Err(self.error("shared memory is at most 4 MiB"));
                }
                self.storages[storage].shape = Shape::Shared(length.max(needed));
                (word, None)
            }
            (Shape::ConstantArray(length), Some(known)) if known / 4 >= length => return Ok(None),
            (Shape::ConstantArray(_), Some(known)) => {
                (self.b.i32((known / 4).cast_signed()), Some(self.b.i32((known % 4).cast_signed())))
            }
            (Shape::ConstantArray(_), None) => {
                let element = self.b.apply_number(Op::ShiftRightLogical, word, 2.0);
                (element, Some(self.b.apply_number(Op::BitwiseAnd, word, 3.0)))
            }
            _ => (word, None),
        };
        Ok(Some(self.cursor(storage, Some(element), channel)))
    }

    /// The current atomic instruction on `pointer`, which gives the value from before. The address is `operands[0]`.
    pub(super) fn atomic(&mut self, pointer: Value, operands: &[Operand; 3]) -> Result<Value> {
        use Opcode::*;
        let (opcode, ty) = (self.current().opcode, self.b.pointee(pointer));
        let scope = if self.b.space(pointer) == Some(Space::Workgroup) { Scope::Workgroup } else { Scope::Device };
        let relaxed = Immediate::Synchronization(Synchronization::relaxed(scope));
        let cell = ty.scalar().unwrap_or(Scalar::U32);
        let argument = self.value(&operands[1], &[0], if opcode == ATOMFADD { Scalar::F32 } else { cell });
        let op = match opcode {
            ATOMXCHG => Op::AtomicExchange,
            ATOMFADD if ty.is_float() => Op::AtomicFAdd,
            _ if ty.is_float() => return Err(self.error(format_args!("{opcode} needs an image of integers"))),
            ATOMUADD => Op::AtomicIAdd,
            ATOMAND => Op::AtomicAnd,
            ATOMOR => Op::AtomicOr,
            ATOMXOR => Op::AtomicXor,
            ATOMUMIN => Op::AtomicUMin,
            ATOMUMAX => Op::AtomicUMax,
            ATOMIMIN => Op::AtomicSMin,
            ATOMIMAX => Op::AtomicSMax,
            ATOMCAS => {
                let new = self.value(&operands[2], &[0], cell);
                return Ok(self.b.emit_with(Op::AtomicCompareExchange, ty, &[pointer, new, argument], relaxed));
            }
            _ => return Ok(self.retry(opcode, pointer, argument, relaxed)),
        };
        Ok(self.b.emit_with(op, ty, &[pointer, argument], relaxed))
    }

    /// An atomic operation that few devices have, as a loop around a compare-exchange.
    fn retry(&mut self, opcode: Opcode, pointer: Value, argument: Value, relaxed: Immediate) -> Value {
        let (b, ty) = (&mut self.b, if opcode == Opcode::ATOMFADD { Type::F32 } else { Type::U32 });
        let (cell, argument) = (b.pointee(pointer), b.bitcast(argument, ty));
        let first = b.zero(cell);
        let guess = b.local_with(first);
        b.set_name(guess, "expected");
        b.repeat(|b, repeat| {
            let expected = b.load(guess);
            let old = b.bitcast(expected, ty);
            let new = if opcode == Opcode::ATOMFADD {
                b.apply(Op::FAdd, &[old, argument])
            } else if opcode == Opcode::ATOMINC_WRAP {
                let (wraps, zero) = (b.apply(Op::UGreaterThanEqual, &[old, argument]), b.zero(ty));
                let next = b.apply_number(Op::IAdd, old, 1.0);
                b.select(wraps, zero, next)
            } else {
                // Zero becomes the largest number, and so wraps too.
                let next = b.apply_number(Op::ISub, old, 1.0);
                b.apply(Op::UMin, &[next, argument])
            };
            let new = b.bitcast(new, cell);
            let seen = b.emit_with(Op::AtomicCompareExchange, cell, &[pointer, new, expected], relaxed);
            let is_done = b.apply(Op::IEqual, &[seen, expected]);
            b.if_then(is_done, |b| _ = b.jump(Op::Break, repeat));
            b.store(guess, seen);
        });
        b.load(guess)
    }

    /// `BARRIER` or `MEMBAR`.
    pub(super) fn barrier(&mut self, opcode: Opcode) -> Result<()> {
        let (is_compute, none) = (self.stage == Stage::Compute, Semantics::empty());
        let (op, execution, memory, semantics) = match opcode {
            Opcode::BARRIER if is_compute => {
                (Op::ControlBarrier, Scope::Workgroup, Scope::Workgroup, Semantics::WORKGROUP)
            }
            Opcode::BARRIER => (Op::ControlBarrier, Scope::Workgroup, Scope::Invocation, none),
            _ => {
                let bits = self.immediate_operand()?;
                let shared = if is_compute { Semantics::WORKGROUP } else { none };
                let kinds = [Semantics::BUFFER, Semantics::BUFFER, Semantics::IMAGE, shared];
                let semantics = (0..4).filter(|bit| bits >> bit & 1 != 0).fold(none, |all, bit| all | kinds[bit]);
                if semantics.is_empty() {
                    return Ok(());
                }
                let is_local = is_compute && (bits & 16 != 0 || semantics == shared);
                (
                    Op::MemoryBarrier,
                    Scope::Invocation,
                    if is_local { Scope::Workgroup } else { Scope::Device },
                    semantics,
                )
            }
        };
        let semantics = if semantics.is_empty() { none } else { semantics | Semantics::ACQUIRE_RELEASE };
        let synchronization = Synchronization { execution, memory, semantics, unequal: none };
        self.b.emit_with(op, Type::VOID, &[], Immediate::Synchronization(synchronization));
        Ok(())
    }
}
