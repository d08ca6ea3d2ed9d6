//! libvirglrenderer's C interface, from `virglrenderer.h`.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use libloading::Library;

use crate::Result;

const CONTEXT: u32 = 1;

/// What virglrenderer has logged. It reports most errors only so.
static LOG: Mutex<String> = Mutex::new(String::new());

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, arguments: *mut c_void) -> c_int;
}

extern "C" fn log(format: *const c_char, arguments: *mut c_void) {
    let mut line = [0; 16384];
    // SAFETY: the format and its arguments come from a printf-style call, and vsnprintf ends the text within the buffer.
    let line = unsafe {
        vsnprintf(line.as_mut_ptr(), line.len(), format, arguments);
        CStr::from_ptr(line.as_ptr())
    };
    LOG.lock().into_iter().for_each(|mut log| log.push_str(&line.to_string_lossy()));
}

extern "C" fn write_fence(_cookie: *mut c_void, _fence: u32) {}

#[repr(C)]
struct Callbacks(c_int, extern "C" fn(*mut c_void, u32), [usize; 4]);

#[repr(C)]
struct Bytes(*mut u32, usize);

pub struct Renderer(Library);

macro_rules! call {
    ($renderer:expr, $name:literal, $($argument:expr => $ty:ty),*) => {{
        let name = concat!("virgl_", $name).as_bytes();
        // SAFETY: the types are those of the header, and each pointer is to memory that outlives the call. A result is
        // looked at only where the function has one.
        unsafe { $renderer.0.get::<unsafe extern "C" fn($($ty),*) -> c_int>(name)?($($argument),*) }
    }};
}

fn check(status: c_int, what: &str) -> Result<()> {
    let log = LOG.lock().map(|mut log| std::mem::take(&mut *log)).unwrap_or_default();
    // After these it goes on as it should.
    let remarks = [
        "Illegal position input",
        "failed to get uniform loc for image",
        "unhandled input sem",
        "unhandled output sem",
    ];
    let log: String = log.split_inclusive('\n').filter(|line| !remarks.iter().any(|it| line.starts_with(it))).collect();
    if status == 0 && log.is_empty() { Ok(()) } else { Err(format!("virglrenderer fails to {what}: {log}").into()) }
}

impl Renderer {
    pub fn start() -> Result<Self> {
        const SURFACELESS_EGL: c_int = 1 | 1 << 3;
        static CALLBACKS: Callbacks = Callbacks(1, write_fence, [0; 4]);
        // SAFETY: the library has no initializer with conditions.
        let renderer = Self(unsafe { Library::new("libvirglrenderer.so.1") }?);
        call!(renderer, "set_debug_callback", log => extern "C" fn(*const c_char, *mut c_void));
        let status = call!(renderer, "renderer_init", &CALLBACKS => *const Callbacks, SURFACELESS_EGL => c_int, &CALLBACKS => *const Callbacks);
        // A guest asks for the capabilities first, and that sets the limits which commands are checked against.
        let mut capabilities = [0_u32; 4096];
        if status == 0 {
            call!(renderer, "renderer_fill_caps", 2 => u32, 2 => u32, capabilities.as_mut_ptr() => *mut u32);
        }
        // It logs its version.
        check(status, "start").or_else(|error| if status == 0 { Ok(()) } else { Err(error) })?;
        Ok(renderer)
    }

    /// Replaces the context, and frees the resources with handles up to `resources`.
    pub fn reset(&self, resources: u32) -> Result<()> {
        call!(self, "renderer_context_destroy", CONTEXT => u32);
        for handle in 1..=resources {
            call!(self, "renderer_resource_unref", handle => u32);
        }
        _ = check(0, "reset");
        check(
            call!(self, "renderer_context_create", CONTEXT => u32, 4 => u32, c"test".as_ptr() => *const c_char),
            "make a context",
        )
    }

    /// `description` is a `virgl_renderer_resource_create_args`.
    pub fn create(&self, description: [u32; 11]) -> Result<()> {
        let status = call!(self, "renderer_resource_create", &description => *const [u32; 11], null_mut() => *mut Bytes, 0 => u32);
        call!(self, "renderer_ctx_attach_resource", CONTEXT => u32, description[0] => u32);
        check(status, "make a resource")
    }

    /// Copies a whole resource to `words`, or from them.
    pub fn transfer(&self, handle: u32, [width, height]: [u32; 2], words: &mut [u32], reads: bool) -> Result<()> {
        let (area, bytes) = ([0, 0, 0, width, height, 1], Bytes(words.as_mut_ptr(), size_of_val(words)));
        macro_rules! transfer {
            ($name:literal) => {
                call!(self, $name, handle => u32, CONTEXT => u32, 0 => u32, 0 => u32, 0 => u32, &area => *const [u32; 6], 0 => u64, &bytes => *const Bytes, 1 => u32)
            };
        }
        check(
            if reads { transfer!("renderer_transfer_read_iov") } else { transfer!("renderer_transfer_write_iov") },
            "copy a resource",
        )
    }

    pub fn submit(&self, words: &[u32]) -> Result<()> {
        check(
            call!(self, "renderer_submit_cmd", words.as_ptr() => *const u32, CONTEXT => u32, words.len() as u32 => u32),
            "run it",
        )
    }
}
