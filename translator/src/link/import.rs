//! Copies types, constants and code from one module into another.

use super::matching::{Rules, Typed, difference};
use crate::ir::{
    Array, Block, Decorations, FunctionId, Immediate, Length, Module, Name, Op, Span, Table, Type, TypeKind, Value,
    Values,
};

/// What each part of `source` has become so far.
pub(super) struct Importer<'s> {
    source: &'s Module,
    types: Table<Type, Option<Type>>,
    /// The caller says here what stands for each module-scope variable.
    pub values: Table<Value, Option<Value>>,
    pub functions: Table<FunctionId, Option<FunctionId>>,
}

impl<'s> Importer<'s> {
    pub fn new(source: &'s Module) -> Self {
        Self { source, types: Table::default(), values: Table::default(), functions: Table::default() }
    }

    fn name(&self, module: &mut Module, name: Option<Name>) -> Option<Name> {
        name.map(|name| module.names.intern(&self.source.names[name]))
    }

    /// The same type in `module`. A struct is one that is there already, if they are declared alike.
    pub fn ty(&mut self, module: &mut Module, ty: Type) -> Type {
        if let Some(known) = self.types[ty] {
            return known;
        }
        let source = self.source;
        let imported = match source.types.kind(ty) {
            TypeKind::Void | TypeKind::Numeric => return ty,
            TypeKind::Array(array) => {
                let length = match array.length {
                    Length::Specialized(length) => Length::Specialized(self.value(module, length)),
                    length => length,
                };
                let element = self.ty(module, array.element);
                module.types.array(Array { element, length, ..array })
            }
            TypeKind::Pointer(pointee, space) => return self.ty(module, pointee).pointer(space),
            TypeKind::Image(image) => module.types.image(image),
            TypeKind::SampledImage(image) => module.types.sampled_image(image),
            TypeKind::Sampler => module.types.sampler(),
            TypeKind::Struct(_) => {
                let name = self.name(module, source.types.as_struct(ty).and_then(|definition| definition.name));
                let is_same = |&known: &Type| {
                    module.types.as_struct(known).is_some_and(|definition| definition.name == name)
                        && difference(Typed(module, known), Typed(source, ty), Rules::SAME_STAGE).is_none()
                };
                module.types.iter().find(is_same).unwrap_or_else(|| self.new_struct(module, ty))
            }
        };
        *self.types[ty].insert(imported)
    }

    fn new_struct(&mut self, module: &mut Module, ty: Type) -> Type {
        let mut definition = self.source.types.as_struct(ty).cloned().unwrap_or_default();
        definition.name = self.name(module, definition.name);
        for member in &mut definition.members {
            (member.name, member.ty) = (self.name(module, member.name), self.ty(module, member.ty));
        }
        module.types.add_struct(definition)
    }

    /// A new module-scope variable like one of the source's, without its initializer.
    pub fn global(&mut self, module: &mut Module, variable: Value) -> Value {
        let pointer = self.ty(module, self.source.type_of(variable));
        let decorations = self.source.global(variable).map_or(Decorations::default(), |global| global.decorations);
        let (ty, space) = pointer.as_pointer().unwrap_or((Type::VOID, crate::ir::Space::Private));
        let copy = module.add_global(ty, space, decorations);
        module[copy].name = self.name(module, self.source[variable].name);
        module.add_flags(copy, self.source[variable].flags);
        if space.is_varying() {
            module.entry_points.iter_mut().for_each(|entry| entry.interface.push(copy));
        }
        *self.values[variable].insert(copy)
    }

    /// What stands for a value. Whatever is at module scope is copied when it is first needed.
    pub fn value(&mut self, module: &mut Module, value: Value) -> Value {
        if let Some(known) = self.values[value] {
            return known;
        }
        let source = self.source;
        let ty = self.ty(module, source.type_of(value));
        let imported = match source[value].op {
            Op::Constant => module.constant_bits(ty, source.as_bits(value).unwrap_or(0)),
            Op::Null => module.zero(ty),
            Op::Undefined => module.undefined(ty),
            Op::ConstantComposite => {
                let parts = self.operands(module, value);
                module.constant_composite(ty, &parts)
            }
            Op::Global => self.global(module, value),
            _ => self.instruction(module, value, Block::MODULE),
        };
        *self.values[value].insert(imported)
    }

    fn operands(&mut self, module: &mut Module, value: Value) -> Values {
        self.source.operands(value).iter().map(|&operand| self.value(module, operand)).collect()
    }

    /// Copies every function.
    pub fn functions(&mut self, module: &mut Module) {
        let source = self.source;
        let mut copies = Vec::new();
        for function in source.functions() {
            let (name, result) = (self.name(module, source[function].name), self.ty(module, source[function].result));
            let copy = *self.functions[function].insert(module.add_function(name, result));
            module[copy].flags = source[function].flags;
            copies.push((&source[function], module[copy].clone()));
        }
        for (from, to) in copies {
            for (from, to) in [(from.parameters, to.parameters), (from.locals, to.locals), (from.body, to.body)] {
                self.block(module, from, to);
            }
        }
    }

    fn block(&mut self, module: &mut Module, from: Block, to: Block) {
        self.source.instructions(from).for_each(|value| _ = self.instruction(module, value, to));
    }

    fn instruction(&mut self, module: &mut Module, value: Value, block: Block) -> Value {
        let (source, original) = (self.source, self.source[value]);
        let immediate = match original.immediate {
            Immediate::Target(target) => Immediate::Target(self.value(module, target)),
            Immediate::Function(callee) => Immediate::Function(self.functions[callee].unwrap_or(callee)),
            Immediate::Blocks(..) => Immediate::Blocks(module.add_block(), module.add_block()),
            Immediate::Cases(_) => {
                let mut cases = source.cases(value).to_vec();
                for case in &mut cases {
                    case.block = module.add_block();
                    case.values.iter_mut().for_each(|label| *label = self.value(module, *label));
                }
                module.add_cases(cases)
            }
            other => other,
        };
        let (ty, operands) = (self.ty(module, original.ty), self.operands(module, value));
        let copy = module.create(original.op, ty, &operands, immediate);
        module.add_flags(copy, original.flags);
        // Its span counts the bytes of another text.
        (module[copy].name, module[copy].span) = (self.name(module, original.name), Span::default());
        module.insert(block, None, copy);
        self.values[value] = Some(copy);
        if let Some(default) = source.defaults[value] {
            module.defaults[copy] = Some(self.value(module, default));
        }
        for (from, to) in source.children(value).zip(module.children(copy).collect::<Vec<_>>()) {
            self.block(module, from, to);
        }
        copy
    }
}
