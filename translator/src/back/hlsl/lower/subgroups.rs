//! Turns subgroup operations into wave intrinsics, which scan only sums and products, and only exclusively.

use super::Lowered;
use crate::ir::{Builder, Edit, GroupOperation, Module, Op, Scalar, Value};
use crate::passes::subgroups::{SUBGROUP_OPS, exchange, expand_subgroups, group_of};
use crate::{Feature, Result};

impl Lowered<'_> {
    pub(super) fn subgroups(&self, module: &mut Module) -> Result<()> {
        // glslang makes the prefix functions inclusive.
        let is_wrong =
            |module: &Module, value| self.options.for_glslang() && group_of(module, value) != GroupOperation::Reduce;
        expand_subgroups(module, |module, value| function(module, value).is_some() && !is_wrong(module, value))?;
        module.rewrite_ops(&SUBGROUP_OPS, |b, value| {
            let op = b[value].op;
            self.model
                .require(if matches!(op, Op::QuadAll | Op::QuadAny) { 67 } else { 60 }, Feature::Operation(op))?;
            let name = function(b, value).ok_or_else(|| self.model.lacks(Feature::Operation(op)))?;
            Ok(Edit::Replace(call(b, value, name)))
        })
    }
}

fn call(b: &mut Builder, value: Value, name: &str) -> Value {
    let (op, ty) = (b[value].op, b.type_of(value));
    let (first, lane) = match *b.operands(value) {
        [] => return b.intrinsic(Op::ConvergentIntrinsic, name, ty, &[]),
        [first, ref rest @ ..] => (first, rest.first().copied().filter(|_| op != Op::QuadSwap)),
    };
    let combine = match op {
        Op::SubgroupAll | Op::SubgroupAny | Op::SubgroupBallot | Op::QuadAll | Op::QuadAny => {
            return b.intrinsic(Op::ConvergentIntrinsic, name, ty, &[first]);
        }
        // These take only unsigned integers.
        Op::SubgroupBitwiseAnd | Op::SubgroupBitwiseOr | Op::SubgroupBitwiseXor => {
            let bits = b.bitcast(first, ty.unsigned());
            let result = exchange(b, name, bits, None);
            return b.convert(result, ty.scalar().unwrap_or(Scalar::U32));
        }
        _ if group_of(b, value) != GroupOperation::InclusiveScan => return exchange(b, name, first, lane),
        Op::SubgroupIAdd => Op::IAdd,
        Op::SubgroupFAdd => Op::FAdd,
        Op::SubgroupIMul => Op::IMul,
        _ => Op::FMul,
    };
    let before = exchange(b, name, first, None);
    b.apply(combine, &[before, first])
}

fn function(module: &Module, value: Value) -> Option<&'static str> {
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    let lane = module.operands(value).get(1).and_then(|&lane| module.as_index(lane));
    Some(match (module[value].op, group_of(module, value)) {
        (Op::SubgroupElect, _) => "WaveIsFirstLane",
        (Op::SubgroupAll, _) => "WaveActiveAllTrue",
        (Op::SubgroupAny, _) => "WaveActiveAnyTrue",
        (Op::SubgroupBallot, _) => "WaveActiveBallot",
        (Op::SubgroupBroadcastFirst, _) => "WaveReadLaneFirst",
        (Op::SubgroupBroadcast | Op::SubgroupShuffle, _) => "WaveReadLaneAt",
        (Op::QuadBroadcast, _) if lane? < 4 => "QuadReadLaneAt",
        (Op::QuadSwap, _) => {
            ["QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"][lane.unwrap_or(0).min(2) as usize]
        }
        (Op::QuadAll, _) => "QuadAll",
        (Op::QuadAny, _) => "QuadAny",
        (Op::SubgroupIAdd | Op::SubgroupFAdd, Reduce) => "WaveActiveSum",
        (Op::SubgroupIAdd | Op::SubgroupFAdd, InclusiveScan | ExclusiveScan) => "WavePrefixSum",
        (Op::SubgroupIMul | Op::SubgroupFMul, Reduce) => "WaveActiveProduct",
        (Op::SubgroupIMul | Op::SubgroupFMul, InclusiveScan | ExclusiveScan) => "WavePrefixProduct",
        (Op::SubgroupSMin | Op::SubgroupUMin | Op::SubgroupFMin, Reduce) => "WaveActiveMin",
        (Op::SubgroupSMax | Op::SubgroupUMax | Op::SubgroupFMax, Reduce) => "WaveActiveMax",
        (Op::SubgroupBitwiseAnd | Op::SubgroupLogicalAnd, Reduce) => "WaveActiveBitAnd",
        (Op::SubgroupBitwiseOr | Op::SubgroupLogicalOr, Reduce) => "WaveActiveBitOr",
        (Op::SubgroupBitwiseXor | Op::SubgroupLogicalXor, Reduce) => "WaveActiveBitXor",
        _ => return None,
    })
}
