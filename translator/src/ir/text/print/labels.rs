//! Decides what is declared, in which order and under which label. Nothing here depends on a handle's number.

use rustc_hash::FxHashMap;

use crate::ir::{FunctionId, Immediate, Length, Module, Name, Table, Type, TypeKind, Value};

/// A name, and how many things before it in its scope have the same one.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub name: Option<Name>,
    pub number: u32,
}

/// Something declared outside all functions.
#[derive(Clone, Copy)]
pub(super) enum Declaration {
    Struct(Type),
    Value(Value),
}

#[derive(Default)]
pub(super) struct Labels {
    /// Each comes after those that it uses.
    pub declarations: Vec<Declaration>,
    pub values: Table<Value, Option<Label>>,
    pub structs: Table<Type, Option<Label>>,
    pub functions: Table<FunctionId, Option<Label>>,
}

#[derive(Default)]
struct Counts(FxHashMap<Option<Name>, u32>);

impl Counts {
    /// The next label for a name, after all those that the `outer` scope has for it.
    fn label(&mut self, name: Option<Name>, outer: Option<&Self>) -> Option<Label> {
        let count = self.0.entry(name).or_insert_with(|| outer.and_then(|outer| outer.0.get(&name)).map_or(0, |n| *n));
        *count += 1;
        Some(Label { name, number: *count - 1 })
    }
}

struct Labeller<'m> {
    module: &'m Module,
    labels: Labels,
    values: Counts,
    structs: Counts,
}

impl Labels {
    pub fn of(module: &Module) -> Self {
        let mut labeller =
            Labeller { module, labels: Self::default(), values: Counts::default(), structs: Counts::default() };
        labeller.module_scope();
        let mut functions = Counts::default();
        for function in module.functions() {
            labeller.labels.functions[function] = functions.label(module[function].name, None);
            labeller.function(function);
        }
        labeller.labels
    }
}

impl Labeller<'_> {
    fn module_scope(&mut self) {
        let module = self.module;
        for value in module.instructions(crate::ir::Block::MODULE) {
            self.declare(value);
        }
        for global in module.globals() {
            global.initializer.into_iter().for_each(|value| self.use_value(value));
            self.declare(global.value);
        }
        let sizes = module.entry_points.iter().filter_map(|entry| entry.workgroup_size);
        sizes.flatten().for_each(|value| self.use_value(value));
        for function in module.functions().map(|function| &module[function]) {
            self.use_type(function.result);
            for block in [function.parameters, function.locals, function.body] {
                module.walk(block, &mut |value| self.use_parts(value));
            }
        }
    }

    fn function(&mut self, function: FunctionId) {
        let (module, function) = (self.module, &self.module[function]);
        let mut targets = rustc_hash::FxHashSet::default();
        module.walk(function.body, &mut |value| {
            if let Immediate::Target(target) = module[value].immediate {
                targets.insert(target);
            }
        });
        let mut counts = Counts::default();
        for block in [function.parameters, function.locals, function.body] {
            module.walk(block, &mut |value| {
                if module[value].ty != Type::VOID || module[value].name.is_some() || targets.contains(&value) {
                    self.labels.values[value] = counts.label(module[value].name, Some(&self.values));
                }
            });
        }
    }

    fn declare(&mut self, value: Value) {
        self.use_parts(value);
        self.labels.values[value] = self.values.label(self.module[value].name, None);
        self.labels.declarations.push(Declaration::Value(value));
    }

    fn use_parts(&mut self, value: Value) {
        let module = self.module;
        self.use_type(module[value].ty);
        let cases = module.cases(value).iter().flat_map(|case| &case.values);
        module.operands(value).iter().chain(cases).for_each(|&operand| self.use_value(operand));
    }

    /// Arrays and structs are declared, since writing them inline could take exponential space.
    fn use_value(&mut self, value: Value) {
        let instruction = &self.module[value];
        if !instruction.op.is_constant() || self.labels.values[value].is_some() {
            return;
        }
        let is_aggregate = !instruction.ty.is_numeric() && !self.module.operands(value).is_empty();
        if is_aggregate || instruction.name.is_some() { self.declare(value) } else { self.use_parts(value) }
    }

    fn use_type(&mut self, ty: Type) {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Pointer(pointee, _) => self.use_type(pointee),
            TypeKind::Array(array) => {
                self.use_type(array.element);
                if let Length::Specialized(length) = array.length {
                    self.use_value(length);
                }
            }
            TypeKind::Struct(_) if self.labels.structs[ty].is_none() => {
                types.members(ty).iter().for_each(|member| self.use_type(member.ty));
                self.labels.structs[ty] = self.structs.label(types.as_struct(ty).and_then(|s| s.name), None);
                self.labels.declarations.push(Declaration::Struct(ty));
            }
            _ => {}
        }
    }
}
