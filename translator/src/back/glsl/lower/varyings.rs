//! GLSL's restrictions on inputs, outputs and blocks.

use super::{Lowered, inexpressible};
use crate::back::glsl::gates;
use crate::ir::{BuiltIn, Decorations, Edit, Global, Module, Op, Qualifiers, Space, Stage, Type, Value};
use crate::passes::built_ins::load_built_in;
use crate::{Feature, Result};

impl Lowered<'_> {
    /// Whether the dialect has no way to declare a varying of this struct, though its members could be variables.
    fn must_flatten(&self, module: &Module, ty: Type) -> bool {
        let gate = if module.types.is_block(ty) { &gates::VARYING_BLOCKS } else { &gates::VARYING_STRUCTS };
        let is_nested =
            !module.types.is_block(ty) && module.types.members(ty).iter().any(|member| !member.ty.is_numeric());
        !self.needs.dialect.can(gate)
            || self.options.flatten_varyings
            || (is_nested && self.needs.dialect.is_es)
            || (self.options.links_by_location && !self.needs.dialect.has(&gates::BLOCK_LOCATIONS))
    }

    /// Built-ins are separate variables, attributes and colours cannot be structs, and only a block's members have layouts.
    pub(super) fn must_split(&self, module: &Module, global: &Global, ty: Type) -> bool {
        let is_block = module.types.is_block(ty);
        let needs_block = |decorations: &Decorations| {
            let precision = Qualifiers::MEDIUM_PRECISION | Qualifiers::LOW_PRECISION;
            decorations.location.is_some() || !precision.contains(decorations.qualifiers)
        };
        matches!(
            (self.stage, module.space(global.value)),
            (Stage::Vertex, Some(Space::Input)) | (Stage::Fragment, Some(Space::Output))
        ) || self.must_flatten(module, ty)
            || module.types.members(ty).iter().any(|member| {
                member.decorations.built_in.is_some()
                    || (!is_block && (member.offset.is_some() || needs_block(&member.decorations)))
            })
    }

    /// Whether GLSL has no value for what a pointer points to: a block, an array of vertices, or an unsized built-in.
    #[inline]
    pub(super) fn is_only_parts(&self, module: &Module, pointer: Value) -> bool {
        let Some((ty, space)) = module.types.as_pointer(module.type_of(pointer)) else { return false };
        if ty.is_numeric() || space <= Space::Private || space == Space::UniformConstant {
            return false;
        }
        let is_whole_array = |global: &Global| {
            module.is_arrayed_by_vertex(global, self.stage)
                || global.decorations.built_in == Some(BuiltIn::SampleMask)
                || self.notes[pointer].is_predeclared
        };
        let (inner, declared) =
            (module.types.innermost(ty), module.types.innermost(module.pointee(module.path(pointer).0)));
        (inner == declared && module.types.is_block(inner)) || module.global(pointer).is_some_and(is_whole_array)
    }

    /// Names what one stage hands to the next by where it is, and what belongs to one stage by that stage.
    pub(super) fn rename_for_linking(&self, module: &mut Module) {
        let stage = ["vertex", "control", "evaluation", "geometry", "fragment", "compute"][self.stage as usize];
        for global in module.globals().copied().collect::<Vec<_>>() {
            let (variable, notes) = (global.value, self.notes[global.value]);
            let block = module.types.innermost(module.pointee(variable));
            let location =
                global.decorations.location.or_else(|| module.types.members(block).first()?.decorations.location);
            let name = match (notes.resource, module.space(variable), location) {
                _ if notes.is_predeclared || notes.pixel_local.is_some() => continue,
                (Some(index), ..) => format!("{stage}_resource_{index}"),
                (_, Some(Space::Input), Some(_)) if self.stage == Stage::Vertex => continue,
                (_, Some(Space::Output), Some(_)) if self.stage == Stage::Fragment => continue,
                (_, Some(space @ (Space::Input | Space::Output)), Some(location)) => {
                    // With two stages the names can agree. With more, the version has locations.
                    let is_only_one = matches!(self.stage, Stage::Vertex | Stage::Fragment);
                    let side = if is_only_one || space == Space::Input { "varying" } else { "next" };
                    format!("{side}_{location}_{}", global.decorations.component.unwrap_or(0))
                }
                _ => continue,
            };
            module.set_name(variable, &name);
            let block_name = module.names.intern(&format!("{name}_block"));
            if let Some(definition) = module.types.as_struct_mut(block).filter(|definition| definition.is_block) {
                definition.name = Some(block_name);
            }
        }
    }
}

/// A tessellation control shader must name its own vertex as `gl_InvocationID` itself, without a cast.
pub(super) fn index_by_invocation(module: &mut Module) -> Result<()> {
    module.rewrite(|b, store| {
        if b[store].op != Op::Store {
            return Ok(Edit::Keep);
        }
        let pointer = b.operands(store)[0];
        let (root, indices) = b.path(pointer);
        let is_arrayed =
            b.global(root).is_some_and(|global| b.is_arrayed_by_vertex(global, Stage::TessellationControl));
        let Some(mut index) = indices.first().copied().filter(|_| is_arrayed) else { return Ok(Edit::Keep) };
        while b[index].op == Op::Bitcast {
            index = b.operands(index)[0];
        }
        let source = b.operands(index).first().and_then(|&variable| b.global(variable));
        if source.is_none_or(|global| global.decorations.built_in != Some(BuiltIn::InvocationId)) {
            return Err(inexpressible(Feature::Other("a store to a vertex that may be another invocation's")));
        }
        let mut indices = indices.to_vec();
        indices[0] = load_built_in(b, BuiltIn::InvocationId, Type::I32);
        b.operands_mut(store)[0] = b.access(root, &indices);
        Ok(Edit::Keep)
    })
}
