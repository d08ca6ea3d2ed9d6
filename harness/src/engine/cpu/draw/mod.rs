//! Draws, by the chapters of Vulkan's specification from "Drawing Commands" to "The Framebuffer".

mod assembly;
mod attachments;
mod blend;
mod clip;
mod depth_stencil;
mod fragments;
mod inputs;
mod raster;
mod setup;
mod vertices;

pub(super) use attachments::Attachments;
pub(super) use raster::sample_positions;

use self::fragments::FragmentStage;
use self::setup::Setup;
use self::vertices::VertexStage;
use super::Resources;
use super::memory::Memory;
use super::session::Staged;
use crate::engine::EngineError;
use crate::script::{Draw, Graphics};

/// What every step of one draw needs.
#[derive(Clone, Copy)]
struct Context<'a> {
    memory: &'a Memory<'a>,
    resources: &'a Resources<'a>,
    graphics: &'a Graphics,
    draw: &'a Draw,
}

pub(super) fn draw<'a>(
    memory: &'a Memory<'a>,
    draw: &'a Draw,
    resources: &'a Resources<'a>,
    vertex: Staged<'a>,
    fragment: Option<Staged<'a>>,
) -> Result<(), EngineError> {
    let graphics = memory.script[draw.pipeline].graphics.as_ref().expect("a draw has a graphics pipeline");
    let context = Context { memory, resources, graphics, draw };
    let attachments = Attachments::new(memory, &memory.script[graphics.framebuffer]);
    let strips = assembly::Strips::new(context)?;
    let mut vertex_stage = VertexStage::new(context, vertex)?;
    let mut fragment_stage = FragmentStage::new(context, &attachments, vertex.shader.interface(), fragment)?;
    let setup = Setup::new(context, vertex.shader.interface(), &attachments);
    for instance in draw.instances.clone() {
        let vertices = vertex_stage.shade(&strips.indices, instance)?;
        if graphics.state.rasterizer_discard {
            continue;
        }
        for primitive in strips.primitives(graphics) {
            setup.polygons(&vertices, &primitive, &mut |polygon| fragment_stage.fill(polygon, &vertices))?;
        }
    }
    attachments.resolve();
    Ok(())
}
