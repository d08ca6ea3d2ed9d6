//! Fetches attributes and runs the vertex shader.

use shaderproof_translator::ir::{BuiltIn, Scalar};

use super::Context;
use crate::engine::EngineError;
use crate::engine::cpu::batch::mask_of;
use crate::engine::cpu::session::Staged;
use crate::engine::cpu::texel::{self, Codec};
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{Batch, Executor, Interface, LANES, Row, Slot};
use crate::script::{InputRate, VertexInput};

const BUILT_INS: [BuiltIn; 4] =
    [BuiltIn::VertexIndex, BuiltIn::InstanceIndex, BuiltIn::BaseVertex, BuiltIn::BaseInstance];

/// The outputs of the vertex shader, vertex after vertex.
pub(super) struct Vertices {
    outputs: usize,
    values: Vec<Result<u64, Origin>>,
}

impl Vertices {
    #[inline]
    pub fn output(&self, vertex: usize, output: usize) -> Result<u64, Origin> {
        self.values[vertex * self.outputs + output]
    }
}

pub(super) struct VertexStage<'a> {
    context: Context<'a>,
    interface: &'a Interface,
    executor: Box<dyn Executor + 'a>,
    batch: Batch,
}

impl<'a> VertexStage<'a> {
    pub fn new(context: Context<'a>, stage: Staged<'a>) -> Result<Self, EngineError> {
        let interface = stage.shader.interface();
        let batch = Batch::for_stage(interface, stage.subgroup_size, &BUILT_INS)?;
        Ok(Self { context, interface, executor: stage.shader.bind(context.resources)?, batch })
    }

    pub fn shade(&mut self, indices: &[u32], instance: u32) -> Result<Vertices, EngineError> {
        let (draw, outputs) = (self.context.draw, self.interface.outputs.len());
        let mut values = Vec::with_capacity(indices.len() * outputs);
        for indices in indices.chunks(LANES) {
            self.batch.lanes = mask_of(0..indices.len());
            for (input, row) in self.interface.inputs.iter().zip(&mut self.batch.inputs) {
                match input.slot {
                    Slot::BuiltIn(BuiltIn::VertexIndex, _) => row.fill_with(indices.len(), |lane| indices[lane].into()),
                    Slot::BuiltIn(BuiltIn::InstanceIndex, _) => row.fill(instance.into()),
                    Slot::BuiltIn(BuiltIn::BaseInstance, _) => row.fill(draw.instances.start.into()),
                    Slot::BuiltIn(BuiltIn::BaseVertex, _) => {
                        row.fill(draw.indices.map_or(draw.vertices.start, |source| source.vertex_offset).into());
                    }
                    Slot::BuiltIn(..) => {}
                    Slot::Location { location, component, .. } => {
                        fetch(self.context, (location, component), input.scalar, (indices, instance), row)?;
                    }
                }
            }
            self.executor.start(&mut self.batch, None)?;
            for lane in 0..indices.len() {
                values.extend(self.batch.outputs.iter().map(|row| row.value(lane)));
            }
        }
        Ok(Vertices { outputs, values })
    }
}

/// Fills `row` with one component of an attribute.
fn fetch(
    Context { memory, graphics, resources, .. }: Context<'_>,
    (location, component): (u32, u32),
    scalar: Scalar,
    (indices, instance): (&[u32], u32),
    row: &mut Row,
) -> Result<(), EngineError> {
    let width = scalar.bits().div_ceil(32);
    // The third and fourth of 64-bit components lie in the next location.
    let holds = |input: &&VertexInput| {
        input.location == location || width == 2 && input.location + 1 == location && input.format.size() > 16
    };
    let Some(input) = graphics.vertex_inputs.iter().find(holds) else {
        row.fill_value(Err(Origin::UNSUPPLIED));
        return Ok(());
    };
    let component = ((location - input.location) * 4 + component) / width;
    let (bytes, codec) = (memory.buffer(input.buffer), Codec::new(input.format));
    let mut is_inside = true;
    row.fill_with(indices.len(), |lane| {
        let index = if input.rate == InputRate::Instance { instance } else { indices[lane] };
        let start = input.offset as usize + index as usize * input.stride as usize;
        let stored = bytes.get(start..start + codec.size());
        is_inside &= stored.is_some();
        texel::narrow(codec.component(&texel::load(stored.unwrap_or_default()), component as usize), scalar)
    });
    if is_inside || resources.is_robust {
        return Ok(());
    }
    let name = &memory.script[input.buffer].name;
    Err(EngineError::Pipeline(format!("the draw reads past the end of the vertex buffer {name}")))
}
