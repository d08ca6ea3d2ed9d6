//! Draw calls, each in the oldest form that can say it.

use std::ops::Range;

use glow::HasContext;

use super::NEVER;
use super::context::Context;
use crate::engine::EngineError;

impl Context<'_> {
    fn require_base_instance(&self) -> Result<(), EngineError> {
        let is_offered = self.is.offers(42, NEVER, &["GL_ARB_base_instance", "GL_EXT_base_instance"]);
        self.is.require(is_offered, "draws from a base instance")
    }

    /// Draws from the vertex array.
    pub fn draw_vertices(&self, mode: u32, vertices: &Range<u32>, instances: &Range<u32>) -> Result<(), EngineError> {
        let (first, count, copies) = (vertices.start as i32, vertices.len() as i32, instances.len() as i32);
        // SAFETY: all vertex data is in buffers.
        unsafe {
            match instances.start {
                0 if copies == 1 => self.draw_arrays(mode, first, count),
                0 => self.draw_arrays_instanced(mode, first, count, copies),
                base => {
                    self.require_base_instance()?;
                    let more = self.more;
                    let draw = if self.is.is_es() {
                        more.DrawArraysInstancedBaseInstanceEXT
                    } else {
                        more.DrawArraysInstancedBaseInstance
                    };
                    draw(mode, first, count, copies, base);
                }
            }
        }
        Ok(())
    }

    /// Draws `count` indices of this type, from this byte of the element buffer on.
    pub fn draw_indices(
        &self,
        mode: u32,
        (kind, offset): (u32, usize),
        count: usize,
        base_vertex: u32,
        instances: &Range<u32>,
    ) -> Result<(), EngineError> {
        let (count, copies) = (count as i32, instances.len() as i32);
        // SAFETY: all vertex data and indices are in buffers.
        unsafe {
            match (base_vertex as i32, instances.start) {
                (0, 0) => self.draw_elements_instanced(mode, count, kind, offset as i32, copies),
                (vertex, 0) => {
                    self.is.require(self.is.offers(32, 32, &[]), "draws from a base vertex")?;
                    self.draw_elements_instanced_base_vertex(mode, count, kind, offset as i32, copies, vertex);
                }
                (vertex, base) => {
                    self.require_base_instance()?;
                    let draw = match self.is.is_es() {
                        true => self.more.DrawElementsInstancedBaseVertexBaseInstanceEXT,
                        false => self.more.DrawElementsInstancedBaseVertexBaseInstance,
                    };
                    draw(mode, count, kind, offset, copies, vertex, base);
                }
            }
        }
        Ok(())
    }
}
