//! What each ID means, and how a result reaches a use that its block does not enclose.

use super::Reader;
use crate::ir::{Block, Contents, Flags, FunctionId, Handle, Name, Op, Type, Value, Values};
use crate::limits::Limit;
use crate::{Deferred, Error, Result};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Meaning {
    #[default]
    Undefined,
    Type(Type),
    Value(Value),
    /// A phi of this type, which each use loads from this variable.
    Phi(Type, Value),
    /// An index into the variables that hold images or samplers.
    OpaqueVariable(u32),
    Function(FunctionId),
    /// An index into the labels of all functions so far.
    Label(u32),
    /// The `OpString` at this word.
    String(u32),
    /// An `OpString` that has been used as a file's name.
    File(Name),
    GlslInstructions,
    DebugInstructions,
    /// Something that no instruction with a meaning can use.
    Ignored,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Id {
    pub meaning: Meaning,
    /// One more than the index of its latest annotation, or zero.
    pub annotations: u32,
}

/// How deep a pointer or an image can be derived: a variable, an access, a load, a combination and a split.
const DERIVATION_DEPTH: u32 = 16;

impl Reader<'_> {
    #[inline]
    pub(super) fn meaning(&self, id: u32) -> Meaning {
        self.ids.get(id as usize).map_or(Meaning::Undefined, |entry| entry.meaning)
    }

    #[inline(always)]
    pub(super) fn expected(&self, id: u32, what: &str) -> Error {
        self.error(format_args!("%{} is not {} that is defined before this use", { id }, { what }))
    }

    #[inline]
    pub(super) fn ty(&self, id: u32) -> Result<Type> {
        if let Meaning::Type(ty) = self.meaning(id) { Ok(ty) } else { Err(self.expected(id, "a type")) }
    }

    /// The value of `id`, made visible at the builder's position.
    #[inline]
    pub(super) fn value(&mut self, id: u32) -> Result<Value> {
        match self.meaning(id) {
            Meaning::Value(value) if self.is_visible(value) => Ok(value),
            _ => self.distant_value(id),
        }
    }

    #[inline(never)]
    fn distant_value(&mut self, id: u32) -> Result<Value> {
        match self.meaning(id) {
            Meaning::Value(value) => self.visible(value),
            Meaning::Phi(_, variable) if self.is_visible(variable) => {
                let holder = self.phi_holder(variable);
                Ok(self.reload(holder))
            }
            Meaning::OpaqueVariable(_) => Err(self.not_legalized()),
            _ => Err(self.expected(id, "a value")),
        }
    }

    /// `value`, or a copy of it that is visible at the builder's position.
    pub(super) fn visible(&mut self, value: Value) -> Result<Value> {
        Limit::Instructions.check(self.b.value_count())?;
        self.carry(value, DERIVATION_DEPTH)
    }

    /// Appends the value of each ID. A list is too large to return cheaply.
    #[inline]
    pub(super) fn gather(&mut self, ids: &[u32], values: &mut Values) -> Result<()> {
        for &id in ids {
            values.push(self.value(id)?);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn values(&mut self, ids: &[u32]) -> Result<Values> {
        let mut values = Values::new();
        self.gather(ids, &mut values).map(|()| values)
    }

    /// The number that an integer constant holds.
    pub(super) fn literal(&self, id: u32) -> Result<u32> {
        let number = if let Meaning::Value(value) = self.meaning(id) { self.b.as_index(value) } else { None };
        number.ok_or_else(|| self.expected(id, "an integer constant"))
    }

    #[inline]
    fn is_visible(&self, value: Value) -> bool {
        self.b.block_of(value).is_some_and(|block| self.open[block])
    }

    /// Brings a result out of its block: data through a variable, and anything else by computing it again.
    fn carry(&mut self, value: Value, depth: u32) -> Result<Value> {
        let original = self.b[value];
        if self.is_visible(value) {
            return Ok(value);
        }
        if self.b.function.is_none() || original.ty == Type::VOID || original.op <= Op::Parameter || depth == 0 {
            return Err(self.error("an operand cannot be used here"));
        }
        if self.b.types.is_data(original.ty) {
            let variable = self.spills[value].unwrap_or_else(|| self.spill(value));
            return Ok(self.reload(variable));
        }
        let mut operands = Values::from_slice(self.b.operands(value));
        for operand in &mut operands {
            *operand = self.carry(*operand, depth - 1)?;
        }
        let copy = self.b.emit_with(original.op, original.ty, &operands, original.immediate);
        self.b.add_flags(copy, original.flags);
        Ok(copy)
    }

    fn spill(&mut self, value: Value) -> Value {
        let original = self.b[value];
        let variable = self.variable_for(original.ty, original.name, original.flags);
        self.b.after(value, |b| b.store(variable, value));
        self.spills[value] = Some(variable);
        variable
    }

    /// A variable that the source does not have, for values of type `ty`.
    pub(super) fn variable_for(&mut self, ty: Type, name: Option<Name>, flags: Flags) -> Value {
        let variable = self.b.local(ty);
        self.b[variable].name = name;
        self.b.add_flags(variable, flags & (Flags::PRECISION | Flags::NON_UNIFORM));
        variable
    }

    fn reload(&mut self, variable: Value) -> Value {
        let (loaded, flags) = (self.b.load(variable), self.b[variable].flags);
        self.b.add_flags(loaded, flags);
        loaded
    }

    /// `value` as `ty` if the two differ only in signedness. Any other difference is left for the verifier.
    #[inline]
    pub(super) fn with_sign(&mut self, value: Value, ty: Type) -> Value {
        let own = self.b.type_of(value);
        if own == ty || own.unsigned() != ty.unsigned() { value } else { self.with_width(value, ty.component()) }
    }

    /// An integer `value` with the component type of `like`, if that is an integer too.
    pub(super) fn with_width(&mut self, value: Value, like: Type) -> Value {
        let Some(scalar) = like.scalar().filter(|scalar| scalar.is_integer() && self.b.type_of(value).is_integer())
        else {
            return value;
        };
        // Some operands have to stay constant expressions.
        let (block, before) =
            if self.b.is_module_scope(value) { (Block::MODULE, None) } else { (self.b.block, self.b.before) };
        self.b.at(block, before, |b| b.convert(value, scalar))
    }

    /// Makes `value` the result `id` of type `ty`, with the ID's name and decorations.
    #[inline(always)]
    pub(super) fn result(&mut self, id: u32, ty: Type, value: Value) -> Result<()> {
        match self.ids.get_mut(id as usize) {
            Some(entry @ Id { meaning: Meaning::Undefined, annotations: 0 }) if self.b.type_of(value) == ty => {
                entry.meaning = Meaning::Value(value);
                Ok(())
            }
            _ => self.unusual_result(id, ty, value),
        }
    }

    #[inline(never)]
    fn unusual_result(&mut self, id: u32, ty: Type, mut value: Value) -> Result<()> {
        if self.ids.get(id as usize).is_some_and(|entry| entry.annotations != 0) {
            self.annotate(id, value)?;
        }
        if self.b.type_of(value) != ty {
            value = self.with_sign(value, ty);
            if self.b.type_of(value) != ty {
                let (made, declared) = (self.b.types.describe(self.b.type_of(value)), self.b.types.describe(ty));
                return Err(self.error(format_args!("its operands make {made}, and its result type is {declared}")));
            }
        }
        self.define(id, Meaning::Value(value))
    }

    fn annotate(&mut self, id: u32, value: Value) -> Result<()> {
        let (name, flags) = self.name_and_flags(id)?;
        if flags.contains(Flags::NON_UNIFORM) {
            self.mark_non_uniform(value, DERIVATION_DEPTH);
        }
        // An instruction that folded to an earlier value must not change that value's precision.
        if value.index() >= self.first_new && !self.b[value].op.is_constant() {
            self.b[value].name = name;
            self.b.add_flags(value, flags);
        }
        Ok(())
    }

    /// Marks a value, and the pointers and images that it was derived from.
    fn mark_non_uniform(&mut self, value: Value, depth: u32) {
        if self.b.is_module_scope(value) {
            return;
        }
        self.b.add_flags(value, Flags::NON_UNIFORM);
        if depth > 0 && !self.b.types.is_data(self.b.type_of(value)) {
            for operand in Values::from_slice(self.b.operands(value)) {
                if !self.b.types.is_data(self.b.type_of(operand)) && !self.b[operand].flags.contains(Flags::NON_UNIFORM)
                {
                    self.mark_non_uniform(operand, depth - 1);
                }
            }
        }
    }

    /// Makes a pointer, an image or a sampler non-uniform if anything that it is derived from is.
    #[inline]
    pub(super) fn inherit_non_uniform(&mut self, value: Value) {
        let is_marked = |&operand: &Value| self.b[operand].flags.contains(Flags::NON_UNIFORM);
        if self.b.features().flags.contains(Flags::NON_UNIFORM) && self.b.operands(value).iter().any(is_marked) {
            self.b.add_flags(value, Flags::NON_UNIFORM);
        }
    }

    /// Refuses a pointer, an image or a sampler where only data can be.
    #[inline]
    pub(super) fn require_data(&self, ty: Type) -> Result<()> {
        if self.b.types.holds(ty, Contents::POINTER) {
            Err(Deferred::VariablePointers.into())
        } else if self.b.types.is_data(ty) {
            Ok(())
        } else if ty == Type::VOID {
            Err(self.error("its type is void"))
        } else {
            Err(self.not_legalized())
        }
    }
}
