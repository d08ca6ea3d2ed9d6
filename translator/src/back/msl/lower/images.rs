//! Turns image operations into the member functions of Metal's textures.
//!
//! Those take layers and faces apart from coordinates, and have no projection. A depth texture gives one component.

use super::atomics::{compare_exchange, verb};
use super::library::object;
use super::textures::Texture;
use super::{Lowering, inexpressible, other};
use crate::back::msl::{Access, Version};
use crate::ir::{
    Builder, BuiltIn, Dimension, Edit, ImageArguments, ImageFlags, Module, Op, OpSet, Scalar, Space, Table, Type,
    Value, Values,
};
use crate::passes::atomic_signedness::by_exchange;
use crate::passes::built_ins::load_built_in;
use crate::passes::image_operands::{IMAGE_OPS, is_handle, is_small_offset, split_coordinate};
use crate::passes::image_uses::{ImageUse, image_uses};
use crate::{Feature, Result};

const VEC2: Type = Type::vector(Scalar::F32, 2);

impl Lowering<'_> {
    pub(super) fn images(&mut self, module: &mut Module) -> Result<()> {
        if !module.uses_any(&IMAGE_OPS) && !module.globals().any(|global| is_handle(module, global.value)) {
            return Ok(());
        }
        let is_on_texel = |b: &Builder, value| b.space(b.operands(value)[0]) == Some(Space::Image);
        let uses = image_uses(module);
        if self.options.version.is_some_and(|version| version < Version::V3_1) {
            module.rewrite_ops(&const { OpSet::of(&[Op::TexelPointer]) }, |b, value| {
                let [pointer, coordinate] = b.arguments(value);
                let texture = self.texture(b, pointer, &uses)?;
                Ok(self.linear_texel(b, texture, coordinate)?.map_or(Edit::Keep, Edit::Replace))
            })?;
        } else if module.uses(Op::TexelPointer) {
            module.rewrite_ops(&const { OpSet::range(Op::AtomicSMin, Op::AtomicUMax) }, |b, value| {
                let ([pointer, operand], (op, order)) = (b.arguments(value), (b[value].op, b[value].immediate));
                let old = is_on_texel(b, value).then(|| by_exchange(b, op, pointer, operand, order));
                Ok(old.flatten().map_or(Edit::Keep, Edit::Replace))
            })?;
        }
        module.rewrite(|b, value| {
            let op = b[value].op;
            let result = match op {
                _ if op.has_image_arguments() => self.access_image(b, value, &uses)?,
                Op::ImageQueryLod => self.level_of_detail(b, value, &uses)?,
                Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                    let texture = self.texture(b, b.operands(value)[0], &uses)?;
                    let result = query(b, op, texture, b.operands(value).get(1).copied());
                    b.convert(result, Scalar::I32)
                }
                Op::TexelsResident => b.convert(b.operands(value)[0], Scalar::Bool),
                Op::SampledImage | Op::Image | Op::TexelPointer => return Ok(Edit::Remove),
                Op::Load | Op::Access | Op::Extract if is_handle(b, value) => return Ok(Edit::Remove),
                _ if op.is_atomic() && is_on_texel(b, value) => self.texel_atomic(b, value, &uses)?,
                _ => return Ok(Edit::Keep),
            };
            Ok(Edit::Replace(result))
        })
    }

    fn access_image(&mut self, b: &mut Builder, value: Value, uses: &Table<Value, ImageUse>) -> Result<Value> {
        let (op, ty) = (b[value].op, b.type_of(value));
        let Some(given) = b.image_arguments(value) else { return other("this image operation") };
        let texture = self.texture(b, given.image, uses)?;
        let extension =
            if texture.source.texel.is_signed() { ImageFlags::ZERO_EXTEND } else { ImageFlags::SIGN_EXTEND };
        if given.flags.contains(extension) {
            return other("texels extended against their image's signedness");
        } else if given.flags.contains(ImageFlags::RESIDENCY) {
            self.require([Version::V2_3, Version::V2_2], Feature::Other("sparse residency"))?;
        }
        if matches!(op, Op::ImageSample | Op::ImageGather) {
            return self.filter(b, op, ty, texture, given);
        }
        let mut operands = address(b, texture, given.coordinate, given.offset);
        let level = given.lod.filter(|&level| !b.is_zero(level) && texture.declared.dimension != Dimension::D1);
        operands.extend(given.sample.or(level).map(|number| b.convert(number, Scalar::U32)));
        if let Some(texel) = given.texel {
            operands.insert(1, texel);
            return Ok(b.intrinsic(Op::WritingIntrinsic, ".write", ty, &operands));
        }
        // A thread sees its own writes to a texture only after a fence.
        if texture.access == Access::ReadWrite {
            b.intrinsic(Op::WritingIntrinsic, ".fence", Type::VOID, &[texture.pointer]);
        }
        let op = if op == Op::ImageRead { Op::ReadingIntrinsic } else { Op::Intrinsic };
        Ok(read(b, op, ".read", ty, texture, given.flags, &operands))
    }

    fn filter(
        &mut self,
        b: &mut Builder,
        op: Op,
        ty: Type,
        texture: Texture,
        mut given: ImageArguments,
    ) -> Result<Value> {
        let (compares, is_row) = (given.reference.is_some(), texture.declared.dimension == Dimension::D1);
        let sampler = self.sampler(b, given.image, compares)?;
        let (mut coordinate, layer) = split_coordinate(b, texture.source, &mut given, !is_row);
        let layer = layer.map(|layer| clamped_layer(b, texture, layer));
        let operands = |coordinate| -> Values {
            [texture.pointer, sampler, coordinate].into_iter().chain(layer).chain(given.reference).collect()
        };
        let gather = |b: &mut Builder, mut offset: Option<Value>| {
            let far = offset.take_if(|offset| !is_small_offset(b, *offset));
            let mut operands = operands(far.map_or(coordinate, |offset| shifted(b, texture, coordinate, offset)));
            let component = given.component.and_then(|component| b.as_index(component)).filter(|&index| index != 0);
            let component = component.filter(|_| !texture.declared.depth);
            let takes_offset = texture.declared.dimension != Dimension::Cube;
            operands.extend(
                offset.or_else(|| component.filter(|_| takes_offset).map(|_| b.zero(VEC2.with_scalar(Scalar::I32)))),
            );
            let names = ["component::x", "component::y", "component::z", "component::w"];
            operands.extend(component.map(|index| object(b, names[index as usize % 4], &[])));
            read(
                b,
                Op::Intrinsic,
                if compares { ".gather_compare" } else { ".gather" },
                ty,
                texture,
                given.flags,
                &operands,
            )
        };
        match (op, given.offsets) {
            (Op::ImageGather, None) => return Ok(gather(b, given.offset)),
            (Op::ImageGather, Some(offsets)) => {
                let parts = [0, 1, 2, 3].map(|index| {
                    let offset = b.extract(offsets, index);
                    let texels = gather(b, Some(offset));
                    b.extract(texels, 3)
                });
                let all_resident = |b: &mut Builder| {
                    parts[1..].iter().fold(parts[0], |all, &one| b.apply(Op::BitwiseAnd, &[all, one]))
                };
                return Ok(if ty.is_scalar() { all_resident(b) } else { b.construct(ty, &parts) });
            }
            _ => {}
        }
        let mut options = Values::new();
        if is_row {
            coordinate = given.offset.map_or(coordinate, |offset| shifted(b, texture, coordinate, offset));
        } else {
            self.level_options(b, texture, &given, &mut options)?;
            if given.offset.is_some_and(|offset| !is_small_offset(b, offset)) {
                return other("a sampling offset that is not a constant from -8 to 7");
            }
            options.extend(given.offset);
        }
        let mut operands = operands(coordinate);
        operands.extend(options);
        let op = if given.has_implicit_lod() { Op::ConvergentIntrinsic } else { Op::Intrinsic };
        Ok(read(b, op, if compares { ".sample_compare" } else { ".sample" }, ty, texture, given.flags, &operands))
    }

    fn level_options(
        &mut self,
        b: &mut Builder,
        texture: Texture,
        given: &ImageArguments,
        options: &mut Values,
    ) -> Result<()> {
        let is_zero = |value: Option<Value>| value.is_some_and(|value| b.as_splat_bits(value) == Some(0));
        let is_base_level = is_zero(given.lod) || is_zero(given.gradient_x) && is_zero(given.gradient_y);
        let gradient = match texture.declared.dimension {
            Dimension::D3 => "gradient3d",
            Dimension::Cube => "gradientcube",
            _ => "gradient2d",
        };
        let compares = given.reference.is_some();
        options.extend(match (given.bias, given.lod, given.gradient_x.zip(given.gradient_y)) {
            _ if compares && is_base_level && given.minimum_lod.is_none() => {
                let zero = b.zero(Type::F32);
                options.push(object(b, "level", &[zero]));
                return Ok(());
            }
            (Some(bias), ..) => Some(object(b, "bias", &[bias])),
            (_, Some(level), _) => Some(object(b, "level", &[level])),
            (.., Some((x, y))) => Some(object(b, gradient, &[x, y])),
            _ => None,
        });
        if compares && !options.is_empty() {
            let feature = Feature::Other("a depth comparison with a bias, a gradient or a level other than 0");
            self.require([Version::V2_3, Version::V1_2], feature)?;
        }
        if let Some(least) = given.minimum_lod {
            self.require([Version::V2_2; 2], Feature::Other("a minimum level of detail"))?;
            options.push(object(b, "min_lod_clamp", &[least]));
        }
        Ok(())
    }

    fn level_of_detail(&mut self, b: &mut Builder, value: Value, uses: &Table<Value, ImageUse>) -> Result<Value> {
        self.require([Version::V2_2, Version::V2_3], Feature::Operation(Op::ImageQueryLod))?;
        let [handle, coordinate] = b.arguments(value);
        let (texture, sampler) = (self.texture(b, handle, uses)?, self.sampler(b, handle, false)?);
        let operands = [texture.pointer, sampler, b.resize(coordinate, texture.declared.axes())];
        let names = [".calculate_clamped_lod", ".calculate_unclamped_lod"];
        let levels = names.map(|name| b.intrinsic(Op::ConvergentIntrinsic, name, Type::F32, &operands));
        Ok(b.construct(VEC2, &levels))
    }

    fn texel_atomic(&mut self, b: &mut Builder, value: Value, uses: &Table<Value, ImageUse>) -> Result<Value> {
        let (op, given) = (b[value].op, Values::from_slice(b.operands(value)));
        let [pointer, coordinate] = b.arguments(given[0]);
        let texture = self.texture(b, pointer, uses)?;
        if !matches!(texture.source.texel, Scalar::I32 | Scalar::U32) {
            return Err(inexpressible(Feature::Other("atomic operations on images of floats")));
        } else if texture.source.dimension == Dimension::Cube {
            self.require([Version::V4_0; 2], Feature::Other("atomic operations on cube images"))?;
        }
        self.require([Version::V3_1; 2], Feature::Other("atomic operations on this image"))?;
        let mut operands = address(b, texture, coordinate, None);
        let texels: Values = given[1..].iter().map(|&number| b.splat(number, 4)).collect();
        let name = [".atomic_", verb(op)].concat();
        Ok(match (op, &texels[..]) {
            (Op::AtomicCompareExchange, &[new, expected]) => compare_exchange(b, expected, |b, found| {
                operands.extend([found, new]);
                b.intrinsic(Op::WritingIntrinsic, ".atomic_compare_exchange_weak", Type::BOOL, &operands)
            }),
            (Op::AtomicStore, &[texel]) => {
                operands.insert(1, texel);
                b.intrinsic(Op::WritingIntrinsic, &name, Type::VOID, &operands)
            }
            _ => {
                operands.extend(texels);
                let old = b.intrinsic(Op::WritingIntrinsic, &name, texture.source.texel_type(), &operands);
                b.extract(old, 0)
            }
        })
    }
}

/// Calls a function that reads a texture, or asks its sparse form whether the texels are resident.
fn read(
    b: &mut Builder,
    op: Op,
    name: &str,
    ty: Type,
    texture: Texture,
    flags: ImageFlags,
    operands: &[Value],
) -> Value {
    if flags.contains(ImageFlags::RESIDENCY) {
        let color = object(b, &[".sparse_", &name[1..]].concat(), operands);
        let is_resident = b.intrinsic(op, ".resident", Type::BOOL, &[color]);
        return b.convert(is_resident, Scalar::I32);
    } else if !texture.declared.depth || ty.is_scalar() || name.starts_with(".gather") {
        return b.intrinsic(op, name, ty, operands);
    }
    let (depth, zero, one) =
        (b.intrinsic(op, name, Type::F32, operands), b.zero(Type::F32), b.constant(Type::F32, 1.0));
    b.construct(ty, &[depth, zero, zero, one])
}

fn count(b: &mut Builder, name: &str, texture: Texture, level: Option<Value>) -> Value {
    let operands: Values = [texture.pointer].into_iter().chain(level).collect();
    b.intrinsic(Op::Intrinsic, name, Type::U32, &operands)
}

fn extents(b: &mut Builder, texture: Texture, axes: u32, level: Option<Value>) -> Values {
    [".get_width", ".get_height", ".get_depth"][..axes as usize]
        .iter()
        .map(|name| count(b, name, texture, level))
        .collect()
}

fn query(b: &mut Builder, op: Op, texture: Texture, level: Option<Value>) -> Value {
    let (source, is_row) = (texture.source, texture.declared.dimension == Dimension::D1);
    let level = level.filter(|&level| !b.is_zero(level) && !is_row).map(|level| b.convert(level, Scalar::U32));
    match op {
        Op::ImageQueryLevels if is_row => b.u32(1),
        Op::ImageQueryLevels => count(b, ".get_num_mip_levels", texture, None),
        Op::ImageQuerySamples => count(b, ".get_num_samples", texture, None),
        _ if source.dimension == Dimension::Buffer && texture.declared.dimension == Dimension::D2 => {
            let factors = extents(b, texture, 2, None);
            b.apply(Op::IMul, &factors)
        }
        _ => {
            let mut parts = extents(b, texture, source.size().rows() - u32::from(source.arrayed), level);
            parts.extend(source.arrayed.then(|| count(b, ".get_array_size", texture, None)));
            b.construct(source.size().unsigned(), &parts)
        }
    }
}

/// Vulkan rounds a layer and clamps it to those that there are.
fn clamped_layer(b: &mut Builder, texture: Texture, layer: Value) -> Value {
    let rounded = b.apply(Op::RoundEven, &[layer]);
    let raised = b.apply_number(Op::FMax, rounded, 0.0);
    let layers = count(b, ".get_array_size", texture, None);
    let last = b.apply_number(Op::ISub, layers, 1.0);
    let operands = [raised, b.convert(last, Scalar::F32)];
    let clamped = b.apply(Op::FMin, &operands);
    b.convert(clamped, Scalar::U32)
}

/// A coordinate moved by whole texels, for an operation that reads the first level alone.
fn shifted(b: &mut Builder, texture: Texture, coordinate: Value, offset: Value) -> Value {
    let ty = b.type_of(offset);
    let extents = extents(b, texture, ty.rows(), None);
    let size = b.construct(ty.unsigned(), &extents);
    let step = [offset, size].map(|integers| b.convert(integers, Scalar::F32));
    let step = b.apply(Op::FDiv, &step);
    b.apply(Op::FAdd, &[coordinate, step])
}

/// The texture, the texel's coordinate, and its face and its layer if it has them.
fn address(b: &mut Builder, texture: Texture, coordinate: Value, offset: Option<Value>) -> Values {
    let source = texture.source;
    let axes = if source.dimension == Dimension::Cube { 2 } else { source.axes() };
    let mut position = b.resize(coordinate, axes);
    if source.dimension == Dimension::Subpass {
        // Vulkan requires an input attachment's coordinate to be zero.
        let fragment = load_built_in(b, BuiltIn::FragCoord, VEC2.with_rows(4));
        position = b.resize(fragment, 2);
    }
    position = b.convert(position, Scalar::U32);
    if let Some(offset) = offset {
        let offset = b.convert(offset, Scalar::U32);
        position = b.apply(Op::IAdd, &[position, offset]);
    }
    position = match (source.dimension, texture.declared.dimension) {
        (Dimension::D1, Dimension::D2) => b.resize(position, 2),
        (Dimension::Buffer, Dimension::D2) => {
            let width = count(b, ".get_width", texture, None);
            let parts = [Op::UMod, Op::UDiv].map(|op| b.apply(op, &[position, width]));
            b.construct(Type::vector(Scalar::U32, 2), &parts)
        }
        _ => position,
    };
    let mut operands = Values::from_slice(&[texture.pointer, position]);
    if b.type_of(coordinate).rows() > axes {
        let layer = b.extract(coordinate, axes);
        let layer = b.convert(layer, Scalar::U32);
        if source.dimension == Dimension::Cube && source.arrayed {
            operands.extend([Op::UMod, Op::UDiv].map(|op| b.apply_number(op, layer, 6.0)));
        } else {
            operands.push(layer);
        }
    }
    operands
}
