//! The built-in variables, structs and constants, with the stages, versions and extensions that have them.

use super::operand::Precision::{self, High, Low, Medium};
use crate::front::glsl::Compatibility::{self, *};
use crate::front::glsl::Extension::*;
use crate::front::glsl::{Dialect, Extension, Gate, NEVER, Resource};
use crate::ir::{BuiltIn, Scalar, Stage, Type};

/// A set of stages.
#[derive(Clone, Copy)]
pub(super) struct Stages(u8);

impl Stages {
    pub(super) const fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u8 != 0
    }
}

const V: u8 = 1 << Stage::Vertex as u8;
const TC: u8 = 1 << Stage::TessellationControl as u8;
const TE: u8 = 1 << Stage::TessellationEvaluation as u8;
const G: u8 = 1 << Stage::Geometry as u8;
const F: u8 = 1 << Stage::Fragment as u8;
const C: u8 = 1 << Stage::Compute as u8;
const ARRAYED: u8 = TC | TE | G;
const GRAPHICS: u8 = V | ARRAYED | F;
const ALL: u8 = GRAPHICS | C;

/// What narrows a [`Gate`] further.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Only {
    Anywhere,
    OpenGl,
    Vulkan,
    /// The compatibility profile.
    Legacy,
    /// GLSL ES 1.00, the compatibility profile, and the core profile before 4.20.
    OldOutputs,
    /// Not GLSL ES 3.00 or later.
    NotEs3,
}

impl Only {
    pub(super) fn admits(self, dialect: &Dialect) -> bool {
        match self {
            Self::Anywhere => true,
            Self::Vulkan => dialect.is_vulkan(),
            _ if dialect.is_vulkan() => false,
            Self::OpenGl => true,
            Self::Legacy => dialect.is_compatibility(),
            Self::OldOutputs => dialect.is_compatibility() || !dialect.since(300, 420),
            Self::NotEs3 => !dialect.since(300, NEVER),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Core(BuiltIn),
    Ordinary(Compatibility),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Plain(Type),
    Struct(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Size {
    Single,
    Fixed(u32),
    Of(Resource),
    /// Without a size, and at most this long.
    Open(Resource),
}

/// A built-in variable. One with neither inputs nor outputs is a uniform of every stage.
pub(super) struct Row {
    /// Its name after `gl_`.
    pub(super) name: &'static str,
    pub(super) role: Role,
    pub(super) element: Element,
    pub(super) size: Size,
    pub(super) precision: Precision,
    pub(super) inputs: Stages,
    pub(super) outputs: Stages,
    /// Whether it is a member of `gl_PerVertex`, or in a fragment shader of `gl_PerFragment`.
    pub(super) is_per_vertex: bool,
    pub(super) gate: Gate,
    pub(super) only: Only,
}

impl Row {
    pub(super) fn is_uniform(&self) -> bool {
        self.inputs.0 | self.outputs.0 == 0
    }

    const fn of(name: &'static str, role: Role, element: Element, inputs: u8, outputs: u8) -> Self {
        let (inputs, outputs, size) = (Stages(inputs), Stages(outputs), Size::Single);
        Self {
            name,
            role,
            element,
            size,
            precision: High,
            inputs,
            outputs,
            is_per_vertex: false,
            gate: Gate::ALWAYS,
            only: Only::Anywhere,
        }
    }

    const fn since(self, es: u16, gl: u16, extensions: &[Extension]) -> Self {
        Self { gate: Gate::new(es, gl, extensions), ..self }
    }

    const fn with(self, extensions: &[Extension]) -> Self {
        self.since(NEVER, NEVER, extensions)
    }

    const fn only(self, only: Only) -> Self {
        Self { only, ..self }
    }

    const fn array(self, size: Size) -> Self {
        Self { size, ..self }
    }

    const fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    const fn per_vertex(self) -> Self {
        Self { is_per_vertex: true, ..self }
    }
}

const BOOL: Type = Type::BOOL;
const INT: Type = Type::I32;
const UINT: Type = Type::U32;
const FLOAT: Type = Type::F32;
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC3: Type = Type::vector(Scalar::U32, 3);
const UVEC4: Type = Type::vector(Scalar::U32, 4);
const MAT4: Type = Type::matrix(Scalar::F32, 4, 4);

const fn core(name: &'static str, built_in: BuiltIn, ty: Type, inputs: u8, outputs: u8) -> Row {
    Row::of(name, Role::Core(built_in), Element::Plain(ty), inputs, outputs)
}

const fn input(name: &'static str, built_in: BuiltIn, ty: Type, stages: u8) -> Row {
    core(name, built_in, ty, stages, 0)
}

const fn compute(name: &'static str, built_in: BuiltIn, ty: Type) -> Row {
    input(name, built_in, ty, C)
}

const fn ordinary(name: &'static str, role: Compatibility, ty: Type, inputs: u8, outputs: u8) -> Row {
    Row::of(name, Role::Ordinary(role), Element::Plain(ty), inputs, outputs).only(Only::OpenGl)
}

const fn color(name: &'static str, role: Compatibility, inputs: u8, outputs: u8) -> Row {
    ordinary(name, role, VEC4, inputs, outputs).precision(Medium).only(Only::OldOutputs)
}

const fn attribute(name: &'static str, ty: Type) -> Row {
    ordinary(name, Attribute, ty, V, 0).only(Only::Legacy)
}

const fn varying(name: &'static str, ty: Type, inputs: u8, outputs: u8) -> Row {
    ordinary(name, Varying, ty, inputs, outputs).only(Only::Legacy).per_vertex()
}

const fn state(name: &'static str, ty: Type) -> Row {
    ordinary(name, State, ty, 0, 0).only(Only::Legacy)
}

const fn parameters(name: &'static str, definition: &'static str) -> Row {
    Row { element: Element::Struct(definition), ..state(name, FLOAT) }
}

const fn per_texture(name: &'static str, ty: Type) -> Row {
    state(name, ty).array(Size::Of(Resource::MaxTextureCoords))
}

const fn subgroup_mask(name: &'static str, built_in: BuiltIn) -> Row {
    input(name, built_in, UVEC4, ALL).with(&[KhrShaderSubgroupBallot])
}

const CLIP: &[Extension] = &[ExtClipCullDistance, AngleClipCullDistance, AppleClipDistance];
const CULL: &[Extension] = &[ExtClipCullDistance, AngleClipCullDistance, ArbCullDistance];
const SAMPLES: &[Extension] = &[ArbSampleShading, OesSampleVariables];
const FETCH: &[Extension] =
    &[ExtShaderFramebufferFetch, ExtShaderFramebufferFetchNonCoherent, NvShaderFramebufferFetch];
const GEOMETRY: &[Extension] = &[ExtGeometryShader, OesGeometryShader];
const DRAW_BUFFERS: Size = Size::Of(Resource::MaxDrawBuffers);
const LIGHTS: Size = Size::Of(Resource::MaxLights);

/// The first row that fits counts, and the common ones come first.
#[rustfmt::skip]
pub(super) static VARIABLES: &[Row] = {
    use BuiltIn::*;
    &[
        core("Position", Position, VEC4, ARRAYED, V | ARRAYED).per_vertex(),
        color("FragColor", FragColor, 0, F),
        input("FragCoord", FragCoord, VEC4, F),
        compute("GlobalInvocationID", GlobalInvocationId, UVEC3),
        compute("LocalInvocationID", LocalInvocationId, UVEC3),
        compute("LocalInvocationIndex", LocalInvocationIndex, UINT),
        compute("WorkGroupID", WorkgroupId, UVEC3),
        compute("NumWorkGroups", NumWorkgroups, UVEC3),
        input("VertexIndex", VertexIndex, INT, V).only(Only::Vulkan),
        input("InstanceIndex", InstanceIndex, INT, V).only(Only::Vulkan),
        input("VertexID", VertexId, INT, V).since(300, 130, &[]).only(Only::OpenGl),
        input("InstanceID", InstanceId, INT, V).since(300, 140, &[ArbDrawInstanced]).only(Only::OpenGl),
        input("InstanceIDARB", InstanceId, INT, V).with(&[ArbDrawInstanced]).only(Only::OpenGl),
        core("PointSize", PointSize, FLOAT, 0, V).per_vertex(),
        core("PointSize", PointSize, FLOAT, G, G).since(NEVER, 0, &[ExtGeometryPointSize, OesGeometryPointSize]).per_vertex(),
        core("PointSize", PointSize, FLOAT, TC | TE, TC | TE).since(NEVER, 0, &[ExtTessellationPointSize, OesTessellationPointSize]).per_vertex(),
        core("ClipDistance", ClipDistance, FLOAT, ARRAYED | F, V | ARRAYED).array(Size::Open(Resource::MaxClipDistances)).since(NEVER, 130, CLIP).per_vertex(),
        core("CullDistance", CullDistance, FLOAT, ARRAYED | F, V | ARRAYED).array(Size::Open(Resource::MaxCullDistances)).since(NEVER, 450, CULL).per_vertex(),
        input("FrontFacing", FrontFacing, BOOL, F),
        input("PointCoord", PointCoord, VEC2, F).precision(Medium),
        core("FragDepth", FragDepth, FLOAT, 0, F).since(300, 0, &[]),
        core("FragDepthEXT", FragDepth, FLOAT, 0, F).with(&[ExtFragDepth]),
        color("FragData", FragData, 0, F).array(DRAW_BUFFERS),
        color("SecondaryFragColorEXT", SecondaryFragColor, 0, F).with(&[ExtBlendFuncExtended]),
        color("SecondaryFragDataEXT", SecondaryFragData, 0, F).array(Size::Of(Resource::MaxDualSourceDrawBuffers)).with(&[ExtBlendFuncExtended]),
        color("LastFragData", LastFragData, F, 0).array(DRAW_BUFFERS).with(FETCH),
        color("LastFragColor", LastFragColor, F, 0).with(&[NvShaderFramebufferFetch]),
        color("LastFragColorARM", LastFragColor, F, 0).with(&[ArmShaderFramebufferFetch]).only(Only::OpenGl),
        input("DrawID", DrawIndex, INT, V).since(NEVER, 460, &[AngleMultiDraw]),
        input("BaseVertex", BaseVertex, INT, V).since(NEVER, 460, &[AngleBaseVertexBaseInstance]),
        input("BaseInstance", BaseInstance, INT, V).since(NEVER, 460, &[AngleBaseVertexBaseInstance]),
        input("DrawIDARB", DrawIndex, INT, V).with(&[ArbShaderDrawParameters]),
        input("BaseVertexARB", BaseVertex, INT, V).with(&[ArbShaderDrawParameters]),
        input("BaseInstanceARB", BaseInstance, INT, V).with(&[ArbShaderDrawParameters]),
        input("InvocationID", InvocationId, INT, TC),
        input("InvocationID", InvocationId, INT, G).since(0, 400, &[ArbGpuShader5]),
        input("PatchVerticesIn", PatchVertices, INT, TC | TE),
        core("TessLevelOuter", TessLevelOuter, FLOAT, TE, TC).array(Size::Fixed(4)),
        core("TessLevelInner", TessLevelInner, FLOAT, TE, TC).array(Size::Fixed(2)),
        input("TessCoord", TessCoord, VEC3, TE),
        ordinary("BoundingBox", BoundingBox, VEC4, 0, TC).array(Size::Fixed(2)).since(320, NEVER, &[]),
        ordinary("BoundingBoxEXT", BoundingBox, VEC4, 0, TC).array(Size::Fixed(2)).with(&[ExtPrimitiveBoundingBox]),
        ordinary("BoundingBoxOES", BoundingBox, VEC4, 0, TC).array(Size::Fixed(2)).with(&[OesPrimitiveBoundingBox]),
        input("PrimitiveIDIn", PrimitiveId, INT, G),
        core("PrimitiveID", PrimitiveId, INT, TC | TE, G),
        input("PrimitiveID", PrimitiveId, INT, F).since(320, 150, GEOMETRY),
        core("Layer", Layer, INT, 0, G),
        input("Layer", Layer, INT, F).since(320, 430, &[ArbFragmentLayerViewport, ExtGeometryShader, OesGeometryShader]),
        core("Layer", Layer, INT, 0, V | TE).with(&[ArbShaderViewportLayerArray]),
        core("Layer", Layer, INT, 0, V).with(&[AmdVertexShaderLayer]),
        core("ViewportIndex", ViewportIndex, INT, 0, G).since(NEVER, 410, &[ArbViewportArray, OesViewportArray]),
        input("ViewportIndex", ViewportIndex, INT, F).since(NEVER, 430, &[ArbFragmentLayerViewport, OesViewportArray]),
        core("ViewportIndex", ViewportIndex, INT, 0, V | TE).with(&[ArbShaderViewportLayerArray]),
        core("ViewportIndex", ViewportIndex, INT, 0, V).with(&[AmdVertexShaderViewportIndex]),
        input("SampleID", SampleId, INT, F).precision(Low).since(320, 400, SAMPLES),
        input("SamplePosition", SamplePosition, VEC2, F).precision(Medium).since(320, 400, SAMPLES),
        input("SampleMaskIn", SampleMask, INT, F).array(Size::Fixed(1)).since(320, 400, &[ArbGpuShader5, OesSampleVariables]),
        core("SampleMask", SampleMask, INT, 0, F).array(Size::Fixed(1)).since(320, 400, SAMPLES),
        ordinary("NumSamples", NumSamples, INT, 0, 0).precision(Low).since(320, 400, SAMPLES),
        input("HelperInvocation", HelperInvocation, BOOL, F).since(310, 450, &[ArbEs31Compatibility]),
        core("FragStencilRefARB", FragStencilRef, INT, 0, F).with(&[ArbShaderStencilExport]),
        core("FragStencilRefAMD", FragStencilRef, INT, 0, F).with(&[AmdShaderStencilExport]),
        input("ViewID_OVR", ViewIndex, UINT, GRAPHICS).with(&[OvrMultiview]),
        input("ViewIndex", ViewIndex, INT, GRAPHICS).with(&[ExtMultiview]),
        input("DeviceIndex", DeviceIndex, INT, ALL).with(&[ExtDeviceGroup]),
        input("SubgroupSize", SubgroupSize, UINT, ALL).with(&[KhrShaderSubgroupBasic]),
        input("SubgroupInvocationID", SubgroupLocalInvocationId, UINT, ALL).with(&[KhrShaderSubgroupBasic]),
        compute("NumSubgroups", NumSubgroups, UINT).with(&[KhrShaderSubgroupBasic]),
        compute("SubgroupID", SubgroupId, UINT).with(&[KhrShaderSubgroupBasic]),
        subgroup_mask("SubgroupEqMask", SubgroupEqMask),
        subgroup_mask("SubgroupGeMask", SubgroupGeMask),
        subgroup_mask("SubgroupGtMask", SubgroupGtMask),
        subgroup_mask("SubgroupLeMask", SubgroupLeMask),
        subgroup_mask("SubgroupLtMask", SubgroupLtMask),
        input("SubGroupSizeARB", SubgroupSize, UINT, ALL).with(&[ArbShaderBallot]),
        input("SubGroupInvocationARB", SubgroupLocalInvocationId, UINT, ALL).with(&[ArbShaderBallot]),
        subgroup_mask("SubGroupEqMaskARB", SubgroupEqMask).with(&[ArbShaderBallot]),
        subgroup_mask("SubGroupGeMaskARB", SubgroupGeMask).with(&[ArbShaderBallot]),
        subgroup_mask("SubGroupGtMaskARB", SubgroupGtMask).with(&[ArbShaderBallot]),
        subgroup_mask("SubGroupLeMaskARB", SubgroupLeMask).with(&[ArbShaderBallot]),
        subgroup_mask("SubGroupLtMaskARB", SubgroupLtMask).with(&[ArbShaderBallot]),
        input("BaryCoordEXT", BaryCoord, VEC3, F).with(&[ExtFragmentShaderBarycentric]),
        input("BaryCoordNoPerspEXT", BaryCoordNoPersp, VEC3, F).with(&[ExtFragmentShaderBarycentric]),
        input("ShadingRateEXT", ShadingRate, INT, F).with(&[ExtFragmentShadingRate]),
        core("PrimitiveShadingRateEXT", PrimitiveShadingRate, INT, 0, V | G).with(&[ExtFragmentShadingRate]),
        input("FragSizeEXT", FragSize, Type::vector(Scalar::I32, 2), F).with(&[ExtFragmentInvocationDensity]),
        input("FragInvocationCountEXT", FragInvocationCount, INT, F).with(&[ExtFragmentInvocationDensity]),
        Row { role: Role::Ordinary(DepthRange), ..parameters("DepthRange", "DepthRangeParameters") }.only(Only::OpenGl),

        attribute("Vertex", VEC4), attribute("Normal", VEC3), attribute("Color", VEC4), attribute("SecondaryColor", VEC4),
        attribute("FogCoord", FLOAT), attribute("MultiTexCoord0", VEC4), attribute("MultiTexCoord1", VEC4),
        attribute("MultiTexCoord2", VEC4), attribute("MultiTexCoord3", VEC4), attribute("MultiTexCoord4", VEC4),
        attribute("MultiTexCoord5", VEC4), attribute("MultiTexCoord6", VEC4), attribute("MultiTexCoord7", VEC4),
        Row { role: Role::Ordinary(ClipVertex), ..varying("ClipVertex", VEC4, ARRAYED, V | ARRAYED) },
        varying("FrontColor", VEC4, ARRAYED, V | ARRAYED), varying("BackColor", VEC4, ARRAYED, V | ARRAYED),
        varying("FrontSecondaryColor", VEC4, ARRAYED, V | ARRAYED), varying("BackSecondaryColor", VEC4, ARRAYED, V | ARRAYED),
        varying("Color", VEC4, F, 0), varying("SecondaryColor", VEC4, F, 0),
        varying("TexCoord", VEC4, ARRAYED | F, V | ARRAYED).array(Size::Open(Resource::MaxTextureCoords)),
        varying("FogFragCoord", FLOAT, ARRAYED | F, V | ARRAYED),
        state("ModelViewMatrix", MAT4), state("ModelViewMatrixInverse", MAT4),
        state("ModelViewMatrixTranspose", MAT4), state("ModelViewMatrixInverseTranspose", MAT4),
        state("ProjectionMatrix", MAT4), state("ProjectionMatrixInverse", MAT4),
        state("ProjectionMatrixTranspose", MAT4), state("ProjectionMatrixInverseTranspose", MAT4),
        state("ModelViewProjectionMatrix", MAT4), state("ModelViewProjectionMatrixInverse", MAT4),
        state("ModelViewProjectionMatrixTranspose", MAT4), state("ModelViewProjectionMatrixInverseTranspose", MAT4),
        per_texture("TextureMatrix", MAT4), per_texture("TextureMatrixInverse", MAT4),
        per_texture("TextureMatrixTranspose", MAT4), per_texture("TextureMatrixInverseTranspose", MAT4),
        state("NormalMatrix", Type::matrix(Scalar::F32, 3, 3)), state("NormalScale", FLOAT),
        state("ClipPlane", VEC4).array(Size::Of(Resource::MaxClipPlanes)),
        state("TextureEnvColor", VEC4).array(Size::Of(Resource::MaxTextureUnits)),
        per_texture("EyePlaneS", VEC4), per_texture("EyePlaneT", VEC4), per_texture("EyePlaneR", VEC4), per_texture("EyePlaneQ", VEC4),
        per_texture("ObjectPlaneS", VEC4), per_texture("ObjectPlaneT", VEC4), per_texture("ObjectPlaneR", VEC4), per_texture("ObjectPlaneQ", VEC4),
        parameters("Point", "PointParameters"), parameters("Fog", "FogParameters"),
        parameters("FrontMaterial", "MaterialParameters"), parameters("BackMaterial", "MaterialParameters"),
        parameters("LightSource", "LightSourceParameters").array(LIGHTS), parameters("LightModel", "LightModelParameters"),
        parameters("FrontLightModelProduct", "LightModelProducts"), parameters("BackLightModelProduct", "LightModelProducts"),
        parameters("FrontLightProduct", "LightProducts").array(LIGHTS), parameters("BackLightProduct", "LightProducts").array(LIGHTS),
    ]
};

/// A built-in struct: its name after `gl_`, who has it, and its members.
pub(super) type Definition = (&'static str, Only, &'static [(&'static str, Type)]);

#[rustfmt::skip]
pub(super) static STRUCTS: &[Definition] = &[
    ("DepthRangeParameters", Only::OpenGl, &[("near", FLOAT), ("far", FLOAT), ("diff", FLOAT)]),
    ("PointParameters", Only::Legacy, &[
        ("size", FLOAT), ("sizeMin", FLOAT), ("sizeMax", FLOAT), ("fadeThresholdSize", FLOAT),
        ("distanceConstantAttenuation", FLOAT), ("distanceLinearAttenuation", FLOAT), ("distanceQuadraticAttenuation", FLOAT),
    ]),
    ("MaterialParameters", Only::Legacy, &[("emission", VEC4), ("ambient", VEC4), ("diffuse", VEC4), ("specular", VEC4), ("shininess", FLOAT)]),
    ("LightSourceParameters", Only::Legacy, &[
        ("ambient", VEC4), ("diffuse", VEC4), ("specular", VEC4), ("position", VEC4), ("halfVector", VEC4),
        ("spotDirection", VEC3), ("spotExponent", FLOAT), ("spotCutoff", FLOAT), ("spotCosCutoff", FLOAT),
        ("constantAttenuation", FLOAT), ("linearAttenuation", FLOAT), ("quadraticAttenuation", FLOAT),
    ]),
    ("LightModelParameters", Only::Legacy, &[("ambient", VEC4)]),
    ("LightModelProducts", Only::Legacy, &[("sceneColor", VEC4)]),
    ("LightProducts", Only::Legacy, &[("ambient", VEC4), ("diffuse", VEC4), ("specular", VEC4)]),
    ("FogParameters", Only::Legacy, &[("color", VEC4), ("density", FLOAT), ("start", FLOAT), ("end", FLOAT), ("scale", FLOAT)]),
];

/// The `int` constants of extensions that are not limits, by their names after `gl_`.
#[rustfmt::skip]
pub(super) static ENUMERANTS: &[(&str, i32, Extension)] = &[
    ("ScopeDevice", 1, KhrMemoryScopeSemantics), ("ScopeWorkgroup", 2, KhrMemoryScopeSemantics),
    ("ScopeSubgroup", 3, KhrMemoryScopeSemantics), ("ScopeInvocation", 4, KhrMemoryScopeSemantics),
    ("ScopeQueueFamily", 5, KhrMemoryScopeSemantics), ("SemanticsRelaxed", 0, KhrMemoryScopeSemantics),
    ("SemanticsAcquire", 0x2, KhrMemoryScopeSemantics), ("SemanticsRelease", 0x4, KhrMemoryScopeSemantics),
    ("SemanticsAcquireRelease", 0x8, KhrMemoryScopeSemantics), ("SemanticsMakeAvailable", 0x2000, KhrMemoryScopeSemantics),
    ("SemanticsMakeVisible", 0x4000, KhrMemoryScopeSemantics), ("SemanticsVolatile", 0x8000, KhrMemoryScopeSemantics),
    ("StorageSemanticsNone", 0, KhrMemoryScopeSemantics), ("StorageSemanticsBuffer", 0x40, KhrMemoryScopeSemantics),
    ("StorageSemanticsShared", 0x100, KhrMemoryScopeSemantics), ("StorageSemanticsImage", 0x800, KhrMemoryScopeSemantics),
    ("StorageSemanticsOutput", 0x1000, KhrMemoryScopeSemantics),
    ("ShadingRateFlag2VerticalPixelsEXT", 1, ExtFragmentShadingRate), ("ShadingRateFlag4VerticalPixelsEXT", 2, ExtFragmentShadingRate),
    ("ShadingRateFlag2HorizontalPixelsEXT", 4, ExtFragmentShadingRate), ("ShadingRateFlag4HorizontalPixelsEXT", 8, ExtFragmentShadingRate),
];

/// Who has a limit as a constant, or nothing if no GLSL does.
pub(super) fn limit_gate(resource: Resource) -> Option<(Gate, Only)> {
    use Resource::*;
    let name = resource.name();
    let anywhere = |es, gl, extensions: &[Extension]| Some((Gate::new(es, gl, extensions), Only::Anywhere));
    match resource {
        MaxVertexAttribs
        | MaxVertexTextureImageUnits
        | MaxCombinedTextureImageUnits
        | MaxTextureImageUnits
        | MaxDrawBuffers => anywhere(0, 0, &[]),
        MaxVertexUniformVectors | MaxFragmentUniformVectors => anywhere(0, 410, &[]),
        MaxVaryingVectors => Some((Gate::new(0, 410, &[]), Only::NotEs3)),
        MaxVertexOutputVectors | MaxFragmentInputVectors => anywhere(300, NEVER, &[]),
        MinProgramTexelOffset | MaxProgramTexelOffset => anywhere(300, 130, &[]),
        MaxVertexUniformComponents | MaxFragmentUniformComponents | MaxVaryingFloats => anywhere(NEVER, 0, &[]),
        MaxVaryingComponents => anywhere(NEVER, 130, &[]),
        MaxVertexOutputComponents | MaxFragmentInputComponents | MaxGeometryVaryingComponents => {
            anywhere(NEVER, 150, &[])
        }
        MaxLights | MaxClipPlanes | MaxTextureUnits | MaxTextureCoords => Some((Gate::ALWAYS, Only::Legacy)),
        MaxClipDistances => anywhere(NEVER, 130, CLIP),
        MaxCullDistances | MaxCombinedClipAndCullDistances => anywhere(NEVER, 450, CULL),
        MaxSamples => anywhere(320, 450, &[OesSampleVariables, ArbEs31Compatibility]),
        MaxViewports => anywhere(NEVER, 410, &[ArbViewportArray, OesViewportArray]),
        MaxTransformFeedbackBuffers | MaxTransformFeedbackInterleavedComponents => {
            anywhere(NEVER, 440, &[ArbEnhancedLayouts])
        }
        MaxCombinedShaderOutputResources => anywhere(310, 430, &[ArbEs31Compatibility]),
        MaxCombinedImageUnitsAndFragmentOutputs | MaxImageSamples => anywhere(NEVER, 420, &[ArbShaderImageLoadStore]),
        MaxComputeWorkGroupCountX
        | MaxComputeWorkGroupCountY
        | MaxComputeWorkGroupCountZ
        | MaxComputeWorkGroupSizeX
        | MaxComputeWorkGroupSizeY
        | MaxComputeWorkGroupSizeZ
        | MaxComputeWorkGroupInvocations
        | MaxGeometryUniformBlocks
        | MaxGeometryShaderStorageBlocks
        | MaxGeometryShaderInvocations => None,
        _ if name.starts_with("MaxCompute") => anywhere(310, 430, &[ArbComputeShader]),
        _ if name.contains("AtomicCounter") => anywhere(310, 420, &[ArbShaderAtomicCounters]),
        _ if name.contains("ImageUniforms") || resource == MaxImageUnits => {
            anywhere(310, 420, &[ArbShaderImageLoadStore])
        }
        _ if name.starts_with("MaxGeometry") => anywhere(320, 150, GEOMETRY),
        _ if name.starts_with("MaxTess") || resource == MaxPatchVertices => {
            anywhere(320, 400, &[ArbTessellationShader, ExtTessellationShader, OesTessellationShader])
        }
        _ => None,
    }
}
