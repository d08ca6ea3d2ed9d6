//! Literals, constants that are declared, and specialization constants.

use super::Printer;
use crate::Feature;
use crate::back::text::{Expressions, Identifier, MACRO, Precedence, Reach, fixed_macros};
use crate::ir::{Block, Contents, Immediate, Module, Op, Scalar, Type, Value};

/// The most elements that are spelled out for a zero.
const LONGEST_ZERO: u64 = 65_536;

impl Printer<'_> {
    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64, context: Precedence) {
        let is_legacy = self.lowered.model.is_legacy();
        let scalar = if is_legacy && scalar == Scalar::U32 { Scalar::I32 } else { scalar };
        let suffix = match scalar {
            Scalar::F32 if f32::from_bits(bits as u32).is_finite() => "f",
            Scalar::I32 if bits != 1 << 31 => "",
            Scalar::U32 => "u",
            Scalar::Bool => return self.push(if bits == 0 { "false" } else { "true" }),
            _ => return self.unusual_literal(scalar, bits, context),
        };
        let is_negative = scalar != Scalar::U32 && bits >> 31 != 0;
        self.grouped(if is_negative { Precedence::Unary } else { Precedence::Postfix }, context, |this| {
            match scalar {
                Scalar::F32 => this.float(scalar, bits),
                Scalar::I32 => this.integer(bits as i32),
                _ => this.integer(bits),
            }
            this.push(suffix);
        });
    }

    #[cold]
    fn unusual_literal(&mut self, scalar: Scalar, bits: u64, context: Precedence) {
        // This refuses a type that the model lacks.
        let start = self.out.len();
        self.numeric_type(Type::of(scalar));
        self.out.truncate(start);
        let (number, is_legacy) = (scalar.decode(bits), self.lowered.model.is_legacy());
        let text = match scalar {
            Scalar::F32 if is_legacy && number.is_nan() => "(0.0f / 0.0f)".to_owned(),
            Scalar::F32 if is_legacy => format!("({:.1}f / 0.0f)", number.signum()),
            Scalar::F32 => format!("asfloat({bits:#x}u)"),
            // The most negative number is not the negation of any literal.
            Scalar::I32 => "(-2147483647 - 1)".to_owned(),
            Scalar::I64 if bits == 1 << 63 => "(-9223372036854775807ll - 1ll)".to_owned(),
            Scalar::I64 => format!("{}ll", bits as i64),
            Scalar::U64 => format!("{bits}ull"),
            _ if !number.is_finite() => format!("asdouble({:#x}u, {:#x}u)", bits as u32, bits >> 32),
            _ => {
                self.float(Scalar::F64, number.to_bits());
                self.out.split_off(start) + "L"
            }
        };
        self.grouped(if text.starts_with('-') { Precedence::Unary } else { Precedence::Postfix }, context, |this| {
            this.push(&text)
        });
    }

    /// Writes a constant that is not a scalar. Arrays and structs are declared once, and then named.
    pub(super) fn composite_constant(&mut self, value: Value, context: Precedence) {
        let (op, ty) = (self.module[value].op, self.module.type_of(value));
        if op == Op::ConstantComposite && ty.is_numeric() {
            self.constructor(value, context);
        } else if op == Op::ConstantComposite {
            self.module_constant(value, value);
            self.name(value);
        } else {
            self.zero(ty, context);
        }
    }

    pub(super) fn zero(&mut self, ty: Type, context: Precedence) {
        match ty.scalar().filter(|_| ty.is_scalar()) {
            Some(scalar) => self.literal(scalar, 0, context),
            None if self.module.types.as_array(ty).is_some() => {
                let name = self.zero_array(ty);
                self.identifier(name);
            }
            None => {
                if self.module.types.members(ty).iter().any(|it| self.module.types.holds(it.ty, Contents::EMPTY_STRUCT))
                {
                    self.check(self.lowered.options.beyond_glslang("the zero of a struct that holds an empty one"));
                }
                self.cast(ty, context, |this| this.push("0"));
            }
        }
    }

    fn zero_array(&mut self, ty: Type) -> Identifier {
        let (module, name) = (self.module, self.namer.fresh("zero", Reach::Module));
        let is_short = weight(module, ty).is_some_and(|weight| weight <= LONGEST_ZERO);
        if !is_short {
            self.refuse(Feature::Other("a zero array of this length as a value"));
            return name;
        }
        self.aside(|this| {
            this.push("static const ");
            this.declaration(ty, |this| this.identifier(name));
            this.push(" = ");
            this.zero_list(ty);
            this.push(";\n");
        });
        name
    }

    fn zero_list(&mut self, ty: Type) {
        let Some(array) = self.module.types.as_array(ty) else { return self.zero(ty, Precedence::Any) };
        for index in 0..self.module.types.part_count(ty).unwrap_or(0) {
            self.push(if index == 0 { "{" } else { ", " });
            self.zero_list(array.element);
        }
        self.push("}");
    }

    /// Declares a constant array or struct, or an expression of specialization constants, as what `source` computes.
    fn module_constant(&mut self, value: Value, source: Value) {
        self.aside(|this| {
            this.push("static const ");
            this.declaration(this.module.type_of(value), |this| this.name(value));
            this.push(" = ");
            match (this.module[source].op, this.module[source].immediate) {
                (Op::ConstantComposite, _) => this.constructor(source, Precedence::Any),
                (_, Immediate::SpecializationId(id)) => {
                    this.push(MACRO);
                    this.integer(id);
                }
                _ => this.operation(source, Precedence::Any),
            }
            this.push(";\n");
        });
    }

    /// A macro stands for each constant, which an application may define before it compiles the text.
    pub(super) fn specialization_constants(&mut self) {
        let (module, lowered) = (self.module, self.lowered);
        let mut defaults = rustc_hash::FxHashMap::<u32, Option<Value>>::default();
        let id_of =
            |value: Value| if let Immediate::SpecializationId(id) = module[value].immediate { Some(id) } else { None };
        for (id, value) in module.instructions(Block::MODULE).filter_map(|value| Some((id_of(value)?, value))) {
            let own = Some(module.operands(value)[0]);
            defaults.entry(id).and_modify(|shared| *shared = shared.filter(|_| *shared == own)).or_insert(own);
        }
        for value in module.instructions(Block::MODULE) {
            let Some(id) = id_of(value) else {
                self.module_constant(value, value);
                continue;
            };
            let default = module.operands(value)[0];
            if defaults[&id].is_some() {
                self.aside(|this| {
                    this.push(&format!("#ifndef {MACRO}{id}\n#define {MACRO}{id} "));
                    this.operand(default, Precedence::Postfix);
                    this.push("\n#endif\n");
                });
                self.module_constant(value, value);
            } else {
                // Constants of one ID may differ until it is set.
                for (directive, source) in [(&*format!("#ifdef {MACRO}{id}\n"), value), ("#else\n", default)] {
                    self.declarations += directive;
                    self.module_constant(value, source);
                }
                self.declarations += "#endif\n";
            }
        }
        self.declarations += &fixed_macros(&lowered.fixed_ids);
    }
}

/// How many elements an array has at all its levels, if that is known.
fn weight(module: &Module, ty: Type) -> Option<u64> {
    module
        .types
        .lengths(ty)
        .iter()
        .try_fold(1_u64, |product, &length| product.checked_mul(length.into()))
        .filter(|&count| count != 0)
}
