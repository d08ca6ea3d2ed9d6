//! Keeps full precision where the module asks for it.
//!
//! In GLSL ES an operation is as precise as its most precise operand, and in the IR it has a precision of its own. So
//! where a full-precision operation has only lesser operands, one of them is first copied to a `highp` variable.

use crate::Result;
use crate::ir::{
    BuiltIn, Edit, Effect, Flags, Global, Immediate, Module, Op, OpSet, Qualifiers, Scalar, Table, Type, Typing, Value,
    Values,
};

/// The functions whose results GLSL ES declares `lowp` or `mediump`.
const COARSE: OpSet = OpSet::range(Op::FindILsb, Op::FindUMsb).union(OpSet::of(&[
    Op::BitCount,
    Op::UnpackHalf2x16,
    Op::UnpackSnorm4x8,
    Op::UnpackUnorm4x8,
]));

const LESSER_MEMBER: Qualifiers = Qualifiers::MEDIUM_PRECISION.union(Qualifiers::LOW_PRECISION);

fn has_precision(ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool)
}

/// Marks the built-ins that GLSL ES declares `lowp` or `mediump`. Version 1.00 has more of them.
fn mark_built_ins(module: &mut Module, is_legacy: bool) {
    let is_coarse = |global: &&Global| match global.decorations.built_in {
        Some(BuiltIn::PointCoord | BuiltIn::SamplePosition | BuiltIn::SampleId) => true,
        Some(BuiltIn::FragCoord | BuiltIn::PointSize) => is_legacy,
        _ => false,
    };
    let coarse: Values = module.globals().filter(is_coarse).map(|global| global.value).collect();
    coarse.into_iter().for_each(|variable| module.add_flags(variable, Flags::MEDIUM_PRECISION));
}

pub(super) fn keep_high_precision(module: &mut Module, is_legacy: bool) -> Result<()> {
    mark_built_ins(module, is_legacy);
    if !module.features().flags.intersects(Flags::PRECISION) && !module.uses_any(&COARSE) {
        return Ok(());
    }
    let mut is_lesser = Table::<Value, bool>::with_length(module.value_count());
    module.rewrite(|b, value| {
        let (instruction, operands) = (b[value], b.operands(value));
        let lesser = |operand: Value| is_lesser[operand] || b[operand].flags.intersects(Flags::PRECISION);
        let is_lesser_member = |ty: Type, index: Option<u32>| {
            let member = index.and_then(|index| b.types.members(ty).get(index as usize));
            member.is_some_and(|member| member.decorations.qualifiers.intersects(LESSER_MEMBER))
        };
        let inherits = match instruction.op {
            Op::Access => {
                let (mut ty, mut inherits) = (b.pointee(operands[0]), lesser(operands[0]));
                for &index in &operands[1..] {
                    inherits |= is_lesser_member(ty, b.as_index(index));
                    ty = b.indexed(ty, index).unwrap_or(Type::VOID);
                }
                inherits
            }
            Op::Extract => lesser(operands[0]) || is_lesser_member(b.type_of(operands[0]), Some(instruction.index())),
            Op::Call => matches!(instruction.immediate, Immediate::Function(callee) if b[callee].flags.intersects(Flags::PRECISION)),
            op if COARSE.contains(op) => true,
            // These compute nothing, and a texel is as precise as its sampler.
            Op::Load | Op::Shuffle | Op::ExtractDynamic | Op::CopyLogical => lesser(operands[0]),
            op if (Op::Intrinsic..=Op::WritingIntrinsic).contains(&op) => operands.first().is_some_and(|&first| lesser(first)),
            Op::Construct | Op::Select => operands.iter().any(|&operand| lesser(operand)),
            op if !matches!(op.effect(), Effect::Pure | Effect::Convergent) || instruction.flags.intersects(Flags::PRECISION) => false,
            _ if !has_precision(instruction.ty) => false,
            op => {
                let counted = if matches!(op.typing(), Typing::Shift(_)) { &operands[..1] } else { operands };
                let mut counted = counted.iter().filter(|&&it| has_precision(b.type_of(it)) && !b[it].op.is_constant());
                if let Some(&first) = counted.clone().next().filter(|_| counted.all(|&operand| lesser(operand))) {
                    let index = operands.iter().position(|&operand| operand == first).unwrap_or(0);
                    let copy = b.local_with(first);
                    b.operands_mut(value)[index] = b.load(copy);
                }
                false
            }
        };
        is_lesser[value] = inherits;
        Ok(Edit::Keep)
    })
}
