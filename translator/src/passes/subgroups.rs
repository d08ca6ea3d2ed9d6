//! Writes the subgroup operations that a language lacks with four that all have: a shuffle, a broadcast from the first
//! invocation, a ballot and a vote.
//!
//! A missing reduction or scan is a loop that shuffles in each invocation's value. What is asked of a ballot is
//! arithmetic on its words.

use super::built_ins::load_built_in;
use crate::Result;
use crate::ir::{Builder, BuiltIn, Edit, GroupOperation, Immediate, Module, Op, OpSet, Scalar, Type, Value};

/// The operations on subgroups and quads.
pub const SUBGROUP_OPS: OpSet = OpSet::range(Op::SubgroupElect, Op::QuadAny);
const BALLOT: Type = Type::vector(Scalar::U32, 4);

/// Whether a module may operate on subgroups or ask where it is in one.
pub fn uses_subgroups(module: &Module) -> bool {
    let is_of_subgroups = |built_in| (BuiltIn::SubgroupSize..=BuiltIn::SubgroupLtMask).contains(&built_in);
    module.uses_any(&SUBGROUP_OPS) || module.globals().any(|of| of.decorations.built_in.is_some_and(is_of_subgroups))
}

/// Expands each operation that `is_native` does not pick. The votes of a quad, which count helpers, always stay.
pub fn expand_subgroups(module: &mut Module, is_native: impl Fn(&Module, Value) -> bool) -> Result<()> {
    module.rewrite_ops(&SUBGROUP_OPS, |b, value| {
        Ok(if is_native(b, value) { Edit::Keep } else { Edit::Replace(expand(b, value)) })
    })
}

/// Which invocations contribute to a reduction or a scan.
pub fn group_of(module: &Module, value: Value) -> GroupOperation {
    if let Immediate::Group(group) = module[value].immediate { group } else { GroupOperation::Reduce }
}

fn expand(b: &mut Builder, value: Value) -> Value {
    let (op, group) = (b[value].op, group_of(b, value));
    let [first, second, third] = [0, 1, 2].map(|index| b.operands(value).get(index).copied());
    let Some(first) = first else {
        let own = invocation(b);
        let lowest = b.apply(Op::SubgroupBroadcastFirst, &[own]);
        return b.apply(Op::IEqual, &[own, lowest]);
    };
    let relative = |b: &mut Builder, op, distance| {
        let own = invocation(b);
        let lane = b.apply(op, &[own, distance]);
        b.apply(Op::SubgroupShuffle, &[first, lane])
    };
    match (op, second) {
        (Op::SubgroupAllEqual, _) => all_equal(b, first),
        (Op::SubgroupBroadcast, Some(lane)) => b.apply(Op::SubgroupShuffle, &[first, lane]),
        (Op::SubgroupShuffleXor, Some(mask)) => relative(b, Op::BitwiseXor, mask),
        (Op::SubgroupShuffleUp, Some(distance)) => relative(b, Op::ISub, distance),
        (Op::SubgroupShuffleDown, Some(distance)) => relative(b, Op::IAdd, distance),
        (Op::QuadBroadcast, Some(lane)) => {
            let size = b.u32(4);
            shuffle_in_cluster(b, first, lane, size)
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
        _ if op.has_group_operation() => reduce(b, op, group, first, second),
        _ => value,
    }
}

fn invocation(b: &mut Builder) -> Value {
    load_built_in(b, BuiltIn::SubgroupLocalInvocationId, Type::U32)
}

fn size(b: &mut Builder) -> Value {
    load_built_in(b, BuiltIn::SubgroupSize, Type::U32)
}

/// Calls the language's function `name`, whose result has the type of `value`. Booleans travel as integers.
pub fn exchange(b: &mut Builder, name: &str, value: Value, lane: Option<Value>) -> Value {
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
    let lowest = b.apply(Op::SubgroupBroadcastFirst, &[value]);
    let is_equal = b.apply(equal, &[value, lowest]);
    let is_equal = if ty.is_vector() { b.apply(Op::All, &[is_equal]) } else { is_equal };
    b.apply(Op::SubgroupAll, &[is_equal])
}

/// The value of the invocation at `lane`, modulo `size`, in this one's cluster. The size is a power of two.
fn shuffle_in_cluster(b: &mut Builder, value: Value, lane: Value, size: Value) -> Value {
    let (own, mask) = (invocation(b), b.apply_number(Op::ISub, size, 1.0));
    let difference = b.apply(Op::BitwiseXor, &[own, lane]);
    let difference = b.apply(Op::BitwiseAnd, &[difference, mask]);
    let lane = b.apply(Op::BitwiseXor, &[own, difference]);
    b.apply(Op::SubgroupShuffle, &[value, lane])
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
fn lanes_below(b: &mut Builder, count: Value) -> Value {
    let (counts, starts) = (b.splat(count, 4), word_starts(b));
    let counts = b.apply(Op::UMax, &[counts, starts]);
    let counts = b.apply(Op::ISub, &[counts, starts]);
    let full = b.constant_bits(BALLOT, u64::MAX);
    let above = b.apply(Op::ShiftLeft, &[full, counts]);
    let (partial, is_partial) = (b.apply(Op::Not, &[above]), b.apply_number(Op::ULessThan, counts, 32.0));
    b.select(is_partial, partial, full)
}

/// The value of one of the five built-in masks. `size` gives the subgroup's, and `own` is this invocation's place in it.
pub fn subgroup_mask(
    b: &mut Builder,
    mask: BuiltIn,
    own: Value,
    size: impl FnOnce(&mut Builder) -> Result<Value>,
) -> Result<Value> {
    let next = b.apply_number(Op::IAdd, own, 1.0);
    let (start, end) = match mask {
        BuiltIn::SubgroupLtMask => return Ok(lanes_below(b, own)),
        BuiltIn::SubgroupLeMask => return Ok(lanes_below(b, next)),
        BuiltIn::SubgroupEqMask => (own, next),
        BuiltIn::SubgroupGeMask => (own, size(b)?),
        _ => (next, size(b)?),
    };
    let operands = [lanes_below(b, start), lanes_below(b, end)];
    Ok(b.apply(Op::BitwiseXor, &operands))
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

/// Every invocation runs every turn of the loop, so that each active one is there to be read.
fn reduce(b: &mut Builder, op: Op, group: GroupOperation, value: Value, cluster: Option<Value>) -> Value {
    let ty = b.type_of(value);
    let scalar = ty.scalar().unwrap_or(Scalar::U32);
    let (one, ones) = (scalar.encode(1.0), scalar.mask());
    let (combine, identity) = match op {
        Op::SubgroupIAdd => (Op::IAdd, 0),
        Op::SubgroupFAdd => (Op::FAdd, 0),
        Op::SubgroupIMul => (Op::IMul, one),
        Op::SubgroupFMul => (Op::FMul, one),
        Op::SubgroupSMin => (Op::SMin, ones >> 1),
        Op::SubgroupUMin => (Op::UMin, ones),
        Op::SubgroupFMin => (Op::FMin, scalar.encode(f64::INFINITY)),
        Op::SubgroupSMax => (Op::SMax, !(ones >> 1)),
        Op::SubgroupUMax => (Op::UMax, 0),
        Op::SubgroupFMax => (Op::FMax, scalar.encode(f64::NEG_INFINITY)),
        Op::SubgroupBitwiseAnd => (Op::BitwiseAnd, ones),
        Op::SubgroupBitwiseOr => (Op::BitwiseOr, 0),
        Op::SubgroupBitwiseXor => (Op::BitwiseXor, 0),
        Op::SubgroupLogicalAnd => (Op::LogicalAnd, one),
        Op::SubgroupLogicalOr => (Op::LogicalOr, 0),
        _ => (Op::LogicalNotEqual, 0),
    };
    let identity = b.constant_bits(ty, identity);
    let (own, size, truth) = (invocation(b), size(b), b.bool(true));
    let (active, total) = (b.apply(Op::SubgroupBallot, &[truth]), b.local_with(identity));
    b.set_name(total, "total");
    b.count_up(size, |b, lane| {
        let counts = match cluster {
            Some(cluster) => {
                let difference = b.apply(Op::BitwiseXor, &[lane, own]);
                b.apply(Op::ULessThan, &[difference, cluster])
            }
            None if group == GroupOperation::InclusiveScan => b.apply(Op::ULessThanEqual, &[lane, own]),
            None if group == GroupOperation::Reduce => truth,
            None => b.apply(Op::ULessThan, &[lane, own]),
        };
        let is_active = has_bit(b, active, lane);
        let counts = b.apply(Op::LogicalAnd, &[counts, is_active]);
        let (theirs, before) = (b.apply(Op::SubgroupShuffle, &[value, lane]), b.load(total));
        let after = b.apply(combine, &[before, theirs]);
        let after = b.select(counts, after, before);
        b.store(total, after);
    });
    b.load(total)
}
