//! The options of the commands that work on one case, on one target and driver.

use std::path::PathBuf;

use clap::Args;

use super::CaseOptions;
use super::plugins::PluginOptions;
use crate::error::Error;
use crate::route::{Route, Via};
use crate::run::{Host, Settings, catch_interrupts};
use crate::suite::Case;

#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.value_name("CASE").help("A case file, or FILE:NAME for a case of a .test file")))]
#[command(mut_arg("driver", |driver| driver.help("Part of a device's name, [LABEL=]FILE with a driver's JSON manifest, or a label from suite.toml")))]
pub(super) struct OneCase {
    /// The target, such as native, spirv or glsl+330
    #[arg(long, value_name = "T")]
    target: Route,
    #[command(flatten)]
    pub cases: CaseOptions,
    /// Take GLSL through an outside front end
    #[arg(long, value_name = "COMPILER")]
    via: Option<Via>,
    #[command(flatten)]
    plugins: PluginOptions,
    /// The file to write [default: a new one in this folder, named after the case]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// What those options chose.
pub(super) struct Chosen {
    pub host: Host,
    pub case: Case,
    pub route: Route,
    pub settings: Settings,
}

impl OneCase {
    pub fn choose(&self, host: Host) -> Result<Chosen, Error> {
        let cases = self.cases.cases()?;
        let [case] = cases.as_slice() else {
            let names = Vec::from_iter(cases.iter().take(3).map(|case| case.name.to_string()));
            return Err(Error::Usage(format!(
                "name one case; these are {}, such as {}",
                cases.len(),
                names.join(", ")
            )));
        };
        if self.cases.driver.len() > 1 {
            return Err(Error::Usage("name one --driver".into()));
        }
        let plugins = self.plugins.load(host)?;
        let settings = self.cases.settings(&cases, plugins.targets(vec![self.target.target])?)?;
        catch_interrupts().map_err(|error| Error::Unavailable(format!("cannot catch Ctrl-C: {error}")))?;
        let route = plugins.route(Route { via: self.via, ..self.target });
        Ok(Chosen { host: plugins.host, case: case.clone(), route, settings })
    }
}
