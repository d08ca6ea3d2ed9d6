//! The operations that combine or move components: shuffles, packing, geometry and linear algebra.

use smallvec::{SmallVec, smallvec};

use super::{Bits, Numbers};
use crate::ir::{Immediate, Op, Scalar, Type};

/// The components of a vector or a matrix, column after column.
type Floats = SmallVec<[f64; 16]>;

pub(super) fn evaluate(op: Op, ty: Type, operands: &[Numbers], immediate: Immediate) -> Option<Bits> {
    let (first, to) = (&operands[0], ty.scalar()?);
    let all = || operands.iter().flat_map(|operand| operand.bits.iter().copied());
    // The integer that each component is packed as, and the integer that stands for 1.
    let normalized = match op {
        Op::PackUnorm4x8 | Op::UnpackUnorm4x8 => (Scalar::U8, 255.0),
        Op::PackSnorm4x8 | Op::UnpackSnorm4x8 => (Scalar::I8, 127.0),
        Op::PackUnorm2x16 | Op::UnpackUnorm2x16 => (Scalar::U16, 65535.0),
        Op::PackSnorm2x16 | Op::UnpackSnorm2x16 => (Scalar::I16, 32767.0),
        _ => (Scalar::F16, 1.0),
    };
    Some(match (op, immediate, normalized) {
        (Op::Construct, ..) => all().collect(),
        (Op::Shuffle, Immediate::Swizzle(swizzle), _) => {
            swizzle.components().iter().map(|&index| all().nth(index.into())).collect::<Option<_>>()?
        }
        (Op::IntegerDot, ..) => smallvec![integer_dot(operands, to)],
        (Op::Any, ..) => smallvec![all().any(|bits| bits != 0).into()],
        (Op::All, ..) => smallvec![all().all(|bits| bits != 0).into()],
        (Op::Bitcast | Op::PackDouble2x32 | Op::UnpackDouble2x32, ..) => regroup(all(), first.scalar, to),
        (.., (field, one)) if (Op::PackSnorm4x8..=Op::PackHalf2x16).contains(&op) => {
            let pack = |number: f64| match field {
                Scalar::F16 => number,
                _ => (number.clamp(if field.is_signed() { -1.0 } else { 0.0 }, 1.0) * one).round_ties_even(),
            };
            regroup(all().map(|bits| field.encode(pack(first.scalar.decode(bits)))), field, to)
        }
        (.., (field, one)) if (Op::UnpackSnorm4x8..=Op::UnpackHalf2x16).contains(&op) => {
            let unpack = |number: f64| if field.is_signed() { (number / one).max(-1.0) } else { number / one };
            regroup(all(), first.scalar, field).iter().map(|&bits| to.encode(unpack(field.decode(bits)))).collect()
        }
        _ => geometry(op, ty, operands)?.iter().map(|&number| to.encode(number)).collect(),
    })
}

/// The same bits, lowest first, in components of another width.
fn regroup(components: impl Iterator<Item = u64>, from: Scalar, to: Scalar) -> Bits {
    let bytes: SmallVec<[u8; 32]> =
        components.flat_map(|bits| bits.to_le_bytes().into_iter().take(from.bytes() as usize)).collect();
    bytes
        .chunks(to.bytes() as usize)
        .map(|bytes| bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte)))
        .collect()
}

fn integer_dot(operands: &[Numbers], to: Scalar) -> u64 {
    let number =
        |scalar: Scalar, bits| if scalar.is_signed() { scalar.sign_extend(bits).into() } else { i128::from(bits) };
    let factors = |Numbers { ty, scalar, bits }: &Numbers| -> SmallVec<[i128; 4]> {
        let own = Scalar::integer(8, scalar.is_signed()).filter(|_| ty.is_scalar()).unwrap_or(*scalar);
        regroup(bits.iter().copied(), *scalar, own).iter().map(|&bits| number(own, bits)).collect()
    };
    let products = factors(&operands[0]).into_iter().zip(factors(&operands[1])).map(|(x, y)| x.wrapping_mul(y));
    let sum = products.fold(0, i128::wrapping_add);
    let Some(accumulator) = operands.get(2) else { return sum as u64 };
    let most = i128::from(to.mask() >> u32::from(to.is_signed()));
    sum.saturating_add(number(to, accumulator.at(0))).clamp(if to.is_signed() { !most } else { 0 }, most) as u64
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

/// `p` times `x` plus `q` times `y`.
fn blend(p: f64, x: &[f64], q: f64, y: &[f64]) -> Floats {
    x.iter().zip(y).map(|(x, y)| p * x + q * y).collect()
}

/// A matrix whose components `component` makes from their column and row.
fn matrix(columns: usize, rows: usize, component: impl Fn(usize, usize) -> f64) -> Floats {
    (0..columns * rows).map(|index| component(index / rows, index % rows)).collect()
}

fn cofactor(square: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let past = |index: usize, removed| index + usize::from(index >= removed);
    let minor = matrix(size - 1, size - 1, |c, r| square[past(c, column) * size + past(r, row)]);
    determinant(&minor, size - 1) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn determinant(square: &[f64], size: usize) -> f64 {
    if size == 0 { 1.0 } else { (0..size).map(|row| square[row] * cofactor(square, size, 0, row)).sum() }
}

fn geometry(op: Op, ty: Type, operands: &[Numbers]) -> Option<Floats> {
    let floats = |numbers: &Numbers| numbers.bits.iter().map(|&bits| numbers.scalar.decode(bits)).collect();
    let [x, y, z]: [Floats; 3] = std::array::from_fn(|index| operands.get(index).map(floats).unwrap_or_default());
    let (columns, rows) = (operands[0].ty.columns() as usize, operands[0].ty.rows() as usize);
    let length = |x: &[f64]| dot(x, x).sqrt();
    Some(match op {
        Op::Dot => smallvec![dot(&x, &y)],
        Op::Length => smallvec![length(&x)],
        Op::Distance => smallvec![length(&blend(1.0, &x, -1.0, &y))],
        Op::Normalize => x.iter().map(|component| component / length(&x)).collect(),
        Op::Cross if rows == 3 => [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| x[i] * y[j] - y[i] * x[j]).collect(),
        Op::FaceForward if dot(&z, &y) < 0.0 => x,
        Op::FaceForward => x.iter().map(|component| -component).collect(),
        Op::Reflect => blend(1.0, &x, -2.0 * dot(&y, &x), &y),
        Op::Refract => {
            let (eta, cosine) = (z[0], dot(&y, &x));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { smallvec![0.0; rows] } else { blend(eta, &x, -(eta * cosine + k.sqrt()), &y) }
        }
        Op::VectorTimesMatrix => y.chunks(rows).map(|column| dot(&x, column)).collect(),
        Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => {
            let sum = |column, row| (0..columns).map(|k| x[k * rows + row] * y[column * columns + k]).sum();
            matrix(ty.columns() as usize, rows, sum)
        }
        Op::Transpose => matrix(rows, columns, |column, row| x[row * rows + column]),
        Op::Determinant => smallvec![determinant(&x, rows)],
        Op::MatrixInverse => matrix(rows, rows, |column, row| cofactor(&x, rows, row, column) / determinant(&x, rows)),
        _ => return None,
    })
}
