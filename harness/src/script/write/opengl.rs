//! An OpenGL-style case that was not read from a `.shader_test`, as one of those or as a shader library.

use super::{Unwritable, expected_numbers, number, spelt};
use crate::format::{Format, Number, Numeric, Scalar};
use crate::script::opengl::{
    Action, Attribute, BufferSlot, BufferTarget, Case, Component, Draw, Expected, Input, Profile, Requirement, Shape,
    State, Target, Uniform, Value, Vertices,
};
use crate::script::piglit::draws::PRIMITIVES;
use crate::script::sections::STAGES;
use crate::script::vkscript::types::scalar_name;
use crate::script::{Margin, PixelProbe, Relation, Stage, ValueProbe, deqp, keywords};

type Written<T = String> = Result<T, Unwritable>;

fn lacks(what: impl Into<String>) -> Unwritable {
    Unwritable { format: "a .shader_test", what: what.into() }
}

/// The name of a stage in a section's header.
pub fn section_name(stage: Stage) -> &'static str {
    spelt(STAGES, stage)
}

/// The number of a shader's `#version`.
fn glsl_version(text: &str) -> Option<u16> {
    let directive = text.lines().find_map(|line| line.trim().strip_prefix('#')?.trim_start().strip_prefix("version"));
    directive?.split_whitespace().next()?.parse().ok()
}

/// The lines of `[require]` that ask for a context with this version of GLSL, and at least that of OpenGL.
pub fn context(profile: Profile, glsl: u16, least: u16) -> String {
    let gl = match (profile, glsl) {
        (Profile::Es, ..300) => 20,
        (Profile::Es, _) | (_, 330..) => glsl / 10,
        (_, ..130) => 20 + u16::from(glsl == 120),
        _ => 17 + glsl / 10,
    }
    .max(least);
    let (api, language) = match profile {
        Profile::Es => (" ES", " ES"),
        Profile::Compatibility if gl > 30 => (" COMPAT", ""),
        Profile::Compatibility | Profile::Core => ("", ""),
    };
    format!("GL{api} >= {}.{}\nGLSL{language} >= {}.{:02}\n", gl / 10, gl % 10, glsl / 100, glsl % 100)
}

/// Each shader as a compiler with every extension gets it.
fn sources(case: &Case) -> impl Iterator<Item = (Stage, String)> {
    let shaders = case.programs.iter().flat_map(|program| &program.shaders);
    shaders.map(|shader| (shader.stage, String::from_utf8_lossy(&shader.source(|_| true)).into_owned()))
}

fn newest_version(case: &Case) -> u16 {
    let oldest = if case.profile == Profile::Es { 100 } else { 110 };
    sources(case).filter_map(|(_, text)| glsl_version(&text)).max().unwrap_or(oldest)
}

/// The text of a `.shader_test`. It has the commands that dEQP's cases use, and those for storage buffers.
pub fn shader_test(case: &Case) -> Written {
    let mut text = format!("[require]\n{}", context(case.profile, newest_version(case), 0));
    for requirement in &case.requirements {
        if let Requirement::Extension(choices) = requirement {
            text.extend(choices.first().map(|name| format!("{name}\n")));
        }
    }
    let [width, height] = case.window;
    let settings = [
        (case.programs.len() > 1, "SSO ENABLED".to_owned()),
        (case.has_depth, "depthbuffer".to_owned()),
        (!case.commands.is_empty(), format!("SIZE {width} {height}")),
        (case.ignores_missing_uniforms && !case.commands.is_empty(), "ignore_missing_uniforms".to_owned()),
        (!case.options.is_empty(), format!("OPTIONS {}", case.options.join(" "))),
    ];
    text.extend(settings.into_iter().filter(|setting| setting.0).map(|setting| setting.1 + "\n"));
    for (stage, source) in sources(case) {
        text += &format!("\n[{} shader]\n{}", section_name(stage), section_body(&source));
    }
    let mut writer = Commands { case, header: String::new(), rows: Vec::new(), tolerance: None };
    let commands = case.commands.iter().map(|command| writer.command(&command.action)).collect::<Written>()?;
    if !writer.header.is_empty() {
        text += &format!("\n[vertex data]\n{}\n{}\n", writer.header, writer.rows.join("\n"));
    }
    match case.expected {
        Expected::Builds | Expected::Compiles if commands.is_empty() => Ok(text + "\n[test]\nlink success\n"),
        Expected::Builds => Ok(format!("{text}\n[test]\n{commands}")),
        Expected::LinkError => Ok(text + "\n[test]\nlink error\n"),
        _ => Err(lacks("that a shader must not compile")),
    }
}

/// `code` with no line that would open a section.
pub fn section_body(code: &str) -> String {
    code.trim_end().lines().map(|line| format!("{}{line}\n", if line.starts_with('[') { " " } else { "" })).collect()
}

struct Commands<'a> {
    case: &'a Case,
    /// The columns and the rows of `[vertex data]`, which all draws share.
    header: String,
    rows: Vec<String>,
    tolerance: Option<String>,
}

impl Commands<'_> {
    fn command(&mut self, action: &Action) -> Written {
        Ok(match action {
            Action::Uniform(Uniform::Named { name, block_element: 0 }, Value { shape, components }) => {
                format!("uniform {} {name} {}\n", type_name(*shape, components[0]), list(components))
            }
            Action::Clear { color, depth } => {
                let color = color.map(|color| format!("clear color {}\n", list(&color.map(Component::Float))));
                let depth = depth.map(|depth| format!("clear depth {depth:?}\n"));
                format!("{}{}clear\n", color.unwrap_or_default(), depth.unwrap_or_default())
            }
            &Action::BindTexture { unit, texture, .. } => {
                let texture = &self.case.textures[texture.0];
                if (texture.target, texture.size, texture.format) != (Target::D2, [1; 3], Format::R8G8B8A8_UNORM) {
                    return Err(lacks("a texture's own texels"));
                }
                let color = tuple(&texture.format.color(&texture.levels[0]));
                let clamp = ["s", "t"].map(|axis| format!("texparameter 2D wrap_{axis} clamp_to_edge\n")).concat();
                format!("texture checkerboard {unit} 0 (2, 2) {color} {color}\n{clamp}")
            }
            Action::Set(State::PatchVertices(count)) => format!("patch parameter vertices {count}\n"),
            Action::Set(State::Enabled(switch, true)) => format!("enable {switch}\n"),
            Action::Set(State::ProvokingFirst(true)) => "provoking vertex first\n".to_owned(),
            Action::Draw(draw) => self.draw(draw)?,
            Action::Dispatch { workgroups: [x, y, z], size: None } => format!("compute {x} {y} {z}\n"),
            Action::NewBuffer(BufferSlot { target: BufferTarget::Storage, index }, size) => {
                format!("ssbo {index} {size}\n")
            }
            Action::WriteBuffer { slot: BufferSlot { target: BufferTarget::Storage, index }, offset, bytes } => {
                let words = bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned::<i32>).zip((*offset..).step_by(4));
                words.map(|(word, offset)| format!("ssbo {index} subdata int {offset} {word}\n")).collect()
            }
            Action::Probe { pixels, .. } => self.pixels(pixels),
            Action::ProbeBuffer(BufferSlot { target: BufferTarget::Storage, index }, probe) => values(*index, probe)?,
            _ => return Err(lacks("one of the case's commands")),
        })
    }

    fn draw(&mut self, draw: &Draw) -> Written {
        let order: Vec<_> = match &draw.vertices {
            Vertices::Range(range) => range.clone().collect(),
            Vertices::Indexed { indices, base_vertex } => indices.iter().map(|index| index + base_vertex).collect(),
            Vertices::Ranges(_) => return Err(lacks("several draws in one call")),
        };
        let header = draw.attributes.iter().map(columns).collect::<Written<Vec<_>>>()?.join(" ");
        if !self.rows.is_empty() && header != self.header || draw.instances.start > 0 {
            return Err(lacks("draws with different attributes, or a base instance"));
        }
        let row = |&vertex: &u32| {
            let value = |it: &Attribute| it.data.chunks(it.shape.components()).nth(vertex as usize).map(list);
            Some(draw.attributes.iter().map(value).collect::<Option<Vec<_>>>()?.join("  "))
        };
        let rows = order.iter().map(row).collect::<Option<Vec<_>>>().ok_or_else(|| lacks("missing vertices"))?;
        let first = self.rows.windows(rows.len().max(1)).position(|known| known == rows).unwrap_or_else(|| {
            self.rows.extend_from_slice(&rows);
            self.rows.len() - rows.len()
        });
        self.header = header;
        let primitive = spelt(PRIMITIVES, draw.primitive);
        Ok(match draw.instances.len() {
            1 => format!("draw arrays GL_{primitive} {first} {}\n", rows.len()),
            count => format!("draw arrays instanced GL_{primitive} {first} {} {count}\n", rows.len()),
        })
    }

    fn pixels(&mut self, PixelProbe { origin: [x, y], size, color, alpha, margins }: &PixelProbe) -> String {
        let limit = |channel: usize, color: f64| match margins[channel] {
            // `shader_runner` compares in single precision, where no tolerance at all would fail a right level.
            Margin::Absolute(limit) => limit.max(0.001),
            Margin::Percent(percent) => percent / 100.0 * color,
        };
        let alpha_limit = alpha.map_or(1.0, |alpha| limit(3, alpha));
        let limits = [limit(0, color[0]), limit(1, color[1]), limit(2, color[2]), alpha_limit];
        let tolerance = format!("tolerance {}\n", list(&limits.map(|limit| Component::Float(limit as f32))));
        let is_new = self.tolerance.replace(tolerance.clone()).is_none_or(|old| old != tolerance);
        let color = [color[0], color[1], color[2], alpha.unwrap_or(1.0)];
        let probe = match *size == self.case.window {
            true => format!("probe all rgba {}\n", list(&color.map(|channel| Component::Float(channel as f32)))),
            false => format!("probe rect rgba ({x}, {y}, {}, {}) {}\n", size[0], size[1], tuple(&color)),
        };
        if is_new { tolerance + &probe } else { probe }
    }
}

/// The lines that probe a storage buffer. `shader_runner` has no tolerance there, so a margin is two bounds.
pub fn values(binding: u32, probe: &ValueProbe) -> Written {
    let mut text = String::new();
    for (offset, scalar, value) in expected_numbers(probe) {
        let middle = value.to_f64();
        let name = scalar_name(scalar).filter(|_| scalar.bits >= 32 && middle.is_finite());
        let name = name.ok_or_else(|| lacks("probes of narrow numbers, infinities and NaNs"))?.trim_end_matches("_t");
        let around = |limit: f64| match value {
            _ if limit == 0.0 => vec![(Relation::Equal, value)],
            Number::Float(_) => vec![
                (Relation::GreaterOrEqual, scalar.decode(scalar.nearest(middle - limit))),
                (Relation::LessOrEqual, scalar.decode(scalar.nearest(middle + limit))),
            ],
            Number::Integer(value) => {
                let least = if scalar.numeric == Numeric::Sint { -(1 << (scalar.bits - 1)) } else { 0 };
                let bound = |value: i128| Number::Integer(value.clamp(least, least + i128::from(scalar.mask())));
                let limit = limit as i128;
                vec![(Relation::GreaterOrEqual, bound(value - limit)), (Relation::LessOrEqual, bound(value + limit))]
            }
        };
        let bounds = match probe.relation {
            Relation::Near(Margin::Absolute(limit)) => around(limit),
            Relation::Near(Margin::Percent(percent)) => around(percent / 100.0 * middle.abs()),
            relation => vec![(relation, value)],
        };
        for (relation, value) in bounds {
            let sign = spelt(keywords::RELATIONS, relation);
            // `shader_runner` reads a decimal `uint` as an `int`.
            let value = match value {
                Number::Integer(large @ 0x8000_0000..) if scalar.bits == 32 => format!("{large:#x}"),
                value => number(value),
            };
            text += &format!("probe ssbo {name} {binding} {offset} {sign} {value}\n");
        }
    }
    Ok(text)
}

fn columns(Attribute { input, first_column, shape, data }: &Attribute) -> Written {
    let (Input::Named(name), Some(&first)) = (input, data.first()) else { return Err(lacks("a nameless attribute")) };
    let (scalar, type_name) = (type_name(Shape { columns: 1, rows: 1 }, first), type_name(*shape, first));
    let index =
        |column| if shape.columns > 1 { format!("/{}", first_column + u32::from(column)) } else { String::new() };
    Ok(Vec::from_iter((0..shape.columns).map(|at| format!("{name}/{scalar}/{type_name}{}", index(at)))).join(" "))
}

fn type_name(Shape { columns, rows }: Shape, component: Component) -> String {
    let (numeric, bits, prefix) = match component {
        Component::Float(_) => (Numeric::Sfloat, 32, ""),
        Component::Double(_) => (Numeric::Sfloat, 64, "d"),
        Component::Int(_) | Component::Bool(_) => (Numeric::Sint, 32, "i"),
        Component::Uint(_) => (Numeric::Uint, 32, "u"),
        Component::Int64(_) => (Numeric::Sint, 64, "i64"),
        Component::Uint64(_) => (Numeric::Uint, 64, "u64"),
    };
    match (columns, rows) {
        (1, 1) => scalar_name(Scalar { numeric, bits }).unwrap_or_default().to_owned(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("{prefix}mat{rows}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    }
}

fn list(components: &[Component]) -> String {
    let word = |component: &Component| match *component {
        Component::Float(value) => format!("{value:?}"),
        Component::Double(value) => format!("{value:?}"),
        Component::Int(value) => value.to_string(),
        Component::Int64(value) => value.to_string(),
        other => other.bits().to_string(),
    };
    Vec::from_iter(components.iter().map(word)).join(" ")
}

fn tuple(values: &[f64]) -> String {
    format!("({})", Vec::from_iter(values.iter().map(|&value| format!("{:?}", value as f32))).join(", "))
}

/// A piece of a shader library.
pub enum LibraryPiece {
    /// Its own words.
    Text(String),
    /// A shader's code, in which each backslash has yet to be doubled.
    Shader(String),
}

/// A library with just `case`, which only builds its programs, under `name`.
pub fn library(case: &Case, name: &str) -> Vec<LibraryPiece> {
    let version = newest_version(case);
    let suffix = match case.profile {
        Profile::Es => " es",
        Profile::Compatibility if version > 130 => " compatibility",
        Profile::Compatibility | Profile::Core => "",
    };
    let mut head = format!("case {name}\nversion {version}{suffix}\nexpect {}\n", deqp::verdict_name(case.expected));
    if !case.options.is_empty() {
        head += &format!("options {:?}\n", case.options.join(" "));
    }
    let (mut pieces, mut sources) = (vec![LibraryPiece::Text(head)], sources(case));
    for program in &case.programs {
        let mut stages = Vec::from_iter(program.shaders.iter().map(|it| section_name(it.stage).replace(' ', "_")));
        let names = stages.clone();
        stages.dedup();
        let opening = format!("pipeline_program\nactive_stages {{{}}}\n", stages.join(", "));
        pieces.extend(program.separable.then_some(LibraryPiece::Text(opening)));
        for (name, (_, source)) in names.iter().zip(&mut sources) {
            let [before, after] = [format!("{name} \"\"\n"), "\"\"\n".to_owned()].map(LibraryPiece::Text);
            pieces.extend([before, LibraryPiece::Shader(source), after]);
        }
        pieces.extend(program.separable.then(|| LibraryPiece::Text("end\n".to_owned())));
    }
    pieces.push(LibraryPiece::Text("end\n".to_owned()));
    pieces
}
