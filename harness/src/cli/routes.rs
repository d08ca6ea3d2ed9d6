//! The options that choose targets and the ways to them.

use std::collections::BTreeSet;

use clap::Args;

use super::plugins::{PluginOptions, Plugins};
use crate::error::Error;
use crate::route::{Route, Target, Via};
use crate::run::{Driver, Host};

#[derive(Args)]
pub(super) struct RouteOptions {
    /// The targets: native, spirv, vulkan-glsl, glsl, essl, wgsl, reference; or with a version, as glsl+330 [default: all that this machine can run]
    #[arg(long, value_name = "T[,T...]", value_delimiter = ',')]
    target: Vec<Route>,
    /// Take GLSL through an outside front end, and add its name to the target's
    #[arg(long, value_name = "COMPILER")]
    via: Option<Via>,
    #[command(flatten)]
    plugins: PluginOptions,
}

/// What those options chose.
pub(super) struct Routes<'a> {
    /// None means all.
    pub targets: Vec<Target>,
    options: &'a RouteOptions,
    plugins: Plugins,
}

impl RouteOptions {
    /// `default` has the targets to take if none is named.
    pub fn load(&self, host: Host, default: &[Target]) -> Result<Routes<'_>, Error> {
        let plugins = self.plugins.load(host)?;
        let asked =
            if self.target.is_empty() { default.into() } else { self.target.iter().map(|it| it.target).collect() };
        Ok(Routes { targets: plugins.targets(asked)?, options: self, plugins })
    }
}

impl Routes<'_> {
    /// The one to start a pool with.
    pub fn host(&self) -> Host {
        self.plugins.host
    }

    /// Each target of `driver`, in each version that was asked for.
    pub fn of(&self, driver: &Driver) -> Vec<Route> {
        let mut routes = Vec::new();
        for &target in &driver.targets {
            let mut versions: BTreeSet<_> =
                self.options.target.iter().filter(|asked| asked.target == target).map(|asked| asked.version).collect();
            versions.extend(versions.is_empty().then_some(None));
            let route = |version| self.plugins.route(Route { version, via: self.options.via, ..target.into() });
            routes.extend(versions.into_iter().map(route));
        }
        routes
    }
}
