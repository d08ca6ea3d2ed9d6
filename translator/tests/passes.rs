//! The tests that are files of IR text. Adding a test is adding a file:
//!
//! - `passes/PASS/NAME.before.ir` must become `NAME.after.ir`, and still verify. With `SHADERPROOF_BLESS=1`, an
//!   `.after.ir` that is missing or differs is written instead.
//! - `wgsl/NAME.ir` must become `NAME.wgsl`, which is blessed likewise, or be refused as its `// refused:` comment says.
//!   `msl/NAME.ir` and `NAME.metal` are the same.
//! - `verify/*.ir` and `text/errors/*.ir` must be refused, with the message of their `// error:` comment, on its line.
//! - `text/round-trip/*.ir` must print as they are written.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use shaderproof_translator::ir::{Module, Op, OpSet, Scalar, Space, text, verify};
use shaderproof_translator::passes::exits::Reach;
use shaderproof_translator::passes::raw_buffers::Cells;
use shaderproof_translator::passes::{Clamping, NameHash};
use shaderproof_translator::{Error, Place, Result};
use shaderproof_translator::{back, passes};

type Pass = fn(&mut Module) -> Result<()>;

/// Each folder of `passes/`, and the pass that it tests.
const PASSES: &[(&str, Pass)] = &[
    // Shows what the parser fills in and the printer leaves out.
    ("nothing", |_| Ok(())),
    ("aliased_buffers", |module| all_buffers_raw(module, Cells::Aliased)),
    ("alpha_test", |module| passes::alpha_test::alpha_test(module, "greater:0.5".parse().expect("it is a test"))),
    ("atomic_signedness", passes::atomic_signedness::match_atomic_signedness),
    ("bind_arguments", |module| {
        passes::bind_arguments::bind_arguments(module, |module, value| module.space(value) != Some(Space::Function))
    }),
    ("built_in_blocks", passes::split_varyings::built_in_blocks),
    ("built_in_types", |module| passes::built_ins::built_in_types(module, |_| Scalar::I32)),
    ("clamp_colors", |module| passes::clamp_colors::clamp_colors(module, passes::ClampedColors::All)),
    ("clamp_indices", |module| passes::clamp_indices::clamp_indices(module, Clamping::Clamp)),
    ("clamp_indices_by_function", |module| passes::clamp_indices::clamp_indices(module, Clamping::Function)),
    ("composite_edits", passes::composite_edits::expand_composite_edits),
    ("copy_logical", |module| passes::copy_logical::expand_copy_logical(module, |_, _| false)),
    ("descriptor_arrays", |module| passes::descriptor_arrays::split_descriptor_arrays(module, 4).map(drop)),
    ("emulate_draw_id", |module| {
        passes::emulate_draw_id::emulate_draw_id(module);
        Ok(())
    }),
    ("emulate_precision", passes::emulate_precision::emulate_precision),
    ("exits", |module| passes::exits::lower_exits(module, Reach::Innermost)),
    ("extract_samplers", |module| passes::extract_samplers::extract_samplers(module).map(drop)),
    ("fallthrough", passes::fallthrough::remove_fallthrough),
    ("flatten_descriptors", |module| passes::flatten_descriptors::flatten_descriptors(module, |_| true)),
    ("gather_uniforms", |module| passes::gather_uniforms::gather_uniforms(module).map(drop)),
    ("hash_names", |module| {
        let hash = NameHash::new(|name| name.bytes().fold(0, |hash, byte| hash << 8 | u64::from(byte)));
        passes::hash_names::hash_names(module, &hash, &mut Default::default())
    }),
    ("initializers", |module| {
        passes::initializers::move_initializers(module, |_, _| true);
        Ok(())
    }),
    ("loop_exits", |module| passes::exits::lower_exits(module, Reach::InnermostLoop)),
    ("name_structs", |module| {
        passes::name_structs::name_structs(module);
        Ok(())
    }),
    ("narrow_integers", passes::narrow_integers::widen_narrow_integers),
    ("polyfill", |module| {
        let missing: Vec<_> = Op::ALL.iter().copied().filter(|op| ![Op::Bitcast, Op::Trunc].contains(op)).collect();
        passes::polyfill::polyfill(module, &OpSet::of(&missing))
    }),
    ("plain_locals", passes::plain_locals::plain_locals),
    ("switches", passes::switches::switches_to_branches),
    ("array_values", passes::array_values::expand_array_values),
    ("flattened_buffers", |module| all_buffers_raw(module, Cells::Flattened)),
    ("epilog", |module| passes::epilog::edit_position(module, |b, position| b.apply(Op::FNegate, &[position]))),
    ("prune", |module| {
        passes::prune::prune(module);
        Ok(())
    }),
    ("raw_buffers", |module| all_buffers_raw(module, Cells::Words)),
    ("rectangles", passes::rectangles::lower_rectangles),
    ("select", passes::select::select_by_component),
    ("specialize", |module| passes::specialize::Specialization::evaluate(module, &[(0, 5)]).apply(module).map(drop)),
    ("split_accesses", |module| {
        passes::split_accesses::split_accesses(module, |module, pointer| !module.pointee(pointer).is_numeric())
    }),
    ("split_varyings", |module| passes::split_varyings::split_varyings(module, |_, _, _| true)),
    ("two_sided_color", |module| passes::two_sided_color::two_sided_color(module, &[])),
    ("zero_locals", |module| {
        passes::zero_variables::zero_locals(module);
        Ok(())
    }),
    ("zero_outputs", |module| {
        passes::zero_variables::zero_outputs(module, &[]);
        Ok(())
    }),
];

fn all_buffers_raw(module: &mut Module, cells: Cells) -> Result<()> {
    let variables: Vec<_> = module.globals().map(|global| global.value).collect();
    passes::raw_buffers::raw_buffers(module, &variables, cells).map(drop)
}

type Verdict = std::result::Result<(), Failed>;
type Check = fn(&Path) -> Verdict;

fn read(path: &Path) -> std::result::Result<String, Failed> {
    fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()).into())
}

fn parse(path: &Path) -> std::result::Result<Module, Failed> {
    text::parse(&read(path)?).map_err(|error| format!("{}:{error}", path.display()).into())
}

fn compare(expected: &str, actual: &str) -> Verdict {
    if expected.lines().eq(actual.lines()) {
        return Ok(());
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
    let wanted = expected.lines().nth(same).unwrap_or("nothing more");
    Err(format!("line {} should be\n{wanted}\nin\n{actual}", same + 1).into())
}

fn pass(before: &Path) -> Verdict {
    let folder = before.parent().and_then(Path::file_name).unwrap_or_default();
    let (_, run) = PASSES.iter().find(|(name, _)| folder == *name).ok_or("PASSES has no line for this folder")?;
    let mut module = parse(before)?;
    run(&mut module)?;
    let actual = text::print(&module);
    verify(&module).map_err(|error| format!("the result does not verify: {error}\n{actual}"))?;
    let after = before.with_extension("").with_extension("after.ir");
    // Printing the expected module too lets its file have comments and any labels.
    let verdict = parse(&after).and_then(|expected| compare(&text::print(&expected), &actual));
    or_bless(verdict, &after, &actual)
}

fn or_bless(verdict: Verdict, expected: &Path, actual: &str) -> Verdict {
    if verdict.is_err() && std::env::var_os("SHADERPROOF_BLESS").is_some_and(|value| value == "1") {
        return Ok(fs::write(expected, actual)?);
    }
    verdict
}

fn wgsl(path: &Path) -> Verdict {
    translation(path, "wgsl", back::wgsl::emit(parse(path)?, &Default::default()).map(|output| output.0.code))
}

/// A `// version:` comment gives ten times the version to write.
fn msl(path: &Path) -> Verdict {
    let tenths = read(path)?.lines().find_map(|line| line.strip_prefix("// version: ")?.parse::<u32>().ok());
    let version = tenths.and_then(|tenths| back::msl::Version::new(tenths / 10, tenths % 10));
    let options = back::msl::Options { version, ..Default::default() };
    translation(path, "metal", back::msl::emit(parse(path)?, &options).map(|output| output.0.code))
}

fn translation(path: &Path, extension: &str, translated: Result<String, Error>) -> Verdict {
    let source = read(path)?;
    let refusal = source.lines().find_map(|line| line.strip_prefix("// refused: "));
    match (translated, refusal) {
        (Ok(code), None) => {
            let expected = path.with_extension(extension);
            or_bless(read(&expected).and_then(|text| compare(&text, &code)), &expected, &code)
        }
        (Err(error @ Error::Unsupported(_)), Some(expected)) => compare(expected, &error.to_string()),
        (Err(error), _) => Err(error.into()),
        (Ok(_), Some(_)) => Err("it was accepted".into()),
    }
}

/// An expected file is checked with its partner, so it must have one.
fn has_partner(after: &Path) -> bool {
    after.with_extension("").with_extension("before.ir").exists()
}

fn refusal(path: &Path) -> Verdict {
    let source = read(path)?;
    let marked = source.lines().zip(1..).find_map(|(text, line)| Some((line, text.split_once("// error: ")?.1)));
    let expected = marked.ok_or("no line has an error comment")?;
    match text::parse(&source) {
        Err(Error::Invalid(found)) if matches!(found.place, Place::Line { line, .. } if (line, &*found.message) == expected) => {
            Ok(())
        }
        Err(error) => Err(format!("expected {}: {}\n   found {error}", expected.0, expected.1).into()),
        Ok(_) => Err("it was accepted".into()),
    }
}

fn round_trip(path: &Path) -> Verdict {
    compare(&read(path)?, &text::print(&parse(path)?))
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let folders: [(_, Check); 6] = [
        ("passes", pass),
        ("wgsl", wgsl),
        ("msl", msl),
        ("verify", refusal),
        ("text/errors", refusal),
        ("text/round-trip", round_trip),
    ];
    let mut trials = Vec::new();
    for (folder, test) in folders {
        for entry in walkdir::WalkDir::new(root.join(folder)).sort_by_file_name() {
            let path: PathBuf = entry.expect("the tests' folder is readable").into_path();
            let name = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().into_owned();
            if name.ends_with(".ir") && !(name.ends_with(".after.ir") && has_partner(&path)) {
                let name = name.trim_end_matches(".ir").trim_end_matches(".before");
                let has_input = folder != "passes" || path.to_string_lossy().ends_with(".before.ir");
                trials.push(Trial::test(name, move || {
                    if has_input { test(&path) } else { Err("there is no .before.ir for this file".into()) }
                }));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
