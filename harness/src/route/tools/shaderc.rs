//! glslang, through libshaderc's C API: GLSL and HLSL to SPIR-V.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::{ptr, slice};

use super::library::{self, c_api, copy_string};
use super::{Message, Rejection};
use crate::route::includes::find_include;
use crate::route::prefix;
use crate::script::{Stage, TargetEnvironment};

type Handle = *mut c_void;
type Resolve = unsafe extern "C" fn(Handle, *const c_char, c_int, *const c_char, usize) -> *const Include;
type Release = unsafe extern "C" fn(Handle, *const Include);

c_api! {
    struct Api {
        fn shaderc_compiler_initialize() -> Handle;
        fn shaderc_compiler_release(Handle);
        fn shaderc_compile_options_initialize() -> Handle;
        fn shaderc_compile_options_release(Handle);
        fn shaderc_compile_options_set_source_language(Handle, c_int);
        fn shaderc_compile_options_set_target_env(Handle, c_int, u32);
        fn shaderc_compile_options_set_target_spirv(Handle, u32);
        fn shaderc_compile_options_set_suppress_warnings(Handle);
        fn shaderc_compile_options_set_hlsl_io_mapping(Handle, bool);
        fn shaderc_compile_options_set_include_callbacks(Handle, Resolve, Release, Handle);
        fn shaderc_compile_into_spv(Handle, *const u8, usize, c_int, *const c_char, *const c_char, Handle) -> Handle;
        fn shaderc_result_get_compilation_status(Handle) -> c_int;
        fn shaderc_result_get_length(Handle) -> usize;
        fn shaderc_result_get_bytes(Handle) -> *const u8;
        fn shaderc_result_get_error_message(Handle) -> *const c_char;
        fn shaderc_result_release(Handle);
        fn shaderc_get_spv_version(*mut c_uint, *mut c_uint);
    }
}

/// The library's file name on Debian and conda-forge, and then in the Vulkan SDK.
pub(super) const LIBRARY_NAMES: [&str; 2] = ["libshaderc.so.1", "libshaderc_shared.so.1"];
/// Where Debian and Ubuntu have it.
pub(super) const PACKAGE: &str = "libshaderc1 (Debian 12's is incomplete until `ci/demo` has run)";

/// What messages call the source, so that its lines can be told from an included file's.
const SOURCE_NAME: &CStr = c"<shader>";

/// A `shaderc_source_language`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::route) enum Language {
    Glsl,
    Hlsl,
}

/// One shader to compile.
pub(in crate::route) struct Job<'a> {
    pub language: Language,
    pub source: &'a str,
    pub stage: Stage,
    /// GLSL's is always `main`.
    pub entry_point: &'a str,
    pub environment: TargetEnvironment,
    /// The files that `#include` can name, by path.
    pub includes: &'a [(String, String)],
}

pub(in crate::route) struct Shaderc {
    compiler: Handle,
    api: Api,
}

impl Shaderc {
    pub fn load() -> Result<Self, String> {
        let api = library::open(&LIBRARY_NAMES, Api::resolve)
            .map_err(|error| format!("glslang is missing ({error}): {}", prefix::how_to_install(PACKAGE, "shaderc")))?;
        // SAFETY: the function takes nothing.
        let compiler = unsafe { (api.shaderc_compiler_initialize)() };
        if compiler.is_null() {
            return Err("libshaderc could not create a compiler".to_owned());
        }
        Ok(Self { compiler, api })
    }

    /// glslang's version. A build that links glslang statically tells only which SPIR-V it was built for.
    pub fn version(&self) -> String {
        #[repr(C)]
        struct Version([c_int; 3], *const c_char);

        // SAFETY: the signatures are those of glslang_c_interface.h and shaderc.h, and both only write their arguments.
        unsafe {
            if let Ok(get) = self.api.library.get::<unsafe extern "C" fn(*mut Version)>(b"glslang_get_version") {
                let mut version = Version([0; 3], ptr::null());
                get(&mut version);
                return version.0.map(|part| part.to_string()).join(".");
            }
            let (mut version, mut revision) = (0, 0);
            (self.api.shaderc_get_spv_version)(&mut version, &mut revision);
            format!("as built into libshaderc for SPIR-V {}.{} revision {revision}", version >> 16, version >> 8 & 0xff)
        }
    }

    pub fn compile(&self, job: &Job<'_>) -> Result<Vec<u32>, Rejection> {
        const VULKAN: c_int = 0;
        let entry_point = CString::new(job.entry_point).map_err(|error| format!("bad entry point name: {error}"))?;
        // Vulkan 1.4 adds nothing to 1.3 for a compiler, and older builds refuse its number.
        let vulkan = 1 << 22 | u32::from(job.environment.vulkan_minor.min(3)) << 12;
        let spirv = 1 << 16 | u32::from(job.environment.spirv_minor) << 8;
        let api = &self.api;

        // SAFETY: every pointer outlives the compilation, the options and the result are each released once, and the
        // result is read only before that.
        unsafe {
            let options = (api.shaderc_compile_options_initialize)();
            (api.shaderc_compile_options_set_source_language)(options, job.language as c_int);
            (api.shaderc_compile_options_set_target_env)(options, VULKAN, vulkan);
            (api.shaderc_compile_options_set_target_spirv)(options, spirv);
            (api.shaderc_compile_options_set_suppress_warnings)(options);
            // A `register` gives the binding, as it does in DXC, which Amber uses.
            (api.shaderc_compile_options_set_hlsl_io_mapping)(options, job.language == Language::Hlsl);
            let context = ptr::from_ref(job).cast_mut().cast();
            (api.shaderc_compile_options_set_include_callbacks)(options, resolve_include, release_include, context);
            let result = (api.shaderc_compile_into_spv)(
                self.compiler,
                job.source.as_ptr(),
                job.source.len(),
                shader_kind(job.stage),
                SOURCE_NAME.as_ptr(),
                entry_point.as_ptr(),
                options,
            );
            (api.shaderc_compile_options_release)(options);
            if result.is_null() {
                return Err("glslang ran out of memory".to_owned().into());
            }

            let outcome = if (api.shaderc_result_get_compilation_status)(result) == 0 {
                // shaderc.h promises that a module can be read as words.
                let words = (api.shaderc_result_get_bytes)(result).cast::<u32>();
                Ok(slice::from_raw_parts(words, (api.shaderc_result_get_length)(result) / 4).to_vec())
            } else {
                Err(parse_log(&copy_string((api.shaderc_result_get_error_message)(result))))
            };
            (api.shaderc_result_release)(result);
            outcome
        }
    }
}

impl Drop for Shaderc {
    fn drop(&mut self) {
        // SAFETY: the compiler is live, and the library is unloaded only after this.
        unsafe { (self.api.shaderc_compiler_release)(self.compiler) }
    }
}

/// The `shaderc_shader_kind`.
fn shader_kind(stage: Stage) -> c_int {
    match stage {
        Stage::Vertex => 0,
        Stage::Fragment => 1,
        Stage::Compute => 2,
        Stage::Geometry => 3,
        Stage::TessellationControl => 4,
        Stage::TessellationEvaluation => 5,
    }
}

/// Splits a log of `<shader>:LINE: TEXT` lines.
fn parse_log(log: &str) -> Rejection {
    let name = SOURCE_NAME.to_string_lossy();
    let message = |text: &str| {
        let text = text.strip_prefix(&*name).and_then(|rest| rest.strip_prefix(':')).unwrap_or(text);
        match text.split_once(':').map(|(line, rest)| (line.parse(), rest)) {
            Some((Ok(line), rest)) => Message { line: Some(line), text: rest.trim().to_owned() },
            _ => Message { line: None, text: text.trim().to_owned() },
        }
    };
    let messages: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).map(message).collect();
    if messages.is_empty() { "glslang failed without a message".to_owned().into() } else { Rejection(messages) }
}

/// A `shaderc_include_result`. An empty name means failure, with the reason as the content.
#[repr(C)]
struct Include {
    name: *const u8,
    name_length: usize,
    content: *const u8,
    content_length: usize,
    user_data: Handle,
}

unsafe extern "C" fn resolve_include(
    job: Handle,
    requested: *const c_char,
    _kind: c_int,
    includer: *const c_char,
    depth: usize,
) -> *const Include {
    const DEEPEST: usize = 64;
    // SAFETY: `job` is the pointer that `compile` registered, and shaderc passes C strings.
    let (job, requested, includer) =
        unsafe { (&*job.cast::<Job<'_>>(), copy_string(requested), copy_string(includer)) };
    let (name, content) = match find_include(job.includes, &requested, &includer) {
        Some(_) if depth > DEEPEST => ("", "files include each other without end"),
        Some((name, content)) => (name.as_str(), content.as_str()),
        None => ("", "the script has no such VIRTUAL_FILE"),
    };
    Box::into_raw(Box::new(Include {
        name: name.as_ptr(),
        name_length: name.len(),
        content: content.as_ptr(),
        content_length: content.len(),
        user_data: ptr::null_mut(),
    }))
}

unsafe extern "C" fn release_include(_job: Handle, include: *const Include) {
    // SAFETY: shaderc hands back, once, what `resolve_include` boxed.
    drop(unsafe { Box::from_raw(include.cast_mut()) });
}
