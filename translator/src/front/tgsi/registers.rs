//! Reads and writes operands, wherever their registers live.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lanes::{Lane, Lanes, Operand, ZEROS, looks_like_float};
use super::storage::{Shape, StorageId};
use super::{Reader, numbered};
use crate::Result;
use crate::ir::{Case, Decorations, Module, Name, Op, Scalar, Space, Stage, Type, Value};
use crate::tgsi::{Channel, Destination, File, Index, Mask, Opcode, Register, Source};

/// The files whose registers are followed here, with the names of their variables.
const FILES: [(File, &str); 3] = [(File::Temporary, "temp"), (File::Address, "address"), (File::Output, "output")];

/// Where a register lives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Lanes,
    Variable(StorageId),
    /// An array, and the register that is its first element.
    Array(StorageId, u16),
}

#[derive(Default)]
pub(super) struct Registers {
    /// Where each of [`FILES`] starts in `homes`, and where the last ends.
    starts: [usize; 4],
    homes: Vec<Home>,
    /// Four for each register.
    pub lanes: Vec<Lane>,
    /// The array that an indirect access reaches, by its file and number.
    arrays: FxHashMap<(File, u16), Home>,
    immediates: SmallVec<[[u32; 4]; 8]>,
    /// The variable with all the immediates, once they are indexed.
    immediate_table: Option<Value>,
}

impl Registers {
    #[inline]
    fn position(&self, file: File, index: i32) -> Option<usize> {
        let which = FILES.iter().position(|&(own, _)| own == file)?;
        Some(self.starts[which] + usize::try_from(index).ok()?).filter(|&position| position < self.starts[which + 1])
    }

    /// Where a register's lanes are, if it is followed lane by lane.
    pub fn first_slot(&self, register: &Register) -> Option<usize> {
        let position = self.position(register.file, register.index.offset)?;
        (register.index.indirect.is_none() && self.homes[position] == Home::Lanes).then_some(position * 4)
    }

    pub fn name(&self, module: &mut Module, position: usize) -> Option<Name> {
        let which = self.starts[..3].iter().rposition(|&start| start <= position)?;
        numbered(module, FILES[which].1, (position - self.starts[which]) as u32)
    }
}

impl Reader<'_> {
    /// Finds the registers that need variables: those that an address reaches, and those that a subroutine names.
    pub(super) fn declare_registers(&mut self) -> Result<()> {
        let (shader, mut counts) = (self.shader, [0; 3]);
        for declaration in shader.declarations() {
            if let Some(which) = FILES.iter().position(|&(file, _)| file == declaration.file) {
                counts[which] = counts[which].max(usize::from(declaration.last) + 1);
            }
        }
        // Its invocations share their outputs, so those are accessed in place.
        if self.stage == Stage::TessellationControl {
            counts[2] = 0;
        }
        let registers = &mut self.registers;
        registers.starts = [0, counts[0], counts[0] + counts[1], counts.iter().sum()];
        registers.homes = vec![Home::Lanes; registers.starts[3]];
        registers.lanes = vec![Lane::Bits(0); registers.starts[3] * 4];
        registers.immediates = shader.immediates().map(|immediate| immediate.bits).collect();

        let (mut indexed, mut shared) = (FxHashSet::default(), Vec::new());
        let (mut is_in_subroutine, mut emits_in_subroutine) = (false, false);
        for instruction in &shader.instructions {
            match instruction.opcode {
                Opcode::BGNSUB | Opcode::ENDSUB => is_in_subroutine = instruction.opcode == Opcode::BGNSUB,
                Opcode::EMIT => emits_in_subroutine |= is_in_subroutine,
                _ => {}
            }
            instruction.destinations.iter().for_each(|destination| self.interface.note_write(destination));
            instruction.each_register(|register| {
                if register.index.indirect.is_some() || register.file == File::ConstantBuffer {
                    self.resources.note_indexed(register);
                    indexed.extend(register.index.indirect.map(|address| (register.file, address.array)));
                }
                if is_in_subroutine {
                    let addresses = register.addresses().map(|address| (address.file, address.index.into()));
                    let named = addresses.chain([(register.file, register.index.offset)]);
                    shared.extend(named.filter_map(|(file, index)| registers.position(file, index)));
                }
            });
        }
        if emits_in_subroutine {
            shared.extend(registers.starts[2]..registers.starts[3]);
        }
        let is_private = shader.instructions.iter().any(|instruction| instruction.opcode == Opcode::CAL);
        for (&(file, _), count) in FILES.iter().zip(counts).filter(|&(_, count)| count != 0 && !indexed.is_empty()) {
            let whole = indexed.contains(&(file, 0)).then(|| self.add_array(file, 0, (count - 1) as u16, is_private));
            self.registers.arrays.extend(whole.map(|home| ((file, 0), home)));
            for declaration in shader.declarations().filter(|it| it.file == file && it.array != 0) {
                if indexed.contains(&(file, declaration.array)) {
                    let home = whole.unwrap_or_else(|| match self.registers.position(file, declaration.first.into()) {
                        // Packed outputs declare one array once for each set of channels.
                        Some(first) if self.registers.homes[first] != Home::Lanes => self.registers.homes[first],
                        _ => self.add_array(file, declaration.first, declaration.last, is_private),
                    });
                    if self.registers.arrays.insert((file, declaration.array), home).is_some_and(|other| other != home)
                    {
                        let message = format_args!("a second declaration of ARRAY({})", declaration.array);
                        return Err(crate::tgsi::fault(declaration.line, message));
                    }
                }
            }
        }
        for position in shared.into_iter().filter(|_| is_private) {
            if self.registers.homes[position] == Home::Lanes {
                self.registers.homes[position] = Home::Variable(self.add_registers(position, Shape::Register, true));
            }
        }
        Ok(())
    }

    fn add_registers(&mut self, position: usize, shape: Shape, is_private: bool) -> StorageId {
        let variable = match is_private {
            true => self.b.add_global(Type::U32, Space::Private, Decorations::default()),
            false => self.b.local(Type::U32),
        };
        self.b[variable].name = self.registers.name(&mut self.b, position);
        self.add_storage(variable, shape)
    }

    fn add_array(&mut self, file: File, first: u16, last: u16, is_private: bool) -> Home {
        let (start, length) = (self.registers.position(file, first.into()).unwrap_or(0), u32::from(last - first) + 1);
        let home = Home::Array(self.add_registers(start, Shape::Array(length), is_private), first);
        self.registers.homes[start..start + length as usize].fill(home);
        home
    }

    fn home(&self, register: &Register) -> Option<Home> {
        match register.index.indirect {
            Some(address) => self.registers.arrays.get(&(register.file, address.array)).copied(),
            None => Some(self.registers.homes[self.registers.position(register.file, register.index.offset)?]),
        }
    }

    /// The value of an index, less `first`.
    pub(super) fn index(&mut self, index: Index, first: u16) -> Result<Value> {
        let offset = index.offset.wrapping_sub(first.into());
        let Some(address) = index.indirect else { return Ok(self.b.i32(offset)) };
        let channel = address.channel as usize;
        let lanes = self.read(&Register::new(address.file, address.index), Mask::from_bits_truncate(1 << channel))?;
        let lane = &lanes[channel..=channel];
        let scalar = self.natural_number(lane).filter(|scalar| scalar.is_integer()).unwrap_or(Scalar::I32);
        let base = self.gather(lane, scalar);
        // A constant index that is out of range stops other compilers, even in code that never runs.
        let base = if self.b[base].op.is_constant() { self.hide_constant(base) } else { base };
        Ok(match offset {
            0 => base,
            1.. => self.b.apply_number(Op::IAdd, base, offset.into()),
            _ => self.b.apply_number(Op::ISub, base, -f64::from(offset)),
        })
    }

    fn hide_constant(&mut self, constant: Value) -> Value {
        let variable = self.b.local_with(constant);
        self.b.set_name(variable, "index");
        self.b.load(variable)
    }

    /// A register's lanes, of which at least those in `mask` are meaningful.
    #[inline]
    pub(super) fn read(&mut self, register: &Register, mask: Mask) -> Result<Lanes> {
        if let Some(first) = self.registers.first_slot(register) {
            return Ok(std::array::from_fn(|channel| self.registers.lanes[first + channel]));
        }
        match (register.file, register.index.indirect) {
            (File::Immediate, None) => Ok(self.registers.immediates[register.index.offset as usize].map(Lane::Bits)),
            (File::Immediate, Some(_)) => self.indexed_immediate(register.index),
            (File::Constant, _) if register.is_before_first() => Ok(ZEROS),
            (File::Constant, _) => self.read_constant(register),
            (File::Null, _) => Ok(ZEROS),
            (file, _) => match self.home(register) {
                Some(home) => {
                    let (storage, element) = self.element(home, register)?;
                    let cursor = self.cursor(storage, element, None);
                    Ok(self.load(cursor))
                }
                None if matches!(file, File::Input | File::Output | File::SystemValue) => {
                    self.read_port(register, mask)
                }
                None => Err(self.error(format_args!("{register} holds no numbers"))),
            },
        }
    }

    fn element(&mut self, home: Home, register: &Register) -> Result<(StorageId, Option<Value>)> {
        match home {
            Home::Variable(storage) => Ok((storage, None)),
            Home::Array(storage, first) => Ok((storage, Some(self.index(register.index, first)?))),
            Home::Lanes => Err(self.error(format_args!("{register} is not in an array"))),
        }
    }

    fn indexed_immediate(&mut self, index: Index) -> Result<Lanes> {
        let table = self.registers.immediate_table.unwrap_or_else(|| {
            let immediates = self.registers.immediates.clone();
            let are_floats = immediates.as_flattened().iter().all(|&bits| bits == 0 || looks_like_float(bits));
            let scalar = if are_floats { Scalar::F32 } else { Scalar::U32 };
            let rows: Vec<_> = immediates.iter().map(|bits| self.gather(&bits.map(Lane::Bits), scalar)).collect();
            let ty = self.b.types.fixed_array(Type::vector(scalar, 4), rows.len() as u32);
            let table = self.b.add_global(ty, Space::Private, Decorations::default());
            let initializer = self.b.constant_composite(ty, &rows);
            self.b.global_mut(table).into_iter().for_each(|global| global.initializer = Some(initializer));
            self.b.set_name(table, "immediates");
            *self.registers.immediate_table.insert(table)
        });
        let index = self.index(index, 0)?;
        let pointer = self.b.access(table, &[index]);
        let value = self.b.load(pointer);
        Ok(self.lanes_of(value))
    }

    /// A source of the current instruction, of which the channels in `mask` are needed.
    #[inline]
    pub(super) fn source(&mut self, index: usize, mask: Mask) -> Result<Operand> {
        self.operand(&self.current().sources[index], mask)
    }

    pub(super) fn operand(&mut self, source: &Source, mask: Mask) -> Result<Operand> {
        let needed = mask.positions().iter().fold(0, |bits, &it| bits | 1 << source.swizzle[usize::from(it)] as u8);
        let lanes = self.read(&source.register, Mask::from_bits_truncate(needed))?;
        let lanes = source.swizzle.map(|channel| lanes[channel as usize]);
        Ok(Operand { lanes, negate: source.negate, absolute: source.absolute })
    }

    /// The first channels of a source, as a scalar or a vector.
    pub(super) fn leading(&mut self, index: usize, count: u32, scalar: Scalar) -> Result<Value> {
        let mask = Mask::from_bits_truncate((1 << count) - 1);
        let operand = self.source(index, mask)?;
        Ok(self.value(&operand, mask.positions(), scalar))
    }

    /// The only source, which must be an immediate.
    pub(super) fn immediate_operand(&mut self) -> Result<u32> {
        let (opcode, source) = (self.current().opcode, &self.current().sources[0]);
        let is_immediate = source.register.file == File::Immediate && source.register.index.indirect.is_none();
        if !is_immediate {
            return Err(self.error(format_args!("{opcode} takes an immediate, and not {source}")));
        }
        let number = self.registers.immediates[source.register.index.offset as usize][source.swizzle[0] as usize];
        let number = if source.absolute { number.cast_signed().unsigned_abs() } else { number };
        Ok(if source.negate { number.wrapping_neg() } else { number })
    }

    /// Writes the current instruction's result, and saturates it.
    #[inline]
    pub(super) fn result(&mut self, mut lanes: Lanes) -> Result<()> {
        let (instruction, destination) = (self.current(), &self.current().destinations[0]);
        if instruction.saturate {
            let channels = destination.mask.positions();
            let value = self.value(&lanes.into(), channels, Scalar::F32);
            let value = self.saturate(value);
            lanes = self.spread(value, channels);
        }
        self.write(destination, lanes)
    }

    pub(super) fn write(&mut self, destination: &Destination, lanes: Lanes) -> Result<()> {
        let Destination { register, mask } = destination;
        if let Some(first) = self.registers.first_slot(register) {
            for channel in mask.positions().iter().map(|&channel| usize::from(channel)) {
                self.registers.lanes[first + channel] = lanes[channel];
            }
        } else if let Some(home) = self.home(register) {
            let (storage, element) = self.element(home, register)?;
            if mask.is_all() {
                let cursor = self.cursor(storage, element, None);
                self.store(cursor, lanes);
                return Ok(());
            }
            for &channel in mask.positions() {
                let index = self.b.i32(channel.into());
                let cursor = self.cursor(storage, element, Some(index));
                self.store(cursor, [lanes[usize::from(channel)]; 4]);
            }
        } else if register.file == File::Output {
            self.write_port(register, *mask, lanes)?;
        }
        Ok(())
    }

    /// The type that the current instruction's bits are soon used as, where it only moves them.
    pub(super) fn expected_type(&self) -> Option<Scalar> {
        let mut destination = self.current().destinations.first()?;
        for later in self.shader.instructions[self.position + 1..].iter().take(16) {
            let is_written = |channel: Channel| destination.mask.bits() >> channel as u8 & 1 != 0;
            let reads = |it: &Source| it.register == destination.register && it.swizzle.into_iter().any(is_written);
            match (destination.register.file, later.sources.iter().position(reads), later.opcode) {
                (File::Output, ..) => break,
                (_, None, _) => {}
                (_, Some(0), Opcode::MOV) | (_, Some(1..), Opcode::UCMP) => destination = &later.destinations[0],
                (_, Some(_), opcode) => return opcode.source_type().filter(|scalar| scalar.bits() == 32),
            }
        }
        (destination.register.file == File::Output).then_some(Scalar::F32)
    }

    /// What `arm` gives for the register or buffer that `index` picks.
    ///
    /// Each has a variable of its own, so an address becomes a switch over those of `file` that `fits` accepts. Any
    /// other index gives zeros.
    pub(super) fn choose(
        &mut self,
        file: File,
        index: Index,
        fits: impl Fn(&crate::tgsi::Declaration) -> bool,
        mut arm: impl FnMut(&mut Self, u16) -> Result<Lanes>,
    ) -> Result<Lanes> {
        if index.indirect.is_none() {
            return u16::try_from(index.offset).map_or(Ok(ZEROS), |index| arm(self, index));
        }
        let mut candidates = Vec::new();
        for declaration in self.shader.declarations().filter(|it| it.file == file && fits(it)) {
            match file {
                File::Constant | File::Atomic => candidates.push(declaration.dimension.unwrap_or(0)),
                _ => {
                    self.spend(declaration.indices().len())?;
                    candidates.extend(declaration.indices());
                }
            }
        }
        self.spend(self.shader.definitions.len())?;
        candidates.sort_unstable();
        candidates.dedup();
        let selector = self.index(index, 0)?;
        let switch = self.b.emit(Op::Switch, Type::VOID, &[selector]);
        let (outer, ty, mut cases, mut result) = (self.b.block, self.b.type_of(selector), Vec::new(), None);
        for candidate in candidates {
            self.b.block = self.b.add_block();
            let values = [self.b.constant_bits(ty, candidate.into())].into_iter().collect();
            cases.push(Case { values, is_default: false, falls_through: false, block: self.b.block });
            let lanes = arm(self, candidate)?;
            if lanes != ZEROS {
                let (variable, scalar) = *result.get_or_insert_with(|| {
                    let read_as = self.current().opcode.source_type().filter(|scalar| scalar.bits() == 32);
                    let scalar = self.natural_number(&lanes).or(read_as).or_else(|| self.expected_type());
                    let scalar = scalar.unwrap_or(Scalar::U32);
                    let zero = self.b.zero(Type::vector(scalar, 4));
                    let variable = self.b.at(outer, Some(switch), |b| b.local_with(zero));
                    self.b.set_name(variable, "chosen");
                    (variable, scalar)
                });
                let value = self.gather(&lanes, scalar);
                self.b.store(variable, value);
            }
            self.spend(1)?;
        }
        (self.b.block, self.b[switch].immediate) = (outer, self.b.add_cases(cases));
        let value = result.map(|(variable, _)| self.b.load(variable));
        Ok(value.map_or(ZEROS, |value| self.lanes_of(value)))
    }
}
