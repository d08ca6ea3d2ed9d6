//! glslang as a library, from Vulkan GLSL to SPIR-V that is then dropped.

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;
use std::sync::OnceLock;

use libloading::Library;
use shaderproof_translator::ir::Stage;

use crate::inputs::Shader;

type Handle = *mut c_void;
type Compile = unsafe extern "C" fn(Handle, *const u8, usize, c_int, *const c_char, *const c_char, Handle) -> Handle;

/// One compiler of libshaderc's and its options, which live as long as the process. It neither optimizes nor runs
/// `spirv-val`, so its time is glslang's.
struct Shaderc {
    compile: Compile,
    status: unsafe extern "C" fn(Handle) -> c_int,
    release: unsafe extern "C" fn(Handle),
    compiler: Handle,
    options: Handle,
}

thread_local!(static SHADERC: OnceLock<Shaderc> = const { OnceLock::new() });

/// Loads libshaderc from `$SHADERPROOF_TOOLS`, or else the system's.
pub fn load() -> Result<(), libloading::Error> {
    const VULKAN_1_1: u32 = 1 << 22 | 1 << 12;
    let folder = std::env::var_os("SHADERPROOF_TOOLS").map(|prefix| Path::new(&prefix).join("lib")).unwrap_or_default();
    // SAFETY: the signatures are those of shaderc.h, and the library is never unloaded.
    let shaderc = unsafe {
        let library = Box::leak(Box::new(Library::new(folder.join("libshaderc.so.1"))?));
        let create = |name: &[u8]| library.get::<unsafe extern "C" fn() -> Handle>(name).map(|create| create());
        let options = create(b"shaderc_compile_options_initialize")?;
        let set_target =
            library.get::<unsafe extern "C" fn(Handle, c_int, u32)>(b"shaderc_compile_options_set_target_env")?;
        let set_binding =
            library.get::<unsafe extern "C" fn(Handle, bool)>(b"shaderc_compile_options_set_auto_bind_uniforms")?;
        set_target(options, 0, VULKAN_1_1);
        set_binding(options, true);
        Shaderc {
            compile: *library.get(b"shaderc_compile_into_spv")?,
            status: *library.get(b"shaderc_result_get_compilation_status")?,
            release: *library.get(b"shaderc_result_release")?,
            compiler: create(b"shaderc_compiler_initialize")?,
            options,
        }
    };
    SHADERC.with(|cell| _ = cell.set(shaderc));
    Ok(())
}

pub fn compile(Shader { stage, text, .. }: &Shader) -> Option<()> {
    use Stage::*;
    let kinds = [Vertex, Fragment, Compute, Geometry, TessellationControl, TessellationEvaluation];
    let kind = kinds.iter().position(|kind| kind == stage)? as c_int;
    SHADERC.with(|cell| {
        let Shaderc { compile, status, release, compiler, options } = *cell.get()?;
        // SAFETY: the handles are live, the text outlives the call, and the result is released once, after its use.
        unsafe {
            let result =
                compile(compiler, text.as_ptr(), text.len(), kind, c"shader".as_ptr(), c"main".as_ptr(), options);
            let is_compiled = status(result) == 0;
            release(result);
            is_compiled.then_some(())
        }
    })
}
