//! What each name means in the scopes that are open, and the records of module-scope variables.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::arrangement::Placement;
use super::operand::{Operand, Precision};
use super::{Parsed, Parser};
use crate::front::glsl::{Flavor, Symbol, Token, Variable, functions};
use crate::ir::layout::Packing;
use crate::ir::{Handle, Name, Space, Span, Type, Value};

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    /// A variable, a constant, or a member of a block without an instance name.
    Variable(Operand),
    Struct(Type),
    /// The latest of the shader's functions of that name.
    Function(usize),
    /// A block's name, with a bit for each space that has such a block.
    Block(u16),
    /// The function that stands for a subroutine type.
    SubroutineType(usize),
    /// A subroutine uniform, and its type.
    Subroutine(RecordId, usize),
    /// `gl_in` or `gl_out`.
    Vertices(Space),
    /// A name whose declaration had an error. Using it reports nothing more.
    Poisoned,
}

struct Entry {
    symbol: Symbol,
    meaning: Meaning,
    /// What [`Slot::innermost`] was before.
    shadowed: u32,
}

/// What is known about a word. Its numbers count from 1, with 0 for nothing.
#[derive(Clone, Copy, Default)]
struct Slot {
    innermost: u32,
    built_in: u32,
    name: Option<Name>,
    function: Option<Option<functions::Function>>,
}

/// A `precision` statement.
#[derive(Clone, Copy)]
pub(super) struct DefaultPrecision {
    pub(super) ty: Type,
    pub(super) flavor: Flavor,
    pub(super) precision: Precision,
}

pub(super) struct Scopes {
    slots: Vec<Slot>,
    entries: Vec<Entry>,
    /// The built-ins that have been looked up. They lie outside every scope.
    built_ins: Vec<Meaning>,
    precisions: SmallVec<[DefaultPrecision; 4]>,
    /// Where each scope inside the global one starts, in `entries` and in `precisions`.
    starts: SmallVec<[(u32, u32); 16]>,
}

impl Scopes {
    pub(super) fn new(symbols: usize) -> Self {
        Self {
            slots: vec![Slot::default(); symbols],
            entries: Vec::with_capacity(symbols.min(32)),
            built_ins: Vec::new(),
            precisions: SmallVec::new(),
            starts: SmallVec::new(),
        }
    }

    #[inline]
    pub(super) fn level(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub(super) fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    pub(super) fn enter(&mut self) {
        self.starts.push((self.entries.len() as u32, self.precisions.len() as u32));
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        let (entries, precisions) = self.starts.pop().unwrap_or_default();
        for entry in self.entries.drain(entries as usize..).rev() {
            self.slots[entry.symbol.index()].innermost = entry.shadowed;
        }
        self.precisions.truncate(precisions as usize);
    }

    /// What the shader has declared a name to be.
    #[inline]
    pub(super) fn find(&self, symbol: Symbol) -> Option<&Meaning> {
        let index = self.slots[symbol.index()].innermost.checked_sub(1)?;
        Some(&self.entries[index as usize].meaning)
    }

    /// Every meaning of a name, from the innermost scope outward.
    pub(super) fn all(&self, symbol: Symbol) -> impl Iterator<Item = &Meaning> {
        let entry = |number: u32| self.entries.get((number as usize).checked_sub(1)?);
        std::iter::successors(entry(self.slots[symbol.index()].innermost), move |inner| entry(inner.shadowed))
            .map(|entry| &entry.meaning)
    }

    /// What the innermost scope has declared a name to be.
    #[inline]
    pub(super) fn find_here(&mut self, symbol: Symbol) -> Option<&mut Meaning> {
        let index = self.slots[symbol.index()].innermost.checked_sub(1)?;
        (index >= self.starts.last().map_or(0, |start| start.0)).then(|| &mut self.entries[index as usize].meaning)
    }

    #[inline]
    pub(super) fn insert(&mut self, symbol: Symbol, meaning: Meaning) {
        let shadowed = std::mem::replace(&mut self.slots[symbol.index()].innermost, self.entries.len() as u32 + 1);
        self.entries.push(Entry { symbol, meaning, shadowed });
    }

    pub(super) fn set_precision(&mut self, default: DefaultPrecision) {
        let here = &mut self.precisions[self.starts.last().map_or(0, |start| start.1 as usize)..];
        match here.iter_mut().find(|known| (known.ty, known.flavor) == (default.ty, default.flavor)) {
            Some(known) => *known = default,
            None => self.precisions.push(default),
        }
    }

    #[inline]
    pub(super) fn precision(&self, ty: Type, flavor: Flavor) -> Option<Precision> {
        self.precisions.iter().rfind(|known| (known.ty, known.flavor) == (ty, flavor)).map(|known| known.precision)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RecordId(u32);

/// A module-scope variable, or a local array whose size is still open.
pub(super) struct Record {
    pub(super) variable: Variable,
    pub(super) span: Span,
    pub(super) precision: Precision,
    /// Whether its outermost array counts vertices.
    pub(super) is_by_vertex: bool,
    /// Whether it stays without a size, as an array of descriptors.
    pub(super) is_runtime_sized: bool,
    /// The most elements that a built-in array may have.
    pub(super) largest: Option<u32>,
    /// The highest constant index so far into itself, and into each member, where those have no size.
    pub(super) highest: SmallVec<[(Option<u16>, u32); 1]>,
    /// How to lay out a buffer again, if it has members without a size.
    pub(super) arrangement: Option<(Packing, Vec<Placement>)>,
}

impl Record {
    pub(super) fn new(value: Value, declared: Type, flavor: Flavor, precision: Precision, span: Span) -> Self {
        let variable = Variable { flavor, ..Variable::new(value, declared) };
        let highest = SmallVec::new();
        Self {
            variable,
            span,
            precision,
            is_by_vertex: false,
            is_runtime_sized: false,
            largest: None,
            highest,
            arrangement: None,
        }
    }

    pub(super) fn highest(&self, member: Option<u16>) -> Option<u32> {
        self.highest.iter().find(|known| known.0 == member).map(|known| known.1)
    }
}

#[derive(Default)]
pub(super) struct Records(pub(super) Vec<Record>);

impl Records {
    pub(super) fn add(&mut self, record: Record) -> RecordId {
        if self.0.is_empty() {
            self.0.reserve(8);
        }
        self.0.push(record);
        RecordId(self.0.len() as u32 - 1)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = RecordId> + use<> {
        (0..self.0.len() as u32).map(RecordId)
    }

    /// The whole variable of a record.
    pub(super) fn operand(&self, id: RecordId) -> Operand {
        let Record { variable, precision, span, .. } = &self[id];
        let mut operand = Operand::variable(variable.value, variable.declared, *precision, *span);
        operand.flavor = variable.flavor;
        operand.place.iter_mut().for_each(|place| place.record = Some(id));
        operand
    }
}

impl Index<RecordId> for Records {
    type Output = Record;

    #[inline]
    fn index(&self, id: RecordId) -> &Record {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<RecordId> for Records {
    #[inline]
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.0[id.0 as usize]
    }
}

impl Parser<'_> {
    /// A word as a name in the module.
    #[inline]
    pub(super) fn name(&mut self, symbol: Symbol) -> Name {
        let (names, symbols) = (&mut self.b.names, &self.tokens.symbols);
        *self.scopes.slots[symbol.index()].name.get_or_insert_with(|| names.intern(symbols.text(symbol)))
    }

    /// What a name means here. A built-in is declared the first time.
    #[inline]
    pub(super) fn meaning(&mut self, name: Token) -> Option<Meaning> {
        self.scopes.find(name.symbol()).copied().or_else(|| self.built_in_meaning(name))
    }

    fn built_in_meaning(&mut self, name: Token) -> Option<Meaning> {
        let slot = name.symbol().index();
        if self.scopes.slots[slot].built_in == 0 {
            let meaning = self.find_built_in(name)?;
            self.scopes.built_ins.push(meaning);
            self.scopes.slots[slot].built_in = self.scopes.built_ins.len() as u32;
        }
        Some(self.scopes.built_ins[self.scopes.slots[slot].built_in as usize - 1])
    }

    /// The built-in function of a name, in any language.
    #[inline]
    pub(super) fn built_in_function(&mut self, symbol: Symbol) -> Option<functions::Function> {
        let symbols = &self.tokens.symbols;
        *self.scopes.slots[symbol.index()].function.get_or_insert_with(|| functions::lookup(symbols.text(symbol)))
    }

    /// Reports a name that the language keeps for itself.
    #[inline]
    pub(super) fn check_name(&mut self, name: Token) {
        let (text, is_webgl) = (self.text(name.symbol()), self.dialect().spec.is_webgl());
        if text.starts_with("gl_") {
            self.error(name.span, "names that start with `gl_` are reserved");
        } else if is_webgl && (text.starts_with("webgl_") || text.starts_with("_webgl_")) {
            self.error(name.span, "names that start with `webgl_` or `_webgl_` are reserved");
        } else if text.as_bytes().windows(2).any(|pair| pair == b"__") {
            let message = "names with two underscores in a row are reserved";
            if is_webgl { self.error(name.span, message) } else { self.warn(name.span, message) }
        }
    }

    /// Gives a name its meaning in the innermost scope.
    #[inline]
    pub(super) fn declare(&mut self, name: Token, meaning: Meaning) -> Parsed<()> {
        self.check_name(name);
        // GLSL 1.10 keeps functions and variables apart.
        let is_apart = self.dialect().version.number == 110 && matches!(meaning, Meaning::Variable(_));
        match self.scopes.find_here(name.symbol()) {
            None | Some(Meaning::Poisoned) => {}
            Some(Meaning::Function(_)) if is_apart => {}
            Some(_) => return self.already_declared(name),
        }
        self.scopes.insert(name.symbol(), meaning);
        Ok(())
    }

    #[cold]
    pub(super) fn already_declared<T>(&mut self, name: Token) -> Parsed<T> {
        self.fail(name.span, format!("`{}` is already declared in this scope", self.text(name.symbol())))
    }
}
