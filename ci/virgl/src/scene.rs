//! One draw or dispatch around a shader, with all its data, for either side to run.

use shaderproof_translator::ir::Stage;
use shaderproof_translator::tgsi::{
    self, File, Mask, Opcode, Primitive, PropertyName, Semantic, SemanticName, Shader, TextureTarget, transform,
};

use crate::inputs::Inputs;
use crate::observe::{Points, Trace, VERTICES_OF_INVOCATION, count, written};
use crate::{Result, partners};

/// What an output holds before the run, so that a missing write shows.
pub const UNWRITTEN: u32 = 0x0123_4567;

#[derive(Clone, Copy, PartialEq)]
pub enum Texel {
    Floats,
    Bytes,
    Depth,
    Unsigned,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Vertices,
    Constants,
    Buffer,
    Texture(TextureTarget, Texel),
    Image(Texel),
    Color,
}

pub struct Resource {
    pub role: Role,
    pub stage: Stage,
    pub slot: u32,
    /// In texels.
    pub size: [u32; 2],
    pub words: Vec<u32>,
    /// The channels that are defined afterwards.
    pub mask: Mask,
}

impl Resource {
    pub fn is_output(&self) -> bool {
        matches!(self.role, Role::Buffer | Role::Image(_) | Role::Color) && !self.mask.is_empty()
    }
}

pub struct Scene {
    pub shaders: Vec<Shader>,
    pub resources: Vec<Resource>,
    pub workgroups: Option<[u32; 3]>,
    pub primitive: Primitive,
    pub vertices: u32,
    pub attributes: u32,
    /// The width and height of the framebuffer.
    pub side: u32,
}

impl Scene {
    /// Nothing if a trace is asked for, and would be empty or written by several invocations.
    pub fn new(source: &Shader, seed: u64, is_traced: bool) -> Result<Option<Self>> {
        use PropertyName::*;
        let (stage, inputs, mut trace) = (source.stage, &mut Inputs::new(source, seed), Trace::default());
        let is_parallel = [Invocations, PatchVertices, BlockWidth, BlockHeight, BlockDepth]
            .iter()
            .any(|&it| source.property(it) > Some(1));
        let shader = if is_traced { transform(source, &mut trace)? } else { source.clone() };
        if is_traced && (trace.results == 0 || is_parallel || stage == Stage::TessellationEvaluation) {
            return Ok(None);
        }
        // The order of invocations is open, so one runs alone where it could show.
        let is_alone =
            shader.instructions.iter().any(|it| it.opcode == Opcode::STORE || it.opcode.name().starts_with("ATOM"));
        let mut scene = Self {
            shaders: Vec::new(),
            resources: Vec::new(),
            workgroups: None,
            primitive: Primitive::Points,
            vertices: 3,
            attributes: 1,
            side: 1,
        };
        scene.add_resources(source, inputs)?;
        if is_traced {
            scene.add(
                Role::Buffer,
                stage,
                count(source, File::Buffer).into(),
                vec![UNWRITTEN; trace.results as usize * 4],
            );
        }
        let mut recorded = 0;
        match stage {
            Stage::Compute => {
                let counts = source.find(File::SystemValue, SemanticName::BlockId).is_some() && !is_traced;
                scene.workgroups = Some(if counts { [2, 3, 1] } else { [1; 3] });
            }
            Stage::Vertex => {
                (scene.vertices, scene.attributes) =
                    (if is_alone { 1 } else { 12 }, count(source, File::Input).max(1).into());
                let registers = (0..scene.vertices * scene.attributes).map(|it| it % scene.attributes);
                let words = registers.flat_map(|register| inputs.register(File::Input, 0, register)).collect();
                scene.add(Role::Vertices, stage, 0, words);
                recorded = scene.vertices;
            }
            Stage::Geometry => {
                scene.primitive = Primitive::ALL[source.property(InputPrimitive).unwrap_or(0) as usize];
                scene.vertices = vertices_of(scene.primitive);
                let invocations = source.property(Invocations).unwrap_or(1);
                recorded =
                    invocations * VERTICES_OF_INVOCATION + 2 * source.property(MaximumOutputVertices).unwrap_or(0);
            }
            Stage::TessellationEvaluation => {
                scene.shaders.push(partners::control(source, scene.vertices, inputs)?);
                (scene.primitive, recorded) = (Primitive::Patches, 49);
            }
            Stage::TessellationControl => {
                let (evaluation, registers) = partners::evaluation(source)?;
                scene.add(Role::Buffer, evaluation.stage, partners::RECORD, vec![UNWRITTEN; registers as usize * 4]);
                scene.shaders.extend([evaluation, tgsi::parse("FRAG END")?]);
                scene.primitive = Primitive::Patches;
            }
            Stage::Fragment => (scene.primitive, scene.side) = (Primitive::Triangles, if is_alone { 1 } else { 4 }),
        }
        if !matches!(stage, Stage::Vertex | Stage::Compute) {
            let (feeder, constants) = partners::feeder(source, inputs)?;
            scene.shaders.push(feeder);
            scene.add(Role::Constants, Stage::Vertex, 0, constants);
            let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0], [0.5, 0.25], [-0.5, 2.0], [1.5, -0.75]];
            let words = corners[..scene.vertices as usize].iter().flat_map(|&[x, y]| [x, y, 0.5, 1.0_f32]);
            scene.add(Role::Vertices, Stage::Vertex, 0, words.map(f32::to_bits).collect());
        }
        if recorded != 0 {
            let outputs = count(source, File::Output);
            scene.add(
                Role::Buffer,
                Stage::Fragment,
                partners::RECORD,
                vec![UNWRITTEN; (recorded as usize * usize::from(outputs) * 4).max(4)],
            );
            scene.shaders.extend([transform(&shader, &mut Points::default())?, partners::recorder(source, outputs)?]);
        } else {
            scene.shaders.push(shader);
        }
        if stage != Stage::Compute {
            scene.add_colors(source);
        }
        scene.shaders.sort_by_key(|shader| shader.stage);
        Ok(Some(scene))
    }

    fn add(&mut self, role: Role, stage: Stage, slot: u32, words: Vec<u32>) -> &mut Resource {
        let position = self.resources.len();
        self.resources.push(Resource { role, stage, slot, size: [4, 4], words, mask: Mask::all() });
        &mut self.resources[position]
    }

    fn add_colors(&mut self, shader: &Shader) {
        let output = |index| {
            let register = shader.find(File::Output, Semantic { name: SemanticName::Color, index });
            register.filter(|_| shader.stage == Stage::Fragment).map(|it| written(shader, it.index.offset as u16))
        };
        let side = self.side;
        for slot in 0..=(0..8).rfind(|&index| output(index).is_some()).unwrap_or(0) {
            // AmberScript clears to multiples of 1/255.
            let color =
                self.add(Role::Color, Stage::Fragment, slot, vec![0.2_f32.to_bits(); (side * side * 4) as usize]);
            (color.size, color.mask) = ([side; 2], output(slot).unwrap_or(Mask::empty()));
        }
    }

    fn add_resources(&mut self, shader: &Shader, inputs: &mut Inputs) -> Result<()> {
        let stage = shader.stage;
        for declaration in shader.declarations() {
            if declaration.file == File::Constant {
                let buffer = declaration.dimension.unwrap_or(0).into();
                let words =
                    (0..=declaration.last.into()).flat_map(|it| inputs.register(File::Constant, buffer, it)).collect();
                self.resources.retain(|it| (it.role, it.slot) != (Role::Constants, buffer));
                self.add(Role::Constants, stage, buffer, words);
            }
            for slot in declaration.indices().map(u32::from) {
                use TextureTarget::*;
                let format = declaration.format.as_ref().map_or("", |format| &format.0);
                let (role, height) = match (declaration.file, declaration.target.unwrap_or(Unknown)) {
                    (File::Buffer, _) => {
                        self.add(Role::Buffer, stage, slot, inputs.buffer(1024));
                        continue;
                    }
                    (File::SamplerView, target @ (D1 | D2 | Rectangle)) => {
                        (Role::Texture(target, Texel::Bytes), target != D1)
                    }
                    (File::SamplerView, target @ (Shadow1D | Shadow2D | ShadowRectangle)) => {
                        (Role::Texture(target, Texel::Depth), target != Shadow1D)
                    }
                    (File::Image, D2) if format.ends_with("_R8G8B8A8_UNORM") => (Role::Image(Texel::Bytes), true),
                    (File::Image, D2) if format.ends_with("_R32_UINT") => (Role::Image(Texel::Unsigned), true),
                    (File::Image, D2) if format.ends_with("_NONE") || format.ends_with("A32_FLOAT") => {
                        (Role::Image(Texel::Floats), true)
                    }
                    (File::SamplerView | File::Image, target) => {
                        return Err(format!("AmberScript has no {target} image {format}").into());
                    }
                    _ => continue,
                };
                let size = [4, if height { 4 } else { 1 }];
                let mut word = || match role {
                    Role::Texture(_, Texel::Depth) => (inputs.float().abs() / 2.0).to_bits(),
                    Role::Image(Texel::Floats) => inputs.float().to_bits(),
                    _ => inputs.bits(),
                };
                let words = (0..size[0] * size[1] * if role == Role::Image(Texel::Floats) { 4 } else { 1 })
                    .map(|_| word())
                    .collect();
                self.add(role, stage, slot, words).size = size;
            }
        }
        Ok(())
    }
}

fn vertices_of(primitive: Primitive) -> u32 {
    match primitive {
        Primitive::Lines => 2,
        Primitive::Triangles => 3,
        Primitive::LinesAdjacency => 4,
        Primitive::TrianglesAdjacency => 6,
        _ => 1,
    }
}
