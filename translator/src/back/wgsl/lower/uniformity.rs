//! Finds out whether WGSL's uniformity analysis would accept every barrier.
//!
//! This follows the specification's section "Uniformity", but gives a variable one verdict for its whole function. So it
//! may doubt a barrier that WGSL accepts, and never the reverse.

use smallvec::SmallVec;

use super::barriers::is_workgroup_barrier;
use super::{Attribute, Lowering};
use crate::back::wgsl::{BufferUsage, ResourceKind};
use crate::ir::{Block, Effect, FunctionId, Immediate, Module, Op, Space, Table, Value};

/// A set of the things that can make a value, or control flow, differ between the invocations of a workgroup.
type Causes = u64;
/// It may differ whoever calls the function.
const ALWAYS: Causes = 1;
/// The function's call is in control flow that may differ.
const CALLER: Causes = 2;

/// The argument at `position` may differ. The last bit stands for all further ones.
fn argument(position: usize) -> Causes {
    4 << position.min(61)
}

const UNIFORM_INPUTS: [&str; 4] = ["workgroup_id", "num_workgroups", "num_subgroups", "subgroup_size"];
/// Each walk carries a verdict one assignment backwards through a loop. After this many, every variable is doubted.
const WALKS: u32 = 16;

/// What a caller needs to know of a function, in terms of its call.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// Of the control flow at its barriers. It is empty if there are none.
    barriers: Causes,
    result: Causes,
    /// Of what it stores through its parameters.
    stored: Causes,
}

struct Analysis<'m> {
    module: &'m Module,
    /// Of each result, of what each variable holds, and of the control flow in each loop.
    causes: Table<Value, Causes>,
    summaries: Table<FunctionId, Summary>,
    current: Summary,
    has_grown: bool,
    /// The loops and switches around the instruction at hand.
    constructs: SmallVec<[Value; 16]>,
    /// How many of them are still around the farthest place that a jump has led to, plus one. A return gives 0.
    farthest: usize,
}

impl Lowering<'_> {
    pub(super) fn has_uniform_barriers(&self, module: &Module) -> bool {
        let mut analysis = Analysis {
            module,
            causes: Table::with_length(module.value_count()),
            summaries: Table::default(),
            current: Summary::default(),
            has_grown: false,
            constructs: SmallVec::new(),
            farthest: usize::MAX,
        };
        for global in module.globals() {
            let is_written = matches!(module.space(global.value), Some(Space::Private | Space::Workgroup));
            analysis.causes[global.value] = if is_written { ALWAYS } else { 0 };
        }
        for declaration in &self.declarations {
            if matches!(declaration.resource.kind, ResourceKind::Buffer { usage: BufferUsage::Storage, .. }) {
                analysis.causes[declaration.variable] = ALWAYS;
            }
        }
        module.reachable_functions().into_iter().for_each(|function| analysis.function(function));
        let differs = |attribute: &Attribute| !matches!(attribute, Attribute::BuiltIn { name, .. } if UNIFORM_INPUTS.contains(name));
        let inputs = self.parameters.iter().enumerate().filter(|(_, attribute)| differs(attribute));
        analysis.summaries[self.entry].barriers & inputs.fold(ALWAYS, |all, (position, _)| all | argument(position))
            == 0
    }
}

impl Analysis<'_> {
    fn function(&mut self, id: FunctionId) {
        let (module, function) = (self.module, &self.module[id]);
        let parameters = module.instructions(function.parameters);
        parameters.clone().enumerate().for_each(|(position, parameter)| self.causes[parameter] = argument(position));
        self.current = Summary::default();
        for walk in 1.. {
            self.has_grown = false;
            self.block(function.body, CALLER);
            if !self.has_grown {
                break;
            } else if walk == WALKS {
                module.walk(function.body, &mut |value| self.causes[value] = Causes::MAX);
                parameters
                    .clone()
                    .chain(module.instructions(function.locals))
                    .for_each(|it| self.causes[it] = Causes::MAX);
            }
        }
        self.summaries[id] = self.current;
    }

    fn add(&mut self, value: Value, causes: Causes) {
        self.has_grown |= causes & !self.causes[value] != 0;
        self.causes[value] |= causes;
    }

    fn store(&mut self, pointer: Value, causes: Causes) {
        let root = self.module.path(pointer).0;
        match self.module[root].op {
            Op::Global => return,
            Op::Parameter => self.current.stored |= causes,
            _ => {}
        }
        self.add(root, causes);
    }

    /// Returns the causes of the control flow at the block's end.
    fn block(&mut self, block: Block, mut control: Causes) -> Causes {
        let module = self.module;
        for value in module.instructions(block) {
            let (op, operands) = (module[value].op, module.operands(value));
            // What a pointer leads to counts when it is used, which may be after a store.
            let of = |&operand: &Value| self.causes[operand] | self.causes[module.path(operand).0];
            let given = operands.iter().map(of).fold(0, |all, causes| all | causes);
            match (op, module[value].immediate) {
                (Op::If | Op::Switch | Op::Loop, _) => control = self.construct(value, control, given),
                (Op::Store, _) => self.store(operands[0], control | given),
                (Op::BreakIf, _) => control |= given,
                (Op::Return, _) => {
                    self.current.result |= control | given;
                    self.farthest = 0;
                }
                (_, Immediate::Target(target)) => {
                    let around = self.constructs.iter().rposition(|&construct| construct == target).unwrap_or(0);
                    self.farthest = self.farthest.min(around + 1);
                }
                (_, Immediate::Function(callee)) => {
                    let here = |causes: Causes| {
                        let passed =
                            operands.iter().enumerate().filter(|&(position, _)| causes & argument(position) != 0);
                        let own = causes & ALWAYS | if causes & CALLER != 0 { control } else { 0 };
                        passed.fold(own, |all, (_, operand)| all | of(operand))
                    };
                    let Summary { barriers, result, stored } = self.summaries[callee];
                    let [barriers, result, stored] = [barriers, result, stored].map(here);
                    self.current.barriers |= barriers;
                    self.causes[value] = result;
                    let pointers = operands.iter().filter(|&&operand| module.space(operand).is_some());
                    pointers.for_each(|&pointer| self.store(pointer, control | stored));
                }
                _ if is_workgroup_barrier(module, value) => self.current.barriers |= control,
                // The length of a buffer does not depend on what it holds.
                (Op::ArrayLength, _) => {}
                (Op::Load, _) => self.causes[value] = given,
                _ => self.causes[value] = if op.effect() == Effect::Pure { given } else { ALWAYS },
            }
        }
        control
    }

    /// Returns the causes of the control flow after it. Invocations meet again there unless a jump leads further.
    fn construct(&mut self, value: Value, control: Causes, selector: Causes) -> Causes {
        let (module, depth) = (self.module, self.constructs.len());
        let outer = std::mem::replace(&mut self.farthest, usize::MAX);
        self.constructs.extend((module[value].op != Op::If).then_some(value));
        let end = if module[value].op == Op::Loop {
            let end = module.children(value).fold(control | self.causes[value], |control, it| self.block(it, control));
            self.add(value, end & !control);
            end
        } else {
            module.children(value).fold(control | selector, |all, arm| all | self.block(arm, control | selector))
        };
        self.constructs.truncate(depth);
        let is_left = self.farthest <= depth;
        self.farthest = self.farthest.min(outer);
        if is_left { end } else { control }
    }
}
