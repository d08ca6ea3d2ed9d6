//! Leaves code using only plain specialization constants, and only those that the target can still set.
//!
//! A constant that something needs at compile time, such as an array's length, is fixed at its given or default value,
//! and so is every expression of fixed constants. Other expressions move to the start of the functions that use them.
//! No variable's initializer may be specialized.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::fold::fold;
use super::retype::retype;
use crate::ir::{Array, Block, Builder, Edit, Immediate, Length, Module, Op, Stage, Table, Type, Value, Values};
use crate::limits::Limit;
use crate::{Error, Place, Result};

/// The values of a module's specialization constants and their expressions, for one choice of the constants.
#[derive(Default)]
pub struct Specialization {
    values: Table<Value, Option<Value>>,
    is_fixed: Table<Value, bool>,
}

impl Specialization {
    /// Evaluates the module scope. `given` holds IDs with their bits.
    pub fn evaluate(module: &mut Module, given: &[(u32, u64)]) -> Self {
        let mut this = Self::default();
        this.evaluate_after(module, None, given);
        this
    }

    fn evaluate_after(&mut self, module: &mut Module, last: Option<Value>, given: &[(u32, u64)]) {
        let b = &mut Builder::at_module_scope(module);
        let first = last.map_or(b.first(Block::MODULE), |last| b.next(last));
        // An insertion spells out all of its array, however short the input that made it.
        let mut room = Limit::Instructions.maximum();
        for value in std::iter::successors(first, |&value| b.next(value)).collect::<Values>() {
            let instruction = b[value];
            let operands: Option<Values> = b.operands(value).iter().map(|&operand| self.value(b, operand)).collect();
            self.values[value] = operands.and_then(|operands| match instruction.immediate {
                Immediate::SpecializationId(_) => given_value(b, value, given).or(Some(operands[0])),
                _ => {
                    if instruction.op == Op::Insert {
                        room = room.checked_sub(b.types.part_count(instruction.ty)? as usize)?;
                    }
                    fold(b, &instruction, &operands)
                }
            });
        }
    }

    /// A compute shader's workgroup size, and the evaluation if there is anything to evaluate.
    pub fn with_workgroup_size(module: &mut Module, given: &[(u32, u64)]) -> (Option<[u32; 3]>, Option<Self>) {
        let this = module.first(Block::MODULE).map(|_| Self::evaluate(module, given));
        let value = |axis| this.as_ref().map_or(Some(axis), |this| this.value(module, axis));
        let extent = |axis| value(axis).and_then(|axis| module.as_index(axis)).unwrap_or(1);
        let entry = &module.entry_points[0];
        (entry.workgroup_size.filter(|_| entry.stage == Stage::Compute).map(|size| size.map(extent)), this)
    }

    /// The constant that a module-scope value is.
    pub fn value(&self, module: &Module, value: Value) -> Option<Value> {
        if module[value].op.is_constant() { Some(value) } else { self.values[value] }
    }

    /// Fixes every specialization constant that `value` depends on, if it is declared at module scope.
    pub fn fix(&mut self, module: &Module, value: Value) {
        let mut pending = Values::from_slice(&[value]);
        while let Some(value) = pending.pop() {
            if is_specialized(module, value) && !std::mem::replace(&mut self.is_fixed[value], true) {
                pending.extend_from_slice(module.operands(value));
            }
        }
    }

    /// Applies the choices, after fixing the lengths of arrays too. Returns the IDs of the constants that it fixed.
    pub fn apply(mut self, module: &mut Module) -> Result<Vec<u32>> {
        let lengths: Values = module.types.iter().filter_map(|ty| specialized_length(module, ty)).collect();
        lengths.iter().for_each(|&length| self.fix(module, length));
        let declared: Values = module.instructions(Block::MODULE).collect();
        for &value in &declared {
            let is_settled = |&operand: &Value| self.is_fixed[operand] || module[operand].op.is_constant();
            if module[value].op != Op::SpecializationConstant && module.operands(value).iter().all(is_settled) {
                self.is_fixed[value] = true;
            }
        }
        if !lengths.is_empty() {
            self.fix_lengths(module, &lengths)?;
        }
        for index in 0..module.entry_points.len() {
            let size = module.entry_points[index].workgroup_size;
            module.entry_points[index].workgroup_size = size.map(|size| size.map(|axis| self.settle(axis)));
        }
        for function in module.functions() {
            let mut copies = FxHashMap::default();
            let mut needed = Values::new();
            module.rewrite_function(function, |b, value| {
                for index in 0..b.operands(value).len() {
                    let operand = self.settle(b.operands(value)[index]);
                    b.operands_mut(value)[index] = self.stand_in(b, operand, &mut copies, &mut needed);
                }
                Ok(Edit::Keep)
            })?;
            self.place_copies(&mut Builder::at_start(module, function), &declared, copies, needed);
        }
        let id = |&value: &Value| match module[value].immediate {
            Immediate::SpecializationId(id) if self.is_fixed[value] => Some(id),
            _ => None,
        };
        let fixed = declared.iter().filter_map(id).collect();
        for value in declared {
            if let Some(length) = self.values[value].filter(|_| lengths.contains(&value)) {
                // The old array types are no longer used, but cannot be removed, and still name it.
                module.set_op(value, Op::CopyLogical);
                module.set_operands(value, &[length]);
                module[value].immediate = Immediate::None;
            } else if self.is_fixed[value] || module[value].op != Op::SpecializationConstant {
                module.remove(value);
            }
        }
        Ok(fixed)
    }

    fn settle(&self, value: Value) -> Value {
        self.values[value].filter(|_| self.is_fixed[value]).unwrap_or(value)
    }

    /// The function's own copy of an expression, which is not placed yet and still has the original's operands.
    fn stand_in(&self, b: &mut Builder, value: Value, copies: &mut FxHashMap<Value, Value>, new: &mut Values) -> Value {
        let is_override = b[value].op == Op::SpecializationConstant;
        if !is_specialized(b, value) || is_override {
            return value;
        }
        *copies.entry(value).or_insert_with(|| {
            let (instruction, operands) = (b[value], Values::from_slice(b.operands(value)));
            let copy = b.create(instruction.op, instruction.ty, &operands, instruction.immediate);
            b[copy].name = instruction.name;
            new.push(copy);
            copy
        })
    }

    fn place_copies(&self, b: &mut Builder, declared: &[Value], mut copies: FxHashMap<Value, Value>, mut new: Values) {
        while let Some(copy) = new.pop() {
            for index in 0..b.operands(copy).len() {
                let operand = self.settle(b.operands(copy)[index]);
                b.operands_mut(copy)[index] = self.stand_in(b, operand, &mut copies, &mut new);
            }
        }
        if !copies.is_empty() {
            declared.iter().filter_map(|value| copies.get(value)).for_each(|&copy| _ = b.place(copy));
        }
    }

    fn fix_lengths(&self, module: &mut Module, lengths: &[Value]) -> Result<()> {
        let count = |module: &Module, length| {
            let value = self.values[length]?;
            let number = module.type_of(value).scalar()?.decode(module.as_bits(value)?);
            (1.0..=f64::from(u32::MAX)).contains(&number).then_some(number as u32)
        };
        if lengths.iter().any(|&length| count(module, length).is_none()) {
            return Err(Error::invalid(Place::Module, "a specialized array's length is not a positive integer"));
        }
        retype(module, |module, ty| {
            let (Some(array), Some(length)) = (module.types.as_array(ty), specialized_length(module, ty)) else {
                return ty;
            };
            let length = Length::Fixed(count(module, length).unwrap_or(1));
            module.types.array(Array { length, ..array })
        });
        Ok(())
    }
}

/// Whether a value is a specialization constant or an expression of some.
pub fn is_specialized(module: &Module, value: Value) -> bool {
    module.is_module_scope(value) && !module[value].op.is_constant() && module[value].op != Op::Global
}

fn specialized_length(module: &Module, ty: Type) -> Option<Value> {
    if let Length::Specialized(length) = module.types.as_array(ty)?.length { Some(length) } else { None }
}

/// The constant that `given` has for a specialization constant.
fn given_value(module: &mut Module, value: Value, given: &[(u32, u64)]) -> Option<Value> {
    let &(_, bits) = given.iter().find(|given| module[value].immediate == Immediate::SpecializationId(given.0))?;
    let ty = module.type_of(value);
    Some(if ty == Type::BOOL { module.bool(bits != 0) } else { module.constant_bits(ty, bits) })
}

/// Gives specialization constants new defaults. `given` holds IDs with their bits.
pub fn set_defaults(module: &mut Module, given: &[(u32, u64)]) {
    if given.is_empty() {
        return;
    }
    for value in module.instructions(Block::MODULE).collect::<Values>() {
        if let Some(default) = given_value(module, value, given) {
            module.operands_mut(value)[0] = default;
        }
    }
    note_defaults(module, None);
}

/// Notes what the expressions after `last`, or all of them, give by default, for [`Module::default_length`].
pub fn note_defaults(module: &mut Module, last: Option<Value>) {
    if module.last(Block::MODULE) != last {
        let mut defaults = Specialization { values: std::mem::take(&mut module.defaults), ..Default::default() };
        defaults.evaluate_after(module, last, &[]);
        module.defaults = defaults.values;
    }
}

/// Whether any array has a specialized length.
pub fn has_specialized_arrays(module: &Module) -> bool {
    module.first(Block::MODULE).is_some() && module.types.iter().any(|ty| specialized_length(module, ty).is_some())
}

/// Fixes the lengths of all arrays and the workgroup size at their defaults, for a target whose constants are macros.
pub fn fix_sizes(module: &mut Module) -> Result<Vec<u32>> {
    let mut specialization = Specialization::evaluate(module, &[]);
    module.entry_points[0].workgroup_size.into_iter().flatten().for_each(|axis| specialization.fix(module, axis));
    specialization.apply(module)
}

/// The module with each array at the length that it has by default.
pub fn with_default_lengths(module: &Module) -> Cow<'_, Module> {
    if !has_specialized_arrays(module) {
        return Cow::Borrowed(module);
    }
    let mut fixed = module.clone();
    match Specialization::evaluate(&mut fixed, &[]).apply(&mut fixed) {
        Ok(_) => Cow::Owned(fixed),
        Err(_) => Cow::Borrowed(module),
    }
}
