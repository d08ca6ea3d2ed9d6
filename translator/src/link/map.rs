//! The binding map: everything that a host must know to feed a linked program. Engines bind by this alone.
//!
//! Names are those that OpenGL's API uses (`light.position`, `lights[2].colour`, `Block.member`), before any hashing.
//! An array of scalars, vectors or matrices is one entry, named without `[0]`. Only what is active is listed.

use serde::Serialize;

use crate::back::Slot;
use crate::ir::{Image, MatrixLayout, Scalar, Stage, Type};
use crate::reflect::ResourceKind;

/// The version of the JSON. It changes when a field is removed or changes its meaning, and not when one is added.
pub const FORMAT_VERSION: u32 = 1;

/// The interface of a linked program.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ProgramMap {
    /// [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The vertex shader's inputs. Each column of each element takes the next location.
    pub attributes: Vec<Located>,
    /// The fragment shader's outputs. Each element takes the next location.
    pub outputs: Vec<Located>,
    /// What passes between stages.
    pub varyings: Vec<Varying>,
    /// The uniforms outside blocks, opaque ones included, with their OpenGL locations.
    pub uniforms: Vec<Uniform>,
    /// Where each stage keeps those uniforms. It is empty for OpenGL, and lacks a stage that has none.
    pub default_blocks: Vec<DefaultBlock>,
    /// Textures, images, blocks, atomic counter buffers and input attachments.
    pub descriptors: Vec<Descriptor>,
    /// What transform feedback records.
    pub feedback_buffers: Vec<FeedbackBuffer>,
    /// The functions that subroutine uniforms select.
    pub subroutines: Vec<Subroutine>,
    /// The author's name and the hashed one, for each name that was hashed.
    pub hashed_names: std::collections::BTreeMap<String, String>,
}

/// A scalar, a vector or a matrix, or an array of one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Shape {
    /// The type of its components. In memory a Boolean is 32 bits, and true unless they are all zero.
    pub scalar: Scalar,
    /// The components of a vector or of a matrix's column, and 1 for a scalar.
    pub rows: u32,
    /// The columns of a matrix, and 1 otherwise.
    pub columns: u32,
    /// Its elements, if it is an array. A runtime array has 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
}

impl Shape {
    /// The shape of `length` elements of a numeric type.
    pub fn new(ty: Type, length: Option<u32>) -> Self {
        Self { scalar: ty.scalar().unwrap_or(Scalar::I32), rows: ty.rows(), columns: ty.columns(), length }
    }

    /// The bytes of one component in memory.
    pub fn component_size(self) -> u32 {
        if self.scalar == Scalar::Bool { 4 } else { self.scalar.bytes() }
    }
}

/// An attribute or a fragment output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Located {
    /// Its name, such as `position`, `gl_Vertex` or `gl_FragColor`.
    pub name: String,
    /// Its type.
    #[serde(flatten)]
    pub shape: Shape,
    /// Its first location.
    pub location: u32,
    /// The location that OpenGL's API knows it by. It is lower after a `dvec3` or `dvec4` attribute, which takes one
    /// location in OpenGL and two in Vulkan.
    pub gl_location: u32,
    /// Its first component there.
    pub component: u32,
    /// An output's input to dual-source blending.
    pub index: u32,
}

/// An output of one stage that the next one reads, or that transform feedback records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Varying {
    /// The variable's name, or the block's.
    pub name: String,
    /// The stage that writes it, if the program has that stage.
    pub from: Option<Stage>,
    /// The stage that reads it, if any.
    pub to: Option<Stage>,
    /// Its first location.
    pub location: u32,
    /// Its first component in each location.
    pub component: u32,
    /// How many locations it takes.
    pub locations: u32,
}

/// A uniform outside any block, as `glGetActiveUniform` shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Uniform {
    /// Its name.
    pub name: String,
    /// Its type. A sampler or an image is the `i32` that selects its unit.
    #[serde(flatten)]
    pub shape: Shape,
    /// Whether it is a sampler or an image.
    pub is_opaque: bool,
    /// The location of its first element. Built-in state has none.
    pub location: Option<u32>,
    /// The position of its program in the pipeline, which is 0 for a single program.
    pub program: usize,
}

/// The uniform buffer that holds one stage's loose uniforms, laid out as `std140`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DefaultBlock {
    /// The stage that reads it.
    pub stage: Stage,
    /// Where it is bound.
    pub slot: Slot,
    /// Its bytes.
    pub size: u32,
    /// What it holds. A uniform that several stages use is in the block of each.
    pub fields: Vec<Field>,
}

impl DefaultBlock {
    /// The buffer before any uniform is set: the initializers' values, and zero elsewhere.
    pub fn initial_contents(&self) -> Vec<u8> {
        let mut contents = vec![0; self.size as usize];
        self.fields.iter().for_each(|field| field.write(&mut contents, 0, field.initial_bits.iter().copied()));
        contents
    }
}

/// A value in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(flatten)]
    pub shape: Shape,
    /// Its first byte.
    pub offset: u32,
    /// The bytes from one element to the next, and 0 if it is no array.
    pub array_stride: u32,
    /// In a storage block, the stride of the outermost array on the way to it. Only that array's first element is listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outer_stride: Option<u32>,
    /// The layout of a matrix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<MatrixLayout>,
    /// The bits of each component of its initializer, in the order of [`Self::offsets`]. It is empty if there is none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub initial_bits: Vec<u64>,
    /// The state that the host must keep here, if the application does not set this uniform itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<DriverUniform>,
}

impl Field {
    /// One that is no array and has no initializer.
    pub fn new(name: String, shape: Shape, offset: u32, matrix: Option<MatrixLayout>) -> Self {
        Self {
            name,
            shape,
            offset,
            array_stride: 0,
            outer_stride: None,
            matrix,
            initial_bits: Vec::new(),
            driver: None,
        }
    }

    /// The byte offset of each component from `element` on: element by element, and column by column in each.
    pub fn offsets(&self, element: u32) -> impl Iterator<Item = usize> + use<> {
        let Shape { rows, columns, length, .. } = self.shape;
        let size = self.shape.component_size() as usize;
        let (column_step, row_step) = match self.matrix {
            Some(MatrixLayout { stride, row_major: true }) => (size, stride as usize),
            matrix => (matrix.map_or(0, |matrix| matrix.stride as usize), size),
        };
        let (offset, stride) = (self.offset as usize, self.array_stride as usize);
        let end = length.map_or(1, |length| if length == 0 { u32::MAX } else { length });
        (element as usize..end as usize).flat_map(move |element| {
            let place = move |column, row| offset + element * stride + column * column_step + row * row_step;
            (0..columns as usize).flat_map(move |column| (0..rows as usize).map(move |row| place(column, row)))
        })
    }

    /// Stores the bits of components from `element` on. Like OpenGL, it ignores those past the end.
    pub fn write(&self, buffer: &mut [u8], element: u32, components: impl IntoIterator<Item = u64>) {
        let size = self.shape.component_size() as usize;
        for (offset, bits) in self.offsets(element).zip(components) {
            let Some(cell) = buffer.get_mut(offset..offset + size) else { return };
            cell.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
    }
}

/// OpenGL state that Vulkan gives a shader no other way to see. Its field starts with OpenGL's default, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DriverUniform {
    /// `gl_DepthRange.near`, an `f32`.
    DepthNear,
    /// `gl_DepthRange.far`, an `f32`.
    DepthFar,
    /// `gl_DepthRange.diff`, an `f32`: far less near.
    DepthDifference,
    /// `gl_DrawID`, an `i32`, where it is emulated.
    DrawId,
    /// The first instance of the draw, an `i32`, which Vulkan's instance index includes and `gl_InstanceID` does not.
    BaseInstance,
    /// The height of the framebuffer in pixels, an `f32`. It has no default.
    FramebufferHeight,
    /// `gl_NumSamples`, an `i32`.
    SampleCount,
    /// What `glPointSize` set, an `f32`.
    PointSize,
    /// `GL_PATCH_DEFAULT_OUTER_LEVEL`, four `f32`, for a program without a tessellation control shader.
    OuterLevels,
    /// `GL_PATCH_DEFAULT_INNER_LEVEL`, two `f32`.
    InnerLevels,
}

impl DriverUniform {
    /// Each one's field, and OpenGL's default for it.
    const TABLE: [(Self, &str, Option<f64>); 10] = [
        (Self::DepthNear, "gl_DepthRange.near", Some(0.0)),
        (Self::DepthFar, "gl_DepthRange.far", Some(1.0)),
        (Self::DepthDifference, "gl_DepthRange.diff", Some(1.0)),
        (Self::DrawId, "gl_DrawID", Some(0.0)),
        (Self::BaseInstance, "gl_FirstInstance", Some(0.0)),
        (Self::FramebufferHeight, "gl_FramebufferHeight", None),
        (Self::SampleCount, "gl_NumSamples", Some(1.0)),
        (Self::PointSize, "gl_FixedPointSize", Some(1.0)),
        (Self::OuterLevels, "gl_DefaultOuterLevels", Some(1.0)),
        (Self::InnerLevels, "gl_DefaultInnerLevels", Some(1.0)),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        Self::TABLE.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub(super) fn default_value(self) -> Option<f64> {
        Self::TABLE[self as usize].2
    }
}

/// A descriptor, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Descriptor {
    /// The variable's name, or the block's. A sampler that came out of a struct is `variable_field`.
    pub name: String,
    /// What the host supplies. An atomic counter buffer is bound as a storage buffer.
    pub kind: ResourceKind,
    /// Where it is bound in Vulkan. For OpenGL it is set 0 and the first element's unit.
    pub slot: Slot,
    /// The stages that use it. A block that is not `packed` is active even if none does.
    pub stages: Vec<Stage>,
    /// The position of its program in the pipeline, which is 0 for a single program.
    pub program: usize,
    /// One for each descriptor. Arrays of arrays are flattened.
    pub elements: Vec<Element>,
    /// The type of a texture, an image or an input attachment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// The least size of a buffer in bytes, with one element in any runtime array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// The members of a block, or the counters of an atomic counter buffer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
}

/// One descriptor, as OpenGL knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Element {
    /// Its name, such as `lights[1].shadow` or `Block[2]`.
    pub name: String,
    /// The texture unit, image unit, buffer binding point or colour attachment that it starts with.
    pub unit: u32,
}

/// A function that a subroutine uniform can select. That uniform is a `uint` named `STAGE:name`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Subroutine {
    /// The stage that defines it.
    pub stage: Stage,
    /// Its name.
    pub name: String,
    /// The value that selects it.
    pub index: u32,
}

/// A transform feedback buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FeedbackBuffer {
    /// Its binding point.
    pub buffer: u32,
    /// The bytes from one vertex to the next.
    pub stride: u32,
    /// What each vertex records.
    pub fields: Vec<Field>,
}
