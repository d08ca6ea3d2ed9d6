//! GLSL's restrictions on inputs, outputs and blocks.

use super::locations::matches_by_location;
use super::{Lowered, inexpressible};
use crate::back::glsl::gates;
use crate::ir::{BuiltIn, Contents, Decorations, Edit, Global, Module, Op, Qualifiers, Space, Stage, Type, Value};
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
            || (!self.needs.dialect.has(&gates::BLOCK_LOCATIONS)
                && !self.needs.dialect.is_vulkan
                && !module.source.is_opengl
                && matches_by_location(module, self.options))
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
            // The member that an empty struct is given would take a location.
            || module.types.holds(ty, Contents::EMPTY_STRUCT)
            || module.types.members(ty).iter().any(|member| {
                member.decorations.built_in.is_some()
                    || (!is_block && (member.offset.is_some() || needs_block(&member.decorations)))
            })
    }

    /// Whether GLSL has no value for what a pointer points to: a block, an array of vertices, or an unsized built-in.
    #[inline]
    pub(super) fn is_only_parts(&self, module: &Module, pointer: Value) -> bool {
        let Some((ty, space)) = module.type_of(pointer).as_pointer() else { return false };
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
