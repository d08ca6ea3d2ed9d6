//! Decides which results are written where they are used, which get a name, and which are not needed at all.
//!
//! One backward walk is enough, because by the time it reaches an instruction it has seen every use and every later
//! write. Positions count up along that walk, so a *smaller* position is *later* in the program.

use crate::ir::{Block, BuiltIn, Effect, FixedTable, FunctionId, Immediate, Module, Op, Space, Table, Type, Value};

/// Expressions nest no deeper than this, which bounds our recursion and the next compiler's.
const DEEPEST: u8 = 32;

/// How an instruction is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Not at all.
    #[default]
    Absent,
    /// As part of each expression that uses it.
    Inline,
    /// As a statement that names its result.
    Temporary,
    /// As a store that also declares its variable.
    Declaration,
    /// As any other statement.
    Statement,
}

type Position = u32;

/// Where and how often something is evaluated.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The last statement that evaluates it.
    position: Position,
    count: u8,
    depth: u8,
    /// Some evaluation is inside a construct that comes after it.
    is_nested: bool,
    /// Some evaluation is in a part of `?:`, `&&` or `||` that may be skipped.
    is_conditional: bool,
}

impl Site {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        if self.count == 0 {
            *self = other;
            return;
        }
        *self = Self {
            position: self.position.min(other.position),
            count: self.count.saturating_add(other.count),
            depth: self.depth.max(other.depth),
            is_nested: self.is_nested | other.is_nested,
            is_conditional: self.is_conditional | other.is_conditional,
        };
    }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// For a result or a variable, its uses. For a loop, the position is its end, and the count its continues.
    site: Site,
    form: Form,
    /// For a variable, the nearest write after the walk's position.
    next_write: Position,
    /// For a variable, the store that can declare it.
    declared_by: Option<Value>,
}

/// Plainer ways to print, for compilers that have trouble with the usual one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Every computed number gets a name.
    pub names_results: bool,
    /// Every variable is declared at the start of its function.
    pub declares_first: bool,
}

/// How each instruction of some functions is printed.
pub struct Plan {
    facts: FixedTable<Value, Facts>,
}

impl Plan {
    /// Plans `functions`, each of which must come after all that it calls.
    ///
    /// `needs_name` may force a temporary. It is asked only about instructions with flags.
    pub fn new(module: &Module, functions: &[FunctionId], needs_name: fn(&Module, Value) -> bool) -> Self {
        Self::with_style(module, functions, needs_name, Style::default())
    }

    /// The same in another style.
    pub fn with_style(
        module: &Module,
        functions: &[FunctionId],
        needs_name: fn(&Module, Value) -> bool,
        style: Style,
    ) -> Self {
        let mut planner = Planner {
            module,
            style,
            needs_name,
            facts: FixedTable::new(module.value_count()),
            open_constructs: Table::default(),
            has_effects: Table::default(),
            position: 0,
            next: Next::default(),
        };
        for &function in functions {
            let before = planner.position;
            planner.block(module[function].body);
            if planner.next.outside_write > before && functions.len() > 1 {
                planner.has_effects[function] = true;
            }
        }
        Self { facts: planner.facts }
    }

    /// How an instruction is printed.
    #[inline]
    pub fn form(&self, value: Value) -> Form {
        self.facts[value].form
    }

    /// Whether anything that is printed names a function's variable or parameter.
    #[inline]
    pub fn is_used(&self, variable: Value) -> bool {
        self.facts[variable].site.count != 0
    }

    /// Whether a function may write through its variable or parameter.
    #[inline]
    pub fn is_written(&self, variable: Value) -> bool {
        self.facts[variable].next_write != 0
    }

    /// Whether a variable must be declared at the start of its function.
    #[inline]
    pub fn is_declared_first(&self, local: Value) -> bool {
        self.is_used(local) && self.facts[local].declared_by.is_none()
    }

    /// Whether nothing after a loop names the variable.
    pub fn ends_with(&self, local: Value, repeat: Value) -> bool {
        self.facts[local].site.position >= self.facts[repeat].site.position
    }

    /// Whether a loop has a continue.
    pub fn is_continued(&self, repeat: Value) -> bool {
        self.facts[repeat].site.count != 0
    }
}

/// The nearest things after the walk's position that an expression must not be moved past.
#[derive(Default)]
struct Next {
    statement: Position,
    /// A statement, or anything that reads memory that can change.
    impure: Position,
    construct: Position,
    /// Something that may write any module-scope variable, or change which invocations are running.
    unknown_write: Position,
    /// That, or a write to memory that is not private.
    shared_write: Position,
    /// That, or any other write outside the function's own variables and parameters.
    outside_write: Position,
}

struct Planner<'m> {
    module: &'m Module,
    style: Style,
    needs_name: fn(&Module, Value) -> bool,
    facts: FixedTable<Value, Facts>,
    /// The end of the construct of each block that the walk is inside.
    open_constructs: Table<Block, Position>,
    has_effects: Table<FunctionId, bool>,
    position: Position,
    next: Next,
}

impl Planner<'_> {
    fn block(&mut self, block: Block) {
        let (module, end) = (self.module, self.position);
        let mut previous = module.last(block);
        while let Some(value) = previous {
            previous = module.previous(value);
            self.position += 1;
            let form = match module[value].op.effect() {
                Effect::Pure => self.pure(value),
                Effect::Reads | Effect::Convergent => self.reading(value),
                Effect::Writes => self.writing(value),
                Effect::Nests => self.construct(block, value),
                Effect::Terminates => self.terminator(value),
            };
            self.facts[value].form = form;
            match form {
                Form::Absent => {}
                Form::Inline => {
                    let site = self.facts[value].site;
                    self.use_operands(block, value, Site { depth: site.depth + 1, ..site });
                }
                _ => self.statement(block, value, end),
            }
        }
    }

    #[inline]
    fn statement(&mut self, block: Block, value: Value, block_end: Position) {
        (self.next.statement, self.next.impure) = (self.position, self.position);
        self.use_operands(block, value, Site { position: self.position, count: 1, ..Site::default() });
        if let (Op::Store, &[local, _]) = (self.module[value].op, self.module.operands(value))
            && self.module[local].op == Op::Local
            && self.facts[local].site.position > block_end
            && !self.style.declares_first
        {
            self.facts[local].declared_by = Some(value);
            self.facts[value].form = Form::Declaration;
        }
    }

    #[inline(always)]
    fn use_operands(&mut self, block: Block, value: Value, mut site: Site) {
        let module = self.module;
        let may_skip = matches!(module[value].op, Op::Select | Op::LogicalAnd | Op::LogicalOr);
        for &operand in module.printed_operands(value) {
            match module.block_of(operand) {
                Some(Block::MODULE) | None => {}
                Some(own) if own == block => self.facts[operand].site.add(site),
                _ if module[operand].op <= Op::Parameter => {
                    let facts = &mut self.facts[operand];
                    facts.site.add(site);
                    if let Some(store) = facts.declared_by.take() {
                        self.facts[store].form = Form::Statement;
                    }
                }
                // A loop may run it again after anything in the loop.
                Some(outer) => self.facts[operand].site.add(Site {
                    position: self.open_constructs[outer],
                    is_nested: true,
                    ..site
                }),
            }
            site.is_conditional |= may_skip;
        }
    }

    /// The form of a result that may be evaluated anywhere later, and more than once if it `is_cheap`.
    #[inline(always)]
    fn movable(&self, value: Value, is_cheap: bool) -> Form {
        let (site, instruction) = (self.facts[value].site, &self.module[value]);
        if site.count == 0 {
            Form::Absent
        } else if !instruction.ty.is_numeric() && !self.module.types.is_data(instruction.ty) {
            Form::Inline
        } else if site.depth >= DEEPEST
            || (!instruction.flags.is_empty() && (self.needs_name)(self.module, value))
            || (self.style.names_results && instruction.ty.is_numeric() && instruction.op != Op::Load)
        {
            Form::Temporary
        } else if is_cheap || (site.count == 1 && !site.is_nested) {
            Form::Inline
        } else {
            Form::Temporary
        }
    }

    /// The form of a result that must be evaluated before the position `deadline`.
    #[inline]
    fn before(&mut self, value: Value, deadline: Position, is_cheap: bool) -> Form {
        match self.movable(value, is_cheap) {
            Form::Inline if deadline > self.facts[value].site.position => Form::Temporary,
            Form::Inline => {
                self.next.impure = self.position;
                Form::Inline
            }
            form => form,
        }
    }

    #[inline]
    fn pure(&self, value: Value) -> Form {
        self.movable(value, matches!(self.module[value].op, Op::Extract | Op::Shuffle))
    }

    #[inline]
    fn reading(&mut self, value: Value) -> Form {
        let (module, instruction) = (self.module, &self.module[value]);
        if instruction.memory_access() != Default::default() && module.types.is_data(instruction.ty) {
            self.write_anything();
            return if self.facts[value].site.count == 0 { Form::Absent } else { Form::Temporary };
        }
        if instruction.op != Op::Load {
            return self.observing(value);
        }
        let pointer = module.operands(value)[0];
        let (root, indices) = module.path(pointer);
        let is_cheap = self.facts[value].site.count <= 1 || indices.iter().all(|&index| module.is_module_scope(index));
        match module.space(pointer).unwrap_or(Space::Function) {
            Space::Function => self.before(value, self.facts[root].next_write, is_cheap),
            Space::Private => self.before(value, self.facts[root].next_write.max(self.next.unknown_write), is_cheap),
            space if space.is_read_only() && !self.is_helper_invocation(root) => self.movable(value, is_cheap),
            // Other invocations can change it between two reads.
            _ => self.before(value, self.next.shared_write, false),
        }
    }

    #[inline]
    fn is_helper_invocation(&self, variable: Value) -> bool {
        self.module.uses(Op::Demote)
            && self.module.global(variable).is_some_and(|it| it.decorations.built_in == Some(BuiltIn::HelperInvocation))
    }

    /// Something without side effects that may read any memory that it can reach, or depend on other invocations.
    fn observing(&mut self, value: Value) -> Form {
        let module = self.module;
        let reads_memory = module[value].op.effect() != Effect::Convergent;
        let mut deadline = if reads_memory { self.next.outside_write } else { self.next.unknown_write };
        for &operand in module.operands(value).iter().filter(|&&operand| module.space(operand).is_some()) {
            deadline = deadline.max(self.facts[module.path(operand).0].next_write);
        }
        let is_conditional = self.facts[value].site.is_conditional;
        self.before(value, if is_conditional { Position::MAX } else { deadline.max(self.next.construct) }, false)
    }

    #[inline]
    fn write(&mut self, pointer: Value) {
        let root = self.module.path(pointer).0;
        match self.module.space(pointer) {
            None => return,
            Some(Space::Function) => {}
            Some(_) if self.module[root].op == Op::Parameter => self.write_anything(),
            Some(Space::Private) => self.next.outside_write = self.position,
            Some(_) => (self.next.shared_write, self.next.outside_write) = (self.position, self.position),
        }
        self.facts[root].next_write = self.position;
    }

    fn write_anything(&mut self) {
        let next = &mut self.next;
        (next.unknown_write, next.shared_write, next.outside_write) = (self.position, self.position, self.position);
    }

    #[inline]
    fn writing(&mut self, value: Value) -> Form {
        let (module, operands) = (self.module, self.module.operands(value));
        if module[value].op == Op::Store {
            self.write(operands[0]);
            return Form::Statement;
        }
        let site = self.facts[value].site;
        if let Immediate::Function(callee) = module[value].immediate {
            let mut writes = self.has_effects[callee];
            for (parameter, &argument) in module.instructions(module[callee].parameters).zip(operands) {
                if self.facts[parameter].next_write != 0 {
                    self.write(argument);
                    writes = true;
                }
            }
            if self.has_effects[callee] {
                self.write_anything();
            } else if !writes && site.count != 0 {
                return self.observing(value);
            }
        } else {
            operands.iter().for_each(|&operand| self.write(operand));
            self.write_anything();
        }
        if site.count == 0 || module.type_of(value) == Type::VOID {
            return Form::Statement;
        }
        // Languages differ in the order of evaluation, so nothing else in the statement may depend on it.
        let form = self.before(value, if site.is_conditional { Position::MAX } else { self.next.impure }, false);
        if form == Form::Inline {
            self.facts[value].site.position = self.position;
        }
        form
    }

    fn terminator(&mut self, value: Value) -> Form {
        match (self.module[value].op, self.module[value].immediate) {
            (Op::Unreachable, _) => return Form::Absent,
            (Op::Continue, Immediate::Target(target)) => self.facts[target].site.count = 1,
            (Op::Discard | Op::Terminate, _) => self.write_anything(),
            _ => {}
        }
        Form::Statement
    }

    fn construct(&mut self, block: Block, value: Value) -> Form {
        let (module, end) = (self.module, self.position);
        (self.open_constructs[block], self.facts[value].site.position) = (end, end);
        let count = if module[value].op == Op::Switch { module.cases(value).len() } else { 2 };
        (0..count).rev().filter_map(|index| module.child(value, index)).for_each(|child| self.block(child));
        self.position += 1;
        if self.next.statement < end && module[value].op != Op::Loop {
            return Form::Absent;
        }
        self.next.construct = self.position;
        Form::Statement
    }
}

impl Module {
    /// The operands that an instruction's expression names. A vector of one scalar names it once.
    #[inline]
    pub fn printed_operands(&self, value: Value) -> &[Value] {
        let operands = self.operands(value);
        let is_splat = matches!(self[value].op, Op::Construct | Op::ConstantComposite)
            && self[value].ty.is_vector()
            && self[value].ty.rows() as usize == operands.len()
            && operands.iter().all(|&part| part == operands[0]);
        if is_splat { &operands[..1] } else { operands }
    }
}
