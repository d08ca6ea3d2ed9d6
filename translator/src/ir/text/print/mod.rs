//! Prints a module's declarations. `code` prints its functions.

/// Appends formatted text to a printer's output.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        _ = std::fmt::Write::write_fmt(&mut $printer.out, format_args!($($format)*));
    }};
}

mod code;
mod labels;

use labels::{Declaration, Label, Labels};

use super::{image_words, lexer, literal, numbered_decorations};
use crate::ir::{
    Decorations, EntryPoint, Global, Handle, Image, ImageFormat, Length, Module, Op, Scalar, Space, Type, TypeKind,
    Value,
};

/// The text form of a module. If the module verifies, [`parse`](super::parse) gives it back.
pub fn print(module: &Module) -> String {
    let labels = Labels::of(module);
    let mut printer = Printer { module, labels: &labels, out: String::new(), source_line: None };
    printer.header();
    printer.paragraph();
    labels.declarations.iter().for_each(|&declaration| printer.declaration(declaration));
    printer.paragraph();
    module.entry_points.iter().for_each(|entry| printer.entry_point(entry));
    module.functions().for_each(|function| printer.function(function));
    let mut text = printer.out;
    text.truncate(text.trim_end().len() + 1);
    text
}

struct Printer<'m> {
    module: &'m Module,
    labels: &'m Labels,
    out: String,
    /// What the last `line` statement said.
    source_line: Option<(&'m str, u32)>,
}

fn flag_names<F: bitflags::Flags>(flags: F) -> impl Iterator<Item = String> {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase())
}

impl Printer<'_> {
    fn paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { ", " });
            print(self, item);
        }
    }

    fn flags(&mut self, flags: impl bitflags::Flags) {
        flag_names(flags).for_each(|name| put!(self, " {name}"));
    }

    fn attribute(&mut self, name: &str, argument: Option<impl std::fmt::Display>) {
        if let Some(argument) = argument {
            put!(self, " {name}({argument})");
        }
    }

    fn values_attribute(&mut self, name: &str, values: &[Value]) {
        if !values.is_empty() {
            put!(self, " {name}(");
            self.list(values, |printer, &value| printer.operand(value));
            self.out.push(')');
        }
    }

    fn name(&mut self, name: &str) {
        if lexer::is_word(name) { put!(self, "{name}") } else { put!(self, "{name:?}") }
    }

    fn label(&mut self, sigil: char, label: Option<Label>) {
        self.out.push(sigil);
        match label {
            Some(Label { name: Some(name), number }) => {
                self.name(&self.module.names[name]);
                if number != 0 {
                    put!(self, ".{number}");
                }
            }
            Some(Label { name: None, number }) => put!(self, "{number}"),
            None => self.out.push('?'),
        }
    }

    fn header(&mut self) {
        let source = &self.module.source;
        if let Some(version) = source.spirv {
            put!(self, "spirv {version}\n");
        }
        if let Some(version) = source.glsl_version {
            put!(self, "{} {version}\n", if source.is_es { "essl" } else { "glsl" });
        }
        if source.is_opengl {
            put!(self, "opengl\n");
        }
        if source.is_tgsi {
            put!(self, "tgsi\n");
        }
        if self.module.vulkan_memory_model {
            put!(self, "vulkan_memory_model\n");
        }
    }

    fn ty(&mut self, ty: Type) {
        match self.module.types.kind(ty) {
            TypeKind::Void | TypeKind::Numeric | TypeKind::Sampler => put!(self, "{}", self.module.types.describe(ty)),
            TypeKind::Struct(_) => self.label('$', self.labels.structs[ty]),
            TypeKind::Image(image) => self.image("image", image),
            TypeKind::SampledImage(image) => self.image("sampled_image", image),
            TypeKind::Pointer(pointee, space) => {
                put!(self, "ptr<{space}, ");
                self.ty(pointee);
                self.out.push('>');
            }
            TypeKind::Array(array) => {
                self.out.push('[');
                self.ty(array.element);
                match array.length {
                    Length::Fixed(length) => put!(self, "; {length}"),
                    Length::Specialized(length) if self.labels.values[length].is_some() => {
                        self.out.push_str("; ");
                        self.operand(length);
                    }
                    Length::Specialized(length) => {
                        self.out.push_str("; ");
                        self.typed_constant(length);
                    }
                    Length::Runtime => {}
                }
                self.attribute("stride", array.stride);
                self.out.push(']');
            }
        }
    }

    fn image(&mut self, keyword: &str, mut image: Image) {
        put!(self, "{keyword}<{}, {}", image.dimension, image.texel);
        image_words(&mut image).into_iter().filter(|(_, holds)| **holds).for_each(|(word, _)| put!(self, ", {word}"));
        if image.format != ImageFormat::Unknown {
            put!(self, ", {}", image.format);
        }
        self.out.push('>');
    }

    fn operand(&mut self, value: Value) {
        match self.labels.values[value] {
            None if self.module[value].op.is_constant() => self.constant(value),
            // Only a broken module has such a use, and the number helps to find the pass that made it.
            None => put!(self, "%?{}", value.index()),
            label => self.label('%', label),
        }
    }

    fn constant(&mut self, value: Value) {
        let scalar = self.module[value].ty.scalar();
        match scalar.zip(self.module.as_bits(value)).map(|(scalar, bits)| (scalar, literal::spell(scalar, bits))) {
            Some((Scalar::U32, text)) => put!(self, "{text}u"),
            Some((Scalar::Bool | Scalar::I32 | Scalar::F32, text)) if !text.starts_with("0x") => put!(self, "{text}"),
            _ => self.typed_constant(value),
        }
    }

    fn typed_constant(&mut self, value: Value) {
        let (module, ty) = (self.module, self.module[value].ty);
        if matches!(module[value].op, Op::Null | Op::Undefined) {
            self.out.push_str(if module[value].op == Op::Null { "null(" } else { "undefined(" });
            self.ty(ty);
            return self.out.push(')');
        }
        self.ty(ty);
        self.out.push('(');
        let parts = module.operands(value);
        let is_splat = ty.is_vector() && parts.len() as u32 == ty.rows() && parts.iter().all(|&part| part == parts[0]);
        match ty.scalar().zip(module.as_bits(value)) {
            Some((scalar, bits)) => put!(self, "{}", literal::spell(scalar, bits)),
            None if is_splat => self.operand(parts[0]),
            None => self.list(parts, |printer, &part| printer.operand(part)),
        }
        self.out.push(')');
    }

    fn declaration(&mut self, declaration: Declaration) {
        match declaration {
            Declaration::Struct(ty) => self.structure(ty),
            Declaration::Value(value) if self.module[value].op.is_constant() => {
                self.out.push_str("constant ");
                self.operand(value);
                self.out.push_str(" = ");
                self.constant(value);
            }
            Declaration::Value(value) => match self.module.global(value) {
                Some(global) => self.global(global),
                None => self.instruction(value),
            },
        }
        self.out.push('\n');
    }

    fn structure(&mut self, ty: Type) {
        let Some(definition) = self.module.types.as_struct(ty) else { return };
        self.out.push_str("struct ");
        self.ty(ty);
        self.out.push_str(if definition.is_block { " block" } else { "" });
        self.attribute("source_id", definition.source_id);
        self.out.push_str(" {\n");
        for member in &definition.members {
            self.out.push_str("    ");
            if let Some(name) = member.name {
                self.name(&self.module.names[name]);
                self.out.push_str(": ");
            }
            self.ty(member.ty);
            self.attribute("offset", member.offset);
            if let Some(matrix) = member.matrix {
                self.attribute(if matrix.row_major { "row_major" } else { "column_major" }, Some(matrix.stride));
            }
            self.decorations(member.decorations);
            self.out.push('\n');
        }
        self.out.push('}');
    }

    fn decorations(&mut self, mut decorations: Decorations) {
        self.attribute("built_in", decorations.built_in);
        numbered_decorations(&mut decorations).into_iter().for_each(|(name, number)| self.attribute(name, *number));
        self.attribute("semantic", decorations.semantic.map(|name| format!("{:?}", &self.module.names[name])));
        self.flags(decorations.qualifiers);
    }

    fn global(&mut self, global: &Global) {
        self.out.push_str("global ");
        self.operand(global.value);
        put!(self, ": {} ", self.module.space(global.value).unwrap_or(Space::Private));
        self.ty(self.module.pointee(global.value));
        self.decorations(global.decorations);
        self.flags(self.module[global.value].flags);
        self.values_attribute("initializer", global.initializer.as_slice());
        let counter = global.counter_buffer.filter(|&counter| self.module.global(counter).is_some());
        self.values_attribute("counter_buffer", counter.as_slice());
        self.attribute("source_id", global.source_id);
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        put!(self, "entry {} {:?} ", entry.stage, &self.module.names[entry.name]);
        self.label('@', self.labels.functions[entry.function]);
        self.values_attribute("interface", &entry.interface);
        self.values_attribute("workgroup_size", entry.workgroup_size.as_slice().as_flattened());
        self.attribute("invocations", entry.invocations);
        self.attribute("output_vertices", entry.output_vertices);
        entry.modes.iter().for_each(|mode| put!(self, " {mode}"));
        entry.float_controls.iter().for_each(|(control, width)| put!(self, " {control}({width})"));
        for &(scalar, flags) in &entry.fast_math_defaults {
            put!(self, " fast_math_default({scalar}");
            flag_names(flags).for_each(|name| put!(self, ", {name}"));
            self.out.push(')');
        }
        self.out.push('\n');
    }
}
