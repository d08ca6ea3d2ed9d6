//! `export`: a case as a script that needs no translator, no other file and no Shaderproof.
//!
//! The worker that runs the case writes the script, since only it has what the driver gets. It hands that over before
//! the driver is called, so that a crash loses nothing.

mod amber;
mod lowering;
mod references;
mod sections;

use std::path::Path;

pub(crate) use self::amber::for_vulkan;
pub(crate) use self::lowering::script_for_opengl;
pub(crate) use self::references::Reference;
pub(crate) use self::sections::{Sections, for_opengl};
use super::destination::Destination;
use super::station::Station;
use crate::error::Error;
use crate::outcome::Step;
use crate::report::terminal::{indented, say};
use crate::route::{Api, Route, Target};
use crate::run::{Driver, Host, Outcome, Purpose, Role, Settings, Verdict};
use crate::script::write::{self, Unwritable, comments};
use crate::script::{Script, Test};
use crate::suite::Case;

/// The name of the file in which a worker sends the script, before its extension, or sends why there is none.
const SCRIPT: &str = "exported script.";
const REFUSAL: &str = "refusal";
/// How often the script is run before its result counts as different.
const TRIES: usize = 3;

/// A script that lacks only the expectations which the case keeps in reference files.
pub(crate) enum Prepared {
    /// With comments for its end.
    Amber(Box<Script>, Vec<String>),
    Sections(Sections),
}

/// The name and the contents of the file that a worker sends.
pub(crate) fn attachment(prepared: &Result<Prepared, Unwritable>, references: &[Reference<'_>]) -> (String, String) {
    let written = prepared.as_ref().map_err(Clone::clone).and_then(|prepared| match prepared {
        Prepared::Amber(script, notes) => {
            let text = write::amber(&references::in_script(script, references)?, &[])?;
            Ok(("amber", if notes.is_empty() { text } else { format!("{text}\n{}", comments(notes)) }))
        }
        Prepared::Sections(sections) => {
            Ok((sections.extension, sections.text() + &references::as_probes(sections, references)?))
        }
    });
    let (kind, text) = written.unwrap_or_else(|unwritable| (REFUSAL, unwritable.to_string()));
    (format!("{SCRIPT}{kind}"), text)
}

pub(crate) struct Request<'a> {
    pub host: Host,
    pub case: &'a Case,
    pub route: Route,
    pub settings: &'a Settings,
    pub output: Option<&'a Path>,
}

/// Writes the script, and runs it on `native` to see that it gives the same.
pub(crate) fn export(Request { host, case, route, settings, output }: Request<'_>) -> Result<(), Error> {
    if !matches!(
        route.target,
        Target::Native | Target::Spirv | Target::VulkanGlsl | Target::Hlsl | Target::Glsl | Target::Essl
    ) {
        return Err(Error::Usage(format!(
            "neither Amber nor shader_runner can run what {} runs; export takes native, spirv, vulkan-glsl, hlsl, glsl \
             and essl. A failed run keeps the emitted shaders among its artifacts",
            route.target
        )));
    }
    let station = Station::start(host, settings, route, case.api())?;
    let outcome = station.run(case, Purpose::Export)?;
    let name = format!("{}@{station}", case.name);
    let (extension, script) =
        script_of(&outcome).map_err(|cause| Error::Usage(format!("{name} cannot be exported: {cause}")))?;
    let destination = Destination::choose(case, output, "exported", extension)?;

    let (path, api) = (destination.path(), station.driver().api());
    let runner = runner(&Case::with_text(path, script.clone()), api, extension);
    let notes = comments(&[notes(&name, &outcome, station.driver(), settings), vec![runner.clone()]].concat());
    let text = match script.strip_prefix("#!amber\n") {
        Some(rest) => format!("#!amber\n{notes}{rest}"),
        None => format!("{notes}\n{script}"),
    };
    destination.write(&text)?;
    say(&format!("{name}: {}\nWrote {}.\n{runner}", describe(&outcome), path.display()));

    drop(station);
    let (native, exported) = (Station::start(host, settings, Target::Native.into(), api)?, Case::with_text(path, text));
    let mut again = native.run(&exported, Purpose::Judge)?;
    // An OpenGL driver compiles in the one step for a Vulkan-style case, and in the other for the script.
    let step = |it: &Outcome| match (api, it.step) {
        (Api::OpenGl, Some(Step::OutsideCompile)) => Some(Step::Pipeline),
        (_, step) => step,
    };
    let is_same = |again: &Outcome| (again.verdict, step(again)) == (outcome.verdict, step(&outcome));
    for _ in 1..TRIES {
        if !is_same(&again) && again.verdict != Verdict::Timeout {
            again = native.run(&exported, Purpose::Judge)?;
        }
    }
    if !is_same(&again) {
        return Err(Error::Unavailable(format!(
            "{} does not give the same on {native}: {}",
            path.display(),
            describe(&again)
        )));
    }
    say(&format!("It gives the same on {native}: {}", native.command(&exported)));
    Ok(())
}

/// The extension and the text of the last script that the worker sent.
fn script_of(outcome: &Outcome) -> Result<(&str, String), String> {
    if outcome.verdict == Verdict::Skip {
        return Err(format!("it is skipped: {}", outcome.reason));
    }
    let sent = outcome.files.iter().rev().filter(|file| file.role == Role::Source);
    match sent.filter_map(|file| Some((file.name.strip_prefix(SCRIPT)?, String::from_utf8_lossy(&file.bytes)))).next() {
        _ if outcome.step <= Some(Step::Translate) && outcome.verdict.is_failure() => Err(format!(
            "no shader gets as far as a driver or an outside compiler. `shaderproof reduce` can shrink it.\n{}",
            indented(&outcome.explanation())
        )),
        Some((REFUSAL, cause)) => Err(cause.into_owned()),
        Some((extension, text)) => Ok((extension, text.into_owned())),
        None if outcome.verdict == Verdict::Pass => {
            Err("its shaders are refused as it expects, so there is no translation".into())
        }
        None => Err(describe(outcome)),
    }
}

fn describe(outcome: &Outcome) -> String {
    match outcome.verdict {
        Verdict::Pass => "Pass".to_owned(),
        verdict => format!("{verdict:?}\n{}", indented(&outcome.explanation())),
    }
}

fn notes(name: &str, outcome: &Outcome, driver: &Driver, settings: &Settings) -> Vec<String> {
    let device = &driver.device;
    let mut notes = vec![
        format!("Exported from {name} by Shaderproof {}.", env!("CARGO_PKG_VERSION")),
        format!("Result: {}", describe(outcome)),
        format!("Device: {} ({})", device.name, device.api),
        format!("Driver: {}, {}", device.driver, device.driver_version),
    ];
    notes.extend(settings.variables.iter().map(|variable| format!("Environment: {}", variable.assignment())));
    notes.extend(settings.validate.then(|| "The validation layers were on.".to_owned()));
    let tools = driver.tools.iter().filter(|_| driver.api() == Api::Vulkan);
    notes.extend(tools.filter_map(|tool| Some(format!("{}: {}", tool.name, tool.version.as_ref().ok()?))));
    notes
}

/// The sentence that says what runs a script.
fn runner(exported: &Case, api: Api, extension: &str) -> String {
    let Some(Test::Vulkan(script)) = exported.parse_text().filter(|_| api == Api::Vulkan) else {
        return "Run it with piglit: shader_runner FILE -auto -fbo (shader_runner_gles2 or _gles3 for OpenGL ES)"
            .into();
    };
    // Amber asks for Vulkan 1.0 unless it is told otherwise.
    let minor = script.shaders.iter().filter_map(|shader| shader.environment).map(|it| it.vulkan_minor).max();
    match (amber::beyond_amber(&script), minor) {
        (Some(what), _) => format!("Amber lacks {what}, so run it with: shaderproof run FILE --target native"),
        _ if extension == "vk_shader_test" => "Run it with: vkrunner FILE".into(),
        (None, Some(minor @ 1..)) => format!("Run it with: amber -v 1.{minor} FILE"),
        (None, _) => "Run it with: amber FILE".into(),
    }
}
