//! The contests of libraries: each kind of input to each output, beside each peer that does the same.

use shaderproof_peers::{Contest, Peer};

use crate::inputs::{Binary, Shader, Tgsi};
use crate::ours::{self, Output};
use crate::{with_glslang, with_naga, with_spirv_cross};

/// `peers` gives the rivals for an output, each with its name.
fn contests<T: 'static>(
    input: &str,
    ours: fn(&T, Output) -> Option<()>,
    peers: impl Fn(Output) -> Vec<(&'static str, Peer<'static, T>)>,
) -> Vec<Contest<'static, T>> {
    let mut contests = Vec::new();
    for (output, name) in Output::ALL {
        contests.extend(peers(output).into_iter().map(|(rival, peer)| Contest {
            name: format!("{input}-{name}/{rival}"),
            ours: Box::new(move |input| ours(input, output)),
            peer,
        }));
    }
    contests
}

pub fn from_spirv() -> Vec<Contest<'static, Binary>> {
    let peers = |output| {
        let naga = Peer::Rust(Box::new(move |it: &Binary| with_naga::from_spirv(&it.words, output)));
        let spirv_cross = with_spirv_cross::translator(output)
            .map(|translate| ("spirv-cross", Peer::Other(Box::new(move |it: &Binary| translate(&it.words)))));
        [("naga", naga)].into_iter().chain(spirv_cross).collect()
    };
    contests("spirv", |module, output| ours::from_spirv(&module.words, output), peers)
}

pub fn from_glsl() -> Vec<Contest<'static, Shader>> {
    contests("glsl", ours::from_glsl, |output| {
        let naga = Peer::Rust(Box::new(move |shader: &Shader| with_naga::from_glsl(shader, output)));
        let glslang = (output == Output::Spirv).then(|| ("glslang", Peer::Other(Box::new(with_glslang::compile))));
        [("naga", naga)].into_iter().chain(glslang).collect()
    })
}

pub fn from_tgsi() -> Vec<Contest<'static, Tgsi>> {
    contests("tgsi", |shader, output| ours::from_tgsi(&shader.text, output), |_| vec![("alone", Peer::None)])
}

pub fn linking() -> Vec<Contest<'static, [Shader; 2]>> {
    contests("link", ours::link, |_| vec![("alone", Peer::None)])
}
