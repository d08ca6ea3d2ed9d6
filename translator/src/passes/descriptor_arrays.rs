//! Splits arrays of descriptors into one variable for each element that is used.
//!
//! An operation on an element that is not known becomes a switch over the elements. Functions must not take
//! descriptors as arguments.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{Builder, Case, Contents, Edit, Length, Module, Op, Space, Type, Value, Values};
use crate::limits::Limit;
use crate::{Error, Place, Result};

/// Where a new variable came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// The array, which is no longer in the module.
    pub array: Value,
    /// The index, counted through all levels of array.
    pub index: u32,
}

/// Splits each array of a known length, except for single arrays of more than `longest` images or samplers that have
/// an index that is not constant. Returns the new variables.
pub fn split_descriptor_arrays(module: &mut Module, longest: u32) -> Result<FxHashMap<Value, Element>> {
    let is_array = |&global: &Value| {
        let ty = module.pointee(global);
        let is_descriptor = matches!(module.space(global), Some(Space::Uniform | Space::Storage))
            || module.types.holds(ty, Contents::OPAQUE);
        is_descriptor && module.types.as_array(ty).is_some_and(|array| matches!(array.length, Length::Fixed(_)))
    };
    let mut arrays: FxHashSet<Value> = module.globals().map(|global| global.value).filter(is_array).collect();
    if arrays.is_empty() {
        return Ok(FxHashMap::default());
    }
    module.rewrite(|b, value| {
        match (b[value].op, b.operands(value)) {
            (Op::Extract, &[array]) if !b.types.is_data(b.type_of(value)) && b[array].op == Op::Load => {
                let element = b.access_part(b.operands(array)[0], b[value].index());
                return Ok(Edit::Replace(b.load(element)));
            }
            (Op::Access, &[root, index]) if b[index].op != Op::Constant => {
                let is_handle = b.types.holds(b.pointee(value), Contents::OPAQUE);
                let is_long = b.types.part_count(b.pointee(root)).is_some_and(|length| length > longest);
                if is_handle && is_long && b.types.as_array(b.pointee(value)).is_none() {
                    arrays.remove(&root);
                }
            }
            _ => {}
        }
        Ok(Edit::Keep)
    })?;

    let mut splitter = Splitter { arrays, elements: FxHashMap::default(), known: Vec::new() };
    module.rewrite(|b, value| {
        let ty = b.type_of(value);
        if !splitter.is_affected(b, value) {
            Ok(Edit::Keep)
        } else if is_reference(b, ty) {
            Ok(Edit::Remove)
        } else {
            splitter.expand(b, value).map(Edit::Replace)
        }
    })?;
    splitter.arrays.iter().for_each(|&array| module.remove_global(array));
    Ok(splitter.elements.into_iter().map(|((array, index), variable)| (variable, Element { array, index })).collect())
}

fn is_reference(module: &Module, ty: Type) -> bool {
    module.types.holds(ty, Contents::OPAQUE | Contents::POINTER)
}

struct Splitter {
    arrays: FxHashSet<Value>,
    elements: FxHashMap<(Value, u32), Value>,
    /// What the enclosing new switches have found each index to be.
    known: Vec<(Value, u32)>,
}

impl Splitter {
    /// Whether a pointer, image or sampler among the operands leads back to an array.
    fn is_affected(&self, module: &Module, value: Value) -> bool {
        module.operands(value).iter().any(|&operand| {
            is_reference(module, module.type_of(operand))
                && (self.arrays.contains(&operand) || self.is_affected(module, operand))
        })
    }

    /// The indices of an access that pick a descriptor, each with its array's length.
    fn levels(&self, module: &Module, access: Value) -> SmallVec<[(Value, u32); 2]> {
        let (root, indices) = module.path(access);
        let arrays = std::iter::successors(Some(module.pointee(root)), |&ty| module.types.part(ty, 0));
        let lengths = arrays.map_while(|ty| module.types.as_array(ty).and(module.types.part_count(ty)));
        indices.iter().copied().zip(lengths).filter(|_| self.arrays.contains(&root)).collect()
    }

    fn index(&self, module: &Module, index: Value) -> Option<u32> {
        let constant = module[index].op.is_constant().then(|| module.as_index(index).unwrap_or(0));
        constant.or_else(|| self.known.iter().find(|known| known.0 == index).map(|known| known.1))
    }

    fn unknown_index(&self, module: &Module, value: Value) -> Option<(Value, u32)> {
        let mut references = module.operands(value).iter().filter(|&&of| is_reference(module, module.type_of(of)));
        references.find_map(|&operand| {
            let own = self.levels(module, operand).into_iter().find(|level| self.index(module, level.0).is_none());
            own.or_else(|| self.unknown_index(module, operand))
        })
    }

    /// Writes `value` again, on single descriptors.
    fn expand(&mut self, b: &mut Builder, value: Value) -> Result<Value> {
        let Some((index, length)) = self.unknown_index(b, value) else { return self.copy(b, value) };
        let (ty, selector) = (b.type_of(value), b.type_of(index));
        let result = (ty != Type::VOID).then(|| b.local(ty));
        let mut cases = Vec::new();
        for element in 0..length {
            Limit::Instructions.check(b.value_count())?;
            let block = b.add_block();
            self.known.push((index, element));
            b.at(block, None, |b| self.expand(b, value).map(|copy| result.map(|result| b.store(result, copy))))?;
            self.known.pop();
            let is_default = element + 1 == length;
            let label = (!is_default).then(|| b.constant_bits(selector, element.into()));
            cases.push(Case { values: label.into_iter().collect(), is_default, falls_through: false, block });
        }
        let cases = b.add_cases(cases);
        let switch = b.emit_with(Op::Switch, Type::VOID, &[index], cases);
        Ok(result.map_or(switch, |result| b.load(result)))
    }

    fn copy(&mut self, b: &mut Builder, value: Value) -> Result<Value> {
        let (root, indices) = b.path(value);
        if self.arrays.contains(&root) {
            let levels = self.levels(b, value);
            let rest = Values::from_slice(&indices[levels.len()..]);
            let mut ty = b.pointee(root);
            let mut flat = 0u32;
            for (index, length) in levels {
                flat = flat.wrapping_mul(length).wrapping_add(self.index(b, index).unwrap_or(0).min(length - 1));
                ty = b.types.part(ty, 0).unwrap_or(ty);
            }
            if b.types.as_array(ty).is_some() {
                return Err(Error::invalid(Place::Module, "an array of descriptors is used as a whole"));
            }
            let element = *self.elements.entry((root, flat)).or_insert_with(|| declare(b, root, ty, flat));
            return Ok(b.access(element, &rest));
        }
        let mut operands = Values::from_slice(b.operands(value));
        for operand in &mut operands {
            if is_reference(b, b.type_of(*operand)) && (self.arrays.contains(operand) || self.is_affected(b, *operand))
            {
                *operand = self.copy(b, *operand)?;
            }
        }
        let instruction = b[value];
        Ok(b.emit_with(instruction.op, instruction.ty, &operands, instruction.immediate))
    }
}

fn declare(module: &mut Module, array: Value, ty: Type, index: u32) -> Value {
    let decorations = module.global(array).map(|global| global.decorations).unwrap_or_default();
    let variable = module.add_global(ty, module.space(array).unwrap_or(Space::UniformConstant), decorations);
    let name = format!("{}_{index}", module.resource_name(array));
    module.set_name(variable, &name);
    variable
}
