//! Leaves only the control flow that every HLSL compiler takes.

use super::Lowered;
use crate::Result;
use crate::ir::{Edit, Module, Op, Type};
use crate::passes::discards::{ENDINGS, leave, unwind_discards};
use crate::passes::exits::{Reach, lower_exits};
use crate::passes::fallthrough::remove_fallthrough;
use crate::passes::switches::switches_to_branches;

impl Lowered<'_> {
    pub(super) fn control_flow(&self, module: &mut Module) -> Result<()> {
        if module.uses(Op::Switch) && self.model.number() < 60 && (self.model.is_legacy() || troubles_fxc(module)) {
            switches_to_branches(module)?;
        }
        lower_exits(module, Reach::Innermost)?;
        remove_fallthrough(module)?;
        // `discard` leaves a helper running, which matters only if it can reach a loop.
        if module.uses(Op::Loop) {
            unwind_discards(module, module.entry_points[0].function)?;
            module.rewrite_ops(&ENDINGS, |b, _| {
                b.intrinsic(Op::WritingIntrinsic, "discard", Type::VOID, &[]);
                leave(b);
                Ok(Edit::Remove)
            })?;
        }
        Ok(())
    }
}

/// FXC refuses a continue inside a switch, and drops a switch that has only one arm.
fn troubles_fxc(module: &Module) -> bool {
    let mut troubles = false;
    module.walk_all(|switch| {
        if module[switch].op == Op::Switch && !troubles {
            troubles = module.cases(switch).len() == 1 || module.cases(switch).iter().any(|case| case.falls_through);
            for arm in module.children(switch) {
                module.walk(arm, &mut |inner| troubles |= module[inner].op == Op::Continue);
            }
        }
    });
    troubles
}
