//! The GLSL around a case's own: what `${NAME}` stands for, and the other stage of a `both` case.
//!
//! Cases can see the names that dEQP declares and depend on its margins, so both are kept. Every input is a
//! floating-point attribute. The fragment shader compares each output with the uniform `ref_NAME`, and draws white if
//! all agree.

use super::values::{Column, Kind, Type, Values};
use crate::script::build::intern;
use crate::script::opengl::{Shape, Version};
use crate::script::{Parsed, Stage, limits, require};

/// The attribute that holds the corners of the quad.
pub(super) const POSITION: &str = "dEQP_Position";

/// Each placeholder's name and text.
pub(super) type Placeholders = Vec<(&'static str, String)>;

/// Writes GLSL for one case.
pub(super) struct Writer<'a> {
    pub version: Version,
    pub values: &'a Values,
    /// The stage that a `both` shader is tested in.
    pub only: Option<Stage>,
}

impl Writer<'_> {
    /// The name of the attribute that carries `input`.
    pub fn attribute(&self, input: &Column) -> String {
        let is_direct = input.type_.is_float() && self.only != Some(Stage::Fragment);
        format!("{}{}", if is_direct { "" } else { "a_" }, input.name)
    }

    /// What the placeholders in a shader of `stage` stand for.
    pub fn placeholders(&self, stage: Stage) -> Placeholders {
        match self.only {
            Some(Stage::Vertex) => self.both_as_vertex(),
            Some(_) => self.both_as_fragment(),
            None => self.whole_program(stage),
        }
    }

    fn both_as_vertex(&self) -> Placeholders {
        let outputs = &self.values.outputs;
        let converted = || outputs.iter().filter(|output| !output.type_.is_float());
        let declarations = self.attributes() + &self.varyings(outputs, "out") + &lines(converted(), global);
        let store = |output: &Column| format!("{} = {}({});", varying(output), output.type_.as_float(), output.name);
        vec![
            ("DECLARATIONS", declarations),
            ("SETUP", self.converted_inputs(|input| self.attribute(input))),
            ("OUTPUT", position() + &lines(converted(), store)),
            ("POSITION_FRAG_COLOR", "gl_Position".to_owned()),
        ]
    }

    fn both_as_fragment(&self) -> Placeholders {
        // Interpolation may leave an integer just short of itself, and the conversion rounds towards zero.
        let nudge = |input: &Column| if input.type_.kind == Kind::Int { " * 1.0025" } else { "" };
        vec![
            ("DECLARATIONS", self.judge() + &self.varyings(&self.values.inputs, "in") + &self.output_globals()),
            ("SETUP", self.converted_inputs(|input| varying(input) + nudge(input))),
            ("OUTPUT", self.judgement()),
            ("POSITION_FRAG_COLOR", self.color().to_owned()),
        ]
    }

    fn whole_program(&self, stage: Stage) -> Placeholders {
        // The case declares the struct, block or array of which a uniform is a part.
        let plain = self.values.uniforms.iter().filter(|uniform| !uniform.name.contains(['.', '[']));
        let uniforms = lines(plain, |uniform| format!("uniform {}", global(uniform)));
        let patch_limit = ("GL_MAX_PATCH_VERTICES", "gl_MaxPatchVertices".to_owned());
        match stage {
            Stage::Vertex => vec![
                ("VERTEX_DECLARATIONS", self.attributes() + &uniforms),
                ("VERTEX_SETUP", self.converted_inputs(|input| self.attribute(input))),
                ("VERTEX_OUTPUT", position()),
            ],
            Stage::TessellationControl => {
                let levels = [("Inner", 2), ("Outer", 4)]
                    .map(|(side, count)| lines(0..count, |index| format!("gl_TessLevel{side}[{index}] = 2.0;")));
                let copy = "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;";
                vec![
                    ("TESSELLATION_CONTROL_DECLARATIONS", format!("layout(vertices = 3) out;\n{uniforms}")),
                    ("TESSELLATION_CONTROL_OUTPUT", format!("{copy}\n{}", levels.concat())),
                    patch_limit,
                ]
            }
            Stage::TessellationEvaluation => {
                let terms = [0, 1, 2].map(|index| format!("gl_TessCoord[{index}] * gl_in[{index}].gl_Position"));
                vec![
                    ("TESSELLATION_EVALUATION_DECLARATIONS", format!("layout(triangles) in;\n{uniforms}")),
                    ("TESSELLATION_EVALUATION_OUTPUT", format!("gl_Position = {};\n", terms.join(" + "))),
                    patch_limit,
                ]
            }
            Stage::Geometry => {
                let layouts = "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;";
                vec![("GEOMETRY_DECLARATIONS", format!("{layouts}\n{uniforms}"))]
            }
            Stage::Fragment => vec![
                ("FRAGMENT_DECLARATIONS", self.judge() + &self.output_globals() + &uniforms),
                ("FRAGMENT_OUTPUT", self.judgement()),
                ("FRAG_COLOR", self.color().to_owned()),
            ],
            Stage::Compute => Vec::new(),
        }
    }

    /// The vertex shader that hands the inputs to a `both` shader.
    pub fn feeding_vertex_shader(&self) -> String {
        let inputs = &self.values.inputs;
        let copies = lines(inputs, |input| format!("{} = {};", varying(input), self.attribute(input)));
        self.whole_shader("highp", &(self.attributes() + &self.varyings(inputs, "out")), &(position() + &copies))
    }

    /// The fragment shader that judges the outputs of a `both` shader.
    pub fn judging_fragment_shader(&self) -> String {
        let outputs = &self.values.outputs;
        let declarations = self.judge() + &self.varyings(outputs, "in") + &lines(outputs, reference);
        let precision = self.spelling("highp", "mediump");
        self.whole_shader(precision, &declarations, &self.judgement())
    }

    fn whole_shader(&self, precision: &str, declarations: &str, body: &str) -> String {
        let types = ["float", "int"].into_iter().filter(|_| self.has_precision());
        let precisions = lines(types, |type_| format!("precision {precision} {type_};"));
        format!("{}\n{precisions}{declarations}void main()\n{{\n{body}}}\n", self.version)
    }

    /// `modern`, in a language that has `in` and `out` variables.
    fn spelling<'a>(&self, modern: &'a str, early: &'a str) -> &'a str {
        if self.version.since(300, 130) { modern } else { early }
    }

    fn has_precision(&self) -> bool {
        self.version.since(100, 130)
    }

    fn color(&self) -> &str {
        self.spelling("dEQP_FragColor", "gl_FragColor")
    }

    fn attributes(&self) -> String {
        let storage = self.spelling("in", "attribute");
        let declare = |input: &Column| format!("{storage} {} {};", input.type_.as_float(), self.attribute(input));
        let precision = if self.has_precision() { "highp " } else { "" };
        format!("{storage} {precision}vec4 {POSITION};\n{}", lines(&self.values.inputs, declare))
    }

    fn varyings(&self, columns: &[Column], direction: &str) -> String {
        let storage = self.spelling(direction, "varying");
        lines(columns, |column| format!("{storage} {} {};", column.type_.as_float(), varying(column)))
    }

    /// Declares each input that is not a float, from the floats that `source` gives.
    fn converted_inputs(&self, source: impl Fn(&Column) -> String) -> String {
        let inputs = self.values.inputs.iter().filter(|input| !input.type_.is_float());
        lines(inputs, |input @ Column { type_, name, .. }| format!("{type_} {name} = {type_}({});", source(input)))
    }

    fn output_globals(&self) -> String {
        lines(&self.values.outputs, |output| format!("{}\n{}", reference(output), global(output)))
    }

    /// The declarations that the [judgement](Self::judgement) needs.
    fn judge(&self) -> String {
        let mut types = Vec::new();
        self.values.outputs.iter().for_each(|output| _ = intern(&mut types, output.type_));
        let layout = if self.version.since(300, 330) { "layout(location = 0) " } else { "" };
        let color = self.spelling("out mediump vec4 dEQP_FragColor;\n", "");
        lines(types, |type_| comparison(type_, self.only == Some(Stage::Vertex))) + layout + color
    }

    fn judgement(&self) -> String {
        let compare = |output: &Column| {
            let actual = if self.only == Some(Stage::Vertex) { varying(output) } else { output.name.clone() };
            format!("isOk({actual}, ref_{}{})", output.name, if output.type_.is_float() { ", 0.05" } else { "" })
        };
        match Vec::from_iter(self.values.outputs.iter().map(compare)).join(" && ").as_str() {
            "" => format!("{} = vec4(1.0);\n", self.color()),
            all => format!("bool RES = {all};\n{} = vec4(RES, RES, RES, 1.0);\n", self.color()),
        }
    }
}

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

fn position() -> String {
    format!("gl_Position = {POSITION};\n")
}

fn varying(column: &Column) -> String {
    format!("{}{}", if column.type_.is_float() { "" } else { "v_" }, column.name)
}

fn global(Column { type_, name, .. }: &Column) -> String {
    format!("{type_} {name};")
}

fn reference(Column { type_, name, .. }: &Column) -> String {
    format!("uniform {type_} ref_{name};")
}

/// The overload of `isOk` for a reference `b` of `type_`. The actual value `a` is of floats if it is `interpolated`.
fn comparison(type_: Type, interpolated: bool) -> String {
    let Shape { columns, rows } = type_.shape;
    let actual = if interpolated { type_.as_float() } else { type_ };
    let test = match (type_.kind, rows) {
        (Kind::Float, 1) => "abs(a - b) <= margin * abs(b) + margin".to_owned(),
        (Kind::Float, _) if columns == 1 => "all(lessThanEqual(abs(a - b), margin * abs(b) + margin))".to_owned(),
        (Kind::Float, _) => {
            let column = |index| format!("all(lessThanEqual(abs(a[{index}] - b[{index}]), vec{rows}(margin)))");
            Vec::from_iter((0..columns).map(column)).join(" && ")
        }
        _ if !interpolated => "a == b".to_owned(),
        (Kind::Bool, 1) => "(a > 0.5) == b".to_owned(),
        (Kind::Bool, _) => format!("greaterThan(a, {actual}(0.5)) == b"),
        (_, 1) => format!("float(b) <= a + 0.5 && a + 0.5 <= float(b + {type_}(1))"),
        _ => format!("{type_}(floor(a + 0.5)) == b"),
    };
    let margin = if type_.is_float() { ", float margin" } else { "" };
    format!("bool isOk({actual} a, {type_} b{margin}) {{ return {test}; }}")
}

/// Replaces each `${NAME}` or `${NAME:FLAG}` of `template`.
pub(super) fn expand(template: &str, placeholders: &Placeholders) -> Parsed<String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once("${") {
        let closed = after.split_once('}').filter(|(inside, _)| !inside.contains('\n'));
        let (inside, after) = closed.ok_or_else(|| "a `${` in a shader has no `}`".to_owned())?;
        let (name, flag) = inside.split_once(':').unwrap_or((inside, ""));
        let default = if flag == "opt" { Some("") } else { flag.strip_prefix("default=") };
        require!(default.is_some() || ["", "single-line"].contains(&flag), "unknown flag in `${{{inside}}}`");
        let known = placeholders.iter().find(|row| row.0 == name).map(|row| row.1.as_str());
        let replacement = known.or(default).ok_or_else(|| {
            let names: Vec<_> = placeholders.iter().map(|row| row.0).collect();
            format!("`${{{name}}}` means nothing in this shader, which has {}", names.join(", "))
        })?;
        text += before;
        text += &if flag == "single-line" { replacement.replace('\n', " ") } else { replacement.to_owned() };
        require!(text.len() as u64 <= limits::FILE_BYTES, "a shader grows past {} MiB", limits::FILE_BYTES >> 20);
        rest = after;
    }
    Ok(text + rest)
}

/// The offset of the first line that is not a directive, which is where dEQP puts `#extension` lines.
pub(super) fn after_directives(text: &str) -> usize {
    text.split_inclusive('\n')
        .take_while(|line| line.trim_start_matches([' ', '\t']).starts_with('#'))
        .map(str::len)
        .sum()
}
