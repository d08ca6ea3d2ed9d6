//! Workgroup memory, which remembers its latest accesses in order to find races.
//!
//! Two accesses are ordered by a workgroup barrier, by a subgroup barrier that both invocations took part in, or by a
//! release and an acquire with atomic operations between them. Which atomic object those use is not checked, so a race
//! can be missed but is never invented.

use shaderproof_translator::ir::Semantics;

use crate::engine::cpu::UndefinedKind;
use crate::engine::cpu::interpreter::code::Code;
use crate::engine::cpu::undefined::{Origin, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Use {
    /// The uses that race with it: those that read, and those that write.
    fn rivals(self) -> (&'static [Self], &'static [Self]) {
        match self {
            Self::Read => (&[], &[Self::Write, Self::AtomicWrite]),
            Self::Write => (&[Self::Read, Self::AtomicRead], &[Self::Write, Self::AtomicWrite]),
            Self::AtomicRead => (&[], &[Self::Write]),
            Self::AtomicWrite => (&[Self::Read], &[Self::Write]),
        }
    }
}

/// Who makes an access.
#[derive(Clone, Copy)]
pub(super) struct Accessor {
    pub invocation: usize,
    pub subgroup_size: usize,
    /// The workgroup barriers that it has passed.
    pub barriers: u32,
    pub site: Site,
}

#[derive(Clone, Copy, Default)]
struct Access {
    time: u64,
    barriers: u32,
    invocation: u32,
    instruction: u32,
}

#[derive(Clone)]
struct Cell {
    value: Result<u64, Origin>,
    /// When it was last written, and after how many barriers.
    written: u64,
    barriers: u32,
    /// For each use, the latest access, and the latest by another invocation.
    accesses: [[Access; 2]; 4],
}

/// When an invocation last took each part in synchronisation.
#[derive(Clone, Copy, Default)]
struct Clock {
    subgroup_barrier: u64,
    release_fence: u64,
    /// The last release fence that an atomic write has followed.
    released: u64,
    atomic_read: u64,
    /// The last atomic read that an acquire fence has followed.
    acquired: u64,
}

pub(super) struct SharedMemory {
    cells: Vec<Cell>,
    /// One for each invocation, if there are any cells.
    clocks: Vec<Clock>,
    now: u64,
    /// When the workgroup began. Anything older is of another workgroup.
    start: u64,
}

impl SharedMemory {
    pub fn new(code: &Code) -> Self {
        let cells = vec![Cell { value: Ok(0), written: 0, barriers: 0, accesses: Default::default() }; code.cells];
        let invocations = if cells.is_empty() { 0 } else { code.interface.workgroup_size.iter().product() };
        Self { cells, clocks: vec![Clock::default(); invocations as usize], now: 1, start: 1 }
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub fn begin_workgroup(&mut self, code: &Code) {
        self.start = self.tick();
        for cell in code.zeroed_cells.iter().cloned().flatten() {
            (self.cells[cell].value, self.cells[cell].written) = (Ok(0), self.start);
        }
    }

    /// An earlier access among `uses` that nothing orders before one by `accessor`.
    fn rival(&self, cell: usize, accessor: Accessor, uses: &[Use]) -> Option<Site> {
        let races = |access: &&Access| {
            let other = access.invocation as usize;
            if access.time < self.start || access.barriers != accessor.barriers || other == accessor.invocation {
                return false;
            }
            let (theirs, ours) = (&self.clocks[other], &self.clocks[accessor.invocation]);
            let is_neighbour = other ^ accessor.invocation < accessor.subgroup_size;
            let met = if is_neighbour { theirs.subgroup_barrier.min(ours.subgroup_barrier) } else { 0 };
            access.time > met.max(theirs.released.min(ours.acquired))
        };
        let access = uses.iter().flat_map(|&how| &self.cells[cell].accesses[how as usize]).find(races)?;
        Some(Site { instruction: access.instruction, ..accessor.site })
    }

    #[inline]
    fn record(&mut self, cell: usize, Accessor { invocation, barriers, site, .. }: Accessor, how: Use) {
        let access =
            Access { time: self.tick(), barriers, invocation: invocation as u32, instruction: site.instruction };
        let [latest, other] = &mut self.cells[cell].accesses[how as usize];
        if latest.invocation != access.invocation {
            *other = *latest;
        }
        *latest = access;
    }

    /// What a read that races with a write gives is undefined.
    #[inline]
    pub fn read(&mut self, cell: usize, accessor: Accessor, how: Use) -> Result<u64, Origin> {
        let undefined = |kind| Err(Origin::new(kind, accessor.site));
        if cell >= self.cells.len() {
            return undefined(UndefinedKind::OutOfBounds);
        }
        self.record(cell, accessor, how);
        let is_recent = self.cells[cell].barriers == accessor.barriers;
        match is_recent.then(|| self.rival(cell, accessor, how.rivals().1)).flatten() {
            Some(_) => undefined(UndefinedKind::Race),
            None if self.cells[cell].written < self.start => undefined(UndefinedKind::Uninitialised),
            None => self.cells[cell].value,
        }
    }

    /// What racing writes leave is undefined. It fails with a read that it races with, whose result is long gone.
    ///
    /// A write of what the cell holds already races with nothing.
    pub fn write(
        &mut self,
        cell: usize,
        accessor: Accessor,
        how: Use,
        mut value: Result<u64, Origin>,
    ) -> Result<(), Site> {
        let Some(old) = self.cells.get(cell) else { return Ok(()) };
        if old.written >= self.start && old.value == value {
            return Ok(());
        }
        let (reads, writes) = how.rivals();
        self.rival(cell, accessor, reads).map_or(Ok(()), Err)?;
        if self.rival(cell, accessor, writes).is_some() {
            value = Err(Origin::new(UndefinedKind::Race, accessor.site));
        }
        self.record(cell, accessor, how);
        let cell = &mut self.cells[cell];
        (cell.value, cell.written, cell.barriers) = (value, self.now, accessor.barriers);
        Ok(())
    }

    pub fn fence(&mut self, accessor: Accessor, semantics: Semantics, is_subgroup_barrier: bool) {
        let (now, both) = (self.tick(), Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT);
        let Some(clock) = self.clocks.get_mut(accessor.invocation) else { return };
        if is_subgroup_barrier {
            clock.subgroup_barrier = now;
        }
        if semantics.intersects(Semantics::RELEASE | both) {
            clock.release_fence = now;
        }
        if semantics.intersects(Semantics::ACQUIRE | both) {
            clock.acquired = clock.atomic_read;
        }
    }

    /// Notes an atomic operation on any memory.
    pub fn atomic(&mut self, accessor: Accessor, semantics: Semantics, [reads, writes]: [bool; 2]) {
        let (now, invocation) = (self.tick(), accessor.invocation);
        if let Some(clock) = self.clocks.get_mut(invocation).filter(|_| reads) {
            clock.atomic_read = now;
        }
        self.fence(accessor, semantics, false);
        if let Some(clock) = self.clocks.get_mut(invocation).filter(|_| writes) {
            clock.released = clock.release_fence;
        }
    }
}
