//! `shaderproof export`.

use std::process::ExitCode;

use super::one_case::{Chosen, OneCase};
use crate::error::Error;
use crate::hunt::export::{self, Request};
use crate::run::Host;

pub(super) fn export(host: Host, options: &OneCase) -> Result<ExitCode, Error> {
    let Chosen { host, case, route, settings } = options.choose(host)?;
    export::export(Request { host, case: &case, route, settings: &settings, output: options.output.as_deref() })?;
    Ok(ExitCode::SUCCESS)
}
