//! Writes instructions at a position, working out their types and folding what is trivial.

use std::ops::{Deref, DerefMut};

use super::{
    Block, Case, Flags, FunctionId, ImageArguments, Immediate, Instruction, Module, Op, Operands, Scalar, Space, Span,
    Swizzle, Type, Value, Values,
};

/// A position in a module, at which each new instruction goes. It dereferences to the module.
///
/// Nothing here checks or panics: an ill-typed request makes an instruction that [`verify`](super::verify) rejects.
pub struct Builder<'m> {
    module: &'m mut Module,
    /// The function that receives new variables, or nothing at module scope.
    pub function: Option<FunctionId>,
    /// The block that receives new instructions.
    pub block: Block,
    /// The instruction that they go before, or nothing for the end of the block.
    pub before: Option<Value>,
    /// The span that they get.
    pub span: Span,
    /// The flags that they get.
    pub flags: Flags,
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl<'m> Builder<'m> {
    /// A builder for specialization constants and their expressions.
    pub fn at_module_scope(module: &'m mut Module) -> Self {
        Self {
            module,
            function: None,
            block: Block::MODULE,
            before: None,
            span: Span::default(),
            flags: Flags::empty(),
        }
    }

    /// A builder at the end of a function's body.
    pub fn at_end(module: &'m mut Module, function: FunctionId) -> Self {
        Self { function: Some(function), block: module[function].body, ..Self::at_module_scope(module) }
    }

    /// A builder at the start of a function's body.
    pub fn at_start(module: &'m mut Module, function: FunctionId) -> Self {
        Self { before: module.first(module[function].body), ..Self::at_end(module, function) }
    }

    /// Runs `write` at another position in the same function, then comes back.
    pub fn at<T>(&mut self, block: Block, before: Option<Value>, write: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (std::mem::replace(&mut self.block, block), std::mem::replace(&mut self.before, before));
        let result = write(self);
        (self.block, self.before) = saved;
        result
    }

    /// Runs `write` just after an instruction of the same function, then comes back.
    pub fn after<T>(&mut self, value: Value, write: impl FnOnce(&mut Self) -> T) -> T {
        self.at(self.block_of(value).unwrap_or(self.block), self.next(value), write)
    }

    /// Puts an instruction from [`Module::create`] here.
    #[inline]
    pub fn place(&mut self, value: Value) -> Value {
        self.module[value].span = self.span;
        if !self.flags.is_empty() {
            self.module.add_flags(value, self.flags);
        }
        self.module.insert(self.block, self.before, value);
        value
    }

    /// Writes any instruction.
    #[inline]
    pub fn emit_with(&mut self, op: Op, ty: Type, operands: &[Value], immediate: Immediate) -> Value {
        let operands = self.module.pool(operands);
        self.emit_pooled(op, ty, operands, immediate)
    }

    /// The commonest operations have a copy of this, in which most of it is known.
    #[inline(always)]
    fn emit_pooled(&mut self, op: Op, ty: Type, operands: Operands, immediate: Immediate) -> Value {
        let flags = if op.is_constant() { Flags::empty() } else { self.flags };
        let instruction = Instruction { op, flags, ty, operands, immediate, name: None, span: self.span };
        self.module.insert_new(self.block, self.before, instruction)
    }

    /// Writes an instruction that has no immediate.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit_with(op, ty, operands, Immediate::None)
    }

    /// Writes an operation whose result type follows from its [`Typing`](super::Typing), or else is its first operand's.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        let first = operands.first().map_or(Type::VOID, |&first| self.type_of(first));
        self.emit(op, op.result_type(first), operands)
    }

    /// Writes a binary operation whose second operand is `number` in the type of the first.
    pub fn apply_number(&mut self, op: Op, left: Value, number: f64) -> Value {
        let right = self.module.constant(self.module.type_of(left), number);
        self.apply(op, &[left, right])
    }

    /// The negation of a Boolean.
    pub fn not(&mut self, condition: Value) -> Value {
        match (self[condition].op, self.operands(condition)) {
            (Op::LogicalNot, &[inner]) => inner,
            _ => self.apply(Op::LogicalNot, &[condition]),
        }
    }

    /// `accept` where `condition` is true, and `reject` elsewhere.
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.emit(Op::Select, self.type_of(accept), &[condition, accept, reject])
    }

    /// The same bits as another type.
    #[inline]
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.change_bits(value, ty) }
    }

    fn change_bits(&mut self, value: Value, ty: Type) -> Value {
        let from = self.type_of(value);
        if from.is_integer() && from.unsigned() == ty.unsigned() {
            if let Some(constant) = self.reinterpret_constant(value, ty) {
                return constant;
            }
            if let (Op::Bitcast, &[inner]) = (self[value].op, self.operands(value))
                && self.type_of(inner) == ty
            {
                return inner;
            }
        }
        self.emit(Op::Bitcast, ty, &[value])
    }

    /// The same numbers with components of another type, as a constructor in GLSL converts them.
    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        let source = self.type_of(value);
        let ty = source.with_scalar(to);
        let Some(from) = source.scalar().filter(|&from| from != to) else { return value };
        if let Some(bits) = self.as_bits(value).filter(|_| from.is_integer() && to.is_integer()) {
            return self.constant_bits(ty, if from.is_signed() { from.sign_extend(bits) as u64 } else { bits });
        }
        let op = match (from, to) {
            (Scalar::Bool, _) => {
                let (one, zero) = (self.constant(ty, 1.0), self.zero(ty));
                return self.select(value, one, zero);
            }
            (_, Scalar::Bool) => {
                return self.apply_number(if from.is_float() { Op::FUnordNotEqual } else { Op::INotEqual }, value, 0.0);
            }
            _ if from.is_float() && to.is_float() => Op::FConvert,
            _ if from.is_float() && to.is_signed() => Op::ConvertFToS,
            _ if from.is_float() => Op::ConvertFToU,
            _ if to.is_float() && from.is_signed() => Op::ConvertSToF,
            _ if to.is_float() => Op::ConvertUToF,
            _ if from.bits() == to.bits() => return self.bitcast(value, ty),
            _ => {
                let (op, wide) =
                    if from.is_signed() { (Op::SConvert, ty.signed()) } else { (Op::UConvert, ty.unsigned()) };
                let resized = self.emit(op, wide, &[value]);
                return self.bitcast(resized, ty);
            }
        };
        self.emit(op, ty, &[value])
    }

    /// The same value in a type that differs at most in layout.
    pub fn copy_logical(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::CopyLogical, ty, &[value]) }
    }

    /// A composite of `parts`. For a scalar type it is the one part.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        match parts {
            &[only] if self.type_of(only) == ty => only,
            _ if parts.iter().all(|&part| self[part].op.is_constant())
                && self.types.part_count(ty) == Some(parts.len() as u32) =>
            {
                self.constant_composite(ty, parts)
            }
            _ => self.emit(Op::Construct, ty, parts),
        }
    }

    /// A composite whose parts `part` makes from their indices. The type's part count must be known.
    pub fn construct_with(&mut self, ty: Type, mut part: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let mut parts = Values::new();
        for index in 0..self.types.part_count(ty).unwrap_or(1) {
            parts.push(part(self, index));
        }
        self.construct(ty, &parts)
    }

    /// A vector with `size` copies of a scalar.
    pub fn splat(&mut self, scalar: Value, size: u32) -> Value {
        self.construct(self.type_of(scalar).with_rows(size), &[scalar; 4][..size.min(4) as usize])
    }

    /// A part of a composite. The only part of a scalar is itself.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let whole = self.type_of(composite);
        let Some(ty) = self.types.part(whole, index) else {
            return if whole.is_scalar() { composite } else { self.emit(Op::Extract, Type::VOID, &[composite]) };
        };
        let parts = self.operands(composite);
        match (self[composite].op, parts.get(index as usize)) {
            (Op::Null, _) => self.zero(ty),
            (Op::Undefined, _) => self.undefined(ty),
            (Op::ConstantComposite | Op::Construct, Some(&part))
                if self.type_of(part) == ty && self.types.part_count(whole) == Some(parts.len() as u32) =>
            {
                part
            }
            _ => self.emit_with(Op::Extract, ty, &[composite], Immediate::Index(index)),
        }
    }

    /// A composite with one part replaced.
    pub fn insert_part(&mut self, composite: Value, index: u32, part: Value) -> Value {
        self.emit_with(Op::Insert, self.type_of(composite), &[composite, part], Immediate::Index(index))
    }

    /// Some components of a vector, as a vector or a scalar.
    pub fn swizzle(&mut self, vector: Value, components: &[u8]) -> Value {
        let ty = self.type_of(vector).with_rows(components.len() as u32);
        match components {
            &[only] => self.extract(vector, only.into()),
            _ if ty == self.type_of(vector) && components.iter().zip(0..).all(|(&a, b)| a == b) => vector,
            _ if self[vector].op.is_constant() || self.type_of(vector).is_scalar() => {
                self.construct_with(ty, |b, index| b.extract(vector, components[index as usize].into()))
            }
            _ => self.emit_with(Op::Shuffle, ty, &[vector], Immediate::Swizzle(Swizzle::new(components))),
        }
    }

    /// The first `size` components of a vector, with zeros after them if it has fewer.
    pub fn resize(&mut self, vector: Value, size: u32) -> Value {
        let ty = self.type_of(vector);
        if size <= ty.rows() {
            return self.swizzle(vector, &[0, 1, 2, 3][..size as usize]);
        }
        let zero = self.zero(ty.component());
        self.construct(ty.with_rows(size), &[vector, zero, zero, zero][..=(size - ty.rows()).min(3) as usize])
    }

    /// A new variable of the current function.
    ///
    /// # Panics
    /// At module scope.
    pub fn local(&mut self, ty: Type) -> Value {
        let function = self.function.expect("only a function can have variables");
        self.add_local(function, ty)
    }

    /// A new variable of the current function, holding `value`.
    pub fn local_with(&mut self, value: Value) -> Value {
        let variable = self.local(self.type_of(value));
        self.store(variable, value);
        variable
    }

    /// A pointer to the part of `base` that `indices` select.
    pub fn access(&mut self, base: Value, indices: &[Value]) -> Value {
        if indices.is_empty() {
            return base;
        }
        let (pointee, space) = self.type_of(base).as_pointer().unwrap_or((Type::VOID, Space::Function));
        let part = indices.iter().try_fold(pointee, |ty, &index| self.indexed(ty, index));
        let ty = part.unwrap_or(Type::VOID).pointer(space);
        self.access_as(ty, base, indices)
    }

    /// The same, for a caller that knows the pointer's type.
    #[inline]
    pub fn access_as(&mut self, ty: Type, base: Value, indices: &[Value]) -> Value {
        let (inherited, operands) = (self[base].flags & Flags::NON_UNIFORM, self.pool_path(base, indices));
        let access = self.emit_pooled(Op::Access, ty, operands, Immediate::None);
        if !inherited.is_empty() {
            self[access].flags |= inherited;
        }
        access
    }

    /// A pointer to the member, element, column or component at a known index.
    pub fn access_part(&mut self, base: Value, index: u32) -> Value {
        let index = self.i32(index as i32);
        self.access(base, &[index])
    }

    /// What a pointer points to.
    #[inline]
    pub fn load(&mut self, pointer: Value) -> Value {
        self.load_with(self.pointee(pointer), pointer, Immediate::None)
    }

    /// The same, with its type and the memory model's operands.
    pub fn load_with(&mut self, ty: Type, pointer: Value, access: Immediate) -> Value {
        let operands = self.pool(&[pointer]);
        self.emit_pooled(Op::Load, ty, operands, access)
    }

    /// Writes `value` through `pointer`.
    #[inline]
    pub fn store(&mut self, pointer: Value, value: Value) -> Value {
        self.store_with(pointer, value, Immediate::None)
    }

    /// The same, with the memory model's operands.
    pub fn store_with(&mut self, pointer: Value, value: Value, access: Immediate) -> Value {
        let operands = self.pool(&[pointer, value]);
        self.emit_pooled(Op::Store, Type::VOID, operands, access)
    }

    /// An image operation.
    pub fn image(&mut self, op: Op, ty: Type, arguments: ImageArguments) -> Value {
        let (descriptor, operands) = arguments.pack();
        self.emit_with(op, ty, &operands, Immediate::Image(descriptor))
    }

    /// A call of the target's built-in function `name`, where `op` is one of the four intrinsic operations.
    pub fn intrinsic(&mut self, op: Op, name: &str, ty: Type, arguments: &[Value]) -> Value {
        let name = self.names.intern(name);
        self.emit_with(op, ty, arguments, Immediate::Name(name))
    }

    /// Turns `value` itself into such a call, which spares its users a replacement.
    pub fn make_intrinsic(&mut self, value: Value, op: Op, name: &str, ty: Type, arguments: &[Value]) -> Value {
        let immediate = Immediate::Name(self.names.intern(name));
        self.set_op(value, op);
        let (flags, operands) = (self.flags, self.pool(arguments));
        self[value] = Instruction { flags, ty, operands, immediate, ..self[value] };
        value
    }

    /// A call.
    pub fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        self.emit_with(Op::Call, self[function].result, arguments, Immediate::Function(function))
    }

    /// A return, with the function's result if it has one.
    pub fn return_with(&mut self, result: Option<Value>) -> Value {
        self.emit(Op::Return, Type::VOID, result.as_slice())
    }

    /// An [`Op::Break`] or [`Op::Continue`] of the construct `target`.
    pub fn jump(&mut self, op: Op, target: Value) -> Value {
        self.emit_with(op, Type::VOID, &[], Immediate::Target(target))
    }

    /// An [`Op::If`] or [`Op::Loop`], and its two blocks, which are empty.
    pub fn nest(&mut self, op: Op, operands: &[Value]) -> (Value, Block, Block) {
        let (first, second) = (self.add_block(), self.add_block());
        (self.emit_with(op, Type::VOID, operands, Immediate::Blocks(first, second)), first, second)
    }

    /// An `if` with both branches.
    pub fn if_else(
        &mut self,
        condition: Value,
        accept: impl FnOnce(&mut Self),
        reject: impl FnOnce(&mut Self),
    ) -> Value {
        let (value, first, second) = self.nest(Op::If, &[condition]);
        self.at(first, None, accept);
        self.at(second, None, reject);
        value
    }

    /// An `if` with one branch.
    pub fn if_then(&mut self, condition: Value, accept: impl FnOnce(&mut Self)) -> Value {
        self.if_else(condition, accept, |_| {})
    }

    /// A loop without a continuing part. `body` receives the loop, to break from it.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, Value)) -> Value {
        let (value, block, _) = self.nest(Op::Loop, &[]);
        self.at(block, None, |b| body(b, value));
        value
    }

    /// A loop that gives `body` each number below the integer `count`, as an `i32` if that is one and else a `u32`.
    pub fn count_up(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        let is_signed = self.type_of(count) == Type::I32;
        let count = if is_signed { count } else { self.convert(count, Scalar::U32) };
        let zero = self.type_of(count);
        let zero = self.zero(zero);
        let counter = self.local_with(zero);
        self.set_name(counter, "i");
        let (value, block, continuing) = self.nest(Op::Loop, &[]);
        self.at(block, None, |b| {
            let index = b.load(counter);
            let more = b.apply(if is_signed { Op::SLessThan } else { Op::ULessThan }, &[index, count]);
            b.if_else(more, |_| {}, |b| _ = b.jump(Op::Break, value));
            let index = b.load(counter);
            body(b, index);
        });
        self.at(continuing, None, |b| {
            let index = b.load(counter);
            let next = b.apply_number(Op::IAdd, index, 1.0);
            b.store(counter, next);
        });
    }

    /// A switch with only a default, not placed yet, and its block: code that a break can leave early.
    pub fn create_scope(&mut self) -> (Value, Block) {
        let (selector, block) = (self.i32(0), self.add_block());
        let cases = self.add_cases(vec![Case {
            values: [].into_iter().collect(),
            is_default: true,
            falls_through: false,
            block,
        }]);
        (self.create(Op::Switch, Type::VOID, &[selector], cases), block)
    }
}
