//! A worker's outside emitters.

use super::super::protocol::{Open, Opened, Order};
use super::super::results::Tool;
use crate::registry::{CommandEmitter, Registry, guest};

/// The program's registry, with the emitter of the run if a file describes that.
pub(super) fn add(registry: &Registry, open: &Open) -> Registry {
    let Some(Order { choice, scratch, limit }) = &open.emitter else { return registry.clone() };
    let Some((text, folder)) = &choice.file else { return registry.clone() };
    let emitter = CommandEmitter::new(text, folder.into(), scratch.into(), *limit);
    registry.clone().emitter(choice.name.as_str(), emitter.expect("the runner has read the same text"))
}

/// Lists the run's emitter among the tools. If it does not work, its targets are missing.
pub(super) fn describe(registry: &Registry, open: &Open, opened: &mut Opened) {
    let Some(Order { choice, .. }) = &open.emitter else { return };
    let version = registry.find_emitter(choice.name).and_then(|emitter| guest::run(|| emitter.version())?);
    if let Err(advice) = &version {
        let own = open.targets.iter().filter(|target| choice.targets.contains(&target.language()));
        opened.missing_targets.extend(own.map(|&target| (target, format!("{}: {advice}", choice.name))));
    }
    opened.tools.push(Tool { name: format!("emitter {}", choice.name), version });
}
