//! The model of a case that engines run. Amber's formats are parsed into it, and an [`opengl`] case is linked into it.
//!
//! A parser resolves names, defaults and changing state, so everything here is immutable and checked: each ID is in
//! range, each buffer's size and usage are final, and a rectangle or grid is an ordinary draw with its own vertices.

mod buffer;
mod command;
pub mod opengl;
mod pipeline;
mod requirement;
mod shader;
mod state;

use std::ops::Index;
use std::path::PathBuf;

pub use buffer::*;
pub use command::*;
pub use pipeline::*;
pub use requirement::*;
pub use shader::*;
pub use state::*;

/// One test case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// The file that it came from, for messages.
    pub path: PathBuf,
    /// What the device must have.
    pub requirements: Requirements,
    /// Flags of `shaderproof-translate`'s passes, for each shader that is translated.
    pub options: Vec<String>,
    /// Whether `reference` lets undefined values reach outputs, since the checks avoid those.
    pub allows_undefined_outputs: bool,
    /// Shader sources.
    pub shaders: Vec<Shader>,
    /// The sets of shaders that run together.
    pub programs: Vec<Program>,
    /// Buffers and images.
    pub buffers: Vec<Buffer>,
    /// Samplers.
    pub samplers: Vec<Sampler>,
    /// The sets of attachments.
    pub framebuffers: Vec<Framebuffer>,
    /// Programs with their bindings and state, each used by some command.
    pub pipelines: Vec<Pipeline>,
    /// What to do, in order.
    pub commands: Vec<Command>,
}

impl Script {
    /// Each buffer that `action` uses on the device, and how.
    pub fn uses(&self, action: &Action) -> Vec<(BufferId, Usage)> {
        let (pipeline, indices) = match action {
            Action::Clear(clear) => return self[clear.framebuffer].attachments().collect(),
            Action::Draw(draw) => (&self[draw.pipeline], draw.indices),
            Action::Dispatch(dispatch) => (&self[dispatch.pipeline], None),
            _ => return Vec::new(),
        };
        let mut uses = Vec::from_iter(indices.map(|indices| (indices.buffer, Usage::INDEX)));
        for binding in &pipeline.bindings {
            uses.extend(binding.elements.iter().filter_map(Descriptor::buffer).map(|id| (id, binding.kind.usage())));
        }
        if let Some(graphics) = &pipeline.graphics {
            uses.extend(graphics.vertex_inputs.iter().map(|input| (input.buffer, Usage::VERTEX)));
            uses.extend(self[graphics.framebuffer].attachments());
            for Feedback { buffers, counts } in graphics.feedback.iter() {
                uses.extend(buffers.iter().map(|bound| bound.1).chain([*counts]).map(|id| (id, Usage::FEEDBACK)));
            }
        }
        uses
    }
}

macro_rules! ids {
    ($($id:ident => $field:ident: $item:ident,)*) => {$(
        #[doc = concat!("An index into [`Script::", stringify!($field), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Script {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

ids! {
    ShaderId => shaders: Shader,
    ProgramId => programs: Program,
    BufferId => buffers: Buffer,
    SamplerId => samplers: Sampler,
    FramebufferId => framebuffers: Framebuffer,
    PipelineId => pipelines: Pipeline,
}
