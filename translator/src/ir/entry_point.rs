//! Entry points and their execution modes.

use super::{Flags, FunctionId, Global, Module, Name, Qualifiers, Scalar, Space, Span, Value};
use crate::{Error, Place, Result};

spirv_enum! {
    /// A stage of the pipeline.
    Stage: ExecutionModel { Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, Compute = GLCompute }
}

impl Stage {
    /// The usual extension of a GLSL file for it, which is also its short name.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Vertex => "vert",
            Self::TessellationControl => "tesc",
            Self::TessellationEvaluation => "tese",
            Self::Geometry => "geom",
            Self::Fragment => "frag",
            Self::Compute => "comp",
        }
    }

    /// The stage with this [`Self::extension`], in either case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|stage| stage.extension().eq_ignore_ascii_case(extension))
    }
}

spirv_enum! {
    /// An execution mode without operands.
    Mode: ExecutionMode {
        SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd, VertexOrderCw, VertexOrderCcw, PointMode, Triangles,
        Quads, Isolines, InputPoints, InputLines, InputLinesAdjacency, InputTrianglesAdjacency, OutputPoints,
        OutputLineStrip, OutputTriangleStrip, Xfb, PixelCenterInteger, OriginUpperLeft, OriginLowerLeft,
        EarlyFragmentTests, PostDepthCoverage, DepthReplacing, DepthGreater, DepthLess, DepthUnchanged,
        StencilRefReplacing = StencilRefReplacingEXT,
        PixelInterlockOrdered = PixelInterlockOrderedEXT, PixelInterlockUnordered = PixelInterlockUnorderedEXT,
        SampleInterlockOrdered = SampleInterlockOrderedEXT, SampleInterlockUnordered = SampleInterlockUnorderedEXT,
        ShadingRateInterlockOrdered = ShadingRateInterlockOrderedEXT,
        ShadingRateInterlockUnordered = ShadingRateInterlockUnorderedEXT,
        NonCoherentColorRead = NonCoherentColorAttachmentReadEXT,
        NonCoherentDepthRead = NonCoherentDepthAttachmentReadEXT,
        NonCoherentStencilRead = NonCoherentStencilAttachmentReadEXT,
        SubgroupUniformControlFlow = SubgroupUniformControlFlowKHR, MaximallyReconverges = MaximallyReconvergesKHR,
        QuadDerivatives = QuadDerivativesKHR, RequireFullQuads = RequireFullQuadsKHR,
        DerivativeGroupQuads = DerivativeGroupQuadsKHR, DerivativeGroupLinear = DerivativeGroupLinearKHR,
        Indexing64Bit = Shader64BitIndexingEXT,
    }
}

spirv_enum! {
    /// A guarantee about the floating-point operations of one width.
    FloatControl: ExecutionMode {
        DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundToNearestEven = RoundingModeRTE,
        RoundTowardZero = RoundingModeRTZ,
    }
}

impl FloatControl {
    /// The SPIR-V capability that it needs.
    pub(crate) const fn capability(self) -> rspirv::spirv::Capability {
        use rspirv::spirv::Capability;
        match self {
            Self::DenormPreserve => Capability::DenormPreserve,
            Self::DenormFlushToZero => Capability::DenormFlushToZero,
            Self::SignedZeroInfNanPreserve => Capability::SignedZeroInfNanPreserve,
            Self::RoundToNearestEven => Capability::RoundingModeRTE,
            Self::RoundTowardZero => Capability::RoundingModeRTZ,
        }
    }
}

/// A function that the pipeline calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// The name that the API asks for.
    pub name: Name,
    /// Its stage.
    pub stage: Stage,
    /// A function without parameters or a result.
    pub function: FunctionId,
    /// Its input and output variables, used or not.
    pub interface: Vec<Value>,
    /// Its execution modes without operands.
    pub modes: Vec<Mode>,
    /// A compute shader's workgroup size: 32-bit integer constants, which may be specialized.
    pub workgroup_size: Option<[Value; 3]>,
    /// How many times a geometry shader runs for each primitive.
    pub invocations: Option<u32>,
    /// The size of a patch, or the most vertices that a geometry shader emits.
    pub output_vertices: Option<u32>,
    /// Its float controls, each with the width that it covers.
    pub float_controls: Vec<(FloatControl, u32)>,
    /// The [`Flags::FAST_MATH`] bits of the operations on a type that have none of their own.
    pub fast_math_defaults: Vec<(Scalar, Flags)>,
    /// Where it came from.
    pub span: Span,
}

impl EntryPoint {
    /// An entry point with no interface and no modes.
    pub fn new(name: Name, stage: Stage, function: FunctionId) -> Self {
        Self {
            name,
            stage,
            function,
            interface: Vec::new(),
            modes: Vec::new(),
            workgroup_size: None,
            invocations: None,
            output_vertices: None,
            float_controls: Vec::new(),
            fast_math_defaults: Vec::new(),
            span: Span::default(),
        }
    }
}

impl Module {
    /// Keeps only the first entry point that has `name` and `stage`, each if given.
    pub fn select_entry_point(&mut self, name: Option<&str>, stage: Option<Stage>) -> Result<()> {
        let fits = |entry: &EntryPoint| {
            name.is_none_or(|name| &self.names[entry.name] == name) && stage.is_none_or(|stage| entry.stage == stage)
        };
        let Some(index) = self.entry_points.iter().position(fits) else {
            let describe = |entry: &EntryPoint| format!("{:?} ({})", &self.names[entry.name], entry.stage);
            let known: Vec<_> = self.entry_points.iter().map(describe).collect();
            let stage = stage.map_or(String::new(), |stage| format!("{stage} "));
            let name = name.map_or(String::new(), |name| format!(" named {name:?}"));
            let message = format!("there is no {stage}entry point{name}; the module has: {}", known.join(", "));
            return Err(Error::invalid(Place::Module, message));
        };
        if index != 0 {
            self.entry_points.swap(0, index);
        }
        self.entry_points.truncate(1);
        Ok(())
    }

    /// Whether the outermost array of an input or output counts the vertices of a primitive or a patch.
    pub fn is_arrayed_by_vertex(&self, global: &Global, stage: Stage) -> bool {
        let Some((ty, space)) = self[global.value].ty.as_pointer() else { return false };
        let members = self.types.members(self.types.innermost(ty));
        let is_patch = |decorations: &super::Decorations| decorations.qualifiers.contains(Qualifiers::PATCH);
        let arrayed = match (stage, space) {
            (Stage::Fragment, Space::Input) => global.decorations.qualifiers.contains(Qualifiers::PER_VERTEX),
            (Stage::TessellationControl, Space::Input | Space::Output)
            | (Stage::TessellationEvaluation | Stage::Geometry, Space::Input) => {
                !is_patch(&global.decorations)
                    && !members.iter().any(|member| is_patch(&member.decorations))
                    && global.decorations.built_in.is_none_or(super::BuiltIn::is_per_vertex)
            }
            _ => false,
        };
        arrayed && self.types.as_array(ty).is_some()
    }
}
