//! Approved outputs, and `bless`.

use std::fs;

use crate::fixture::{PICTURE, Scratch, change_one_pixel, compute, failing};

const RULE: &str = "[[reference]]\ncases = '*.amber'\noutputs = 'framebuffer'\n";
const BUFFER_RULE: &str = "[[reference]]\ncases = '*.amber'\noutputs = 'out'\n";
const IMAGE: &str = "reference-images/a.amber/framebuffer.png";
/// lavapipe, and a driver of another family.
const TWO_FAMILIES: &str = "--driver lavapipe --driver f=faulty.json --driver-env f:FAULTY_FAMILY=1";

fn blessed_picture() -> Scratch {
    let scratch = Scratch::with(&[("a.amber", PICTURE), ("suite.toml", RULE)]);
    scratch.expect(0, "bless . --driver lavapipe --force").says("framebuffer.png");
    scratch
}

#[test]
fn one_changed_pixel_fails_and_leaves_evidence() {
    let scratch = blessed_picture();
    assert_eq!(image::open(scratch.path(IMAGE)).unwrap().into_rgba8()[(3, 5)].0, [48, 80, 0, 255]);
    scratch.run(0, "");
    change_one_pixel(&scratch.path(IMAGE), 1);
    scratch.run(1, "").says("(4, 4)").says("exact");
    let result = scratch.json()["results"][0].take();
    let [saved, roles] = ["artifacts", "roles"].map(|field| result[field].as_array().unwrap());
    assert_eq!(roles[..], ["source", "source", "actual", "expected", "difference"]);
    for (path, role) in saved.iter().zip(roles).skip(2) {
        let (path, role) = (path.as_str().unwrap(), role.as_str().unwrap());
        assert!(path.contains(role) && image::open(scratch.path("results").join(path)).is_ok(), "{path}");
    }

    scratch.write("suite.toml", format!("{RULE}{RULE}tolerance = {{ absolute = 0.004 }}"));
    scratch.run(0, "");
    scratch.write("suite.toml", "");
    scratch.run(1, "").says("(4, 4)");
}

#[test]
fn a_missing_or_damaged_reference_fails() {
    let scratch = blessed_picture();
    scratch.write(IMAGE, "not a picture");
    scratch.run(1, "").says("a.amber/framebuffer.png: ");
    fs::remove_file(scratch.path(IMAGE)).unwrap();
    scratch.run(1, "").says("the reference is missing");
    scratch.write("suite.toml", RULE.replace("framebuffer", "frame"));
    scratch.run(1, "").says("wants a reference for `frame`");
}

#[test]
fn renaming_an_output_does_not_drop_its_check() {
    let scratch = blessed_picture();
    scratch.write("suite.toml", "");
    scratch.write("reference-images/a.amber/._framebuffer.png", "");
    scratch.run(0, "");
    scratch.write("a.amber", PICTURE.replace("framebuffer", "frame"));
    scratch.run(1, "").says("a.amber/framebuffer.png: no output of the case has this reference");
}

#[test]
fn a_rule_may_be_for_cases_that_the_run_leaves_out() {
    let rule = RULE.replace('*', "pictures/*");
    let scratch = Scratch::with(&[("a.amber", PICTURE), ("pictures/b.amber", PICTURE), ("suite.toml", &rule)]);
    scratch.expect(0, "run a.amber --target native --driver lavapipe");
}

#[test]
fn bless_needs_two_families_that_agree() {
    let scratch = Scratch::with(&[("a.amber", &compute(1, None)), ("suite.toml", BUFFER_RULE)]).with_faulty_driver();
    scratch.expect(1, "bless . --driver lavapipe --driver f=faulty.json").says("two independent driver families");
    scratch.expect(1, &format!("bless . {TWO_FAMILIES} --driver-env f:FAULTY_IDLE=1")).says("Refused: a.amber");
    assert!(!scratch.path("reference-images").exists());

    scratch.expect(0, &format!("bless . {TWO_FAMILIES}")).says("1 written");
    scratch.expect(0, &format!("bless . {TWO_FAMILIES}")).says("1 unchanged");
    scratch.run(0, "");
    scratch.write("a.amber", compute(1, None).replace("7u", "6u"));
    scratch.run(1, "").says("0x00000006");
    scratch.write("reference-images/a.amber/out.txt", "shaderproof-reference 1\ntype uint32\nsize 1\nsix\n");
    scratch.run(1, "").says("a.amber/out.txt:4: ");
}

#[test]
fn bless_never_approves_a_case_that_fails_its_own_probes() {
    let scratch = Scratch::with(&[("a.amber", &failing())]);
    scratch.expect(1, "bless . --driver lavapipe --force").says("none of these cases has references");
    scratch.write("suite.toml", BUFFER_RULE);
    scratch.expect(1, "bless . --driver lavapipe --force").says("Refused: a.amber");
    assert!(!scratch.path("reference-images").exists());
}
