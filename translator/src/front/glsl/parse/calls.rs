//! Calls: their arguments, the choice among overloads, and the copies in and out.

use smallvec::SmallVec;

use super::operand::{Operand, Place, Shape, Traits};
use super::symbols::Meaning;
use super::{Parsed, Parser, Stop};
use crate::front::glsl::complete::with_format;
use crate::front::glsl::conversions::{Conversion, best_match};
use crate::front::glsl::functions::{self, Overload};
use crate::front::glsl::{Direction, Flavor, Kind, Token, TypeName};
use crate::ir::{Flags, ImageFormat, Qualifiers, Space, Span, Type, Value, Values};
use crate::limits::Limit;

/// An argument, which stays a place until its parameter is known.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub(super) operand: Operand,
    /// The last instruction once it was read, and the count of effects then.
    mark: (Option<Value>, u32),
}

type Arguments = SmallVec<[Argument; 4]>;

/// The temporaries that go back to the caller's places after a call.
pub(super) type Outputs = SmallVec<[(Operand, Place, Value); 2]>;

impl Parser<'_> {
    /// Reads `(a, b)`, `()` or `(void)`.
    fn argument_list(&mut self, mut take: impl FnMut(&mut Self, Operand) -> Parsed<()>) -> Parsed<()> {
        self.expect(Kind::LeftParen)?;
        if self.is_void_list() {
            self.advance();
        }
        if self.accept(Kind::RightParen) {
            return Ok(());
        }
        loop {
            let argument = self.assignment()?;
            take(self, argument)?;
            if !self.accept(Kind::Comma) {
                return self.expect(Kind::RightParen).map(drop);
            }
        }
    }

    #[inline]
    pub(super) fn is_void_list(&self) -> bool {
        let first = self.peek();
        first.kind == Kind::Type
            && self.tokens.peek_at(1).kind == Kind::RightParen
            && self.tokens.type_name(first) == TypeName::Plain(Type::VOID, Flavor::Plain)
    }

    pub(super) fn constructor_call(&mut self) -> Parsed<Operand> {
        let span = self.peek().span;
        let target = self.nested(Self::specifier)?;
        let takes_opaque = !self.b.types.is_data(target.ty);
        let mut arguments = SmallVec::<[Operand; 4]>::new();
        self.argument_list(|this, argument| {
            arguments.push(if takes_opaque { this.load(argument) } else { this.value(argument) }?);
            Ok(())
        })?;
        self.constructor(target, &arguments, span)
    }

    pub(super) fn call(&mut self, name: Token) -> Parsed<Operand> {
        self.advance();
        let arguments = self.arguments()?;
        self.resolve(name, &arguments)
    }

    #[inline]
    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::new();
        self.argument_list(|this, operand| {
            arguments.push(Argument { operand, mark: (this.b.last(this.b.block), this.effects) });
            this.within(Limit::Members, arguments.len())
        })?;
        Ok(arguments)
    }

    fn resolve(&mut self, name: Token, arguments: &[Argument]) -> Parsed<Operand> {
        // GLSL 1.10 keeps functions and variables apart.
        let is_apart = self.dialect().version.number == 110;
        let level = self.scopes.level();
        let hides = |meaning: &&Meaning| !is_apart || level == 0 || !matches!(meaning, Meaning::Variable(_));
        let found = self.scopes.all(name.symbol()).find(hides).copied();
        let latest = match found {
            None => None,
            Some(Meaning::Function(latest)) => Some(latest),
            Some(Meaning::Poisoned) => return Err(Stop),
            Some(_) => return self.fail(name.span, format!("`{}` is not a function", self.text(name.symbol()))),
        };
        let own = latest.and_then(|latest| self.choose(latest, arguments));
        if let Some((function, true)) = own {
            return self.call_function(function, arguments, None, name.span);
        }
        // Before GLSL 1.30, a shader's function hides every built-in one of its name.
        let is_hidden = latest.is_some() && !self.dialect().since(100, 130);
        let built_in = self.built_in_function(name.symbol()).filter(|_| !is_hidden);
        let overload = built_in.map(|function| {
            let types: SmallVec<[functions::Argument; 6]> = (arguments.iter())
                .map(|Argument { operand, .. }| functions::Argument { ty: operand.ty, flavor: operand.flavor })
                .collect();
            function.resolve(self.dialect(), &self.b.types, &types)
        });
        let is_exact =
            |overload: &Overload| overload.conversions.iter().all(|&conversion| conversion == Conversion::Exact);
        match (own, overload) {
            (_, Some(Ok(overload))) if own.is_none() || is_exact(&overload) => {
                self.call_built_in(name, &overload, arguments)
            }
            (Some((function, _)), _) => self.call_function(function, arguments, None, name.span),
            (_, Some(Err(message))) if latest.is_none() => self.fail(name.span, message),
            _ if latest.is_none() && arguments.is_empty() && self.text(name.symbol()) == "ftransform" => {
                self.fixed_transform(name)
            }
            _ if latest.is_none() => {
                self.fail(name.span, format!("the function `{}` is not declared", self.text(name.symbol())))
            }
            _ => {
                let types: Vec<_> =
                    arguments.iter().map(|it| self.describe(it.operand.ty, it.operand.flavor)).collect();
                let text = self.text(name.symbol());
                self.fail(
                    name.span,
                    format!("no single overload of `{text}` fits the arguments ({})", types.join(", ")),
                )
            }
        }
    }

    /// The shader's own overload that fits best, and whether it fits exactly.
    pub(super) fn choose(&mut self, latest: usize, arguments: &[Argument]) -> Option<(usize, bool)> {
        let mut candidates = SmallVec::<[(usize, SmallVec<[Conversion; 8]>); 2]>::new();
        let mut next = Some(latest);
        while let Some(index) = next {
            next = self.functions[index].overloads;
            if self.functions[index].function.parameters.len() != arguments.len() {
                continue;
            }
            let conversions = (0..arguments.len()).map(|position| {
                let (parameter, operand) =
                    (self.functions[index].function.parameters[position], &arguments[position].operand);
                let [from, to] = [operand.ty, parameter.ty]
                    .map(|ty| if ty.is_numeric() { ty } else { with_format(&mut self.b, ty, ImageFormat::Unknown) });
                match parameter.direction {
                    _ if parameter.flavor != operand.flavor => None,
                    Direction::In => Conversion::between(self.dialect(), from, to),
                    Direction::Out => Conversion::between(self.dialect(), to, from),
                    Direction::InOut => (from == to).then_some(Conversion::Exact),
                }
            });
            let Some(conversions) = conversions.collect::<Option<SmallVec<_>>>() else { continue };
            if conversions.iter().all(|&conversion| conversion == Conversion::Exact) {
                return Some((index, true));
            }
            candidates.push((index, conversions));
        }
        best_match(self.dialect(), &candidates, |candidate| &candidate.1).map(|best| (candidates[best].0, false))
    }

    /// An argument's value as it was when the argument was read, in the parameter's type.
    #[inline]
    pub(super) fn pass_value(&mut self, argument: &Argument, ty: Type) -> Parsed<Value> {
        let (last, effects) = argument.mark;
        if effects != self.effects {
            self.b.before = last.map_or(self.b.first(self.b.block), |last| self.b.next(last));
        }
        let operand = argument.operand;
        let loaded = if self.b.types.is_data(operand.ty) { self.value(operand) } else { self.load(operand) };
        self.b.before = None;
        let loaded = loaded?;
        self.flags = Flags::empty();
        Ok(ty.scalar().map_or(loaded.value, |scalar| self.convert(loaded.value, scalar)))
    }

    /// A variable for an `out` or `inout` parameter.
    pub(super) fn pass_output(&mut self, argument: &Argument, ty: Type, outputs: &mut Outputs) -> Parsed<Value> {
        let place = self.assignable(&argument.operand)?;
        let temporary = self.b.local(ty);
        self.b.add_flags(temporary, argument.operand.traits.precision.flags());
        outputs.push((argument.operand, place, temporary));
        Ok(temporary)
    }

    pub(super) fn copy_back(&mut self, outputs: &Outputs) {
        for (target, place, temporary) in outputs {
            let value = self.b.load(*temporary);
            self.flags = Flags::empty();
            let value = target.ty.scalar().map_or(value, |scalar| self.convert(value, scalar));
            self.store(target, *place, value);
        }
    }

    /// `selector` is the value of the uniform, if the callee is a subroutine type.
    pub(super) fn call_function(
        &mut self,
        callee: usize,
        arguments: &[Argument],
        selector: Option<Value>,
        span: Span,
    ) -> Parsed<Operand> {
        let (mut values, mut outputs) = (Values::new(), Outputs::new());
        let mut depth = 0;
        for (position, argument) in arguments.iter().enumerate() {
            let (operand, parameter) = (&argument.operand, self.functions[callee].function.parameters[position]);
            depth = depth.max(operand.traits.depth);
            let value = if operand.flavor == Flavor::AtomicCounter || !self.b.types.is_data(operand.ty) {
                self.pass_opaque(operand, parameter.ty, self.functions[callee].formals[position].memory)?
            } else if parameter.direction == Direction::In {
                self.pass_value(argument, parameter.ty)?
            } else {
                self.check_whole_array_argument(operand);
                // Nothing else can see a function's variable during a call, so it needs no copy.
                let is_alone = arguments.iter().filter(|other| other.operand.value == operand.value).count() == 1;
                let is_whole = operand.place.is_some_and(|place| place.length == 0 && place.swizzle.is_none());
                let is_local = self.b.space(operand.value) == Some(Space::Function);
                if is_whole && is_local && is_alone && operand.ty == parameter.ty && argument.mark.1 == self.effects {
                    self.assignable(operand)?;
                    self.pin(operand.value);
                    operand.value
                } else {
                    let temporary = self.pass_output(argument, parameter.ty, &mut outputs)?;
                    if parameter.direction == Direction::InOut {
                        let value = self.pass_value(argument, parameter.ty)?;
                        self.b.store(temporary, value);
                    }
                    temporary
                }
            };
            values.push(value);
        }
        values.extend(selector);
        self.note_call(callee, span);
        let declared = &self.functions[callee];
        let (flavor, traits) = (declared.result.flavor, Traits { depth, ..Traits::runtime(declared.precision) });
        let value = self.b.call(declared.function.id, &values);
        self.b.add_flags(value, traits.flags());
        self.effects += 1;
        self.copy_back(&outputs);
        Ok(Operand { flavor, ..self.result(value, traits, span)? })
    }

    /// GLSL 1.10 has no arrays as l-values, even for parameters. GLSL ES 1.00 does.
    fn check_whole_array_argument(&mut self, operand: &Operand) {
        if !self.is_es() {
            self.check_whole_array(operand.ty, operand.span);
        }
    }

    fn pass_opaque(&mut self, operand: &Operand, ty: Type, memory: Qualifiers) -> Parsed<Value> {
        let Some(pointer) = self.pointer(operand).filter(|_| operand.shape != Shape::Combined) else {
            return self.fail(
                operand.span,
                "a combined sampler must be made in the call of the texture function that uses it",
            );
        };
        let dropped = operand.place.map_or(Qualifiers::empty(), |place| place.memory) - memory - Qualifiers::RESTRICT;
        self.check(dropped.is_empty(), operand.span, "the parameter lacks a memory qualifier that this image has");
        self.mixes_image_formats |= operand.ty != ty;
        Ok(pointer)
    }
}
