//! A case while it is being shrunk.

mod script;
mod sheet;

use std::path::Path;

pub(super) use self::script::ScriptDraft;
pub(super) use self::sheet::Sheet;
use super::code::{Language, glsl};
use super::offer::{Flow, GO_ON, Offer};
use super::witness::{Lens, Witness};
use crate::route::Router;
use crate::run::Outcome;
use crate::script::{CaseFile, Test, files};
use crate::suite::Case;

/// The name of the one case in a shader library that is written.
const MEMBER: &str = "reduced";

#[derive(Clone)]
pub(super) enum Draft {
    /// An AmberScript, which is written anew from its model.
    Script(Box<ScriptDraft>),
    /// Any other format, whose text is kept.
    Sheet(Sheet),
}

/// Whether the interpreter would notice an access outside a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bounds {
    Checked,
    Unchecked,
}

/// The changes to a case other than to the code of its shaders.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Commands(Bounds),
    Sizes,
    Resources,
    Data(Bounds),
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Commands(_) => "commands",
            Self::Sizes => "sizes",
            Self::Resources => "pipelines",
            Self::Data(_) => "data",
        }
    }
}

impl Draft {
    fn script(script: ScriptDraft) -> Self {
        Self::Script(Box::new(script))
    }

    /// The whole of a case, with the files that it names inside it.
    pub fn new(case: &Case, router: &Router) -> Result<Self, String> {
        let bytes = std::fs::read(&case.path).map_err(|error| error.to_string())?;
        let file = CaseFile::parse(&bytes, &case.path, case.suite.root()).map_err(|error| error.to_string())?;
        let test = file.case(case.member.as_deref()).map_err(|error| error.to_string())?;
        let text = files::shader_text(&bytes).unwrap_or_default();
        match &*test {
            Test::Vulkan(script) if text.trim_start().starts_with("#!amber") => {
                ScriptDraft::new(script, router).map(Self::script)
            }
            test => Sheet::new(case, test, &text, router).map(Self::Sheet),
        }
        .map_err(|error| error.to_string())
    }

    pub fn extension(&self) -> &str {
        match self {
            Self::Script(_) => "amber",
            Self::Sheet(sheet) => &sheet.extension,
        }
    }

    /// Its file. If it has a [subject](Self::lens), the check of that is the witness's, or else only says what to observe.
    pub fn text(&self, witness: Option<&Witness>, notes: &[String]) -> Option<String> {
        match self {
            Self::Script(script) => script.text(witness, notes),
            Self::Sheet(sheet) => sheet.text(witness, notes),
        }
    }

    /// `text` as a case that is named `path`.
    pub fn case_at(&self, path: &Path, text: String) -> Case {
        let mut case = Case::with_text(path, text);
        case.member = (self.extension() == "test").then(|| MEMBER.to_owned());
        case
    }

    pub fn case(&self, witness: Option<&Witness>) -> Option<Case> {
        Some(self.case_at(&Path::new("reduced").with_extension(self.extension()), self.text(witness, &[])?))
    }

    /// How to read what it observes, if it has lost its own checks for that.
    pub fn lens(&self) -> Option<Lens> {
        match self {
            Self::Script(script) => script.lens(),
            Self::Sheet(sheet) => sheet.lens(),
        }
    }

    pub fn without_checks(&self) -> Option<Self> {
        Some(match self {
            Self::Script(script) => Self::script(script.without_checks()),
            Self::Sheet(sheet) => Self::Sheet(sheet.without_checks(&self.case(None)?.parse_text()?)),
        })
    }

    /// The ways to end it at the check that gave `failed`, each observing something that the check may have meant.
    /// Without one, it is a reference that did not match.
    pub fn observing(&self, failed: Option<&Outcome>) -> Vec<Self> {
        match self {
            Self::Script(script) => script.observing(failed).into_iter().map(Self::script).collect(),
            Self::Sheet(sheet) => {
                let test = self.case(None).and_then(|case| case.parse_text());
                Vec::from_iter(test.and_then(|test| sheet.observing(&test, failed)).map(Self::Sheet))
            }
        }
    }

    /// The shaders that can be shrunk, each under a number that stays its own.
    pub fn shaders(&self) -> Vec<(usize, Language, &str)> {
        match self {
            Self::Script(script) => script.shaders(),
            Self::Sheet(sheet) => sheet.shaders(),
        }
    }

    pub fn with_shader(&self, number: usize, code: String) -> Self {
        let mut changed = self.clone();
        match &mut changed {
            Self::Script(script) => script.set_shader(number, code),
            Self::Sheet(sheet) => sheet.set_shader(number, code),
        }
        changed
    }

    pub fn shader_lines(&self) -> usize {
        self.shaders().iter().flat_map(|shader| shader.2.lines()).filter(|line| !line.trim().is_empty()).count()
    }

    /// Removes what several shaders declare from all at once, as their interfaces must go on matching.
    pub fn without_shared_declarations(&self, offer: &mut Offer<'_, Self>) -> Flow {
        let shaders = Vec::from_iter(self.shaders().into_iter().filter(|shader| shader.1 == Language::Glsl));
        let mut all = Vec::from_iter(shaders.iter().flat_map(|shader| glsl::declared(shader.2)));
        all.sort_unstable();
        for (index, same) in all.chunk_by(PartialEq::eq).filter(|same| same.len() > 1).enumerate() {
            let remove = |draft: Self, &(number, _, code): &(usize, _, &str)| {
                draft.with_shader(number, glsl::undeclared(code, same[0]))
            };
            offer.all([index, 0, 0], || [shaders.iter().fold(self.clone(), remove)])?;
        }
        GO_ON
    }

    pub fn change(&self, change: Change, offer: &mut Offer<'_, Self>) -> Flow {
        match self {
            Self::Script(script) => offer.converting(|it| Some(Self::script(it)), |offer| script.change(change, offer)),
            Self::Sheet(sheet) => offer.converting(|it| Some(Self::Sheet(it)), |offer| sheet.change(change, offer)),
        }
    }
}

/// Smaller counts to try in place of `count`, the smallest first.
fn smaller(count: u32) -> impl Iterator<Item = u32> {
    [1, 2, 4, count / 2]
        .into_iter()
        .enumerate()
        .filter(move |&(at, it)| it < count && (at < 3 || it > 4))
        .map(|it| it.1)
}
