//! The targets whose translations a C++ compiler turns into native code for the CPU engine.

use std::fmt::Write;
use std::rc::Rc;

use shaderproof_translator::back::cpp;

use super::{Target, Trip};
use crate::engine::cpu::compiled::Toolchain;
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode};
use crate::outcome::{Step, Stop};
use crate::script::ProgramStage;

/// `-O1` compiles about as fast as `-O0`, since it leaves few functions to assemble.
static CPP: Toolchain = Toolchain {
    programs: &["c++", "g++", "clang++"],
    variable: "SHADERPROOF_CXX",
    package: "g++",
    flags: &["-std=c++17", "-pedantic-errors", "-Werror=return-type", "-O1"],
    prelude: cpp::HEADER,
};

/// What results call the compiler of a target that has one, and how it compiles.
pub(super) fn toolchain(target: Target) -> Option<(&'static str, &'static Toolchain)> {
    match target {
        Target::Cpp => Some(("C++ compiler", &CPP)),
        Target::Msl => Some(("clang, which emulates Metal", &super::msl::emulation::TOOLCHAIN)),
        _ => None,
    }
}

impl Trip<'_> {
    /// Builds all the stages of the script into one library.
    ///
    /// `translate` gives the source of a stage, whose interface function must have the name that it is given.
    pub(super) fn compiled(
        &mut self,
        translate: fn(&mut Self, &ProgramStage, &str) -> Result<String, Stop>,
    ) -> Result<Vec<RoutedProgram>, Stop> {
        let script = self.script;
        let (mut stages, mut source) = (Vec::<(&ProgramStage, String)>::new(), String::new());
        for stage in script.programs.iter().flat_map(|program| &program.stages) {
            if stages.iter().all(|earlier| earlier.0 != stage) {
                let name = format!("{}_{}", stage.stage.extension(), stages.len());
                _ = writeln!(source, "#line 1 \"{name}\"\n{}", translate(self, stage, &name)?);
                stages.push((stage, name));
            }
        }
        if stages.is_empty() {
            return Ok(vec![RoutedProgram::default(); script.programs.len()]);
        }

        (self.on_step)(Step::OutsideCompile);
        let fail = |message: String| Stop::fail(Step::OutsideCompile, message);
        let compiler = self.router.tools.compiler(self.route.target).map_err(fail)?;
        let library = compiler.build(&source).map_err(|messages| {
            let names: Vec<_> =
                stages.iter().map(|(stage, name)| format!("{name} is {}", script[stage.shader].name)).collect();
            fail(format!(
                "{} did not build the translation, where {}:\n{messages}",
                compiler.version(),
                names.join(", ")
            ))
        })?;
        let load = |stage: &ProgramStage| -> Result<_, Stop> {
            let name = stages.iter().find(|known| known.0 == stage).map_or("", |known| &known.1);
            let code = ShaderCode::Cpu(Rc::new(library.shader(name).map_err(fail)?));
            Ok(RoutedShader { stage: stage.stage, code, entry_point: name.to_owned() })
        };
        let programs = script.programs.iter().map(|program| program.stages.iter().map(load).collect::<Result<_, _>>());
        programs.map(|shaders| Ok(RoutedProgram { shaders: shaders? })).collect()
    }

    pub(super) fn cpp(&mut self, stage: &ProgramStage, name: &str) -> Result<String, Stop> {
        let options = cpp::Options {
            interface_name: name.to_owned(),
            header: cpp::Header::Omitted,
            specialization: stage.constants(),
        };
        let output = cpp::emit(self.read(stage)?, &options).map_err(|error| self.stop(stage, error))?;
        self.keep(stage, "cpp", output.code.as_bytes());
        Ok(output.code)
    }
}
