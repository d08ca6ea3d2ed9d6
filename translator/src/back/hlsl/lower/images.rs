//! Turns image operations into the methods of texture objects.
//!
//! A combined image sampler stays as the texture, and gains a sampler. A sampler's type says whether it compares, so one
//! that is used both ways becomes two.

use super::Lowered;
use crate::ir::{
    Builder, Dimension, Edit, Flags, Image, ImageArguments, ImageFlags, Module, Op, Scalar, Space, Type, TypeKind,
    Value, Values,
};
use crate::passes::image_operands::split_coordinate;
use crate::{Feature, Result};

/// The variable behind an image or a sampler, and its index if it is an array.
#[derive(Clone, Copy)]
pub struct Handle {
    pub variable: Value,
    index: Option<Value>,
    flags: Flags,
}

impl Handle {
    pub fn of(module: &Module, mut value: Value, is_sampler: bool) -> Option<Self> {
        let mut flags = Flags::empty();
        while matches!(module[value].op, Op::SampledImage | Op::Image | Op::Load) {
            flags |= module[value].flags;
            value = module.operands(value)[usize::from(is_sampler && module[value].op == Op::SampledImage)];
        }
        let (variable, indices) = module.path(value);
        let index = indices.first().copied();
        flags |= module[value].flags | index.map_or(Flags::empty(), |index| module[index].flags);
        (module[variable].op == Op::Global && indices.len() < 2).then_some(Self { variable, index, flags })
    }

    pub fn pointer(self, b: &mut Builder) -> Value {
        let Some(index) = self.index else { return self.variable };
        let pointer = b.access(self.variable, &[index]);
        b.add_flags(pointer, self.flags & Flags::NON_UNIFORM);
        pointer
    }
}

impl Lowered<'_> {
    pub(super) fn handle(&self, module: &Module, value: Value, is_sampler: bool) -> Result<Handle> {
        Handle::of(module, value, is_sampler).map_or_else(|| self.model.refuse("an array of images as a value"), Ok)
    }

    /// The sampler variable that stands for `source`, which is a sampler or holds one.
    pub(super) fn sampler_of(&mut self, module: &mut Module, source: Value, compares: bool) -> Value {
        let samplers = self.notes(module, source).samplers;
        if let Some(sampler) = samplers[usize::from(compares)] {
            return sampler;
        }
        let whole = module.pointee(source);
        let is_alone = module.types.kind(module.types.innermost(whole)) == TypeKind::Sampler;
        let mut sampler = source;
        if !is_alone || samplers != [None; 2] {
            let decorations = module.global(source).map(|global| global.decorations).unwrap_or_default();
            let ty = module.types.sampler();
            let ty = module.types.with_innermost(whole, ty);
            sampler = module.add_global(ty, Space::UniformConstant, decorations);
            module.set_name(sampler, &["_", module.name_of(source), "_sampler"].concat());
            self.notes_mut(module, sampler).source = Some(source);
        }
        self.notes_mut(module, sampler).is_comparison = compares;
        self.notes_mut(module, source).samplers[usize::from(compares)] = Some(sampler);
        sampler
    }

    fn sampler(&mut self, b: &mut Builder, image: Value, compares: bool) -> Result<Value> {
        let handle = self.handle(b, image, true)?;
        Ok(Handle { variable: self.sampler_of(b, handle.variable, compares), ..handle }.pointer(b))
    }

    pub(super) fn image_operation(&mut self, b: &mut Builder, value: Value) -> Result<Edit> {
        let (op, ty, first) = (b[value].op, b.type_of(value), b.operands(value)[0]);
        // What uses these looks through them.
        let Some(image) =
            b.types.as_image(b.type_of(first)).filter(|_| op > Op::TexelPointer || op.has_image_arguments())
        else {
            return Ok(Edit::Keep);
        };
        if self.model.is_legacy() {
            return self.legacy_sample(b, value, image).map(Edit::Replace);
        }
        let handle = self.handle(b, first, false)?;
        let texture = handle.pointer(b);
        let Some(given) = b.image_arguments(value) else {
            return self.query(b, value, image, texture).map(Edit::Replace);
        };
        let extension = if image.texel.is_signed() { ImageFlags::ZERO_EXTEND } else { ImageFlags::SIGN_EXTEND };
        if given.flags.contains(extension) {
            return self.model.refuse("texels extended against their image's signedness");
        }
        self.notes_mut(b, handle.variable).is_coherent |= given.access.volatile || given.access.coherence.is_some();
        let status = given.flags.contains(ImageFlags::RESIDENCY).then(|| b.local(Type::U32));
        if status.is_some() || given.minimum_lod.is_some() {
            self.options.beyond_glslang("sparse residency or a minimum level of detail")?;
        }
        let texel = if status.is_none() {
            ty
        } else if op == Op::ImageSample && given.reference.is_some() {
            Type::F32
        } else {
            image.texel_type()
        };
        let call = Call { texture, image, ty: texel, status };
        let result = match op {
            Op::ImageSample | Op::ImageGather => self.filter(b, op, call, given)?,
            _ => self.transfer(b, op, call, given)?,
        };
        Ok(Edit::Replace(status.map_or(result, |status| {
            let status = b.load(status);
            b.bitcast(status, ty)
        })))
    }

    fn filter(&mut self, b: &mut Builder, op: Op, call: Call, mut given: ImageArguments) -> Result<Value> {
        let (model, image, compares) = (self.model, call.image, given.reference.is_some());
        let since = |number, feature| model.require(number, Feature::Other(feature));
        let mut operands = Values::from_slice(&[call.texture, self.sampler(b, given.image, compares)?]);
        operands.push(project(b, image, &mut given));
        operands.extend(given.reference);
        if op == Op::ImageGather {
            let name = match given.component.map(|component| b.as_index(component)) {
                None => ".GatherCmp",
                Some(Some(0)) if model.number() < 50 => ".Gather",
                Some(Some(index @ 0..4)) => {
                    [".GatherRed", ".GatherGreen", ".GatherBlue", ".GatherAlpha"][index as usize]
                }
                Some(_) => return model.refuse("gathering a component that is not a constant"),
            };
            since(if name == ".Gather" { 41 } else { 50 }, "this gather")?;
            // Without an offset, glslang takes the reference for a bias too.
            if compares && self.options.for_glslang() && given.offset.is_none() {
                if image.dimension == Dimension::Cube {
                    self.options.beyond_glslang("gathering comparisons from a cube")?;
                }
                given.offset = Some(b.zero(Type::vector(Scalar::I32, 2)));
            }
            let Some(offsets) = given.offsets else {
                return Ok(call.write(b, Op::Intrinsic, name, operands, given.offset, &[]));
            };
            // HLSL's form with four offsets takes a different corner at each.
            return Ok(b.construct_with(call.ty, |b, index| {
                let offset = b.extract(offsets, index);
                let texels = call.write(b, Op::Intrinsic, name, operands.clone(), Some(offset), &[]);
                b.extract(texels, 3)
            }));
        }
        if !image.texel.is_float() && !self.options.for_glslang() {
            since(67, "sampling an integer image")?;
        }
        if given.offset.is_some_and(|offset| !b.is_module_scope(offset)) {
            since(67, "a sampling offset that is not a constant")?;
        }
        let is_zero = |value: Option<Value>| value.is_some_and(|value| b.as_splat_bits(value) == Some(0));
        let is_base_level = is_zero(given.lod) || is_zero(given.gradient_x) && is_zero(given.gradient_y);
        let (name, oldest) = match (compares, given.bias, given.lod, given.gradient_x) {
            (true, ..) if is_base_level && given.minimum_lod.is_none() => {
                return Ok(call.write(b, Op::Intrinsic, ".SampleCmpLevelZero", operands, given.offset, &[]));
            }
            (true, Some(_), ..) => (".SampleCmpBias", 68),
            (true, _, Some(_), _) => (".SampleCmpLevel", 67),
            (true, .., Some(_)) => (".SampleCmpGrad", 68),
            (true, ..) => (".SampleCmp", 40),
            (_, Some(_), ..) => (".SampleBias", 40),
            (_, _, Some(_), _) => (".SampleLevel", 40),
            (.., Some(_)) => (".SampleGrad", 40),
            _ => (".Sample", 40),
        };
        since(oldest, "a depth comparison with a bias, a gradient or a level other than 0")?;
        operands.extend([given.bias, given.lod, given.gradient_x, given.gradient_y].into_iter().flatten());
        let clamp =
            given.minimum_lod.or_else(|| call.status.filter(|_| given.lod.is_none()).map(|_| b.zero(Type::F32)));
        if clamp.is_some() {
            since(50, "a minimum level of detail")?;
        }
        let op = if given.has_implicit_lod() { Op::ConvergentIntrinsic } else { Op::Intrinsic };
        Ok(call.write(b, op, name, operands, given.offset, clamp.as_slice()))
    }

    /// A fetch, a read or a write.
    fn transfer(&mut self, b: &mut Builder, op: Op, call: Call, given: ImageArguments) -> Result<Value> {
        let Call { texture, image, .. } = call;
        let mut coordinate = given.coordinate;
        if image.dimension == Dimension::Subpass {
            if self.options.for_vulkan() {
                let operands: Values = [texture].into_iter().chain(given.sample).collect();
                return Ok(b.intrinsic(Op::ReadingIntrinsic, ".SubpassLoad", call.ty, &operands));
            }
            let position = self.fragment_position(b);
            let pixel = b.resize(position, 2);
            coordinate = b.convert(pixel, Scalar::I32);
        } else if let Some(offset) = given.offset {
            let offset = b.resize(offset, b.type_of(coordinate).rows());
            coordinate = b.apply(Op::IAdd, &[coordinate, offset]);
        }
        if !image.storage || image.dimension == Dimension::Subpass {
            let mut operands = Values::from_slice(&[texture, coordinate]);
            operands.extend(given.sample);
            if image.dimension == Dimension::Buffer {
                operands.extend(call.status);
                return Ok(b.intrinsic(call.effect(Op::Intrinsic), ".Load", call.ty, &operands));
            } else if !image.multisampled {
                let (ty, level) = (b.type_of(coordinate), given.lod.unwrap_or_else(|| b.i32(0)));
                operands[1] = b.construct(ty.with_rows(ty.rows() + 1), &[coordinate, level]);
            }
            return Ok(call.write(b, Op::Intrinsic, ".Load", operands, None, &[]));
        }
        if image.multisampled {
            self.model.require(67, Feature::Other("multisampled storage images"))?;
        }
        let stored = call.image.texel_type().with_rows(image.format.components().unwrap_or(4));
        let (texture, address) = (subscriptable(b, texture, given.sample), b.convert(coordinate, Scalar::U32));
        if let Some(texel) = given.texel.filter(|_| op == Op::ImageWrite) {
            let texel = b.resize(texel, stored.rows());
            return Ok(b.intrinsic(Op::WritingIntrinsic, "[]", Type::VOID, &[texture, address, texel]));
        } else if let Some(status) = call.status {
            return Ok(b.intrinsic(Op::WritingIntrinsic, ".Load", stored, &[texture, coordinate, status]));
        }
        let texel = b.intrinsic(Op::ReadingIntrinsic, "[]", stored, &[texture, address]);
        let missing = [0.0, 0.0, 0.0, 1.0].into_iter().skip(stored.rows() as usize);
        let parts: Values =
            [texel].into_iter().chain(missing.map(|number| b.constant(stored.component(), number))).collect();
        Ok(b.construct(call.ty, &parts))
    }

    /// What an [`Op::TexelPointer`] points to, as the first argument of an atomic function.
    pub(super) fn texel_place(&mut self, b: &mut Builder, pointer: Value) -> Result<Value> {
        let [image, coordinate, sample] = b.arguments(pointer);
        let is_multisampled = b.types.as_image(b.pointee(image)).is_some_and(|image| image.multisampled);
        if is_multisampled {
            self.model.require(67, Feature::Other("multisampled storage images"))?;
        }
        let texture = self.handle(b, image, false)?.pointer(b);
        let operands =
            [subscriptable(b, texture, is_multisampled.then_some(sample)), b.convert(coordinate, Scalar::U32)];
        Ok(b.intrinsic(Op::Intrinsic, "[]", b.type_of(pointer), &operands))
    }

    fn query(&mut self, b: &mut Builder, value: Value, image: Image, texture: Value) -> Result<Value> {
        let (op, ty, second) = (b[value].op, b.type_of(value), b.operands(value).get(1).copied());
        if let (Op::ImageQueryLod, Some(coordinate)) = (op, second) {
            self.model.require(41, Feature::Operation(op))?;
            let sampler = self.sampler(b, b.operands(value)[0], false)?;
            let operands = [texture, sampler, b.resize(coordinate, image.axes())];
            let levels = [".CalculateLevelOfDetail", ".CalculateLevelOfDetailUnclamped"]
                .map(|name| b.intrinsic(Op::ConvergentIntrinsic, name, Type::F32, &operands));
            return Ok(b.construct(ty, &levels));
        }
        // The method's last result is the count of levels or of samples, where the texture has one.
        let has_faces = image.storage && image.dimension == Dimension::Cube;
        let has_levels = !image.storage && !image.multisampled && image.dimension != Dimension::Buffer;
        let axes = if has_faces { 3 } else { image.size().rows() };
        let count = axes + u32::from(has_levels || image.multisampled);
        let size = b.local(Type::vector(Scalar::U32, count));
        b.set_name(size, "size");
        let level = has_levels.then(|| second.map_or(b.u32(0), |level| b.convert(level, Scalar::U32)));
        let mut operands: Values = [texture].into_iter().chain(level).collect();
        operands.extend((0..count).map(|index| if count == 1 { size } else { b.access_part(size, index) }));
        b.intrinsic(Op::WritingIntrinsic, ".GetDimensions", Type::VOID, &operands);
        let mut size = b.load(size);
        if has_faces && image.arrayed {
            let divisors =
                b.construct_with(Type::vector(Scalar::U32, 3), |b, axis| b.u32(if axis == 2 { 6 } else { 1 }));
            size = b.apply(Op::UDiv, &[size, divisors]);
        }
        let result = match op {
            Op::ImageQueryLevels | Op::ImageQuerySamples => b.extract(size, count - 1),
            _ => b.resize(size, ty.rows()),
        };
        Ok(b.convert(result, Scalar::I32))
    }
}

/// The texture, or one sample of each of its texels.
fn subscriptable(b: &mut Builder, texture: Value, sample: Option<Value>) -> Value {
    let Some(sample) = sample else { return texture };
    let (ty, sample) = (b.type_of(texture), b.convert(sample, Scalar::U32));
    let samples = b.intrinsic(Op::Intrinsic, ".sample", ty, &[texture]);
    b.intrinsic(Op::Intrinsic, "[]", ty, &[samples, sample])
}

/// The coordinate, with a projection done to it and to the reference.
pub fn project(b: &mut Builder, image: Image, given: &mut ImageArguments) -> Value {
    if !given.flags.contains(ImageFlags::PROJECTIVE) {
        return given.coordinate;
    }
    split_coordinate(b, image, given, false).0
}

/// What the methods that read a texture share.
#[derive(Clone, Copy)]
struct Call {
    texture: Value,
    image: Image,
    ty: Type,
    /// The variable that receives the residency.
    status: Option<Value>,
}

impl Call {
    fn effect(self, own: Op) -> Op {
        if self.status.is_some() { Op::WritingIntrinsic } else { own }
    }

    /// An offset comes before the optional arguments, and a cube has none.
    fn write(
        self,
        b: &mut Builder,
        op: Op,
        name: &str,
        mut operands: Values,
        offset: Option<Value>,
        last: &[Value],
    ) -> Value {
        let needs_offset = (self.status.is_some() || !last.is_empty()) && self.image.dimension != Dimension::Cube;
        operands.extend(offset.or_else(|| needs_offset.then(|| b.zero(Type::vector(Scalar::I32, self.image.axes())))));
        operands.extend(last.iter().copied().chain(self.status));
        b.intrinsic(self.effect(op), name, self.ty, &operands)
    }
}
