//! A [`Script`] as AmberScript. Only what its commands and programs use is declared.

mod buffers;
mod checks;
mod commands;
mod pipelines;

use std::collections::HashMap;

use self::buffers::Element;
pub(crate) use self::buffers::image_size;
use super::shader::{ENVIRONMENTS, STAGES};
use super::{ALLOW_UNDEFINED_OUTPUTS, OPTIONS};
use crate::script::build::{intern, passthrough_shader};
use crate::script::tokens::Tokens;
use crate::script::write::versions::without_writes;
use crate::script::write::{Unwritable, comments, spelt};
use crate::script::{BufferId, SamplerId, Script, ShaderId, Source, Stage};

type Written<T = String> = Result<T, Unwritable>;

/// The text of `script`, with `notes` as comments at its top.
///
/// Amber itself ends a shader at the first `END` anywhere, so it needs one with those letters as a module. It also lacks
/// our passes, layered images, and data in further mip levels.
pub fn amber(script: &Script, notes: &[String]) -> Written {
    let script = without_writes(script)
        .map_err(|name| lacks(format!("a write to a part of `{name}` after the device has used it")))?;
    let mut writer = Writer { script, ..Writer::default() };
    let commands = writer.script.commands.clone();
    let commands = writer.commands(&commands)?;
    writer.unused_programs()?;

    let Writer { script, files, shaders, resources, pipelines, .. } = writer;
    let Script { requirements, options, allows_undefined_outputs, .. } = script;
    let mut head = format!("#!amber\n{}", comments(notes));
    if !options.is_empty() {
        head += &format!("{OPTIONS} {}\n", options.join(" "));
    }
    if allows_undefined_outputs {
        head += &format!("{ALLOW_UNDEFINED_OUTPUTS}\n");
    }
    let mut needs = String::new();
    for feature in &requirements.features {
        let command = if feature.group().contains("Properties") { "DEVICE_PROPERTY" } else { "DEVICE_FEATURE" };
        needs += &format!("{command} {feature}\n");
    }
    let extensions = [("DEVICE", requirements.device_extensions), ("INSTANCE", requirements.instance_extensions)];
    for (kind, names) in extensions {
        names.iter().try_for_each(|name| word(name).map(|name| needs += &format!("{kind}_EXTENSION {name}\n")))?;
    }
    let pipelines = pipelines.into_iter().map(|pipeline| pipeline.text());
    let parts = [head, needs].into_iter().chain(files).chain(shaders).chain([resources]).chain(pipelines);
    Ok(Vec::from_iter(parts.chain([commands]).filter(|part| !part.is_empty())).join("\n"))
}

#[derive(Default)]
struct Writer {
    script: Script,
    /// Every name that has been given.
    names: Vec<String>,
    files: Vec<String>,
    shaders: Vec<String>,
    shader_names: HashMap<ShaderId, String>,
    /// The declarations of structs, buffers, images and samplers.
    resources: String,
    buffers: HashMap<BufferId, (String, Element)>,
    samplers: HashMap<SamplerId, String>,
    pipelines: Vec<pipelines::Declared>,
}

impl Writer {
    /// A name like `wanted` that Amber takes for a name, and that nothing else has.
    fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let is_keyword = ["AS", "END", "DESCRIPTOR_SET", "TIMED_EXECUTION"].contains(&stem.as_str());
        if is_keyword || stem.parse::<f64>().is_ok() || !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, '_');
        }
        let mut names = [stem.clone()].into_iter().chain((2..).map(|copy| format!("{stem}_{copy}")));
        let name = names.find(|name| !self.names.contains(name)).unwrap_or_default();
        self.names.push(name.clone());
        name
    }

    fn is_multi(&self, id: ShaderId) -> bool {
        let mut stages = self.script.programs.iter().flat_map(|program| &program.stages).filter(|it| it.shader == id);
        stages.next().is_some_and(|first| stages.any(|other| other.stage != first.stage))
    }

    /// Declares a shader, once, and gives its name.
    fn shader(&mut self, id: ShaderId, stage: Stage) -> Written {
        if let Some(name) = self.shader_names.get(&id) {
            return Ok(name.clone());
        }
        let shader = self.script[id].clone();
        let (name, stage) = (self.fresh(&shader.name), if self.is_multi(id) { "multi" } else { spelt(STAGES, stage) });
        let (format, code) = match shader.source == passthrough_shader() {
            true => ("PASSTHROUGH", String::new()),
            false => shader_code(&shader.source).ok_or_else(|| lacks("a shader that only the linker has"))?,
        };
        let mut text = format!("SHADER {stage} {name} {format}");
        if format != "PASSTHROUGH" {
            shader.environment.iter().for_each(|&it| text += &format!(" TARGET_ENV {}", spelt(ENVIRONMENTS, it)));
            text += &block(&code, format == "TGSI")?;
        }
        for (path, contents) in &shader.includes {
            intern(&mut self.files, format!("VIRTUAL_FILE \"{path}\"{}\n", block(contents, false)?));
        }
        self.shaders.push(text + "\n");
        self.shader_names.insert(id, name.clone());
        Ok(name)
    }
}

/// The word for a shader's format, and its text.
pub(crate) fn shader_code(source: &Source) -> Option<(&'static str, String)> {
    Some(match source {
        Source::Glsl(text) => ("GLSL", text.clone()),
        Source::Hlsl(text) => ("HLSL", text.clone()),
        Source::Tgsi(text) => ("TGSI", text.clone()),
        Source::SpirvAssembly(text) => ("SPIRV-ASM", text.clone()),
        Source::Spirv(words) => ("SPIRV-HEX", hexadecimal(words)),
        Source::Linked => return None,
    })
}

/// The rest of a line that opens a block of text, up to its `END`.
fn block(code: &str, is_tgsi: bool) -> Written {
    let text = format!("\n{}\nEND", code.trim_end());
    let mut tokens = Tokens::new(&text, 1);
    let read = if is_tgsi { tokens.tgsi_block() } else { tokens.verbatim_block("") };
    if read.is_ok() && !tokens.next_line() { Ok(text) } else { Err(lacks("a shader with a line that ends in END")) }
}

fn hexadecimal(words: &[u32]) -> String {
    let line = |words: &[u32]| {
        Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()).map(|byte| format!("{byte:02x}"))).join(" ")
    };
    Vec::from_iter(words.chunks(8).map(line)).join("\n")
}

/// Somebody's text as one word.
fn word(text: &str) -> Written {
    if text.contains(|letter: char| letter == '"' || letter.is_control()) {
        return Err(lacks(format!("the name {text:?}")));
    }
    let is_plain = !text.is_empty() && !text.contains([' ', ',', '(', ')', '#', '\\']);
    Ok(if is_plain { text.to_owned() } else { format!("\"{text}\"") })
}

fn float(value: f32) -> String {
    crate::script::write::number(crate::format::Number::Float(value.into()))
}

fn lacks(what: impl Into<String>) -> Unwritable {
    Unwritable { format: "AmberScript", what: what.into() }
}

fn require(condition: bool, what: &str) -> Written<()> {
    if condition { Ok(()) } else { Err(lacks(what)) }
}
