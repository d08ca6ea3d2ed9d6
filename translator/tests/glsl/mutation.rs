//! Damaged shaders must be refused with a diagnostic or give a module that verifies, and never cause a panic.
//!
//! For a longer search, `SHADERPROOF_ROUNDS` sets the mutants of each seed and `SHADERPROOF_SEEDS` names a folder of
//! shaders to start from.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use shaderproof_translator::Target;
use shaderproof_translator::front::glsl::{Failure, Options};

use crate::{compile, files};

const WORDS: &str = "0 1 -1 2u 0.5 true 2147483647 void bool int uint float double vec2 ivec3 bvec4 mat2x3 sampler2D \
    image2D atomic_uint struct const in out inout uniform buffer shared flat patch invariant precise readonly highp \
    [] [2] [0] ( ) { } ; , = += ++ ? : && == .x .yx .length() main return break continue discard default gl_in \
    gl_Position gl_ClipDistance gl_FragCoord gl_WorkGroupSize layout(location=0) layout(constant_id=1) layout(row_major)";

/// Words, and each other character alone.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.chunk_by(|a, b| is_word(a) && is_word(b) || *b == b' ').collect()
}

fn mutant(seed: &[&[u8]], random: &mut Rng) -> Vec<u8> {
    let words: Vec<_> = WORDS.split_whitespace().map(|word| format!(" {word} ")).collect();
    let mut tokens = seed.to_vec();
    let is_name = |token: &[u8]| token[0].is_ascii_alphabetic();
    for _ in 0..random.u32(1..3) {
        let [at, other] = [(); 2].map(|()| random.usize(..tokens.len()));
        let word = words[random.usize(..words.len())].as_bytes();
        match random.u32(..8) {
            0 if tokens.len() > 1 => _ = tokens.remove(at),
            1 => tokens.insert(at, word),
            2 => tokens[at] = word,
            3 => tokens.swap(at, other),
            // One name for another keeps the syntax, and so reaches the checks behind it.
            _ => {
                let [at, other] = [at, other].map(|start| (start..tokens.len()).find(|&index| is_name(tokens[index])));
                if let Some((at, other)) = at.zip(other) {
                    tokens[at] = tokens[other];
                }
            }
        }
    }
    tokens.concat()
}

/// Whether the shader was accepted, or else our own fault.
fn attempt(text: &[u8], options: &Options) -> Result<bool, String> {
    let run = || match compile(text, options) {
        Ok(shader) => {
            if shader.dialect.is_vulkan() {
                _ = Target::Spirv(Default::default()).emit(shader.module);
            }
            Ok(true)
        }
        Err(Failure::Internal(error)) => {
            Err(error.to_string().trim_start_matches(|c: char| !c.is_alphabetic()).to_owned())
        }
        Err(other) => Ok(other.to_string().is_empty()),
    };
    let message =
        |panic: Box<dyn std::any::Any + Send>| panic.downcast::<String>().map_or("a panic".to_owned(), |text| *text);
    catch_unwind(AssertUnwindSafe(run)).map_err(message)?
}

#[test]
fn damaged_shaders_are_refused_or_verify() {
    let rounds =
        std::env::var("SHADERPROOF_ROUNDS").map_or(300, |text| text.parse().expect("SHADERPROOF_ROUNDS is a number"));
    let folder = std::env::var_os("SHADERPROOF_SEEDS").unwrap_or("shaders".into());
    let (mut random, mut accepted, mut refused, mut faults) = (Rng::with_seed(3), 0, 0, BTreeMap::new());
    for (path, text, options) in files::shaders(folder).into_iter().filter(|seed| !seed.1.is_empty()) {
        let seed = tokens(&text);
        for _ in 0..rounds {
            let text = mutant(&seed, &mut random);
            match attempt(&text, &options) {
                Ok(true) => accepted += 1,
                Ok(false) => refused += 1,
                Err(fault) => {
                    let name = format!("mutant-{}-{}", faults.len(), path.file_name().unwrap().display());
                    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
                    faults.entry(fault).or_insert_with(|| std::fs::write(&file, text).map(|()| file).unwrap());
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(accepted > 0 && refused > 0, "{accepted} accepted, {refused} refused");
}
