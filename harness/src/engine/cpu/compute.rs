//! Dispatches: workgroups one after another, and in each the batches in turn from one barrier to the next.

use shaderproof_translator::ir::{BuiltIn, Mode};

use super::batch::mask_of;
use super::session::Staged;
use super::undefined::{Origin, Site};
use super::{Batch, Consequence, Executor, Interface, LANES, Progress, Resources, Slot, UndefinedKind};
use crate::engine::{EngineError, lacks};
use crate::script::Stage;

/// The most invocations in a workgroup.
const MAX_INVOCATIONS: usize = 1024;

const BUILT_INS: [BuiltIn; 7] = [
    BuiltIn::NumWorkgroups,
    BuiltIn::WorkgroupId,
    BuiltIn::LocalInvocationId,
    BuiltIn::GlobalInvocationId,
    BuiltIn::LocalInvocationIndex,
    BuiltIn::NumSubgroups,
    BuiltIn::SubgroupId,
];

pub(super) fn dispatch(stage: Staged<'_>, resources: &Resources<'_>, counts: [u32; 3]) -> Result<(), EngineError> {
    let interface = stage.shader.interface();
    let invocations = interface.workgroup_size.iter().fold(1_usize, |count, &size| count.saturating_mul(size as usize));
    if invocations > MAX_INVOCATIONS {
        return Err(lacks(format!("workgroups of {invocations} invocations (it has {MAX_INVOCATIONS})")));
    }
    if invocations == 0 {
        return Err(EngineError::Pipeline("its workgroups have no invocations".into()));
    }
    let ids = local_ids(interface, invocations as u32);
    let mut batches = Vec::new();
    for (index, ids) in ids.chunks(LANES).enumerate() {
        let mut batch = Batch::for_stage(interface, stage.subgroup_size, &BUILT_INS)?;
        (batch.index, batch.lanes) = (index, mask_of(0..ids.len()));
        let [width, height, _] = interface.workgroup_size;
        for (input, row) in interface.inputs.iter().zip(&mut batch.inputs) {
            let Slot::BuiltIn(built_in, axis) = input.slot else { continue };
            let mut each = |value: &dyn Fn(usize) -> u32| row.fill_with(ids.len(), |lane| value(lane).into());
            match built_in {
                BuiltIn::NumWorkgroups => each(&|_| counts[axis as usize % 3]),
                BuiltIn::NumSubgroups => each(&|_| invocations.div_ceil(stage.subgroup_size) as u32),
                BuiltIn::SubgroupId => each(&|lane| ((index * LANES + lane) / stage.subgroup_size) as u32),
                BuiltIn::LocalInvocationId => each(&|lane| ids[lane][axis as usize % 3]),
                BuiltIn::LocalInvocationIndex => {
                    each(&|lane| (ids[lane][2] * height + ids[lane][1]) * width + ids[lane][0])
                }
                _ => {}
            }
        }
        batches.push(batch);
    }

    let mut executor = stage.shader.bind(resources)?;
    for z in 0..counts[2] {
        for y in 0..counts[1] {
            for x in 0..counts[0] {
                for (batch, ids) in batches.iter_mut().zip(ids.chunks(LANES)) {
                    enter(batch, interface, [x, y, z], ids);
                }
                run_workgroup(&mut *executor, &mut batches, resources)?;
            }
        }
    }
    Ok(())
}

/// The local ID of each invocation, in the order of their lanes.
fn local_ids(interface: &Interface, invocations: u32) -> Vec<[u32; 3]> {
    let [width, height, _] = interface.workgroup_size;
    let in_quads = interface.modes.contains(&Mode::DerivativeGroupQuads) && (width | height).is_multiple_of(2);
    let id = |index: u32| {
        let (flat, z) = (index % (width * height), index / (width * height));
        match in_quads {
            true => [flat / 4 % (width / 2) * 2 + flat % 2, flat / 4 / (width / 2) * 2 + flat / 2 % 2, z],
            false => [flat % width, flat / width, z],
        }
    };
    (0..invocations).map(id).collect()
}

/// Sets the inputs that depend on the workgroup.
fn enter(batch: &mut Batch, interface: &Interface, workgroup: [u32; 3], ids: &[[u32; 3]]) {
    for (input, row) in interface.inputs.iter().zip(&mut batch.inputs) {
        let Slot::BuiltIn(built_in, axis) = input.slot else { continue };
        let axis = axis as usize % 3;
        let first = workgroup[axis].wrapping_mul(interface.workgroup_size[axis]);
        match built_in {
            BuiltIn::WorkgroupId => row.fill(workgroup[axis].into()),
            BuiltIn::GlobalInvocationId if interface.workgroup_size[axis] == 1 => row.fill(first.into()),
            BuiltIn::GlobalInvocationId => row.fill_with(ids.len(), |lane| first.wrapping_add(ids[lane][axis]).into()),
            _ => {}
        }
    }
}

fn run_workgroup(
    executor: &mut dyn Executor,
    batches: &mut [Batch],
    resources: &Resources<'_>,
) -> Result<(), EngineError> {
    executor.begin_workgroup();
    let mut progress = [Progress::Finished; MAX_INVOCATIONS / LANES];
    let progress = &mut progress[..batches.len()];
    for (batch, progress) in batches.iter_mut().zip(&mut *progress) {
        *progress = executor.start(batch, None)?;
    }
    while let Some(&Progress::Barrier(site)) = progress.iter().find(|&&progress| progress != Progress::Finished) {
        if let Some(site) = site.filter(|_| progress.iter().any(|&other| other != Progress::Barrier(site))) {
            let site = Site { stage: Stage::Compute, instruction: site.instruction };
            return Err(resources.report(
                Origin::new(UndefinedKind::DivergentBarrier, site),
                Consequence::Itself,
                None,
            ));
        }
        for (batch, progress) in batches.iter_mut().zip(&mut *progress).filter(|entry| *entry.1 != Progress::Finished) {
            *progress = executor.resume(batch)?;
        }
    }
    Ok(())
}
