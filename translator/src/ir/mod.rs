//! The intermediate representation that every front end writes and every back end reads.
//!
//! A [`Module`] holds everything in flat arenas, addressed by `u32` handles. Constants, variables, parameters and
//! results are all [`Value`]s, and each value is one [`Instruction`].
//!
//! - Control flow is a tree: [`Op::If`], [`Op::Loop`] and [`Op::Switch`] own [`Block`]s. There are no phis.
//! - A result is visible after its instruction, in the same block and the blocks nested there. Anything that lives
//!   longer goes through a variable.
//! - Types are exact: the operands of [`Op::SDiv`] are signed, and those of [`Op::IAdd`] have the result's type.
//! - A pointer is a variable, a parameter, or one [`Op::Access`] into either. Pointers, images and samplers are never
//!   stored or selected, so [`Module::root`] always knows which object is meant.
//!
//! [`verify`] checks all of this. [`Builder`] writes instructions, and [`Module::rewrite`] replaces them.

#[macro_use]
mod enums;
mod builder;
mod constants;
mod control;
mod entry_point;
mod handle;
mod image;
mod instruction;
mod interface;
pub mod lay_out;
pub mod layout;
mod memory;
mod module;
mod names;
mod op;
mod rewrite;
mod scalar;
pub mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use control::{Case, Function};
pub use entry_point::{EntryPoint, FloatControl, Mode, Stage};
pub use handle::{
    Block, CompositeTable, FixedTable, FunctionId, GlobalId, Handle, Name, SparseTable, StructId, SwitchId, Table,
    Value,
};
pub(crate) use handle::{defaults, find_sorted};
pub use image::{Dimension, Image, ImageArguments, ImageDescriptor, ImageFlags, ImageFormat};
pub use instruction::{Bits, Flags, GroupOperation, Immediate, Instruction, Operands, Span, Swizzle};
pub use interface::{BuiltIn, Decorations, Global, Qualifiers};
pub use memory::{MemoryAccess, Scope, Semantics, Space, Synchronization};
pub use module::{Features, Module, Source, SourceLine, SpirvVersion};
pub use names::Names;
pub use op::{Class, Effect, Encoding, Op, OpSet, Typing};
pub use rewrite::Edit;
pub use scalar::{Scalar, ScalarSet, Type};
pub use types::{Array, Contents, Length, MatrixLayout, Member, Struct, TypeKind, Types};
pub use verify::verify;

/// A short list of values that usually needs no allocation.
pub type Values = smallvec::SmallVec<[Value; 8]>;

/// A list of functions, which is nearly always short.
pub type Functions = smallvec::SmallVec<[FunctionId; 4]>;
