//! Functions and blocks. A block is a linked list through the instruction arena, so that edits are constant-time.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{
    Block, Effect, Flags, FunctionId, Functions, Handle, Immediate, Instruction, Module, Name, Op, Space, Span,
    SwitchId, Type, Value,
};

/// A function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The author's name for it.
    pub name: Option<Name>,
    /// The type of its result, or [`Type::VOID`].
    pub result: Type,
    /// The precision of its result.
    pub flags: Flags,
    /// Its [`Op::Parameter`]s.
    pub parameters: Block,
    /// Its [`Op::Local`]s.
    pub locals: Block,
    /// Its code. If it has a result, the last instruction is a terminator.
    pub body: Block,
    /// Where it came from.
    pub span: Span,
}

/// One arm of a switch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The constants that select it, of the selector's type.
    pub values: SmallVec<[Value; 2]>,
    /// Whether it also runs when no arm lists the selector.
    pub is_default: bool,
    /// Whether reaching its end runs the next arm. Otherwise that leaves the switch.
    pub falls_through: bool,
    /// Its code.
    pub block: Block,
}

/// An instruction's place in its block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Links {
    pub(super) block: Option<Block>,
    previous: Option<Value>,
    next: Option<Value>,
}

/// The ends of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sequence {
    first: Option<Value>,
    last: Option<Value>,
}

impl Module {
    /// Makes an empty block that nothing holds yet.
    #[inline]
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(Sequence::default());
        Block::new(self.blocks.len() - 1)
    }

    /// Makes a function with no parameters and no code.
    pub fn add_function(&mut self, name: Option<Name>, result: Type) -> FunctionId {
        let (parameters, locals, body) = (self.add_block(), self.add_block(), self.add_block());
        self.functions.push(Function {
            name,
            result,
            flags: Flags::empty(),
            parameters,
            locals,
            body,
            span: Span::default(),
        });
        FunctionId::new(self.functions.len() - 1)
    }

    /// Makes a function with these names and types of parameters, and no code.
    pub fn add_named_function<const N: usize>(
        &mut self,
        name: &str,
        result: Type,
        parameters: [(&str, Type); N],
    ) -> (FunctionId, [Value; N]) {
        let name = self.names.intern(name);
        let function = self.add_function(Some(name), result);
        let parameters = parameters.map(|(name, ty)| {
            let parameter = self.add_parameter(function, ty);
            self.set_name(parameter, name);
            parameter
        });
        (function, parameters)
    }

    /// Every function that exists now, called or not.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = FunctionId> + ExactSizeIterator + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    /// Gives a function one more parameter.
    pub fn add_parameter(&mut self, function: FunctionId, ty: Type) -> Value {
        let value = self.create(Op::Parameter, ty, &[], Immediate::None);
        self.insert(self[function].parameters, None, value);
        value
    }

    /// Gives a function a variable, and returns the pointer to it.
    pub fn add_local(&mut self, function: FunctionId, ty: Type) -> Value {
        let pointer = ty.pointer(Space::Function);
        let value = self.create(Op::Local, pointer, &[], Immediate::None);
        self.insert(self[function].locals, None, value);
        value
    }

    /// Stores the cases of a switch.
    pub fn add_cases(&mut self, cases: Vec<Case>) -> Immediate {
        self.switches.push(cases);
        Immediate::Cases(SwitchId::new(self.switches.len() - 1))
    }

    /// The cases of a switch, and none for any other instruction.
    #[inline]
    pub fn cases(&self, value: Value) -> &[Case] {
        if let Immediate::Cases(id) = self[value].immediate { &self.switches[id.index()] } else { &[] }
    }

    /// The cases of a switch, to change them.
    pub fn cases_mut(&mut self, value: Value) -> Option<&mut Vec<Case>> {
        if let Immediate::Cases(id) = self[value].immediate { Some(&mut self.switches[id.index()]) } else { None }
    }

    /// The block at `index` among those that an instruction holds.
    #[inline]
    pub fn child(&self, value: Value, index: usize) -> Option<Block> {
        match self[value].immediate {
            Immediate::Blocks(first, second) => [first, second].get(index).copied(),
            Immediate::Cases(id) => self.switches[id.index()].get(index).map(|case| case.block),
            _ => None,
        }
    }

    /// The blocks that an instruction holds.
    #[inline]
    pub fn children(&self, value: Value) -> impl Iterator<Item = Block> {
        (0..).map_while(move |index| self.child(value, index))
    }

    /// The block that holds an instruction. Constants and module-scope variables belong to [`Block::MODULE`].
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.nodes[value.index()].1.block
    }

    /// Whether a value is declared outside all functions.
    #[inline]
    pub fn is_module_scope(&self, value: Value) -> bool {
        self.block_of(value) == Some(Block::MODULE)
    }

    /// A block's first instruction.
    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        self.blocks[block.index()].first
    }

    /// A block's last instruction.
    #[inline]
    pub fn last(&self, block: Block) -> Option<Value> {
        self.blocks[block.index()].last
    }

    /// The next instruction in the same block.
    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        self.nodes[value.index()].1.next
    }

    /// The previous instruction in the same block.
    #[inline]
    pub fn previous(&self, value: Value) -> Option<Value> {
        self.nodes[value.index()].1.previous
    }

    /// A block's own instructions, in order.
    #[inline]
    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        std::iter::successors(self.first(block), |&value| self.next(value))
    }

    /// Whether a block ends with a terminator.
    #[inline]
    pub fn is_terminated(&self, block: Block) -> bool {
        self.last(block).is_some_and(|last| self[last].op.effect() == Effect::Terminates)
    }

    /// Whether a block only works out a condition and branches on it.
    pub fn is_one_branch(&self, block: Block) -> bool {
        let mut ops = self.instructions(block).map(|value| self[value].op);
        ops.find(|op| !matches!(op.effect(), Effect::Pure | Effect::Reads)) == Some(Op::If) && ops.next().is_none()
    }

    /// Makes `previous` and `next` neighbours, where nothing stands for an end of the block.
    #[inline]
    fn join(&mut self, block: Block, previous: Option<Value>, next: Option<Value>) {
        match previous {
            Some(previous) => self.nodes[previous.index()].1.next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.nodes[next.index()].1.previous = previous,
            None => self.blocks[block.index()].last = previous,
        }
    }

    /// Puts an instruction that is in no block into `block`, before `before` or else at the end.
    #[inline]
    pub fn insert(&mut self, block: Block, before: Option<Value>, value: Value) {
        let previous = before.map_or(self.last(block), |before| self.previous(before));
        self.nodes[value.index()].1.block = Some(block);
        self.join(block, previous, Some(value));
        self.join(block, Some(value), before);
    }

    /// Makes an instruction and inserts it, in far fewer steps than doing one after the other.
    #[inline(always)]
    pub(super) fn insert_new(&mut self, block: Block, before: Option<Value>, instruction: Instruction) -> Value {
        self.features.ops.insert(instruction.op);
        self.features.flags |= instruction.flags;
        let value = Value::new(self.nodes.len());
        let ends = &mut self.blocks[block.index()];
        let previous = match before {
            Some(before) => self.nodes[before.index()].1.previous.replace(value),
            None => ends.last.replace(value),
        };
        match previous {
            Some(previous) => self.nodes[previous.index()].1.next = Some(value),
            None => ends.first = Some(value),
        }
        self.nodes.push((instruction, Links { block: Some(block), previous, next: before }));
        value
    }

    /// Takes an instruction out of its block.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        if let Links { block: Some(block), previous, next } = std::mem::take(&mut self.nodes[value.index()].1) {
            self.join(block, previous, next);
        }
    }

    /// Moves `first` and the instructions after it into another block, before `before` or else at the end.
    pub fn move_tail(&mut self, mut first: Option<Value>, block: Block, before: Option<Value>) {
        while let Some(value) = first {
            first = self.next(value);
            self.remove(value);
            self.insert(block, before, value);
        }
    }

    /// Calls `visit` on each instruction of a block and of the blocks inside it, in program order.
    #[inline]
    pub fn walk(&self, block: Block, visit: &mut impl FnMut(Value)) {
        for value in self.instructions(block) {
            visit(value);
            if self[value].has_blocks() {
                self.children(value).for_each(|child| self.walk(child, visit));
            }
        }
    }

    /// Calls `visit` on each instruction of every function.
    pub fn walk_all(&self, mut visit: impl FnMut(Value)) {
        for function in &self.functions {
            self.walk(function.body, &mut visit);
        }
    }

    /// The functions that `roots` reach, each after all that it calls, or else a call that recurses.
    pub fn call_order(&self, roots: impl IntoIterator<Item = FunctionId>) -> Result<Functions, Value> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Unseen,
            Open,
            Done,
        }
        enum Step {
            Enter(FunctionId, Option<Value>),
            Leave(FunctionId),
        }
        if self.functions.len() == 1 && !self.uses(Op::Call) {
            return Ok(roots
                .into_iter()
                .next()
                .map_or_else(Functions::new, |only| Functions::from_buf_and_len([only; 4], 1)));
        }
        let mut order = Functions::with_capacity(self.functions.len());
        let mut states = SmallVec::<[State; 32]>::from_elem(State::Unseen, self.functions.len());
        // Call chains can be longer than the machine's stack allows.
        let mut steps: SmallVec<[Step; 16]> = roots.into_iter().map(|root| Step::Enter(root, None)).collect();
        steps.reverse();
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(function) => {
                    states[function.index()] = State::Done;
                    order.push(function);
                }
                Step::Enter(function, Some(call)) if states[function.index()] == State::Open => return Err(call),
                Step::Enter(function, _) if states[function.index()] == State::Unseen => {
                    states[function.index()] = State::Open;
                    steps.push(Step::Leave(function));
                    let first = steps.len();
                    if self.uses(Op::Call) {
                        self.walk(self[function].body, &mut |value| {
                            if let Immediate::Function(callee) = self[value].immediate {
                                steps.push(Step::Enter(callee, Some(value)));
                            }
                        });
                    }
                    steps[first..].reverse();
                }
                Step::Enter(..) => {}
            }
        }
        Ok(order)
    }

    /// The functions that the entry points of a verified module reach, each after all that it calls.
    pub fn reachable_functions(&self) -> Functions {
        self.call_order(self.entry_points.iter().map(|entry| entry.function)).unwrap_or_default()
    }
}

impl Index<FunctionId> for Module {
    type Output = Function;

    #[inline]
    fn index(&self, function: FunctionId) -> &Function {
        &self.functions[function.index()]
    }
}

impl IndexMut<FunctionId> for Module {
    #[inline]
    fn index_mut(&mut self, function: FunctionId) -> &mut Function {
        &mut self.functions[function.index()]
    }
}
