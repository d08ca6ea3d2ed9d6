//! The options that put somebody else's code on a route.

use clap::Args;

use crate::error::Error;
use crate::registry::Name;
use crate::route::{Route, Target};
use crate::run::Host;

#[derive(Args)]
pub(super) struct PluginOptions {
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
        Ok(Plugins { host, pass: self.pass })
    }
}

impl Plugins {
    /// The targets to run, given those that were `asked` for. None means all.
    pub fn targets(&self, asked: Vec<Target>) -> Result<Vec<Target>, Error> {
        match self.pass {
            Some(pass) if !asked.is_empty() && asked.iter().all(|target| target.is_control()) => {
                Err(Error::Usage(format!("--pass {pass} would do nothing: native and reference take no pass")))
            }
            _ => Ok(asked),
        }
    }

    /// `route` with what was chosen, unless it is a control.
    pub fn route(&self, route: Route) -> Route {
        if route.target.is_control() { route } else { Route { pass: self.pass, ..route } }
    }
}
