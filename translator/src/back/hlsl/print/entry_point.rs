//! The attributes of an entry point, and the parameters and members that meet the pipeline.

use super::Printer;
use crate::back::hlsl::lower::{Parameter, Port};
use crate::back::text::{Expressions, Precedence};
use crate::ir::{Mode, Qualifiers, Space, Stage, Value};

impl Printer<'_> {
    pub(super) fn entry_attributes(&mut self) {
        let (module, lowered) = (self.module, self.lowered);
        let entry = &module.entry_points[0];
        let count = entry.output_vertices.unwrap_or(1);
        if let Some(tessellator) = lowered.tessellator {
            let domain =
                [(Mode::Triangles, "tri"), (Mode::Quads, "quad")].into_iter().find(|of| of.0 == tessellator.domain);
            self.out.extend(["[domain(\"", domain.map_or("isoline", |of| of.1), "\")]\n"]);
            if let Some(function) = tessellator.patch_function {
                let name = self.function_name(function);
                self.out.extend([
                    "[partitioning(\"",
                    tessellator.partitioning,
                    "\")]\n[outputtopology(\"",
                    tessellator.topology,
                ]);
                self.push(&format!("\")]\n[outputcontrolpoints({count})]\n[patchconstantfunc(\""));
                self.identifier(name);
                self.push("\")]\n");
            }
        }
        match lowered.stage {
            Stage::Compute => {
                self.push("[numthreads");
                match entry.workgroup_size {
                    Some(size) => self.workgroup_size(size),
                    None => self.push("(1, 1, 1)"),
                }
                self.push("]\n");
            }
            Stage::Geometry => {
                self.push(&format!("[maxvertexcount({})]\n", count.max(1)));
                if let Some(invocations @ 2..) = entry.invocations {
                    self.push(&format!("[instance({invocations})]\n"));
                }
            }
            Stage::Fragment if entry.modes.contains(&Mode::EarlyFragmentTests) => self.push("[earlydepthstencil]\n"),
            _ => {}
        }
    }

    fn workgroup_size(&mut self, size: [Value; 3]) {
        for (axis, before) in size.into_iter().zip(["(", ", ", ", "]) {
            self.push(before);
            match self.module.as_index(axis) {
                Some(count) => self.integer(count),
                None => self.operand(axis, Precedence::Any),
            }
        }
        self.push(")");
    }

    pub(super) fn parameter(&mut self, parameter: Value) {
        let (module, lowered) = (self.module, self.lowered);
        let (ty, space) = module.type_of(parameter).as_pointer().unzip();
        let ty = ty.unwrap_or(module.type_of(parameter));
        let role = lowered.parameters.iter().find(|known| known.0 == parameter).map(|known| &known.1);
        match role {
            Some(Parameter::SystemValue(port)) => self.before_port(port),
            Some(Parameter::Primitive(keyword)) => self.out.extend([keyword, " "]),
            Some(&(Parameter::Patch(template) | Parameter::Stream(template))) => {
                let count = module.types.as_array(ty).and(module.types.part_count(ty));
                self.out.extend([if count.is_none() { "inout " } else { "" }, template, "<"]);
                self.element_type(ty);
                count.into_iter().for_each(|count| self.push(&format!(", {count}")));
                self.push("> ");
                return self.name(parameter);
            }
            None if space == Some(Space::Function) && self.plan.is_written(parameter) => self.push("inout "),
            None => {}
        }
        self.declaration(ty, |this| this.name(parameter));
        if let Some(Parameter::SystemValue(port)) = role {
            self.after_port(port);
        }
    }

    pub(super) fn before_port(&mut self, port: &Port) {
        if self.lowered.options.for_vulkan() {
            if let Some((location, index)) = port.location {
                self.push(&format!("[[vk::location({location})]] "));
                index.into_iter().for_each(|index| self.push(&format!("[[vk::index({index})]] ")));
            } else if port.semantic == "PSIZE" {
                self.push("[[vk::builtin(\"PointSize\")]] ");
            }
        }
        const MODIFIERS: [(Qualifiers, &str); 5] = [
            (Qualifiers::INVARIANT, "precise "),
            (Qualifiers::FLAT, "nointerpolation "),
            (Qualifiers::NO_PERSPECTIVE, "noperspective "),
            (Qualifiers::CENTROID, "centroid "),
            (Qualifiers::SAMPLE, "sample "),
        ];
        if !port.qualifiers.is_empty() {
            MODIFIERS
                .iter()
                .filter(|modifier| port.qualifiers.contains(modifier.0))
                .for_each(|modifier| self.push(modifier.1));
        }
    }

    pub(super) fn after_port(&mut self, port: &Port) {
        self.push(" : ");
        self.push(&port.semantic);
        port.number.into_iter().for_each(|number| self.integer(number));
    }
}
