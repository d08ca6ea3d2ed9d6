//! `--link`: makes one program of all the inputs.

use std::path::{Path, PathBuf};

use serde::Serialize;
use shaderproof_translator::back::Binding;
use shaderproof_translator::front::glsl::Source;
use shaderproof_translator::ir::Stage;
use shaderproof_translator::link::ProgramMap;

use crate::failure::Failure;
use crate::input::Input;
use crate::output::{self, Destination};
use crate::plan::{Plan, identity, output_name};

pub struct Program {
    pub inputs: Vec<Input>,
    /// Nothing if the program is only checked.
    pub folder: Option<PathBuf>,
}

/// The binding map of a program.
#[derive(Serialize)]
struct MapFile<'a> {
    format_version: u32,
    modules: Vec<ModuleFile<'a>>,
    program: &'a ProgramMap,
}

#[derive(Serialize)]
struct ModuleFile<'a> {
    stage: Stage,
    file: String,
    entry_point: &'a str,
    resources: &'a [Binding],
}

impl Program {
    /// Links it and writes it. Returns the warnings, or else the errors, as they are to be printed.
    pub fn link(&self, plan: &Plan) -> Result<String, String> {
        let mut shaders = Vec::new();
        for input in &self.inputs {
            let read = || {
                let text = input.read()?;
                let stage =
                    input.glsl_stage(&text, plan.stage)?.ok_or_else(|| Failure::usage("--link takes only GLSL"))?;
                Ok((stage, input.to_string(), text))
            };
            shaders.push(read().map_err(|failure: Failure| failure.about(Some(input)))?);
        }
        self.translate(plan, &shaders).map_err(|failure| failure.about(None))
    }

    fn translate(&self, plan: &Plan, shaders: &[(Stage, String, Vec<u8>)]) -> Result<String, Failure> {
        let sources: Vec<_> = shaders.iter().map(|(stage, name, text)| (*stage, [Source { name, text }])).collect();
        let sources: Vec<_> = sources.iter().map(|(stage, source)| (*stage, &source[..])).collect();
        let mut linked = plan.compiler.link(&sources)?;
        for _ in 1..plan.iterations.get() {
            linked = plan.compiler.link(&sources)?;
        }
        let (Some(folder), Some(target)) = (&self.folder, &plan.compiler.options().target) else {
            return Ok(linked.warnings.to_string());
        };

        // A module is named after the first input of its stage.
        let name = |stage: Stage| match shaders.iter().zip(&self.inputs).find(|(shader, _)| shader.0 == stage) {
            Some((_, Input::File(path))) => output_name(path, target.extension(), true),
            _ => {
                let own = stage.extension();
                format!("program.{own}.{}", target.extension()).into()
            }
        };
        let names: Vec<_> = linked.outputs.iter().map(|(stage, _)| name(*stage)).collect();
        let map_path = plan.binding_map.clone().unwrap_or_else(|| folder.join("binding-map.json"));
        std::fs::create_dir_all(folder).map_err(|error| Failure::Write(folder.clone(), error))?;
        self.protect(names.iter().map(|name| folder.join(name)).chain([map_path.clone()]))?;

        let mut modules = Vec::new();
        for ((stage, output), name) in linked.outputs.iter().zip(&names) {
            output::write(output, &Destination::File(folder.join(name)))?;
            let (entry_point, resources) = (&output.entry_point, &output.bindings.resources);
            modules.push(ModuleFile { stage: *stage, file: name.display().to_string(), entry_point, resources });
        }
        output::write_json(&map_path, &MapFile { format_version: 1, modules, program: &linked.map })?;
        Ok(linked.warnings.to_string())
    }

    /// Refuses an output that is an input or another output.
    fn protect(&self, outputs: impl Iterator<Item = PathBuf>) -> Result<(), Failure> {
        let key = |path: &Path| identity(path).into_os_string().to_ascii_lowercase();
        let file = |input: &Input| if let Input::File(path) = input { Some(key(path)) } else { None };
        let mut taken: Vec<_> = self.inputs.iter().filter_map(file).collect();
        for output in outputs {
            if taken.contains(&key(&output)) {
                return Err(Failure::usage(format!("{} would overwrite an input or another output", output.display())));
            }
            taken.push(key(&output));
        }
        Ok(())
    }
}
