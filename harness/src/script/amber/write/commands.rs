//! `RUN`, `CLEAR`, `COPY` and `REPEAT`.

use super::{Writer, Written, float, require, spelt};
use crate::format::{Format, Numeric, Scalar};
use crate::script::build::{ClearValues, Rectangle, intern, passthrough_shader, program_stage};
use crate::script::keywords::TOPOLOGIES;
use crate::script::{
    Action, BufferId, Clear, Command, Draw, Graphics, GraphicsState, InputRate, Pipeline, Program, ProgramId, Shader,
    ShaderId, Source, Stage, Topology, Usage, VertexInput,
};

impl Writer {
    pub(super) fn commands(&mut self, commands: &[Command]) -> Written {
        let mut text = String::new();
        for (index, Command { action, .. }) in commands.iter().enumerate() {
            let lines = match action {
                // They have become first contents.
                Action::Write { .. } => String::new(),
                Action::Copy { from, to } => format!("COPY {} TO {}\n", self.buffer(*from)?, self.buffer(*to)?),
                Action::Clear(clear) => self.clear(clear, &commands[index..])?,
                Action::Draw(draw) => self.draw(draw).map(|(pipeline, rest)| format!("RUN {pipeline} {rest}\n"))?,
                Action::Dispatch(dispatch) => {
                    let (pipeline, [x, y, z]) = (self.script[dispatch.pipeline].clone(), dispatch.workgroups);
                    format!("RUN {} {x} {y} {z}\n", self.pipeline(&pipeline, None)?)
                }
                Action::Check(check) => self.check(check)?,
                Action::Repeat { count, body } => {
                    self.forget_clear_values();
                    let body = self.commands(body)?;
                    // The parser sets the first round apart.
                    let is_after_a_round = text.ends_with(&body) && !body.is_empty();
                    text.truncate(text.len() - if is_after_a_round { body.len() } else { 0 });
                    let lines = String::from_iter(body.lines().map(|line| format!("  {line}\n")));
                    format!("REPEAT {}\n{lines}END\n", count + u32::from(is_after_a_round))
                }
            };
            text += &lines;
        }
        Ok(text)
    }

    fn forget_clear_values(&mut self) {
        self.pipelines.iter_mut().for_each(|pipeline| pipeline.clear_values.fill(String::new()));
    }

    /// Amber keeps a multisampled image only within one pipeline, so that of the next draw does the clearing.
    fn clear(&mut self, clear: &Clear, later: &[Command]) -> Written {
        let draws = later.iter().chain(&self.script.commands).filter_map(|command| match &command.action {
            Action::Draw(draw) => Some(draw),
            _ => None,
        });
        let target = |draw: &Draw| self.script[draw.pipeline].graphics.as_ref().map(|graphics| graphics.framebuffer);
        let name = match draws.into_iter().find(|draw| target(draw) == Some(clear.framebuffer)).cloned() {
            Some(draw) => self.draw(&draw)?.0,
            None => self.clearing_pipeline(clear)?,
        };
        let levels = clear.color.map(|channel| (channel * 255.0).round() as u8);
        let is_of_bytes =
            self.script[clear.framebuffer].colors.iter().all(|color| self.script[color.image].has_byte_levels());
        let is_exact = levels.map(|level| f32::from(level) / 255.0) == clear.color;
        require(is_exact || is_of_bytes, "a clear colour that is not in levels of 255")?;

        let mut text = String::new();
        let wanted = clear_values(ClearValues { color: clear.color, depth: clear.depth, stencil: clear.stencil });
        for pipeline in self.pipelines.iter_mut().filter(|pipeline| pipeline.name == name) {
            let settings = ["COLOR", "DEPTH", "STENCIL"].iter().zip(&wanted).zip(&mut pipeline.clear_values);
            for ((kind, wanted), current) in settings.filter(|((_, wanted), current)| wanted != current) {
                text += &format!("CLEAR_{kind} {name} {wanted}\n");
                current.clone_from(wanted);
            }
        }
        Ok(format!("{text}CLEAR {name}\n"))
    }

    fn clearing_pipeline(&mut self, clear: &Clear) -> Written {
        let sources = [
            (Stage::Vertex, passthrough_shader()),
            (Stage::Fragment, Source::Glsl("#version 450\nvoid main() {}".to_owned())),
        ];
        let stages = sources.map(|(stage, source)| {
            let (name, path) = (format!("clearing_{}", stage.extension()), self.script.path.clone());
            let shader = Shader { name, source, environment: None, path, first_line: 1, includes: Vec::new() };
            program_stage(stage, ShaderId(intern(&mut self.script.shaders, shader)))
        });
        let program = intern(&mut self.script.programs, Program { stages: stages.into() });
        let graphics = Graphics::new(clear.framebuffer, Vec::new(), Topology::TriangleStrip, GraphicsState::default());
        let pipeline = Pipeline {
            name: "clearing".to_owned(),
            program: ProgramId(program),
            bindings: Vec::new(),
            push_constants: None,
            graphics: Some(graphics),
        };
        self.pipeline(&pipeline, None)
    }

    /// The pipeline's name, and the rest of the `RUN`.
    fn draw(&mut self, draw: &Draw) -> Written<(String, String)> {
        let mut pipeline = self.script[draw.pipeline].clone();
        let Some(graphics) = &mut pipeline.graphics else { return Err(super::lacks("a draw without state")) };
        if let Some(shape) = self.rectangle(draw, graphics) {
            graphics.vertex_inputs.clear();
            return Ok((self.pipeline(&pipeline, None)?, shape));
        }
        require(!draw.vertices.is_empty() && !draw.instances.is_empty(), "an empty draw")?;
        require(draw.indices.is_none() || draw.vertices.start == 0, "an indexed draw that leaves indices out")?;
        self.complete_vertex_inputs(draw, &mut graphics.vertex_inputs);

        let mut text = format!("DRAW_ARRAY AS {}", spelt(TOPOLOGIES, graphics.topology));
        let (count, mut start, mut indices) = (draw.vertices.len(), draw.vertices.start, None);
        if let Some(own) = draw.indices {
            // Amber adds START_IDX to each index, and yet wants that many more of them.
            let buffer = &self.script[own.buffer];
            let needed = (own.vertex_offset as usize + count) * own.kind as usize;
            let format = Format::from_components(Scalar { numeric: Numeric::Uint, bits: 8 * own.kind as u8 }, 1);
            let is_unfit = buffer.size < needed || buffer.layout.stride != own.kind as usize;
            let mut data = buffer.data.clone();
            data.resize(needed, 0);
            let longer = format.filter(|_| is_unfit).map(|format| self.add_buffer("indices", format, data));
            (start, indices) = (own.vertex_offset, Some(longer.unwrap_or(own.buffer)));
            text += " INDEXED";
        }
        text += &format!(" START_IDX {start} COUNT {count}");
        if draw.instances != (0..1) {
            text += &format!(" START_INSTANCE {} INSTANCE_COUNT {}", draw.instances.start, draw.instances.len());
        }
        Ok((self.pipeline(&pipeline, indices)?, text))
    }

    /// Amber has no stride of 0, and draws only as many vertices as its first vertex buffer has elements.
    fn complete_vertex_inputs(&mut self, draw: &Draw, inputs: &mut Vec<VertexInput>) {
        for input in inputs.iter_mut().filter(|input| input.stride == 0) {
            let mut value = self.script[input.buffer].data.clone();
            value.resize(input.offset as usize + input.format.size(), 0);
            let value = &value[input.offset as usize..];
            let buffer = self.shared_buffer("constant", value.repeat(draw.instances.end as usize));
            *input = VertexInput { buffer, offset: 0, stride: value.len() as u32, rate: InputRate::Instance, ..*input };
        }
        let is_long_enough = |input: &VertexInput| {
            let buffer = &self.script[input.buffer];
            draw.indices.is_some() || buffer.size / buffer.layout.stride >= draw.vertices.end as usize
        };
        match inputs.iter().position(is_long_enough) {
            Some(first) => inputs[..=first].rotate_right(1),
            None => {
                let location = (0..).find(|&at| inputs.iter().all(|input| input.location != at)).unwrap_or(0);
                let size = 4 * draw.vertices.end.max(draw.instances.end) as usize;
                let (buffer, format) = (self.shared_buffer("unread", vec![0; size]), Format::R32_UINT);
                inputs.insert(
                    0,
                    VertexInput { location, buffer, format, offset: 0, stride: 4, rate: InputRate::Instance },
                );
            }
        }
    }

    fn shared_buffer(&mut self, name: &str, data: Vec<u8>) -> BufferId {
        let is_same = |it: &crate::script::Buffer| it.name == name && it.usage.is_empty() && it.data == data;
        let known = self.script.buffers.iter().position(is_same).map(BufferId);
        known.unwrap_or_else(|| self.add_buffer(name, Format::R32_UINT, data))
    }

    /// The `DRAW_RECT` or `DRAW_GRID` that has just the vertices of `draw`, if there is one.
    fn rectangle(&self, draw: &Draw, graphics: &Graphics) -> Option<String> {
        let &[input] = graphics.vertex_inputs.as_slice() else { return None };
        let format = Format::R32G32_SFLOAT;
        let usual = VertexInput { location: 0, format, offset: 0, stride: 8, rate: InputRate::Vertex, ..input };
        let buffer = &self.script[input.buffer];
        let is_plain = input == usual && draw.indices.is_none() && draw.vertices.start == 0 && draw.instances == (0..1);
        let bytes = buffer.data.get(..8 * draw.vertices.len()).filter(|_| is_plain)?;
        let is_constant = !buffer.usage.intersects(Usage::WRITABLE);
        let positions = Vec::from_iter(bytes.chunks_exact(8).map(bytemuck::pod_read_unaligned::<[f32; 2]>));
        let (first, last, cells) = match (graphics.topology, positions.len()) {
            (Topology::TriangleStrip, 4) => (positions[1], positions[2], None),
            (Topology::TriangleList, count @ 6..) => {
                let columns = positions.chunks_exact(6).take_while(|cell| cell[2][1] == positions[2][1]).count().max(1);
                (positions[2], positions[count - 6], Some([columns as u32, (count / 6 / columns) as u32]))
            }
            _ => return None,
        };
        let framebuffer = &self.script[graphics.framebuffer];
        let whole = [framebuffer.width, framebuffer.height];
        let pixel = |corner: [f32; 2]| [0, 1].map(|axis| ((corner[axis] + 1.0) / 2.0 * whole[axis] as f32).round());
        let (origin, end) = (pixel(first), pixel(last));
        let size = [end[0] - origin[0], end[1] - origin[1]];
        let rectangle = Rectangle { origin, size }.pixels_to_clip_space(whole);
        let [x, y, width, height] = [origin[0], origin[1], size[0], size[1]].map(|value| value as i64);
        let place = format!("POS {x} {y} SIZE {width} {height}");
        let (vertices, text) = match cells {
            Some(cells) => (rectangle.grid(cells), format!("DRAW_GRID {place} CELLS {} {}", cells[0], cells[1])),
            None => (rectangle.strip(), format!("DRAW_RECT {place}")),
        };
        (vertices == positions && is_constant).then_some(text)
    }
}

/// What follows the pipeline's name in `CLEAR_COLOR`, `CLEAR_DEPTH` and `CLEAR_STENCIL`.
pub(super) fn clear_values(ClearValues { color, depth, stencil }: ClearValues) -> [String; 3] {
    [color.map(|channel| ((channel * 255.0).round() as u8).to_string()).join(" "), float(depth), stencil.to_string()]
}
