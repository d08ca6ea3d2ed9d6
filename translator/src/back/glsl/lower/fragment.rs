//! What GLSL ES forbids a fragment shader to do with its outputs.

use crate::ir::{BuiltIn, Mode, Module, Op, Space, Values};
use crate::passes::aggregates::for_each_index;
use crate::passes::epilog::at_exit;
use crate::passes::retype::follow_spaces;

/// An output takes only constant indices, and depth cannot be written when it has been tested already.
pub(super) fn restrict_outputs(module: &mut Module) {
    let entry = &module.entry_points[0];
    let outputs = entry.interface.iter().copied().filter(|&variable| module.space(variable) == Some(Space::Output));
    let built_in = |variable| module.global(variable).and_then(|global| global.decorations.built_in);
    let is_ignored = |&variable: &_| {
        built_in(variable) == Some(BuiltIn::FragDepth) && entry.modes.contains(&Mode::EarlyFragmentTests)
    };
    let ignored = outputs.clone().find(is_ignored);
    let arrays: Values =
        outputs.filter(|&variable| built_in(variable).is_none() && !module.pointee(variable).is_scalar()).collect();
    let mut indexed = Values::new();
    if !arrays.is_empty() {
        module.walk_all(|value| match *module.operands(value) {
            [array, ref indices @ ..]
                if module[value].op == Op::Access && !indices.iter().all(|&index| module.is_module_scope(index)) =>
            {
                indexed.extend((arrays.contains(&array) && !indexed.contains(&array)).then_some(array));
            }
            _ => {}
        });
    }
    for old in indexed.iter().copied().chain(ignored) {
        let Some(decorations) = module.global_mut(old).map(|global| std::mem::take(&mut global.decorations)) else {
            continue;
        };
        let (ty, name) = (module.pointee(old), module[old].name.take());
        module.move_global(old, Space::Private);
        follow_spaces(module);
        if Some(old) != ignored {
            let new = module.add_global(ty, Space::Output, decorations);
            (module[new].name, module[new].flags) = (name, module[old].flags);
            module.entry_points[0].interface.push(new);
            for_each_index(&mut at_exit(module), ty, |b, index| {
                let (from, to) = (b.access(old, &[index]), b.access(new, &[index]));
                let element = b.load(from);
                b.store(to, element);
            });
        }
    }
}
