//! `shaderproof devices`.

use std::process::ExitCode;

use clap::Args;

use crate::error::Error;
use crate::report::terminal::say;
use crate::route::Api;
use crate::run::{DriverChoice, Found, Host, INSTALL_A_DRIVER, survey};

#[derive(Args)]
pub(super) struct Options {
    /// List only this driver: part of a device's name, or [LABEL=]FILE with a JSON manifest; repeatable
    #[arg(long, value_name = "D")]
    driver: Vec<String>,
}

pub(super) fn devices(host: Host, options: &Options) -> Result<ExitCode, Error> {
    let choices = options.driver.iter().map(|driver| DriverChoice::parse(driver, &[])).collect::<Result<_, _>>()?;
    let survey = survey(host, choices)?;

    say("Drivers");
    survey.devices.iter().for_each(describe);
    survey.problems.iter().for_each(|problem| say(&format!("  {problem}")));
    say("\nOutside compilers");
    for tool in &survey.tools {
        let (Ok(text) | Err(text)) = &tool.version;
        say(&format!("  {:12} {text}", tool.name));
    }

    if survey.devices.iter().all(|found| found.choice.api() == Api::Cpu && found.is_default) {
        return Err(Error::Unavailable(format!("no driver works.\n{INSTALL_A_DRIVER}")));
    }
    if options.driver.is_empty() {
        if survey.devices.iter().all(|found| found.device.driver != "lavapipe") {
            say("\nlavapipe is in the package mesa-vulkan-drivers, or conda-forge's mesa-lavapipe.");
        }
        if survey.devices.iter().all(|found| found.choice.api() != Api::OpenGl) {
            say("\nllvmpipe, for glsl and essl, is in the packages libegl1, libegl-mesa0 and libgl1-mesa-dri.");
        }
        if survey.devices.iter().all(|found| found.device.driver != "swiftshader") {
            say("\nSwiftShader, a second driver family for `bless`, is in Debian's package chromium-common.");
        }
    }
    let is_found = |driver: &String| survey.devices.iter().any(|found| found.argument() == Some(driver));
    Ok(if options.driver.iter().all(is_found) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(found: &Found) {
    let Found { device, missing_targets, .. } = found;
    say(&format!("  {}{}", device.driver, if found.is_default { " (default)" } else { "" }));
    say(&format!("    device   {}", device.name));
    say(&format!("    version  {}, {}", device.driver_version, device.api));
    say(&format!("    family   {}", device.family));
    if let Some(file) = found.file() {
        say(&format!("    file     {}", file.display()));
    }
    let targets: Vec<_> = found.targets.iter().map(|target| target.name()).collect();
    say(&format!("    targets  {}", if targets.is_empty() { "none".into() } else { targets.join(", ") }));
    for (target, reason) in missing_targets {
        say(&format!("    no {target}: {reason}"));
    }
}
