//! Literals, constant composites and function constants.

use super::Printer;
use crate::back::text::{Expressions, Precedence, Reach};
use crate::ir::{Block, Immediate, Op, Scalar, Type, Value};

impl Printer<'_> {
    /// A function constant has no default, so each gets a second constant that falls back to one.
    pub(super) fn function_constants(&mut self) {
        let module = self.module;
        for value in module.instructions(Block::MODULE) {
            let Immediate::SpecializationId(id) = module[value].immediate else { continue };
            let given = self.namer.fresh(&[module.name_of(value), "_given"].concat(), Reach::Module);
            self.push("constant ");
            self.type_name(module.type_of(value));
            self.push(" ");
            self.identifier(given);
            self.push(" [[function_constant(");
            self.integer(id);
            self.push(")]];\nconstant ");
            self.declare(value, module.type_of(value));
            for text in [" = is_function_constant_defined(", ") ? "] {
                self.push(text);
                self.identifier(given);
            }
            self.push(" : ");
            self.operand(module.operands(value)[0], Precedence::Any);
            self.push(";\n");
        }
    }

    pub(super) fn constant(&mut self, value: Value, context: Precedence) {
        let (module, ty) = (self.module, self.module.type_of(value));
        if ty.is_scalar() {
            self.literal(ty, module.as_bits(value).unwrap_or(0), context);
        } else if module[value].op != Op::ConstantComposite {
            self.type_name(ty);
            self.push("{}");
        } else if ty.is_numeric() {
            self.construct(value);
        } else {
            self.aside(|this| {
                this.push("constant ");
                this.declare(value, ty);
                this.push(" = ");
                this.initializer(value);
                this.push(";\n\n");
            });
            self.name(value);
        }
    }

    /// Writes a constant inside another's braces, where it needs no type and no name.
    fn initializer(&mut self, value: Value) {
        if self.module.type_of(value).is_numeric() {
            self.constant(value, Precedence::Any);
        } else {
            self.braces(value, Self::initializer);
        }
    }

    /// Writes the parts of an array or a struct in braces.
    pub(super) fn braces(&mut self, value: Value, mut part: impl FnMut(&mut Self, Value)) {
        let module = self.module;
        let is_wrapped = self.lowering.is_value[module.type_of(value)] && !module.operands(value).is_empty();
        self.push(if is_wrapped { "{{" } else { "{" });
        for (index, &operand) in module.operands(value).iter().enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            part(self, operand);
        }
        self.push(if is_wrapped { "}}" } else { "}" });
    }

    fn literal(&mut self, ty: Type, bits: u64, context: Precedence) {
        let Some(scalar) = ty.scalar() else { return };
        let is_negative = !scalar.is_unsigned() && bits >> (scalar.bits() - 1) != 0;
        let suffix = match scalar {
            Scalar::Bool => return self.push(if bits != 0 { "true" } else { "false" }),
            _ if scalar.is_float() && !scalar.decode(bits).is_finite() => {
                return self.non_finite(scalar, bits, context);
            }
            // The negation of a literal that does not fit would be of a wider type.
            Scalar::I32 if bits == 1 << 31 => return self.push("(-2147483647 - 1)"),
            Scalar::I64 if bits == 1 << 63 => return self.push("(-9223372036854775807L - 1L)"),
            Scalar::I32 => "",
            Scalar::U32 => "u",
            Scalar::I64 => "L",
            Scalar::U64 => "uL",
            Scalar::F32 => "f",
            Scalar::F16 => "h",
            _ => {
                self.type_name(ty);
                self.push("(");
                self.number(scalar, bits);
                return self.push(if scalar.is_float() { "f)" } else { ")" });
            }
        };
        self.grouped(if is_negative { Precedence::Unary } else { Precedence::Postfix }, context, |this| {
            this.number(scalar, bits);
            this.push(suffix);
        });
    }

    fn non_finite(&mut self, scalar: Scalar, bits: u64, context: Precedence) {
        match (scalar, bits) {
            (Scalar::F32, 0x7f80_0000) => self.push("INFINITY"),
            (Scalar::F32, 0xff80_0000) => self.grouped(Precedence::Unary, context, |this| this.push("-INFINITY")),
            _ => {
                self.push("as_type<");
                self.type_name(Type::of(scalar));
                self.push(&match scalar {
                    Scalar::F32 => format!(">({bits:#x}u)"),
                    _ => format!(">(ushort({bits:#x}))"),
                });
            }
        }
    }
}
