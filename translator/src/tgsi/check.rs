//! What every shader must satisfy, whether it was read, built or transformed.

use smallvec::SmallVec;

use super::opcode::Trailer;
use super::{Declaration, File, Index, Instruction, MemoryType, Opcode, Register, Shader, Structure, fault};
use crate::Result;
use crate::limits::Limit;

/// A file, a buffer and an index, which sort in that order.
fn key(file: File, buffer: u16, index: u16) -> u64 {
    (file as u64) << 32 | u64::from(buffer) << 16 | u64::from(index)
}

/// The registers that a shader declares.
struct Declared {
    /// The first and last key of each run, in order.
    runs: SmallVec<[(u64, u64); 16]>,
    /// The [`key`] of each array's file and number, in order.
    arrays: SmallVec<[u64; 4]>,
    /// How many registers each file has without a gap from the first, which answers most questions.
    leading: [u32; File::ALL.len()],
}

impl Declared {
    fn of(shader: &Shader) -> Result<Self> {
        let first_key = |it: &Declaration| key(it.file, it.dimension.unwrap_or(0), it.first);
        let mut sorted: SmallVec<[_; 16]> = shader.declarations().map(|it| (first_key(it), it)).collect();
        sorted.sort_by_key(|&(key, _)| key);
        let mut declared = Self { runs: SmallVec::new(), arrays: SmallVec::new(), leading: [0; File::ALL.len()] };
        let mut previous: Option<&Declaration> = None;
        for (first, declaration) in sorted {
            let &Declaration { file, line, .. } = declaration;
            if declaration.first > declaration.last {
                return Err(fault(line, "the range ends before it starts"));
            } else if matches!(file, File::Null | File::Immediate | File::ConstantBuffer) {
                return Err(fault(line, format_args!("{file} registers are not declared with DCL")));
            } else if declaration.dimension.is_some() && !matches!(file, File::Constant | File::Atomic) {
                return Err(fault(line, format_args!("these {file} registers have one index, not two")));
            }
            let last = first + u64::from(declaration.last - declaration.first);
            // Mesa declares a register again for each varying that is packed into it.
            let is_packed = declaration.semantic.is_some()
                && previous.is_some_and(|it| it.semantic_of(declaration.first) == declaration.semantic);
            match declared.runs.last_mut() {
                Some(run) if first <= run.1 && !is_packed => {
                    let line = line.max(previous.map_or(0, |other| other.line));
                    return Err(fault(line, format_args!("{file}[{}] is declared twice", declaration.first)));
                }
                Some(run) if first <= run.1 + 1 => run.1 = run.1.max(last),
                _ => declared.runs.push((first, last)),
            }
            if let Some(&(start, end)) = declared.runs.last().filter(|run| run.0 == key(file, 0, 0)) {
                declared.leading[file as usize] = (end - start + 1) as u32;
            }
            declared.arrays.extend((declaration.array != 0).then(|| key(file, 0, declaration.array)));
            previous = Some(declaration);
        }
        declared.arrays.sort_unstable();
        declared.leading[File::Immediate as usize] = shader.immediates().count() as u32;
        declared.leading[File::Null as usize] = u32::MAX;
        // Mesa 22 declares `MEMORY[1]` as shared, and uses `MEMORY[0]`.
        if shader.declarations().any(|it| it.memory == Some(MemoryType::Shared)) {
            declared.leading[File::Memory as usize] = declared.leading[File::Memory as usize].max(1);
        }
        Ok(declared)
    }

    /// Whether any register that the indices can reach is declared. An absent index reaches all.
    fn has(&self, file: File, buffer: Option<Index>, index: Option<Index>) -> bool {
        let reach = |index: Option<Index>| match index {
            Some(Index { offset, indirect: None }) => u16::try_from(offset).ok().map(|index| (index, index)),
            _ => Some((0, u16::MAX)),
        };
        let (Some(buffers), Some(indices)) = (reach(buffer), reach(index)) else { return false };
        let (first, last) = (key(file, buffers.0, indices.0), key(file, buffers.1, indices.1));
        (buffers.0 == 0 && u32::from(indices.0) < self.leading[file as usize])
            || self.runs.get(self.runs.partition_point(|run| run.1 < first)).is_some_and(|run| run.0 <= last)
    }

    #[inline]
    fn check(&self, register: &Register, line: u32) -> Result<()> {
        let Register { file, dimension, index } = *register;
        let is_plain = dimension.is_none() && index.indirect.is_none();
        if is_plain && index.offset.cast_unsigned() < self.leading[file as usize] {
            Ok(())
        } else {
            self.search(register, line)
        }
    }

    fn search(&self, register: &Register, line: u32) -> Result<()> {
        let Register { file, dimension, index } = *register;
        let is_declared = match file {
            _ if register.is_before_first() => true,
            File::Constant | File::Atomic => self.has(file, dimension.or(Some(0.into())), Some(index)),
            File::Input | File::Output => self.has(file, Some(0.into()), Some(index)),
            _ if dimension.is_some() => {
                return Err(fault(line, format_args!("{file} registers have one index, not two")));
            }
            File::ConstantBuffer => self.has(File::Constant, Some(index), None),
            _ => self.has(file, Some(0.into()), Some(index)),
        };
        if !is_declared {
            return Err(fault(line, format_args!("{register} is not declared")));
        }
        for address in register.addresses() {
            self.check(&Register::new(address.file, address.index), line)?;
        }
        match index.indirect.map(|address| address.array) {
            Some(array @ 1..)
                if matches!(file, File::Temporary | File::Input | File::Output)
                    && self.arrays.binary_search(&key(file, 0, array)).is_err() =>
            {
                Err(fault(line, format_args!("no {file} declaration is ARRAY({array})")))
            }
            _ => Ok(()),
        }
    }
}

impl Shader {
    /// Checks that control flow is balanced, that every register is declared, and that each instruction has its
    /// operands and belongs in the stage.
    pub fn check(&self) -> Result<()> {
        self.structure().map(drop)
    }

    /// The nesting of a shader that passes the checks.
    pub(crate) fn structure(&self) -> Result<Structure> {
        Limit::Statements.check(self.instructions.len() + self.definitions.len())?;
        let declared = Declared::of(self)?;
        for instruction in &self.instructions {
            self.check_operands(instruction)?;
            let mut verdict = Ok(());
            instruction.each_register(|register| {
                if verdict.is_ok() {
                    verdict = declared.check(register, instruction.line);
                }
            });
            verdict?;
        }
        Structure::of(&self.instructions)
    }

    #[inline]
    fn check_operands(&self, instruction: &Instruction) -> Result<()> {
        let &Instruction { opcode, line, .. } = instruction;
        if instruction.destinations.len() != opcode.destinations() || !opcode.takes(instruction.sources.len()) {
            let (destinations, sources) = (opcode.destinations(), opcode.sources());
            return Err(fault(line, format_args!("{opcode} writes {destinations} registers and reads {sources}")));
        } else if !opcode.is_allowed_in(self.stage) {
            return Err(fault(line, format_args!("{opcode} is not allowed in the {} stage", self.stage)));
        } else if opcode.trailer() == Trailer::Texture && instruction.target.is_none() {
            return Err(fault(line, format_args!("{opcode} needs a texture target")));
        }
        for destination in &instruction.destinations {
            let is_writable = match destination.register.file {
                File::Temporary => true,
                File::Output | File::Address | File::Null => opcode != Opcode::STORE,
                File::Buffer | File::Image | File::Memory => opcode == Opcode::STORE,
                _ => false,
            };
            if !is_writable || destination.mask.is_empty() {
                return Err(fault(line, format_args!("{opcode} cannot write to {destination}")));
            }
        }
        Ok(())
    }
}
