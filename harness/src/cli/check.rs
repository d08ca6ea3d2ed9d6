//! `shaderproof check`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::conclusion::conclude;
use super::run;
use crate::check::summary::{self, Entry, Summary};
use crate::check::{Finding, SHADER_FILES, ShaderVerdict, Study, files};
use crate::digest::Digest;
use crate::error::Error;
use crate::report::terminal::say;
use crate::route::Target;
use crate::run::{
    Header, Host, Job, OutputFolder, Pool, Purpose, Recipe, Recorder, Settings, Shard, StoredRun, Verdict,
};
use crate::suite::{Case, discover_shaders};

pub(super) const EXIT_STATUSES: &str = "Exit status: 0 if every target that ran agrees, 2 if the only surprises are \
    improvements on a baseline, and 1 for a mismatch, a failure, an invalid shader, an error, or if nothing was compared.";

#[derive(Args)]
#[group(skip)]
#[command(mut_arg("paths", |paths| paths.value_name("SHADER").help(format!("Shaders, or folders to search for them: {SHADER_FILES}"))))]
pub(super) struct Options {
    /// Decides the inputs
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Keep each generated case in DIR too, for `run`
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    run: run::Options,
}

pub(super) fn check(host: Host, options: &Options) -> Result<ExitCode, Error> {
    let (paths, output) = (&options.run.cases.paths, &options.run.output);
    let shaders = discover_shaders(paths)?;
    if shaders.is_empty() {
        let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        return Err(Error::Usage(format!("no shaders in {}; they are {SHADER_FILES}", paths.join(", "))));
    }
    let settings = options.run.cases.settings(&shaders, vec![Target::Reference])?;
    let pool = Pool::start(host, Settings { drivers: Vec::new(), variables: Vec::new(), validate: false, ..settings })?;
    let (cases, mut summary) = {
        let _lock = OutputFolder::open(output, &[summary::FILE])?;
        generate(&pool, &shaders, options)?
    };
    let (recorder, ran) = match cases.is_empty() {
        true => (Recorder::start(output, Header::new(&pool, nothing(), false))?, Ok(())),
        false => {
            drop(pool);
            run::record(host, &options.run, &cases, &[Target::Native, Target::Reference])?
        }
    };
    let mut finished = recorder.finish(ran.as_ref().err())?;
    StoredRun::open(output)?.for_each(|record| {
        summary.add(&record);
        Ok(())
    })?;
    summary.settle();
    finished.folder.write(Path::new(summary::FILE), |file| Ok(serde_json::to_writer_pretty(file, &summary)?))?;

    let objection = summary.objection();
    say(&format!("\n{}", summary.text()));
    match objection.map(Error::Usage) {
        // The run is whole, so this must not read as if it had been cut short.
        Some(objection) if ran.is_ok() => {
            let run = StoredRun::open(output)?;
            crate::report::write(&mut finished.folder, &run, None).and(Err(objection))
        }
        _ => conclude(finished, ran),
    }
}

/// Studies each shader in a worker, and writes the cases.
fn generate(pool: &Pool, shaders: &[Case], options: &Options) -> Result<(Vec<Case>, Summary), Error> {
    let job = |case| Job { case, route: Target::Reference.into(), driver: 0, purpose: Purpose::Study(options.seed) };
    let (mut cases, mut entries) = (Vec::new(), Vec::new());
    let bar = indicatif::ProgressBar::new(shaders.len() as u64);
    pool.run_all(&shaders.iter().map(job).collect::<Vec<_>>(), |job, outcome| {
        let studies = outcome.files.first().and_then(|file| serde_json::from_slice::<Vec<Study>>(&file.bytes).ok());
        let studies = studies.unwrap_or_else(|| {
            let finding = match outcome.verdict {
                Verdict::Timeout => {
                    Finding::new(ShaderVerdict::NotChecked, "finding inputs took longer than --timeout")
                }
                _ => Finding::new(ShaderVerdict::Fails, format_args!("finding inputs: {}", outcome.reason)),
            };
            vec![Study { entry_point: None, finding, case: None }]
        });
        for Study { entry_point, finding, case } in studies {
            let shader = entry_point.map_or(job.case.name.clone(), |entry_point| job.case.name.member(&entry_point));
            let mut file = shader.to_folder();
            file.as_mut_os_string().push(".amber");
            let (inside, text) = (
                Path::new(files::GENERATED).join(&file),
                case.map(|it| files::signed(&it, shader.as_str(), options.seed)),
            );
            if let Some(text) = &text {
                let path = options.run.output.join(&inside);
                files::write(&path, text)?;
                options.save.iter().try_for_each(|folder| files::write(&folder.join(&file), text))?;
                cases.push(job.case.generated(shader.clone(), path));
            }
            entries.push(Entry::new(shader, finding, text.map(|_| inside)));
        }
        bar.inc(1);
        Ok(())
    })?;
    bar.finish_and_clear();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((cases, Summary::new(options.seed, entries)))
}

/// The plan of a run without cases.
fn nothing() -> Recipe {
    let (none, shard) = (Digest::default(), Shard::WHOLE);
    Recipe {
        shard,
        results: 0,
        names: none,
        cases: none,
        expectations: none,
        repeat: NonZeroUsize::MIN,
        reruns: 0,
        shuffle: None,
    }
}
