//! What the text printers share. Nothing here knows which language it serves.
//!
//! A printer holds a [`Text`] and implements [`Dialect`]: how its language spells an expression and a declaration. In
//! return it gets [`Expressions`] and [`Statements`]. Everything is written straight into one string.
//!
//! The module must be lowered: no [`Op::Insert`](crate::ir::Op), no shuffle of two vectors, and no jump past the
//! innermost construct that C can leave. No two pointers that a function receives may reach the same memory.

mod expressions;
mod lines;
mod literal;
mod macros;
mod namer;
mod plan;
mod reserved;
mod statements;
mod usual;

pub use expressions::{Expressions, Precedence};
pub use macros::{MACRO, fixed_macros};
pub use namer::{Identifier, Namer, Reach};
pub use plan::{Form, Plan, Style};
pub(crate) use reserved::cpp_keywords;
pub use reserved::{Prefixes, Reserved};
pub use statements::{Condition, LoopShape, Statements};
pub use usual::{Usual, usual};

use smallvec::SmallVec;

use crate::Error;
use crate::ir::{Block, CompositeTable, FixedTable, FunctionId, Handle, Module, Table, Type, Value};

/// How one language spells things.
pub trait Dialect<'m>: std::ops::DerefMut<Target = Text<'m>> + Sized {
    /// Writes a constant, or the expression that computes an instruction, for a place that needs `context`.
    ///
    /// Its operands go through [`Expressions::operand`], each exactly once. Stores do not come here.
    fn expression(&mut self, value: Value, context: Precedence);

    /// Writes the declaration of a function's variable, without an initializer or a semicolon.
    fn variable(&mut self, local: Value);

    /// Writes the declaration of the name that holds a result, up to the `=`.
    fn temporary(&mut self, value: Value);

    /// Writes what a pointer points to, as the left side of an assignment.
    fn place(&mut self, pointer: Value) {
        self.operand(pointer, Precedence::Postfix);
    }

    /// Writes a store, without a semicolon.
    #[inline]
    fn store(&mut self, pointer: Value, stored: Value) {
        self.assignment(pointer, stored);
    }

    /// Writes a statement whose result, if it has one, is not used, without a semicolon.
    ///
    /// That includes discards, and the [`Op::BreakIf`](crate::ir::Op) of a [`LoopShape::General`].
    fn effect(&mut self, value: Value) {
        self.expression(value, Precedence::Any);
    }

    /// Writes a whole line that says where the next statement came from.
    fn line_directive(&mut self, file: &str, line: u32) {
        self.c_line_directive(file, line);
    }

    /// Writes a whole loop, from the start of its first line.
    fn repeat(&mut self, _value: Value, shape: LoopShape) {
        self.c_loop(shape);
    }

    /// Writes a whole switch, from the start of its first line.
    fn switch(&mut self, value: Value) {
        self.c_switch(value);
    }
}

/// Lets `Printer<'m>` stand for the [`Text`] in its field `text`, as a [`Dialect`] must.
macro_rules! derefs_to_text {
    ($printer:ident) => {
        impl<'m> std::ops::Deref for $printer<'m> {
            type Target = $crate::back::text::Text<'m>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.text
            }
        }

        impl std::ops::DerefMut for $printer<'_> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.text
            }
        }
    };
}
pub(crate) use derefs_to_text;

/// The text being written, and what is known about the module that it says.
pub struct Text<'m> {
    /// The lowered module.
    pub module: &'m Module,
    /// What has been written.
    pub out: String,
    /// What was written [`aside`](Expressions::aside), which goes before `out`.
    pub declarations: String,
    /// How each instruction is printed.
    pub plan: Plan,
    /// The identifiers in use.
    pub namer: Namer,
    /// The first thing that could not be written. Printing goes on regardless.
    pub error: Option<Error>,
    depth: usize,
    values: FixedTable<Value, Option<Identifier>>,
    functions: SmallVec<[Option<Identifier>; 4]>,
    /// Where in `members` the identifiers of a struct's members start, counted from 1.
    first_members: CompositeTable<u32>,
    members: Vec<Identifier>,
}

impl<'m> Text<'m> {
    /// An empty text.
    pub fn new(module: &'m Module, plan: Plan, namer: Namer) -> Self {
        Self {
            module,
            out: String::with_capacity((module.value_count() * 12 + 256).max(1024)),
            declarations: String::new(),
            plan,
            namer,
            error: None,
            depth: 0,
            values: FixedTable::new(module.value_count()),
            functions: SmallVec::from_elem(None, module.functions().len()),
            first_members: Table::default(),
            members: Vec::new(),
        }
    }

    /// Writes text as it is.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Writes an identifier.
    #[inline]
    pub fn identifier(&mut self, identifier: Identifier) {
        self.out.push_str(&self.namer[identifier]);
    }

    /// Starts a line at the current depth.
    #[inline]
    pub fn indent(&mut self) {
        // Deeper code stays at this margin, so that the text grows only in proportion to the module.
        const MARGIN: &str = "                                                                ";
        self.out.push_str(&MARGIN[..(self.depth * 4).min(MARGIN.len())]);
    }

    /// Writes a whole line.
    pub fn line(&mut self, text: &str) {
        self.indent();
        self.push(text);
        self.out.push('\n');
    }

    /// Ends a line with an opening brace, and goes one level deeper.
    #[inline]
    pub fn open(&mut self) {
        self.push(" {\n");
        self.depth += 1;
    }

    /// Comes back one level and writes the closing brace. The line stays open.
    #[inline]
    pub fn close(&mut self) {
        self.depth -= 1;
        self.indent();
        self.out.push('}');
    }

    /// Notes that something cannot be written.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Whether a value has been given an identifier.
    #[inline]
    pub fn has_name(&self, value: Value) -> bool {
        self.values[value].is_some()
    }

    /// Gives a value an identifier that the language prescribes.
    pub fn set_name(&mut self, value: Value, name: &str) {
        self.values[value] = Some(self.namer.verbatim(name));
    }

    /// Writes a value's identifier, which is chosen the first time: the author's name, or else a number.
    #[inline]
    pub fn name(&mut self, value: Value) {
        let identifier = self.values[value].unwrap_or_else(|| self.choose_name(value));
        self.identifier(identifier);
    }

    fn choose_name(&mut self, value: Value) -> Identifier {
        let reach = if self.module.block_of(value) == Some(Block::MODULE) { Reach::Module } else { Reach::Function };
        let identifier = self.namer.fresh(self.module.name_of(value), reach);
        self.values[value] = Some(identifier);
        identifier
    }

    /// A value's identifier, or nothing if it has none yet.
    pub fn name_text(&self, value: Value) -> &str {
        self.values[value].map_or("", |identifier| &self.namer[identifier])
    }

    /// Gives a function an identifier that the language prescribes.
    pub fn set_function_name(&mut self, function: FunctionId, name: &str) {
        self.functions[function.index()] = Some(self.namer.verbatim(name));
    }

    /// A function's identifier, which is chosen the first time.
    pub fn function_name(&mut self, function: FunctionId) -> Identifier {
        let name = self.module.names.text(self.module[function].name);
        *self.functions[function.index()].get_or_insert_with(|| self.namer.fresh(name, Reach::Module))
    }

    /// Writes the identifier of a struct's member.
    #[inline]
    pub fn member(&mut self, ty: Type, index: u32) {
        if self.first_members[ty] == 0 {
            self.name_members(ty, Reach::Struct);
        }
        self.identifier(self.members[(self.first_members[ty] + index - 1) as usize]);
    }

    /// The identifiers that [`Self::name_members`] chose last for a struct.
    pub fn member_names(&self, ty: Type) -> &[Identifier] {
        &self.members[self.first_members[ty] as usize - 1..][..self.module.types.members(ty).len()]
    }

    /// Chooses the identifiers of a struct's members. Those of a block without an instance reach the whole module.
    pub fn name_members(&mut self, ty: Type, reach: Reach) {
        self.first_members[ty] = self.members.len() as u32 + 1;
        self.namer.leave(Reach::Struct);
        if self.members.capacity() == 0 {
            self.members = Vec::with_capacity(32);
        }
        for member in self.module.types.members(ty) {
            self.members.push(self.namer.fresh(self.module.names.text(member.name), reach));
        }
    }

    /// The whole text after `header`, or the first thing that could not be written.
    pub fn finish(mut self, header: String) -> crate::Result<String> {
        let front = if header.is_empty() { self.declarations } else { header + &self.declarations };
        if front.capacity() - front.len() >= self.out.len() {
            self.out = front + &self.out;
        } else {
            self.out.reserve_exact(front.len());
            self.out.insert_str(0, &front);
        }
        self.error.map_or(Ok(self.out), Err)
    }
}
