//! The counts and ranges of draws, dispatches and clears.

use super::{Adapter, Verdict, depth_in_range, valid, within};
use crate::engine::EngineError;
use crate::script::{Action, Command, Draw, IndexKind, InputRate, Script};

pub(super) fn all(adapter: &Adapter, script: &Script, commands: &[Command]) -> Verdict {
    for Command { line, action } in commands {
        let verdict = match action {
            Action::Repeat { body, .. } => {
                all(adapter, script, body)?;
                continue;
            }
            Action::Draw(command) => draw(adapter, script, command),
            Action::Dispatch(dispatch) => (dispatch.workgroups.into_iter())
                .zip(adapter.limits.max_compute_work_group_count)
                .try_for_each(|(count, limit)| within(count, limit, "maxComputeWorkGroupCount")),
            Action::Clear(clear) if script[clear.framebuffer].depth_stencil.is_some() => {
                depth_in_range(script, &[clear.depth])
            }
            _ => Ok(()),
        };
        verdict.map_err(|error| match error {
            EngineError::Pipeline(cause) => EngineError::Pipeline(format!("{}:{line}: {cause}", script.path.display())),
            other => other,
        })?;
    }
    Ok(())
}

fn draw(adapter: &Adapter, script: &Script, draw: &Draw) -> Verdict {
    if let Some(indices) = draw.indices {
        if indices.kind == IndexKind::U8 {
            adapter.require("indexTypeUint8")?;
        }
        let buffer = &script[indices.buffer];
        let fits = draw.vertices.end as usize * indices.kind as usize <= buffer.size;
        valid(fits, format_args!("the draw reads past the end of the index buffer {}", buffer.name))?;
    }
    let robust = script.requirements.features.iter().any(|feature| feature.member() == "robustBufferAccess");
    if robust || draw.vertices.is_empty() || draw.instances.is_empty() {
        return Ok(());
    }
    for input in script[draw.pipeline].graphics.iter().flat_map(|graphics| &graphics.vertex_inputs) {
        let last = match input.rate {
            InputRate::Instance => draw.instances.end - 1,
            InputRate::Vertex if draw.indices.is_none() => draw.vertices.end - 1,
            InputRate::Vertex => continue,
        };
        let buffer = &script[input.buffer];
        let end = u64::from(input.offset) + u64::from(last) * u64::from(input.stride) + input.format.size() as u64;
        valid(
            end <= buffer.size as u64,
            format_args!("the draw reads past the end of the vertex buffer {}", buffer.name),
        )?;
    }
    Ok(())
}
