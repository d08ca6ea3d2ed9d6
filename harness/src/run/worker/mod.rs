//! A worker process: it loads one driver and runs the cases that the runner sends, until the runner goes away.

mod case;
pub(super) mod describe;
mod emitter;
mod engines;
mod export;
mod inputs;
mod link;
mod memory;
mod references;

use std::ffi::OsStr;
use std::panic;
use std::path::Path;
use std::process::ExitCode;

use self::engines::Engines;
use self::link::Link;
use super::protocol::{Open, Opened, Reply, Request};
use super::results::Tool;
use crate::registry::{Registry, guest};
use crate::route::{Api, Router};

pub(super) fn serve(registry: &Registry) -> ExitCode {
    let (link, requests) = match Link::open() {
        Ok(opened) => opened,
        Err(error) => {
            eprintln!("error: only `shaderproof` can start a worker: {error}");
            return ExitCode::FAILURE;
        }
    };
    report_panics(link.clone());
    let Ok(Request::Open(open)) = requests.recv() else { return ExitCode::FAILURE };
    let registry = emitter::add(registry, &open);
    let mut router = Router::with(registry.clone(), open.validate);
    let (mut engines, mut opened) = load(&open, &router);
    let setting = inputs::of_worker(&open, &opened);
    // That leaves out the emitter's version, so that --reuse executes only what a new one emits differently.
    emitter::describe(&registry, &open, &mut opened);
    link.send(&Reply::Opened(Box::new(opened)));
    let mut last_file = case::LastFile::default();
    while let Ok(Request::Run(task)) = requests.recv() {
        link.send(&Reply::Done(case::run(&task, setting, &mut last_file, &mut router, &mut engines, &link)));
    }
    ExitCode::FAILURE
}

fn load(open: &Open, router: &Router) -> (Engines, Opened) {
    // The compilers come first. A build of Mesa may bring a libSPIRV-Tools.so of its own, which would then stand in for
    // theirs. It needs only the stable C API of theirs, and they need the C++ one.
    let tools = router.tools();
    let (engines, mut opened) = Engines::open(open);
    for tool in tools {
        if let (true, Err(advice)) = (tool.required && open.api != Api::Cpu, &tool.version) {
            opened.missing_targets = open.targets.iter().map(|&target| (target, advice.clone())).collect();
        }
        opened.tools.push(Tool { name: tool.name.into(), version: tool.version });
    }
    for (target, tool) in open.targets.iter().filter_map(|&target| Some((target, router.compiler_of(target)?))) {
        opened.missing_targets.extend(tool.version.clone().err().map(|advice| (target, advice)));
        opened.tools.push(Tool { name: tool.name.into(), version: tool.version });
    }
    (engines, opened)
}

/// Tells the runner before unwinding, which may itself crash or hang in the driver.
fn report_panics(link: Link) {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // naga is wgpu's shader compiler, so its panic is as a driver's crash.
        let folders = panic.location().into_iter().flat_map(|location| Path::new(location.file()));
        let is_naga = folders.filter_map(OsStr::to_str).any(|name| name == "naga" || name.starts_with("naga-"));
        if !guest::is_running() && !is_naga {
            link.send(&Reply::Panic(panic.to_string().replacen('\n', " ", 1)));
        }
        print(panic);
    }));
}
