//! The types of the translator's `interface.h`, which explains them. A test compares their layouts with the compiler's.

use std::ffi::{c_char, c_void};

use shaderproof_translator::ir::Scalar;

pub const VERSION: u32 = 1;
pub const DISTANCES: usize = 8;

/// The `sp_stage`s.
pub const VERTEX: u32 = 0;
pub const FRAGMENT: u32 = 1;

/// The `sp_resource_kind`s that are not images.
pub const UNIFORM_BUFFER: u32 = 0;
pub const STORAGE_BUFFER: u32 = 1;
pub const PUSH_CONSTANTS: u32 = 2;
pub const SAMPLER: u32 = 3;

/// `SP_2D`.
pub const PLANE: u32 = 1;

/// The type that an `sp_scalar` names.
pub fn scalar(code: u32) -> Scalar {
    use Scalar::*;
    [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64].get(code as usize).copied().unwrap_or(U32)
}

#[repr(C)]
pub struct Resource {
    pub name: *const c_char,
    pub kind: u32,
    pub set: u32,
    pub binding: u32,
    pub count: u32,
}

#[repr(C)]
pub struct Varying {
    pub name: *const c_char,
    pub location: u32,
    pub component: u32,
    pub index: u32,
    pub scalar: u32,
    pub components: u32,
    pub interpolation: u32,
}

#[repr(C)]
pub struct Shader {
    pub version: u32,
    pub stage: u32,
    pub features: u32,
    pub workgroup_size: [u32; 3],
    pub clip_distances: u32,
    pub cull_distances: u32,
    pub resource_count: u32,
    pub input_count: u32,
    pub output_count: u32,
    pub input_words: u32,
    pub output_words: u32,
    pub workgroup_bytes: u64,
    pub resources: *const Resource,
    pub inputs: *const Varying,
    pub outputs: *const Varying,
    pub run: unsafe extern "C" fn(*mut Invocation),
}

#[repr(C)]
pub struct Descriptor {
    pub data: *mut c_void,
    pub size: u64,
    pub sampler: *mut c_void,
}

#[repr(C)]
pub struct Binding {
    pub descriptors: *const Descriptor,
    pub count: u32,
}

/// Every field is made of 32-bit words, and the engine passes bits, so none has a type of its own here.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BuiltIns {
    pub workgroup_count: [u32; 3],
    pub workgroup_id: [u32; 3],
    pub local_id: [u32; 3],
    pub subgroup_size: u32,
    pub subgroup_count: u32,
    pub subgroup_id: u32,
    pub subgroup_lane: u32,
    pub vertex_index: u32,
    pub instance_index: u32,
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_index: u32,
    pub view_index: u32,
    pub frag_coord: [u32; 4],
    pub point_coord: [u32; 2],
    pub sample_position: [u32; 2],
    pub barycentric: [u32; 3],
    pub linear_barycentric: [u32; 3],
    pub front_facing: u32,
    pub primitive_id: u32,
    pub sample_id: u32,
    pub coverage: u32,
    pub position: [u32; 4],
    pub point_size: u32,
    pub clip_distance: [u32; DISTANCES],
    pub cull_distance: [u32; DISTANCES],
    pub layer: u32,
    pub viewport_index: u32,
    pub frag_depth: u32,
    pub sample_mask: u32,
    pub stencil_reference: u32,
    pub is_helper: u32,
}

impl BuiltIns {
    pub fn words(&mut self) -> &mut [u32; size_of::<Self>() / 4] {
        // SAFETY: the struct is `repr(C)` and holds only `u32`s.
        unsafe { &mut *std::ptr::from_mut(self).cast() }
    }
}

#[repr(C)]
pub struct SubgroupCall {
    pub operation: u32,
    pub scan: u32,
    pub scalar: u32,
    pub components: u32,
    pub lane: u32,
    pub cluster: u32,
    pub value: [u64; 4],
}

#[derive(Clone, Copy)]
pub enum ImageOperation {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
    Pointer,
    Size,
    Levels,
    Samples,
    Lod,
}

impl ImageOperation {
    pub fn from_code(code: u32) -> Option<Self> {
        use ImageOperation::*;
        [Sample, Gather, Fetch, Read, Write, Pointer, Size, Levels, Samples, Lod].get(code as usize).copied()
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct ImageFlags: u32 {
        const COMPARE = 4;
        const MINIMUM_LOD = 8;
        const IMPLICIT_LOD = 0x10;
        const GRADIENTS = 0x20;
    }
}

#[repr(C)]
pub struct ImageCall {
    pub operation: u32,
    pub dimension: u32,
    pub flags: ImageFlags,
    pub scalar: u32,
    pub image: *mut c_void,
    pub sampler: *mut c_void,
    pub coordinate: [f32; 4],
    pub address: [i32; 3],
    pub offset: [i32; 3],
    pub level: i32,
    pub sample: i32,
    pub component: i32,
    pub reference: f32,
    pub lod: f32,
    pub minimum_lod: f32,
    pub gradients: [[f32; 3]; 2],
    pub texel: [u64; 4],
    pub pointer: *mut c_void,
}

#[repr(C)]
pub struct Host {
    pub barrier: unsafe extern "C" fn(*mut Invocation),
    pub converge: unsafe extern "C" fn(*mut Invocation, u64),
    pub derivative: unsafe extern "C" fn(*mut Invocation, u64, u32, &mut [f32; 4]),
    pub subgroup: unsafe extern "C" fn(*mut Invocation, u64, &mut SubgroupCall),
    pub image: unsafe extern "C" fn(*mut Invocation, u64, &mut ImageCall),
    pub interpolate: unsafe extern "C" fn(*mut Invocation, u32, u32, i32, f32, f32) -> f32,
}

#[repr(C)]
pub struct Invocation {
    pub host: *const Host,
    pub user: *mut c_void,
    pub bindings: *const Binding,
    pub workgroup: *mut c_void,
    pub inputs: *const u32,
    pub outputs: *mut u32,
    pub built_ins: BuiltIns,
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use shaderproof_translator::back::cpp::INTERFACE;

    use super::*;

    macro_rules! layout {
        ($($own:ident = $c:literal: $($field:ident)*;)*) => {
            [$(
                format!("_Static_assert(sizeof({}) == {}, \"\");\n", $c, size_of::<$own>()),
                $(format!("_Static_assert(offsetof({}, {}) == {}, \"\");\n", $c, stringify!($field), offset_of!($own, $field)),)*
            )*]
        };
    }

    /// It also shows that the header is plain C.
    #[test]
    fn layouts_are_those_of_the_header() {
        let assertions = layout! {
            Resource = "sp_resource": name kind set binding count;
            Varying = "sp_varying": name location component index scalar components interpolation;
            Shader = "sp_shader": version stage features workgroup_size clip_distances cull_distances resource_count
                input_count output_count input_words output_words workgroup_bytes resources inputs outputs run;
            Descriptor = "sp_descriptor": data size sampler;
            Binding = "sp_binding": descriptors count;
            BuiltIns = "sp_built_ins": workgroup_count workgroup_id local_id subgroup_size subgroup_count subgroup_id
                subgroup_lane vertex_index instance_index base_vertex base_instance draw_index view_index frag_coord
                point_coord sample_position barycentric linear_barycentric front_facing primitive_id sample_id coverage
                position point_size clip_distance cull_distance layer viewport_index frag_depth sample_mask
                stencil_reference is_helper;
            SubgroupCall = "sp_subgroup_call": operation scan scalar components lane cluster value;
            ImageCall = "sp_image_call": operation dimension flags scalar image sampler coordinate address offset level
                sample component reference lod minimum_lod gradients texel pointer;
            Host = "sp_host": barrier converge derivative subgroup image interpolate;
            Invocation = "sp_invocation": host user bindings workgroup inputs outputs built_ins;
        };
        let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
        std::fs::write(&file, format!("#include <stddef.h>\n{INTERFACE}{}", assertions.concat())).unwrap();
        let mut command = std::process::Command::new("cc");
        let output = command.args(["-std=c11", "-pedantic-errors", "-fsyntax-only"]).arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
