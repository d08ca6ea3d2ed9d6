//! The other stages of a pipeline, which feed the shader under test and record its outputs.

use std::fmt::Write;

use shaderproof_translator::ir::Stage;
use shaderproof_translator::tgsi::{
    self, Declaration, File, Interpolation, PropertyName, Semantic, SemanticName, Shader,
};

use crate::Result;
use crate::inputs::Inputs;

/// The buffer that a partner records in. virglrenderer gives all stages the same bindings, so it is one that is free.
pub const RECORD: u32 = 12;

/// Each register of `file` that has a semantic, once.
fn registers(shader: &Shader, file: File) -> Vec<(u16, Semantic, &Declaration)> {
    let declarations = shader.declarations().filter(|it| it.file == file);
    let mut all: Vec<_> = declarations
        .flat_map(|it| it.indices().filter_map(move |index| Some((index, it.semantic_of(index)?, it))))
        .collect();
    all.dedup_by_key(|register| register.0);
    all
}

/// A vertex shader that gives each input of `reader` a linear function of its attribute, and its constants.
pub fn feeder(reader: &Shader, inputs: &mut Inputs) -> Result<(Shader, Vec<u32>)> {
    use SemanticName::*;
    let (mut head, mut code) =
        ("VERT DCL IN[0] DCL OUT[0], POSITION DCL TEMP[0]\n".to_owned(), "MOV OUT[0], IN[0]\n".to_owned());
    let (mut constants, mut distances) = (vec![0; 4], 0);
    let is_fed = |(_, semantic, declaration): &(u16, Semantic, &Declaration)| {
        (reader.stage == Stage::Fragment || declaration.is_per_vertex(reader.stage))
            && !matches!(semantic.name, Position | Face | PrimitiveId | Layer | ViewportIndex | PointCoordinate)
    };
    for ((index, semantic, declaration), output) in registers(reader, File::Input).into_iter().filter(is_fed).zip(1..) {
        let (first, mut base) = (constants.len() / 4, inputs.register(File::Input, 0, index.into()));
        let is_flat =
            reader.stage == Stage::Fragment && declaration.interpolation.is_none_or(|it| it == Interpolation::Constant);
        if matches!(semantic.name, ClipDistance | PointSize) {
            base = base.map(|bits| (f32::from_bits(bits).abs() + 4.0).to_bits());
            distances += if semantic.name == ClipDistance { 4 } else { 0 };
        }
        constants.extend(base);
        constants.extend((0..8).map(|_| (inputs.float() / 8.0).to_bits()));
        writeln!(head, "DCL OUT[{output}], {semantic}")?;
        if is_flat || (0..4).any(|channel| inputs.is_integer(File::Input, 0, index.into(), channel)) {
            writeln!(code, "MOV OUT[{output}], CONST[0][{first}]")?;
        } else {
            writeln!(code, "MAD TEMP[0], IN[0].xxxx, CONST[0][{}], CONST[0][{first}]", first + 1)?;
            writeln!(code, "MAD OUT[{output}], IN[0].yyyy, CONST[0][{}], TEMP[0]", first + 2)?;
        }
    }
    if distances != 0 {
        writeln!(head, "PROPERTY NUM_CLIPDIST_ENABLED {distances}")?;
    }
    Ok((tgsi::parse(format!("{head} DCL CONST[0][0..{}] {code} END", constants.len() / 4 - 1))?, constants))
}

/// A control shader that hands `evaluation` its inputs, and asks for two segments on every edge.
pub fn control(evaluation: &Shader, vertices: u32, inputs: &mut Inputs) -> Result<Shader> {
    let mut text = format!(
        "TESS_CTRL PROPERTY TCS_VERTICES_OUT {vertices} DCL SV[0], INVOCATIONID DCL ADDR[0] IMM FLT32 {{2, 2, 2, 2}}
         DCL OUT[0], TESSOUTER DCL OUT[1], TESSINNER UARL ADDR[0].x, SV[0].xxxx\n"
    );
    // virglrenderer takes the levels one at a time.
    for level in ["[0].x", "[0].y", "[0].z", "[0].w", "[1].x", "[1].y"] {
        writeln!(text, "MOV OUT{level}, IMM[0]")?;
    }
    let mut immediates = 0;
    for ((index, semantic, declaration), output) in registers(evaluation, File::Input).into_iter().zip(2..) {
        if declaration.is_per_vertex(evaluation.stage) {
            writeln!(text, "DCL IN[][{index}], {semantic} DCL OUT[][{output}], {semantic}")?;
            writeln!(text, "MOV OUT[ADDR[0].x][{output}], IN[ADDR[0].x][{index}]")?;
        } else if semantic.name == SemanticName::Patch {
            immediates += 1;
            let value = tgsi::Immediate::from(inputs.register(File::Input, 0, index.into()));
            writeln!(text, "IMM {value} DCL OUT[{output}], {semantic} MOV OUT[{output}], IMM[{immediates}]")?;
        }
    }
    Ok(tgsi::parse(text + "END")?)
}

/// An evaluation shader that stores all that `control` writes in [`RECORD`], and how many registers that takes.
pub fn evaluation(control: &Shader) -> Result<(Shader, u32)> {
    let mut text =
        format!("TESS_EVAL PROPERTY TES_PRIM_MODE 7 DCL BUFFER[{RECORD}] DCL OUT[0], POSITION DCL TEMP[0]\n");
    let (vertices, mut stored) = (control.property(PropertyName::PatchVertices).unwrap_or(1), 0);
    for (index, semantic, declaration) in registers(control, File::Output) {
        let is_level = matches!(semantic.name, SemanticName::OuterLevels | SemanticName::InnerLevels);
        let (file, is_per_vertex) = (if is_level { "SV" } else { "IN" }, declaration.is_per_vertex(control.stage));
        let swizzle = if semantic.name == SemanticName::InnerLevels { ".xyyy" } else { "" };
        writeln!(text, "DCL {file}[{index}], {semantic}")?;
        for vertex in 0..if is_per_vertex { vertices } else { 1 } {
            let (vertex, mask) = (
                if is_per_vertex { format!("[{vertex}]") } else { String::new() },
                crate::observe::written(control, index),
            );
            writeln!(text, "IMM UINT32 {{{}, 0, 0, 0}} MOV TEMP[0], {file}{vertex}[{index}]{swizzle}", stored * 16)?;
            writeln!(text, "STORE BUFFER[{RECORD}]{mask}, IMM[{stored}].xxxx, TEMP[0]")?;
            stored += 1;
        }
    }
    Ok((tgsi::parse(text + "MOV OUT[0], IMM[0] END")?, stored))
}

/// A fragment shader that stores the `outputs` varyings of a [point](crate::observe::Points) in [`RECORD`].
pub fn recorder(writer: &Shader, outputs: u16) -> Result<Shader> {
    let mut text = format!(
        "FRAG DCL OUT[0], COLOR DCL BUFFER[{RECORD}] DCL TEMP[0..1] DCL IN[{outputs}], GENERIC[{outputs}], CONSTANT
         IMM UINT32 {{{}, 16, 0, 0}} MOV OUT[0], IMM[0].zzzz F2U TEMP[0].x, IN[{outputs}].xxxx UMUL TEMP[0].x, TEMP[0].xxxx, IMM[0].xxxx\n",
        outputs * 16
    );
    for output in 0..outputs {
        let mask = crate::observe::written(writer, output);
        if !mask.is_empty() {
            writeln!(text, "DCL IN[{output}], GENERIC[{output}], CONSTANT MOV TEMP[1], IN[{output}]")?;
            writeln!(text, "STORE BUFFER[{RECORD}]{mask}, TEMP[0].xxxx, TEMP[1]")?;
        }
        text += "UADD TEMP[0].x, TEMP[0].xxxx, IMM[0].yyyy\n";
    }
    Ok(tgsi::parse(text + "END")?)
}
