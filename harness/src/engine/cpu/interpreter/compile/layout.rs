//! How many scalars a type has, and where they lie in each region.

use shaderproof_translator::ir::{Contents, Length, MatrixLayout, Scalar, Type, TypeKind};
use smallvec::SmallVec;

use super::Compiler;
use crate::engine::cpu::interpreter::code::{DESCRIPTOR, Region};

/// A type at a place in a region.
#[derive(Clone, Copy, Debug)]
pub(super) struct Laid {
    pub region: Region,
    pub ty: Type,
    /// That of the member which holds it, if that holds matrices.
    pub matrix: Option<MatrixLayout>,
    pub offset: u64,
}

impl Compiler<'_> {
    /// The components, columns, elements or members of a type. A runtime array has none.
    pub(super) fn parts(&self, ty: Type) -> u32 {
        match self.module.types.as_array(ty).map(|array| array.length) {
            Some(Length::Specialized(length)) => self.index(length).unwrap_or(0),
            _ => self.module.types.part_count(ty).unwrap_or(0),
        }
    }

    /// The registers of a value. An image or a sampler takes one, and the two combined take two.
    pub(super) fn count(&self, ty: Type) -> usize {
        match self.module.types.kind(ty) {
            TypeKind::Void => 0,
            TypeKind::Numeric => (ty.rows() * ty.columns()) as usize,
            TypeKind::Array(array) => self.count(array.element).saturating_mul(self.parts(ty) as usize),
            TypeKind::Struct(_) => self.before(ty, self.parts(ty)),
            TypeKind::SampledImage(_) => 2,
            TypeKind::Pointer(..) | TypeKind::Image(_) | TypeKind::Sampler => 1,
        }
    }

    /// The registers of the parts that come before the one at `index`.
    pub(super) fn before(&self, ty: Type, index: u32) -> usize {
        let types = &self.module.types;
        match types.as_struct(ty) {
            Some(it) => it.members[..index as usize].iter().fold(0, |sum, it| self.count(it.ty).saturating_add(sum)),
            None => types.part(ty, 0).map_or(0, |part| self.count(part).saturating_mul(index as usize)),
        }
    }

    /// The descriptors of a variable of this type, but for those of a runtime array.
    pub(super) fn descriptors(&self, ty: Type) -> u64 {
        let array = self.module.types.as_array(ty);
        array.map_or(1, |array| self.descriptors(array.element).saturating_mul(self.parts(ty).into()))
    }

    /// Whether the parts of something are descriptors.
    pub(super) fn holds_descriptors(&self, Laid { region, ty, .. }: Laid) -> bool {
        let types = &self.module.types;
        let is_resource = types.is_block(types.innermost(ty)) || types.holds(ty, Contents::OPAQUE);
        region == Region::Descriptors && types.as_array(ty).is_some_and(|array| array.stride.is_none()) && is_resource
    }

    /// The part at `index`, which may lie past the end of anything but a struct.
    pub(super) fn part(&self, whole: Laid, index: u32) -> Laid {
        let (types, Laid { region, ty, matrix, .. }) = (&self.module.types, whole);
        let part = types.part(ty, index).unwrap_or(ty);
        let (mut matrix_of_part, bytes) = (matrix, ty.bits() / 8);
        let offset = match (types.kind(ty), matrix) {
            _ if matches!(region, Region::Registers | Region::SharedScalars) => self.before(ty, index) as u64,
            _ if self.holds_descriptors(whole) => self.descriptors(part).wrapping_mul(u64::from(index) * DESCRIPTOR),
            (TypeKind::Struct(_), _) => {
                let member = &types.members(ty)[index as usize];
                matrix_of_part = member.matrix.filter(|_| types.innermost(part).is_matrix());
                member.offset.unwrap_or(0).into()
            }
            (TypeKind::Array(array), _) => u64::from(array.stride.unwrap_or(0)) * u64::from(index),
            (_, Some(matrix)) if matrix.row_major != ty.is_matrix() => u64::from(matrix.stride) * u64::from(index),
            _ => u64::from(bytes) * u64::from(index),
        };
        Laid { region, ty: part, matrix: matrix_of_part, offset: whole.offset.wrapping_add(offset) }
    }

    /// The offset and the type of each scalar. Each register of an image or a sampler counts as a `u64`.
    pub(super) fn scalars(&self, laid: Laid, list: &mut SmallVec<[(u64, Scalar); 4]>) {
        match self.parts(laid.ty) {
            0 => list.extend((0..self.count(laid.ty)).map(|_| (laid.offset, laid.ty.scalar().unwrap_or(Scalar::U64)))),
            parts => (0..parts).for_each(|index| self.scalars(self.part(laid, index), list)),
        }
    }
}
