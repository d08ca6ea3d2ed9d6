//! The module: its arenas, and the questions that everyone asks of them.

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

use super::control::{Links, Sequence};
use super::{
    Block, Case, Decorations, EntryPoint, Flags, Function, Global, GlobalId, Handle, ImageArguments, Immediate,
    Instruction, Name, Names, Op, OpSet, Operands, Qualifiers, ScalarSet, Space, Span, Table, Type, Types, Value,
    Values,
};
use crate::Place;

/// A version of SPIR-V, 1.0 to 1.6.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpirvVersion(u8);

#[expect(missing_docs, reason = "the names say it")]
impl SpirvVersion {
    pub const V1_0: Self = Self(0);
    pub const V1_2: Self = Self(2);
    pub const V1_3: Self = Self(3);
    pub const V1_4: Self = Self(4);
    pub const V1_5: Self = Self(5);
    pub const V1_6: Self = Self(6);
}

impl SpirvVersion {
    /// Version 1.`minor`, if there is one.
    pub const fn new(minor: u8) -> Option<Self> {
        if minor <= Self::V1_6.0 { Some(Self(minor)) } else { None }
    }

    /// The version that prints this way.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::new(name.strip_prefix("1.")?.parse().ok()?)
    }

    /// The number after the point.
    pub const fn minor(self) -> u8 {
        self.0
    }
}

impl std::fmt::Display for SpirvVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// The line of the author's file that the instructions from `start` on came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The first position that it covers.
    pub start: Span,
    /// The file's name, or nothing where the origin stops being known.
    pub file: Option<Name>,
    /// The line.
    pub line: u32,
}

/// What is known about a module's origin.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The version of the SPIR-V that it was read from.
    pub spirv: Option<SpirvVersion>,
    /// The GLSL version that it was written in, such as 450 or 310.
    pub glsl_version: Option<u32>,
    /// Whether that version is one of GLSL ES.
    pub is_es: bool,
    /// Whether it was written for OpenGL. Its interface then goes by name, and may have `gl_` variables of its own.
    pub is_opengl: bool,
    /// Whether it was written in TGSI. Its varyings are then named by their semantics, such as `color0`.
    pub is_tgsi: bool,
    /// Whether it was written in HLSL.
    pub is_hlsl: bool,
    /// The author's lines, in the order of their spans.
    pub lines: Vec<SourceLine>,
    /// Whether text output gives each statement's line in a directive.
    pub shows_lines: bool,
    /// Where each file starts and what it is called, if the input is a shading language.
    pub files: Vec<(Span, String)>,
    /// The IDs that specialization constants and their expressions had in SPIR-V.
    pub ids: Table<Value, Option<u32>>,
    /// Where each line starts, if the input is text. Otherwise spans count words.
    pub line_starts: Vec<Span>,
}

impl Source {
    /// Where a span is in the input, for a diagnostic. A column counts bytes.
    pub fn place(&self, span: Span) -> Place {
        match self.line_starts.partition_point(|&start| start <= span) {
            0 if span == Span::default() => Place::Module,
            0 => Place::Word(span.0),
            line => Place::Line { line: line as u32, column: span.0 - self.line_starts[line - 1].0 + 1 },
        }
    }
}

/// What a module has held at any time. A pass that finds nothing of its own here has nothing to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// The operations.
    pub ops: OpSet,
    /// The flags that a front end or a builder set.
    pub flags: Flags,
}

/// A shader, or several that share their declarations. Indexing by a [`Value`] gives its [`Instruction`].
#[derive(Clone, Debug)]
pub struct Module {
    /// Its strings.
    pub names: Names,
    /// Its types.
    pub types: Types,
    /// Its entry points.
    pub entry_points: Vec<EntryPoint>,
    /// Whether it follows the Vulkan memory model, and not GLSL 4.50's.
    pub vulkan_memory_model: bool,
    /// Its origin.
    pub source: Source,
    /// The constant that each specialization expression gives by default. A front end notes them.
    pub(crate) defaults: Table<Value, Option<Value>>,
    pub(super) features: Features,
    pub(super) nodes: Vec<(Instruction, Links)>,
    pub(super) operands: Vec<Value>,
    pub(super) blocks: Vec<Sequence>,
    pub(super) switches: Vec<Vec<Case>>,
    pub(super) functions: Vec<Function>,
    pub(super) constants: HashTable<Value>,
    globals: Vec<Option<Global>>,
}

impl Default for Module {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Module {
    /// An empty module with room for about this many instructions.
    pub fn with_capacity(instructions: usize) -> Self {
        // Declarations grow far more slowly than code does.
        let declarations = if instructions == 0 { 0 } else { (instructions / 4).clamp(14, 112) };
        let mut blocks = Vec::with_capacity(instructions / 8 + 4);
        blocks.push(Sequence::default());
        Self {
            names: Names::with_capacity(declarations),
            types: Types::with_capacity(declarations / 2),
            entry_points: Vec::with_capacity(instructions.min(1)),
            vulkan_memory_model: false,
            source: Source::default(),
            defaults: Table::default(),
            features: Features::default(),
            nodes: Vec::with_capacity(instructions),
            operands: Vec::with_capacity(instructions * 2),
            blocks,
            switches: Vec::new(),
            functions: Vec::with_capacity(instructions.min(4)),
            constants: HashTable::with_capacity(declarations),
            globals: Vec::with_capacity(declarations.min(8)),
        }
    }

    /// What the module has held at any time.
    #[inline]
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// Whether the module may hold this operation.
    #[inline]
    pub fn uses(&self, op: Op) -> bool {
        self.features.ops.contains(op)
    }

    /// Whether the module may hold any of these operations.
    #[inline]
    pub fn uses_any(&self, ops: &OpSet) -> bool {
        self.features.ops.intersects(ops)
    }

    /// The scalars of all the values and types that the module has held.
    pub fn scalars(&self) -> ScalarSet {
        let mut scalars = ScalarSet::default();
        self.nodes.iter().for_each(|node| scalars |= ScalarSet::in_numeric(node.0.ty));
        self.types.iter().for_each(|ty| scalars |= self.types.scalars(ty));
        scalars
    }

    /// How many values were ever made: the length of a side table.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    /// Makes an instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value], immediate: Immediate) -> Value {
        let operands = self.pool(operands);
        let instruction =
            Instruction { op, flags: Flags::empty(), ty, operands, immediate, name: None, span: Span::default() };
        self.features.ops.insert(op);
        self.nodes.push((instruction, Links::default()));
        Value::new(self.nodes.len() - 1)
    }

    /// Stores a list of values, which [`Self::pooled`] gives back.
    #[inline]
    pub(crate) fn pool(&mut self, operands: &[Value]) -> Operands {
        let start = self.operands.len() as u32;
        // Lists are short, and a call to `memcpy` costs more than the loop.
        for &operand in operands {
            self.operands.push(operand);
        }
        Operands { start, length: operands.len() as u32 }
    }

    /// Stores the operands of an access that goes on from the pointer `base`.
    #[inline]
    pub(super) fn pool_path(&mut self, base: Value, indices: &[Value]) -> Operands {
        let (start, before) = (self.operands.len() as u32, self[base].operands);
        if self[base].op == Op::Access && before.length > 0 {
            self.operands.extend_from_within(before.range());
        } else {
            self.operands.push(base);
        }
        self.pool(indices);
        Operands { start, length: self.operands.len() as u32 - start }
    }

    #[inline]
    pub(crate) fn pooled(&self, range: Operands) -> &[Value] {
        &self.operands[range.range()]
    }

    /// An instruction's operands.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self.pooled(self[value].operands)
    }

    /// An instruction's operands, to replace some.
    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let range = self[value].operands;
        &mut self.operands[range.range()]
    }

    /// A copy of an instruction's first `N` operands.
    ///
    /// # Panics
    /// If it has fewer.
    #[inline]
    pub fn arguments<const N: usize>(&self, value: Value) -> [Value; N] {
        let operands = self.operands(value);
        std::array::from_fn(|index| operands[index])
    }

    /// Gives an instruction another list of operands.
    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        self[value].operands = self.pool(operands);
    }

    /// Gives an instruction another operation.
    pub fn set_op(&mut self, value: Value, op: Op) {
        self.features.ops.insert(op);
        self[value].op = op;
    }

    /// Adds to an instruction's flags. Constants are shared, so they take none.
    #[inline]
    pub fn add_flags(&mut self, value: Value, flags: Flags) {
        if !self[value].op.is_constant() {
            self.features.flags |= flags;
            self[value].flags |= flags;
        }
    }

    /// Names a value.
    pub fn set_name(&mut self, value: Value, name: &str) {
        self[value].name = Some(self.names.intern(name));
    }

    /// A value's name, or nothing.
    pub fn name_of(&self, value: Value) -> &str {
        self.names.text(self[value].name)
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self[value].ty
    }

    /// The type that a value points to, or [`Type::VOID`] if it is no pointer.
    #[inline]
    pub fn pointee(&self, pointer: Value) -> Type {
        self[pointer].ty.pointee()
    }

    /// The space that a value points into, if it is a pointer.
    #[inline]
    pub fn space(&self, pointer: Value) -> Option<Space> {
        self[pointer].ty.as_pointer().map(|(_, space)| space)
    }

    /// The variable or parameter behind a pointer, an image or a sampler. For a combined pair it is the image's.
    #[inline]
    pub fn root(&self, mut value: Value) -> Value {
        loop {
            let leads_back = match self[value].op {
                Op::Access | Op::TexelPointer | Op::SampledImage | Op::Image => true,
                Op::Load | Op::Extract => !self.types.is_data(self[value].ty),
                _ => false,
            };
            match self.operands(value).first() {
                Some(&base) if leads_back => value = base,
                _ => return value,
            }
        }
    }

    /// A pointer as its variable or parameter and the indices from there.
    #[inline]
    pub fn path(&self, pointer: Value) -> (Value, &[Value]) {
        match self.operands(pointer) {
            [base, indices @ ..] if self[pointer].op == Op::Access => (*base, indices),
            _ => (pointer, &[]),
        }
    }

    /// The qualifiers of the variable that a pointer or an image comes from, with those of its block's member.
    pub fn qualifiers_of(&self, target: Value) -> Qualifiers {
        let root = self.root(target);
        let whole = self.pointee(root);
        let levels = self.types.array_levels(whole);
        let member = self.path(target).1.get(levels).and_then(|&index| self.as_index(index));
        let member = member.and_then(|index| self.types.members(self.types.innermost(whole)).get(index as usize));
        self.global(root).map_or(Qualifiers::empty(), |global| global.decorations.qualifiers)
            | member.map_or(Qualifiers::empty(), |member| member.decorations.qualifiers)
    }

    /// The type of the part of `ty` that the value `index` selects.
    #[inline]
    pub fn indexed(&self, ty: Type, index: Value) -> Option<Type> {
        self.types.part_at(ty, || self.as_index(index))
    }

    /// The named operands of an image operation.
    pub fn image_arguments(&self, value: Value) -> Option<ImageArguments> {
        let Immediate::Image(descriptor) = self[value].immediate else { return None };
        ImageArguments::unpack(descriptor, self.operands(value))
    }

    /// Changes the operands of an image operation.
    pub fn set_image_arguments(&mut self, value: Value, arguments: ImageArguments) {
        let (descriptor, operands) = arguments.pack();
        self[value].immediate = Immediate::Image(descriptor);
        self.set_operands(value, &operands);
    }

    /// Declares a module-scope variable, and returns the pointer to it. An input or an output must also be added to
    /// an entry point's interface.
    pub fn add_global(&mut self, ty: Type, space: Space, decorations: Decorations) -> Value {
        let pointer = ty.pointer(space);
        let value = self.create(Op::Global, pointer, &[], Immediate::Global(GlobalId::new(self.globals.len())));
        self.nodes[value.index()].1.block = Some(Block::MODULE);
        self.globals.push(Some(Global {
            value,
            decorations,
            initializer: None,
            counter_buffer: None,
            source_id: None,
        }));
        value
    }

    /// Removes a module-scope variable that nothing will use, from the module and from every interface.
    pub fn remove_global(&mut self, value: Value) {
        self.remove_globals([value]);
    }

    /// The same for any number of them, with one look at each interface.
    pub fn remove_globals(&mut self, values: impl IntoIterator<Item = Value>) {
        let mut has_varyings = false;
        for value in values {
            if let Immediate::Global(id) = self[value].immediate {
                has_varyings |= self.space(value).is_some_and(Space::is_varying);
                self.globals[id.index()] = None;
                self.nodes[value.index()].1.block = None;
            }
        }
        if has_varyings {
            self.tidy_interfaces();
        }
    }

    /// Moves a module-scope variable out of the inputs and outputs, into `space`. The pointers into it must then
    /// [follow](crate::passes::retype::follow_spaces).
    pub fn move_global(&mut self, variable: Value, space: Space) {
        self.move_globals(&[variable], space);
    }

    /// The same for any number of them, with one look at each interface.
    pub fn move_globals(&mut self, variables: &[Value], space: Space) {
        let has_varyings = variables.iter().any(|&variable| self.space(variable).is_some_and(Space::is_varying));
        for &variable in variables {
            self[variable].ty = self.pointee(variable).pointer(space);
        }
        if has_varyings {
            self.tidy_interfaces();
        }
    }

    /// Leaves only inputs and outputs in the interfaces.
    fn tidy_interfaces(&mut self) {
        let mut entry_points = std::mem::take(&mut self.entry_points);
        let stays = |&value: &Value| self.global(value).is_some() && self.space(value).is_some_and(Space::is_varying);
        entry_points.iter_mut().for_each(|entry| entry.interface.retain(stays));
        self.entry_points = entry_points;
    }

    /// The module-scope variables, in the order of their declarations.
    pub fn globals(&self) -> impl Iterator<Item = &Global> + Clone {
        self.globals.iter().flatten()
    }

    /// The pointers to those that `wanted` picks.
    #[inline]
    pub fn globals_where(&self, mut wanted: impl FnMut(&Value) -> bool) -> Values {
        let mut picked = Values::new();
        // `collect` costs more than the whole search, which mostly finds nothing.
        for global in self.globals() {
            if wanted(&global.value) {
                picked.push(global.value);
            }
        }
        picked
    }

    /// The record of a module-scope variable, if `value` is one.
    #[inline]
    pub fn global(&self, value: Value) -> Option<&Global> {
        if let Immediate::Global(id) = self[value].immediate { self.globals[id.index()].as_ref() } else { None }
    }

    /// The record of a module-scope variable, to change it.
    pub fn global_mut(&mut self, value: Value) -> Option<&mut Global> {
        if let Immediate::Global(id) = self[value].immediate { self.globals[id.index()].as_mut() } else { None }
    }

    /// What OpenGL calls a variable: its block's name, or else its own.
    pub fn interface_name(&self, variable: Value) -> &str {
        let block = self.types.as_struct(self.types.innermost(self.pointee(variable))).filter(|it| it.is_block);
        let is_block = self.space(variable) != Some(Space::UniformConstant);
        self.names.text(block.filter(|_| is_block).and_then(|block| block.name).or(self[variable].name))
    }

    /// What users call a resource: the variable's name, or its block's if it has none.
    pub fn resource_name(&self, variable: Value) -> &str {
        let block = || self.types.as_struct(self.types.innermost(self.pointee(variable)))?.name;
        self.names.text(self[variable].name.or_else(block))
    }

    /// Where an instruction is in the input, for a diagnostic.
    pub fn place(&self, value: Value) -> Place {
        self.source.place(self[value].span)
    }

    /// The author's file and line for an instruction.
    pub fn source_line(&self, value: Value) -> Option<(&str, u32)> {
        let after = self.source.lines.partition_point(|line| line.start <= self[value].span);
        let line = self.source.lines[..after].last()?;
        Some((&self.names[line.file?], line.line))
    }
}

impl Index<Value> for Module {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: Value) -> &Instruction {
        &self.nodes[value.index()].0
    }
}

impl IndexMut<Value> for Module {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Instruction {
        &mut self.nodes[value.index()].0
    }
}
