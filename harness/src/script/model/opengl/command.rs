//! What an OpenGL-style case does and checks. Commands are stateful, as OpenGL's calls are.

use std::ops::Range;
use std::sync::Arc;

use super::{Framebuffer, GlEnum, Query, Sampling, TextureId, Value};
use crate::format::Format;
use crate::script::opengl::{Component, Shape};
use crate::script::{CompareOp, Filter, FrontFace, PixelProbe, Stage, ValueProbe};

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
#[allow(missing_docs)]
pub enum Action {
    /// Sets a uniform, inside a block or not. Every uniform block has a buffer of its own, which starts as zeros.
    Uniform(Uniform, Value),
    /// From here on, uniforms are set only in the separable program that has this stage. Before, in all programs.
    ActiveProgram(Stage),
    /// Selects the function of a subroutine uniform for all later draws.
    Subroutine { stage: Stage, uniform: String, function: String },
    /// Changes fixed-function state.
    Set(State),
    /// Binds a texture to its target of a unit, and gives it all of these parameters.
    BindTexture { unit: u32, texture: TextureId, sampling: Sampling },
    /// Binds level 0 and layer 0 of a texture to an image unit, for reading and writing.
    BindImage { unit: u32, texture: TextureId, format: Format },
    /// Binds a new buffer of so many zero bytes.
    NewBuffer(BufferSlot, usize),
    /// Overwrites part of a buffer. The bytes fit in it.
    WriteBuffer { slot: BufferSlot, offset: usize, bytes: Vec<u8> },
    /// Selects what is drawn to and cleared, at first the window. The viewport stays as it is.
    DrawTo(Framebuffer),
    /// Selects what is probed and blitted from, at first the window.
    ReadFrom(Framebuffer),
    /// Clears what is drawn to.
    Clear { color: Option<[f32; 4]>, depth: Option<f32> },
    /// Copies the colours of all that is read from to all that is drawn to.
    Blit(Filter),
    /// Draws.
    Draw(Draw),
    /// Runs the compute shader between full memory barriers. Only `ARB_compute_variable_group_size` gives a size.
    Dispatch { workgroups: [u32; 3], size: Option<[u32; 3]> },
    /// Orders what comes before and after.
    Barrier(Barrier),
    /// Replaces the program with what `glProgramBinary` makes of its binary.
    ReloadProgram,
    /// Judges the first colour attachment of what is read from, in its own format. The origin is the lower left corner.
    Probe {
        /// What must hold.
        pixels: PixelProbe,
        /// What it means if it does not. It may be empty.
        meaning: String,
    },
    /// Judges the window's depth buffer at a pixel.
    ProbeDepth { pixel: [u32; 2], depth: f32 },
    /// Judges values in a buffer, which lie inside it.
    ProbeBuffer(BufferSlot, ValueProbe),
    /// Judges the answer to a query.
    Verify(Query, i64),
}

impl Action {
    /// Whether it judges something.
    pub fn is_check(&self) -> bool {
        matches!(self, Self::Probe { .. } | Self::ProbeDepth { .. } | Self::ProbeBuffer(..) | Self::Verify(..))
    }
}

/// How a command finds a uniform.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Uniform {
    /// By a name such as `lights[1].colour` or `Block.weights[2]`, in one element of an array of blocks.
    Named { name: String, block_element: u32 },
    /// By its location.
    Location(u32),
    /// By its place in the uniform block at a binding point, since SPIR-V need not have names.
    Placed { binding: u32, offset: u32, matrix_stride: u32, row_major: bool },
}

impl Uniform {
    /// One that is in no array of blocks.
    pub fn named(name: impl Into<String>) -> Self {
        Self::Named { name: name.into(), block_element: 0 }
    }
}

/// An indexed binding point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct BufferSlot {
    pub target: BufferTarget,
    pub index: u32,
}

/// What a buffer is bound as. Its value is the `GLenum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BufferTarget {
    Storage = 0x90D2,
    AtomicCounter = 0x92C0,
    Feedback = 0x8C8E,
}

impl std::fmt::Display for BufferSlot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let target = match self.target {
            BufferTarget::Storage => "storage",
            BufferTarget::AtomicCounter => "atomic counter",
            BufferTarget::Feedback => "feedback",
        };
        write!(f, "{target} buffer {}", self.index)
    }
}

/// One piece of fixed-function state.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum State {
    /// `glEnable` or `glDisable`.
    Enabled(GlEnum, bool),
    /// The projection matrix, column by column. The model-view matrix is always the identity.
    Projection([f32; 16]),
    ClipPlane(u32, [f64; 4]),
    /// The current value of `gl_Color`.
    Color([f32; 4]),
    /// The current value of one `gl_MultiTexCoord`.
    TexCoord(u32, [f32; 4]),
    /// `glLightfv`. A parameter uses as many of the values as it needs.
    Light {
        index: u32,
        parameter: GlEnum,
        values: [f32; 4],
    },
    FlatShading(bool),
    /// Whether the first vertex of a primitive gives its flat values, and not the last.
    ProvokingFirst(bool),
    FrontFace(FrontFace),
    DepthFunction(CompareOp),
    PolygonMode {
        face: GlEnum,
        mode: GlEnum,
    },
    Hint {
        target: GlEnum,
        mode: GlEnum,
    },
    /// One viewport's x, y, width and height. All start as the window.
    Viewport(u32, [f32; 4]),
    PatchVertices(u32),
    DefaultOuterLevels([f32; 4]),
    DefaultInnerLevels([f32; 2]),
}

/// A barrier between commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// `glMemoryBarrier` with these bits.
    Memory(u32),
    /// `glBlendBarrier`.
    Blend,
    /// `glFramebufferFetchBarrierEXT`.
    FramebufferFetch,
}

/// How vertices form primitives. Its value is the `GLenum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Primitive {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
    LinesAdjacency,
    LineStripAdjacency,
    TrianglesAdjacency,
    TriangleStripAdjacency,
    Patches,
}

/// A draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// How vertices form primitives.
    pub primitive: Primitive,
    /// Which vertices, all of which the attributes have.
    pub vertices: Vertices,
    /// The instances. The start is the base instance.
    pub instances: Range<u32>,
    /// The data. An attribute that the program does not use is ignored, and one that is not here has its current value.
    pub attributes: Arc<[Attribute]>,
    /// Whether it is recorded with transform feedback and counted by queries, and not rasterized.
    pub is_captured: bool,
}

impl Draw {
    /// One instance, which is rasterized.
    pub fn new(primitive: Primitive, vertices: Vertices, attributes: impl Into<Arc<[Attribute]>>) -> Self {
        Self { primitive, vertices, instances: 0..1, attributes: attributes.into(), is_captured: false }
    }
}

/// The vertices of a draw.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Vertices {
    /// `glDrawArrays`.
    Range(Range<u32>),
    /// `glMultiDrawArrays`.
    Ranges(Vec<Range<u32>>),
    /// `glDrawElementsBaseVertex`.
    Indexed { indices: Vec<u32>, base_vertex: u32 },
}

/// An array of vertex data.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// What it feeds.
    pub input: Input,
    /// The column of a matrix that it starts at.
    pub first_column: u32,
    /// The size of one vertex's value.
    pub shape: Shape,
    /// Vertex by vertex, and then column by column. All are of one type.
    pub data: Vec<Component>,
}

impl Attribute {
    /// One of single-precision values.
    pub fn floats(input: Input, shape: Shape, data: &[f32]) -> Self {
        Self { input, first_column: 0, shape, data: data.iter().copied().map(Component::Float).collect() }
    }
}

/// How an attribute finds its input of the vertex shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// By a name such as `position` or `weights[1]`.
    Named(String),
    /// By its location.
    Location(u32),
    /// `gl_Vertex`, or whatever has location 0.
    Position,
    /// Location 1 in a program that has `piglit_vertex` or no compatibility profile, and else `gl_MultiTexCoord0`.
    TexCoord,
}
