//! dEQP's shader libraries (`.test`): groups of cases, each a table of values and the templates of its shaders.

mod case;
mod definition;
mod shaders;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use self::definition::Definition;
pub(super) use self::definition::verdict_name;
use self::tokens::{Tokens, unexpected};
use super::files::{self, Files};
use super::{ParseError, Parsed, Problem, Stage, limits, opengl, require};

/// The cases of a file and of those that it imports. A case's shaders are made only when it is asked for.
#[derive(Debug, Default)]
pub(super) struct Library(BTreeMap<String, Member>);

#[derive(Debug)]
struct Member {
    definition: Rc<Definition>,
    /// The stage that a `both` shader is tested in.
    only: Option<Stage>,
}

impl Library {
    pub fn parse(bytes: &[u8], files: Files<'_>) -> Result<Self, ParseError> {
        let mut reader = Reader { library: Self::default(), files, open: Vec::new(), imports: 0 };
        reader.file(bytes, files.script, &[])?;
        Ok(reader.library)
    }

    /// Each case's groups and name, with dots between.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn case(&self, name: &str) -> Option<Result<opengl::Case, ParseError>> {
        let Member { definition, only } = self.0.get(name)?;
        Some(case::build(definition, *only).map_err(|problem| problem.at(&definition.path, definition.line)))
    }
}

struct Reader<'a> {
    library: Library,
    files: Files<'a>,
    /// The files that are being imported, outermost first.
    open: Vec<PathBuf>,
    imports: usize,
}

/// Why reading a file stopped.
enum Stopped {
    /// At its current token.
    Here(Problem),
    /// At a place that is known.
    Elsewhere(ParseError),
}

impl From<Problem> for Stopped {
    fn from(problem: Problem) -> Self {
        Self::Here(problem)
    }
}

impl Reader<'_> {
    /// Adds the cases of a file, which lies inside the groups `outer`.
    fn file(&mut self, bytes: &[u8], path: &Path, outer: &[Group]) -> Result<(), ParseError> {
        let text = files::shader_text(bytes).map_err(|error| error.at(path))?;
        let mut tokens = Tokens::new(&text);
        self.items(&mut tokens, path, outer).map_err(|stopped| match stopped {
            Stopped::Here(problem) => problem.at(path, tokens.line()),
            Stopped::Elsewhere(error) => error,
        })
    }

    fn items(&mut self, tokens: &mut Tokens<'_>, path: &Path, outer: &[Group]) -> Result<(), Stopped> {
        let (mut groups, mut is_empty) = (outer.to_vec(), true);
        loop {
            match (tokens.next()?, groups[outer.len()..].last()) {
                (Some("group"), _) => groups.push(Group::parse(tokens, groups.len())?),
                (Some("end"), Some(_)) => drop(groups.pop()),
                (Some("case"), _) => {
                    let prefix: String = groups.iter().flat_map(|group| [&group.name, "."]).collect();
                    let name = prefix + tokens.name("the case's name")?;
                    let options = groups.iter().flat_map(|group| group.options.clone()).collect();
                    self.add(&name, Definition::parse(tokens, path, options)?)?;
                }
                (Some("import"), _) => {
                    let (path, bytes) = self.open_import(tokens, path)?;
                    self.file(&bytes, &path, &groups).map_err(Stopped::Elsewhere)?;
                    self.open.pop();
                }
                (None, None) if !is_empty => return Ok(()),
                (None, Some(Group { name, line, .. })) => {
                    let problem = Problem::from(format!("the group {name} has no `end`"));
                    return Err(Stopped::Elsewhere(problem.at(path, *line)));
                }
                (found, _) => return Err(unexpected("`group`, `case` or `import`", found).into()),
            }
            is_empty = false;
        }
    }

    fn add(&mut self, name: &str, definition: Definition) -> Result<(), Stopped> {
        let variants: &[_] = match definition.both {
            Some(_) => &[("_vertex", Some(Stage::Vertex)), ("_fragment", Some(Stage::Fragment))],
            None => &[("", None)],
        };
        let definition = Rc::new(definition);
        for &(suffix, only) in variants {
            let member = Member { definition: Rc::clone(&definition), only };
            if let Some(Member { definition: first, .. }) = self.library.0.insert(format!("{name}{suffix}"), member) {
                let message = format!("{name}{suffix} is already a case, at {}:{}", first.path.display(), first.line);
                return Err(Stopped::Elsewhere(Problem::from(message).at(&definition.path, definition.line)));
            }
        }
        Ok(())
    }

    fn open_import(&mut self, tokens: &mut Tokens<'_>, importer: &Path) -> Parsed<(PathBuf, Vec<u8>)> {
        let name = tokens.string("a file's name")?;
        let (path, bytes) = Files { script: importer, ..self.files }.read(&name)?;
        let resolved = path.canonicalize().map_err(|error| error.to_string())?;
        require!(!self.open.contains(&resolved), "`{name}` imports itself");
        self.imports += 1;
        require!(self.imports <= limits::IMPORTS, "past the limit of {} imports", limits::IMPORTS);
        self.open.push(resolved);
        Ok((path, bytes))
    }
}

#[derive(Clone)]
struct Group {
    name: String,
    line: u32,
    /// For each case in it.
    options: Vec<String>,
}

impl Group {
    /// Reads the heading of a group that lies inside `depth` others.
    fn parse(tokens: &mut Tokens<'_>, depth: usize) -> Parsed<Self> {
        require!(depth < limits::GROUP_DEPTH, "groups are nested past the limit of {}", limits::GROUP_DEPTH);
        let (line, name) = (tokens.line(), tokens.name("the group's name")?.to_owned());
        tokens.string("the group's description")?;
        let options = if tokens.accept("options") { definition::options(tokens)? } else { Vec::new() };
        Ok(Self { name, line, options })
    }
}
