//! Subroutines. A subroutine uniform is a `uint` that holds a function's index, and a subroutine type is a function
//! that takes such an index as its last parameter and switches on it.

use super::layout::{Id, Ids};
use super::operand::{Operand, Precision};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::{Meaning, Record, RecordId};
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Flavor, Kind, Token};
use crate::ir::{Case, Contents, Decorations, Op, Space, Type, Values};

/// The fewest that OpenGL guarantees.
const MAX_SUBROUTINES: u32 = 256;

#[derive(Default)]
pub(super) struct Subroutines {
    /// The types in the parentheses of the last `subroutine` qualifier.
    listed: Vec<usize>,
    types: Vec<usize>,
    /// Each function that implements types, with those types.
    implementations: Vec<(usize, Vec<usize>)>,
}

impl Parser<'_> {
    /// `subroutine` or `subroutine(a, b)`.
    pub(super) fn subroutine_qualifier(&mut self, qualifier: &mut Qualifier) -> Parsed<()> {
        let span = self.advance().span;
        self.check(!qualifier.words.contains(Words::SUBROUTINE), span, "`subroutine` can only be given once");
        qualifier.words |= Words::SUBROUTINE;
        self.subroutines.listed.clear();
        if !self.accept(Kind::LeftParen) {
            return Ok(());
        }
        loop {
            let ty = self.subroutine_type()?;
            self.subroutines.listed.push(ty);
            if !self.accept(Kind::Comma) {
                return self.expect(Kind::RightParen).map(drop);
            }
        }
    }

    fn subroutine_type(&mut self) -> Parsed<usize> {
        let name = self.expect(Kind::Identifier)?;
        match self.scopes.find(name.symbol()) {
            Some(&Meaning::SubroutineType(ty)) => Ok(ty),
            _ => self.fail(name.span, format!("`{}` is not a subroutine type", self.text(name.symbol()))),
        }
    }

    /// The rest of a declaration whose qualifiers have `subroutine`.
    pub(super) fn subroutine_declaration(&mut self, qualifier: &Qualifier) -> Parsed<()> {
        let (listed, span) = (std::mem::take(&mut self.subroutines.listed), qualifier.span);
        let plain = Qualifier { words: qualifier.words - Words::SUBROUTINE - Words::LAYOUT, ..*qualifier };
        if !self.scopes.is_global() || self.is_vulkan() {
            return self.fail(span, "subroutines are declared at global scope, and not in Vulkan GLSL");
        } else if qualifier.storage == Some(Storage::Uniform) && listed.is_empty() {
            self.allow_layout(&qualifier.layout, Ids::of(&[Id::Location]), "a subroutine uniform", span);
            return self.subroutine_uniforms(&plain);
        }
        self.allow_layout(
            &qualifier.layout,
            Ids::NONE.with_if(!listed.is_empty(), Ids::of(&[Id::Index])),
            "this declaration",
            span,
        );
        let result = self.specifier()?;
        let (name, declared) = self.signature(&plain, result, span)?;
        if listed.is_empty() {
            let ty = self.add_function(declared, name)?;
            self.subroutines.types.push(ty);
            self.declare(name, Meaning::SubroutineType(ty))?;
            return self.expect(Kind::Semicolon).map(drop);
        }
        let fits = |&ty: &usize| {
            (self.functions[ty].result, &self.functions[ty].function.parameters)
                == (result, &declared.function.parameters)
        };
        self.check(
            listed.iter().all(fits),
            name.span,
            "the function's result and parameters must be those of its subroutine types",
        );
        let function = self.declare_function(name, declared, true)?;
        if let Some(index) = qualifier.layout.number(Id::Index) {
            self.require(&gates::UNIFORM_LOCATIONS, span);
            let is_free = index < MAX_SUBROUTINES && !self.is_index_taken(index);
            self.check(is_free, span, "a subroutine's index must be its own, and below 256");
            self.functions[function].function.subroutine_index = Some(index);
        }
        self.subroutines.implementations.push((function, listed));
        if self.subroutines.implementations.len() > MAX_SUBROUTINES as usize {
            self.subroutines.implementations.pop();
            return self.fail(name.span, format!("a shader can have at most {MAX_SUBROUTINES} subroutines"));
        }
        self.definition(function, name)
    }

    fn is_index_taken(&self, index: u32) -> bool {
        self.subroutines.implementations.iter().any(|it| self.functions[it.0].function.subroutine_index == Some(index))
    }

    fn subroutine_uniforms(&mut self, qualifier: &Qualifier) -> Parsed<()> {
        self.check(
            qualifier.qualifiers.is_empty() && qualifier.words.is_empty(),
            qualifier.span,
            "a subroutine uniform cannot have these qualifiers",
        );
        if qualifier.layout.has(Id::Location) {
            self.require(&gates::UNIFORM_LOCATIONS, qualifier.span);
        }
        let subroutine_type = self.subroutine_type()?;
        let base = self.array_of(Type::U32)?;
        loop {
            let name = self.expect(Kind::Identifier)?;
            let ty = self.array_of(base)?;
            if self.b.types.holds(ty, Contents::RUNTIME_ARRAY) {
                return self.fail(name.span, "the array needs a size");
            }
            let pointer = self.b.add_global(ty, Space::UniformConstant, Decorations::default());
            // Each stage has its own subroutine uniforms, so the name must not match another stage's.
            let text = format!("{}:{}", self.stage(), self.text(name.symbol()));
            self.b.set_name(pointer, &text);
            let id = self.records.add(Record::new(pointer, ty, Flavor::Plain, Precision::None, name.span));
            self.declare(name, Meaning::Subroutine(id, subroutine_type))?;
            if !self.accept(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
    }

    /// `uniform(a, b)`, `uniforms[i](a, b)` or `uniforms.length()`.
    pub(super) fn subroutine_call(&mut self, name: Token, uniform: RecordId, ty: usize) -> Parsed<Operand> {
        self.advance();
        let mut selector = self.mention(self.records.operand(uniform), name.span);
        while selector.ty != Type::U32 {
            if self.peek().kind == Kind::Dot {
                return self.field(selector);
            }
            selector = self.subscript(selector)?;
        }
        let (selector, arguments) = (self.load(selector)?, self.arguments()?);
        if self.choose(ty, &arguments).is_none() {
            return self.fail(name.span, "the arguments do not fit the subroutine's type");
        }
        self.call_function(ty, &arguments, Some(selector.value), name.span)
    }

    /// Gives each subroutine its index, and writes the function of each type.
    pub(super) fn close_subroutines(&mut self) {
        for position in 0..self.subroutines.implementations.len() {
            let free = (0..).find(|&index| !self.is_index_taken(index));
            let index = &mut self.functions[self.subroutines.implementations[position].0].function.subroutine_index;
            *index = index.or(free);
        }
        for ty in std::mem::take(&mut self.subroutines.types) {
            let (id, result) = (self.functions[ty].function.id, self.functions[ty].result.ty);
            let arguments: Values = self.b.instructions(self.b[id].parameters).collect();
            let selector = self.b.add_parameter(id, Type::U32);
            let implementations = self.subroutines.implementations.iter().filter(|it| it.1.contains(&ty));
            let mut cases = Vec::new();
            for &(callee, _) in implementations {
                let (function, block) = (&self.functions[callee].function, self.b.add_block());
                let (index, span) = (self.b.u32(function.subroutine_index.unwrap_or(0)), self.b[function.id].span);
                self.b.at(block, None, |b| {
                    let value = b.call(function.id, &arguments);
                    b.return_with((result != Type::VOID).then_some(value));
                });
                cases.push(Case {
                    values: [index].into_iter().collect(),
                    is_default: cases.is_empty(),
                    falls_through: false,
                    block,
                });
                self.functions[ty].callees.push((callee, span));
            }
            // Without an implementation the type stays undefined, so a call of it is a link error.
            if !cases.is_empty() {
                let cases = self.b.add_cases(cases);
                self.inside(self.b[id].body, |this| {
                    this.b.emit_with(Op::Switch, Type::VOID, &[selector], cases);
                    this.b.emit(Op::Unreachable, Type::VOID, &[]);
                });
                self.functions[ty].function.is_defined = true;
            }
        }
    }
}
