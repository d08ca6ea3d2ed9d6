//! Invocations that run side by side, and their values.

use std::ops::Range;

use super::Interface;

/// The most invocations in a batch.
pub const LANES: usize = Mask::BITS as usize;

/// A set of a batch's lanes, one to a bit.
pub type Mask = u64;

/// The lanes in a set, lowest first.
#[inline]
pub(super) fn each(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The set of a range of lanes.
#[inline]
pub(super) fn mask_of(lanes: Range<usize>) -> Mask {
    let below = |lane: usize| !Mask::MAX.unbounded_shl(lane as u32);
    below(lanes.end) & !below(lanes.start)
}

/// One scalar for each lane.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Row {
    /// Whether the first of `bits` stands for every lane. Then all lanes are undefined, or none.
    pub(super) is_uniform: bool,
    /// The lanes whose value is undefined. Their bits say why.
    pub(super) undefined: Mask,
    pub(super) bits: [u64; LANES],
}

impl Row {
    /// Zero in every lane.
    pub const ZERO: Self = Self { is_uniform: true, undefined: 0, bits: [0; LANES] };

    /// The bits in one lane.
    #[inline]
    pub fn get(&self, lane: usize) -> u64 {
        self.bits[if self.is_uniform { 0 } else { lane % LANES }]
    }

    /// Gives every lane the same bits.
    #[inline]
    pub fn fill(&mut self, bits: u64) {
        (self.is_uniform, self.undefined, self.bits[0]) = (true, 0, bits);
    }

    /// Sets one lane, and leaves the others.
    #[inline]
    pub fn set(&mut self, lane: usize, bits: u64) {
        self.spread();
        self.bits[lane] = bits;
        self.undefined &= !(1 << lane);
    }

    /// Gives each lane bits of its own.
    #[inline]
    pub(super) fn spread(&mut self) {
        if std::mem::take(&mut self.is_uniform) {
            self.bits = [self.bits[0]; LANES];
        }
    }
}

/// Up to [`LANES`] invocations of one shader: whole subgroups and quads, in order.
///
/// The lanes of a quad are its top left, top right, bottom left and bottom right.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Its place in its workgroup, and 0 in other stages.
    pub index: usize,
    /// The lanes of each subgroup: a power of two from 4 to [`LANES`].
    pub subgroup_size: usize,
    /// The lanes that hold an invocation.
    pub lanes: Mask,
    /// Those that must write to no buffer or image, and whose outputs are dropped. The shader adds those it discards.
    pub helpers: Mask,
    /// One for each of [`Interface::inputs`].
    pub inputs: Vec<Row>,
    /// One for each of [`Interface::outputs`].
    pub outputs: Vec<Row>,
}

impl Batch {
    /// One with no invocations yet.
    pub fn new(interface: &Interface, subgroup_size: usize) -> Self {
        let (inputs, outputs) = (vec![Row::ZERO; interface.inputs.len()], vec![Row::ZERO; interface.outputs.len()]);
        Self { index: 0, subgroup_size, lanes: 0, helpers: 0, inputs, outputs }
    }
}
