//! A Vulkan-style case that ran on OpenGL, as the commands of piglit's `shader_runner`.
//!
//! That has one program, one window and buffers that are filled a number at a time. It cannot load a texture.

use shaderproof_translator::back::glsl::{Resource, ResourceKind};
use shaderproof_translator::ir;
use shaderproof_translator::link::{Field, ProgramMap};

use super::sections::Sections;
use crate::engine::gl::{Code, ProgramSource, ShaderSource};
use crate::engine::{RoutedProgram, ShaderCode};
use crate::format::Numeric;
use crate::route::Router;
use crate::script::opengl::{
    self, Attribute, Author, BufferSlot, BufferTarget, Case, Component, Expected, GlEnum, Input, Primitive, Profile,
    Program, Shader, Shape, State, Uniform, Value, Vertices,
};
use crate::script::write::Unwritable;
use crate::script::write::opengl::shader_test;
use crate::script::{
    Action, Binding, Buffer, BufferId, Check, Command, Descriptor, Draw, FramebufferId, GraphicsState, InputRate,
    Pipeline, Probe, ProgramId, Script, Stage, Topology,
};

type Lowered<T = ()> = Result<T, Unwritable>;

fn lacks(what: &str) -> Unwritable {
    Unwritable { format: "a .shader_test", what: what.to_owned() }
}

fn require(condition: bool, what: &str) -> Lowered {
    if condition { Ok(()) } else { Err(lacks(what)) }
}

pub(crate) fn script_for_opengl(script: &Script, programs: &[RoutedProgram], router: &Router) -> Lowered<Sections> {
    let ProgramId(id) = script.pipelines.first().map_or(ProgramId(0), |pipeline| pipeline.program);
    require(script.pipelines.iter().all(|pipeline| pipeline.program.0 == id), "several programs")?;
    let (mut source, mut shaders) = (ProgramSource::default(), Vec::new());
    for shader in programs.get(id).iter().flat_map(|program| &program.shaders) {
        let ShaderCode::Glsl(module) = &shader.code else { continue };
        shaders.push(Shader::new(shader.stage, module.code.clone(), Author::Case));
        source.shaders.push(ShaderSource {
            name: String::new(),
            stage: shader.stage,
            code: Code::Translation(module.clone()),
        });
    }
    let profile = ProgramSource::profile_for(std::slice::from_ref(&source), Profile::Core);
    let case = Case::new(&script.path, 1, profile, vec![Program { shaders, separable: false }], Expected::Builds);
    let mut lowering = Lowering {
        script,
        source,
        map: router.link(&case),
        case,
        contents: script.buffers.iter().map(Buffer::contents).collect(),
        slots: Vec::new(),
        window: None,
    };
    if lowering.case.has_stage(Stage::Vertex) && profile != Profile::Es {
        let point_size =
            GlEnum::find("GL_PROGRAM_POINT_SIZE", GlEnum::CAPABILITIES).map(|name| State::Enabled(name, true));
        point_size
            .into_iter()
            .chain([State::ProvokingFirst(true)])
            .for_each(|state| lowering.push(opengl::Action::Set(state)));
    }
    lowering.commands(&script.commands)?;
    let window = lowering.window.map(|image| script[image].name.clone());
    Ok(Sections::of_piglit(&shader_test(&lowering.case)?, window))
}

struct Lowering<'a> {
    script: &'a Script,
    source: ProgramSource,
    /// What our linker says of the translations.
    map: Option<ProgramMap>,
    case: Case,
    /// What the host has put in each buffer.
    contents: Vec<Vec<u8>>,
    /// The storage buffers that are bound.
    slots: Vec<(BufferSlot, BufferId)>,
    window: Option<BufferId>,
}

impl Lowering<'_> {
    fn push(&mut self, action: opengl::Action) {
        self.case.commands.push(opengl::Command { line: 1, action });
    }

    fn commands(&mut self, commands: &[Command]) -> Lowered {
        for command in commands {
            match &command.action {
                Action::Write { buffer, offset, bytes } => {
                    self.contents[buffer.0][*offset..][..bytes.len()].copy_from_slice(bytes);
                    if let Some(slot) = self.slot_of(*buffer) {
                        require((offset | bytes.len()).is_multiple_of(4), "writes of single bytes")?;
                        self.push(opengl::Action::WriteBuffer { slot, offset: *offset, bytes: bytes.clone() });
                    }
                }
                Action::Clear(clear) => {
                    self.draw_to(clear.framebuffer)?;
                    self.push(opengl::Action::Clear { color: Some(clear.color), depth: None });
                }
                Action::Draw(draw) => self.draw(draw)?,
                Action::Dispatch(dispatch) => {
                    self.bind(&self.script[dispatch.pipeline])?;
                    self.push(opengl::Action::Dispatch { workgroups: dispatch.workgroups, size: None });
                }
                Action::Check(check) => self.check(check)?,
                Action::Repeat { count, body } => (0..*count).try_for_each(|_| self.commands(body))?,
                Action::Copy { .. } => return Err(lacks("copies between buffers")),
            }
        }
        Ok(())
    }

    fn slot_of(&self, buffer: BufferId) -> Option<BufferSlot> {
        self.slots.iter().find(|bound| bound.1 == buffer).map(|bound| bound.0)
    }

    fn check(&mut self, Check { buffer, probe }: &Check) -> Lowered {
        let action = match (probe, self.slot_of(*buffer)) {
            (Probe::Pixels(pixels), _) if self.window == Some(*buffer) => {
                opengl::Action::Probe { pixels: pixels.clone(), meaning: String::new() }
            }
            (Probe::Values(values), Some(slot)) => opengl::Action::ProbeBuffer(slot, values.clone()),
            _ => return Err(lacks("checks of anything but the window's pixels and a storage buffer's values")),
        };
        self.push(action);
        Ok(())
    }

    fn draw_to(&mut self, id: FramebufferId) -> Lowered {
        let framebuffer = &self.script[id];
        let [color] = framebuffer.colors.as_slice() else { return Err(lacks("several colour attachments")) };
        let image = &self.script[color.image];
        let is_plain = image.has_byte_levels()
            && image.layout.stride == 4
            && framebuffer.samples == 1
            && color.location + color.mip_level == 0;
        require(
            is_plain && image.data.iter().all(|&byte| byte == 0),
            "a framebuffer other than a blank one of four bytes",
        )?;
        require(self.window.is_none_or(|window| window == color.image), "several framebuffers")?;
        if self.window.replace(color.image).is_none() {
            self.case.window = [framebuffer.width, framebuffer.height];
            self.push(opengl::Action::Clear { color: Some([0.0; 4]), depth: None });
        }
        Ok(())
    }

    fn bind(&mut self, pipeline: &Pipeline) -> Lowered {
        let resources = Vec::from_iter(self.source.interfaces().flat_map(|(_, interface)| interface.resources.clone()));
        for resource in &resources {
            let is_own = |binding: &&Binding| {
                resource.source.is_some_and(|it| (it.set, it.binding) == (binding.set, binding.binding))
            };
            let elements = pipeline.bindings.iter().find(is_own).map_or(&[][..], |binding| &binding.elements);
            let ranges = elements.iter().take(resource.count as usize).map(|element| match *element {
                Descriptor::Buffer { buffer, offset, dynamic_offset, .. } => {
                    Ok((buffer, offset as usize + dynamic_offset as usize))
                }
                _ => Err(lacks("a texture's or an image's texels")),
            });
            let pushed = pipeline.push_constants.filter(|_| resource.is_push_constants).map(|buffer| Ok((buffer, 0)));
            for (range, element) in ranges.chain(pushed).zip(0..) {
                let (buffer, start) = range?;
                match resource.kind {
                    ResourceKind::StorageBlock if start == 0 => {
                        self.storage(resource.unit.unwrap_or(0) + element, buffer)?
                    }
                    ResourceKind::UniformBlock if resource.count == 1 && self.slot_of(buffer).is_none() => {
                        self.uniforms(resource, buffer, start)?;
                    }
                    _ => return Err(lacks("a buffer that is bound from an offset, in an array or in two ways")),
                }
            }
        }
        Ok(())
    }

    fn storage(&mut self, index: u32, buffer: BufferId) -> Lowered {
        let slot = BufferSlot { target: BufferTarget::Storage, index };
        if self.slots.contains(&(slot, buffer)) {
            return Ok(());
        }
        require(self.slots.iter().all(|bound| bound.0 != slot && bound.1 != buffer), "binding a storage buffer anew")?;
        self.slots.push((slot, buffer));
        let mut bytes = self.contents[buffer.0].clone();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        self.push(opengl::Action::NewBuffer(slot, bytes.len()));
        // `shader_runner` leaves a new buffer's contents to the driver.
        self.push(opengl::Action::WriteBuffer { slot, offset: 0, bytes });
        Ok(())
    }

    /// Sets each member of a block to what the buffer holds there.
    fn uniforms(&mut self, block: &Resource, buffer: BufferId, start: usize) -> Lowered {
        let descriptor =
            self.map.iter().flat_map(|map| &map.descriptors).find(|descriptor| descriptor.name == block.name);
        let fields: Vec<Field> = descriptor.ok_or_else(|| lacks("the contents of this uniform buffer"))?.fields.clone();
        for field in fields {
            let (size, shape) = (field.shape.component_size() as usize, field.shape);
            let bytes = self.contents[buffer.0].get(start..).unwrap_or_default();
            let bits = |offset: usize| {
                bytes
                    .get(offset..offset + size)
                    .map(|it| it.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            };
            let components = field
                .offsets(0)
                .map_while(bits)
                .map(|bits| component(shape.scalar, bits))
                .collect::<Lowered<Vec<_>>>()?;
            let own = Shape { columns: shape.columns as u8, rows: shape.rows as u8 };
            for (index, components) in components.chunks_exact(own.components()).enumerate() {
                let name = if shape.length.is_some() {
                    format!("{}[{index}]", field.name.trim_end_matches("[0]"))
                } else {
                    field.name.clone()
                };
                self.push(opengl::Action::Uniform(
                    Uniform::named(name),
                    Value { shape: own, components: components.to_vec() },
                ));
            }
        }
        Ok(())
    }

    fn draw(&mut self, draw: &Draw) -> Lowered {
        let pipeline = &self.script[draw.pipeline];
        let graphics = pipeline.graphics.as_ref().ok_or_else(|| lacks("a draw without state"))?;
        let patch_control_points = graphics.state.patch_control_points;
        let is_usual = graphics.state == GraphicsState { patch_control_points, ..GraphicsState::default() };
        require(is_usual, "this pipeline's fixed-function state")?;
        self.draw_to(graphics.framebuffer)?;
        self.bind(pipeline)?;

        let vertices = match draw.indices {
            None => Vertices::Range(draw.vertices.clone()),
            Some(own) => {
                let all = self.contents[own.buffer.0].chunks_exact(own.kind as usize);
                let indices = all.map(|bytes| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte)));
                let indices = indices.skip(draw.vertices.start as usize).take(draw.vertices.len()).collect();
                Vertices::Indexed { indices, base_vertex: own.vertex_offset }
            }
        };
        let mut attributes = Vec::new();
        let inputs = self.source.interfaces().filter(|own| own.0 == Stage::Vertex).flat_map(|own| &own.1.inputs);
        for input in inputs {
            let bound = graphics.vertex_inputs.iter().find(|bound| Some(bound.location) == input.location);
            let bound = bound
                .filter(|bound| bound.rate == InputRate::Vertex)
                .ok_or_else(|| lacks("attributes of instances"))?;
            let (bytes, format) =
                (self.contents[bound.buffer.0].get(bound.offset as usize..).unwrap_or_default(), bound.format);
            let rows = format.layout().fields.len();
            let value = |value: f64| match format.numeric() {
                Numeric::Sint => Component::Int(value as i32),
                Numeric::Uint => Component::Uint(value as u32),
                _ => Component::Float(value as f32),
            };
            let texels = bytes.chunks(bound.stride.max(1) as usize).filter(|texel| texel.len() >= format.size());
            let data = texels.flat_map(|texel| format.color(texel).into_iter().take(rows).map(value)).collect();
            let shape = Shape { columns: 1, rows: rows as u8 };
            attributes.push(Attribute { input: Input::Named(input.name.clone()), first_column: 0, shape, data });
        }
        if graphics.topology == Topology::PatchList {
            self.push(opengl::Action::Set(State::PatchVertices(patch_control_points)));
        }
        let instances = draw.instances.clone();
        self.push(opengl::Action::Draw(opengl::Draw {
            instances,
            ..opengl::Draw::new(primitive(graphics.topology), vertices, attributes)
        }));
        Ok(())
    }
}

fn component(scalar: ir::Scalar, bits: u64) -> Lowered<Component> {
    Ok(match scalar {
        ir::Scalar::F32 => Component::Float(f32::from_bits(bits as u32)),
        ir::Scalar::F64 => Component::Double(f64::from_bits(bits)),
        ir::Scalar::I32 | ir::Scalar::Bool => Component::Int(bits as i32),
        ir::Scalar::U32 => Component::Uint(bits as u32),
        ir::Scalar::I64 => Component::Int64(bits as i64),
        ir::Scalar::U64 => Component::Uint64(bits),
        _ => return Err(lacks("uniforms of 8 or 16 bits")),
    })
}

fn primitive(topology: Topology) -> Primitive {
    match topology {
        Topology::PointList => Primitive::Points,
        Topology::LineList => Primitive::Lines,
        Topology::LineStrip => Primitive::LineStrip,
        Topology::TriangleList => Primitive::Triangles,
        Topology::TriangleStrip => Primitive::TriangleStrip,
        Topology::TriangleFan => Primitive::TriangleFan,
        Topology::LineListWithAdjacency => Primitive::LinesAdjacency,
        Topology::LineStripWithAdjacency => Primitive::LineStripAdjacency,
        Topology::TriangleListWithAdjacency => Primitive::TrianglesAdjacency,
        Topology::TriangleStripWithAdjacency => Primitive::TriangleStripAdjacency,
        Topology::PatchList => Primitive::Patches,
    }
}
