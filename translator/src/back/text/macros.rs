//! The macros that stand for specialization constants in GLSL and HLSL.

/// What the macro of a specialization constant starts with. The name is the one that SPIRV-Cross gave it.
pub const MACRO: &str = "SPIRV_CROSS_CONSTANT_ID_";

/// Directives that stop a compilation which sets one of these constants.
pub fn fixed_macros(ids: &[u32]) -> String {
    let check =
        |id| format!("#ifdef {MACRO}{id}\n#error This constant was fixed when the shader was translated.\n#endif\n");
    ids.iter().map(check).collect()
}
