//! Types, constants and specialization constants.

use rspirv::spirv::{Capability, Decoration, FPEncoding, Op as Core, StorageClass};

use super::{Id, Words, Writer, inexpressible};
use crate::ir::{
    Encoding, Image, Immediate, Length, Op, Qualifiers, Scalar, Scope, Space, SpirvVersion, Struct, Type, TypeKind,
    Value,
};
use crate::{Feature, Result};

impl Writer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        match self.types[ty] {
            0 => self.declare_type(ty),
            id => id,
        }
    }

    /// Writes a declaration that starts with its own ID.
    fn declare(&mut self, opcode: Core, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.declarations.add_two(opcode, &[id], operands);
        id
    }

    /// Writes a declaration that starts with a type and its own ID.
    pub(super) fn declare_typed(&mut self, opcode: Core, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.declarations.add_two(opcode, &[ty, id], operands);
        id
    }

    /// A type that is not one of the module's.
    pub(super) fn other_type(&mut self, opcode: Core, operands: &[u32]) -> Id {
        let key = (opcode, Words::from_slice(operands));
        self.other_types.get(&key).copied().unwrap_or_else(|| {
            let id = self.declare(opcode, operands);
            self.other_types.insert(key, id);
            id
        })
    }

    pub(super) fn storage_class(&self, space: Space) -> u32 {
        if space == Space::Storage && self.buffer_blocks.is_some() {
            StorageClass::Uniform as u32
        } else {
            space.to_spirv()
        }
    }

    fn declare_type(&mut self, ty: Type) -> Id {
        let types = &self.module.types;
        let id = match types.kind(ty) {
            TypeKind::Void => self.declare(Core::TypeVoid, &[]),
            TypeKind::Numeric => self.numeric_type(ty),
            TypeKind::Pointer(pointee, space) => {
                return self.pointers.get(&ty).copied().unwrap_or_else(|| {
                    let pointee = self.ty(pointee);
                    let id = self.declare(Core::TypePointer, &[self.storage_class(space), pointee]);
                    self.pointers.insert(ty, id);
                    id
                });
            }
            TypeKind::Array(array) => {
                let element = self.ty(array.element);
                let length = match array.length {
                    Length::Fixed(length) => Some(self.literal(length)),
                    Length::Specialized(length) => Some(self.id(length)),
                    Length::Runtime => None,
                };
                let id = match length {
                    Some(length) => self.declare(Core::TypeArray, &[element, length]),
                    None => self.declare(Core::TypeRuntimeArray, &[element]),
                };
                self.decorate_number((id, None), Decoration::ArrayStride, array.stride);
                id
            }
            TypeKind::Struct(_) => types.as_struct(ty).map_or(0, |definition| self.struct_type(ty, definition)),
            TypeKind::Image(image) => self.image_type(image),
            TypeKind::Sampler => self.declare(Core::TypeSampler, &[]),
            TypeKind::SampledImage(image) => {
                let image = self.image_type(image);
                self.declare(Core::TypeSampledImage, &[image])
            }
        };
        self.types[ty] = id;
        id
    }

    fn numeric_type(&mut self, ty: Type) -> Id {
        if !ty.is_scalar() {
            let (opcode, part, count) = if ty.is_matrix() {
                (Core::TypeMatrix, ty.column(), ty.columns())
            } else {
                (Core::TypeVector, ty.component(), ty.rows())
            };
            let part = self.ty(part);
            return self.declare(opcode, &[part, count]);
        }
        let scalar = ty.scalar().unwrap_or(Scalar::Bool);
        self.needs.scalar(scalar);
        match scalar {
            Scalar::Bool => self.declare(Core::TypeBool, &[]),
            Scalar::BF16 => self.declare(Core::TypeFloat, &[16, FPEncoding::BFloat16KHR as u32]),
            Scalar::E4M3 => self.declare(Core::TypeFloat, &[8, FPEncoding::Float8E4M3EXT as u32]),
            Scalar::E5M2 => self.declare(Core::TypeFloat, &[8, FPEncoding::Float8E5M2EXT as u32]),
            _ if scalar.is_float() => self.declare(Core::TypeFloat, &[scalar.bits()]),
            _ => self.declare(Core::TypeInt, &[scalar.bits(), scalar.is_signed().into()]),
        }
    }

    fn image_type(&mut self, image: Image) -> Id {
        if let Some(&(_, id)) = self.images.iter().find(|known| known.0 == image) {
            return id;
        }
        self.needs.image(image);
        let operands = [
            self.ty(Type::of(image.texel)),
            image.dimension.to_spirv(),
            image.depth.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            1 + u32::from(image.storage),
            image.format.to_spirv(),
        ];
        let id = self.declare(Core::TypeImage, &operands);
        self.images.push((image, id));
        id
    }

    fn struct_type(&mut self, ty: Type, definition: &Struct) -> Id {
        let module = self.module;
        let members: Words = definition.members.iter().map(|member| self.ty(member.ty)).collect();
        let id = self.declare(Core::TypeStruct, &members);
        self.name(id, definition.name);
        if definition.is_block {
            let is_old = self.buffer_blocks.as_ref().is_some_and(|is_storage| is_storage[ty]);
            self.decorate((id, None), if is_old { Decoration::BufferBlock } else { Decoration::Block }, &[]);
        }
        for (member, index) in definition.members.iter().zip(0..) {
            let target = (id, Some(index));
            if let Some(name) = member.name {
                self.names.with_string(Core::MemberName, &[id, index], &module.names[name], &[]);
            }
            self.decorate_number(target, Decoration::Offset, member.offset);
            if let Some(matrix) = member.matrix {
                self.decorate(target, if matrix.row_major { Decoration::RowMajor } else { Decoration::ColMajor }, &[]);
                self.decorate(target, Decoration::MatrixStride, &[matrix.stride]);
            }
            if member.decorations.qualifiers.intersects(Qualifiers::MEDIUM_PRECISION | Qualifiers::LOW_PRECISION) {
                self.decorate(target, Decoration::RelaxedPrecision, &[]);
            }
            self.decorations(target, &member.decorations);
        }
        id
    }

    /// A `u32` constant.
    pub(super) fn literal(&mut self, number: u32) -> Id {
        if let Some(&(_, id)) = self.literals.iter().take(32).find(|known| known.0 == number) {
            return id;
        }
        let ty = self.ty(Type::U32);
        let id = self.declare_typed(Core::Constant, ty, &[number]);
        self.literals.push((number, id));
        id
    }

    /// The ID of a value. Only a constant can be without one.
    #[inline]
    pub(super) fn id(&mut self, value: Value) -> Id {
        match self.values[value] {
            0 => self.declare_constant(value),
            id => id,
        }
    }

    #[inline]
    pub(super) fn ids(&mut self, values: &[Value]) -> Words {
        let mut words = Words::new();
        for &value in values {
            words.push(self.id(value));
        }
        words
    }

    /// The words of a scalar constant. A narrow signed integer is sign-extended.
    pub(super) fn literal_words(&self, value: Value) -> Words {
        let scalar = self.module.type_of(value).scalar().unwrap_or(Scalar::U32);
        let bits = self.module.as_bits(value).unwrap_or(0);
        let bits = if scalar.is_signed() { scalar.sign_extend(bits) as u64 } else { bits };
        Words::from_slice(&[bits as u32, (bits >> 32) as u32][..scalar.bits().div_ceil(32) as usize])
    }

    fn declare_constant(&mut self, value: Value) -> Id {
        let (module, ty) = (self.module, self.module.type_of(value));
        let (opcode, operands) = match (module[value].op, module.as_bits(value)) {
            (Op::SampledImage, _) => return self.combine(value),
            (_, Some(0)) if ty == Type::BOOL => (Core::ConstantFalse, Words::new()),
            (_, Some(_)) if ty == Type::BOOL => (Core::ConstantTrue, Words::new()),
            (_, Some(_)) => (Core::Constant, self.literal_words(value)),
            (Op::ConstantComposite, _) => (Core::ConstantComposite, self.ids(module.operands(value))),
            (Op::Null, _) => (Core::ConstantNull, Words::new()),
            _ => (Core::Undef, Words::new()),
        };
        self.values[value] = if ty == Type::U32 && opcode == Core::Constant {
            self.literal(operands[0])
        } else {
            self.declare_value(opcode, ty, &operands)
        };
        self.values[value]
    }

    fn declare_value(&mut self, opcode: Core, ty: Type, operands: &[u32]) -> Id {
        let type_id = self.ty(ty);
        self.needs.arithmetic(self.module.types.scalars(ty));
        self.declare_typed(opcode, type_id, operands)
    }

    pub(super) fn null(&mut self, ty: Type) -> Id {
        self.declare_value(Core::ConstantNull, ty, &[])
    }

    /// The same bits as an integer of the other signedness. A specialization constant cannot be an `OpBitcast`.
    pub(super) fn specialized_cast(&mut self, id: Id, ty: Type) -> Id {
        let zero = self.null(ty);
        self.declare_value(Core::SpecConstantOp, ty, &[Core::IAdd as u32, id, zero])
    }

    /// Writes a specialization constant or an expression of some.
    pub(super) fn specialization(&mut self, value: Value) -> Result<()> {
        let (module, instruction) = (self.module, &self.module[value]);
        let (operands, ty) = (module.operands(value), instruction.ty);
        let id = match (instruction.op, instruction.immediate) {
            (_, Immediate::SpecializationId(number)) => {
                let id = match module.as_bits(operands[0]) {
                    Some(0) if ty == Type::BOOL => self.declare_value(Core::SpecConstantFalse, ty, &[]),
                    _ if ty == Type::BOOL => self.declare_value(Core::SpecConstantTrue, ty, &[]),
                    _ => self.declare_value(Core::SpecConstant, ty, &self.literal_words(operands[0])),
                };
                self.decorate((id, None), Decoration::SpecId, &[number]);
                id
            }
            (Op::CopyLogical, _) if module.type_of(operands[0]) == ty => {
                self.values[value] = self.id(operands[0]);
                return Ok(());
            }
            (Op::Bitcast, _) if ty.is_integer() && module.type_of(operands[0]).unsigned() == ty.unsigned() => {
                let source = self.id(operands[0]);
                self.specialized_cast(source, ty)
            }
            (Op::Construct, _) if module.types.part_count(ty) == Some(operands.len() as u32) => {
                let parts = self.ids(operands);
                self.declare_value(Core::SpecConstantComposite, ty, &parts)
            }
            (op, _) if op.can_specialize() => {
                if op == Op::UConvert {
                    self.needs.at_least(SpirvVersion::V1_4);
                }
                let (opcode, mut words) = match op.encoding() {
                    Encoding::Core(opcode) => (opcode, self.ids(operands)),
                    _ => self.composite_operation(value),
                };
                words.insert(0, opcode as u32);
                self.declare_value(Core::SpecConstantOp, ty, &words)
            }
            (op, _) => return Err(inexpressible(Feature::SpecializedOperation(op))),
        };
        self.values[value] = id;
        self.name(id, instruction.name);
        Ok(())
    }

    /// Notes that a scope is used, and gives its constant.
    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        let is_device = scope == Scope::Device && self.module.vulkan_memory_model;
        self.needs.add_if(is_device, Capability::VulkanMemoryModelDeviceScope);
        self.literal(scope.to_spirv())
    }
}
