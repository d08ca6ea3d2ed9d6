//! Turns subgroup operations into WGSL's functions, which take no Booleans, and scan only sums and products.

use super::{Lowering, inexpressible, other};
use crate::back::wgsl::Extensions;
use crate::ir::{Edit, GroupOperation, Module, Op, Stage, Value};
use crate::passes::subgroups::{SUBGROUP_OPS, exchange, expand_subgroups, group_of};
use crate::{Feature, Result};

impl Lowering<'_> {
    pub(super) fn subgroups(&mut self, module: &mut Module) -> Result<()> {
        expand_subgroups(module, |module, value| function(module, value).is_some())?;
        module.rewrite_ops(&SUBGROUP_OPS, |b, value| {
            if self.stage == Stage::Vertex {
                return other("subgroup operations in vertex shaders");
            }
            self.interface.extensions |= Extensions::SUBGROUPS;
            let op = b[value].op;
            let name = function(b, value).ok_or_else(|| inexpressible(Feature::Operation(op)))?;
            let (first, lane) = (b.operands(value)[0], b.operands(value).get(1).copied());
            Ok(Edit::Replace(match op {
                Op::SubgroupAll | Op::SubgroupAny | Op::SubgroupBallot => {
                    b.intrinsic(Op::ConvergentIntrinsic, name, b.type_of(value), &[first])
                }
                _ => exchange(b, name, first, lane.filter(|_| op != Op::QuadSwap)),
            }))
        })
    }
}

fn function(module: &Module, value: Value) -> Option<&'static str> {
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    let lane = module.operands(value).get(1).and_then(|&lane| module.as_index(lane));
    Some(match (module[value].op, group_of(module, value)) {
        (Op::SubgroupAll, _) => "subgroupAll",
        (Op::SubgroupAny, _) => "subgroupAny",
        (Op::SubgroupBallot, _) => "subgroupBallot",
        (Op::SubgroupBroadcastFirst, _) => "subgroupBroadcastFirst",
        (Op::SubgroupBroadcast, _) if lane? < 128 => "subgroupBroadcast",
        (Op::SubgroupShuffle, _) => "subgroupShuffle",
        (Op::SubgroupShuffleXor, _) => "subgroupShuffleXor",
        (Op::SubgroupShuffleUp, _) => "subgroupShuffleUp",
        (Op::SubgroupShuffleDown, _) => "subgroupShuffleDown",
        (Op::QuadBroadcast, _) if lane? < 4 => "quadBroadcast",
        (Op::QuadSwap, _) => ["quadSwapX", "quadSwapY", "quadSwapDiagonal"][lane.unwrap_or(0).min(2) as usize],
        (Op::SubgroupIAdd | Op::SubgroupFAdd, Reduce) => "subgroupAdd",
        (Op::SubgroupIAdd | Op::SubgroupFAdd, InclusiveScan) => "subgroupInclusiveAdd",
        (Op::SubgroupIAdd | Op::SubgroupFAdd, ExclusiveScan) => "subgroupExclusiveAdd",
        (Op::SubgroupIMul | Op::SubgroupFMul, Reduce) => "subgroupMul",
        (Op::SubgroupIMul | Op::SubgroupFMul, InclusiveScan) => "subgroupInclusiveMul",
        (Op::SubgroupIMul | Op::SubgroupFMul, ExclusiveScan) => "subgroupExclusiveMul",
        (Op::SubgroupSMin | Op::SubgroupUMin | Op::SubgroupFMin, Reduce) => "subgroupMin",
        (Op::SubgroupSMax | Op::SubgroupUMax | Op::SubgroupFMax, Reduce) => "subgroupMax",
        (Op::SubgroupBitwiseAnd | Op::SubgroupLogicalAnd, Reduce) => "subgroupAnd",
        (Op::SubgroupBitwiseOr | Op::SubgroupLogicalOr, Reduce) => "subgroupOr",
        (Op::SubgroupBitwiseXor | Op::SubgroupLogicalXor, Reduce) => "subgroupXor",
        _ => return None,
    })
}
