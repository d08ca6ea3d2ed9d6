//! One case on the device.

use ash::vk;

use super::adapter::Adapter;
use super::device::Device;
use super::feedback::Capture;
use super::framebuffer::Framebuffer;
use super::pipeline::Pipeline;
use super::recorder::{Contents, Recorder};
use super::resources::Resources;
use crate::engine::{EngineError, Place, Readback, RoutedProgram, Session};
use crate::script::{Clear, Dispatch, Draw, IndexKind, Script};

/// Objects are declared, and so dropped, before those that they refer to.
pub(super) struct Case<'a> {
    device: &'a Device,
    script: &'a Script,
    recorder: Recorder<'a>,
    pipelines: Vec<Pipeline<'a>>,
    framebuffers: Vec<Framebuffer<'a>>,
    resources: Resources<'a>,
    /// A draw or dispatch has been recorded since the last run, so the host must leave the buffers alone.
    buffers_in_use: bool,
}

impl<'a> Case<'a> {
    pub fn new(
        adapter: &Adapter,
        device: &'a Device,
        script: &'a Script,
        programs: &[RoutedProgram],
    ) -> Result<Self, EngineError> {
        let resources = Resources::new(device, script)?;
        let framebuffers: Vec<_> = (script.framebuffers.iter())
            .map(|source| Framebuffer::new(device, source, &resources))
            .collect::<Result<_, _>>()?;
        let pipelines = (script.pipelines.iter())
            .map(|source| {
                Pipeline::new(adapter, device, script, source, &programs[source.program.0], &resources, &framebuffers)
            })
            .collect::<Result<_, _>>()?;
        let recorder = Recorder::new(device);
        Ok(Self { device, script, recorder, pipelines, framebuffers, resources, buffers_in_use: false })
    }

    fn run(&mut self) -> Result<(), EngineError> {
        self.buffers_in_use = false;
        self.recorder.run()
    }
}

impl Session for Case<'_> {
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError> {
        match place {
            Place::Buffer(id) => {
                if self.buffers_in_use {
                    self.run()?;
                }
                self.resources.bytes(id).copy_from_slice(bytes);
                Ok(())
            }
            Place::Image(id, plane) => self.recorder.upload(self.resources.image(id), plane, bytes),
        }
    }

    fn clear(&mut self, clear: &Clear) -> Result<(), EngineError> {
        let framebuffer = &self.framebuffers[clear.framebuffer.0];
        let attachments = framebuffer.clear_attachments(clear);
        if attachments.is_empty() {
            return Ok(());
        }
        for &id in &framebuffer.images {
            let image = self.resources.image(id);
            let (extent, area) = (image.shape.extent(0), framebuffer.area.extent);
            let whole = image.shape.mip_levels == 1 && extent == [area.width, area.height, 1];
            let is_input = self.script[clear.framebuffer].inputs.iter().any(|input| input.1 == id);
            self.recorder.prepare(image, Contents::replaced_if(whole && !is_input))?;
        }
        let (device, commands) = (&self.device.raw, self.recorder.step()?);
        let whole = [vk::ClearRect {
            rect: framebuffer.area,
            base_array_layer: 0,
            layer_count: self.script[clear.framebuffer].layers,
        }];
        // SAFETY: the command buffer is recording, and the attachments are the framebuffer's.
        unsafe {
            framebuffer.render(device, commands, || device.cmd_clear_attachments(commands, &attachments, &whole))
        };
        Ok(())
    }

    fn draw(&mut self, draw: &Draw, push_constants: &[u8]) -> Result<(), EngineError> {
        let graphics = self.script[draw.pipeline].graphics.as_ref().expect("only graphics pipelines draw");
        let (pipeline, framebuffer) = (&self.pipelines[draw.pipeline.0], &self.framebuffers[graphics.framebuffer.0]);
        for &id in framebuffer.images.iter().chain(&pipeline.descriptors.images) {
            self.recorder.prepare(self.resources.image(id), Contents::Needed)?;
        }
        let base_vertex = draw.indices.map_or(draw.vertices.start, |indices| indices.vertex_offset);
        self.recorder.supply(pipeline.descriptors.supplied.as_ref(), [base_vertex, draw.instances.start, 0])?;
        let capture = graphics.feedback.as_ref().map(|feedback| Capture::new(self.device, feedback, &self.resources));
        let capture = capture.transpose()?;
        let (device, commands) = (&self.device.raw, self.recorder.step()?);
        self.buffers_in_use = true;

        let Draw { vertices, instances, .. } = draw;
        let (count, instance_count) = (vertices.len() as u32, instances.len() as u32);
        // SAFETY: the command buffer is recording, the images are prepared, and `check` has accepted the draw.
        unsafe {
            capture.iter().for_each(|capture| capture.reset(commands));
            framebuffer.render(device, commands, || {
                pipeline.bind(device, commands, push_constants);
                capture.iter().for_each(|capture| capture.begin(commands));
                for (binding, input) in (0..).zip(&graphics.vertex_inputs) {
                    let buffer = self.resources.buffer(input.buffer);
                    device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[input.offset.into()]);
                }
                if let Some(indices) = draw.indices {
                    let buffer = self.resources.buffer(indices.buffer);
                    device.cmd_bind_index_buffer(commands, buffer, 0, index_type(indices.kind));
                    let offset = indices.vertex_offset.cast_signed();
                    device.cmd_draw_indexed(commands, count, instance_count, vertices.start, offset, instances.start);
                } else {
                    device.cmd_draw(commands, count, instance_count, vertices.start, instances.start);
                }
                capture.iter().for_each(|capture| capture.end(commands));
            });
        }
        if let Some((capture, feedback)) = capture.zip(graphics.feedback.as_ref()) {
            self.run()?;
            self.resources.bytes(feedback.counts).copy_from_slice(bytemuck::bytes_of(&capture.counts()?));
        }
        Ok(())
    }

    fn dispatch(&mut self, dispatch: &Dispatch, push_constants: &[u8]) -> Result<(), EngineError> {
        let pipeline = &self.pipelines[dispatch.pipeline.0];
        for &id in &pipeline.descriptors.images {
            self.recorder.prepare(self.resources.image(id), Contents::Needed)?;
        }
        self.recorder.supply(pipeline.descriptors.supplied.as_ref(), dispatch.workgroups)?;
        let (device, commands) = (&self.device.raw, self.recorder.step()?);
        self.buffers_in_use = true;

        let [x, y, z] = dispatch.workgroups;
        // SAFETY: the command buffer is recording, the images are prepared, and `check` has accepted the counts.
        unsafe {
            pipeline.bind(device, commands, push_constants);
            device.cmd_dispatch(commands, x, y, z);
        }
        Ok(())
    }

    fn read(&mut self, requests: &mut [Readback<'_>]) -> Result<(), EngineError> {
        let mut downloads = Vec::new();
        for request in requests.iter() {
            if let Place::Image(id, plane) = request.place {
                downloads.push(self.recorder.download(self.resources.image(id), plane, request.bytes.len())?);
            }
        }
        self.run()?;
        let mut downloads = downloads.iter_mut();
        for request in requests {
            request.bytes.copy_from_slice(match request.place {
                Place::Buffer(id) => self.resources.bytes(id),
                Place::Image(..) => downloads.next().expect("each image was downloaded").bytes(),
            });
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        self.run()?;
        self.device.validation()
    }
}

fn index_type(kind: IndexKind) -> vk::IndexType {
    match kind {
        IndexKind::U8 => vk::IndexType::UINT8_KHR,
        IndexKind::U16 => vk::IndexType::UINT16,
        IndexKind::U32 => vk::IndexType::UINT32,
    }
}
