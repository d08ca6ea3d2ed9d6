//! Target `msl+metal`: our MSL on Metal, through wgpu's passthrough. No Metal device has ever run this.

use shaderproof_translator::back::{Slot, msl};
use shaderproof_translator::ir::{Module, Op, Space};

use crate::engine::wgpu::Metal;
use crate::engine::{RoutedProgram, WgpuCode};
use crate::outcome::{SkipReason, Step, Stop};
use crate::route::Trip;
use crate::script::{Program, Stage, Topology};

impl Trip<'_> {
    pub(in crate::route) fn msl_on_metal(&mut self, program: &Program) -> Result<RoutedProgram, Stop> {
        let mut options = msl::Options { index_by_binding: true, pad_color_outputs: true, ..msl::Options::default() };
        // wgpu tells Metal the class of a pipeline's primitives, and Metal then refuses a point size for any other.
        let mut drawn = self.script.pipelines.iter().filter(|pipeline| self.script[pipeline.program] == *program);
        options.drop_point_size =
            !drawn.any(|it| it.graphics.as_ref().is_some_and(|it| it.topology == Topology::PointList));
        if let Some(stage) = program.stages.iter().find(|stage| stage.stage == Stage::Fragment) {
            let translated = msl::emit(self.read(stage)?, &msl::Options::default());
            options.fragment_inputs = translated.map_err(|error| self.stop(stage, error))?.1.inputs;
        }
        self.passthrough(program, |trip, stage, mut module, numbering| {
            if module.uses(Op::ArrayLength) {
                let feature = "the lengths of buffers, which wgpu does not pass to a finished shader";
                return Err(Stop::skip(Step::Translate, SkipReason::DeviceLacks(feature.to_owned())));
            }
            bind_by_index(&mut module, &numbering.metal(stage.stage));
            let (output, _) = msl::emit(module, &options).map_err(|error| trip.stop(stage, error))?;
            trip.keep(stage, "metal", output.code.as_bytes());
            Ok((WgpuCode::Msl(output.code), output.entry_point))
        })
    }
}

/// Makes each resource's binding the index at which wgpu puts it.
fn bind_by_index(module: &mut Module, table: &Metal) {
    for variable in module.globals().map(|global| global.value).collect::<Vec<_>>() {
        let is_immediate = module.space(variable) == Some(Space::PushConstant);
        let Some(decorations) = module.global_mut(variable).map(|global| &mut global.decorations) else { continue };
        let slot = decorations.binding.map(|binding| Slot { set: decorations.set.unwrap_or(0), binding });
        let index = slot.and_then(|slot| table.indices.get(&slot).copied());
        decorations.binding = if is_immediate { table.immediates } else { index };
    }
}
