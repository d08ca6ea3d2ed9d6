//! Reads and writes inputs, outputs and system values.

use smallvec::SmallVec;

use super::Reader;
use super::interface::{Port, Slot, is_arrayed};
use super::lanes::{Lane, Lanes, Operand, VEC4, ZEROS};
use super::options::is_varying;
use crate::Result;
use crate::ir::{Op, Scalar, Stage, Type, Value};
use crate::tgsi::{Declaration, File, Index, Interpolation, Mask, Opcode, Register, SemanticName};

impl Reader<'_> {
    /// The indices from a port's variable to what `register` names.
    fn path(&mut self, register: &Register, declaration: &Declaration) -> Result<SmallVec<[Value; 3]>> {
        match (register.dimension, is_arrayed(declaration, self.stage)) {
            (Some(vertex), true) => {
                let array = self.arrayed(declaration, Type::F32);
                let count = self.b.types.part_count(array).unwrap_or(0);
                if vertex.indirect.is_none() && vertex.offset.cast_unsigned() >= count {
                    return Err(self.error(format_args!("{register} is past the last of {count} vertices")));
                }
                Ok([self.index(vertex, 0)?].into_iter().collect())
            }
            (None, true) => Err(self.error(format_args!("{register} needs the index of a vertex first"))),
            (Some(_), false)
                if !matches!(
                    self.stage,
                    Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry
                ) =>
            {
                Err(self.error(format_args!("{register} has one index here, not two")))
            }
            (_, false) => Ok(SmallVec::new()),
        }
    }

    /// What `arm` gives for the port that `register` names, by an address or not.
    fn with_port(
        &mut self,
        register: &Register,
        mut arm: impl FnMut(&mut Self, Port, &Declaration, SmallVec<[Value; 3]>) -> Result<Lanes>,
    ) -> Result<Lanes> {
        let (array, stage) = (register.index.indirect.map_or(0, |address| address.array), self.stage);
        let fits = |it: &Declaration| match array {
            0 => is_arrayed(it, stage) == register.dimension.is_some(),
            _ => it.array == array,
        };
        self.choose(register.file, register.index, fits, |this, index| {
            let (port, declaration) = this.port(register.file, index)?;
            let path = this.path(register, declaration)?;
            arm(this, port, declaration, path)
        })
    }

    pub(super) fn read_port(&mut self, register: &Register, mask: Mask) -> Result<Lanes> {
        if let Index { offset, indirect: None } = register.index
            && let Some(&mut Slot { declaration, .. }) = self.interface.slot(register.file, offset as u16)
            && let Some(lanes) = self.computed_value(declaration)
        {
            return Ok(lanes);
        }
        self.with_port(register, |this, port, declaration, path| match port {
            Port::Attribute(storage) => {
                let cursor = this.cursor(storage, None, None);
                Ok(this.load(cursor))
            }
            Port::Whole(variable) => {
                let pointer = this.b.access(variable, &path);
                let value = this.b.load(pointer);
                Ok(this.complete(declaration, value, mask))
            }
            Port::Channels(channels) => {
                let mut lanes = ZEROS;
                for channel in mask.positions().iter().map(|&channel| usize::from(channel)) {
                    if let Some(pointer) = this.channel_pointer(channels[channel], &path) {
                        lanes[channel] = Lane::Part(this.b.load(pointer), 0);
                    }
                }
                Ok(lanes)
            }
        })
    }

    fn channel_pointer(&mut self, channel: Option<(Value, Option<u32>)>, path: &[Value]) -> Option<Value> {
        let ((variable, element), mut path) = (channel?, SmallVec::<[Value; 3]>::from_slice(path));
        path.extend(element.map(|element| self.b.i32(element as i32)));
        Some(self.b.access(variable, &path))
    }

    pub(super) fn write_port(&mut self, register: &Register, mask: Mask, lanes: Lanes) -> Result<()> {
        let written = self.with_port(register, |this, port, _, path| {
            for channel in mask.positions().iter().map(|&channel| usize::from(channel)) {
                let part = match port {
                    Port::Whole(variable) => {
                        let rows = this.b.types.innermost(this.b.pointee(variable)).rows();
                        if rows > 1 && mask.is_all() {
                            let pointer = this.b.access(variable, &path);
                            this.store_lanes(pointer, &lanes);
                            break;
                        }
                        Some((variable, (rows > 1).then_some(channel as u32))).filter(|_| (channel as u32) < rows)
                    }
                    Port::Channels(channels) => channels[channel],
                    Port::Attribute(_) => None,
                };
                if let Some(pointer) = this.channel_pointer(part, &path) {
                    this.store_lanes(pointer, &lanes[channel..=channel]);
                }
            }
            Ok(ZEROS)
        });
        written.map(drop)
    }

    fn store_lanes(&mut self, pointer: Value, lanes: &[Lane]) {
        let value = self.gather(lanes, self.b.pointee(pointer).scalar().unwrap_or(Scalar::F32));
        self.b.store(pointer, value);
    }

    /// Copies the `OUT` registers of a stream to their variables.
    pub(super) fn flush_outputs(&mut self, stream: u32) -> Result<()> {
        if self.stage == Stage::TessellationControl {
            return Ok(());
        }
        self.spend(self.interface.files[1].len())?;
        for index in 0..self.interface.files[1].len() as u16 {
            let Some(&mut Slot { declaration, written, .. }) = self.interface.slot(File::Output, index) else {
                continue;
            };
            let name = declaration.semantic.map(|semantic| semantic.name);
            // Writing any other built-in changes what the pipeline does.
            let is_needed = name == Some(SemanticName::Position) && self.stage != Stage::Fragment;
            if (written.is_empty() && !is_needed) || self.stream(declaration)?.unwrap_or(0) != stream {
                continue;
            }
            let register = Register::new(File::Output, index);
            let lanes = self.read(&register, Mask::all())?;
            self.write_port(&register, Mask::all(), lanes)?;
            if declaration.semantic_of(index) == Some(SemanticName::Color.into()) {
                self.interface.copies.clone().into_iter().for_each(|copy| self.store_lanes(copy, &lanes));
            }
        }
        Ok(())
    }

    /// `EMIT` or `ENDPRIM`.
    pub(super) fn emit(&mut self, opcode: Opcode) -> Result<()> {
        let stream = self.immediate_operand()?;
        if stream > 3 {
            return Err(self.error(format_args!("stream {stream} is past the last, which is 3")));
        }
        let [plain, streamed] = match opcode {
            Opcode::EMIT => self.flush_outputs(stream).map(|()| [Op::EmitVertex, Op::EmitStreamVertex])?,
            _ => [Op::EndPrimitive, Op::EndStreamPrimitive],
        };
        let stream = (stream != 0 || self.interface.has_streams).then(|| self.b.i32(stream as i32));
        self.b.emit(if stream.is_some() { streamed } else { plain }, Type::VOID, stream.as_slice());
        Ok(())
    }

    /// `INTERP_CENTROID`, `INTERP_SAMPLE` or `INTERP_OFFSET`.
    pub(super) fn interpolate(&mut self, op: Op, at: Option<Value>) -> Result<()> {
        let (opcode, source) = (self.current().opcode, &self.current().sources[0]);
        let lanes = self.with_port(&source.register, |this, port, declaration, _| match port {
            Port::Whole(variable)
                if declaration.file == File::Input && declaration.semantic.is_some_and(|it| is_varying(it.name)) =>
            {
                let is_flat = declaration.interpolation.is_none_or(|it| it == Interpolation::Constant);
                let operands: SmallVec<[Value; 2]> = [variable].into_iter().chain(at).collect();
                let value = if is_flat { this.b.load(variable) } else { this.b.emit(op, VEC4, &operands) };
                Ok(this.lanes_of(value))
            }
            _ => Err(this.error(format_args!("{opcode} takes a varying, and not {}", source.register))),
        })?;
        let lanes = source.swizzle.map(|channel| lanes[channel as usize]);
        let operand = Operand { lanes, negate: source.negate, absolute: source.absolute };
        let lanes = self.moved(&operand, self.current().destinations[0].mask.positions());
        self.result(lanes)
    }
}
