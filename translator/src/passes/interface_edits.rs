//! What a build may change in a shader's interface: the names of entry points and varyings, and which outputs leave it.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::inputs::make_private;
use super::split_varyings::built_in_blocks;
use crate::ir::{BuiltIn, Global, Module, Space, Stage, Values};
use crate::{Error, Place};

/// The changes. One that fits nothing in a module is passed over, so that every stage of a program can be given all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InterfaceEdits {
    /// New names for entry points.
    pub entry_points: Vec<EntryPointName>,
    /// New names for inputs and outputs.
    pub varyings: Vec<VaryingName>,
    /// The outputs that become private variables.
    pub masked_outputs: Vec<MaskedOutput>,
}

/// A new name for an entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct EntryPointName {
    pub old: String,
    pub new: String,
    pub stage: Stage,
}

/// A new name for the inputs or the outputs at a location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct VaryingName {
    pub space: Space,
    pub location: u32,
    pub name: String,
}

/// An output that the next stage does not need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskedOutput {
    /// The variable at this location and component.
    Location(u32, u32),
    /// A member of `gl_PerVertex`.
    BuiltIn(BuiltIn),
}

impl InterfaceEdits {
    /// Makes the changes. Varyings are those of the first entry point.
    pub fn apply(&self, module: &mut Module) -> crate::Result<()> {
        self.rename_entry_points(module)?;
        self.varyings.iter().for_each(|rename| rename.apply(module));
        self.mask_outputs(module)
    }

    fn rename_entry_points(&self, module: &mut Module) -> crate::Result<()> {
        for rename in &self.entry_points {
            let find = |module: &Module, name: &str| {
                module.entry_points.iter().position(|it| it.stage == rename.stage && &module.names[it.name] == name)
            };
            let Some(index) = find(module, &rename.old) else { continue };
            if find(module, &rename.new).is_some_and(|other| other != index) {
                let message = format!("two {} entry points would be named {:?}", rename.stage, rename.new);
                return Err(Error::invalid(Place::Module, message));
            }
            module.entry_points[index].name = module.names.intern(&rename.new);
        }
        Ok(())
    }

    fn mask_outputs(&self, module: &mut Module) -> crate::Result<()> {
        // A tessellation control shader's invocations read each other's outputs.
        let is_kept = |stage| matches!(stage, Stage::TessellationControl | Stage::Compute);
        if self.masked_outputs.is_empty() || module.entry_points.first().is_none_or(|entry| is_kept(entry.stage)) {
            return Ok(());
        } else if module.entry_points.len() > 1 {
            return Err(Error::invalid(Place::Module, "to mask outputs, choose one of the module's entry points"));
        }
        if self.masked_outputs.iter().any(|masked| matches!(masked, MaskedOutput::BuiltIn(_))) {
            built_in_blocks(module)?;
        }
        let is_masked = |global: &&Global| {
            let own = &global.decorations;
            let by_location = own.location.map(|location| MaskedOutput::Location(location, own.component.unwrap_or(0)));
            let output = own.built_in.map(MaskedOutput::BuiltIn).or(by_location);
            module.space(global.value) == Some(Space::Output)
                && output.is_some_and(|output| self.masked_outputs.contains(&output))
        };
        for global in module.globals().filter(is_masked).copied().collect::<Vec<_>>() {
            make_private(module, global.value)?;
            module.global_mut(global.value).into_iter().for_each(|private| private.initializer = global.initializer);
        }
        Ok(())
    }
}

impl VaryingName {
    /// OpenGL matches a struct by its name and its members' too, so those get the names that spirv-cross gives them.
    fn apply(&self, module: &mut Module) {
        let interface = module.entry_points.first().map_or(&[][..], |entry| &entry.interface);
        let is_there = |global: &&Global| {
            module.space(global.value) == Some(self.space) && global.decorations.location == Some(self.location)
        };
        let found = interface.iter().filter_map(|&variable| module.global(variable)).filter(is_there);
        for variable in found.map(|global| global.value).collect::<Values>() {
            module.set_name(variable, &self.name);
            let ty = module.types.innermost(module.pointee(variable));
            let Some(definition) = module.types.as_struct_mut(ty) else { continue };
            definition.name = Some(module.names.intern(&format!("SPIRV_Cross_Interface_Location{}", self.location)));
            for (index, member) in definition.members.iter_mut().enumerate() {
                member.name = Some(module.names.intern(&format!("InterfaceMember{index}")));
            }
        }
    }
}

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
