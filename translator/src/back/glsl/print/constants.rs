//! Literals, and constants that are declared.

use super::Printer;
use crate::back::glsl::extensions::Extension::{EXT_null_initializer, EXT_shader_non_constant_global_initializers};
use crate::back::glsl::gates;
use crate::back::text::{Expressions, Precedence, Reach};
use crate::ir::{Module, Op, Scalar, ScalarSet, Type, Value};

/// A zero with more parts than this is an empty initializer, which takes an extension.
const LONGEST_ZERO: u32 = 256;

/// How many constructor arguments spell a zero, if they are few enough.
fn zero_length(module: &Module, ty: Type) -> Option<u32> {
    let length = match module.types.as_array(ty) {
        _ if ty.is_numeric() => 1,
        Some(array) => module.types.part_count(ty)?.checked_mul(zero_length(module, array.element)?)?,
        None => {
            module.types.members(ty).iter().try_fold(1, |sum, member| Some(sum + zero_length(module, member.ty)?))?
        }
    };
    (length <= LONGEST_ZERO).then_some(length)
}

impl Printer<'_> {
    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64, context: Precedence) {
        let scalar = self.printed_scalar(scalar);
        self.scalars |= ScalarSet::of(&[scalar]);
        let is_negative = !scalar.is_unsigned() && bits >> (scalar.bits() - 1) != 0;
        let own = if is_negative { Precedence::Unary } else { Precedence::Postfix };
        let suffix = match scalar {
            Scalar::Bool => return self.push(if bits == 0 { "false" } else { "true" }),
            _ if scalar.is_float() && !scalar.decode(bits).is_finite() => return self.unusual_float(scalar, bits),
            // The most negative number is not the negation of any literal.
            Scalar::I32 if bits == 1 << 31 => return self.push("(-2147483647 - 1)"),
            Scalar::I64 if bits == 1 << 63 => return self.push("(-9223372036854775807l - 1l)"),
            Scalar::I32 | Scalar::F32 => "",
            Scalar::U32 => "u",
            Scalar::I64 => "l",
            Scalar::U64 => "ul",
            Scalar::F16 => "hf",
            Scalar::F64 => "lf",
            _ => {
                self.element_type(Type::of(scalar));
                return self.grouped(Precedence::Any, Precedence::Postfix, |this| this.number(scalar, bits));
            }
        };
        self.grouped(own, context, |this| {
            this.number(scalar, bits);
            this.push(suffix);
        });
    }

    /// Writes an infinity or a NaN.
    fn unusual_float(&mut self, scalar: Scalar, bits: u64) {
        let single = if scalar == Scalar::F32 { bits as u32 } else { (scalar.decode(bits) as f32).to_bits() };
        let text = match f32::from_bits(single) {
            _ if self.dialect().has(&gates::BIT_ENCODING) => format!("uintBitsToFloat({single:#x}u)"),
            number if number.is_nan() => "(0.0 / 0.0)".to_owned(),
            number => format!("({:.1} / 0.0)", number.signum()),
        };
        if scalar == Scalar::F32 {
            return self.push(&text);
        }
        self.element_type(Type::of(scalar));
        self.out.extend(["(", &text, ")"]);
    }

    /// Writes a constant that is not a scalar. Arrays and structs are declared once, and then named.
    pub(super) fn composite_constant(&mut self, value: Value, context: Precedence) {
        let ty = self.module.type_of(value);
        if !ty.is_numeric() {
            self.module_constant(value);
            self.name(value);
        } else if self.module[value].op == Op::ConstantComposite {
            self.constructor(value);
        } else {
            self.zero(ty, context);
        }
    }

    pub(super) fn constructor(&mut self, value: Value) {
        let operands = self.module.printed_operands(value);
        self.whole_type(self.module.type_of(value));
        if operands.is_empty() { self.push("(0.0)") } else { self.arguments(operands) }
    }

    pub(super) fn zero(&mut self, ty: Type, context: Precedence) {
        let module = self.module;
        if let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) {
            return self.literal(scalar, 0, context);
        }
        if zero_length(module, ty).is_none() {
            let name = self.namer.fresh("zero", Reach::Module);
            self.aside(|this| {
                this.declaration(ty, |this| this.identifier(name));
                this.null_initializer();
                this.push(";\n");
            });
            return self.identifier(name);
        }
        self.whole_type(ty);
        let count = if ty.is_numeric() { 0 } else { module.types.part_count(ty).unwrap_or(0) };
        self.push(if ty.is_numeric() {
            "(0"
        } else if count == 0 {
            "(0.0"
        } else {
            "("
        });
        for index in 0..count {
            self.push(if index == 0 { "" } else { ", " });
            self.zero(module.types.part(ty, index).unwrap_or(Type::I32), Precedence::Any);
        }
        self.push(")");
    }

    pub(super) fn null_initializer(&mut self) {
        self.require(EXT_null_initializer);
        self.push(" = {}");
    }

    /// Declares a constant array or struct, or an expression of specialization constants.
    ///
    /// What GLSL cannot specialize is an ordinary variable, whose initializer runs before `main`.
    pub(super) fn module_constant(&mut self, value: Value) {
        let (module, instruction) = (self.module, &self.module[value]);
        let (op, ty, operands) = (instruction.op, instruction.ty, module.operands(value));
        self.aside(|this| {
            let start = this.out.len();
            this.declaration(ty, |this| this.name(value));
            this.push(" = ");
            match op {
                Op::Null | Op::Undefined => this.zero(ty, Precedence::Any),
                Op::ConstantComposite => this.constructor(value),
                _ => this.operation(value, Precedence::Any),
            }
            this.push(";\n");
            // glslang 12 does not fold the casts that infinities and NaNs are written as.
            let is_unfolded = this.dialect().is_vulkan && !this.dialect().is_es && holds_non_finite(module, value);
            let is_constant = !is_unfolded
                && operands.iter().all(|&operand| !this.variable_constants[operand])
                && match op {
                    Op::Null | Op::Undefined => zero_length(module, ty).is_some(),
                    Op::ConstantComposite | Op::CopyLogical => true,
                    // OpenGL's constants are all known when it compiles.
                    _ if !this.dialect().is_vulkan => true,
                    Op::Construct => ty.is_vector(),
                    Op::Bitcast => ty.is_integer() && module.type_of(operands[0]).is_integer(),
                    // For vectors these are calls.
                    Op::Select => module.type_of(operands[0]) == Type::BOOL,
                    _ => op.can_specialize() && (ty.component() != Type::BOOL || ty.is_scalar() || op < Op::Select),
                };
            if is_constant {
                this.out.insert_str(start, "const ");
            } else {
                this.require(this.dialect().is_es.then_some(EXT_shader_non_constant_global_initializers));
                this.variable_constants[value] = true;
            }
        });
    }
}

fn holds_non_finite(module: &Module, constant: Value) -> bool {
    let scalar = module.type_of(constant).scalar().filter(|scalar| scalar.is_float());
    match module.as_bits(constant).zip(scalar) {
        Some((bits, scalar)) => !scalar.decode(bits).is_finite(),
        // A larger part has a declaration of its own, which says whether it is constant.
        None => module.operands(constant).iter().any(|&part| {
            module.type_of(part).is_numeric() && module[part].op.is_constant() && holds_non_finite(module, part)
        }),
    }
}
