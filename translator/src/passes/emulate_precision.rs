//! Rounds `mediump` and `lowp` floats as the least precise device may, to show on a desktop what a phone would draw.
//!
//! ```text
//! mediump float y = a * b;  →  y = webgl_round_medium(webgl_round_medium(a) * webgl_round_medium(b));
//! ```
//!
//! Both round toward zero. `mediump` keeps 11 significant bits up to 65504, and is zero below 2^-15. `lowp` keeps
//! multiples of 2^-8 from -2 to 2. The functions need only what GLSL ES 1.00 has.

use crate::Result;
use crate::ir::{Builder, Edit, Flags, FunctionId, Immediate, Module, Op, Scalar, Type, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Precision {
    Medium,
    Low,
}

impl Precision {
    fn of(flags: Flags) -> Option<Self> {
        match flags {
            _ if flags.contains(Flags::LOW_PRECISION) => Some(Self::Low),
            _ => flags.contains(Flags::MEDIUM_PRECISION).then_some(Self::Medium),
        }
    }
}

/// Rounds each result, each value read from a variable, and each argument that has a lowered precision.
pub fn emulate_precision(module: &mut Module) -> Result<()> {
    let mut rounder = Rounder::default();
    module.rewrite(|b, value| {
        let instruction = b[value];
        let mut operands = Values::from_slice(b.operands(value));
        if let Immediate::Function(callee) = instruction.immediate {
            for (argument, parameter) in
                operands.iter_mut().zip(b.instructions(b[callee].parameters).collect::<Values>())
            {
                if let Some(precision) = Precision::of(b[parameter].flags).filter(|_| is_roundable(b, *argument)) {
                    *argument = rounder.round(b, *argument, precision);
                }
            }
            b.operands_mut(value).copy_from_slice(&operands);
        }
        let Some(precision) = result_precision(b, value).filter(|_| is_roundable(b, value)) else {
            return Ok(Edit::Keep);
        };
        // Without its flag the operation is exact, so every device gives the same result.
        let exact = b.emit_with(instruction.op, instruction.ty, &operands, instruction.immediate);
        b.add_flags(exact, instruction.flags - Flags::PRECISION);
        Ok(Edit::Replace(rounder.round(b, exact, precision)))
    })
}

fn is_roundable(module: &Module, value: Value) -> bool {
    module.type_of(value).scalar() == Some(Scalar::F32)
}

fn result_precision(module: &Module, value: Value) -> Option<Precision> {
    let inherited = match (module[value].op, module.operands(value)) {
        // These only move numbers that are rounded already.
        (Op::Shuffle | Op::FNegate, _) => return None,
        (Op::Extract, &[whole]) if module.type_of(whole).is_numeric() => return None,
        (Op::Load, &[pointer]) => stored_precision(module, pointer),
        _ => match module[value].immediate {
            Immediate::Function(callee) => module[callee].flags,
            _ => Flags::empty(),
        },
    };
    Precision::of(module[value].flags).or(Precision::of(inherited))
}

/// The precision of the variable, or of the innermost member, that a pointer leads to.
fn stored_precision(module: &Module, pointer: Value) -> Flags {
    let (variable, indices) = module.path(pointer);
    let (mut ty, mut flags) = (module.pointee(variable), module[variable].flags);
    for &index in indices {
        if let Some(member) = module.as_index(index).and_then(|index| module.types.members(ty).get(index as usize)) {
            flags = member.decorations.qualifiers.precision();
        }
        ty = module.indexed(ty, index).unwrap_or(Type::VOID);
    }
    flags
}

#[derive(Default)]
struct Rounder {
    functions: Vec<(Type, Precision, FunctionId)>,
}

impl Rounder {
    fn round(&mut self, b: &mut Builder, value: Value, precision: Precision) -> Value {
        let ty = b.type_of(value);
        let known = self.functions.iter().find(|known| (known.0, known.1) == (ty, precision)).map(|known| known.2);
        let function = known.unwrap_or_else(|| self.define(b, ty, precision));
        b.call(function, &[value])
    }

    fn define(&mut self, module: &mut Module, ty: Type, precision: Precision) -> FunctionId {
        let name = if precision == Precision::Low { "webgl_round_low" } else { "webgl_round_medium" };
        let (function, [x]) = module.add_named_function(name, ty, [("x", ty)]);
        let b = &mut Builder::at_end(module, function);
        let rounded = match precision {
            _ if ty.is_matrix() => b.construct_with(ty, |b, index| {
                let column = b.extract(x, index);
                self.round(b, column, precision)
            }),
            Precision::Medium => with_magnitude(b, x, 65504.0, keep_significand),
            Precision::Low => with_magnitude(b, x, 2.0, |b, magnitude| {
                let unit = b.constant(ty, 1.0 / 256.0);
                truncate(b, magnitude, unit)
            }),
        };
        b.return_with(Some(rounded));
        self.functions.push((ty, precision, function));
        function
    }
}

/// `x` with its magnitude limited to `largest` and then changed by `round`.
fn with_magnitude(b: &mut Builder, x: Value, largest: f64, round: impl Fn(&mut Builder, Value) -> Value) -> Value {
    let magnitude = b.apply(Op::FAbs, &[x]);
    let magnitude = b.apply_number(Op::FMin, magnitude, largest);
    let (rounded, sign) = (round(b, magnitude), b.apply(Op::FSign, &[x]));
    b.apply(Op::FMul, &[sign, rounded])
}

fn keep_significand(b: &mut Builder, magnitude: Value) -> Value {
    let ty = b.type_of(magnitude);
    let smallest = b.constant(ty, 1.0 / 32768.0);
    let normal = b.apply(Op::FMax, &[magnitude, smallest]);
    let logarithm = b.apply(Op::Log2, &[normal]);
    let exponent = b.apply(Op::Floor, &[logarithm]);
    // Just below a power of two, an inexact logarithm may reach the next integer.
    let power = b.apply(Op::Exp2, &[exponent]);
    let is_reached = b.apply(Op::Step, &[power, normal]);
    let exponent = b.apply(Op::FAdd, &[exponent, is_reached]);
    let exponent = b.apply_number(Op::FSub, exponent, 11.0);
    let unit = b.apply(Op::Exp2, &[exponent]);
    let (rounded, is_normal) = (truncate(b, magnitude, unit), b.apply(Op::Step, &[smallest, magnitude]));
    b.apply(Op::FMul, &[rounded, is_normal])
}

/// The largest multiple of `unit`, a power of two, that is at most `magnitude`.
fn truncate(b: &mut Builder, magnitude: Value, unit: Value) -> Value {
    let units = b.apply(Op::FDiv, &[magnitude, unit]);
    let units = b.apply(Op::Floor, &[units]);
    b.apply(Op::FMul, &[units, unit])
}
