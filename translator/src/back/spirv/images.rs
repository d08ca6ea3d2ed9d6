//! Image instructions.

use rspirv::spirv::{Capability, ImageOperands as Mask, Op as Core};

use super::{Id, Words, Writer};
use crate::ir::{Dimension, ImageArguments, ImageFlags, ImageFormat, Op, SpirvVersion, Type, Value};

impl Writer<'_> {
    /// Writes an [`Op::SampledImage`] for one use.
    pub(super) fn combine(&mut self, value: Value) -> Id {
        let (ty, operands) = (self.ty(self.module.type_of(value)), self.ids(self.module.operands(value)));
        let id = self.compute(Core::SampledImage, ty, &operands);
        self.annotate(id, value);
        id
    }

    pub(super) fn image_operation(&mut self, value: Value) {
        let (module, op) = (self.module, self.module[value].op);
        let Some(mut arguments) = module.image_arguments(value) else { return };
        let Some(image) = module.types.as_image(module.type_of(arguments.image)) else { return };
        if image.format == ImageFormat::Unknown && image.dimension != Dimension::Subpass {
            self.needs.add_if(op == Op::ImageRead, Capability::StorageImageReadWithoutFormat);
            self.needs.add_if(op == Op::ImageWrite, Capability::StorageImageWriteWithoutFormat);
        }
        let required = arguments.texel.or(arguments.reference).or(arguments.component);
        let mut words = self.ids(&[arguments.image, arguments.coordinate]);
        words.extend(required.map(|operand| self.id(operand)));
        self.optional_operands(op, &mut arguments, &mut words);
        let opcode = opcode(op, &arguments);
        if arguments.flags.contains(ImageFlags::RESIDENCY) {
            self.needs.add(Capability::SparseResidency);
            let compares = op == Op::ImageSample && arguments.reference.is_some();
            let texel = if compares { Type::of(image.texel) } else { image.texel_type() };
            self.define_member(value, opcode, [Type::I32, texel], &words, 0);
        } else {
            self.define(value, opcode, &words);
        }
    }

    fn optional_operands(&mut self, op: Op, arguments: &mut ImageArguments, words: &mut Words) {
        let module = self.module;
        let is_variable = |offset: Option<Value>| offset.is_some_and(|offset| !module.is_module_scope(offset));
        let has_variable_offset = is_variable(arguments.offset);
        self.needs.add_if(has_variable_offset || arguments.offsets.is_some(), Capability::ImageGatherExtended);
        self.needs.add_if(arguments.minimum_lod.is_some(), Capability::MinLod);
        // In the order of their bits.
        let values = [
            (Mask::BIAS, arguments.bias),
            (Mask::LOD, arguments.lod),
            (Mask::GRAD, arguments.gradient_x),
            (Mask::GRAD, arguments.gradient_y),
            (if has_variable_offset { Mask::OFFSET } else { Mask::CONST_OFFSET }, arguments.offset),
            (Mask::CONST_OFFSETS, arguments.offsets.take_if(|&mut offsets| module.is_module_scope(offsets))),
            (Mask::SAMPLE, arguments.sample),
            (Mask::MIN_LOD, arguments.minimum_lod),
        ];
        let (mut mask, mut operands, access) = (Mask::empty(), Words::new(), arguments.access);
        for (bit, value) in values.into_iter().filter_map(|(bit, value)| Some((bit, value?))) {
            mask |= bit;
            operands.push(self.id(value));
        }
        if let Some(scope) = access.coherence {
            mask |= if op == Op::ImageWrite { Mask::MAKE_TEXEL_AVAILABLE } else { Mask::MAKE_TEXEL_VISIBLE };
            operands.push(self.scope(scope));
        }
        mask.set(Mask::NON_PRIVATE_TEXEL, access.non_private);
        mask.set(Mask::VOLATILE_TEXEL, access.volatile);
        mask.set(Mask::SIGN_EXTEND, arguments.flags.contains(ImageFlags::SIGN_EXTEND));
        mask.set(Mask::ZERO_EXTEND, arguments.flags.contains(ImageFlags::ZERO_EXTEND));
        mask.set(Mask::NONTEMPORAL, access.nontemporal && self.version >= SpirvVersion::V1_6);
        mask.set(Mask::OFFSETS, arguments.offsets.is_some());
        operands.extend(arguments.offsets.map(|offsets| self.id(offsets)));
        if mask.intersects(Mask::SIGN_EXTEND | Mask::ZERO_EXTEND) {
            self.needs.at_least(SpirvVersion::V1_4);
        }
        if !mask.is_empty() {
            words.push(mask.bits());
            words.extend(operands);
        }
    }
}

fn opcode(op: Op, arguments: &ImageArguments) -> Core {
    use Core as C;
    let (compares, is_sparse) = (arguments.reference.is_some(), arguments.flags.contains(ImageFlags::RESIDENCY));
    let [plain, sparse] = match op {
        Op::ImageFetch => [C::ImageFetch, C::ImageSparseFetch],
        Op::ImageRead => [C::ImageRead, C::ImageSparseRead],
        Op::ImageWrite => [C::ImageWrite; 2],
        Op::ImageGather if compares => [C::ImageDrefGather, C::ImageSparseDrefGather],
        Op::ImageGather => [C::ImageGather, C::ImageSparseGather],
        _ => match (arguments.flags.contains(ImageFlags::PROJECTIVE), compares, arguments.has_implicit_lod()) {
            (false, false, true) => [C::ImageSampleImplicitLod, C::ImageSparseSampleImplicitLod],
            (false, false, false) => [C::ImageSampleExplicitLod, C::ImageSparseSampleExplicitLod],
            (false, true, true) => [C::ImageSampleDrefImplicitLod, C::ImageSparseSampleDrefImplicitLod],
            (false, true, false) => [C::ImageSampleDrefExplicitLod, C::ImageSparseSampleDrefExplicitLod],
            (true, false, true) => [C::ImageSampleProjImplicitLod, C::ImageSparseSampleProjImplicitLod],
            (true, false, false) => [C::ImageSampleProjExplicitLod, C::ImageSparseSampleProjExplicitLod],
            (true, true, true) => [C::ImageSampleProjDrefImplicitLod, C::ImageSparseSampleProjDrefImplicitLod],
            (true, true, false) => [C::ImageSampleProjDrefExplicitLod, C::ImageSparseSampleProjDrefExplicitLod],
        },
    };
    if is_sparse { sparse } else { plain }
}
