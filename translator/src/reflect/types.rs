//! Types and their layouts.

use serde::Serialize;

use super::{Decorations, Reflector, specialization_id};
use crate::ir::{self, Contents, Image, Length, MatrixLayout, Scalar, Type, TypeKind, Value};

/// A type: levels of array around an element.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DataType {
    /// What is inside the arrays.
    #[serde(flatten)]
    pub element: Element,
    /// The arrays, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub array: Vec<ArrayLevel>,
}

/// A type that is not an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Element {
    /// A scalar, a vector or a matrix.
    Numeric {
        /// The type of its components.
        scalar: Scalar,
        /// The components of a vector or of a matrix's column, and 1 for a scalar.
        rows: u32,
        /// The columns of a matrix, and 1 otherwise.
        columns: u32,
    },
    /// A struct or a block.
    Struct {
        /// Its position in [`Reflection::structs`](super::Reflection::structs).
        index: usize,
    },
    /// An image without a sampler.
    Image(Image),
    /// An image combined with a sampler.
    SampledImage(Image),
    /// A sampler.
    Sampler,
}

/// One level of array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ArrayLevel {
    /// How many elements it has, or nothing if what is bound decides that.
    pub length: Option<Size>,
    /// The bytes from one element to the next, where the layout is explicit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u32>,
}

/// An array's length, or a workgroup's along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Size {
    /// Its value when the pipeline sets no specialization constant, or nothing if it has none that fits.
    pub value: Option<u32>,
    /// Whether specialization can change it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_specialized: bool,
    /// The specialization constant that it is, unless it is an expression of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specialization_id: Option<u32>,
    /// The ID of that constant or expression in the SPIR-V that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_id: Option<u32>,
}

/// A struct or an interface block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Struct {
    /// The author's name for it.
    pub name: Option<String>,
    /// Its ID in the SPIR-V that it came from.
    pub source_id: Option<u32>,
    /// Whether it is an interface block.
    pub is_block: bool,
    /// The bytes up to the end of its last member, where the layout is explicit. See [`Member::size`].
    pub size: Option<u64>,
    /// Its members.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Member {
    /// The author's name for it.
    pub name: Option<String>,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
    /// Its offset in the struct, or in its transform feedback buffer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// Its bytes, where the layout is explicit. Arrays and matrices count whole strides, a runtime array counts as
    /// empty, and a specialized one has its default length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The layout of a matrix or an array of matrices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<MatrixLayout>,
    /// Its part in the shader's interface.
    #[serde(flatten)]
    pub decorations: Decorations,
}

impl Reflector<'_> {
    pub(super) fn size(&self, value: Value) -> Size {
        let module = self.module;
        Size {
            value: module.as_index(value).or_else(|| module.default_length(Length::Specialized(value))),
            is_specialized: !module[value].op.is_constant(),
            specialization_id: specialization_id(module, value),
            source_id: module.source.ids[value],
        }
    }

    pub(super) fn data_type(&mut self, mut ty: Type) -> DataType {
        let mut array = Vec::new();
        while let Some(level) = self.module.types.as_array(ty) {
            let length = match level.length {
                Length::Fixed(length) => Some(Size { value: Some(length), ..Size::default() }),
                Length::Specialized(value) => Some(self.size(value)),
                Length::Runtime => None,
            };
            array.push(ArrayLevel { length, stride: level.stride });
            ty = level.element;
        }
        let element = match (self.module.types.kind(ty), self.module.types.as_struct(ty)) {
            (_, Some(definition)) => Element::Struct { index: self.struct_index(ty, definition) },
            (TypeKind::Image(image), _) => Element::Image(image),
            (TypeKind::SampledImage(image), _) => Element::SampledImage(image),
            (TypeKind::Sampler, _) => Element::Sampler,
            // The verifier lets no variable or member be void or a pointer.
            _ => {
                Element::Numeric { scalar: ty.scalar().unwrap_or(Scalar::Bool), rows: ty.rows(), columns: ty.columns() }
            }
        };
        DataType { element, array }
    }

    fn struct_index(&mut self, ty: Type, definition: &ir::Struct) -> usize {
        if let Some(index) = self.struct_indices[ty] {
            return index;
        }
        let members: Vec<_> = definition.members.iter().map(|member| self.member(member)).collect();
        let is_laid_out = members.iter().all(|member| member.size.is_some());
        self.structs.push(Struct {
            name: self.name(definition.name),
            source_id: definition.source_id,
            is_block: definition.is_block,
            size: is_laid_out.then(|| self.module.declared_size(ty, None)),
            members,
        });
        *self.struct_indices[ty].insert(self.structs.len() - 1)
    }

    fn member(&mut self, member: &ir::Member) -> Member {
        let ty = self.data_type(member.ty);
        let has_size = match ty.element {
            Element::Struct { index } => self.structs[index].size.is_some(),
            _ => member.matrix.is_some() || !self.module.types.holds(member.ty, Contents::MATRIX | Contents::OPAQUE),
        };
        let is_known = |level: &ArrayLevel| level.stride.is_some() && level.length.is_none_or(|it| it.value.is_some());
        let is_laid_out = has_size && member.offset.is_some() && ty.array.iter().all(is_known);
        Member {
            name: self.name(member.name),
            ty,
            offset: member.offset,
            size: is_laid_out.then(|| self.module.declared_size(member.ty, member.matrix)),
            matrix: member.matrix,
            decorations: self.decorations(&member.decorations),
        }
    }
}
