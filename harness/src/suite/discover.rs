//! From the paths on a command line to a sorted list of cases.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use walkdir::{DirEntry, WalkDir};

use super::name::relative_path;
use super::{Case, CaseName, SUITE_FILE, Suite, links};
use crate::check::files::GENERATED;
use crate::check::{SHADER_FILES, is_shader_file};
use crate::error::{AtPath, Error};
use crate::run::OutputFolder;
use crate::script::{CASE_FILES, case_names, is_case_file};

/// A kind of file to look for.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    name: &'static str,
    description: &'static str,
    accepts: fn(&Path) -> bool,
}

pub(super) const CASES: Kind = Kind { name: "case file", description: CASE_FILES, accepts: is_case_file };
const SHADERS: Kind = Kind { name: "shader", description: SHADER_FILES, accepts: is_shader_file };

/// The cases in `paths`, which are files, folders or `FILE:NAME`, sorted by name and each listed once.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
    find(paths, CASES)
}

/// The same for bare shaders, which are named as cases are.
pub fn discover_shaders(paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
    find(paths, SHADERS)
}

fn find(paths: &[PathBuf], kind: Kind) -> Result<Vec<Case>, Error> {
    let current = env::current_dir().at(Path::new("."))?;
    let mut suites = Suites { implicit: Arc::new(Suite::implicit(current.clone())), by_folder: HashMap::new() };
    let mut cases = Vec::new();
    let mut members = HashMap::new();
    for given in paths {
        let (given, chosen) = split_member(given);
        let before = cases.len();
        let absolute = without_parents(current.join(given));
        let Found { files, has_links } = files(given, kind)?;
        for inside in files {
            // Joining an empty path would add a trailing slash.
            let [path, absolute] = [given, &absolute].map(|base| base.iter().chain(&inside).collect::<PathBuf>());
            let suite = suites.of(absolute.parent())?;
            if has_links {
                links::check_case(&path, &suite.root, given)?;
            }
            let relative = relative_path(&suite.root, &absolute);
            let members = members.entry(absolute).or_insert_with(|| case_names(&path, &suite.root));
            let file = Case { name: CaseName::new(&relative), path, member: None, suite, text: None, relative };
            let Some(members) = members else {
                cases.push(file);
                continue;
            };
            for member in members.iter().filter(|member| chosen.is_none_or(|chosen| is_within(member, chosen))) {
                cases.push(Case { name: file.name.member(member), member: Some(member.clone()), ..file.clone() });
            }
        }
        if let Some(chosen) = chosen.filter(|_| cases.len() == before) {
            return Err(Error::Usage(format!("{}: no case or group is named {chosen}", given.display())));
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases.dedup_by(|a, b| a.name == b.name && a.suite.root == b.suite.root);
    for (root, suite) in suites.by_folder.iter().filter(|(folder, suite)| **folder == suite.root) {
        suite.check_globs(cases.iter().filter(|case| case.suite.root == *root).map(|case| case.relative.as_path()))?;
    }
    cases.iter().try_for_each(links::check_references)?;
    match cases.windows(2).find(|pair| pair[0].name == pair[1].name) {
        None => Ok(cases),
        Some(pair) => Err(Error::Usage(format!(
            "{} and {} would both be named {}; run their suites separately",
            pair[0].path.display(),
            pair[1].path.display(),
            pair[0].name
        ))),
    }
}

/// Takes `FILE.test:NAME` apart, unless a file has that very name.
fn split_member(given: &Path) -> (&Path, Option<&str>) {
    let parts = given.to_str().and_then(|text| text.rsplit_once(':')).filter(|_| !given.exists());
    match parts.filter(|(file, _)| file.to_ascii_lowercase().ends_with(".test")) {
        Some((file, member)) => (Path::new(file), Some(member)),
        None => (given, None),
    }
}

/// Whether `member` is the case `chosen`, lies in that group, or is half of that `both` case.
fn is_within(member: &str, chosen: &str) -> bool {
    member
        .strip_prefix(chosen)
        .is_some_and(|rest| rest.starts_with('.') || ["", "_vertex", "_fragment"].contains(&rest))
}

/// What a search of a folder found.
pub(super) struct Found {
    /// The files, as paths from the folder.
    pub files: Vec<PathBuf>,
    /// Whether it met any symbolic link.
    has_links: bool,
}

/// Hidden files and folders are left out, and so are the shaders and cases that an earlier command left among its results.
fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let is_ours = (name == GENERATED || name == "artifacts") && entry.path().parent().is_some_and(OutputFolder::is_one);
    name.as_encoded_bytes()[0] != b'.' && !is_ours
}

/// The files of a kind under `given`.
pub(super) fn files(given: &Path, Kind { name, description, accepts }: Kind) -> Result<Found, Error> {
    if !fs::metadata(given).at(given)?.is_dir() && !accepts(given) {
        return Err(Error::Usage(format!("{}: not a {name}; those are {description}", given.display())));
    }
    let walk = WalkDir::new(given).follow_links(true).into_iter();
    let (mut files, mut has_links) = (Vec::new(), false);
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_searched(entry)) {
        has_links |= entry.as_ref().is_ok_and(|entry| entry.path_is_symlink());
        let path = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            // The folder that it leads to is being walked already.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                let path = error.path().unwrap_or(given).to_owned();
                match error.into_io_error() {
                    Some(error) if error.kind() != io::ErrorKind::NotFound => return Err(error).at(&path),
                    // A broken link to a case fails as that case.
                    _ => path,
                }
            }
        };
        if accepts(&path) {
            files.extend(path.strip_prefix(given).map(Path::to_owned));
        }
    }
    Ok(Found { files, has_links })
}

/// Resolves each `..` as the file system does. Other links stay, so that a linked case keeps its place in its suite.
pub(super) fn without_parents(absolute: PathBuf) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in absolute.components() {
        resolved.push(component);
        if component == Component::ParentDir {
            resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    resolved
}

/// The suite of each folder seen so far.
struct Suites {
    implicit: Arc<Suite>,
    by_folder: HashMap<PathBuf, Arc<Suite>>,
}

impl Suites {
    fn of(&mut self, folder: Option<&Path>) -> Result<Arc<Suite>, Error> {
        let Some(folder) = folder else { return Ok(Arc::clone(&self.implicit)) };
        if let Some(suite) = self.by_folder.get(folder) {
            return Ok(Arc::clone(suite));
        }
        // A suite file that cannot be read is an error, since ignoring it would drop its checks.
        let is_root = fs::symlink_metadata(folder.join(SUITE_FILE)).is_ok();
        let suite = if is_root { Arc::new(Suite::open(folder)?) } else { self.of(folder.parent())? };
        self.by_folder.insert(folder.into(), Arc::clone(&suite));
        Ok(suite)
    }
}
