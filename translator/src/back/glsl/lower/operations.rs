//! The one walk that rewrites each operation whose GLSL form has other operands.

use super::bitcasts::regroup;
use super::{Lowered, inexpressible};
use crate::ir::{Builder, Edit, Flags, MemoryAccess, Op, Scalar, Space, Type, Value, Values};
use crate::passes::composite_edits::{expand_composite_edit, join_components};
use crate::passes::exponents::narrow_exponent;
use crate::passes::switches::narrow_selector;
use crate::passes::zero_variables::store_zero;
use crate::{Feature, Result};

impl Lowered<'_> {
    #[inline]
    pub(super) fn operation(&mut self, b: &mut Builder, value: Value) -> Result<Edit> {
        let (op, ty) = (b[value].op, b.type_of(value));
        Ok(match op {
            Op::Load | Op::Store => {
                let pointer = b.operands(value)[0];
                self.has_whole_accesses |= self.is_only_parts(b, pointer);
                self.note_access(b.path(pointer).0, b[value].memory_access());
                if op == Op::Load && b.space(pointer) == Some(Space::Storage) {
                    self.notes[b.path(pointer).0].is_read = true;
                }
                // Only Vulkan has a way to write a large zero.
                let is_null = op == Op::Store && b[b.operands(value)[1]].op == Op::Null;
                if is_null && !self.needs.dialect.is_vulkan {
                    store_zero(b, pointer);
                    return Ok(Edit::Remove);
                }
                Edit::Keep
            }
            Op::Construct => join_components(b, value),
            Op::Insert | Op::Shuffle => expand_composite_edit(b, value),
            _ => return self.rare_operation(b, value, op, ty),
        })
    }

    #[inline]
    pub(super) fn note_access(&mut self, variable: Value, access: MemoryAccess) {
        if access != MemoryAccess::default() {
            let all = &mut self.notes[variable].access;
            all.volatile |= access.volatile;
            all.non_private |= access.non_private;
            all.coherence = all.coherence.max(access.coherence);
        }
    }

    fn rare_operation(&mut self, b: &mut Builder, value: Value, op: Op, ty: Type) -> Result<Edit> {
        const ROUNDING: Flags = Flags::ROUND_TO_NEAREST_EVEN.union(Flags::ROUND_TOWARD_ZERO).union(Flags::SATURATE);
        let new = match (op, b.operands(value)) {
            _ if op.has_image_arguments() => match b.image_arguments(value) {
                Some(arguments) => self.image_operation(b, value, arguments)?,
                None => value,
            },
            _ if (Op::ImageQuerySize..=Op::ImageQuerySamples).contains(&op) => self.image_query(b, value)?,
            _ if b[value].flags.intersects(ROUNDING) => {
                return Err(inexpressible(Feature::Other("a conversion with its own rounding or saturation")));
            }
            (Op::Bitcast, &[source]) if b.type_of(source).bits() != ty.bits() => regroup(b, source, ty),
            (Op::ModfFraction, &[number]) => with_outputs(b, "modf", ty, &[number], [ty]).0,
            (Op::FrexpSignificand | Op::FrexpExponent, &[number]) => {
                let own = b.type_of(number);
                let (significand, [exponent]) =
                    with_outputs(b, "frexp", own, &[number], [own.with_scalar(Scalar::I32)]);
                if op == Op::FrexpExponent { b.load(exponent) } else { significand }
            }
            (Op::UMulHigh | Op::SMulHigh, &[x, y]) => {
                let name = if op == Op::UMulHigh { "umulExtended" } else { "imulExtended" };
                let (_, [high, _]) = with_outputs(b, name, Type::VOID, &[x, y], [ty, ty]);
                b.load(high)
            }
            _ if op.is_atomic() => self.atomic(b, value),
            (Op::Terminate, _) if !self.needs.dialect.is_vulkan => {
                b.set_op(value, Op::Discard);
                value
            }
            // GLSL ES interpolates only whole vectors.
            (Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset, _) if ty.is_scalar() => {
                interpolate_component(b, value)
            }
            (Op::Ldexp, _) => narrow_exponent(b, value),
            (Op::Refract, &[_, _, ratio]) => {
                b.operands_mut(value)[2] = b.convert(ratio, ty.scalar().unwrap_or(Scalar::F32));
                value
            }
            (Op::Switch, _) => {
                narrow_selector(b, value);
                value
            }
            _ => value,
        };
        Ok(if ty == Type::VOID && new != value { Edit::Remove } else { Edit::Replace(new) })
    }
}

/// Calls a function whose last parameters are `out`, and gives its result and the variables that it wrote.
fn with_outputs<const N: usize>(
    b: &mut Builder,
    name: &str,
    ty: Type,
    inputs: &[Value],
    outputs: [Type; N],
) -> (Value, [Value; N]) {
    let outputs = outputs.map(|ty| b.local(ty));
    let operands: Values = inputs.iter().chain(&outputs).copied().collect();
    (b.intrinsic(Op::WritingIntrinsic, name, ty, &operands), outputs)
}

fn interpolate_component(b: &mut Builder, value: Value) -> Value {
    let mut operands = Values::from_slice(b.operands(value));
    let (root, indices) = b.path(operands[0]);
    let Some((&component, outer)) = indices.split_last() else { return value };
    let outer = Values::from_slice(outer);
    operands[0] = b.access(root, &outer);
    if !b.pointee(operands[0]).is_vector() {
        return value;
    }
    let vector = b.emit(b[value].op, b.pointee(operands[0]), &operands);
    b.emit(Op::ExtractDynamic, b.type_of(value), &[vector, component])
}
