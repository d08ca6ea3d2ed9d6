//! Invocations that run side by side, and their values.

use std::ops::Range;

use super::Interface;
use super::undefined::Origin;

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

/// From the first lane of a set to its last.
#[inline]
pub(super) fn span(mask: Mask) -> Range<usize> {
    mask.trailing_zeros() as usize..LANES - mask.leading_zeros() as usize
}

/// One scalar for each lane.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Row {
    /// Whether the first of `bits` stands for every lane. Then all lanes are undefined, or none.
    pub(super) is_uniform: bool,
    /// Whether a uniform row has its bits in every lane too.
    is_broadcast: bool,
    /// The lanes whose value is undefined. Their bits say why.
    pub(super) undefined: Mask,
    pub(super) bits: [u64; LANES],
}

impl Row {
    /// Zero in every lane.
    pub const ZERO: Self = Self { is_uniform: true, is_broadcast: true, undefined: 0, bits: [0; LANES] };

    /// The bits in one lane.
    #[inline]
    pub fn get(&self, lane: usize) -> u64 {
        self.bits[if self.is_uniform { 0 } else { lane % LANES }]
    }

    /// Gives every lane the same bits.
    #[inline]
    pub fn fill(&mut self, bits: u64) {
        (self.is_uniform, self.is_broadcast, self.undefined, self.bits[0]) = (true, false, 0, bits);
    }

    /// Sets one lane, and leaves the others.
    #[inline]
    pub fn set(&mut self, lane: usize, bits: u64) {
        self.put(lane, Ok(bits));
    }

    /// Like [`Self::set`], for a value that may be undefined.
    #[inline]
    pub(super) fn put(&mut self, lane: usize, value: Result<u64, Origin>) {
        self.spread();
        self.overwrite(lane, value);
    }

    /// Sets one lane of a row whose other lanes are set in the same way, or are of no use.
    #[inline]
    pub(super) fn overwrite(&mut self, lane: usize, value: Result<u64, Origin>) {
        (self.is_uniform, self.bits[lane]) = (false, value.unwrap_or_else(|origin| origin.0));
        self.undefined = self.undefined & !(1 << lane) | u64::from(value.is_err()) << lane;
    }

    #[inline]
    pub(super) fn copy(&mut self, other: &Self) {
        (self.is_uniform, self.is_broadcast, self.undefined) = (other.is_uniform, false, other.undefined);
        if other.is_uniform { self.bits[0] = other.bits[0] } else { self.bits = other.bits }
    }

    /// The bits in one lane, or why they are undefined.
    #[inline]
    pub(super) fn value(&self, lane: usize) -> Result<u64, Origin> {
        if self.undefined >> lane & 1 == 0 { Ok(self.get(lane)) } else { Err(Origin(self.get(lane))) }
    }

    /// Fails if any of `lanes` is undefined.
    #[inline]
    pub(super) fn check(&self, lanes: Mask) -> Result<(), Origin> {
        each(self.undefined & lanes).next().map_or(Ok(()), |lane| Err(Origin(self.get(lane))))
    }

    /// Gives every lane the same value.
    #[inline]
    pub(super) fn fill_value(&mut self, value: Result<u64, Origin>) {
        self.fill(value.unwrap_or_else(|origin| origin.0));
        self.undefined = if value.is_ok() { 0 } else { Mask::MAX };
    }

    /// Sets the first `count` lanes. The others may then hold anything.
    #[inline]
    pub(super) fn fill_with(&mut self, count: usize, mut bits: impl FnMut(usize) -> u64) {
        self.bits[..count].iter_mut().enumerate().for_each(|(lane, own)| *own = bits(lane));
        self.is_uniform = self.bits[..count].iter().all(|&own| own == self.bits[0]);
        (self.is_broadcast, self.undefined) = (false, 0);
    }

    /// Gives each lane bits of its own.
    #[inline]
    pub(super) fn spread(&mut self) {
        self.broadcast();
        self.is_uniform = false;
    }

    /// Makes `bits` right in every lane.
    #[inline]
    pub(super) fn broadcast(&mut self) {
        if self.is_uniform && !self.is_broadcast {
            (self.bits, self.is_broadcast) = ([self.bits[0]; LANES], true);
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
