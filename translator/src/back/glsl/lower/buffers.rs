//! Finds the packing rule that gives each block its layout. A block that has none becomes an array of words.
//!
//! GLSL can place a block's own members freely. Everything inside them follows the rule.

use super::Lowered;
use crate::Result;
use crate::back::glsl::extensions::Extension;
use crate::ir::layout::Packing;
use crate::ir::{Contents, Member, Module, Space, Type, Values};
use crate::passes::raw_buffers::{Cells, raw_buffers};

pub(super) fn choose_layouts(module: &mut Module, lowered: &mut Lowered) -> Result<()> {
    let misfits = assign(module, lowered);
    if !misfits.is_empty() {
        raw_buffers(module, &misfits, Cells::Aliased)?;
        assign(module, lowered);
    }
    Ok(())
}

/// Notes each block's rule, and gives the variables that have none.
fn assign(module: &Module, lowered: &mut Lowered) -> Values {
    let mut misfits = Values::new();
    for global in module.globals() {
        let block = module.types.innermost(module.pointee(global.value));
        let rules = match module.space(global.value) {
            Some(Space::Uniform) => [Packing::Std140, Packing::Std430, Packing::Scalar],
            Some(Space::Storage | Space::PushConstant | Space::Workgroup) if module.types.is_block(block) => {
                [Packing::Std430, Packing::Std140, Packing::Scalar]
            }
            _ => continue,
        };
        let fits = |&packing: &Packing| module.types.members(block).iter().all(|member| fits(module, member, packing));
        let Some(packing) = rules.into_iter().find(fits) else {
            misfits.push(global.value);
            continue;
        };
        let is_extended = packing == Packing::Scalar || (packing == Packing::Std430 && rules[0] == Packing::Std140);
        lowered.extensions.require(is_extended.then_some(Extension::EXT_scalar_block_layout));
        lowered.packings[global.value] = Some(packing);
    }
    misfits
}

fn fits(module: &Module, member: &Member, packing: Packing) -> bool {
    let extent = module.packed_extent(member.ty, member.matrix, packing);
    extent.zip(member.offset).is_some_and(|(extent, offset)| u64::from(offset).is_multiple_of(extent.alignment))
        && (!module.types.holds(member.ty, Contents::STRUCT)
            || is_regular(module, member.ty, is_row_major(module, member)))
}

/// Whether the first matrix in a member is row-major. One qualifier covers all of them.
pub(in crate::back::glsl) fn is_row_major(module: &Module, member: &Member) -> bool {
    member.matrix.map_or_else(
        || {
            let members = module.types.members(module.types.innermost(member.ty));
            let first = members.iter().find(|inner| module.types.holds(inner.ty, Contents::MATRIX));
            first.is_some_and(|inner| is_row_major(module, inner))
        },
        |matrix| matrix.row_major,
    )
}

/// Whether a type has matrices of one order only, and no empty struct, to which GLSL would have to give a size.
fn is_regular(module: &Module, ty: Type, row_major: bool) -> bool {
    module.types.as_struct(module.types.innermost(ty)).is_none_or(|definition| {
        let is_alike = |member: &Member| member.matrix.is_none_or(|matrix| matrix.row_major == row_major);
        !definition.members.is_empty()
            && definition.members.iter().all(|member| is_alike(member) && is_regular(module, member.ty, row_major))
    })
}
