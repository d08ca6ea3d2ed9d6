//! What GLSL ES forbids a fragment shader to do with its outputs.

use crate::ir::{Builder, BuiltIn, Decorations, Flags, Mode, Module, Name, Op, Space, Value, Values};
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
    indexed.into_iter().for_each(|output| write_at_exit(module, output));
    if let Some(depth) = ignored {
        take_output(module, depth);
    }
}

/// The colours of GLSL ES 1.00 are `mediump`, which would round what a shader keeps there and reads back.
pub(super) fn keep_outputs_precise(module: &mut Module) {
    let mut read = Values::new();
    module.walk_all(|value| {
        let Some(&pointer) = module.operands(value).first().filter(|_| module[value].op == Op::Load) else { return };
        let output = module.path(pointer).0;
        let is_precise_color = module.space(output) == Some(Space::Output)
            && module.pointee(output).is_numeric()
            && !module[output].flags.intersects(Flags::PRECISION)
            && module.global(output).is_some_and(|global| global.decorations.built_in.is_none());
        read.extend((is_precise_color && !read.contains(&output)).then_some(output));
    });
    read.into_iter().for_each(|output| write_at_exit(module, output));
}

/// Makes an output private, and gives its name and its decorations.
fn take_output(module: &mut Module, output: Value) -> (Option<Name>, Decorations) {
    let decorations = module.global_mut(output).map(|global| std::mem::take(&mut global.decorations));
    module.move_global(output, Space::Private);
    follow_spaces(module);
    (module[output].name.take(), decorations.unwrap_or_default())
}

/// Lets the code work on a private variable, which is copied to the output at the end.
fn write_at_exit(module: &mut Module, old: Value) {
    let (ty, (name, decorations)) = (module.pointee(old), take_output(module, old));
    let new = module.add_global(ty, Space::Output, decorations);
    (module[new].name, module[new].flags) = (name, module[old].flags);
    module.entry_points[0].interface.push(new);
    let copy = |b: &mut Builder, indices: &[Value]| {
        let (from, to) = (b.access(old, indices), b.access(new, indices));
        let part = b.load(from);
        b.store(to, part);
    };
    let b = &mut at_exit(module);
    if ty.is_numeric() { copy(b, &[]) } else { for_each_index(b, ty, |b, index| copy(b, &[index])) }
}
