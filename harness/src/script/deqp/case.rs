//! From a definition to the case that runs: its programs, and a draw for each row of values.

use super::definition::{Definition, Expectation, STAGES, Sources};
use super::shaders::{self, POSITION, Writer};
use super::tokens::shader_text;
use super::values::{Column, Values};
use crate::format::Format;
use crate::script::opengl::{
    Action, Attribute, Author, Case, Command, Draw, Expected, Input, Primitive, Program, Requirement, Sampling, Shader,
    Shape, Target, Texture, TextureId, Uniform, Vertices,
};
use crate::script::{Margin, Parsed, PixelProbe, Problem, Stage, require};

/// Every pixel does the same work, so a small window proves what dEQP's 128 by 128 does.
const WINDOW: [u32; 2] = [16, 16];
/// Neither the white of agreement nor the black of a wrong value.
const BACKGROUND: [f32; 4] = [0.125, 0.25, 0.5, 1.0];
const CORNERS: [[f32; 4]; 4] = [[-1., -1., 0., 1.], [-1., 1., 0., 1.], [1., -1., 0., 1.], [1., 1., 0., 1.]];
const INDICES: [u32; 6] = [0, 1, 2, 1, 3, 2];

/// `only` is the stage that a `both` shader is tested in.
pub(super) fn build(definition: &Definition, only: Option<Stage>) -> Parsed<Case> {
    let Definition { path, line, version, sources, pipeline, .. } = definition;
    if definition.draws_values {
        return Err(Problem::NotImplemented("`output_color` in a shader library".to_owned()));
    }
    let no_values = Values::default();
    let writer = Writer { version: *version, values: definition.values.as_ref().unwrap_or(&no_values), only };
    let programs = programs(definition, &writer)?;

    let mut requirements = definition.requirements.clone();
    let extensions = pipeline.iter().chain([sources]).flat_map(|sources| &sources.extensions);
    requirements.extend(extensions.map(|extension| Requirement::Extension(extension.choices.clone())));
    let (expected, commands) = match definition.expectation {
        Expectation::Verdict(expected) => (expected, Vec::new()),
        Expectation::Draws => {
            let rows = writer.values.rows()?;
            let textures = definition.textures.iter().enumerate().map(|(index, &(unit, _))| Action::BindTexture {
                unit,
                texture: TextureId(index),
                sampling: Sampling::nearest(),
            });
            let actions = textures.chain((0..rows).flat_map(|row| draw(&writer, primitive(&programs), row)));
            (Expected::Builds, actions.map(|action| Command { line: *line, action }).collect())
        }
    };
    let case = Case::new(path, *line, version.profile, programs, expected);
    let texture = |(_, color): &(u32, [f32; 4])| {
        let texel = color.map(|channel| (channel * 255.0).round() as u8);
        Texture::new(Target::D2, Format::R8G8B8A8_UNORM, [1; 3], texel.to_vec())
    };
    let textures = definition.textures.iter().map(texture).collect();
    Ok(Case { requirements, textures, options: definition.options.clone(), window: WINDOW, commands, ..case })
}

fn programs(Definition { both, sources, pipeline, .. }: &Definition, writer: &Writer<'_>) -> Parsed<Vec<Program>> {
    if let Some((written, stage)) = both.as_ref().zip(writer.only) {
        require!(sources.shaders.is_empty() && pipeline.is_empty(), "a case with `both` can have no other shader");
        let other = match stage {
            Stage::Vertex => Shader::new(Stage::Fragment, writer.judging_fragment_shader(), Author::Harness),
            _ => Shader::new(Stage::Vertex, writer.feeding_vertex_shader(), Author::Harness),
        };
        return Ok(vec![Program { shaders: vec![shader(stage, written, sources, writer)?, other], separable: false }]);
    }
    let separable = !pipeline.is_empty();
    require!(
        !separable || sources.shaders.is_empty() && sources.extensions.is_empty(),
        "a case with pipeline programs can have no shader or extension outside them"
    );
    let all = if separable { pipeline.as_slice() } else { std::slice::from_ref(sources) };
    for &(name, stage) in STAGES {
        let count = all.iter().filter(|sources| sources.has(stage)).count();
        require!(count > 0 || !matches!(stage, Stage::Vertex | Stage::Fragment), "the case has no {name} shader");
        require!(count <= 1, "the {name} stage is active in {count} programs");
    }
    let program = |sources: &Sources| {
        let shaders = sources.shaders.iter().map(|(stage, written)| shader(*stage, written, sources, writer));
        Ok(Program { shaders: shaders.collect::<Parsed<_>>()?, separable })
    };
    all.iter().map(program).collect()
}

fn shader(stage: Stage, written: &str, sources: &Sources, writer: &Writer<'_>) -> Parsed<Shader> {
    let text = shaders::expand(&shader_text(written), &writer.placeholders(stage))?;
    let enabled = sources.extensions.iter().filter(|extension| extension.stages.contains(&stage));
    Ok(Shader {
        extensions: enabled.map(|extension| extension.choices.clone()).collect(),
        extensions_offset: shaders::after_directives(&text),
        ..Shader::new(stage, text, Author::Case)
    })
}

fn primitive(programs: &[Program]) -> Primitive {
    let mut shaders = programs.iter().flat_map(|program| &program.shaders);
    match shaders.any(|shader| matches!(shader.stage, Stage::TessellationControl | Stage::TessellationEvaluation)) {
        true => Primitive::Patches,
        false => Primitive::Triangles,
    }
}

fn draw(writer: &Writer<'_>, primitive: Primitive, row: usize) -> Vec<Action> {
    let Values { inputs, uniforms, outputs } = writer.values;
    let position = Attribute::floats(Input::Named(POSITION.into()), Shape { columns: 1, rows: 4 }, &CORNERS.concat());
    let attribute = |input: &Column| {
        let floats: Vec<_> = input.value(row).components.iter().map(|component| component.to_f32()).collect();
        Attribute::floats(Input::Named(writer.attribute(input)), input.type_.shape, &floats.repeat(CORNERS.len()))
    };
    let attributes: Vec<_> = [position].into_iter().chain(inputs.iter().map(attribute)).collect();
    let pixels =
        PixelProbe { origin: [0, 0], size: WINDOW, color: [1.0; 3], alpha: None, margins: [Margin::Absolute(0.0); 4] };

    let references =
        outputs.iter().map(|output| Action::Uniform(Uniform::named(format!("ref_{}", output.name)), output.value(row)));
    let uniforms = uniforms.iter().map(|uniform| Action::Uniform(Uniform::named(&uniform.name), uniform.value(row)));
    let rest = [
        Action::Clear { color: Some(BACKGROUND), depth: None },
        Action::Draw(Draw::new(primitive, Vertices::Indexed { indices: INDICES.to_vec(), base_vertex: 0 }, attributes)),
        Action::Probe { pixels, meaning: meaning(writer.values, row) },
    ];
    references.chain(uniforms).chain(rest).collect()
}

fn meaning(Values { inputs, uniforms, outputs }: &Values, row: usize) -> String {
    let list = |columns: &mut dyn Iterator<Item = &Column>| {
        Vec::from_iter(columns.map(|column| column.describe(row))).join(", ")
    };
    let wanted = if outputs.is_empty() { "white".to_owned() } else { list(&mut outputs.iter()) };
    match list(&mut inputs.iter().chain(uniforms)).as_str() {
        "" => format!("the program does not give {wanted}"),
        given => format!("the program does not give {wanted} for {given}"),
    }
}
