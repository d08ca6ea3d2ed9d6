//! Gives a type the offsets and strides of a packing rule, and `u32` in place of Booleans (GLSL 4.60, section 4.4.5).

use rustc_hash::FxHashMap;

use super::layout::{Extent, Packing, matrix_vectors};
use super::{Array, Contents, MatrixLayout, Member, Module, Scalar, Struct, Type, TypeKind};

/// The most bytes in a block. Offsets are 32-bit numbers, and APIs take them as signed ones.
pub const LARGEST_BLOCK: u64 = i32::MAX as u64;

/// A type as a buffer holds it.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    /// The type with its layout.
    pub ty: Type,
    /// The layout of a matrix or an array of them, for the member that holds it.
    pub matrix: Option<MatrixLayout>,
    /// The space that it takes. The layout is meaningless if this is past [`LARGEST_BLOCK`].
    pub extent: Extent,
}

/// The structs of one module that have been laid out, so that each is made once for each rule.
#[derive(Clone, Debug, Default)]
pub struct Layouts {
    structs: FxHashMap<(Type, Packing, bool), Stored>,
}

impl Layouts {
    /// A type as a buffer holds it.
    pub fn stored(&mut self, module: &mut Module, ty: Type, packing: Packing, row_major: bool) -> Stored {
        match module.types.kind(ty) {
            TypeKind::Array(array) => {
                let element = self.stored(module, array.element, packing, row_major);
                let (stride, extent) = packing.repeat(element.extent, module.default_length(array.length).unwrap_or(0));
                let stride = Some(stride.clamp(1, LARGEST_BLOCK) as u32);
                Stored { ty: module.types.array(Array { element: element.ty, stride, ..array }), extent, ..element }
            }
            TypeKind::Struct(_) => {
                let key = (ty, packing, row_major && module.types.holds(ty, Contents::MATRIX));
                if let Some(&known) = self.structs.get(&key) {
                    return known;
                }
                let definition = module.types.as_struct(ty).cloned().unwrap_or_default();
                let stored = self.place(module, definition, packing, |_| row_major, |_, _, next| next);
                self.structs.insert(key, stored);
                stored
            }
            _ if ty.is_matrix() => {
                let (vector, count) = matrix_vectors(ty, row_major);
                let (stride, extent) = packing.repeat(packing.vector(vector), count);
                Stored { ty, matrix: Some(MatrixLayout { stride: stride as u32, row_major }), extent }
            }
            _ => {
                let ty = if ty.component() == Type::BOOL { ty.with_scalar(Scalar::U32) } else { ty };
                Stored { ty, matrix: None, extent: packing.vector(ty) }
            }
        }
    }

    /// A new struct with the members of `definition`.
    ///
    /// `start` gives each member's offset from its position, its stored type and the offset that the rule gives it.
    pub fn place(
        &mut self,
        module: &mut Module,
        mut definition: Struct,
        packing: Packing,
        is_row_major: impl Fn(usize) -> bool,
        mut start: impl FnMut(usize, &Stored, u64) -> u64,
    ) -> Stored {
        let round_up = |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        let (mut whole, mut next) = (Extent { size: 0, alignment: packing.aggregate_alignment(1) }, 0);
        for (index, member) in definition.members.iter_mut().enumerate() {
            let stored @ Stored { ty, matrix, extent } = self.stored(module, member.ty, packing, is_row_major(index));
            let offset = start(index, &stored, round_up(next, extent.alignment));
            next = offset.saturating_add(extent.size);
            *member = Member { ty, matrix, offset: Some(offset.min(LARGEST_BLOCK) as u32), ..*member };
            whole = Extent { size: whole.size.max(next), alignment: whole.alignment.max(extent.alignment) };
        }
        if packing != Packing::Scalar {
            whole.size = round_up(whole.size, whole.alignment);
        }
        Stored { ty: module.types.add_struct(definition), matrix: None, extent: whole }
    }
}
