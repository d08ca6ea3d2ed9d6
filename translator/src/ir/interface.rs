//! Module-scope variables, and the decorations that tie them to the pipeline.

use rspirv::spirv::Decoration;

use super::{Flags, Name, Scalar, Type, Value};

spirv_enum! {
    /// A value that the pipeline supplies or consumes.
    BuiltIn: BuiltIn {
        Position, PointSize, ClipDistance, CullDistance, VertexId, InstanceId, VertexIndex, InstanceIndex, BaseVertex,
        BaseInstance, DrawIndex, PrimitiveId, InvocationId, Layer, ViewportIndex, TessLevelOuter, TessLevelInner,
        TessCoord, PatchVertices, FragCoord, PointCoord, FrontFacing, SampleId, SamplePosition, SampleMask, FragDepth,
        HelperInvocation, NumWorkgroups, WorkgroupId, LocalInvocationId, GlobalInvocationId, LocalInvocationIndex,
        SubgroupSize, NumSubgroups, SubgroupId, SubgroupLocalInvocationId, SubgroupEqMask, SubgroupGeMask,
        SubgroupGtMask, SubgroupLeMask, SubgroupLtMask, DeviceIndex, ViewIndex,
        PrimitiveShadingRate = PrimitiveShadingRateKHR, ShadingRate = ShadingRateKHR,
        FragStencilRef = FragStencilRefEXT, FullyCovered = FullyCoveredEXT, BaryCoord = BaryCoordKHR,
        BaryCoordNoPersp = BaryCoordNoPerspKHR, FragSize = FragSizeEXT, FragInvocationCount = FragInvocationCountEXT,
    }
}

impl BuiltIn {
    /// Whether it belongs to a vertex, so that tessellation and geometry stages see an array of them.
    pub const fn is_per_vertex(self) -> bool {
        matches!(self, Self::Position | Self::PointSize | Self::ClipDistance | Self::CullDistance)
    }

    /// The type that it must have, signedness aside, for those that passes read on their own account.
    pub(super) fn required_type(self) -> Option<Type> {
        use BuiltIn::*;
        match self {
            InstanceId
            | InstanceIndex
            | BaseInstance
            | InvocationId
            | LocalInvocationIndex
            | SubgroupSize
            | SubgroupLocalInvocationId => Some(Type::U32),
            FrontFacing | HelperInvocation => Some(Type::BOOL),
            FragCoord => Some(Type::vector(Scalar::F32, 4)),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// The qualifiers of a variable or a member. Each means what SPIR-V's decoration of that name does.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u16 {
        /// Not interpolated.
        const FLAT = 1;
        /// Interpolated in screen space.
        const NO_PERSPECTIVE = 1 << 1;
        /// Interpolated inside the covered area.
        const CENTROID = 1 << 2;
        /// Interpolated at each sample.
        const SAMPLE = 1 << 3;
        /// One for the whole patch.
        const PATCH = 1 << 4;
        /// Computed the same way in every program.
        const INVARIANT = 1 << 5;
        /// A fragment input that is an array of the primitive's vertices.
        const PER_VERTEX = 1 << 6;
        /// A fragment input that a mesh shader wrote for the primitive.
        const PER_PRIMITIVE = 1 << 7;
        /// Only read.
        const NON_WRITABLE = 1 << 8;
        /// Only written.
        const NON_READABLE = 1 << 9;
        /// Writes reach other invocations.
        const COHERENT = 1 << 10;
        /// May change between any two reads.
        const VOLATILE = 1 << 11;
        /// No other variable reaches its memory.
        const RESTRICT = 1 << 12;
        /// Other variables may reach its memory.
        const ALIASED = 1 << 13;
        /// A member of medium precision. Variables and results keep theirs in [`Flags`](super::Flags).
        const MEDIUM_PRECISION = 1 << 14;
        /// A member of low precision.
        const LOW_PRECISION = 1 << 15;
    }
}

impl Qualifiers {
    /// The precision that a member has if its variable has these flags.
    pub fn of_precision(flags: Flags) -> Self {
        let mut qualifiers = Self::empty();
        qualifiers.set(Self::MEDIUM_PRECISION, flags.contains(Flags::MEDIUM_PRECISION));
        qualifiers.set(Self::LOW_PRECISION, flags.contains(Flags::LOW_PRECISION));
        qualifiers
    }

    /// The inverse of [`Self::of_precision`].
    pub fn precision(self) -> Flags {
        let mut flags = Flags::empty();
        flags.set(Flags::MEDIUM_PRECISION, self.contains(Self::MEDIUM_PRECISION));
        flags.set(Flags::LOW_PRECISION, self.contains(Self::LOW_PRECISION));
        flags
    }

    /// The SPIR-V decoration of each qualifier that a variable can have.
    pub(crate) const DECORATIONS: [(Self, Decoration); 14] = [
        (Self::NON_WRITABLE, Decoration::NonWritable),
        (Self::NON_READABLE, Decoration::NonReadable),
        (Self::FLAT, Decoration::Flat),
        (Self::NO_PERSPECTIVE, Decoration::NoPerspective),
        (Self::CENTROID, Decoration::Centroid),
        (Self::SAMPLE, Decoration::Sample),
        (Self::PATCH, Decoration::Patch),
        (Self::INVARIANT, Decoration::Invariant),
        (Self::PER_VERTEX, Decoration::PerVertexKHR),
        (Self::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
        (Self::COHERENT, Decoration::Coherent),
        (Self::VOLATILE, Decoration::Volatile),
        (Self::RESTRICT, Decoration::Restrict),
        (Self::ALIASED, Decoration::Aliased),
    ];
    /// Those that say how a varying is interpolated.
    pub const INTERPOLATION: Self = Self::FLAT.union(Self::NO_PERSPECTIVE).union(Self::CENTROID).union(Self::SAMPLE);
    /// Those that say how memory is accessed.
    pub const MEMORY: Self =
        Self::NON_WRITABLE.union(Self::NON_READABLE).union(Self::COHERENT).union(Self::VOLATILE).union(Self::RESTRICT);
}

/// How a variable or a member meets the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decorations {
    /// Its qualifiers.
    pub qualifiers: Qualifiers,
    /// The built-in that it is.
    pub built_in: Option<BuiltIn>,
    /// Its first location.
    pub location: Option<u32>,
    /// Its first component in that location.
    pub component: Option<u32>,
    /// Its input to dual-source blending.
    pub index: Option<u32>,
    /// Its descriptor set.
    pub set: Option<u32>,
    /// Its binding.
    pub binding: Option<u32>,
    /// The input attachment that it reads.
    pub input_attachment: Option<u32>,
    /// Its vertex stream.
    pub stream: Option<u32>,
    /// Its transform feedback buffer.
    pub xfb_buffer: Option<u32>,
    /// That buffer's stride.
    pub xfb_stride: Option<u32>,
    /// A variable's offset in its transform feedback or atomic counter buffer. A member has its own field for this.
    pub offset: Option<u32>,
    /// Its HLSL semantic.
    pub semantic: Option<Name>,
}

impl Decorations {
    /// These, with what only `other` has.
    pub fn or(self, other: &Self) -> Self {
        Self {
            qualifiers: self.qualifiers | other.qualifiers,
            built_in: self.built_in.or(other.built_in),
            location: self.location.or(other.location),
            component: self.component.or(other.component),
            index: self.index.or(other.index),
            set: self.set.or(other.set),
            binding: self.binding.or(other.binding),
            input_attachment: self.input_attachment.or(other.input_attachment),
            stream: self.stream.or(other.stream),
            xfb_buffer: self.xfb_buffer.or(other.xfb_buffer),
            xfb_stride: self.xfb_stride.or(other.xfb_stride),
            offset: self.offset.or(other.offset),
            semantic: self.semantic.or(other.semantic),
        }
    }
}

/// A module-scope variable. Its name, pointer type and precision are those of its [`Op::Global`](super::Op) value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    /// The pointer to it.
    pub value: Value,
    /// How it meets the pipeline.
    pub decorations: Decorations,
    /// The module-scope value that it starts with.
    pub initializer: Option<Value>,
    /// The variable that holds the counter of an HLSL append or consume buffer.
    pub counter_buffer: Option<Value>,
    /// Its ID in the SPIR-V that it came from.
    pub source_id: Option<u32>,
}
