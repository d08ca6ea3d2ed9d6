//! Reads a shader, and carries it through the verifier and every emitter if it is accepted.

use fastrand::Rng;
use shaderproof_translator::compiler::{self, Compiler, Failure};
use shaderproof_translator::front::glsl::{self, Source, Spec};
use shaderproof_translator::front::{self, spirv};
use shaderproof_translator::ir::{Module, Op, Stage, text, verify};
use shaderproof_translator::reflect::spirv_cross::listing;
use shaderproof_translator::{Error, Target, tgsi};

use crate::targets;

/// A SPIR-V binary.
pub fn spirv(input: &[u8], random: &mut Rng) {
    if let Some(module) = accepted(spirv::read_bytes(input)) {
        listing(&module, &spirv::Preamble::of(input));
        emit(module, random);
    }
}

/// The IR's text form.
pub fn ir(input: &[u8], random: &mut Rng) {
    if let Some(module) = accepted(text::parse(&String::from_utf8_lossy(input))) {
        emit(module, random);
    }
}

/// TGSI's text.
pub fn tgsi(input: &[u8], random: &mut Rng) {
    struct Unchanged;
    impl tgsi::Transform for Unchanged {}

    let Some(shader) = accepted(tgsi::parse(input)) else { return };
    let printed = shader.to_string();
    assert_eq!(tgsi::parse(&printed).expect("printed TGSI parses").to_string(), printed);
    tgsi::transform(&shader, &mut Unchanged).expect("a transform that changes nothing succeeds");
    let options = front::tgsi::Options { is_for_opengl: random.bool(), ..Default::default() };
    match front::tgsi::translate(&shader, &options) {
        Ok(module) => emit(module, random),
        // The verifier's messages start with an operation. It is left to find only recursion.
        Err(Error::Invalid(fault)) => {
            let op = fault.message.split_once(": ").and_then(|(op, _)| Op::from_name(op));
            assert!(op.is_none_or(|op| op == Op::Call), "ill-formed module: {}", fault.message);
        }
        Err(_) => {}
    }
}

/// GLSL shaders, each after a line such as `//@vert`. Several are linked.
pub fn glsl(input: &[u8], random: &mut Rng) {
    let mut shaders = Vec::<(Stage, Vec<u8>)>::new();
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        let extension = line.strip_prefix(b"//@").and_then(|rest| str::from_utf8(rest).ok());
        match (extension.and_then(|it| Stage::from_extension(it.trim())), shaders.last_mut()) {
            (Some(stage), _) => shaders.push((stage, Vec::new())),
            (None, Some(shader)) => shader.1.extend(line),
            (None, None) => shaders.push((Stage::Fragment, line.into())),
        }
    }
    let sources: Vec<_> = shaders.iter().map(|(stage, text)| (*stage, [Source { name: "input", text }])).collect();
    let spec = random.choice([Spec::WebGl, Spec::WebGl2, Spec::Gles, Spec::Gl, Spec::Vulkan]);
    glsl_program(
        &Vec::from_iter(sources.iter().map(|it| (it.0, &it.1[..]))),
        spec.filter(|_| random.u32(..4) == 0),
        random,
    );
}

/// GLSL shaders of one program, or one shader alone.
fn glsl_program(shaders: &[(Stage, &[Source])], spec: Option<Spec>, random: &mut Rng) {
    for &(stage, sources) in shaders {
        match glsl::compile(sources, &glsl::Options { spec, ..glsl::Options::new(stage) }) {
            Err(glsl::Failure::Internal(fault)) => panic!("ill-formed module: {fault}"),
            Err(failure) => return assert!(!failure.to_string().is_empty()),
            Ok(_) => {}
        }
    }
    let mut options = compiler::Options { spec, ..Default::default() };
    options.link.rewrites = targets::rewrites(random);
    options.link.separable = random.u32(..4) == 0;
    for target in targets::all(random) {
        let reflects = matches!(target, Target::Spirv(_));
        let compiler = Compiler::new(compiler::Options { target: Some(target), reflects, ..options.clone() });
        let outputs = match *shaders {
            [(stage, sources)] => compiler.compile(stage, sources).map(|compiled| Vec::from_iter(compiled.output)),
            _ => compiler.link(shaders).map(|linked| linked.outputs.into_iter().map(|it| it.1).collect()),
        };
        match outputs {
            Ok(outputs) => outputs.iter().for_each(targets::check),
            Err(Failure::Translation(Error::Limit(_))) => return,
            Err(_) => {}
        }
    }
}

/// A refusal must print.
fn accepted<T>(outcome: Result<T, Error>) -> Option<T> {
    outcome.inspect_err(|error| assert!(!error.to_string().is_empty())).ok()
}

fn emit(mut module: Module, random: &mut Rng) {
    if let Err(Error::Invalid(fault)) = text::parse(&text::print(&module)) {
        panic!("unreadable IR: {}", fault.message);
    }
    if accepted(targets::rewrites(random).apply(&mut module, &mut Default::default())).is_none() {
        return;
    }
    if let Err(Error::Invalid(fault)) = verify(&module) {
        panic!("ill-formed after the passes: {}", fault.message);
    }
    for target in targets::all(random) {
        match target.emit(module.clone()) {
            Ok(output) => targets::check(&output),
            // The other targets would take as long to reach it.
            Err(Error::Limit(_)) => return,
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
}
