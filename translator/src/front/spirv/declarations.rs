//! Types, constants and module-scope variables.

use rspirv::spirv::{FPEncoding, Op as Core, StorageClass};
use smallvec::SmallVec;

use super::annotations::Notes;
use super::words::Encoded;
use super::{Meaning, Reader};
use crate::ir::{
    Array, Dimension, Flags, Image, ImageFormat, Immediate, Length, MatrixLayout, Member, Op, Qualifiers, Scalar,
    Space, Struct, Type, TypeKind, Value, Values,
};
use crate::limits::Limit;
use crate::{Deferred, Result};

impl<'a> Reader<'a> {
    /// Reads any instruction outside a function.
    #[inline(always)]
    pub(super) fn declaration(&mut self, instruction: Encoded<'a>) -> Result<()> {
        use Core as C;
        let operands = instruction.operands;
        self.first_new = self.b.value_count();
        match instruction.opcode {
            C::DecorateId
            | C::DecorateString
            | C::MemberDecorateString
            | C::DecorationGroup
            | C::GroupDecorate
            | C::GroupMemberDecorate
            | C::ExecutionMode
            | C::ExecutionModeId => self.annotation(instruction),
            C::TypeVoid
            | C::TypeBool
            | C::TypeInt
            | C::TypeFloat
            | C::TypeVector
            | C::TypeMatrix
            | C::TypeImage
            | C::TypeSampler
            | C::TypeSampledImage
            | C::TypeArray
            | C::TypeRuntimeArray
            | C::TypeStruct
            | C::TypePointer => {
                let (&[id], rest) = self.take(operands)?;
                let ty = self.type_declaration(instruction.opcode, id, rest)?;
                self.define(id, Meaning::Type(ty))
            }
            // A function's parameters say all that its type does.
            C::TypeFunction => self.define(self.first::<1>(operands)?[0], Meaning::Ignored),
            C::Constant
            | C::ConstantTrue
            | C::ConstantFalse
            | C::ConstantComposite
            | C::ConstantNull
            | C::ConstantCompositeReplicateEXT
            | C::SpecConstant
            | C::SpecConstantTrue
            | C::SpecConstantFalse
            | C::SpecConstantComposite
            | C::SpecConstantCompositeReplicateEXT => self.constant(instruction),
            C::SpecConstantOp => {
                let (&[ty, id, opcode], rest) = self.take(operands)?;
                let opcode = self.known(C::from_u32(opcode), "opcode", opcode)?;
                self.computation(opcode, self.ty(ty)?, id, rest)?;
                let value = self.value(id)?;
                if !self.b[value].op.is_constant() {
                    self.b.source.ids[value].get_or_insert(id);
                }
                if self.notes(id)?.is_workgroup_size {
                    self.workgroup_size = Some(value);
                }
                Ok(())
            }
            C::Variable => self.global(operands),
            C::Undef | C::ExtInst | C::ExtInstWithForwardRefsKHR => self.operation(instruction),
            C::EntryPoint => {
                self.entry_points.push(instruction);
                Ok(())
            }
            C::Capability | C::Extension | C::ExtInstImport | C::MemoryModel | C::Source | C::String => {
                self.preamble(instruction)
            }
            C::Nop | C::SourceContinued | C::SourceExtension | C::ModuleProcessed | C::Line | C::NoLine => Ok(()),
            C::TypeForwardPointer => Err(Deferred::BufferDeviceAddresses.into()),
            _ => Err(self.error("a shader cannot have this outside a function")),
        }
    }

    #[inline]
    fn type_declaration(&mut self, opcode: Core, id: u32, operands: &'a [u32]) -> Result<Type> {
        Ok(match opcode {
            Core::TypePointer => {
                let &[class, pointee] = self.first(operands)?;
                let pointee = self.ty(pointee)?;
                if pointee.as_pointer().is_some() {
                    return Err(Deferred::VariablePointers.into());
                }
                let space = self.space(class, pointee)?;
                pointee.pointer(space)
            }
            Core::TypeVoid => Type::VOID,
            Core::TypeBool => Type::BOOL,
            Core::TypeInt => {
                let &[bits, signed] = self.first(operands)?;
                Type::of(self.known(Scalar::integer(bits, signed != 0), "integer width", bits)?)
            }
            Core::TypeFloat => Type::of(self.float(operands)?),
            Core::TypeVector | Core::TypeMatrix => {
                let &[part, count] = self.first(operands)?;
                let part = self.ty(part)?;
                match (opcode, part.scalar(), count) {
                    (Core::TypeVector, Some(scalar), 2..=4) if part.is_scalar() => Type::vector(scalar, count),
                    (Core::TypeMatrix, Some(scalar), 2..=4) if part.is_vector() && scalar.is_float() => {
                        Type::matrix(scalar, count, part.rows())
                    }
                    _ => return Err(self.error("it must have 2 to 4 scalar components, or float vector columns")),
                }
            }
            Core::TypeImage => {
                let image = self.image_type(operands)?;
                self.b.types.image(image)
            }
            Core::TypeSampler => self.b.types.sampler(),
            Core::TypeSampledImage => match self.b.types.kind(self.ty(self.first::<1>(operands)?[0])?) {
                TypeKind::Image(image) => self.b.types.sampled_image(image),
                _ => return Err(self.error("its operand is not an image type")),
            },
            Core::TypeStruct => self.struct_type(id, operands)?,
            _ => self.array_type(opcode, id, operands)?,
        })
    }

    fn float(&self, operands: &'a [u32]) -> Result<Scalar> {
        let (&[bits], encoding) = self.take(operands)?;
        let scalar = match (bits, encoding.first().map(|&word| FPEncoding::from_u32(word))) {
            (16, None) => Some(Scalar::F16),
            (32, None) => Some(Scalar::F32),
            (64, None) => Some(Scalar::F64),
            (16, Some(Some(FPEncoding::BFloat16KHR))) => Some(Scalar::BF16),
            (8, Some(Some(FPEncoding::Float8E4M3EXT))) => Some(Scalar::E4M3),
            (8, Some(Some(FPEncoding::Float8E5M2EXT))) => Some(Scalar::E5M2),
            _ => None,
        };
        self.known(scalar, "a float of width", bits)
    }

    fn space(&self, class: u32, pointee: Type) -> Result<Space> {
        let is_buffer_block = || self.buffer_blocks.binary_search(&self.b.types.innermost(pointee)).is_ok();
        match StorageClass::from_u32(class) {
            Some(StorageClass::Uniform) if is_buffer_block() => Ok(Space::Storage),
            Some(StorageClass::PhysicalStorageBuffer) => Err(Deferred::BufferDeviceAddresses.into()),
            _ => self.known(Space::from_spirv(class), "storage class", class),
        }
    }

    fn image_type(&self, operands: &'a [u32]) -> Result<Image> {
        let &[texel, dimension, depth, arrayed, multisampled, sampled, format] = self.first(operands)?;
        let texel = self.ty(texel)?;
        Ok(Image {
            dimension: self.known(Dimension::from_spirv(dimension), "dimension", dimension)?,
            texel: texel
                .scalar()
                .filter(|_| texel.is_scalar())
                .ok_or_else(|| self.error("its texels are not numbers"))?,
            arrayed: arrayed != 0,
            multisampled: multisampled != 0,
            depth: depth == 1,
            storage: sampled == 2,
            format: self.known(ImageFormat::from_spirv(format), "image format", format)?,
        })
    }

    fn part_type(&self, id: u32) -> Result<Type> {
        let ty = self.ty(id)?;
        if ty.as_pointer().is_some() { Err(Deferred::VariablePointers.into()) } else { Ok(ty) }
    }

    fn array_type(&mut self, opcode: Core, id: u32, operands: &'a [u32]) -> Result<Type> {
        let (&[element], rest) = self.take(operands)?;
        let length = if opcode == Core::TypeArray {
            let &[length] = self.first(rest)?;
            match self.value(length)? {
                value if self.b[value].op.is_constant() => Length::Fixed(self.literal(length)?),
                value => Length::Specialized(value),
            }
        } else {
            Length::Runtime
        };
        let array = Array { element: self.part_type(element)?, length, stride: self.notes(id)?.array_stride };
        let ty = self.b.types.array(array);
        self.b.types.check_limits(ty).map(|()| ty)
    }

    #[inline(never)]
    fn struct_type(&mut self, id: u32, operands: &'a [u32]) -> Result<Type> {
        let mut own = Notes::default();
        let mut notes = SmallVec::<[Notes; 8]>::from_elem(own, operands.len());
        self.each_annotation(id, |reader, annotation| {
            match annotation.member.map(|index| notes.get_mut(index as usize)) {
                None => reader.apply(annotation, &mut own),
                Some(Some(member)) => reader.apply(annotation, member),
                Some(None) => Err(reader.error("the struct has no such member")),
            }
        })?;
        let mut members = Vec::with_capacity(operands.len());
        for (&ty, notes) in operands.iter().zip(&mut notes) {
            let ty = self.part_type(ty)?;
            let matrix = notes.matrix_stride.filter(|_| self.b.types.innermost(ty).is_matrix());
            let matrix = matrix.map(|stride| MatrixLayout { stride, row_major: notes.is_row_major });
            notes
                .decorations
                .qualifiers
                .set(Qualifiers::MEDIUM_PRECISION, notes.flags.contains(Flags::MEDIUM_PRECISION));
            let offset = notes.decorations.offset.take();
            members.push(Member { name: notes.name, ty, offset, matrix, decorations: notes.decorations });
        }
        let is_block = own.is_block || own.is_buffer_block;
        let ty = self.b.types.add_struct(Struct { name: own.name, members, is_block, source_id: Some(id) });
        if own.is_buffer_block {
            self.buffer_blocks.push(ty);
        }
        self.b.types.check_limits(ty).map(|()| ty)
    }

    #[inline]
    fn constant(&mut self, instruction: Encoded<'a>) -> Result<()> {
        use Core as C;
        let (&[ty, id], rest) = self.take(instruction.operands)?;
        let ty = self.ty(ty)?;
        self.require_data(ty)?;
        let value = match (instruction.opcode, rest) {
            (C::ConstantTrue | C::SpecConstantTrue, _) => self.b.bool(true),
            (C::ConstantFalse | C::SpecConstantFalse, _) => self.b.bool(false),
            (C::ConstantNull, _) => self.b.zero(ty),
            (C::Constant | C::SpecConstant, _) => self.scalar_constant(ty, rest)?,
            (C::ConstantComposite | C::SpecConstantComposite, _) => {
                let mut parts = Values::new();
                self.gather(rest, &mut parts)?;
                if self.b.types.part_count(ty) != Some(parts.len() as u32) {
                    return Err(self.error("it does not have one constituent for each part of its type"));
                }
                self.b.construct(ty, &parts)
            }
            _ => self.replicate(ty, rest)?,
        };
        if self.ids.get(id as usize).is_some_and(|entry| entry.annotations != 0) {
            let specializes =
                matches!(instruction.opcode, C::SpecConstant | C::SpecConstantTrue | C::SpecConstantFalse);
            return self.annotated_constant(id, ty, value, specializes);
        }
        self.result(id, ty, value)
    }

    fn annotated_constant(&mut self, id: u32, ty: Type, mut value: Value, specializes: bool) -> Result<()> {
        let notes = self.notes(id)?;
        if let Some(number) = notes.specialization_id.filter(|_| specializes) {
            value = self.b.emit_with(Op::SpecializationConstant, ty, &[value], Immediate::SpecializationId(number));
            self.b.source.ids[value] = Some(id);
        }
        if notes.is_workgroup_size {
            self.workgroup_size = Some(value);
        }
        self.result(id, ty, value)
    }

    /// The constant of a scalar type whose literal is `words`.
    #[inline]
    pub(super) fn scalar_constant(&mut self, ty: Type, words: &[u32]) -> Result<Value> {
        match (words, ty.bits()) {
            (&[bits], ..=32) if ty.is_scalar() && ty != Type::BOOL => Ok(self.b.constant_bits(ty, bits.into())),
            (&[low, high], 64) if ty.is_scalar() => {
                Ok(self.b.constant_bits(ty, u64::from(low) | u64::from(high) << 32))
            }
            _ => Err(self.error("the literal does not fit the type")),
        }
    }

    /// A composite whose parts are all one value.
    pub(super) fn replicate(&mut self, ty: Type, operands: &'a [u32]) -> Result<Value> {
        let part = self.value(self.first::<1>(operands)?[0])?;
        // No instruction of more than 65,535 words can be written back.
        let count = self.b.types.part_count(ty).filter(|&count| count < 65_530);
        let count = count.ok_or_else(|| self.error("its type is not a composite of a known size below 65,530"))?;
        self.replicated += count as usize;
        Limit::Instructions.check(self.replicated)?;
        Ok(self.b.construct(ty, &vec![part; count as usize]))
    }

    #[inline(never)]
    fn global(&mut self, operands: &'a [u32]) -> Result<()> {
        let (&[ty, id, _], rest) = self.take(operands)?;
        let (ty, space) = self.ty(ty)?.as_pointer().ok_or_else(|| self.error("its type is not a pointer"))?;
        let (mut notes, initializer) = (Notes::default(), rest.first().map(|&id| self.value(id)).transpose()?);
        self.take_notes(id, &mut notes)?;
        if notes.is_workgroup_size {
            return Err(self.error("the WorkgroupSize built-in must be a constant"));
        }
        let value = self.b.add_global(ty, space, notes.decorations);
        (self.b[value].name, self.b[value].span) = (notes.name, self.b.span);
        self.b.add_flags(value, notes.flags & Flags::PRECISION);
        if let Some(global) = self.b.global_mut(value) {
            (global.initializer, global.source_id) = (initializer, Some(id));
        }
        self.counter_buffers.extend(notes.counter_buffer.map(|counter| (value, counter)));
        self.define(id, Meaning::Value(value))
    }
}
