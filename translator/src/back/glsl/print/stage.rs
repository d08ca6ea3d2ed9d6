//! The start of the text: the version, the extensions, and the entry point's execution modes.

use super::Printer;
use super::specialization::plain_workgroup_size;
use super::variables::Layout;
use crate::Feature;
use crate::back::glsl::extensions::Extension::{self, *};
use crate::ir::{EntryPoint, Immediate, Mode, Stage};

/// The word for a mode in a stage's `layout(...) in;`, and its extension.
fn input_word(mode: Mode) -> Option<(&'static str, Option<Extension>)> {
    Some(match mode {
        Mode::SpacingEqual => ("equal_spacing", None),
        Mode::SpacingFractionalEven => ("fractional_even_spacing", None),
        Mode::SpacingFractionalOdd => ("fractional_odd_spacing", None),
        Mode::VertexOrderCw => ("cw", None),
        Mode::VertexOrderCcw => ("ccw", None),
        Mode::PointMode => ("point_mode", None),
        Mode::Triangles => ("triangles", None),
        Mode::Quads => ("quads", None),
        Mode::Isolines => ("isolines", None),
        Mode::InputPoints => ("points", None),
        Mode::InputLines => ("lines", None),
        Mode::InputLinesAdjacency => ("lines_adjacency", None),
        Mode::InputTrianglesAdjacency => ("triangles_adjacency", None),
        Mode::EarlyFragmentTests => ("early_fragment_tests", None),
        Mode::PostDepthCoverage => ("post_depth_coverage", Some(ARB_post_depth_coverage)),
        Mode::PixelInterlockOrdered => ("pixel_interlock_ordered", Some(ARB_fragment_shader_interlock)),
        Mode::PixelInterlockUnordered => ("pixel_interlock_unordered", Some(ARB_fragment_shader_interlock)),
        Mode::SampleInterlockOrdered => ("sample_interlock_ordered", Some(ARB_fragment_shader_interlock)),
        Mode::SampleInterlockUnordered => ("sample_interlock_unordered", Some(ARB_fragment_shader_interlock)),
        Mode::ShadingRateInterlockOrdered => ("shading_rate_interlock_ordered", Some(NV_shading_rate_image)),
        Mode::ShadingRateInterlockUnordered => ("shading_rate_interlock_unordered", Some(NV_shading_rate_image)),
        Mode::NonCoherentColorRead => ("non_coherent_color_attachment_readEXT", Some(EXT_shader_tile_image)),
        Mode::NonCoherentDepthRead => ("non_coherent_depth_attachment_readEXT", Some(EXT_shader_tile_image)),
        Mode::NonCoherentStencilRead => ("non_coherent_stencil_attachment_readEXT", Some(EXT_shader_tile_image)),
        Mode::QuadDerivatives => ("quad_derivatives", Some(EXT_shader_quad_control)),
        Mode::RequireFullQuads => ("full_quads", Some(EXT_shader_quad_control)),
        Mode::DerivativeGroupQuads => ("derivative_group_quadsKHR", Some(KHR_compute_shader_derivatives)),
        Mode::DerivativeGroupLinear => ("derivative_group_linearKHR", Some(KHR_compute_shader_derivatives)),
        _ => return None,
    })
}

impl Printer<'_> {
    /// Writes what follows the parameters of `main`.
    pub(super) fn entry_attributes(&mut self) {
        for mode in &self.module.entry_points[0].modes {
            let (attribute, extension) = match mode {
                Mode::SubgroupUniformControlFlow => {
                    (" [[subgroup_uniform_control_flow]]", EXT_subgroup_uniform_control_flow)
                }
                Mode::MaximallyReconverges => (" [[maximally_reconverges]]", EXT_maximal_reconvergence),
                _ => continue,
            };
            self.require(extension);
            self.push(attribute);
        }
    }

    /// It depends on all the rest, so it is made last.
    pub(super) fn header(&mut self) -> String {
        let (entry, start) = (&self.module.entry_points[0], self.out.len());
        self.input_layout(entry);
        self.output_layout(entry);
        self.float_controls(entry);
        self.scalars.iter().for_each(|scalar| self.require(super::types::extension(scalar)));
        self.require(self.module.vulkan_memory_model.then_some(KHR_memory_scope_semantics));
        let mut header = String::with_capacity(self.declarations.len() + self.out.len() + 256);
        header.push_str("#version 450\n");
        self.lowered.extensions.write(&mut header);
        if self.module.vulkan_memory_model {
            header.push_str("#pragma use_vulkan_memory_model\n");
        }
        header.push_str(&self.out[start..]);
        self.out.truncate(start);
        header
    }

    fn input_layout(&mut self, entry: &EntryPoint) {
        let has_any = |modes: std::ops::RangeInclusive<Mode>| entry.modes.iter().any(|mode| modes.contains(mode));
        let has_winding = has_any(Mode::VertexOrderCw..=Mode::PointMode) || entry.modes.contains(&Mode::Isolines);
        let is_complete = has_winding
            && has_any(Mode::SpacingEqual..=Mode::SpacingFractionalOdd)
            && has_any(Mode::Triangles..=Mode::Isolines);
        // GLSL would fill in defaults, which may contradict that shader.
        if entry.stage == Stage::TessellationEvaluation && !is_complete {
            self.refuse(Feature::Other("tessellation modes that are left to the control shader"));
        }
        let mut layout = Layout::default();
        for (word, extension) in entry.modes.iter().filter_map(|&mode| input_word(mode)) {
            if entry.stage != Stage::TessellationControl {
                self.require(extension);
                layout.word(self, word);
            }
        }
        layout.number(self, "invocations", entry.invocations.filter(|&count| count != 1));
        let names = [
            ["local_size_x", "local_size_x_id"],
            ["local_size_y", "local_size_y_id"],
            ["local_size_z", "local_size_z_id"],
        ];
        for (size, [name, id_name]) in plain_workgroup_size(self.module).into_iter().flatten().zip(names) {
            let default = self.module.operands(size).first().copied().unwrap_or(size);
            layout.number(self, name, self.module.as_index(default).map(|size| size.max(1)));
            if let Immediate::SpecializationId(id) = self.module[size].immediate {
                layout.number(self, id_name, Some(id));
            }
        }
        layout.end(self, "in;\n");
    }

    fn output_layout(&mut self, entry: &EntryPoint) {
        for &mode in &entry.modes {
            match mode {
                Mode::OutputPoints => self.push("layout(points) out;\n"),
                Mode::OutputLineStrip => self.push("layout(line_strip) out;\n"),
                Mode::OutputTriangleStrip => self.push("layout(triangle_strip) out;\n"),
                Mode::DepthGreater => self.push("layout(depth_greater) out float gl_FragDepth;\n"),
                Mode::DepthLess => self.push("layout(depth_less) out float gl_FragDepth;\n"),
                Mode::DepthUnchanged => self.push("layout(depth_unchanged) out float gl_FragDepth;\n"),
                Mode::PixelCenterInteger | Mode::Indexing64Bit => self.refuse(Feature::Mode(mode)),
                // GLSL has these only in the evaluation shader.
                _ if entry.stage == Stage::TessellationControl && mode <= Mode::Isolines => {
                    self.require(EXT_spirv_intrinsics);
                    self.push(&format!("spirv_execution_mode({}); // {mode}\n", mode.to_spirv()));
                }
                _ => {}
            }
        }
        let mut layout = Layout::default();
        match (entry.stage, entry.output_vertices) {
            (Stage::Geometry, count) => layout.number(self, "max_vertices", count),
            (Stage::TessellationControl, None) => {
                self.refuse(Feature::Other("a patch size that is left to the evaluation shader"))
            }
            (Stage::TessellationControl, count) => layout.number(self, "vertices", count),
            _ => {}
        }
        layout.end(self, "out;\n");
    }

    fn float_controls(&mut self, entry: &EntryPoint) {
        let scalars = self.scalars;
        let is_used = |width| scalars.iter().any(|scalar| scalar.is_float() && scalar.bits() == width);
        let controls = entry.float_controls.iter().filter(|control| is_used(control.1));
        for &(control, width) in controls.clone() {
            // GL_EXT_spirv_intrinsics keeps one list of operands for each mode.
            if controls.clone().any(|other| other.0 == control && other.1 != width) {
                self.refuse(Feature::Other("one float control for several widths"));
            }
            self.require(EXT_spirv_intrinsics);
            let (capability, mode) = (control.capability() as u32, control.to_spirv());
            let needs = format!("extensions = [\"SPV_KHR_float_controls\"], capabilities = [{capability}]");
            self.push(&format!("spirv_execution_mode({needs}, {mode}, {width}); // {control}\n"));
        }
    }
}
