//! How a pass hands out its candidates, and takes up its work again after one was accepted.

use std::ops::{ControlFlow, Range};

/// A candidate's place in its pass. A pass offers them in rising order, and the places that follow an accepted one keep
/// their meaning in the smaller case.
pub(super) type Rank = [usize; 3];

/// It breaks once a candidate has been accepted, or the search is over.
pub(super) type Flow = ControlFlow<()>;

pub(super) const GO_ON: Flow = Flow::Continue(());

pub(super) struct Offer<'a, T> {
    /// What comes before this has been tried.
    pub from: Rank,
    pub take: &'a mut dyn FnMut(Rank, T) -> Flow,
}

impl<T> Offer<'_, T> {
    /// Offers what `make` gives, unless that rank is done with.
    pub fn all<I: IntoIterator<Item = T>>(&mut self, rank: Rank, make: impl FnOnce() -> I) -> Flow {
        if rank < self.from { GO_ON } else { make().into_iter().try_for_each(|it| (self.take)(rank, it)) }
    }

    /// Runs a pass whose candidates are of another type. One that `convert` makes nothing of is left out.
    pub fn converting<U>(
        &mut self,
        mut convert: impl FnMut(U) -> Option<T>,
        pass: impl FnOnce(&mut Offer<'_, U>) -> Flow,
    ) -> Flow {
        let take = &mut |rank, candidate| convert(candidate).map_or(GO_ON, |it| (self.take)(rank, it));
        pass(&mut Offer { from: self.from, take })
    }

    /// Offers what `make` gives for ever shorter runs of `count` items, each time from the last to the first.
    pub fn runs<I: IntoIterator<Item = T>>(
        &mut self,
        list: usize,
        count: usize,
        mut make: impl FnMut(Range<usize>) -> I,
    ) -> Flow {
        for power in (0..=count.next_power_of_two().ilog2()).rev() {
            let (length, level) = (1 << power, (usize::BITS - power) as usize);
            for after in (0..count).step_by(length) {
                let end = count - after;
                self.all([list, level, after], || make(end.saturating_sub(length)..end))?;
            }
        }
        GO_ON
    }
}
