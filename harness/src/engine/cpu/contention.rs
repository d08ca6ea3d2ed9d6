//! Finds the memory whose contents, or what is read from it, depend on the order in which invocations run.

use std::collections::HashMap;

use shaderproof_translator::ir::Op;

/// A scalar or a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Location {
    /// An address in a buffer.
    Buffer(u64),
    /// An image's descriptor, a texel and a sample.
    Texel(u64, [i32; 3], i32),
    /// A workgroup, and a cell of its memory.
    Workgroup(u32, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    /// A write that changes the value.
    Write,
    /// A write of what is there already.
    Rewrite,
    Atomic(Op),
}

/// How much depends on the order. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// What atomic operations return.
    AtomicResults,
    /// What any read gives.
    Reads,
    /// What is left at the end.
    Contents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Visitor {
    /// Its workgroup, or in other stages its batch.
    pub group: u32,
    pub invocation: u32,
    /// The workgroup barriers that it has passed.
    pub barriers: u32,
}

impl Visitor {
    fn is_unordered_with(self, other: Self) -> bool {
        self.group != other.group || self.barriers == other.barriers && self.invocation != other.invocation
    }
}

#[derive(Debug, Default)]
pub(super) struct Contention {
    /// For each way of touching a location: the first visitor, the latest, and the latest other one. Groups and the
    /// stretches between barriers run in turn, so whoever races with any visitor races with one of these.
    visits: HashMap<Location, Vec<(Touch, [Visitor; 3])>>,
    /// With the command that they hold for.
    doubts: HashMap<(u32, Location), Doubt>,
    command: u32,
}

impl Contention {
    /// Starts the draw or dispatch of this number, which comes after all that the earlier ones did.
    pub fn enter(&mut self, command: u32) {
        self.command = command;
        self.visits.clear();
    }

    pub fn is_contended(&self) -> bool {
        !self.doubts.is_empty()
    }

    pub fn doubt(&self, location: Location) -> Option<Doubt> {
        self.doubts.get(&(self.command, location)).copied()
    }

    pub fn note(&mut self, location: Location, touch: Touch, visitor: Visitor) {
        let visits = self.visits.entry(location).or_default();
        let rivals = visits.iter().filter(|(_, others)| others.iter().any(|&other| visitor.is_unordered_with(other)));
        if let Some(doubt) = rivals.filter_map(|&(earlier, _)| clash(earlier, touch)).max() {
            self.doubts.entry((self.command, location)).and_modify(|known| *known = doubt.max(*known)).or_insert(doubt);
        }
        match visits.iter_mut().find(|(own, _)| *own == touch) {
            Some((_, [_, latest, other])) if *latest != visitor => *other = std::mem::replace(latest, visitor),
            Some(_) => {}
            None => visits.push((touch, [visitor; 3])),
        }
    }
}

/// What would change if two accesses came in the other order.
fn clash(earlier: Touch, later: Touch) -> Option<Doubt> {
    use Touch::{Atomic, Read, Rewrite, Write};
    let is_addition = |op| matches!(op, Op::AtomicIAdd | Op::AtomicISub);
    let commutes = |op| !matches!(op, Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange);
    match (earlier, later) {
        (Read | Rewrite | Atomic(Op::AtomicLoad), Read | Rewrite | Atomic(Op::AtomicLoad)) | (Write, Rewrite) => None,
        (Read, _) | (_, Read) => Some(Doubt::Reads),
        (Atomic(Op::AtomicLoad), _) | (_, Atomic(Op::AtomicLoad)) => Some(Doubt::AtomicResults),
        (Atomic(a), Atomic(b)) if a == b && commutes(a) || is_addition(a) && is_addition(b) => {
            Some(Doubt::AtomicResults)
        }
        _ => Some(Doubt::Contents),
    }
}
