//! Whether a constant buffer can be declared member by member (HLSL reference, "Packing Rules for Constant Variables").
//!
//! `packoffset` places a buffer's own members. Inside a struct or an array, the compiler's rule must give the source's
//! offsets by itself.

use crate::ir::layout::{Packing, matrix_vectors};
use crate::ir::{Length, MatrixLayout, Member, Module, Type, TypeKind};

const REGISTER: u64 = 16;

/// The bytes that HLSL gives a type, if it lays the type out as the source does. The last register is not filled up.
fn size(module: &Module, ty: Type, matrix: Option<MatrixLayout>) -> Option<u64> {
    let repeat = |one: u64, stride: u32, count: u32| {
        (u64::from(stride) == one.next_multiple_of(REGISTER))
            .then(|| u64::from(stride) * u64::from(count.max(1) - 1) + one)
    };
    match module.types.kind(ty) {
        TypeKind::Numeric if ty.is_matrix() => {
            let (vector, count) = matrix_vectors(ty, matrix?.row_major);
            repeat(size(module, vector, None)?, matrix?.stride, count)
        }
        // Narrow numbers are held in 32 bits, and compilers disagree on vectors that take two registers.
        TypeKind::Numeric => {
            Some(u64::from(ty.bits() / 8 * ty.rows())).filter(|&size| ty.bits() >= 32 && size <= REGISTER)
        }
        TypeKind::Array(array) if array.length != Length::Runtime => {
            repeat(size(module, array.element, matrix)?, array.stride?, module.default_length(array.length)?)
        }
        TypeKind::Struct(_) => {
            let (mut end, mut follows_struct) = (0_u64, false);
            for member in module.types.members(ty) {
                let size = size(module, member.ty, member.matrix)?;
                let packed = end.next_multiple_of(u64::from(member.ty.bits().max(32) / 8));
                let offset =
                    if starts_register(member.ty, packed, size) { end.next_multiple_of(REGISTER) } else { packed };
                // The reference says that a struct's last register is its own, and compilers fill it.
                if u64::from(member.offset?) != offset || (follows_struct && offset % REGISTER != 0) {
                    return None;
                }
                end = offset + size;
                follows_struct = module.types.as_struct(module.types.innermost(member.ty)).is_some();
            }
            Some(end).filter(|&end| end != 0)
        }
        _ => None,
    }
}

fn starts_register(ty: Type, offset: u64, size: u64) -> bool {
    !ty.is_scalar_or_vector() || offset % REGISTER + size > REGISTER
}

/// Whether `ConstantBuffer<T>` gives a block its layout. A compiler that makes SPIR-V uses `other` instead.
pub fn fits_as_struct(module: &Module, block: Type, other: Option<Packing>) -> bool {
    size(module, block, None).is_some() && other.is_none_or(|other| module.packed_extent(block, None, other).is_some())
}

/// Whether a `cbuffer` with `packoffset` does.
pub fn fits_with_offsets(module: &Module, block: Type, other: Option<Packing>) -> bool {
    let extent = |member: &Member| {
        let (offset, size) = (u64::from(member.offset?), size(module, member.ty, member.matrix)?);
        let is_aligned = offset % REGISTER == 0
            || !starts_register(member.ty, offset, size) && offset % u64::from(member.ty.bits() / 8) == 0;
        let agrees = other.is_none_or(|other| module.packed_extent(member.ty, member.matrix, other).is_some());
        let end =
            if member.ty.is_scalar_or_vector() { offset + size } else { (offset + size).next_multiple_of(REGISTER) };
        (is_aligned && agrees).then_some((offset, end))
    };
    let extents: Option<smallvec::SmallVec<[_; 16]>> = module.types.members(block).iter().map(extent).collect();
    extents.is_some_and(|mut extents| {
        extents.sort_unstable();
        extents.windows(2).all(|pair| pair[0].1 <= pair[1].0)
    })
}

/// The `c` registers that Shader Model 3.0 gives a type: one for each scalar or vector in it.
pub fn legacy_registers(module: &Module, ty: Type, matrix: Option<MatrixLayout>) -> u32 {
    match module.types.kind(ty) {
        TypeKind::Numeric if ty.is_matrix() => matrix_vectors(ty, matrix.is_some_and(|matrix| matrix.row_major)).1,
        TypeKind::Array(array) => legacy_registers(module, array.element, matrix)
            .saturating_mul(module.default_length(array.length).unwrap_or(1)),
        TypeKind::Struct(_) => (module.types.members(ty).iter())
            .fold(0, |sum, member| sum.saturating_add(legacy_registers(module, member.ty, member.matrix))),
        _ => 1,
    }
}
