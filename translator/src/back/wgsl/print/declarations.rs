//! Directives, module-scope variables, and functions with their attributes.

use super::Printer;
use crate::back::text::{Expressions, Precedence, Statements};
use crate::back::wgsl::lower::Attribute;
use crate::back::wgsl::{BufferUsage, ENABLE_SUBGROUPS, Extensions, Interpolation, ResourceKind, Sampling};
use crate::ir::{Block, FunctionId, Immediate, Op, OpSet, Space, Stage, Type};

const ENABLES: [(Extensions, &str); 7] = [
    (Extensions::F16, "enable f16;\n"),
    (Extensions::CLIP_DISTANCES, "enable clip_distances;\n"),
    (Extensions::DUAL_SOURCE_BLENDING, "enable dual_source_blending;\n"),
    (Extensions::PRIMITIVE_INDEX, "enable primitive_index;\n"),
    (Extensions::DRAW_INDEX, "enable draw_index;\n"),
    (Extensions::F64, "enable wgpu_f64;\n"),
    (Extensions::BINDING_ARRAYS, "enable wgpu_binding_array;\n"),
];

impl Printer<'_> {
    /// What must come before all declarations.
    pub(super) fn directives(&self) -> String {
        let lowering = self.lowering;
        let extensions = lowering.interface.extensions;
        let mut text: String = ENABLES.iter().filter(|of| extensions.contains(of.0)).map(|of| of.1).collect();
        if extensions.contains(Extensions::SUBGROUPS) && lowering.options.enable_subgroups {
            text.push_str(ENABLE_SUBGROUPS);
        }
        if lowering.has_derivatives && self.module.uses_any(&const { OpSet::range(Op::If, Op::Switch) }) {
            text.push_str("diagnostic(off, derivative_uniformity);\n");
        }
        if !text.is_empty() {
            text.push('\n');
        }
        text
    }

    /// Writes an attribute that takes one number, given up to its parenthesis.
    pub(super) fn numbered(&mut self, opening: &str, number: impl itoa::Integer + TryInto<u8>) {
        self.push(opening);
        self.integer(number);
        self.push(") ");
    }

    pub(super) fn module_scope(&mut self) {
        let (module, lowering) = (self.module, self.lowering);
        for value in module.instructions(Block::MODULE) {
            if let Immediate::SpecializationId(id) = module[value].immediate {
                self.numbered("@id(", id);
                self.push("override ");
                self.typed_name(value, module.type_of(value));
                self.push(" = ");
                self.operand(module.operands(value)[0], Precedence::Any);
                self.push(";\n");
            }
        }
        for declaration in &lowering.declarations {
            self.numbered("@group(", declaration.target.set);
            self.numbered("@binding(", declaration.target.binding);
            if let ResourceKind::Buffer { usage, .. } = declaration.resource.kind {
                self.push(match usage {
                    BufferUsage::Uniform => "var<uniform> ",
                    BufferUsage::ReadOnlyStorage => "var<storage, read> ",
                    BufferUsage::Storage => "var<storage, read_write> ",
                });
                self.typed_name(declaration.variable, module.pointee(declaration.variable));
            } else {
                self.push("var ");
                self.name(declaration.variable);
                self.push(": ");
                self.handle_type(declaration.resource);
            }
            self.push(";\n");
        }
        for global in module.globals() {
            self.push(match module.space(global.value) {
                Some(Space::PushConstant) => "var<immediate> ",
                Some(Space::Workgroup) => "var<workgroup> ",
                Some(Space::Private) => "var<private> ",
                _ => continue,
            });
            self.typed_name(global.value, module.pointee(global.value));
            self.push(";\n");
        }
    }

    pub(super) fn function(&mut self, function: FunctionId) {
        let (module, lowering) = (self.module, self.lowering);
        let is_entry = function == lowering.entry;
        self.begin_function();
        if !self.out.is_empty() {
            self.push("\n");
        }
        if is_entry {
            self.stage_attributes();
        }
        self.push("fn ");
        let name = self.function_name(function);
        self.identifier(name);
        self.push("(");
        let is_tall = is_entry && lowering.parameters.len() > 1;
        for (index, parameter) in module.instructions(module[function].parameters).enumerate() {
            self.push(if index == 0 { "" } else { "," });
            self.push(if is_tall { "\n    " } else { &" "[..index.min(1)] });
            if is_entry {
                self.attribute(lowering.parameters[index], true);
            }
            self.typed_name(parameter, module.type_of(parameter));
        }
        self.push(if is_tall { ",\n)" } else { ")" });
        if module[function].result != Type::VOID {
            self.push(" -> ");
            if let (true, &[only]) = (is_entry, &lowering.results[..]) {
                self.attribute(only, false);
            }
            self.type_name(module[function].result);
        }
        self.open();
        self.function_body(function);
        self.close();
        self.push("\n");
    }

    fn stage_attributes(&mut self) {
        let module = self.module;
        match self.lowering.stage {
            Stage::Vertex => self.push("@vertex\n"),
            Stage::Fragment if self.lowering.interface.extensions.contains(Extensions::EARLY_DEPTH_TEST) => {
                self.push("@fragment @early_depth_test(force)\n");
            }
            Stage::Fragment => self.push("@fragment\n"),
            _ => {
                self.push("@compute @workgroup_size(");
                for (index, &axis) in module.entry_points[0].workgroup_size.iter().flatten().enumerate() {
                    self.push(if index == 0 { "" } else { ", " });
                    match module.as_bits(axis) {
                        Some(extent) => self.integer(extent),
                        None => self.operand(axis, Precedence::Any),
                    }
                }
                self.push(")\n");
            }
        }
    }

    pub(super) fn attribute(&mut self, attribute: Attribute, is_input: bool) {
        let varying = match attribute {
            Attribute::Location(varying) => varying,
            Attribute::BuiltIn { name, is_invariant } => {
                let pieces = ["@builtin(", name, if is_invariant { ") @invariant " } else { ") " }];
                return pieces.into_iter().for_each(|piece| self.push(piece));
            }
        };
        self.numbered("@location(", varying.location);
        if let Some(source) = varying.blend_source.filter(|_| !is_input) {
            self.numbered("@blend_src(", source);
        }
        if is_input == (self.lowering.stage == Stage::Fragment) {
            self.push(match (varying.interpolation, varying.sampling) {
                (Interpolation::Flat, _) => "@interpolate(flat) ",
                (Interpolation::Perspective, Sampling::Center) => "",
                (Interpolation::Perspective, Sampling::Centroid) => "@interpolate(perspective, centroid) ",
                (Interpolation::Perspective, Sampling::Sample) => "@interpolate(perspective, sample) ",
                (Interpolation::Linear, Sampling::Center) => "@interpolate(linear) ",
                (Interpolation::Linear, Sampling::Centroid) => "@interpolate(linear, centroid) ",
                (Interpolation::Linear, Sampling::Sample) => "@interpolate(linear, sample) ",
            });
        }
    }
}
