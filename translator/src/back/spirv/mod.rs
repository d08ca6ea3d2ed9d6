//! The SPIR-V back end.
//!
//! Nothing is carried over from a source module's preamble: capabilities and extensions follow from what is written.

mod control;
mod entry_points;
mod images;
mod lower;
mod needs;
mod operations;
mod section;
mod types;
mod variables;

use rspirv::spirv::{AddressingModel, Capability, MAGIC_NUMBER, MemoryModel, Op as Core, SourceLanguage};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::needs::Needs;
use self::section::{Section, Words};
use super::{BindingMap, Output};
use crate::ir::{Block, CompositeTable, FunctionId, Image, Module, SpirvVersion, Table, Type, Value};
use crate::{Error, Feature, Language, Result};

/// How to write SPIR-V.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The version to write. By default it is the source's, or a later one if the module needs that.
    pub version: Option<SpirvVersion>,
}

/// Translates a verified module, with all of its entry points.
pub fn emit(mut module: Module, options: &Options) -> Result<Output<Vec<u32>>> {
    let mut version = options.version.or(module.source.spirv).unwrap_or_default();
    let bindings = BindingMap::unchanged(&module);
    loop {
        lower::lower(&mut module, version)?;
        let mut writer = Writer::new(&module, version);
        writer.module()?;
        if writer.needs.version <= version {
            let entry_point = module.names.text(module.entry_points.first().map(|entry| entry.name)).to_owned();
            return Ok(Output { code: writer.finish()?, entry_point, bindings });
        }
        version = writer.needs.version;
        if options.version.is_some() {
            return Err(inexpressible(Feature::SpirvVersion(version)));
        }
    }
}

fn inexpressible(feature: Feature) -> Error {
    Error::inexpressible(Language::Spirv, feature)
}

/// A SPIR-V ID. Zero, in a table, means that there is none yet.
type Id = u32;

/// The ID of the GLSL.std.450 import.
const GLSL_INSTRUCTIONS: Id = 1;

/// Declares each type and constant when it is first used.
struct Writer<'m> {
    module: &'m Module,
    version: SpirvVersion,
    /// The blocks of storage buffers, if those are spelled as before SPIR-V 1.3: `Uniform` variables of a `BufferBlock`.
    buffer_blocks: Option<CompositeTable<bool>>,
    needs: Needs,
    bound: Id,
    values: Table<Value, Id>,
    types: Table<Type, Id>,
    pointers: FxHashMap<Type, Id>,
    functions: Table<FunctionId, Id>,
    images: SmallVec<[(Image, Id); 4]>,
    /// The `u32` constants that the IR holds as immediates.
    literals: SmallVec<[(u32, Id); 8]>,
    /// The types that the IR has no use for, by their opcodes and operands.
    other_types: FxHashMap<(Core, Words), Id>,
    /// The loops and switches that are being written.
    constructs: SmallVec<[control::Construct; 8]>,
    entry_points: Section,
    names: Section,
    annotations: Section,
    declarations: Section,
    code: Section,
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module, version: SpirvVersion) -> Self {
        Self {
            module,
            version,
            buffer_blocks: (version < SpirvVersion::V1_3).then(|| variables::buffer_blocks(module)).flatten(),
            needs: Needs::default(),
            bound: GLSL_INSTRUCTIONS + 1,
            values: Table::with_length(module.value_count()),
            types: Table::with_length(module.types.count()),
            functions: Table::with_length(module.functions().len()),
            images: SmallVec::new(),
            literals: SmallVec::new(),
            pointers: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            other_types: FxHashMap::default(),
            constructs: SmallVec::new(),
            entry_points: Section::with_capacity(48),
            names: Section::with_capacity(200),
            annotations: Section::with_capacity(200),
            declarations: Section::with_capacity(250),
            code: Section::with_capacity(module.value_count() * 5),
        }
    }

    #[inline]
    fn fresh(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    fn module(&mut self) -> Result<()> {
        let module = self.module;
        module.instructions(Block::MODULE).try_for_each(|value| self.specialization(value))?;
        module.globals().for_each(|global| self.global(global));
        module.globals().for_each(|global| self.counter_buffer(global));
        let functions = module.reachable_functions();
        functions.iter().for_each(|&function| self.functions[function] = self.fresh());
        functions.iter().try_for_each(|&function| self.function(function))?;
        self.entry_points();
        if module.vulkan_memory_model {
            self.needs.add(Capability::VulkanMemoryModel);
        }
        self.needs.complete();
        Ok(())
    }

    fn finish(self) -> Result<Vec<u32>> {
        let (module, sections) = (self.module, [&self.names, &self.annotations, &self.declarations, &self.code]);
        let mut all = Section::with_capacity(sections.iter().map(|section| section.len()).sum::<usize>() + 128);
        all.words(&[MAGIC_NUMBER, 0x1_0000 | u32::from(self.version.minor()) << 8, 0, self.bound, 0]);
        self.needs.write(self.version, &mut all);
        all.with_string(Core::ExtInstImport, &[GLSL_INSTRUCTIONS], "GLSL.std.450", &[]);
        let model = if module.vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        all.add(Core::MemoryModel, &[AddressingModel::Logical as u32, model as u32]);
        all.append(&self.entry_points);
        if let Some(version) = module.source.glsl_version {
            let language = if module.source.is_es { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
            all.add(Core::Source, &[language as u32, version]);
        }
        sections.into_iter().for_each(|section| all.append(section));
        crate::limits::Limit::IdBound.check(self.bound as usize)?;
        all.into_words().ok_or_else(|| inexpressible(Feature::Other("an instruction of more than 65,535 words")))
    }
}
