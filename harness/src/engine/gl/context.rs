//! Contexts. Each case gets a new one, so that nothing which it leaves behind can reach the next.

use std::ffi::{CStr, c_char};
use std::ops::Deref;
use std::{iter, ptr};

use glow::HasContext;

use super::egl::{Display, Handle, Release};
use super::formats::Transfer;
use super::functions::Functions;
use super::lacks;
use crate::engine::EngineError;
use crate::script::opengl::Profile;

/// The releases to ask for, newest first, since a driver may give no more than it is asked for.
const DESKTOP_RELEASES: &[Release] = &[46, 45, 44, 43, 42, 41, 40, 33, 32, 31, 30];
const ES_RELEASES: &[Release] = &[32, 31, 30];

/// What all contexts of one profile on one device have in common.
pub struct Implementation {
    /// Its profile.
    pub profile: Profile,
    /// The newest `#version` that it compiles.
    pub language: u16,
    pub(super) release: Release,
    pub(super) display: Display,
    pub(super) renderer: String,
    pub(super) vendor: String,
    /// `GL_VERSION`.
    pub(super) version: String,
    glow: glow::Context,
    more: Functions,
    /// Mesa builds its compiler's tables again whenever the last context that used them is gone.
    _keeps_compiler_warm: Handle,
}

impl Implementation {
    pub(super) fn open(display: &Display, profile: Profile) -> Option<Self> {
        let releases = if profile == Profile::Es { ES_RELEASES } else { DESKTOP_RELEASES };
        let (release, handle) =
            releases.iter().find_map(|&release| Some((release, display.context(profile, release).ok()?)))?;
        // SAFETY: the context is current, and EGL's functions serve every context of the display.
        let (glow, [renderer, vendor, version, language]) = unsafe {
            let glow = glow::Context::from_loader_function(|name| display.function(name));
            let shader = glow.create_shader(glow::VERTEX_SHADER).ok()?;
            glow.shader_source(shader, "void main() {}");
            glow.compile_shader(shader);
            let names = [glow::RENDERER, glow::VENDOR, glow::VERSION, glow::SHADING_LANGUAGE_VERSION];
            let strings = names.map(|name| glow.get_parameter_string(name));
            (glow, strings)
        };
        handle.release();
        Some(Self {
            profile,
            language: language.split(' ').find_map(|word| word.replacen('.', "", 1).parse().ok())?,
            release,
            display: display.clone(),
            renderer,
            vendor,
            version,
            glow,
            more: Functions::load(display),
            _keeps_compiler_warm: handle,
        })
    }

    /// Whether it is OpenGL ES.
    pub fn is_es(&self) -> bool {
        self.profile == Profile::Es
    }

    /// Whether it has an extension, named with or without `GL_`.
    pub fn has(&self, extension: &str) -> bool {
        let extensions = self.glow.supported_extensions();
        extensions.contains(extension) || extensions.contains(&format!("GL_{extension}"))
    }

    /// Whether it is at least `desktop`, or `es` in OpenGL ES, or has one of `extensions`.
    pub(super) fn offers(&self, desktop: Release, es: Release, extensions: &[&str]) -> bool {
        self.release >= if self.is_es() { es } else { desktop } || extensions.iter().any(|name| self.has(name))
    }

    /// The skip for something that this lacks, with the API's name.
    pub(super) fn lacks(&self, feature: impl std::fmt::Display) -> EngineError {
        lacks(format!("{feature} in {}", self.name()))
    }

    /// Skips the case unless `holds`.
    pub(super) fn require(&self, holds: bool, feature: impl std::fmt::Display) -> Result<(), EngineError> {
        if holds { Ok(()) } else { Err(self.lacks(feature)) }
    }

    /// Such as `OpenGL ES 3.2`.
    pub(super) fn name(&self) -> String {
        format!("OpenGL {}{}.{}", if self.is_es() { "ES " } else { "" }, self.release / 10, self.release % 10)
    }

    /// Whether depth in clip space can run from 0 to 1, as Vulkan's does.
    pub fn has_clip_control(&self) -> bool {
        self.offers(45, super::NEVER, &["GL_ARB_clip_control", "GL_EXT_clip_control"])
    }

    /// Makes a context with tightly packed pixel transfers and a vertex array, and otherwise OpenGL's first state.
    pub(super) fn context(&self) -> Result<Context<'_>, EngineError> {
        let handle = self.display.context(self.profile, self.release);
        let handle = handle.map_err(|error| EngineError::DeviceLost(format!("cannot make a context: {error}")))?;
        let gl = Context { is: self, more: &self.more, _handle: handle };
        // SAFETY: the context is current.
        unsafe {
            if gl.supports_debug() {
                gl.debug_message_control(glow::DONT_CARE, glow::DONT_CARE, glow::DONT_CARE, &[], false);
                gl.debug_message_control(glow::DEBUG_SOURCE_API, glow::DEBUG_TYPE_ERROR, glow::DONT_CARE, &[], true);
                gl.enable(glow::DEBUG_OUTPUT);
            }
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(EngineError::Pipeline)?));
        }
        Ok(gl)
    }
}

/// The thread's current context, for as long as this lives. An engine has one at a time.
///
/// That makes every call through it sound unless it takes a pointer or a slice whose size OpenGL works out for itself.
pub(super) struct Context<'a> {
    pub is: &'a Implementation,
    pub more: &'a Functions,
    _handle: Handle,
}

impl Deref for Context<'_> {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.is.glow
    }
}

impl Context<'_> {
    /// Reports the first error since the last call, as `kind`, in the driver's words.
    pub fn errors(&self, kind: impl FnOnce(String) -> EngineError) -> Result<(), EngineError> {
        // SAFETY: the context is current.
        let code = unsafe { self.get_error() };
        if code == glow::NO_ERROR {
            return Ok(());
        }
        let next = |room, length, text| {
            let none = ptr::null_mut();
            // SAFETY: the text has that room, and the other lists may be null.
            unsafe { (self.more.GetDebugMessageLog)(1, room, none, none, none, none, length, text) };
        };
        let log = iter::repeat_with(|| if self.supports_debug() { text(next) } else { String::new() });
        let log: Vec<_> = log.take_while(|message| !message.is_empty()).collect();
        let message = log.into_iter().next().unwrap_or_else(|| format!("OpenGL error 0x{code:04x}"));
        Err(if code == glow::CONTEXT_LOST { EngineError::DeviceLost(message) } else { kind(message) })
    }

    /// The value of a limit, or 0 if the context does not know it.
    pub fn limit(&self, name: u32) -> u32 {
        // SAFETY: the room is more than any limit's value takes.
        unsafe {
            let mut values = [0; 16];
            self.get_parameter_i32_slice(name, &mut values);
            if values[0] == 0 {
                let _ = self.errors(EngineError::Pipeline);
            }
            values[0].try_into().unwrap_or(0)
        }
    }

    /// Skips the case if it needs more of something than the limit `name` allows.
    pub fn within(&self, needed: u64, name: u32, what: &str) -> Result<(), EngineError> {
        let limit = self.limit(name);
        self.is.require(needed <= limit.into(), format_args!("{needed} {what} (it has {limit})"))
    }

    pub fn switch(&self, capability: u32, is_on: bool) {
        // SAFETY: the context is current.
        unsafe { if is_on { self.enable(capability) } else { self.disable(capability) } }
    }

    /// A buffer that holds `bytes`, left bound to `target`.
    pub fn buffer(&self, target: u32, bytes: &[u8]) -> Result<glow::Buffer, EngineError> {
        // SAFETY: the context is current.
        unsafe {
            let buffer = self.create_buffer().map_err(EngineError::Pipeline)?;
            self.bind_buffer(target, Some(buffer));
            self.buffer_data_u8_slice(target, bytes, glow::DYNAMIC_DRAW);
            Ok(buffer)
        }
    }

    /// Overwrites part of a buffer.
    pub fn write_buffer_bytes(&self, buffer: glow::Buffer, offset: usize, bytes: &[u8]) {
        // SAFETY: the context is current.
        unsafe {
            self.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer));
            self.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, offset as i32, bytes);
        }
    }

    /// Fills `bytes` from the start of a buffer.
    pub fn read_buffer_bytes(&self, buffer: glow::Buffer, bytes: &mut [u8]) -> Result<(), EngineError> {
        let length = bytes.len().try_into().map_err(|_| lacks("buffers of 2 GiB"))?;
        // SAFETY: a map that succeeds is as long as was asked for.
        unsafe {
            self.bind_buffer(glow::COPY_READ_BUFFER, Some(buffer));
            let mapped = self.map_buffer_range(glow::COPY_READ_BUFFER, 0, length, glow::MAP_READ_BIT);
            if mapped.is_null() {
                return self.errors(EngineError::Execute).and(Err(EngineError::Execute("cannot map a buffer".into())));
            }
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            self.unmap_buffer(glow::COPY_READ_BUFFER);
        }
        Ok(())
    }

    /// Binds a new framebuffer without attachments, for both drawing and reading.
    pub fn new_framebuffer(&self) -> Result<glow::Framebuffer, EngineError> {
        // SAFETY: the context is current.
        unsafe {
            let framebuffer = self.create_framebuffer().map_err(EngineError::Pipeline)?;
            self.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            Ok(framebuffer)
        }
    }

    /// Whether the bound framebuffer can be drawn to.
    pub fn is_framebuffer_complete(&self) -> bool {
        // SAFETY: the context is current.
        unsafe { self.check_framebuffer_status(glow::FRAMEBUFFER) == glow::FRAMEBUFFER_COMPLETE }
    }

    /// Fills `texels` from the lower left corner of the framebuffer that is bound for reading.
    pub fn read_texels(&self, [width, height]: [u32; 2], transfer: &Transfer, texels: &mut [u8]) {
        assert_eq!(texels.len(), width as usize * height as usize * transfer.layout.stride);
        let data = glow::PixelPackData::Slice(Some(texels));
        // SAFETY: the texels have room for the rectangle.
        unsafe { self.read_pixels(0, 0, width as i32, height as i32, transfer.components, transfer.kind, data) }
    }

    /// Makes later commands see all that shaders have written so far.
    pub fn barrier(&self) {
        if self.is.offers(42, 31, &["GL_ARB_shader_image_load_store"]) {
            // SAFETY: the context is current.
            unsafe { self.memory_barrier(glow::ALL_BARRIER_BITS) }
        }
    }
}

/// The string that `get` writes, given the room, a place for the length, and the characters.
pub(super) fn text(get: impl FnOnce(i32, *mut i32, *mut c_char)) -> String {
    const ROOM: usize = 1 << 14;
    let mut bytes = vec![0u8; ROOM];
    get(ROOM as i32, &mut 0, bytes.as_mut_ptr().cast());
    CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned()
}

/// A name as OpenGL takes it. One with a zero byte names nothing.
pub(super) fn c_name(name: &str) -> std::ffi::CString {
    std::ffi::CString::new(name).unwrap_or_default()
}
