//! Faults in built-in functions, as a wrong table of names or a careless expansion makes them.

use shaderproof_translator::ir::Op::*;
use shaderproof_translator::ir::{Builder, Value};

use super::arithmetic::wrong_signedness;
use super::catalog::{Catalog, both_ways, bypass, negated, operand, result, swap, zeroed};

/// A fault whose result is an expression in the operands.
macro_rules! computed_as {
    ($c:ident, $name:literal, $op:ident $operands:tt, $expression:tt) => {
        $c.all($name, &[$op], |b, value| {
            let $operands = b.arguments(value);
            Some(ir!(b, $expression))
        })
    };
}

pub fn add(c: &mut Catalog) {
    c.area("Built-in functions", &["built-ins", "float-controls"]);
    let ordered = [Atan2, Pow, Step, Cross, Reflect, Refract, FaceForward, FMix, SmoothStep];
    c.each("swapped-arguments", &ordered, swap(0, 1));
    c.each("swapped-arguments", &[Fma, FClamp, UClamp, SClamp, NClamp], swap(1, 2));
    wrong_signedness(c, "bounded-with-wrong-signedness", &[(SMin, UMin), (SMax, UMax), (SClamp, UClamp)]);
    c.confused("minimum-for-maximum", &both_ways(&[(FMin, FMax), (SMin, SMax), (UMin, UMax), (NMin, NMax)]));
    c.confused("wrong-base", &both_ways(&[(Exp, Exp2), (Log, Log2)]));
    let neighbours = [(Sin, Sinh), (Cos, Cosh), (Tan, Tanh), (Asin, Asinh), (Acos, Acosh), (Atan, Atanh)];
    c.confused("circular-for-hyperbolic", &both_ways(&neighbours));
    c.confused("inverse-function", &both_ways(&[(Radians, Degrees), (Sqrt, InverseSqrt)]));
    let roundings = [(Floor, Trunc), (Trunc, Floor), (Ceil, Trunc), (Round, Trunc), (RoundEven, Floor)];
    c.confused("rounds-the-wrong-way", &roundings);
    c.confused("fraction-with-the-other-sign", &both_ways(&[(Fract, ModfFraction)]));
    c.each("dropped-function", &[FAbs, SAbs, Normalize], bypass);
    computed_as!(c, "halves-round-up", RoundEven[x], (Floor (FAdd x 0.5)));
    computed_as!(c, "ceiling-as-floor-plus-one", Ceil[x], (FAdd (Floor x) 1.0));
    computed_as!(c, "angle-loses-its-quadrant", Atan2[y, x], (Atan (FDiv y x)));
    computed_as!(c, "sign-of-zero-is-one.FSign", FSign[x], (Select (FOrdEqual x 0.0) 1.0 (FSign x)));
    computed_as!(c, "sign-of-zero-is-one.SSign", SSign[x], (Select (IEqual x 0.0) 1.0 (SSign x)));
    computed_as!(c, "step-is-strict", Step[edge, x], (FSub 1.0 (Step x edge)));
    computed_as!(c, "mix-clamps-its-weight", FMix[x, y, t], (FMix x y (FClamp t 0.0 1.0)));
    computed_as!(c, "smoothstep-is-linear", SmoothStep[low, high, x], (FClamp (FDiv (FSub x low) (FSub high low)) 0.0 1.0));
    c.all("smoothstep-does-not-clamp", &[SmoothStep], |b, value| {
        let [low, high, x] = b.arguments(value);
        let t = ir!(b, (FDiv (FSub x low) (FSub high low)));
        Some(ir!(b, (FMul (FMul t t) (FSub 3.0 (FMul 2.0 t)))))
    });
    let bounds = [(FClamp, FMax, FMin), (SClamp, SMax, SMin), (UClamp, UMax, UMin), (NClamp, NMax, NMin)];
    for (clamp, below, above) in bounds {
        c.all(format!("no-upper-bound.{clamp}"), &[clamp], move |b, value| {
            Some(b.apply(below, &b.arguments::<2>(value)))
        });
        c.all(format!("no-lower-bound.{clamp}"), &[clamp], move |b, value| {
            let [x, _, high] = b.arguments(value);
            Some(b.apply(above, &[x, high]))
        });
    }
    computed_as!(c, "nan-wins.NMin", NMin[x, y], (Select (IsNan y) y (NMin x y)));
    computed_as!(c, "nan-wins.NMax", NMax[x, y], (Select (IsNan x) x (NMax x y)));
    computed_as!(c, "nan-wins.NClamp", NClamp[x, low, high], (Select (IsNan x) x (NClamp x low high)));
    computed_as!(c, "significand-from-one-to-two.significand", FrexpSignificand[x], (FMul (FrexpSignificand x) 2.0));
    c.all(
        "significand-from-one-to-two.exponent",
        &[FrexpExponent],
        result(|b: &mut Builder, e| Some(ir!(b, (ISub e 1.0)))),
    );
    computed_as!(c, "significand-loses-its-sign", FrexpSignificand[x], (FAbs (FrexpSignificand x)));
    c.all("negative-exponent-ignored", &[Ldexp], |b, value| {
        let [_, exponent] = b.arguments(value);
        let signed = b.bitcast(exponent, b.type_of(exponent).signed());
        b.operands_mut(value)[1] = ir!(b, (SMax signed 0.0));
        Some(value)
    });
    c.each("root-left-out", &[Length, Distance], result(|b: &mut Builder, x| Some(ir!(b, (FMul x x)))));
    c.all("scalar-length-keeps-its-sign", &[Length], bypass);
    c.each("last-component-left-out", &[Dot, Length], operand(0, without_last_component));
    c.each("direction-reversed", &[FaceForward, Reflect, Cross], result(negated));
    c.all("no-total-reflection", &[Refract], |b, value| {
        let ([incident, _, _], ty) = (b.arguments(value), b.type_of(value));
        result(move |b: &mut Builder, own| {
            let is_lost = ir!(b, (FOrdEqual (Length own) 0.0));
            Some(b.emit(Select, ty, &[is_lost, incident, own]))
        })(b, value)
    });
    c.all("refraction-index-inverted", &[Refract], operand(2, |b: &mut Builder, eta| Some(ir!(b, (FDiv 1.0 eta)))));
}

fn without_last_component(b: &mut Builder, vector: Value) -> Option<Value> {
    super::catalog::component(b.type_of(vector).rows() - 1, zeroed)(b, vector)
}
