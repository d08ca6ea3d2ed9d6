//! Rewrites a shader through callbacks, in the manner of Mesa's `tgsi_transform`.

use super::parse::parse_instructions;
use super::{
    Declaration, Definition, File, Immediate, Instruction, Opcode, Property, Register, Shader, Structure, fault,
};
use crate::limits::Limit;
use crate::{Error, Result};

/// The hooks that [`transform`] calls. Each that gets something copies it by default.
///
/// ```
/// use shaderproof_translator::tgsi::{self, Emitter, File, Instruction, Register, SemanticName, Transform};
///
/// /// Clamps an output, by whichever way the program ends.
/// struct Clamp {
///     output: Register,
///     temporary: Register,
/// }
///
/// impl Transform for Clamp {
///     fn prolog(&mut self, out: &mut Emitter) {
///         self.temporary = out.temporary();
///     }
///
///     fn instruction(&mut self, out: &mut Emitter, mut instruction: Instruction) {
///         instruction.registers_mut().filter(|it| **it == self.output).for_each(|it| *it = self.temporary);
///         out.instruction(instruction);
///     }
///
///     fn epilog(&mut self, out: &mut Emitter) {
///         out.code(&format!("MOV_SAT {}, {}", self.output, self.temporary));
///     }
/// }
///
/// let shader = tgsi::parse("FRAG  DCL OUT[0], COLOR  DCL CONST[0]  MOV OUT[0], CONST[0]  IF CONST[0] RET ENDIF  END")?;
/// let output = shader.find(File::Output, SemanticName::Color).expect("it is declared");
/// let clamped = tgsi::transform(&shader, &mut Clamp { output, temporary: output })?;
/// assert_eq!(clamped.to_string().matches("MOV_SAT OUT[0], TEMP[0]").count(), 2);
/// # Ok::<(), shaderproof_translator::Error>(())
/// ```
pub trait Transform {
    /// Gets each property.
    fn property(&mut self, out: &mut Emitter, property: Property) {
        out.property(property);
    }

    /// Gets each declaration.
    fn declaration(&mut self, out: &mut Emitter, declaration: Declaration) {
        out.declaration(declaration);
    }

    /// Gets each immediate. The first that it emits takes that one's place in the instructions.
    fn immediate(&mut self, out: &mut Emitter, immediate: Immediate) {
        out.immediate(immediate);
    }

    /// Gets each instruction, `END` and those of subroutines included.
    fn instruction(&mut self, out: &mut Emitter, instruction: Instruction) {
        out.instruction(instruction);
    }

    /// Emits what runs before the first instruction. It is called after the hooks of all the definitions.
    fn prolog(&mut self, _out: &mut Emitter) {}

    /// Emits what runs before each `EMIT` of the input, where a geometry shader's outputs leave it.
    fn before_vertex(&mut self, _out: &mut Emitter) {}

    /// Emits what runs as the main program ends. It is called once, last.
    ///
    /// Its code goes before `END` and before each `RET` outside a subroutine, those that the other hooks emitted
    /// included. So it runs exactly once, unless the fragment is killed.
    fn epilog(&mut self, _out: &mut Emitter) {}
}

/// Where the hooks write. It grows as needed, and definitions may be emitted at any time.
///
/// Immediates and the labels of `CAL` keep the input's numbers while the hooks run, and new ones come after those. All
/// are renumbered at the end. A mistake is reported then too, so no method here fails.
pub struct Emitter<'s> {
    input: &'s Shader,
    definitions: Vec<Definition>,
    /// The output's number for each immediate, as instructions name them.
    immediates: Vec<Option<u16>>,
    emitted_immediates: usize,
    /// The input's immediate that the next one replaces.
    replaced: Option<usize>,
    /// Whether each of the input's immediates has its number in the output too.
    keeps_immediates: bool,
    /// The first free register of each file.
    free: [u32; File::ALL.len()],
    code: Vec<Emitted>,
    subroutines: Vec<Emitted>,
    /// The label of the input's `BGNSUB` that the next one replaces.
    replaced_subroutine: Option<u32>,
    next_label: u32,
    line: u32,
    error: Option<Error>,
}

impl<'s> Emitter<'s> {
    /// The shader that is being transformed.
    pub fn input(&self) -> &'s Shader {
        self.input
    }

    /// Emits a property.
    pub fn property(&mut self, property: Property) {
        self.definitions.push(Definition::Property(property));
    }

    /// Emits a declaration.
    pub fn declaration(&mut self, declaration: Declaration) {
        self.reserve(&declaration);
        self.definitions.push(Definition::Declaration(declaration));
    }

    fn reserve(&mut self, declaration: &Declaration) {
        if declaration.dimension.unwrap_or(0) == 0 {
            let free = &mut self.free[declaration.file as usize];
            *free = (*free).max(u32::from(declaration.last) + 1);
        }
    }

    fn index(&mut self, file: File, index: usize) -> u16 {
        u16::try_from(index).unwrap_or_else(|_| {
            self.error.get_or_insert_with(|| fault(self.line, format_args!("no {file} register is left")));
            u16::MAX
        })
    }

    /// Declares a register after all that the input or the hooks have declared in `file`. `describe` may give it a
    /// semantic or anything else. A constant goes into buffer 0.
    pub fn declare(&mut self, file: File, describe: impl FnOnce(&mut Declaration)) -> Register {
        let index = self.index(file, self.free[file as usize] as usize);
        let dimension = (file == File::Constant).then_some(0);
        let mut declaration = Declaration { dimension, ..Declaration::new(file, index) };
        describe(&mut declaration);
        self.declaration(declaration);
        Register { dimension: dimension.map(Into::into), ..Register::new(file, index) }
    }

    /// Declares a temporary that nothing else uses.
    pub fn temporary(&mut self) -> Register {
        self.declare(File::Temporary, |_| {})
    }

    /// Emits an immediate, such as `[0.5_f32; 4]`, and returns its register.
    pub fn immediate(&mut self, immediate: impl Into<Immediate>) -> Register {
        let named = self.replaced.take().unwrap_or_else(|| {
            self.immediates.push(None);
            self.immediates.len() - 1
        });
        self.immediates[named] = Some(self.index(File::Immediate, self.emitted_immediates));
        self.emitted_immediates += 1;
        self.definitions.push(Definition::Immediate(immediate.into()));
        Register::new(File::Immediate, self.index(File::Immediate, named))
    }

    /// Emits an instruction, or an opcode that has no operands.
    pub fn instruction(&mut self, instruction: impl Into<Instruction>) {
        let mut instruction = instruction.into();
        if instruction.line == 0 {
            instruction.line = self.line;
        }
        let label = if instruction.opcode == Opcode::BGNSUB { self.replaced_subroutine.take() } else { None };
        self.code.push(Emitted { instruction, label });
    }

    /// Emits the instructions of a text. Registers print as they are written there.
    pub fn code(&mut self, text: &str) {
        match parse_instructions(text) {
            Ok(instructions) => instructions.into_iter().for_each(|it| self.instruction(Instruction { line: 0, ..it })),
            Err(error) => _ = self.error.get_or_insert(fault(self.line, format_args!("in the code {text:?}: {error}"))),
        }
    }

    /// Adds a subroutine with what `body` emits, and returns the instruction that calls it.
    pub fn subroutine(&mut self, body: impl FnOnce(&mut Self)) -> Instruction {
        let label = Some(self.next_label);
        self.next_label += 1;
        let outer = std::mem::replace(&mut self.code, vec![Emitted { instruction: Opcode::BGNSUB.into(), label }]);
        body(self);
        self.instruction(Opcode::ENDSUB);
        self.subroutines.extend(std::mem::replace(&mut self.code, outer));
        Instruction { label, ..Opcode::CAL.into() }
    }

    /// The code, with `epilog` on each way out of the main program.
    fn join(&mut self, epilog: &[Emitted]) -> Result<Vec<Emitted>> {
        let mut joined = Vec::with_capacity(self.code.len() + epilog.len() + self.subroutines.len());
        let (mut is_in_subroutine, mut has_returned) = (false, false);
        for emitted in self.code.drain(..).chain(self.subroutines.drain(..)) {
            match emitted.instruction.opcode {
                Opcode::BGNSUB => is_in_subroutine = true,
                Opcode::ENDSUB => is_in_subroutine = false,
                _ if is_in_subroutine => {}
                opcode => {
                    if matches!(opcode, Opcode::RET | Opcode::END) && !has_returned {
                        Limit::Statements.check(joined.len() + epilog.len())?;
                        joined.extend_from_slice(epilog);
                    }
                    has_returned = opcode == Opcode::RET;
                }
            }
            joined.push(emitted);
        }
        Ok(joined)
    }

    fn finish(mut self, epilog: &[Emitted]) -> Result<Shader> {
        self.error.take().map_or(Ok(()), Err)?;
        // Checked alone, or a `BRK` in it would leave whichever loop holds a `RET`.
        let alone = epilog.iter().map(|it| it.instruction.clone()).filter(|it| it.opcode != Opcode::CAL);
        let alone: Vec<_> = alone.chain([Opcode::END.into()]).collect();
        Structure::of(&alone).map_err(|error| fault(0, format_args!("in the epilog: {error}")))?;

        let joined = self.join(epilog)?;
        let mut positions = vec![None; self.next_label as usize];
        for (label, position) in joined.iter().zip(0..).filter_map(|(it, position)| Some((it.label?, position))) {
            positions[label as usize] = Some(position);
        }
        let mut instructions: Vec<_> = joined.into_iter().map(|emitted| emitted.instruction).collect();
        for instruction in &mut instructions {
            let line = instruction.line;
            if let (Opcode::CAL, Some(label)) = (instruction.opcode, instruction.label) {
                let position = positions.get(label as usize).copied().flatten();
                let missing = || fault(line, format_args!("CAL of subroutine {label}, which was not emitted"));
                instruction.label = Some(position.ok_or_else(missing)?);
            }
            instruction.registers_mut().try_for_each(|register| self.renumber(register, line))?;
        }
        let mut shader = Shader { stage: self.input.stage, definitions: self.definitions, instructions };
        shader.structure()?.relabel(&mut shader.instructions);
        Ok(shader)
    }

    fn renumber(&self, register: &mut Register, line: u32) -> Result<()> {
        let number = |named: i32| {
            let number = usize::try_from(named).ok().and_then(|named| *self.immediates.get(named)?);
            number.ok_or_else(|| fault(line, format_args!("IMM[{named}] was not emitted")))
        };
        for index in register.dimension.iter_mut().chain([&mut register.index]) {
            if let Some(address) = index.indirect.as_mut().filter(|address| address.file == File::Immediate) {
                address.index = number(address.index.into())?;
            }
        }
        if register.file != File::Immediate {
            Ok(())
        } else if register.index.indirect.is_none() {
            register.index = number(register.index.offset)?.into();
            Ok(())
        } else if self.keeps_immediates {
            Ok(())
        } else {
            Err(fault(line, "immediates are indexed by an address here, so none may be removed or put between them"))
        }
    }
}

#[derive(Clone)]
struct Emitted {
    instruction: Instruction,
    /// The label by which a `CAL` names this `BGNSUB`.
    label: Option<u32>,
}

/// The shader that `hooks` make of `input`. Both are [checked](Shader::check).
pub fn transform(input: &Shader, hooks: &mut (impl Transform + ?Sized)) -> Result<Shader> {
    input.check()?;
    let mut out = Emitter {
        input,
        definitions: Vec::with_capacity(input.definitions.len()),
        immediates: vec![None; input.immediates().count()],
        emitted_immediates: 0,
        replaced: None,
        keeps_immediates: true,
        free: [0; File::ALL.len()],
        code: Vec::with_capacity(input.instructions.len()),
        subroutines: Vec::new(),
        replaced_subroutine: None,
        next_label: input.instructions.len() as u32,
        line: 0,
        error: None,
    };
    input.declarations().for_each(|declaration| out.reserve(declaration));
    let mut named = 0;
    for definition in &input.definitions {
        match definition {
            Definition::Property(property) => hooks.property(&mut out, *property),
            Definition::Declaration(declaration) => hooks.declaration(&mut out, declaration.clone()),
            Definition::Immediate(immediate) => {
                out.replaced = Some(named);
                hooks.immediate(&mut out, *immediate);
                out.keeps_immediates &= out.immediates[named].map(usize::from) == Some(named);
                (out.replaced, named) = (None, named + 1);
            }
        }
    }
    hooks.prolog(&mut out);
    for (instruction, position) in input.instructions.iter().zip(0..) {
        Limit::Statements.check(out.code.len())?;
        (out.line, out.replaced_subroutine) = (instruction.line, Some(position));
        if instruction.opcode == Opcode::EMIT {
            hooks.before_vertex(&mut out);
        }
        hooks.instruction(&mut out, instruction.clone());
    }
    (out.line, out.replaced_subroutine) = (0, None);
    let code = std::mem::take(&mut out.code);
    hooks.epilog(&mut out);
    let epilog = std::mem::replace(&mut out.code, code);
    out.finish(&epilog)
}
