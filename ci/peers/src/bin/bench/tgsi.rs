//! Our TGSI front end beside our GLSL one, in bytes of source a second, each on its own shaders.

use shaderproof_peers::{Input, Translator, best_time, used};
use shaderproof_translator::compiler::{Compiler, Options};
use shaderproof_translator::front::glsl::{Source, Spec};
use shaderproof_translator::front::tgsi;
use shaderproof_translator::{Target, back};

use crate::inputs::Shader;

/// A name, and a whole translation from each language.
pub struct Row(pub &'static str, Translator<[u8]>, Translator<Shader>);

pub const ROWS: &[Row] = &[
    Row("tgsi/spirv", |text| from_tgsi(text, spirv()), |shader| from_glsl(shader, spirv())),
    Row("tgsi/glsl", |text| from_tgsi(text, glsl()), |shader| from_glsl(shader, glsl())),
];

fn spirv() -> Target {
    Target::Spirv(Default::default())
}

fn glsl() -> Target {
    Target::Glsl(Box::new(back::glsl::Options::vulkan()))
}

fn from_tgsi(text: &[u8], target: Target) -> Option<()> {
    used(tgsi::read(text, &Default::default()).and_then(|module| target.emit(module)).ok())
}

fn from_glsl(shader: &Shader, target: Target) -> Option<()> {
    let compiler = Compiler::new(Options { target: Some(target), spec: Some(Spec::Vulkan), ..Options::default() });
    used(compiler.compile(shader.stage, &[Source { name: "shader", text: shader.text.as_bytes() }]).ok())
}

/// Prints the rate of all the inputs that are accepted and that of the median one, in MB/s, and returns the two.
fn rates<'i, T: ?Sized + 'i>(
    language: &str,
    translator: Translator<T>,
    inputs: impl Iterator<Item = (&'i T, usize)>,
    repeats: u32,
) -> [f64; 2] {
    let accepted = inputs.filter(|(input, _)| translator(input).is_some());
    let mut timings: Vec<_> =
        accepted.map(|(input, bytes)| (bytes as f64, best_time(translator, input, repeats))).collect();
    timings.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (bytes, time) = timings.iter().fold((0.0, 0.0), |sum, timing| (sum.0 + timing.0, sum.1 + timing.1));
    let (total, median) = (bytes / time, timings.get(timings.len() / 2).map_or(0.0, |timing| timing.0 / timing.1));
    println!("  from {language}  {total:6.1} MB/s in total, {median:6.1} for the median of {} shaders", timings.len());
    [total, median]
}

pub fn run(&Row(name, ours, peer): &Row, texts: &[Input<Vec<u8>>], shaders: &[Input<Shader>], repeats: u32) {
    println!("{name}:");
    let tgsi = rates("TGSI", ours, texts.iter().map(|it| (&it.content[..], it.content.len())), repeats);
    let glsl = rates("GLSL", peer, shaders.iter().map(|it| (&it.content, it.content.text.len())), repeats);
    println!("  ratio      {:6.2}x     in total, {:6.2}x for the median", tgsi[0] / glsl[0], tgsi[1] / glsl[1]);
}
