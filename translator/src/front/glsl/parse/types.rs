//! Type specifiers: keywords, structs and array sizes, and the precision that each type has by default.

use smallvec::SmallVec;

use super::members::MemberIndex;
use super::operand::{Constness, Precision, Shape};
use super::symbols::{DefaultPrecision, Meaning};
use super::{Parsed, Parser, Stop, gates};
use crate::front::glsl::{Flavor, Kind, Token, TypeName};
use crate::ir::{Array, Contents, Dimension, Length, Member, Module, Span, Stage, Struct, Type, TypeKind};
use crate::limits::Limit;

/// A type as the author wrote it. An array without a size has [`Length::Runtime`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Specifier {
    pub(super) ty: Type,
    pub(super) flavor: Flavor,
}

/// How GLSL spells a type, such as `sampler2DShadow` or `Light[4]`.
pub fn type_name(module: &Module, mut ty: Type, flavor: Flavor) -> String {
    let mut sizes = String::new();
    while let Some(array) = module.types.as_array(ty) {
        sizes += &module.default_length(array.length).map_or("[]".to_owned(), |length| format!("[{length}]"));
        ty = array.element;
    }
    match (TypeName::of(&module.types, ty, flavor), module.types.as_struct(ty).and_then(|definition| definition.name)) {
        (Some(keyword), _) => format!("{keyword}{sizes}"),
        (_, Some(name)) => format!("{}{sizes}", &module.names[name]),
        _ => format!("struct{sizes}"),
    }
}

impl Parser<'_> {
    #[cold]
    pub(super) fn describe(&self, ty: Type, flavor: Flavor) -> String {
        format!("`{}`", type_name(&self.b, ty, flavor))
    }

    /// The struct that the next token names, if it does.
    #[inline]
    pub(super) fn struct_named(&mut self, token: Token) -> Option<Type> {
        match self.scopes.find(token.symbol()) {
            Some(&Meaning::Struct(ty)) => Some(ty),
            Some(_) => None,
            None => self.built_in_struct(token),
        }
    }

    /// A type with any sizes that follow it.
    pub(super) fn specifier(&mut self) -> Parsed<Specifier> {
        let token = self.peek();
        let (ty, flavor) = match token.kind {
            Kind::Type => {
                self.advance();
                self.tokens.type_name(token).intern(&mut self.b.types)
            }
            Kind::Struct => (self.nested(Self::struct_definition)?, Flavor::Plain),
            Kind::Identifier => {
                let Some(ty) = self.struct_named(token) else {
                    if matches!(self.scopes.find(token.symbol()), Some(Meaning::Poisoned)) {
                        return Err(Stop);
                    }
                    return self.fail(token.span, format!("`{}` is not a type", self.text(token.symbol())));
                };
                self.advance();
                (ty, Flavor::Plain)
            }
            _ => return self.unexpected("a type"),
        };
        if self.peek().kind != Kind::LeftBracket {
            return Ok(Specifier { ty, flavor });
        }
        // GLSL ES 1.00 has these in its grammar, though it has no array constructors.
        if !self.is_es_100() {
            self.require(&gates::ARRAY_TYPES, token.span);
        }
        Ok(Specifier { ty: self.array_of(ty)?, flavor })
    }

    /// `element` inside the sizes that come next, if any do.
    #[inline]
    pub(super) fn array_of(&mut self, element: Type) -> Parsed<Type> {
        let is_size = self.peek().kind == Kind::LeftBracket && self.tokens.peek_at(1).kind != Kind::LeftBracket;
        if is_size { self.sizes(element) } else { Ok(element) }
    }

    fn sizes(&mut self, mut ty: Type) -> Parsed<Type> {
        let span = self.peek().span;
        let mut lengths = SmallVec::<[Length; 4]>::new();
        while self.accept(Kind::LeftBracket) {
            lengths.push(if self.peek().kind == Kind::RightBracket { Length::Runtime } else { self.length()? });
            self.expect(Kind::RightBracket)?;
            self.within(Limit::TypeNesting, lengths.len())?;
        }
        if ty == Type::VOID {
            return self.fail(span, "there are no arrays of `void`");
        }
        if lengths.len() > 1 || self.b.types.as_array(ty).is_some() {
            self.require(&gates::ARRAYS_OF_ARRAYS, span);
        }
        for &length in lengths.iter().rev() {
            ty = self.b.types.array(Array { element: ty, length, stride: None });
        }
        self.check_size(ty)
    }

    pub(super) fn check_size(&mut self, ty: Type) -> Parsed<Type> {
        if let Err(crate::Error::Limit(limit)) = self.b.types.check_limits(ty) {
            self.past(limit)?;
        }
        self.within(Limit::ArrayElements, self.element_count(ty)).map(|()| ty)
    }

    /// How many scalars, vectors, matrices and opaque objects a type holds.
    pub(super) fn element_count(&self, ty: Type) -> usize {
        match self.b.types.kind(ty) {
            TypeKind::Array(array) => self
                .element_count(array.element)
                .saturating_mul(self.b.default_length(array.length).unwrap_or(1) as usize),
            TypeKind::Struct(_) => {
                self.b.types.members(ty).iter().fold(0, |sum, member| sum.saturating_add(self.element_count(member.ty)))
            }
            _ => 1,
        }
    }

    fn length(&mut self) -> Parsed<Length> {
        let size = self.conditional()?;
        let size = self.value(size)?;
        let is_integer = size.ty.is_scalar() && size.ty.is_integer() && size.flavor == Flavor::Plain;
        let is_sequence = size.shape == Shape::Sequence && self.dialect().since(300, 120);
        if !is_integer
            || is_sequence
            || size.traits.constness > Constness::Specialized
            || !self.b.is_module_scope(size.value)
        {
            return self.fail(size.span, "an array's size must be a constant integer expression");
        }
        let Some(number) = self.integer(size.value) else {
            self.note_defaults();
            return Ok(Length::Specialized(size.value));
        };
        if number <= 0 {
            return self.fail(size.span, "an array's size must be greater than zero");
        }
        Ok(Length::Fixed(number.try_into().unwrap_or(u32::MAX)))
    }

    /// Evaluates the specialization expressions that are new, so that the arrays that they size can be laid out.
    fn note_defaults(&mut self) {
        let last = std::mem::replace(&mut self.defaults.last_evaluated, self.b.last(crate::ir::Block::MODULE));
        crate::passes::specialize::note_defaults(&mut self.b, last);
    }

    /// The number that an integer constant stands for, saturated.
    #[inline]
    pub(super) fn integer(&self, value: crate::ir::Value) -> Option<i64> {
        let (bits, scalar) = (self.b.as_bits(value)?, self.b.type_of(value).scalar()?);
        Some(if scalar.is_signed() { scalar.sign_extend(bits) } else { bits.try_into().unwrap_or(i64::MAX) })
    }

    fn struct_definition(&mut self) -> Parsed<Type> {
        let span = self.advance().span;
        let name = (self.peek().kind == Kind::Identifier).then(|| self.advance());
        let definition = self.struct_members().and_then(|(members, flavors)| {
            let name = name.map(|name| self.name(name.symbol()));
            let ty = self.b.types.add_struct(Struct { name, members, ..Struct::default() });
            self.member_flavors.extend(flavors.into_iter().map(|(index, flavor)| ((ty, index), flavor)));
            self.check_size(ty)
        });
        if let Some(name) = name {
            self.declare(name, definition.map_or(Meaning::Poisoned, Meaning::Struct))?;
        }
        let ty = definition?;
        if self.dialect().spec.is_webgl() && self.struct_depth(ty) > 4 {
            self.error(span, "WebGL nests structs at most four deep");
        }
        Ok(ty)
    }

    fn struct_depth(&self, ty: Type) -> u32 {
        let members = self.b.types.members(self.b.types.innermost(ty));
        members.iter().map(|member| self.struct_depth(member.ty) + 1).max().unwrap_or(0)
    }

    #[expect(clippy::type_complexity, reason = "the members, and the flavors of those that have one")]
    fn struct_members(&mut self) -> Parsed<(Vec<Member>, Vec<(u32, Flavor)>)> {
        self.expect(Kind::LeftBrace)?;
        let (mut members, mut flavors, mut index) = (Vec::new(), Vec::new(), MemberIndex::default());
        loop {
            let qualifier = self.qualifier()?;
            self.precise.has_members |= qualifier.is_precise();
            // Compilers have long ignored a matrix order here, and Vulkan shaders rely on that.
            let is_plain = qualifier.is_only_precision() || (self.is_vulkan() && qualifier.storage.is_none());
            self.check(is_plain, qualifier.span, "a struct's member can only have a precision qualifier");
            let span = self.peek().span;
            let allows_nesting =
                !self.dialect().since(100, 120) || (self.is_es_100() && self.dialect().spec.is_webgl());
            self.check(
                self.peek().kind != Kind::Struct || allows_nesting,
                span,
                "a struct cannot be defined inside another",
            );
            let base = self.specifier()?;
            let precision = self.precision(qualifier.precision, base, span);
            self.check(base.flavor != Flavor::AtomicCounter, span, "a struct cannot hold an atomic counter");
            loop {
                let (name, mut member) = self.member(base.ty, &members, &mut index)?;
                self.check_name(name);
                if self.b.types.holds(member.ty, Contents::RUNTIME_ARRAY) {
                    return self.fail(name.span, "an array in a struct needs a size");
                }
                member.decorations.qualifiers = precision.qualifiers();
                flavors.extend((base.flavor != Flavor::Plain).then_some((members.len() as u32, base.flavor)));
                members.push(member);
                if !self.accept(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::Semicolon)?;
            if self.accept(Kind::RightBrace) {
                return Ok((members, flavors));
            }
        }
    }

    /// The name and the sizes of a struct's or a block's next member. `index` is that of the earlier ones.
    pub(super) fn member(
        &mut self,
        base: Type,
        earlier: &[Member],
        index: &mut MemberIndex,
    ) -> Parsed<(Token, Member)> {
        let token = self.expect(Kind::Identifier)?;
        let (name, ty) = (Some(self.name(token.symbol())), self.array_of(base)?);
        self.within(Limit::Members, earlier.len() + 1)?;
        if ty == Type::VOID {
            return self.fail(token.span, "a member cannot be `void`");
        } else if index.find(earlier, name).is_some() {
            return self.fail(token.span, format!("there is already a member `{}`", self.text(token.symbol())));
        }
        Ok((token, Member::new(name, ty)))
    }

    /// The type of a composite's part.
    #[inline]
    pub(super) fn part_of(&self, whole: Specifier, index: u32) -> Specifier {
        let flavor = if self.member_flavors.is_empty() { None } else { self.member_flavors.get(&(whole.ty, index)) };
        Specifier {
            ty: self.b.types.part(whole.ty, index).unwrap_or(Type::VOID),
            flavor: *flavor.unwrap_or(&whole.flavor),
        }
    }

    /// `ty` with each size that it lacks taken from `model`.
    pub(super) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let (Some(array), Some(other)) = (self.b.types.as_array(ty), self.b.types.as_array(model)) else { return ty };
        let length = if array.length == Length::Runtime { other.length } else { array.length };
        let element = self.sized_like(array.element, other.element);
        self.b.types.array(Array { element, length, stride: None })
    }

    #[inline]
    pub(super) fn is_unsized(&self, ty: Type) -> bool {
        self.b.types.as_array(ty).is_some_and(|array| array.length == Length::Runtime)
    }

    pub(super) fn holds_array(&self, ty: Type) -> bool {
        self.b.types.as_array(ty).is_some() || self.b.types.members(ty).iter().any(|member| self.holds_array(member.ty))
    }

    #[inline]
    pub(super) fn is_opaque(&self, specifier: Specifier) -> bool {
        specifier.flavor == Flavor::AtomicCounter || self.b.types.holds(specifier.ty, Contents::OPAQUE)
    }

    /// The type whose `precision` statement covers `ty`, if it can have a precision.
    #[inline]
    fn precision_class(&self, Specifier { ty, flavor }: Specifier) -> Option<Type> {
        let ty = self.b.types.innermost(ty);
        match ty.component() {
            _ if flavor == Flavor::YuvStandard => None,
            Type::F32 => Some(Type::F32),
            Type::I32 | Type::U32 => Some(Type::I32),
            _ => matches!(self.b.types.kind(ty), TypeKind::Image(_) | TypeKind::SampledImage(_) | TypeKind::Sampler)
                .then_some(ty),
        }
    }

    /// The precision of something that is declared with `written`. OpenGL's desktop GLSL gives it no meaning.
    pub(super) fn precision(&mut self, written: Precision, specifier: Specifier, span: Span) -> Precision {
        if written == Precision::None && !self.is_es() && !self.is_vulkan() {
            return Precision::None;
        }
        let Some(class) = self.precision_class(specifier) else {
            // Precision on the sized types means nothing, and glslang takes it.
            let inner = self.b.types.innermost(specifier.ty);
            let is_number = specifier.flavor == Flavor::Plain && (inner.is_float() || inner.is_integer());
            if written != Precision::None && !is_number {
                self.error(span, format!("{} cannot have a precision", self.describe(specifier.ty, specifier.flavor)));
            }
            return Precision::None;
        };
        if specifier.flavor == Flavor::AtomicCounter {
            self.check(
                matches!(written, Precision::None | Precision::High),
                span,
                "an atomic counter is always `highp`",
            );
            return Precision::High;
        }
        if written != Precision::None {
            return if self.is_es() || self.is_vulkan() { written } else { Precision::None };
        }
        let default =
            self.scopes.precision(class, specifier.flavor).or_else(|| self.initial_precision(class, specifier.flavor));
        default.unwrap_or_else(|| {
            let name = type_name(&self.b, class, specifier.flavor);
            self.error(
                span,
                format!("`{name}` has no default precision here: add one, such as `precision mediump {name};`"),
            );
            Precision::High
        })
    }

    fn initial_precision(&self, class: Type, flavor: Flavor) -> Option<Precision> {
        let is_fragment = self.stage() == Stage::Fragment;
        let Some(image) = self.b.types.as_image(class).filter(|_| self.is_es()) else {
            return match class {
                Type::F32 if self.is_es() && is_fragment => None,
                Type::I32 if self.is_es() && is_fragment => Some(Precision::Medium),
                _ => Some(Precision::High),
            };
        };
        let is_plain = !(image.arrayed || image.multisampled || image.depth || image.storage) && image.texel.is_float();
        let is_low = is_plain && matches!(image.dimension, Dimension::D2 | Dimension::Cube | Dimension::Rectangle);
        (is_low || flavor != Flavor::Plain).then_some(Precision::Low)
    }

    /// `precision mediump float;`
    pub(super) fn precision_statement(&mut self) -> Parsed<()> {
        self.advance();
        let Some(precision) = self.precision_keyword(self.peek()) else {
            return self.unexpected("`lowp`, `mediump` or `highp`");
        };
        self.advance();
        let span = self.peek().span;
        let specifier @ Specifier { ty, flavor } = self.specifier()?;
        if flavor == Flavor::AtomicCounter {
            self.precision(precision, specifier, span);
        } else if self.precision_class(specifier) == Some(ty) {
            self.scopes.set_precision(DefaultPrecision { ty, flavor, precision });
        } else {
            self.error(span, "only `float`, `int` and opaque types have a default precision");
        }
        self.expect(Kind::Semicolon).map(drop)
    }
}
