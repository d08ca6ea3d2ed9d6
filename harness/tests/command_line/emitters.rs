//! Outside emitters: those that files describe, and those of a program.

use std::path::Path;

use shaderproof::Registry;
use shaderproof::outcome::{Cause, Step};
use shaderproof::registry::{Convention, Emitter, Refusal, Request};
use shaderproof::route::{Route, Router, Target};
use shaderproof::script::{CaseFile, Test};

use crate::fixture::{Scratch, expect, is_running, passing};

/// An emitter from GLSL to GLSL, which does what a comment in the shader says.
const MOODY: &str = r#"
text=$(cat)
stray() { setsid sleep 600 & echo $! >> strays; sleep 600 & echo $! >> strays; }
case $text in
    *"// crash"*) stray; kill -ABRT $$ ;;
    *"// error"*) echo "bad day" >&2; exit 1 ;;
    *"// flood"*) stray; yes ;;
    *"// hang"*) stray; wait ;;
    *"// lack"*) echo "no support for that" >&2; exit 1 ;;
    *"// nonsense"*) printf '\377\000' ;;
    *"// quiet"*) ;;
    *"// typo"*) echo "$text }" ;;
    *"// wrong"*) echo "$text" | sed s/7u/8u/ ;;
    *) stray; echo "$text" ;;
esac
"#;

const MOODY_FILE: &str = "name = 'moody'
input = 'glsl'
unsupported = 'no support'
[output.vulkan-glsl]
command = ['sh', 'moody.sh']
";

const RUN_MOODY: &str = "run . --emitter tools/moody.toml --driver lavapipe --jobs 1 --reruns 0";

fn moody(moods: &[&str]) -> Scratch {
    let scratch = Scratch::with(&[("tools/moody.sh", MOODY), ("tools/moody.toml", MOODY_FILE)]);
    for mood in moods {
        scratch.write(&format!("{mood}/a.amber"), passing().replace("void main", &format!("// {mood}\nvoid main")));
    }
    scratch
}

#[test]
fn each_way_of_going_wrong_costs_one_result_and_is_told_apart() {
    let scratch = moody(&["crash", "error", "flood", "good", "hang", "lack", "nonsense", "quiet", "typo", "wrong"]);
    scratch.write("tmp/.keep", "");
    let printed = expect(1, scratch.command(&format!("{RUN_MOODY} --timeout 4")).env("TMPDIR", scratch.path("tmp")));
    assert_eq!(scratch.summary(), "Crash Fail Crash Pass Timeout Skip Fail Fail Fail Fail");
    assert_eq!(scratch.statuses()[3], "good/a.amber@vulkan-glsl+moody/lavapipe,Pass");
    printed.says("moody crashed: signal: 6").says("moody refuses shader main: bad day").says("more than 16 MiB");
    printed.says("the emitter refuses it: no support for that").says("it is not text").says("it is empty");

    let row = |feature| {
        let line = printed.0.lines().find(|line| line.starts_with(&format!("  {feature} "))).unwrap();
        Vec::from_iter(line.split_whitespace().skip(1)).join(" ")
    };
    assert_eq!([row("All"), row("typo"), row("wrong")], ["1 2 3 1 3 0", "0 0 1 0 0 0", "0 0 0 1 0 0"]);
    assert!(scratch.read("results/summary.md").contains("| `All` | 1 | 2 | 3 | 1 | 3 |  |"));
    assert!(scratch.read("results/report/index.html").contains(r#"["All",[1,2,3,1,3,0]]"#));

    let strays = scratch.read("tools/strays");
    assert!(strays.lines().count() >= 8 && !strays.lines().any(is_running), "{strays}");
    assert_eq!(std::fs::read_dir(scratch.path("tmp")).unwrap().count(), 1);
}

#[test]
fn reuse_resume_merge_and_the_command_follow_the_emitter() {
    let scratch = moody(&["good", "wrong"]);
    scratch.expect(1, RUN_MOODY);
    let command = scratch.json()["results"][1]["command"].as_str().unwrap().to_owned();
    scratch.expect(1, command.strip_prefix("shaderproof").unwrap()).says("Fail wrong/a.amber@vulkan-glsl+moody/");

    scratch.expect(1, &format!("{RUN_MOODY} -o before"));
    scratch.write("tools/moody.sh", MOODY.replace("s/7u/8u/", "s/9u/8u/"));
    scratch.expect(1, &format!("{RUN_MOODY} --resume")).says("emitter moody");
    scratch.expect(0, &format!("{RUN_MOODY} --reuse results")).says("and not executed again: 1");
    assert_eq!(scratch.summary(), "Pass Pass");
    scratch.expect(1, "merge before results -o merged").says("emitter moody");
}

#[test]
fn no_shell_reads_an_argument() {
    let file = "name = 'x'\n[output.spirv]\ncommand = ['cp', '{input}', '$(touch a); > b {entry-point} *']";
    let scratch = Scratch::with(&[("a.amber", &passing()), ("x.toml", file)]);
    scratch.expect(1, "run a.amber --emitter x.toml --driver lavapipe").says("it is empty");
    assert!(scratch.path("$(touch a); > b main *").exists() && !scratch.path("a").exists());
}

#[test]
fn a_wrong_file_or_option_is_refused_with_its_cause() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for (text, message) in [
        ("[output.wgsl]\ncommand = 'naga {input}'", "x.toml:3: no shell reads a command"),
        ("[output.wgsl]\ncommand = ['naga', '{in}']", "x.toml:3: {in} is none of {input}"),
        ("[output.cpp]\ncommand = ['a']", "x.toml:2: an emitter cannot write `cpp`"),
        ("[output.glsl]\ncommand = ['a', '{version}']", "{version} needs a language-version"),
        ("[output.wgsl]\ncommand = ['a']\nbinding = 'flat'", "x.toml:4: unknown field `binding`"),
        ("version = 2\nnew = 1", "reads emitter files of version 1, not 2"),
        ("[output.spirv]\ncommand = ['./absent']", "x: there is no program `./absent`"),
    ] {
        scratch.write("x.toml", format!("name = 'x'\n{text}"));
        scratch.expect(1, "run . --emitter x.toml --driver lavapipe").says(message);
    }
    scratch.expect(1, "run . --emitter y.toml").says("is no file, and none of naga, spirv-cross");
    scratch.expect(1, "run . --emitter spirv-cross --target wgsl").says("spirv-cross does not write wgsl");
    scratch.expect(1, "run . --emitter spirv-cross --target native").says("would do nothing");
    scratch.expect(1, "run . --pass p").says("there is no pass `p`");
}

/// Scattered sets, push constants and specialization, with a result that depends on each.
const BOUND: &str = "#!amber
SHADER compute main GLSL
#version 450
layout(constant_id = 5) const uint factor = 1u;
layout(set = 0, binding = 0) buffer Out { uint value; } result;
layout(set = 1, binding = 0) uniform First { uint value; } first;
layout(set = 2, binding = 7) buffer Second { uint value; } second;
layout(push_constant) uniform Pushed { uint value; } pushed;
void main() { result.value = factor * 1000u + first.value * 100u + second.value * 10u + pushed.value + gl_NumWorkGroups.x; }
END
BUFFER out DATA_TYPE uint32 DATA 0 END
BUFFER first DATA_TYPE uint32 DATA 2 0 0 0 END
BUFFER second DATA_TYPE uint32 DATA 3 END
BUFFER pushed DATA_TYPE uint32 DATA 4 END
PIPELINE compute pipeline
  ATTACH main SPECIALIZE 5 AS uint32 9
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER first AS uniform DESCRIPTOR_SET 1 BINDING 0
  BIND BUFFER second AS storage DESCRIPTOR_SET 2 BINDING 7
  BIND BUFFER pushed AS push_constant
END
RUN pipeline 2 1 1
EXPECT out IDX 0 EQ 9236
";

#[test]
fn every_language_gets_each_resource() {
    let flat = "name = 'flat'\n[output.spirv]\ncommand = ['cat']\nbindings = 'named'";
    let wgsl = "name = 'fixed'\n[output.wgsl]\ncommand = ['cat', 'a.wgsl']\nbindings = 'flat'";
    let text = "@group(0) @binding(1) var<storage, read_write> result: u32;
        @group(0) @binding(2) var<uniform> first: u32;
        @group(0) @binding(3) var<storage> second: u32;
        var<immediate> pushed: u32;
        @compute @workgroup_size(1) fn renamed() { result = 9002 + first * 100 + second * 10 + pushed; }";
    let scratch = Scratch::with(&[("a.amber", BOUND), ("flat.toml", flat), ("wgsl.toml", wgsl), ("a.wgsl", text)]);
    scratch.expect(0, "run a.amber --emitter spirv-cross --jobs 1").says("Pass: 5 (");
    scratch.expect(0, "run a.amber --emitter flat.toml --driver lavapipe").says("Pass: 1 (");
    scratch.expect(0, "run a.amber --emitter wgsl.toml --driver lavapipe").says("Pass: 1 (");
}

#[test]
fn an_input_that_nothing_writes_is_not_held_against_the_emitter() {
    let case = "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n#version 450
        layout(location = 0) in vec4 given; layout(location = 0) out vec4 color; void main() { color = given; }\nEND
        BUFFER frame FORMAT R8G8B8A8_UNORM
        PIPELINE graphics p\nATTACH v\nATTACH f\nBIND BUFFER frame AS color LOCATION 0\nEND\nCLEAR p";
    let scratch = Scratch::with(&[("a.amber", case)]);
    scratch.expect(0, "run a.amber --emitter spirv-cross --target vulkan-glsl,glsl,msl --jobs 1");
    assert_eq!(scratch.summary(), "Skip Skip Pass");
}

#[test]
fn spirv_cross_fails_one_trap() {
    let (scratch, traps) = (Scratch::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases/traps"));
    let mut command = scratch.command("run --emitter spirv-cross --target vulkan-glsl --driver lavapipe");
    expect(1, command.arg(traps))
        .says("Fail traps/nan-compare.amber@vulkan-glsl+spirv-cross/")
        .says("Blame: the emitter.")
        .says("Pass: 18, Fail: 1");
}

#[test]
fn a_verdict_that_leaves_the_emitter_nothing_is_no_pass() {
    let case = "// [config]\n// expect_result: fail\n// glsl_version: 1.10\n// [end config]\nvoid main() { x; }";
    let scratch = Scratch::with(&[("a.frag", case)]);
    scratch.expect(1, "run . --emitter spirv-cross --target vulkan-glsl --driver lavapipe").says("leaves no shader");
}

struct Panicking;

impl Emitter for Panicking {
    fn version(&self) -> Result<String, String> {
        Ok("1".into())
    }

    fn convention(&self, _: Target) -> Option<Convention> {
        Some(Convention::default())
    }

    fn emit(&self, request: &Request<'_>) -> Result<Vec<u8>, Refusal> {
        panic!("{:?} {} for {}", request.stage, request.entry_point, request.target)
    }
}

#[test]
fn a_programs_own_code_runs_on_every_target_but_the_controls() {
    let file = CaseFile::parse(passing().as_bytes(), Path::new("a.amber"), Path::new(".")).unwrap();
    let Test::Vulkan(script) = &*file.case(None).unwrap() else { panic!("it is not AmberScript") };
    let registry = Registry::new().emitter("e", Panicking).pass("p", |_| panic!("oh"));
    let mut router = Router::with(registry, false);
    let mut stop = |target: Target, pass: &str, emitter: &str| {
        let route = Route { pass: pass.parse().ok(), emitter: emitter.parse().ok(), ..target.into() };
        router.route(script, route, None, &mut |_| {}).programs.err()
    };
    let crash = stop(Target::Wgsl, "", "e").unwrap();
    assert_eq!(crash.cause, Cause::EmitterCrash("e crashed: it panicked: Compute main for wgsl".into()));
    let failure = stop(Target::Spirv, "p", "e").unwrap();
    assert!(failure.step == Step::Translate && failure.to_string().ends_with("the pass `p` panicked: oh"), "{failure}");
    assert_eq!([stop(Target::Native, "p", "e"), stop(Target::Reference, "p", "e")], [None, None]);
}
