//! Interface blocks.

use super::Printer;
use super::qualifiers::{Layout, member_precision};
use super::types::PLACEHOLDER;
use crate::back::glsl::gates;
use crate::back::glsl::lower::is_row_major;
use crate::back::text::{Identifier, Reach};
use crate::ir::{Contents, Decorations, Qualifiers, Space, Type, Value};

impl Printer<'_> {
    /// Whether a variable is declared as a block or an array of blocks.
    #[inline]
    pub(super) fn is_block(&self, variable: Value) -> bool {
        let module = self.module;
        module.types.is_block(module.types.innermost(module.pointee(variable)))
            && !matches!(module.space(variable), Some(Space::Function | Space::Private | Space::UniformConstant))
    }

    /// Whether a block's members stand alone, as OpenGL then knows them by those names, or as the version has no other way.
    #[inline]
    pub(super) fn is_anonymous(&self, variable: Value) -> bool {
        let module = self.module;
        let has_own_type = || {
            module.globals().all(|other| {
                other.value == variable
                    || module.types.innermost(module.pointee(other.value)) != module.pointee(variable)
            })
        };
        let stands_alone = match module.source.is_opengl {
            true => module[variable].name.is_none(),
            false => !self.dialect().has(&gates::INSTANCE_NAMES) && has_own_type(),
        };
        stands_alone && module.types.is_block(module.pointee(variable)) && self.is_block(variable)
    }

    /// Each space has its own block names, and stages link by them, so an input and an output keep a name that they share.
    fn block_name(&mut self, ty: Type, space: Space) -> Identifier {
        let name = self.module.types.as_struct(ty).and_then(|definition| definition.name);
        let Some(name) = name.filter(|_| !self.dialect().is_vulkan) else { return self.type_name(ty, "Block") };
        let (first, spaces) = self.blocks[name];
        let shared = first.filter(|_| spaces & 1 << space as u8 == 0);
        let identifier = shared.unwrap_or_else(|| self.type_name(ty, "Block"));
        self.blocks[name] = (first.or(Some(identifier)), spaces | 1 << space as u8);
        identifier
    }

    /// Writes a block's name and members. Each member gains `inherited`, and need not repeat `stated`.
    pub(super) fn block(
        &mut self,
        variable: Value,
        space: Space,
        inherited: Qualifiers,
        stated: Qualifiers,
    ) -> Identifier {
        let (module, packing) = (self.module, self.lowered.notes[variable].packing);
        let ty = module.types.innermost(module.pointee(variable));
        self.lowered.needs.feature(match space {
            Space::Input | Space::Output => &gates::VARYING_BLOCKS,
            // Without true integers a buffer's bits do not survive, which only an OpenGL author can have meant.
            Space::Storage if self.dialect().is_legacy() && !module.source.is_opengl => &gates::EXACT_STORAGE_BLOCKS,
            Space::Storage => &gates::STORAGE_BLOCKS,
            _ => &gates::UNIFORM_BLOCKS,
        });
        // The word `layout` and the packing rules come with uniform blocks.
        self.lowered.needs.feature_if(space == Space::Storage, &gates::UNIFORM_BLOCKS);
        if self.is_anonymous(variable) {
            self.name_members(ty, Reach::Module);
        } else {
            self.lowered.needs.feature(&gates::INSTANCE_NAMES);
        }
        let name = self.block_name(ty, space);
        self.identifier(name);
        self.open();
        let mut end = Some(0);
        for (member, index) in module.types.members(ty).iter().zip(0..) {
            let mut layout = Layout::default();
            self.indent();
            if let Some(packing) = packing {
                let (offset, extent) =
                    (member.offset.map(u64::from), module.packed_extent(member.ty, member.matrix, packing));
                let natural = end.zip(extent).map(|(end, extent): (u64, _)| end.next_multiple_of(extent.alignment));
                if self.dialect().is_vulkan && self.dialect().is_es {
                    layout.number(self, "offset", member.offset.filter(|_| offset != natural));
                } else {
                    layout.gated(self, "offset", member.offset.filter(|_| offset != natural), &gates::ENHANCED_LAYOUTS);
                }
                if is_row_major(module, member) {
                    layout.word(self, "row_major");
                }
                // After an array that specialization can resize, the next offset is always stated.
                let is_sized = !module.types.holds(member.ty, Contents::SPECIALIZED_ARRAY);
                end = offset.zip(extent).map(|(offset, extent)| offset + extent.size).filter(|_| is_sized);
            } else {
                layout.varying(self, &Decorations { offset: member.offset, ..member.decorations }, space, true);
            }
            layout.end(self, "");
            let qualifiers = member.decorations.qualifiers | inherited | self.integer_interpolation(member.ty, space);
            self.qualifiers(qualifiers - stated, space, member.ty);
            self.precision(member_precision(member.decorations.qualifiers), member.ty);
            self.declaration(member.ty, |this| this.member(ty, index));
            self.push(";\n");
        }
        if module.types.members(ty).is_empty() {
            self.line(PLACEHOLDER);
        }
        self.close();
        name
    }

    /// Writes the blocks of EXT_shader_pixel_local_storage.
    pub(super) fn pixel_local_storage(&mut self) {
        let module = self.module;
        for (space, head) in
            [(Space::Input, "__pixel_local_inEXT _PLSIn"), (Space::Output, "__pixel_local_outEXT _PLSOut")]
        {
            let variables = module.globals().map(|global| global.value).filter(|&it| module.space(it) == Some(space));
            let members: Vec<_> = variables.filter_map(|it| Some((it, self.lowered.notes[it].pixel_local?))).collect();
            if members.is_empty() {
                continue;
            }
            self.push(head);
            self.open();
            for (variable, format) in members {
                self.indent();
                self.out.extend(["layout(", format.name(), ") "]);
                self.precision(module[variable].flags, format.ty());
                self.declaration(format.ty(), |this| this.name(variable));
                self.push(";\n");
            }
            self.close();
            self.push(";\n");
        }
    }
}
