//! Every operation of the IR is executed by a case that passes.
//!
//! The proof is a tripwire: with an `Unreachable` just before each instance of the operation, the interpreter must stop
//! there, on a case that it passes without one.

use std::collections::HashMap;
use std::rc::Rc;

use libtest_mimic::Failed;
use shaderproof::engine::cpu::{CpuEngine, Interpreter, InterpreterOptions, UndefinedKind};
use shaderproof::engine::{Engine, RoutedProgram, RoutedShader, ShaderCode};
use shaderproof::execute::{ReadOutputs, execute};
use shaderproof::outcome::{Cause, SkipReason, Stop};
use shaderproof::route::Target;
use shaderproof::run::{Host, Role, Verdict};
use shaderproof::script::ProgramStage;
use shaderproof::suite::Case;
use shaderproof_translator::ir::{Edit, Module, Op, OpSet, Type, Value};

use super::Bench;
use super::shaders::{self, Shaders};

/// What shows that the suite executes an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Proof {
    /// The interpreter runs it.
    Interpreted,
    /// The CPU engine lacks its stage or feature. An entry point reaches it in a case that passes on the driver.
    OnDriver,
    /// The same, if the driver has this feature. Debian's lavapipe does not, and CI's newest does.
    OnDriverWith(&'static str),
    /// Only a back end's lowering makes it. WGSL's makes one of the first operation, and prints it as this call.
    Lowered(Op, &'static str),
    /// Nothing can, for this reason.
    Impossible(&'static str),
}

fn proof(op: Op) -> Proof {
    match op {
        Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => Proof::OnDriver,
        Op::TexelsResident => Proof::OnDriverWith("shaderResourceResidency"),
        Op::Intrinsic => Proof::Lowered(Op::ImageQueryLevels, "textureNumLevels("),
        Op::ReadingIntrinsic => Proof::Lowered(Op::ImageRead, "textureLoad("),
        Op::ConvergentIntrinsic => Proof::Lowered(Op::ImageSample, "textureSample("),
        Op::WritingIntrinsic => Proof::Lowered(Op::ImageWrite, "textureStore("),
        Op::Unreachable => Proof::Impossible("executing it is undefined behaviour"),
        Op::FusedMultiplyAdd if std::env::var_os("SHADERPROOF_TOOLS").is_none() => {
            Proof::Impossible("Debian's SPIRV-Tools cannot assemble it")
        }
        Op::ArithmeticFence => Proof::Impossible("Vulkan does not allow its capability"),
        Op::TileColorRead | Op::TileDepthRead | Op::TileStencilRead => {
            Proof::Impossible("no driver of CI has VK_EXT_shader_tile_image")
        }
        _ => Proof::Interpreted,
    }
}

/// Calls `visit` with an instruction's operation, and with those of the constants and variables that it uses.
fn operations_of(module: &Module, value: Value, visit: &mut impl FnMut(Op)) {
    visit(module[value].op);
    let is_declared = |&&it: &&Value| module.is_module_scope(it) || matches!(module[it].op, Op::Local | Op::Parameter);
    module.operands(value).iter().filter(is_declared).for_each(|&operand| operations_of(module, operand, visit));
}

fn reachable(shaders: &Shaders<'_>) -> OpSet {
    let mut ops = OpSet::default();
    for (_, module) in &shaders.stages {
        for function in module.reachable_functions() {
            module.walk(module[function].body, &mut |value| operations_of(module, value, &mut |op| ops.insert(op)));
        }
    }
    ops
}

fn set_tripwires(module: &mut Module, op: Op) {
    let wired = module.rewrite(|b, value| {
        let mut is_meant = false;
        operations_of(b, value, &mut |own| is_meant |= own == op);
        if is_meant {
            let always = b.bool(true);
            b.if_then(always, |b| _ = b.emit(Op::Unreachable, Type::VOID, &[]));
        }
        Ok(Edit::Keep)
    });
    wired.expect("a case is far from the limits");
}

/// Runs a case on the interpreter, and tells how many of its checks held.
fn interpret(shaders: &Shaders<'_>, tripwire: Option<Op>) -> Result<usize, Stop> {
    CpuEngine.check(&shaders.script)?;
    let shader = |stage: &ProgramStage| {
        let mut module = shaders.stages.iter().find(|it| it.0 == *stage).expect("each stage has a module").1.clone();
        tripwire.into_iter().for_each(|op| set_tripwires(&mut module, op));
        let specialization = stage.specialization.iter().map(|given| (given.id, given.bits.into())).collect();
        let interpreter =
            Interpreter::new(module, InterpreterOptions { specialization, ..InterpreterOptions::new("") })?;
        let code = ShaderCode::Cpu(Rc::new(interpreter));
        Ok(RoutedShader { stage: stage.stage, code, entry_point: stage.entry_point.clone() })
    };
    let programs =
        shaders.script.programs.iter().map(|program| {
            Ok(RoutedProgram { shaders: program.stages.iter().map(shader).collect::<Result<_, Stop>>()? })
        });
    let programs = programs.collect::<Result<Vec<_>, Stop>>()?;
    let execution = execute(&shaders.script, &programs, &mut CpuEngine, ReadOutputs::No);
    execution.result.map(|()| execution.checks)
}

struct Search<'a> {
    bench: Bench,
    /// Whether each case that was tried passes on the interpreter.
    interpreted: HashMap<&'a str, bool>,
}

impl<'a> Search<'a> {
    fn proves(&mut self, shaders: &Shaders<'a>, op: Op) -> Result<bool, Failed> {
        let job = |target: Target| crate::job(shaders.case, target.into());
        Ok(match proof(op) {
            Proof::Interpreted => {
                let passes = || interpret(shaders, None).is_ok_and(|checks| checks > 0);
                let is_tripped =
                    |stop: Stop| matches!(stop.cause, Cause::Undefined(it) if it.kind == UndefinedKind::Unreachable);
                *self.interpreted.entry(shaders.case.name.as_str()).or_insert_with(passes)
                    && interpret(shaders, Some(op)).is_err_and(is_tripped)
            }
            Proof::OnDriver => self.bench.passes(&job(Target::Spirv))?,
            Proof::OnDriverWith(feature) => {
                let outcome = self.bench.pool.run(&job(Target::Spirv))?;
                outcome.verdict == Verdict::Pass || outcome.skip == Some(SkipReason::DeviceLacks(feature.into()))
            }
            Proof::Lowered(_, call) => {
                let outcome = self.bench.pool.run(&job(Target::Wgsl))?;
                let mut texts = outcome.files.iter().filter(|file| file.role == Role::Emitted);
                outcome.verdict == Verdict::Pass
                    && texts.any(|file| String::from_utf8_lossy(&file.bytes).contains(call))
            }
            Proof::Impossible(_) => false,
        })
    }
}

/// Fails with the operations that no case executes.
pub fn check_operations(host: Host, cases: &[Case]) -> Result<(), Failed> {
    let all = shaders::read(cases);
    let mut all = Vec::from_iter(all.iter().map(|shaders| (shaders, reachable(shaders))));
    // Whole pictures take the interpreter longest.
    all.sort_by_key(|(shaders, _)| !shaders.case.references().is_empty());
    let bench = Bench::start(host, cases, &[], vec![Target::Spirv, Target::Wgsl])?;
    let (mut search, mut missing) = (Search { bench, interpreted: HashMap::new() }, Vec::new());
    let documented = include_str!("../../../cases/README.md");
    'operations: for &op in Op::ALL {
        let proof = proof(op);
        if proof != Proof::Interpreted && !documented.contains(&format!("`{op}`")) {
            return Err(format!("cases/README.md does not say that the interpreter never runs {op}").into());
        }
        let wanted = match proof {
            Proof::Impossible(_) => continue,
            Proof::Lowered(source, _) => source,
            _ => op,
        };
        for (shaders, _) in all.iter().filter(|(_, ops)| ops.contains(wanted)) {
            if search.proves(shaders, op)? {
                continue 'operations;
            }
        }
        missing.push(op.name());
    }
    if missing.is_empty() { Ok(()) } else { Err(format!("no passing case executes {}", missing.join(", ")).into()) }
}
