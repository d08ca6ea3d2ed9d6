//! Compares our verdict on each WebGL shader with ANGLE's, under the same limits.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::Parser;
use mozangle::shaders::{BuiltInResources, CompileOptions, Output, ShaderSpec, ShaderValidator};
use shaderproof_peers::{Contest, Input, Peer, Rules, print_heading, run, used};
use shaderproof_translator::Target;
use shaderproof_translator::back::glsl;
use shaderproof_translator::compiler::{Compiler, Failure, Options};
use shaderproof_translator::front::glsl::{Extension, Resource, Resources, Source, Spec};
use shaderproof_translator::ir::Stage;
use shaderproof_translator::passes::Clamping;
use walkdir::WalkDir;

/// The share of verdicts that must agree, in percent.
const REQUIRED: f64 = 99.0;

/// Compares our verdicts with ANGLE's, and lists the differences.
#[derive(Parser)]
struct Arguments {
    /// A folder of .vert and .frag files
    folder: PathBuf,
    /// Use WebGL 2's rules in place of WebGL 1's
    #[arg(long)]
    webgl2: bool,
    /// Have `highp` in fragment shaders, eight draw buffers and WebGL 1's common extensions, as a desktop browser does
    #[arg(long)]
    browser: bool,
    /// Also time both sides' translation to GLSL 3.30
    #[arg(long)]
    time: bool,
}

/// ANGLE's default limits, and the same as ours.
fn limits(is_browser: bool) -> (BuiltInResources, Resources) {
    let (mut theirs, mut ours) = (BuiltInResources::default(), Resources::default());
    let mut extensions = vec![];
    if is_browser {
        (theirs.FragmentPrecisionHigh, theirs.MaxDrawBuffers, theirs.MaxFragmentUniformVectors) = (1, 8, 221);
        (theirs.OES_standard_derivatives, theirs.EXT_frag_depth) = (1, 1);
        (theirs.EXT_draw_buffers, theirs.EXT_shader_texture_lod) = (1, 1);
        use Extension::*;
        extensions = vec![OesStandardDerivatives, ExtFragDepth, ExtDrawBuffers, ExtShaderTextureLod];
    }
    ours.extensions = extensions.into_iter().collect();
    macro_rules! copy {
        ($($name:ident)*) => { $(ours[Resource::$name] = theirs.$name;)* };
    }
    copy! {
        MaxVertexAttribs MaxVertexUniformVectors MaxVaryingVectors MaxVertexTextureImageUnits
        MaxCombinedTextureImageUnits MaxTextureImageUnits MaxFragmentUniformVectors MaxDrawBuffers FragmentPrecisionHigh
        MaxVertexOutputVectors MaxFragmentInputVectors MinProgramTexelOffset MaxProgramTexelOffset
        MaxDualSourceDrawBuffers MaxViewsOVR MaxExpressionComplexity MaxCallStackDepth MaxFunctionParameters
        MaxVertexUniformBlocks MaxFragmentUniformBlocks MaxUniformBufferBindings
    }
    (theirs, ours)
}

/// Nothing for a shader that is accepted, and else the first lines of the log.
type Verdict = Option<String>;

fn angle(validator: &ShaderValidator, text: &[u8]) -> Verdict {
    // These are the options of Servo, the browser that the crate is made for.
    let outcome = validator.compile(&[&String::from_utf8_lossy(text)], CompileOptions::mozangle());
    outcome.err().map(|_| validator.info_log().lines().find(|line| line.starts_with("ERROR")).unwrap_or("").to_owned())
}

/// Our verdict, or the failure that is none.
fn ours(compiler: &Compiler, stage: Stage, text: &[u8]) -> Result<Verdict, Failure> {
    match compiler.compile(stage, &[Source { name: "shader", text }]) {
        Ok(compiled) => {
            let shader = compiled.reflection.and_then(|reflection| reflection.shader);
            let fits = shader.is_some_and(|shader| shader.fits_packing_limits.uniforms);
            Ok((!fits).then(|| "the uniforms do not fit the packing limits".to_owned()))
        }
        Err(Failure::Rejected(log)) => {
            let first = log.0.iter().find(|it| it.severity == shaderproof_translator::front::glsl::Severity::Error);
            Ok(Some(first.map_or(String::new(), ToString::to_string)))
        }
        Err(other) => Err(other),
    }
}

/// A shader, with each side's compiler for it.
struct Job<'a> {
    stage: Stage,
    text: String,
    ours: &'a Compiler,
    theirs: &'a ShaderValidator,
}

/// Both sides validate, reflect, clamp indices, initialize outputs and write GLSL.
fn time(jobs: &[Input<Job>]) {
    let contest = Contest::<Job> {
        name: "webgl-glsl/angle".into(),
        ours: Box::new(|job| {
            used(job.ours.compile(job.stage, &[Source { name: "shader", text: job.text.as_bytes() }]).ok())
        }),
        peer: Peer::Other(Box::new(|job| used(job.theirs.compile_and_translate(&[&job.text]).ok()))),
    };
    print_heading();
    run(&contest, jobs, Rules { repeats: 5, worst: 5 });
}

fn stage(path: &Path) -> Option<Stage> {
    Stage::from_extension(path.extension()?.to_str()?).filter(|stage| matches!(stage, Stage::Vertex | Stage::Fragment))
}

fn main() -> io::Result<ExitCode> {
    const GL_FRAGMENT_SHADER: u32 = 0x8b30;
    const GL_VERTEX_SHADER: u32 = 0x8b31;
    let arguments = Arguments::parse();
    mozangle::shaders::initialize().map_err(io::Error::other)?;
    let (their_limits, resources) = limits(arguments.browser);
    let spec = if arguments.webgl2 { Spec::WebGl2 } else { Spec::WebGl };
    let compiler = Compiler::new(Options { spec: Some(spec), resources, reflects: true, ..Options::default() });
    let target = Target::Glsl(Box::new(glsl::Options { version: Some(330), ..Default::default() }));
    let mut options = Options { target: Some(target), ..compiler.options().clone() };
    let rewrites = &mut options.link.rewrites;
    (rewrites.clamp_indices, rewrites.zero_outputs) = (Some(Clamping::Clamp), true);
    let (translator, mut jobs) = (Compiler::new(options), Vec::new());
    let validator = |stage| {
        let spec = if arguments.webgl2 { ShaderSpec::WebGL2 } else { ShaderSpec::WebGL };
        let validator = ShaderValidator::new(stage, spec, Output::Glsl330Core, &their_limits);
        validator.ok_or_else(|| io::Error::other("ANGLE made no compiler"))
    };
    let (vertex, fragment) = (validator(GL_VERTEX_SHADER)?, validator(GL_FRAGMENT_SHADER)?);
    let (mut total, mut accepted, mut agreed) = (0, 0, 0);
    for entry in WalkDir::new(&arguments.folder).sort_by_file_name() {
        let path = entry?.into_path();
        let Some(stage) = stage(&path) else { continue };
        let text = fs::read(&path)?;
        let validator = if stage == Stage::Vertex { &vertex } else { &fragment };
        let job =
            Job { stage, text: String::from_utf8_lossy(&text).into_owned(), ours: &translator, theirs: validator };
        jobs.push(Input { name: path.display().to_string(), bytes: text.len(), content: job });
        let theirs = angle(validator, &text);
        (total, accepted) = (total + 1, accepted + u32::from(theirs.is_none()));
        match (ours(&compiler, stage, &text), theirs) {
            (Ok(None), None) | (Ok(Some(_)), Some(_)) => agreed += 1,
            (Ok(Some(reason)), None) => println!("{}: only we reject it: {reason}", path.display()),
            (Ok(None), Some(reason)) => println!("{}: only ANGLE rejects it: {reason}", path.display()),
            (Err(failure), _) => println!("{}: we have no verdict: {failure}", path.display()),
        }
    }
    let share = 100.0 * f64::from(agreed) / f64::from(total);
    println!("The verdicts agree on {agreed} of {total} shaders ({share:.2}%). ANGLE accepts {accepted}.");
    if arguments.time {
        time(&jobs);
    }
    Ok(if share >= REQUIRED { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
