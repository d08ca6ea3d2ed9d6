//! The IR of each case, as a pass gets it.

use std::cell::RefCell;

use shaderproof::Registry;
use shaderproof::route::{Route, Router, Target};
use shaderproof::script::{CaseFile, ProgramStage, Script, Test};
use shaderproof::suite::Case;
use shaderproof_translator::ir::Module;

/// A case that draws or dispatches.
pub struct Shaders<'a> {
    pub case: &'a Case,
    pub script: Script,
    /// Each distinct stage of its programs.
    pub stages: Vec<(ProgramStage, Module)>,
}

thread_local! {
    static SEEN: RefCell<Vec<Module>> = const { RefCell::new(Vec::new()) };
}

/// Those of `cases` that run something which `spirv` can express.
pub fn read(cases: &[Case]) -> Vec<Shaders<'_>> {
    let registry = Registry::new().pass("look", |module| {
        SEEN.with_borrow_mut(|seen| seen.push(module.clone()));
        Ok(())
    });
    let mut router = Router::with(registry, false);
    let route = Route { pass: "look".parse().ok(), ..Target::Spirv.into() };
    let mut all = Vec::new();
    for cases in cases.chunk_by(|one, other| one.path == other.path) {
        let Ok(file) = CaseFile::load(&cases[0].path, cases[0].suite.root()) else { continue };
        for case in cases {
            let (script, routed) = match file.case(case.member.as_deref()).as_deref() {
                Ok(Test::Vulkan(script)) => (script.clone(), router.route(script, route, None, &mut drop)),
                Ok(Test::OpenGl(case)) => {
                    let routed = router.route_opengl(case, route, &mut drop);
                    (routed.script, routed.routed)
                }
                Err(_) => continue,
            };
            let modules = SEEN.take();
            if routed.programs.is_ok() && !script.pipelines.is_empty() {
                let stages = distinct_stages(&script);
                assert_eq!(stages.len(), modules.len(), "{}: a pass sees each distinct stage once", case.name);
                all.push(Shaders { case, stages: stages.into_iter().zip(modules).collect(), script });
            }
        }
    }
    all
}

fn distinct_stages(script: &Script) -> Vec<ProgramStage> {
    let mut stages = Vec::new();
    for stage in script.programs.iter().flat_map(|program| &program.stages) {
        if !stages.contains(stage) {
            stages.push(stage.clone());
        }
    }
    stages
}
