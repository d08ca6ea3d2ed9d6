use std::path::Path;

use super::*;
use crate::script::testing::script;
use crate::script::{ALLOW_UNDEFINED_OUTPUTS, Action, CaseFile, Script, Test};

/// What the commands do, without the names and the order of what they use.
fn meaning(script: &Script) -> Vec<String> {
    let script = versions::without_writes(script).unwrap();
    let contents = |id: BufferId| (script[id].contents(), script[id].image);
    let describe = |action: &Action| {
        let mut used = Vec::from_iter(script.uses(action).into_iter().map(|(id, how)| (contents(id), how)));
        // Vertices may gain a buffer that nothing reads, and rectangles lose what other draws left behind.
        used.retain(|(_, usage)| !usage.intersects(crate::script::Usage::VERTEX));
        let rest = match action {
            Action::Draw(draw) => {
                let graphics = script[draw.pipeline].graphics.as_ref().unwrap();
                format!("{:?}", (&draw.vertices, &draw.instances, graphics.topology, graphics.state.depth_test))
            }
            Action::Dispatch(dispatch) => format!("{:?}", dispatch.workgroups),
            Action::Check(Check { probe: Probe::Values(probe), .. }) => {
                format!("{:?}", (probe.offset, &probe.expected))
            }
            Action::Check(Check { probe: Probe::Pixels(probe), .. }) => format!("{probe:?}"),
            _ => String::new(),
        };
        format!("{used:?} {rest}")
    };
    script.commands.iter().map(|command| describe(&command.action)).collect()
}

#[test]
fn every_amber_case_means_the_same_once_it_is_written() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let mut count = 0;
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "amber")) {
        let Test::Vulkan(first) = CaseFile::load(&path, &root).unwrap().case(None).unwrap().into_owned() else {
            continue;
        };
        let text = amber(&first, &[]).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let second = crate::script::testing::try_script(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(meaning(&first) == meaning(&second), "{}\n{text}", path.display());
        count += 1;
    }
    assert!(count > 300);
}

#[test]
fn layers_levels_and_leave_for_undefined_outputs_are_written() {
    let counting = |count: usize| String::from_iter((1..=count).map(|value| format!("{value} ")));
    let images = [("1D_ARRAY WIDTH 2 LAYERS 3", 9), ("2D_ARRAY WIDTH 2 HEIGHT 1 LAYERS 2", 6)];
    let cubes = [("CUBE WIDTH 2 HEIGHT 2", 30), ("CUBE_ARRAY WIDTH 2 HEIGHT 2 LAYERS 12", 60)];
    for (size, texels) in images.into_iter().chain(cubes) {
        let first = script(&format!(
            "#!amber\n{ALLOW_UNDEFINED_OUTPUTS}\nSHADER compute c GLSL\nvoid main() {{}}\nEND
            IMAGE i FORMAT R8_UINT DIM_{size} MIP_LEVELS 2 DATA {} END
            PIPELINE compute p\nATTACH c\nBIND BUFFER i AS sampled_image DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1",
            counting(texels)
        ));
        let second = script(&amber(&first, &[]).unwrap());
        assert!(second.buffers == first.buffers && second.allows_undefined_outputs, "{size}");
    }
}

#[test]
fn a_write_between_commands_becomes_another_buffer() {
    let text = "[compute shader]\nvoid main() {}\n[test]\nuniform ubo 0 int 0 1\ncompute 1 1 1\nuniform ubo 0 int 0 2\ncompute 1 1 1";
    let written = amber(&script(text), &[]).unwrap();
    assert!(written.contains("ubo_0_0 DATA_TYPE int32 DATA 1 END") && written.contains("DATA 2 END"), "{written}");
    let partial =
        "[compute shader]\nvoid main() {}\n[test]\nssbo 0 8\ncompute 1 1 1\nssbo 0 subdata int 4 2\ncompute 1 1 1";
    assert!(amber(&script(partial), &[]).unwrap_err().what.contains("a part of `ssbo-0-0`"));
}

#[test]
fn notes_stay_comments() {
    let notes = ["one\nRUN p 1 1 1\rEND\\".to_owned(), "shaderproof-translate: --clamp-colors".to_owned()];
    let written = amber(&script("#!amber\n"), &notes).unwrap();
    assert_eq!(script(&written), script("#!amber\n"), "{written}");
    assert!(!comments(&["[require]".to_owned()]).contains("[require]"));
}

#[test]
fn floats_have_a_point() {
    let spelt = [1e-7, 2.0, f64::NEG_INFINITY, 1e300].map(|value| number(Number::Float(value)));
    assert_eq!(spelt, ["1.0e-7", "2.0", "-1.0e999", "1.0e300"]);
}
