//! Parses the public suites, where `SHADERPROOF_CORPUS` names them.

use std::path::PathBuf;

use super::{CaseFile, ParseError, is_case_file};

#[test]
fn every_corpus_script_that_its_own_tool_passes_parses() {
    let Some(root) = std::env::var_os("SHADERPROOF_CORPUS").map(PathBuf::from) else {
        eprintln!("SHADERPROOF_CORPUS is not set, so there is nothing to parse");
        return;
    };
    let peers = std::fs::read_to_string(root.join("peer-results.csv")).unwrap();
    let passing = peers.lines().filter(|row| row.ends_with(",Pass")).filter_map(|row| row.split_once(','));
    let mut cases: Vec<_> = passing.map(|(case, _)| root.join(case)).filter(|path| is_case_file(path)).collect();
    cases.dedup();
    assert!(!cases.is_empty());
    let is_left_out = |error: &ParseError| matches!(error, ParseError::NotImplemented(what) if ["ARB assembly programs", "display lists"].contains(&&**what));
    let errors = cases.iter().filter_map(|path| CaseFile::load(path, &root).err()).filter(|error| !is_left_out(error));
    let errors: Vec<_> = errors.map(|error| error.to_string()).collect();
    assert!(errors.is_empty(), "{errors:#?}");
}
