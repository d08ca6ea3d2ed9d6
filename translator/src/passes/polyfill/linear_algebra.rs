//! Expansions of matrix functions, and the geometric functions of scalars.

use super::Expander;
use crate::ir::{Builder, FunctionId, Module, Op, Scalar, Type, Value, Values};

impl Expander<'_, '_> {
    pub(super) fn linear_algebra(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let b = &mut *self.b;
        Some(match (op, operands) {
            // Cofactors cancel so badly that halves would lose most of their digits.
            (Op::MatrixInverse, &[matrix]) if ty.bits() < 32 => {
                let single = convert_matrix(b, matrix, ty.with_scalar(Scalar::F32));
                let inverse = self.linear_algebra(op, self.type_of(single), &[single])?;
                convert_matrix(self.b, inverse, ty)
            }
            (Op::MatrixInverse, _) => {
                let function = *self.inverses.entry(ty).or_insert_with(|| define_inverse(b, ty));
                b.call(function, operands)
            }
            (Op::Transpose, &[matrix]) => {
                let columns = columns(b, matrix);
                b.construct_with(ty, |b, row| {
                    b.construct_with(ty.column(), |b, index| b.extract(columns[index as usize], row))
                })
            }
            (Op::Determinant, &[matrix]) => {
                let columns = columns(b, matrix);
                let first = cofactors(b, &columns)[0];
                b.apply(Op::Dot, &[columns[0], first])
            }
            (Op::OuterProduct, &[column, row]) => b.construct_with(ty, |b, index| {
                let factor = b.extract(row, index);
                scale(b, column, factor)
            }),
            (Op::Reflect, &[incident, normal]) => {
                let (dot, times) = if ty.is_scalar() { (Op::FMul, Op::FMul) } else { (Op::Dot, Op::VectorTimesScalar) };
                let along = b.apply(dot, &[normal, incident]);
                let twice = b.apply_number(Op::FMul, along, 2.0);
                let turn = b.apply(times, &[normal, twice]);
                b.apply(Op::FSub, &[incident, turn])
            }
            (_, &[first, ..]) if !b.type_of(first).is_scalar() => return None,
            (Op::Dot, _) => b.apply(Op::FMul, operands),
            (Op::Length, _) => b.apply(Op::FAbs, operands),
            (Op::Distance, _) => {
                let difference = b.apply(Op::FSub, operands);
                b.apply(Op::FAbs, &[difference])
            }
            // The same function of vectors that lie along the first axis.
            (Op::Normalize | Op::FaceForward | Op::Refract, _) => {
                let mut operands = Values::from_slice(operands);
                let vectors = if op == Op::Refract { 2 } else { operands.len() };
                operands[..vectors].iter_mut().for_each(|operand| *operand = b.resize(*operand, 2));
                let result = b.emit(op, ty.with_rows(2), &operands);
                b.extract(result, 0)
            }
            _ => return None,
        })
    }
}

fn convert_matrix(b: &mut Builder, matrix: Value, ty: Type) -> Value {
    b.construct_with(ty, |b, index| {
        let column = b.extract(matrix, index);
        b.emit(Op::FConvert, ty.column(), &[column])
    })
}

fn scale(b: &mut Builder, vector: Value, factor: Value) -> Value {
    b.apply(Op::VectorTimesScalar, &[vector, factor])
}

fn define_inverse(module: &mut Module, ty: Type) -> FunctionId {
    let name = module.names.intern("inverse");
    let function = module.add_function(Some(name), ty);
    let matrix = module.add_parameter(function, ty);
    module.set_name(matrix, "m");
    let b = &mut Builder::at_end(module, function);
    let columns = columns(b, matrix);
    let cofactors = cofactors(b, &columns);
    let one = b.constant(ty.component(), 1.0);
    let determinant = b.apply(Op::Dot, &[columns[0], cofactors[0]]);
    let cofactors = b.construct(ty, &cofactors);
    let operands = [b.apply(Op::Transpose, &[cofactors]), b.apply(Op::FDiv, &[one, determinant])];
    let inverse = b.apply(Op::MatrixTimesScalar, &operands);
    b.return_with(Some(inverse));
    function
}

fn columns(b: &mut Builder, matrix: Value) -> Values {
    (0..b.type_of(matrix).columns()).map(|index| b.extract(matrix, index)).collect()
}

fn cofactors(b: &mut Builder, columns: &[Value]) -> Vec<Value> {
    match *columns {
        [p, q, r] => [[q, r], [r, p], [p, q]].map(|pair| b.apply(Op::Cross, &pair)).to_vec(),
        [p, q, r, s] => cofactors_of_four(b, [p, q, r, s]).to_vec(),
        _ => [(columns[1], 1), (columns[0], 0)].map(|(column, negated)| perpendicular(b, column, negated)).to_vec(),
    }
}

/// A two-component vector swapped, with the component at `negated` negated.
fn perpendicular(b: &mut Builder, vector: Value, negated: u32) -> Value {
    b.construct_with(b.type_of(vector), |b, index| {
        let component = b.extract(vector, 1 - index);
        if index == negated { b.apply(Op::FNegate, &[component]) } else { component }
    })
}

/// Each column's cofactors are the four-dimensional cross product of the other three, taken in an even order.
fn cofactors_of_four(b: &mut Builder, columns: [Value; 4]) -> [Value; 4] {
    let tops = columns.map(|column| b.resize(column, 3));
    let bottoms = columns.map(|column| b.extract(column, 3));
    [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]].map(|[i, j, k]: [usize; 3]| {
        let crosses = [[j, k], [k, i], [i, j]].map(|pair| b.apply(Op::Cross, &pair.map(|index| tops[index])));
        let terms = [(0, i), (1, j), (2, k)].map(|(cross, index)| scale(b, crosses[cross], bottoms[index]));
        let top = terms[1..].iter().fold(terms[0], |sum, &term| b.apply(Op::FAdd, &[sum, term]));
        let volume = b.apply(Op::Dot, &[tops[i], crosses[0]]);
        let bottom = b.apply(Op::FNegate, &[volume]);
        b.construct(b.type_of(columns[0]), &[top, bottom])
    })
}
