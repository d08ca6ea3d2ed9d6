//! `shaderproof bless`.

use std::process::ExitCode;

use clap::Args;

use super::CaseOptions;
use crate::error::Error;
use crate::report::terminal::{self, say};
use crate::route::{Api, Target};
use crate::run::{self, Approval, DriverChoice, Host, Pool, survey};

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    cases: CaseOptions,
    /// Take references from one driver, without a second family's agreement
    #[arg(long)]
    force: bool,
}

pub(super) fn bless(host: Host, options: &Options) -> Result<ExitCode, Error> {
    let mut cases = options.cases.cases()?;
    cases.retain(|case| !case.references().is_empty() || case.reference_folder().is_dir());
    if cases.is_empty() {
        return Err(Error::Usage(
            "none of these cases has references. Name them in suite.toml, for example:\n\n\
             [[reference]]\ncases = \"pictures/**\"\noutputs = \"framebuffer\""
                .into(),
        ));
    }
    let approval = if options.force { Approval::Forced } else { Approval::Agreement };
    let mut settings = options.cases.settings(&cases, vec![Target::Native])?;
    if settings.drivers.is_empty() && approval == Approval::Agreement {
        settings.drivers = one_driver_of_each_family(host, &settings.control_apis)?;
    }
    let pool = Pool::start(host, settings)?;
    terminal::drivers(pool.drivers());

    let blessings = run::bless(&pool, &cases, approval)?;
    for blessing in &blessings {
        blessing.written.iter().for_each(|path| say(&format!("Wrote {}", path.display())));
        if !blessing.approved || !blessing.objections.is_empty() {
            let heading = if blessing.approved { "Approved, but not by every driver" } else { "Refused" };
            say(&format!("{heading}: {}\n{}", blessing.case.name, terminal::indented(&blessing.objections.join("\n"))));
        }
    }
    let refused = blessings.iter().filter(|blessing| !blessing.approved).count();
    let changed = blessings.iter().filter(|blessing| !blessing.written.is_empty()).count();
    say(&format!("\nCases: {changed} written, {} unchanged, {refused} refused.", blessings.len() - changed - refused));
    if refused > 0 {
        say("Fix each refused case. Where the drivers only differ, give it a tolerance in suite.toml, or use --force.");
        return Ok(ExitCode::FAILURE);
    }
    if changed > 0 {
        say("Look at the new files before you commit them.");
    }
    Ok(ExitCode::SUCCESS)
}

fn one_driver_of_each_family(host: Host, apis: &[Api]) -> Result<Vec<DriverChoice>, Error> {
    let mut families = Vec::new();
    let mut found = survey(host, Vec::new())?.devices;
    found.retain(|found| apis.contains(&found.choice.api()));
    found.retain(|found| {
        let family = (found.choice.api(), found.device.family.clone());
        let is_first = !families.contains(&family);
        families.push(family);
        is_first
    });
    Ok(found.into_iter().map(|found| found.choice).collect())
}
