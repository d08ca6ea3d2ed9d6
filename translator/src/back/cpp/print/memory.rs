//! Loads, stores and atomic operations. Memory with an explicit layout is reached by offset, so any layout will do.

use smallvec::SmallVec;

use super::Printer;
use super::spelling::has_safe_arithmetic;
use crate::back::cpp::lower::is_in_bytes;
use crate::back::text::{Expressions, Precedence, Statements};
use crate::ir::{BuiltIn, MatrixLayout, Op, Space, Type, TypeKind, Value};

impl Printer<'_> {
    /// Writes a variable, or the part of it that a pointer points to.
    #[inline]
    pub(super) fn reference(&mut self, pointer: Value) {
        let (root, indices) = self.module.path(pointer);
        self.name(root);
        if !indices.is_empty() {
            self.subscripts(self.module.pointee(root), indices);
        }
    }

    pub(super) fn subscripts(&mut self, ty: Type, indices: &[Value]) {
        self.path(ty, indices, |this, index| this.operand(index, Precedence::Any));
    }

    pub(super) fn read(&mut self, pointer: Value) {
        let module = self.module;
        if is_in_bytes(module, pointer) {
            let inside = self.buffer(pointer);
            self.instance(".load", module.pointee(pointer));
            self.push("(");
            self.offset(pointer, inside);
        } else if module.global(pointer).is_some_and(|it| it.decorations.built_in == Some(BuiltIn::HelperInvocation)) {
            self.push("is_helper()");
        } else {
            self.reference(pointer);
        }
    }

    pub(super) fn write(&mut self, pointer: Value, stored: Value) {
        if is_in_bytes(self.module, pointer) {
            let inside = self.buffer(pointer);
            self.push(".store(");
            self.operand(stored, Precedence::Any);
            self.push(", ");
            self.offset(pointer, inside);
        } else if has_safe_arithmetic(self.module.type_of(stored)) {
            self.assignment(pointer, stored);
        } else {
            self.reference(pointer);
            self.push(" = ");
            self.operand(stored, Precedence::Any);
        }
    }

    pub(super) fn array_length(&mut self, pointer: Value) {
        let stride = self.module.types.as_array(self.module.pointee(pointer)).and_then(|array| array.stride);
        let inside = self.buffer(pointer);
        self.push(".length(");
        self.integer(stride.unwrap_or(1));
        self.push(", ");
        self.offset(pointer, inside);
    }

    pub(super) fn atomic(&mut self, value: Value) {
        let module = self.module;
        let (pointer, operands) = (module.operands(value)[0], &module.operands(value)[1..]);
        match module[value].op {
            Op::AtomicLoad => self.instance("atomic_load", module.type_of(value)),
            Op::AtomicCompareExchange => self.push("atomic_compare_exchange"),
            Op::AtomicIAdd | Op::AtomicFAdd => self.push("atomic_add"),
            Op::AtomicISub => self.push("atomic_subtract"),
            Op::AtomicSMin | Op::AtomicUMin | Op::AtomicFMin => self.push("atomic_min"),
            Op::AtomicSMax | Op::AtomicUMax | Op::AtomicFMax => self.push("atomic_max"),
            Op::AtomicAnd => self.push("atomic_and"),
            Op::AtomicOr => self.push("atomic_or"),
            Op::AtomicXor => self.push("atomic_xor"),
            _ => self.push("atomic_exchange"),
        }
        self.push("(");
        if is_in_bytes(module, pointer) {
            let inside = self.buffer(pointer);
            self.push(".cell(");
            self.integer(module.pointee(pointer).bits() / 8);
            self.push(", ");
            self.offset(pointer, inside);
        } else if module.space(pointer) == Some(Space::Image) {
            self.operand(pointer, Precedence::Any);
        } else {
            self.push("&");
            self.reference(pointer);
        }
        for &operand in operands {
            self.push(", ");
            self.operand(operand, Precedence::Any);
        }
        self.push(")");
    }

    /// Writes the buffer that a pointer leads into, and returns how many of its indices that took.
    fn buffer(&mut self, pointer: Value) -> usize {
        let (root, indices) = self.module.path(pointer);
        let whole = self.module.pointee(root);
        let count = usize::from(self.module.types.as_array(whole).is_some()).min(indices.len());
        self.name(root);
        self.subscripts(whole, &indices[..count]);
        count
    }

    /// Ends a call with the offset of a pointer's indices from `first` on, and the steps of what is not packed.
    fn offset(&mut self, pointer: Value, first: usize) {
        let (module, (root, indices)) = (self.module, self.module.path(pointer));
        let (mut ty, mut matrix) = (module.types.innermost(module.pointee(root)), None::<MatrixLayout>);
        let (mut known, mut terms, mut separator) = (0_u64, SmallVec::<[(u32, Value); 4]>::new(), "/* ");
        for &index in &indices[first..] {
            let stride = match (module.types.kind(ty), matrix) {
                (TypeKind::Struct(_), _) => {
                    let index = module.as_index(index).unwrap_or(0);
                    let member = &module.types.members(ty)[index as usize];
                    (known, matrix) = (known.wrapping_add(member.offset.unwrap_or(0).into()), member.matrix);
                    self.push(std::mem::replace(&mut separator, "."));
                    self.member(ty, index);
                    0
                }
                (TypeKind::Array(array), _) => array.stride.unwrap_or(0),
                (_, Some(matrix)) if matrix.row_major != ty.is_matrix() => matrix.stride,
                _ => ty.bits() / 8,
            };
            match module.as_bits(index) {
                Some(bits) => known = known.wrapping_add(bits.wrapping_mul(stride.into())),
                None => terms.push((stride, index)),
            }
            ty = module.indexed(ty, index).unwrap_or(ty);
        }
        self.push(if separator == "." { " */ " } else { "" });
        if known != 0 || terms.is_empty() {
            self.integer(known.min(i64::MAX as u64));
        }
        for (position, &(stride, index)) in terms.iter().enumerate() {
            self.push(if position == 0 && known == 0 { "" } else { " + " });
            self.integer(stride);
            self.push("ull * ");
            self.operand(index, Precedence::Unary);
        }
        let steps: &[u32] = match matrix {
            Some(MatrixLayout { row_major: true, stride }) if ty.is_matrix() => &[stride, ty.bits() / 8],
            Some(MatrixLayout { row_major: true, stride }) if ty.is_vector() => &[stride],
            Some(MatrixLayout { stride, .. }) if ty.is_matrix() => &[0, stride],
            _ => &[],
        };
        for &step in steps {
            self.push(", ");
            self.integer(step);
        }
        self.push(")");
    }
}
