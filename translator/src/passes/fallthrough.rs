//! Removes switch fallthrough by merging each run of arms into one, without copying any code.
//!
//! ```text
//! case 1: a();            case 1, 2: {
//! case 2: b(); break;  →      if (selector == 1) { a(); }
//!                             b();
//!                         }
//! ```

use crate::Result;
use crate::ir::{Builder, Case, Edit, Module, Op, OpSet, Value};

/// Leaves no arm that falls through.
pub fn remove_fallthrough(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::Switch]) }, |b, switch| {
        if b.cases(switch).iter().any(|case| case.falls_through) {
            let cases = b.cases_mut(switch).map(std::mem::take).unwrap_or_default();
            let selector = b.operands(switch)[0];
            let continues: Vec<bool> =
                cases.iter().map(|case| case.falls_through && !b.is_terminated(case.block)).collect();
            let (mut merged, mut start) = (Vec::new(), 0);
            for end in (0..cases.len()).filter(|&index| !continues[index] || index + 1 == cases.len()) {
                merged.push(merge(b, selector, &cases[start..=end]));
                start = end + 1;
            }
            if let Some(cases) = b.cases_mut(switch) {
                *cases = merged;
            }
        }
        Ok(Edit::Keep)
    })
}

/// One arm that does what `run` does. An arm's code runs if the selector picks that arm or an earlier one.
fn merge(b: &mut Builder, selector: Value, run: &[Case]) -> Case {
    let block = b.add_block();
    let default = run.iter().position(|case| case.is_default);
    b.at(block, None, |b| {
        let mut has_entered = None;
        for (index, case) in run.iter().enumerate() {
            let code = b.first(case.block);
            if index + 1 == run.len() {
                b.move_tail(code, block, None);
                break;
            }
            has_entered = if default == Some(index) {
                let later = run[index + 1..].iter().flat_map(|case| &case.values);
                let is_later = any_equal(b, selector, None, later).unwrap_or_else(|| b.bool(false));
                Some(b.not(is_later))
            } else {
                any_equal(b, selector, has_entered, &case.values)
            };
            if let (Some(condition), Some(_)) = (has_entered, code) {
                let (_, guarded, _) = b.nest(Op::If, &[condition]);
                b.move_tail(code, guarded, None);
            }
        }
    });
    let values = run.iter().flat_map(|case| case.values.iter().copied()).collect();
    Case { values, is_default: default.is_some(), falls_through: false, block }
}

/// Whether `known` is true or the selector is among `values`.
pub(super) fn any_equal<'v>(
    b: &mut Builder,
    selector: Value,
    known: Option<Value>,
    values: impl IntoIterator<Item = &'v Value>,
) -> Option<Value> {
    values.into_iter().fold(known, |known, &value| {
        let is_equal = b.apply(Op::IEqual, &[selector, value]);
        Some(known.map_or(is_equal, |known| b.apply(Op::LogicalOr, &[known, is_equal])))
    })
}
