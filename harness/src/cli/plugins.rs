//! The options that put somebody else's code on a route.

use std::ffi::OsString;

use clap::Args;

use crate::error::Error;
use crate::registry::Name;
use crate::route::{Route, Target};
use crate::run::Host;

#[derive(Args)]
pub(super) struct PluginOptions {
    /// Translate with an outside emitter: its TOML file, spirv-cross, naga, or one that this program registers
    #[arg(long, value_name = "FILE")]
    emitter: Option<OsString>,
    /// Apply a pass that this program registers, between the front end and the emitter
    #[arg(long, value_name = "NAME")]
    pass: Option<Name>,
}

/// What those options chose.
pub(super) struct Plugins {
    /// The one to start the pool with.
    pub host: Host,
    pass: Option<Name>,
}

impl PluginOptions {
    pub fn load(&self, host: Host) -> Result<Plugins, Error> {
        self.pass.map(|name| host.registry().find_pass(name)).transpose().map_err(Error::Usage)?;
        let host = self.emitter.as_ref().map_or(Ok(host), |emitter| host.with_emitter(emitter))?;
        Ok(Plugins { host, pass: self.pass })
    }
}

impl Plugins {
    /// The targets to run, given those that were `asked` for. None means all, or all that the emitter writes.
    pub fn targets(&self, asked: Vec<Target>) -> Result<Vec<Target>, Error> {
        let emitter = self.host.emitter();
        if let Some(name) = self.pass.or(emitter.map(|emitter| emitter.name))
            && !asked.is_empty()
            && asked.iter().all(|target| target.is_control())
        {
            return Err(Error::Usage(format!("{name} would do nothing: native and reference take no pass or emitter")));
        }
        if let Some(emitter) = emitter
            && let Some(target) = asked.iter().find(|&&target| !emitter.serves(target))
        {
            let own = Vec::from_iter(emitter.targets.iter().map(|target| target.name())).join(", ");
            return Err(Error::Usage(format!("{} does not write {target}; it writes {own}", emitter.name)));
        }
        Ok(asked)
    }

    /// `route` with what was chosen, unless it is a control.
    pub fn route(&self, route: Route) -> Route {
        if route.target.is_control() {
            return route;
        }
        let emitter = self.host.emitter().map(|emitter| emitter.name);
        // An emitter gets glslang's SPIR-V in any case, unless a pass must come first.
        let via = route.via.filter(|_| emitter.is_none() || self.pass.is_some());
        Route { via, pass: self.pass, emitter, ..route }
    }
}
