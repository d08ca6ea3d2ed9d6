//! The command that runs one result again.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Host;
use super::pool::{Job, Pool, Settings};
use crate::route::{Route, Target};

/// A line for Bash. It has an output folder of its own, so as not to clear the results that it came from.
pub(crate) fn command(job: &Job<'_>, pool: &Pool) -> String {
    let (driver, settings, host) = (&pool.drivers()[job.driver], pool.settings(), pool.host);
    let is_like_an_option = job.case.path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let mut case = Path::new(if is_like_an_option { "." } else { "" }).join(&job.case.path).into_os_string();
    job.case.member.iter().for_each(|member| case.extend([OsStr::new(":"), member.as_ref()]));

    let mut words = vec![program(job.route, host), "run".into(), case];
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
    if let Some(name) = job.route.active_emitter() {
        let chosen = host.emitter().filter(|chosen| chosen.name == name);
        // One word, since a file's name may start with a dash.
        words.push(
            [OsStr::new("--emitter"), chosen.map_or(name.as_str().as_ref(), |chosen| &chosen.argument)]
                .join(OsStr::new("=")),
        );
    }
    words.extend(settings.validate.then(|| "--validate".into()));
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// Only the program that registered a pass or an emitter has it.
fn program(route: Route, host: Host) -> OsString {
    let is_own =
        [route.active_pass(), route.active_emitter()].into_iter().flatten().any(|name| host.registry().is_taken(name));
    env::args_os().next().filter(|_| is_own).unwrap_or_else(|| "shaderproof".into())
}

/// `word` as one word of a command, all of it printable.
pub(crate) fn quoted(word: &OsStr) -> String {
    match word.to_str().filter(|text| !text.contains(char::is_control)) {
        Some(text) if text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=+@%".contains(c)) => text.into(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}
