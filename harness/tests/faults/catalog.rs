//! The ways to declare a fault, and the edits that several share.

use std::fmt::Display;

use shaderproof_translator::Result;
use shaderproof_translator::ir::{Builder, Edit, Module, Op, OpSet, Type, Value, Values};

type Inject = dyn Fn(&mut Module) -> Result<usize> + Send + Sync;

/// What a family of faults is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub name: &'static str,
    /// The folders of `cases/` that are likeliest to catch them, which are tried first.
    pub folders: &'static [&'static str],
}

pub struct Fault {
    pub area: Area,
    pub name: String,
    inject: Box<Inject>,
}

impl Fault {
    /// The name without its variant.
    pub fn kind(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(kind, _)| kind)
    }

    /// Makes the mistake, and tells in how many places.
    pub fn inject(&self, module: &mut Module) -> Result<usize> {
        (self.inject)(module)
    }
}

/// Makes a mistake at one instruction, and gives its replacement, or the instruction itself if it was changed in place
/// or removed. Nothing means that there is no such mistake to make there.
pub trait Mistake: Fn(&mut Builder, Value) -> Option<Value> + Clone + Send + Sync + 'static {}
impl<T: Fn(&mut Builder, Value) -> Option<Value> + Clone + Send + Sync + 'static> Mistake for T {}

#[derive(Default)]
pub struct Catalog {
    pub faults: Vec<Fault>,
    area: Area,
}

impl Catalog {
    /// Starts the area that the next faults belong to.
    pub fn area(&mut self, name: &'static str, folders: &'static [&'static str]) {
        self.area = Area { name, folders };
    }

    /// A fault in the module as a whole.
    pub fn module(
        &mut self,
        name: impl Display,
        inject: impl Fn(&mut Module) -> Result<usize> + Send + Sync + 'static,
    ) {
        self.faults.push(Fault { area: self.area, name: name.to_string(), inject: Box::new(inject) });
    }

    /// One fault, in all of these operations.
    pub fn all(&mut self, name: impl Display, ops: &[Op], mistake: impl Mistake) {
        let ops = OpSet::of(ops);
        self.module(name, move |module| rewrite(module, &ops, &mistake));
    }

    /// A fault for each of these operations.
    pub fn each(&mut self, kind: &str, ops: &[Op], mistake: impl Mistake) {
        ops.iter().for_each(|&op| self.all(format!("{kind}.{op}"), &[op], mistake.clone()));
    }

    /// A fault for each pair, which writes the second operation in place of the first.
    pub fn confused(&mut self, kind: &str, pairs: &[(Op, Op)]) {
        for &(right, wrong) in pairs {
            self.all(format!("{kind}.{right}"), &[right], move |b, value| {
                b.set_op(value, wrong);
                Some(value)
            });
        }
    }
}

/// The pairs, and each of them the other way round.
pub fn both_ways<T: Copy>(pairs: &[(T, T)]) -> Vec<(T, T)> {
    pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]).collect()
}

/// Makes a mistake at the instructions with these operations, and counts the places.
pub fn rewrite(
    module: &mut Module,
    ops: &OpSet,
    mut mistake: impl FnMut(&mut Builder, Value) -> Option<Value>,
) -> Result<usize> {
    let mut places = 0;
    module.rewrite_ops(ops, |b, value| {
        let replacement = mistake(b, value);
        places += usize::from(replacement.is_some());
        Ok(replacement.map_or(Edit::Keep, Edit::Replace))
    })?;
    Ok(places)
}

/// Writes an expression in prefix form, such as `(FAdd x (FMul y 2.0))`. A number has the type of the value beside it.
macro_rules! ir {
    ($b:ident, ($op:ident $($operand:tt)*)) => {{
        let operands = [$($crate::faults::catalog::Operand::from(ir!($b, $operand))),*];
        $crate::faults::catalog::apply($b, shaderproof_translator::ir::Op::$op, &operands)
    }};
    ($b:ident, $leaf:tt) => { $leaf };
}

#[derive(Clone, Copy)]
pub enum Operand {
    Value(Value),
    Number(f64),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<f64> for Operand {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

pub fn apply(b: &mut Builder, op: Op, operands: &[Operand]) -> Value {
    let mut typed = operands.iter().skip(usize::from(op == Op::Select));
    let ty = typed.find_map(|it| if let Operand::Value(value) = it { Some(b.type_of(*value)) } else { None });
    let ty = ty.expect("an operand is a value");
    let value = |operand: &Operand| match *operand {
        Operand::Value(value) => value,
        Operand::Number(number) => b.constant(ty, number),
    };
    let operands: Values = operands.iter().map(value).collect();
    b.emit(op, op.result_type(ty), &operands)
}

/// Swaps two operands, if they differ and have one type.
pub fn swap(first: usize, second: usize) -> impl Mistake {
    move |b: &mut Builder, value| {
        let (one, other) = (*b.operands(value).get(first)?, *b.operands(value).get(second)?);
        (one != other && b.type_of(one) == b.type_of(other)).then(|| b.operands_mut(value).swap(first, second))?;
        Some(value)
    }
}

/// Leaves out an instruction that has no result.
pub fn remove(b: &mut Builder, value: Value) -> Option<Value> {
    b.remove(value);
    Some(value)
}

/// Gives the first operand as the result, if it has that type.
pub fn bypass(b: &mut Builder, value: Value) -> Option<Value> {
    Some(b.operands(value)[0]).filter(|&first| b.type_of(first) == b.type_of(value))
}

/// Changes one operand.
pub fn operand(index: usize, change: impl Mistake) -> impl Mistake {
    move |b: &mut Builder, value| {
        let old = *b.operands(value).get(index)?;
        b.operands_mut(value)[index] = change(b, old)?;
        Some(value)
    }
}

/// Changes the result.
pub fn result(change: impl Mistake) -> impl Mistake {
    move |b: &mut Builder, value| {
        let own = copy(b, value);
        change(b, own).or_else(|| {
            b.remove(own);
            None
        })
    }
}

/// Zero in place of a value that may be something else.
pub fn zeroed(b: &mut Builder, value: Value) -> Option<Value> {
    let ty = b.type_of(value);
    (!b.is_zero(value)).then(|| b.zero(ty))
}

/// A vector's components from the last to the first.
pub fn reversed(b: &mut Builder, vector: Value) -> Option<Value> {
    let ty = b.type_of(vector);
    ty.is_vector().then(|| b.swizzle(vector, &[3, 2, 1, 0][4 - ty.rows() as usize..]))
}

/// A vector with its first two components swapped.
pub fn crossed(b: &mut Builder, vector: Value) -> Option<Value> {
    let ty = b.type_of(vector);
    ty.is_vector().then(|| b.swizzle(vector, &[1, 0, 2, 3][..ty.rows() as usize]))
}

/// Changes one component of a vector.
pub fn component(index: u32, change: impl Mistake) -> impl Mistake {
    move |b: &mut Builder, vector| {
        let ty = b.type_of(vector);
        let old = (ty.is_vector() && index < ty.rows()).then(|| b.extract(vector, index))?;
        let new = change(b, old)?;
        Some(b.insert_part(vector, index, new))
    }
}

pub fn negated(b: &mut Builder, x: Value) -> Option<Value> {
    Some(ir!(b, (FNegate x)))
}

/// Writes an instruction once more, here.
pub fn copy(b: &mut Builder, value: Value) -> Value {
    let (instruction, operands) = (b[value], Values::from_slice(b.operands(value)));
    let copy = b.emit_with(instruction.op, instruction.ty, &operands, instruction.immediate);
    b.add_flags(copy, instruction.flags);
    copy
}

/// The operands of a value, if `op` computes it.
pub fn made_by<const N: usize>(module: &Module, value: Value, op: Op) -> Option<[Value; N]> {
    (module[value].op == op).then(|| module.arguments(value))
}

/// Whether a text would spell two values alike, whatever was written between them.
pub fn look_alike(module: &Module, one: Value, other: Value) -> bool {
    let pairs = || module.operands(one).iter().zip(module.operands(other));
    one == other
        || matches!(module[one].op, Op::Load | Op::Access)
            && (module[one].op, module.type_of(one)) == (module[other].op, module.type_of(other))
            && module.operands(one).len() == module.operands(other).len()
            && pairs().all(|(&one, &other)| look_alike(module, one, other))
}

pub fn is_square(ty: Type) -> bool {
    ty.is_matrix() && ty.rows() == ty.columns()
}

/// Which values the code uses.
pub fn used_values(module: &Module) -> std::collections::HashSet<Value> {
    let mut used = std::collections::HashSet::new();
    module.walk_all(|value| used.extend(module.operands(value)));
    used
}
