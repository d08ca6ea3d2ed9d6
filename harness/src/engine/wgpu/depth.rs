//! Moves depth values between host and device through shaders, for the formats that WebGPU forbids copies of.

use wgpu::TextureUsages as Usages;

use super::gpu::Gpu;
use super::lacks;
use crate::engine::EngineError;
use crate::format::{Format, Number};

const SHADER: &str = "
@group(0) @binding(0) var values: texture_2d<f32>;
@group(0) @binding(0) var depths: texture_depth_2d;

@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index & 2) * 2 - 1, 0, 1);
}

@fragment fn upload(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(values, vec2u(at.xy), 0).x;
}

@fragment fn download(@builtin(position) at: vec4f) -> @location(0) f32 {
    return textureLoad(depths, vec2u(at.xy), 0);
}
";

/// Fills the depth aspect of a level from texels of `format`.
pub fn write(gpu: &Gpu, texture: &wgpu::Texture, level: u32, format: Format, bytes: &[u8]) {
    let field = format.layout().fields[0];
    let value = |texel| field.scalar.value(field.load(texel)) as f32;
    let values: Vec<f32> = bytes.chunks_exact(format.size()).map(value).collect();
    let staging = staging(gpu, texture, level, Usages::COPY_DST | Usages::TEXTURE_BINDING);
    gpu.write_texture(staging.as_image_copy(), bytemuck::cast_slice(&values));
    let target = level_view(texture, level, wgpu::TextureAspect::All);
    blit(gpu, &staging.create_view(&Default::default()), &target, texture.format());
}

/// Reads the depth aspect of a level as texels of the normalized `format`.
pub fn read(gpu: &Gpu, texture: &wgpu::Texture, level: u32, format: Format, to: &mut [u8]) -> Result<(), EngineError> {
    // There wgpu draws to no 32-bit floats.
    if gpu.is_opengl() {
        return Err(lacks("reading 24-bit depth on wgpu's OpenGL backend"));
    }
    let staging = staging(gpu, texture, level, Usages::COPY_SRC | Usages::RENDER_ATTACHMENT);
    let source = level_view(texture, level, wgpu::TextureAspect::DepthOnly);
    blit(gpu, &source, &staging.create_view(&Default::default()), staging.format());
    let mut values = vec![0f32; to.len() / format.size()];
    gpu.read_texture(staging.as_image_copy(), bytemuck::cast_slice_mut(&mut values))?;
    let field = format.layout().fields[0];
    to.fill(0);
    for (texel, value) in to.chunks_exact_mut(format.size()).zip(values) {
        let stored = (f64::from(value) * field.scalar.mask() as f64).round();
        field.store(texel, field.scalar.encode(Number::Float(stored)));
    }
    Ok(())
}

/// A view of one mip level.
pub fn level_view(texture: &wgpu::Texture, level: u32, aspect: wgpu::TextureAspect) -> wgpu::TextureView {
    let descriptor =
        wgpu::TextureViewDescriptor { aspect, base_mip_level: level, mip_level_count: Some(1), ..Default::default() };
    texture.create_view(&descriptor)
}

/// An attachment that starts each aspect that it has from the given value, or else from its contents.
pub fn attachment(view: &wgpu::TextureView, clear: Option<(f32, u32)>) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let format = view.texture().format();
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: format.has_depth_aspect().then(|| operations(clear.map(|(depth, _)| depth))),
        stencil_ops: format.has_stencil_aspect().then(|| operations(clear.map(|(_, stencil)| stencil))),
    }
}

/// Clears or loads, and then stores.
pub fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store }
}

fn staging(gpu: &Gpu, like: &wgpu::Texture, level: u32, usage: Usages) -> wgpu::Texture {
    let size = like.size().mip_level_size(level, like.dimension());
    gpu.flat_texture([size.width, size.height], 1, wgpu::TextureFormat::R32Float, usage)
}

/// Draws `source` over `target`, whose format is `format`. One of the two is a depth texture.
fn blit(gpu: &Gpu, source: &wgpu::TextureView, target: &wgpu::TextureView, format: wgpu::TextureFormat) {
    let is_upload = format.has_depth_aspect();
    let module = &gpu.shader(SHADER);
    let targets = [(!is_upload).then(|| format.into())];
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: is_upload.then(|| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if is_upload { "upload" } else { "download" }),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    });
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(source) }],
    });
    let color = wgpu::RenderPassColorAttachment {
        view: target,
        depth_slice: None,
        resolve_target: None,
        ops: operations(None),
    };
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[(!is_upload).then_some(color)],
            depth_stencil_attachment: is_upload.then(|| attachment(target, None)),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    });
}
