//! One target on one driver, for the commands that run a single case again and again.

use std::fmt;

use crate::error::Error;
use crate::route::{Api, Route, Target};
use crate::run::{Driver, Host, Job, Outcome, Pool, Purpose, Settings};
use crate::suite::Case;

pub(crate) struct Station {
    pub pool: Pool,
    pub route: Route,
    driver: usize,
}

impl Station {
    /// Starts workers for `route` on the driver of `settings`. `native` runs on the `api` that the case was written for.
    pub fn start(host: Host, settings: &Settings, route: Route, api: Api) -> Result<Self, Error> {
        let pool =
            Pool::start(host, Settings { targets: vec![route.target], control_apis: vec![api], ..settings.clone() })?;
        let runs = |(index, driver): (usize, &Driver)| {
            let target = route.target.on(driver.api()).filter(|own| driver.targets.contains(own))?;
            (target != Target::Native || driver.api() == api).then_some((index, Route { target, ..route }))
        };
        let found = pool.drivers().iter().enumerate().find_map(runs);
        let (driver, route) = found.ok_or_else(|| {
            Error::Usage(format!("the case was written for {api}, so native needs a --driver for that"))
        })?;
        Ok(Self { pool, route, driver })
    }

    pub fn driver(&self) -> &Driver {
        &self.pool.drivers()[self.driver]
    }

    pub fn run(&self, case: &Case, purpose: Purpose) -> Result<Outcome, Error> {
        self.pool.run(&self.job(case, purpose))
    }

    /// The line for Bash that runs `case` here.
    pub fn command(&self, case: &Case) -> String {
        crate::run::reproduce::command(&self.job(case, Purpose::Judge), &self.pool)
    }

    fn job<'a>(&self, case: &'a Case, purpose: Purpose) -> Job<'a> {
        Job { case, route: self.route, driver: self.driver, purpose }
    }
}

/// `TARGET/DRIVER`, as in a result's name.
impl fmt::Display for Station {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.route, self.driver().label)
    }
}
