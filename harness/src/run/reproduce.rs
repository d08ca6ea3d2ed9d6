//! The command that runs one result again.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::pool::{Driver, Job, Settings};
use crate::route::{Route, Target};

/// A line for Bash. It has an output folder of its own, so as not to clear the results that it came from.
pub(super) fn command(job: &Job<'_>, driver: &Driver, settings: &Settings) -> String {
    let is_like_an_option = job.case.path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let mut case = Path::new(if is_like_an_option { "." } else { "" }).join(&job.case.path).into_os_string();
    job.case.member.iter().for_each(|member| case.extend([OsStr::new(":"), member.as_ref()]));

    let mut words = vec![program(job.route), "run".into(), case];
    let mut option = |name: &str, value: &dyn ToString| words.extend([name.into(), value.to_string().into()]);
    option("--target", &Route { version: job.route.version, ..job.route.target.into() });
    job.route.via.iter().filter(|_| job.route.target != Target::Native).for_each(|via| option("--via", via));
    job.route.active_pass().iter().for_each(|pass| option("--pass", pass));
    option("--driver", driver.choice.argument.as_ref().unwrap_or(&driver.device.driver));
    for variable in settings.variables.iter().filter(|variable| variable.label == driver.label) {
        option("--driver-env", &format!("{}:{}={}", variable.label, variable.name, variable.value));
    }
    if settings.timeout != Settings::DEFAULT_TIMEOUT {
        option("--timeout", &settings.timeout.as_secs_f64());
    }
    option("--output", &"results-alone");
    words.extend(settings.validate.then(|| "--validate".into()));
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// Only the program that registered a pass has it.
fn program(route: Route) -> OsString {
    route.active_pass().and_then(|_| env::args_os().next()).unwrap_or_else(|| "shaderproof".into())
}

/// `word` as one word of a command, all of it printable.
pub(crate) fn quoted(word: &OsStr) -> String {
    match word.to_str().filter(|text| !text.contains(char::is_control)) {
        Some(text) if text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=+@%".contains(c)) => text.into(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}
