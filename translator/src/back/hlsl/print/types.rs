//! Types and declarations. SPIR-V's matrix of C columns and R rows is `floatCxR`, whose rows are those columns.

use super::Printer;
use crate::Feature;
use crate::back::text::{Expressions, Precedence, Reach};
use crate::ir::{Length, Member, Scalar, Type, TypeKind};

impl Printer<'_> {
    pub(super) fn numeric_type(&mut self, ty: Type) {
        const VEC4: Type = Type::vector(Scalar::F32, 4);
        // A text of a known length is copied without a call.
        match ty {
            Type::F32 => return self.push("float"),
            VEC4 => return self.push("float4"),
            Type::I32 => return self.push("int"),
            _ => {}
        }
        let (model, scalar) = (self.lowered.model.number(), ty.scalar().unwrap_or(Scalar::F32));
        let name = match scalar {
            Scalar::F32 => "float",
            Scalar::I32 => "int",
            Scalar::U32 if model < 40 => "int",
            Scalar::U32 => "uint",
            Scalar::Bool => "bool",
            Scalar::F64 if model >= 50 => "double",
            Scalar::I64 if model >= 60 => "int64_t",
            Scalar::U64 if model >= 60 => "uint64_t",
            _ => return self.refuse(Feature::Scalar(scalar)),
        };
        if matches!(scalar, Scalar::I64 | Scalar::U64) {
            self.check(self.lowered.options.beyond_glslang("64-bit integers"));
        }
        self.push(name);
        let digit = |count: u32| char::from(b'0' | count as u8 & 7);
        if ty.is_matrix() {
            self.out.extend([digit(ty.columns()), 'x']);
        }
        if !ty.is_scalar() {
            self.out.push(digit(ty.rows()));
        }
    }

    /// Writes a type without its arrays. A struct is declared the first time.
    pub(super) fn element_type(&mut self, ty: Type) {
        let ty = self.module.types.innermost(ty);
        match self.module.types.kind(ty) {
            TypeKind::Numeric => self.numeric_type(ty),
            TypeKind::Void => self.push("void"),
            TypeKind::Struct(_) => {
                let name = self.structs[ty].unwrap_or_else(|| self.declare_struct(ty));
                self.identifier(name);
            }
            _ => self.refuse(Feature::Other("an image or a sampler as a value")),
        }
    }

    pub(super) fn dimensions(&mut self, mut ty: Type) {
        while let Some(array) = self.module.types.as_array(ty) {
            self.push("[");
            match array.length {
                Length::Fixed(length) => self.integer(length),
                Length::Specialized(length) => self.operand(length, Precedence::Any),
                Length::Runtime => {}
            }
            self.push("]");
            ty = array.element;
        }
    }

    #[inline]
    pub(super) fn declaration(&mut self, ty: Type, name: impl FnOnce(&mut Self)) {
        if ty.is_numeric() {
            self.numeric_type(ty);
        } else {
            self.element_type(ty);
        }
        self.push(" ");
        name(self);
        if !ty.is_numeric() {
            self.dimensions(ty);
        }
    }

    /// A function can return an array only under another name.
    pub(super) fn result_type(&mut self, ty: Type) {
        if self.module.types.as_array(ty).is_none() {
            return self.element_type(ty);
        }
        let known = self.array_results.iter().find(|known| known.0 == ty).map(|known| known.1);
        let name = known.unwrap_or_else(|| {
            let name = self.namer.fresh("Array", Reach::Module);
            self.array_results.push((ty, name));
            self.aside(|this| {
                this.push("typedef ");
                this.declaration(ty, |this| this.identifier(name));
                this.push(";\n");
            });
            name
        });
        self.identifier(name);
    }

    /// Writes the order of a member's matrices in a constant buffer.
    pub(super) fn matrix_order(&mut self, member: &Member) {
        if let Some(matrix) = member.matrix.filter(|_| self.module.types.innermost(member.ty).is_matrix()) {
            self.push(if matrix.row_major { "column_major " } else { "row_major " });
        }
    }

    fn declare_struct(&mut self, ty: Type) -> crate::back::text::Identifier {
        let (module, lowered) = (self.module, self.lowered);
        let name = module.names.text(module.types.as_struct(ty).and_then(|definition| definition.name));
        let name = self.namer.fresh(name, Reach::Module);
        self.structs[ty] = Some(name);
        let ports =
            lowered.signatures.iter().find(|signature| signature.0 == ty).map_or(&[][..], |signature| &signature.1);
        self.aside(|this| {
            this.push("\nstruct ");
            this.identifier(name);
            this.open();
            for (index, member) in module.types.members(ty).iter().enumerate() {
                this.indent();
                ports.get(index).into_iter().for_each(|port| this.before_port(port));
                this.matrix_order(member);
                this.declaration(member.ty, |this| this.member(ty, index as u32));
                ports.get(index).into_iter().for_each(|port| this.after_port(port));
                this.push(";\n");
            }
            this.close();
            this.push(";\n");
        });
        name
    }
}
