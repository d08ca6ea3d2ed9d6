//! The intrinsics that stand for the parts of Metal's library that are not plain functions.
//!
//! A name that starts with a dot is a member function of the first operand. What is not data is never given a name, so
//! enumerants and option objects have an opaque type.

use crate::ir::{Builder, Op, Space, Type, Value};

/// The name of the intrinsic that casts its operand to a pointer to an atomic object.
pub const ATOMIC_POINTER: &str = "(atomic*)";

/// Whether a function takes pointers to the variables among its arguments, and not references.
pub fn takes_addresses(name: &str) -> bool {
    name.contains("compare_exchange")
}

/// An enumerant, such as `memory_order_relaxed`, or with operands an object such as `level(0.0f)`.
pub fn object(b: &mut Builder, name: &str, operands: &[Value]) -> Value {
    let opaque = b.types.sampler();
    b.intrinsic(Op::Intrinsic, name, opaque, operands)
}

/// A pointer to the atomic object of type `cell` that lies where `pointer` leads.
pub fn atomic_pointer(b: &mut Builder, pointer: Value, cell: Type) -> Value {
    let space = b.space(pointer).unwrap_or(Space::Storage);
    let ty = cell.pointer(space);
    b.intrinsic(Op::Intrinsic, ATOMIC_POINTER, ty, &[pointer])
}
