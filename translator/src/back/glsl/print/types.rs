//! Types, and the declarations of structs.

use super::Printer;
use crate::Feature;
use crate::back::glsl::extensions::Extension::{self, *};
use crate::back::glsl::lower::is_shadow;
use crate::back::text::{Expressions, Identifier, Precedence, Reach};
use crate::ir::{Dimension, Image, Length, Scalar, ScalarSet, Type, TypeKind, Value};

/// A scalar's name, and what its vectors, matrices and images start with.
const fn spelling(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Bool => ("bool", "b"),
        Scalar::I8 => ("int8_t", "i8"),
        Scalar::U8 => ("uint8_t", "u8"),
        Scalar::I16 => ("int16_t", "i16"),
        Scalar::U16 => ("uint16_t", "u16"),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        Scalar::I64 => ("int64_t", "i64"),
        Scalar::U64 => ("uint64_t", "u64"),
        Scalar::F16 => ("float16_t", "f16"),
        Scalar::F32 => ("float", ""),
        Scalar::F64 => ("double", "d"),
        Scalar::BF16 => ("bfloat16_t", "bf16"),
        Scalar::E4M3 => ("floate4m3_t", "fe4m3"),
        Scalar::E5M2 => ("floate5m2_t", "fe5m2"),
    }
}

/// The extension that has a scalar.
pub(super) const fn extension(scalar: Scalar) -> Option<Extension> {
    Some(match scalar {
        Scalar::I8 | Scalar::U8 => EXT_shader_explicit_arithmetic_types_int8,
        Scalar::I16 | Scalar::U16 => EXT_shader_explicit_arithmetic_types_int16,
        Scalar::I64 | Scalar::U64 => EXT_shader_explicit_arithmetic_types_int64,
        Scalar::F16 => EXT_shader_explicit_arithmetic_types_float16,
        Scalar::BF16 => EXT_bfloat16,
        Scalar::E4M3 => EXT_float_e4m3,
        Scalar::E5M2 => EXT_float_e5m2,
        _ => return None,
    })
}

/// What an empty struct or block holds, because GLSL has none.
pub(super) const PLACEHOLDER: &str = "int placeholder;";

impl Printer<'_> {
    /// Writes a type, what `name` writes, and any array lengths.
    #[inline]
    pub(super) fn declaration(&mut self, ty: Type, name: impl FnOnce(&mut Self)) {
        self.element_type(ty);
        self.push(" ");
        name(self);
        self.lengths(ty);
    }

    /// Writes a type as a constructor or a result has it.
    #[inline]
    pub(super) fn whole_type(&mut self, ty: Type) {
        self.element_type(ty);
        self.lengths(ty);
    }

    #[inline]
    pub(super) fn lengths(&mut self, mut ty: Type) {
        while let Some(array) = self.module.types.as_array(ty) {
            self.push("[");
            match array.length {
                Length::Fixed(length) => self.integer(length),
                Length::Specialized(length) => {
                    if self.variable_constants[length] {
                        self.refuse(Feature::Other(
                            "an array whose length is this expression of specialization constants",
                        ));
                    }
                    self.index(length);
                }
                Length::Runtime => {}
            }
            self.push("]");
            ty = array.element;
        }
    }

    /// Writes an integer of any width as an `int` or a `uint`.
    #[inline]
    pub(super) fn index(&mut self, index: Value) {
        match self.module.type_of(index) {
            ty if ty.bits() == 32 => self.operand(index, Precedence::Any),
            ty => self.call(if ty.is_signed() { "int" } else { "uint" }, &[index]),
        }
    }

    /// Writes the type inside all levels of array.
    #[inline]
    pub(super) fn element_type(&mut self, ty: Type) {
        let Some(scalar) = ty.scalar() else { return self.other_type(self.module.types.innermost(ty)) };
        let ((name, prefix), digit) = (spelling(scalar), |count: u32| char::from(b'0' + (count & 7) as u8));
        self.scalars |= ScalarSet::in_numeric(ty);
        if ty.is_scalar() {
            return self.push(name);
        }
        self.push(prefix);
        self.push(if ty.is_matrix() { "mat" } else { "vec" });
        if ty.is_matrix() && ty.columns() != ty.rows() {
            self.out.extend([digit(ty.columns()), 'x']);
        }
        self.out.push(digit(ty.rows()));
    }

    fn other_type(&mut self, ty: Type) {
        match self.module.types.kind(ty) {
            TypeKind::Numeric => self.element_type(ty),
            TypeKind::Struct(_) => {
                let name = self.structs[ty].unwrap_or_else(|| self.declare_struct(ty));
                self.identifier(name);
            }
            TypeKind::Image(image) => self.image_type(image, if image.storage { "image" } else { "texture" }),
            TypeKind::SampledImage(image) => {
                self.image_type(image, "sampler");
                self.push(if is_shadow(image) { "Shadow" } else { "" });
            }
            TypeKind::Sampler => self.push("sampler"),
            _ => self.push("void"),
        }
    }

    fn image_type(&mut self, image: Image, kind: &str) {
        match image.texel {
            Scalar::F32 | Scalar::I32 | Scalar::U32 => {}
            Scalar::I64 | Scalar::U64 if image.storage => self.require(EXT_shader_image_int64),
            _ => self.refuse(Feature::Other("an image whose texels are not of 32 bits")),
        }
        self.scalars |= ScalarSet::of(&[image.texel]);
        let (kind, shape) = match image.dimension {
            Dimension::D1 => (kind, "1D"),
            Dimension::D2 => (kind, "2D"),
            Dimension::D3 => (kind, "3D"),
            Dimension::Cube => (kind, "Cube"),
            Dimension::Rectangle => (kind, "2DRect"),
            Dimension::Buffer => (kind, "Buffer"),
            Dimension::Subpass => ("subpassInput", ""),
            Dimension::Tile => ("attachmentEXT", ""),
        };
        let (samples, layers) = (if image.multisampled { "MS" } else { "" }, if image.arrayed { "Array" } else { "" });
        self.out.extend([spelling(image.texel).1, kind, shape, samples, layers]);
    }

    /// A new identifier for a struct or a block.
    pub(super) fn type_name(&mut self, ty: Type, fallback: &str) -> Identifier {
        let module = self.module;
        let name = module.types.as_struct(ty).and_then(|definition| definition.name);
        self.namer.fresh(name.map_or(fallback, |name| &module.names[name]), Reach::Module)
    }

    fn declare_struct(&mut self, ty: Type) -> Identifier {
        let (name, members) = (self.type_name(ty, "Struct"), self.module.types.members(ty));
        self.structs[ty] = Some(name);
        self.aside(|this| {
            this.push("\nstruct ");
            this.identifier(name);
            this.open();
            for (member, index) in members.iter().zip(0..) {
                this.indent();
                this.declaration(member.ty, |this| this.member(ty, index));
                this.push(";\n");
            }
            if members.is_empty() {
                this.line(PLACEHOLDER);
            }
            this.close();
            this.push(";\n");
        });
        name
    }
}
