//! Shader Model 3.0's texture functions, and its conventions for positions.

use super::Lowered;
use super::images::project;
use crate::ir::{
    Builder, BuiltIn, Decorations, Dimension, Image, Immediate, Module, Op, Scalar, Space, Type, TypeKind, Value,
    Values,
};
use crate::passes::built_ins::find_built_in;
use crate::passes::epilog::edit_position;
use crate::{Feature, Result};

const VEC4: Type = Type::vector(Scalar::F32, 4);

impl Lowered<'_> {
    pub(super) fn legacy_sample(&mut self, b: &mut Builder, value: Value, image: Image) -> Result<Value> {
        let op = b[value].op;
        let mut given = b
            .image_arguments(value)
            .filter(|_| op == Op::ImageSample)
            .ok_or(self.model.lacks(Feature::Operation(op)))?;
        let handle = self.handle(b, given.image, false)?;
        if !matches!(b.types.kind(b.types.innermost(b.pointee(handle.variable))), TypeKind::SampledImage(_)) {
            return self.model.refuse("separate images and samplers");
        } else if given.offset.is_some() || given.minimum_lod.is_some() || b.type_of(value).component() != Type::F32 {
            return self.model.refuse("this way of sampling");
        }
        let shape = match image.dimension {
            Dimension::D1 => "tex1D",
            Dimension::D3 => "tex3D",
            Dimension::Cube => "texCUBE",
            _ => "tex2D",
        };
        let coordinate = project(b, image, &mut given);
        let mut operands = Values::from_slice(&[handle.pointer(b), coordinate]);
        // A fourth component holds the level, the bias or the divisor, and a third the depth to compare with.
        let (variant, last) = match (given.lod, given.bias, given.gradient_x, given.reference) {
            (.., Some(_)) if image.dimension != Dimension::D2 || given.gradient_x.is_some() => {
                return self.model.refuse("this depth comparison");
            }
            (Some(_), ..) => ("lod", given.lod),
            (_, Some(_), ..) => ("bias", given.bias),
            (_, _, Some(_), _) => ("grad", None),
            (.., Some(_)) => ("proj", Some(b.constant(Type::F32, 1.0))),
            _ => ("", None),
        };
        if let Some(last) = last {
            let head = given.reference.map_or_else(|| b.resize(coordinate, 3), |_| coordinate);
            let parts: Values = [head].into_iter().chain(given.reference).chain([last]).collect();
            operands[1] = b.construct(VEC4, &parts);
        }
        operands.extend([given.gradient_x, given.gradient_y].into_iter().flatten());
        let op = if given.has_implicit_lod() { Op::ConvergentIntrinsic } else { Op::Intrinsic };
        let texel = b.intrinsic(op, &[shape, variant].concat(), VEC4, &operands);
        Ok(if given.reference.is_some() { b.extract(texel, 0) } else { texel })
    }

    /// Direct3D 9 has its pixels' centres at whole numbers. The host supplies one over the viewport's width and height.
    pub(super) fn shift_by_half_pixel(&self, module: &mut Module) -> Result<()> {
        if find_built_in(module, BuiltIn::Position, Space::Output).is_none() {
            return Ok(());
        }
        let half_pixel = module.add_global(VEC4, Space::UniformConstant, Decorations::default());
        module.set_name(half_pixel, "gl_HalfPixel");
        edit_position(module, |b, position| {
            let ([x, y, z, w], half) = ([0, 1, 2, 3].map(|axis| b.extract(position, axis)), b.load(half_pixel));
            let [x, y] = [(x, 0, Op::FSub), (y, 1, Op::FAdd)].map(|(own, axis, op)| {
                let step = b.extract(half, axis);
                let step = b.apply(Op::FMul, &[step, w]);
                b.apply(op, &[own, step])
            });
            b.construct(VEC4, &[x, y, z, w])
        })
    }
}

/// Whether any code may see the z or w of the vector `variable`.
pub fn reads_depth(module: &Module, variable: Value) -> bool {
    let mut reads = false;
    module.walk_all(|value| {
        let is_whole = |&operand: &Value| module[operand].op == Op::Load && module.operands(operand) == [variable];
        reads |= match (module[value].op, module[value].immediate, module.operands(value)) {
            (Op::Access, _, &[base, index]) => base == variable && module.as_index(index).is_none_or(|axis| axis > 1),
            (_, _, operands) if !operands.iter().any(is_whole) => false,
            (Op::Extract, Immediate::Index(axis), _) => axis > 1,
            (_, Immediate::Swizzle(swizzle), _) => swizzle.components().iter().any(|&axis| axis > 1),
            _ => true,
        };
    });
    reads
}
