//! The names of types, and declarators. A struct is declared when its name is first needed.

use smallvec::SmallVec;

use super::Printer;
use crate::back::msl::lower::{Attribute, packed_vector};
use crate::back::msl::{Access, Resource, Version};
use crate::back::text::{Expressions, Identifier, Reach};
use crate::ir::{Array, Dimension, Length, Scalar, Type, TypeKind, Value};
use crate::passes::locations::Interpolation;

const ARRAY_TEMPLATE: &str = "template <typename T, size_t N>\nstruct Array {\n    T elements[N];\n};\n\n";

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 => "char",
        Scalar::U8 => "uchar",
        Scalar::I16 => "short",
        Scalar::U16 => "ushort",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F16 => "half",
        Scalar::BF16 => "bfloat",
        _ => "float",
    }
}

impl Printer<'_> {
    /// Writes the declaration of a variable or a result.
    #[inline]
    pub(super) fn declare(&mut self, value: Value, ty: Type) {
        self.type_name(ty);
        self.push(" ");
        self.name(value);
        if !ty.is_numeric() {
            self.dimensions(ty);
        }
    }

    /// Writes a declaration of a reference, after its address space.
    pub(super) fn declare_reference(&mut self, pointer: Value) {
        let ty = self.module.pointee(pointer);
        let is_array = self.c_array(ty).is_some();
        self.type_name(ty);
        self.push(if is_array { " (&" } else { "& " });
        self.name(pointer);
        if is_array {
            self.push(")");
            self.dimensions(ty);
        }
    }

    /// The description, if a type is declared as an array of C, which can be neither assigned nor returned.
    #[inline]
    pub(super) fn c_array(&self, ty: Type) -> Option<Array> {
        let types = &self.module.types;
        types.as_array(ty).filter(|_| !self.lowering.is_value[ty] && packed_vector(types, ty).is_none())
    }

    /// Writes what follows a name of this type.
    fn dimensions(&mut self, mut ty: Type) {
        while let Some(array) = self.c_array(ty) {
            self.push("[");
            self.integer(if let Length::Fixed(length) = array.length { length } else { 1 });
            self.push("]");
            ty = array.element;
        }
    }

    /// Writes what comes before a name of this type.
    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
        let Some(scalar) = ty.scalar() else { return self.composite_name(ty) };
        self.push(scalar_name(scalar));
        if ty.is_matrix() {
            self.out.push(char::from(b'0' + ty.columns() as u8));
            self.out.push('x');
        }
        if !ty.is_scalar() {
            self.out.push(char::from(b'0' + ty.rows() as u8));
        }
    }

    fn composite_name(&mut self, ty: Type) {
        let types = &self.module.types;
        match (types.kind(ty), packed_vector(types, ty)) {
            (TypeKind::Void, _) => self.push("void"),
            (_, Some(vector)) => {
                self.push("packed_");
                self.type_name(vector);
            }
            (TypeKind::Array(array), _) if !self.lowering.is_value[ty] => self.type_name(array.element),
            (TypeKind::Array(array), _) => {
                if !std::mem::replace(&mut self.has_array_template, true) {
                    self.declarations.push_str(ARRAY_TEMPLATE);
                }
                self.push("Array<");
                self.type_name(array.element);
                self.dimensions(array.element);
                self.push(", ");
                self.integer(types.part_count(ty).unwrap_or(1));
                self.push(">");
            }
            _ => {
                let name = self.structs[ty].unwrap_or_else(|| self.declare_struct(ty));
                self.identifier(name);
            }
        }
    }

    fn declare_struct(&mut self, ty: Type) -> Identifier {
        let (module, lowering) = (self.module, self.lowering);
        let name = module.types.as_struct(ty).and_then(|definition| definition.name);
        let name = self.namer.fresh(module.names.text(name), Reach::Module);
        self.structs[ty] = Some(name);
        let stage_structs = [&lowering.stage_in, &lowering.stage_out].into_iter().flatten();
        let attributes = stage_structs.into_iter().find(|of| of.ty == ty).map_or(&[][..], |of| &of.attributes);
        let members = module.types.members(ty);
        self.aside(|this| {
            this.name_members_of(ty);
            this.push("struct ");
            this.identifier(name);
            this.push(" {\n");
            for (index, member) in members.iter().enumerate() {
                this.push("    ");
                let attribute = attributes.get(index).copied();
                this.member_type(member.ty, attribute);
                this.push(" ");
                this.member(ty, index as u32);
                attribute.into_iter().for_each(|attribute| this.attribute(attribute));
                this.dimensions(member.ty);
                this.push(";\n");
            }
            this.push("};\n\n");
        });
        name
    }

    /// A member would hide a struct of its name from the members after it, so it gets another where that could happen.
    fn name_members_of(&mut self, ty: Type) {
        let (types, start) = (&self.module.types, self.out.len());
        let inner = types.members(ty).iter().map(|member| types.innermost(member.ty)).filter(|ty| !ty.is_numeric());
        let mut names = SmallVec::<[Identifier; 8]>::new();
        for inner in inner {
            self.type_name(inner);
            names.extend(self.structs[inner]);
        }
        self.out.truncate(start);
        self.name_members(ty, Reach::Struct);
        names.sort_unstable_by_key(|&name| &self.namer[name]);
        let hides =
            |&member: &Identifier| names.binary_search_by_key(&&self.namer[member], |&it| &self.namer[it]).is_ok();
        if !names.is_empty() && self.member_names(ty).iter().any(hides) {
            self.name_members(ty, Reach::Module);
        }
    }

    fn member_type(&mut self, ty: Type, attribute: Option<Attribute>) {
        let Some(Attribute::Interpolant(varying)) = attribute else { return self.type_name(ty) };
        self.push("interpolant<");
        self.type_name(ty);
        self.push(match varying.interpolation {
            Interpolation::Linear => ", interpolation::no_perspective>",
            _ => ", interpolation::perspective>",
        });
    }

    /// Writes the type of a variable that holds textures or samplers.
    pub(super) fn handle_type(&mut self, variable: Value, resource: Resource, is_coherent: bool) {
        let length = self.module.types.part_count(self.module.pointee(variable));
        self.push(if length.is_some() { "array<" } else { "" });
        if let Resource::Texture { image, access } = resource {
            self.push(if image.depth { "depth" } else { "texture" });
            self.push(match image.dimension {
                Dimension::D1 => "1d",
                Dimension::D3 => "3d",
                Dimension::Cube => "cube",
                Dimension::Buffer => "_buffer",
                _ => "2d",
            });
            self.push(if image.multisampled { "_ms" } else { "" });
            self.push(if image.arrayed { "_array<" } else { "<" });
            self.push(scalar_name(image.texel));
            self.push(match access {
                Access::Sample => "",
                Access::Read => ", access::read",
                Access::Write => ", access::write",
                Access::ReadWrite => ", access::read_write",
            });
            let is_coherent = is_coherent && access != Access::Sample && self.lowering.has(Version::V3_2);
            self.push(if is_coherent { ", memory_coherence_device>" } else { ">" });
        } else {
            self.push("sampler");
        }
        if let Some(length) = length {
            self.push(", ");
            self.integer(length);
            self.push(">");
        }
    }
}
