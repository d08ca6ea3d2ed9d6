//! Reads types and operands, which hold one another through array lengths and typed constants.

use super::{Parser, turn_on};
use crate::Result;
use crate::ir::text::lexer::{Kind, Token};
use crate::ir::text::{image_words, literal};
use crate::ir::{Array, Dimension, Image, ImageFormat, Length, Scalar, Space, Span, Type, Value, verify};
use crate::limits::Limit;

/// The type that a word such as `f32`, `u8x4` or `f32x3x2` spells.
fn numeric_type(word: &str) -> Option<Type> {
    let mut parts = word.split('x');
    let scalar = Scalar::from_name(parts.next()?)?;
    let mut sizes = parts.map(|size| size.parse().ok().filter(|size| (2..=4).contains(size)));
    match (sizes.next(), sizes.next(), sizes.next()) {
        (None, ..) => Some(Type::of(scalar)),
        (Some(size), None, _) => Some(Type::vector(scalar, size?)),
        (Some(columns), Some(rows), None) => Some(Type::matrix(scalar, columns?, rows?)),
        _ => None,
    }
}

impl Parser<'_> {
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // A pointer, a matrix and its columns are levels here that the limit does not count.
        Limit::TypeNesting.check(self.type_depth.saturating_sub(3))?;
        self.type_depth += 1;
        let item = read(self);
        self.type_depth -= 1;
        item
    }

    /// Verifies a type now, while its place is known.
    pub(super) fn checked(&self, ty: Type, start: Token) -> Result<Type> {
        verify::check_type(&self.module, ty, Span::of_byte(start.offset)).map(|()| ty)
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.token;
        let ty = if self.eat("[") {
            self.nested(Self::array)?
        } else if self.eat("ptr") {
            self.nested(Self::pointer)?
        } else {
            self.plain_type()?
        };
        self.checked(ty, start)
    }

    fn plain_type(&mut self) -> Result<Type> {
        if self.token.text.starts_with('$') {
            let label = self.label('$')?;
            self.structs.get(label.text).copied().ok_or_else(|| self.undefined(label))
        } else if self.eat("image") {
            self.image().map(|image| self.module.types.image(image))
        } else if self.eat("sampled_image") {
            self.image().map(|image| self.module.types.sampled_image(image))
        } else if self.eat("sampler") {
            Ok(self.module.types.sampler())
        } else {
            self.take("a type", |word| if word == "void" { Some(Type::VOID) } else { numeric_type(word) })
        }
    }

    fn array(&mut self) -> Result<Type> {
        let element = self.ty()?;
        let length = match self.eat(";") {
            true if self.token.kind == Kind::Number => Length::Fixed(self.number()?),
            true => Length::Specialized(self.operand()?),
            false => Length::Runtime,
        };
        let stride = self.eat("stride").then(|| self.number_argument()).transpose()?;
        self.expect("]")?;
        Ok(self.module.types.array(Array { element, length, stride }))
    }

    fn pointer(&mut self) -> Result<Type> {
        self.expect("<")?;
        let space = self.space()?;
        self.expect(",")?;
        let pointee = self.ty()?;
        self.expect(">")?;
        Ok(pointee.pointer(space))
    }

    pub(super) fn space(&mut self) -> Result<Space> {
        self.take("a space such as private or storage", Space::from_name)
    }

    fn image(&mut self) -> Result<Image> {
        self.expect("<")?;
        let dimension = self.take("a dimension such as D2", Dimension::from_name)?;
        self.expect(",")?;
        let mut image = Image {
            dimension,
            texel: self.take("a scalar type", Scalar::from_name)?,
            arrayed: false,
            multisampled: false,
            depth: false,
            storage: false,
            format: ImageFormat::Unknown,
        };
        while self.eat(",") {
            if turn_on(image_words(&mut image), self.token.text) {
                self.advance();
            } else {
                image.format = self.take("an image's property or format", ImageFormat::from_name)?;
            }
        }
        self.expect(">")?;
        Ok(image)
    }

    pub(super) fn at_operand(&self) -> bool {
        matches!(self.token.kind, Kind::Number | Kind::Label)
            || matches!(self.token.text, "true" | "false" | "null" | "undefined" | "[")
            || numeric_type(self.token.text).is_some()
    }

    pub(super) fn operand(&mut self) -> Result<Value> {
        let start = self.token;
        if start.text.starts_with('%') {
            return self.label('%').and_then(|label| self.value_of(label));
        }
        let value = match start.text {
            "null" | "undefined" | "true" | "false" => self.word_constant()?,
            _ if start.kind == Kind::Number => self.bare_number()?,
            _ if self.at_operand() => self.nested(Self::typed_constant)?,
            _ => return Err(self.expected("a value")),
        };
        if self.module[value].span == Span::default() {
            self.module[value].span = Span::of_byte(start.offset);
        }
        Limit::Instructions.check(self.module.value_count()).map(|()| value)
    }

    fn word_constant(&mut self) -> Result<Value> {
        match self.advance().text {
            "null" => self.parenthesized(Self::ty).map(|ty| self.module.zero(ty)),
            "undefined" => self.parenthesized(Self::ty).map(|ty| self.module.undefined(ty)),
            word => Ok(self.module.bool(word == "true")),
        }
    }

    fn bare_number(&mut self) -> Result<Value> {
        let (scalar, digits) = literal::classify(self.token.text);
        self.scalar_constant(scalar, digits)
    }

    /// Takes a token whose digits are `text`.
    fn scalar_constant(&mut self, scalar: Scalar, text: &str) -> Result<Value> {
        let bits = self.take(format_args!("a value that {scalar} can hold"), |_| literal::read(scalar, text))?;
        Ok(self.module.constant_bits(Type::of(scalar), bits))
    }

    fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        if let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) {
            return self.parenthesized(|parser| parser.scalar_constant(scalar, parser.token.text));
        }
        let mut parts = self.arguments(Self::operand)?;
        if ty.is_vector() && parts.len() == 1 {
            parts.resize(ty.rows() as usize, parts[0]);
        }
        Ok(self.module.constant_composite(ty, &parts))
    }
}
