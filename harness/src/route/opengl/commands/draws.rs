//! A draw: the state that it is linked for, its pipeline and its vertices.

use std::num::NonZeroU32;

use shaderproof_translator::ir::{BuiltIn, Mode, Module, Qualifiers, Space};
use shaderproof_translator::link::{self, FirstRow};

use shaderproof_translator::ir;

use super::fixed_function::DrawState;
use super::primitives::{self, Order};
use super::{Context, Key, left_out};
use crate::format::Format;
use crate::outcome::Stop;
use crate::script::opengl::{self, BufferTarget, Primitive, Profile, Vertices};
use crate::script::{
    Action, Draw, Feedback, Framebuffer, FrontFace, Graphics, GraphicsState, IndexKind, Indices, PolygonMode, Stage,
    Viewport,
};

/// The locations between two stages that devices have. OpenGL counts components, and patch varyings apart.
const LOCATIONS: u32 = 32;

/// The buffer that takes the counts of a captured draw.
pub(super) const COUNTS: &str = "primitives written and generated";

impl Context<'_> {
    pub(super) fn draw(&mut self, draw: &opengl::Draw) -> Result<(), Stop> {
        if self.case.has_stage(Stage::Compute) {
            return Err(self.failure("a compute program cannot draw"));
        }
        let framebuffer = self.framebuffer(&self.draw_to.clone())?;
        let variant = self.variant(self.key(draw, &framebuffer)?)?;
        let varyings = &self.variants[variant].built.map.varyings;
        // In Vulkan the position counts among the outputs.
        let end = |varying: &link::Varying| {
            varying.location + varying.locations + u32::from(varying.to == Some(ir::Stage::Fragment))
        };
        if varyings.iter().any(|varying| end(varying) > LOCATIONS) {
            return Err(left_out(&format!("packing varyings that take more than {LOCATIONS} locations")));
        }
        let lists = match &draw.vertices {
            Vertices::Ranges(ranges) => ranges.iter().cloned().map(Vertices::Range).collect(),
            single => vec![single.clone()],
        };
        let (height, samples) = (framebuffer.height, framebuffer.samples);
        for (vertices, id) in lists.iter().zip(0..) {
            self.fixed.draw = DrawState { id, base_instance: draw.instances.start, height, samples };
            self.draw_list(variant, draw, vertices, &framebuffer)?;
        }
        Ok(())
    }

    fn key(&self, draw: &opengl::Draw, framebuffer: &Framebuffer) -> Result<Key, Stop> {
        let (first, fixed) = (self.sources.first_key().state, &self.fixed);
        let shaper = [Stage::Geometry, Stage::TessellationEvaluation]
            .into_iter()
            .find_map(|stage| self.variants[0].module(stage));
        let draws_points = fixed.polygon_mode == PolygonMode::Point
            || shaper.map_or(draw.primitive == Primitive::Points, |module| {
                module.entry_points[0].modes.iter().any(|mode| matches!(mode, Mode::OutputPoints | Mode::PointMode))
            });
        let lacks_control =
            self.case.has_stage(Stage::TessellationEvaluation) && !self.case.has_stage(Stage::TessellationControl);
        let state = link::State {
            draws_points: first.draws_points || draws_points,
            ignores_point_size: draws_points && self.case.profile != Profile::Es && !fixed.has_program_point_size,
            draw_buffers: framebuffer
                .colors
                .last()
                .map(|color| color.location + 1)
                .filter(|&count| count > 1)
                .or(first.draw_buffers),
            clip_planes: first.clip_planes.map(|planes| planes | fixed.clip_mask),
            patch_vertices: NonZeroU32::new(fixed.patch_vertices).filter(|_| lacks_control),
            is_two_sided: first.is_two_sided || fixed.is_two_sided,
            is_flat_shaded: first.is_flat_shaded || fixed.is_flat_shaded,
            depth_mode: self.comparison_mode()?.unwrap_or(first.depth_mode),
            ..first
        };
        Ok(Key { state, emulates_draw_id: matches!(draw.vertices, Vertices::Ranges(_)) })
    }

    fn draw_list(
        &mut self,
        variant: usize,
        draw: &opengl::Draw,
        vertices: &Vertices,
        framebuffer: &Framebuffer,
    ) -> Result<(), Stop> {
        let linked = &self.variants[variant];
        let globals = || linked.built.modules.iter().flat_map(|(_, module)| module.globals());
        let uses = |built_in| globals().any(|global| global.decorations.built_in == Some(built_in));
        if primitives::is_split(draw.primitive) && uses(BuiltIn::PrimitiveId) {
            return Err(left_out("gl_PrimitiveID of a quad or a polygon"));
        }
        let has_flat_inputs = linked.module(Stage::Fragment).is_some_and(has_flat_inputs);
        let sees_primitives = draw.is_captured || linked.module(Stage::Geometry).is_some();
        let takes_last = !self.fixed.is_provoking_first && (has_flat_inputs || sees_primitives);
        let order = if takes_last && !sees_primitives { Order::LastFirst } else { Order::Kept };
        let assembly = primitives::assemble(draw.primitive, vertices, order)?;
        let state = GraphicsState {
            provoking_last: takes_last
                && (sees_primitives || !assembly.is_reordered && draw.primitive != Primitive::Points),
            rasterizer_discard: draw.is_captured,
            color_write_mask: if linked.built.map.outputs.is_empty() { 0 } else { 0xf },
            ..self.graphics_state(framebuffer)
        };
        let selects_viewport = uses(BuiltIn::ViewportIndex);
        let further_viewports = (1..if selects_viewport { self.fixed.viewports.len() } else { 1 })
            .map(|index| self.viewport(index))
            .collect();

        let vertex_inputs = self.vertex_inputs(variant, &draw.attributes, assembly.vertex_count)?;
        let indices = assembly.indices.map(|indices| {
            let buffer = self.own("indices", |builder, name| builder.texel_buffer(name, Format::R32_UINT));
            self.builder.write(self.line, buffer, bytemuck::cast_slice(&indices).to_vec());
            Indices { buffer, kind: IndexKind::U32, vertex_offset: assembly.base_vertex }
        });
        let feedback = draw.is_captured.then(|| self.feedback());
        let framebuffer = self.builder.framebuffer(framebuffer.clone());
        let graphics =
            Graphics { framebuffer, vertex_inputs, topology: assembly.topology, state, further_viewports, feedback };
        let instances = draw.instances.clone();
        self.run(variant, Some(graphics), |pipeline| {
            Action::Draw(Draw { pipeline, indices, vertices: assembly.range, instances })
        })
    }

    fn graphics_state(&self, framebuffer: &Framebuffer) -> GraphicsState {
        let fixed = &self.fixed;
        // With the bottom row first, the picture is mirrored, and so is every winding.
        let is_mirrored = self.sources.first_key().state.first_row == FirstRow::Bottom;
        let is_clockwise = (fixed.front_face == FrontFace::Clockwise) != is_mirrored;
        let tests_depth = fixed.tests_depth && framebuffer.depth_stencil.is_some();
        GraphicsState {
            viewport: Some(self.viewport(0)),
            front_face: if is_clockwise { FrontFace::Clockwise } else { FrontFace::CounterClockwise },
            patch_control_points: fixed.patch_vertices,
            polygon_mode: fixed.polygon_mode,
            depth_clamp: fixed.clamps_depth,
            depth_test: tests_depth,
            depth_write: tests_depth,
            depth_compare_op: fixed.depth_function,
            ..GraphicsState::default()
        }
    }

    fn viewport(&self, index: usize) -> Viewport {
        let [x, y, width, height] = self.fixed.viewports[index];
        Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
    }

    fn feedback(&mut self) -> Feedback {
        let bound = self.buffers.iter().filter(|(slot, _)| slot.target == BufferTarget::Feedback);
        let mut buffers: Vec<_> = bound.map(|(slot, &buffer)| (slot.index, buffer)).collect();
        buffers.sort_unstable();
        Feedback { buffers, counts: self.own(COUNTS, |builder, name| builder.blank_buffer(name, 8)) }
    }
}

fn has_flat_inputs(module: &Module) -> bool {
    let mut inputs = module.globals().filter(|global| module.space(global.value) == Some(Space::Input));
    inputs.any(|input| {
        let members = module.types.members(module.types.innermost(module.pointee(input.value)));
        let mut all = members.iter().map(|member| &member.decorations).chain([&input.decorations]);
        all.any(|decorations| decorations.built_in.is_none() && decorations.qualifiers.contains(Qualifiers::FLAT))
    })
}
