//! Keeps invalid usage from the driver. What another device could run is a skip, and what none could is a failure.

mod bindings;
mod commands;
mod resources;
mod shaders;
mod state;

use std::fmt::Display;

pub(super) use shaders::shaders;

use super::adapter::Adapter;
use super::lacks;
use crate::engine::EngineError;
use crate::script::Script;

type Verdict = Result<(), EngineError>;

/// Checks all that does not depend on the shaders.
pub(super) fn script(adapter: &Adapter, script: &Script) -> Verdict {
    let requirements = &script.requirements;
    requirements.features.iter().try_for_each(|feature| adapter.require(&feature.to_string()))?;
    requirements.device_extensions.iter().try_for_each(|name| adapter.require(name))?;
    if let Some(name) = requirements.instance_extensions.iter().find(|name| !adapter.instance.extensions.contains(name))
    {
        return Err(lacks(name));
    }

    script.buffers.iter().try_for_each(|buffer| resources::buffer(adapter, buffer))?;
    script.framebuffers.iter().try_for_each(|framebuffer| resources::framebuffer(adapter, framebuffer))?;
    for pipeline in &script.pipelines {
        let graphics = pipeline.graphics.as_ref();
        (bindings::pipeline(adapter, script, pipeline))
            .and_then(|()| graphics.map_or(Ok(()), |graphics| state::graphics(adapter, script, pipeline, graphics)))
            .map_err(|error| error.in_pipeline(script, &pipeline.name))?;
    }
    commands::all(adapter, script, &script.commands)
}

/// Fails unless `holds`.
fn valid(holds: bool, otherwise: impl Display) -> Verdict {
    if holds { Ok(()) } else { Err(EngineError::Pipeline(otherwise.to_string())) }
}

/// Skips unless `holds`.
fn supported(holds: bool, what: impl Display) -> Verdict {
    if holds { Ok(()) } else { Err(lacks(what.to_string())) }
}

/// Skips if `needed` is above the device's `limit`, which has the given `name`.
fn within(needed: impl TryInto<u64>, limit: u32, name: &str) -> Verdict {
    let needed = needed.try_into().unwrap_or(u64::MAX);
    supported(needed <= limit.into(), format_args!("a {name} of {needed} (it has {limit})"))
}

/// Depths outside 0 to 1 need an extension that changes clamping, so the script must name it.
fn depth_in_range(script: &Script, depths: &[f32]) -> Verdict {
    const UNRESTRICTED: &str = "VK_EXT_depth_range_unrestricted";
    let unrestricted = script.requirements.device_extensions.iter().any(|name| name == UNRESTRICTED);
    valid(
        unrestricted || depths.iter().all(|depth| (0.0..=1.0).contains(depth)),
        format_args!("a depth outside 0 to 1 needs DEVICE_EXTENSION {UNRESTRICTED}"),
    )
}
