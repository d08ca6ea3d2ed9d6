//! Expressions, and the places that they read and write.

use super::Printer;
use crate::back::msl::lower::{ATOMIC_POINTER, component_path, takes_addresses};
use crate::back::msl::spelling::{Spelling, spelling};
use crate::back::text::{Expressions, Precedence};
use crate::ir::{Immediate, Op, Space, Type, Value};

impl Printer<'_> {
    pub(super) fn compute(&mut self, value: Value, context: Precedence) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        match spelling(instruction.op) {
            Spelling::Function(name) => self.call(name, operands),
            Spelling::Prefix(operator) => {
                self.unpromoted(instruction.ty, context, |this, context| this.prefix(operator, operands[0], context));
            }
            Spelling::Infix(operator, own) => self.unpromoted(instruction.ty, context, |this, context| {
                this.infix(operands, operator, own, own.operands(), context);
            }),
            Spelling::Conversion => self.construct(value),
            Spelling::Special | Spelling::Missing => self.special(value, context),
        }
    }

    /// C's operators turn a narrow scalar into an `int`, so their result is converted back.
    #[inline]
    fn unpromoted(&mut self, ty: Type, context: Precedence, write: impl FnOnce(&mut Self, Precedence)) {
        if ty.is_scalar() && ty.is_integer() && ty.bits() < 32 {
            self.type_name(ty);
            self.push("(");
            write(self, Precedence::Any);
            self.push(")");
        } else {
            write(self, context);
        }
    }

    #[inline]
    fn special(&mut self, value: Value, context: Precedence) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        match (instruction.op, instruction.immediate) {
            (Op::Load, _) if instruction.ty.is_vector() && module.pointee(operands[0]) != instruction.ty => {
                self.type_name(instruction.ty);
                self.push("(");
                self.reference(operands[0]);
                self.push(")");
            }
            (Op::Load, _) => self.reference(operands[0]),
            (Op::Global | Op::Access, _) => self.reference(value),
            (op, _) if op.is_constant() => self.constant(value, context),
            (Op::Construct, _) => self.construct(value),
            (Op::Extract, Immediate::Index(index)) => {
                self.operand(operands[0], Precedence::Postfix);
                self.elements(module.type_of(operands[0]));
                self.part(module.type_of(operands[0]), index);
            }
            (Op::ExtractDynamic, _) => {
                self.operand(operands[0], Precedence::Postfix);
                self.subscripts(module.type_of(operands[0]), &operands[1..]);
            }
            (_, Immediate::Swizzle(swizzle)) => self.shuffle(operands[0], swizzle),
            (Op::Select, _) if module.type_of(operands[0]).is_vector() => {
                self.call("select", &[operands[2], operands[1], operands[0]]);
            }
            (Op::Select, _) => self.conditional(value, context),
            (Op::Bitcast, _) if module.type_of(operands[0]).unsigned() == instruction.ty.unsigned() => {
                self.construct(value);
            }
            (Op::Bitcast, _) => {
                self.push("as_type<");
                self.type_name(instruction.ty);
                self.call(">", operands);
            }
            (_, Immediate::Function(callee)) => {
                let name = self.function_name(callee);
                self.identifier(name);
                self.push("(");
                for (index, &argument) in operands.iter().chain(&self.lowering.captures[callee]).enumerate() {
                    self.push(if index == 0 { "" } else { ", " });
                    self.operand(argument, Precedence::Any);
                }
                self.push(")");
            }
            (_, Immediate::Name(name)) => self.intrinsic(&module.names[name], instruction.ty, operands),
            _ => self.name(value),
        }
    }

    /// Writes what lowering made with the functions of [`library`](crate::back::msl::lower).
    fn intrinsic(&mut self, name: &str, ty: Type, operands: &[Value]) {
        let arguments = match operands {
            &[pointer] if name == ATOMIC_POINTER => {
                return self.atomic_pointer(pointer, ty.as_pointer());
            }
            [] if !ty.is_numeric() && ty != Type::VOID => return self.push(name),
            [receiver, arguments @ ..] if name.starts_with('.') => {
                self.operand(*receiver, Precedence::Postfix);
                arguments
            }
            _ => operands,
        };
        self.push(name);
        self.push("(");
        for (index, &argument) in arguments.iter().enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            if self.module[argument].op == Op::Local && takes_addresses(name) {
                self.push("&");
            }
            self.operand(argument, Precedence::Any);
        }
        self.push(")");
    }

    pub(super) fn construct(&mut self, value: Value) {
        let (module, ty) = (self.module, self.module.type_of(value));
        self.type_name(ty);
        if ty.is_numeric() {
            self.arguments(module.printed_operands(value));
        } else {
            self.braces(value, |this, part| this.operand(part, Precedence::Any));
        }
    }

    /// Writes the memory that a pointer points to.
    #[inline]
    fn reference(&mut self, pointer: Value) {
        let (root, indices) = self.module.path(pointer);
        self.indexed(root, indices);
    }

    #[inline]
    fn indexed(&mut self, root: Value, indices: &[Value]) {
        let module = self.module;
        match self.lowering.homes[root] {
            Some((holder, index)) => {
                self.name(holder);
                self.part(module.pointee(holder), index);
            }
            None => self.name(root),
        }
        if !indices.is_empty() {
            self.subscripts(module.pointee(root), indices);
        }
    }

    fn subscripts(&mut self, mut ty: Type, indices: &[Value]) {
        for &index in indices {
            self.elements(ty);
            self.path(ty, &[index], |this, index| this.operand(index, Precedence::Any));
            ty = self.module.indexed(ty, index).unwrap_or(Type::VOID);
        }
    }

    #[inline]
    fn elements(&mut self, ty: Type) {
        if self.lowering.is_value[ty] {
            self.push(".elements");
        }
    }

    /// Assigning to a component may write back the whole vector, and undo another thread's store to the rest of it.
    pub(super) fn written_place(&mut self, pointer: Value) {
        let module = self.module;
        let is_shared = matches!(module.space(pointer), Some(Space::Storage | Space::Workgroup));
        let Some((vector, component)) = is_shared.then(|| component_path(module, pointer)).flatten() else {
            return self.reference(pointer);
        };
        self.push("(");
        self.cast_address(module.path(pointer).0, vector, "", module.pointee(pointer));
        self.push(")[");
        self.operand(component, Precedence::Any);
        self.push("]");
    }

    /// Metal cannot take the address of a vector's component.
    fn atomic_pointer(&mut self, pointer: Value, cell: Option<(Type, Space)>) {
        let (root, indices) = self.module.path(pointer);
        let component = component_path(self.module, pointer);
        self.cast_address(root, component.map_or(indices, |of| of.0), "atomic_", cell.map_or(Type::U32, |of| of.0));
        if let Some((_, index)) = component {
            self.push(" + ");
            self.operand(index, Precedence::Multiplicative);
        }
    }

    fn cast_address(&mut self, root: Value, indices: &[Value], prefix: &str, ty: Type) {
        self.push("(");
        self.address_space(root);
        self.push(prefix);
        self.type_name(ty);
        self.push("*)&");
        self.indexed(root, indices);
    }
}
