//! Image instructions. SPIR-V lets coordinates be too long and texels too short; the IR has them exact.

use rspirv::spirv::{ImageOperands as Mask, Op as Core};

use super::Reader;
use crate::Result;
use crate::ir::{Block, Image, ImageArguments, ImageFlags, Op, Scalar, Type, Value};

impl<'a> Reader<'a> {
    fn image_of(&self, ty: Type) -> Result<Image> {
        self.b.types.as_image(ty).ok_or_else(|| self.error("its operand is not an image"))
    }

    /// The leading components of `value` as `ty`.
    fn coordinate(&mut self, value: Value, ty: Type) -> Result<Value> {
        let own = self.b.type_of(value);
        if own == ty {
            return Ok(value);
        }
        if !own.is_scalar_or_vector() || own.rows() < ty.rows() || own.is_float() != ty.is_float() {
            return Err(self.error(format_args!("its coordinate is not {}", self.b.types.describe(ty))));
        }
        let trimmed = self.b.resize(value, ty.rows());
        Ok(if ty.is_float() { self.b.convert(trimmed, Scalar::F32) } else { self.with_width(trimmed, ty) })
    }

    /// The operations from [`Op::SampledImage`] to [`Op::ImageQuerySamples`].
    pub(super) fn image_query(&mut self, op: Op, ty: Type, values: &mut [Value]) -> Result<Value> {
        let image =
            self.image_of(if op == Op::TexelPointer { self.b.pointee(values[0]) } else { self.b.type_of(values[0]) })?;
        match (op, &mut *values) {
            (Op::TexelPointer, [_, address, sample]) => {
                (*address, *sample) =
                    (self.coordinate(*address, image.address())?, self.with_width(*sample, Type::I32));
            }
            (Op::ImageQueryLod, [_, at]) => *at = self.coordinate(*at, Type::vector(Scalar::F32, image.axes()))?,
            (Op::ImageQuerySizeLod, [_, level]) => *level = self.with_width(*level, Type::I32),
            _ => {}
        }
        if ty.is_integer() {
            let value = self.b.emit(op, ty.with_scalar(Scalar::I32), values);
            return Ok(self.with_width(value, ty));
        }
        let value = self.b.emit(op, ty, values);
        self.inherit_non_uniform(value);
        Ok(value)
    }

    /// A sample, gather, fetch, read or write, given the operands after its result.
    pub(super) fn image_operation(&mut self, opcode: Core, ty: Type, operands: &'a [u32]) -> Result<Value> {
        use Core as C;
        let (op, compares) = match opcode {
            C::ImageFetch | C::ImageSparseFetch => (Op::ImageFetch, false),
            C::ImageRead | C::ImageSparseRead => (Op::ImageRead, false),
            C::ImageWrite => (Op::ImageWrite, false),
            C::ImageGather | C::ImageSparseGather => (Op::ImageGather, false),
            C::ImageDrefGather | C::ImageSparseDrefGather => (Op::ImageGather, true),
            C::ImageSampleDrefImplicitLod
            | C::ImageSampleDrefExplicitLod
            | C::ImageSampleProjDrefImplicitLod
            | C::ImageSampleProjDrefExplicitLod
            | C::ImageSparseSampleDrefImplicitLod
            | C::ImageSparseSampleDrefExplicitLod => (Op::ImageSample, true),
            _ => (Op::ImageSample, false),
        };
        let projects = (C::ImageSampleProjImplicitLod..=C::ImageSampleProjDrefExplicitLod).contains(&opcode);
        let (&[handle, coordinate], mut rest) = self.take(operands)?;
        let (handle, coordinate) = (self.value(handle)?, self.value(coordinate)?);
        let image = self.image_of(self.b.type_of(handle))?;
        let wanted =
            if matches!(op, Op::ImageSample | Op::ImageGather) { image.coordinate(projects) } else { image.address() };
        let mut arguments = ImageArguments::new(handle, self.coordinate(coordinate, wanted)?);
        arguments.flags.set(ImageFlags::PROJECTIVE, projects);
        if compares {
            arguments.reference = self.next_operand(&mut rest, Type::F32)?;
        } else if op == Op::ImageGather {
            arguments.component = self.next_operand(&mut rest, Type::I32)?;
        } else if op == Op::ImageWrite {
            let texel = self.next_operand(&mut rest, Type::of(image.texel))?;
            arguments.texel = texel.map(|texel| self.b.resize(texel, 4));
        }
        self.optional_operands(op, rest, &mut arguments)?;

        let texel = if op == Op::ImageSample && compares { Type::of(image.texel) } else { image.texel_type() };
        let mut read = |ty: Type| {
            let value = self.b.image(op, if op == Op::ImageWrite { Type::VOID } else { texel }, arguments);
            if op == Op::ImageRead { self.b.resize(value, ty.rows()) } else { value }
        };
        if opcode < C::ImageSparseSampleImplicitLod {
            return Ok(read(ty));
        }
        let value = read(texel);
        self.with_residency(op, ty, value, arguments)
    }

    /// The struct of a residency code and a texel that a sparse operation gives.
    fn with_residency(&mut self, op: Op, ty: Type, texel: Value, mut arguments: ImageArguments) -> Result<Value> {
        let [code_member, texel_member] = self.b.types.members(ty) else {
            return Err(self.error("its result is not a struct of two"));
        };
        let (code_type, texel_type) = (code_member.ty, texel_member.ty);
        arguments.flags |= ImageFlags::RESIDENCY;
        let (code, texel) = (self.b.image(op, Type::I32, arguments), self.b.resize(texel, texel_type.rows()));
        let parts = [self.with_width(code, code_type), self.with_sign(texel, texel_type)];
        Ok(self.b.construct(ty, &parts))
    }

    /// Takes one operand, and gives it the components of `like` if it is the same kind of number.
    fn next_operand(&mut self, operands: &mut &'a [u32], like: Type) -> Result<Option<Value>> {
        let (&[id], rest) = self.take(operands)?;
        *operands = rest;
        let value = self.value(id)?;
        Ok(Some(match like.scalar() {
            Some(scalar) if scalar.is_float() && self.b.type_of(value).is_float() => self.b.convert(value, scalar),
            _ => self.with_width(value, like),
        }))
    }

    fn optional_operands(&mut self, op: Op, operands: &'a [u32], arguments: &mut ImageArguments) -> Result<()> {
        let Some((&word, mut rest)) = operands.split_first() else { return Ok(()) };
        // The flags are declared, and so listed, in the order of their operands.
        for bit in self.known(Mask::from_bits(word), "image operand", word)? {
            let rest = &mut rest;
            match bit {
                Mask::BIAS => arguments.bias = self.next_operand(rest, Type::F32)?,
                Mask::LOD => {
                    arguments.lod = self.next_operand(rest, if op == Op::ImageFetch { Type::I32 } else { Type::F32 })?
                }
                Mask::GRAD => {
                    arguments.gradient_x = self.next_operand(rest, Type::F32)?;
                    arguments.gradient_y = self.next_operand(rest, Type::F32)?;
                }
                Mask::CONST_OFFSET | Mask::OFFSET => arguments.offset = self.next_operand(rest, Type::I32)?,
                Mask::CONST_OFFSETS | Mask::OFFSETS => {
                    arguments.offsets =
                        self.next_operand(rest, Type::VOID)?.map(|offsets| self.signed_offsets(offsets));
                }
                Mask::SAMPLE => arguments.sample = self.next_operand(rest, Type::I32)?,
                Mask::MIN_LOD => arguments.minimum_lod = self.next_operand(rest, Type::F32)?,
                Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE => {
                    let (&[scope], after) = self.take(rest)?;
                    (arguments.access.coherence, *rest) = (Some(self.scope(scope)?), after);
                }
                Mask::NON_PRIVATE_TEXEL => arguments.access.non_private = true,
                Mask::VOLATILE_TEXEL => arguments.access.volatile = true,
                Mask::NONTEMPORAL => arguments.access.nontemporal = true,
                Mask::SIGN_EXTEND => arguments.flags |= ImageFlags::SIGN_EXTEND,
                Mask::ZERO_EXTEND => arguments.flags |= ImageFlags::ZERO_EXTEND,
                _ => {}
            }
        }
        Ok(())
    }

    /// A gather's four offsets as `i32`s.
    fn signed_offsets(&mut self, offsets: Value) -> Value {
        let (own, element) = (self.b.type_of(offsets), Type::vector(Scalar::I32, 2));
        if self.b.types.part_count(own) != Some(4) || self.b.types.part(own, 0) == Some(element) {
            return offsets;
        }
        let (ty, block) = (self.b.types.fixed_array(element, 4), self.b.block);
        self.b.at(if self.b.is_module_scope(offsets) { Block::MODULE } else { block }, None, |b| {
            b.construct_with(ty, |b, index| {
                let offset = b.extract(offsets, index);
                b.convert(offset, Scalar::I32)
            })
        })
    }
}
