//! The header, and functions with their parameters and attributes.
//!
//! MSL has no variables outside functions. The entry point receives or declares them all, and hands each function those
//! that it uses, under the same names.

use super::Printer;
use crate::back::Class;
use crate::back::msl::lower::{Attribute, Declaration};
use crate::back::msl::{Platform, Resource, Version};
use crate::back::text::Statements;
use crate::ir::{FunctionId, Mode, Space, Stage, Value};
use crate::passes::locations::{Interpolation, Sampling};

impl Printer<'_> {
    pub(super) fn header(&self) -> String {
        let (interface, is_ios) = (&self.lowering.interface, self.lowering.options.platform == Platform::Ios);
        let tenths = interface.version.tenths();
        let mut text = String::with_capacity(self.declarations.len() + self.out.len() + 192);
        text.push_str(match (interface.version >= Version::V3_0, is_ios) {
            (true, _) => "// Compile with -std=metal",
            (false, true) => "// Compile with -std=ios-metal",
            (false, false) => "// Compile with -std=macos-metal",
        });
        text.extend([b'0' + tenths / 10, b'.', b'0' + tenths % 10].map(char::from));
        text.push_str(match interface.needs_safe_math {
            true => " -fno-fast-math\n#pragma METAL fp math_mode(safe)\n#pragma METAL fp contract(off)\n",
            false => "\n",
        });
        text.push_str("#include <metal_stdlib>\n\nusing namespace metal;\n\n");
        text
    }

    pub(super) fn function(&mut self, function: FunctionId) {
        let (module, lowering) = (self.module, self.lowering);
        let is_entry = function == lowering.entry;
        self.begin_function();
        if !self.out.is_empty() {
            self.push("\n");
        }
        let tests_early = || module.entry_points[0].modes.contains(&Mode::EarlyFragmentTests);
        self.push(match lowering.stage {
            _ if !is_entry => "static ",
            Stage::Vertex => "vertex ",
            Stage::Fragment if tests_early() => "[[early_fragment_tests]]\nfragment ",
            Stage::Fragment => "fragment ",
            _ => "kernel ",
        });
        self.type_name(module[function].result);
        self.push(" ");
        let name = self.function_name(function);
        self.identifier(name);
        self.push("(");
        if is_entry {
            self.entry_parameters()
        } else {
            self.parameters(function)
        }
        self.push(")");
        self.open();
        if is_entry {
            self.module_variables();
        }
        self.function_body(function);
        self.close();
        self.push("\n");
    }

    fn parameters(&mut self, function: FunctionId) {
        let (module, lowering) = (self.module, self.lowering);
        let own = module.instructions(module[function].parameters);
        for (index, parameter) in own.chain(lowering.captures[function].iter().copied()).enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            match module.space(parameter) {
                None => self.declare(parameter, module.type_of(parameter)),
                Some(Space::Input) if module.pointee(parameter).is_numeric() => {
                    self.declare(parameter, module.pointee(parameter));
                }
                Some(Space::UniformConstant) => self.handle(parameter, false),
                Some(_) => {
                    self.address_space(parameter);
                    self.declare_reference(parameter);
                }
            }
        }
    }

    fn entry_parameters(&mut self) {
        let (module, lowering) = (self.module, self.lowering);
        let arguments = lowering.declarations.iter().filter(|declaration| declaration.alias_of.is_none());
        let is_tall = lowering.parameters.len() + arguments.clone().count() > 1;
        let mut separator = if is_tall { "\n    " } else { "" };
        for &(variable, attribute) in &lowering.parameters {
            self.push(std::mem::replace(&mut separator, ",\n    "));
            self.declare(variable, module.pointee(variable));
            self.attribute(Attribute::BuiltIn(attribute));
        }
        for &Declaration { variable, resource, index, .. } in arguments {
            self.push(std::mem::replace(&mut separator, ",\n    "));
            if resource.class() == Class::Buffer {
                self.address_space(variable);
                self.declare_reference(variable);
            } else {
                self.handle(variable, true);
            }
            self.push(match resource.class() {
                Class::Buffer => " [[buffer(",
                Class::Texture => " [[texture(",
                _ => " [[sampler(",
            });
            self.integer(index);
            let is_shared = match resource {
                Resource::Texture { image, .. } => image.storage,
                _ => matches!(resource, Resource::Device { .. }),
            };
            self.push(if lowering.is_interlocked && is_shared { "), raster_order_group(0)]]" } else { ")]]" });
        }
        self.push(if is_tall { "\n" } else { "" });
    }

    /// Declares a texture, a sampler or an array of them. A function takes an array by reference.
    fn handle(&mut self, variable: Value, is_entry: bool) {
        let Some(declaration) = self.lowering.declaration(variable) else { return };
        let is_reference = !is_entry && self.module.types.as_array(self.module.pointee(variable)).is_some();
        self.push(if is_reference { "thread " } else { "" });
        self.handle_type(variable, declaration.resource, declaration.is_coherent);
        self.push(if is_reference { "& " } else { " " });
        self.name(variable);
    }

    fn module_variables(&mut self) {
        let (module, lowering) = (self.module, self.lowering);
        for declaration in &lowering.declarations {
            let (Some(first), variable) = (declaration.alias_of, declaration.variable) else { continue };
            self.indent();
            self.address_space(variable);
            self.declare_reference(variable);
            self.push(" = *(");
            self.address_space(variable);
            self.type_name(module.pointee(variable));
            self.push("*)&");
            self.name(first);
            self.push(";\n");
        }
        for &variable in &lowering.captures[lowering.entry] {
            let (before, after) = match module.space(variable) {
                Some(Space::Workgroup) => ("threadgroup ", ";\n"),
                Some(Space::Private) => ("", ";\n"),
                Some(Space::Output) => ("", " = {};\n"),
                _ => continue,
            };
            self.indent();
            self.push(before);
            self.declare(variable, module.pointee(variable));
            self.push(after);
        }
    }

    /// Writes the qualifiers of what a variable or a parameter points to.
    pub(super) fn address_space(&mut self, variable: Value) {
        match self.module.space(variable) {
            Some(Space::Uniform | Space::PushConstant) => self.push("constant "),
            Some(Space::Workgroup) => self.push("threadgroup "),
            Some(Space::Storage) => {
                let lowering = self.lowering;
                let Some(declaration) = lowering.declaration(variable) else { return };
                let is_written = matches!(declaration.resource, Resource::Device { is_written: true, .. });
                self.push(if is_written { "" } else { "const " });
                self.push(match declaration.is_coherent {
                    true if lowering.has(Version::V3_2) => "volatile coherent(device) device ",
                    true => "volatile device ",
                    false => "device ",
                });
            }
            _ => self.push("thread "),
        }
    }

    pub(super) fn attribute(&mut self, attribute: Attribute) {
        self.push(" [[");
        match attribute {
            Attribute::BuiltIn(text) => self.push(text),
            Attribute::Numbered(opening, number) => self.numbered(opening, number),
            Attribute::Interpolant(varying) => self.numbered("user(locn", varying.location),
            Attribute::Color(varying) => {
                self.numbered("color(", varying.location);
                varying.blend_source.into_iter().for_each(|source| self.numbered(", index(", source));
            }
            Attribute::Interpolated(varying) => {
                self.numbered("user(locn", varying.location);
                self.push(match (varying.interpolation, varying.sampling) {
                    (Interpolation::Flat, _) => ", flat",
                    (Interpolation::Perspective, Sampling::Center) => "",
                    (Interpolation::Perspective, Sampling::Centroid) => ", centroid_perspective",
                    (Interpolation::Perspective, Sampling::Sample) => ", sample_perspective",
                    (Interpolation::Linear, Sampling::Center) => ", center_no_perspective",
                    (Interpolation::Linear, Sampling::Centroid) => ", centroid_no_perspective",
                    (Interpolation::Linear, Sampling::Sample) => ", sample_no_perspective",
                });
            }
        }
        self.push("]]");
    }

    fn numbered(&mut self, opening: &str, number: u32) {
        self.push(opening);
        self.integer(number);
        self.push(")");
    }
}
