//! The instruction: an operation, a result type, pooled operands and one immediate.

use rspirv::spirv::Decoration;

use super::{
    Block, FunctionId, GlobalId, ImageDescriptor, MemoryAccess, Name, Op, SwitchId, Synchronization, Type, Value,
};

/// One instruction. [`Module::operands`](super::Module::operands) gives its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// Its precision and the other promises about it.
    pub flags: Flags,
    /// The type of its result, or [`Type::VOID`].
    pub ty: Type,
    /// Its range in the module's operand pool.
    pub operands: Operands,
    /// What it knows that is not a value. Each [`Op`] says which kind it takes.
    pub immediate: Immediate,
    /// The author's name for its result.
    pub name: Option<Name>,
    /// Where it came from.
    pub span: Span,
}

/// A range in the module's operand pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operands {
    pub(super) start: u32,
    pub(super) length: u32,
}

impl Operands {
    #[inline]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// A position in the input: a word of SPIR-V or a byte of text. Zero means that it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub u32);

impl Span {
    /// The span of a text's byte, counted from 0.
    pub const fn of_byte(offset: usize) -> Self {
        Self(offset as u32 + 1)
    }
}

bitflags::bitflags! {
    /// What the source promises about, or demands of, one instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// It may be computed or stored with 16 bits: `mediump`, or RelaxedPrecision.
        const MEDIUM_PRECISION = 1;
        /// GLSL ES's `lowp`.
        const LOW_PRECISION = 1 << 1;
        /// It may not be fused or reassociated: `precise`.
        const NO_CONTRACTION = 1 << 2;
        /// It may differ between the invocations of a draw or a workgroup, and it selects a descriptor.
        const NON_UNIFORM = 1 << 3;
        /// Signed overflow does not happen.
        const NO_SIGNED_WRAP = 1 << 4;
        /// Unsigned overflow does not happen.
        const NO_UNSIGNED_WRAP = 1 << 5;
        /// A narrowing conversion rounds to the nearest even value.
        const ROUND_TO_NEAREST_EVEN = 1 << 6;
        /// A narrowing conversion rounds toward zero.
        const ROUND_TOWARD_ZERO = 1 << 7;
        /// A conversion to an 8-bit float gives the largest normal value in place of an overflow.
        const SATURATE = 1 << 8;
        /// A hint to unroll a loop or to flatten a branch.
        const UNROLL = 1 << 9;
        /// A hint to keep a loop or a branch.
        const DO_NOT_UNROLL = 1 << 10;
        /// Only the freedoms among the next seven flags apply, in place of the entry point's default.
        const FAST_MATH = 1 << 11;
        /// No operand or result is a NaN.
        const NOT_NAN = 1 << 12;
        /// No operand or result is infinite.
        const NOT_INFINITE = 1 << 13;
        /// The sign of zero does not matter.
        const NO_SIGNED_ZERO = 1 << 14;
        /// A division may multiply by the reciprocal.
        const ALLOW_RECIPROCAL = 1 << 15;
        /// It may be fused.
        const ALLOW_CONTRACTION = 1 << 16;
        /// It may be reassociated.
        const ALLOW_REASSOCIATION = 1 << 17;
        /// It may be transformed by the rules of real numbers.
        const ALLOW_TRANSFORMATION = 1 << 18;
        /// A back end's lowering needs its result to have a name.
        const NAMED = 1 << 19;
    }
}

impl Flags {
    /// The flags that are SPIR-V decorations without operands.
    pub(crate) const DECORATIONS: [(Self, Decoration); 6] = [
        (Self::MEDIUM_PRECISION, Decoration::RelaxedPrecision),
        (Self::NO_CONTRACTION, Decoration::NoContraction),
        (Self::NON_UNIFORM, Decoration::NonUniform),
        (Self::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
        (Self::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
        (Self::SATURATE, Decoration::SaturatedToLargestFloat8NormalConversionEXT),
    ];

    /// Either lowered precision.
    pub const PRECISION: Self = Self::MEDIUM_PRECISION.union(Self::LOW_PRECISION);

    /// The flags for a SPIR-V `FPFastMathMode` mask.
    pub const fn from_fast_math(mask: u32) -> Self {
        // The deprecated `Fast` bit allows everything.
        let mask = if mask & 0x10 != 0 { 0x7_000f } else { mask };
        Self::from_bits_truncate((mask & 0xf) << 12 | mask & 0x7_0000).union(Self::FAST_MATH)
    }

    /// The inverse of [`Self::from_fast_math`].
    pub const fn to_fast_math(self) -> u32 {
        self.bits() >> 12 & 0xf | self.bits() & 0x7_0000
    }
}

/// The bit pattern of a scalar constant, zero-extended. Two halves keep [`Instruction`] four-byte aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits([u32; 2]);

impl From<u64> for Bits {
    #[inline]
    fn from(bits: u64) -> Self {
        Self([bits as u32, (bits >> 32) as u32])
    }
}

impl From<Bits> for u64 {
    #[inline]
    fn from(Bits([low, high]): Bits) -> Self {
        u64::from(low) | u64::from(high) << 32
    }
}

/// The components that a shuffle picks, counted through its first operand and then its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    components: [u8; 4],
    length: u8,
}

impl Swizzle {
    /// A swizzle of at most the first four of `components`.
    pub fn new(components: &[u8]) -> Self {
        let length = components.len().min(4);
        let mut swizzle = Self { components: [0; 4], length: length as u8 };
        swizzle.components[..length].copy_from_slice(&components[..length]);
        swizzle
    }

    /// The components.
    pub fn components(&self) -> &[u8] {
        &self.components[..usize::from(self.length)]
    }
}

spirv_enum! {
    /// Which invocations contribute to each result of a subgroup operation.
    GroupOperation: GroupOperation { Reduce, InclusiveScan, ExclusiveScan, ClusteredReduce }
}

/// The part of an instruction that is not a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Immediate {
    /// Nothing.
    None,
    /// A scalar constant's bits.
    Bits(Bits),
    /// The part that an extract or an insert names.
    Index(u32),
    /// A specialization constant's ID.
    SpecializationId(u32),
    /// A shuffle's components.
    Swizzle(Swizzle),
    /// The memory model's operands on a load or a store. A plain one has [`Self::None`].
    Memory(MemoryAccess),
    /// The scopes and semantics of an atomic operation, a barrier or a clock.
    Synchronization(Synchronization),
    /// The kind of a subgroup reduction or scan.
    Group(GroupOperation),
    /// Which operands an image operation has.
    Image(ImageDescriptor),
    /// A module-scope variable's record.
    Global(GlobalId),
    /// The name of an intrinsic.
    Name(Name),
    /// The function called.
    Function(FunctionId),
    /// The two branches of an `if`, or a loop's body and continuing part.
    Blocks(Block, Block),
    /// A switch's cases.
    Cases(SwitchId),
    /// The loop or switch that a break or a continue refers to.
    Target(Value),
}

impl Instruction {
    /// The part that an extract or an insert names.
    #[inline]
    pub fn index(&self) -> u32 {
        if let Immediate::Index(index) = self.immediate { index } else { 0 }
    }

    /// Whether it is an `if`, a loop or a switch.
    #[inline]
    pub fn has_blocks(&self) -> bool {
        matches!(self.immediate, Immediate::Blocks(..) | Immediate::Cases(_))
    }

    /// The memory model's operands on a load, a store or an image operation.
    #[inline]
    pub fn memory_access(&self) -> MemoryAccess {
        match self.immediate {
            Immediate::Memory(access) => access,
            Immediate::Image(descriptor) => descriptor.access,
            _ => MemoryAccess::default(),
        }
    }
}

impl From<MemoryAccess> for Immediate {
    fn from(access: MemoryAccess) -> Self {
        if access == MemoryAccess::default() { Self::None } else { Self::Memory(access) }
    }
}
