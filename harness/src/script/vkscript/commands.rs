//! The commands of `[test]` that clear, draw and dispatch.

use super::{Dialect, Parser, state};
use crate::script::build::Rectangle;
use crate::script::keywords::TOPOLOGIES;
use crate::script::sections::STAGES;
use crate::script::tokens::{expected, look_up};
use crate::script::{
    Action, Dispatch, Draw, FramebufferId, Graphics, IndexKind, Indices, Parsed, Pipeline, PipelineId, Stage, Topology,
    require,
};

impl Parser<'_> {
    pub(super) fn command(&mut self, framebuffer: FramebufferId) -> Parsed {
        let line = self.tokens.line();
        let word = self.tokens.word("a command")?;
        let action = match word {
            "clear" => self.clear(framebuffer)?,
            _ if self.is_write(word) => self.write(word)?,
            "draw" => Some(Action::Draw(match self.tokens.next() {
                Some("rect") => self.draw_rectangle(line, framebuffer)?,
                Some("arrays") => self.draw_arrays(framebuffer)?,
                other => return Err(expected("`rect` or `arrays`", other)),
            })),
            "compute" if self.tokens.peek() != Some("entrypoint") => {
                let workgroups = self.tokens.array(|tokens| tokens.integer("a number of workgroups"))?;
                Some(Action::Dispatch(Dispatch { pipeline: self.pipeline(None)?, workgroups }))
            }
            "compute" | "vertex" | "tessellation" | "geometry" | "fragment" => return self.entry_point(word),
            "probe" | "relative" => return self.probe(line, word, framebuffer),
            "tolerance" => {
                self.tolerances = self.tokens.margins()?;
                require!(matches!(self.tolerances.len(), 1 | 4), "expected one or four tolerances");
                None
            }
            _ => return state::set(word, &mut self.tokens, &mut self.state),
        };
        if let Some(action) = action {
            self.builder.command(line, action);
        }
        Ok(())
    }

    fn clear(&mut self, framebuffer: FramebufferId) -> Parsed<Option<Action>> {
        let (tokens, values) = (&mut self.tokens, &mut self.clear_values);
        match tokens.next() {
            None => return Ok(Some(values.clear(framebuffer))),
            Some("color") => values.color = tokens.array(|tokens| tokens.float("a colour component"))?,
            Some("depth") => values.depth = tokens.float("a depth")?,
            Some("stencil") => values.stencil = tokens.integer("a stencil value")?,
            other => return Err(expected("`color`, `depth` or `stencil`", other)),
        }
        Ok(None)
    }

    fn entry_point(&mut self, first_word: &str) -> Parsed {
        let name = match first_word {
            "tessellation" => format!("tessellation {}", self.tokens.word("`control` or `evaluation`")?),
            _ => first_word.to_owned(),
        };
        self.tokens.expect("entrypoint")?;
        let attached = self.stages.iter_mut().find(|attached| Some(attached.stage) == look_up(&name, STAGES));
        attached.ok_or_else(|| format!("there is no {name} shader"))?.entry_point =
            self.tokens.word("a name")?.to_owned();
        Ok(())
    }

    /// The pipeline with the current shaders and state.
    fn pipeline(&mut self, graphics: Option<Graphics>) -> Parsed<PipelineId> {
        let stages = self.stages(graphics.is_none());
        let (needed, name) = if graphics.is_some() { (Stage::Vertex, "vertex") } else { (Stage::Compute, "compute") };
        require!(stages.iter().any(|attached| attached.stage == needed), "there is no {name} shader");
        let name = if graphics.is_some() { "graphics" } else { "compute" }.to_owned();
        let (program, bindings) = (self.builder.program(stages), self.bindings()?);
        Ok(self.builder.pipeline(Pipeline { name, program, bindings, push_constants: self.push_constants, graphics }))
    }

    fn draw_rectangle(&mut self, line: u32, framebuffer: FramebufferId) -> Parsed<Draw> {
        let is_amber = self.dialect == Dialect::Amber;
        require!(
            !is_amber || self.vertex_inputs.len() <= 1,
            "`draw rect` cannot be used with several columns of vertex data"
        );
        let [in_pixels, patch] = self.modifiers(["ortho", "patch"]);
        let [x, y, width, height] = self.tokens.array(|tokens| tokens.float("the rectangle's corner and size"))?;
        let rectangle = Rectangle { origin: [x, y], size: [width, height] };
        let rectangle = if in_pixels { rectangle.pixels_to_clip_space(self.framebuffer_size) } else { rectangle };
        let (mut corners, mut state) = (rectangle.strip(), self.state);
        if !is_amber {
            corners = rectangle.rows().to_vec();
            state.patch_control_points = 4;
        }
        let vertex_inputs = vec![self.builder.generated_vertices(line, &corners)?];
        let topology = if patch { Topology::PatchList } else { Topology::TriangleStrip };
        let pipeline = self.pipeline(Some(Graphics::new(framebuffer, vertex_inputs, topology, state)))?;
        Ok(Draw { pipeline, indices: None, vertices: 0..4, instances: 0..1 })
    }

    fn draw_arrays(&mut self, framebuffer: FramebufferId) -> Parsed<Draw> {
        let [indexed, instanced] = self.modifiers(["indexed", "instanced"]);
        let tokens = &mut self.tokens;
        let topology = tokens.choice(TOPOLOGIES)?;
        let [first, count] =
            tokens.array(|tokens| tokens.within("the first vertex and a count", 0, i32::MAX as u32))?;
        let instances =
            if instanced && tokens.peek().is_some() { tokens.integer("a number of instances")? } else { 1 };
        let (indices, vertices, source) = if indexed {
            let buffer = self.indices.ok_or_else(|| "an indexed draw needs an [indices] section".to_owned())?;
            (Some(Indices { buffer, kind: IndexKind::U32, vertex_offset: first }), 0..count, Some(buffer))
        } else {
            (None, first..first + count, self.vertex_inputs.first().map(|input| input.buffer))
        };
        if let Some(id) = source {
            let buffer = self.builder.readable(id)?;
            let available = buffer.size / buffer.layout.stride;
            require!(
                vertices.end as usize <= available,
                "the draw needs {} rows or indices, but there are {available}",
                vertices.end
            );
        }
        let graphics = Graphics::new(framebuffer, self.vertex_inputs.clone(), topology, self.state);
        Ok(Draw { pipeline: self.pipeline(Some(graphics))?, indices, vertices, instances: 0..instances })
    }

    /// Reads optional words in any order, and tells which were there.
    fn modifiers<const N: usize>(&mut self, words: [&str; N]) -> [bool; N] {
        let mut present = [false; N];
        while let Some(index) = words.iter().position(|word| self.tokens.accept(word)) {
            present[index] = true;
        }
        present
    }
}
