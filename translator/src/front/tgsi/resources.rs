//! Gives constants, buffers, textures and images their variables and bindings, each at its first use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lanes::Lanes;
use super::storage::{Shape, StorageId};
use super::{Reader, numbered};
use crate::Result;
use crate::ir::{Decorations, Qualifiers, Space, Stage, Type, Value};
use crate::tgsi::{Declaration, File, Index, Register};

/// The bindings that each stage has in each set.
const STAGE_BINDINGS: u32 = 32;
/// The first binding after those of the five stages.
const SECOND_BANK: u32 = 5 * STAGE_BINDINGS;
/// The most resources of one kind, which is Gallium's number of sampler views.
const MOST_RESOURCES: u16 = 128;
/// A longer constant buffer is an array, and not a member for each register.
const MOST_MEMBERS: u32 = 64;

/// A kind of resource with its own bindings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Constants,
    /// A texture with its sampler, or a view alone.
    Texture,
    Sampler,
    Buffer,
    Counters,
    Image,
    Attachment,
}

#[derive(Default)]
pub(super) struct Resources {
    pub storages: FxHashMap<(Kind, u16), StorageId>,
    pub variables: FxHashMap<(Kind, u16), Value>,
    pub shared: Option<StorageId>,
    /// The constant buffers whose registers an address picks, or nothing for all.
    indexed: FxHashSet<Option<i32>>,
}

impl Resources {
    /// Notes an operand that reaches its registers by an address.
    pub fn note_indexed(&mut self, register: &Register) {
        let buffer = match register.file {
            File::Constant => register.dimension.unwrap_or(0.into()),
            File::ConstantBuffer => register.index,
            _ => return,
        };
        self.indexed.insert(buffer.indirect.is_none().then_some(buffer.offset));
    }
}

impl<'a> Reader<'a> {
    /// Declares the variable of a resource.
    pub(super) fn bind(&mut self, kind: Kind, index: u16, ty: Type) -> Result<Value> {
        let (set, bank, space, name) = match kind {
            Kind::Constants => (0, 0, Space::Uniform, "constants"),
            Kind::Texture => (1, 0, Space::UniformConstant, "texture"),
            Kind::Sampler => (1, SECOND_BANK, Space::UniformConstant, "sampler"),
            Kind::Buffer => (2, 0, Space::Storage, "buffer"),
            Kind::Counters => (2, SECOND_BANK, Space::Storage, "counters"),
            Kind::Image => (3, 0, Space::UniformConstant, "image"),
            // OpenGL reads it through a texture unit, and has too few for the second bank.
            Kind::Attachment => {
                (3, if self.options.is_for_opengl { 0 } else { SECOND_BANK }, Space::UniformConstant, "attachment")
            }
        };
        let (order, prefix) = match self.stage {
            Stage::Fragment | Stage::Compute => (0, ""),
            Stage::Vertex => (1, "vertex_"),
            Stage::Geometry => (2, "geometry_"),
            Stage::TessellationEvaluation => (3, "evaluation_"),
            Stage::TessellationControl => (4, "control_"),
        };
        let (first, count) = match self.options.first_binding {
            // All stages share these.
            _ if matches!(kind, Kind::Counters | Kind::Attachment) => (0, MOST_RESOURCES.into()),
            Some(first) => (first.into(), MOST_RESOURCES.into()),
            None if self.stage == Stage::Compute => (0, MOST_RESOURCES.into()),
            None => (order * STAGE_BINDINGS, STAGE_BINDINGS),
        };
        if u32::from(index) >= count {
            let advice = if count == STAGE_BINDINGS { "; give each stage its first binding" } else { "" };
            return Err(self.error(format_args!("{name} {index} is past the {count} that a stage has{advice}")));
        }
        let binding = Some(bank + first + u32::from(index));
        let mut decorations = Decorations { set: Some(set), binding, ..Decorations::default() };
        decorations.input_attachment = (kind == Kind::Attachment).then_some(index.into());
        decorations
            .qualifiers
            .set(Qualifiers::NON_WRITABLE, matches!(kind, Kind::Buffer | Kind::Counters | Kind::Image));
        decorations.qualifiers.set(Qualifiers::NON_READABLE, kind == Kind::Image);
        let variable = self.b.add_global(ty, space, decorations);
        // OpenGL joins the uniforms of all stages by name.
        let prefix = if space == Space::UniformConstant { prefix } else { "" };
        self.b[variable].name = numbered(&mut self.b, &[prefix, name].concat(), index.into());
        self.resources.variables.insert((kind, index), variable);
        Ok(variable)
    }

    /// The storage of a buffer, which `shape` describes if it is new.
    pub(super) fn block_storage(
        &mut self,
        kind: Kind,
        index: u16,
        shape: impl FnOnce(&Self) -> Shape,
    ) -> Result<StorageId> {
        if let Some(&storage) = self.resources.storages.get(&(kind, index)) {
            return Ok(storage);
        }
        let variable = self.bind(kind, index, Type::U32)?;
        let storage = self.add_storage(variable, shape(self));
        let name = match kind {
            Kind::Constants => "Constants",
            Kind::Counters => "Counters",
            _ => "Buffer",
        };
        self.storages[storage].block_name = numbered(&mut self.b, &[self.stage.name(), name].concat(), index.into());
        self.resources.storages.insert((kind, index), storage);
        Ok(storage)
    }

    /// The storage of a constant buffer.
    pub(super) fn constant_buffer(&mut self, buffer: u16) -> Result<StorageId> {
        self.block_storage(Kind::Constants, buffer, |this| {
            let own = this.shader.declarations().filter(|it| is_constant_of(it, buffer));
            let length = own.map(|declaration| u32::from(declaration.last) + 1).max().unwrap_or(1);
            let is_indexed = [None, Some(buffer.into())].iter().any(|it| this.resources.indexed.contains(it));
            if is_indexed || length > MOST_MEMBERS {
                Shape::ConstantArray(length)
            } else {
                Shape::ConstantMembers(length)
            }
        })
    }

    pub(super) fn read_constant(&mut self, register: &Register) -> Result<Lanes> {
        let Index { offset, indirect } = register.index;
        let reaches = |it: &Declaration| indirect.is_some() || (0..=i32::from(it.last)).contains(&offset);
        self.choose(File::Constant, register.dimension.unwrap_or(0.into()), reaches, |this, buffer| {
            let (storage, element) = (this.constant_buffer(buffer)?, this.index(register.index, 0)?);
            let cursor = this.cursor(storage, Some(element), None);
            Ok(this.load(cursor))
        })
    }

    /// The declaration of a register of a file with one index.
    pub(super) fn declaration_of(&mut self, file: File, index: u16) -> Result<Option<&'a Declaration>> {
        self.spend(self.shader.definitions.len() / 8)?;
        Ok(self.shader.declarations().find(|it| it.file == file && it.indices().contains(&index)))
    }

    /// Takes back a promise about a resource, and adds the current instruction's qualifiers.
    pub(super) fn note_access(&mut self, variable: Value, broken: Qualifiers) {
        use crate::tgsi::MemoryQualifier::{Coherent, Volatile};
        let qualifiers = &self.current().qualifiers;
        let is_shared = self.b.space(variable) == Some(Space::Workgroup);
        if let Some(global) = self.b.global_mut(variable).filter(|_| !is_shared) {
            let own = &mut global.decorations.qualifiers;
            *own -= broken;
            if qualifiers.contains(&Volatile) {
                *own |= Qualifiers::VOLATILE | Qualifiers::COHERENT;
            } else if qualifiers.contains(&Coherent) {
                *own |= Qualifiers::COHERENT;
            }
        }
    }
}

fn is_constant_of(declaration: &Declaration, buffer: u16) -> bool {
    declaration.file == File::Constant && declaration.dimension.unwrap_or(0) == buffer
}
