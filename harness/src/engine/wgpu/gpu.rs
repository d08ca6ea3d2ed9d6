//! The long-lived device, and the errors that it reports.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::util::DeviceExt;

use super::lacks;
use crate::engine::EngineError;
use crate::route::Api;

fn enumerate(api: Api, flags: wgpu::InstanceFlags) -> Vec<wgpu::Adapter> {
    // A driver that has not passed the conformance tests is just what users want to test.
    let flags = flags | wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;
    let backends = match api {
        Api::OpenGl => wgpu::Backends::GL,
        Api::Metal => wgpu::Backends::METAL,
        Api::Vulkan | Api::Cpu => wgpu::Backends::PRIMARY,
    };
    let descriptor =
        wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends))
}

/// What Metal's devices say of themselves.
pub fn metal_adapters() -> Vec<wgpu::AdapterInfo> {
    enumerate(Api::Metal, wgpu::InstanceFlags::empty()).iter().map(wgpu::Adapter::get_info).collect()
}

/// Keeps the first message that it is given, as later errors are mostly the first one's consequences.
#[derive(Default)]
struct FirstMessage(Mutex<Option<String>>);

impl FirstMessage {
    fn set(&self, message: String) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(message);
    }

    fn take(&self) -> Option<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// wgpu hands the validation layers' messages to the process's logger, and to nothing else.
static LAYER_ERROR: FirstMessage = FirstMessage(Mutex::new(None));

impl log::Log for FirstMessage {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() == log::Level::Error && metadata.target().starts_with("wgpu_hal")
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        if self.enabled(record.metadata()) && message.starts_with("VALIDATION") {
            self.set(message);
        }
    }

    fn flush(&self) {}
}

/// A device with every stable feature and limit that its adapter has.
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    error: Arc<FirstMessage>,
    lost: Arc<FirstMessage>,
}

impl Gpu {
    pub fn open(name: &str, nth: usize, api: Api, validate: bool) -> Result<Self, EngineError> {
        let mut flags = wgpu::InstanceFlags::empty();
        if validate {
            flags |= wgpu::InstanceFlags::VALIDATION;
            // A program that has a logger of its own gets the messages there instead.
            if log::set_logger(&LAYER_ERROR).is_ok() {
                log::set_max_level(log::LevelFilter::Error);
            }
        }
        let adapter = enumerate(api, flags).into_iter().filter(|adapter| adapter.get_info().name == name).nth(nth);
        let adapter = adapter.ok_or_else(|| EngineError::Pipeline(format!("wgpu has no adapter called `{name}`")))?;
        let unwanted = wgpu::Features::all_experimental_mask()
            | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS
            | wgpu::Features::DEBUG_PRINTF;
        let limits = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() - unwanted,
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| EngineError::Pipeline(format!("wgpu cannot open `{name}`: {error}")))?;

        let (error, lost) = (Arc::<FirstMessage>::default(), Arc::<FirstMessage>::default());
        let (on_error, on_lost) = (Arc::clone(&error), Arc::clone(&lost));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| on_lost.set(message));
        Ok(Self { adapter, device, queue, limits, error, lost })
    }

    /// Reports what has gone wrong since the last call, with wgpu's own errors as `kind`.
    pub fn errors(&self, kind: fn(String) -> EngineError) -> Result<(), EngineError> {
        let error = self.error.take().map(|message| match message.split_once("DownlevelFlags(") {
            // This is how wgpu says that a backend, such as OpenGL's, falls short of WebGPU.
            Some((_, flags)) => lacks(format!("wgpu's {}", flags.split(')').next().unwrap_or(flags))),
            None if message.contains("used with multiple samplers") => {
                lacks("an image with several samplers on wgpu's OpenGL backend")
            }
            None => kind(message.trim_end().to_owned()),
        });
        let layer_error = LAYER_ERROR.take().map(EngineError::Validation);
        self.lost.take().map(EngineError::DeviceLost).or(error).or(layer_error).map_or(Ok(()), Err)
    }

    pub fn is_opengl(&self) -> bool {
        self.adapter.get_info().backend == wgpu::Backend::Gl
    }

    /// Forgets the errors of a case that has ended. A lost device stays lost.
    pub fn forget_errors(&self) {
        self.error.take();
        LAYER_ERROR.take();
    }

    /// Skips the case unless the device has `features`.
    pub fn require(&self, features: wgpu::Features) -> Result<(), EngineError> {
        let missing = features - self.device.features();
        if missing.is_empty() { Ok(()) } else { Err(lacks(format!("the wgpu feature {missing}"))) }
    }

    /// Skips the case if it needs more of something than the device has.
    pub fn require_limit(&self, what: &str, needed: impl Into<u64>, limit: impl Into<u64>) -> Result<(), EngineError> {
        let (needed, limit) = (needed.into(), limit.into());
        if needed <= limit { Ok(()) } else { Err(lacks(format!("{needed} {what} (wgpu allows {limit})"))) }
    }

    /// What the device can do with `format`.
    pub fn format_features(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormatFeatures {
        let features = self.device.features();
        if features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            self.adapter.get_texture_format_features(format)
        } else {
            format.guaranteed_format_features(features)
        }
    }

    /// A buffer of zeros.
    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// A buffer that holds `contents`.
    pub fn buffer_with(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// A two-dimensional texture with one level.
    pub fn flat_texture(
        &self,
        [width, height]: [u32; 2],
        sample_count: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// Compiles WGSL.
    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// Submits what `record` encodes.
    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<(), EngineError> {
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: None });
        self.errors(EngineError::Execute)?;
        polled.map(drop).map_err(|error| EngineError::DeviceLost(error.to_string()))
    }

    /// Gives `consume` the `size` bytes that `copy` puts into a staging buffer.
    fn download<T>(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        consume: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, EngineError> {
        let staging = self.buffer(size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        self.submit(|encoder| copy(encoder, &staging));
        // A failure to map shows again when the range is asked for.
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        let view = staging.get_mapped_range(..).map_err(|error| EngineError::Execute(error.to_string()))?;
        Ok(consume(&view))
    }

    /// The first `size` bytes of a buffer.
    pub fn read_buffer(&self, buffer: &wgpu::Buffer, size: usize) -> Result<Vec<u8>, EngineError> {
        self.download(
            buffer.size(),
            |encoder, staging| encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, None),
            |bytes| bytes[..size].to_vec(),
        )
    }

    /// Fills a level of a texture from tightly packed texels.
    pub fn write_texture(&self, to: wgpu::TexelCopyTextureInfo<'_>, bytes: &[u8]) {
        let size = level_size(&to);
        let row = bytes.len() as u32 / (size.height * size.depth_or_array_layers);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: Some(size.height) };
        self.queue.write_texture(to, bytes, layout, size);
    }

    /// Reads a level of a texture as tightly packed texels.
    pub fn read_texture(&self, from: wgpu::TexelCopyTextureInfo<'_>, bytes: &mut [u8]) -> Result<(), EngineError> {
        let size = level_size(&from);
        let rows = (size.height * size.depth_or_array_layers) as usize;
        let row = bytes.len() / rows;
        let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let bytes_per_row = Some(pitch as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(size.height) };
        self.download(
            (pitch * rows) as u64,
            |encoder, buffer| encoder.copy_texture_to_buffer(from, wgpu::TexelCopyBufferInfo { buffer, layout }, size),
            |padded| {
                for (to, from) in bytes.chunks_exact_mut(row).zip(padded.chunks_exact(pitch)) {
                    to.copy_from_slice(&from[..row]);
                }
            },
        )
    }
}

fn level_size(place: &wgpu::TexelCopyTextureInfo<'_>) -> wgpu::Extent3d {
    place.texture.size().mip_level_size(place.mip_level, place.texture.dimension())
}
