//! Damaged inputs must be refused or translated, and never cause a panic.
//!
//! For a longer search, `SHADERPROOF_ROUNDS` sets the mutants of each seed and `SHADERPROOF_SEEDS` names a folder of
//! `.spv` files to start from.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use shaderproof_translator::Result;
use shaderproof_translator::front::spirv;
use shaderproof_translator::ir::{Module, text};

use crate::{files, rounds, targets};

fn seeds() -> Vec<(PathBuf, Vec<u32>)> {
    match std::env::var_os("SHADERPROOF_SEEDS") {
        Some(folder) => files::binaries(folder).collect(),
        None => files::binaries("modules").chain(files::binaries("shaders")).collect(),
    }
}

/// Damages a list of records: the instructions of a binary, or the lines of a text.
fn mutate<T: Copy>(records: &mut Vec<Vec<T>>, random: &mut Rng, change: impl Fn(T, &mut Rng) -> T) {
    let [at, other] = [(); 2].map(|()| random.usize(..records.len()));
    let near = (at + random.usize(1..4)) % records.len();
    let [field, other_field] = [at, other].map(|record| random.usize(..records[record].len().max(1)));
    match random.u32(..10) {
        0 => _ = records.remove(at),
        1 => records.insert(near, records[at].clone()),
        2 => records.swap(at, near),
        _ if records[at].is_empty() || records[other].is_empty() => {}
        3 => _ = records[at].remove(field),
        4..=5 => records[at][field] = records[other][other_field],
        6..=7 => records[at][field] = records[near].get(field).copied().unwrap_or(records[at][field]),
        _ => records[at][field] = change(records[at][field], random),
    }
}

fn binary_mutant(words: &[u32], random: &mut Rng) -> Vec<u8> {
    let (header, mut rest) = words.split_at(5);
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        instructions.push(rest.split_off(..first as usize >> 16).unwrap().to_vec());
    }
    for _ in 0..random.u32(1..3) {
        mutate(&mut instructions, random, |word, random| match random.u32(..4) {
            0 => word ^ 1 << random.u32(..32),
            1 => [0, 1, 4, 0xffff, 1 << 31, u32::MAX][random.usize(..6)],
            _ => word.wrapping_add_signed(random.i32(-3..=3)),
        });
    }
    // Most mutants get their word counts back, so that they reach more than the first check.
    for instruction in instructions.iter_mut().filter(|words| !words.is_empty() && random.u32(..2000) != 0) {
        instruction[0] = (instruction.len() as u32) << 16 | instruction[0] & 0xffff;
    }
    header.iter().chain(instructions.iter().flatten()).flat_map(|word| word.to_le_bytes()).collect()
}

fn text_mutant(source: &str, random: &mut Rng) -> Vec<u8> {
    const WORDS: [&str; 12] =
        ["0", "4294967295", "f64", "bool", "u8x3", "f16x2x3", "void", "{", "}", "é", "true", "1u"];
    fn tokens(line: &str) -> Vec<&str> {
        let pieces = line.split_inclusive([' ', ',', '(', ')', ':', ';', '<', '>', '[', ']', '\n']);
        pieces
            .flat_map(|piece| <[_; 2]>::from(piece.split_at_checked(piece.len() - 1).unwrap_or((piece, ""))))
            .collect()
    }
    let mut lines: Vec<_> = source.split_inclusive('\n').map(|line| tokens(line.trim_start_matches(' '))).collect();
    mutate(&mut lines, random, |_, random| WORDS[random.usize(..WORDS.len())]);
    lines.concat().concat().into_bytes()
}

/// What the mutants came to.
#[derive(Default)]
struct Tally {
    accepted: usize,
    refused: usize,
    /// For each panic's message, the file that holds its first mutant.
    panics: BTreeMap<String, PathBuf>,
}

impl Tally {
    fn try_mutant(&mut self, bytes: &[u8], extension: &str, read: fn(&[u8]) -> Result<Module>) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let module = read(bytes).ok()?;
            targets().iter().for_each(|target| _ = target.emit(module.clone()));
            text::parse(&text::print(&module)).expect("what was accepted prints as text that parses");
            Some(())
        }));
        match outcome {
            Ok(Some(())) => self.accepted += 1,
            Ok(None) => self.refused += 1,
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.{extension}", self.panics.len()));
                self.panics.entry(message.unwrap_or_default().replace(char::is_numeric, "")).or_insert_with(|| {
                    std::fs::write(&path, bytes).unwrap();
                    path
                });
            }
        }
    }

    fn assert_clean(&self) {
        assert!(self.panics.is_empty(), "{:#?}", self.panics);
        assert!(
            self.accepted * 50 > self.refused && self.refused > 0,
            "{} of the mutants were accepted",
            self.accepted
        );
    }
}

#[test]
fn damaged_binaries_cause_no_panic() {
    let (mut tally, mut random) = (Tally::default(), Rng::with_seed(1));
    for (_, words) in seeds() {
        (0..rounds(400)).for_each(|_| tally.try_mutant(&binary_mutant(&words, &mut random), "spv", spirv::read_bytes));
    }
    tally.assert_clean();
}

#[test]
fn damaged_text_causes_no_panic() {
    let (mut tally, mut random) = (Tally::default(), Rng::with_seed(2));
    let parse = |bytes: &[u8]| text::parse(str::from_utf8(bytes).unwrap());
    for source in seeds().iter().filter_map(|(_, words)| Some(text::print(&spirv::read(words).ok()?))) {
        (0..rounds(200)).for_each(|_| tally.try_mutant(&text_mutant(&source, &mut random), "ir", parse));
    }
    tally.assert_clean();
}
