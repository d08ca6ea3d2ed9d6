//! Turns phis into variables.
//!
//! A phi's variable is written on each edge and read at each use. That is exact because nothing runs between an edge
//! and its target, provided that an edge reads all of its sources before it writes any variable.

use rspirv::spirv::Op as Core;
use smallvec::SmallVec;

use super::{Meaning, Reader};
use crate::Result;
use crate::ir::{Block, Op, Type, Value};

/// The variables that an edge writes, each with its value.
pub(super) type Copies = SmallVec<[(Value, Value); 4]>;

impl<'a> Reader<'a> {
    /// Visits the type, the ID and the pairs of source and predecessor of each phi of a block.
    fn each_phi(
        &mut self,
        label: usize,
        mut visit: impl FnMut(&mut Self, Type, u32, &'a [[u32; 2]]) -> Result<()>,
    ) -> Result<()> {
        let (mut at, span) = (self.graph.labels[label].start as usize, self.b.span);
        while at < self.graph.labels[label].after_phis as usize {
            let instruction = self.decode(at)?;
            if instruction.opcode == Core::Phi {
                let (&[ty, id], pairs) = self.take(instruction.operands)?;
                visit(self, self.ty(ty)?, id, pairs.as_chunks().0)?;
            }
            at = instruction.end();
        }
        self.b.span = span;
        Ok(())
    }

    /// Reads the sources of the phis on an edge.
    #[inline(never)]
    pub(super) fn phi_copies(&mut self, from: usize, to: usize) -> Result<Copies> {
        let (mut copies, predecessor) = (Copies::new(), self.graph.labels[from].id);
        self.each_phi(to, |reader, ty, id, pairs| {
            let variable = reader.phi_variable(ty, id)?;
            let guess = (reader.graph.labels[to].phi_position as usize).min(pairs.len());
            let mut outwards =
                (0..pairs.len()).flat_map(|distance| [guess + distance, guess.wrapping_sub(distance + 1)]);
            let position = outwards.find(|&position| pairs.get(position).is_some_and(|pair| pair[1] == predecessor));
            let position = position.ok_or_else(|| reader.error(format_args!("it has no value for %{predecessor}")))?;
            reader.graph.labels[to].phi_position = position as u32;
            let [source, _] = pairs[position];
            if source != id {
                let value = reader.value(source)?;
                if reader.b.type_of(value) != ty {
                    return Err(reader.error(format_args!("%{source} does not have its type")));
                }
                copies.extend((reader.b[value].op != Op::Undefined).then_some((variable, value)));
            }
            Ok(())
        })?;
        Ok(copies)
    }

    fn phi_variable(&mut self, ty: Type, id: u32) -> Result<Value> {
        if let Meaning::Phi(_, variable) = self.meaning(id) {
            return Ok(variable);
        }
        self.require_data(ty)?;
        let (name, flags) = self.name_and_flags(id)?;
        let variable = self.variable_for(ty, name, flags);
        self.define(id, Meaning::Phi(ty, variable)).map(|()| variable)
    }

    /// Notes that a loop's back edge writes its header's variables even when it is not taken. Any later use is after
    /// the loop, which a break may leave as well, and gets a copy that each iteration makes as it starts.
    pub(super) fn overwrite_phis(&mut self, header: usize, body: Block) -> Result<()> {
        self.each_phi(header, |reader, ty, id, _| {
            let variable = reader.phi_variable(ty, id)?;
            reader.overwritten[variable] = Some(body);
            Ok(())
        })
    }

    /// The variable that holds a phi's value here, given the one that its edges write.
    pub(super) fn phi_holder(&mut self, variable: Value) -> Value {
        let Some(body) = self.overwritten[variable] else { return variable };
        if let Some(copy) = self.spills[variable] {
            return copy;
        }
        let original = self.b[variable];
        let (copy, start) =
            (self.variable_for(self.b.pointee(variable), original.name, original.flags), self.b.first(body));
        self.b.at(body, start, |b| {
            let value = b.load(variable);
            b.store(copy, value);
        });
        *self.spills[variable].insert(copy)
    }

    /// Writes the phis of an edge.
    pub(super) fn write(&mut self, copies: Copies) {
        for (variable, value) in copies {
            self.b.store(variable, value);
        }
    }
}
