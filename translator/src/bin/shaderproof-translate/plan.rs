//! Turns the options into jobs, refusing any that would be ignored or would lose a file.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, IsTerminal};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use shaderproof_translator::Target;
use shaderproof_translator::compiler::Compiler;
use shaderproof_translator::ir::Stage;

use crate::arguments::Arguments;
use crate::failure::Failure;
use crate::input::{Input, stage_in_name};
use crate::job::Job;
use crate::output::Destination;
use crate::parallel;
use crate::program::Program;
use crate::target::Unasked;
use crate::tgsi_input::TgsiArguments;

pub const ENTRY_OF_GLSL: &str = "GLSL's entry point is always `main`, so it takes no --entry";

pub struct Plan {
    pub jobs: Vec<Job>,
    /// What `--link` makes of the inputs, in place of the jobs.
    pub program: Option<Program>,
    /// Its target and its passes are for every kind of input.
    pub compiler: Compiler,
    pub has_glsl_options: bool,
    pub tgsi: TgsiArguments,
    pub entry: Option<String>,
    pub stage: Option<Stage>,
    pub dump_resources: bool,
    pub iterations: NonZeroU32,
    pub binding_map: Option<PathBuf>,
}

impl Plan {
    pub fn new(arguments: Arguments) -> Result<Self, Failure> {
        let unasked = match (arguments.check, arguments.glsl_input.link) {
            (true, _) => Unasked::Nothing,
            (false, true) => Unasked::Spirv,
            (false, false) => Unasked::Glsl,
        };
        let target = arguments.target.target(&arguments.given, unasked)?;
        let (is_linked, has_glsl_options) = (arguments.glsl_input.link, arguments.glsl_input.is_given());
        let compiler = arguments.glsl_input.compiler(target.clone())?;
        let tgsi = arguments.tgsi_input.into_inner();
        let mut inputs = arguments.inputs.into_iter().map(Input::from);
        let program =
            is_linked.then(|| Program { inputs: inputs.by_ref().collect(), folder: arguments.out_dir.clone() });
        if is_linked && arguments.out_dir.is_none() && !arguments.check {
            return Err(Failure::usage("--link writes several files, so it needs --out-dir or --check"));
        } else if is_linked && tgsi.is_given() {
            return Err(Failure::usage("--link is for GLSL, and the --tgsi- options are not"));
        } else if is_linked && arguments.entry.is_some() {
            return Err(Failure::usage(ENTRY_OF_GLSL));
        } else if !is_linked && arguments.out_dir.is_some() && arguments.binding_map.is_some() {
            return Err(Failure::usage("--binding-map describes one output, so with --out-dir it needs --link"));
        }
        let jobs = match (target.as_ref().filter(|_| !arguments.check), &arguments.out_dir) {
            _ if is_linked => Vec::new(),
            (None, _) => inputs.map(|input| Job { input, destination: None }).collect(),
            (Some(target), Some(folder)) => batch(inputs.collect(), folder, target.extension())?,
            (Some(target), None) => vec![single(inputs.collect(), arguments.output, target)?],
        };
        let Arguments { entry, stage, dump_resources, iterations, binding_map, .. } = arguments;
        if let (Some(map), [job]) = (&binding_map, &jobs[..]) {
            protect_from_map(job, map)?;
        }
        Ok(Self {
            jobs,
            program,
            compiler,
            has_glsl_options,
            tgsi,
            entry,
            stage,
            dump_resources,
            iterations,
            binding_map,
        })
    }
}

fn single(inputs: Vec<Input>, output: Option<PathBuf>, target: &Target) -> Result<Job, Failure> {
    let Ok([input]) = <[Input; 1]>::try_from(inputs) else {
        return Err(Failure::usage("several inputs need --out-dir or --check"));
    };
    let destination = output.filter(|path| path != Path::new("-")).map_or(Destination::Standard, Destination::File);
    if matches!((target, &destination), (Target::Spirv(_), Destination::Standard)) && io::stdout().is_terminal() {
        return Err(Failure::usage("SPIR-V is binary and standard output is a terminal; give --output FILE"));
    }
    Ok(Job { input, destination: Some(destination) })
}

/// One spelling for all the paths of a file, which need not exist yet.
pub fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(absolute.parent()?).ok()?.join(absolute.file_name()?))
    };
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

fn protect_from_map(job: &Job, map: &Path) -> Result<(), Failure> {
    let is_map = |path: &Path| identity(path) == identity(map);
    if matches!(&job.input, Input::File(path) if is_map(path))
        || matches!(&job.destination, Some(Destination::File(path)) if is_map(path))
    {
        return Err(Failure::usage("--binding-map names the input or the output"));
    }
    Ok(())
}

/// A GLSL file keeps its extension, which is all that tells the stages of a program apart.
pub fn output_name(input: &Path, extension: &str, is_glsl: bool) -> PathBuf {
    let mut name = if is_glsl { input.file_name() } else { input.file_stem() }.unwrap_or_default().to_owned();
    name.extend([".", extension].map(std::ffi::OsStr::new));
    name.into()
}

fn batch(inputs: Vec<Input>, folder: &Path, extension: &str) -> Result<Vec<Job>, Failure> {
    let mut paths = Vec::with_capacity(inputs.len());
    for input in inputs {
        let Input::File(path) = input else {
            return Err(Failure::usage(
                "--out-dir names each output after its input, so it cannot read standard input",
            ));
        };
        paths.push(path);
    }
    let name = |input: &Path| output_name(input, extension, stage_in_name(input).is_some());
    // Names that differ only in case are one file on the usual file systems of macOS and Windows.
    let mut writers = HashMap::new();
    for path in &paths {
        if let Some(other) = writers.insert(name(path).into_os_string().to_ascii_lowercase(), path) {
            let [first, second, output] =
                [other, path, &folder.join(name(path))].map(|path| path.display().to_string());
            return Err(Failure::usage(format!("{first} and {second} would both be written to {output}")));
        }
    }
    fs::create_dir_all(folder).map_err(|error| Failure::Write(folder.to_owned(), error))?;
    let outputs: Vec<_> = paths.iter().map(|path| folder.join(name(path))).collect();
    // Only a file that is there can be lost, and to resolve a path takes as long as to translate a small shader.
    if !fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none()) {
        protect_inputs(&paths, &outputs)?;
    }
    let job = |(path, output)| Job { input: Input::File(path), destination: Some(Destination::File(output)) };
    Ok(paths.into_iter().zip(outputs).map(job).collect())
}

fn protect_inputs(inputs: &[PathBuf], outputs: &[PathBuf]) -> Result<(), Failure> {
    let resolve = |paths: &[PathBuf]| parallel::map(paths.len(), |index| fs::canonicalize(&paths[index]).ok());
    let existing: HashSet<_> = resolve(outputs).into_iter().flatten().collect();
    let sources = if existing.is_empty() { Vec::new() } else { resolve(inputs) };
    match inputs.iter().zip(sources).find(|(_, source)| source.as_ref().is_some_and(|it| existing.contains(it))) {
        Some((input, _)) => Err(Failure::usage(format!("an output would overwrite the input {}", input.display()))),
        None => Ok(()),
    }
}
