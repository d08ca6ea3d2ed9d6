//! Faults in conversions, packing and the spelling of constants.

use shaderproof_translator::ir::Op::{self, *};
use shaderproof_translator::ir::{Builder, Flags, Module, OpSet, Scalar, Type, Value, Values};

use super::catalog::{Catalog, both_ways, bypass, is_square, operand, result, reversed, rewrite};

pub fn add(c: &mut Catalog) {
    conversions(c);
    packing(c);
    constants(c);
}

fn flip(ty: Type) -> Type {
    if ty.is_signed() { ty.unsigned() } else { ty.signed() }
}

fn conversions(c: &mut Catalog) {
    c.area("Conversions", &["conversion", "types", "float-controls"]);
    let twins = [(ConvertSToF, ConvertUToF), (ConvertFToS, ConvertFToU), (SConvert, UConvert)];
    for (right, wrong) in both_ways(&twins) {
        c.all(format!("converted-with-wrong-signedness.{right}"), &[right], move |b, value| {
            let ([x], ty) = (b.arguments(value), b.type_of(value));
            let x = if b.type_of(x).is_integer() { b.bitcast(x, flip(b.type_of(x))) } else { x };
            let converted = b.emit(wrong, if ty.is_integer() { flip(ty) } else { ty }, &[x]);
            Some(b.bitcast(converted, ty))
        });
    }
    let nearest = |b: &mut Builder, x| Some(ir!(b, (RoundEven x)));
    c.each("conversion-rounds-to-nearest", &[ConvertFToS, ConvertFToU], operand(0, nearest));
    c.all("conversion-rounds-down", &[ConvertFToS], operand(0, |b: &mut Builder, x| Some(ir!(b, (Floor x)))));
    c.each("converted-through-32-bits", &[ConvertSToF, ConvertUToF, ConvertFToS, ConvertFToU], |b, value| {
        let [x] = b.arguments(value);
        let wide = b.type_of(x).scalar().filter(|scalar| scalar.bits() == 64)?;
        let narrow = b.convert(x, if wide.is_float() { Scalar::F32 } else { Scalar::integer(32, wide.is_signed())? });
        b.operands_mut(value)[0] = narrow;
        Some(value)
    });
    c.all("narrowing-saturates", &[UConvert], |b, value| {
        let ([x], to) = (b.arguments(value), b.type_of(value).scalar()?);
        let most = Some(to.mask() as f64).filter(|_| to.bits() < b.type_of(x).bits())?;
        b.operands_mut(value)[0] = ir!(b, (UMin x most));
        Some(value)
    });
    for (variant, from_float) in [("from-float", true), ("to-float", false)] {
        c.all(format!("bitcast-converts.{variant}"), &[Bitcast], move |b, value| {
            let (from, to) = (b.type_of(b.operands(value)[0]), b.type_of(value));
            let is_meant = from.rows() == to.rows() && (from.is_float(), to.is_float()) == (from_float, !from_float);
            Some(b.convert(b.operands(value)[0], to.scalar().filter(|_| is_meant)?))
        });
    }
    c.all("bitcast-is-big-endian.joining", &[Bitcast], |b, value| {
        (b.type_of(b.operands(value)[0]).rows() > b.type_of(value).rows()).then(|| operand(0, reversed)(b, value))?
    });
    c.all("bitcast-is-big-endian.splitting", &[Bitcast], |b, value| {
        (b.type_of(b.operands(value)[0]).rows() < b.type_of(value).rows()).then(|| result(reversed)(b, value))?
    });
    c.all("true-becomes-all-ones", &[Select], |b, value| {
        let [_, yes, no] = b.arguments(value);
        let is_conversion = b.type_of(yes).is_integer() && b.as_splat_bits(yes) == Some(1) && b.is_zero(no);
        is_conversion.then(|| b.operands_mut(value)[1] = ir!(b, (Not no)))?;
        Some(value)
    });
    c.all("only-one-is-true", &[INotEqual], |b, value| {
        let [x, y] = b.arguments(value);
        b.is_zero(y).then(|| ir!(b, (IEqual x 1.0)))
    });
    c.all("dropped-quantization", &[QuantizeToF16], bypass);
    c.all("wrong-rounding-mode", &[FConvert], |b, value| {
        let is_to_half = b.type_of(value).scalar() == Some(Scalar::F16);
        let [x] = Some(b.arguments(value)).filter(|&[x]| is_to_half && b.type_of(x).component() == Type::F32)?;
        // Dropping the low 13 bits first rounds toward zero, whatever the driver does next.
        let bits = b.bitcast(x, b.type_of(x).with_scalar(Scalar::U32));
        let kept = ir!(b, (BitwiseAnd bits 4_294_959_104.0));
        b.operands_mut(value)[0] = b.bitcast(kept, b.type_of(x));
        b[value].flags.remove(Flags::ROUND_TO_NEAREST_EVEN);
        Some(value)
    });
}

fn packing(c: &mut Catalog) {
    const PACKS: [Op; 6] = [PackSnorm4x8, PackUnorm4x8, PackSnorm2x16, PackUnorm2x16, PackHalf2x16, PackDouble2x32];
    const UNPACKS: [Op; 6] =
        [UnpackSnorm4x8, UnpackUnorm4x8, UnpackSnorm2x16, UnpackUnorm2x16, UnpackHalf2x16, UnpackDouble2x32];
    const SCALES: [f64; 4] = [127.0, 255.0, 32_767.0, 65_535.0];
    c.each("packed-in-reverse", &PACKS, operand(0, reversed));
    c.each("unpacked-in-reverse", &UNPACKS, result(reversed));
    for ((pack, unpack), scale) in PACKS.into_iter().zip(UNPACKS).zip(SCALES) {
        let truncated = move |b: &mut Builder, x| Some(ir!(b, (FDiv (Trunc (FMul x scale)) scale)));
        c.all(format!("packing-truncates.{pack}"), &[pack], operand(0, truncated));
        let shrunk = move |b: &mut Builder, x| Some(b.apply_number(FMul, x, scale / (scale + 1.0)));
        c.all(format!("unpacking-divides-by-a-power-of-two.{unpack}"), &[unpack], result(shrunk));
        c.all(format!("packing-does-not-clamp.{pack}"), &[pack], move |b, value| {
            let [x] = b.arguments(value);
            let (count, rounded) = (b.type_of(x).rows(), ir!(b, (RoundEven (FMul x scale))));
            let fields = b.convert(rounded, Scalar::I32);
            let word = (0..count).fold(b.i32(0), |word, index| {
                let field = b.extract(fields, index);
                let [offset, width] = [index * 32 / count, 32 / count].map(|it| b.i32(it as i32));
                ir!(b, (BitFieldInsert word field offset width))
            });
            Some(b.bitcast(word, Type::U32))
        });
    }
    for (unpack, scale) in [(UnpackSnorm4x8, SCALES[0]), (UnpackSnorm2x16, SCALES[2])] {
        c.all(format!("unpacking-does-not-clamp.{unpack}"), &[unpack], move |b, value| {
            let (word, ty) = (b.bitcast(b.operands(value)[0], Type::I32), b.type_of(value));
            Some(b.construct_with(ty, |b, index| {
                let [offset, width] = [index * 32 / ty.rows(), 32 / ty.rows()].map(|it| b.i32(it as i32));
                let field = ir!(b, (BitFieldSExtract word offset width));
                let number = b.convert(field, Scalar::F32);
                ir!(b, (FDiv number scale))
            }))
        });
    }
}

/// A fault that changes the constants which the code uses, the parts of composites too.
fn misspelled(
    c: &mut Catalog,
    name: &str,
    change: impl Fn(&mut Module, Value) -> Option<Value> + Send + Sync + 'static,
) {
    fn respelled(module: &mut Module, value: Value, change: &impl Fn(&mut Module, Value) -> Option<Value>) -> Value {
        change(module, value).unwrap_or_else(|| {
            if module[value].op != ConstantComposite {
                return value;
            }
            let parts = Values::from_slice(module.operands(value));
            let parts: Values = parts.into_iter().map(|part| respelled(module, part, change)).collect();
            module.constant_composite(module.type_of(value), &parts)
        })
    }
    c.module(name, move |module| {
        let mut initializers = 0;
        for (variable, old) in Vec::from_iter(module.globals().filter_map(|it| Some((it.value, it.initializer?)))) {
            let new = respelled(module, old, &change);
            module.global_mut(variable).into_iter().for_each(|global| global.initializer = Some(new));
            initializers += usize::from(new != old);
        }
        let uses = rewrite(module, &OpSet::of(Op::ALL), |b, value| {
            let old = Values::from_slice(b.operands(value));
            let new: Values = old.iter().map(|&operand| respelled(b, operand, &change)).collect();
            (new != old).then(|| b.set_operands(value, &new)).map(|()| value)
        });
        Ok(initializers + uses?)
    });
}

/// The same for the bits of the scalars of one type.
fn misspelled_bits(c: &mut Catalog, name: &str, scalar: Scalar, change: impl Fn(u64) -> u64 + Send + Sync + 'static) {
    misspelled(c, name, move |module, value| {
        let bits = module.as_bits(value).filter(|_| module.type_of(value) == Type::of(scalar))?;
        Some(module.constant_bits(Type::of(scalar), change(bits)))
    });
}

fn misspelled_float(c: &mut Catalog, name: &str, scalar: Scalar, change: fn(f64) -> Option<f64>) {
    misspelled_bits(c, name, scalar, move |bits| change(scalar.decode(bits)).map_or(bits, |new| scalar.encode(new)));
}

fn constants(c: &mut Catalog) {
    c.area("Constants", &["traps", "types", "lowering", "arithmetic", "float-controls"]);
    misspelled_float(c, "float-with-six-digits", Scalar::F32, |x| {
        format!("{x:.5e}").parse().ok().filter(|_| !x.is_nan())
    });
    misspelled_float(c, "float-with-six-decimals", Scalar::F32, |x| (x.abs() < 5e-7 && x != 0.0).then_some(0.0));
    misspelled_float(c, "double-spelled-as-float", Scalar::F64, |x| Some((x as f32).into()));
    misspelled_float(c, "negative-zero-loses-its-sign", Scalar::F32, |x| (x == 0.0).then_some(0.0));
    misspelled_float(c, "infinity-as-largest-float", Scalar::F32, |x| {
        x.is_infinite().then(|| x.signum() * f64::from(f32::MAX))
    });
    misspelled_float(c, "nan-as-zero", Scalar::F32, |x| x.is_nan().then_some(0.0));
    misspelled_bits(c, "wide-literal-truncated.signed", Scalar::I64, |bits| i64::from(bits as i32) as u64);
    misspelled_bits(c, "wide-literal-truncated.unsigned", Scalar::U64, |bits| bits & 0xffff_ffff);
    misspelled_bits(c, "literal-saturates.signed", Scalar::I32, |bits| bits + u64::from(bits == 0x8000_0000));
    misspelled_bits(c, "literal-saturates.unsigned", Scalar::U32, |bits| bits.min(0x7fff_ffff));
    misspelled(c, "vector-constant-taken-for-a-splat", |module, value| {
        let (ty, parts) = (module.type_of(value), module.operands(value));
        // The test for a splat looks at every component but the last.
        let (_, rest) = parts.split_last().filter(|_| module[value].op == ConstantComposite && ty.is_vector())?;
        let splat = Values::from_elem(rest[0], parts.len());
        (rest.len() > 1 && splat.starts_with(rest)).then(|| module.constant_composite(ty, &splat))
    });
    misspelled(c, "matrix-constant-by-rows", |module, value| {
        let ty = Some(module.type_of(value)).filter(|&ty| module[value].op == ConstantComposite && is_square(ty))?;
        let rows = (0..ty.rows() as usize).map(|row| {
            let parts = module.operands(value).iter().map(|&column| module.operands(column).get(row).copied());
            let parts = parts.collect::<Option<Values>>()?;
            Some(module.constant_composite(ty.column(), &parts))
        });
        let rows = rows.collect::<Option<Values>>()?;
        Some(module.constant_composite(ty, &rows))
    });
}
