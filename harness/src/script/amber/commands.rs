//! `RUN`, `CLEAR`, `COPY` and `REPEAT`.

use super::resolve::ReadyPipeline;
use super::{Parser, unknown};
use crate::script::build::Rectangle;
use crate::script::keywords::TOPOLOGIES;
use crate::script::tokens::{Tokens, expected};
use crate::script::{Action, Dispatch, Draw, Graphics, Indices, Parsed, Pipeline, Topology, limits, require};

impl Parser<'_> {
    pub(super) fn top_level_command(&mut self, pipelines: &mut [ReadyPipeline]) -> Parsed {
        let line = self.tokens.line();
        let word = self.tokens.word("a command")?;
        if word != "REPEAT" {
            return self.command(word, pipelines);
        }
        let count = self.tokens.within("a count", 1, limits::REPEAT_COUNT)?;
        let block = self.tokens;
        // The first round is on its own, because later ones start with the clear values that it leaves.
        self.repeated_commands(pipelines)?;
        if count > 1 {
            self.tokens = block;
            let start = self.builder.script.commands.len();
            self.repeated_commands(pipelines)?;
            let body = self.builder.script.commands.split_off(start);
            self.builder.command(line, Action::Repeat { count: count - 1, body });
        }
        Ok(())
    }

    fn repeated_commands(&mut self, pipelines: &mut [ReadyPipeline]) -> Parsed {
        while let Some(word) = self.tokens.next_in_block("REPEAT")? {
            self.command(word, pipelines)?;
        }
        Ok(())
    }

    fn command(&mut self, word: &str, pipelines: &mut [ReadyPipeline]) -> Parsed {
        let line = self.tokens.line();
        match word {
            "EXPECT" => self.expectation(line)?,
            "COPY" => self.copy(line)?,
            "RUN" => {
                // Timing a run changes nothing that a check can see.
                self.tokens.accept("TIMED_EXECUTION");
                let ready = &pipelines[self.pipelines.index(self.tokens.word("a pipeline")?)?];
                let action = self.run(line, ready)?;
                self.builder.command(line, action);
            }
            "CLEAR" | "CLEAR_COLOR" | "CLEAR_DEPTH" | "CLEAR_STENCIL" => {
                let ready = &mut pipelines[self.pipelines.index(self.tokens.word("a pipeline")?)?];
                let framebuffer = graphics(&ready.pipeline)?.framebuffer;
                let values = &mut ready.clear_values;
                match word {
                    "CLEAR_COLOR" => values.color = self.tokens.array(color_component)?,
                    "CLEAR_DEPTH" => values.depth = self.tokens.float("a depth")?,
                    "CLEAR_STENCIL" => values.stencil = self.tokens.within("a stencil value", 0, 255)?,
                    _ => self.builder.command(line, values.clear(framebuffer)),
                }
            }
            _ => return Err(unknown("command in a REPEAT block", word)),
        }
        self.tokens.end_of_line()
    }

    fn copy(&mut self, line: u32) -> Parsed {
        let from = self.buffers.read(&mut self.tokens)?.id;
        self.tokens.expect("TO")?;
        let to = self.buffers.read(&mut self.tokens)?.id;
        require!(from != to, "a buffer cannot be copied to itself");
        let source = self.builder.readable(from)?;
        let (size, shape) = (source.size, source.image);
        match shape {
            // As in Amber, the destination takes the source's size, but here it never shrinks under its other uses.
            _ if self.builder.script[to].size >= size || self.builder.script[to].image.is_some() => {}
            Some(shape) => self.builder.shape(to, shape)?,
            None => self.builder.resize(to, size)?,
        }
        let target = self.builder.readable(to)?;
        require!(target.size == size, "`{}` has {} bytes, not the {size} to be copied", target.name, target.size);
        self.builder.command(line, Action::Copy { from, to });
        Ok(())
    }

    fn run(&mut self, line: u32, ready: &ReadyPipeline) -> Parsed<Action> {
        let mut pipeline = ready.pipeline.clone();
        let Some(graphics) = &mut pipeline.graphics else {
            let workgroups = self.tokens.array(|tokens| tokens.integer("a number of workgroups"))?;
            return Ok(Action::Dispatch(Dispatch { pipeline: self.builder.pipeline(pipeline), workgroups }));
        };
        let positions = match self.tokens.next() {
            Some("DRAW_ARRAY") => return self.draw_array(ready).map(Action::Draw),
            Some("DRAW_RECT") => {
                require!(graphics.vertex_inputs.len() <= 1, "DRAW_RECT cannot use a pipeline with several VERTEX_DATA");
                self.rectangle(graphics)?.strip()
            }
            Some("DRAW_GRID") => {
                require!(graphics.vertex_inputs.is_empty(), "DRAW_GRID cannot use a pipeline with VERTEX_DATA");
                let rectangle = self.rectangle(graphics)?;
                self.tokens.expect("CELLS")?;
                let cells = self.tokens.array(|tokens| tokens.within("a number of cells", 1, u32::MAX))?;
                let count = u64::from(cells[0]) * u64::from(cells[1]);
                require!(count <= limits::GRID_CELLS, "{count} cells are past the limit of {}", limits::GRID_CELLS);
                graphics.topology = Topology::TriangleList;
                // A budget that only counts is spared the vertices.
                let mut after = self.builder.budget;
                after.spend(count as usize * size_of::<[[f32; 2]; 6]>())?;
                if after.makes_data() {
                    rectangle.grid(cells)
                } else {
                    self.builder.budget = after;
                    Vec::new()
                }
            }
            other => return Err(expected("DRAW_RECT, DRAW_GRID or DRAW_ARRAY for a graphics pipeline", other)),
        };
        graphics.vertex_inputs = vec![self.builder.generated_vertices(line, &positions)?];
        let pipeline = self.builder.pipeline(pipeline);
        Ok(Action::Draw(Draw { pipeline, indices: None, vertices: 0..positions.len() as u32, instances: 0..1 }))
    }

    fn rectangle(&mut self, graphics: &Graphics) -> Parsed<Rectangle> {
        self.tokens.expect("POS")?;
        let origin = self.tokens.array(|tokens| tokens.float("a position in pixels"))?;
        self.tokens.expect("SIZE")?;
        let size = self.tokens.array(|tokens| tokens.float("a size in pixels"))?;
        let framebuffer = &self.builder.script[graphics.framebuffer];
        Ok(Rectangle { origin, size }.pixels_to_clip_space([framebuffer.width, framebuffer.height]))
    }

    fn draw_array(&mut self, ready: &ReadyPipeline) -> Parsed<Draw> {
        const MOST: u32 = i32::MAX as u32;
        let tokens = &mut self.tokens;
        let mut indexed = tokens.accept("INDEXED");
        tokens.expect("AS")?;
        let graphics = Graphics { topology: tokens.choice(TOPOLOGIES)?, ..graphics(&ready.pipeline)?.clone() };
        let (mut start, mut count, mut first_instance, mut instances) = (0, None, 0, 1);
        while let Some(option) = tokens.next() {
            match option {
                "INDEXED" => indexed = true,
                "START_IDX" => start = tokens.within("the first vertex", 0, MOST)?,
                "COUNT" => count = Some(tokens.within("a count", 1, MOST)?),
                "START_INSTANCE" => first_instance = tokens.within("the first instance", 0, MOST)?,
                "INSTANCE_COUNT" => instances = tokens.within("a count", 1, MOST)?,
                _ => return Err(unknown("DRAW_ARRAY option", option)),
            }
        }
        require!(!indexed || ready.indices.is_some(), "an INDEXED draw needs INDEX_DATA");
        // Amber hands START_IDX to an indexed draw as the vertex offset, and always starts at the first index.
        let indices = ready.indices.filter(|_| indexed).map(|indices| Indices { vertex_offset: start, ..indices });
        let source = indices.map(|indices| indices.buffer).or(graphics.vertex_inputs.first().map(|input| input.buffer));
        let available = source.map(|id| (self.builder.script[id].size / self.builder.script[id].layout.stride) as u32);
        let count = count.or(available.map(|available| available.saturating_sub(start)));
        let count = count.ok_or_else(|| "a draw without VERTEX_DATA needs a COUNT".to_owned())?;
        if let Some(available) = available {
            require!(
                start + count <= available,
                "START_IDX plus COUNT is {}, but the buffer has {available} elements",
                start + count
            );
        }
        let pipeline = self.builder.pipeline(Pipeline { graphics: Some(graphics), ..ready.pipeline.clone() });
        let vertices = if indexed { 0..count } else { start..start + count };
        Ok(Draw { pipeline, indices, vertices, instances: first_instance..first_instance + instances })
    }
}

fn graphics(pipeline: &Pipeline) -> Parsed<&Graphics> {
    Ok(pipeline.graphics.as_ref().ok_or_else(|| format!("`{}` is not a graphics pipeline", pipeline.name))?)
}

/// Reads an integer up to 255 as a fraction of 255.
pub(super) fn color_component(tokens: &mut Tokens<'_>) -> Parsed<f32> {
    Ok(tokens.within("a colour component", 0, 255)? as f32 / 255.0)
}
