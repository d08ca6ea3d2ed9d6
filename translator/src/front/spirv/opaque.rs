//! Function variables that hold images or samplers, which HLSL compilers make before they legalize a module.
//!
//! The IR has no such variables, so a load becomes the value that was stored, and a pointer parameter becomes the value
//! that it points to. That is exact while the stores to a variable are all in one block, and is refused otherwise.

use super::{Meaning, Reader};
use crate::ir::{Block, Contents, Space, Type, Value};
use crate::{Error, Result};

/// What was last stored to one of these variables.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    value: Value,
    block: Block,
    /// Whether it replaced another value, which a jump out of the block may still see.
    is_replacement: bool,
}

impl Reader<'_> {
    /// What a pointer type points to, if it is the type of one of these variables.
    pub(super) fn opaque_pointee(&self, pointer: Type) -> Option<Type> {
        let (pointee, space) = pointer.as_pointer()?;
        (space == Space::Function && self.b.types.holds(pointee, Contents::OPAQUE)).then_some(pointee)
    }

    /// Declares a variable, or with a value, a parameter.
    pub(super) fn opaque_variable(&mut self, id: u32, parameter: Option<(Value, Block)>) -> Result<()> {
        self.opaque_variables.push(parameter.map(|(value, block)| Stored { value, block, is_replacement: false }));
        self.define(id, Meaning::OpaqueVariable(self.opaque_variables.len() as u32 - 1))
    }

    pub(super) fn store_opaque(&mut self, variable: u32, value: Value) -> Result<()> {
        let (block, earlier) = (self.b.block, self.opaque_variables[variable as usize]);
        if earlier.is_some_and(|earlier| earlier.block != block) {
            return Err(self.not_legalized());
        }
        self.opaque_variables[variable as usize] = Some(Stored { value, block, is_replacement: earlier.is_some() });
        Ok(())
    }

    pub(super) fn load_opaque(&mut self, variable: u32) -> Result<Value> {
        match self.opaque_variables[variable as usize] {
            Some(stored) if !stored.is_replacement || self.open[stored.block] => self.visible(stored.value),
            _ => Err(self.not_legalized()),
        }
    }

    #[cold]
    pub(super) fn not_legalized(&self) -> Error {
        self.error("which image or sampler is meant depends on control flow or memory; run spirv-opt --legalize-hlsl")
    }
}
