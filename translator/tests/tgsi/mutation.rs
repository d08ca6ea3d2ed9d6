//! Damaged shaders are refused with a diagnostic or translate, and never cause a panic or an ill-formed module.
//!
//! For a longer search, `SHADERPROOF_ROUNDS` sets the mutants of each seed and `SHADERPROOF_SEEDS` names a folder of
//! shaders to start from.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use fastrand::Rng;
use shaderproof_translator::front::tgsi::{Options, translate};
use shaderproof_translator::ir::{Op, Stage};
use shaderproof_translator::tgsi::{File, Opcode, SemanticName, TextureTarget, Transform, parse, transform};
use shaderproof_translator::{Error, Target};

use crate::files;

/// Words that can stand for one another, which keeps the syntax and so reaches what is behind it.
fn classes() -> Vec<Vec<&'static str>> {
    let mut opcodes = BTreeMap::<_, Vec<_>>::new();
    Opcode::ALL.iter().for_each(|it| opcodes.entry((it.destinations(), it.sources())).or_default().push(it.name()));
    let others = [
        File::ALL.iter().map(|it| it.name()).collect(),
        SemanticName::ALL.iter().map(|it| it.name()).collect(),
        TextureTarget::ALL.iter().map(|it| it.name()).collect(),
        vec!["VERT", "TESS_CTRL", "TESS_EVAL", "GEOM", "FRAG", "COMP"],
        vec!["0", "1", "2", "3", "-1", "255", "65535", "4294967295", "ADDR[0].x", "TEMP[0].y+1", "0..3", "0][0"],
        vec!["x", "y", "w", "xy", "zw", "xz", "xyz", "xxxx", "yyyy", "xyxy", "wzyx"],
    ];
    opcodes.into_values().chain(others).collect()
}

fn mutant(seed: &str, classes: &[Vec<&str>], random: &mut Rng) -> String {
    let mut lines: Vec<_> = seed.lines().collect();
    let [at, other] = [(); 2].map(|()| random.usize(..lines.len()));
    match random.u32(..8) {
        0 => _ = lines.remove(at),
        1 => lines.swap(at, other),
        2 => lines.insert(at, lines[other]),
        _ => {}
    }
    let text = lines.join("\n");
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut tokens: Vec<_> = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    for _ in 0..random.u32(1..6) {
        let at = random.usize(..tokens.len());
        match classes.iter().find(|class| class.iter().any(|word| word.as_bytes() == tokens[at])) {
            Some(class) => tokens[at] = class[random.usize(..class.len())].as_bytes(),
            None if random.u32(..16) == 0 => tokens[at] = tokens[random.usize(..tokens.len())],
            None => {}
        }
    }
    String::from_utf8_lossy(&tokens.concat()).into_owned()
}

struct Copy;

impl Transform for Copy {}

/// Whether the shader was translated, or else our own fault.
fn attempt(text: &str) -> Result<bool, String> {
    let Ok(shader) = parse(text) else { return Ok(false) };
    let printed = shader.to_string();
    if parse(&printed).map(|again| again.to_string()) != Ok(printed) || transform(&shader, &mut Copy).is_err() {
        return Err("it does not round-trip".into());
    }
    match translate(&shader, &Options::default()) {
        Ok(module) => {
            let wgsl =
                matches!(shader.stage, Stage::Vertex | Stage::Fragment).then(|| Target::Wgsl(Default::default()));
            for target in [Target::Spirv(Default::default()), Target::Glsl(Default::default())].iter().chain(&wgsl) {
                _ = target.emit(module.clone());
            }
            Ok(true)
        }
        // The verifier's messages start with an operation. It is left to find only recursion.
        Err(Error::Invalid(diagnostic)) => match diagnostic.message.split_once(": ") {
            Some((op, _)) if Op::from_name(op).is_some_and(|op| op != Op::Call) => Err(diagnostic.message),
            _ => Ok(false),
        },
        Err(_) => Ok(false),
    }
}

#[test]
fn damaged_shaders_are_refused_or_translate() {
    let rounds = std::env::var("SHADERPROOF_ROUNDS").map_or(600, |text| text.parse().expect("it is a number"));
    let folders = std::env::var("SHADERPROOF_SEEDS").map_or(vec!["text".into(), "glsl".into()], |folder| vec![folder]);
    let (mut random, classes, mut counts, mut faults) = (Rng::with_seed(7), classes(), [0, 0], BTreeMap::new());
    for (_, seed) in folders.iter().flat_map(files::shaders) {
        assert_eq!(attempt(&seed), Ok(true), "{seed}");
        for text in (0..rounds).map(|_| mutant(&seed, &classes, &mut random)) {
            match catch_unwind(|| attempt(&text)).unwrap_or(Err("a panic".into())) {
                Ok(is_translated) => counts[usize::from(is_translated)] += 1,
                Err(fault) => _ = faults.entry(fault).or_insert(text),
            }
        }
    }
    assert!(
        faults.is_empty(),
        "{}",
        faults.iter().map(|(fault, text)| format!("{fault}\n{text}\n")).collect::<String>()
    );
    assert!(counts[0] > 0 && counts[1] > 0, "{counts:?}");
}
