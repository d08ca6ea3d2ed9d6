//! Finds the blocks where branches meet although no merge instruction says so.
//!
//! SPIR-V allows, for one, the two sides of a selection to meet before its merge block. Such a join is placed after
//! its immediate dominator, as in Ramsey's "Beyond Relooper". Dominators follow Cooper, Harvey and Kennedy.

use rspirv::spirv::Op as Core;

use super::Reader;
use crate::Result;
use crate::ir::Span;

impl Reader<'_> {
    fn successors(&mut self, label: usize) -> Result<Vec<usize>> {
        let terminator = self.graph.labels[label].terminator;
        self.b.span = Span(terminator.at);
        let mut targets = match (terminator.opcode, terminator.operands) {
            (Core::Branch, &[target]) => vec![self.label(target)?],
            (Core::BranchConditional, &[_, accept, reject, ..]) => vec![self.label(accept)?, self.label(reject)?],
            (Core::Switch, _) => {
                let (_, default, listed) = self.switch_targets(label)?;
                listed.into_iter().map(|(_, target)| target).chain([default]).collect()
            }
            _ => Vec::new(),
        };
        targets.sort_unstable();
        targets.dedup();
        Ok(targets)
    }

    /// For each label, the undeclared joins that it dominates immediately, in reverse postorder.
    pub(super) fn find_joins(&mut self) -> Result<Vec<Vec<usize>>> {
        let count = self.graph.labels.len();
        let successors = (0..count).map(|label| self.successors(label)).collect::<Result<Vec<_>>>()?;
        let order = reverse_postorder(&successors);
        let mut rank = vec![usize::MAX; count];
        order.iter().enumerate().for_each(|(position, &label)| rank[label] = position);

        // Back edges do not change dominators in a reducible graph, so one pass over the forward edges settles them.
        let (mut dominator, mut predecessors) = (vec![0; count], vec![0_u32; count]);
        for &from in &order {
            for &to in successors[from].iter().filter(|&&to| rank[to] > rank[from]) {
                let (mut a, mut b) = (from, if predecessors[to] == 0 { from } else { dominator[to] });
                while a != b {
                    if rank[a] > rank[b] { a = dominator[a] } else { b = dominator[b] }
                }
                dominator[to] = a;
                predecessors[to] += 1;
            }
        }

        let mut is_declared = vec![false; count];
        for (header, merge) in self.graph.labels.iter().filter_map(|label| Some((label.id, label.merge?))) {
            // A header that is its own continue target declares nothing about the branches into its loop.
            for id in merge.continuing.into_iter().filter(|&id| id != header).chain([merge.block]) {
                is_declared[self.label(id)?] = true;
            }
        }
        let mut joins = vec![Vec::new(); count];
        for &label in order.iter().filter(|&&label| predecessors[label] > 1 && !is_declared[label]) {
            joins[dominator[label]].push(label);
        }
        // A selection's merge block takes its place among the joins of its header.
        for (label, joins) in self.graph.labels.iter().zip(&mut joins).filter(|(_, joins)| !joins.is_empty()) {
            if let Some(merge) = label.merge.filter(|merge| merge.continuing.is_none()) {
                joins.push(self.label(merge.block)?);
                joins.sort_unstable_by_key(|&join| rank[join]);
            }
        }
        Ok(joins)
    }
}

fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; successors.len()]);
    let mut path = vec![(0, successors[0].iter())];
    is_seen[0] = true;
    while let Some((label, rest)) = path.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut is_seen[next], true)) {
            Some(&next) => path.push((next, successors[next].iter())),
            None => {
                order.push(*label);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
