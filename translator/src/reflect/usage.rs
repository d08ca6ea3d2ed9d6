//! Static use: what an entry point's code mentions, whether or not that code runs.

use rustc_hash::FxHashSet;

use crate::ir::{Module, Op, Value};

#[derive(Default)]
pub(super) struct Usage {
    variables: FxHashSet<Value>,
    /// Each variable with a part that is reached, or with nothing where any part may be.
    parts: FxHashSet<(Value, Option<u32>)>,
}

impl Usage {
    pub fn of_entry_points(module: &Module) -> Vec<Self> {
        let of = |root| {
            let mut usage = Self::default();
            for function in module.call_order([root]).unwrap_or_default() {
                module.walk(module[function].body, &mut |value| usage.note(module, value));
            }
            usage
        };
        module.entry_points.iter().map(|entry| of(entry.function)).collect()
    }

    fn note(&mut self, module: &Module, value: Value) {
        let operands = module.operands(value);
        for &variable in operands.iter().filter(|&&operand| module[operand].op == Op::Global) {
            let part = if module[value].op == Op::Access { module.as_index(operands[1]) } else { None };
            self.variables.insert(variable);
            self.parts.insert((variable, part));
        }
    }

    pub fn mentions(&self, variable: Value) -> bool {
        self.variables.contains(&variable)
    }

    pub fn reaches(&self, block: Value, member: u32) -> bool {
        self.parts.contains(&(block, Some(member))) || self.parts.contains(&(block, None))
    }
}
