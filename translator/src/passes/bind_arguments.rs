//! Moves pointers, images and samplers that a language cannot pass into copies of the functions that take them.
//!
//! ```text
//! f(&buffer.items[i]);  →  f_1(i);   // f_1 starts with &buffer.items[i]
//! ```
//!
//! Calls that bind the same things share one copy. A function's variable cannot move, so it is passed whole, and once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::prune::prune_functions;
use crate::Result;
use crate::ir::{Builder, Edit, Flags, FunctionId, Immediate, Module, Op, Table, Type, Value, Values};
use crate::limits::Limit;

/// One step of a stack program that makes a call's arguments inside the callee.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// A module-scope value.
    Known(Value),
    /// The copy's parameter at this position.
    Passed(u32, Type),
    /// An operation on this many earlier results.
    Derived(Op, Type, Immediate, Flags, u32),
}

#[derive(Default)]
struct Recipe {
    steps: Vec<Step>,
    passed: Values,
}

/// Binds each argument that is not data and that `must_bind` picks, and any two pointers into one variable.
///
/// The second rule lets a language pass the pointers that remain by copying in and out.
pub fn bind_arguments(module: &mut Module, must_bind: impl Fn(&Module, Value) -> bool) -> Result<()> {
    let is_reference = |module: &Module, value: Value| !module.types.is_data(module.type_of(value));
    let takes_references = |function: FunctionId| {
        module.instructions(module[function].parameters).any(|parameter| is_reference(module, parameter))
    };
    if !module.uses(Op::Call) || !module.functions().any(takes_references) {
        return Ok(());
    }
    let mut copies = FxHashMap::<(FunctionId, Vec<Step>), FunctionId>::default();
    let mut is_queued = Table::<FunctionId, bool>::with_length(module.functions().len());
    let mut queue: SmallVec<[FunctionId; 8]> = module.entry_points.iter().map(|entry| entry.function).collect();
    while let Some(caller) = queue.pop() {
        module.rewrite_function(caller, |b, call| {
            let Immediate::Function(mut callee) = b[call].immediate else { return Ok(Edit::Keep) };
            let binds = |&argument: &Value| {
                is_reference(b, argument) && (must_bind(b, argument) || is_aliased(b, call, argument))
            };
            if b.operands(call).iter().any(binds) {
                let mut recipe = Recipe::default();
                for argument in b.operands(call) {
                    if binds(argument) { recipe.derive(b, *argument) } else { recipe.pass(b, *argument) }
                }
                callee = *copies.entry((callee, recipe.steps)).or_insert_with_key(|(_, steps)| copy(b, callee, steps));
                b[call].immediate = Immediate::Function(callee);
                b.set_operands(call, &recipe.passed);
                Limit::Instructions.check(b.value_count())?;
            }
            if !std::mem::replace(&mut is_queued[callee], true) {
                queue.push(callee);
            }
            Ok(Edit::Keep)
        })?;
    }
    if !copies.is_empty() {
        prune_functions(module);
    }
    Ok(())
}

fn is_aliased(module: &Module, call: Value, argument: Value) -> bool {
    let root = module.path(argument).0;
    module.space(argument).is_some_and(|space| !space.is_read_only())
        && module.operands(call).iter().filter(|&&other| module.path(other).0 == root).count() > 1
}

impl Recipe {
    fn pass(&mut self, module: &Module, value: Value) {
        let ty = module.type_of(value);
        let earlier = module.space(value).and_then(|_| self.passed.iter().position(|&other| other == value));
        self.steps.push(Step::Passed(earlier.unwrap_or(self.passed.len()) as u32, ty));
        if earlier.is_none() {
            self.passed.push(value);
        }
    }

    fn derive(&mut self, module: &Module, value: Value) {
        let instruction = &module[value];
        if module.is_module_scope(value) {
            self.steps.push(Step::Known(value));
        } else if module.types.is_data(instruction.ty) || module.operands(value).is_empty() {
            self.pass(module, value);
        } else {
            module.operands(value).iter().for_each(|&operand| self.derive(module, operand));
            let count = module.operands(value).len() as u32;
            self.steps.push(Step::Derived(
                instruction.op,
                instruction.ty,
                instruction.immediate,
                instruction.flags,
                count,
            ));
        }
    }
}

fn copy(module: &mut Module, original: FunctionId, steps: &[Step]) -> FunctionId {
    let source = module[original].clone();
    let function = module.add_function(source.name, source.result);
    (module[function].flags, module[function].span) = (source.flags, source.span);
    let mut b = Builder::at_end(module, function);
    let (mut stack, mut parameters) = (Values::new(), Values::new());
    for &step in steps {
        let value = match step {
            Step::Known(value) => value,
            Step::Passed(position, ty) => parameters.get(position as usize).copied().unwrap_or_else(|| {
                parameters.push(b.add_parameter(function, ty));
                parameters[position as usize]
            }),
            Step::Derived(op, ty, immediate, flags, count) => {
                let operands: Values = stack.drain(stack.len() - count as usize..).collect();
                let value = b.emit_with(op, ty, &operands, immediate);
                b.add_flags(value, flags);
                value
            }
        };
        stack.push(value);
    }
    let mut stand_ins: FxHashMap<Value, Value> = b.instructions(source.parameters).zip(stack).collect();
    for parameter in b.instructions(source.parameters).collect::<Values>() {
        let stand_in = stand_ins[&parameter];
        if b[stand_in].op == Op::Parameter {
            (b[stand_in].name, b[stand_in].flags) = (b[parameter].name, b[parameter].flags);
        }
    }
    b.at(b[function].locals, None, |b| b.copy_block(source.locals, &mut stand_ins));
    b.copy_block(source.body, &mut stand_ins);
    function
}
