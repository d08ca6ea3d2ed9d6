//! Faults in vectors, matrices, arrays and structs as values.

use shaderproof_translator::ir::Op::{self, *};
use shaderproof_translator::ir::{Builder, Immediate, OpSet, Swizzle, Value, Values};

use super::catalog::{Catalog, bypass, is_square, negated, operand, result, rewrite, swap, zeroed};

pub fn add(c: &mut Catalog) {
    matrices(c);
    composites(c);
}

fn transposed(b: &mut Builder, matrix: Value) -> Option<Value> {
    is_square(b.type_of(matrix)).then(|| b.apply(Transpose, &[matrix]))
}

fn matrices(c: &mut Catalog) {
    c.area("Matrices", &["matrices"]);
    c.each("factors-swapped", &[MatrixTimesMatrix, OuterProduct], swap(0, 1));
    c.all("factors-swapped.MatrixTimesVector", &[MatrixTimesVector], operand(0, transposed));
    c.all("factors-swapped.VectorTimesMatrix", &[VectorTimesMatrix], operand(1, transposed));
    c.all("product-by-components", &[MatrixTimesMatrix], |b, value| {
        let ([left, right], ty) = (b.arguments(value), b.type_of(value));
        (b.type_of(left) == b.type_of(right)).then(|| {
            b.construct_with(ty, |b, column| {
                let [x, y] = [left, right].map(|it| b.extract(it, column));
                ir!(b, (FMul x y))
            })
        })
    });
    c.all("dropped-transpose", &[Transpose], bypass);
    c.all("inverse-of-cofactors", &[MatrixInverse], result(transposed));
    c.all("determinant-with-wrong-sign", &[Determinant], result(negated));
    c.each("scalar-factor-dropped", &[VectorTimesScalar, MatrixTimesScalar], bypass);
    c.all("matrix-built-by-rows", &[Construct], result(transposed));
    c.all("row-and-column-swapped", &[Access], |b, access| {
        let (base, indices) = b.path(access);
        let (outer, _) = indices.split_last_chunk::<2>()?;
        let whole = outer.iter().try_fold(b.pointee(base), |ty, &index| b.indexed(ty, index))?;
        let last = indices.len();
        is_square(whole).then(|| b.operands_mut(access).swap(last - 1, last)).map(|()| access)
    });
}

fn reswizzle(b: &mut Builder, shuffle: Value, change: impl FnOnce(&mut [u8])) -> Option<Value> {
    let Immediate::Swizzle(swizzle) = b[shuffle].immediate else { return None };
    let mut components = swizzle.components().to_vec();
    change(&mut components);
    b[shuffle].immediate = Immediate::Swizzle(Swizzle::new(&components));
    (components != swizzle.components()).then_some(shuffle)
}

fn composites(c: &mut Catalog) {
    c.area("Composites", &["composites", "traps", "layouts"]);
    c.all("swizzle-reversed", &[Shuffle], |b, shuffle| reswizzle(b, shuffle, <[u8]>::reverse));
    c.all("swizzle-sorted", &[Shuffle], |b, shuffle| reswizzle(b, shuffle, <[u8]>::sort_unstable));
    c.all("shuffle-ignores-second-vector", &[Shuffle], |b, shuffle| {
        let size = b.type_of(b.operands(shuffle)[0]).rows() as u8;
        reswizzle(b, shuffle, |components| components.iter_mut().for_each(|it| *it %= size))
    });
    c.all("swizzle-of-a-swizzle-not-composed", &[Shuffle], |b, shuffle| {
        let &[inner] = b.operands(shuffle) else { return None };
        let &[vector] = Some(b.operands(inner)).filter(|_| b[inner].op == Shuffle)? else { return None };
        (b.type_of(vector).rows() >= b.type_of(inner).rows()).then(|| b.operands_mut(shuffle)[0] = vector)?;
        Some(shuffle)
    });
    c.all("parts-swapped.vector", &[Construct], |b, it| b.type_of(it).is_vector().then(|| swap(0, 1)(b, it))?);
    c.all("parts-swapped.array", &[Construct], |b, it| b.types.as_array(b.type_of(it)).and_then(|_| swap(0, 1)(b, it)));
    c.all("parts-swapped.struct", &[Construct], |b, it| {
        b.types.as_struct(b.type_of(it)).is_some().then(|| swap(0, 1)(b, it))?
    });
    c.each("dropped-insertion", &[Insert, InsertDynamic], bypass);
    for op in [Insert, InsertDynamic] {
        c.module(format!("insertion-changes-its-source.{op}"), move |module| {
            if !module.uses(op) {
                return Ok(0);
            }
            rewrite(module, &OpSet::of(Op::ALL), |b, user| {
                let earlier = std::iter::successors(b.previous(user), |&it| b.previous(it));
                let changed = |&it: &Value| b[it].op == op && !b.is_module_scope(b.operands(it)[0]);
                let (index, insertion) = earlier.filter(changed).find_map(|insertion| {
                    Some((b.operands(user).iter().position(|&it| it == b.operands(insertion)[0])?, insertion))
                })?;
                b.operands_mut(user)[index] = insertion;
                Some(user)
            })
        });
    }
    c.all("computed-index-ignored.ExtractDynamic", &[ExtractDynamic], operand(1, zeroed));
    c.all("computed-index-ignored.InsertDynamic", &[InsertDynamic], operand(2, zeroed));
    c.all("select-swapped", &[Select], swap(1, 2));
    c.all(
        "first-condition-selects-all",
        &[Select],
        operand(0, |b: &mut Builder, condition| {
            let ty = b.type_of(condition);
            ty.is_vector().then(|| b.swizzle(condition, &[0; 4][..ty.rows() as usize]))
        }),
    );
    c.all("select-as-mix", &[Select], |b, value| {
        let ([condition, yes, no], ty) = (b.arguments(value), b.type_of(value));
        let fits = ty.is_scalar_or_vector() && ty.is_float() && b.type_of(condition).rows() == ty.rows();
        let weight = b.convert(condition, ty.scalar().filter(|_| fits)?);
        b.flags = shaderproof_translator::ir::Flags::NO_CONTRACTION;
        Some(ir!(b, (FAdd (FMul no (FSub 1.0 weight)) (FMul yes weight))))
    });
    c.all("copy-stops-one-short.array", &[Store], |b, store| {
        b.types.as_array(b.pointee(b.operands(store)[0])).and_then(|_| store_all_but_the_last(b, store))
    });
    c.all("copy-stops-one-short.struct", &[Store], |b, store| {
        b.types.as_struct(b.pointee(b.operands(store)[0])).is_some().then(|| store_all_but_the_last(b, store))?
    });
    c.all(
        "copy-stops-one-short.CopyLogical",
        &[CopyLogical],
        result(|b: &mut Builder, copy| {
            let last = b.types.part_count(b.type_of(copy))?.checked_sub(1)?;
            let ty = b.types.part(b.type_of(copy), last)?;
            let zero = b.zero(ty);
            Some(b.insert_part(copy, last, zero))
        }),
    );
    c.all("component-store-writes-whole-vector", &[Store], |b, store| {
        let [pointer, scalar] = b.arguments(store);
        let (base, indices) = b.path(pointer);
        let outer = Values::from_slice(indices.split_last()?.1);
        let whole =
            outer.iter().try_fold(b.pointee(base), |ty, &index| b.indexed(ty, index)).filter(|it| it.is_vector())?;
        let (vector, splat) = (b.access(base, &outer), b.splat(scalar, whole.rows()));
        b.set_operands(store, &[vector, splat]);
        Some(store)
    });
    c.all("dimensions-swapped", &[Access], |b, access| {
        let (base, indices) = b.path(access);
        let types =
            indices.iter().scan(b.pointee(base), |ty, &index| Some(std::mem::replace(ty, b.indexed(*ty, index)?)));
        let is_array = Vec::from_iter(types.map(|ty| b.types.as_array(ty).is_some()));
        let first = is_array.windows(2).position(|pair| pair == [true, true])?;
        b.operands_mut(access).swap(first + 1, first + 2);
        Some(access)
    });
}

fn store_all_but_the_last(b: &mut Builder, store: Value) -> Option<Value> {
    let [pointer, whole] = b.arguments(store);
    for index in 0..b.types.part_count(b.type_of(whole))?.checked_sub(1)? {
        let (place, part) = (b.access_part(pointer, index), b.extract(whole, index));
        b.store(place, part);
    }
    super::catalog::remove(b, store)
}
