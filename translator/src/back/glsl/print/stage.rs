//! The entry point's execution modes.

use super::Printer;
use super::qualifiers::Layout;
use super::specialization::plain_workgroup_size;
use crate::Feature;
use crate::back::glsl::extensions::Extension::{self, *};
use crate::back::glsl::gates;
use crate::back::text::MACRO;
use crate::ir::{EntryPoint, Immediate, Mode, Stage};

const BLEND_EQUATIONS: &str = "multiply screen overlay darken lighten colordodge colorburn hardlight softlight \
    difference exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity";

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

    pub(super) fn stage_layouts(&mut self) {
        let entry = &self.module.entry_points[0];
        match entry.stage {
            Stage::TessellationControl | Stage::TessellationEvaluation => {
                self.lowered.needs.feature(&gates::TESSELLATION)
            }
            Stage::Geometry => self.lowered.needs.feature(&gates::GEOMETRY),
            Stage::Compute => self.lowered.needs.feature(&gates::COMPUTE),
            Stage::Fragment => self.fragment_layouts(entry),
            Stage::Vertex => {}
        }
        self.input_layout(entry);
        self.output_layout(entry);
        self.float_controls(entry);
    }

    fn fragment_layouts(&mut self, entry: &EntryPoint) {
        let (dialect, is_opengl, mut layout) = (self.dialect(), self.module.source.is_opengl, Layout::default());
        // Vulkan's origin is at the top because its pictures are, so it stays with the framebuffer's first row.
        for (mode, word) in
            [(Mode::OriginUpperLeft, "origin_upper_left"), (Mode::PixelCenterInteger, "pixel_center_integer")]
        {
            if entry.modes.contains(&mode) && (is_opengl || mode == Mode::PixelCenterInteger) {
                if dialect.is_vulkan {
                    self.refuse(Feature::Mode(mode));
                }
                self.lowered.needs.feature(&gates::FRAGMENT_CONVENTIONS);
                layout.word(self, word);
            }
        }
        layout.end(self, if dialect.is_legacy() { "varying vec4 gl_FragCoord;\n" } else { "in vec4 gl_FragCoord;\n" });
        // These are promises, so they can go.
        let keeps_depth =
            dialect.has(&gates::CONSERVATIVE_DEPTH) || (is_opengl && dialect.can(&gates::CONSERVATIVE_DEPTH));
        for (mode, word) in
            [(Mode::DepthGreater, "greater"), (Mode::DepthLess, "less"), (Mode::DepthUnchanged, "unchanged")]
        {
            if entry.modes.contains(&mode) && keeps_depth {
                self.lowered.needs.feature(&gates::CONSERVATIVE_DEPTH);
                self.out.extend(["layout(depth_", word, ") out float gl_FragDepth;\n"]);
            }
        }
        self.lowered.needs.feature_if(entry.modes.contains(&Mode::EarlyFragmentTests), &gates::IMAGES);
        let supported = self.lowered.options.blend_support;
        let equations = if supported == 0 { "" } else { BLEND_EQUATIONS };
        for (_, name) in (0..).zip(equations.split_terminator(' ')).filter(|(bit, _)| supported & 1 << bit != 0) {
            self.lowered.needs.feature(&gates::BLEND_EQUATIONS);
            self.out.extend(["layout(blend_support_", name, ") out;\n"]);
        }
    }

    fn input_layout(&mut self, entry: &EntryPoint) {
        let has_any = |modes: std::ops::RangeInclusive<Mode>| entry.modes.iter().any(|mode| modes.contains(mode));
        let has_winding = has_any(Mode::VertexOrderCw..=Mode::PointMode) || entry.modes.contains(&Mode::Isolines);
        let is_complete = has_winding
            && has_any(Mode::SpacingEqual..=Mode::SpacingFractionalOdd)
            && has_any(Mode::Triangles..=Mode::Isolines);
        // GLSL would fill in defaults, which may contradict that shader.
        if entry.stage == Stage::TessellationEvaluation && !is_complete && !self.module.source.is_opengl {
            self.refuse(Feature::Other("tessellation modes that are left to the control shader"));
        }
        let mut layout = Layout::default();
        for (word, extension) in entry.modes.iter().filter_map(|&mode| input_word(mode)) {
            if entry.stage != Stage::TessellationControl {
                self.require(extension);
                layout.word(self, word);
            }
        }
        layout.gated(self, "invocations", entry.invocations.filter(|&count| count != 1), &gates::GEOMETRY_INVOCATIONS);
        let views = self.lowered.options.views.filter(|_| entry.stage == Stage::Vertex);
        self.require(views.and(Some(OVR_multiview2)));
        layout.number(self, "num_views", views);
        let names = [
            ["local_size_x", "local_size_x_id"],
            ["local_size_y", "local_size_y_id"],
            ["local_size_z", "local_size_z_id"],
        ];
        for (size, [name, id_name]) in plain_workgroup_size(self.module).into_iter().flatten().zip(names) {
            let default = self.module.operands(size).first().copied().unwrap_or(size);
            let id = if let Immediate::SpecializationId(id) = self.module[size].immediate { Some(id) } else { None };
            match id.filter(|_| !self.dialect().is_vulkan) {
                Some(id) => layout.word(self, &format!("{name} = {MACRO}{id}")),
                None => {
                    layout.number(self, name, self.module.as_index(default).map(|size| size.max(1)));
                    layout.number(self, id_name, id);
                }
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
                Mode::Indexing64Bit => self.refuse(Feature::Mode(mode)),
                // GLSL has these only in the evaluation shader.
                _ if entry.stage == Stage::TessellationControl
                    && mode <= Mode::Isolines
                    && self.dialect().is_vulkan =>
                {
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
            if !self.dialect().is_vulkan {
                return self.refuse(Feature::Other("float controls"));
            }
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
