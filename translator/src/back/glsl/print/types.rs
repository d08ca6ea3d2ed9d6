//! Types, and the declarations of structs.

use super::Printer;
use super::qualifiers::member_precision;
use crate::Feature;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::gates;
use crate::back::glsl::lower::{is_identifier, is_shadow};
use crate::back::text::{Expressions, Identifier, Precedence, Reach};
use crate::ir::{Dimension, Image, Length, Member, Scalar, ScalarSet, Type, TypeKind, Value};

/// What an empty struct or block holds, because GLSL has none.
pub(super) const PLACEHOLDER: &str = "float placeholder;";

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
        if self.module.types.as_array(ty).is_some() {
            self.lowered.needs.feature(&gates::ARRAY_VALUES);
            self.lengths(ty);
        }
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
            self.lowered.needs.feature_if(self.module.types.as_array(ty).is_some(), &gates::ARRAYS_OF_ARRAYS);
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
        let scalar = self.printed_scalar(scalar);
        let ((name, prefix), digit) = (scalar.glsl_spelling(), |count: u32| char::from(b'0' + (count & 7) as u8));
        self.scalars |= ScalarSet::in_numeric(ty);
        if ty.is_scalar() {
            return self.push(name);
        }
        self.push(prefix);
        self.push(if ty.is_matrix() { "mat" } else { "vec" });
        if ty.is_matrix() && ty.columns() != ty.rows() {
            self.lowered.needs.feature(&gates::OBLONG_MATRICES);
            self.out.extend([digit(ty.columns()), 'x']);
        }
        self.out.push(digit(ty.rows()));
    }

    /// Lowering has seen to it that an unsigned integer can be an `int` where there is no other.
    #[inline]
    pub(super) fn printed_scalar(&self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::U32 && self.dialect().is_legacy() { Scalar::I32 } else { scalar }
    }

    fn other_type(&mut self, ty: Type) {
        match self.module.types.kind(ty) {
            TypeKind::Numeric => self.element_type(ty),
            TypeKind::Struct(_) => {
                let name = self.struct_name(ty);
                self.identifier(name);
            }
            TypeKind::Image(image) if image.dimension == Dimension::Subpass && !self.dialect().is_vulkan => {
                self.image_type(Image { dimension: Dimension::D2, ..image }, "sampler")
            }
            TypeKind::Image(image) => self.image_type(image, if image.storage { "image" } else { "texture" }),
            TypeKind::SampledImage(image) => {
                self.image_type(image, "sampler");
                self.lowered.needs.feature_if(is_shadow(image), &gates::SHADOW);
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
        let needs = &mut self.lowered.needs;
        needs.feature_if(image.texel != Scalar::F32, &gates::TEXELS);
        needs.feature_if(
            image.arrayed,
            if image.dimension == Dimension::Cube { &gates::CUBE_ARRAY } else { &gates::TEXTURE_ARRAY },
        );
        needs.feature_if(image.multisampled, &gates::MULTISAMPLE);
        needs.feature_if(image.multisampled && image.arrayed, &gates::MULTISAMPLE_ARRAY);
        needs.feature_if(image.dimension == Dimension::D3, &gates::TEXTURE_3D);
        needs.feature_if(image.dimension == Dimension::Rectangle, &gates::TEXTURE_RECTANGLE);
        needs.feature_if(image.dimension == Dimension::Buffer, &gates::TEXTURE_BUFFER);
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
        self.out.extend([image.texel.glsl_spelling().1, kind, shape, samples, layers]);
    }

    /// A new identifier for a struct or a block.
    pub(super) fn type_name(&mut self, ty: Type, fallback: &str) -> Identifier {
        let module = self.module;
        let name = module.types.as_struct(ty).and_then(|definition| definition.name);
        self.namer.fresh(name.map_or(fallback, |name| &module.names[name]), Reach::Module)
    }

    fn struct_name(&mut self, ty: Type) -> Identifier {
        self.structs[ty].unwrap_or_else(|| self.declare_struct(ty))
    }

    /// Whether two types are written alike. A module may have one struct once for each layout.
    fn are_alike(&self, a: Type, b: Type) -> bool {
        let types = &self.module.types;
        match (types.kind(a), types.kind(b)) {
            _ if a == b => true,
            (TypeKind::Array(a), TypeKind::Array(b)) => a.length == b.length && self.are_alike(a.element, b.element),
            _ => types.as_struct(a).zip(types.as_struct(b)).is_some_and(|(a, b)| {
                let precision = |member: &Member| member_precision(member.decorations.qualifiers);
                let is_same = |(a, b): (&Member, &Member)| {
                    a.name == b.name && precision(a) == precision(b) && self.are_alike(a.ty, b.ty)
                };
                a.name == b.name
                    && a.name.is_some()
                    && a.members.len() == b.members.len()
                    && a.members.iter().zip(&b.members).all(is_same)
            }),
        }
    }

    fn declare_struct(&mut self, ty: Type) -> Identifier {
        let (module, members) = (self.module, self.module.types.members(ty));
        if let Some(name) = module.types.as_struct(ty).and_then(|definition| definition.name) {
            let text = &module.names[name];
            let first = *self.named_structs[name].get_or_insert(ty);
            let is_predeclared = module.source.is_opengl && text.starts_with("gl_") && is_identifier(text);
            let known = if is_predeclared { Some(self.namer.verbatim(text)) } else { self.structs[first] };
            // Two structs that are alike may hold others that are not declared as one.
            let has_same_parts = |this: &mut Self| {
                members.iter().zip(module.types.members(first)).all(|(a, b)| {
                    let [a, b] = [a, b].map(|member| module.types.innermost(member.ty));
                    a == b || this.struct_name(a) == this.struct_name(b)
                })
            };
            if let Some(known) = known.filter(|_| is_predeclared || (self.are_alike(first, ty) && has_same_parts(self)))
            {
                self.structs[ty] = Some(known);
                return known;
            }
        }
        let name = self.type_name(ty, "Struct");
        self.structs[ty] = Some(name);
        self.aside(|this| {
            this.push("\nstruct ");
            this.identifier(name);
            this.open();
            for (member, index) in members.iter().zip(0..) {
                this.indent();
                this.precision(member_precision(member.decorations.qualifiers), member.ty);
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
