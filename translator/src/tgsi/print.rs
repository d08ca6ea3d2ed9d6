//! Prints TGSI as Mesa dumps it, except that no float loses a bit.

use std::fmt::{Display, Formatter, LowerExp, Result, Write};
use std::str::FromStr;

use super::keywords::STAGES;
use super::{
    Channel, Declaration, Definition, Destination, Immediate, ImmediateType, Index, Instruction, Mask, Opcode,
    Property, Register, SampleLocation, Semantic, SemanticName, Shader, Source,
};
use crate::ir::Stage;

/// Deeper code is indented no further, which keeps the text's size linear.
const DEEPEST: usize = 64;

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "{}", STAGES[self.stage as usize])?;
        let mut immediates = 0..;
        for definition in &self.definitions {
            match definition {
                Definition::Property(property) => write!(f, "{property}")?,
                Definition::Declaration(declaration) => declaration.print(self.stage, f)?,
                Definition::Immediate(immediate) => write!(f, "IMM[{}] {immediate}", immediates.next().unwrap_or(0))?,
            }
            f.write_char('\n')?;
        }
        let mut depth = 0_usize;
        for (number, instruction) in self.instructions.iter().enumerate() {
            use Opcode::{BGNLOOP, BGNSUB, ELSE, ENDIF, ENDLOOP, ENDSUB, IF, UIF};
            depth = depth.saturating_sub(matches!(instruction.opcode, ELSE | ENDIF | ENDLOOP | ENDSUB).into());
            writeln!(f, "{number:3}: {:1$}{instruction}", "", depth.min(DEEPEST) * 2)?;
            depth += usize::from(matches!(instruction.opcode, IF | UIF | ELSE | BGNLOOP | BGNSUB));
        }
        Ok(())
    }
}

impl Display for Property {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.name.words().get(self.value as usize) {
            Some(word) => write!(f, "PROPERTY {} {word}", self.name),
            None => write!(f, "PROPERTY {} {}", self.name, self.value),
        }
    }
}

fn attributes(f: &mut Formatter<'_>, attributes: impl IntoIterator<Item = impl Display>) -> Result {
    attributes.into_iter().try_for_each(|attribute| write!(f, ", {attribute}"))
}

impl Declaration {
    fn print(&self, stage: Stage, f: &mut Formatter<'_>) -> Result {
        write!(f, "DCL {}{}", self.file, if self.is_per_vertex(stage) { "[]" } else { "" })?;
        self.dimension.iter().try_for_each(|buffer| write!(f, "[{buffer}]"))?;
        match (self.first, self.last) {
            (first, last) if first == last => write!(f, "[{first}]{}", self.mask)?,
            (first, last) => write!(f, "[{first}..{last}]{}", self.mask)?,
        }
        if self.array != 0 {
            write!(f, ", ARRAY({})", self.array)?;
        }
        attributes(f, self.is_local.then_some("LOCAL"))?;
        attributes(f, self.semantic)?;
        if let [x, y, z, w] = self.streams
            && self.streams != [0; 4]
        {
            write!(f, ", STREAM({x}, {y}, {z}, {w})")?;
        }
        attributes(f, self.target)?;
        attributes(f, self.format.as_ref().map(|format| &format.0))?;
        let flags = [(self.is_writable, "WR"), (self.is_raw, "RAW"), (self.is_atomic, "ATOMIC")];
        attributes(f, flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)))?;
        attributes(f, self.memory)?;
        if let Some(types) = self.return_types {
            attributes(f, &types[..if types == [types[0]; 4] { 1 } else { 4 }])?;
        }
        attributes(f, self.interpolation)?;
        attributes(f, Some(self.location).filter(|&location| location != SampleLocation::Center))?;
        attributes(f, self.is_invariant.then_some("INVARIANT"))
    }
}

impl Display for Semantic {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match (self.name, self.index) {
            (name @ (SemanticName::Generic | SemanticName::TextureCoordinate), index) | (name, index @ 1..) => {
                write!(f, "{name}[{index}]")
            }
            (name, _) => write!(f, "{name}"),
        }
    }
}

/// Mesa's fixed number of decimals where that is exact, and else the shortest form that is.
fn float<F: Display + LowerExp + FromStr + PartialEq + Into<f64> + Copy>(number: F, decimals: usize) -> String {
    let (fixed, wide) = (format!("{number:.decimals$}"), number.into());
    if wide.is_nan() {
        if wide.is_sign_negative() { "-nan" } else { "nan" }.to_owned()
    } else if fixed.parse().is_ok_and(|again: F| again == number) {
        fixed
    } else if wide.abs() < 1e-5 {
        format!("{number:e}")
    } else {
        number.to_string()
    }
}

impl Display for Immediate {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} {{", self.ty)?;
        let step = if self.ty < ImmediateType::F64 { 1 } else { 2 };
        for index in (0..usize::from(self.length.clamp(1, 4))).step_by(step) {
            let (low, high) = (self.bits[index], self.bits[index | 1]);
            let wide = u64::from(high) << 32 | u64::from(low);
            let (single, double) = (f32::from_bits(low), f64::from_bits(wide));
            f.write_str(if index == 0 { "" } else { ", " })?;
            let is_hexadecimal = self.hexadecimal.bits() >> index & 1 != 0;
            // Only the plainest NaN has a name.
            match self.ty {
                ImmediateType::F32 if is_hexadecimal || (single.is_nan() && low << 1 != 0xff80_0000) => {
                    write!(f, "{low:#010x}")?;
                }
                ImmediateType::F64 if is_hexadecimal || (double.is_nan() && wide << 1 != 0xfff << 52) => {
                    write!(f, "{low:#010x}, {high:#010x}")?;
                }
                ImmediateType::F32 => write!(f, "{:>10}", float(single, 4))?,
                ImmediateType::F64 => write!(f, "{:>10}", float(double, 8))?,
                ImmediateType::U32 => write!(f, "{low}")?,
                ImmediateType::I32 => write!(f, "{}", low.cast_signed())?,
                ImmediateType::U64 => write!(f, "{wide}")?,
                ImmediateType::I64 => write!(f, "{}", wide.cast_signed())?,
            }
        }
        f.write_char('}')
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.opcode.name())?;
        f.write_str(if self.saturate { "_SAT" } else { "" })?;
        f.write_str(if self.precise { "_PRECISE" } else { "" })?;
        let destinations = self.destinations.iter().map(|it| it as &dyn Display);
        for (index, operand) in destinations.chain(self.sources.iter().map(|it| it as &dyn Display)).enumerate() {
            write!(f, "{} {operand}", if index == 0 { "" } else { "," })?;
        }
        attributes(f, &self.qualifiers)?;
        attributes(f, self.target)?;
        attributes(f, self.format.as_ref().map(|format| &format.0))?;
        for offset in &self.offsets {
            write!(f, ", {}", offset.register)?;
            channels(f, offset.swizzle)?;
        }
        self.label.iter().try_for_each(|label| write!(f, " :{label}"))
    }
}

fn channels(f: &mut Formatter<'_>, channels: impl IntoIterator<Item = Channel>) -> Result {
    f.write_char('.')?;
    channels.into_iter().try_for_each(|channel| f.write_char(['x', 'y', 'z', 'w'][channel as usize]))
}

/// With its dot, and nothing if it is full.
impl Display for Mask {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.is_all() {
            Ok(())
        } else {
            channels(f, self.positions().iter().map(|&it| Channel::ALL[usize::from(it)]))
        }
    }
}

/// With its brackets.
impl Display for Index {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Some(address) = self.indirect else { return write!(f, "[{}]", self.offset) };
        write!(f, "[{}[{}]", address.file, address.index)?;
        channels(f, [address.channel])?;
        if self.offset != 0 {
            write!(f, "{:+}", self.offset)?;
        }
        if address.array == 0 { f.write_char(']') } else { write!(f, "]({})", address.array) }
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.file.name())?;
        self.dimension.iter().chain([&self.index]).try_for_each(|index| index.fmt(f))
    }
}

impl Display for Destination {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}{}", self.register, self.mask)
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let bar = if self.absolute { "|" } else { "" };
        write!(f, "{}{bar}{}", if self.negate { "-" } else { "" }, self.register)?;
        if self.swizzle != Channel::ALL {
            channels(f, self.swizzle)?;
        }
        f.write_str(bar)
    }
}
