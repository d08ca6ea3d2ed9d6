//! Turns image operations into calls of GLSL's functions, whose names spell out their optional arguments.

use super::{Lowered, inexpressible};
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::gates;
use crate::ir::{
    Builder, BuiltIn, Dimension, Image, ImageArguments, ImageFlags, Op, Scalar, Stage, Type, TypeKind, Value, Values,
};
use crate::passes::built_ins::load_built_in;
use crate::{Feature, Result};

impl Lowered<'_> {
    /// The operations from [`Op::ImageQuerySize`] to [`Op::ImageQuerySamples`].
    pub(super) fn image_query(&mut self, b: &mut Builder, value: Value) -> Result<Value> {
        let (op, mut operands) = (b[value].op, Values::from_slice(b.operands(value)));
        operands[0] = self.handle(b, operands[0], None)?;
        let is_storage = self.note_samplerless(b, operands[0]).is_some_and(|image| image.storage);
        let (name, gate) = match op {
            Op::ImageQueryLod if !self.needs.dialect.has(&gates::QUERY_LOD) => ("textureQueryLOD", &gates::QUERY_LOD),
            Op::ImageQueryLod => ("textureQueryLod", &gates::QUERY_LOD),
            Op::ImageQueryLevels => ("textureQueryLevels", &gates::QUERY_LEVELS),
            Op::ImageQuerySamples if is_storage => ("imageSamples", &gates::QUERY_SAMPLES),
            Op::ImageQuerySamples => ("textureSamples", &gates::QUERY_SAMPLES),
            _ if is_storage => ("imageSize", &gates::IMAGE_SIZE),
            _ => ("textureSize", &gates::TEXELS),
        };
        self.needs.feature(gate);
        let effect = if op == Op::ImageQueryLod { Op::ConvergentIntrinsic } else { Op::Intrinsic };
        Ok(b.intrinsic(effect, name, b.type_of(value), &operands))
    }

    fn note_samplerless(&mut self, b: &Builder, handle: Value) -> Option<Image> {
        let TypeKind::Image(image) = b.types.kind(b.type_of(handle)) else { return None };
        self.needs.require((!image.storage).then_some(EXT_samplerless_texture_functions));
        Some(image)
    }

    pub(super) fn image_operation(
        &mut self,
        b: &mut Builder,
        value: Value,
        arguments: ImageArguments,
    ) -> Result<Value> {
        let (op, ty) = (b[value].op, b.type_of(value));
        let Some(image) = b.types.as_image(b.type_of(arguments.image)) else { return Ok(value) };
        let contrary = if image.texel.is_signed() { ImageFlags::ZERO_EXTEND } else { ImageFlags::SIGN_EXTEND };
        if arguments.flags.contains(contrary) {
            return Err(inexpressible(Feature::Other("texels extended against their image's signedness")));
        }
        let handle = self.handle(b, arguments.image, Some(arguments.reference.is_some()))?;
        self.note_samplerless(b, handle);
        self.note_access(b.root(handle), arguments.access);
        let is_subpass = image.dimension == Dimension::Subpass;
        if image.storage {
            let notes = &mut self.notes[b.root(handle)];
            *if op == Op::ImageRead { &mut notes.is_read } else { &mut notes.is_written } = true;
        }

        let mut call = Call { name: String::with_capacity(32), operands: Values::from_slice(&[handle]), last: None };
        let mut effect = match op {
            // In OpenGL the attachment is a texture.
            Op::ImageRead if is_subpass && !self.needs.dialect.is_vulkan => {
                let position = load_built_in(b, BuiltIn::FragCoord, Type::vector(Scalar::F32, 4));
                let position = b.resize(position, 2);
                let coordinate = b.convert(position, Scalar::I32);
                self.fetch(b, &mut call, image, &ImageArguments { coordinate, ..arguments })
            }
            Op::ImageRead if is_subpass => {
                call.name.push_str("subpassLoad");
                call.operands.extend(arguments.sample);
                Op::Intrinsic
            }
            Op::ImageRead | Op::ImageWrite => {
                call.name.push_str(if op == Op::ImageRead { "imageLoad" } else { "imageStore" });
                call.operands
                    .extend([Some(arguments.coordinate), arguments.sample, arguments.texel].into_iter().flatten());
                if op == Op::ImageRead { Op::ReadingIntrinsic } else { Op::WritingIntrinsic }
            }
            Op::ImageFetch => self.fetch(b, &mut call, image, &arguments),
            Op::ImageGather => {
                let is_variable = arguments.offset.is_some_and(|offset| !b.is_module_scope(offset));
                let effect = call.gather(b, &arguments)?;
                self.needs.feature(&gates::GATHER);
                self.needs.feature_if(
                    call.last.or(arguments.reference).is_some() || image.dimension == Dimension::Rectangle,
                    &gates::GATHER_OPTIONS,
                );
                self.needs.feature_if(is_variable || arguments.offsets.is_some(), &gates::GATHER_OFFSETS);
                effect
            }
            _ => self.sample(b, &mut call, image, arguments)?,
        };
        let (is_sparse, is_clamped) =
            (arguments.flags.contains(ImageFlags::RESIDENCY), arguments.minimum_lod.is_some());
        if is_sparse {
            call.name[..1].make_ascii_uppercase();
            call.name.insert_str(0, "sparse");
            let compares = op == Op::ImageSample && arguments.reference.is_some();
            call.operands.push(b.local(if compares { Type::of(image.texel) } else { image.texel_type() }));
            self.needs.require(ARB_sparse_texture2);
            effect = Op::WritingIntrinsic;
        }
        self.needs.require(is_clamped.then_some(ARB_sparse_texture_clamp));
        call.name.push_str(if is_sparse || is_clamped { "ARB" } else { "" });
        call.operands.extend(call.last);
        if self.needs.dialect.is_legacy() && op == Op::ImageSample {
            return Ok(self.legacy_sample(b, &call, effect, image, &arguments));
        }
        Ok(b.intrinsic(effect, &call.name, ty, &call.operands))
    }

    /// Before GLSL 1.30 the name also says the texture's shape, and a comparison on the desktop gives a vector.
    fn legacy_sample(
        &mut self,
        b: &mut Builder,
        call: &Call,
        effect: Op,
        image: Image,
        arguments: &ImageArguments,
    ) -> Value {
        let (is_es, compares) = (self.needs.dialect.is_es, arguments.reference.is_some());
        let is_extended = arguments.gradient_x.is_some() || (arguments.lod.is_some() && self.stage == Stage::Fragment);
        // glslang wants the desktop's extension in a vertex shader too.
        self.needs.feature_if(is_extended || (arguments.lod.is_some() && !is_es), &gates::TEXTURE_LOD);
        let lacks_function = compares
            && (image.dimension == Dimension::Cube || ((is_es || image.arrayed) && !arguments.has_implicit_lod()));
        self.needs.feature_if(arguments.offset.or(arguments.minimum_lod).is_some() || lacks_function, &gates::TEXELS);
        let shape = match image.dimension {
            Dimension::D1 => "1D",
            Dimension::D3 => "3D",
            Dimension::Cube => "Cube",
            Dimension::Rectangle => "2DRect",
            _ => "2D",
        };
        let suffix = match is_es {
            true if is_extended || compares => "EXT",
            false if arguments.gradient_x.is_some() => "ARB",
            _ => "",
        };
        let (kind, layers) = (if compares { "shadow" } else { "texture" }, if image.arrayed { "Array" } else { "" });
        let name = [kind, shape, layers, call.name.trim_start_matches("texture"), suffix].concat();
        let texel =
            b.intrinsic(effect, &name, if compares && is_es { Type::F32 } else { image.texel_type() }, &call.operands);
        // The vector that an OpenGL author's own call gave depends on the texture's GL_DEPTH_TEXTURE_MODE.
        if let Some((sample, vector)) = b.before.and_then(|sample| Some((sample, b.next(sample)?)))
            && (compares && !is_es && b.source.is_opengl && !b.source.is_es && b[vector].op == Op::Construct)
            && matches!(*b.operands(vector), [x, y, z, _] if [x, y, z] == [sample; 3])
        {
            b.set_operands(vector, &[texel]);
        }
        if compares { b.extract(texel, 0) } else { texel }
    }

    fn offset(&mut self, b: &Builder, call: &mut Call, offset: Option<Value>) {
        self.needs.require(offset.filter(|&offset| !b.is_module_scope(offset)).and(Some(EXT_texture_offset_non_const)));
        call.add("Offset", offset);
    }

    fn fetch(&mut self, b: &mut Builder, call: &mut Call, image: Image, arguments: &ImageArguments) -> Op {
        self.needs.feature(&gates::TEXELS);
        call.add("texelFetch", Some(arguments.coordinate));
        let has_levels = !matches!(image.dimension, Dimension::Buffer | Dimension::Rectangle);
        call.operands.extend(arguments.sample.or(has_levels.then(|| arguments.lod.unwrap_or_else(|| b.i32(0)))));
        match arguments.offset {
            Some(offset) if image.multisampled || !b.is_module_scope(offset) => {
                let offset = b.resize(offset, image.address().rows());
                call.operands[1] = b.apply(Op::IAdd, &[arguments.coordinate, offset]);
            }
            offset => self.offset(b, call, offset),
        }
        Op::Intrinsic
    }

    fn sample(&mut self, b: &mut Builder, call: &mut Call, image: Image, mut arguments: ImageArguments) -> Result<Op> {
        let mut projects = arguments.flags.contains(ImageFlags::PROJECTIVE);
        if projects && arguments.minimum_lod.is_some() {
            let (divisor, rest) =
                (b.extract(arguments.coordinate, image.axes()), b.resize(arguments.coordinate, image.axes()));
            let divisors = b.splat(divisor, image.axes());
            arguments.coordinate = b.apply(Op::FDiv, &[rest, divisors]);
            arguments.reference = arguments.reference.map(|reference| b.apply(Op::FDiv, &[reference, divisor]));
            projects = false;
        }
        call.name.push_str(if projects { "textureProj" } else { "texture" });
        match arguments.reference {
            None => call.operands.push(arguments.coordinate),
            Some(reference) => {
                call.operands.extend(with_reference(b, arguments.coordinate, reference, projects));
                let (is_cube, is_layered) = (image.dimension == Dimension::Cube, image.arrayed && image.axes() > 1);
                if is_cube && image.arrayed && arguments.gradient_x.is_some() {
                    return Err(inexpressible(Feature::Other("a depth comparison in a cube array with gradients")));
                }
                let is_extended =
                    (arguments.lod.is_some() && (is_cube || is_layered)) || (arguments.bias.is_some() && is_layered);
                self.needs.require(is_extended.then_some(EXT_texture_shadow_lod));
            }
        }
        // A rectangle has one level.
        call.add("Lod", arguments.lod.filter(|_| image.dimension != Dimension::Rectangle));
        call.add("Grad", arguments.gradient_x);
        call.operands.extend(arguments.gradient_y);
        self.offset(b, call, arguments.offset);
        call.add("Clamp", arguments.minimum_lod);
        call.last = arguments.bias;
        Ok(if arguments.has_implicit_lod() { Op::ConvergentIntrinsic } else { Op::Intrinsic })
    }
}

/// The reference is the coordinate's third or fourth component, before a divisor, or else an argument of its own.
fn with_reference(b: &mut Builder, coordinate: Value, reference: Value, projects: bool) -> Values {
    let size = b.type_of(coordinate).rows() - u32::from(projects);
    if size == 4 {
        return Values::from_slice(&[coordinate, reference]);
    }
    let mut parts = Values::from_slice(&[b.resize(coordinate, size)]);
    parts.extend((size == 1).then(|| b.zero(Type::F32)));
    parts.push(reference);
    parts.extend(projects.then(|| b.extract(coordinate, size)));
    let ty = Type::F32.with_rows(size.max(2) + 1 + u32::from(projects));
    Values::from_slice(&[b.construct(ty, &parts)])
}

struct Call {
    name: String,
    operands: Values,
    /// The optional argument that comes after a sparse function's texel.
    last: Option<Value>,
}

impl Call {
    fn add(&mut self, word: &str, operand: Option<Value>) {
        if let Some(operand) = operand {
            self.name.push_str(word);
            self.operands.push(operand);
        }
    }

    fn gather(&mut self, b: &Builder, arguments: &ImageArguments) -> Result<Op> {
        if arguments.offsets.is_some_and(|offsets| !b.is_module_scope(offsets)) {
            return Err(inexpressible(Feature::Other("a gather with four offsets that are not constant")));
        }
        self.add("textureGather", Some(arguments.coordinate));
        self.operands.extend(arguments.reference);
        self.add("Offset", arguments.offset);
        self.add("Offsets", arguments.offsets);
        self.last = arguments.component.filter(|&component| b.as_bits(component) != Some(0));
        Ok(Op::Intrinsic)
    }
}
