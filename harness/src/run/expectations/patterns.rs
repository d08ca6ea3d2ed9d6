//! Lists of patterns for result names: flakes files, skips files and filters.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use regex::{Regex, RegexSet, RegexSetBuilder};

use super::Subject;
use super::conditions::{ConditionKind, Conditions, fields, is_condition};
use crate::digest::Digest;
use crate::error::{AtPath, Error, read_text};
use crate::run::results::Outcome;
use crate::run::status::Expectation;

/// A pattern without any of these is plain text, in which a dot is only a dot.
const OPERATORS: [char; 13] = ['*', '+', '?', '(', ')', '[', ']', '{', '}', '|', '^', '$', '\\'];
/// The most memory that the compiled expressions may take.
const COMPILED_BYTES: usize = 256 << 20;

/// Patterns, each of which matches anywhere in a name.
#[derive(Debug)]
pub struct Patterns {
    lines: Vec<Line>,
    /// Every pattern as plain text, so that a pasted name matches itself even with a `+` in it.
    texts: AhoCorasick,
    expressions: RegexSet,
    /// The line of each expression.
    expression_lines: Vec<usize>,
}

#[derive(Debug)]
struct Line {
    pattern: String,
    conditions: Conditions,
    /// The file or option that gave it.
    origin: Arc<str>,
}

impl Line {
    fn new(pattern: &str, conditions: Conditions, origin: &Arc<str>) -> Result<Self, String> {
        if pattern.contains(OPERATORS) {
            Regex::new(pattern).map_err(|error| error.to_string())?;
        }
        Ok(Self { pattern: pattern.into(), conditions, origin: Arc::clone(origin) })
    }
}

impl Patterns {
    pub(super) fn flakes(paths: &[PathBuf]) -> Result<Self, Error> {
        Self::read(paths, &[])
    }

    pub(super) fn skips(paths: &[PathBuf]) -> Result<Self, Error> {
        Self::read(paths, &[ConditionKind::Step, ConditionKind::Message])
    }

    /// The values of a repeatable `option`.
    pub fn from_option(option: &str, patterns: &[String]) -> Result<Self, Error> {
        let lines = patterns.iter().map(|pattern| Line::new(pattern, Conditions::default(), &option.into()));
        Self::new(lines.collect::<Result<_, _>>().map_err(|error| Error::Usage(format!("{option}: {error}")))?)
    }

    fn read(paths: &[PathBuf], refused: &[ConditionKind]) -> Result<Self, Error> {
        let mut reader = Reader { lines: Vec::new(), seen: Vec::new(), refused };
        paths.iter().try_for_each(|path| reader.file(path))?;
        Self::new(reader.lines)
    }

    fn new(lines: Vec<Line>) -> Result<Self, Error> {
        let too_many = |error: &dyn std::error::Error| Error::Usage(format!("there are too many patterns: {error}"));
        let expression_lines = Vec::from_iter((0..lines.len()).filter(|&line| lines[line].pattern.contains(OPERATORS)));
        let mut expressions = RegexSetBuilder::new(expression_lines.iter().map(|&line| &lines[line].pattern));
        Ok(Self {
            texts: AhoCorasick::new(lines.iter().map(|line| &line.pattern)).map_err(|error| too_many(&error))?,
            expressions: expressions.size_limit(COMPILED_BYTES).build().map_err(|error| too_many(&error))?,
            expression_lines,
            lines,
        })
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether any matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.find(Subject { name, version: None }, None).is_some()
    }

    /// The origin of a line that covers `subject`, and `outcome` if there is one yet.
    pub(super) fn find(&self, subject: Subject<'_>, outcome: Option<&Outcome>) -> Option<&str> {
        if self.is_empty() {
            return None;
        }
        let as_text = self.texts.find_overlapping_iter(subject.name).map(|found| found.pattern().as_usize());
        let as_expression =
            self.expressions.matches(subject.name).into_iter().map(|found| self.expression_lines[found]);
        let applies = |Line { conditions, .. }: &&Line| {
            conditions.are_in_force(subject) && outcome.is_none_or(|outcome| conditions.describe(outcome))
        };
        as_text.chain(as_expression).map(|line| &self.lines[line]).find(applies).map(|line| &*line.origin)
    }

    pub(super) fn digest(&self) -> Digest {
        self.lines.iter().map(|line| Digest::of(format!("{}{}", line.pattern, line.conditions))).sum()
    }
}

struct Reader<'a> {
    lines: Vec<Line>,
    seen: Vec<PathBuf>,
    refused: &'a [ConditionKind],
}

impl Reader<'_> {
    fn file(&mut self, path: &Path) -> Result<(), Error> {
        let text = read_text(path)?;
        // A pipe has no such path, and cannot include itself.
        if let Ok(resolved) = fs::canonicalize(path) {
            if self.seen.contains(&resolved) {
                return Ok(());
            }
            self.seen.push(resolved);
        }
        let origin = path.file_name().unwrap_or_default().to_string_lossy().into();
        for (number, line) in (1..).zip(text.lines()) {
            let invalid = |message| Error::Invalid { path: path.into(), line: number, message };
            let Some((pattern, conditions)) = self.parse(line).map_err(invalid)? else { continue };
            if pattern.ends_with(".txt") && conditions == Conditions::default() {
                let included = path.with_file_name("").join(pattern);
                fs::metadata(&included).at(&included).map_err(|error| invalid(error.to_string()))?;
                self.file(&included)?;
            } else {
                self.lines.push(Line::new(&pattern, conditions, &origin).map_err(invalid)?);
            }
        }
        Ok(())
    }

    /// Gives nothing for a blank line or a comment.
    fn parse(&self, line: &str) -> Result<Option<(String, Conditions)>, String> {
        let fields = fields(line.trim().trim_end_matches(','));
        // An expression may hold commas of its own, as in `a{1,2}`.
        let length = fields.iter().skip(1).take_while(|field| !is_condition(field)).count() + 1;
        let pattern = fields[..length].join(",").trim().to_owned();
        if pattern.starts_with('#') || (pattern.is_empty() && length == fields.len()) {
            return Ok(None);
        }
        if fields[1..length].iter().any(|field| Expectation::parse(field.trim()).is_some()) {
            return Err("this file takes a pattern alone, and a status belongs in a baseline".into());
        }
        // No name has a comma, so such a line could never match.
        if pattern.is_empty() || pattern.rsplit_once(',').is_some_and(|(_, rest)| !rest.contains(['}', ']'])) {
            return Err(format!(
                "expected a pattern, then conditions such as version<24.1, but found {:?}",
                line.trim()
            ));
        }
        let (conditions, _) = Conditions::parse(&fields[length..])?;
        if self.refused.iter().any(|&kind| conditions.has(kind)) {
            return Err("a case that is not run has no step or message".into());
        }
        Ok(Some((pattern, conditions)))
    }
}
