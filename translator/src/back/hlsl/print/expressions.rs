//! Expressions.

use super::Printer;
use crate::Feature;
use crate::back::hlsl::spelling::{Spelling, spelling};
use crate::back::text::{Expressions, Form, Precedence};
use crate::ir::{Flags, Immediate, Op, Scalar, Space, Type, Value};

impl Printer<'_> {
    pub(super) fn operation(&mut self, value: Value, context: Precedence) {
        let (module, instruction) = (self.module, &self.module[value]);
        let (op, ty, operands) = (instruction.op, instruction.ty, module.operands(value));
        match (op, instruction.immediate) {
            (Op::Load | Op::CopyLogical, _) => self.operand(operands[0], context),
            (Op::Access, _) => self.access(value),
            (Op::Global | Op::Local | Op::Parameter, _) => self.name(value),
            (_, Immediate::Bits(bits)) => self.literal(ty.scalar().unwrap_or(Scalar::Bool), bits.into(), context),
            (Op::ConstantComposite | Op::Null | Op::Undefined, _) => self.composite_constant(value, context),
            (Op::Construct, _) => self.constructor(value, context),
            (Op::Extract, Immediate::Index(index)) => self.extract(operands[0], index),
            (_, Immediate::Swizzle(swizzle)) => self.shuffle(operands[0], swizzle),
            (_, Immediate::Name(name)) => self.intrinsic(&module.names[name], operands),
            (_, Immediate::Function(function)) => {
                let name = self.function_name(function);
                self.identifier(name);
                self.arguments(operands);
            }
            _ => match spelling(op) {
                Spelling::Function(name) => self.call(name, operands),
                Spelling::Prefix(operator) => self.prefix(operator, operands[0], context),
                Spelling::Infix(operator, own) => self.binary([operands[0], operands[1]], operator, own, context),
                Spelling::Product => self.call("mul", &[operands[1], operands[0]]),
                Spelling::Constructor => self.conversion(ty, operands[0]),
                Spelling::Special => self.special(value, context),
            },
        }
    }

    /// An operator spreads a scalar over the other side's components by itself.
    #[inline]
    fn binary(&mut self, mut sides: [Value; 2], operator: &str, own: Precedence, context: Precedence) {
        let module = self.module;
        if sides.iter().all(|&side| module.type_of(side).is_vector()) {
            let scalar = |side: Value| match (module[side].op, module.printed_operands(side)) {
                (Op::ConstantComposite, &[only]) => Some(only),
                (Op::Construct, &[only])
                    if self.plan.form(side) == Form::Inline
                        && module.type_of(only) == module.type_of(side).component() =>
                {
                    Some(only)
                }
                _ => None,
            };
            match scalar(sides[1]) {
                Some(right) => sides[1] = right,
                None if own != Precedence::Shift => sides[0] = scalar(sides[0]).unwrap_or(sides[0]),
                None => {}
            }
        }
        self.infix(&sides, operator, own, own.operands(), context);
    }

    fn special(&mut self, value: Value, context: Precedence) {
        let (module, op, ty) = (self.module, self.module[value].op, self.module.type_of(value));
        match (op, module.operands(value)) {
            (Op::Select, _) => self.conditional(value, context),
            (Op::Bitcast, &[source]) if ty.is_float() => self.call("asfloat", &[source]),
            (Op::Bitcast, &[source]) if module.type_of(source).is_float() => {
                self.call(if ty.is_signed() { "asint" } else { "asuint" }, &[source])
            }
            (Op::Bitcast, &[source]) => self.conversion(ty, source),
            (Op::ExtractDynamic, &[vector, index]) => {
                self.operand(vector, Precedence::Postfix);
                self.path(module.type_of(vector), &[index], |this, index| this.operand(index, Precedence::Any));
            }
            _ => self.refuse(Feature::Operation(op)),
        }
    }

    fn intrinsic(&mut self, name: &str, operands: &[Value]) {
        match (name, operands) {
            ("[]", [object, index, written @ ..]) => {
                self.operand(*object, Precedence::Postfix);
                self.push("[");
                self.operand(*index, Precedence::Any);
                self.push("]");
                for &texel in written {
                    self.push(" = ");
                    self.operand(texel, Precedence::Any);
                }
            }
            ("discard", []) => self.push(name),
            (_, [object, arguments @ ..]) if name.starts_with('.') => {
                self.operand(*object, Precedence::Postfix);
                if name == ".sample" { self.push(name) } else { self.call(name, arguments) }
            }
            _ => self.call(name, operands),
        }
    }

    pub(super) fn cast(&mut self, ty: Type, context: Precedence, operand: impl FnOnce(&mut Self)) {
        self.grouped(Precedence::Unary, context, |this| {
            this.push("(");
            this.element_type(ty);
            this.push(")");
            operand(this);
        });
    }

    fn conversion(&mut self, ty: Type, source: Value) {
        self.numeric_type(ty);
        self.arguments(&[source]);
    }

    /// A vector of one scalar is a cast, and an array or a struct is a list in braces.
    pub(super) fn constructor(&mut self, value: Value, context: Precedence) {
        let (ty, operands) = (self.module.type_of(value), self.module.printed_operands(value));
        match *operands {
            [only] if ty.is_vector() && self.module.type_of(only).is_scalar() => {
                self.cast(ty, context, |this| this.operand(only, Precedence::Postfix))
            }
            [only] if ty.is_numeric() => self.conversion(ty, only),
            _ if ty.is_numeric() => {
                self.numeric_type(ty);
                self.arguments(operands);
            }
            _ => {
                self.push("{");
                for (index, &part) in operands.iter().enumerate() {
                    self.push(if index == 0 { "" } else { ", " });
                    self.operand(part, Precedence::Any);
                }
                self.push("}");
            }
        }
    }

    #[inline]
    fn access(&mut self, value: Value) {
        let (module, (root, mut indices)) = (self.module, self.module.path(value));
        let (mut ty, space) = module.type_of(root).as_pointer().unwrap_or((Type::VOID, Space::Function));
        let is_non_uniform = |index: Value| (module[value].flags | module[index].flags).contains(Flags::NON_UNIFORM);
        match module.types.as_array(ty) {
            _ if space < Space::Uniform => self.name(root),
            Some(array)
                if self.lowered.model.has_spaces()
                    && is_non_uniform(indices[0])
                    && !module.is_module_scope(indices[0]) =>
            {
                self.check(self.lowered.options.beyond_glslang("an index that differs between invocations"));
                self.name(root);
                self.call("[NonUniformResourceIndex", &indices[..1]);
                self.push("]");
                (ty, indices) = (array.element, &indices[1..]);
            }
            _ => match self.members.get(&root).zip(module.as_index(indices[0])) {
                Some((members, index)) => {
                    self.text.identifier(members[index as usize]);
                    (ty, indices) = (module.types.part(ty, index).unwrap_or(Type::VOID), &indices[1..]);
                }
                None => self.name(root),
            },
        }
        self.path(ty, indices, |this, index| this.operand(index, Precedence::Any));
    }
}
