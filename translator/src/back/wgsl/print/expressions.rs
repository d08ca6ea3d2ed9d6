//! Expressions and constants.

use super::Printer;
use crate::back::text::{Expressions, Form, Precedence};
use crate::back::wgsl::spelling::{Spelling, spelling};
use crate::ir::{Immediate, Op, Scalar, Type, Value};

impl Printer<'_> {
    pub(super) fn compute(&mut self, value: Value, context: Precedence) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        match spelling(instruction.op) {
            Spelling::Function(name) => {
                self.push(name);
                self.argument_list(operands);
            }
            Spelling::Member(name, member) => {
                self.call(name, operands);
                self.push(member);
            }
            Spelling::Prefix(operator) => self.prefix(operator, operands[0], context),
            Spelling::Infix(operator, family) => self.binary(value, operator, family, context),
            Spelling::Constructor => self.constructor(value),
            Spelling::Special | Spelling::Missing => self.special(value, context),
        }
    }

    #[inline]
    fn special(&mut self, value: Value, context: Precedence) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        match (instruction.op, instruction.immediate) {
            (Op::Load, _) => self.reference(operands[0], context),
            (Op::Constant, Immediate::Bits(bits)) => self.literal(instruction.ty, bits.into(), context),
            (Op::Undefined, _) if instruction.ty.is_scalar() => self.literal(instruction.ty, 0, context),
            (Op::ConstantComposite, _) if !instruction.ty.is_numeric() => {
                self.aside(|this| {
                    this.push("const ");
                    this.name(value);
                    this.push(" = ");
                    this.constructor(value);
                    this.push(";\n\n");
                });
                self.name(value);
            }
            (Op::ConstantComposite | Op::Null | Op::Undefined, _) => self.constructor(value),
            (Op::Extract, Immediate::Index(index)) => self.extract(operands[0], index),
            (Op::ExtractDynamic, _) => {
                self.operand(operands[0], Precedence::Postfix);
                self.subscripts(module.type_of(operands[0]), &operands[1..]);
            }
            (_, Immediate::Swizzle(swizzle)) => self.shuffle(operands[0], swizzle),
            (Op::Select, _) => {
                self.push("select");
                self.argument_list(&[operands[2], operands[1], operands[0]]);
            }
            (Op::Bitcast, _) if module.type_of(operands[0]).unsigned() == instruction.ty.unsigned() => {
                self.constructor(value);
            }
            (Op::Bitcast, _) => {
                self.push("bitcast<");
                self.type_name(instruction.ty);
                self.call(">", operands);
            }
            (_, Immediate::Function(callee)) => {
                let name = self.function_name(callee);
                self.identifier(name);
                self.argument_list(operands);
            }
            (_, Immediate::Name(name)) => {
                self.push(&module.names[name]);
                self.argument_list(operands);
            }
            _ => self.name(value),
        }
    }

    fn constructor(&mut self, value: Value) {
        let module = self.module;
        self.type_name(module.type_of(value));
        self.argument_list(module.printed_operands(value));
    }

    /// Writes the memory that a pointer points to.
    #[inline]
    pub(super) fn reference(&mut self, pointer: Value, context: Precedence) {
        let module = self.module;
        let (root, indices) = module.path(pointer);
        if module[root].op == Op::Parameter {
            self.grouped(Precedence::Unary, if indices.is_empty() { context } else { Precedence::Postfix }, |this| {
                this.push("*");
                this.name(root);
            });
        } else {
            self.name(root);
        }
        if !indices.is_empty() {
            self.subscripts(module.pointee(root), indices);
        }
    }

    fn subscripts(&mut self, ty: Type, indices: &[Value]) {
        self.path(ty, indices, |this, index| this.operand(index, Precedence::Any));
    }

    fn argument_list(&mut self, values: &[Value]) {
        let module = self.module;
        self.push("(");
        for (index, &value) in values.iter().enumerate() {
            if index != 0 {
                self.push(", ");
            }
            let ty = module.type_of(value);
            if !ty.is_numeric() && module.space(value).is_some() && module[value].op != Op::Parameter {
                self.push("&");
                self.reference(value, Precedence::Postfix);
            } else {
                // In `f(a < b, c > d)`, WGSL would take `a<b, c>` for a template list.
                let may_open_template = ty.component() == Type::BOOL && index + 1 < values.len();
                self.operand(value, if may_open_template { Precedence::Additive } else { Precedence::Any });
            }
        }
        self.push(")");
    }

    /// WGSL's grammar does not order its shift, bitwise and logical operators, so different ones never meet bare.
    fn binary(&mut self, value: Value, operator: &str, family: Precedence, context: Precedence) {
        let module = self.module;
        let (op, operands) = (module[value].op, module.operands(value));
        let is_chain = || module[operands[0]].op == op && self.plan.form(operands[0]) == Form::Inline;
        let chained = |own, side| (own, [if is_chain() { own } else { side }, side]);
        let is_logical = matches!(family, Precedence::LogicalAnd | Precedence::LogicalOr);
        let is_of_vectors = is_logical && module[value].ty.is_vector();
        // WGSL's grammar mixes fewer operators without parentheses than C's.
        let (own, sides) = match family {
            Precedence::Multiplicative | Precedence::Additive => (family, family.operands()),
            Precedence::Shift => (family, [Precedence::Unary; 2]),
            // In `a < b >> c`, WGSL would take `a<b>` for a template list.
            Precedence::Relational | Precedence::Equality => (Precedence::Relational, [Precedence::Additive; 2]),
            _ if is_logical && !is_of_vectors => chained(Precedence::LogicalOr, Precedence::Relational),
            _ => chained(Precedence::BitwiseOr, Precedence::Unary),
        };
        let operator = match op {
            Op::LogicalAnd if is_of_vectors => " & ",
            Op::LogicalOr if is_of_vectors => " | ",
            _ => operator,
        };
        self.infix(operands, operator, own, sides, context);
    }

    /// An `i32` or an `f32` needs no suffix, as those are the types that WGSL's abstract numbers default to.
    fn literal(&mut self, ty: Type, bits: u64, context: Precedence) {
        let Some(scalar) = ty.scalar() else { return };
        if scalar == Scalar::Bool {
            return self.push(if bits != 0 { "true" } else { "false" });
        } else if (scalar, bits) == (Scalar::I64, 1 << 63) {
            return self.push("i64(-9223372036854775807 - 1)");
        }
        let is_negative = !scalar.is_unsigned() && bits >> (scalar.bits() - 1) != 0;
        self.grouped(if is_negative { Precedence::Unary } else { Precedence::Postfix }, context, |this| {
            match scalar {
                // The shortest form of the largest float lies above it, where WGSL need not round.
                Scalar::F32 if f32::from_bits(bits as u32).abs() == f32::MAX => {
                    this.float(Scalar::F64, scalar.decode(bits).to_bits());
                }
                _ if scalar.is_float() => this.float(scalar, bits),
                _ if scalar.is_signed() => this.integer(scalar.sign_extend(bits)),
                _ => this.integer(bits),
            }
            this.push(match scalar {
                Scalar::U32 => "u",
                Scalar::F16 => "h",
                Scalar::F64 => "lf",
                Scalar::I64 => "li",
                Scalar::U64 => "lu",
                _ => "",
            });
        });
    }
}
