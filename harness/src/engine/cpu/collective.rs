//! The operations whose result comes from other invocations: those of subgroups and quads, and derivatives.

use shaderproof_translator::ir::{GroupOperation, Op, Scalar};
use shaderproof_translator::passes::fold;

use super::Mask;
use super::batch::{each, mask_of};

/// The bits of up to four components, each zero-extended.
pub type Vector = [u64; 4];

/// A subgroup operation, a quad operation or a derivative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collective {
    /// One from `SubgroupElect` to `QuadAny` or from `DPdx` to `FwidthCoarse`, or `ControlBarrier` for a subgroup's.
    pub op: Op,
    /// The type of the value's components.
    pub scalar: Scalar,
    /// The kind of a reduction, a scan or a count of bits.
    pub group: GroupOperation,
    /// The size of the clusters of a reduction or a rotation, or 0 for the whole subgroup.
    pub cluster: u32,
}

impl Collective {
    /// An operation that is no scan and has no clusters.
    pub fn new(op: Op, scalar: Scalar) -> Self {
        Self { op, scalar, group: GroupOperation::Reduce, cluster: 0 }
    }

    /// The fine derivative for a coarse one.
    pub(super) fn finer(&self) -> Option<Op> {
        match self.op {
            Op::DPdxCoarse => Some(Op::DPdxFine),
            Op::DPdyCoarse => Some(Op::DPdyFine),
            Op::FwidthCoarse => Some(Op::FwidthFine),
            _ => None,
        }
    }

    /// Gives each `active` lane its result with the lanes that it comes from, or nothing if it needs an inactive one.
    pub(super) fn run(
        &self,
        active: Mask,
        subgroup_size: usize,
        value: impl Fn(usize) -> Vector,
        argument: impl Fn(usize) -> u32,
        mut answer: impl FnMut(usize, Option<(Vector, Mask)>),
    ) {
        let mut last: Option<(Vector, Mask)> = None;
        for index in each(active) {
            let lane = Lane { index, first: index & !(subgroup_size - 1), size: subgroup_size, active };
            let argument = argument(index) as usize;
            last = self.sources(lane, argument).filter(|sources| sources & !active == 0).map(|sources| {
                // A result depends on its lane only through its sources, unless it has none.
                last.filter(|last| last.1 == sources && sources != 0)
                    .unwrap_or_else(|| (self.combine(lane, argument, sources, &value), sources))
            });
            answer(index, last);
        }
    }

    fn sources(&self, lane: Lane, argument: usize) -> Option<Mask> {
        let own = lane.index - lane.first;
        let one = |other: usize| (other < lane.size).then(|| 1 << (lane.first + other));
        let (quad, cluster) = (own & !3, if self.cluster == 0 { lane.size } else { self.cluster as usize });
        let in_quad = |pattern: Mask| Some(pattern << (lane.index & !3));
        let (row, column) = (0b0011 << (own & 2), 0b0101 << (own & 1));
        let start = own & !(cluster - 1);
        match self.op {
            Op::DPdx | Op::DPdxFine => in_quad(row),
            Op::DPdy | Op::DPdyFine => in_quad(column),
            Op::Fwidth | Op::FwidthFine => in_quad(row | column),
            Op::DPdxCoarse => in_quad(0b0011),
            Op::DPdyCoarse => in_quad(0b0101),
            Op::FwidthCoarse => in_quad(0b0111),
            Op::QuadAll | Op::QuadAny => in_quad(0b1111).map(|quad| quad & lane.active),
            Op::QuadBroadcast => one(quad + argument).filter(|_| argument < 4),
            Op::QuadSwap => one(own ^ (argument + 1)),
            Op::SubgroupElect | Op::ControlBarrier => Some(0),
            Op::SubgroupBroadcastFirst => Some(1 << lane.among(0..lane.size).trailing_zeros()),
            Op::SubgroupBroadcast | Op::SubgroupShuffle => one(argument),
            Op::SubgroupShuffleXor => one(own ^ argument),
            Op::SubgroupShuffleUp => one(own.checked_sub(argument)?),
            Op::SubgroupShuffleDown => one(own + argument),
            Op::SubgroupRotate => one(start + (own + argument) % cluster),
            Op::SubgroupInverseBallot
            | Op::SubgroupBallotBitExtract
            | Op::SubgroupBallotFindLsb
            | Op::SubgroupBallotFindMsb
            | Op::SubgroupBallotBitCount => one(own),
            _ if cluster > lane.size => None,
            _ => Some(lane.among(self.contributors(own, start..start + cluster))),
        }
    }

    fn contributors(&self, own: usize, cluster: std::ops::Range<usize>) -> std::ops::Range<usize> {
        match self.group {
            GroupOperation::InclusiveScan => 0..own + 1,
            GroupOperation::ExclusiveScan => 0..own,
            GroupOperation::Reduce | GroupOperation::ClusteredReduce => cluster,
        }
    }

    fn combine(&self, lane: Lane, argument: usize, sources: Mask, value: &impl Fn(usize) -> Vector) -> Vector {
        let own = lane.index - lane.first;
        let scalar = |bits: u64| [bits, 0, 0, 0];
        let values = || each(sources).map(value);
        let ballot = || (value(lane.index)[0] | value(lane.index)[1] << 32) & mask_of(0..lane.size);
        let difference = |first: usize, step: usize| self.apply(Op::FSub, value(first + step), value(first));
        let width = |x, y| self.apply(Op::FAdd, self.apply(Op::FAbs, x, x), self.apply(Op::FAbs, y, y));
        let lowest = sources.trailing_zeros() as usize;
        match self.op {
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => difference(lowest, 1),
            Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => difference(lowest, 2),
            Op::Fwidth | Op::FwidthFine => width(difference(lane.index & !1, 1), difference(lane.index & !2, 2)),
            Op::FwidthCoarse => width(difference(lowest, 1), difference(lowest, 2)),
            Op::ControlBarrier => [0; 4],
            Op::SubgroupElect => scalar((lane.among(0..own) == 0).into()),
            Op::SubgroupAll | Op::QuadAll => scalar(values().all(|value| value[0] != 0).into()),
            Op::SubgroupAny | Op::QuadAny => scalar(values().any(|value| value[0] != 0).into()),
            Op::SubgroupAllEqual => {
                let equal = if self.scalar.is_float() { Op::FOrdEqual } else { Op::IEqual };
                let is_same = |x, y| fold::component(equal, [self.scalar; 2], Scalar::Bool, [x, y, 0, 0]) == Some(1);
                scalar(values().all(|other| other.into_iter().zip(value(lowest)).all(|(x, y)| is_same(x, y))).into())
            }
            Op::SubgroupBallot => {
                let set = each(sources).fold(0, |set, other| set | (value(other)[0] & 1) << (other - lane.first));
                [set & 0xffff_ffff, set >> 32, 0, 0]
            }
            Op::SubgroupInverseBallot => scalar(ballot() >> own & 1),
            Op::SubgroupBallotBitExtract => scalar(ballot().unbounded_shr(argument as u32) & 1),
            Op::SubgroupBallotFindLsb => scalar(each(ballot()).next().map_or(u32::MAX, |bit| bit as u32).into()),
            Op::SubgroupBallotFindMsb => scalar(ballot().checked_ilog2().unwrap_or(u32::MAX).into()),
            Op::SubgroupBallotBitCount => {
                scalar((ballot() & mask_of(self.contributors(own, 0..lane.size))).count_ones().into())
            }
            _ => match self.reduction() {
                Some((op, identity)) => values().reduce(|x, y| self.apply(op, x, y)).unwrap_or([identity; 4]),
                None => value(lowest),
            },
        }
    }

    /// The operation that a reduction or a scan repeats, and its identity.
    fn reduction(&self) -> Option<(Op, u64)> {
        let (scalar, ones) = (self.scalar, self.scalar.mask());
        Some(match self.op {
            Op::SubgroupIAdd => (Op::IAdd, 0),
            Op::SubgroupFAdd => (Op::FAdd, 0),
            Op::SubgroupIMul => (Op::IMul, 1),
            Op::SubgroupFMul => (Op::FMul, scalar.encode(1.0)),
            Op::SubgroupSMin => (Op::SMin, ones >> 1),
            Op::SubgroupUMin => (Op::UMin, ones),
            Op::SubgroupFMin => (Op::NMin, scalar.encode(f64::INFINITY)),
            Op::SubgroupSMax => (Op::SMax, ones ^ ones >> 1),
            Op::SubgroupUMax => (Op::UMax, 0),
            Op::SubgroupFMax => (Op::NMax, scalar.encode(f64::NEG_INFINITY)),
            Op::SubgroupBitwiseAnd => (Op::BitwiseAnd, ones),
            Op::SubgroupLogicalAnd => (Op::BitwiseAnd, 1),
            Op::SubgroupBitwiseOr | Op::SubgroupLogicalOr => (Op::BitwiseOr, 0),
            Op::SubgroupBitwiseXor | Op::SubgroupLogicalXor => (Op::BitwiseXor, 0),
            _ => return None,
        })
    }

    #[inline]
    fn apply(&self, op: Op, x: Vector, y: Vector) -> Vector {
        let one = |op, scalar, at: usize| fold::component(op, [scalar; 2], scalar, [x[at], y[at], 0, 0]).unwrap_or(0);
        std::array::from_fn(|at| match (op, self.scalar) {
            // Every implicit level of detail takes this, so it gets code of its own.
            (Op::FSub, Scalar::F32) => {
                fold::component(Op::FSub, [Scalar::F32; 2], Scalar::F32, [x[at], y[at], 0, 0]).unwrap_or(0)
            }
            _ => one(op, self.scalar, at),
        })
    }
}

/// A lane of a batch, in its subgroup.
#[derive(Clone, Copy)]
struct Lane {
    index: usize,
    /// The subgroup's first lane.
    first: usize,
    size: usize,
    active: Mask,
}

impl Lane {
    /// The active lanes among these of the subgroup.
    fn among(self, lanes: std::ops::Range<usize>) -> Mask {
        self.active & mask_of(lanes) << self.first
    }
}
