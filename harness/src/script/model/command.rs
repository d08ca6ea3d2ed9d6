//! What a case does and checks.

use std::ops::Range;

use super::{BufferId, FramebufferId, PipelineId};
use crate::format::{Layout, Number};

/// An action with its place in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// The line, counting from 1.
    pub line: u32,
    /// What to do.
    pub action: Action,
}

/// One step of a case.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Overwrites part of a buffer.
    Write {
        /// The buffer.
        buffer: BufferId,
        /// Where to start, in bytes.
        offset: usize,
        /// The new bytes, which fit in the buffer.
        bytes: Vec<u8>,
    },
    /// Copies a whole buffer to one of the same size.
    Copy {
        /// The source.
        from: BufferId,
        /// The destination.
        to: BufferId,
    },
    /// Clears a framebuffer.
    Clear(Clear),
    /// Draws.
    Draw(Draw),
    /// Runs a compute pipeline.
    Dispatch(Dispatch),
    /// Judges a buffer.
    Check(Check),
    /// Runs commands several times.
    Repeat {
        /// How often.
        count: u32,
        /// The commands.
        body: Vec<Command>,
    },
}

/// Clears all attachments of a framebuffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clear {
    /// The attachments.
    pub framebuffer: FramebufferId,
    /// Red, green, blue and alpha. As in Amber, an integer attachment is given the bits of these floats.
    pub color: [f32; 4],
    /// The depth.
    pub depth: f32,
    /// The stencil value.
    pub stencil: u32,
}

/// A draw with a graphics pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The pipeline.
    pub pipeline: PipelineId,
    /// Present in an indexed draw.
    pub indices: Option<Indices>,
    /// The vertices to draw, or in an indexed draw the indices.
    pub vertices: Range<u32>,
    /// The instances to draw.
    pub instances: Range<u32>,
}

/// An index buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indices {
    /// The data.
    pub buffer: BufferId,
    /// The size of an index.
    pub kind: IndexKind,
    /// Added to each index.
    pub vertex_offset: u32,
}

/// The type of an index. Its value is the size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IndexKind {
    U8 = 1,
    U16 = 2,
    U32 = 4,
}

/// A dispatch of a compute pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// The pipeline.
    pub pipeline: PipelineId,
    /// The number of workgroups in x, y and z.
    pub workgroups: [u32; 3],
}

/// An expectation that the script states about a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The buffer to judge.
    pub buffer: BufferId,
    /// What must hold.
    pub probe: Probe,
}

/// The kinds of expectation.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// Consecutive values.
    Values(ValueProbe),
    /// A rectangle of one colour.
    Pixels(PixelProbe),
    /// The whole of another buffer.
    Buffer {
        /// The other buffer.
        other: BufferId,
        /// How alike they must be.
        likeness: Likeness,
    },
}

/// Compares consecutive values with a list.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueProbe {
    /// How to read the bytes.
    pub layout: Layout,
    /// Where the first element starts, in bytes.
    pub offset: usize,
    /// The relation that each actual value must have to its expected one.
    pub relation: Relation,
    /// One for each field of each element. The last element may be incomplete.
    pub expected: Vec<Number>,
}

/// How an actual value must relate to an expected one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Near(Margin),
}

impl Relation {
    /// Whether it holds between two integers. No margin is allowed.
    pub fn holds(self, actual: i64, expected: i64) -> bool {
        match self {
            Self::Equal | Self::Near(_) => actual == expected,
            Self::NotEqual => actual != expected,
            Self::Less => actual < expected,
            Self::LessOrEqual => actual <= expected,
            Self::Greater => actual > expected,
            Self::GreaterOrEqual => actual >= expected,
        }
    }
}

/// How far a value may be from the expected one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Margin {
    /// This much.
    Absolute(f64),
    /// This percentage: as in Amber, of the expected value in a buffer, and of the actual value in a pixel.
    Percent(f64),
}

/// Compares every pixel of a rectangle with one colour.
#[derive(Clone, Debug, PartialEq)]
pub struct PixelProbe {
    /// The left column and top row.
    pub origin: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
    /// Red, green and blue.
    pub color: [f64; 3],
    /// Absent if alpha is not checked.
    pub alpha: Option<f64>,
    /// For red, green, blue and alpha.
    pub margins: [Margin; 4],
}

/// How alike two buffers must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// The same bytes.
    Identical,
    /// A root-mean-square difference of at most this, in stored values.
    RootMeanSquare(f64),
    /// An earth mover's distance of at most this between each channel's histograms.
    HistogramDistance(f64),
}
