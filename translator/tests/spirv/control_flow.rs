//! Random graphs must do the same before and after they are read.

use shaderproof_translator::back;
use shaderproof_translator::front::spirv;
use shaderproof_translator::ir::{Module, text, verify};
use shaderproof_translator::passes::exits::{Reach, lower_exits};

use shaderproof_translator::passes::fallthrough::remove_fallthrough;

use crate::graph::Graph;
use crate::{interpreter, rounds};

fn assert_same_runs(seed: u64, graph: &Graph, module: &Module) {
    for run in 0..8 {
        let (expected, actual) = (graph.run(run), interpreter::run(module, run));
        assert!(expected == actual, "graph {seed} records\n{expected:?}, and not\n{actual:?}\n{}", text::print(module));
    }
}

#[test]
fn reading_keeps_the_meaning_of_random_graphs() {
    for seed in 0..rounds(2000) {
        let graph = Graph::new(seed);
        let module = spirv::read(&graph.words()).unwrap_or_else(|error| panic!("graph {seed}: {error}"));
        assert_same_runs(seed, &graph, &module);
    }
}

#[test]
fn lowering_jumps_keeps_the_meaning_of_random_graphs() {
    for (seed, reach) in
        (0..rounds(1000)).zip([Reach::Innermost, Reach::InnermostLoop, Reach::Innermost].into_iter().cycle())
    {
        let graph = Graph::new(seed);
        let mut module = spirv::read(&graph.words()).unwrap();
        remove_fallthrough(&mut module).unwrap();
        lower_exits(&mut module, reach).and_then(|()| verify(&module)).unwrap();
        assert_same_runs(seed, &graph, &module);
    }
}

#[test]
fn writing_spirv_keeps_the_meaning_of_random_graphs() {
    for seed in 0..rounds(1000) {
        let graph = Graph::new(seed);
        let output = back::spirv::emit(spirv::read(&graph.words()).unwrap(), &Default::default()).unwrap();
        assert_same_runs(
            seed,
            &graph,
            &spirv::read(&output.code).unwrap_or_else(|error| panic!("graph {seed}: {error}")),
        );
    }
}
