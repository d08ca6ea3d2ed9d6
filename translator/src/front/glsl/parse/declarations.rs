//! Declarations of variables and constants, and their initializers.

use super::layout::{Id, Ids};
use super::operand::{Constness, Lock, Operand, Precision, Shape, Traits};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::{Meaning, Record};
use super::types::Specifier;
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Flavor, Kind, Symbol, Token};
use crate::ir::{Block, Contents, Decorations, Effect, Immediate, Op, Qualifiers, Space, Span, Type, Value};

const NOT_IN_FUNCTIONS: &str = "a variable in a function can only be `const` or unqualified";

/// One variable of a declaration.
#[derive(Clone, Copy)]
pub(super) struct Declarator<'q> {
    pub(super) qualifier: &'q Qualifier,
    pub(super) name: Token,
    pub(super) specifier: Specifier,
    pub(super) precision: Precision,
}

impl Parser<'_> {
    /// Any declaration. It gives the variable's name if there is just one, with a constant initializer.
    pub(super) fn declaration(&mut self) -> Parsed<Option<Symbol>> {
        self.b.span = self.peek().span;
        if self.peek().kind == Kind::Precision {
            return self.precision_statement().map(|()| None);
        }
        let qualifier = self.qualifier()?;
        if qualifier.words.contains(Words::SUBROUTINE) {
            return self.subroutine_declaration(&qualifier).map(|()| None);
        }
        if !qualifier.is_empty() {
            let (first, second) = (self.peek(), self.tokens.peek_at(1).kind);
            match (first.kind, second) {
                (Kind::Semicolon, _) => return self.default_declaration(&qualifier).map(|()| None),
                (Kind::Identifier, Kind::LeftBrace) => return self.block(&qualifier).map(|()| None),
                (Kind::Identifier, Kind::Semicolon | Kind::Comma) if self.struct_named(first).is_none() => {
                    return self.requalify(&qualifier).map(|()| None);
                }
                _ => {}
            }
        }
        let first = self.peek();
        let base = self.specifier()?;
        if self.accept(Kind::Semicolon) {
            self.empty_declaration(&qualifier, base, first.span);
            return Ok(None);
        }
        if self.tokens.peek_at(1).kind == Kind::LeftParen {
            let defines_struct = first.kind == Kind::Struct && self.dialect().since(300, u16::MAX);
            self.check(!defines_struct, first.span, "a function's result cannot define a struct");
            return self.function(&qualifier, base, first.span).map(|()| None);
        }
        // The grammar lets the first declarator be empty.
        let mut is_first = !self.accept(Kind::Comma);
        let precision = self.precision(qualifier.precision, base, first.span);
        loop {
            let name = self.expect(Kind::Identifier)?;
            let is_constant =
                self.declarator(Declarator { qualifier: &qualifier, name, specifier: base, precision })?;
            self.note_precise(&qualifier, name);
            if !self.accept(Kind::Comma) {
                self.expect(Kind::Semicolon)?;
                return Ok((is_first && is_constant).then(|| name.symbol()));
            }
            is_first = false;
        }
    }

    /// The `bool b = x` of a loop's condition.
    pub(super) fn condition_declaration(&mut self) -> Parsed<Operand> {
        let (qualifier, span) = (self.qualifier()?, self.peek().span);
        let (specifier, name) = (self.specifier()?, self.expect(Kind::Identifier)?);
        if self.peek().kind != Kind::Assign {
            return self.unexpected("`=`");
        }
        let precision = self.precision(qualifier.precision, specifier, span);
        self.declarator(Declarator { qualifier: &qualifier, name, specifier, precision })?;
        self.note_precise(&qualifier, name);
        match self.scopes.find(name.symbol()) {
            Some(&Meaning::Variable(variable)) => Ok(self.mention(variable, name.span)),
            _ => self.fail(name.span, "this is not a variable"),
        }
    }

    /// A declaration without a name: a struct's, or an atomic counter's default offset.
    fn empty_declaration(&mut self, qualifier: &Qualifier, base: Specifier, span: Span) {
        if base.flavor == Flavor::AtomicCounter {
            return self.default_counter_offset(qualifier);
        }
        if qualifier.precision != Precision::None {
            self.precision(qualifier.precision, base, span);
        }
        match qualifier.storage {
            Some(_) if !self.scopes.is_global() => self.error(qualifier.span, NOT_IN_FUNCTIONS),
            None | Some(Storage::Uniform | Storage::Shared) => self.check(
                !qualifier.interpolates() && !qualifier.qualifiers.contains(Qualifiers::INVARIANT),
                qualifier.span,
                "these qualifiers are only for inputs and outputs",
            ),
            Some(storage) => {
                if let Ok(space) = self.qualified_space(qualifier, storage) {
                    self.check_varying_qualifiers(qualifier, space);
                }
            }
        }
        self.allow_layout(&qualifier.layout, Ids::NONE, "a declaration without a variable", qualifier.span);
        self.check(!(self.is_es() && self.is_unsized(base.ty)), span, "the array needs a size");
    }

    /// The rest of a variable's declaration after its name. It tells whether there was a constant initializer.
    fn declarator(&mut self, declarator: Declarator<'_>) -> Parsed<bool> {
        let result = self.variable(declarator);
        let symbol = declarator.name.symbol();
        if result.is_err() && self.scopes.find_here(symbol).is_none() {
            self.scopes.insert(symbol, Meaning::Poisoned);
        }
        result
    }

    fn variable(&mut self, mut declarator: Declarator<'_>) -> Parsed<bool> {
        let Declarator { qualifier, name, .. } = declarator;
        declarator.specifier.ty = self.array_of(declarator.specifier.ty)?;
        if declarator.specifier.ty == Type::VOID {
            return self.fail(name.span, "a variable cannot be `void`");
        }
        let start = self.b.last(self.b.block);
        let initializer = if self.accept(Kind::Assign) { Some(self.initializer(declarator.specifier)?) } else { None };
        if let Some(initializer) = &initializer {
            declarator.specifier.ty = initializer.ty;
            self.check_whole_array(initializer.ty, name.span);
        }
        let ty = declarator.specifier.ty;
        if !ty.is_numeric() || declarator.specifier.flavor != Flavor::Plain {
            self.check_variable_type(&declarator)?;
        }
        if self.scopes.is_global() && self.text(name.symbol()).starts_with("gl_") && initializer.is_none() {
            return self.redeclare_built_in(&declarator).map(|()| false);
        }
        if self.b.types.as_array(ty).is_some() && self.redeclare_array(&declarator, initializer)? {
            return Ok(false);
        }
        if qualifier.storage.is_some() {
            if !self.scopes.is_global() {
                return self.fail(qualifier.span, NOT_IN_FUNCTIONS);
            }
            self.check(!qualifier.is_const(), qualifier.span, "`const` cannot go with another storage qualifier");
            return self.interface_variable(&declarator, initializer).map(|()| false);
        }
        if !qualifier.is_empty() {
            let is_plain = qualifier.qualifiers.is_empty() && !qualifier.interpolates();
            self.check(
                is_plain,
                qualifier.span,
                "these qualifiers are only for a shader's inputs, outputs and resources",
            );
            let allowed = Ids::NONE.with_if(qualifier.is_const() && self.scopes.is_global(), Ids::of(&[Id::Constant]));
            self.allow_layout(&qualifier.layout, allowed, "this variable", qualifier.span);
        }
        if qualifier.is_const() {
            return self.constant(&declarator, initializer).map(|()| false);
        }
        if let Some(initializer) =
            initializer.filter(|it| self.scopes.is_global() && it.traits.constness > Constness::Specialized)
        {
            self.check_global_initializer(start, initializer.span);
        }
        self.plain_variable(&declarator, initializer.map(|initializer| initializer.value), None)?;
        Ok(initializer.is_some_and(|initializer| initializer.is_constant()))
    }

    fn check_variable_type(&mut self, declarator: &Declarator<'_>) -> Parsed<()> {
        let Declarator { qualifier, name, specifier, .. } = *declarator;
        if self.is_opaque(specifier) && qualifier.storage != Some(Storage::Uniform) {
            return self.fail(name.span, "samplers, images and atomic counters must be `uniform`");
        }
        let Some(array) = self.b.types.as_array(specifier.ty) else { return Ok(()) };
        if self.b.types.holds(array.element, Contents::RUNTIME_ARRAY) {
            return self.fail(name.span, "only an array's first size can be left out");
        }
        let is_by_vertex = qualifier
            .storage
            .and_then(|it| self.varying_space(it))
            .is_some_and(|space| self.is_by_vertex(space, qualifier.qualifiers));
        let is_descriptor = self.has(&gates::DESCRIPTOR_INDEXING) && self.is_opaque(specifier);
        let is_built_in = self.text(name.symbol()).starts_with("gl_");
        if self.is_es() && self.is_unsized(specifier.ty) && !(is_by_vertex || is_descriptor || is_built_in) {
            return self.fail(name.span, "the array needs a size");
        }
        Ok(())
    }

    /// WebGL 1 content reads uniforms and other globals in global initializers, so browsers only warn about that.
    fn check_global_initializer(&mut self, start: Option<Value>, span: Span) {
        let b = &self.b;
        let mut code =
            std::iter::successors(start.map_or(b.first(b.block), |start| b.next(start)), |&value| b.next(value));
        let is_tolerated = |value: Value| match b[value].op {
            Op::Load => !b.space(b.operands(value)[0]).is_some_and(Space::is_varying),
            op => op.effect() == Effect::Pure,
        };
        if self.follows_appendix_a() && code.all(is_tolerated) {
            self.warn(span, "a global initializer should be a constant expression");
        } else {
            self.require(&gates::RUNTIME_GLOBAL_INITIALIZERS, span);
        }
    }

    /// A value of the wanted type, with any sizes that the type lacks.
    fn initializer(&mut self, wanted: Specifier) -> Parsed<Operand> {
        if self.peek().kind == Kind::LeftBrace {
            return self.nested(|this| this.initializer_list(wanted));
        }
        let operand = self.assignment()?;
        let operand = self.value(operand)?;
        let ty = if wanted.ty.is_numeric() { wanted.ty } else { self.sized_like(wanted.ty, operand.ty) };
        match self.coerce(&operand, ty, wanted.flavor) {
            Some(value) => Ok(Operand { value, ty, ..operand }),
            None => {
                let (found, wanted) =
                    (self.describe(operand.ty, operand.flavor), self.describe(wanted.ty, wanted.flavor));
                self.fail(operand.span, format!("cannot initialize {wanted} with {found}"))
            }
        }
    }

    fn initializer_list(&mut self, wanted: Specifier) -> Parsed<Operand> {
        let span = self.advance().span;
        if self.is_opaque(wanted) {
            return self.fail(span, "samplers, images and atomic counters have no initializer");
        } else if self.accept(Kind::RightBrace) {
            self.require(&gates::NULL_INITIALIZERS, span);
            if self.b.types.holds(wanted.ty, Contents::RUNTIME_ARRAY) {
                return self.fail(span, "an empty initializer gives the array no size");
            }
            return Ok(Operand {
                flavor: wanted.flavor,
                ..Operand::new(self.b.zero(wanted.ty), wanted.ty, Traits::default(), span)
            });
        }
        self.require(&gates::INITIALIZER_LISTS, span);
        let (mut parts, mut traits) = (Vec::new(), Traits::default());
        loop {
            let part = self.part_of(wanted, parts.len() as u32);
            if part.ty == Type::VOID {
                return self.fail(
                    self.peek().span,
                    format!("{} has no part for this value", self.describe(wanted.ty, wanted.flavor)),
                );
            }
            let part = self.initializer(part)?;
            traits = traits.merge(part.traits);
            parts.push(part);
            if !self.accept(Kind::Comma) || self.peek().kind == Kind::RightBrace {
                break;
            }
        }
        self.expect(Kind::RightBrace)?;
        let value = self.aggregate(wanted, &parts, span)?;
        Ok(Operand { flavor: wanted.flavor, ..self.result(value, traits, span)? })
    }

    fn constant(&mut self, declarator: &Declarator<'_>, initializer: Option<Operand>) -> Parsed<()> {
        let Declarator { qualifier, name, precision, .. } = *declarator;
        let Some(mut constant) = initializer else { return self.fail(name.span, "a constant needs an initializer") };
        let constness = constant.traits.constness;
        if let Some(id) = qualifier.layout.number(Id::Constant) {
            if !constant.is_constant() || !constant.ty.is_scalar() {
                return self.fail(constant.span, "a specialization constant must be a scalar with a constant value");
            }
            let is_new = self.defaults.constant_ids.insert(id);
            self.check(is_new, qualifier.span, "another constant has this `constant_id`");
            constant.value = self.specialization_constant(constant.value, id);
            constant.traits.constness = Constness::Specialized;
        } else if constness > Constness::Specialized || !self.b.is_module_scope(constant.value) {
            if constness > Constness::Specialized && self.scopes.is_global() {
                return self.fail(constant.span, "a global constant's initializer must be a constant expression");
            } else if constness > Constness::Specialized {
                self.require(&gates::RUNTIME_CONSTANTS, constant.span);
            }
            return self.plain_variable(declarator, Some(constant.value), Some((Lock::Constant, constness)));
        }
        if !self.b[constant.value].op.is_constant() && self.b[constant.value].name.is_none() {
            self.b[constant.value].name = Some(self.name(name.symbol()));
        }
        if self.scopes.is_global() && !self.is_es() && !self.is_vulkan() {
            let name = self.name(name.symbol());
            self.constants.push((name, constant.value));
        }
        (constant.traits, constant.shape) = (Traits { precision, depth: 0, ..constant.traits }, Shape::Other);
        self.declare(name, Meaning::Variable(constant))
    }

    pub(super) fn specialization_constant(&mut self, default: Value, id: u32) -> Value {
        let ty = self.b.type_of(default);
        self.b.at(Block::MODULE, None, |b| {
            b.emit_with(Op::SpecializationConstant, ty, &[default], Immediate::SpecializationId(id))
        })
    }

    /// A variable of a function or of an invocation. `fixed` is for a `const` that is computed at run time.
    fn plain_variable(
        &mut self,
        declarator: &Declarator<'_>,
        initial: Option<Value>,
        fixed: Option<(Lock, Constness)>,
    ) -> Parsed<()> {
        let Declarator { qualifier, name, specifier: Specifier { ty, flavor }, precision } = *declarator;
        let is_global = self.scopes.is_global();
        let pointer =
            if is_global { self.b.add_global(ty, Space::Private, Decorations::default()) } else { self.b.local(ty) };
        self.label_variable(pointer, Some(name), precision);
        let mut variable = if is_global || self.is_unsized(ty) {
            let id = self.records.add(Record::new(pointer, ty, flavor, precision, name.span));
            self.records[id].variable.has_computed_initializer =
                initial.is_some_and(|value| !self.b.is_module_scope(value));
            self.records.operand(id)
        } else {
            Operand { flavor, ..Operand::variable(pointer, ty, precision, name.span) }
        };
        variable.traits.is_non_uniform = qualifier.words.contains(Words::NON_UNIFORM);
        if let (Some((lock, constness)), Some(place)) = (fixed, &mut variable.place) {
            place.lock = Some(lock);
            variable.traits.constness =
                if constness == Constness::Specialized { constness } else { Constness::Runtime };
        }
        match initial {
            Some(value) => self.initialize(pointer, value),
            None if self.body.flow.continues.is_some() => {
                let block = self.b.block;
                self.loop_declarations.push((pointer, block, self.b.last(block)));
            }
            None => {}
        }
        self.declare(name, Meaning::Variable(variable))
    }

    pub(super) fn initialize(&mut self, pointer: Value, value: Value) {
        let is_known = self.b.is_module_scope(value);
        match self.b.global_mut(pointer).filter(|_| is_known) {
            Some(global) => global.initializer = Some(value),
            None => _ = self.b.store(pointer, value),
        }
    }

    #[inline]
    pub(super) fn label_variable(&mut self, variable: Value, name: Option<Token>, precision: Precision) {
        self.b[variable].name = name.map(|name| self.name(name.symbol()));
        self.b[variable].span = name.map_or(self.b.span, |name| name.span);
        self.b.add_flags(variable, precision.flags());
    }
}
