//! One case on the device: its commands, each submitted as it comes.

use super::depth::{self, level_view};
use super::geometry::Geometry;
use super::gpu::Gpu;
use super::lacks;
use super::memory::Memory;
use super::pipeline::{Kind, Prepared, Shader};
use crate::engine::{EngineError, Place, Readback, RoutedProgram, Session};
use crate::script::{Clear, Dispatch, Draw, Framebuffer, PipelineId, Script};

pub struct WgpuSession<'a> {
    gpu: &'a Gpu,
    script: &'a Script,
    memory: Memory<'a>,
    pipelines: Vec<Prepared>,
}

impl<'a> WgpuSession<'a> {
    pub fn new(gpu: &'a Gpu, script: &'a Script, programs: &[RoutedProgram]) -> Result<Self, EngineError> {
        gpu.forget_errors();
        let mut shaders = Vec::new();
        for (routed, program) in programs.iter().zip(&script.programs) {
            let stages = routed.shaders.iter().zip(&program.stages);
            shaders.push(stages.map(|(routed, stage)| Shader::new(gpu, routed, stage)).collect::<Result<Vec<_>, _>>()?);
        }
        let memory = Memory::new(gpu, script)?;
        gpu.errors(EngineError::Pipeline)?;
        let pipelines = (script.pipelines.iter())
            .map(|pipeline| Prepared::new(gpu, script, &memory, pipeline, &shaders[pipeline.program.0]))
            .collect::<Result<_, _>>()?;
        Ok(Self { gpu, script, memory, pipelines })
    }

    /// Submits what `record` encodes, between filling the pipeline's stand-ins and copying them back.
    fn run(
        &mut self,
        id: PipelineId,
        push_constants: &[u8],
        record: impl FnOnce(&Self, &mut wgpu::CommandEncoder, &[u8]) -> Result<(), EngineError>,
    ) -> Result<(), EngineError> {
        let prepared = &self.pipelines[id.0];
        let mut written = Vec::new();
        for stand_in in &prepared.bindings.stand_ins {
            stand_in.fill(self.gpu, &self.memory)?;
            if let Some(original) = stand_in.written() {
                written.push((stand_in, self.memory.contents(original)?.into_owned()));
            }
        }
        let mut immediates = push_constants.to_vec();
        immediates.resize(prepared.immediate_size as usize, 0);
        self.gpu.submit(|encoder| record(self, encoder, &immediates))?;
        self.gpu.errors(EngineError::Execute)?;
        written.into_iter().try_for_each(|(stand_in, before)| stand_in.write_back(self.gpu, &mut self.memory, &before))
    }

    fn begin_pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        framebuffer: &Framebuffer,
        spare_depth: Option<&wgpu::Texture>,
        clear: Option<&Clear>,
    ) -> Result<wgpu::RenderPass<'e>, EngineError> {
        let view = |texture, level| level_view(texture, level, wgpu::TextureAspect::All);
        let mut views = Vec::new();
        for color in &framebuffer.colors {
            let texture = self.memory.texture(color.image)?;
            let resolve = color.resolve.map(|id| self.memory.texture(id)).transpose()?;
            let flags = self.gpu.format_features(texture.format()).flags;
            if resolve.is_some() && !flags.contains(wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE) {
                return Err(lacks(format!("resolving the format {:?}", texture.format())));
            }
            views.resize(color.location as usize, None);
            views.push(Some((view(texture, color.mip_level), resolve.map(|texture| view(texture, 0)))));
        }
        let colors = views.iter().map(|views| {
            views.as_ref().map(|(view, resolve)| wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: resolve.as_ref(),
                ops: depth::operations(clear.map(|clear| clear_color(clear.color, view.texture().format()))),
            })
        });
        let depth = framebuffer.depth_stencil.map(|id| self.memory.texture(id)).transpose()?.or(spare_depth);
        let depth = depth.map(|texture| view(texture, 0));
        let depth_clear = clear.map(|clear| (clear.depth, clear.stencil));
        Ok(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: depth.as_ref().map(|view| depth::attachment(view, depth_clear)),
            ..Default::default()
        }))
    }
}

/// An integer attachment is given the bits of the floats.
fn clear_color(color: [f32; 4], format: wgpu::TextureFormat) -> wgpu::Color {
    let [r, g, b, a] = color.map(|value| match format.sample_type(None, None) {
        Some(wgpu::TextureSampleType::Uint) => value.to_bits().into(),
        Some(wgpu::TextureSampleType::Sint) => value.to_bits().cast_signed().into(),
        _ => value.into(),
    });
    wgpu::Color { r, g, b, a }
}

fn wrong_pipeline() -> EngineError {
    EngineError::Execute("the command does not suit its pipeline".to_owned())
}

impl Session for WgpuSession<'_> {
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError> {
        self.memory.write(place, bytes)?;
        self.gpu.errors(EngineError::Execute)
    }

    fn clear(&mut self, clear: &Clear) -> Result<(), EngineError> {
        let framebuffer = &self.script[clear.framebuffer];
        if framebuffer.colors.is_empty() && framebuffer.depth_stencil.is_none() {
            return Ok(());
        }
        self.gpu.submit(|encoder| self.begin_pass(encoder, framebuffer, None, Some(clear)).map(drop))?;
        self.gpu.errors(EngineError::Execute)
    }

    fn draw(&mut self, draw: &Draw, push_constants: &[u8]) -> Result<(), EngineError> {
        self.run(draw.pipeline, push_constants, |this, encoder, immediates| {
            let prepared = &this.pipelines[draw.pipeline.0];
            let (Kind::Render(render), Some(graphics)) = (&prepared.kind, &this.script[draw.pipeline].graphics) else {
                return Err(wrong_pipeline());
            };
            let geometry = Geometry::new(this.gpu, &this.memory, graphics, &render.attributes, draw)?;
            let framebuffer = &this.script[graphics.framebuffer];
            let mut pass = this.begin_pass(encoder, framebuffer, render.spare_depth.as_ref(), None)?;
            pass.set_pipeline(&render.pipeline);
            for (set, group) in &prepared.bindings.groups {
                pass.set_bind_group(*set, group, &[]);
            }
            if !immediates.is_empty() {
                pass.set_immediates(0, immediates);
            }
            if let Some(view) = graphics.state.viewport {
                pass.set_viewport(view.x, view.y, view.width, view.height, view.min_depth, view.max_depth);
            }
            if render.discards_everything {
                pass.set_scissor_rect(0, 0, 0, 0);
            }
            pass.set_stencil_reference(render.stencil_reference);
            geometry.draw(&mut pass);
            Ok(())
        })
    }

    fn dispatch(&mut self, dispatch: &Dispatch, push_constants: &[u8]) -> Result<(), EngineError> {
        let [x, y, z] = dispatch.workgroups;
        let limit = self.gpu.limits.max_compute_workgroups_per_dimension;
        self.gpu.require_limit("workgroups along an axis", x.max(y).max(z), limit)?;
        self.run(dispatch.pipeline, push_constants, |this, encoder, immediates| {
            let prepared = &this.pipelines[dispatch.pipeline.0];
            let Kind::Compute(pipeline) = &prepared.kind else { return Err(wrong_pipeline()) };
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            for (set, group) in &prepared.bindings.groups {
                pass.set_bind_group(*set, group, &[]);
            }
            if !immediates.is_empty() {
                pass.set_immediates(0, immediates);
            }
            pass.dispatch_workgroups(x, y, z);
            Ok(())
        })
    }

    fn read(&mut self, requests: &mut [Readback<'_>]) -> Result<(), EngineError> {
        requests.iter_mut().try_for_each(|request| self.memory.read(request.place, request.bytes))
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        // Writes wait in the queue for a submission, and must not be left for the next case's.
        self.gpu.queue.submit([]);
        self.gpu.wait()
    }
}
