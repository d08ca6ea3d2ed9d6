//! How large a computed address can be. TGSI does not give the size of shared memory, and this often does.

use crate::ir::{BuiltIn, Module, Op, Value};

/// Operands are followed no deeper than this, which bounds the time for each address.
const DEEPEST: u32 = 8;

/// A number that no component of an integer exceeds, when it is read without a sign.
pub(super) fn upper_bound(module: &Module, value: Value) -> u32 {
    bound(module, value, DEEPEST).unwrap_or(u32::MAX)
}

fn bound(module: &Module, value: Value, depth: u32) -> Option<u32> {
    let (instruction, operands) = (&module[value], module.operands(value));
    if depth == 0 || !instruction.ty.is_integer() || instruction.ty.bits() != 32 {
        return None;
    }
    let of = |index: usize| bound(module, operands[index], depth - 1);
    let count = || module.as_splat_bits(operands[1]).filter(|&count| count < 32);
    match instruction.op {
        Op::Constant => module.as_index(value),
        Op::ConstantComposite | Op::Construct => {
            (0..operands.len()).try_fold(0, |most, index| Some(of(index)?.max(most)))
        }
        Op::Extract if is_thread(module, operands[0]) => last_thread(module, instruction.index() as usize),
        Op::Load if is_thread(module, value) => {
            (0..3).try_fold(0, |most, axis| Some(last_thread(module, axis)?.max(most)))
        }
        Op::Extract | Op::Bitcast => of(0),
        Op::Shuffle if operands.len() == 1 => of(0),
        Op::IAdd => of(0)?.checked_add(of(1)?),
        Op::IMul => of(0)?.checked_mul(of(1)?),
        Op::ShiftLeft => of(0)?.checked_mul(1 << count()?),
        Op::ShiftRightLogical => Some(of(0).unwrap_or(u32::MAX) >> count().unwrap_or(0)),
        Op::BitwiseAnd | Op::UMin => [of(0), of(1)].into_iter().flatten().min(),
        Op::BitwiseOr | Op::BitwiseXor => Some(u32::MAX >> (of(0)? | of(1)? | 1).leading_zeros()),
        _ => None,
    }
}

fn is_thread(module: &Module, value: Value) -> bool {
    let variable = module.operands(value).first().and_then(|&pointer| module.global(pointer));
    module[value].op == Op::Load
        && variable.is_some_and(|it| it.decorations.built_in == Some(BuiltIn::LocalInvocationId))
}

fn last_thread(module: &Module, axis: usize) -> Option<u32> {
    module.as_index(*module.entry_points[0].workgroup_size?.get(axis)?)?.checked_sub(1)
}
