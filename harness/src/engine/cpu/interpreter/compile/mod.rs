//! From the IR to steps. A value is a list of registers, so that taking apart and building composites takes no step.

mod control;
mod images;
mod layout;
mod operations;
mod pointers;
mod variables;

use std::collections::HashMap;

use shaderproof_translator::ir::{Flags, FloatControl, FunctionId, Mode, Module, Op, Table, Type, Value};
use shaderproof_translator::passes::specialize::Specialization;

use self::control::Callee;
use self::pointers::Pointer;
use super::code::{Action, Code, Label, Register, Registers, Step};
use crate::engine::cpu::undefined::{Origin, Site};
use crate::engine::cpu::{Interface, LANES, UndefinedKind};
use crate::engine::{EngineError, lacks};
use crate::script::Stage;

/// The most registers of all the batches of a workgroup, which then take about 280 MB.
const MAX_REGISTERS: usize = 1 << 19;

/// The most steps of a module. Storing a whole array takes one for each scalar.
const MAX_STEPS: usize = 1 << 21;

type Compiled<T = ()> = Result<T, EngineError>;

pub(super) fn compile(module: &mut Module, specialization: &[(u32, u64)]) -> Compiled<Code> {
    let specialization = Specialization::evaluate(module, specialization);
    let entry = module.entry_points.first().ok_or_else(|| EngineError::Pipeline("there is no entry point".into()))?;
    let is_missing = |control| matches!(control, FloatControl::DenormFlushToZero | FloatControl::RoundTowardZero);
    if let Some((control, _)) = entry.float_controls.iter().find(|entry| is_missing(entry.0)) {
        return Err(lacks(format!("the float control {control}")));
    }
    let stage = Stage::ALL[entry.stage as usize];
    if !matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        return Err(lacks(if stage == Stage::Geometry { "geometryShader" } else { "tessellationShader" }));
    }
    let has_quads = [Mode::DerivativeGroupQuads, Mode::DerivativeGroupLinear].iter().any(|it| entry.modes.contains(it));
    let mut compiler = Compiler {
        module,
        specialization,
        has_derivatives: stage == Stage::Fragment || has_quads,
        most_registers: MAX_REGISTERS,
        code: Code {
            stage,
            interface: Interface { modes: entry.modes.clone(), ..Interface::default() },
            steps: Vec::new(),
            start: 0,
            registers: 1,
            labels: 0,
            constants: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            bindings: Vec::new(),
            cells: 0,
            zeroed_cells: Vec::new(),
            instructions: vec![None],
            relaxed: vec![false],
            is_relaxed: module.features().flags.intersects(Flags::PRECISION),
        },
        instruction: 0,
        values: Table::with_length(module.value_count()),
        pointers: Table::default(),
        constants: HashMap::from([(0, Register::ZERO)]),
        known: HashMap::from([(0, 0)]),
        callees: Table::default(),
        function: entry.function,
        exits: Vec::new(),
        globals: Vec::new(),
        written: Vec::new(),
    };
    if let Some(size) = entry.workgroup_size {
        let size = size.map(|axis| compiler.index(axis).unwrap_or(1));
        let batches = size.iter().fold(1_usize, |count, &axis| count.saturating_mul(axis as usize)).div_ceil(LANES);
        (compiler.code.interface.workgroup_size, compiler.most_registers) =
            (size, MAX_REGISTERS / batches.clamp(1, 16));
    }
    module.reachable_functions().into_iter().try_for_each(|function| compiler.function(function))?;
    compiler.entry_point(entry)?;
    Ok(compiler.code)
}

struct Compiler<'a> {
    module: &'a Module,
    specialization: Specialization,
    has_derivatives: bool,
    most_registers: usize,
    code: Code,
    /// The number of the instruction that steps now come from.
    instruction: u32,
    values: Table<Value, Registers>,
    pointers: Table<Value, Option<Pointer>>,
    /// The register of each constant's bits, and the reverse.
    constants: HashMap<u64, Register>,
    known: HashMap<u32, u64>,
    callees: Table<FunctionId, Option<Callee>>,
    function: FunctionId,
    /// The loops and switches that are open, each with the labels that a break and a continue go to.
    exits: Vec<(Value, [Label; 2])>,
    /// The module-scope variables that live in registers, with the first of each.
    globals: Vec<(Value, Register)>,
    /// The registers of outputs that some step may write.
    written: Vec<std::ops::Range<u64>>,
}

impl Compiler<'_> {
    /// Says where the next steps come from.
    fn enter(&mut self, value: Value) {
        self.instruction = self.code.instructions.len() as u32;
        self.code.instructions.push(Some(value));
        self.code.relaxed.push(self.module[value].flags.intersects(Flags::PRECISION));
    }

    fn push(&mut self, action: Action) {
        self.code.steps.push(Step { action, instruction: self.instruction });
    }

    /// The first of `count` new registers. [`Self::check_size`] keeps their number in range.
    fn allocate(&mut self, count: usize) -> Register {
        self.code.registers += count;
        Register((self.code.registers - count) as u32)
    }

    /// The scalars of a type, if there is room for that many more registers, and for more steps.
    fn check_size(&self, ty: Type) -> Compiled<usize> {
        let count = self.count(ty);
        if self.code.steps.len() > MAX_STEPS {
            return Err(lacks(format!("room for a shader of more than {MAX_STEPS} steps")));
        }
        match count.saturating_add(self.code.registers) <= self.most_registers {
            true => Ok(count),
            false => Err(lacks(format!("room for more than {} scalars in an invocation", self.most_registers))),
        }
    }

    fn constant(&mut self, bits: u64) -> Register {
        self.constants.get(&bits).copied().unwrap_or_else(|| {
            let register = self.allocate(1);
            self.code.constants.push((register, Ok(bits)));
            self.constants.insert(bits, register);
            self.known.insert(register.0, bits);
            register
        })
    }

    /// A register that is always undefined, by the fault of this instruction.
    fn undefined(&mut self, kind: UndefinedKind) -> Register {
        let (register, site) = (self.allocate(1), Site { stage: self.code.stage, instruction: self.instruction });
        self.code.constants.push((register, Err(Origin::new(kind, site))));
        register
    }

    /// An integer constant, after specialization.
    fn index(&self, value: Value) -> Option<u32> {
        self.module.as_index(self.specialization.value(self.module, value)?)
    }

    /// The registers of an operand.
    fn value(&mut self, value: Value) -> Compiled<Registers> {
        let module = self.module;
        if !module.is_module_scope(value) {
            return Ok(self.values[value].clone());
        }
        let unknown = || lacks(format!("{} in a specialization constant", module[value].op));
        let value = self.specialization.value(module, value).ok_or_else(unknown)?;
        let count = self.check_size(module.type_of(value))?;
        Ok(match module[value].op {
            Op::Undefined => Registers::from_elem(self.undefined(UndefinedKind::Uninitialised), count),
            Op::ConstantComposite => self.joined(module.operands(value))?,
            _ => Registers::from_elem(self.constant(module.as_bits(value).unwrap_or(0)), count),
        })
    }

    /// The registers of several operands, one after another.
    fn joined(&mut self, values: &[Value]) -> Compiled<Registers> {
        let mut registers = Registers::new();
        for &value in values {
            registers.extend(self.value(value)?);
        }
        Ok(registers)
    }

    /// The first `N` registers of some operands, with zeros after them.
    fn padded<const N: usize>(&mut self, values: &[Value]) -> Compiled<[Register; N]> {
        let registers = self.joined(values)?;
        Ok(std::array::from_fn(|index| registers.get(index).copied().unwrap_or_default()))
    }

    fn scalar(&mut self, value: Value) -> Compiled<Register> {
        self.padded(&[value]).map(|[register]| register)
    }
}

/// `count` registers in a row.
fn run(first: Register, count: usize) -> Registers {
    (0..count).map(|index| first.plus(index)).collect()
}
