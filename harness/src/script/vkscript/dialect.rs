//! Where VkRunner and Amber read the same words differently.

use super::types;
use crate::format::{Layout, Number, Scalar};
use crate::script::data::{self, Numbers, Packing};
use crate::script::tokens::Tokens;
use crate::script::{BlendEquation, BlendFactor, BlendOp, CompareOp, GraphicsState, LogicOp, Margin, Parsed};

/// Whose script it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::script) enum Dialect {
    Amber,
    VkRunner,
}

impl Dialect {
    pub(super) fn state(self) -> GraphicsState {
        if self == Self::Amber {
            return GraphicsState::default();
        }
        let (source, destination) = (BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha);
        let blend = BlendEquation { source, destination, op: BlendOp::Add };
        GraphicsState {
            color_blend: blend,
            alpha_blend: blend,
            logic_op: LogicOp::Set,
            depth_compare_op: CompareOp::Less,
            ..GraphicsState::default()
        }
    }

    pub(super) fn tolerances(self) -> Vec<Margin> {
        if self == Self::Amber { Vec::new() } else { vec![Margin::Absolute(0.01)] }
    }

    pub(super) fn number(self, word: &str, scalar: Scalar) -> Parsed<Number> {
        if self == Self::Amber { data::number(word, scalar) } else { data::c_number(word, scalar) }
    }

    /// Reads a type, and lays it out by `rules`.
    pub(super) fn layout(self, tokens: &mut Tokens<'_>, rules: Rules) -> Parsed<Layout> {
        let numbers = tokens.read("a type such as float or ivec3", types::numbers)?;
        if self == Self::Amber {
            return Ok(numbers.layout(rules.packing));
        }
        // A row-major matrix lies as its transpose does, and its values are still listed column by column.
        let Numbers { rows, columns, .. } = numbers;
        let transposed = rules.row_major && columns > 1;
        let stored = if transposed { Numbers { rows: columns, columns: rows, ..numbers } } else { numbers };
        let least = if rules.packing == Packing::Std140 { 16 } else { 1 };
        let mut layout = stored.layout_with_column_stride(stored.column_stride(Packing::Std430).max(least));
        if transposed {
            layout.fields = (0..rows * columns).map(|at| layout.fields[at % rows * columns + at / rows]).collect();
        }
        Ok(layout)
    }
}

/// How values lie in one kind of buffer.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    packing: Packing,
    row_major: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BufferKind {
    Push,
    Uniform,
    Storage,
}

/// The current rules of each kind of buffer.
#[derive(Default)]
pub(super) struct Layouts([Option<Rules>; 3]);

impl Layouts {
    pub fn of(&self, kind: BufferKind) -> Rules {
        let packing = if kind == BufferKind::Uniform { Packing::Std140 } else { Packing::Std430 };
        self.0[kind as usize].unwrap_or(Rules { packing, row_major: false })
    }

    /// Reads the rest of a `layout` command. What it leaves out returns to its default.
    pub fn set(&mut self, kind: BufferKind, tokens: &mut Tokens<'_>) -> Parsed {
        let mut rules = Self::default().of(kind);
        while tokens.peek().is_some() {
            rules = tokens.choice(&[
                ("std140", Rules { packing: Packing::Std140, ..rules }),
                ("std430", Rules { packing: Packing::Std430, ..rules }),
                ("row_major", Rules { row_major: true, ..rules }),
                ("column_major", Rules { row_major: false, ..rules }),
            ])?;
        }
        self.0[kind as usize] = Some(rules);
        Ok(())
    }
}
