//! Turns the interpolation functions into `EvaluateAttribute`'s, which must see the input itself.
//!
//! Where that is out of reach, in another function or behind an index that varies, they get its static copy. Compilers
//! for Direct3D follow that back to the input.

use super::Lowered;
use crate::ir::{Builder, Op, Scalar, Value, Values};

impl Lowered<'_> {
    pub(super) fn interpolate(&self, b: &mut Builder, value: Value) -> Value {
        let mut operands = Values::from_slice(b.operands(value));
        let (root, indices) = b.path(operands[0]);
        let mut indices = Values::from_slice(indices);
        let parent = indices
            .split_last()
            .and_then(|(_, outer)| outer.iter().try_fold(b.pointee(root), |ty, &index| b.indexed(ty, index)));
        let component = parent.is_some_and(|parent| parent.is_vector()).then(|| indices.pop()).flatten();
        let copy = b.access(root, &indices);
        let (own, (input, first)) = (b.pointee(copy), self.input_member(b, root, &indices).unwrap_or((copy, 0)));
        operands[0] = input;
        let name = match b[value].op {
            Op::InterpolateAtCentroid => "EvaluateAttributeAtCentroid",
            Op::InterpolateAtSample => {
                operands[1] = b.convert(operands[1], Scalar::U32);
                "EvaluateAttributeAtSample"
            }
            // The offset counts sixteenths of a pixel, from -8 to 7.
            _ => {
                let steps = b.apply_number(Op::FMul, operands[1], 16.0);
                let steps = b.apply(Op::Floor, &[steps]);
                let steps = b.apply_number(Op::FMin, steps, 7.0);
                operands[1] = b.convert(steps, Scalar::I32);
                "EvaluateAttributeSnapped"
            }
        };
        let whole = b.intrinsic(Op::ConvergentIntrinsic, name, b.pointee(input), &operands);
        let result = b.swizzle(whole, &[first, first + 1, first + 2, first + 3][..own.rows() as usize]);
        component.map_or(result, |component| b.emit(Op::ExtractDynamic, b.type_of(value), &[result, component]))
    }

    /// The member of the entry point's parameter that a part of an input arrives in, and its first component there.
    fn input_member(&self, b: &mut Builder, variable: Value, indices: &[Value]) -> Option<(Value, u8)> {
        let function = b.function.filter(|&function| function == b.entry_points[0].function)?;
        let decorations = b.global(variable)?.decorations;
        let (mut ty, mut location) = (b.pointee(variable), decorations.location?);
        for &index in indices {
            ty = b.types.part(ty, 0).filter(|_| b.types.as_struct(ty).is_none())?;
            location = location.checked_add(b.as_index(index)?.checked_mul(b.location_count(ty))?)?;
        }
        let input = b.first(b[function].parameters)?;
        let (_, ports) = self.signatures.iter().find(|signature| signature.0 == b.pointee(input))?;
        let member = ports.iter().position(|port| port.location == Some((location, None)))?;
        Some((b.access_part(input, member as u32), (decorations.component.unwrap_or(0) % 4) as u8))
    }
}
