//! Storage, atomic counter and transform feedback buffers: making, writing and probing them.

use super::Parser;
use crate::format::{Layout, Numeric, Scalar};
use crate::script::keywords::RELATIONS;
use crate::script::opengl::{Action, BufferSlot, BufferTarget};
use crate::script::tokens::{Tokens, expected};
use crate::script::{Margin, Parsed, Relation, ValueProbe, require};

const COUNTER: Scalar = Scalar { numeric: Numeric::Uint, bits: 32 };

const SCALARS: &[(&str, Scalar)] = &[
    ("float", Scalar { numeric: Numeric::Sfloat, bits: 32 }),
    ("double", Scalar { numeric: Numeric::Sfloat, bits: 64 }),
    ("int", Scalar { numeric: Numeric::Sint, bits: 32 }),
    ("uint", COUNTER),
    ("int64", Scalar { numeric: Numeric::Sint, bits: 64 }),
    ("uint64", Scalar { numeric: Numeric::Uint, bits: 64 }),
];

fn slot(target: BufferTarget, tokens: &mut Tokens<'_>) -> Parsed<BufferSlot> {
    Ok(BufferSlot { target, index: tokens.unit()? })
}

impl Parser {
    pub(super) fn buffer_command(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed {
        let counters = BufferTarget::AtomicCounter;
        match word {
            "atomic" if tokens.accept("counters") => {
                self.new_buffer(BufferSlot { target: counters, index: 0 }, 4, tokens)
            }
            "atomic" if tokens.phrase("counter buffer") => self.new_buffer(slot(counters, tokens)?, 4, tokens),
            "atomic" if tokens.accept("counter") => {
                self.write(slot(counters, tokens)?, 4 * tokens.count()? as usize, COUNTER, tokens)
            }
            "atomic" => Err(expected("`counter` or `counters`", tokens.next())),
            "xfb" => self.new_buffer(slot(BufferTarget::Feedback, tokens)?, 1, tokens),
            _ => {
                let slot = slot(BufferTarget::Storage, tokens)?;
                if !tokens.accept("subdata") {
                    return self.new_buffer(slot, 1, tokens);
                }
                let scalar = tokens.choice(SCALARS)?;
                self.write(slot, tokens.count()? as usize, scalar, tokens)
            }
        }
    }

    /// Reads a size in units of so many bytes.
    fn new_buffer(&mut self, slot: BufferSlot, unit: usize, tokens: &mut Tokens<'_>) -> Parsed {
        let size = self.spend(tokens.count()? as usize, unit)?;
        self.buffers.insert(slot, size);
        self.push(Action::NewBuffer(slot, size));
        Ok(())
    }

    fn write(&mut self, slot: BufferSlot, offset: usize, scalar: Scalar, tokens: &mut Tokens<'_>) -> Parsed {
        self.check_range(slot, offset, scalar)?;
        let bytes = scalar.encode(tokens.number(scalar)?).to_le_bytes()[..scalar.size()].to_vec();
        self.push(Action::WriteBuffer { slot, offset, bytes });
        Ok(())
    }

    fn check_range(&self, slot: BufferSlot, offset: usize, scalar: Scalar) -> Parsed {
        let (size, end) =
            (*self.buffers.get(&slot).ok_or_else(|| format!("there is no {slot}"))?, offset + scalar.size());
        require!(end <= size, "the value ends at byte {end}, but {slot} has {size} bytes");
        Ok(())
    }

    /// Reads the rest of a `probe`, if it is one of a buffer.
    pub(super) fn buffer_probe(&self, tokens: &mut Tokens<'_>) -> Parsed<Option<Action>> {
        // The last is the bytes in one unit of the offset.
        let (scalar, slot, unit) = if tokens.phrase("atomic counter buffer") {
            (COUNTER, slot(BufferTarget::AtomicCounter, tokens)?, 1)
        } else if tokens.phrase("atomic counter") {
            (COUNTER, BufferSlot { target: BufferTarget::AtomicCounter, index: 0 }, 4)
        } else if tokens.accept("ssbo") {
            (tokens.choice(SCALARS)?, slot(BufferTarget::Storage, tokens)?, 1)
        } else if tokens.phrase("xfb buffer") {
            let scalar = tokens.choice(&SCALARS[..2])?;
            (scalar, slot(BufferTarget::Feedback, tokens)?, scalar.size())
        } else {
            return Ok(None);
        };
        let offset = tokens.count()? as usize * unit;
        self.check_range(slot, offset, scalar)?;
        let relation = match slot.target {
            BufferTarget::Feedback => Relation::Near(Margin::Absolute(self.tolerance[0].into())),
            _ => match tokens.choice(RELATIONS)? {
                Relation::Equal if scalar.is_float() => Relation::Near(Margin::Absolute(f64::EPSILON)),
                relation => relation,
            },
        };
        let probe =
            ValueProbe { layout: Layout::scalar(scalar), offset, relation, expected: vec![tokens.number(scalar)?] };
        Ok(Some(Action::ProbeBuffer(slot, probe)))
    }
}
