//! The arrays that stand for one buffer, and the reading and writing of scalars in them.

use smallvec::SmallVec;

use super::Cells;
use super::position::Position;
use crate::ir::{
    Array, Builder, Contents, Global, Immediate, Length, Member, Module, Op, Qualifiers, Scalar, Scope, Space, Struct,
    Synchronization, Type, Value, Values,
};
use crate::passes::atomic_signedness::by_exchange;
use crate::passes::fold;

/// The size given to a uniform buffer whose own size depends on specialization: the most that devices commonly allow.
const LARGEST_UNIFORM_BUFFER: u64 = 65_536;

pub(super) struct RawBuffer {
    pub old: Global,
    space: Space,
    cells: Cells,
    /// The offset of the array. Push constants before the first member may belong to another stage.
    start: u32,
    /// What holds 32 bits.
    word: Scalar,
    /// The index of the array in its block, once that is a constant of the module.
    member: Option<Value>,
    pub views: SmallVec<[(Scalar, Value); 2]>,
}

impl RawBuffer {
    pub fn new(module: &mut Module, old: Value, cells: Cells) -> Option<Self> {
        let space = if cells == Cells::Flattened { Space::Uniform } else { module.space(old)? };
        let members = module.types.members(module.pointee(old));
        let first = members.iter().filter_map(|member| member.offset).min().filter(|_| space == Space::PushConstant);
        let cells = if cells == Cells::Aliased && space != Space::Storage { Cells::Words } else { cells };
        let mut scalars = module.types.scalars(module.pointee(old)).iter();
        let word = match (cells, scalars.next(), scalars.next()) {
            (Cells::Flattened, Some(only @ (Scalar::F32 | Scalar::I32)), None) => only,
            _ => Scalar::U32,
        };
        let start = first.unwrap_or(0) & !3;
        let mut buffer =
            Self { old: *module.global(old)?, space, cells, start, word, member: None, views: SmallVec::new() };
        buffer.view(module, word);
        Some(buffer)
    }

    #[inline]
    fn view(&mut self, module: &mut Module, scalar: Scalar) -> Value {
        let known = self.views.iter().find(|view| view.0 == scalar).map(|view| view.1);
        known.unwrap_or_else(|| self.add_view(module, scalar))
    }

    fn add_view(&mut self, module: &mut Module, scalar: Scalar) -> Value {
        let whole = module.pointee(self.old.value);
        let block = module.types.innermost(whole);
        let mut size = module.declared_size(block, None).saturating_sub(self.start.into());
        if self.space == Space::Uniform
            && module.types.holds(block, Contents::SPECIALIZED_ARRAY | Contents::RUNTIME_ARRAY)
        {
            size = size.max(LARGEST_UNIFORM_BUFFER);
        }
        let element = Type::vector(scalar, if self.space == Space::Uniform { 4 } else { 1 });
        let stride = scalar.bytes() * element.rows();
        let length = match self.space {
            Space::Storage => Length::Runtime,
            _ => Length::Fixed(size.div_ceil(stride.into()).clamp(1, u32::MAX.into()) as u32),
        };
        let array = module.types.array(Array { element, length, stride: Some(stride) });
        let mut member = Member { offset: Some(self.start), ..Member::new(Some(module.names.intern("cells")), array) };
        let qualifiers = module.types.members(block).iter().map(|member| member.decorations.qualifiers);
        let of_all = qualifiers.clone().fold(Qualifiers::NON_WRITABLE | Qualifiers::NON_READABLE, |all, own| all & own);
        let of_any = qualifiers.collect::<Qualifiers>() & (Qualifiers::COHERENT | Qualifiers::VOLATILE);
        member.decorations.qualifiers = of_all | of_any;
        let name = module.types.as_struct(block).and_then(|definition| definition.name);
        let mut decorations = self.old.decorations;
        decorations.qualifiers -= Qualifiers::RESTRICT;
        let (inner, space, name) = if self.cells == Cells::Flattened {
            (array, Space::UniformConstant, name.or(module[self.old.value].name))
        } else {
            let block = Struct { name, members: vec![member], is_block: true, source_id: None };
            (module.types.add_struct(block), self.space, module[self.old.value].name)
        };
        let ty = module.types.with_innermost(whole, inner);
        let view = module.add_global(ty, space, decorations);
        module[view].name = name;
        self.views.push((scalar, view));
        view
    }

    /// The pointer to a `pointee` at the indices `inner` of the array of `scalar`s, or else to that whole array.
    #[inline]
    fn pointer(
        &mut self,
        b: &mut Builder,
        position: &Position,
        scalar: Scalar,
        inner: &[Value],
        pointee: Option<Type>,
    ) -> Value {
        let (view, mut indices) = (self.view(b, scalar), Values::new());
        b.pooled(position.descriptor).iter().for_each(|&index| indices.push(index));
        if self.cells != Cells::Flattened {
            indices.push(*self.member.get_or_insert_with(|| b.i32(0)));
        }
        inner.iter().for_each(|&index| indices.push(index));
        let ty = pointee.zip(b.space(view)).map(|(pointee, space)| pointee.pointer(space));
        let pointer = if let Some(ty) = ty { b.access_as(ty, view, &indices) } else { b.access(view, &indices) };
        b.add_flags(pointer, position.flags);
        pointer
    }

    /// The pointer to the cell that holds the first byte at `position`.
    fn cell(&mut self, b: &mut Builder, position: &Position, scalar: Scalar) -> Value {
        self.cell_as(b, position, scalar, Type::of(scalar))
    }

    /// The same as a pointer to `ty`, which may be another only in a byte address buffer.
    fn cell_as(&mut self, b: &mut Builder, position: &Position, scalar: Scalar, ty: Type) -> Value {
        let position = position.after(self.start.wrapping_neg());
        if self.space == Space::Uniform {
            let indices = [position.quotient(b, 16), position.remainder(b, 16, 4)];
            return self.pointer(b, &position, scalar, &indices, Some(ty));
        }
        let index = match self.cells {
            Cells::ByteAddress if position.ty.bits() >= 32 => position.quotient(b, 1),
            Cells::ByteAddress => {
                let word = position.quotient(b, 4);
                let four = b.u32(4);
                fold::emit(b, Op::IMul, Type::U32, &[word, four])
            }
            _ => position.quotient(b, scalar.bytes()),
        };
        self.pointer(b, &position, scalar, &[index], Some(ty))
    }

    fn load_cell(&mut self, b: &mut Builder, position: &Position, scalar: Scalar) -> Value {
        let cell = self.cell(b, position, scalar);
        b.load_with(Type::of(scalar), cell, position.access)
    }

    fn store_cell(&mut self, b: &mut Builder, position: &Position, value: Value) {
        let cell = self.cell(b, position, b.type_of(value).scalar().unwrap_or(Scalar::U32));
        b.store_with(cell, value, position.access);
    }

    /// The pointer to all the words of a value that has two to four, if the buffer has such pointers.
    pub fn words(&mut self, b: &mut Builder, position: &Position) -> Option<Value> {
        let count = position.words().filter(|&count| self.cells == Cells::ByteAddress && (2..=4).contains(&count))?;
        Some(self.cell_as(b, position, Scalar::U32, Type::vector(Scalar::U32, count)))
    }

    /// The halves of a vector that takes two such pointers.
    pub fn halves(&self, position: &Position) -> Option<[Position; 2]> {
        position.words().filter(|&count| self.cells == Cells::ByteAddress && count > 4).map(|_| position.halves())
    }

    /// Whether it is a vector of narrow components that fills a word, which then needs no atomic operations.
    pub fn is_one_word(&self, position: &Position) -> bool {
        self.cells != Cells::Aliased && position.fills_word()
    }

    /// Loads several words or components at once, if one pointer reaches them.
    pub fn load_run(&mut self, b: &mut Builder, position: &Position) -> Option<Value> {
        if let Some(words) = self.words(b, position) {
            let words = b.load_with(b.pointee(words), words, position.access);
            return Some(b.bitcast(words, position.ty));
        }
        if self.is_one_word(position) {
            let word = self.load_cell(b, position, self.word);
            return Some(b.bitcast(word, position.ty));
        }
        if self.space != Space::Uniform || !position.is_within_vector() || position.ty.component() == Type::BOOL {
            return None;
        }
        let (index, first) = (position.quotient(b, 16), (position.constant % 16 / 4) as u8);
        let pointer = self.pointer(b, position, self.word, &[index], Some(Type::vector(self.word, 4)));
        let cell = b.load(pointer);
        let words = b.swizzle(cell, &[first, first + 1, first + 2, first + 3][..position.ty.rows() as usize]);
        Some(b.bitcast(words, position.ty))
    }

    pub fn load(&mut self, b: &mut Builder, position: &Position) -> Value {
        let (ty, scalar) = (position.ty, position.ty.scalar().unwrap_or(Scalar::U32));
        if self.cells == Cells::Aliased && scalar.bits() != 32 {
            return self.load_cell(b, position, scalar);
        }
        let word = self.load_cell(b, position, self.word);
        match scalar.bits() {
            64 => {
                let high = self.load_cell(b, &position.after(4), Scalar::U32);
                let pair = b.construct(Type::vector(Scalar::U32, 2), &[word, high]);
                b.bitcast(pair, ty)
            }
            32 if scalar == Scalar::Bool => b.convert(word, scalar),
            32 => b.bitcast(word, ty),
            _ if scalar.is_integer() => {
                let shift = position.first_bit(b);
                let low = if b.is_zero(shift) { word } else { b.apply(Op::ShiftRightLogical, &[word, shift]) };
                b.convert(low, scalar)
            }
            bits => {
                let parts = b.bitcast(word, ty.with_rows(32 / bits));
                let index = position.remainder(b, 4, scalar.bytes());
                match b.as_index(index) {
                    Some(index) => b.extract(parts, index),
                    None => b.emit(Op::ExtractDynamic, ty, &[parts, index]),
                }
            }
        }
    }

    /// Stores a scalar, or a vector that [is one word](Self::is_one_word).
    pub fn store(&mut self, b: &mut Builder, position: &Position, value: Value) {
        match position.ty.bits() * position.ty.rows() {
            32 => {
                let is_bool = position.ty == Type::BOOL;
                let word = if is_bool { b.convert(value, Scalar::U32) } else { b.bitcast(value, Type::U32) };
                self.store_cell(b, position, word);
            }
            _ if self.cells == Cells::Aliased => self.store_cell(b, position, value),
            64 => {
                let pair = b.bitcast(value, Type::vector(Scalar::U32, 2));
                for index in 0..2 {
                    let word = b.extract(pair, index);
                    self.store_cell(b, &position.after(4 * index), word);
                }
            }
            bits => {
                // Another invocation may be writing the rest of the word.
                let (shift, ones) = (position.first_bit(b), b.u32((1 << bits) - 1));
                let mask = fold::apply(b, Op::ShiftLeft, &[ones, shift]);
                let own = if position.ty.is_integer() {
                    let unsigned = b.bitcast(value, position.ty.unsigned());
                    let low = b.convert(unsigned, Scalar::U32);
                    if b.is_zero(shift) { low } else { fold::apply(b, Op::ShiftLeft, &[low, shift]) }
                } else {
                    let copies = b.splat(value, 32 / bits);
                    let word = b.bitcast(copies, Type::U32);
                    b.apply(Op::BitwiseAnd, &[word, mask])
                };
                let others = fold::apply(b, Op::Not, &[mask]);
                let cell = self.cell(b, position, Scalar::U32);
                let relaxed = Immediate::Synchronization(Synchronization::relaxed(Scope::Device));
                b.emit_with(Op::AtomicAnd, Type::U32, &[cell, others], relaxed);
                b.emit_with(Op::AtomicOr, Type::U32, &[cell, own], relaxed);
            }
        }
    }

    /// An operation on anything but a 32-bit integer needs a variable of its own type, whatever `cells` says.
    pub fn atomic(&mut self, b: &mut Builder, position: &Position, operation: Value) -> Value {
        let (instruction, ty) = (b[operation], position.ty);
        let mut cell_type = if self.cells == Cells::Words && ty == Type::I32 { Type::U32 } else { ty };
        let mut operands = Values::from_slice(b.operands(operation));
        if self.cells == Cells::ByteAddress && ty.is_scalar() && ty.bits() >= 32 {
            cell_type = Type::of(ty.scalar().map_or(Scalar::U32, Scalar::raw));
            operands[0] = self.cell_as(b, position, Scalar::U32, cell_type);
            let looped = operands
                .get(1)
                .and_then(|&operand| by_exchange(b, instruction.op, operands[0], operand, instruction.immediate));
            if let Some(old) = looped {
                return b.bitcast(old, ty);
            }
        } else {
            operands[0] = self.cell(b, position, cell_type.scalar().unwrap_or(Scalar::U32));
        }
        operands[1..].iter_mut().for_each(|operand| *operand = b.bitcast(*operand, cell_type));
        let result_type = if instruction.ty == Type::VOID { Type::VOID } else { cell_type };
        let result = b.emit_with(instruction.op, result_type, &operands, instruction.immediate);
        b.bitcast(result, instruction.ty)
    }

    /// The length of the runtime array at `position`.
    pub fn length(&mut self, b: &mut Builder, position: &Position) -> Value {
        let stride = b.types.as_array(position.ty).and_then(|array| array.stride).unwrap_or(4);
        let scalar = match (self.cells, (stride | position.constant).trailing_zeros()) {
            (Cells::Aliased, 0) => Scalar::U8,
            (Cells::Aliased, 1) => Scalar::U16,
            _ => Scalar::U32,
        };
        let array = self.pointer(b, position, scalar, &[], None);
        let count = b.emit(Op::ArrayLength, Type::U32, &[array]);
        let size = if self.cells == Cells::ByteAddress {
            count
        } else {
            b.apply_number(Op::IMul, count, scalar.bytes().into())
        };
        let past_start = |size, op| b.apply_number(op, size, position.constant.into());
        let bytes = [Op::UMax, Op::ISub].into_iter().filter(|_| position.constant != 0).fold(size, past_start);
        b.apply_number(Op::UDiv, bytes, stride.into())
    }
}
