//! Static use: what an entry point's code mentions, whether or not that code runs.

use rustc_hash::FxHashMap;

use crate::ir::{Module, Op, Space, Table, Value};

#[derive(Default)]
pub(super) struct Usage {
    variables: Table<Value, bool>,
    /// Each block with a member that is reached, or with nothing where any may be, and how many were before it.
    parts: FxHashMap<(Value, Option<u32>), usize>,
}

impl Usage {
    /// The members that are reached are noted only for the variables in a space that `has_members`.
    pub fn of_entry_points(module: &Module, has_members: fn(Space) -> bool) -> Vec<Self> {
        let of = |root| {
            let mut usage = Self::default();
            for function in module.call_order([root]).unwrap_or_default() {
                module.walk(module[function].body, &mut |value| usage.note(module, value, has_members));
            }
            usage
        };
        module.entry_points.iter().map(|entry| of(entry.function)).collect()
    }

    #[inline]
    fn note(&mut self, module: &Module, value: Value, has_members: fn(Space) -> bool) {
        let operands = module.operands(value);
        for &variable in operands.iter().filter(|&&operand| module[operand].op == Op::Global) {
            self.variables[variable] = true;
            if !module.space(variable).is_some_and(has_members) {
                continue;
            }
            let depth = module.types.array_levels(module.pointee(variable));
            let index = operands.get(depth + 1).filter(|_| module[value].op == Op::Access);
            let earlier = self.parts.len();
            self.parts.entry((variable, index.and_then(|&index| module.as_index(index)))).or_insert(earlier);
        }
    }

    pub fn mentions(&self, variable: Value) -> bool {
        self.variables[variable]
    }

    pub fn reaches(&self, block: Value, member: u32) -> bool {
        self.first_use(block, member).is_some()
    }

    /// Those of a block's `count` members that are reached, in the order in which they first are.
    pub fn members(&self, block: Value, count: u32) -> Vec<u32> {
        let mut members: Vec<_> = (0..count).filter(|&member| self.reaches(block, member)).collect();
        members.sort_by_key(|&member| self.first_use(block, member));
        members
    }

    fn first_use(&self, block: Value, member: u32) -> Option<usize> {
        self.parts.get(&(block, Some(member))).or_else(|| self.parts.get(&(block, None))).copied()
    }
}
