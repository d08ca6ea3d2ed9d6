//! Keeps each index that is not a constant inside its array, matrix or vector.
//!
//! ```text
//! lights[i]  →  lights[clamp(i, 0, 3)]
//! ```
//!
//! A runtime array is measured where it is indexed. An array of descriptors without a size cannot be, and is left alone.

use crate::Result;
use crate::ir::{Builder, BuiltIn, Edit, Flags, FunctionId, Length, Module, Op, OpSet, Scalar, Type, Value, Values};

/// How an index is kept in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
pub enum Clamping {
    /// With the built-in clamp()
    Clamp,
    /// With a function of integer comparisons, for drivers whose clamp() of integers is missing or wrong
    Function,
}

/// Clamps every index.
pub fn clamp_indices(module: &mut Module, how: Clamping) -> Result<()> {
    let mut clamper = Clamper { how, functions: Vec::new() };
    module.rewrite_ops(&const { OpSet::of(&[Op::Access, Op::ExtractDynamic, Op::InsertDynamic]) }, |b, value| {
        let mut operands = Values::from_slice(b.operands(value));
        if b[value].op == Op::Access {
            let mut ty = b.pointee(operands[0]);
            for position in 1..operands.len() {
                let index = operands[position];
                operands[position] = clamper.index(b, ty, index, &operands[..position]);
                ty = b.indexed(ty, index).unwrap_or(Type::VOID);
            }
        } else if let [vector, .., index] = &mut operands[..] {
            *index = clamper.index(b, b.type_of(*vector), *index, &[]);
        }
        b.operands_mut(value).copy_from_slice(&operands);
        Ok(Edit::Keep)
    })
}

struct Clamper {
    how: Clamping,
    /// The function for each type of index.
    functions: Vec<(Type, FunctionId)>,
}

impl Clamper {
    /// `index` in range of `whole`, which the variable and indices in `path` lead to.
    fn index(&mut self, b: &mut Builder, whole: Type, index: Value, path: &[Value]) -> Value {
        let (ty, count) = (b.type_of(index), b.types.part_count(whole));
        let Some(scalar) = ty.scalar() else { return index };
        // An index too narrow to reach the last element is compared in 32 bits.
        let scalar =
            if scalar.bits() < 32 { Scalar::integer(32, scalar.is_signed()).unwrap_or(scalar) } else { scalar };
        if count.is_some_and(|count| b.as_index(index).is_some_and(|index| index < count))
            || is_own_vertex(b, index, path)
        {
            return index;
        }
        let last = match (count, b.types.as_array(whole).map(|array| array.length), path) {
            (Some(count), ..) => b.constant_bits(Type::of(scalar), u64::from(count.saturating_sub(1))),
            (_, Some(Length::Specialized(length)), _) => last_index(b, length, scalar),
            (_, Some(Length::Runtime), [variable, indices @ ..]) if !indices.is_empty() => {
                let array = b.access(*variable, indices);
                let length = b.emit(Op::ArrayLength, Type::U32, &[array]);
                let length = b.apply_number(Op::UMax, length, 1.0);
                last_index(b, length, scalar)
            }
            _ => return index,
        };
        let (wide, ty) = (b.convert(index, scalar), Type::of(scalar));
        let clamped = match self.how {
            Clamping::Clamp if scalar.is_signed() => {
                let zero = b.zero(ty);
                b.apply(Op::SClamp, &[wide, zero, last])
            }
            Clamping::Clamp => b.apply(Op::UMin, &[wide, last]),
            Clamping::Function => {
                let function = self.function(b, ty);
                b.call(function, &[wide, last])
            }
        };
        let inherited = b[index].flags & Flags::NON_UNIFORM;
        b.add_flags(clamped, inherited);
        clamped
    }

    fn function(&mut self, module: &mut Module, ty: Type) -> FunctionId {
        if let Some(&(_, function)) = self.functions.iter().find(|known| known.0 == ty) {
            return function;
        }
        let (function, [index, last]) =
            module.add_named_function("webgl_clamp_index", ty, [("index", ty), ("last", ty)]);
        let mut b = Builder::at_end(module, function);
        let is_past = b.apply(if ty.is_signed() { Op::SGreaterThan } else { Op::UGreaterThan }, &[index, last]);
        let mut clamped = b.select(is_past, last, index);
        if ty.is_signed() {
            let (is_negative, zero) = (b.apply_number(Op::SLessThan, index, 0.0), b.zero(ty));
            clamped = b.select(is_negative, zero, clamped);
        }
        b.return_with(Some(clamped));
        self.functions.push((ty, function));
        function
    }
}

fn last_index(b: &mut Builder, length: Value, scalar: Scalar) -> Value {
    let length = b.convert(length, scalar);
    b.apply_number(Op::ISub, length, 1.0)
}

/// A tessellation control shader must name its own output vertex as `gl_InvocationID` itself, which is in range.
fn is_own_vertex(module: &Module, index: Value, path: &[Value]) -> bool {
    let (&[variable], &[source], Some(entry)) = (path, module.operands(index), module.entry_points.first()) else {
        return false;
    };
    module.global(source).is_some_and(|global| global.decorations.built_in == Some(BuiltIn::InvocationId))
        && module.space(variable) == Some(crate::ir::Space::Output)
        && module.global(variable).is_some_and(|global| module.is_arrayed_by_vertex(global, entry.stage))
}
