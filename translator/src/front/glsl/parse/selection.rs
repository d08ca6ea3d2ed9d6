//! Parts of a composite: `a[i]`, `s.member`, `v.xyz`, and `a.length()`.

use super::operand::{Constness, Lock, Operand, Precision, Shape, Traits};
use super::types::Specifier;
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Compatibility, Flavor, Kind, Token};
use crate::ir::{Length, Op, Qualifiers, Scalar, Space, Span, Stage, Swizzle, Type, TypeKind, Values};

/// The components that a swizzle names, if all its letters are from one set.
fn components(text: &str) -> Option<Swizzle> {
    let letters = text.as_bytes();
    let set = [b"xyzw", b"rgba", b"stpq"].into_iter().find(|set| letters.len() <= 4 && set.contains(&letters[0]))?;
    let mut components = [0; 4];
    for (component, letter) in components.iter_mut().zip(letters) {
        *component = set.iter().position(|known| known == letter)? as u8;
    }
    Some(Swizzle::new(&components[..letters.len()]))
}

impl Parser<'_> {
    /// `base[index]`, from the bracket on.
    pub(super) fn subscript(&mut self, base: Operand) -> Parsed<Operand> {
        let index = self.bracketed_index()?;
        self.index(base, index)
    }

    pub(super) fn bracketed_index(&mut self) -> Parsed<Operand> {
        self.expect(Kind::LeftBracket)?;
        let index = self.expression()?;
        self.expect(Kind::RightBracket)?;
        if !index.ty.is_scalar() || !index.ty.is_integer() || index.flavor != Flavor::Plain {
            let found = self.describe(index.ty, index.flavor);
            return self.fail(index.span, format!("an index must be an integer, not {found}"));
        }
        self.load(index)
    }

    pub(super) fn index(&mut self, mut base: Operand, mut index: Operand) -> Parsed<Operand> {
        let Some(ty) = self.b.types.part(base.ty, 0).filter(|_| self.b.types.as_struct(base.ty).is_none()) else {
            return self.fail(base.span, format!("{} cannot be indexed", self.describe(base.ty, base.flavor)));
        };
        let count = self.b.types.part_count(base.ty);
        let mut known = self.integer(index.value);
        if let Some(number) = known.filter(|&number| number < 0 || number >= count.unwrap_or(i32::MAX as u32).into()) {
            if index.is_constant() {
                let name = self.describe(base.ty, base.flavor);
                return self.fail(index.span, format!("the index {number} is outside {name}"));
            }
            // It folded, but the language does not call it constant, so it is only undefined.
            (known, index.value) = (Some(0), self.b.i32(0));
        }
        if !index.is_constant() {
            self.check_variable_index(&base, &index);
        }
        if count.is_none() && self.is_unsized(base.ty) {
            self.note_open_index(&base, known.filter(|_| index.is_constant()).map(|number| number as u32), index.span)?;
        }
        let traits = Traits { precision: base.traits.precision, ..base.traits.merge(index.traits) };
        if base.place.is_none() {
            self.flags = traits.flags();
            let value = match known {
                Some(number) => Some(self.extract(base.value, number as u32)),
                None if base.ty.is_vector() => Some(self.compute(Op::ExtractDynamic, ty, &[base.value, index.value])),
                None => None,
            };
            if let Some(value) = value {
                return Ok(Operand { flavor: base.flavor, ..self.result(value, traits, base.span)? });
            }
            base = self.spill(base);
        }
        let mut place = base.place.unwrap_or_default();
        if let Some(number) = known.filter(|_| base.ty.is_vector()) {
            return self.swizzle(base, Swizzle::new(&[number as u8]), traits);
        }
        if let Some(swizzle) = place.swizzle.take() {
            let order: Values = swizzle.components().iter().map(|&component| self.b.i32(component.into())).collect();
            let order = self.b.constant_composite(base.ty.with_scalar(Scalar::I32), &order);
            index.value = self.b.emit(Op::ExtractDynamic, Type::I32, &[order, index.value]);
        }
        if self.stage() == Stage::TessellationControl
            && place.length == 0
            && index.shape != Shape::InvocationId
            && place.record.is_some_and(|record| self.records[record].is_by_vertex)
            && self.b.space(base.value) == Some(Space::Output)
        {
            place.lock = Some(Lock::OtherVertex);
        }
        self.extend_path(&mut place, index.value);
        Ok(Operand { ty, traits, place: Some(place), shape: Shape::Other, ..base })
    }

    /// Reports an index that is not a constant expression where the language needs one.
    fn check_variable_index(&mut self, base: &Operand, index: &Operand) {
        let space = base.place.and(self.b.space(base.value));
        let (types, span) = (&self.b.types, index.span);
        let element = types.innermost(base.ty);
        let is_sampler = !types.is_data(element);
        if self.follows_appendix_a() {
            let is_free = self.stage() == Stage::Vertex && space == Some(Space::UniformConstant) && !is_sampler;
            let message = "in WebGL 1, this index can only be made of constants and loop indices";
            self.check(is_free || index.traits.constness <= Constness::LoopIndex, span, message);
        } else if types.as_array(base.ty).is_none() {
            return;
        } else if types.as_image(element).is_some_and(|image| image.storage)
            || (space == Some(Space::Storage) && types.is_block(element))
        {
            self.require(&gates::DYNAMIC_STORAGE_INDICES, span);
        } else if (is_sampler && self.dialect().since(300, 130))
            || (space == Some(Space::Uniform) && types.is_block(element))
        {
            self.require(&gates::DYNAMIC_RESOURCE_INDICES, span);
        }
        if space == Some(Space::Output) && self.stage() == Stage::Fragment && self.b.types.as_array(base.ty).is_some() {
            let variable = base.place.and_then(|place| place.record).map(|record| &self.records[record].variable);
            let is_frag_data = variable.is_some_and(|variable| variable.compatibility == Some(Compatibility::FragData));
            let is_checked = variable.is_some_and(|variable| !variable.is_built_in)
                || (is_frag_data && self.dialect().spec == crate::front::glsl::Spec::WebGl2);
            if is_checked {
                self.require(&gates::DYNAMIC_OUTPUT_INDICES, span);
            }
        }
    }

    /// `base.name` or `base.length()`, from the dot on.
    pub(super) fn field(&mut self, base: Operand) -> Parsed<Operand> {
        self.advance();
        let name = self.expect(Kind::Identifier)?;
        if self.peek().kind == Kind::LeftParen {
            self.length_call(name)?;
            return self.length_of(&base, name.span);
        }
        if base.ty.is_scalar_or_vector() && base.flavor == Flavor::Plain {
            let text = self.text(name.symbol());
            let fits =
                |swizzle: &Swizzle| swizzle.components().iter().all(|&component| u32::from(component) < base.ty.rows());
            let Some(swizzle) = components(text).filter(fits) else {
                return self
                    .fail(name.span, format!("`{text}` is not a swizzle of {}", self.describe(base.ty, base.flavor)));
            };
            if base.ty.is_scalar() {
                self.require(&gates::SCALAR_SWIZZLES, name.span);
            }
            return self.swizzle(base, swizzle, base.traits);
        }
        let wanted = self.name(name.symbol());
        let Some(index) = self.member_position(base.ty, wanted) else {
            let (whole, text) = (self.describe(base.ty, base.flavor), self.text(name.symbol()));
            return self.fail(name.span, format!("{whole} has no member `{text}`"));
        };
        let mut member = self.member_of(base, index);
        match &mut member.place {
            Some(place) => {
                let index = self.b.i32(index as i32);
                self.extend_path(place, index);
            }
            None => member.value = self.extract(base.value, index as u32),
        }
        Ok(member)
    }

    /// `base` with the type and the qualifiers of one of its members, but not yet the way to it.
    pub(super) fn member_of(&self, mut base: Operand, index: usize) -> Operand {
        let Specifier { ty, flavor } = self.part_of(Specifier { ty: base.ty, flavor: Flavor::Plain }, index as u32);
        let qualifiers = self.b.types.members(base.ty)[index].decorations.qualifiers;
        let has_precision = self.b.types.innermost(ty).component() != Type::BOOL && (self.is_es() || self.is_vulkan());
        base.traits.precision = if has_precision { Precision::of_member(qualifiers) } else { Precision::None };
        if let Some(place) = base.place.as_mut().filter(|_| self.b.types.is_block(base.ty)) {
            place.member = Some(index as u16);
            place.memory |= qualifiers & Qualifiers::MEMORY;
        }
        Operand { ty, flavor, shape: Shape::Other, ..base }
    }

    fn swizzle(&mut self, mut base: Operand, swizzle: Swizzle, traits: Traits) -> Parsed<Operand> {
        let ty = base.ty.with_rows(swizzle.components().len() as u32);
        if base.ty.is_scalar() && ty.is_scalar() {
            return Ok(base);
        } else if base.ty.is_scalar() {
            base = self.load(base)?;
        }
        let Some(mut place) = base.place else {
            self.flags = traits.flags();
            let value = if base.ty.is_scalar() {
                self.widen(base.value, ty.rows())
            } else {
                let value = self.b.swizzle(base.value, swizzle.components());
                self.settle(value)
            };
            return self.result(value, traits, base.span);
        };
        let mut components = [0; 4];
        for (component, &picked) in components.iter_mut().zip(swizzle.components()) {
            *component = place.swizzle.map_or(picked, |earlier| earlier.components()[usize::from(picked)]);
        }
        if place.swizzle.is_some_and(super::places::repeats) {
            place.lock = Some(Lock::Temporary);
        }
        place.swizzle = Some(Swizzle::new(&components[..ty.rows() as usize]));
        Ok(Operand { ty, traits, place: Some(place), shape: Shape::Other, ..base })
    }

    /// The rest of `.length()`, after its name.
    pub(super) fn length_call(&mut self, name: Token) -> Parsed<()> {
        if self.text(name.symbol()) != "length" {
            return self.fail(name.span, "the only method is `length`");
        }
        self.require(&gates::ARRAY_LENGTH, name.span);
        self.expect(Kind::LeftParen)?;
        self.expect(Kind::RightParen).map(drop)
    }

    fn length_of(&mut self, base: &Operand, span: Span) -> Parsed<Operand> {
        let length = match self.b.types.kind(base.ty) {
            TypeKind::Array(array) => array.length,
            TypeKind::Numeric if !base.ty.is_scalar() => {
                self.require(&gates::VECTOR_LENGTH, span);
                Length::Fixed(self.b.types.part_count(base.ty).unwrap_or(1))
            }
            _ => return self.fail(span, format!("{} has no length", self.describe(base.ty, base.flavor))),
        };
        let (value, constness) = match length {
            Length::Fixed(length) => return Ok(self.count(length, base.span)),
            Length::Specialized(length) => (length, Constness::Specialized),
            Length::Runtime if self.has(&gates::LATE_LENGTHS) && self.b.space(base.value) == Some(Space::Function) => {
                let zero = self.b.i32(0);
                let length = self.b.emit(Op::IAdd, Type::I32, &[zero, zero]);
                self.late_lengths.extend(base.place.and_then(|place| Some((length, place.record?))));
                (length, Constness::Runtime)
            }
            Length::Runtime => {
                let Some(pointer) = self.is_runtime_array(base).then(|| self.pointer(base)).flatten() else {
                    return self.fail(span, "the array has no size yet, so it has no length");
                };
                (self.b.emit(Op::ArrayLength, Type::U32, &[pointer]), Constness::Runtime)
            }
        };
        let value = self.convert(value, Scalar::I32);
        self.result(value, Traits { constness, precision: Precision::High, ..Traits::default() }, base.span)
    }
}
