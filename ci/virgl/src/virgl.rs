//! Runs a scene through virgl's protocol. The numbers are those of `virgl_protocol.h` and `virgl_hw.h`.

use shaderproof_translator::ir::Stage;
use shaderproof_translator::tgsi::{Definition, Primitive, PropertyName, TextureTarget};

use crate::Result;
use crate::renderer::Renderer;
use crate::scene::{Resource, Role, Scene, Texel};

/// More than any scene has.
const RESOURCES: u32 = 200;

#[derive(Clone, Copy)]
enum Command {
    CreateObject = 1,
    BindObject = 2,
    SetViewport = 4,
    SetFramebuffer = 5,
    SetVertexBuffers = 6,
    Draw = 8,
    SetSamplerViews = 10,
    SetConstants = 12,
    BindSamplers = 18,
    SetUniformBuffer = 27,
    BindShader = 31,
    SetShaderBuffers = 34,
    SetShaderImages = 35,
    MemoryBarrier = 36,
    LaunchGrid = 37,
}

#[derive(Clone, Copy)]
enum Object {
    Blend = 1,
    Rasterizer,
    DepthStencil,
    Shader,
    VertexElements,
    SamplerView,
    Sampler,
    Surface,
}

#[derive(Default)]
struct Stream {
    words: Vec<u32>,
    objects: u32,
}

impl Stream {
    fn push(&mut self, header: u32, words: &[u32]) {
        self.words.push(header | (words.len() as u32) << 16);
        self.words.extend(words);
    }

    fn command(&mut self, command: Command, words: &[u32]) {
        self.push(command as u32, words);
    }

    fn create(&mut self, object: Object, words: &[u32]) -> u32 {
        self.objects += 1;
        self.push(Command::CreateObject as u32 | (object as u32) << 8, &[&[self.objects], words].concat());
        self.objects
    }

    fn bind(&mut self, object: Object, words: &[u32]) {
        let handle = self.create(object, words);
        self.push(Command::BindObject as u32 | (object as u32) << 8, &[handle]);
    }
}

fn shader_type(stage: Stage) -> u32 {
    [0, 3, 4, 2, 1, 5][stage as usize]
}

fn format(texel: Texel) -> u32 {
    match texel {
        Texel::Floats => 31,
        Texel::Bytes => 67,
        Texel::Depth => 18,
        Texel::Unsigned => 193,
    }
}

/// A resource's target, format and use, and its size in the units of a transfer.
fn describe(resource: &Resource) -> ([u32; 3], [u32; 2]) {
    let buffer = |usage: u32| ([0, 64, usage], [resource.words.len() as u32 * 4, 1]);
    match resource.role {
        Role::Vertices => buffer(1 << 4),
        Role::Constants => buffer(1 << 6),
        Role::Buffer => buffer(1 << 14),
        Role::Color => ([2, format(Texel::Floats), 1 << 1], resource.size),
        Role::Image(texel) => ([2, format(texel), 1 << 3], resource.size),
        Role::Texture(target, texel) => {
            let target = match target {
                TextureTarget::D1 | TextureTarget::Shadow1D => 1,
                TextureTarget::Rectangle | TextureTarget::ShadowRectangle => 5,
                _ => 2,
            };
            ([target, format(texel), 1 << 3], resource.size)
        }
    }
}

/// What each resource holds afterwards.
pub fn run(renderer: &Renderer, scene: &Scene) -> Result<Vec<Vec<u32>>> {
    renderer.reset(RESOURCES)?;
    let (mut stream, mut surfaces) = (Stream::default(), Vec::new());
    for (resource, handle) in scene.resources.iter().zip(1..) {
        let (([target, format, usage], size @ [width, height]), slot) = (describe(resource), resource.slot);
        renderer.create([handle, target, format, usage, width, height, 1, 1, 0, 0, 0])?;
        renderer.transfer(handle, size, &mut resource.words.clone(), false)?;
        let stage = shader_type(resource.stage);
        match resource.role {
            Role::Vertices => {
                let elements: Vec<_> =
                    (0..scene.attributes).flat_map(|it| [it * 16, 0, 0, self::format(Texel::Floats)]).collect();
                stream.bind(Object::VertexElements, &elements);
                stream.command(Command::SetVertexBuffers, &[scene.attributes * 16, 0, handle]);
            }
            Role::Constants if slot == 0 => {
                stream.command(Command::SetConstants, &[&[stage, 0], &resource.words[..]].concat())
            }
            Role::Constants => stream.command(Command::SetUniformBuffer, &[stage, slot, 0, width, handle]),
            Role::Buffer => stream.command(Command::SetShaderBuffers, &[stage, slot, 0, width, handle]),
            Role::Image(_) => stream.command(Command::SetShaderImages, &[stage, slot, format, 3, 0, 0, handle]),
            Role::Color => surfaces.push(stream.create(Object::Surface, &[handle, format, 0, 0])),
            Role::Texture(_, texel) => {
                // Gallium gives a depth texture's one value in every channel.
                let swizzle = if texel == Texel::Depth { 0 } else { 1 << 3 | 2 << 6 | 3 << 9 };
                let view = stream.create(Object::SamplerView, &[handle, format | target << 24, 0, 0, swizzle]);
                // Clamped to the edge, nearest, without levels, and comparing with "less or equal".
                let state = 2 | 2 << 3 | 2 << 6 | 2 << 11 | u32::from(texel == Texel::Depth) << 15 | 3 << 16;
                let sampler = stream.create(Object::Sampler, &[state, 0, 0, 1_f32.to_bits(), 0, 0, 0, 0]);
                stream.command(Command::SetSamplerViews, &[stage, slot, view]);
                stream.command(Command::BindSamplers, &[stage, slot, sampler]);
            }
        }
    }
    for shader in &scene.shaders {
        // As a guest does, since virglrenderer does not know this hint.
        let mut shader = shader.clone();
        shader.definitions.retain(|it| !matches!(it, Definition::Property(it) if it.name == PropertyName::NextShader));
        let (mut text, stage) = (shader.to_string().into_bytes(), shader_type(shader.stage));
        let (length, shared) = (text.len() as u32 + 1, if shader.stage == Stage::Compute { 32768 } else { 0 });
        text.resize(length.next_multiple_of(4) as usize, 0);
        let text = text.chunks(4).map(bytemuck::pod_read_unaligned::<u32>);
        let handle =
            stream.create(Object::Shader, &[stage, length, length, shared].into_iter().chain(text).collect::<Vec<_>>());
        stream.command(Command::BindShader, &[handle, stage]);
    }
    if let Some([x, y, z]) = scene.workgroups {
        stream.command(Command::LaunchGrid, &[1, 1, 1, x, y, z, 0, 0]);
    } else {
        stream.bind(Object::Blend, &[&[0, 0][..], &[0xf << 27; 8]].concat());
        stream.bind(Object::DepthStencil, &[0; 4]);
        // Depth from 0 to 1, the first vertex for flat values, Vulkan's default front face, and centres at a half.
        let (state, one) = (1 << 1 | 1 << 2 | 1 << 4 | 1 << 15 | 1 << 29, 1_f32.to_bits());
        stream.bind(Object::Rasterizer, &[state, one, 0, 0, one, 0, 0, 0]);
        stream.command(Command::SetFramebuffer, &[&[surfaces.len() as u32, 0], &surfaces[..]].concat());
        let half = (scene.side as f32 / 2.0).to_bits();
        stream.command(Command::SetViewport, &[0, half, half, one, half, half, 0]);
        let patch = if scene.primitive == Primitive::Patches { scene.vertices } else { 0 };
        stream
            .command(Command::Draw, &[0, scene.vertices, scene.primitive as u32, 0, 1, 0, 0, 0, 0, 0, !0, 0, patch, 0]);
    }
    stream.command(Command::MemoryBarrier, &[0xfff]);
    renderer.submit(&stream.words)?;
    let read = |(resource, handle): (&Resource, u32)| {
        let mut words = resource.words.clone();
        if resource.is_output() {
            renderer.transfer(handle, describe(resource).1, &mut words, true)?;
        }
        Ok(words)
    };
    scene.resources.iter().zip(1..).map(read).collect()
}
