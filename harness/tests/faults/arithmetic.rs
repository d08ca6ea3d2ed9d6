//! Faults in operators: arithmetic, bits and comparisons.

use shaderproof_translator::ir::Op::{self, *};
use shaderproof_translator::ir::{Builder, Flags, Scalar, Type, Value, Values};

use super::catalog::{Catalog, Mistake, both_ways, look_alike, made_by, operand, result, swap, zeroed};

pub fn add(c: &mut Catalog) {
    arithmetic(c);
    bits(c);
    comparisons(c);
}

fn arithmetic(c: &mut Catalog) {
    c.area("Arithmetic", &["arithmetic", "types", "float-controls", "traps"]);
    c.each("swapped-operands", &[ISub, UDiv, SDiv, UMod, SRem, SMod, FSub, FDiv, FRem, FMod, SubBorrow], swap(0, 1));
    wrong_signedness(c, "wrong-signedness", &[(SDiv, UDiv), (SMod, UMod), (SMulHigh, UMulHigh)]);
    c.all("wrong-signedness.SRem", &[SRem], with_other_signedness(UMod));
    c.all("wrong-signedness.IntegerDot", &[IntegerDot], |b, dot| {
        let is_signed = b.type_of(dot).is_signed();
        let own = Values::from_slice(b.operands(dot));
        let like = |ty: Type| if is_signed { ty.unsigned() } else { ty.signed() };
        let operands: Values = own.iter().map(|&it| b.bitcast(it, like(b.type_of(it)))).collect();
        let other = b.emit(IntegerDot, like(b.type_of(dot)), &operands);
        Some(b.bitcast(other, b.type_of(dot)))
    });
    c.confused("remainder-with-the-other-sign", &both_ways(&[(SMod, SRem), (FMod, FRem)]));
    c.all("division-rounds-down", &[SDiv], |b, value| {
        let [x, y] = b.arguments(value);
        Some(ir!(b, (SDiv (ISub x (SMod x y)) y)))
    });
    c.all("signed-division-as-a-shift", &[SDiv], |b, value| {
        let [x, y] = b.arguments(value);
        let divisor = b.as_splat_bits(y).filter(|&it| it > 1 && it.is_power_of_two())?;
        Some(b.apply_number(ShiftRightArithmetic, x, divisor.ilog2().into()))
    });
    for (outer, inner) in [(ISub, ISub), (ISub, IAdd), (FSub, FSub), (FSub, FAdd), (FDiv, FMul), (IMul, SDiv)] {
        lost_right_parentheses(c, outer, inner);
    }
    for (outer, inner) in [(IMul, IAdd), (FMul, FAdd), (BitwiseAnd, BitwiseOr), (LogicalAnd, LogicalOr)] {
        c.all(format!("lost-left-parentheses.{outer}-{inner}"), &[outer], move |b, value| {
            let [left, z] = b.arguments(value);
            let [x, y] = made_by(b, left, inner)?;
            let tail = b.apply(outer, &[y, z]);
            Some(b.apply(inner, &[x, tail]))
        });
    }
    for (outer, inner) in [(SNegate, IAdd), (FNegate, FAdd), (Not, BitwiseAnd), (LogicalNot, LogicalAnd)] {
        c.all(format!("prefix-takes-one-term.{outer}"), &[outer], move |b, value| {
            let [x, y] = made_by(b, b.operands(value)[0], inner)?;
            let head = b.apply(outer, &[x]);
            Some(b.apply(inner, &[head, y]))
        });
    }
    c.all("product-of-24-bits", &[IMul], |b, value| {
        let [x, y] = Some(b.arguments(value)).filter(|_| b.type_of(value).component() == Type::U32)?;
        Some(ir!(b, (IMul (BitwiseAnd x 16_777_215.0) (BitwiseAnd y 16_777_215.0))))
    });
    c.each("computed-in-32-bits", &[IAdd, ISub, IMul, SDiv, UDiv, FAdd, FSub, FMul, FDiv, Sqrt, Fma, Dot], in_32_bits);
    c.each("narrow-integer-does-not-wrap", &[SConvert, UConvert], |b, value| {
        let ([narrow], ty) = (b.arguments(value), b.type_of(value));
        let op = Some(b[narrow].op).filter(|op| matches!(op, IAdd | ISub | IMul) && b.type_of(narrow).bits() < 32)?;
        let wide = b.arguments::<2>(narrow).map(|it| b.emit(b[value].op, ty, &[it]));
        Some(b.apply(op, &wide))
    });
    c.each("lost-carry", &[AddCarry, SubBorrow], zeroed);
    c.confused("low-half-for-high-half", &[(UMulHigh, IMul), (SMulHigh, IMul)]);
    c.all("sum-does-not-saturate", &[IntegerDot], |b, value| {
        let &[x, y, sum] = b.operands(value) else { return None };
        let dot = b.emit(IntegerDot, b.type_of(value), &[x, y]);
        Some(ir!(b, (IAdd dot sum)))
    });
    let halved = |b: &mut Builder, x| (b.type_of(x).component() == Type::F32).then(|| ir!(b, (QuantizeToF16 x)));
    c.each("half-precision-by-default", &[FAdd, FMul, FDiv], result(halved));
    c.all("negation-as-subtraction", &[FNegate], |b, value| {
        let [x] = b.arguments(value);
        let difference = ir!(b, (FSub 0.0 x));
        b.add_flags(difference, Flags::NO_CONTRACTION);
        Some(difference)
    });
    c.all("dropped-precise", &[FAdd, FSub, FMul], |b, value| {
        b[value].flags.contains(Flags::NO_CONTRACTION).then(|| b[value].flags.remove(Flags::NO_CONTRACTION))?;
        Some(value)
    });
    c.all("precise-sum-reassociated", &[FAdd], |b, value| {
        let [left, z] = Some(b.arguments(value)).filter(|_| b[value].flags.contains(Flags::NO_CONTRACTION))?;
        let [x, y] = made_by(b, left, FAdd)?;
        b.flags = Flags::NO_CONTRACTION;
        Some(ir!(b, (FAdd x (FAdd y z))))
    });
    c.module("dropped-float-controls", |module| {
        Ok(module.entry_points.iter_mut().map(|entry| entry.float_controls.drain(..).count()).sum())
    });
}

/// `x outer (y inner z)` is written as `x outer y inner z`.
fn lost_right_parentheses(c: &mut Catalog, outer: Op, inner: Op) {
    c.all(format!("lost-right-parentheses.{outer}-{inner}"), &[outer], move |b, value| {
        let [x, right] = b.arguments(value);
        let [y, z] = made_by(b, right, inner)?;
        let head = b.apply(outer, &[x, y]);
        Some(b.apply(inner, &[head, z]))
    });
}

fn in_32_bits(b: &mut Builder, value: Value) -> Option<Value> {
    let wide = b.type_of(value).scalar().filter(|scalar| scalar.bits() == 64)?;
    let narrow = if wide.is_float() { Scalar::F32 } else { Scalar::integer(32, wide.is_signed())? };
    let operands: Values = Values::from_slice(b.operands(value)).into_iter().map(|it| b.convert(it, narrow)).collect();
    let computed = b.emit(b[value].op, b.type_of(value).with_scalar(narrow), &operands);
    Some(b.convert(computed, wide))
}

/// A fault for each of a signed operation and its unsigned twin.
pub fn wrong_signedness(c: &mut Catalog, kind: &str, pairs: &[(Op, Op)]) {
    for (right, wrong) in both_ways(pairs) {
        c.all(format!("{kind}.{right}"), &[right], with_other_signedness(wrong));
    }
}

/// Does `wrong` to the same bits. Only the operands that have the type of the first are data.
fn with_other_signedness(wrong: Op) -> impl Mistake {
    move |b: &mut Builder, value| {
        let mut operands = Values::from_slice(b.operands(value));
        let own = b.type_of(operands[0]);
        let other = if own.is_signed() { own.unsigned() } else { own.signed() };
        let is_partial = matches!(wrong, BitFieldSExtract | BitFieldUExtract) || wrong.is_subgroup();
        for operand in operands.iter_mut().take(if is_partial { 1 } else { 3 }) {
            if b.type_of(*operand) == own {
                *operand = b.bitcast(*operand, other);
            }
        }
        let computed = b.emit_with(wrong, wrong.result_type(other), &operands, b[value].immediate);
        Some(b.bitcast(computed, b.type_of(value)))
    }
}

fn bits(c: &mut Catalog) {
    c.area("Bits", &["bits", "types", "arithmetic"]);
    c.each("swapped-bit-operands", &[ShiftLeft, ShiftRightLogical, ShiftRightArithmetic, BitFieldInsert], swap(0, 1));
    c.each("offset-and-count-swapped", &[BitFieldSExtract, BitFieldUExtract], swap(1, 2));
    c.all("offset-and-count-swapped.BitFieldInsert", &[BitFieldInsert], swap(2, 3));
    let twins = [(ShiftRightArithmetic, ShiftRightLogical), (BitFieldSExtract, BitFieldUExtract), (FindSMsb, FindUMsb)];
    wrong_signedness(c, "wrong-sign-extension", &twins);
    c.confused("inclusive-for-exclusive-or", &both_ways(&[(BitwiseOr, BitwiseXor), (LogicalOr, LogicalNotEqual)]));
    c.all("complement-as-negation", &[Not], result(|b: &mut Builder, x| Some(ir!(b, (IAdd x 1.0)))));
    c.each("wide-shift-masked-to-31", &[ShiftLeft, ShiftRightLogical, ShiftRightArithmetic], |b, value| {
        let masked = operand(1, |b: &mut Builder, count| Some(ir!(b, (BitwiseAnd count 31.0))));
        (b.type_of(value).bits() == 64).then(|| masked(b, value))?
    });
    // `(1 << count) - 1` is 0 for a count of 32, on hardware that masks the shift.
    let wrapped = |b: &mut Builder, count| Some(ir!(b, (BitwiseAnd count 31.0)));
    c.each("whole-field-is-empty", &[BitFieldSExtract, BitFieldUExtract], operand(2, wrapped));
    c.all("whole-field-is-empty.BitFieldInsert", &[BitFieldInsert], operand(3, wrapped));
    c.all("inserted-bits-not-masked", &[BitFieldInsert], |b, value| {
        let [_, insert, offset] = Some(b.arguments(value)).filter(|_| b.type_of(value).is_scalar())?;
        result(move |b: &mut Builder, own| Some(ir!(b, (BitwiseOr own (ShiftLeft insert offset)))))(b, value)
    });
    let from_the_top = |b: &mut Builder, bit| Some(ir!(b, (Select (SLessThan bit 0.0) bit (ISub 31.0 bit))));
    c.each("bit-counted-from-the-top", &[FindSMsb, FindUMsb], result(from_the_top));
    let width_for_none = |b: &mut Builder, bit| Some(ir!(b, (Select (SLessThan bit 0.0) 32.0 bit)));
    c.each("no-bit-found-gives-32", &[FindILsb, FindSMsb, FindUMsb], result(width_for_none));
    let low_half = |b: &mut Builder, x| Some(ir!(b, (BitwiseAnd x 65_535.0)));
    c.each("only-the-low-half", &[BitCount, BitReverse], operand(0, low_half));
}

const STRICT_AND_NOT: [(Op, Op); 8] = [
    (ULessThan, ULessThanEqual),
    (SLessThan, SLessThanEqual),
    (UGreaterThan, UGreaterThanEqual),
    (SGreaterThan, SGreaterThanEqual),
    (FOrdLessThan, FOrdLessThanEqual),
    (FUnordLessThan, FUnordLessThanEqual),
    (FOrdGreaterThan, FOrdGreaterThanEqual),
    (FUnordGreaterThan, FUnordGreaterThanEqual),
];

const ORDERED_AND_NOT: [(Op, Op); 6] = [
    (FOrdEqual, FUnordEqual),
    (FOrdNotEqual, FUnordNotEqual),
    (FOrdLessThan, FUnordLessThan),
    (FOrdGreaterThan, FUnordGreaterThan),
    (FOrdLessThanEqual, FUnordLessThanEqual),
    (FOrdGreaterThanEqual, FUnordGreaterThanEqual),
];

fn comparisons(c: &mut Catalog) {
    c.area("Comparisons", &["comparison", "float-controls", "traps"]);
    c.each("comparison-reversed", &Vec::from_iter(both_ways(&STRICT_AND_NOT).iter().map(|it| it.0)), swap(0, 1));
    c.confused("wrong-strictness", &both_ways(&STRICT_AND_NOT));
    c.confused("wrong-answer-for-nan", &both_ways(&ORDERED_AND_NOT));
    let twins = [
        (SLessThan, ULessThan),
        (SLessThanEqual, ULessThanEqual),
        (SGreaterThan, UGreaterThan),
        (SGreaterThanEqual, UGreaterThanEqual),
    ];
    wrong_signedness(c, "compared-with-wrong-signedness", &twins);
    c.confused("any-for-all", &both_ways(&[(Any, All), (LogicalAnd, LogicalOr)]));
    c.confused("equal-for-unequal", &both_ways(&[(IEqual, INotEqual), (LogicalEqual, LogicalNotEqual)]));
    c.all("negated-comparison-flipped", &[LogicalNot], |b, value| {
        let [comparison] = b.arguments(value);
        let opposites = [(FOrdLessThan, FOrdGreaterThanEqual), (FOrdGreaterThan, FOrdLessThanEqual)];
        let (_, opposite) = both_ways(&opposites).into_iter().find(|pair| pair.0 == b[comparison].op)?;
        Some(b.apply(opposite, &b.arguments::<2>(comparison)))
    });
    for (op, answer) in [(FOrdEqual, 1.0), (FUnordNotEqual, 0.0)] {
        c.all(format!("self-comparison-folded.{op}"), &[op], move |b, value| {
            let ([x, y], ty) = (b.arguments(value), b.type_of(value));
            look_alike(b, x, y).then(|| b.constant(ty, answer))
        });
    }
    for (op, on_bits) in [(FOrdEqual, IEqual), (FUnordNotEqual, INotEqual)] {
        c.all(format!("floats-compared-as-bits.{op}"), &[op], move |b, value| {
            let ty = Some(b.type_of(b.operands(value)[0])).filter(|ty| ty.bits() == 32)?.with_scalar(Scalar::U32);
            let bits = b.arguments::<2>(value).map(|it| b.bitcast(it, ty));
            Some(b.apply(on_bits, &bits))
        });
    }
    c.each("test-for-non-finite-folded", &[IsNan, IsInf], zeroed);
    c.all("negative-infinity-missed", &[IsInf], |b, value| {
        let ([x], infinity) = (b.arguments(value), f64::INFINITY);
        Some(ir!(b, (FOrdEqual x infinity)))
    });
    c.each("wide-integers-compared-by-low-half", &[IEqual, INotEqual, SLessThan, ULessThan], |b, value| {
        let wide = b.type_of(b.operands(value)[0]).scalar().filter(|scalar| scalar.bits() == 64)?;
        let narrow = Scalar::integer(32, wide.is_signed())?;
        let halves = b.arguments::<2>(value).map(|it| b.convert(it, narrow));
        Some(b.apply(b[value].op, &halves))
    });
}
