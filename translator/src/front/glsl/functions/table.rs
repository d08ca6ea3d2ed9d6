//! The built-in functions that take no texture, image or memory (chapter 8 of GLSL 4.60, and the extensions).

use super::Passing::{Constant, Interpolant, Out};
use super::ResultPrecision::{High, HighestOf, Low, Medium};
use super::rows::Shapes::{Matrix, Square, ThreeComponents, Vector};
use super::rows::Slot::{AnyVector, Component as C, Fixed, Generic as T, Outer, Shaped, Transposed, YuvStandard};
use super::rows::Stages::{Groups, Only, Quads};
use super::rows::{Row, Slot};
use super::write::Action::{self, Plain};
use super::write::ByType;
use crate::front::glsl::Extension::{self, *};
use crate::front::glsl::keywords::{BYTE, DOUBLE, HALF, LONG, MODERN, SHORT};
use crate::front::glsl::{Gate, NEVER};
use crate::ir::GroupOperation::{self, ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
use crate::ir::Scalar::{self, Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::ir::Stage::{Compute, Fragment, Geometry};
use crate::ir::{Op, ScalarSet, Scope, Semantics, Type};

const FLOATS: ScalarSet = ScalarSet::of(&[F32, F64, F16]);
/// Angles, exponents and derivatives have no `double` forms.
const SHORT_FLOATS: ScalarSet = ScalarSet::of(&[F32, F16]);
const SIGNED: ScalarSet = ScalarSet::of(&[I32, I64, I16, I8]);
const INTEGERS: ScalarSet = ScalarSet::of(&[I32, U32, I64, U64, I16, U16, I8, U8]);
const WORDS: ScalarSet = ScalarSet::of(&[I32, U32]);
const NUMBERS: ScalarSet = ScalarSet::of(&[F32, F64, F16, I32, U32, I64, U64, I16, U16, I8, U8]);
const BITS: ScalarSet = ScalarSet::of(&[Bool, I32, U32, I64, U64, I16, U16, I8, U8]);
const ANY: ScalarSet = ScalarSet::of(&[Bool, F32, F64, F16, I32, U32, I64, U64, I16, U16, I8, U8]);

const VOID: Slot = Fixed(Type::VOID);
const BOOL: Slot = Fixed(Type::BOOL);
const INT: Slot = Fixed(Type::I32);
const UINT: Slot = Fixed(Type::U32);
const MASK: Slot = vector(U32, 4);

const FROM_120: Gate = Gate::new(300, 120, &[]);
const SHADER5: Gate = Gate::new(310, 400, &[ArbGpuShader5, MesaShaderIntegerFunctions]);
const EXPONENTS: Gate = Gate::new(310, 400, &[ArbGpuShader5, ArbGpuShaderFp64, MesaShaderIntegerFunctions]);
const FUSED: Gate = Gate::new(320, 400, &[ArbGpuShader5, ArbGpuShaderFp64, ExtGpuShader5, OesGpuShader5]);
const ENCODING: Gate = Gate::new(300, 330, &[ArbShaderBitEncoding, ArbGpuShader5]);
const PACK_16: Gate = Gate::new(300, 420, &[ArbShadingLanguagePacking]);
const PACK_UNORM_16: Gate = Gate::new(300, 400, &[ArbShadingLanguagePacking, ArbGpuShader5]);
const PACK_8: Gate = Gate::new(310, 400, &[ArbShadingLanguagePacking, ArbGpuShader5]);
const SIZED: Gate = Gate::only(&[
    ExtShaderExplicitArithmeticTypesInt8,
    ExtShaderExplicitArithmeticTypesInt16,
    ExtShaderExplicitArithmeticTypesInt32,
    ExtShaderExplicitArithmeticTypesInt64,
]);
const DERIVATIVES: Gate = Gate::new(300, 110, &[OesStandardDerivatives]);
const FINE: Gate = Gate::new(NEVER, 450, &[ArbDerivativeControl]);
const INTERPOLATION: Gate = Gate::new(320, 400, &[ArbGpuShader5, OesShaderMultisampleInterpolation]);
const STREAMS: Gate = Gate::new(NEVER, 400, &[ArbGpuShader5]);
const COMPUTE: Gate = Gate::new(310, 430, &[ArbComputeShader]);
const MEMORY_BARRIER: Gate = Gate::new(310, 420, &[ArbShaderImageLoadStore, ArbComputeShader]);
const VOTE: Gate = Gate::new(NEVER, 460, &[]);
const ALL_MEMORY: Semantics = Semantics::BUFFER.union(Semantics::WORKGROUP).union(Semantics::IMAGE);

const fn vector(scalar: Scalar, size: u32) -> Slot {
    Fixed(Type::vector(scalar, size))
}

const fn one(scalar: Scalar) -> ScalarSet {
    ScalarSet::of(&[scalar])
}

const fn with(extension: Extension) -> Gate {
    Gate::only(&[extension])
}

/// A function whose result and `count` parameters all have the generic type.
const fn same(scalars: ScalarSet, count: usize, op: Op) -> Row {
    Row::new(scalars, T, [T; 3].split_at(count).0, Plain(op))
}

/// A function without a generic type.
const fn fixed(result: Slot, parameters: &[Slot], action: Action) -> Row {
    Row::new(one(F32), result, parameters, action)
}

const fn by_type(float: Op, signed: Op, unsigned: Op) -> ByType {
    ByType { float, signed, unsigned, boolean: unsigned }
}

/// `min`, `max` or `clamp`: with a bound for each component, or one for all.
const fn bounded(count: usize, ops: ByType) -> [Row; 4] {
    let (each, all, action) = ([T; 3].split_at(count).0, [T, C, C].split_at(count).0, Action::Each(ops));
    [
        Row::new(FLOATS, T, each, action),
        Row::new(FLOATS, T, all, action).on(Vector),
        Row::new(INTEGERS, T, each, action).when(MODERN),
        Row::new(INTEGERS, T, all, action).on(Vector).when(MODERN),
    ]
}

const fn splatting(parameters: &[Slot], op: Op) -> Row {
    Row::new(FLOATS, T, parameters, Action::Each(by_type(op, op, op))).on(Vector)
}

const fn relation(scalars: ScalarSet, ops: ByType) -> Row {
    Row::new(scalars, Shaped(Bool), &[T, T], Action::Each(ops)).on(Vector)
}

const fn equality(float: Op, integer: Op, boolean: Op) -> Row {
    relation(ANY, ByType { boolean, ..by_type(float, integer, integer) })
}

/// The same bits in each component, as another type.
const fn reinterpret(from: Scalar, to: Scalar, gate: Gate) -> Row {
    Row::new(one(from), Shaped(to), &[T], Plain(Op::Bitcast)).when(gate).giving(High)
}

/// One scalar from a vector.
const fn pack(from: Scalar, size: u32, to: Scalar, op: Op, gate: Gate) -> Row {
    fixed(vector(to, 1), &[vector(from, size)], Plain(op)).when(gate).giving(High)
}

/// A vector from one scalar.
const fn unpack(from: Scalar, to: Scalar, size: u32, op: Op, gate: Gate) -> Row {
    fixed(vector(to, size), &[vector(from, 1)], Plain(op)).when(gate).giving(High)
}

const fn join(from: Scalar, to: Scalar, gate: Gate) -> Row {
    pack(from, to.bits() / from.bits(), to, Op::Bitcast, gate)
}

const fn split(from: Scalar, to: Scalar, gate: Gate) -> Row {
    unpack(from, to, from.bits() / to.bits(), Op::Bitcast, gate)
}

const fn counting(ops: ByType) -> Row {
    Row::new(WORDS, Shaped(I32), &[T], Action::Each(ops)).when(SHADER5).giving(Low)
}

const fn carrying(result: Op, carry: Op) -> Row {
    Row::new(one(U32), T, &[T; 3], Action::Two(result, carry)).passing(2, Out).when(SHADER5).giving(High)
}

const fn extended(scalar: Scalar, high: Op) -> Row {
    Row::new(one(scalar), VOID, &[T; 4], Action::Two(high, Op::IMul)).passing(2, Out).passing(3, Out).when(SHADER5)
}

const fn derivative(op: Op, gate: Gate) -> Row {
    Row::new(SHORT_FLOATS, T, &[T], Action::Derivative(op)).when(gate).within(Quads)
}

const fn interpolation(parameters: &[Slot], op: Op) -> Row {
    let row = Row::new(SHORT_FLOATS, T, parameters, Plain(op)).passing(0, Interpolant);
    row.when(INTERPOLATION).within(Only(Fragment)).giving(HighestOf(1))
}

const fn noise(size: u32) -> Row {
    Row::new(one(F32), vector(F32, size), &[T], Action::Zero).when(Gate::new(NEVER, 110, &[]))
}

const fn command(op: Op, gate: Gate) -> Row {
    fixed(VOID, &[], Plain(op)).when(gate)
}

const fn fence(scope: Scope, semantics: Semantics, gate: Gate) -> Row {
    fixed(VOID, &[], Action::Fence(scope, semantics)).when(gate)
}

/// A barrier whose `count` arguments are its scopes and semantics.
const fn scoped(count: usize, op: Op) -> Row {
    let row = fixed(VOID, [INT; 4].split_at(count).0, Action::ScopedBarrier(op)).when(with(KhrMemoryScopeSemantics));
    row.passing(0, Constant).passing(1, Constant).passing(2, Constant).passing(3, Constant)
}

const fn trinary(action: Action) -> Row {
    Row::new(NUMBERS, T, &[T; 3], action).when(with(AmdShaderTrinaryMinmax))
}

const fn vote(op: Op, gate: Gate) -> Row {
    fixed(BOOL, &[BOOL], Plain(op)).when(gate)
}

/// A function that takes a value from another invocation.
const fn lane(parameters: &[Slot], action: Action, extension: Extension) -> Row {
    Row::new(ANY, T, parameters, action).when(with(extension)).giving(HighestOf(1))
}

const fn ballot(result: Slot, parameters: &[Slot], action: Action) -> Row {
    fixed(result, parameters, action).when(with(KhrShaderSubgroupBallot)).giving(High)
}

const fn bit_count(group: GroupOperation) -> Row {
    let op = Op::SubgroupBallotBitCount;
    ballot(UINT, &[MASK], Action::Group(by_type(op, op, op), group))
}

/// The reduction, the two scans and the clustered reduction of one operator.
const fn reductions(scalars: ScalarSet, ops: ByType) -> [Row; 4] {
    const fn whole(scalars: ScalarSet, ops: ByType, group: GroupOperation) -> Row {
        Row::new(scalars, T, &[T], Action::Group(ops, group)).when(with(KhrShaderSubgroupArithmetic))
    }
    let clustered = Row::new(scalars, T, &[T, UINT], Action::Group(ops, ClusteredReduce)).passing(1, Constant);
    let clustered = clustered.when(with(KhrShaderSubgroupClustered)).giving(HighestOf(1));
    [whole(scalars, ops, Reduce), whole(scalars, ops, InclusiveScan), whole(scalars, ops, ExclusiveScan), clustered]
}

const fn bitwise(integer: Op, boolean: Op) -> [Row; 4] {
    reductions(BITS, ByType { boolean, ..by_type(integer, integer, integer) })
}

const fn clock(result: Slot, scope: Scope, extension: Extension) -> Row {
    fixed(result, &[], Action::Clock(scope)).when(with(extension)).giving(High)
}

macro_rules! table {
    ($name:expr; $($pattern:pat => $rows:expr,)* ; $otherwise:expr) => {
        Some(match $name { $($pattern => const { &$rows },)* _ => return $otherwise })
    };
}

#[rustfmt::skip]
pub(super) fn rows(name: &[u8]) -> Option<&'static [Row]> {
    table! { name;
        b"radians" => [same(SHORT_FLOATS, 1, Op::Radians)],
        b"degrees" => [same(SHORT_FLOATS, 1, Op::Degrees)],
        b"sin" => [same(SHORT_FLOATS, 1, Op::Sin)],
        b"cos" => [same(SHORT_FLOATS, 1, Op::Cos)],
        b"tan" => [same(SHORT_FLOATS, 1, Op::Tan)],
        b"asin" => [same(SHORT_FLOATS, 1, Op::Asin)],
        b"acos" => [same(SHORT_FLOATS, 1, Op::Acos)],
        b"atan" => [same(SHORT_FLOATS, 1, Op::Atan), same(SHORT_FLOATS, 2, Op::Atan2)],
        b"sinh" => [same(SHORT_FLOATS, 1, Op::Sinh).when(MODERN)],
        b"cosh" => [same(SHORT_FLOATS, 1, Op::Cosh).when(MODERN)],
        b"tanh" => [same(SHORT_FLOATS, 1, Op::Tanh).when(MODERN)],
        b"asinh" => [same(SHORT_FLOATS, 1, Op::Asinh).when(MODERN)],
        b"acosh" => [same(SHORT_FLOATS, 1, Op::Acosh).when(MODERN)],
        b"atanh" => [same(SHORT_FLOATS, 1, Op::Atanh).when(MODERN)],

        b"pow" => [same(SHORT_FLOATS, 2, Op::Pow)],
        b"exp" => [same(SHORT_FLOATS, 1, Op::Exp)],
        b"log" => [same(SHORT_FLOATS, 1, Op::Log)],
        b"exp2" => [same(SHORT_FLOATS, 1, Op::Exp2)],
        b"log2" => [same(SHORT_FLOATS, 1, Op::Log2)],
        b"sqrt" => [same(FLOATS, 1, Op::Sqrt)],
        b"inversesqrt" => [same(FLOATS, 1, Op::InverseSqrt)],

        b"abs" => [same(FLOATS, 1, Op::FAbs), same(SIGNED, 1, Op::SAbs).when(MODERN)],
        b"sign" => [same(FLOATS, 1, Op::FSign), same(SIGNED, 1, Op::SSign).when(MODERN)],
        b"floor" => [same(FLOATS, 1, Op::Floor)],
        b"ceil" => [same(FLOATS, 1, Op::Ceil)],
        b"fract" => [same(FLOATS, 1, Op::Fract)],
        b"trunc" => [same(FLOATS, 1, Op::Trunc).when(MODERN)],
        b"round" => [same(FLOATS, 1, Op::Round).when(MODERN)],
        b"roundEven" => [same(FLOATS, 1, Op::RoundEven).when(MODERN)],
        b"mod" => [same(FLOATS, 2, Op::FMod), splatting(&[T, C], Op::FMod)],
        b"modf" => [Row::new(FLOATS, T, &[T, T], Action::Two(Op::ModfFraction, Op::Trunc)).passing(1, Out).when(MODERN)],
        b"min" => bounded(2, ByType::MINIMUM),
        b"max" => bounded(2, ByType::MAXIMUM),
        b"clamp" => bounded(3, by_type(Op::FClamp, Op::SClamp, Op::UClamp)),
        b"mix" => [
            same(FLOATS, 3, Op::FMix),
            splatting(&[T, T, C], Op::FMix),
            Row::new(FLOATS, T, &[T, T, Shaped(Bool)], Action::Choose).when(MODERN),
            Row::new(BITS, T, &[T, T, Shaped(Bool)], Action::Choose)
                .when(Gate::new(310, 450, &[ExtShaderIntegerMix, ArbEs31Compatibility, ArbGpuShaderInt64])),
        ],
        b"step" => [same(FLOATS, 2, Op::Step), splatting(&[C, T], Op::Step)],
        b"smoothstep" => [same(FLOATS, 3, Op::SmoothStep), splatting(&[C, C, T], Op::SmoothStep)],
        b"isnan" => [Row::new(FLOATS, Shaped(Bool), &[T], Plain(Op::IsNan)).when(MODERN)],
        b"isinf" => [Row::new(FLOATS, Shaped(Bool), &[T], Plain(Op::IsInf)).when(MODERN)],
        b"fma" => [same(FLOATS, 3, Op::Fma).when(FUSED)],
        b"frexp" => [
            Row::new(FLOATS, T, &[T, Shaped(I32)], Action::Two(Op::FrexpSignificand, Op::FrexpExponent))
                .passing(1, Out).when(EXPONENTS).giving(High),
        ],
        b"ldexp" => [Row::new(FLOATS, T, &[T, Shaped(I32)], Plain(Op::Ldexp)).when(EXPONENTS).giving(High)],
        b"min3" => [trinary(Action::Chain(ByType::MINIMUM))],
        b"max3" => [trinary(Action::Chain(ByType::MAXIMUM))],
        b"mid3" => [trinary(Action::Median)],

        b"floatBitsToInt" => [reinterpret(F32, I32, ENCODING)],
        b"floatBitsToUint" => [reinterpret(F32, U32, ENCODING)],
        b"intBitsToFloat" => [reinterpret(I32, F32, ENCODING)],
        b"uintBitsToFloat" => [reinterpret(U32, F32, ENCODING)],
        b"doubleBitsToInt64" => [reinterpret(F64, I64, LONG)],
        b"doubleBitsToUint64" => [reinterpret(F64, U64, LONG)],
        b"int64BitsToDouble" => [reinterpret(I64, F64, LONG)],
        b"uint64BitsToDouble" => [reinterpret(U64, F64, LONG)],
        b"float16BitsToInt16" | b"halfBitsToInt16" => [reinterpret(F16, I16, SHORT)],
        b"float16BitsToUint16" | b"halfBitsToUint16" => [reinterpret(F16, U16, SHORT)],
        b"int16BitsToFloat16" | b"int16BitsToHalf" => [reinterpret(I16, F16, HALF)],
        b"uint16BitsToFloat16" | b"uint16BitsToHalf" => [reinterpret(U16, F16, HALF)],

        b"packUnorm2x16" => [pack(F32, 2, U32, Op::PackUnorm2x16, PACK_UNORM_16)],
        b"packSnorm2x16" => [pack(F32, 2, U32, Op::PackSnorm2x16, PACK_16)],
        b"packHalf2x16" => [pack(F32, 2, U32, Op::PackHalf2x16, PACK_16)],
        b"packUnorm4x8" => [pack(F32, 4, U32, Op::PackUnorm4x8, PACK_8)],
        b"packSnorm4x8" => [pack(F32, 4, U32, Op::PackSnorm4x8, PACK_8)],
        b"packDouble2x32" => [pack(U32, 2, F64, Op::PackDouble2x32, DOUBLE)],
        b"unpackUnorm2x16" => [unpack(U32, F32, 2, Op::UnpackUnorm2x16, PACK_UNORM_16)],
        b"unpackSnorm2x16" => [unpack(U32, F32, 2, Op::UnpackSnorm2x16, PACK_16)],
        b"unpackHalf2x16" => [unpack(U32, F32, 2, Op::UnpackHalf2x16, PACK_16).giving(Medium)],
        b"unpackUnorm4x8" => [unpack(U32, F32, 4, Op::UnpackUnorm4x8, PACK_8).giving(Medium)],
        b"unpackSnorm4x8" => [unpack(U32, F32, 4, Op::UnpackSnorm4x8, PACK_8).giving(Medium)],
        b"unpackDouble2x32" => [unpack(F64, U32, 2, Op::UnpackDouble2x32, DOUBLE)],
        b"packFloat2x16" => [join(F16, U32, HALF)],
        b"packInt2x16" => [join(I16, I32, SHORT)],
        b"packUint2x16" => [join(U16, U32, SHORT)],
        b"packInt4x16" => [join(I16, I64, SHORT)],
        b"packUint4x16" => [join(U16, U64, SHORT)],
        b"packInt2x32" => [join(I32, I64, LONG)],
        b"packUint2x32" => [join(U32, U64, LONG)],
        b"unpackFloat2x16" => [split(U32, F16, HALF)],
        b"unpackInt2x16" => [split(I32, I16, SHORT)],
        b"unpackUint2x16" => [split(U32, U16, SHORT)],
        b"unpackInt4x16" => [split(I64, I16, SHORT)],
        b"unpackUint4x16" => [split(U64, U16, SHORT)],
        b"unpackInt2x32" => [split(I64, I32, LONG)],
        b"unpackUint2x32" => [split(U64, U32, LONG)],
        b"pack16" => [join(I8, I16, SIZED), join(U8, U16, SIZED)],
        b"pack32" => [join(I8, I32, SIZED), join(U8, U32, SIZED), join(I16, I32, SIZED), join(U16, U32, SIZED)],
        b"pack64" => [join(I16, I64, SIZED), join(U16, U64, SIZED), join(I32, I64, SIZED), join(U32, U64, SIZED)],
        b"unpack8" => [split(I16, I8, BYTE), split(U16, U8, BYTE), split(I32, I8, BYTE), split(U32, U8, BYTE)],
        b"unpack16" => [split(I32, I16, SIZED), split(U32, U16, SIZED), split(I64, I16, SIZED), split(U64, U16, SIZED)],
        b"unpack32" => [split(I64, I32, SIZED), split(U64, U32, SIZED)],

        b"length" => [Row::new(FLOATS, C, &[T], Plain(Op::Length))],
        b"distance" => [Row::new(FLOATS, C, &[T, T], Plain(Op::Distance))],
        b"dot" => [Row::new(FLOATS, C, &[T, T], Action::Dot)],
        b"cross" => [same(FLOATS, 2, Op::Cross).on(ThreeComponents)],
        b"normalize" => [same(FLOATS, 1, Op::Normalize)],
        b"faceforward" => [same(FLOATS, 3, Op::FaceForward)],
        b"reflect" => [same(FLOATS, 2, Op::Reflect)],
        b"refract" => [Row::new(FLOATS, T, &[T, T, C], Plain(Op::Refract))],

        b"matrixCompMult" => [Row::new(FLOATS, T, &[T, T], Action::MultiplyColumns).on(Matrix)],
        b"outerProduct" => [Row::new(FLOATS, Outer, &[T, AnyVector], Plain(Op::OuterProduct)).on(Vector).when(FROM_120)],
        b"transpose" => [Row::new(FLOATS, Transposed, &[T], Plain(Op::Transpose)).on(Matrix).when(FROM_120)],
        b"determinant" => [Row::new(FLOATS, C, &[T], Plain(Op::Determinant)).on(Square).when(Gate::new(300, 150, &[]))],
        b"inverse" => [same(FLOATS, 1, Op::MatrixInverse).on(Square).when(Gate::new(300, 140, &[]))],

        b"lessThan" => [relation(NUMBERS, by_type(Op::FOrdLessThan, Op::SLessThan, Op::ULessThan))],
        b"lessThanEqual" => [relation(NUMBERS, by_type(Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual))],
        b"greaterThan" => [relation(NUMBERS, by_type(Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan))],
        b"greaterThanEqual" => [
            relation(NUMBERS, by_type(Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual)),
        ],
        b"equal" => [equality(Op::FOrdEqual, Op::IEqual, Op::LogicalEqual)],
        b"notEqual" => [equality(Op::FUnordNotEqual, Op::INotEqual, Op::LogicalNotEqual)],
        b"any" => [Row::new(one(Bool), BOOL, &[T], Plain(Op::Any)).on(Vector)],
        b"all" => [Row::new(one(Bool), BOOL, &[T], Plain(Op::All)).on(Vector)],
        b"not" => [same(one(Bool), 1, Op::LogicalNot).on(Vector)],

        b"uaddCarry" => [carrying(Op::IAdd, Op::AddCarry)],
        b"usubBorrow" => [carrying(Op::ISub, Op::SubBorrow)],
        b"umulExtended" => [extended(U32, Op::UMulHigh)],
        b"imulExtended" => [extended(I32, Op::SMulHigh)],
        b"bitfieldExtract" => [
            Row::new(one(I32), T, &[T, INT, INT], Plain(Op::BitFieldSExtract)).when(SHADER5).giving(HighestOf(1)),
            Row::new(one(U32), T, &[T, INT, INT], Plain(Op::BitFieldUExtract)).when(SHADER5).giving(HighestOf(1)),
        ],
        b"bitfieldInsert" => [
            Row::new(WORDS, T, &[T, T, INT, INT], Plain(Op::BitFieldInsert)).when(SHADER5).giving(HighestOf(2)),
        ],
        b"bitfieldReverse" => [same(WORDS, 1, Op::BitReverse).when(SHADER5).giving(High)],
        b"bitCount" => [counting(by_type(Op::BitCount, Op::BitCount, Op::BitCount))],
        b"findLSB" => [counting(by_type(Op::FindILsb, Op::FindILsb, Op::FindILsb))],
        b"findMSB" => [counting(by_type(Op::FindSMsb, Op::FindSMsb, Op::FindUMsb))],

        b"dFdx" => [derivative(Op::DPdx, DERIVATIVES)],
        b"dFdy" => [derivative(Op::DPdy, DERIVATIVES)],
        b"fwidth" => [derivative(Op::Fwidth, DERIVATIVES)],
        b"dFdxFine" => [derivative(Op::DPdxFine, FINE)],
        b"dFdyFine" => [derivative(Op::DPdyFine, FINE)],
        b"fwidthFine" => [derivative(Op::FwidthFine, FINE)],
        b"dFdxCoarse" => [derivative(Op::DPdxCoarse, FINE)],
        b"dFdyCoarse" => [derivative(Op::DPdyCoarse, FINE)],
        b"fwidthCoarse" => [derivative(Op::FwidthCoarse, FINE)],
        b"interpolateAtCentroid" => [interpolation(&[T], Op::InterpolateAtCentroid)],
        b"interpolateAtSample" => [interpolation(&[T, INT], Op::InterpolateAtSample)],
        b"interpolateAtOffset" => [interpolation(&[T, vector(F32, 2)], Op::InterpolateAtOffset)],
        b"helperInvocationEXT" => [
            fixed(BOOL, &[], Plain(Op::IsHelperInvocation)).when(with(ExtDemoteToHelperInvocation)).within(Only(Fragment)),
        ],
        b"beginInvocationInterlockARB" => [command(Op::BeginInterlock, with(ArbFragmentShaderInterlock)).within(Only(Fragment))],
        b"endInvocationInterlockARB" => [command(Op::EndInterlock, with(ArbFragmentShaderInterlock)).within(Only(Fragment))],
        b"sparseTexelsResidentARB" => [fixed(BOOL, &[INT], Plain(Op::TexelsResident)).when(with(ArbSparseTexture2))],
        b"rgb_2_yuv" => [fixed(vector(F32, 3), &[vector(F32, 3), YuvStandard], Action::ToYuv).when(with(ExtYuvTarget))],
        b"yuv_2_rgb" => [fixed(vector(F32, 3), &[vector(F32, 3), YuvStandard], Action::FromYuv).when(with(ExtYuvTarget))],

        b"noise1" => [noise(1)],
        b"noise2" => [noise(2)],
        b"noise3" => [noise(3)],
        b"noise4" => [noise(4)],

        b"EmitVertex" => [command(Op::EmitVertex, Gate::ALWAYS).within(Only(Geometry))],
        b"EndPrimitive" => [command(Op::EndPrimitive, Gate::ALWAYS).within(Only(Geometry))],
        b"EmitStreamVertex" => [
            fixed(VOID, &[INT], Plain(Op::EmitStreamVertex)).passing(0, Constant).when(STREAMS).within(Only(Geometry)),
        ],
        b"EndStreamPrimitive" => [
            fixed(VOID, &[INT], Plain(Op::EndStreamPrimitive)).passing(0, Constant).when(STREAMS).within(Only(Geometry)),
        ],

        b"barrier" => [fixed(VOID, &[], Action::Barrier(Scope::Workgroup, Semantics::WORKGROUP)).within(Groups)],
        b"controlBarrier" => [scoped(4, Op::ControlBarrier)],
        b"memoryBarrier" => [fence(Scope::Device, ALL_MEMORY, MEMORY_BARRIER), scoped(3, Op::MemoryBarrier)],
        // Counters are buffers wherever they are not a space of their own.
        b"memoryBarrierAtomicCounter" => [fence(Scope::Device, Semantics::ATOMIC_COUNTER.union(Semantics::BUFFER), COMPUTE)],
        b"memoryBarrierBuffer" => [fence(Scope::Device, Semantics::BUFFER, COMPUTE)],
        b"memoryBarrierImage" => [fence(Scope::Device, Semantics::IMAGE, COMPUTE)],
        b"memoryBarrierShared" => [fence(Scope::Device, Semantics::WORKGROUP, COMPUTE).within(Only(Compute))],
        b"groupMemoryBarrier" => [fence(Scope::Workgroup, ALL_MEMORY, COMPUTE).within(Only(Compute))],

        b"clockARB" => [clock(vector(U64, 1), Scope::Subgroup, ArbShaderClock)],
        b"clock2x32ARB" => [clock(vector(U32, 2), Scope::Subgroup, ArbShaderClock)],
        b"clockRealtimeEXT" => [clock(vector(U64, 1), Scope::Device, ExtShaderRealtimeClock)],
        b"clockRealtime2x32EXT" => [clock(vector(U32, 2), Scope::Device, ExtShaderRealtimeClock)],

        b"anyInvocation" => [vote(Op::SubgroupAny, VOTE)],
        b"allInvocations" => [vote(Op::SubgroupAll, VOTE)],
        b"allInvocationsEqual" => [vote(Op::SubgroupAllEqual, VOTE)],
        b"anyInvocationARB" => [vote(Op::SubgroupAny, with(ArbShaderGroupVote))],
        b"allInvocationsARB" => [vote(Op::SubgroupAll, with(ArbShaderGroupVote))],
        b"allInvocationsEqualARB" => [vote(Op::SubgroupAllEqual, with(ArbShaderGroupVote))],
        b"ballotARB" => [fixed(vector(U64, 1), &[BOOL], Action::LongBallot).when(with(ArbShaderBallot))],
        b"readInvocationARB" => [lane(&[T, UINT], Action::Broadcast, ArbShaderBallot)],
        b"readFirstInvocationARB" => [lane(&[T], Plain(Op::SubgroupBroadcastFirst), ArbShaderBallot)],
        ; subgroup(name.strip_prefix(b"subgroup")?)
    }
}

#[rustfmt::skip]
fn subgroup(name: &[u8]) -> Option<&'static [Row]> {
    const BASIC: Gate = with(KhrShaderSubgroupBasic);
    table! { name;
        b"Barrier" => [fixed(VOID, &[], Action::Barrier(Scope::Subgroup, ALL_MEMORY)).when(BASIC)],
        b"MemoryBarrier" => [fence(Scope::Subgroup, ALL_MEMORY, BASIC)],
        b"MemoryBarrierBuffer" => [fence(Scope::Subgroup, Semantics::BUFFER, BASIC)],
        b"MemoryBarrierImage" => [fence(Scope::Subgroup, Semantics::IMAGE, BASIC)],
        b"MemoryBarrierShared" => [fence(Scope::Subgroup, Semantics::WORKGROUP, BASIC).within(Only(Compute))],
        b"Elect" => [fixed(BOOL, &[], Plain(Op::SubgroupElect)).when(BASIC)],
        b"All" => [vote(Op::SubgroupAll, with(KhrShaderSubgroupVote))],
        b"Any" => [vote(Op::SubgroupAny, with(KhrShaderSubgroupVote))],
        b"AllEqual" => [Row::new(ANY, BOOL, &[T], Plain(Op::SubgroupAllEqual)).when(with(KhrShaderSubgroupVote))],
        b"Broadcast" => [lane(&[T, UINT], Action::Broadcast, KhrShaderSubgroupBallot)],
        b"BroadcastFirst" => [lane(&[T], Plain(Op::SubgroupBroadcastFirst), KhrShaderSubgroupBallot)],
        b"Ballot" => [ballot(MASK, &[BOOL], Plain(Op::SubgroupBallot))],
        b"InverseBallot" => [ballot(BOOL, &[MASK], Plain(Op::SubgroupInverseBallot))],
        b"BallotBitExtract" => [ballot(BOOL, &[MASK, UINT], Plain(Op::SubgroupBallotBitExtract))],
        b"BallotBitCount" => [bit_count(Reduce)],
        b"BallotInclusiveBitCount" => [bit_count(InclusiveScan)],
        b"BallotExclusiveBitCount" => [bit_count(ExclusiveScan)],
        b"BallotFindLSB" => [ballot(UINT, &[MASK], Plain(Op::SubgroupBallotFindLsb))],
        b"BallotFindMSB" => [ballot(UINT, &[MASK], Plain(Op::SubgroupBallotFindMsb))],
        b"Shuffle" => [lane(&[T, UINT], Plain(Op::SubgroupShuffle), KhrShaderSubgroupShuffle)],
        b"ShuffleXor" => [lane(&[T, UINT], Plain(Op::SubgroupShuffleXor), KhrShaderSubgroupShuffle)],
        b"ShuffleUp" => [lane(&[T, UINT], Plain(Op::SubgroupShuffleUp), KhrShaderSubgroupShuffleRelative)],
        b"ShuffleDown" => [lane(&[T, UINT], Plain(Op::SubgroupShuffleDown), KhrShaderSubgroupShuffleRelative)],
        b"Rotate" => [lane(&[T, UINT], Plain(Op::SubgroupRotate), KhrShaderSubgroupRotate)],
        b"ClusteredRotate" => [lane(&[T, UINT, UINT], Plain(Op::SubgroupRotate), KhrShaderSubgroupRotate).passing(2, Constant)],
        b"QuadBroadcast" => [lane(&[T, UINT], Plain(Op::QuadBroadcast), KhrShaderSubgroupQuad)],
        b"QuadSwapHorizontal" => [lane(&[T], Action::QuadSwap(0), KhrShaderSubgroupQuad)],
        b"QuadSwapVertical" => [lane(&[T], Action::QuadSwap(1), KhrShaderSubgroupQuad)],
        b"QuadSwapDiagonal" => [lane(&[T], Action::QuadSwap(2), KhrShaderSubgroupQuad)],
        b"QuadAll" => [vote(Op::QuadAll, with(ExtShaderQuadControl))],
        b"QuadAny" => [vote(Op::QuadAny, with(ExtShaderQuadControl))],
        ; {
            let prefixes = ["", "Inclusive", "Exclusive", "Clustered"];
            let pick = |(index, prefix): (usize, &str)| operator(name.strip_prefix(prefix.as_bytes())?)?.get(index..=index);
            prefixes.into_iter().enumerate().find_map(pick)
        }
    }
}

#[rustfmt::skip]
fn operator(name: &[u8]) -> Option<&'static [Row]> {
    table! { name;
        b"Add" => reductions(NUMBERS, by_type(Op::SubgroupFAdd, Op::SubgroupIAdd, Op::SubgroupIAdd)),
        b"Mul" => reductions(NUMBERS, by_type(Op::SubgroupFMul, Op::SubgroupIMul, Op::SubgroupIMul)),
        b"Min" => reductions(NUMBERS, by_type(Op::SubgroupFMin, Op::SubgroupSMin, Op::SubgroupUMin)),
        b"Max" => reductions(NUMBERS, by_type(Op::SubgroupFMax, Op::SubgroupSMax, Op::SubgroupUMax)),
        b"And" => bitwise(Op::SubgroupBitwiseAnd, Op::SubgroupLogicalAnd),
        b"Or" => bitwise(Op::SubgroupBitwiseOr, Op::SubgroupLogicalOr),
        b"Xor" => bitwise(Op::SubgroupBitwiseXor, Op::SubgroupLogicalXor),
        ; None
    }
}
