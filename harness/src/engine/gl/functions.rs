//! The functions of OpenGL that glow leaves out, under their own names.

use std::ffi::{c_char, c_void};

use super::egl::Display;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// Each may be called only while a context is current that has it.
        #[allow(non_snake_case)]
        pub(super) struct Functions {
            $(pub $name: unsafe extern "system" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            pub fn load(display: &Display) -> Self {
                Self {$($name: {
                    type Function = unsafe extern "system" fn($($parameter),*) $(-> $result)?;
                    extern "system" fn absent($(_: $parameter),*) $(-> $result)? {
                        panic!(concat!("the driver has no gl", stringify!($name)))
                    }
                    let address = display.function(concat!("gl", stringify!($name)));
                    // SAFETY: the type is the one in the OpenGL registry, and null becomes `None`.
                    unsafe { std::mem::transmute::<*const c_void, Option<Function>>(address) }.unwrap_or(absent)
                },)*}
            }
        }
    };
}

functions! {
    ActiveShaderProgram(u32, u32);
    BindFragDataLocationIndexed(u32, u32, u32, *const c_char);
    BindProgramPipeline(u32);
    BlendBarrierKHR();
    ClipControl(u32, u32);
    ClipControlEXT(u32, u32);
    ClipPlane(u32, *const f64);
    Color4fv(*const f32);
    CompileShaderIncludeARB(u32, i32, *const *const c_char, *const i32);
    DispatchComputeGroupSizeARB(u32, u32, u32, u32, u32, u32);
    DrawArraysInstancedBaseInstance(u32, i32, i32, i32, u32);
    DrawArraysInstancedBaseInstanceEXT(u32, i32, i32, i32, u32);
    DrawElementsInstancedBaseVertexBaseInstance(u32, i32, u32, usize, i32, i32, u32);
    DrawElementsInstancedBaseVertexBaseInstanceEXT(u32, i32, u32, usize, i32, i32, u32);
    EnableClientState(u32);
    FramebufferFetchBarrierEXT();
    GenProgramPipelines(i32, *mut u32);
    GetActiveUniformsiv(u32, i32, *const u32, u32, *mut i32);
    GetDebugMessageLog(u32, i32, *mut u32, *mut u32, *mut u32, *mut u32, *mut i32, *mut c_char) -> u32;
    GetProgramInterfaceiv(u32, u32, u32, *mut i32);
    GetProgramPipelineInfoLog(u32, i32, *mut i32, *mut c_char);
    GetProgramPipelineiv(u32, u32, *mut i32);
    GetProgramResourceIndex(u32, u32, *const c_char) -> u32;
    GetProgramResourceLocation(u32, u32, *const c_char) -> i32;
    GetProgramResourceLocationIndex(u32, u32, *const c_char) -> i32;
    GetProgramResourceName(u32, u32, u32, i32, *mut i32, *mut c_char);
    GetProgramResourceiv(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
    GetProgramStageiv(u32, u32, u32, *mut i32);
    GetProgramiv(u32, u32, *mut i32);
    GetSubroutineIndex(u32, u32, *const c_char) -> u32;
    GetSubroutineUniformLocation(u32, u32, *const c_char) -> i32;
    GetUniformSubroutineuiv(u32, i32, *mut u32);
    Lightfv(u32, u32, *const f32);
    LoadMatrixf(*const f32);
    LogicOp(u32);
    MatrixMode(u32);
    MultiDrawArrays(u32, *const i32, *const i32, i32);
    MultiDrawArraysEXT(u32, *const i32, *const i32, i32);
    MultiTexCoord4fv(u32, *const f32);
    NamedStringARB(u32, i32, *const c_char, i32, *const c_char);
    PatchParameterfv(u32, *const f32);
    PointParameteri(u32, i32);
    PolygonOffsetClampEXT(f32, f32, f32);
    ProgramParameteri(u32, u32, i32);
    ProvokingVertex(u32);
    SamplerParameterIiv(u32, u32, *const i32);
    ShadeModel(u32);
    ShaderBinary(i32, *const u32, u32, *const c_void, i32);
    ShaderSource(u32, i32, *const *const c_char, *const i32);
    SpecializeShaderARB(u32, *const c_char, u32, *const u32, *const u32);
    TexBufferRange(u32, u32, u32, usize, usize);
    TexCoordPointer(i32, u32, i32, *const c_void);
    TexSubImage1D(u32, i32, i32, i32, u32, u32, *const c_void);
    TextureView(u32, u32, u32, u32, u32, u32, u32, u32);
    TextureViewOES(u32, u32, u32, u32, u32, u32, u32, u32);
    UniformSubroutinesuiv(u32, i32, *const u32);
    UseProgramStages(u32, u32, u32);
    ValidateProgramPipeline(u32);
}
