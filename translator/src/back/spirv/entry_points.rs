//! Entry points and their execution modes.

use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op as Core};

use super::{Id, Writer};
use crate::ir::{EntryPoint, Length, Scalar, SpirvVersion, Stage, Type, Value};
use crate::passes::prune::mentioned_variables;

impl Writer<'_> {
    pub(super) fn entry_points(&mut self) {
        let module = self.module;
        for entry in &module.entry_points {
            let mut interface = self.ids(&entry.interface);
            if self.version >= SpirvVersion::V1_4 {
                let used = mentioned_variables(module, module.call_order([entry.function]).unwrap_or_default());
                let others = module.globals().map(|global| global.value).filter(|&variable| used[variable]);
                let others = others.filter(|&variable| module.space(variable).is_some_and(|space| !space.is_varying()));
                interface.extend(others.map(|variable| self.values[variable]));
            }
            let head = [entry.stage.to_spirv(), self.functions[entry.function]];
            self.entry_points.with_string(Core::EntryPoint, &head, &module.names[entry.name], &interface);
            let tessellates = matches!(entry.stage, Stage::TessellationControl | Stage::TessellationEvaluation);
            self.needs.add_if(tessellates, Capability::Tessellation);
            self.needs.add_if(entry.stage == Stage::Geometry, Capability::Geometry);
        }
        module.entry_points.iter().for_each(|entry| self.modes(entry));
    }

    fn modes(&mut self, entry: &EntryPoint) {
        let function = self.functions[entry.function];
        for &mode in &entry.modes {
            self.needs.mode(mode);
            self.entry_points.add(Core::ExecutionMode, &[function, mode.to_spirv()]);
        }
        for (mode, count) in
            [(ExecutionMode::Invocations, entry.invocations), (ExecutionMode::OutputVertices, entry.output_vertices)]
        {
            if let Some(count) = count {
                self.entry_points.add(Core::ExecutionMode, &[function, mode as u32, count]);
            }
        }
        for &(control, width) in &entry.float_controls {
            self.needs.add(control.capability());
            self.entry_points.add(Core::ExecutionMode, &[function, control.to_spirv(), width]);
        }
        for &(scalar, flags) in &entry.fast_math_defaults {
            self.needs.add(Capability::FloatControls2);
            let (ty, mask) = (self.ty(Type::of(scalar)), self.literal(flags.to_fast_math()));
            self.entry_points
                .add(Core::ExecutionModeId, &[function, ExecutionMode::FPFastMathDefault as u32, ty, mask]);
        }
        if let Some(size) = entry.workgroup_size {
            self.workgroup_size(function, size);
        }
    }

    /// Vulkan takes `LocalSizeId` only with maintenance4, so the older built-in is preferred. That one is module-wide.
    fn workgroup_size(&mut self, function: Id, size: [Value; 3]) {
        let module = self.module;
        let is_specialized = size.iter().any(|&axis| module.as_index(axis).is_none());
        if is_specialized {
            let axes = size.map(|axis| match (self.id(axis), module.type_of(axis)) {
                (id, Type::U32) => id,
                (id, _) => self.specialized_cast(id, Type::U32),
            });
            if module.entry_points.iter().filter(|entry| entry.workgroup_size.is_some()).count() > 1 {
                self.needs.at_least(SpirvVersion::V1_2);
                let head = [function, ExecutionMode::LocalSizeId as u32];
                return self.entry_points.add_two(Core::ExecutionModeId, &head, &axes);
            }
            let ty = self.ty(Type::vector(Scalar::U32, 3));
            let id = self.declare_typed(Core::SpecConstantComposite, ty, &axes);
            self.decorate((id, None), Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
        let defaults = size.map(|axis| module.as_index(axis).or(module.default_length(Length::Specialized(axis))));
        let head = [function, ExecutionMode::LocalSize as u32];
        self.entry_points.add_two(Core::ExecutionMode, &head, &defaults.map(|axis| axis.unwrap_or(1).max(1)));
    }
}
