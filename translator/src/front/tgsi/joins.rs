//! Carries lanes across the points where control flow joins.
//!
//! A join records what each way into it held. Most of those channels are never read again, so a variable is made only
//! at the first read, for the channels that are read together and in their type. The stores are added at the end, when
//! every way in is known.

use std::ops::Range;

use smallvec::SmallVec;

use super::Reader;
use super::lanes::Lane;
use crate::Result;
use crate::ir::{Block, Op, Scalar, Type, Value};

/// The channels that a construct may change, as a range of [`Joins::slots`].
pub(super) type Region = Range<usize>;

/// A way into a join.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    block: Block,
    /// The instruction that takes it, or nothing at the end of the block.
    before: Option<Value>,
    /// Where the region's lanes start in [`Joins::lanes`].
    start: usize,
}

pub(super) type Edges = SmallVec<[Edge; 2]>;

/// Where a join is.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Start(Block),
    After(Value),
}

struct Join {
    site: Site,
    edges: Edges,
    /// For a loop's exit, the first cell of its head, which has one for each channel of the region.
    head: Option<u32>,
}

/// The head of a loop.
#[derive(Clone, Copy)]
pub(super) struct Head {
    join: usize,
    first_cell: u32,
}

/// One channel at one join.
pub(super) struct Cell {
    join: u32,
    /// Its place in the region.
    position: u32,
    slot: u32,
    /// The type that the ways in agree on.
    pub natural: Option<Scalar>,
    /// What stands for it, once it has been read.
    loaded: Option<Lane>,
}

type Group = SmallVec<[u32; 4]>;

#[derive(Default)]
pub(super) struct Joins {
    slots: Vec<u32>,
    lanes: Vec<Lane>,
    joins: Vec<Join>,
    pub cells: Vec<Cell>,
    /// Variables that still need their stores, with their cells.
    pending: Vec<(Value, Group)>,
}

impl Reader<'_> {
    /// The channels that the instructions in `range` write.
    pub(super) fn region(&mut self, range: Range<usize>) -> Result<Region> {
        self.spend(range.len())?;
        let mut slots = SmallVec::<[u32; 32]>::new();
        for destination in self.shader.instructions[range].iter().flat_map(|instruction| &instruction.destinations) {
            if let Some(first) = self.registers.first_slot(&destination.register) {
                slots.extend(destination.mask.positions().iter().map(|&channel| first as u32 + u32::from(channel)));
            }
        }
        slots.sort_unstable();
        slots.dedup();
        let start = self.joins.slots.len();
        self.joins.slots.extend_from_slice(&slots);
        Ok(start..self.joins.slots.len())
    }

    /// A way out of the current block, by `before` or else by its end.
    pub(super) fn edge(&mut self, region: &Region, before: Option<Value>) -> Result<Edge> {
        self.spend(region.len())?;
        let (Joins { slots, lanes, .. }, current) = (&mut self.joins, &self.registers.lanes);
        let start = lanes.len();
        lanes.extend(slots[region.clone()].iter().map(|&slot| current[slot as usize]));
        Ok(Edge { block: self.b.block, before, start })
    }

    /// Gives the channels what they held on `edge`.
    pub(super) fn restore(&mut self, region: &Region, edge: Edge) {
        for (&slot, &lane) in self.joins.slots[region.clone()].iter().zip(&self.joins.lanes[edge.start..]) {
            self.registers.lanes[slot as usize] = lane;
        }
    }

    fn add_cell(&mut self, region: &Region, position: usize, natural: Option<Scalar>) {
        let (join, slot) = (self.joins.joins.len() as u32, self.joins.slots[region.start + position]);
        self.registers.lanes[slot as usize] = Lane::Joined(self.joins.cells.len() as u32);
        self.joins.cells.push(Cell { join, position: position as u32, slot, natural, loaded: None });
    }

    /// Goes on from `site`, which `edges` reach. `entry` is the way into their construct.
    pub(super) fn join(
        &mut self,
        region: &Region,
        entry: Edge,
        edges: Edges,
        site: Site,
        head: Option<Head>,
    ) -> Result<()> {
        self.spend(region.len())?;
        for position in 0..region.len() {
            let lanes: SmallVec<[Lane; 4]> = edges.iter().map(|edge| self.joins.lanes[edge.start + position]).collect();
            let Some(&first) = lanes.first() else { break };
            // Any other value is not visible outside its block.
            let is_visible = matches!(first, Lane::Bits(_)) || first == self.joins.lanes[entry.start + position];
            if is_visible && lanes.iter().all(|&lane| lane == first) {
                self.registers.lanes[self.joins.slots[region.start + position] as usize] = first;
            } else if self.are_masks(&lanes) {
                self.add_cell(region, position, Some(Scalar::Bool));
            } else {
                let mut types = lanes.iter().filter_map(|&lane| self.natural(lane));
                let natural = types.next().filter(|&first| first != Scalar::Bool && types.all(|other| other == first));
                self.add_cell(region, position, natural);
            }
        }
        self.joins.joins.push(Join { site, edges, head: head.map(|head| head.first_cell) });
        Ok(())
    }

    /// Starts a loop's `body`, where any channel of the region may come from an earlier round.
    pub(super) fn head(&mut self, region: &Region, entry: Edge, body: Block) -> Head {
        let head = Head { join: self.joins.joins.len(), first_cell: self.joins.cells.len() as u32 };
        for position in 0..region.len() {
            let natural = self.natural(self.joins.lanes[entry.start + position]);
            self.add_cell(region, position, natural.filter(|&scalar| scalar != Scalar::Bool));
        }
        self.joins.joins.push(Join { site: Site::Start(body), edges: [entry].into_iter().collect(), head: None });
        head
    }

    pub(super) fn add_back_edge(&mut self, head: Head, edge: Edge) {
        self.joins.joins[head.join].edges.push(edge);
    }

    /// The lane, or what stands for it if it is a cell that has been read.
    #[inline]
    pub(super) fn settled(&self, lane: Lane) -> Lane {
        if let Lane::Joined(cell) = lane { self.joins.cells[cell as usize].loaded.unwrap_or(lane) } else { lane }
    }

    /// Gives `cell` a variable, with those of `lanes` that can share it. Its reader wants the type `wanted`.
    pub(super) fn materialize(&mut self, cell: u32, lanes: &[Lane], wanted: Scalar) {
        let kind = |cell: u32| {
            let Cell { join, natural, .. } = self.joins.cells[cell as usize];
            (join, natural.filter(|scalar| scalar.bits() != 64).unwrap_or(wanted))
        };
        let unread =
            lanes.iter().filter_map(|&lane| if let Lane::Joined(it) = self.settled(lane) { Some(it) } else { None });
        let mut group: Group = unread.filter(|&other| kind(other) == kind(cell)).collect();
        group.sort_unstable();
        group.dedup();
        self.load_group(Type::vector(kind(cell).1, group.len() as u32), group);
    }

    /// Gives two cells a 64-bit variable, if they can share one.
    pub(super) fn materialize_wide(&mut self, cells: [u32; 2], scalar: Scalar) {
        let [low, high] = cells.map(|cell| &self.joins.cells[cell as usize]);
        // A later join may already rely on a mask staying one.
        let has_mask = [low, high].iter().any(|cell| cell.natural == Some(Scalar::Bool));
        if cells[0] != cells[1] && low.join == high.join && !has_mask {
            self.load_group(Type::of(scalar), Group::from_slice(&cells));
        }
    }

    /// The variable that holds exactly these cells at the head of their loop, which can hold them at its exit too.
    fn variable_at_head(&self, ty: Type, group: &[u32]) -> Option<Value> {
        let cells = &self.joins.cells;
        let first = self.joins.joins[cells[group[0] as usize].join as usize].head?;
        let twin = |cell: u32| cells[(first + cells[cell as usize].position) as usize].loaded;
        let Lane::Part(load, _) = twin(group[0])? else { return None };
        let is_same = (0..).zip(group).all(|(index, &cell)| twin(cell) == Some(Lane::Part(load, index)));
        (is_same && self.b.type_of(load) == ty).then(|| self.b.operands(load)[0])
    }

    fn load_group(&mut self, ty: Type, group: Group) {
        let Cell { join, slot, .. } = self.joins.cells[group[0] as usize];
        let variable = self.variable_at_head(ty, &group).unwrap_or_else(|| {
            let variable = self.b.local(ty);
            self.b[variable].name = self.registers.name(&mut self.b, slot as usize / 4);
            variable
        });
        let load = match self.joins.joins[join as usize].site {
            Site::Start(block) => self.b.at(block, self.b.first(block), |b| b.load(variable)),
            Site::After(construct) => self.b.after(construct, |b| b.load(variable)),
        };
        for (index, &cell) in (0..).zip(&group) {
            self.joins.cells[cell as usize].loaded = Some(Lane::Part(load, index));
        }
        self.joins.pending.push((variable, group));
    }

    /// Stores to each variable on each way into its join, which may read further cells.
    pub(super) fn resolve_joins(&mut self) -> Result<()> {
        let mut done = 0;
        while let Some((variable, group)) = self.joins.pending.get(done).cloned() {
            let (ty, join) = (self.b.pointee(variable), self.joins.cells[group[0] as usize].join as usize);
            let scalar = ty.scalar().unwrap_or(Scalar::U32);
            for index in 0..self.joins.joins[join].edges.len() {
                let Edge { block, before, start } = self.joins.joins[join].edges[index];
                let lane = |&cell: &u32| self.joins.lanes[start + self.joins.cells[cell as usize].position as usize];
                let lanes: SmallVec<[Lane; 4]> = group.iter().map(lane).collect();
                (self.b.block, self.b.before) = (block, before);
                let value = match lanes[..] {
                    [low, high] if ty.bits() == 64 => self.gather_wide([low, high], scalar),
                    _ => self.gather(&lanes, scalar),
                };
                // Each store is on a way out of the loop's body, so the variable still holds what its head loaded.
                if self.b[value].op != Op::Load || self.b.operands(value) != [variable] {
                    self.b.store(variable, value);
                }
                self.spend(1)?;
            }
            done += 1;
        }
        Ok(())
    }
}
