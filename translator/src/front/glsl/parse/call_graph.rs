//! The calls between functions: no recursion, no call of what is never defined, and no chain that is too long.

use super::Parser;
use crate::front::glsl::{Function, Resource, Spec};
use crate::ir::{Immediate, Op, Span, Type};

impl Parser<'_> {
    pub(super) fn note_call(&mut self, callee: usize, span: Span) {
        self.functions[callee].function.first_call.get_or_insert(span);
        if self.scopes.is_global() {
            self.defaults.global_calls.push((callee, span));
        } else {
            self.functions[self.body.function].callees.push((callee, span));
        }
    }

    /// Reports recursion, calls that go too deep, and calls of what no other shader can define.
    pub(super) fn check_calls(&mut self) {
        let is_whole_stage = matches!(self.dialect().spec, Spec::WebGl | Spec::WebGl2 | Spec::Vulkan);
        for index in 0..self.functions.len() {
            let Function { id, is_defined, first_call, .. } = self.functions[index].function;
            if id == self.main {
                self.functions[index].callees.append(&mut self.defaults.global_calls);
            }
            if let Some(span) = first_call.filter(|_| !is_defined && is_whole_stage) {
                self.error(span, format!("`{}` is declared but never defined", self.b.names.text(self.b[id].name)));
            }
            if !is_defined && self.b[id].result != Type::VOID {
                self.b.at(self.b[id].body, None, |b| b.emit_with(Op::Unreachable, Type::VOID, &[], Immediate::None));
            }
        }
        if self.functions.iter().any(|function| !function.callees.is_empty()) {
            self.check_call_depths();
        }
    }

    fn check_call_depths(&mut self) {
        const OPEN: u32 = u32::MAX;
        let deepest = self.complexity_limit(Resource::MaxCallStackDepth);
        // Each function's longest chain of calls, or 0 until it is reached.
        let mut depths = vec![0; self.functions.len()];
        let mut stack: Vec<(usize, usize)> = (0..self.functions.len()).map(|root| (root, 0)).collect();
        while let Some((function, position)) = stack.pop() {
            if position == 0 && depths[function] != 0 {
                continue;
            }
            let callees = &self.functions[function].callees;
            depths[function] = OPEN;
            match callees.get(position) {
                Some(&(callee, span)) if depths[callee] == OPEN => {
                    return self.error(span, "functions cannot call themselves, even indirectly");
                }
                Some(&(callee, _)) => stack.extend([(function, position + 1), (callee, 0)]),
                None => depths[function] = 1 + callees.iter().map(|callee| depths[callee.0]).max().unwrap_or(0),
            }
            if depths[function] != OPEN && depths[function] > deepest {
                let span = self.b[self.functions[function].function.id].span;
                return self.error(span, format!("calls from here go more than {deepest} deep"));
            }
        }
    }
}
