//! Translates [TGSI](crate::tgsi) to the IR. `docs/tgsi.md` has the mapping to locations and bindings.
//!
//! TGSI's registers hold untyped bits, and the IR's values have types. So a register is not made a variable: each
//! channel is followed as a `Lane`, the typed value last written there, and only a read as another type costs a cast.
//! Variables appear where control flow joins different values (`joins`), and where registers are indexed or shared
//! with subroutines (`storage`).

mod across;
mod arithmetic;
mod bounds;
mod built_ins;
mod control;
mod entry_point;
mod images;
mod instructions;
mod interface;
mod joins;
mod lanes;
mod masks;
mod memory;
mod options;
mod ports;
mod registers;
mod resources;
mod storage;
mod textures;
mod wide;

pub use options::{Distances, Options};

use self::control::Flow;
use self::interface::Interface;
use self::joins::Joins;
use self::registers::Registers;
use self::resources::Resources;
use self::storage::Storages;
use crate::ir::{Builder, Module, Span, Stage, verify};
use crate::limits::Limit;
use crate::passes::rectangles::lower_rectangles;
use crate::tgsi::{PropertyName, Shader, Structure, fault, parse_unchecked};
use crate::{Deferred, Error, Result};

/// Reads a shader's text.
pub fn read(text: impl AsRef<[u8]>, options: &Options) -> Result<Module> {
    translate(&parse_unchecked(text.as_ref())?, options)
}

/// Translates a shader, which is [checked](Shader::check) first. The entry point is `main`.
pub fn translate(shader: &Shader, options: &Options) -> Result<Module> {
    let structure = shader.structure()?;
    let mut module = Module::with_capacity(shader.instructions.len() * 8 + 32);
    (module.source.glsl_version, module.source.is_tgsi) = (Some(450), true);
    // A span counts lines, since an instruction is the smallest thing that has a place.
    let lines = shader.instructions.iter().map(|instruction| instruction.line).max().unwrap_or(0);
    module.source.line_starts = (1..=lines.min(Limit::InputSize.maximum() as u32)).map(Span).collect();
    let main = entry_point::declare(&mut module, shader, options)?;
    let has_legacy_rules = |name| matches!(name, PropertyName::LegacyMathRules | PropertyName::MultiplyZeroWins);
    let mut reader = Reader {
        b: Builder::at_end(&mut module, main),
        shader,
        stage: shader.stage,
        options,
        structure,
        position: 0,
        zero_wins: shader.properties().any(|property| has_legacy_rules(property.name) && property.value != 0),
        work: 0,
        registers: Registers::default(),
        interface: Interface::default(),
        resources: Resources::default(),
        storages: Storages::default(),
        joins: Joins::default(),
        flow: Flow::default(),
    };
    reader.declare_interface()?;
    reader.declare_registers()?;
    reader.functions(main)?;
    reader.resolve_stores();
    reader.resolve_joins()?;
    reader.resolve_types();
    drop(reader);
    if !options.is_for_opengl {
        lower_rectangles(&mut module)?;
    }
    verify(&module)?;
    Ok(module)
}

struct Reader<'a> {
    b: Builder<'a>,
    shader: &'a Shader,
    stage: Stage,
    options: &'a Options,
    structure: Structure,
    /// The instruction that is being translated.
    position: usize,
    /// Whether a product with zero is zero, whatever the other factor is.
    zero_wins: bool,
    /// The steps so far of what is not linear in the input.
    work: usize,
    registers: Registers,
    interface: Interface<'a>,
    resources: Resources,
    storages: Storages,
    joins: Joins,
    flow: Flow,
}

impl Reader<'_> {
    /// An error in the current instruction.
    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> Error {
        fault(self.b.span.0, message)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.work += steps;
        Limit::RegisterTracking.check(self.work)?;
        Limit::Instructions.check(self.b.value_count())
    }
}

#[cold]
fn deferred(what: impl std::fmt::Display) -> Error {
    Deferred::Tgsi(what.to_string()).into()
}

/// A prefix and a number, as a name in the output.
fn numbered(module: &mut Module, prefix: &str, number: u32) -> Option<crate::ir::Name> {
    let mut bytes = smallvec::SmallVec::<[u8; 48]>::from_slice(prefix.as_bytes());
    bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    Some(module.names.intern(str::from_utf8(&bytes).ok()?))
}
