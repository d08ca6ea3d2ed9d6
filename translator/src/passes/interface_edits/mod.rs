//! What a build may change in a shader's interface: the names of entry points and varyings, and which outputs leave it.

#[cfg(feature = "flags")]
mod flags;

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
