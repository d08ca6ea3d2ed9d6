//! Writes a scene as AmberScript, with the bindings that `docs/tgsi.md` gives.

use std::fmt::Write;

use shaderproof_translator::ir::Stage;
use shaderproof_translator::tgsi::{Primitive, TextureTarget};

use crate::Result;
use crate::scene::{Resource, Role, Scene, Texel, UNWRITTEN};

/// How far a float may be off, in units of its last place: one part in 2^15 to 2^16.
const UNITS: u32 = 256;

fn stage_name(stage: Stage) -> &'static str {
    ["vertex", "tessellation_control", "tessellation_evaluation", "geometry", "fragment", "compute"][stage as usize]
}

fn listed<T: ToString>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

fn image(name: &str, resource: &Resource, texel: Texel, is_line: bool) -> String {
    let (words, [width, height]) = (resource.words.iter(), resource.size);
    let (format, data) = match texel {
        Texel::Floats => ("R32G32B32A32_SFLOAT", listed(words.map(|&bits| f32::from_bits(bits)))),
        Texel::Depth => ("D32_SFLOAT", listed(words.map(|&bits| f32::from_bits(bits)))),
        Texel::Bytes => ("R8G8B8A8_UNORM", listed(words.flat_map(|bits| bits.to_le_bytes()))),
        Texel::Unsigned => ("R32_UINT", listed(words)),
    };
    let shape = if is_line { format!("DIM_1D WIDTH {width}") } else { format!("DIM_2D WIDTH {width} HEIGHT {height}") };
    format!("IMAGE {name} FORMAT {format} {shape} DATA {data} END\n")
}

/// The lines that expect `words` in the buffer `name`. A NaN's bits are open, and so is the sign of zero.
fn expectations(text: &mut String, name: &str, resource: &Resource, words: &[u32]) -> Result<()> {
    let tolerance = |index: usize| match f32::from_bits(words[index]) {
        _ if resource.mask.bits() >> (index % 4) & 1 == 0 => None,
        _ if words[index] == resource.words[index]
            || matches!(resource.role, Role::Image(Texel::Bytes | Texel::Unsigned)) =>
        {
            Some(0)
        }
        _ if words[index] << 1 == 0xff80_0000 || words[index] == 1 << 31 => None,
        number => Some(if (1e-12..1e12).contains(&number.abs()) { UNITS } else { 0 }),
    };
    let indices: Vec<_> = (0..words.len()).collect();
    for run in indices.chunk_by(|&a, &b| tolerance(a) == tolerance(b)) {
        let (offset, values) = (run[0] * 4, listed(run.iter().map(|&index| words[index])));
        match tolerance(run[0]) {
            Some(0) => writeln!(text, "EXPECT {name} IDX {offset} EQ {values}")?,
            Some(units) => writeln!(text, "EXPECT {name} IDX {offset} TOLERANCE {units} EQ {values}")?,
            None => {}
        }
    }
    Ok(())
}

pub fn script(scene: &Scene, results: &[Vec<u32>]) -> Result<String> {
    let (mut text, mut pipeline, mut checks) = ("#!amber\n".to_owned(), String::new(), String::new());
    for shader in &scene.shaders {
        let stage = stage_name(shader.stage);
        writeln!(text, "SHADER {stage} {stage} TGSI\n{shader}END")?;
        writeln!(pipeline, "  ATTACH {stage}")?;
    }
    let mut has_effect = false;
    for (index, (resource, result)) in scene.resources.iter().zip(results).enumerate() {
        let (name, words) = (&format!("resource{index}"), listed(resource.words.iter()));
        let binding = [32, 128, 96, 64, 0, 0][resource.stage as usize] + resource.slot;
        let mut bind = |role: &str, set| {
            writeln!(pipeline, "  BIND BUFFER {name} AS {role} DESCRIPTOR_SET {set} BINDING {binding}")
        };
        match resource.role {
            Role::Vertices | Role::Constants | Role::Buffer => {
                writeln!(text, "BUFFER {name} DATA_TYPE uint32 DATA {words} END")?
            }
            Role::Image(texel) => text += &image(name, resource, texel, false),
            Role::Texture(target, texel) => {
                text += &image(name, resource, texel, matches!(target, TextureTarget::D1 | TextureTarget::Shadow1D));
                let compare = if texel == Texel::Depth { " COMPARE on COMPARE_OP less_or_equal" } else { "" };
                writeln!(
                    text,
                    "SAMPLER sampler{index} ADDRESS_MODE_U clamp_to_edge ADDRESS_MODE_V clamp_to_edge{compare}"
                )?;
            }
            Role::Color => writeln!(text, "BUFFER {name} FORMAT R32G32B32A32_SFLOAT")?,
        }
        match resource.role {
            Role::Constants => bind("uniform", 0)?,
            Role::Texture(..) => bind(&format!("combined_image_sampler SAMPLER sampler{index}"), 1)?,
            Role::Buffer => bind("storage", 2)?,
            Role::Image(_) => bind("storage_image", 3)?,
            Role::Color => writeln!(pipeline, "  BIND BUFFER {name} AS color LOCATION {}", resource.slot)?,
            Role::Vertices => {
                for location in 0..scene.attributes {
                    let (offset, stride) = (location * 16, scene.attributes * 16);
                    writeln!(
                        pipeline,
                        "  VERTEX_DATA {name} LOCATION {location} OFFSET {offset} STRIDE {stride} FORMAT R32G32B32A32_SFLOAT"
                    )?;
                }
            }
        }
        if resource.is_output() {
            has_effect |= *result != resource.words;
            writeln!(text, "BUFFER bits{index} DATA_TYPE uint32 SIZE {} FILL {UNWRITTEN}", result.len())?;
            writeln!(checks, "COPY {name} TO bits{index}")?;
            expectations(&mut checks, &format!("bits{index}"), resource, result)?;
        }
    }
    if !has_effect {
        return Err("it writes nothing with these inputs".into());
    }
    let (side, vertices) = (scene.side, scene.vertices);
    if let Some([x, y, z]) = scene.workgroups {
        return Ok(format!("{text}PIPELINE compute pipeline\n{pipeline}END\nRUN pipeline {x} {y} {z}\n{checks}"));
    }
    let topology = match scene.primitive {
        Primitive::Lines => "LINE_LIST",
        Primitive::Triangles => "TRIANGLE_LIST",
        Primitive::LinesAdjacency => "LINE_LIST_WITH_ADJACENCY",
        Primitive::TrianglesAdjacency => "TRIANGLE_LIST_WITH_ADJACENCY",
        Primitive::Patches => "PATCH_LIST",
        _ => "POINT_LIST",
    };
    if scene.primitive == Primitive::Patches {
        writeln!(pipeline, "  PATCH_CONTROL_POINTS {vertices}")?;
    }
    Ok(format!(
        "{text}PIPELINE graphics pipeline\n{pipeline}  FRAMEBUFFER_SIZE {side} {side}\nEND\n\
         CLEAR_COLOR pipeline 51 51 51 51\nCLEAR pipeline\n\
         RUN pipeline DRAW_ARRAY AS {topology} START_IDX 0 COUNT {vertices}\n{checks}"
    ))
}
