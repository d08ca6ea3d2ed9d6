//! An outside emitter's MSL, for the emulation of Metal.

use shaderproof_translator::back::{Class, msl};

use super::numbering::Entry;
use super::{Passage, cannot_run, spirv};
use crate::engine::RoutedShader;
use crate::outcome::{SkipReason, Step, Stop};
use crate::route::Trip;
use crate::route::msl::emulation::{Bound, Job, check_linkage};
use crate::script::Stage;

/// The entries in Metal's tables.
const BUFFERS: u32 = 31;
const SAMPLERS: u32 = 16;

impl Trip<'_> {
    pub(super) fn outside_metal(&mut self, passage: &Passage<'_>) -> Result<Vec<RoutedShader>, Stop> {
        let Passage { numbering, convention, .. } = passage;
        passage.require_flat()?;
        passage.require_written_inputs()?;
        let room =
            |entry: &Entry| if entry.has_sampler() { SAMPLERS } else { convention.buffer_sizes.unwrap_or(BUFFERS) };
        if numbering.entries.iter().any(|entry| entry.target.binding.saturating_add(entry.count) > room(entry)) {
            return Err(cannot_run("bindings beyond Metal's tables"));
        }
        if let Some((other, _)) =
            passage.stages.iter().find(|own| Stage::Vertex < own.0.stage && own.0.stage < Stage::Fragment)
        {
            let feature = format!("the {:?} stage", other.stage);
            return Err(Stop::skip(Step::Translate, SkipReason::TargetCannotExpress(feature)));
        }
        let bound = |class, index: u32| match class {
            Class::Buffer if Some(index) == convention.buffer_sizes => Some(Bound::BufferSizes),
            Class::Buffer if index == numbering.spare => Some(Bound::PushConstants),
            _ => numbering.entries.iter().find_map(|entry| {
                let element = index.checked_sub(entry.target.binding).filter(|&element| element < entry.count)?;
                Some(Bound::Descriptor(entry.source, element))
            }),
        };
        let version = passage.version.and_then(|tenths| msl::Version::new((tenths / 10).into(), (tenths % 10).into()));
        let (mut shaders, mut given) = (Vec::new(), Vec::new());
        for (stage, input) in &passage.stages {
            let workgroup_size = match stage.stage {
                Stage::Compute => spirv::workgroup_size(input, &stage.entry_point),
                _ => Some([1; 3]),
            };
            let job = Job {
                workgroup_size: workgroup_size.ok_or_else(|| cannot_run("a workgroup size that is computed"))?,
                code: &self.emit_text(passage, stage, input)?,
                entry_point: convention.entry_point.as_deref(),
                version: version.unwrap_or(msl::Version::V3_0),
                constants: &[],
                bound: &bound,
            };
            let (shader, varyings) = self.emulated(stage, &job)?;
            if stage.stage == Stage::Fragment {
                check_linkage(&given, &varyings).map_err(|message| Stop::fail(Step::Pipeline, message))?;
            }
            given = varyings;
            shaders.push(shader);
        }
        Ok(shaders)
    }
}
