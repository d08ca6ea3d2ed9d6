//! Each expansion gives what its operation gives. Both are worked out by the constant evaluator.

use std::collections::HashMap;

use shaderproof_translator::Result;
use shaderproof_translator::ir::{Builder, Immediate, Module, Op, OpSet, Scalar, Type, Value, verify};
use shaderproof_translator::passes::fold::{fold, fold_op};
use shaderproof_translator::passes::polyfill::polyfill;
use shaderproof_translator::passes::unsigned::signed_forms;

const ROUNDS: usize = 100;
const INTEGERS: [Scalar; 4] = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64];
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC4: Type = Type::vector(Scalar::F32, 4);

/// Expands all that can be, except that bits can still be cast.
fn expand(module: &mut Module) -> Result<()> {
    let missing: Vec<_> = Op::ALL.iter().copied().filter(|&op| op != Op::Bitcast).collect();
    polyfill(module, &OpSet::of(&missing))
}

fn components(module: &Module, value: Value) -> Vec<u64> {
    let parts = || module.operands(value).iter().flat_map(|&part| components(module, part)).collect();
    module.as_bits(value).map_or_else(parts, |bits| vec![bits])
}

/// Compares `op` with what `pass` makes of it, on operands from `choose`. Floats may differ by a relative `tolerance`.
fn check_pass(
    pass: fn(&mut Module) -> Result<()>,
    op: Op,
    ty: Type,
    tolerance: f64,
    mut choose: impl FnMut(&mut Builder, &mut fastrand::Rng) -> Vec<Value>,
) {
    let mut random = fastrand::Rng::with_seed(op as u64);
    for _ in 0..ROUNDS {
        let mut module = Module::default();
        let function = module.add_function(None, ty);
        let mut b = Builder::at_end(&mut module, function);
        let operands = choose(&mut b, &mut random);
        let expected = fold_op(&mut b, op, ty, &operands, Immediate::None).expect("the operation folds");
        // Parameters keep the builder from folding any of the expansion.
        let types: Vec<_> = operands.iter().map(|&operand| b.type_of(operand)).collect();
        let parameters: Vec<_> = types.into_iter().map(|ty| b.add_parameter(function, ty)).collect();
        let result = b.emit(op, ty, &parameters);
        let exit = b.return_with(Some(result));
        pass(&mut module).unwrap();
        verify(&module).unwrap();

        let mut known: HashMap<_, _> = parameters.into_iter().zip(operands.iter().copied()).collect();
        let mut b = Builder::at_module_scope(&mut module);
        for value in b.instructions(b[function].body).take_while(|&value| value != exit).collect::<Vec<_>>() {
            let instruction = b[value];
            assert!(value != result, "{op} on {ty:?} is not expanded");
            let operands: Vec<_> =
                b.operands(value).iter().map(|operand| *known.get(operand).unwrap_or(operand)).collect();
            known.insert(value, fold(&mut b, &instruction, &operands).expect("the expansion folds"));
        }
        let actual = known[&module.operands(exit)[0]];
        let scalar = ty.scalar().unwrap();
        for (expected, actual) in components(&module, expected).into_iter().zip(components(&module, actual)) {
            let (x, y) = (scalar.decode(expected), scalar.decode(actual));
            let is_close =
                scalar.is_float() && ((x - y).abs() <= tolerance * x.abs().max(1.0) || (x.is_nan() && y.is_nan()));
            let operands: Vec<_> = operands.iter().map(|&operand| components(&module, operand)).collect();
            assert!(
                expected == actual || is_close,
                "{op} of {operands:x?} gives {y} ({actual:#x}), not {x} ({expected:#x})"
            );
        }
    }
}

fn check(op: Op, ty: Type, tolerance: f64, choose: impl FnMut(&mut Builder, &mut fastrand::Rng) -> Vec<Value>) {
    check_pass(expand, op, ty, tolerance, choose);
}

/// A value whose scalars `scalar` makes.
fn filled(b: &mut Builder, ty: Type, scalar: &mut impl FnMut(&mut Builder, Type) -> Value) -> Value {
    match b.types.part(ty, 0) {
        Some(part) => b.construct_with(ty, |b, _| filled(b, part, scalar)),
        None => scalar(b, ty),
    }
}

/// Any bits, and often the extremes.
fn integer(b: &mut Builder, random: &mut fastrand::Rng, ty: Type) -> Value {
    filled(b, ty, &mut |b, ty| {
        let top = 1 << (ty.bits() - 1);
        let choices =
            [0, 1, u64::MAX, top, top - 1, random.u64(..), random.u64(..), random.u64(..) >> random.u32(..64)];
        b.constant_bits(ty, choices[random.usize(..choices.len())])
    })
}

/// A number in `range`, and often a multiple of a half.
fn float(b: &mut Builder, random: &mut fastrand::Rng, ty: Type, range: std::ops::Range<f64>) -> Value {
    filled(b, ty, &mut |b, ty| {
        let number = range.start + random.f64() * (range.end - range.start);
        let half = (number * 2.0).round() / 2.0;
        b.constant(ty, if random.bool() && half > range.start && half < range.end { half } else { number })
    })
}

#[test]
fn integer_functions_of_every_width() {
    use Op::*;
    for unsigned in INTEGERS.map(|scalar| Type::vector(scalar, 2)) {
        let signed = unsigned.signed();
        let unary = [
            (BitReverse, signed),
            (BitCount, unsigned),
            (BitCount, signed),
            (FindILsb, signed),
            (FindUMsb, unsigned),
            (FindSMsb, signed),
            (SAbs, signed),
            (SSign, signed),
        ];
        for (op, ty) in unary {
            check(op, op.result_type(ty), 0.0, |b, random| vec![integer(b, random, ty)]);
        }
        let binary = [
            (SMin, signed),
            (SMax, signed),
            (UMin, unsigned),
            (UMax, unsigned),
            (AddCarry, unsigned),
            (SubBorrow, unsigned),
            (UMulHigh, unsigned),
            (SMulHigh, signed),
        ];
        for (op, ty) in binary {
            check(op, ty, 0.0, |b, random| vec![integer(b, random, ty), integer(b, random, ty)]);
        }
        for op in [SRem, SMod] {
            check(op, signed, 0.0, |b, random| {
                let divisor = f64::from(random.i32(2..100)) * if random.bool() { -1.0 } else { 1.0 };
                vec![integer(b, random, signed), b.constant(signed, divisor)]
            });
        }
        for (op, ty, values) in
            [(BitFieldInsert, signed, 2), (BitFieldSExtract, signed, 1), (BitFieldUExtract, unsigned, 1)]
        {
            check(op, ty, 0.0, |b, random| {
                let count = random.i32(0..=ty.bits() as i32);
                let range = [b.i32(random.i32(0..=ty.bits() as i32 - count)), b.i32(count)];
                (0..values).map(|_| integer(b, random, ty)).chain(range).collect()
            });
        }
    }
}

#[test]
fn packing() {
    use Op::*;
    for (pack, unpack, ty) in [
        (PackSnorm4x8, UnpackSnorm4x8, VEC4),
        (PackUnorm4x8, UnpackUnorm4x8, VEC4),
        (PackSnorm2x16, UnpackSnorm2x16, VEC2),
        (PackUnorm2x16, UnpackUnorm2x16, VEC2),
    ] {
        // Whole fractions of 51 are never near a tie, which may round either way.
        check(pack, Type::U32, 0.0, |b, random| {
            vec![filled(b, ty, &mut |b, ty| b.constant(ty, f64::from(random.i32(-60..60)) / 51.0))]
        });
        check(unpack, ty, 1e-6, |b, random| vec![integer(b, random, Type::U32)]);
    }
}

#[test]
fn float_functions() {
    use Op::*;
    let exact = [Trunc, RoundEven, ModfFraction, FrexpSignificand, QuantizeToF16].map(|op| (op, 0.0, -9.0..9.0));
    let approximate = [
        (Sinh, -9.0..9.0),
        (Cosh, -9.0..9.0),
        (Tanh, -200.0..200.0),
        (Asinh, -99.0..99.0),
        (Acosh, 1.01..99.0),
        (Atanh, -0.99..0.99),
    ];
    for (op, tolerance, range) in exact.into_iter().chain(approximate.map(|(op, range)| (op, 1e-5, range))) {
        check(op, VEC2, tolerance, |b, random| vec![float(b, random, VEC2, range.clone())]);
    }
    check(QuantizeToF16, VEC2, 0.0, |b, random| vec![integer(b, random, VEC2)]);
    check(FrexpExponent, VEC2.with_scalar(Scalar::I32), 0.0, |b, random| vec![float(b, random, VEC2, -1e6..1e6)]);
    check(Ldexp, Type::F32, 0.0, |b, random| {
        vec![float(b, random, Type::F32, 0.25..0.75), b.i32(random.i32(-120..129))]
    });
    // Its low half alone would scale up.
    check(Ldexp, Type::F32, 0.0, |b, random| {
        vec![
            float(b, random, Type::F32, 0.25..0.75),
            b.constant(Type::F32.with_scalar(Scalar::I64), 2.0 - 2f64.powi(32)),
        ]
    });
    for op in [IsNan, IsInf] {
        check(op, VEC2.with_scalar(Scalar::Bool), 0.0, |b, random| {
            vec![filled(b, VEC2, &mut |b, ty| b.constant(ty, [f64::NAN, f64::NEG_INFINITY, 3e38][random.usize(..3)]))]
        });
    }
}

#[test]
fn matrix_functions() {
    for size in 2..=4 {
        let (square, oblong) = (Type::matrix(Scalar::F32, size, size), Type::matrix(Scalar::F32, size, 3));
        check(Op::Determinant, Type::F32, 1e-4, |b, random| vec![float(b, random, square, -2.0..2.0)]);
        check(Op::Transpose, Type::matrix(Scalar::F32, 3, size), 0.0, |b, random| {
            vec![float(b, random, oblong, -2.0..2.0)]
        });
    }
}

#[test]
fn unsigned_integers_as_signed_ones() {
    use Op::*;
    let pair = Type::vector(Scalar::U32, 2);
    for op in [ULessThan, UGreaterThan, ULessThanEqual, UGreaterThanEqual] {
        check_pass(signed_forms, op, op.result_type(pair), 0.0, |b, random| {
            vec![integer(b, random, pair), integer(b, random, pair)]
        });
    }
    check_pass(signed_forms, ConvertUToF, VEC2, 2e-7, |b, random| vec![integer(b, random, pair)]);
    check_pass(signed_forms, ConvertFToU, pair, 0.0, |b, random| vec![float(b, random, VEC2, 0.0..4.29e9)]);
}
