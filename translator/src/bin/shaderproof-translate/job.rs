//! One input, from its bytes to its output.

use shaderproof_translator::Target;
use shaderproof_translator::compiler::{Compiled, Compiler, Options};
use shaderproof_translator::front::glsl::Source;
use shaderproof_translator::front::spirv::{self, Preamble};
use shaderproof_translator::ir::{Module, Stage};
use shaderproof_translator::passes::interface_edits::EntryPointName;
use shaderproof_translator::reflect::spirv_cross::listing;

use crate::Report;
use crate::failure::Failure;
use crate::input::Input;
use crate::output::{self, Destination};
use crate::plan::{ENTRY_OF_GLSL, Plan};

pub struct Job {
    pub input: Input,
    /// Nothing if the input is only checked.
    pub destination: Option<Destination>,
}

impl Job {
    pub fn run(&self, plan: &Plan) -> Report {
        // The list of resources is printed even if the translation then fails.
        let mut printed = String::new();
        match self.translate(plan, &mut printed) {
            Ok(warnings) if warnings.is_empty() => Ok(printed.strip_suffix('\n').unwrap_or_default().to_owned()),
            Ok(warnings) => Ok(printed + &warnings),
            Err(failure) => Err(printed + &failure.about(Some(&self.input))),
        }
    }

    /// Returns the warnings.
    fn translate(&self, plan: &Plan, resources: &mut String) -> Result<String, Failure> {
        let bytes = self.input.read()?;
        let stage = self.input.glsl_stage(&bytes, plan.stage)?;
        if plan.dump_resources {
            let heading = if plan.jobs.len() > 1 { format!("{}:\n", self.input) } else { String::new() };
            *resources = heading + &self.resources(plan, &bytes, stage)?;
        }
        let once = || self.compile(plan, &plan.compiler, &bytes, stage);
        (1..plan.iterations.get()).try_for_each(|_| once().map(drop))?;
        let compiled = once()?;
        if let (Some(translation), Some(destination)) = (&compiled.output, &self.destination) {
            if let Some(path) = &plan.binding_map {
                output::write_binding_map(path, translation, &compiled)?;
            }
            output::write(translation, destination)?;
        }
        Ok(compiled.warnings.to_string())
    }

    /// `stage` is that of GLSL input.
    fn compile(
        &self,
        plan: &Plan,
        compiler: &Compiler,
        bytes: &[u8],
        stage: Option<Stage>,
    ) -> Result<Compiled, Failure> {
        let is_tgsi = stage.is_none() && self.input.is_tgsi(bytes);
        if !is_tgsi && plan.tgsi.is_given() {
            return Err(Failure::usage("it is not TGSI, which the --tgsi- options are for"));
        } else if let Some(stage) = stage {
            if chosen_name(plan, vec![("main", stage)])?.is_some_and(|name| name != "main") {
                return Err(Failure::usage(ENTRY_OF_GLSL));
            }
            return Ok(compiler.compile(stage, &[Source { name: &self.input.to_string(), text: bytes }])?);
        }
        let options = compiler.options();
        let mut module = match &options.target {
            Some(Target::Tgsi) if is_tgsi => return crate::tgsi_input::print(bytes, plan),
            target if is_tgsi => plan.tgsi.translate(bytes, target.as_ref())?,
            _ => self.input.parse(bytes)?,
        };
        if plan.has_glsl_options {
            return Err(Failure::usage(
                "it is not GLSL, which --spec, --limit, -I, -D and the linking options are for",
            ));
        }
        select_entry_point(plan, &mut module)?;
        let mut compiled = Compiled::default();
        options.link.rewrites.apply(&mut module, &mut compiled.hashed_names)?;
        #[cfg(feature = "glsl")]
        compiled.warnings.0.extend(crate::glsl_output::warning(
            &module,
            options.target.as_ref(),
            &self.input.to_string(),
        ));
        compiled.output = options.target.as_ref().map(|target| target.emit(module)).transpose()?;
        Ok(compiled)
    }

    /// The text of `--dump-resources`. It names things by their IDs, so other input is first written as SPIR-V.
    fn resources(&self, plan: &Plan, bytes: &[u8], stage: Option<Stage>) -> Result<String, Failure> {
        let options = plan.compiler.options();
        if !spirv::has_magic_number(bytes) {
            let compiler =
                Compiler::new(Options { target: Some(Target::Spirv(Default::default())), ..options.clone() });
            let written = self.compile(plan, &compiler, bytes, stage)?.output;
            let bytes = written.as_ref().map_or(&[][..], |output| output.code.as_bytes());
            return Ok(listing(&spirv::read_bytes(bytes)?, &Preamble::of(bytes)));
        }
        let mut module = spirv::read_bytes(bytes)?;
        let mut others = module.entry_points.clone();
        select_entry_point(plan, &mut module)?;
        module.entry_points.truncate(1);
        others.retain(|other| !module.entry_points.contains(other));
        options.link.rewrites.apply(&mut module, &mut Default::default())?;
        module.entry_points.extend(others);
        Ok(listing(&module, &Preamble::of(bytes)))
    }
}

fn select_entry_point(plan: &Plan, module: &mut Module) -> Result<(), Failure> {
    let name = chosen_name(plan, module.entry_points.iter().map(|it| (&module.names[it.name], it.stage)).collect())?;
    if name.is_some() || plan.stage.is_some() {
        module.select_entry_point(name.as_deref(), plan.stage)?;
    }
    Ok(())
}

/// What the input calls the entry point of `--entry`, which goes by the names that `--rename-entry-point` gives.
///
/// A rename that fits none of the input's entry points is an error, unless it may be meant for another input.
fn chosen_name(plan: &Plan, entry_points: Vec<(&str, Stage)>) -> Result<Option<String>, Failure> {
    let mut renamed = entry_points.clone();
    for EntryPointName { old, new, stage } in &plan.compiler.options().link.rewrites.interface.entry_points {
        match renamed.iter_mut().find(|entry| **entry == (old, *stage)) {
            Some(entry) => entry.0 = new,
            None if plan.jobs.len() > 1 => {}
            None => {
                return Err(Failure::usage(format!(
                    "--rename-entry-point: there is no {stage} entry point named {old:?}"
                )));
            }
        }
    }
    let Some(wanted) = &plan.entry else { return Ok(None) };
    let fits = |&(name, stage): &(&str, Stage)| name == wanted && plan.stage.is_none_or(|own| own == stage);
    Ok(Some(renamed.iter().position(fits).map_or(wanted.as_str(), |index| entry_points[index].0).to_owned()))
}
