//! Takes the operands of image operations apart, for languages whose textures have functions in place of them.

use crate::ir::{Builder, Contents, Image, ImageArguments, ImageFlags, Module, Op, OpSet, Scalar, Type, Value};

/// The operations on images and samplers.
pub const IMAGE_OPS: OpSet =
    OpSet::range(Op::SampledImage, Op::TileStencilRead).union(OpSet::range(Op::ImageSample, Op::ImageWrite));

/// Whether a value is, holds or points to an image or a sampler.
pub fn is_handle(module: &Module, value: Value) -> bool {
    let ty = module.type_of(value);
    module.types.holds(ty.as_pointer().map_or(ty, |(pointee, _)| pointee), Contents::OPAQUE)
}

/// Whether an offset of two or three axes is a constant from -8 to 7, which every API takes.
pub fn is_small_offset(module: &Module, offset: Value) -> bool {
    let is_small = |&part: &Value| module.as_bits(part).is_some_and(|bits| (-8..8).contains(&(bits as i32)));
    module[offset].op == Op::ConstantComposite && module.operands(offset).iter().all(is_small)
}

/// The coordinate, with projection done, and the layer as it was given.
///
/// With `widens_rows`, every operand of a 1D image gets a second axis, for a 2D texture of one row.
pub fn split_coordinate(
    b: &mut Builder,
    image: Image,
    given: &mut ImageArguments,
    widens_rows: bool,
) -> (Value, Option<Value>) {
    let axes = image.axes();
    let mut coordinate = b.resize(given.coordinate, axes);
    if given.flags.contains(ImageFlags::PROJECTIVE) {
        let divisor = b.extract(given.coordinate, axes);
        given.reference = given.reference.map(|reference| b.apply(Op::FDiv, &[reference, divisor]));
        let divisor = b.splat(divisor, axes);
        coordinate = b.apply(Op::FDiv, &[coordinate, divisor]);
    }
    if axes == 1 && widens_rows {
        let middle = b.constant(Type::F32, 0.5);
        coordinate = b.construct(Type::vector(Scalar::F32, 2), &[coordinate, middle]);
        for operand in [&mut given.gradient_x, &mut given.gradient_y, &mut given.offset] {
            *operand = operand.map(|operand| b.resize(operand, 2));
        }
    }
    (coordinate, image.arrayed.then(|| b.extract(given.coordinate, axes)))
}
