//! Hides from WGSL the constants that it would refuse.
//!
//! WGSL evaluates an expression of constants and overrides when the shader or the pipeline is made, even in code that
//! never runs, and an overflow, a zero divisor or an index out of bounds is then an error. It has no infinite or NaN
//! constants either. A value that goes through a variable is evaluated at run time, where none of this applies.

use smallvec::SmallVec;

use crate::Result;
use crate::ir::{Builder, Edit, Effect, Module, Op, OpSet, Scalar, Table, Type, Value, Values};
use crate::limits::Limit;
use crate::passes::fold::fold;

/// The operations that cannot fail on any constants.
const TOTAL: OpSet = OpSet::range(Op::Any, Op::FUnordGreaterThanEqual)
    .union(OpSet::range(Op::BitwiseOr, Op::Not))
    .union(OpSet::of(&[Op::Select, Op::Construct, Op::Extract, Op::Shuffle, Op::FNegate]));

/// The operations that [`Times::guard`] looks at.
const GUARDED: OpSet =
    OpSet::of(&[Op::UDiv, Op::SDiv, Op::UMod, Op::SRem, Op::SmoothStep, Op::Ldexp, Op::ExtractDynamic])
        .union(OpSet::of(&[Op::ShiftLeft, Op::ShiftRightLogical, Op::ShiftRightArithmetic]))
        .union(OpSet::of(&[Op::FClamp, Op::UClamp, Op::SClamp]))
        .union(OpSet::of(&[Op::BitFieldInsert, Op::BitFieldSExtract, Op::BitFieldUExtract]));

/// When WGSL would evaluate a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Time {
    /// At run time. A composite constant also starts as this, until it is looked at.
    #[default]
    Late,
    /// When the shader or the pipeline is made.
    Early,
    /// Never: it is a constant that holds an infinity or a NaN.
    Never,
}

struct Times(Table<Value, Time>);

pub fn defer_constants(module: &mut Module) -> Result<()> {
    let mut times = Times(Table::with_length(module.value_count()));
    if module.constants().any(|constant| !is_finite(module, constant)) {
        return module.rewrite(|b, value| Ok(times.visit(b, value)));
    }
    module.rewrite_ops(&const { OpSet::all_but(&[Op::Load, Op::Store]) }, |b, value| {
        let is_late = |&operand: &Value| !b.is_module_scope(operand) && times.0[operand] == Time::Late;
        let is_harmless = match b[value].op {
            Op::Access => b.operands(value)[1..].iter().all(|index| b[*index].op == Op::Constant || is_late(index)),
            op => !GUARDED.contains(op) && b.operands(value).iter().any(is_late),
        };
        Ok(if is_harmless { Edit::Keep } else { times.visit(b, value) })
    })
}

/// Passes an operand through a variable.
fn defer(b: &mut Builder, value: Value, index: usize) {
    b.operands_mut(value)[index] = through_variable(b, b.operands(value)[index]);
}

fn through_variable(b: &mut Builder, value: Value) -> Value {
    let variable = b.local_with(value);
    b.set_name(variable, "late");
    b.load(variable)
}

/// Whether a scalar constant is neither an infinity nor a NaN, which have every bit of the exponent set.
#[inline]
pub fn is_finite(module: &Module, constant: Value) -> bool {
    let exponent = match module.type_of(constant).scalar() {
        Some(Scalar::F16) => 0x7c00,
        Some(Scalar::F32) => 0x7f80_0000,
        Some(Scalar::F64) => 0x7ff << 52,
        _ => return true,
    };
    module.as_bits(constant).is_none_or(|bits| bits & exponent != exponent)
}

/// The components of a scalar or a vector, if it is a constant.
fn numbers(module: &Module, value: Value) -> Option<SmallVec<[f64; 4]>> {
    let scalar = module.type_of(value).scalar()?;
    let parts = if module[value].op == Op::ConstantComposite { module.operands(value) } else { &[value] };
    parts.iter().map(|&part| module.as_bits(part).map(|bits| scalar.decode(bits))).collect()
}

impl Times {
    #[inline(never)]
    fn visit(&mut self, b: &mut Builder, value: Value) -> Edit {
        if b[value].op == Op::Access {
            self.guard_indices(b, value);
            return Edit::Keep;
        }
        let (mut has_early, mut has_late) = (false, false);
        for index in 0..b.operands(value).len() {
            let operand = b.operands(value)[index];
            let time = self.of(b, operand);
            if time == Time::Never {
                b.operands_mut(value)[index] = self.compute(b, operand);
            }
            has_early |= time == Time::Early;
            has_late |= time != Time::Early;
        }
        let instruction = b[value];
        if has_early && has_late {
            self.guard(b, value);
        } else if has_early && instruction.op.effect() == Effect::Pure {
            let operands = Values::from_slice(b.operands(value));
            if instruction.ty.is_integer()
                && operands.iter().all(|&operand| b[operand].op.is_constant())
                && let Some(folded) = fold(b, &instruction, &operands)
            {
                return Edit::Replace(folded);
            } else if TOTAL.contains(instruction.op) {
                self.0[value] = Time::Early;
            } else {
                defer(b, value, 0);
                self.guard(b, value);
            }
        }
        Edit::Keep
    }

    #[inline(always)]
    fn of(&mut self, module: &Module, value: Value) -> Time {
        match module[value].op {
            Op::Constant if is_finite(module, value) => Time::Early,
            Op::Constant => Time::Never,
            Op::Null | Op::Undefined | Op::SpecializationConstant => Time::Early,
            Op::ConstantComposite if self.0[value] == Time::Late => self.of_composite(module, value),
            _ => self.0[value],
        }
    }

    #[inline(never)]
    fn of_composite(&mut self, module: &Module, value: Value) -> Time {
        let is_finite = module.operands(value).iter().all(|&part| self.of(module, part) == Time::Early);
        self.0[value] = if is_finite { Time::Early } else { Time::Never };
        self.0[value]
    }

    /// Builds a constant that WGSL cannot spell from its bits.
    fn compute(&mut self, b: &mut Builder, constant: Value) -> Value {
        let ty = b.type_of(constant);
        if self.of(b, constant) != Time::Never || b.value_count() > Limit::Instructions.maximum() {
            return constant;
        }
        let Some(bits) = b.as_bits(constant) else {
            return b.construct_with(ty, |b, index| self.compute(b, b.operands(constant)[index as usize]));
        };
        let word = b.constant_bits(Type::of(if ty.bits() == 64 { Scalar::U64 } else { Scalar::U32 }), bits);
        let word = through_variable(b, word);
        let floats = b.bitcast(word, ty.with_rows(if ty.bits() == 16 { 2 } else { 1 }));
        b.extract(floats, 0)
    }

    /// Defers an operand that is an error by itself, or that an override may make one.
    fn guard(&mut self, b: &mut Builder, value: Value) {
        let (op, width) = (b[value].op, f64::from(b.type_of(value).bits()));
        if !GUARDED.contains(op) {
            return;
        }
        let last = b.operands(value).len() - 1;
        let mut require = |first: usize, second: usize, holds: &dyn Fn(f64, f64) -> bool| {
            let pair = [first, second].map(|index| b.operands(value)[index]);
            if pair.iter().all(|&operand| self.of(b, operand) == Time::Early) {
                let known = numbers(b, pair[0]).zip(numbers(b, pair[1]));
                if !known.is_some_and(|(first, second)| first.iter().zip(second).all(|(&x, y)| holds(x, y))) {
                    defer(b, value, first);
                }
            }
        };
        match op {
            Op::UDiv | Op::SDiv | Op::UMod | Op::SRem => require(1, 1, &|divisor, _| divisor != 0.0),
            Op::ShiftLeft | Op::ShiftRightLogical | Op::ShiftRightArithmetic => require(1, 1, &|bits, _| bits < width),
            Op::FClamp | Op::UClamp | Op::SClamp => require(1, 2, &|low, high| low <= high),
            Op::SmoothStep => require(0, 1, &|low, high| low < high),
            Op::Ldexp => require(1, 1, &|exponent, _| exponent <= 15.0),
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
                require(last - 1, last, &|offset, count| offset + count <= width);
            }
            Op::ExtractDynamic => self.guard_indices(b, value),
            _ => {}
        }
    }

    /// The printer keeps a literal index in bounds.
    fn guard_indices(&mut self, b: &mut Builder, value: Value) {
        for position in 1..b.operands(value).len() {
            let index = b.operands(value)[position];
            if b[index].op != Op::Constant && self.of(b, index) == Time::Early {
                defer(b, value, position);
            }
        }
    }
}
