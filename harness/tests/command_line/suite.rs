//! The cases of `cases/` can fail: each notices one changed expectation, and each picture one changed pixel.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::fixture::{Scratch, change_one_pixel};

/// A copy of `cases/` and its references, and the names of its files.
fn copy_of_the_suite() -> (Scratch, Vec<String>) {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (scratch, mut names) = (Scratch::with(&[]), Vec::new());
    for entry in ["cases", "reference-images"].into_iter().flat_map(|folder| WalkDir::new(repository.join(folder))) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(repository).unwrap().to_str().unwrap();
            scratch.write(name, fs::read(&path).unwrap());
            names.push(name.to_owned());
        }
    }
    (scratch, names)
}

/// Runs `cases`, none of which may get past a comparison, and returns the reason of each that ran.
fn failures(scratch: &Scratch, cases: &[&str]) -> Vec<String> {
    scratch.expect(1, &format!("run {} --target native --driver lavapipe", cases.join(" ")));
    let json = scratch.json();
    let ran = json["results"].as_array().unwrap().iter().filter(|result| result["status"] != "Skip");
    ran.inspect(|result| assert!(result["status"] == "Fail" && result["step"] == "compare", "{result:#}"))
        .map(|result| result["reason"].as_str().unwrap().to_owned())
        .collect()
}

/// `line` with another first value, if it is an `EXPECT` of values or pixels.
fn changed(line: &str) -> Option<String> {
    let mut words: Vec<_> = line.split('#').next()?.split_whitespace().map(String::from).collect();
    let relation = words.iter().position(|word| ["EQ", "EQ_RGB", "EQ_RGBA"].contains(&word.as_str()))?;
    let value = &mut words[relation + 1];
    let is_small = value.parse().is_ok_and(|number: f64| number.abs() < 50.0);
    *value = if is_small { "100" } else { "0" }.into();
    (words[0] == "EXPECT").then(|| words.join(" "))
}

#[test]
fn every_case_notices_one_changed_expectation() {
    let (scratch, names) = copy_of_the_suite();
    let mut cases = Vec::new();
    for name in names.iter().filter(|name| name.ends_with(".amber")) {
        let mut lines: Vec<_> = scratch.read(name).lines().map(String::from).collect();
        if let Some((new, line)) = lines.iter_mut().rev().find_map(|line| Some((changed(line)?, line))) {
            *line = new;
            scratch.write(name, lines.join("\n"));
            cases.push(name.as_str());
        }
    }
    assert!(failures(&scratch, &cases).len() >= 80);
}

#[test]
fn every_picture_notices_one_changed_pixel() {
    let (scratch, names) = copy_of_the_suite();
    let pictures: Vec<_> = names.iter().filter(|name| name.starts_with("reference-images/pictures/")).collect();
    // The widest tolerance is two levels, and the driver may be as far from the reference in either direction.
    pictures.iter().for_each(|name| change_one_pixel(&scratch.path(name), 5));
    let reasons = failures(&scratch, &["cases/pictures"]);
    assert!(reasons.len() == pictures.len() && pictures.len() >= 15);
    assert!(reasons.iter().all(|reason| reason.contains("; 1 of ")), "{reasons:#?}");
}
