//! `precise`: an operation may not be contracted if its own function hands the result on to something so qualified.
//!
//! It must reach no further. An `invariant` output has to be computed alike in a shader that uses `precise` for something
//! else and in one that does not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::qualifiers::{Qualifier, Words};
use super::symbols::Meaning;
use super::{Parser, Token};
use crate::ir::{Contents, Flags, FunctionId, Module, Op, Value};

/// What is declared `precise`.
#[derive(Default)]
pub(super) struct Precise {
    pub(super) variables: FxHashSet<Value>,
    /// The functions whose result is.
    pub(super) functions: Vec<FunctionId>,
    /// Whether a block or some member is. Then every variable that holds a struct counts.
    pub(super) has_members: bool,
}

impl Qualifier {
    pub(super) fn is_precise(&self) -> bool {
        self.words.contains(Words::PRECISE)
    }
}

impl Parser<'_> {
    /// Notes the qualifier of the variable that `name` now means.
    #[inline]
    pub(super) fn note_precise(&mut self, qualifier: &Qualifier, name: Token) {
        if qualifier.is_precise()
            && let Some(Meaning::Variable(variable)) = self.meaning(name)
        {
            self.precise.variables.insert(self.b.root(variable.value));
        }
    }
}

impl Precise {
    pub(super) fn forbid_contraction(&self, module: &mut Module) {
        if self.has_members || !self.variables.is_empty() || !self.functions.is_empty() {
            module.functions().for_each(|function| self.forbid_in(module, function));
        }
    }

    fn covers(&self, module: &Module, variable: Value) -> bool {
        self.variables.contains(&variable)
            || self.has_members && module.types.holds(module.pointee(variable), Contents::STRUCT)
    }

    fn forbid_in(&self, module: &mut Module, function: FunctionId) {
        // What the function writes to each variable, wherever it does so. A call passes on all its arguments.
        let (mut written, mut pending) = (FxHashMap::<Value, Vec<Value>>::default(), Vec::new());
        module.walk(module[function].body, &mut |value| match (module[value].op, module.operands(value)) {
            (Op::Store, &[pointer, stored]) => written.entry(module.root(pointer)).or_default().push(stored),
            (Op::Call, arguments) => {
                let pointers = arguments.iter().filter(|&&argument| module.space(argument).is_some());
                pointers.for_each(|&pointer| written.entry(module.root(pointer)).or_default().push(value));
            }
            (Op::Return, result) if self.functions.contains(&function) => pending.extend(result),
            _ => {}
        });
        pending.extend(written.keys().filter(|&&variable| self.covers(module, variable)));
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            // A variable has no operands, and a pointer into one leads to it.
            pending.extend(written.get(&value).into_iter().flatten().chain(module.operands(value)));
            let arithmetic = [Op::FNegate..=Op::FMod, Op::Dot..=Op::MatrixTimesMatrix, Op::Round..=Op::Fma];
            if arithmetic.iter().any(|ops| ops.contains(&module[value].op))
                && module.type_of(value).is_float()
                && !module.is_module_scope(value)
            {
                module.add_flags(value, Flags::NO_CONTRACTION);
            }
        }
    }
}
