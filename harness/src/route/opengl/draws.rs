//! Turns the commands of an OpenGL-style case into a script's, by the linker's map alone.

use shaderproof_translator::ir::Scalar;
use shaderproof_translator::link::{FirstRow, Located, ProgramMap};

use super::device::Device;
use super::resources::Resources;
use super::{failure, not_implemented};
use crate::format::Format;
use crate::outcome::{Step, Stop};
use crate::script::build::{Builder, ClearValues, program_stage};
use crate::script::opengl::{self, Attribute, Case};
use crate::script::{
    Action, Binding, BufferId, Check, ColorAttachment, Draw, Framebuffer, FramebufferId, FrontFace, Graphics,
    GraphicsState, ImageShape, IndexKind, Indices, InputRate, Pipeline, PixelProbe, Probe, ProgramId, Script, Source,
    Stage, Topology, VertexInput,
};

/// The script whose shaders stand for the linked modules of `stages`, in the same order.
pub(super) fn script(case: &Case, stages: &[Stage], map: &ProgramMap, device: &Device) -> Result<Script, Stop> {
    let mut builder = Builder::new(&case.path);
    let attach = |&stage: &Stage| program_stage(stage, builder.shader(stage.extension(), Source::Linked, case.line));
    let stages = stages.iter().map(attach).collect();
    let program = builder.program(stages);
    if case.commands.is_empty() {
        return Ok(builder.finish());
    }

    let [width, height] = case.window;
    let window = builder.blank_image("window", Format::R8G8B8A8_UNORM, ImageShape::flat(width, height));
    let colors = vec![ColorAttachment { location: 0, image: window, mip_level: 0, resolve: None }];
    let framebuffer = builder.framebuffer(Framebuffer { width, height, samples: 1, colors, depth_stencil: None });
    let (mut resources, bindings) = Resources::new(&mut builder, map, height)?;
    let [vertices, indices] = ["vertices", "indices"].map(|name| builder.texel_buffer(name, Format::R16_UINT));
    let first_row = device.link.state.first_row;
    let drawer = Drawer { map, program, bindings, framebuffer, first_row, vertices, indices };
    for opengl::Command { line, action } in &case.commands {
        let action = match action {
            opengl::Action::Uniform(opengl::Uniform::Named { name, .. }, value) => {
                resources.set_uniform(name, value).map_err(|message| failure(case, Step::Pipeline, message))?;
                continue;
            }
            &opengl::Action::BindTexture { unit, texture, .. } if case.textures[texture.0].size == [1; 3] => {
                let texel = &case.textures[texture.0].levels[0];
                resources.set_texture(unit, std::array::from_fn(|channel| f32::from(texel[channel]) / 255.0));
                continue;
            }
            &opengl::Action::Clear { color: Some(color), depth: None } => {
                ClearValues { color, ..ClearValues::default() }.clear(framebuffer)
            }
            opengl::Action::Draw(draw) => {
                resources.writes().into_iter().for_each(|(buffer, bytes)| builder.write(*line, buffer, bytes));
                drawer.draw(&mut builder, *line, draw)?
            }
            opengl::Action::Probe { pixels, .. } => {
                let ([x, y], [_, rows]) = (pixels.origin, pixels.size);
                let origin = [x, if first_row == FirstRow::Top { height - y - rows } else { y }];
                Action::Check(Check { buffer: window, probe: Probe::Pixels(PixelProbe { origin, ..pixels.clone() }) })
            }
            _ => return Err(not_implemented(Step::Pipeline, "piglit's commands on this target")),
        };
        builder.command(*line, action);
    }
    Ok(builder.finish())
}

struct Drawer<'a> {
    map: &'a ProgramMap,
    program: ProgramId,
    bindings: Vec<Binding>,
    framebuffer: FramebufferId,
    first_row: FirstRow,
    vertices: BufferId,
    indices: BufferId,
}

impl Drawer<'_> {
    /// Adds the commands that store a draw's data, and gives the one that draws.
    fn draw(&self, builder: &mut Builder, line: u32, draw: &opengl::Draw) -> Result<Action, Stop> {
        let opengl::Vertices::Indexed { indices: list, base_vertex: 0 } = &draw.vertices else {
            return Err(not_implemented(Step::Pipeline, "piglit's draws on this target"));
        };
        let topology =
            if draw.primitive == opengl::Primitive::Patches { Topology::PatchList } else { Topology::TriangleList };
        let count = list.iter().max().map_or(0, |&highest| highest as usize + 1);
        let mut locations = Vec::new();
        for attribute in &self.map.attributes {
            let given =
                draw.attributes.iter().find(|given| given.input == opengl::Input::Named(attribute.name.clone()));
            feed(&mut locations, attribute, given, count)?;
        }
        let stride = 16 * locations.len() as u32;
        let input = |(&Location { location, format, .. }, index): (&Location, u32)| VertexInput {
            location,
            buffer: self.vertices,
            format,
            offset: 16 * index,
            stride,
            rate: InputRate::Vertex,
        };
        let vertex_inputs = locations.iter().zip(0..).map(input).collect();
        let interleaved = (0..count).flat_map(|vertex| locations.iter().flat_map(move |fed| fed.values[vertex]));
        builder.write(line, self.vertices, interleaved.flat_map(u32::to_le_bytes).collect());
        builder.write(line, self.indices, bytemuck::cast_slice(list).to_vec());

        let front_face = match self.first_row {
            FirstRow::Bottom => FrontFace::Clockwise,
            FirstRow::Top => FrontFace::CounterClockwise,
        };
        let state = GraphicsState { front_face, ..GraphicsState::default() };
        let pipeline = builder.pipeline(Pipeline {
            name: "program".to_owned(),
            program: self.program,
            bindings: self.bindings.clone(),
            push_constants: None,
            graphics: Some(Graphics { framebuffer: self.framebuffer, vertex_inputs, topology, state }),
        });
        let indices = Some(Indices { buffer: self.indices, kind: IndexKind::U32, vertex_offset: 0 });
        Ok(Action::Draw(Draw { pipeline, indices, vertices: 0..list.len() as u32, instances: 0..1 }))
    }
}

/// What one input location reads.
struct Location {
    location: u32,
    format: Format,
    /// For each vertex.
    values: Vec<[u32; 4]>,
}

/// Adds the locations of `attribute` for `count` vertices. As in OpenGL, what is not `given` reads as (0, 0, 0, 1).
fn feed(
    locations: &mut Vec<Location>,
    attribute: &Located,
    given: Option<&Attribute>,
    count: usize,
) -> Result<(), Stop> {
    let (format, encode): (_, fn(f32) -> u32) = match attribute.shape.scalar {
        Scalar::F32 => (Format::R32G32B32A32_SFLOAT, f32::to_bits),
        Scalar::I32 => (Format::R32G32B32A32_SINT, |value| (value as i32).cast_unsigned()),
        Scalar::U32 => (Format::R32G32B32A32_UINT, |value| value as u32),
        other => return Err(not_implemented(Step::Pipeline, format!("vertex data of type {other}"))),
    };
    for column in 0..attribute.shape.columns * attribute.shape.length.unwrap_or(1) {
        let location = attribute.location + column;
        // Attributes may share a location, each with components of its own.
        let index = locations.iter().position(|fed| fed.location == location).unwrap_or_else(|| {
            locations.push(Location { location, format, values: vec![[0.0, 0.0, 0.0, 1.0].map(encode); count] });
            locations.len() - 1
        });
        let Some(given) = given.filter(|given| column < given.shape.columns.into()) else { continue };
        let rows = usize::from(given.shape.rows);
        for (value, vertex) in locations[index].values.iter_mut().zip(given.data.chunks(given.shape.components())) {
            let components = value.iter_mut().skip(attribute.component as usize);
            components
                .zip(&vertex[column as usize * rows..][..rows])
                .for_each(|(cell, &number)| *cell = encode(number.to_f32()));
        }
    }
    Ok(())
}
