//! Turns image operations into WGSL's texture functions.
//!
//! WGSL takes layers apart from coordinates, and has neither projection, texel buffers nor input attachments. Its
//! one-dimensional textures have no layers or mip levels, so those images are rows of two-dimensional textures.

use super::textures::Role;
use super::{Lowering, inexpressible, other};
use crate::back::wgsl::{Access, Extensions, ResourceKind};
use crate::ir::{
    Builder, BuiltIn, Dimension, Edit, Image, ImageArguments, ImageFlags, Module, Op, OpSet, Scalar, Space, Stage,
    Table, Type, Value, Values,
};
use crate::passes::barriers::ATOMICS;
use crate::passes::built_ins::load_built_in;
use crate::passes::image_operands::{IMAGE_OPS, is_handle, is_small_offset, split_coordinate};
use crate::{Feature, Result};

impl Lowering<'_> {
    pub(super) fn images(&mut self, module: &mut Module) -> Result<()> {
        if !module.uses_any(&IMAGE_OPS) && !module.globals().any(|global| is_handle(module, global.value)) {
            return Ok(());
        }
        let mut is_used = Table::<Value, bool>::default();
        if module.uses(Op::TexelPointer) {
            module.walk_all(|value| module.operands(value).iter().for_each(|&operand| is_used[operand] = true));
        }
        const VISITED: OpSet = IMAGE_OPS.union(ATOMICS).union(OpSet::of(&[Op::Load, Op::Access, Op::Extract]));
        module.rewrite_ops(&VISITED, |b, value| {
            let op = b[value].op;
            let result = match op {
                Op::ImageSample | Op::ImageGather | Op::ImageFetch | Op::ImageRead | Op::ImageWrite => {
                    let Some(arguments) = b.image_arguments(value) else { return Ok(Edit::Keep) };
                    self.access_image(b, op, b.type_of(value), arguments)?
                }
                Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                    self.query(b, value)?
                }
                Op::SampledImage | Op::Image | Op::TexelPointer => return Ok(Edit::Remove),
                Op::Load | Op::Access | Op::Extract if is_handle(b, value) => return Ok(Edit::Remove),
                _ if IMAGE_OPS.contains(op) => return Err(inexpressible(Feature::Operation(op))),
                _ if op.is_atomic() && b.space(b.operands(value)[0]) == Some(Space::Image) => {
                    if is_used[value] {
                        return other("the result of an atomic operation on an image");
                    }
                    self.texel_atomic(b, value)?
                }
                _ => return Ok(Edit::Keep),
            };
            Ok(Edit::Replace(result))
        })
    }

    /// The texture for an operation that does not compare.
    fn plain_texture(&mut self, b: &mut Builder, handle: Value, image: Image, access: Option<Access>) -> Result<Value> {
        let is_storage = image.storage && image.dimension != Dimension::Subpass;
        let role = if is_storage { Role::Storage(access) } else { Role::Texture { is_depth: false } };
        Ok(self.handle(b, handle, role)?.0)
    }

    fn access_image(&mut self, b: &mut Builder, op: Op, ty: Type, arguments: ImageArguments) -> Result<Value> {
        let Some(image) = b.types.as_image(b.type_of(arguments.image)) else { return other("this image") };
        let extension = if image.texel.is_signed() { ImageFlags::ZERO_EXTEND } else { ImageFlags::SIGN_EXTEND };
        if arguments.flags.contains(ImageFlags::RESIDENCY) {
            return other("sparse residency");
        } else if arguments.flags.contains(extension) {
            return other("texels extended against their image's signedness");
        } else if arguments.minimum_lod.is_some() {
            return other("a minimum level of detail");
        } else if matches!(op, Op::ImageSample | Op::ImageGather) {
            return self.filter(b, op, ty, image, arguments);
        }
        let access = if op == Op::ImageWrite { Access::Write } else { Access::Read };
        let texture = self.plain_texture(b, arguments.image, image, Some(access))?;
        let mut operands = address(b, texture, image, arguments.coordinate, arguments.offset);
        let has_levels = !image.multisampled && (!image.storage || image.dimension == Dimension::Subpass);
        let level = has_levels.then(|| arguments.lod.unwrap_or_else(|| b.i32(0)));
        operands.extend([arguments.sample, level, arguments.texel].into_iter().flatten());
        Ok(match op {
            Op::ImageWrite => b.intrinsic(Op::WritingIntrinsic, "textureStore", ty, &operands),
            Op::ImageRead => b.intrinsic(Op::ReadingIntrinsic, "textureLoad", ty, &operands),
            _ => b.intrinsic(Op::Intrinsic, "textureLoad", ty, &operands),
        })
    }

    fn filter(&mut self, b: &mut Builder, op: Op, ty: Type, image: Image, mut given: ImageArguments) -> Result<Value> {
        let compares = given.reference.is_some();
        let (texture, declared) = self.handle(b, given.image, Role::Texture { is_depth: compares })?;
        let (sampler, _) = self.handle(b, given.image, Role::Sampler { is_comparison: compares })?;
        let (coordinate, layer) = split_coordinate(b, image, &mut given, true);
        let layer = layer.map(|layer| {
            let layer = b.apply(Op::RoundEven, &[layer]);
            // Vulkan clamps the layer, and the conversion to an unsigned integer clamps it from below.
            b.convert(layer, Scalar::U32)
        });
        let site = Site { texture, sampler, coordinate, layer, reference: given.reference, ty };
        if op == Op::ImageGather {
            let Some(offsets) = given.offsets else { return Ok(site.gather(b, given.component, given.offset)) };
            return Ok(b.construct_with(ty, |b, index| {
                let offset = b.extract(offsets, index);
                let texels = site.gather(b, given.component, Some(offset));
                b.extract(texels, 3)
            }));
        }
        if !image.texel.is_float() {
            if !self.options.assume_one_integer_level || image.axes() > 2 {
                return other("sampling an integer image");
            }
            if let ResourceKind::Texture { assumes_one_level, .. } = &mut self.declarations[declared].resource.kind {
                *assumes_one_level = true;
            }
            return Ok(site.nearest(b, given.offset));
        }
        if given.has_implicit_lod() && self.stage != Stage::Fragment {
            return other("an implicit level of detail outside a fragment shader");
        } else if given.offset.is_some_and(|offset| !is_small_offset(b, offset)) {
            return other("a sampling offset that is not a constant from -8 to 7");
        }
        let is_zero = |value: Option<Value>| value.is_some_and(|value| b.as_splat_bits(value) == Some(0));
        let is_base_level = is_zero(given.lod) || is_zero(given.gradient_x) && is_zero(given.gradient_y);
        let (name, level) = match (given.bias, given.lod, given.gradient_x) {
            _ if compares && is_base_level => ("textureSampleCompareLevel", [None; 2]),
            (None, None, None) if compares => ("textureSampleCompare", [None; 2]),
            _ if compares => return other("a depth comparison with a bias, a gradient or a level other than 0"),
            (Some(_), ..) => ("textureSampleBias", [given.bias, None]),
            (_, Some(_), _) => ("textureSampleLevel", [given.lod, None]),
            (.., Some(_)) => ("textureSampleGrad", [given.gradient_x, given.gradient_y]),
            _ => ("textureSample", [None; 2]),
        };
        let op = if given.has_implicit_lod() { Op::ConvergentIntrinsic } else { Op::Intrinsic };
        self.has_derivatives |= given.has_implicit_lod();
        let mut operands = site.operands(None, coordinate);
        operands.extend(level.into_iter().chain([given.offset]).flatten());
        Ok(b.intrinsic(op, name, ty, &operands))
    }

    fn query(&mut self, b: &mut Builder, value: Value) -> Result<Value> {
        let (handle, level) = (b.operands(value)[0], b.operands(value).get(1).copied());
        let Some(image) = b.types.as_image(b.type_of(handle)) else { return other("this image") };
        let texture = match image.depth && !image.storage && image.dimension != Dimension::D3 && !image.multisampled {
            true => self.handle(b, handle, Role::Texture { is_depth: true })?.0,
            false => self.plain_texture(b, handle, image, None)?,
        };
        let count = |b: &mut Builder, name| b.intrinsic(Op::Intrinsic, name, Type::U32, &[texture]);
        let result = match b[value].op {
            Op::ImageQueryLevels => count(b, "textureNumLevels"),
            Op::ImageQuerySamples => count(b, "textureNumSamples"),
            _ => {
                let size = dimensions(b, texture, if image.dimension == Dimension::D3 { 3 } else { 2 }, level);
                let size = match image.dimension {
                    Dimension::D1 => b.extract(size, 0),
                    Dimension::Buffer => {
                        let factors = [b.extract(size, 0), b.extract(size, 1)];
                        b.apply(Op::IMul, &factors)
                    }
                    _ => size,
                };
                let mut parts = Values::from_slice(&[size]);
                if image.arrayed {
                    let layers = count(b, "textureNumLayers");
                    let counts_faces = image.storage && image.dimension == Dimension::Cube;
                    parts.push(if counts_faces { b.apply_number(Op::UDiv, layers, 6.0) } else { layers });
                }
                b.construct(image.size().unsigned(), &parts)
            }
        };
        Ok(b.convert(result, Scalar::I32))
    }

    fn texel_atomic(&mut self, b: &mut Builder, value: Value) -> Result<Value> {
        let (op, is_signed) = (b[value].op, b.type_of(value).is_signed());
        let name = match op {
            Op::AtomicIAdd => "textureAtomicAdd",
            Op::AtomicAnd => "textureAtomicAnd",
            Op::AtomicOr => "textureAtomicOr",
            Op::AtomicXor => "textureAtomicXor",
            Op::AtomicSMin | Op::AtomicUMin if is_signed == (op == Op::AtomicSMin) => "textureAtomicMin",
            Op::AtomicSMax | Op::AtomicUMax if is_signed == (op == Op::AtomicSMax) => "textureAtomicMax",
            _ => return other("this atomic operation on an image"),
        };
        let [texel, operand] = b.arguments(value);
        let [pointer, coordinate] = b.arguments(texel);
        let Some(image) = b.types.as_image(b.pointee(pointer)) else { return other("this image") };
        let texture = self.plain_texture(b, pointer, image, Some(Access::Atomic))?;
        let mut operands = address(b, texture, image, coordinate, None);
        operands.push(operand);
        self.interface.extensions |= Extensions::TEXTURE_ATOMICS;
        Ok(b.intrinsic(Op::WritingIntrinsic, name, Type::VOID, &operands))
    }
}

fn dimensions(b: &mut Builder, texture: Value, axes: u32, level: Option<Value>) -> Value {
    let level = level.filter(|&level| b.as_bits(level) != Some(0));
    let operands: Values = [texture].into_iter().chain(level).collect();
    b.intrinsic(Op::Intrinsic, "textureDimensions", Type::vector(Scalar::U32, axes), &operands)
}

/// The texture, the texel's coordinate and its layer, if any.
fn address(b: &mut Builder, texture: Value, image: Image, coordinate: Value, offset: Option<Value>) -> Values {
    let axes = if image.dimension == Dimension::Cube { 2 } else { image.axes() };
    let layer = (b.type_of(coordinate).rows() > axes).then(|| b.extract(coordinate, axes));
    let mut position = b.resize(coordinate, axes);
    if let Some(offset) = offset {
        position = b.apply(Op::IAdd, &[position, offset]);
    }
    position = match image.dimension {
        Dimension::D1 => b.resize(position, 2),
        Dimension::Buffer => {
            let size = dimensions(b, texture, 2, None);
            let (index, width) = (b.convert(position, Scalar::U32), b.extract(size, 0));
            let parts = [b.apply(Op::UMod, &[index, width]), b.apply(Op::UDiv, &[index, width])];
            b.construct(b.type_of(size), &parts)
        }
        // Vulkan requires an input attachment's coordinate to be zero.
        Dimension::Subpass => {
            let fragment = load_built_in(b, BuiltIn::FragCoord, Type::vector(Scalar::F32, 4));
            let fragment = b.resize(fragment, 2);
            b.convert(fragment, Scalar::I32)
        }
        _ => position,
    };
    [texture, position].into_iter().chain(layer).collect()
}

/// Where a sample or a gather reads.
#[derive(Clone, Copy)]
struct Site {
    texture: Value,
    sampler: Value,
    coordinate: Value,
    layer: Option<Value>,
    reference: Option<Value>,
    ty: Type,
}

impl Site {
    fn operands(&self, component: Option<Value>, coordinate: Value) -> Values {
        let required = [self.texture, self.sampler, coordinate].map(Some);
        [component].into_iter().chain(required).chain([self.layer, self.reference]).flatten().collect()
    }

    fn size(&self, b: &mut Builder) -> Value {
        let size = dimensions(b, self.texture, 2, None);
        b.convert(size, Scalar::F32)
    }

    fn gather(&self, b: &mut Builder, component: Option<Value>, mut offset: Option<Value>) -> Value {
        let mut coordinate = self.coordinate;
        // A gather reads the first level alone, so any offset is a known step of the coordinate.
        if let Some(offset) = offset.take_if(|offset| !is_small_offset(b, *offset)) {
            let step = [b.convert(offset, Scalar::F32), self.size(b)];
            let step = b.apply(Op::FDiv, &step);
            coordinate = b.apply(Op::FAdd, &[coordinate, step]);
        }
        let mut operands = self.operands(component, coordinate);
        operands.extend(offset);
        let name = if self.reference.is_some() { "textureGatherCompare" } else { "textureGather" };
        b.intrinsic(Op::Intrinsic, name, self.ty, &operands)
    }

    /// The nearest texel of the first level. Only gathering applies a sampler's address modes to integers.
    fn nearest(self, b: &mut Builder, offset: Option<Value>) -> Value {
        // At the texel's far corner, it is the first of the four: a gather's last component.
        let size = self.size(b);
        let texel = b.apply(Op::FMul, &[self.coordinate, size]);
        let texel = b.apply(Op::Floor, &[texel]);
        let corner = b.apply_number(Op::FAdd, texel, 1.0);
        let site = Self { coordinate: b.apply(Op::FDiv, &[corner, size]), ..self };
        b.construct_with(self.ty, |b, component| {
            let component = b.i32(component as i32);
            let texels = site.gather(b, Some(component), offset);
            b.extract(texels, 3)
        })
    }
}
