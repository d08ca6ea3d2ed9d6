//! The edits as command-line flags.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::{EntryPointName, InterfaceEdits, MaskedOutput, VaryingName};
use crate::ir::{BuiltIn, Space, Stage};

const ENTRY_POINT: &str = "rename-entry-point";
const VARYING: &str = "rename-interface-variable";
const LOCATION: &str = "mask-stage-output-location";
const BUILT_IN: &str = "mask-stage-output-builtin";

/// Each flag takes several words of different types, which clap cannot derive.
impl clap::Args for InterfaceEdits {
    fn augment_args(command: Command) -> Command {
        let flag = |name, words: &'static [&'static str], help| {
            Arg::new(name).long(name).action(ArgAction::Append).num_args(words.len()).value_names(words).help(help)
        };
        command
            .arg(flag(ENTRY_POINT, &["OLD", "NEW", "STAGE"], "Rename an entry point. --entry takes the new name"))
            .arg(flag(VARYING, &["in|out", "LOCATION", "NAME"], "Rename the input or the output at a location"))
            .arg(flag(LOCATION, &["LOCATION", "COMPONENT"], "Keep an output from leaving the stage"))
            .arg(flag(BUILT_IN, &["BUILT_IN"], "The same for Position, PointSize, ClipDistance or CullDistance"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for InterfaceEdits {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let location = each(matches, LOCATION, "two numbers", |[location, component]| {
            Some(MaskedOutput::Location(location.parse().ok()?, component.parse().ok()?))
        })?;
        let built_in = each(matches, BUILT_IN, "Position, PointSize, ClipDistance or CullDistance", |[name]| {
            BuiltIn::from_name(name).filter(|built_in| built_in.is_per_vertex()).map(MaskedOutput::BuiltIn)
        })?;
        let stages = "two names and one of vert, tesc, tese, geom, frag and comp";
        Ok(Self {
            entry_points: each(matches, ENTRY_POINT, stages, |[old, new, stage]| {
                Some(EntryPointName { old: old.into(), new: new.into(), stage: Stage::from_extension(stage)? })
            })?,
            varyings: each(matches, VARYING, "`in` or `out`, a number and a name", |[side, location, name]| {
                let space = [("in", Space::Input), ("out", Space::Output)].into_iter().find(|it| it.0 == side)?.1;
                Some(VaryingName { space, location: location.parse().ok()?, name: name.into() })
            })?,
            masked_outputs: [location, built_in].concat(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

/// What `read` makes of each use of a flag. It takes what `expected` says.
fn each<T, const N: usize>(
    matches: &ArgMatches,
    flag: &str,
    expected: &str,
    read: impl Fn([&str; N]) -> Option<T>,
) -> Result<Vec<T>, clap::Error> {
    let words: Vec<&str> = matches.get_many::<String>(flag).into_iter().flatten().map(String::as_str).collect();
    let wrong =
        |words| clap::Error::raw(ErrorKind::InvalidValue, format!("--{flag} takes {expected}, not {words:?}\n"));
    words.as_chunks().0.iter().map(|&words| read(words).ok_or_else(|| wrong(words))).collect()
}
