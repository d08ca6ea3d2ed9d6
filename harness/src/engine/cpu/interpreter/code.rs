//! What a module is compiled to: steps on registers, with control flow as sets of lanes that wait at labels.

use std::ops::Range;

use shaderproof_translator::ir::{Op, Scalar, Semantics, Type, Value};
use smallvec::SmallVec;

use super::kernels::Operation;
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{Collective, Interface};
use crate::script::Stage;

/// A [`Row`](crate::engine::cpu::Row) of a batch. A step's results come after its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Register(pub u32);

impl Register {
    /// The constant 0.
    pub const ZERO: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }
}

/// The scalars of a value, in the order of their parts.
pub(super) type Registers = SmallVec<[Register; 4]>;

/// A place where lanes wait for the others to catch up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label(pub usize);

/// How far one descriptor's address is from the next's. The bits below count bytes in a buffer.
pub(super) const DESCRIPTOR: u64 = 1 << 32;

#[derive(Debug)]
pub(super) struct Code {
    pub stage: Stage,
    pub interface: Interface,
    pub steps: Vec<Step>,
    /// The first step.
    pub start: usize,
    pub registers: usize,
    pub labels: usize,
    /// The registers that start with something other than 0, and keep it.
    pub constants: Vec<(Register, Result<u64, Origin>)>,
    /// The register of each of the interface's inputs and outputs, with the instruction that declares it.
    pub inputs: Vec<(Register, u32)>,
    pub outputs: Vec<(Register, u32)>,
    pub bindings: Vec<Binding>,
    /// The cells of workgroup memory, and those that start as zero.
    pub cells: usize,
    pub zeroed_cells: Vec<Range<usize>>,
    /// What each number of an instruction stands for.
    pub instructions: Vec<Option<Value>>,
    /// Whether each may be computed in `mediump`, and whether anything in the module has that precision.
    pub relaxed: Vec<bool>,
    pub is_relaxed: bool,
}

/// A resource variable that the shader uses.
#[derive(Debug)]
pub(super) struct Binding {
    pub name: String,
    /// Its set and binding, or nothing for push constants.
    pub place: Option<(u32, u32)>,
    pub kind: BindingKind,
    pub is_storage_buffer: bool,
    /// The fewest descriptors that will do.
    pub least: usize,
    /// These get the address of the first descriptor, and how many are bound.
    pub address: Register,
    pub count: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BindingKind {
    Buffer,
    Image,
    Sampler,
    SampledImage,
}

#[derive(Debug)]
pub(super) struct Step {
    pub action: Action,
    /// An index into [`Code::instructions`].
    pub instruction: u32,
}

#[derive(Debug)]
pub(super) enum Action {
    /// One component from one of each operand.
    Compute {
        operation: Operation,
        result: Register,
        operands: [Register; 4],
    },
    /// A condition, and the values for true and for false.
    Select {
        result: Register,
        operands: [Register; 3],
    },
    /// An operation that mixes components.
    Whole {
        op: Op,
        ty: Type,
        result: Register,
        operands: Box<[(Type, Registers)]>,
    },
    /// `base + index * stride`, if the index is below `length`.
    Index {
        result: Register,
        base: Register,
        index: (Register, Scalar),
        stride: u64,
        length: Register,
    },
    /// Sets every lane, active or not.
    Copy {
        to: Register,
        from: Register,
    },
    /// Reads a variable at a known place.
    Read {
        result: Register,
        variable: Register,
    },
    /// Writes a variable at a known place. A local one matters only to the lanes that called its function.
    Assign {
        variable: Register,
        value: Register,
        is_local: bool,
    },
    /// Makes variables uninitialised.
    Forget {
        first: Register,
        count: usize,
    },
    Load {
        place: Box<Place>,
        result: Register,
    },
    Store {
        place: Box<Place>,
        values: Box<[Register]>,
    },
    Atomic(Box<Atomic>),
    /// The elements between an address and the end of its buffer.
    ArrayLength {
        result: Register,
        address: Register,
        stride: u64,
    },
    Collective(Box<CollectiveStep>),
    Image(Box<ImageStep>),
    /// `argument` is the sample or the offset.
    Interpolate {
        op: Op,
        result: Register,
        address: Register,
        argument: [Register; 2],
    },
    Clock {
        result: Register,
    },
    IsHelper {
        result: Register,
    },
    Demote,
    /// Orders memory, and makes a subgroup wait if it is a barrier for that.
    Fence {
        semantics: Semantics,
        is_subgroup_barrier: bool,
    },
    WorkgroupBarrier,
    /// When no lane is left active, execution goes on at step `idle`.
    Control {
        control: Control,
        idle: usize,
    },
}

#[derive(Debug)]
pub(super) enum Control {
    /// The lanes whose condition is `when` go to wait at the label.
    Branch {
        condition: Register,
        when: bool,
        to: Label,
    },
    /// The lanes whose selector is listed go to wait at its label.
    Switch {
        selector: Register,
        cases: Box<[(u64, Label)]>,
    },
    /// All active lanes go to wait at the label.
    Jump(Label),
    /// The lanes that wait here become active too.
    Join(Label),
    /// Goes back to the first step of a loop, and counts the iteration in the loop's label.
    Repeat {
        start: usize,
        counter: Label,
    },
    /// Ends the count of a loop that every lane has left.
    Leave {
        counter: Label,
    },
    Call(usize),
    Return,
    Discard,
    Unreachable,
}

/// What an address counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    /// The registers of an invocation's own variables.
    Registers,
    /// Cells of workgroup memory that each hold a scalar.
    SharedScalars,
    /// Cells of workgroup memory that each hold a byte, for blocks that alias one another.
    SharedBytes,
    /// [Descriptors](DESCRIPTOR), and the bytes in them.
    Descriptors,
}

/// The scalars of something in memory.
#[derive(Debug)]
pub(super) struct Place {
    pub region: Region,
    pub address: Register,
    /// How far each is from the address.
    pub scalars: SmallVec<[(u64, Scalar); 4]>,
}

#[derive(Debug)]
pub(super) struct Atomic {
    pub op: Op,
    pub scalar: Scalar,
    pub target: AtomicTarget,
    pub semantics: Semantics,
    pub result: Register,
    /// The value and the comparand.
    pub operands: [Register; 2],
}

#[derive(Debug)]
pub(super) enum AtomicTarget {
    Memory(Region, Register),
    /// The image, three coordinates and the sample.
    Texel([Register; 5]),
}

#[derive(Debug)]
pub(super) struct CollectiveStep {
    pub operation: Collective,
    pub value: Registers,
    pub argument: Register,
    pub result: Register,
    pub count: usize,
}

/// An operation on an image. An operand that it lacks is [`Register::ZERO`], unless that would mean something.
#[derive(Debug, Default)]
pub(super) struct ImageOperands {
    pub image: Register,
    pub sampler: Register,
    pub coordinate: [Register; 4],
    pub texel: [Register; 4],
    pub reference: Option<Register>,
    pub component: Register,
    pub bias: Register,
    pub lod: Register,
    pub gradients: Option<[[Register; 3]; 2]>,
    pub offset: [Register; 3],
    pub offsets: Option<[[Register; 2]; 4]>,
    pub sample: Register,
    pub minimum_lod: Option<Register>,
}

#[derive(Debug)]
pub(super) struct ImageStep {
    pub op: Op,
    pub operands: ImageOperands,
    /// Each operand but the gradients, which do not always matter.
    pub needed: Vec<Register>,
    /// The components of the result, or of the texel that is written.
    pub scalar: Scalar,
    pub result: Register,
    pub count: usize,
}
