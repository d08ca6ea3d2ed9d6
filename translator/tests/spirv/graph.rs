//! Random structured control flow in SSA form, which can be run as it is or written as SPIR-V.

use fastrand::Rng;
use rspirv::spirv::Op;

use crate::Writer;

/// How many values a run records at most, since a graph may loop for ever.
pub const TRACE_LENGTH: usize = 80;

const POINTER: u32 = 10;
/// A variable whose stores are the run's trace. After each, it holds the next [`roll`].
const PORT: u32 = 11;
const FACTOR: u32 = 13;
const SELECTOR_MASK: u32 = 14;
const FACTOR_VALUE: u32 = 0x9e37_79b9;

/// The random number that a run sees after it has recorded `trace`.
pub fn roll(run: u64, trace: &[u32]) -> u32 {
    Rng::with_seed(run << 32 | trace.len() as u64).u32(..)
}

/// The IDs of one block. It computes `sum = operands[0] * FACTOR + roll`, records `operands[1]` and branches on `test`.
#[derive(Clone, Copy)]
enum Id {
    Label,
    FirstPhi,
    SecondPhi,
    Roll,
    Product,
    Sum,
    Test,
}

fn id(block: usize, which: Id) -> u32 {
    20 + block as u32 * 7 + which as u32
}

#[derive(Clone, Default)]
struct Block {
    /// Its merge block, and its continue target if it heads a loop.
    merge: Option<(usize, Option<usize>)>,
    /// None for a return. A switch's first is its default, and the others are selected by 0, 1, 2 and so on.
    targets: Vec<usize>,
    is_switch: bool,
    /// Each predecessor, with what it gives to the two phis.
    sources: Vec<(usize, [u32; 2])>,
    operands: [u32; 2],
}

/// Where a jump may go from some place.
#[derive(Clone)]
struct Exits {
    labels: Vec<usize>,
    can_return: bool,
}

impl Exits {
    fn with(&self, label: usize) -> Self {
        Self { labels: [&self.labels[..], &[label]].concat(), ..*self }
    }
}

pub struct Graph {
    blocks: Vec<Block>,
    random: Rng,
}

impl Graph {
    pub fn new(seed: u64) -> Self {
        let mut graph = Self { blocks: Vec::new(), random: Rng::with_seed(seed) };
        let [entry, start, end] = graph.add();
        graph.blocks[entry].targets = vec![start];
        graph.region(start, end, &Exits { labels: Vec::new(), can_return: true }, 2 + seed as u32 % 4);
        graph.choose_operands();
        graph
    }

    fn add<const N: usize>(&mut self) -> [usize; N] {
        self.blocks.resize(self.blocks.len() + N, Block::default());
        std::array::from_fn(|index| self.blocks.len() - N + index)
    }

    fn branch(&mut self, from: usize, mut targets: Vec<usize>) {
        self.random.shuffle(&mut targets);
        self.blocks[from].targets = targets;
    }

    /// Fills the empty block `start` and new ones, so that control goes on to `end` or to one of `exits`.
    fn region(&mut self, start: usize, end: usize, exits: &Exits, depth: u32) {
        let exit = self.random.choice(&exits.labels).copied().unwrap_or(end);
        let kind = if depth == 0 { self.random.u32(..8) } else { self.random.u32(5..20) };
        if kind < 8 {
            return match kind {
                0 if exits.can_return && self.random.bool() => {}
                1 => self.branch(start, vec![exit]),
                2..=5 => self.branch(start, vec![exit, end]),
                _ => self.branch(start, vec![end]),
            };
        }
        let [next] = self.add();
        match kind {
            8..=9 => self.region(start, next, exits, depth - 1),
            10..=13 => self.selection(start, next, exits, depth - 1),
            14..=17 => self.repeat(start, next, exits, depth - 1),
            _ => self.switch(start, next, exits, depth - 1),
        }
        self.region(next, end, exits, depth - 1);
    }

    /// A new region that goes on to `end`, or sometimes `end` itself.
    fn maybe_region(&mut self, end: usize, exits: &Exits, depth: u32) -> usize {
        if self.random.u32(..4) == 0 {
            return end;
        }
        let [start] = self.add();
        self.region(start, end, exits, depth);
        start
    }

    fn selection(&mut self, header: usize, merge: usize, exits: &Exits, depth: u32) {
        let exits = exits.with(merge);
        // The arms may meet before the merge block.
        let join = if self.random.u32(..6) == 0 { self.maybe_region(merge, &exits, depth) } else { merge };
        let targets = vec![self.maybe_region(join, &exits, depth), self.maybe_region(join, &exits, depth)];
        self.branch(header, targets);
        self.blocks[header].merge = Some((merge, None));
    }

    fn repeat(&mut self, header: usize, merge: usize, exits: &Exits, depth: u32) {
        let (mut latch, mut continuing) = (header, header);
        if self.random.u32(..6) != 0 {
            [latch] = self.add();
            continuing = self.maybe_region(latch, &Exits { labels: Vec::new(), can_return: false }, depth / 2);
            let body = self.maybe_region(continuing, &Exits { labels: vec![merge, continuing], ..*exits }, depth);
            let other = [body, merge, continuing][self.random.usize(..3)];
            self.branch(header, if other == body { vec![body] } else { vec![body, other] });
        }
        let back = if self.random.u32(..3) == 0 { vec![header] } else { vec![header, merge] };
        self.branch(latch, back);
        self.blocks[header].merge = Some((merge, Some(continuing)));
    }

    fn switch(&mut self, header: usize, merge: usize, exits: &Exits, depth: u32) {
        let (exits, mut targets) = (exits.with(merge), Vec::new());
        for _ in 0..self.random.u32(1..5) {
            let next = targets.last().copied().filter(|_| self.random.bool()).unwrap_or(merge);
            targets.push(self.maybe_region(next, &exits, depth / 2));
        }
        targets.reverse();
        let default = self.random.usize(..targets.len());
        targets[..=default].rotate_right(1);
        self.blocks[header] = Block { merge: Some((merge, None)), targets, is_switch: true, ..Block::default() };
    }

    fn reachable_without(&self, barred: Option<usize>) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if Some(block) != barred && !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(&self.blocks[block].targets);
            }
        }
        is_reached
    }

    /// Gives each operand a value whose block dominates the use.
    fn choose_operands(&mut self) {
        let is_reachable = self.reachable_without(None);
        let mut available = vec![vec![FACTOR]; self.blocks.len()];
        for dominator in (1..self.blocks.len()).filter(|&block| is_reachable[block]) {
            for (block, is_reached) in self.reachable_without(Some(dominator)).into_iter().enumerate() {
                if is_reachable[block] && !is_reached {
                    available[block].extend([Id::FirstPhi, Id::SecondPhi].map(|which| id(dominator, which)));
                    available[block].extend((block != dominator).then_some(id(dominator, Id::Sum)));
                }
            }
        }
        for (block, mut values) in available.into_iter().enumerate() {
            self.blocks[block].operands = [(); 2].map(|()| values[self.random.usize(..values.len())]);
            values.extend([id(block, Id::Sum); 3]);
            let mut targets = self.blocks[block].targets.clone();
            targets.sort_unstable();
            targets.dedup();
            for target in targets {
                let sources = [(); 2].map(|()| values[self.random.usize(..values.len())]);
                self.blocks[target].sources.push((block, sources));
            }
        }
    }

    /// The values that a run records.
    pub fn run(&self, run: u64) -> Vec<u32> {
        let mut values = vec![0_u32; id(self.blocks.len(), Id::Label) as usize];
        values[FACTOR as usize] = FACTOR_VALUE;
        let (mut trace, mut at) = (Vec::new(), 0);
        while trace.len() < TRACE_LENGTH {
            let block = &self.blocks[at];
            let [factor, recorded] = block.operands.map(|operand| values[operand as usize]);
            let sum = factor.wrapping_mul(FACTOR_VALUE).wrapping_add(roll(run, &trace));
            values[id(at, Id::Sum) as usize] = sum;
            trace.push(recorded);
            let next = match block.targets[..] {
                [default, ref cases @ ..] if block.is_switch => cases.get(sum as usize & 3).copied().unwrap_or(default),
                [only] => only,
                [accept, _] if sum < FACTOR_VALUE => accept,
                [_, reject] => reject,
                _ => break,
            };
            let (_, sources) = self.blocks[next].sources.iter().find(|(from, _)| *from == at).expect("it is an edge");
            let (first, sources) = (id(next, Id::FirstPhi) as usize, sources.map(|source| values[source as usize]));
            values[first..first + 2].copy_from_slice(&sources);
            at = next;
        }
        trace
    }

    pub fn words(&self) -> Vec<u32> {
        const PRIVATE: u32 = 6;
        let mut writer = Writer::new(id(self.blocks.len(), Id::Label));
        writer.op(Op::TypePointer, &[POINTER, PRIVATE, Writer::UINT]);
        writer.op(Op::Variable, &[POINTER, PORT, PRIVATE]);
        writer.op(Op::Constant, &[Writer::UINT, FACTOR, FACTOR_VALUE]);
        writer.op(Op::Constant, &[Writer::UINT, SELECTOR_MASK, 3]).begin_main();
        self.blocks.iter().enumerate().for_each(|(index, block)| block.write(index, &mut writer));
        writer.end_main()
    }
}

impl Block {
    fn write(&self, index: usize, writer: &mut Writer) {
        const UINT: u32 = Writer::UINT;
        let label = |block| id(block, Id::Label);
        let [roll, product, sum, test] = [Id::Roll, Id::Product, Id::Sum, Id::Test].map(|which| id(index, which));
        writer.op(Op::Label, &[label(index)]);
        for (position, phi) in
            [Id::FirstPhi, Id::SecondPhi].into_iter().enumerate().filter(|_| !self.sources.is_empty())
        {
            let pairs = self.sources.iter().flat_map(|&(from, values)| [values[position], label(from)]);
            writer.op(Op::Phi, &[UINT, id(index, phi)].into_iter().chain(pairs).collect::<Vec<_>>());
        }
        writer.op(Op::Load, &[UINT, roll, PORT]).op(Op::IMul, &[UINT, product, self.operands[0], FACTOR]);
        writer.op(Op::IAdd, &[UINT, sum, product, roll]).op(Op::Store, &[PORT, self.operands[1]]);
        if self.is_switch {
            writer.op(Op::BitwiseAnd, &[UINT, test, sum, SELECTOR_MASK]);
        } else if self.targets.len() == 2 {
            writer.op(Op::ULessThan, &[Writer::BOOL, test, sum, FACTOR]);
        }
        match self.merge {
            Some((merge, Some(continuing))) => _ = writer.op(Op::LoopMerge, &[label(merge), label(continuing), 0]),
            Some((merge, None)) => _ = writer.op(Op::SelectionMerge, &[label(merge), 0]),
            None => {}
        }
        match self.targets[..] {
            [default, ref cases @ ..] if self.is_switch => {
                let pairs = cases.iter().zip(0..).flat_map(|(&case, literal)| [literal, label(case)]);
                writer.op(Op::Switch, &[test, label(default)].into_iter().chain(pairs).collect::<Vec<_>>())
            }
            [only] => writer.op(Op::Branch, &[label(only)]),
            [accept, reject] => writer.op(Op::BranchConditional, &[test, label(accept), label(reject)]),
            _ => writer.op(Op::Return, &[]),
        };
    }
}
