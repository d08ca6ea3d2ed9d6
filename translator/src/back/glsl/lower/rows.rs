//! GLSL ES has no one-dimensional images, so each is the only row of a two-dimensional one.

use crate::Result;
use crate::ir::{Builder, Dimension, Edit, Image, ImageFlags, Module, Op, Table, TypeKind, Value, Values};
use crate::passes::retype::retype;

pub(super) fn as_rows(module: &mut Module) -> Result<()> {
    let is_row = |module: &Module, ty| module.types.as_image(ty).is_some_and(|image| image.dimension == Dimension::D1);
    if !module.types.iter().any(|ty| is_row(module, ty)) {
        return Ok(());
    }
    let mut rows = Table::<Value, bool>::default();
    module.walk_all(|value| {
        let first = module.operands(value).first();
        rows[value] = first.is_some_and(|&it| is_row(module, module.type_of(it)) || is_row(module, module.pointee(it)));
    });
    retype(module, |module, ty| match module.types.kind(ty) {
        _ if !is_row(module, ty) => ty,
        TypeKind::Image(image) => module.types.image(Image { dimension: Dimension::D2, ..image }),
        TypeKind::SampledImage(image) => module.types.sampled_image(Image { dimension: Dimension::D2, ..image }),
        _ => ty,
    });
    module.rewrite(|b, value| {
        match (b[value].op, b.image_arguments(value)) {
            _ if !rows[value] => {}
            (op, Some(mut arguments)) => {
                // The middle of the row, so that no border is filtered in. A divisor applies to that too.
                let ty = b.type_of(arguments.coordinate).component();
                let mut y = b.constant(ty, if op == Op::ImageSample { 0.5 } else { 0.0 });
                if arguments.flags.contains(ImageFlags::PROJECTIVE) {
                    let divisor = b.extract(arguments.coordinate, 1);
                    y = b.apply(Op::FMul, &[y, divisor]);
                }
                arguments.coordinate = with_y(b, arguments.coordinate, y);
                for along_x in [&mut arguments.offset, &mut arguments.gradient_x, &mut arguments.gradient_y] {
                    *along_x = along_x.map(|x| b.resize(x, 2));
                }
                b.set_image_arguments(value, arguments);
            }
            (Op::TexelPointer | Op::ImageQueryLod, _) => {
                let coordinate = b.operands(value)[1];
                let ty = b.type_of(coordinate).component();
                let y = b.zero(ty);
                b.operands_mut(value)[1] = with_y(b, coordinate, y);
            }
            (op @ (Op::ImageQuerySize | Op::ImageQuerySizeLod), _) => {
                let (ty, operands) = (b.type_of(value), Values::from_slice(b.operands(value)));
                let size = b.emit(op, ty.with_rows(ty.rows() + 1), &operands);
                return Ok(Edit::Replace(b.swizzle(size, &[0, 2][..ty.rows() as usize])));
            }
            _ => {}
        }
        Ok(Edit::Keep)
    })
}

fn with_y(b: &mut Builder, coordinate: Value, y: Value) -> Value {
    let ty = b.type_of(coordinate);
    b.construct_with(
        ty.with_rows(ty.rows() + 1),
        |b, index| if index == 1 { y } else { b.extract(coordinate, index / 2) },
    )
}
