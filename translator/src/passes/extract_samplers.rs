//! Moves samplers and images out of the structs of loose uniforms.
//!
//! ```text
//! struct Light { vec4 colour; sampler2D shadow; };      struct Light { vec4 colour; };
//! uniform Light lights[2];                          →   uniform Light lights[2];
//! texture(lights[i].shadow, p)                          uniform sampler2D lights_shadow[2];
//!                                                       texture(lights_shadow[i], p)
//! ```
//!
//! A function that takes such a struct becomes one copy for each uniform that it is given. A struct that is left
//! without members goes, with its variable or its member.

use rustc_hash::FxHashMap;

use super::bind_arguments::bind_arguments;
use super::flatten_descriptors::flatten_descriptors;
use super::prune::prune_functions;
use crate::ir::{Array, Contents, Decorations, Edit, Flags, Module, Op, Qualifiers, Space, Type, Value, Values};
use crate::{Deferred, Result};

/// A variable that was a member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extracted {
    /// The new variable. Its elements are those of all the arrays on the way to the member, in order.
    pub variable: Value,
    /// The uniform that held it.
    pub source: Value,
    /// The position of the member in each struct on the way.
    pub members: Vec<u32>,
}

/// Leaves no struct that holds an opaque type. Each uniform keeps its handle, unless nothing is left of it.
pub fn extract_samplers(module: &mut Module) -> Result<Vec<Extracted>> {
    let sources = module.globals_where(|&it| is_mixed(module, it));
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    prune_functions(module);
    bind_arguments(module, |module, argument| {
        let is_single_opaque =
            module.space(argument).is_none() || module.types.as_image(module.pointee(argument)).is_some();
        !is_single_opaque && is_mixed(module, module.path(argument).0)
    })?;
    let mut extractor = Extractor::default();
    for &source in &sources {
        let (name, flags) = (module.name_of(source).to_owned(), module[source].flags);
        let member = Member { name, flags, decorations: Decorations::default(), path: Vec::new(), arrays: Vec::new() };
        extractor.declare(module, source, module.pointee(source), member);
    }
    let original: FxHashMap<Value, Type> = sources.iter().map(|&source| (source, module.pointee(source))).collect();
    let mut emptied = Values::new();
    for &source in &sources {
        match extractor.stripped(module, original[&source]) {
            Some(ty) => module[source].ty = ty.pointer(Space::UniformConstant),
            None => emptied.push(source),
        }
    }
    module.rewrite(|b, value| {
        if b[value].op == Op::Load && holds_opaque_member(b, b.type_of(value)) {
            return Err(Deferred::LoadedOpaqueStruct.into());
        }
        let (source, indices) = b.path(value);
        let Some(&ty) = original.get(&source) else { return Ok(Edit::Keep) };
        let indices = Values::from_slice(indices);
        Ok(match extractor.redirect(b, source, ty, &indices) {
            Some((variable, indices)) => Edit::Replace(b.access(variable, &indices)),
            None => Edit::Remove,
        })
    })?;
    module.remove_globals(emptied);
    flatten_descriptors(module, |variable| extractor.extracted.iter().any(|it| it.variable == variable))?;
    Ok(extractor.extracted)
}

fn is_mixed(module: &Module, pointer: Value) -> bool {
    holds_opaque_member(module, module.pointee(pointer))
}

fn holds_opaque_member(module: &Module, ty: Type) -> bool {
    module.types.holds(ty, Contents::OPAQUE) && module.types.holds(ty, Contents::STRUCT)
}

/// The way from a uniform to something inside it.
#[derive(Clone)]
struct Member {
    name: String,
    flags: Flags,
    decorations: Decorations,
    path: Vec<u32>,
    arrays: Vec<Array>,
}

#[derive(Default)]
struct Extractor {
    extracted: Vec<Extracted>,
    /// Each struct without its opaque members, or nothing if it had no others.
    stripped: FxHashMap<Type, Option<Type>>,
}

impl Extractor {
    fn declare(&mut self, module: &mut Module, source: Value, mut ty: Type, mut way: Member) {
        while let Some(array) = module.types.as_array(ty) {
            way.arrays.push(array);
            ty = array.element;
        }
        if module.types.as_struct(ty).is_none() {
            let ty = way.arrays.iter().rev().fold(ty, |element, &array| module.types.array(Array { element, ..array }));
            let variable = module.add_global(ty, Space::UniformConstant, way.decorations);
            // A host finds it by name, so that must be no other variable's.
            let mut name = way.name.clone();
            while module.globals().any(|other| module.name_of(other.value) == name) {
                name.push('s');
            }
            module.set_name(variable, &name);
            module.add_flags(variable, way.flags);
            return self.extracted.push(Extracted { variable, source, members: way.path });
        }
        for (member, index) in module.types.members(ty).to_vec().into_iter().zip(0..) {
            if module.types.holds(member.ty, Contents::OPAQUE) {
                let (mut inner, qualifiers) = (way.clone(), member.decorations.qualifiers);
                inner.name = format!("{}_{}", way.name, module.names.text(member.name));
                inner.flags = qualifiers.precision();
                inner.decorations.qualifiers = qualifiers & Qualifiers::MEMORY;
                inner.path.push(index);
                self.declare(module, source, member.ty, inner);
            }
        }
    }

    /// What is left of a type without its opaque parts.
    fn stripped(&mut self, module: &mut Module, ty: Type) -> Option<Type> {
        if !module.types.holds(ty, Contents::OPAQUE) {
            return Some(ty);
        }
        let element = module.types.innermost(ty);
        if !self.stripped.contains_key(&element) {
            let mut definition = module.types.as_struct(element)?.clone();
            definition.members.retain_mut(|member| self.stripped(module, member.ty).map(|ty| member.ty = ty).is_some());
            let rest = (!definition.members.is_empty()).then(|| module.types.add_struct(definition));
            self.stripped.insert(element, rest);
        }
        self.stripped[&element].map(|rest| module.types.with_innermost(ty, rest))
    }

    /// The variable and indices that stand for a pointer into `source`. A part that has come apart has none: such a
    /// pointer only ever led to others, and they start from the variable.
    fn redirect(
        &mut self,
        module: &mut Module,
        source: Value,
        mut ty: Type,
        indices: &[Value],
    ) -> Option<(Value, Values)> {
        let (mut members, mut elements, mut remaining) = (Vec::new(), Values::new(), Values::new());
        for &index in indices {
            match module.as_index(index).filter(|_| module.types.as_struct(ty).is_some()) {
                Some(position) => {
                    let earlier: Vec<_> =
                        module.types.members(ty)[..position as usize].iter().map(|it| it.ty).collect();
                    let kept = earlier.into_iter().filter(|&ty| self.stripped(module, ty).is_some()).count();
                    members.push(position);
                    remaining.push(module.i32(kept as i32));
                }
                None => {
                    elements.push(index);
                    remaining.push(index);
                }
            }
            ty = module.indexed(ty, index)?;
        }
        if !module.types.holds(ty, Contents::OPAQUE) {
            return Some((source, remaining));
        }
        let extracted = self.extracted.iter().find(|it| it.source == source && it.members == members)?;
        Some((extracted.variable, elements))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::text;

    #[test]
    fn a_struct_that_is_loaded_whole_cannot_come_apart() {
        let source = r#"struct $Maps {
                layers: [sampled_image<D2, f32>; 3]
            }
            global %maps: uniform_constant $Maps
            entry Fragment "main" @main OriginUpperLeft
            function @main() {
                %all = Load %maps
            }"#;
        assert_eq!(extract_samplers(&mut text::parse(source).unwrap()), Err(Deferred::LoadedOpaqueStruct.into()));
    }
}
