//! Transformations of the IR, one to a file. Each keeps the module's meaning, and leaves it valid.
//!
//! A back end lists those that it needs in its `lower`. A pass with nothing to do returns after a look at
//! [`Module::features`](crate::ir::Module::features) or at the module's variables.

pub mod aggregates;
pub mod atomic_signedness;
pub mod bind_arguments;
pub mod built_ins;
pub mod composite_edits;
pub mod copy_logical;
pub mod descriptor_arrays;
pub mod exits;
pub mod exponents;
pub mod fallthrough;
pub mod fold;
pub mod initializers;
pub mod narrow_integers;
pub mod plain_locals;
pub mod polyfill;
pub mod prune;
pub mod raw_buffers;
pub mod retype;
mod rewrites;
pub mod select;
pub mod specialize;
pub mod split_accesses;
pub mod split_varyings;
pub mod usage;

pub use rewrites::{Clamping, NameHash, Rewrites};
