//! Turns subgroup operations into Metal's SIMD-group and quad-group functions, which take neither `bool` nor `long`.

use super::library::object;
use super::{Lowering, Since, other};
use crate::back::msl::Version;
use crate::ir::{Builder, Edit, GroupOperation, Module, Op, Scalar, Stage, Type, Value};
use crate::passes::subgroups::{SUBGROUP_OPS, exchange, expand_subgroups, group_of};
use crate::{Feature, Result};

const SHUFFLES: Since = [Version::V2_0, Version::V2_2];
const VOTES: Since = [Version::V2_1, Version::V2_2];
const REDUCTIONS: Since = [Version::V2_1, Version::V2_3];

/// The function for an operation, and the versions that have it.
fn function(module: &Module, value: Value) -> Option<(&'static str, Since)> {
    use {GroupOperation::*, Op::*};
    // Metal's relative shuffles take one distance for the whole SIMD-group, and its `xor` takes only integers.
    let is_uniform = || module[module.operands(value)[1]].op.is_constant();
    let reduction = match (module[value].op, group_of(module, value)) {
        (SubgroupElect, _) => return Some(("simd_is_first", VOTES)),
        (SubgroupAll, _) => return Some(("simd_all", VOTES)),
        (SubgroupAny, _) => return Some(("simd_any", VOTES)),
        // A ballot is a `ulong`.
        (SubgroupBallot, _) => return Some(("simd_ballot", [Version::V2_2; 2])),
        (SubgroupBroadcastFirst, _) => return Some(("simd_broadcast_first", VOTES)),
        (SubgroupBroadcast, _) => return Some(("simd_broadcast", SHUFFLES)),
        (SubgroupShuffle, _) => return Some(("simd_shuffle", SHUFFLES)),
        (SubgroupShuffleXor, _) if is_uniform() && !module.type_of(value).is_float() => {
            return Some(("simd_shuffle_xor", SHUFFLES));
        }
        (SubgroupShuffleUp, _) if is_uniform() => return Some(("simd_shuffle_up", SHUFFLES)),
        (SubgroupShuffleDown, _) if is_uniform() => return Some(("simd_shuffle_down", SHUFFLES)),
        (QuadBroadcast, _) => return Some(("quad_broadcast", [Version::V2_1, Version::V2_0])),
        (QuadSwap, _) => return Some(("quad_shuffle_xor", [Version::V2_1, Version::V2_0])),
        (QuadAll, _) => "quad_all",
        (QuadAny, _) => "quad_any",
        _ if module.type_of(value).bits() == 64 => return None,
        (SubgroupIAdd | SubgroupFAdd, Reduce) => "simd_sum",
        (SubgroupIAdd | SubgroupFAdd, InclusiveScan) => "simd_prefix_inclusive_sum",
        (SubgroupIAdd | SubgroupFAdd, ExclusiveScan) => "simd_prefix_exclusive_sum",
        (SubgroupIMul | SubgroupFMul, Reduce) => "simd_product",
        (SubgroupIMul | SubgroupFMul, InclusiveScan) => "simd_prefix_inclusive_product",
        (SubgroupIMul | SubgroupFMul, ExclusiveScan) => "simd_prefix_exclusive_product",
        (SubgroupSMin | SubgroupUMin | SubgroupFMin, Reduce) => "simd_min",
        (SubgroupSMax | SubgroupUMax | SubgroupFMax, Reduce) => "simd_max",
        (SubgroupBitwiseAnd | SubgroupLogicalAnd, Reduce) => "simd_and",
        (SubgroupBitwiseOr | SubgroupLogicalOr, Reduce) => "simd_or",
        (SubgroupBitwiseXor | SubgroupLogicalXor, Reduce) => "simd_xor",
        _ => return None,
    };
    Some((reduction, REDUCTIONS))
}

impl Lowering<'_> {
    pub(super) fn subgroups(&mut self, module: &mut Module) -> Result<()> {
        expand_subgroups(module, |module, value| function(module, value).is_some())?;
        module.rewrite_ops(&SUBGROUP_OPS, |b, value| {
            let Some((name, since)) = function(b, value) else { return Ok(Edit::Keep) };
            if self.stage == Stage::Vertex {
                return other("subgroup operations in vertex shaders");
            }
            let (op, ty) = (b[value].op, b.type_of(value));
            self.require(since, Feature::Operation(op))?;
            let [data, lane] = [0, 1].map(|index| b.operands(value).get(index).copied());
            Ok(Edit::Replace(match (op, data) {
                (Op::SubgroupBallot, Some(predicate)) => ballot(b, predicate),
                (Op::SubgroupAll | Op::SubgroupAny | Op::QuadAll | Op::QuadAny, _) | (_, None) => {
                    b.intrinsic(Op::ConvergentIntrinsic, name, ty, data.as_slice())
                }
                (_, Some(data)) => {
                    // The three directions of a swap are the masks 1 to 3.
                    let lane = lane.map(|lane| match b.as_index(lane).filter(|_| op == Op::QuadSwap) {
                        Some(direction) => b.constant_bits(Type::of(Scalar::U16), u64::from(direction) + 1),
                        None => b.convert(lane, Scalar::U16),
                    });
                    if ty.bits() == 64 { exchange_words(b, name, data, lane) } else { exchange(b, name, data, lane) }
                }
            }))
        })
    }
}

fn ballot(b: &mut Builder, predicate: Value) -> Value {
    // The vote is converted in the same expression, since it has no type here that a name could be declared with.
    let vote = object(b, "simd_ballot", &[predicate]);
    let bits = b.intrinsic(Op::ConvergentIntrinsic, "static_cast<simd_vote::vote_t>", Type::of(Scalar::U64), &[vote]);
    let words = b.bitcast(bits, Type::vector(Scalar::U32, 2));
    b.resize(words, 4)
}

fn exchange_words(b: &mut Builder, name: &str, data: Value, lane: Option<Value>) -> Value {
    let ty = b.type_of(data);
    b.construct_with(ty, |b, index| {
        let component = b.extract(data, index);
        let words = b.bitcast(component, Type::vector(Scalar::U32, 2));
        let words = exchange(b, name, words, lane);
        b.bitcast(words, ty.component())
    })
}
