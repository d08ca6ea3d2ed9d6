//! Names the anonymous structs of uniforms, so that they can be declared apart from their variables.
//!
//! ```text
//! uniform struct { vec4 colour; } sun;  →  struct sun_struct { vec4 colour; }; uniform sun_struct sun;
//! ```
//!
//! The name comes from the variable's, so it is the same in every stage that declares the uniform.

use crate::ir::{Member, Module, Space, Struct, Type, Value, Values};

/// Names each anonymous struct that a loose uniform is or holds.
pub fn name_structs(module: &mut Module) {
    let variables = module.globals().map(|global| global.value);
    let uniforms: Values =
        variables.filter(|&variable| module.space(variable) == Some(Space::UniformConstant)).collect();
    for uniform in uniforms {
        let owner = module.name_of(uniform).to_owned();
        name_within(module, module.pointee(uniform), &owner);
    }
}

fn name_within(module: &mut Module, ty: Type, owner: &str) {
    let ty = module.types.innermost(ty);
    let Some(definition) = module.types.as_struct_mut(ty) else { return };
    definition.name.get_or_insert_with(|| module.names.intern(&format!("{owner}_struct")));
    for member in definition.members.clone() {
        if module.types.as_struct(module.types.innermost(member.ty)).is_some() {
            name_within(module, member.ty, &format!("{owner}_{}", module.names.text(member.name)));
        }
    }
}

/// A new struct without a layout.
pub fn add_struct(module: &mut Module, name: &str, members: Vec<Member>) -> Type {
    let name = Some(module.names.intern(name));
    module.types.add_struct(Struct { name, members, ..Struct::default() })
}

/// Names each block that has no instance name, which most languages need. The binding map keeps the source's name.
pub fn name_blocks(module: &mut Module) {
    let is_unnamed =
        |&of: &Value| module.name_of(of).is_empty() && module.types.as_struct(module.pointee(of)).is_some();
    for variable in module.globals_where(is_unnamed) {
        let name = module.resource_name(variable).to_ascii_lowercase();
        module.set_name(variable, &name);
    }
}
