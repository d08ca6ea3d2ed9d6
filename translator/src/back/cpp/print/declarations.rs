//! Specialization constants, and the struct that holds the shader's variables and functions.

use super::Printer;
use crate::back::cpp::lower::{Port, is_in_bytes};
use crate::back::text::{Expressions, Precedence, Statements};
use crate::ir::{Block, Contents, FunctionId, Global, Immediate, Space, Type, Value};

impl<'m> Printer<'m> {
    pub(super) fn constants(&mut self) {
        let module = self.module;
        for value in module.instructions(Block::MODULE) {
            let Immediate::SpecializationId(id) = module[value].immediate else { continue };
            self.if_defined(id);
            for is_given in [true, false] {
                self.push("const ");
                self.typed_name(value, module.type_of(value));
                if is_given {
                    self.push("(SP_CONSTANT_");
                    self.integer(id);
                    self.push(");\n#else\n");
                } else {
                    self.push(" = ");
                    self.operand(module.operands(value)[0], Precedence::Any);
                    self.push(";\n#endif\n\n");
                }
            }
        }
        for &id in &self.lowering.fixed_constants {
            self.if_defined(id);
            self.push("#error \"this specialization constant was fixed by the translation\"\n#endif\n\n");
        }
        if let Some(size) = module.entry_points[0].workgroup_size {
            for (axis, before) in size.into_iter().zip(["constexpr uvec3 workgroup_size = {", ", ", ", "]) {
                self.push(before);
                match module.as_bits(axis) {
                    Some(extent) => self.integer(extent),
                    None => self.call("uint", &[axis]),
                }
            }
            self.push("};\n\n");
        }
    }

    fn if_defined(&mut self, id: u32) {
        self.push("#ifdef SP_CONSTANT_");
        self.integer(id);
        self.push("\n");
    }

    /// The used variables of one space.
    pub(super) fn variables(&self, space: Space) -> impl Iterator<Item = &'m Global> + Clone + use<'m> {
        let (module, survey) = (self.module, &self.lowering.survey);
        module.globals().filter(move |global| survey.is_used[global.value] && module.space(global.value) == Some(space))
    }

    /// Whether the workgroup's variables are the members of `Workgroup`, and not blocks that share its bytes.
    pub(super) fn has_workgroup_struct(&self) -> bool {
        self.variables(Space::Workgroup).any(|global| !is_in_bytes(self.module, global.value))
    }

    pub(super) fn shader(&mut self) {
        if self.has_workgroup_struct() {
            self.push("struct Workgroup");
            self.open();
            for global in self.variables(Space::Workgroup) {
                self.indent();
                self.typed_name(global.value, self.module.pointee(global.value));
                self.push(";\n");
            }
            self.close();
            self.push(";\n\n");
        }
        self.push("struct Shader : shader");
        self.open();
        self.resources();
        self.variables(Space::Workgroup).for_each(|global| self.shared_variable(global.value));
        for space in [Space::Input, Space::Output, Space::Private] {
            self.variables(space).for_each(|global| self.own_variable(global));
        }
        let lowering = self.lowering;
        for &function in &lowering.functions {
            self.function(function);
        }
        self.run();
        self.close();
        self.push(";\n\n");
    }

    fn resources(&mut self) {
        let (module, lowering) = (self.module, self.lowering);
        for (index, resource) in lowering.survey.resources.iter().enumerate() {
            let is_buffer = is_in_bytes(module, resource.variable);
            self.indent();
            self.push(if is_buffer { "buffer " } else { "image " });
            self.name(resource.variable);
            self.push(if is_buffer { " = bind_buffer(" } else { " = bind_image(" });
            self.integer(index);
            let image = module.types.as_image(module.types.innermost(module.pointee(resource.variable)));
            image.into_iter().for_each(|image| self.image_type(image));
            self.push(");\n");
        }
    }

    fn shared_variable(&mut self, variable: Value) {
        let ty = self.module.pointee(variable);
        self.indent();
        if is_in_bytes(self.module, variable) {
            self.push("buffer ");
            self.name(variable);
            self.push(" = bind_workgroup(");
            let size = self.module.declared_size(ty, None);
            self.integer(size);
            self.push(");\n");
        } else {
            self.type_name(ty);
            self.push(" &");
            self.name(variable);
            self.push(" = static_cast<Workgroup *>(invocation->workgroup)->");
            self.name(variable);
            self.push(";\n");
        }
    }

    fn own_variable(&mut self, global: &Global) {
        if let Some(value) = global.initializer.filter(|_| !self.lowering.survey.is_written[global.value]) {
            return self.constant(global.value, value);
        }
        self.indent();
        self.typed_name(global.value, self.module.pointee(global.value));
        match global.initializer {
            Some(value) => {
                self.push(" = ");
                self.operand(value, Precedence::Any);
            }
            None => self.push("{}"),
        }
        self.push(";\n");
    }

    fn function(&mut self, function: FunctionId) {
        let (module, lowering) = (self.module, self.lowering);
        let is_entry = function == module.entry_points[0].function;
        self.has_position = !is_entry && lowering.positions.widths[function] != 0;
        self.begin_function();
        self.push("\n");
        self.indent();
        self.type_name(module[function].result);
        self.push(" ");
        let name = self.function_name(function);
        self.identifier(name);
        self.text.push(if self.has_position { "(sp_position here" } else { "(" });
        for (index, parameter) in module.instructions(module[function].parameters).enumerate() {
            self.text.push(if index != 0 || self.has_position { ", " } else { "" });
            let pointee = module.type_of(parameter).as_pointer().map(|pointer| pointer.0);
            self.type_name(pointee.unwrap_or(module.type_of(parameter)));
            self.push(if pointee.is_some_and(|ty| !module.types.holds(ty, Contents::OPAQUE)) { " &" } else { " " });
            self.name(parameter);
        }
        self.push(")");
        self.open();
        self.function_body(function);
        self.close();
        self.push("\n");
    }

    /// Writes the method that the host calls: it takes the inputs, runs the entry point and gives the outputs.
    fn run(&mut self) {
        let (module, ports) = (self.module, &self.lowering.ports);
        self.push("\n    void run()");
        self.open();
        for &(variable, source) in &ports.built_in_inputs {
            self.indent();
            self.push("copy_built_in(");
            self.name(variable);
            [", ", source, ");\n"].into_iter().for_each(|text| self.push(text));
        }
        for port in &ports.inputs {
            self.indent();
            self.port(port);
            self.push(" = ");
            self.converted(port, port.ty, |this| {
                this.instance("read_input", port.wide_type());
                this.push("(");
                this.integer(port.word());
                this.push(")");
            });
            self.push(";\n");
        }
        self.indent();
        let entry = self.function_name(module.entry_points[0].function);
        self.identifier(entry);
        self.push("();\n");
        for &(variable, target) in &ports.built_in_outputs {
            self.indent();
            ["copy_built_in(", target, ", "].into_iter().for_each(|text| self.push(text));
            self.name(variable);
            self.push(");\n");
        }
        for port in &ports.outputs {
            self.indent();
            self.push("write_output(");
            self.integer(port.word());
            self.push(", ");
            self.converted(port, port.wide_type(), |this| this.port(port));
            self.push(");\n");
        }
        self.close();
        self.push("\n");
    }

    pub(super) fn port(&mut self, port: &Port) {
        let mut ty = self.module.pointee(port.variable);
        self.name(port.variable);
        for &index in &port.path {
            self.part(ty, index);
            ty = self.module.types.part(ty, index).unwrap_or(ty);
        }
    }

    /// Runs `write`, inside a conversion to `ty` if the port travels in another type than its own.
    fn converted(&mut self, port: &Port, ty: Type, write: impl FnOnce(&mut Self)) {
        if port.ty == port.wide_type() {
            return write(self);
        }
        self.instance("convert", ty);
        self.push("(");
        write(self);
        self.push(")");
    }
}
