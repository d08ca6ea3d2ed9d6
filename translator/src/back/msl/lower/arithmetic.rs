//! Makes integer arithmetic wrap. In Metal, as in C++, signed overflow is undefined, so it is done without a sign.
//!
//! ```text
//! a * b + 1  →  int(uint(a) * uint(b) + 1u)
//! ```
//!
//! A loop's counter keeps its sign where the loop's test shows that the step cannot overflow.

use crate::ir::{Block, Builder, Edit, Flags, Immediate, Module, Op, OpSet, Scalar, Type, Value, Values};

/// The operations that can overflow.
pub const OVERFLOWING: OpSet = OpSet::range(Op::SNegate, Op::IMul).union(OpSet::of(&[Op::ShiftLeft]));

/// Rewrites one of [`OVERFLOWING`]. A shift's amount must have the type of what it shifts.
pub fn wrap(b: &mut Builder, value: Value) -> Edit {
    let (op, ty) = (b[value].op, b.type_of(value));
    // A `ushort` is promoted to an `int`, which its product can overflow.
    let is_promoted = ty.is_scalar() && ty.bits() < 32 && matches!(op, Op::IMul | Op::ShiftLeft);
    if !is_promoted && (!ty.is_signed() || b[value].flags.contains(Flags::NO_SIGNED_WRAP)) {
        return Edit::Keep;
    }
    let own = ty.scalar().unwrap_or(Scalar::I32);
    let carrier = if is_promoted { Scalar::U32 } else { own.unsigned() };
    let mut operands = Values::from_slice(b.operands(value));
    operands.iter_mut().for_each(|operand| *operand = b.convert(*operand, carrier));
    let result = b.emit(op, ty.with_scalar(carrier), &operands);
    Edit::Replace(b.convert(result, own))
}

/// Flags the steps of loops' counters that cannot overflow.
pub fn prove_counters(module: &mut Module) {
    if !module.uses(Op::Loop) {
        return;
    }
    let mut steps = Values::new();
    module.walk_all(|value| {
        if let (Op::Loop, Immediate::Blocks(body, continuing)) = (module[value].op, module[value].immediate) {
            steps.extend(safe_step(module, value, body, continuing));
        }
    });
    steps.into_iter().for_each(|step| module.add_flags(step, Flags::NO_SIGNED_WRAP));
}

fn safe_step(module: &Module, repeat: Value, body: Block, continuing: Block) -> Option<Value> {
    let test = module.instructions(body).find(|&value| module.child(value, 0).is_some())?;
    let exit = module.first(module.child(test, 1).filter(|_| module[test].op == Op::If)?)?;
    let condition = module.operands(test)[0];
    let &[counted, bound] = module.operands(condition) else { return None };
    let counter = loaded_variable(module, counted).filter(|_| module.block_of(counted) == Some(body))?;
    if module[exit].op != Op::Break || module[exit].immediate != Immediate::Target(repeat) {
        return None;
    }
    let (mut writes, mut store) = (0, None);
    for block in [body, continuing] {
        module.walk(block, &mut |value| {
            if module[value].op != Op::Load && module.operands(value).contains(&counter) {
                (writes, store) = (writes + 1, Some(value));
            }
        });
    }
    let store = store.filter(|&store| writes == 1 && module.block_of(store) == Some(continuing))?;
    let step = *module.operands(store).get(1).filter(|_| module[store].op == Op::Store)?;
    let &[old, amount] = module.operands(step) else { return None };
    let number = |value| module.as_bits(value).map(|bits| Scalar::I32.sign_extend(bits));
    let amount = number(amount).filter(|_| loaded_variable(module, old) == Some(counter))?;
    let change = match module[step].op {
        Op::IAdd => amount,
        Op::ISub => -amount,
        _ => return None,
    };
    // The furthest that the counter can be when it passes the test.
    let furthest = match module[condition].op {
        Op::SLessThan if change > 0 => number(bound).unwrap_or(i32::MAX.into()) - 1,
        Op::SLessThanEqual if change > 0 => number(bound)?,
        Op::SGreaterThan if change < 0 => number(bound).unwrap_or(i32::MIN.into()) + 1,
        Op::SGreaterThanEqual if change < 0 => number(bound)?,
        _ => return None,
    };
    i32::try_from(furthest + change).is_ok().then_some(step)
}

/// The function's own `int` that a value is loaded from.
fn loaded_variable(module: &Module, value: Value) -> Option<Value> {
    let &[pointer] = module.operands(value) else { return None };
    (module[value].op == Op::Load && module[pointer].op == Op::Local && module.type_of(value) == Type::I32)
        .then_some(pointer)
}
