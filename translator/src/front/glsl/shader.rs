//! A compiled shader: its module, and the facts that linking and reflection need and the IR does not keep.
//!
//! The IR has the names, precisions and qualifiers, and each location, binding and offset that the author gave.

use super::{Dialect, Log};
use crate::ir::layout::Packing;
use crate::ir::{Block, FunctionId, Mode, Module, Name, Span, Stage, Type, Value};

/// One compiled shader.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Its code. There is an entry point if the shader defines `main`.
    pub module: Module,
    /// Its stage.
    pub stage: Stage,
    /// Its language, with the extensions and pragmas that hold at its end.
    pub dialect: Dialect,
    /// Its warnings.
    pub warnings: Log,
    /// Its module-scope variables in the order of their declarations. A built-in is here once used or redeclared.
    pub variables: Vec<Variable>,
    /// The functions that it declares.
    pub functions: Vec<Function>,
    /// Without `main`, the function that runs the global initializers that are not constant. `main` starts with them.
    pub initializer: Option<FunctionId>,
    /// What its `layout(...) in;` and `layout(...) out;` declare.
    pub layout: StageLayout,
    /// The members of the input block `gl_PerVertex`, if the shader redeclares it.
    pub per_vertex_inputs: Option<Vec<String>>,
    /// The same for the output block.
    pub per_vertex_outputs: Option<Vec<String>>,
    /// Whether it has `#pragma STDGL invariant(all)`.
    pub is_all_invariant: bool,
    /// The variables that it declares inside loops without an initializer.
    pub loop_declarations: Vec<LoopDeclaration>,
    /// Its global constants, in desktop GLSL, where a stage's other shaders must give each name the same value.
    pub constants: Vec<(Name, Value)>,
}

/// A variable, the block that declares it, and the instruction that its declaration follows there.
pub type LoopDeclaration = (Value, Block, Option<Value>);

/// A module-scope variable or an interface block.
///
/// Each member of `gl_PerVertex` is a variable of its own. Those of `gl_in` and `gl_out` are arrays by vertex.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The pointer to it.
    pub value: Value,
    /// Its type as the author wrote it: with Booleans, and without offsets and strides.
    pub declared: Type,
    /// What `declared` cannot say.
    pub flavor: Flavor,
    /// Whether any code mentions it, even code that never runs.
    pub is_used: bool,
    /// Whether any code assigns to it.
    pub is_written: bool,
    /// Whether the language declares it.
    pub is_built_in: bool,
    /// Whether it is a built-in that the shader declares again.
    pub is_redeclared: bool,
    /// Which built-in it is, among those that the IR has no [`BuiltIn`](crate::ir::BuiltIn) for.
    pub compatibility: Option<Compatibility>,
    /// The layout that a uniform or storage block declares.
    pub packing: Option<BlockPacking>,
    /// Whether it is or holds an array without a declared size, which is one more than its highest index.
    pub is_implicitly_sized: bool,
    /// Whether it is an array by vertex that got its size from the stage's layout or limits.
    pub is_sized_by_stage: bool,
    /// Whether it is a fragment output that starts with the framebuffer's value.
    pub is_inout: bool,
    /// Whether it is a block whose matrices are row-major unless a member says otherwise.
    pub is_row_major: bool,
    /// Whether it has an initializer that is not constant.
    pub has_computed_initializer: bool,
}

impl Variable {
    /// A variable with nothing special about it.
    pub fn new(value: Value, declared: Type) -> Self {
        Self {
            value,
            declared,
            flavor: Flavor::Plain,
            is_used: false,
            is_written: false,
            is_built_in: false,
            is_redeclared: false,
            compatibility: None,
            packing: None,
            is_implicitly_sized: false,
            is_sized_by_stage: false,
            is_inout: false,
            is_row_major: false,
            has_computed_initializer: false,
        }
    }
}

/// The built-in variables that are ordinary variables in the IR, under their `gl_` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compatibility {
    /// `gl_FragColor`.
    FragColor,
    /// `gl_FragData`.
    FragData,
    /// `gl_SecondaryFragColorEXT`.
    SecondaryFragColor,
    /// `gl_SecondaryFragDataEXT`.
    SecondaryFragData,
    /// `gl_LastFragData`, an input.
    LastFragData,
    /// `gl_LastFragColor` or `gl_LastFragColorARM`, an input.
    LastFragColor,
    /// The uniform `gl_DepthRange`.
    DepthRange,
    /// The uniform `gl_NumSamples`.
    NumSamples,
    /// `gl_ClipVertex`.
    ClipVertex,
    /// The tessellation control output `gl_BoundingBox`.
    BoundingBox,
    /// A fixed-function vertex attribute, such as `gl_Vertex`.
    Attribute,
    /// A fixed-function varying, such as `gl_FrontColor`, `gl_TexCoord` or a fragment shader's `gl_Color`.
    Varying,
    /// A uniform of fixed-function state, such as `gl_ModelViewMatrix`.
    State,
}

/// The layout that a block declares. `Shared` and `Packed` are laid out as `Std140` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the layout qualifier of its name")]
pub enum BlockPacking {
    Shared,
    Packed,
    Std140,
    Std430,
    Scalar,
}

impl BlockPacking {
    /// The rule that places its members.
    pub const fn rule(self) -> Packing {
        match self {
            Self::Shared | Self::Packed | Self::Std140 => Packing::Std140,
            Self::Std430 => Packing::Std430,
            Self::Scalar => Packing::Scalar,
        }
    }
}

/// A function that a shader declares.
#[derive(Clone, Debug)]
pub struct Function {
    /// The function, whose body is empty or unreachable unless it is defined.
    pub id: FunctionId,
    /// Its parameters. With its name, their types tell it from its overloads.
    pub parameters: Vec<Parameter>,
    /// Whether it has a body.
    pub is_defined: bool,
    /// Where the shader first calls it.
    pub first_call: Option<Span>,
    /// If it is a subroutine, the number that selects it in a subroutine uniform: a `uint` named `STAGE:name`.
    pub subroutine_index: Option<u32>,
}

/// A function's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its declared type. The IR passes a pointer for an output and for whatever holds an opaque type.
    pub ty: Type,
    /// What `ty` cannot say.
    pub flavor: Flavor,
    /// Which way it is copied.
    pub direction: Direction,
}

/// Which way an argument is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the qualifier of its name")]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// What a shader declares about its stage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StageLayout {
    /// The workgroup size before specialization. An axis that a declaration leaves out is 1.
    pub local_size: Option<[u32; 3]>,
    /// The primitive that a geometry shader reads, or that the tessellator makes.
    pub input_primitive: Option<Mode>,
    /// The primitive that a geometry shader writes.
    pub output_primitive: Option<Mode>,
    /// A geometry shader's `invocations`.
    pub invocations: Option<u32>,
    /// A geometry shader's `max_vertices`, or a tessellation control shader's `vertices`.
    pub output_vertices: Option<u32>,
    /// The tessellator's spacing.
    pub spacing: Option<Mode>,
    /// The tessellator's vertex order.
    pub order: Option<Mode>,
    /// The modes that stand alone, such as `PointMode`, `EarlyFragmentTests`, `OriginUpperLeft` and `DepthGreater`.
    pub modes: Vec<Mode>,
    /// `num_views`.
    pub views: Option<u32>,
    /// A bit for each `blend_support_*` equation, in the order of KHR_blend_equation_advanced.
    pub blend_support: u16,
}

/// What tells apart the GLSL types that share one IR type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Flavor {
    /// Nothing does.
    #[default]
    Plain,
    /// `atomic_uint`, a `u32`.
    AtomicCounter,
    /// `samplerExternalOES`, a 2D sampled image.
    External,
    /// `__samplerExternal2DY2YEXT`, a 2D sampled image.
    ExternalYuv,
    /// `samplerShadow`, a sampler.
    ShadowSampler,
    /// `yuvCscStandardEXT`, an `i32`.
    YuvStandard,
}
