//! The extensions that the output may require.

macro_rules! extensions {
    ($($name:ident)*) => {
        #[expect(non_camel_case_types, reason = "these are the extensions' names")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Extension { $($name),* }

        const ALL: &[(Extension, &str)] = &[$((Extension::$name, stringify!($name))),*];
    };
}

extensions! {
    ARB_ES3_1_compatibility ARB_arrays_of_arrays ARB_compatibility ARB_compute_shader ARB_conservative_depth
    ARB_cull_distance ARB_derivative_control ARB_draw_instanced ARB_enhanced_layouts ARB_explicit_attrib_location
    ARB_explicit_uniform_location ARB_fragment_coord_conventions ARB_fragment_layer_viewport
    ARB_fragment_shader_interlock ARB_gpu_shader5 ARB_gpu_shader_fp64 ARB_gpu_shader_int64 ARB_post_depth_coverage
    ARB_sample_shading ARB_separate_shader_objects ARB_shader_atomic_counter_ops ARB_shader_atomic_counters
    ARB_shader_ballot ARB_shader_bit_encoding ARB_shader_clock ARB_shader_draw_parameters ARB_shader_group_vote
    ARB_shader_image_load_store
    ARB_shader_image_size ARB_shader_stencil_export ARB_shader_storage_buffer_object ARB_shader_texture_image_samples
    ARB_shader_texture_lod ARB_shader_viewport_layer_array ARB_shading_language_420pack ARB_shading_language_packing
    ARB_sparse_texture2 ARB_sparse_texture_clamp ARB_tessellation_shader ARB_texture_cube_map_array ARB_texture_gather
    ARB_texture_multisample ARB_texture_query_levels ARB_texture_query_lod ARB_texture_rectangle
    ARB_uniform_buffer_object ARB_vertex_attrib_64bit ARB_viewport_array ARM_shader_framebuffer_fetch EXT_bfloat16
    EXT_blend_func_extended EXT_clip_cull_distance EXT_conservative_depth EXT_demote_to_helper_invocation
    EXT_device_group EXT_draw_buffers EXT_float_e4m3 EXT_float_e5m2 EXT_frag_depth EXT_fragment_invocation_density
    EXT_fragment_shader_barycentric EXT_fragment_shading_rate EXT_geometry_point_size EXT_geometry_shader
    EXT_gpu_shader5 EXT_maximal_reconvergence EXT_mesh_shader EXT_multiview EXT_nonuniform_qualifier
    EXT_null_initializer EXT_primitive_bounding_box EXT_samplerless_texture_functions EXT_scalar_block_layout
    EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64
    EXT_shader_explicit_arithmetic_types_float16 EXT_shader_explicit_arithmetic_types_int16
    EXT_shader_explicit_arithmetic_types_int64 EXT_shader_explicit_arithmetic_types_int8 EXT_shader_framebuffer_fetch
    EXT_shader_image_int64 EXT_shader_image_load_formatted EXT_shader_io_blocks
    EXT_shader_non_constant_global_initializers EXT_shader_pixel_local_storage EXT_shader_quad_control
    EXT_shader_realtime_clock EXT_shader_subgroup_extended_types_float16 EXT_shader_subgroup_extended_types_int16
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_int8 EXT_shader_texture_lod
    EXT_shader_tile_image EXT_shadow_samplers EXT_shared_memory_block EXT_spirv_intrinsics
    EXT_subgroup_uniform_control_flow EXT_terminate_invocation EXT_tessellation_point_size EXT_tessellation_shader
    EXT_texture_array EXT_texture_buffer EXT_texture_cube_map_array EXT_texture_offset_non_const
    EXT_texture_shadow_lod EXT_uniform_buffer_unsized_array GOOGLE_cpp_style_line_directive
    KHR_blend_equation_advanced KHR_compute_shader_derivatives
    KHR_memory_scope_semantics KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_basic
    KHR_shader_subgroup_clustered KHR_shader_subgroup_quad KHR_shader_subgroup_rotate KHR_shader_subgroup_shuffle
    KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_vote NV_conservative_raster_underestimation
    NV_shader_atomic_float NV_shader_atomic_int64 NV_shader_noperspective_interpolation NV_shading_rate_image
    OES_sample_variables OES_shader_image_atomic OES_shader_multisample_interpolation OES_standard_derivatives
    OES_texture_3D OES_texture_storage_multisample_2d_array OES_viewport_array OVR_multiview2
}

impl Extension {
    /// Its name, without `GL_`.
    pub const fn name(self) -> &'static str {
        ALL[self as usize].1
    }

    /// Whether it means something only where GLSL is compiled to SPIR-V for Vulkan.
    pub const fn is_only_for_vulkan(self) -> bool {
        use Extension::*;
        matches!(
            self,
            EXT_device_group
                | EXT_maximal_reconvergence
                | EXT_nonuniform_qualifier
                | EXT_null_initializer
                | EXT_shader_quad_control
                | EXT_shader_tile_image
                | EXT_shared_memory_block
                | EXT_spirv_intrinsics
                | EXT_subgroup_uniform_control_flow
                | KHR_memory_scope_semantics
        )
    }
}

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extensions([u64; ALL.len().div_ceil(64)]);

impl Extensions {
    #[inline]
    pub fn require(&mut self, extension: impl Into<Option<Extension>>) {
        if let Some(extension) = extension.into() {
            self.0[extension as usize / 64] |= 1 << (extension as usize % 64);
        }
    }

    pub fn iter(mut self) -> impl Iterator<Item = Extension> {
        std::iter::from_fn(move || {
            let (index, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
            let bit = word.trailing_zeros() as usize;
            *word &= *word - 1;
            Some(ALL[index * 64 + bit].0)
        })
    }
}
