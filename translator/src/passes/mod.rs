//! Transformations of the IR, one to a file. Each leaves the module valid, and all but the [`Rewrites`] keep its meaning.
//!
//! A back end lists those that it needs in its `lower`. A pass with nothing to do returns after a look at
//! [`Module::features`](crate::ir::Module::features) or at the module's variables.
//!
//! Your own pass is written as these are. [`Module::walk_all`](crate::ir::Module::walk_all) visits instructions,
//! [`Module::rewrite`](crate::ir::Module::rewrite) replaces them and inserts others, and [`at_entry`], [`before_outputs`]
//! and [`edit_output`] wrap the entry point. [`Custom`] has a compiler run it. `examples/mark_divisions.rs` is a whole one.

pub mod aggregates;
pub mod alpha_test;
pub mod array_values;
pub mod atomic_signedness;
pub mod barriers;
pub mod bind_arguments;
pub mod built_ins;
pub mod clamp_colors;
pub mod clamp_indices;
pub mod clip_space;
pub mod colors;
pub mod composite_edits;
pub mod compute_derivatives;
pub mod copy_logical;
mod custom;
pub mod descriptor_arrays;
pub mod discards;
pub mod emulate_draw_id;
pub mod emulate_precision;
pub mod epilog;
pub mod exits;
pub mod exponents;
pub mod extract_samplers;
pub mod fallthrough;
pub mod fit_stages;
pub mod flatten_descriptors;
pub mod float_demands;
pub mod fold;
pub mod gather_uniforms;
pub mod hash_names;
pub mod image_operands;
pub mod image_uses;
pub mod initializers;
pub mod inputs;
pub mod interface_edits;
pub mod locations;
pub mod name_structs;
pub mod narrow_integers;
pub mod places;
pub mod plain_locals;
pub mod polyfill;
pub mod prune;
pub mod raw_buffers;
pub mod rectangles;
pub mod regroup;
pub mod relax_nan_checks;
pub mod retype;
mod rewrites;
pub mod select;
pub mod show_lines;
pub mod specialize;
pub mod split_accesses;
pub mod split_samplers;
pub mod split_varyings;
pub mod subgroups;
pub mod switches;
pub mod two_sided_color;
pub mod unsigned;
pub mod usage;
pub mod zero_variables;

pub use alpha_test::{AlphaFunction, AlphaTest};
pub use clamp_colors::ClampedColors;
pub use clamp_indices::Clamping;
pub use custom::Custom;
pub use epilog::{at_entry, at_exit, before_outputs, edit_output, edit_position};
pub use hash_names::{NameHash, NameMap};
#[cfg(feature = "flags")]
pub(crate) use rewrites::from_flags;
pub use rewrites::{Rewrites, Rewritten};
pub use two_sided_color::ColorSides;
