//! Finds the packing rule that gives each block its layout. A block that has none becomes an array of words.
//!
//! GLSL can place a block's own members freely. Everything inside them follows the rule.

use super::Lowered;
use crate::Result;
use crate::back::glsl::extensions::Extension;
use crate::back::glsl::gates;
use crate::ir::layout::Packing;
use crate::ir::{Contents, Member, Module, Space, Type, Values};
use crate::passes::raw_buffers::Cells;

impl Lowered<'_> {
    pub(super) fn choose_layouts(&mut self, module: &mut Module) -> Result<()> {
        let misfits = self.assign_packings(module);
        if !misfits.is_empty() {
            self.raw(module, &misfits, Cells::Aliased)?;
            self.assign_packings(module);
        }
        Ok(())
    }

    /// Notes each block's rule, and gives the variables that have none.
    fn assign_packings(&mut self, module: &Module) -> Values {
        let mut misfits = Values::new();
        for global in module.globals() {
            let block = module.types.innermost(module.pointee(global.value));
            // The rules, and how many of them need no extension.
            let (rules, plain) = match module.space(global.value) {
                Some(Space::Uniform) => ([Packing::Std140, Packing::Std430, Packing::Scalar], 1),
                Some(Space::Storage | Space::PushConstant | Space::Workgroup) if module.types.is_block(block) => {
                    ([Packing::Std430, Packing::Std140, Packing::Scalar], 2)
                }
                _ => continue,
            };
            let allowed = if self.needs.dialect.is_vulkan { &rules[..] } else { &rules[..plain] };
            let Some(index) = allowed.iter().position(|&packing| self.fits(module, block, packing)) else {
                misfits.push(global.value);
                continue;
            };
            self.needs.require((index >= plain).then_some(Extension::EXT_scalar_block_layout));
            self.notes[global.value].packing = Some(rules[index]);
        }
        misfits
    }

    fn fits(&self, module: &Module, block: Type, packing: Packing) -> bool {
        let (dialect, mut end) = (self.needs.dialect, 0_u64);
        module.types.members(block).iter().all(|member| {
            let extent = module.packed_extent(member.ty, member.matrix, packing);
            let Some((extent, offset)) = extent.zip(member.offset.map(u64::from)) else { return false };
            // OpenGL can only move a member further on, and only with an extension.
            let natural = std::mem::replace(&mut end, offset.saturating_add(extent.size))
                .checked_next_multiple_of(extent.alignment);
            let can_place = dialect.is_vulkan
                || natural.is_some_and(|natural| {
                    offset == natural || (offset > natural && dialect.can(&gates::ENHANCED_LAYOUTS))
                });
            can_place
                && offset.is_multiple_of(extent.alignment)
                && (!module.types.holds(member.ty, Contents::STRUCT)
                    || is_regular(module, member.ty, is_row_major(module, member)))
        })
    }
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
