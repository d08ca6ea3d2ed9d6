//! The extensions that the output may require.

macro_rules! extensions {
    ($($name:ident)*) => {
        #[expect(non_camel_case_types, reason = "these are the extensions' names")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Extension { $($name),* }

        const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

extensions! {
    ARB_fragment_shader_interlock ARB_post_depth_coverage ARB_shader_clock ARB_shader_draw_parameters
    ARB_shader_stencil_export ARB_shader_viewport_layer_array ARB_sparse_texture2 ARB_sparse_texture_clamp
    EXT_bfloat16 EXT_demote_to_helper_invocation EXT_device_group EXT_float_e4m3 EXT_float_e5m2
    EXT_fragment_invocation_density EXT_fragment_shader_barycentric EXT_fragment_shading_rate EXT_maximal_reconvergence
    EXT_mesh_shader EXT_multiview EXT_nonuniform_qualifier EXT_null_initializer EXT_samplerless_texture_functions
    EXT_scalar_block_layout EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64
    EXT_shader_explicit_arithmetic_types_float16 EXT_shader_explicit_arithmetic_types_int16
    EXT_shader_explicit_arithmetic_types_int64 EXT_shader_explicit_arithmetic_types_int8 EXT_shader_image_int64
    EXT_shader_image_load_formatted EXT_shader_quad_control EXT_shader_realtime_clock
    EXT_shader_subgroup_extended_types_float16 EXT_shader_subgroup_extended_types_int16
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_int8 EXT_shader_tile_image
    EXT_shared_memory_block EXT_spirv_intrinsics EXT_subgroup_uniform_control_flow EXT_terminate_invocation
    EXT_texture_offset_non_const EXT_texture_shadow_lod EXT_uniform_buffer_unsized_array
    KHR_compute_shader_derivatives KHR_memory_scope_semantics KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot
    KHR_shader_subgroup_basic KHR_shader_subgroup_clustered KHR_shader_subgroup_quad KHR_shader_subgroup_rotate
    KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_vote
    NV_conservative_raster_underestimation NV_shading_rate_image
}

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extensions(u128);

impl Extensions {
    #[inline]
    pub fn require(&mut self, extension: impl Into<Option<Extension>>) {
        self.0 |= extension.into().map_or(0, |extension| 1 << extension as u32);
    }

    /// Writes an `#extension` line for each.
    pub fn write(mut self, out: &mut String) {
        while self.0 != 0 {
            out.extend(["#extension GL_", NAMES[self.0.trailing_zeros() as usize], " : require\n"]);
            self.0 &= self.0 - 1;
        }
    }
}
