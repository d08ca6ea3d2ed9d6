//! The names of types. A struct is declared when its name is first needed.

use super::Printer;
use crate::back::text::{Expressions, Identifier, Reach};
use crate::back::wgsl::{Access, Count, Resource, ResourceKind, SampleType, ViewDimension};
use crate::ir::{Length, Scalar, Type, TypeKind, Value};

impl Printer<'_> {
    /// Writes `name: type`.
    pub(super) fn typed_name(&mut self, value: Value, ty: Type) {
        self.name(value);
        self.push(": ");
        self.type_name(ty);
    }

    pub(super) fn type_name(&mut self, ty: Type) {
        if let Some(scalar) = ty.scalar() {
            return self.numeric_type(ty, scalar);
        }
        let types = &self.module.types;
        let (opening, inner) = match types.kind(ty) {
            TypeKind::Array(array) => ("array<", array.element),
            TypeKind::Pointer(pointee, _) => ("ptr<function, ", pointee),
            _ if self.lowering.stored_types.is_cell(ty) => ("atomic<", types.members(ty)[0].ty),
            _ => {
                let name = self.structs[ty].unwrap_or_else(|| self.declare_struct(ty));
                return self.identifier(name);
            }
        };
        self.push(opening);
        self.type_name(inner);
        if let Some(Length::Fixed(length)) = types.as_array(ty).map(|array| array.length) {
            self.push(", ");
            self.integer(length);
        }
        self.push(">");
    }

    fn numeric_type(&mut self, ty: Type, scalar: Scalar) {
        if ty.is_scalar() {
            return self.push(scalar.name());
        } else if ty.is_matrix() {
            self.push(["mat2x", "mat3x", "mat4x"][ty.columns() as usize - 2]);
        } else {
            self.push("vec");
        }
        self.out.push(char::from(b'0' + ty.rows() as u8));
        match scalar {
            Scalar::F32 => self.push("f"),
            Scalar::I32 => self.push("i"),
            Scalar::U32 => self.push("u"),
            Scalar::F16 => self.push("h"),
            _ => ["<", scalar.name(), ">"].into_iter().for_each(|text| self.push(text)),
        }
    }

    fn declare_struct(&mut self, ty: Type) -> Identifier {
        let (module, lowering) = (self.module, self.lowering);
        let name = module.types.as_struct(ty).and_then(|definition| definition.name);
        let name = self.namer.fresh(module.names.text(name), Reach::Module);
        self.structs[ty] = Some(name);
        let attributes = if ty == module[lowering.entry].result { &lowering.results[..] } else { &[] };
        self.aside(|this| {
            this.push("struct ");
            this.identifier(name);
            this.push(" {\n");
            for (index, member) in module.types.members(ty).iter().enumerate() {
                this.push("    ");
                if let Some(&attribute) = attributes.get(index) {
                    this.attribute(attribute, false);
                } else if let Some(size) = lowering.stored_types.member_size(ty, index) {
                    this.numbered("@size(", size);
                }
                this.member(ty, index as u32);
                this.push(": ");
                this.type_name(member.ty);
                this.push(",\n");
            }
            // WGSL has no empty structs.
            this.push(if module.types.members(ty).is_empty() { "    unused: u32,\n}\n\n" } else { "}\n\n" });
        });
        name
    }

    /// Writes the type of a texture, a sampler or a binding array.
    pub(super) fn handle_type(&mut self, Resource { kind, count }: Resource) {
        self.push(if count == Count::One { "" } else { "binding_array<" });
        let pieces = match kind {
            ResourceKind::Texture { dimension, sample, is_multisampled, .. } => {
                let (depth, texel) = match sample {
                    SampleType::Depth => ("depth_", ""),
                    SampleType::Float => ("", "<f32>"),
                    SampleType::Signed => ("", "<i32>"),
                    SampleType::Unsigned => ("", "<u32>"),
                };
                ["texture_", depth, if is_multisampled { "multisampled_" } else { "" }, shape(dimension), texel]
            }
            ResourceKind::StorageTexture { dimension, format, access } => {
                let access = match access {
                    Access::Read => ", read>",
                    Access::Write => ", write>",
                    Access::ReadWrite => ", read_write>",
                    Access::Atomic => ", atomic>",
                };
                ["texture_storage_", shape(dimension), "<", format, access]
            }
            ResourceKind::Sampler { is_comparison: true } => ["sampler_comparison", "", "", "", ""],
            ResourceKind::Sampler { .. } | ResourceKind::Buffer { .. } => ["sampler", "", "", "", ""],
        };
        pieces.into_iter().for_each(|piece| self.push(piece));
        if let Count::Fixed(length) = count {
            self.push(", ");
            self.integer(length);
        }
        self.push(if count == Count::One { "" } else { ">" });
    }
}

fn shape(dimension: ViewDimension) -> &'static str {
    match dimension {
        ViewDimension::D2 => "2d",
        ViewDimension::D2Array => "2d_array",
        ViewDimension::Cube => "cube",
        ViewDimension::CubeArray => "cube_array",
        ViewDimension::D3 => "3d",
    }
}
