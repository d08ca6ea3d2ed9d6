//! How GLSL writes each operation that lowering leaves.

use crate::back::glsl::extensions::Extension::{self, *};
use crate::back::text::{Precedence, Usual, usual};
use crate::ir::{Op, Scalar};

#[derive(Clone, Copy)]
pub(super) enum Spelling {
    /// A call with the operands in order.
    Function(&'static str),
    /// The same, from an extension.
    Extended(&'static str, Extension),
    /// A statement of one word.
    Keyword(&'static str, Option<Extension>),
    Prefix(&'static str),
    Infix(&'static str, Precedence),
    /// An operator for scalars, and a function for vectors.
    Comparison(&'static str, Precedence, &'static str),
    /// The result's type, applied to the operands.
    Constructor,
    /// Syntax of its own, or none.
    Special,
}

#[inline]
pub(super) const fn spelling(op: Op) -> Spelling {
    use {Op::*, Precedence as P, Spelling::*};
    Function(match op {
        Construct => return Constructor,
        // GL_KHR_vulkan_glsl maps `%` to this, as to `UMod`.
        SMod => return Infix(" % ", P::Multiplicative),
        LogicalNot | LogicalAnd | LogicalOr => return Special,
        IEqual | FOrdEqual | LogicalEqual => return Comparison(" == ", P::Equality, "equal"),
        INotEqual | FUnordNotEqual | LogicalNotEqual => return Comparison(" != ", P::Equality, "notEqual"),
        ULessThan | SLessThan | FOrdLessThan => return Comparison(" < ", P::Relational, "lessThan"),
        UGreaterThan | SGreaterThan | FOrdGreaterThan => return Comparison(" > ", P::Relational, "greaterThan"),
        ULessThanEqual | SLessThanEqual | FOrdLessThanEqual => {
            return Comparison(" <= ", P::Relational, "lessThanEqual");
        }
        UGreaterThanEqual | SGreaterThanEqual | FOrdGreaterThanEqual => {
            return Comparison(" >= ", P::Relational, "greaterThanEqual");
        }
        Discard => return Keyword("discard", None),
        Demote => return Keyword("demote", Some(EXT_demote_to_helper_invocation)),
        Terminate => return Keyword("terminateInvocation", Some(EXT_terminate_invocation)),
        IsHelperInvocation => return Extended("helperInvocationEXT", EXT_demote_to_helper_invocation),
        TexelsResident => return Extended("sparseTexelsResidentARB", ARB_sparse_texture2),
        TileColorRead => return Extended("colorAttachmentReadEXT", EXT_shader_tile_image),
        TileDepthRead => return Extended("depthAttachmentReadEXT", EXT_shader_tile_image),
        TileStencilRead => return Extended("stencilAttachmentReadEXT", EXT_shader_tile_image),
        SubgroupElect => return Extended("subgroupElect", KHR_shader_subgroup_basic),
        SubgroupAll => return Extended("subgroupAll", KHR_shader_subgroup_vote),
        SubgroupAny => return Extended("subgroupAny", KHR_shader_subgroup_vote),
        SubgroupAllEqual => return Extended("subgroupAllEqual", KHR_shader_subgroup_vote),
        SubgroupBroadcast => return Extended("subgroupBroadcast", KHR_shader_subgroup_ballot),
        SubgroupBroadcastFirst => return Extended("subgroupBroadcastFirst", KHR_shader_subgroup_ballot),
        SubgroupBallot => return Extended("subgroupBallot", KHR_shader_subgroup_ballot),
        SubgroupInverseBallot => return Extended("subgroupInverseBallot", KHR_shader_subgroup_ballot),
        SubgroupBallotBitExtract => return Extended("subgroupBallotBitExtract", KHR_shader_subgroup_ballot),
        SubgroupBallotFindLsb => return Extended("subgroupBallotFindLSB", KHR_shader_subgroup_ballot),
        SubgroupBallotFindMsb => return Extended("subgroupBallotFindMSB", KHR_shader_subgroup_ballot),
        SubgroupShuffle => return Extended("subgroupShuffle", KHR_shader_subgroup_shuffle),
        SubgroupShuffleXor => return Extended("subgroupShuffleXor", KHR_shader_subgroup_shuffle),
        SubgroupShuffleUp => return Extended("subgroupShuffleUp", KHR_shader_subgroup_shuffle_relative),
        SubgroupShuffleDown => return Extended("subgroupShuffleDown", KHR_shader_subgroup_shuffle_relative),
        QuadBroadcast => return Extended("subgroupQuadBroadcast", KHR_shader_subgroup_quad),
        QuadAll => return Extended("subgroupQuadAll", EXT_shader_quad_control),
        QuadAny => return Extended("subgroupQuadAny", EXT_shader_quad_control),
        FMod => "mod",
        OuterProduct => "outerProduct",
        BitFieldInsert => "bitfieldInsert",
        BitFieldSExtract | BitFieldUExtract => "bitfieldExtract",
        BitReverse => "bitfieldReverse",
        BitCount => "bitCount",
        IsNan => "isnan",
        IsInf => "isinf",
        DPdx => "dFdx",
        DPdy => "dFdy",
        Fwidth => "fwidth",
        DPdxFine => "dFdxFine",
        DPdyFine => "dFdyFine",
        FwidthFine => "fwidthFine",
        DPdxCoarse => "dFdxCoarse",
        DPdyCoarse => "dFdyCoarse",
        FwidthCoarse => "fwidthCoarse",
        EmitVertex => "EmitVertex",
        EndPrimitive => "EndPrimitive",
        EmitStreamVertex => "EmitStreamVertex",
        EndStreamPrimitive => "EndStreamPrimitive",
        Round => "round",
        RoundEven => "roundEven",
        FAbs => "abs",
        FSign | SSign => "sign",
        Fract => "fract",
        Radians => "radians",
        Degrees => "degrees",
        Atan2 => "atan",
        Asinh => "asinh",
        Acosh => "acosh",
        Atanh => "atanh",
        InverseSqrt => "inversesqrt",
        Determinant => "determinant",
        MatrixInverse => "inverse",
        FMix => "mix",
        Fma => "fma",
        Ldexp => "ldexp",
        PackSnorm4x8 => "packSnorm4x8",
        PackUnorm4x8 => "packUnorm4x8",
        PackSnorm2x16 => "packSnorm2x16",
        PackUnorm2x16 => "packUnorm2x16",
        PackHalf2x16 => "packHalf2x16",
        PackDouble2x32 => "packDouble2x32",
        UnpackSnorm4x8 => "unpackSnorm4x8",
        UnpackUnorm4x8 => "unpackUnorm4x8",
        UnpackSnorm2x16 => "unpackSnorm2x16",
        UnpackUnorm2x16 => "unpackUnorm2x16",
        UnpackHalf2x16 => "unpackHalf2x16",
        UnpackDouble2x32 => "unpackDouble2x32",
        FaceForward => "faceforward",
        Reflect => "reflect",
        FindILsb => "findLSB",
        FindSMsb | FindUMsb => "findMSB",
        InterpolateAtCentroid => "interpolateAtCentroid",
        InterpolateAtSample => "interpolateAtSample",
        InterpolateAtOffset => "interpolateAtOffset",
        _ => match usual(op) {
            Usual::Function(name) => name,
            Usual::Prefix(text) => return Prefix(text),
            Usual::Infix(text, own) => return Infix(text, own),
            Usual::Conversion => return Constructor,
            Usual::Varies => return Special,
        },
    })
}

/// The functions that give a float's bits as a signed and an unsigned integer, and those that take them back.
pub(super) const fn bit_functions(float: Scalar) -> [[&'static str; 2]; 2] {
    match float {
        Scalar::F16 => [["float16BitsToInt16", "float16BitsToUint16"], ["int16BitsToFloat16", "uint16BitsToFloat16"]],
        Scalar::F64 => [["doubleBitsToInt64", "doubleBitsToUint64"], ["int64BitsToDouble", "uint64BitsToDouble"]],
        Scalar::BF16 => {
            [["bfloat16BitsToIntEXT", "bfloat16BitsToUintEXT"], ["intBitsToBFloat16EXT", "uintBitsToBFloat16EXT"]]
        }
        Scalar::E4M3 => {
            [["floate4m3BitsToIntEXT", "floate4m3BitsToUintEXT"], ["intBitsToFloate4m3EXT", "uintBitsToFloate4m3EXT"]]
        }
        Scalar::E5M2 => {
            [["floate5m2BitsToIntEXT", "floate5m2BitsToUintEXT"], ["intBitsToFloate5m2EXT", "uintBitsToFloate5m2EXT"]]
        }
        _ => [["floatBitsToInt", "floatBitsToUint"], ["intBitsToFloat", "uintBitsToFloat"]],
    }
}
