//! Gathers the loose uniforms that hold data into one `std140` block.
//!
//! ```text
//! uniform float scale;  →  uniform DefaultUniforms { float scale; uint is_lit; };
//! uniform bool is_lit;     ... is_lit != 0u ...
//! ```
//!
//! Samplers must be out of structs already.

use super::aggregates::assemble;
use super::bind_arguments::bind_arguments;
use super::prune::prune_functions;
use crate::ir::lay_out::{LARGEST_BLOCK, Layouts};
use crate::ir::layout::Packing;
use crate::ir::{
    Builder, Decorations, Edit, Global, Member, Module, Op, Qualifiers, Scalar, Space, Struct, Table, Type, Value,
    Values,
};
use crate::{Error, Place, Result};

/// The block's name.
pub const DEFAULT_BLOCK: &str = "DefaultUniforms";

/// The block, and what it took the place of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gathered {
    /// The block's variable, which has no binding yet.
    pub block: Value,
    /// The variable that each member was. The host must write their initializers to the buffer.
    pub uniforms: Vec<Global>,
}

/// Replaces every loose uniform that is not opaque. There is no block if there are none.
pub fn gather_uniforms(module: &mut Module) -> Result<Option<Gathered>> {
    let is_loose = |module: &Module, pointer: Value| {
        module.space(pointer) == Some(Space::UniformConstant) && module.types.is_data(module.pointee(pointer))
    };
    let uniforms: Vec<Global> = module.globals().filter(|global| is_loose(module, global.value)).copied().collect();
    if uniforms.is_empty() {
        return Ok(None);
    }
    prune_functions(module);
    bind_arguments(module, is_loose)?;

    let member = |global: &Global| {
        let mut member = Member::new(module[global.value].name, module.pointee(global.value));
        member.decorations.qualifiers = Qualifiers::of_precision(module[global.value].flags);
        member
    };
    let members = uniforms.iter().map(member).collect();
    let name = Some(module.names.intern(DEFAULT_BLOCK));
    let definition = Struct { name, members, is_block: true, source_id: None };
    let stored = Layouts::default().place(module, definition, Packing::Std140, |_| false, |_, _, offset| offset);
    if stored.extent.size > LARGEST_BLOCK {
        return Err(Error::invalid(Place::Module, format_args!("the uniforms take more than {LARGEST_BLOCK} bytes")));
    }
    let block = module.add_global(stored.ty, Space::Uniform, Decorations::default());
    if module.source.is_opengl {
        // OpenGL lets no two blocks without instance names share a member's name, as those of two stages may.
        module.set_name(block, "uniforms");
    }

    let mut positions = Table::<Value, Option<u32>>::default();
    uniforms.iter().zip(0..).for_each(|(global, position)| positions[global.value] = Some(position));
    module.rewrite(|b, value| {
        let pointer = match b[value].op {
            Op::Access => value,
            Op::Load => b.operands(value)[0],
            _ => return Ok(Edit::Keep),
        };
        let (variable, indices) = b.path(pointer);
        let Some(position) = positions[variable] else { return Ok(Edit::Keep) };
        if pointer == value {
            // Each load makes its own pointer into the block.
            return Ok(Edit::Remove);
        }
        let mut indices = Values::from_slice(indices);
        indices.insert(0, b.i32(position as i32));
        let (stored, ty, flags) = (b.access(block, &indices), b[value].ty, b[value].flags);
        let loaded = load_as(b, stored, ty);
        b.add_flags(loaded, flags);
        Ok(Edit::Replace(loaded))
    })?;
    uniforms.iter().for_each(|global| module.remove_global(global.value));
    Ok(Some(Gathered { block, uniforms }))
}

/// What is in the block, as the type that the shader declared.
fn load_as(b: &mut Builder, pointer: Value, ty: Type) -> Value {
    if !ty.is_numeric() && b.types.scalars(ty).contains(Scalar::Bool) {
        return assemble(b, ty, |b, index| {
            let (part, ty) = (b.access(pointer, &[index]), b.indexed(ty, index).unwrap_or(Type::VOID));
            load_as(b, part, ty)
        });
    }
    let stored = b.load(pointer);
    if ty.scalar() == Some(Scalar::Bool) { b.convert(stored, Scalar::Bool) } else { b.copy_logical(stored, ty) }
}
