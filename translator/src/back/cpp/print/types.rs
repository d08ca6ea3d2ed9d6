//! The names of types. A struct is declared when its name is first needed.

use super::Printer;
use crate::back::text::{Expressions, Identifier, Reach};
use crate::ir::{Contents, Length, Scalar, Type, TypeKind, Value};

/// A scalar's name in C++, and its `sp_scalar`.
pub fn scalar_names(scalar: Scalar) -> [&'static str; 2] {
    match scalar {
        Scalar::Bool => ["bool", "SP_BOOL"],
        Scalar::I8 => ["i8", "SP_I8"],
        Scalar::U8 => ["u8", "SP_U8"],
        Scalar::I16 => ["i16", "SP_I16"],
        Scalar::U16 => ["u16", "SP_U16"],
        Scalar::I32 => ["int", "SP_I32"],
        Scalar::U32 => ["uint", "SP_U32"],
        Scalar::I64 => ["i64", "SP_I64"],
        Scalar::U64 => ["u64", "SP_U64"],
        Scalar::F16 => ["half", "SP_F16"],
        Scalar::F32 => ["float", "SP_F32"],
        Scalar::F64 => ["double", "SP_F64"],
        Scalar::BF16 => ["bfloat16", "SP_F16"],
        Scalar::E4M3 => ["float_e4m3", "SP_F16"],
        Scalar::E5M2 => ["float_e5m2", "SP_F16"],
    }
}

impl Printer<'_> {
    pub(super) fn typed_name(&mut self, value: Value, ty: Type) {
        self.type_name(ty);
        self.push(" ");
        self.name(value);
    }

    /// Writes `name<type>`.
    pub(super) fn instance(&mut self, name: &str, ty: Type) {
        self.push(name);
        self.push("<");
        self.type_name(ty);
        self.push(">");
    }

    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
        match ty.scalar() {
            Some(scalar) => self.numeric_type(ty, scalar),
            None => self.other_type(ty, ""),
        }
    }

    /// `keyword` goes before a struct's name.
    fn other_type(&mut self, ty: Type, keyword: &str) {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Void => self.push("void"),
            TypeKind::Numeric => self.type_name(ty),
            _ if types.holds(ty, Contents::OPAQUE) => self.push("image"),
            TypeKind::Array(array) => {
                self.push("array<");
                self.other_type(array.element, keyword);
                self.push(", ");
                self.integer(if let Length::Fixed(length) = array.length { length } else { 1 });
                self.push(">");
            }
            _ => {
                let name = self.structs[ty].unwrap_or_else(|| self.declare_struct(ty));
                self.push(keyword);
                self.identifier(name);
            }
        }
    }

    fn numeric_type(&mut self, ty: Type, scalar: Scalar) {
        let short = match scalar {
            _ if ty.is_scalar() => return self.push(scalar_names(scalar)[0]),
            Scalar::F32 if ty.columns() == ty.rows() => "mat",
            _ if ty.is_matrix() => "",
            Scalar::F32 => "vec",
            Scalar::I32 => "ivec",
            Scalar::U32 => "uvec",
            Scalar::Bool => "bvec",
            _ => "",
        };
        self.push(short);
        if short.is_empty() {
            self.push(if ty.is_matrix() { "mat<" } else { "vec<" });
            self.push(scalar_names(scalar)[0]);
            self.push(["", ", ", ", 2, ", ", 3, ", ", 4, "][ty.columns() as usize]);
        }
        self.out.push(char::from(b'0' + ty.rows() as u8));
        self.push(if short.is_empty() { ">" } else { "" });
    }

    fn declare_struct(&mut self, ty: Type) -> Identifier {
        let module = self.module;
        let name = module.types.as_struct(ty).and_then(|definition| definition.name);
        let name = self.namer.fresh(module.names.text(name), Reach::Module);
        self.structs[ty] = Some(name);
        self.aside(|this| {
            this.push("struct ");
            this.identifier(name);
            this.open();
            for (member, index) in module.types.members(ty).iter().zip(0..) {
                this.indent();
                // A member may have the name of a struct, and would hide it.
                this.other_type(member.ty, "struct ");
                this.push(" ");
                this.member(ty, index);
                this.push(";\n");
            }
            this.close();
            this.push(";\n\n");
        });
        name
    }
}
