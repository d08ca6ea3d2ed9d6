//! The operations, and the one table of their arity, effects, typing and SPIR-V encoding.
//!
//! An operation that shares its name with a SPIR-V or GLSL.std.450 instruction has that instruction's meaning.

use std::ops::RangeInclusive;

use rspirv::spirv::{GlslStd450Op, Op as Core};

use super::{Scalar, Type};

/// What an operation does beyond computing its result from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Pure,
    /// It reads memory.
    Reads,
    /// Its result depends on which other invocations run it, so it must not move across control flow.
    Convergent,
    /// It writes memory or has another side effect.
    Writes,
    /// It holds blocks.
    Nests,
    /// It ends its block.
    Terminates,
}

/// A family of scalars and their vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Class {
    Float,
    Integer,
    Signed,
    Unsigned,
    Bool,
    Any,
}

impl Class {
    /// Whether `ty` is a scalar or a vector of this class.
    #[inline]
    pub fn admits(self, ty: Type) -> bool {
        ty.is_scalar_or_vector()
            && ty.scalar().is_some_and(|scalar| match self {
                Self::Float => scalar.is_float(),
                Self::Integer => scalar.is_integer(),
                Self::Signed => scalar.is_signed(),
                Self::Unsigned => scalar.is_unsigned(),
                Self::Bool => scalar == Scalar::Bool,
                Self::Any => true,
            })
    }

    /// `ty` with the signedness that this class demands.
    #[inline]
    pub fn adapt(self, ty: Type) -> Type {
        match self {
            Self::Signed => ty.signed(),
            Self::Unsigned => ty.unsigned(),
            _ => ty,
        }
    }
}

/// How the types of an operation's operands and result relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// The operands and the result have one type.
    Same(Class),
    /// The operands have one type, and the result has a Boolean for each component.
    Compare(Class),
    /// The operands have one type, and the result is its component.
    Reduce(Class),
    /// The first operand has the result's type, and the second has an integer for each component.
    Shift(Class),
    /// The last two operands, an offset and a count, are `i32`. The others have the result's type.
    BitField(Class),
    /// The result is the signed form of the operand.
    Count(Class),
    /// The operand is of the first class and the result of the second, with as many components.
    Convert(Class, Class),
    /// The first operand has the result's type, and any other is a `u32`.
    Lane(Class),
    /// Exactly this result and these operands.
    Fixed(Type, &'static [Type]),
    /// The first operand points to a scalar of the class. The others and the result, if any, have that type.
    Atomic(Class),
    /// A rule of its own, in the verifier.
    Special,
}

/// How SPIR-V says an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// A core instruction.
    Core(Core),
    /// A GLSL.std.450 instruction.
    Extended(GlslStd450Op),
    /// Something that the reader and the writer each spell out.
    Special,
}

struct Row {
    arity: RangeInclusive<u32>,
    effect: Effect,
    typing: Typing,
    encoding: Encoding,
}

macro_rules! operations {
    (
        core { $($(#[$core_doc:meta])* $core:ident $(= $opcode:ident)?: $($core_row:expr),+;)* }
        extended { $($extended:ident: $($extended_row:expr),+;)* }
        special { $($(#[$special_doc:meta])* $special:ident: $($special_row:expr),+;)* }
    ) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $($(#[$special_doc])* $special,)*
            $(#[doc = concat!("SPIR-V's `Op", operations!(@name $core $($opcode)?), "`.")] $(#[$core_doc])* $core,)*
            $(#[doc = concat!("GLSL.std.450's `", stringify!($extended), "`.")] $extended,)*
        }

        spelled!(Op {
            $($special = stringify!($special),)* $($core = stringify!($core),)* $($extended = stringify!($extended),)*
        });

        static TABLE: [Row; Op::ALL.len()] = {
            use {Class::*, Effect::*, Typing::*};
            [
                $(operations!(@row Encoding::Special, $($special_row),+),)*
                $(operations!(@row Encoding::Core(operations!(@core $core $($opcode)?)), $($core_row),+),)*
                $(operations!(@row Encoding::Extended(GlslStd450Op::$extended), $($extended_row),+),)*
            ]
        };

        impl Op {
            /// The operation whose encoding is this core instruction.
            #[inline]
            pub fn from_core(opcode: Core) -> Option<Self> {
                match opcode { $(operations!(@core $core $($opcode)?) => Some(Self::$core),)* _ => None }
            }

            /// The operation whose encoding is this GLSL.std.450 instruction.
            #[inline]
            pub fn from_extended(opcode: GlslStd450Op) -> Option<Self> {
                match opcode { $(GlslStd450Op::$extended => Some(Self::$extended),)* _ => None }
            }
        }
    };
    (@name $name:ident) => { stringify!($name) };
    (@name $name:ident $opcode:ident) => { stringify!($opcode) };
    (@core $name:ident) => { Core::$name };
    (@core $name:ident $opcode:ident) => { Core::$opcode };
    (@row $encoding:expr, $arity:expr, $effect:expr, $typing:expr) => {
        Row { arity: $arity, effect: $effect, typing: $typing, encoding: $encoding }
    };
}

const fn n(count: u32) -> RangeInclusive<u32> {
    count..=count
}

const MANY: u32 = u32::MAX;
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC2: Type = Type::vector(Scalar::U32, 2);
const UVEC4: Type = Type::vector(Scalar::U32, 4);

operations! {
    core {
        /// With a scalar condition, the values may have any data type.
        Select: n(3), Pure, Special;
        CopyLogical: n(1), Pure, Special;
        /// A vector may be built from scalars and vectors.
        Construct = CompositeConstruct: 0..=MANY, Pure, Special;
        ExtractDynamic = VectorExtractDynamic: n(2), Pure, Special;
        InsertDynamic = VectorInsertDynamic: n(3), Pure, Special;

        Bitcast: n(1), Pure, Special;
        ConvertFToU: n(1), Pure, Convert(Float, Unsigned);
        ConvertFToS: n(1), Pure, Convert(Float, Signed);
        ConvertSToF: n(1), Pure, Convert(Signed, Float);
        ConvertUToF: n(1), Pure, Convert(Unsigned, Float);
        UConvert: n(1), Pure, Convert(Unsigned, Unsigned);
        SConvert: n(1), Pure, Convert(Signed, Signed);
        FConvert: n(1), Pure, Convert(Float, Float);
        QuantizeToF16: n(1), Pure, Same(Float);

        SNegate: n(1), Pure, Same(Signed);
        IAdd: n(2), Pure, Same(Integer);
        ISub: n(2), Pure, Same(Integer);
        IMul: n(2), Pure, Same(Integer);
        UDiv: n(2), Pure, Same(Unsigned);
        SDiv: n(2), Pure, Same(Signed);
        UMod: n(2), Pure, Same(Unsigned);
        /// The result has the dividend's sign.
        SRem: n(2), Pure, Same(Signed);
        /// The result has the divisor's sign.
        SMod: n(2), Pure, Same(Signed);
        FNegate: n(1), Pure, Same(Float);
        FAdd: n(2), Pure, Same(Float);
        FSub: n(2), Pure, Same(Float);
        FMul: n(2), Pure, Same(Float);
        FDiv: n(2), Pure, Same(Float);
        /// The result has the dividend's sign.
        FRem: n(2), Pure, Same(Float);
        /// The result has the divisor's sign.
        FMod: n(2), Pure, Same(Float);
        /// It rounds exactly once, which [`Op::Fma`] need not.
        FusedMultiplyAdd = FmaKHR: n(3), Pure, Same(Float);
        ArithmeticFence = ArithmeticFenceEXT: n(1), Pure, Same(Float);

        Dot: n(2), Pure, Reduce(Float);
        VectorTimesScalar: n(2), Pure, Special;
        MatrixTimesScalar: n(2), Pure, Special;
        VectorTimesMatrix: n(2), Pure, Special;
        MatrixTimesVector: n(2), Pure, Special;
        MatrixTimesMatrix: n(2), Pure, Special;
        OuterProduct: n(2), Pure, Special;
        Transpose: n(1), Pure, Special;

        ShiftLeft = ShiftLeftLogical: n(2), Pure, Shift(Integer);
        ShiftRightLogical: n(2), Pure, Shift(Unsigned);
        ShiftRightArithmetic: n(2), Pure, Shift(Signed);
        BitwiseOr: n(2), Pure, Same(Integer);
        BitwiseXor: n(2), Pure, Same(Integer);
        BitwiseAnd: n(2), Pure, Same(Integer);
        Not: n(1), Pure, Same(Integer);
        BitFieldInsert: n(4), Pure, BitField(Integer);
        BitFieldSExtract: n(3), Pure, BitField(Signed);
        BitFieldUExtract: n(3), Pure, BitField(Unsigned);
        BitReverse: n(1), Pure, Same(Integer);
        BitCount: n(1), Pure, Count(Integer);

        Any: n(1), Pure, Reduce(Bool);
        All: n(1), Pure, Reduce(Bool);
        LogicalEqual: n(2), Pure, Same(Bool);
        LogicalNotEqual: n(2), Pure, Same(Bool);
        LogicalOr: n(2), Pure, Same(Bool);
        LogicalAnd: n(2), Pure, Same(Bool);
        LogicalNot: n(1), Pure, Same(Bool);
        IsNan: n(1), Pure, Compare(Float);
        IsInf: n(1), Pure, Compare(Float);
        IEqual: n(2), Pure, Compare(Integer);
        INotEqual: n(2), Pure, Compare(Integer);
        UGreaterThan: n(2), Pure, Compare(Unsigned);
        SGreaterThan: n(2), Pure, Compare(Signed);
        UGreaterThanEqual: n(2), Pure, Compare(Unsigned);
        SGreaterThanEqual: n(2), Pure, Compare(Signed);
        ULessThan: n(2), Pure, Compare(Unsigned);
        SLessThan: n(2), Pure, Compare(Signed);
        ULessThanEqual: n(2), Pure, Compare(Unsigned);
        SLessThanEqual: n(2), Pure, Compare(Signed);
        FOrdEqual: n(2), Pure, Compare(Float);
        FUnordEqual: n(2), Pure, Compare(Float);
        FOrdNotEqual: n(2), Pure, Compare(Float);
        FUnordNotEqual: n(2), Pure, Compare(Float);
        FOrdLessThan: n(2), Pure, Compare(Float);
        FUnordLessThan: n(2), Pure, Compare(Float);
        FOrdGreaterThan: n(2), Pure, Compare(Float);
        FUnordGreaterThan: n(2), Pure, Compare(Float);
        FOrdLessThanEqual: n(2), Pure, Compare(Float);
        FUnordLessThanEqual: n(2), Pure, Compare(Float);
        FOrdGreaterThanEqual: n(2), Pure, Compare(Float);
        FUnordGreaterThanEqual: n(2), Pure, Compare(Float);

        DPdx: n(1), Convergent, Same(Float);
        DPdy: n(1), Convergent, Same(Float);
        Fwidth: n(1), Convergent, Same(Float);
        DPdxFine: n(1), Convergent, Same(Float);
        DPdyFine: n(1), Convergent, Same(Float);
        FwidthFine: n(1), Convergent, Same(Float);
        DPdxCoarse: n(1), Convergent, Same(Float);
        DPdyCoarse: n(1), Convergent, Same(Float);
        FwidthCoarse: n(1), Convergent, Same(Float);

        SampledImage: n(2), Pure, Special;
        Image: n(1), Pure, Special;
        /// The operands are a pointer to the image, an [`address`](super::Image::address) and an `i32` sample.
        TexelPointer = ImageTexelPointer: n(3), Pure, Special;
        /// The result is an [`Image::size`](super::Image::size).
        ImageQuerySize: n(1), Pure, Special;
        /// The level is an `i32`.
        ImageQuerySizeLod: n(2), Pure, Special;
        ImageQueryLod: n(2), Convergent, Special;
        /// The result is an `i32`.
        ImageQueryLevels: n(1), Pure, Special;
        /// The result is an `i32`.
        ImageQuerySamples: n(1), Pure, Special;
        TexelsResident = ImageSparseTexelsResident: n(1), Pure, Fixed(Type::BOOL, &[Type::I32]);
        TileColorRead = ColorAttachmentReadEXT: 1..=2, Reads, Special;
        TileDepthRead = DepthAttachmentReadEXT: 0..=1, Reads, Fixed(Type::F32, &[Type::I32]);
        TileStencilRead = StencilAttachmentReadEXT: 0..=1, Reads, Fixed(Type::U32, &[Type::I32]);

        /// Like all atomic operations it takes [`Immediate::Synchronization`](super::Immediate).
        AtomicLoad: n(1), Writes, Atomic(Any);
        AtomicStore: n(2), Writes, Atomic(Any);
        AtomicExchange: n(2), Writes, Atomic(Any);
        /// The operands are the pointer, the new value and the comparand.
        AtomicCompareExchange: n(3), Writes, Atomic(Integer);
        AtomicIAdd: n(2), Writes, Atomic(Integer);
        AtomicISub: n(2), Writes, Atomic(Integer);
        /// A pointer cannot be cast, so the four minima and maxima take integers of either signedness.
        AtomicSMin: n(2), Writes, Atomic(Integer);
        AtomicUMin: n(2), Writes, Atomic(Integer);
        AtomicSMax: n(2), Writes, Atomic(Integer);
        AtomicUMax: n(2), Writes, Atomic(Integer);
        AtomicAnd: n(2), Writes, Atomic(Integer);
        AtomicOr: n(2), Writes, Atomic(Integer);
        AtomicXor: n(2), Writes, Atomic(Integer);
        AtomicFAdd = AtomicFAddEXT: n(2), Writes, Atomic(Float);
        AtomicFMin = AtomicFMinEXT: n(2), Writes, Atomic(Float);
        AtomicFMax = AtomicFMaxEXT: n(2), Writes, Atomic(Float);

        /// The scope of this and every other subgroup operation is the subgroup.
        SubgroupElect = GroupNonUniformElect: n(0), Convergent, Fixed(Type::BOOL, &[]);
        SubgroupAll = GroupNonUniformAll: n(1), Convergent, Fixed(Type::BOOL, &[Type::BOOL]);
        SubgroupAny = GroupNonUniformAny: n(1), Convergent, Fixed(Type::BOOL, &[Type::BOOL]);
        SubgroupAllEqual = GroupNonUniformAllEqual: n(1), Convergent, Special;
        SubgroupBroadcast = GroupNonUniformBroadcast: n(2), Convergent, Lane(Any);
        SubgroupBroadcastFirst = GroupNonUniformBroadcastFirst: n(1), Convergent, Lane(Any);
        SubgroupBallot = GroupNonUniformBallot: n(1), Convergent, Fixed(UVEC4, &[Type::BOOL]);
        SubgroupInverseBallot = GroupNonUniformInverseBallot: n(1), Convergent, Fixed(Type::BOOL, &[UVEC4]);
        SubgroupBallotBitExtract = GroupNonUniformBallotBitExtract: n(2), Pure, Fixed(Type::BOOL, &[UVEC4, Type::U32]);
        SubgroupBallotFindLsb = GroupNonUniformBallotFindLSB: n(1), Pure, Fixed(Type::U32, &[UVEC4]);
        SubgroupBallotFindMsb = GroupNonUniformBallotFindMSB: n(1), Pure, Fixed(Type::U32, &[UVEC4]);
        SubgroupShuffle = GroupNonUniformShuffle: n(2), Convergent, Lane(Any);
        SubgroupShuffleXor = GroupNonUniformShuffleXor: n(2), Convergent, Lane(Any);
        SubgroupShuffleUp = GroupNonUniformShuffleUp: n(2), Convergent, Lane(Any);
        SubgroupShuffleDown = GroupNonUniformShuffleDown: n(2), Convergent, Lane(Any);
        SubgroupRotate = GroupNonUniformRotateKHR: 2..=3, Convergent, Lane(Any);
        QuadBroadcast = GroupNonUniformQuadBroadcast: n(2), Convergent, Lane(Any);
        QuadSwap = GroupNonUniformQuadSwap: n(2), Convergent, Lane(Any);
        /// This and the subgroup operations after it take [`Immediate::Group`](super::Immediate).
        SubgroupBallotBitCount = GroupNonUniformBallotBitCount: n(1), Pure, Fixed(Type::U32, &[UVEC4]);
        /// A clustered reduction's second operand is the constant size of a cluster.
        SubgroupIAdd = GroupNonUniformIAdd: 1..=2, Convergent, Lane(Integer);
        SubgroupFAdd = GroupNonUniformFAdd: 1..=2, Convergent, Lane(Float);
        SubgroupIMul = GroupNonUniformIMul: 1..=2, Convergent, Lane(Integer);
        SubgroupFMul = GroupNonUniformFMul: 1..=2, Convergent, Lane(Float);
        SubgroupSMin = GroupNonUniformSMin: 1..=2, Convergent, Lane(Signed);
        SubgroupUMin = GroupNonUniformUMin: 1..=2, Convergent, Lane(Unsigned);
        SubgroupFMin = GroupNonUniformFMin: 1..=2, Convergent, Lane(Float);
        SubgroupSMax = GroupNonUniformSMax: 1..=2, Convergent, Lane(Signed);
        SubgroupUMax = GroupNonUniformUMax: 1..=2, Convergent, Lane(Unsigned);
        SubgroupFMax = GroupNonUniformFMax: 1..=2, Convergent, Lane(Float);
        SubgroupBitwiseAnd = GroupNonUniformBitwiseAnd: 1..=2, Convergent, Lane(Integer);
        SubgroupBitwiseOr = GroupNonUniformBitwiseOr: 1..=2, Convergent, Lane(Integer);
        SubgroupBitwiseXor = GroupNonUniformBitwiseXor: 1..=2, Convergent, Lane(Integer);
        SubgroupLogicalAnd = GroupNonUniformLogicalAnd: 1..=2, Convergent, Lane(Bool);
        SubgroupLogicalOr = GroupNonUniformLogicalOr: 1..=2, Convergent, Lane(Bool);
        SubgroupLogicalXor = GroupNonUniformLogicalXor: 1..=2, Convergent, Lane(Bool);
        QuadAll = GroupNonUniformQuadAllKHR: n(1), Convergent, Fixed(Type::BOOL, &[Type::BOOL]);
        QuadAny = GroupNonUniformQuadAnyKHR: n(1), Convergent, Fixed(Type::BOOL, &[Type::BOOL]);

        EmitVertex: n(0), Writes, Fixed(Type::VOID, &[]);
        EndPrimitive: n(0), Writes, Fixed(Type::VOID, &[]);
        EmitStreamVertex: n(1), Writes, Fixed(Type::VOID, &[Type::I32]);
        EndStreamPrimitive: n(1), Writes, Fixed(Type::VOID, &[Type::I32]);
        BeginInterlock = BeginInvocationInterlockEXT: n(0), Writes, Fixed(Type::VOID, &[]);
        EndInterlock = EndInvocationInterlockEXT: n(0), Writes, Fixed(Type::VOID, &[]);
        Demote = DemoteToHelperInvocation: n(0), Writes, Fixed(Type::VOID, &[]);
        IsHelperInvocation = IsHelperInvocationEXT: n(0), Reads, Fixed(Type::BOOL, &[]);
        /// The invocation ends, or goes on as a helper.
        Discard = Kill: n(0), Terminates, Fixed(Type::VOID, &[]);
        /// The invocation ends.
        Terminate = TerminateInvocation: n(0), Terminates, Fixed(Type::VOID, &[]);
        Unreachable: n(0), Terminates, Fixed(Type::VOID, &[]);
    }
    extended {
        Round: n(1), Pure, Same(Float);
        RoundEven: n(1), Pure, Same(Float);
        Trunc: n(1), Pure, Same(Float);
        FAbs: n(1), Pure, Same(Float);
        SAbs: n(1), Pure, Same(Signed);
        FSign: n(1), Pure, Same(Float);
        SSign: n(1), Pure, Same(Signed);
        Floor: n(1), Pure, Same(Float);
        Ceil: n(1), Pure, Same(Float);
        Fract: n(1), Pure, Same(Float);
        Radians: n(1), Pure, Same(Float);
        Degrees: n(1), Pure, Same(Float);
        Sin: n(1), Pure, Same(Float);
        Cos: n(1), Pure, Same(Float);
        Tan: n(1), Pure, Same(Float);
        Asin: n(1), Pure, Same(Float);
        Acos: n(1), Pure, Same(Float);
        Atan: n(1), Pure, Same(Float);
        Sinh: n(1), Pure, Same(Float);
        Cosh: n(1), Pure, Same(Float);
        Tanh: n(1), Pure, Same(Float);
        Asinh: n(1), Pure, Same(Float);
        Acosh: n(1), Pure, Same(Float);
        Atanh: n(1), Pure, Same(Float);
        Atan2: n(2), Pure, Same(Float);
        Pow: n(2), Pure, Same(Float);
        Exp: n(1), Pure, Same(Float);
        Log: n(1), Pure, Same(Float);
        Exp2: n(1), Pure, Same(Float);
        Log2: n(1), Pure, Same(Float);
        Sqrt: n(1), Pure, Same(Float);
        InverseSqrt: n(1), Pure, Same(Float);
        Determinant: n(1), Pure, Special;
        MatrixInverse: n(1), Pure, Special;
        FMin: n(2), Pure, Same(Float);
        UMin: n(2), Pure, Same(Unsigned);
        SMin: n(2), Pure, Same(Signed);
        NMin: n(2), Pure, Same(Float);
        FMax: n(2), Pure, Same(Float);
        UMax: n(2), Pure, Same(Unsigned);
        SMax: n(2), Pure, Same(Signed);
        NMax: n(2), Pure, Same(Float);
        FClamp: n(3), Pure, Same(Float);
        UClamp: n(3), Pure, Same(Unsigned);
        SClamp: n(3), Pure, Same(Signed);
        NClamp: n(3), Pure, Same(Float);
        FMix: n(3), Pure, Same(Float);
        Step: n(2), Pure, Same(Float);
        SmoothStep: n(3), Pure, Same(Float);
        Fma: n(3), Pure, Same(Float);
        Ldexp: n(2), Pure, Special;
        PackSnorm4x8: n(1), Pure, Fixed(Type::U32, &[VEC4]);
        PackUnorm4x8: n(1), Pure, Fixed(Type::U32, &[VEC4]);
        PackSnorm2x16: n(1), Pure, Fixed(Type::U32, &[VEC2]);
        PackUnorm2x16: n(1), Pure, Fixed(Type::U32, &[VEC2]);
        PackHalf2x16: n(1), Pure, Fixed(Type::U32, &[VEC2]);
        PackDouble2x32: n(1), Pure, Fixed(Type::of(Scalar::F64), &[UVEC2]);
        UnpackSnorm4x8: n(1), Pure, Fixed(VEC4, &[Type::U32]);
        UnpackUnorm4x8: n(1), Pure, Fixed(VEC4, &[Type::U32]);
        UnpackSnorm2x16: n(1), Pure, Fixed(VEC2, &[Type::U32]);
        UnpackUnorm2x16: n(1), Pure, Fixed(VEC2, &[Type::U32]);
        UnpackHalf2x16: n(1), Pure, Fixed(VEC2, &[Type::U32]);
        UnpackDouble2x32: n(1), Pure, Fixed(UVEC2, &[Type::of(Scalar::F64)]);
        Length: n(1), Pure, Reduce(Float);
        Distance: n(2), Pure, Reduce(Float);
        Cross: n(2), Pure, Same(Float);
        Normalize: n(1), Pure, Same(Float);
        FaceForward: n(3), Pure, Same(Float);
        Reflect: n(2), Pure, Same(Float);
        Refract: n(3), Pure, Special;
        FindILsb: n(1), Pure, Count(Integer);
        FindSMsb: n(1), Pure, Count(Signed);
        FindUMsb: n(1), Pure, Count(Unsigned);
        InterpolateAtCentroid: n(1), Convergent, Special;
        InterpolateAtSample: n(2), Convergent, Special;
        InterpolateAtOffset: n(2), Convergent, Special;
    }
    special {
        /// A scalar constant with [`Immediate::Bits`](super::Immediate).
        Constant: n(0), Pure, Special;
        /// A constant with one constant operand for each part.
        ConstantComposite: 0..=MANY, Pure, Special;
        /// A composite constant that is zero throughout.
        Null: n(0), Pure, Special;
        /// Any value of its type.
        Undefined: n(0), Pure, Special;
        /// A scalar that the pipeline may set by its [`Immediate::SpecializationId`](super::Immediate). The operand
        /// is its default.
        SpecializationConstant: n(1), Pure, Special;
        /// The pointer to a module-scope variable.
        Global: n(0), Pure, Special;
        /// The pointer to a function's variable, whose contents start undefined.
        Local: n(0), Pure, Special;
        /// A function's parameter.
        Parameter: n(0), Pure, Special;

        /// A pointer into a variable or a parameter. The indices are integers, and constants for struct members.
        Access: 2..=MANY, Pure, Special;
        /// What a pointer points to.
        Load: n(1), Reads, Special;
        /// Writes its second operand through its first.
        Store: n(2), Writes, Special;
        /// The `u32` length of the runtime array that the operand points to.
        ArrayLength: n(1), Pure, Special;
        /// The part of a composite at [`Immediate::Index`](super::Immediate).
        Extract: n(1), Pure, Special;
        /// The first operand, with the second as its part at [`Immediate::Index`](super::Immediate).
        Insert: n(2), Pure, Special;
        /// A vector of the components that [`Immediate::Swizzle`](super::Immediate) picks from one or two vectors.
        Shuffle: 1..=2, Pure, Special;

        /// The carry, 0 or 1, of an addition.
        AddCarry: n(2), Pure, Same(Unsigned);
        /// The borrow, 0 or 1, of a subtraction.
        SubBorrow: n(2), Pure, Same(Unsigned);
        /// The high half of an unsigned product.
        UMulHigh: n(2), Pure, Same(Unsigned);
        /// The high half of a signed product.
        SMulHigh: n(2), Pure, Same(Signed);
        /// What is left of a number after [`Op::Trunc`], with the number's sign.
        ModfFraction: n(1), Pure, Same(Float);
        /// The significand, from 0.5 up to 1, that `frexp` gives.
        FrexpSignificand: n(1), Pure, Same(Float);
        /// The `i32` exponents that `frexp` gives.
        FrexpExponent: n(1), Pure, Convert(Float, Signed);
        /// The dot product of two integer vectors, or of two 32-bit scalars that pack four bytes each. Each is extended
        /// by its own signedness, and only the first may be signed alone. A third operand is added with saturation.
        IntegerDot: 2..=3, Pure, Special;

        /// A filtered texel, or one `f32` for a comparison. This and the next four take [`ImageArguments`](super::ImageArguments).
        ImageSample: 2..=MANY, Convergent, Special;
        /// One component, or one comparison, from each of four texels.
        ImageGather: 2..=MANY, Pure, Special;
        /// A texel of a sampled image, without filtering.
        ImageFetch: 2..=MANY, Pure, Special;
        /// A texel of a storage image or an input attachment.
        ImageRead: 2..=MANY, Reads, Special;
        /// Writes a texel of a storage image.
        ImageWrite: 3..=MANY, Writes, Special;

        /// Waits for the other invocations, and orders memory, as [`Immediate::Synchronization`](super::Immediate) says.
        ControlBarrier: n(0), Writes, Fixed(Type::VOID, &[]);
        /// Orders memory.
        MemoryBarrier: n(0), Writes, Fixed(Type::VOID, &[]);
        /// The clock of its memory scope, as a `u64` or two `u32`.
        ReadClock: n(0), Writes, Special;

        /// Calls the target language's built-in function [`Immediate::Name`](super::Immediate), with any types. Only a
        /// back end's own lowering makes this and the next three, which differ in their effects.
        Intrinsic: 0..=MANY, Pure, Special;
        /// An [`Op::Intrinsic`] that reads memory.
        ReadingIntrinsic: 0..=MANY, Reads, Special;
        /// An [`Op::Intrinsic`] that depends on other invocations.
        ConvergentIntrinsic: 0..=MANY, Convergent, Special;
        /// An [`Op::Intrinsic`] with side effects.
        WritingIntrinsic: 0..=MANY, Writes, Special;

        /// Calls [`Immediate::Function`](super::Immediate).
        Call: 0..=MANY, Writes, Special;
        /// Runs the first of [`Immediate::Blocks`](super::Immediate) if the operand is true, and else the second.
        If: n(1), Nests, Special;
        /// Repeats a body and a continuing part. The continuing part sees none of the body's results, and only its
        /// last instruction, a [`Op::BreakIf`], can leave it.
        Loop: n(0), Nests, Special;
        /// Runs the [`Case`](super::Case) that lists the integer operand, or else the default if there is one.
        Switch: n(1), Nests, Special;
        /// Leaves the enclosing loop or switch that [`Immediate::Target`](super::Immediate) names, however far out.
        Break: n(0), Terminates, Special;
        /// Goes to the continuing part of the enclosing loop that [`Immediate::Target`](super::Immediate) names.
        Continue: n(0), Terminates, Special;
        /// Ends a continuing part, and leaves its loop if the operand is true.
        BreakIf: n(1), Terminates, Special;
        /// Leaves the function, with the operand as its result.
        Return: 0..=1, Terminates, Special;
    }
}

impl Op {
    #[inline]
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// How many operands it takes.
    #[inline]
    pub fn arity(self) -> &'static RangeInclusive<u32> {
        &self.row().arity
    }

    /// What it does beyond computing its result.
    #[inline]
    pub fn effect(self) -> Effect {
        self.row().effect
    }

    /// How its types relate.
    #[inline]
    pub fn typing(self) -> &'static Typing {
        &self.row().typing
    }

    /// The result's type, where it follows from the [`Typing`] and the first operand's type, and else that type.
    #[inline]
    pub fn result_type(self, first: Type) -> Type {
        match *self.typing() {
            Typing::Compare(_) => first.with_scalar(Scalar::Bool),
            Typing::Reduce(_) => first.component(),
            Typing::Count(_) => first.signed(),
            Typing::Fixed(result, _) => result,
            _ => first,
        }
    }

    /// How SPIR-V says it.
    #[inline]
    pub fn encoding(self) -> Encoding {
        self.row().encoding
    }

    /// Whether it is a constant that specialization cannot change.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Constant | Self::ConstantComposite | Self::Null | Self::Undefined)
    }

    /// Whether a shader's `OpSpecConstantOp` can have it.
    pub fn can_specialize(self) -> bool {
        const OPS: OpSet = OpSet::of(&[Op::Extract, Op::Insert, Op::Shuffle, Op::Select])
            .union(OpSet::range(Op::UConvert, Op::SMod))
            .union(OpSet::range(Op::ShiftLeft, Op::Not))
            .union(OpSet::range(Op::LogicalEqual, Op::LogicalNot))
            .union(OpSet::range(Op::IEqual, Op::SLessThanEqual));
        OPS.contains(self)
    }

    /// Whether it is an atomic operation.
    #[inline]
    pub fn is_atomic(self) -> bool {
        (Self::AtomicLoad..=Self::AtomicFMax).contains(&self)
    }

    /// Whether it is a subgroup operation whose SPIR-V form starts with a scope.
    #[inline]
    pub fn is_subgroup(self) -> bool {
        (Self::SubgroupElect..=Self::SubgroupLogicalXor).contains(&self)
    }

    /// Whether it takes a [`GroupOperation`](super::GroupOperation).
    #[inline]
    pub fn has_group_operation(self) -> bool {
        (Self::SubgroupBallotBitCount..=Self::SubgroupLogicalXor).contains(&self)
    }

    /// Whether it takes [`ImageArguments`](super::ImageArguments).
    #[inline]
    pub fn has_image_arguments(self) -> bool {
        (Self::ImageSample..=Self::ImageWrite).contains(&self)
    }
}

/// A set of operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpSet([u64; Op::ALL.len().div_ceil(64)]);

impl OpSet {
    /// Every operation.
    pub const ALL: Self = Self::of(Op::ALL);

    /// The operations that make or use a pointer into a buffer.
    pub const ACCESSES: Self = Self::of(&[Op::Access, Op::Load, Op::Store, Op::ArrayLength])
        .union(Self::range(Op::AtomicLoad, Op::AtomicFMax));

    /// The set of every operation but these.
    pub const fn all_but(ops: &[Op]) -> Self {
        let (mut set, mut index) = (Self::ALL, 0);
        while index < ops.len() {
            set.0[ops[index] as usize / 64] &= !(1 << (ops[index] as usize % 64));
            index += 1;
        }
        set
    }

    /// The set of these.
    pub const fn of(ops: &[Op]) -> Self {
        let mut set = Self([0; Op::ALL.len().div_ceil(64)]);
        let mut index = 0;
        while index < ops.len() {
            set.insert(ops[index]);
            index += 1;
        }
        set
    }

    /// The set of `first`, `last` and those between them in the table.
    pub const fn range(first: Op, last: Op) -> Self {
        Self::of(Op::ALL.split_at(last as usize + 1).0.split_at(first as usize).1)
    }

    /// Both sets together.
    pub const fn union(mut self, other: Self) -> Self {
        let mut index = 0;
        while index < self.0.len() {
            self.0[index] |= other.0[index];
            index += 1;
        }
        self
    }

    /// Adds an operation.
    #[inline]
    pub const fn insert(&mut self, op: Op) {
        self.0[op as usize / 64] |= 1 << (op as usize % 64);
    }

    /// Whether `op` is in the set.
    #[inline]
    pub const fn contains(&self, op: Op) -> bool {
        self.0[op as usize / 64] & 1 << (op as usize % 64) != 0
    }

    /// Whether the sets share an operation.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }
}
