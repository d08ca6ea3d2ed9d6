//! Turns subgroup operations into WGSL's functions.
//!
//! Those take no Booleans, and scan only sums and products. Other scans, and clustered reductions, are a loop that
//! shuffles in each invocation's value. What is asked of a ballot is arithmetic on its words.

use super::{Lowering, inexpressible, other};
use crate::back::wgsl::Extensions;
use crate::ir::{Builder, BuiltIn, Edit, GroupOperation, Immediate, Module, Op, OpSet, Scalar, Stage, Type, Value};
use crate::passes::built_ins::load_built_in;
use crate::{Feature, Result};

const SUBGROUP_OPS: OpSet = OpSet::range(Op::SubgroupElect, Op::QuadAny);
const BALLOT: Type = Type::vector(Scalar::U32, 4);

/// Whether a module may operate on subgroups or ask where it is in one.
pub fn uses_subgroups(module: &Module) -> bool {
    let is_of_subgroups = |built_in| (BuiltIn::SubgroupSize..=BuiltIn::SubgroupLtMask).contains(&built_in);
    module.uses_any(&SUBGROUP_OPS) || module.globals().any(|of| of.decorations.built_in.is_some_and(is_of_subgroups))
}

impl Lowering<'_> {
    pub(super) fn subgroups(&mut self, module: &mut Module) -> Result<()> {
        module.rewrite_ops(&SUBGROUP_OPS, |b, value| {
            if self.stage == Stage::Vertex {
                return other("subgroup operations in vertex shaders");
            }
            self.interface.extensions |= Extensions::SUBGROUPS;
            lower(b, value).map(Edit::Replace)
        })
    }
}

fn lower(b: &mut Builder, value: Value) -> Result<Value> {
    let (op, ty) = (b[value].op, b.type_of(value));
    let group = if let Immediate::Group(group) = b[value].immediate { group } else { GroupOperation::Reduce };
    let [first, second, third] = [0, 1, 2].map(|index| b.operands(value).get(index).copied());
    let Some(first) = first else {
        let own = invocation(b);
        let lowest = exchange(b, "subgroupBroadcastFirst", own, None);
        return Ok(b.apply(Op::IEqual, &[own, lowest]));
    };
    let is_constant_below = |limit| second.and_then(|lane| b.as_index(lane)).is_some_and(|lane| lane < limit);
    Ok(match (op, second) {
        (Op::SubgroupAll, _) => call(b, "subgroupAll", ty, first),
        (Op::SubgroupAny, _) => call(b, "subgroupAny", ty, first),
        (Op::SubgroupBallot, _) => call(b, "subgroupBallot", ty, first),
        (Op::SubgroupAllEqual, _) => all_equal(b, first),
        (Op::SubgroupBroadcastFirst, _) => exchange(b, "subgroupBroadcastFirst", first, None),
        (Op::SubgroupBroadcast, _) if is_constant_below(128) => exchange(b, "subgroupBroadcast", first, second),
        (Op::SubgroupBroadcast | Op::SubgroupShuffle, _) => exchange(b, "subgroupShuffle", first, second),
        (Op::SubgroupShuffleXor, _) => exchange(b, "subgroupShuffleXor", first, second),
        (Op::SubgroupShuffleUp, _) => exchange(b, "subgroupShuffleUp", first, second),
        (Op::SubgroupShuffleDown, _) => exchange(b, "subgroupShuffleDown", first, second),
        (Op::QuadBroadcast, _) if is_constant_below(4) => exchange(b, "quadBroadcast", first, second),
        (Op::QuadBroadcast, Some(lane)) => {
            let size = b.u32(4);
            shuffle_in_cluster(b, first, lane, size)
        }
        (Op::QuadSwap, Some(direction)) => {
            let names = ["quadSwapX", "quadSwapY", "quadSwapDiagonal"];
            exchange(b, names[b.as_index(direction).unwrap_or(0).min(2) as usize], first, None)
        }
        (Op::SubgroupRotate, Some(distance)) => {
            let (own, size) = (invocation(b), third.unwrap_or_else(|| size(b)));
            let lane = b.apply(Op::IAdd, &[own, distance]);
            shuffle_in_cluster(b, first, lane, size)
        }
        (Op::SubgroupInverseBallot | Op::SubgroupBallotBitExtract, _) => {
            let lane = second.unwrap_or_else(|| invocation(b));
            has_bit(b, first, lane)
        }
        (Op::SubgroupBallotBitCount | Op::SubgroupBallotFindLsb | Op::SubgroupBallotFindMsb, _) => {
            search_ballot(b, op, group, first)
        }
        (Op::QuadAll | Op::QuadAny, _) => return Err(inexpressible(Feature::Operation(op))),
        _ => reduce(b, op, group, first, second),
    })
}

fn invocation(b: &mut Builder) -> Value {
    load_built_in(b, BuiltIn::SubgroupLocalInvocationId, Type::U32)
}

fn size(b: &mut Builder) -> Value {
    load_built_in(b, BuiltIn::SubgroupSize, Type::U32)
}

fn call(b: &mut Builder, name: &str, ty: Type, operand: Value) -> Value {
    b.intrinsic(Op::ConvergentIntrinsic, name, ty, &[operand])
}

/// A function whose result has the type of `value`. Booleans travel as integers.
fn exchange(b: &mut Builder, name: &str, value: Value, lane: Option<Value>) -> Value {
    let scalar = b.type_of(value).scalar().unwrap_or(Scalar::U32);
    // A narrow integer travels as 32 bits too, so that converting back wraps a sum or a product.
    let carrier = match scalar {
        _ if scalar.is_float() || scalar.bits() == 64 => scalar,
        _ if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    };
    let number = b.convert(value, carrier);
    let operands = [number, lane.unwrap_or(number)];
    let result = b.intrinsic(Op::ConvergentIntrinsic, name, b.type_of(number), &operands[..=lane.iter().len()]);
    b.convert(result, scalar)
}

fn all_equal(b: &mut Builder, value: Value) -> Value {
    let ty = b.type_of(value);
    let equal = if ty.is_float() {
        Op::FOrdEqual
    } else if ty.is_integer() {
        Op::IEqual
    } else {
        Op::LogicalEqual
    };
    let lowest = exchange(b, "subgroupBroadcastFirst", value, None);
    let is_equal = b.apply(equal, &[value, lowest]);
    let is_equal = if ty.is_vector() { b.apply(Op::All, &[is_equal]) } else { is_equal };
    call(b, "subgroupAll", Type::BOOL, is_equal)
}

/// The value of the invocation at `lane`, modulo `size`, in this one's cluster. The size is a power of two.
fn shuffle_in_cluster(b: &mut Builder, value: Value, lane: Value, size: Value) -> Value {
    let (own, mask) = (invocation(b), b.apply_number(Op::ISub, size, 1.0));
    let difference = b.apply(Op::BitwiseXor, &[own, lane]);
    let difference = b.apply(Op::BitwiseAnd, &[difference, mask]);
    let lane = b.apply(Op::BitwiseXor, &[own, difference]);
    exchange(b, "subgroupShuffle", value, Some(lane))
}

fn has_bit(b: &mut Builder, ballot: Value, lane: Value) -> Value {
    let (index, bit) = (b.apply_number(Op::UDiv, lane, 32.0), b.apply_number(Op::UMod, lane, 32.0));
    let word = b.emit(Op::ExtractDynamic, Type::U32, &[ballot, index]);
    let word = b.apply(Op::ShiftRightLogical, &[word, bit]);
    let bit = b.apply_number(Op::BitwiseAnd, word, 1.0);
    b.convert(bit, Scalar::Bool)
}

/// The first bit's number in each word of a ballot.
fn word_starts(b: &mut Builder) -> Value {
    b.construct_with(BALLOT, |b, word| b.u32(32 * word))
}

/// The ballot of the invocations below `count`.
pub fn lanes_below(b: &mut Builder, count: Value) -> Value {
    let (counts, starts) = (b.splat(count, 4), word_starts(b));
    let counts = b.apply(Op::UMax, &[counts, starts]);
    let counts = b.apply(Op::ISub, &[counts, starts]);
    let full = b.constant_bits(BALLOT, u64::MAX);
    let above = b.apply(Op::ShiftLeft, &[full, counts]);
    let (partial, is_partial) = (b.apply(Op::Not, &[above]), b.apply_number(Op::ULessThan, counts, 32.0));
    b.select(is_partial, partial, full)
}

fn search_ballot(b: &mut Builder, op: Op, group: GroupOperation, ballot: Value) -> Value {
    let end = if group == GroupOperation::Reduce { size(b) } else { invocation(b) };
    let end = if group == GroupOperation::InclusiveScan { b.apply_number(Op::IAdd, end, 1.0) } else { end };
    let mask = lanes_below(b, end);
    let words = b.apply(Op::BitwiseAnd, &[ballot, mask]);
    let (find, combine) = match op {
        Op::SubgroupBallotBitCount => (Op::BitCount, Op::IAdd),
        Op::SubgroupBallotFindLsb => (Op::FindILsb, Op::UMin),
        _ => (Op::FindUMsb, Op::SMax),
    };
    let found = b.apply(find, &[words]);
    let mut found = b.bitcast(found, BALLOT);
    if find != Op::BitCount {
        // An empty word gives all ones, which this keeps, and which neither the minimum nor the maximum picks.
        let starts = word_starts(b);
        found = b.apply(Op::BitwiseOr, &[found, starts]);
    }
    let found = b.bitcast(found, if combine == Op::SMax { BALLOT.signed() } else { BALLOT });
    let parts = [0, 1, 2, 3].map(|word| b.extract(found, word));
    let result = parts[1..].iter().fold(parts[0], |result, &part| b.apply(combine, &[result, part]));
    b.bitcast(result, Type::U32)
}

fn reduce(b: &mut Builder, op: Op, group: GroupOperation, value: Value, cluster: Option<Value>) -> Value {
    let ty = b.type_of(value);
    let scalar = ty.scalar().unwrap_or(Scalar::U32);
    let (one, ones) = (scalar.encode(1.0), scalar.mask());
    let (name, combine, identity) = match op {
        Op::SubgroupIAdd => ("Add", Op::IAdd, 0),
        Op::SubgroupFAdd => ("Add", Op::FAdd, 0),
        Op::SubgroupIMul => ("Mul", Op::IMul, one),
        Op::SubgroupFMul => ("Mul", Op::FMul, one),
        Op::SubgroupSMin => ("Min", Op::SMin, ones >> 1),
        Op::SubgroupUMin => ("Min", Op::UMin, ones),
        Op::SubgroupFMin => ("Min", Op::FMin, scalar.encode(f64::INFINITY)),
        Op::SubgroupSMax => ("Max", Op::SMax, !(ones >> 1)),
        Op::SubgroupUMax => ("Max", Op::UMax, 0),
        Op::SubgroupFMax => ("Max", Op::FMax, scalar.encode(f64::NEG_INFINITY)),
        Op::SubgroupBitwiseAnd => ("And", Op::BitwiseAnd, ones),
        Op::SubgroupBitwiseOr => ("Or", Op::BitwiseOr, 0),
        Op::SubgroupBitwiseXor => ("Xor", Op::BitwiseXor, 0),
        Op::SubgroupLogicalAnd => ("And", Op::LogicalAnd, one),
        Op::SubgroupLogicalOr => ("Or", Op::LogicalOr, 0),
        _ => ("Xor", Op::LogicalNotEqual, 0),
    };
    let kind = match (group, name) {
        (GroupOperation::Reduce, _) => "",
        (GroupOperation::InclusiveScan, "Add" | "Mul") => "Inclusive",
        (GroupOperation::ExclusiveScan, "Add" | "Mul") => "Exclusive",
        _ => {
            let identity = b.constant_bits(ty, identity);
            return reduce_by_loop(b, group, value, cluster, combine, identity);
        }
    };
    exchange(b, &["subgroup", kind, name].concat(), value, None)
}

/// Every invocation runs every turn of the loop, so that each active one is there to be read.
fn reduce_by_loop(
    b: &mut Builder,
    group: GroupOperation,
    value: Value,
    cluster: Option<Value>,
    combine: Op,
    identity: Value,
) -> Value {
    let (own, size, truth) = (invocation(b), size(b), b.bool(true));
    let (active, total) = (call(b, "subgroupBallot", BALLOT, truth), b.local_with(identity));
    b.set_name(total, "total");
    b.count_up(size, |b, lane| {
        let counts = match cluster {
            Some(cluster) => {
                let difference = b.apply(Op::BitwiseXor, &[lane, own]);
                b.apply(Op::ULessThan, &[difference, cluster])
            }
            None if group == GroupOperation::InclusiveScan => b.apply(Op::ULessThanEqual, &[lane, own]),
            None => b.apply(Op::ULessThan, &[lane, own]),
        };
        let is_active = has_bit(b, active, lane);
        let counts = b.apply(Op::LogicalAnd, &[counts, is_active]);
        let (theirs, before) = (exchange(b, "subgroupShuffle", value, Some(lane)), b.load(total));
        let after = b.apply(combine, &[before, theirs]);
        let after = b.select(counts, after, before);
        b.store(total, after);
    });
    b.load(total)
}
