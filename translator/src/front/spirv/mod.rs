//! Reads SPIR-V 1.0 to 1.6.
//!
//! One pass goes over the words, which are never copied. Names and decorations are only noted where they stand, and
//! are decoded when their target is defined. Each function's blocks are visited in the order of its structure.

mod annotations;
mod declarations;
mod entry_points;
mod function;
mod images;
mod joins;
mod loops;
mod memory;
mod opaque;
mod operations;
mod phis;
mod preamble;
mod structure;
mod switches;
mod values;
mod words;

use rspirv::spirv::{MAGIC_NUMBER, Op as Core};

use self::annotations::Annotation;
use self::function::Graph;
pub use self::preamble::Preamble;
use self::values::{Id, Meaning};
use self::words::Encoded;
use crate::ir::{Block, Builder, Module, Span, SpirvVersion, Table, Type, Value, defaults, verify};
use crate::limits::Limit;
use crate::passes::specialize::note_defaults;
use crate::{Deferred, Diagnostic, Error, Place, Result};

const HEADER_WORDS: usize = 5;

/// Whether a file starts as a SPIR-V binary does, in either byte order.
pub fn has_magic_number(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// Reads a module from the bytes of a file, in either byte order.
pub fn read_bytes(bytes: &[u8]) -> Result<Module> {
    Limit::InputSize.check(bytes.len())?;
    let (chunks, rest) = bytes.as_chunks();
    if !has_magic_number(bytes) {
        return Err(not_spirv());
    }
    if !rest.is_empty() {
        return Err(Error::invalid(Place::Module, "the SPIR-V is cut short: its size is not a multiple of four bytes"));
    }
    match bytemuck::try_cast_slice(bytes) {
        Ok(words) => read(words),
        Err(_) => read(&chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect::<Vec<_>>()),
    }
}

/// Reads a module from its words, in either byte order.
pub fn read(words: &[u32]) -> Result<Module> {
    Limit::InputSize.check(size_of_val(words))?;
    if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        return read(&words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>());
    }
    let Some(&[MAGIC_NUMBER, version, _, bound, _]) = words.first_chunk::<HEADER_WORDS>() else {
        return Err(not_spirv());
    };
    let [_, major, minor, _] = version.to_be_bytes();
    let version = SpirvVersion::new(minor)
        .filter(|_| major == 1)
        .ok_or_else(|| Error::invalid(Place::Module, format!("SPIR-V {major}.{minor} is not one of 1.0 to 1.6")))?;
    Limit::IdBound.check(bound as usize)?;
    attempt(words, version, bound, Joins::Declared)
}

fn not_spirv() -> Error {
    Error::invalid(Place::Module, "this is not a SPIR-V binary: it does not start with SPIR-V's header")
}

/// Where the reader expects branches to meet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joins {
    /// Only at merge blocks, continue targets and cases. Nearly every module is like this.
    Declared,
    /// The reader has just found a block where they meet undeclared, and must start again.
    Found,
    /// Anywhere, which takes a dominator tree to handle.
    Anywhere,
}

fn attempt(words: &[u32], version: SpirvVersion, bound: u32, joins: Joins) -> Result<Module> {
    let mut module = Module::with_capacity((words.len() / 4).min(bound as usize * 2));
    module.source.spirv = Some(version);
    let mut reader = Reader {
        words,
        common_opcodes: &words::COMMON_OPCODES,
        b: Builder::at_module_scope(&mut module),
        ids: defaults(bound as usize),
        annotations: Vec::with_capacity(words.len().min(4096) / 8),
        entry_points: Default::default(),
        workgroup_size: None,
        buffer_blocks: Default::default(),
        counter_buffers: Vec::new(),
        deferred: None,
        joins,
        graph: Graph::default(),
        open: Table::default(),
        spills: Table::default(),
        overwritten: Table::default(),
        opaque_variables: Vec::new(),
        replicated: 0,
        first_new: 0,
    };
    reader.open[Block::MODULE] = true;
    let outcome = reader.module();
    if reader.joins == Joins::Found {
        return attempt(words, version, bound, Joins::Anywhere);
    }
    let deferred = reader.deferred.take();
    drop(reader);
    match (outcome.and_then(|()| verify(&module)), deferred) {
        (Ok(()), _) => {
            note_defaults(&mut module, None);
            Ok(module)
        }
        // A feature that is left for later brings its own opcodes, operands and typing rules.
        (Err(Error::Invalid(_)), Some(feature)) => Err(feature.into()),
        (Err(error), _) => Err(error),
    }
}

struct Reader<'a> {
    words: &'a [u32],
    common_opcodes: &'static words::CommonOpcodes,
    /// Its span is the instruction being read.
    b: Builder<'a>,
    ids: Vec<Id>,
    annotations: Vec<Annotation<'a>>,
    /// The `OpEntryPoint`s, which refer forward and so are read last.
    entry_points: smallvec::SmallVec<[Encoded<'a>; 1]>,
    /// The constant with the `WorkgroupSize` built-in.
    workgroup_size: Option<Value>,
    /// The structs with the `BufferBlock` decoration, in increasing order.
    buffer_blocks: smallvec::SmallVec<[Type; 8]>,
    /// The variables that have a counter buffer, with its ID, which may be defined later.
    counter_buffers: Vec<(Value, u32)>,
    /// The first declared capability or extension that is left for later. It matters only if it is used.
    deferred: Option<Deferred>,
    joins: Joins,
    graph: Graph<'a>,
    /// The blocks around the builder's position, whose results are visible.
    open: Table<Block, bool>,
    /// The variable that carries a result out of its block.
    spills: Table<Value, Option<Value>>,
    /// For a phi's variable that no longer holds its value, the body of its loop.
    overwritten: Table<Value, Option<Block>>,
    opaque_variables: Vec<Option<opaque::Stored>>,
    /// How many operands were made by repeating one, which the input's size does not bound.
    replicated: usize,
    /// The index of the first value made for the instruction being read.
    first_new: usize,
}

impl Reader<'_> {
    fn module(&mut self) -> Result<()> {
        let mut at = HEADER_WORDS;
        while at < self.words.len() {
            let instruction = self.decode(at)?;
            at = match instruction.opcode {
                Core::Function => self.function(instruction)?,
                Core::Name | Core::Decorate | Core::MemberName | Core::MemberDecorate => {
                    self.annotation(instruction)?;
                    self.usual_annotations(instruction.end())
                }
                _ => {
                    self.declaration(instruction)?;
                    instruction.end()
                }
            };
        }
        self.b.span = Span::default();
        self.finish_entry_points()
    }

    /// An error in the instruction being read.
    ///
    /// It is put together in the caller. A call that wrote a whole `Error` would force each `Result` around it into
    /// memory, even when nothing is wrong.
    #[inline(always)]
    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::Invalid(self.diagnose(&message))
    }

    #[cold]
    #[inline(never)]
    fn diagnose(&self, message: &dyn std::fmt::Display) -> Box<Diagnostic> {
        let place = self.b.source.place(self.b.span);
        let opcode = if let Place::Word(at) = place { Core::from_u32(self.words[at as usize] & 0xffff) } else { None };
        let message = opcode.map_or_else(|| message.to_string(), |opcode| format!("Op{opcode:?}: {message}"));
        Box::new(Diagnostic { place, message })
    }

    /// The enumerant that `decode` gave for `word`, or an error that names it.
    #[inline(always)]
    fn known<T>(&self, decoded: Option<T>, kind: &str, word: u32) -> Result<T> {
        decoded
            .ok_or_else(move || self.error(format_args!("{} {} is not one that shaders can use", { kind }, { word })))
    }

    /// Gives an ID its meaning.
    #[inline]
    fn define(&mut self, id: u32, meaning: Meaning) -> Result<()> {
        match self.ids.get_mut(id as usize) {
            Some(entry) if entry.meaning == Meaning::Undefined => {
                entry.meaning = meaning;
                Ok(())
            }
            Some(_) => Err(self.error(format_args!("%{} is defined twice", { id }))),
            None => Err(self.out_of_bound(id)),
        }
    }

    #[inline(always)]
    fn out_of_bound(&self, id: u32) -> Error {
        self.error(format_args!("%{} is not below the header's bound of {}", { id }, self.ids.len()))
    }
}
