//! The words of TGSI's text, as Mesa spells them. They are read in either case.

use crate::ir::Stage;

/// A closed set of words.
pub(super) trait Keyword: Sized {
    /// What a message calls one.
    const KIND: &str;

    fn find(word: &[u8]) -> Option<Self>;
}

const fn hash(word: &[u8]) -> usize {
    let (mut hash, mut index) = (0_u32, 0);
    while index < word.len() {
        hash = hash.wrapping_mul(31).wrapping_add((word[index] | 0x20) as u32);
        index += 1;
    }
    (hash.wrapping_mul(0x9e37_79b9) >> 16) as usize
}

/// An open-addressed table of positions in `names`, counted from 1.
pub(super) const fn table<const SIZE: usize>(names: &[&str]) -> [u16; SIZE] {
    let (mut table, mut index) = ([0; SIZE], 0);
    while index < names.len() {
        let mut slot = hash(names[index].as_bytes());
        while table[slot % SIZE] != 0 {
            slot += 1;
        }
        index += 1;
        table[slot % SIZE] = index as u16;
    }
    table
}

#[inline]
pub(super) fn position<const SIZE: usize>(table: &[u16; SIZE], names: &[&str], word: &[u8]) -> Option<usize> {
    let mut slot = hash(word);
    loop {
        let index = usize::from(table[slot % SIZE]).checked_sub(1)?;
        if names[index].as_bytes().eq_ignore_ascii_case(word) {
            return Some(index);
        }
        slot += 1;
    }
}

macro_rules! keywords {
    ($(#[$meta:meta])* $enum:ident, $kind:literal { $($variant:ident = $name:expr),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $enum {
            $(#[doc = concat!("`", $name, "`.")] $variant),*
        }

        spelled!($enum { $($variant = $name),* });

        impl $crate::tgsi::keywords::Keyword for $enum {
            const KIND: &str = $kind;

            #[inline]
            fn find(word: &[u8]) -> Option<Self> {
                const NAMES: &[&str] = &[$($name),*];
                static TABLE: [u16; (NAMES.len() * 4).next_power_of_two()] = $crate::tgsi::keywords::table(NAMES);
                $crate::tgsi::keywords::position(&TABLE, NAMES, word).map(|index| Self::ALL[index])
            }
        }
    };
}

/// In the order of the numbers that `NEXT_SHADER` has for them.
pub(super) const STAGES: [&str; 6] = ["VERT", "TESS_CTRL", "TESS_EVAL", "GEOM", "FRAG", "COMP"];

impl Keyword for Stage {
    const KIND: &str = "stage";

    fn find(word: &[u8]) -> Option<Self> {
        STAGES.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(word)).map(|index| Self::ALL[index])
    }
}

keywords! {
    /// A register file.
    File, "register file" {
        Null = "NULL", Constant = "CONST", Input = "IN", Output = "OUT", Temporary = "TEMP", Sampler = "SAMP",
        Address = "ADDR", Immediate = "IMM", SystemValue = "SV", Image = "IMAGE", SamplerView = "SVIEW",
        Buffer = "BUFFER", Memory = "MEMORY", ConstantBuffer = "CONSTBUF", Atomic = "HWATOMIC",
    }
}

keywords! {
    /// What an input, an output or a system value means.
    SemanticName, "semantic" {
        Position = "POSITION", Color = "COLOR", BackColor = "BCOLOR", Fog = "FOG", PointSize = "PSIZE",
        Generic = "GENERIC", Normal = "NORMAL", Face = "FACE", EdgeFlag = "EDGEFLAG", PrimitiveId = "PRIM_ID",
        InstanceId = "INSTANCEID", VertexId = "VERTEXID", Stencil = "STENCIL", ClipDistance = "CLIPDIST",
        ClipVertex = "CLIPVERTEX", GridSize = "GRID_SIZE", BlockId = "BLOCK_ID", BlockSize = "BLOCK_SIZE",
        ThreadId = "THREAD_ID", TextureCoordinate = "TEXCOORD", PointCoordinate = "PCOORD",
        ViewportIndex = "VIEWPORT_INDEX", Layer = "LAYER", SampleId = "SAMPLEID", SamplePosition = "SAMPLEPOS",
        SampleMask = "SAMPLEMASK", InvocationId = "INVOCATIONID", VertexIdWithoutBase = "VERTEXID_NOBASE",
        BaseVertex = "BASEVERTEX", Patch = "PATCH", TessellationCoordinate = "TESSCOORD", OuterLevels = "TESSOUTER",
        InnerLevels = "TESSINNER", PatchVertices = "VERTICESIN", HelperInvocation = "HELPER_INVOCATION",
        BaseInstance = "BASEINSTANCE", DrawId = "DRAWID", WorkDimensions = "WORK_DIM", SubgroupSize = "SUBGROUP_SIZE",
        SubgroupInvocation = "SUBGROUP_INVOCATION", SubgroupEqMask = "SUBGROUP_EQ_MASK",
        SubgroupGeMask = "SUBGROUP_GE_MASK", SubgroupGtMask = "SUBGROUP_GT_MASK", SubgroupLeMask = "SUBGROUP_LE_MASK",
        SubgroupLtMask = "SUBGROUP_LT_MASK", UserDataAmd = "CS_USER_DATA_AMD", ViewportMask = "VIEWPORT_MASK",
        DefaultOuterLevels = "TESS_DEFAULT_OUTER_LEVEL", DefaultInnerLevels = "TESS_DEFAULT_INNER_LEVEL",
    }
}

keywords! {
    /// The shape of a texture or an image.
    TextureTarget, "texture target" {
        Buffer = "BUFFER", D1 = "1D", D2 = "2D", D3 = "3D", Cube = "CUBE", Rectangle = "RECT", Shadow1D = "SHADOW1D",
        Shadow2D = "SHADOW2D", ShadowRectangle = "SHADOWRECT", Array1D = "1D_ARRAY", Array2D = "2D_ARRAY",
        ShadowArray1D = "SHADOW1D_ARRAY", ShadowArray2D = "SHADOW2D_ARRAY", ShadowCube = "SHADOWCUBE",
        Multisampled = "2D_MSAA", MultisampledArray = "2D_ARRAY_MSAA", CubeArray = "CUBEARRAY",
        ShadowCubeArray = "SHADOWCUBEARRAY", Unknown = "UNKNOWN",
    }
}

keywords! {
    /// What a property sets.
    PropertyName, "property" {
        InputPrimitive = "GS_INPUT_PRIMITIVE", OutputPrimitive = "GS_OUTPUT_PRIMITIVE",
        MaximumOutputVertices = "GS_MAX_OUTPUT_VERTICES", CoordinateOrigin = "FS_COORD_ORIGIN",
        PixelCenter = "FS_COORD_PIXEL_CENTER", ColorWritesAllBuffers = "FS_COLOR0_WRITES_ALL_CBUFS",
        DepthLayout = "FS_DEPTH_LAYOUT", ProhibitUserClipPlanes = "VS_PROHIBIT_UCPS", Invocations = "GS_INVOCATIONS",
        WindowSpacePosition = "VS_WINDOW_SPACE_POSITION", PatchVertices = "TCS_VERTICES_OUT",
        TessellationPrimitive = "TES_PRIM_MODE", Spacing = "TES_SPACING", Clockwise = "TES_VERTEX_ORDER_CW",
        PointMode = "TES_POINT_MODE", ClipDistances = "NUM_CLIPDIST_ENABLED", CullDistances = "NUM_CULLDIST_ENABLED",
        EarlyDepthStencil = "FS_EARLY_DEPTH_STENCIL", PostDepthCoverage = "FS_POST_DEPTH_COVERAGE",
        NextShader = "NEXT_SHADER", BlockWidth = "CS_FIXED_BLOCK_WIDTH", BlockHeight = "CS_FIXED_BLOCK_HEIGHT",
        BlockDepth = "CS_FIXED_BLOCK_DEPTH", LegacyMathRules = "LEGACY_MATH_RULES", MultiplyZeroWins = "MUL_ZERO_WINS",
        BlitRegistersAmd = "VS_BLIT_SGPRS_AMD", UserDataComponentsAmd = "CS_USER_DATA_COMPONENTS_AMD",
        LayerViewportRelative = "LAYER_VIEWPORT_RELATIVE", AdvancedBlending = "FS_BLEND_EQUATION_ADVANCED",
        SeparableProgram = "SEPARABLE_PROGRAM",
    }
}

impl PropertyName {
    /// The words that Mesa prints for the values from 0 on. Other properties are printed as numbers.
    pub(super) const fn words(self) -> &'static [&'static str] {
        const PRIMITIVES: [&str; Primitive::ALL.len()] = {
            let (mut names, mut index) = ([""; Primitive::ALL.len()], 0);
            while index < names.len() {
                names[index] = Primitive::ALL[index].name();
                index += 1;
            }
            names
        };
        match self {
            Self::InputPrimitive | Self::OutputPrimitive => &PRIMITIVES,
            Self::CoordinateOrigin => &["UPPER_LEFT", "LOWER_LEFT"],
            Self::PixelCenter => &["HALF_INTEGER", "INTEGER"],
            Self::NextShader => &STAGES,
            _ => &[],
        }
    }
}

keywords! {
    /// A kind of primitive. A property's value is its position here.
    Primitive, "primitive" {
        Points = "POINTS", Lines = "LINES", LineLoop = "LINE_LOOP", LineStrip = "LINE_STRIP", Triangles = "TRIANGLES",
        TriangleStrip = "TRIANGLE_STRIP", TriangleFan = "TRIANGLE_FAN", Quads = "QUADS", QuadStrip = "QUAD_STRIP",
        Polygon = "POLYGON", LinesAdjacency = "LINES_ADJACENCY", LineStripAdjacency = "LINE_STRIP_ADJACENCY",
        TrianglesAdjacency = "TRIANGLES_ADJACENCY", TriangleStripAdjacency = "TRIANGLE_STRIP_ADJACENCY",
        Patches = "PATCHES",
    }
}

keywords! {
    /// What a sampler view's texels are.
    ReturnType, "return type" { Unorm = "UNORM", Snorm = "SNORM", Signed = "SINT", Unsigned = "UINT", Float = "FLOAT" }
}

keywords! {
    /// How a fragment shader's input varies over a primitive.
    Interpolation, "interpolation" {
        Constant = "CONSTANT", Linear = "LINEAR", Perspective = "PERSPECTIVE", Color = "COLOR",
    }
}

keywords! {
    /// Where in the pixel an input is interpolated.
    SampleLocation, "location" { Center = "CENTER", Centroid = "CENTROID", Sample = "SAMPLE" }
}

keywords! {
    /// How an immediate's bits are written. It does not limit how they are read.
    ImmediateType, "immediate type" {
        F32 = "FLT32", U32 = "UINT32", I32 = "INT32", F64 = "FLT64", U64 = "UINT64", I64 = "INT64",
    }
}

keywords! {
    /// Who shares a `MEMORY` register.
    MemoryType, "memory type" { Global = "GLOBAL", Shared = "SHARED", Private = "PRIVATE", Input = "INPUT" }
}

keywords! {
    /// A promise about, or a demand of, one access to memory.
    MemoryQualifier, "memory qualifier" {
        Coherent = "COHERENT", Restrict = "RESTRICT", Volatile = "VOLATILE", StreamCachePolicy = "STREAM_CACHE_POLICY",
    }
}
