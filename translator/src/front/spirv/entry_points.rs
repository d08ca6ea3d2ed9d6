//! Entry points and their execution modes, and the other forward references that are resolved last.

use rspirv::spirv::{ExecutionMode, ExecutionModel};

use super::annotations::Kind;
use super::words::Encoded;
use super::{Meaning, Reader};
use crate::ir::{Block, EntryPoint, Flags, FloatControl, Mode, Scalar, Space, Span, Stage, Table, Type, Value};
use crate::{Deferred, Result};

impl<'a> Reader<'a> {
    pub(super) fn finish_entry_points(&mut self) -> Result<()> {
        if let Some(&id) = self.graph.undefined_functions().first() {
            return Err(self.error(format_args!("function %{id} is called and never defined")));
        }
        if self.entry_points.is_empty() {
            return Err(self.error("the module has no entry point"));
        }
        for (buffer, counter) in std::mem::take(&mut self.counter_buffers) {
            let counter = Some(self.value(counter)?).filter(|&counter| self.b.global(counter).is_some());
            self.b.global_mut(buffer).into_iter().for_each(|global| global.counter_buffer = counter);
        }
        for instruction in std::mem::take(&mut self.entry_points) {
            self.b.span = Span(instruction.at);
            let entry = self.entry_point(instruction)?;
            self.b.entry_points.push(entry);
        }
        Ok(())
    }

    fn stage(&self, word: u32) -> Result<Stage> {
        use ExecutionModel as M;
        match M::from_u32(word) {
            Some(M::Kernel) => Err(Deferred::Kernels.into()),
            Some(M::TaskNV | M::MeshNV | M::TaskEXT | M::MeshEXT) => Err(Deferred::MeshShading.into()),
            _ => self.known(Stage::from_spirv(word), "execution model", word),
        }
    }

    fn entry_point(&mut self, instruction: Encoded<'a>) -> Result<EntryPoint> {
        let (&[model, id], rest) = self.take(instruction.operands)?;
        let (name, interface) = self.string(rest)?;
        let Meaning::Function(function) = self.meaning(id) else { return Err(self.expected(id, "a function")) };
        let stage = self.stage(model)?;
        let mut entry = EntryPoint::new(self.b.names.intern(&name), stage, function);
        entry.span = self.b.span;
        // Before SPIR-V 1.4 a variable may be listed twice.
        let (mut listed, is_long) = (Table::<Value, bool>::default(), interface.len() > 16);
        entry.interface.reserve_exact(interface.len());
        for &id in interface {
            let variable = self.value(id)?;
            let is_known = if is_long {
                std::mem::replace(&mut listed[variable], true)
            } else {
                entry.interface.contains(&variable)
            };
            if !is_known && self.b.space(variable).is_some_and(Space::is_varying) {
                entry.interface.push(variable);
            }
        }
        self.each_annotation(id, |reader, annotation| match annotation.kind {
            Kind::Mode => reader.mode(annotation.operands, &mut entry),
            Kind::Name | Kind::Decoration => Ok(()),
        })?;
        entry.modes.sort_unstable();
        entry.modes.dedup();
        if let Some(size) = self.workgroup_size.filter(|_| stage == Stage::Compute) {
            if self.b.type_of(size).unsigned() != Type::vector(Scalar::U32, 3) {
                return Err(self.error("the WorkgroupSize built-in is not a vector of three 32-bit integers"));
            }
            entry.workgroup_size =
                Some([0, 1, 2].map(|axis| self.b.at(Block::MODULE, None, |b| b.extract(size, axis))));
        }
        Ok(entry)
    }

    fn mode(&mut self, operands: &'a [u32], entry: &mut EntryPoint) -> Result<()> {
        let (&[word], rest) = self.take(operands)?;
        match (ExecutionMode::from_u32(word), FloatControl::from_spirv(word)) {
            (Some(ExecutionMode::LocalSize), _) => {
                entry.workgroup_size = Some(self.first(rest)?.map(|size| self.b.u32(size)))
            }
            (Some(ExecutionMode::LocalSizeId), _) => {
                let &[x, y, z] = self.first(rest)?;
                entry.workgroup_size = Some([self.value(x)?, self.value(y)?, self.value(z)?]);
            }
            (Some(ExecutionMode::Invocations), _) => entry.invocations = Some(self.first::<1>(rest)?[0]),
            (Some(ExecutionMode::OutputVertices), _) => entry.output_vertices = Some(self.first::<1>(rest)?[0]),
            (Some(ExecutionMode::FPFastMathDefault), _) => {
                let &[ty, mask] = self.first(rest)?;
                let scalar = self.ty(ty)?.scalar().ok_or_else(|| self.expected(ty, "a floating-point type"))?;
                entry.fast_math_defaults.push((scalar, Flags::from_fast_math(self.literal(mask)?)));
            }
            (_, Some(control)) => entry.float_controls.push((control, self.first::<1>(rest)?[0])),
            _ => entry.modes.push(self.known(Mode::from_spirv(word), "execution mode", word)?),
        }
        Ok(())
    }
}
