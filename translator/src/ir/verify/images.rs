//! The types that image operations take.

use crate::ir::{
    Dimension, Image, ImageArguments, ImageFlags, Immediate, Instruction, Length, Module, Op, Scalar, Space, Type,
    TypeKind, Value,
};

pub(super) fn is_well_typed(module: &Module, instruction: &Instruction, operands: &[Value]) -> Option<bool> {
    let (types, op, ty) = (&module.types, instruction.op, instruction.ty);
    let first = *operands.first()?;
    let of = |index: usize| module.type_of(operands[index]);
    if op == Op::TexelPointer {
        let TypeKind::Image(image) = types.kind(module.pointee(first)) else { return None };
        let is_texel = ty.as_pointer()? == (Type::of(image.texel), Space::Image);
        return Some(is_texel && image.storage && of(1) == image.address() && of(2) == Type::I32);
    }
    let image = types.as_image(of(0))?;
    let needs_sampler = matches!(op, Op::Image | Op::ImageQueryLod | Op::ImageSample | Op::ImageGather);
    let fits = match (op, instruction.immediate) {
        (Op::SampledImage, _) => {
            types.kind(of(1)) == TypeKind::Sampler
                && matches!(types.kind(ty), TypeKind::SampledImage(combined) if Image { depth: image.depth, ..combined } == image)
        }
        (Op::Image, _) => types.kind(ty) == TypeKind::Image(image),
        (Op::ImageQuerySize, _) => ty == image.size(),
        (Op::ImageQuerySizeLod, _) => ty == image.size() && of(1) == Type::I32,
        (Op::ImageQueryLod, _) => {
            ty == Type::vector(Scalar::F32, 2) && of(1) == Type::vector(Scalar::F32, image.axes())
        }
        (Op::ImageQueryLevels | Op::ImageQuerySamples, _) => ty == Type::I32,
        (Op::TileColorRead, _) => ty == image.texel_type() && (operands.len() == 1 || of(1) == Type::I32),
        (_, Immediate::Image(descriptor)) if op.has_image_arguments() => {
            let arguments = ImageArguments::unpack(descriptor, operands)?;
            has_right_types(module, op, ty, image, &arguments) && has_right_operands(op, image, &arguments)
        }
        _ => false,
    };
    Some(fits && needs_sampler == matches!(types.kind(of(0)), TypeKind::SampledImage(_)))
}

fn has_right_types(module: &Module, op: Op, ty: Type, image: Image, arguments: &ImageArguments) -> bool {
    let is = |value: Option<Value>, ty: Type| value.is_none_or(|value| module.type_of(value) == ty);
    let filters = matches!(op, Op::ImageSample | Op::ImageGather);
    let coordinate =
        if filters { image.coordinate(arguments.flags.contains(ImageFlags::PROJECTIVE)) } else { image.address() };
    let result = match op {
        Op::ImageWrite => Type::VOID,
        _ if arguments.flags.contains(ImageFlags::RESIDENCY) => Type::I32,
        Op::ImageSample if arguments.reference.is_some() => Type::of(image.texel),
        _ => image.texel_type(),
    };
    let is_four_offsets = |offsets| {
        let array = module.types.as_array(module.type_of(offsets));
        array.is_some_and(|array| array.length == Length::Fixed(4) && array.element == Type::vector(Scalar::I32, 2))
    };
    ty == result
        && module.type_of(arguments.coordinate) == coordinate
        && is(arguments.texel, image.texel_type())
        && [arguments.reference, arguments.bias, arguments.minimum_lod].into_iter().all(|value| is(value, Type::F32))
        && [arguments.component, arguments.sample].into_iter().all(|value| is(value, Type::I32))
        && [arguments.gradient_x, arguments.gradient_y]
            .into_iter()
            .all(|value| is(value, Type::vector(Scalar::F32, image.axes())))
        && is(arguments.lod, if filters { Type::F32 } else { Type::I32 })
        && is(arguments.offset, Type::vector(Scalar::I32, image.axes()))
        && arguments.offsets.is_none_or(is_four_offsets)
}

fn has_right_operands(op: Op, image: Image, arguments: &ImageArguments) -> bool {
    let (samples, gathers) = (op == Op::ImageSample, op == Op::ImageGather);
    let levels = [arguments.bias, arguments.lod, arguments.gradient_x].iter().flatten().count();
    let can_project = samples && !image.arrayed && image.dimension != Dimension::Cube;
    image.storage == matches!(op, Op::ImageRead | Op::ImageWrite)
        && arguments.texel.is_some() == (op == Op::ImageWrite)
        && arguments.sample.is_some() == image.multisampled
        && arguments.component.is_some() == (gathers && arguments.reference.is_none())
        && arguments.gradient_x.is_some() == arguments.gradient_y.is_some()
        && levels <= usize::from(samples || (op == Op::ImageFetch && arguments.lod.is_some()))
        && (samples || arguments.minimum_lod.is_none())
        && (samples || gathers || arguments.reference.is_none())
        && (gathers || arguments.offsets.is_none())
        && (can_project || !arguments.flags.contains(ImageFlags::PROJECTIVE))
}
