//! Expressions and constants. Each has exactly its value's type in C++, which the runtime's templates go by.

use super::Printer;
use super::spelling::{Spelling, spelling};
use crate::back::text::{Expressions, Identifier, Precedence, Reach};
use crate::ir::{Flags, Immediate, Op, Scalar, Swizzle, Type, Value};

impl Printer<'_> {
    pub(super) fn compute(&mut self, value: Value, context: Precedence) {
        let module = self.module;
        let (ty, operands) = (module[value].ty, module.operands(value));
        let operator = match spelling(module, value) {
            Spelling::Function(name) => return self.call(name, operands),
            Spelling::Special => return self.special(value, context),
            operator => operator,
        };
        // C++ promotes a narrow integer to `int`.
        let is_promoted = ty.is_scalar() && ty.bits() < 32;
        if is_promoted {
            self.type_name(ty);
            self.push("(");
        }
        let context = if is_promoted { Precedence::Any } else { context };
        match operator {
            // Compilers warn of `&&` within `||`, and of `!` on the left of a comparison.
            Spelling::Infix(text, own @ Precedence::LogicalOr) if module[operands[0]].op != Op::LogicalOr => {
                self.infix(operands, text, own, [Precedence::Equality; 2], context);
            }
            Spelling::Infix(text, own @ Precedence::Equality) if module[operands[0]].op == Op::LogicalNot => {
                self.infix(operands, text, own, [Precedence::Postfix; 2], context);
            }
            Spelling::Infix(text, own) => self.infix(operands, text, own, own.operands(), context),
            Spelling::Prefix(text) => self.prefix(text, operands[0], context),
            Spelling::Function(_) | Spelling::Special => {}
        }
        self.push(if is_promoted { ")" } else { "" });
    }

    #[inline]
    fn special(&mut self, value: Value, context: Precedence) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        let ty = instruction.ty;
        match (instruction.op, instruction.immediate) {
            (Op::Load, _) => self.read(operands[0]),
            (Op::Access, _) => self.reference(value),
            (Op::Constant, Immediate::Bits(bits)) => self.literal(ty, bits.into(), context),
            (Op::ConstantComposite, _) if !ty.is_numeric() => {
                self.constant(value, value);
                self.name(value);
            }
            (Op::Construct | Op::ConstantComposite | Op::Null | Op::Undefined, _) => self.constructor(value),
            (Op::Global | Op::Local | Op::Parameter | Op::SpecializationConstant, _) => self.name(value),
            (Op::Extract, Immediate::Index(index)) => self.extract(operands[0], index),
            (Op::ExtractDynamic, _) => {
                self.operand(operands[0], Precedence::Postfix);
                self.subscripts(module.type_of(operands[0]), &operands[1..]);
            }
            (Op::Shuffle, Immediate::Swizzle(swizzle)) => {
                let name = self.swizzles.get(&swizzle).copied().unwrap_or_else(|| self.declare_swizzle(swizzle));
                self.identifier(name);
                self.arguments(operands);
            }
            (Op::Select, _) if module.type_of(operands[0]).is_vector() => self.call("select", operands),
            (Op::Select, _) => self.conditional(value, context),
            (op, _) if (Op::Bitcast..=Op::FConvert).contains(&op) => self.conversion(value),
            (Op::ArrayLength, _) => self.array_length(operands[0]),
            (op, _) if op.is_atomic() => self.atomic(value),
            (Op::ReadClock, _) => {
                self.instance("read_clock", ty);
                self.push("()");
            }
            (_, Immediate::Function(callee)) => {
                let name = self.function_name(callee);
                self.identifier(name);
                self.call_at(value, &[], operands, "");
            }
            (_, Immediate::Name(name)) => match &module.names[name] {
                attribute if attribute.starts_with('[') => self.push(attribute),
                name => {
                    match name.strip_suffix('<') {
                        Some(template) => self.instance(template, ty),
                        None => self.push(name),
                    }
                    self.call_at(value, &[], operands, "");
                }
            },
            (op, _) if op.has_image_arguments() || (Op::SampledImage..=Op::ImageQuerySamples).contains(&op) => {
                self.image_operation(value);
            }
            _ => self.collective(value),
        }
    }

    /// Declares `name` as the constant `value`, outside the shader.
    pub(super) fn constant(&mut self, name: Value, value: Value) {
        self.aside(|this| {
            this.push("const ");
            this.typed_name(name, this.module.type_of(value));
            this.push(" = ");
            match this.module[value].op {
                Op::ConstantComposite => this.constructor(value),
                _ => this.operand(value, Precedence::Any),
            }
            this.push(";\n\n");
        });
    }

    fn constructor(&mut self, value: Value) {
        let module = self.module;
        let (ty, parts) = (module.type_of(value), module.printed_operands(value));
        if ty.is_vector() && (1..ty.rows() as usize).contains(&parts.len()) {
            let name = match parts {
                &[only] if module.type_of(only) == ty => "",
                [_] => ["splat<2>", "splat<3>", "splat<4>"][ty.rows() as usize - 2],
                _ => "join",
            };
            return self.call(name, parts);
        }
        self.type_name(ty);
        self.push("{");
        // An empty struct is not reached without its array's own braces.
        let inner = if module.types.as_array(ty).is_some() && !parts.is_empty() { ["{", "}"] } else { [""; 2] };
        self.push(inner[0]);
        for (index, &part) in parts.iter().enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            self.operand(part, Precedence::Any);
        }
        self.push(inner[1]);
        self.push("}");
    }

    fn declare_swizzle(&mut self, swizzle: Swizzle) -> Identifier {
        let components = swizzle.components();
        let letters: String =
            components.iter().map(|&component| ['x', 'y', 'z', 'w'][usize::from(component & 3)]).collect();
        let name = self.namer.fresh(&letters, Reach::Module);
        self.swizzles.insert(swizzle, name);
        self.aside(|this| {
            this.push("template <class T, int N> vec<T, ");
            this.integer(components.len());
            this.push("> ");
            this.identifier(name);
            for (index, &component) in components.iter().enumerate() {
                this.push(if index == 0 { "(vec<T, N> v) { return {v" } else { ", v" });
                this.swizzle(&[component]);
            }
            this.push("}; }\n\n");
        });
        name
    }

    fn conversion(&mut self, value: Value) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        let (from, to) = (module.type_of(operands[0]), instruction.ty);
        let rounding = match instruction.flags {
            flags if flags.contains(Flags::SATURATE) => ", rounding::saturating",
            flags if flags.contains(Flags::ROUND_TOWARD_ZERO) => ", rounding::toward_zero",
            _ => "",
        };
        if instruction.op == Op::Bitcast && !(from.is_integer() && from.unsigned() == to.unsigned()) {
            self.instance("bit_cast", to);
        } else if to.is_scalar() && rounding.is_empty() && (to.is_float() || from.is_integer()) {
            self.type_name(to);
        } else {
            self.push("convert<");
            self.type_name(to);
            self.push(rounding);
            self.push(">");
        }
        self.arguments(operands);
    }

    fn literal(&mut self, ty: Type, bits: u64, context: Precedence) {
        let Some(scalar) = ty.scalar() else { return };
        let suffix = match scalar {
            Scalar::Bool => return self.push(if bits != 0 { "true" } else { "false" }),
            Scalar::I32 if bits == 1 << 31 => return self.push("(-2147483647 - 1)"),
            Scalar::I64 if bits == 1 << 63 => return self.push("(-9223372036854775807ll - 1)"),
            _ if scalar.is_float() && !scalar.decode(bits).is_finite() => {
                self.instance("bit_cast", ty);
                self.push("(");
                self.literal(Type::of(scalar.raw()), bits, Precedence::Any);
                return self.push(")");
            }
            Scalar::I32 | Scalar::F64 => "",
            Scalar::U32 => "u",
            Scalar::I64 => "ll",
            Scalar::U64 => "ull",
            Scalar::F32 => "f",
            _ => ")",
        };
        let is_negative = scalar.bits() >= 32 && !scalar.is_unsigned() && bits >> (scalar.bits() - 1) != 0;
        self.grouped(if is_negative { Precedence::Unary } else { Precedence::Postfix }, context, |this| {
            if scalar.bits() < 32 {
                this.type_name(ty);
                this.push("(");
            }
            match scalar {
                _ if scalar.is_float() => this.float(scalar, bits),
                _ if scalar.is_signed() => this.integer(scalar.sign_extend(bits)),
                _ => this.integer(bits),
            }
            this.push(suffix);
        });
    }
}
