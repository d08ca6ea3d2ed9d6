//! A shader while it is linked: views of its declarations, and the edits that several steps make.

use super::matching::{PRECISION, Rules, Typed, constant_bits, difference, qualifier_difference};
use crate::front::glsl::{Compatibility, Shader, Variable};
use crate::ir::{BuiltIn, Decorations, Global, Module, Op, Qualifiers, Space, Stage, Table, Type, Value};
use crate::passes::prune::mentioned_variables;
use crate::passes::retype::follow_types;

/// A module-scope variable, with all that is known about it.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'s> {
    pub module: &'s Module,
    pub variable: &'s Variable,
    pub decorations: &'s Decorations,
    pub value: Value,
    pub space: Space,
    /// The name that it is matched by, which for a block is not its instance's.
    pub name: &'s str,
    pub is_block: bool,
}

impl Declaration<'_> {
    /// Its qualifiers, with its precision.
    pub fn qualifiers(&self) -> Qualifiers {
        self.decorations.qualifiers | Qualifiers::of_precision(self.module[self.value].flags)
    }

    pub fn has_instance_name(&self) -> bool {
        self.is_block && !self.module.name_of(self.value).is_empty()
    }

    /// What the names of its parts start with in OpenGL's API.
    pub fn prefix(&self) -> &str {
        if self.is_block && !self.has_instance_name() { "" } else { self.name }
    }

    /// The names that it puts into the global scope.
    pub fn global_names(&self) -> Vec<&str> {
        match (self.is_block, self.has_instance_name()) {
            (false, _) => vec![self.name],
            (true, true) => Vec::new(),
            (true, false) => {
                let members = self.module.types.members(self.variable.declared);
                members.iter().map(|member| self.module.names.text(member.name)).collect()
            }
        }
    }

    /// The bits of its constant initializer.
    pub fn initial_bits(&self) -> Option<Vec<u64>> {
        let (constant, mut bits) = (self.module.global(self.value)?.initializer?, Vec::new());
        constant_bits(self.module, constant, self.variable.declared, &mut bits);
        Some(bits)
    }

    /// How another declaration of the same variable differs in all but its type, as a clause.
    pub fn conflict(&self, other: &Declaration, qualifiers: Qualifiers) -> Option<String> {
        let (ours, theirs) = (self.decorations, other.decorations);
        let numbers = [
            ("locations", ours.location, theirs.location),
            (
                "components",
                ours.location.and(ours.component.or(Some(0))),
                theirs.location.and(theirs.component.or(Some(0))),
            ),
            ("indices", ours.index, theirs.index),
            ("bindings", ours.binding, theirs.binding),
            ("offsets", ours.offset, theirs.offset),
            ("streams", ours.stream, theirs.stream),
            ("transform feedback buffers", ours.xfb_buffer, theirs.xfb_buffer),
        ];
        if let Some((what, Some(a), Some(b))) = numbers.iter().find(|(_, a, b)| a.is_some() && b.is_some() && a != b) {
            return Some(format!("they have the {what} {a} and {b}"));
        }
        let (a, b) = (self.variable, other.variable);
        let initializers = self.initial_bits().zip(other.initial_bits());
        let problems = [
            (a.flavor != b.flavor, "their types differ"),
            (self.has_instance_name() != other.has_instance_name(), "only one has an instance name"),
            ((a.packing, a.is_row_major) != (b.packing, b.is_row_major), "their layout qualifiers differ"),
            (initializers.is_some_and(|(a, b)| a != b), "their initializers differ"),
        ];
        let problem = problems.iter().find(|problem| problem.0).map(|problem| problem.1.to_owned());
        problem.or_else(|| qualifier_difference(self.qualifiers(), other.qualifiers(), qualifiers))
    }

    /// How the type of another declaration differs, in what the author wrote or in its layout.
    pub fn type_difference(&self, other: &Declaration, rules: Rules) -> Option<String> {
        let (a, b) = (self.module, other.module);
        let in_memory = Rules { qualifiers: rules.qualifiers - PRECISION, ..rules };
        difference(Typed(a, self.variable.declared), Typed(b, other.variable.declared), rules).or_else(|| {
            let stored = (Typed(a, a.pointee(self.value)), Typed(b, b.pointee(other.value)));
            self.space.is_buffer().then(|| difference(stored.0, stored.1, in_memory))?
        })
    }
}

impl Shader {
    /// The variables that have not been removed.
    pub(super) fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> + Clone {
        self.variables.iter().filter_map(|variable| self.declaration(variable))
    }

    #[inline]
    pub(super) fn declaration<'s>(&'s self, variable: &'s Variable) -> Option<Declaration<'s>> {
        let (module, value) = (&self.module, variable.value);
        let block = module.types.as_struct(module.types.innermost(variable.declared)).filter(|it| it.is_block);
        Some(Declaration {
            module,
            variable,
            decorations: &module.global(value)?.decorations,
            value,
            space: module.space(value)?,
            name: module.names.text(block.map_or(module[value].name, |block| block.name)),
            is_block: block.is_some(),
        })
    }

    pub(super) fn subroutines(&self) -> impl Iterator<Item = super::Subroutine> {
        self.functions.iter().filter_map(|function| {
            let index = function.subroutine_index?;
            let name = self.module.names.text(self.module[function.id].name).to_owned();
            Some(super::Subroutine { stage: self.stage, name, index })
        })
    }

    pub(super) fn built_in(&self, built_in: BuiltIn, space: Space) -> Option<Declaration<'_>> {
        let is_it = |it: &&Variable| {
            self.module.global(it.value).is_some_and(|global| global.decorations.built_in == Some(built_in))
                && self.module.space(it.value) == Some(space)
        };
        self.declaration(self.variables.iter().find(is_it)?)
    }

    pub(super) fn compatibility(&self, which: Compatibility) -> Option<Declaration<'_>> {
        self.variables.iter().filter(|it| it.compatibility == Some(which)).find_map(|it| self.declaration(it))
    }

    pub(super) fn decorations_mut(&mut self, variable: Value) -> &mut Decorations {
        &mut self.module.global_mut(variable).expect("the linker only decorates variables that it keeps").decorations
    }

    /// The variables that the code names now, which are fewer than the author's text did.
    pub(super) fn live_variables(&self) -> Table<Value, bool> {
        mentioned_variables(&self.module, self.module.functions())
    }

    /// Declares a variable that later steps treat as one of the language's own.
    pub(super) fn add_variable(
        &mut self,
        name: &str,
        ty: Type,
        space: Space,
        decorations: Decorations,
    ) -> &mut Variable {
        let value = self.module.add_global(ty, space, decorations);
        self.module.set_name(value, name);
        if space.is_varying() {
            self.module.entry_points[0].interface.push(value);
        }
        let index = self.variables.len();
        self.variables.push(Variable { is_used: true, is_built_in: true, ..Variable::new(value, ty) });
        &mut self.variables[index]
    }

    /// Gives an input's or an output's outermost array another length. The code must only name its elements.
    pub(super) fn resize(&mut self, variable: Value, length: u32) {
        let Some(element) = self.module.types.part(self.module.pointee(variable), 0) else { return };
        let ty = self.module.types.fixed_array(element, length);
        self.retype(variable, ty);
    }

    /// The same for the innermost array, which is not the one of vertices. One that is used whole stays as it is.
    pub(super) fn resize_innermost(&mut self, variable: Value, length: u32) {
        let (whole, module) = (self.module.pointee(variable), &mut self.module);
        let mut is_used_whole = false;
        module.walk_all(|value| {
            let mut pointers = module.operands(value).iter().filter(|&&it| module.path(it).0 == variable);
            is_used_whole |= module[value].op != Op::Access && pointers.any(|&it| !module.pointee(it).is_numeric());
        });
        let mut lengths = module.types.lengths(whole);
        lengths.last_mut().filter(|_| !is_used_whole).into_iter().for_each(|last| *last = length);
        let element = module.types.innermost(whole);
        let ty = lengths.iter().rev().fold(element, |ty, &length| module.types.fixed_array(ty, length));
        self.retype(variable, ty);
    }

    fn retype(&mut self, variable: Value, ty: Type) {
        let module = &mut self.module;
        if module.pointee(variable) != ty {
            self.variables.iter_mut().filter(|facts| facts.value == variable).for_each(|facts| facts.declared = ty);
            module[variable].ty = ty.pointer(module.space(variable).unwrap_or(Space::Private));
            follow_types(module);
        }
    }

    /// Has later steps treat the varyings that a pass declared as the author's. They are the values from `first` on.
    pub(super) fn adopt_varyings(&mut self, first: usize) {
        let module = &self.module;
        let is_new = |global: &&Global| {
            global.value >= Value::new(first)
                && global.decorations.built_in.is_none()
                && module.space(global.value).is_some_and(Space::is_varying)
        };
        let new =
            module.globals().filter(is_new).map(|global| Variable::new(global.value, module.pointee(global.value)));
        self.variables.extend(new.map(|variable| Variable { is_used: true, ..variable }));
    }
}

/// A stage, as messages name it before the word "shader".
pub(super) fn noun(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vertex",
        Stage::TessellationControl => "tessellation control",
        Stage::TessellationEvaluation => "tessellation evaluation",
        Stage::Geometry => "geometry",
        Stage::Fragment => "fragment",
        Stage::Compute => "compute",
    }
}
