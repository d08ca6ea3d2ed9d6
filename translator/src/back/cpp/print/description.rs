//! The tables that describe the shader to its host, and the C function that returns them.

use super::Printer;
use super::types::scalar_names;
use crate::back::cpp::lower::Port;
use crate::ir::{Scalar, Space, Stage};
use crate::passes::locations::{Interpolation, Sampling};

impl Printer<'_> {
    pub(super) fn description(&mut self, interface: &str) {
        let (module, lowering) = (self.module, self.lowering);
        let (resources, ports) = (&lowering.survey.resources, &lowering.ports);
        self.table("sp_resource sp_resources", resources, |this, resource| {
            this.name(resource.variable);
            this.push("\", ");
            this.push(resource.kind);
            let slot = resource.slot.unwrap_or_default();
            this.numbers(&[slot.set, slot.binding, resource.count]);
        });
        self.table("sp_varying sp_inputs", &ports.inputs, Self::varying);
        self.table("sp_varying sp_outputs", &ports.outputs, Self::varying);
        self.push("void sp_run(sp_invocation *invocation) { Shader{{invocation, invocation->built_ins}}.run(); }\n\n");

        self.push("const sp_shader sp_description = {\n    SP_VERSION, ");
        self.push(match lowering.stage {
            Stage::Vertex => "SP_VERTEX, ",
            Stage::Fragment => "SP_FRAGMENT, ",
            _ => "SP_COMPUTE, ",
        });
        self.push(if lowering.survey.features.is_empty() { "0" } else { "" });
        for (index, (name, _)) in lowering.survey.features.iter_names().enumerate() {
            self.push(if index == 0 { "SP_" } else { " | SP_" });
            self.push(name);
        }
        self.push(match module.entry_points[0].workgroup_size {
            Some(_) => ",\n    {workgroup_size.x, workgroup_size.y, workgroup_size.z}",
            None => ",\n    {1, 1, 1}",
        });
        let counts = [resources.len(), ports.inputs.len(), ports.outputs.len()];
        self.numbers(&ports.distances);
        self.numbers(&counts.map(|count| count as u32));
        self.numbers(&[&ports.inputs, &ports.outputs].map(|ports| ports.iter().map(Port::end).max().unwrap_or(0)));
        self.push(", ");
        if self.has_workgroup_struct() {
            self.push("sizeof(Workgroup)");
        } else {
            let sizes = self.variables(Space::Workgroup).map(|it| module.declared_size(module.pointee(it.value), None));
            self.integer(sizes.max().unwrap_or(0));
        }
        self.push(",\n    ");
        for (count, table) in counts.into_iter().zip(["sp_resources, ", "sp_inputs, ", "sp_outputs, "]) {
            self.push(if count == 0 { "nullptr, " } else { table });
        }
        let ending = "sp_run,\n};\n\n}\n}\n\nextern \"C\" SP_EXPORT const sp_shader *";
        for text in [ending, interface, "() { return &sp::shader_", interface, "::sp_description; }\n"] {
            self.push(text);
        }
    }

    /// Writes an array, unless it would be empty. `row` starts inside the quotes of the row's name.
    fn table<T>(&mut self, declaration: &str, rows: &[T], row: impl Fn(&mut Self, &T)) {
        if rows.is_empty() {
            return;
        }
        ["const ", declaration, "[] = {\n"].into_iter().for_each(|text| self.push(text));
        for item in rows {
            self.push("    {\"");
            row(self, item);
            self.push("},\n");
        }
        self.push("};\n\n");
    }

    fn numbers(&mut self, numbers: &[u32]) {
        for &number in numbers {
            self.push(", ");
            self.integer(number);
        }
    }

    fn varying(&mut self, port: &Port) {
        let varying = port.leaf.varying;
        self.port(port);
        self.push("\"");
        self.numbers(&[varying.location, port.leaf.component, varying.blend_source.unwrap_or(0)]);
        self.push(", ");
        self.push(scalar_names(port.wide_type().scalar().unwrap_or(Scalar::F32))[1]);
        self.numbers(&[port.ty.rows()]);
        self.push(match (varying.interpolation, varying.sampling) {
            (Interpolation::Flat, _) => ", SP_FLAT",
            (Interpolation::Perspective, Sampling::Center) => ", 0",
            (Interpolation::Perspective, Sampling::Centroid) => ", SP_CENTROID",
            (Interpolation::Perspective, Sampling::Sample) => ", SP_SAMPLE",
            (Interpolation::Linear, Sampling::Center) => ", SP_NO_PERSPECTIVE",
            (Interpolation::Linear, Sampling::Centroid) => ", SP_NO_PERSPECTIVE | SP_CENTROID",
            (Interpolation::Linear, Sampling::Sample) => ", SP_NO_PERSPECTIVE | SP_SAMPLE",
        });
    }
}
