//! Constructors of scalars, vectors, matrices, arrays, structs and combined samplers.

use super::operand::{Operand, Precision, Shape, Traits};
use super::types::Specifier;
use super::{Parsed, Parser, gates};
use crate::front::glsl::Flavor;
use crate::ir::{Array, Contents, Flags, Image, Length, Op, Scalar, Span, Type, TypeKind, Value, Values};

impl Parser<'_> {
    /// Applies a constructor to values.
    pub(super) fn constructor(&mut self, target: Specifier, arguments: &[Operand], span: Span) -> Parsed<Operand> {
        let mut traits = arguments.iter().fold(Traits::default(), |traits, argument| traits.merge(argument.traits));
        self.flags = if target.ty.is_float() || target.ty.is_integer() { traits.flags() } else { Flags::empty() };
        let value = match self.b.types.kind(target.ty) {
            _ if arguments.is_empty() => return self.fail(span, "a constructor needs an argument"),
            TypeKind::Numeric if target.flavor == Flavor::Plain => self.numeric(target.ty, arguments, span)?,
            TypeKind::SampledImage(image) if self.is_vulkan() => {
                return self.combine(target.ty, image, arguments, span);
            }
            TypeKind::Array(_) | TypeKind::Struct(_)
                if self.b.types.is_data(target.ty) && target.flavor != Flavor::AtomicCounter =>
            {
                if self.b.types.as_array(target.ty).is_some() {
                    self.require(&gates::ARRAY_VALUES, span);
                } else {
                    traits.precision = Precision::None;
                }
                self.aggregate(target, arguments, span)?
            }
            _ => return self.fail(span, format!("{} has no constructor", self.describe(target.ty, target.flavor))),
        };
        Ok(Operand { flavor: target.flavor, ..self.result(value, traits, span)? })
    }

    fn numeric(&mut self, ty: Type, arguments: &[Operand], span: Span) -> Parsed<Value> {
        let scalar = ty.scalar().unwrap_or(Scalar::F32);
        let (wanted, mut given) = (ty.rows() * ty.columns(), 0);
        for argument in arguments {
            if !argument.ty.is_numeric() || argument.flavor != Flavor::Plain {
                let (from, to) = (self.describe(argument.ty, argument.flavor), self.describe(ty, Flavor::Plain));
                return self.fail(argument.span, format!("cannot construct {to} from {from}"));
            } else if given >= wanted {
                return self.fail(argument.span, "the constructor has too many arguments");
            } else if ty.is_matrix() && argument.ty.is_matrix() && arguments.len() > 1 {
                return self.fail(argument.span, "a matrix that a matrix is made from must be the only argument");
            }
            given += argument.ty.rows() * argument.ty.columns();
        }
        match arguments {
            [only] if only.ty.with_scalar(scalar) == ty && !ty.is_matrix() => {
                return Ok(self.convert(only.value, scalar));
            }
            [only] if only.ty.is_scalar() && ty.is_vector() => {
                let component = self.convert(only.value, scalar);
                return Ok(self.widen(component, ty.rows()));
            }
            [only] if ty.is_matrix() && !only.ty.is_vector() => {
                if only.ty.is_matrix() && !self.is_es() {
                    self.require(&gates::MATRIX_FROM_MATRIX, span);
                }
                let source = self.convert(only.value, scalar);
                return Ok(self.matrix(ty, source));
            }
            _ if given < wanted => {
                return self.fail(span, format!("the constructor needs {wanted} components, and has {given}"));
            }
            _ => {}
        }
        // A specialization constant's composite takes single components.
        let are_known = arguments.iter().all(|argument| self.b.is_module_scope(argument.value));
        let (mut columns, mut parts, mut room) = (Values::new(), Values::new(), ty.rows());
        for argument in arguments {
            for index in 0..argument.ty.columns() {
                let size = argument.ty.rows();
                let vector = if argument.ty.is_matrix() { self.extract(argument.value, index) } else { argument.value };
                let mut taken = 0;
                while taken < size && columns.len() < ty.columns() as usize {
                    let count = if are_known { 1 } else { room.min(size - taken) };
                    let part = if count == size {
                        vector
                    } else {
                        let part = self.b.swizzle(vector, &[0, 1, 2, 3][taken as usize..][..count as usize]);
                        self.settle(part)
                    };
                    parts.push(self.convert(part, scalar));
                    (taken, room) = (taken + count, room - count);
                    if room == 0 {
                        columns.push(self.construct(ty.column(), &parts));
                        parts.clear();
                        room = ty.rows();
                    }
                }
            }
        }
        Ok(self.construct(ty, &columns))
    }

    /// A matrix with a scalar on its diagonal, or one with another matrix in the corner of the identity.
    fn matrix(&mut self, ty: Type, source: Value) -> Value {
        let from = self.b.type_of(source);
        if from == ty {
            return source;
        }
        let diagonal = if from.is_scalar() { source } else { self.b.constant(ty.component(), 1.0) };
        let zero = self.b.zero(ty.component());
        self.by_part(ty, |this, column| {
            let old = (from.is_matrix() && column < from.columns()).then(|| this.extract(source, column));
            match old {
                Some(old) if from.rows() >= ty.rows() => {
                    let part = this.b.swizzle(old, &[0, 1, 2, 3][..ty.rows() as usize]);
                    this.settle(part)
                }
                _ => this.by_part(ty.column(), |this, row| match old {
                    Some(old) if row < from.rows() => this.extract(old, row),
                    _ if row == column => diagonal,
                    _ => zero,
                }),
            }
        })
    }

    /// A composite from one value for each part, as a constructor or an initializer list gives them.
    pub(super) fn aggregate(&mut self, target: Specifier, parts: &[Operand], span: Span) -> Parsed<Value> {
        let mut ty = target.ty;
        if let Some(array) = self.b.types.as_array(ty).filter(|_| self.b.types.holds(ty, Contents::RUNTIME_ARRAY)) {
            let element = parts.first().map_or(array.element, |first| self.sized_like(array.element, first.ty));
            let length = if array.length == Length::Runtime { Length::Fixed(parts.len() as u32) } else { array.length };
            ty = self.b.types.array(Array { element, length, stride: None });
        }
        match self.b.types.part_count(ty) {
            Some(count) if count as usize == parts.len() => {}
            Some(count) => {
                let name = self.describe(ty, target.flavor);
                return self.fail(span, format!("{name} takes {count} values, not {}", parts.len()));
            }
            None => return self.fail(span, format!("{} cannot be made from parts", self.describe(ty, target.flavor))),
        }
        let mut values = Values::with_capacity(parts.len());
        for (part, index) in parts.iter().zip(0..) {
            let wanted = self.part_of(Specifier { ty, ..target }, index);
            let Some(value) = self.coerce(part, wanted.ty, wanted.flavor) else {
                let (from, to) = (self.describe(part.ty, part.flavor), self.describe(wanted.ty, wanted.flavor));
                return self.fail(part.span, format!("this is {from}, where {to} is needed"));
            };
            values.push(value);
        }
        self.flags = Flags::empty();
        Ok(self.construct(ty, &values))
    }

    fn combine(&mut self, ty: Type, image: Image, arguments: &[Operand], span: Span) -> Parsed<Operand> {
        let types = &self.b.types;
        let is_texture = |texture: &Operand| types.kind(texture.ty) == TypeKind::Image(Image { depth: false, ..image });
        match arguments {
            [texture, sampler] if is_texture(texture) && types.kind(sampler.ty) == TypeKind::Sampler => {
                let traits = Traits { precision: texture.traits.precision, ..texture.traits.merge(sampler.traits) };
                let value = self.b.emit(Op::SampledImage, ty, &[texture.value, sampler.value]);
                self.b.add_flags(value, traits.flags());
                Ok(Operand { shape: Shape::Combined, ..self.result(value, traits, span)? })
            }
            _ => self.fail(span, "a combined sampler is made from a texture of its shape and a sampler"),
        }
    }
}
