//! Turns rectangle textures, which Vulkan lacks, into 2D ones.
//!
//! ```text
//! texture(rectangle, p)  →  texture(plane, p / vec2(textureSize(plane, 0)))
//! ```

use super::retype::retype;
use crate::Result;
use crate::ir::{Builder, Dimension, Edit, Image, ImageFlags, Module, Op, Scalar, Type, TypeKind, Value};

/// Leaves no image of [`Dimension::Rectangle`].
pub fn lower_rectangles(module: &mut Module) -> Result<()> {
    let rectangle =
        |module: &Module, ty: Type| module.types.as_image(ty).filter(|it| it.dimension == Dimension::Rectangle);
    if !module.types.iter().any(|ty| rectangle(module, ty).is_some()) {
        return Ok(());
    }
    module.rewrite(|b, value| {
        let Some(&source) = b.operands(value).first() else { return Ok(Edit::Keep) };
        let Some(image) = rectangle(b, b.type_of(source)).filter(|image| !image.storage) else { return Ok(Edit::Keep) };
        match (b[value].op, b.image_arguments(value)) {
            (Op::ImageQuerySize, _) => return Ok(Edit::Replace(size(b, source, image))),
            (Op::ImageFetch, Some(mut arguments)) => {
                arguments.lod = Some(b.i32(0));
                b.set_image_arguments(value, arguments);
            }
            (Op::ImageSample | Op::ImageGather, Some(mut arguments)) => {
                let texels = size(b, source, image);
                let texels = b.convert(texels, Scalar::F32);
                let mut divisor = texels;
                if arguments.flags.contains(ImageFlags::PROJECTIVE) {
                    let one = b.constant(Type::F32, 1.0);
                    divisor = b.emit(Op::Construct, Type::vector(Scalar::F32, 3), &[texels, one]);
                }
                arguments.coordinate = b.apply(Op::FDiv, &[arguments.coordinate, divisor]);
                for gradient in [&mut arguments.gradient_x, &mut arguments.gradient_y].into_iter().flatten() {
                    *gradient = b.apply(Op::FDiv, &[*gradient, texels]);
                }
                b.set_image_arguments(value, arguments);
            }
            _ => {}
        }
        Ok(Edit::Keep)
    })?;
    retype(module, |module, ty| match (module.types.kind(ty), rectangle(module, ty)) {
        (TypeKind::Image(_), Some(image)) => module.types.image(Image { dimension: Dimension::D2, ..image }),
        (_, Some(image)) => module.types.sampled_image(Image { dimension: Dimension::D2, ..image }),
        (_, None) => ty,
    });
    Ok(())
}

fn size(b: &mut Builder, source: Value, image: Image) -> Value {
    let (ty, level) = (b.types.image(image), b.i32(0));
    let alone = if b.type_of(source) == ty { source } else { b.emit(Op::Image, ty, &[source]) };
    b.emit(Op::ImageQuerySizeLod, image.size(), &[alone, level])
}
