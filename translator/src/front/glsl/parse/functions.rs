//! Functions: their prototypes and their bodies.

use smallvec::SmallVec;

use super::control::Flow;
use super::layout::{Id, Ids};
use super::operand::{Lock, Operand, Precision};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::Meaning;
use super::types::Specifier;
use super::{Parsed, Parser, gates};
use crate::front::glsl::complete::with_format;
use crate::front::glsl::conversions::Conversion;
use crate::front::glsl::functions::Argument;
use crate::front::glsl::{Direction, Flavor, Function, Kind, Parameter, Resource, Token};
use crate::ir::{Block, Contents, Handle, Op, Qualifiers, Space, Span, Type, Value};
use crate::limits::Limit;

/// What a parameter has beyond its type and its direction.
#[derive(Clone, Copy)]
pub(super) struct Formal {
    name: Option<Token>,
    precision: Precision,
    words: Words,
    pub(super) memory: Qualifiers,
}

pub(super) struct Declared {
    pub(super) function: Function,
    pub(super) formals: Vec<Formal>,
    pub(super) result: Specifier,
    pub(super) precision: Precision,
    /// The earlier function of the same name.
    pub(super) overloads: Option<usize>,
    has_prototype: bool,
    pub(super) callees: Vec<(usize, Span)>,
}

/// The function whose body is being read.
#[derive(Default)]
pub(super) struct Body {
    pub(super) function: usize,
    pub(super) flow: Flow,
    pub(super) has_returned: bool,
    /// The index of the first variable that holds a parameter. The others follow it.
    first_copy: usize,
    /// For each of those, the parameter, as long as the variable has only been loaded as a whole.
    copied: SmallVec<[Option<Value>; 8]>,
}

impl Parser<'_> {
    /// A prototype or a definition, from its name on.
    pub(super) fn function(&mut self, qualifier: &Qualifier, result: Specifier, span: Span) -> Parsed<()> {
        let (name, declared) = self.signature(qualifier, result, span)?;
        let defines = self.peek().kind == Kind::LeftBrace;
        if !self.scopes.is_global() && (defines || self.dialect().since(100, 120)) {
            return self.fail(name.span, "a function cannot be declared inside another");
        }
        let index = self.declare_function(name, declared, defines)?;
        self.precise.functions.extend(qualifier.is_precise().then(|| self.functions[index].function.id));
        if defines { self.definition(index, name) } else { self.expect(Kind::Semicolon).map(drop) }
    }

    pub(super) fn signature(
        &mut self,
        qualifier: &Qualifier,
        result: Specifier,
        span: Span,
    ) -> Parsed<(Token, Declared)> {
        let name = self.expect(Kind::Identifier)?;
        self.check(
            qualifier.is_only_precision(),
            qualifier.span,
            "a function's result can only have a precision qualifier",
        );
        self.check(!self.is_opaque(result), span, "a function cannot return a sampler, an image or an atomic counter");
        self.check(
            !self.b.types.holds(result.ty, Contents::RUNTIME_ARRAY),
            span,
            "a function's result needs an array size",
        );
        self.check_whole_array(result.ty, span);
        let precision = self.precision(qualifier.precision, result, span);
        let (parameters, formals) = self.parameters()?;
        if self.peek().kind == Kind::LeftBracket {
            self.attributes()?;
        }
        let function =
            Function { id: self.main, parameters, is_defined: false, first_call: None, subroutine_index: None };
        let declared = Declared {
            function,
            formals,
            result,
            precision,
            overloads: None,
            has_prototype: false,
            callees: Vec::new(),
        };
        Ok((name, declared))
    }

    fn parameters(&mut self) -> Parsed<(Vec<Parameter>, Vec<Formal>)> {
        let span = self.expect(Kind::LeftParen)?.span;
        let (mut parameters, mut formals) = (Vec::new(), Vec::new());
        if self.is_void_list() {
            self.advance();
        }
        while self.peek().kind != Kind::RightParen {
            if !parameters.is_empty() {
                self.expect(Kind::Comma)?;
            }
            let (parameter, formal) = self.parameter()?;
            parameters.push(parameter);
            formals.push(formal);
            self.within(Limit::Members, parameters.len())?;
        }
        self.advance();
        if !parameters.is_empty() && parameters.len() > self.complexity_limit(Resource::MaxFunctionParameters) as usize
        {
            self.error(
                span,
                format!("a function can have at most {} parameters", self.limit(Resource::MaxFunctionParameters)),
            );
        }
        Ok((parameters, formals))
    }

    fn parameter(&mut self) -> Parsed<(Parameter, Formal)> {
        let (qualifier, first) = (self.qualifier()?, self.peek());
        let defines_struct = first.kind == Kind::Struct && self.dialect().since(300, u16::MAX);
        self.check(!defines_struct, first.span, "a parameter cannot define a struct");
        let base = self.specifier()?;
        let precision = self.precision(qualifier.precision, base, first.span);
        let name = (self.peek().kind == Kind::Identifier).then(|| self.advance());
        let mut ty = self.array_of(base.ty)?;
        if ty == Type::VOID {
            return self.fail(first.span, "a parameter cannot be `void`");
        } else if self.b.types.holds(ty, Contents::RUNTIME_ARRAY) {
            return self.fail(first.span, "an array parameter needs a size");
        }
        let direction = match qualifier.storage {
            None | Some(Storage::In) => Direction::In,
            Some(Storage::Out) => Direction::Out,
            Some(Storage::InOut) => Direction::InOut,
            Some(_) => return self.fail(qualifier.span, "a parameter can only be `in`, `out` or `inout`"),
        };
        if direction != Direction::In {
            self.check(!qualifier.is_const(), qualifier.span, "a `const` parameter can only be `in`");
            self.check(
                !self.is_opaque(base),
                qualifier.span,
                "samplers, images and atomic counters can only be `in` parameters",
            );
            if !self.is_es() && self.b.types.as_array(ty).is_some() {
                self.require(&gates::ARRAY_VALUES, first.span);
            }
        }
        let is_image = self.b.types.as_image(self.b.types.innermost(ty)).is_some_and(|image| image.storage);
        let memory = if is_image { qualifier.qualifiers & Qualifiers::MEMORY } else { Qualifiers::empty() };
        self.check(
            qualifier.qualifiers == memory && !qualifier.words.intersects(Words::SMOOTH | Words::SUBROUTINE),
            qualifier.span,
            "this parameter cannot have these qualifiers",
        );
        let allowed = Ids::NONE.with_if(is_image && !self.is_es(), Ids::of(&[Id::Format]));
        self.allow_layout(&qualifier.layout, allowed, "a parameter", qualifier.span);
        if let Some((format, _)) = qualifier.layout.format() {
            ty = with_format(&mut self.b, ty, format);
        }
        Ok((
            Parameter { ty, flavor: base.flavor, direction },
            Formal { name, precision, words: qualifier.words, memory },
        ))
    }

    /// Adds a function, or checks it against its earlier declaration.
    pub(super) fn declare_function(&mut self, name: Token, mut new: Declared, defines: bool) -> Parsed<usize> {
        self.check_name(name);
        let is_apart = self.dialect().version.number == 110;
        match self.scopes.find_here(name.symbol()) {
            None | Some(Meaning::Function(_) | Meaning::Poisoned) => {}
            Some(Meaning::Variable(_)) if is_apart => {}
            Some(_) => return self.already_declared(name),
        }
        new.overloads = self
            .scopes
            .all(name.symbol())
            .find_map(|it| if let Meaning::Function(latest) = *it { Some(latest) } else { None });
        let key = |parameter: &Parameter| (parameter.ty, parameter.flavor);
        // A local prototype of GLSL 1.10 is out of scope by the time of its definition.
        let wanted = Some(self.name(name.symbol()));
        let candidates: SmallVec<[usize; 4]> = match is_apart {
            true => (0..self.functions.len())
                .filter(|&index| self.b[self.functions[index].function.id].name == wanted)
                .collect(),
            false => std::iter::successors(new.overloads, |&index| self.functions[index].overloads).collect(),
        };
        self.within(Limit::Overloads, candidates.len())?;
        let is_same = |&index: &usize| {
            self.functions[index].function.parameters.iter().map(key).eq(new.function.parameters.iter().map(key))
        };
        let earlier = candidates.iter().copied().find(is_same);
        let index = match earlier {
            Some(index) => {
                self.redeclare_function(index, new, name, defines)?;
                index
            }
            None => self.add_function(new, name)?,
        };
        self.functions[index].has_prototype |= !defines;
        let latest = candidates.iter().copied().fold(index, usize::max);
        self.scopes.insert(name.symbol(), Meaning::Function(latest));
        Ok(index)
    }

    fn redeclare_function(&mut self, index: usize, new: Declared, name: Token, defines: bool) -> Parsed<()> {
        let old = &self.functions[index];
        let is_alike = |(a, b): (&Formal, &Formal)| {
            a.words & Words::CONST == b.words & Words::CONST
                && a.memory == b.memory
                && (a.precision == b.precision || !self.is_es())
        };
        let problem = if old.result != new.result {
            "was declared with another result type"
        } else if old.function.parameters != new.function.parameters
            || !old.formals.iter().zip(&new.formals).all(is_alike)
        {
            "was declared with other parameter qualifiers"
        } else if old.precision != new.precision && self.is_es() {
            "was declared with another precision for its result"
        } else if defines && old.function.is_defined {
            "is already defined"
        } else if !defines && old.has_prototype && self.is_es_100() {
            "already has a prototype"
        } else {
            if defines {
                self.functions[index].formals = new.formals;
            }
            return Ok(());
        };
        self.fail(name.span, format!("`{}` {problem}", self.text(name.symbol())))
    }

    pub(super) fn add_function(&mut self, mut new: Declared, name: Token) -> Parsed<usize> {
        if let Some(built_in) =
            self.built_in_function(name.symbol()).filter(|it| self.is_es() && it.is_available(self.dialect()))
        {
            let arguments: Vec<_> =
                new.function.parameters.iter().map(|it| Argument { ty: it.ty, flavor: it.flavor }).collect();
            let same = built_in.resolve(self.dialect(), &self.b.types, &arguments);
            if !self.is_es_100() || same.is_ok_and(|same| same.conversions.iter().all(|&it| it == Conversion::Exact)) {
                self.error(name.span, format!("`{}` is a built-in function", self.text(name.symbol())));
            }
        }
        if self.text(name.symbol()) != "main" {
            new.function.id = self.b.add_function(None, new.result.ty);
        } else if new.result.ty != Type::VOID || !new.formals.is_empty() {
            return self.fail(name.span, "`main` takes no parameters and returns `void`");
        }
        let id = new.function.id;
        (self.b[id].name, self.b[id].span, self.b[id].flags) =
            (Some(self.name(name.symbol())), name.span, new.precision.flags());
        for (&Parameter { ty, flavor, direction }, formal) in new.function.parameters.iter().zip(&new.formals) {
            let ty = match direction {
                _ if flavor == Flavor::AtomicCounter => ty.pointer(Space::AtomicCounter),
                _ if !self.b.types.is_data(ty) => ty.pointer(Space::UniformConstant),
                Direction::In => ty,
                Direction::Out | Direction::InOut => ty.pointer(Space::Function),
            };
            let parameter = self.b.add_parameter(id, ty);
            self.b.add_flags(parameter, formal.precision.flags());
        }
        self.functions.push(new);
        Ok(self.functions.len() - 1)
    }

    pub(super) fn definition(&mut self, index: usize, name: Token) -> Parsed<()> {
        let id = self.functions[index].function.id;
        self.functions[index].function.is_defined = true;
        (self.b.function, self.b.block) = (Some(id), self.b[id].body);
        self.body = Body { function: index, ..Body::default() };
        let result = self.scoped(|this| {
            this.bind_parameters(index);
            // Only GLSL ES 1.00 lets the body hide a parameter.
            if this.is_es_100() && !this.dialect().spec.is_webgl() { this.scoped(Self::braced) } else { this.braced() }
        });
        let (body, ty) = (self.b[id].body, self.b[id].result);
        self.b.block = body;
        if ty != Type::VOID && result.is_ok() {
            if !self.body.has_returned {
                self.error(name.span, format!("`{}` never returns a value", self.text(name.symbol())));
            } else if !self.b.is_terminated(body) {
                if self.always_leaves(body) {
                    self.b.emit(Op::Unreachable, Type::VOID, &[]);
                } else {
                    let zero = self.b.zero(ty);
                    self.b.return_with(Some(zero));
                }
            }
        }
        self.drop_parameter_copies();
        (self.b.function, self.b.block, self.body.flow) = (Some(self.main), self.prologue, Flow::default());
        result
    }

    fn always_leaves(&self, block: Block) -> bool {
        let last = self.b.last(block).filter(|&last| self.b[last].op == Op::If);
        self.b.is_terminated(block)
            || last.is_some_and(|last| self.b.children(last).all(|child| self.always_leaves(child)))
    }

    /// Declares the parameters. Each value goes to a variable, since the body may assign to it.
    fn bind_parameters(&mut self, index: usize) {
        let id = self.functions[index].function.id;
        let parameters: SmallVec<[Value; 8]> = self.b.instructions(self.b[id].parameters).collect();
        let mut pointers = parameters.clone();
        self.body.first_copy = self.b.value_count();
        for pointer in &mut pointers {
            if self.b.space(*pointer).is_none() {
                self.body.copied.push(Some(*pointer));
                let ty = self.b.type_of(*pointer);
                *pointer = self.b.add_local(id, ty);
            }
        }
        for (position, (&parameter, &pointer)) in parameters.iter().zip(&pointers).enumerate() {
            let Parameter { ty, flavor, .. } = self.functions[index].function.parameters[position];
            let Formal { name, precision, words, memory } = self.functions[index].formals[position];
            self.label_variable(parameter, name, precision);
            if pointer != parameter {
                self.label_variable(pointer, name, precision);
                self.b.store(pointer, parameter);
            }
            let mut variable = Operand { flavor, ..Operand::variable(pointer, ty, precision, self.b.span) };
            self.precise.variables.extend(words.contains(Words::PRECISE).then_some(pointer));
            variable.traits.is_non_uniform = words.contains(Words::NON_UNIFORM);
            if let Some(place) = &mut variable.place {
                (place.memory, place.lock) = (memory, words.contains(Words::CONST).then_some(Lock::Constant));
            }
            if let Some(name) = name {
                _ = self.declare(name, Meaning::Variable(variable));
            }
        }
    }

    /// Notes that a variable is needed as a variable, in case it holds a parameter.
    #[inline]
    pub(super) fn pin(&mut self, variable: Value) {
        if let Some(copied) = self.body.copied.get_mut(variable.index().wrapping_sub(self.body.first_copy)) {
            *copied = None;
        }
    }

    /// Puts each parameter in the place of its variable, where that was only ever loaded.
    fn drop_parameter_copies(&mut self) {
        let (copied, first) = (std::mem::take(&mut self.body.copied), self.body.first_copy);
        if copied.iter().all(Option::is_none) {
            return;
        }
        let b = &mut self.b;
        let parameter_in = |variable: Value| copied.get(variable.index().wrapping_sub(first)).copied().flatten();
        for value in (first..b.value_count()).map(Value::new) {
            let variable = if matches!(b[value].op, Op::Load | Op::Store) { b.operands(value)[0] } else { value };
            if parameter_in(variable).is_some() {
                b.remove(value);
                continue;
            }
            for position in 0..b.operands(value).len() {
                let operand = b.operands(value)[position];
                if b[operand].op == Op::Load
                    && let Some(parameter) = parameter_in(b.operands(operand)[0])
                {
                    b.operands_mut(value)[position] = parameter;
                }
            }
        }
        for (_, _, after) in self.loop_declarations.iter_mut().rev().take_while(|it| it.0.index() >= first) {
            // A statement such as `(x, x);` may have ended with a load that is now gone.
            *after = after.filter(|&after| b.block_of(after).is_some());
        }
    }
}
