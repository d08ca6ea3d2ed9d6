//! A scratch suite, the cases to put in it, and what a command made of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;

/// Work group counts that make the faulty driver misbehave.
pub const CRASH: u32 = 101;
pub const HANG: u32 = 102;
pub const LOSE_DEVICE: u32 = 103;
pub const CHATTER: u32 = 104;
pub const FLAKE: u32 = 105;
pub const DIE: u32 = 106;
pub const STALL: u32 = 107;

/// The command that runs a scratch suite on the faulty driver, and keeps the files `pids` and `work`.
pub const FAULTY: &str =
    "run . --target native --driver f=faulty.json --driver-env f:FAULTY_PIDS=pids --driver-env f:FAULTY_WORK=work";

/// A case that writes 7 from `groups` work groups, and expects `expected`, if anything.
pub fn compute(groups: u32, expected: Option<u32>) -> String {
    let expect = expected.map_or_else(String::new, |value| format!("EXPECT out IDX 0 EQ {value}"));
    format!(
        "#!amber
SHADER compute main GLSL
#version 450
layout(binding = 0) buffer Out {{ uint value; }};
void main() {{ value = 7u; }}
END
BUFFER out DATA_TYPE uint32 DATA 0 END
PIPELINE compute pipeline
  ATTACH main
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline {groups} 1 1
{expect}
"
    )
}

pub fn passing() -> String {
    compute(1, Some(7))
}

pub fn failing() -> String {
    compute(1, Some(8))
}

/// A case that needs an extension that no device has.
pub fn skipped() -> String {
    passing().replacen('\n', "\nDEVICE_EXTENSION VK_NONE_such_extension\n", 1)
}

/// A case that draws a gradient and has no probes.
pub const PICTURE: &str = "#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment gradient GLSL
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(floor(gl_FragCoord.xy) * 16.0 / 255.0, 0.0, 1.0); }
END
BUFFER framebuffer FORMAT B8G8R8A8_UNORM
PIPELINE graphics pipeline
  ATTACH corners
  ATTACH gradient
  FRAMEBUFFER_SIZE 8 8
  BIND BUFFER framebuffer AS color LOCATION 0
END
RUN pipeline DRAW_RECT POS 0 0 SIZE 8 8
";

/// Moves the green of the middle pixel by `levels`.
pub fn change_one_pixel(path: &Path, levels: u8) {
    let mut image = image::open(path).unwrap().into_rgba8();
    let (x, y) = (image.width() / 2, image.height() / 2);
    let green = &mut image.get_pixel_mut(x, y)[1];
    *green = green.checked_add(levels).unwrap_or_else(|| *green - levels);
    image.save(path).unwrap();
}

/// A temporary folder that commands run in.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Builds the faulty driver, whose manifest is `faulty.json`.
    pub fn with_faulty_driver(self) -> Self {
        self.write("faulty.c", include_str!("faulty_driver.c"));
        let arguments = ["-shared", "-fPIC", "-o", "faulty.so", "faulty.c", "-ldl"];
        assert!(Command::new("cc").args(arguments).current_dir(self.0.path()).status().unwrap().success());
        let icd = r#""ICD": {"library_path": "./faulty.so", "api_version": "1.3.0"}"#;
        self.write("faulty.json", format!(r#"{{"file_format_version": "1.0.0", {icd}}}"#));
        self
    }

    /// `shaderproof` with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderproof"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs a command, and checks its exit status.
    #[track_caller]
    pub fn expect(&self, status: i32, arguments: &str) -> Printed {
        expect(status, &mut self.command(arguments))
    }

    /// Runs the scratch suite on lavapipe's `native`, with further `options`.
    #[track_caller]
    pub fn run(&self, status: i32, options: &str) -> Printed {
        self.expect(status, &format!("run . --target native --driver lavapipe {options}"))
    }

    /// The lines of `results.csv`, without their durations.
    pub fn statuses(&self) -> Vec<String> {
        let without_duration = |line: &str| {
            let (rest, seconds) = line.rsplit_once(',').unwrap();
            assert!(seconds.parse::<f32>().unwrap() >= 0.0);
            rest.to_owned()
        };
        self.read("results/results.csv").lines().map(without_duration).collect()
    }

    pub fn json(&self) -> Value {
        self.json_in("results")
    }

    pub fn json_in(&self, folder: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{folder}/results.json"))).unwrap()
    }

    /// The results in `folder`, without what differs between two runs of the same cases.
    pub fn timeless(&self, folder: &str) -> Vec<Value> {
        let mut results = self.json_in(folder)["results"].as_array().unwrap().clone();
        for result in &mut results {
            result.as_object_mut().unwrap().retain(|field, _| !["seconds", "reused"].contains(&field.as_str()));
        }
        results
    }

    /// The status of each result, with spaces between.
    pub fn summary(&self) -> String {
        self.statuses().iter().map(|line| line.rsplit(',').next().unwrap()).collect::<Vec<_>>().join(" ")
    }

    /// Runs the scratch suite with one worker on the faulty driver, which is `f`.
    #[track_caller]
    pub fn run_faulty(&self, status: i32, options: &str) -> Printed {
        self.expect(status, &format!("{FAULTY} --jobs 1 {options}"))
    }
}

#[track_caller]
pub fn expect(status: i32, command: &mut Command) -> Printed {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?} printed:\n{printed}");
    Printed(printed)
}

/// A command's standard output and error.
pub struct Printed(pub String);

impl Printed {
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.0.contains(text), "{text:?} is not in:\n{}", self.0);
        self
    }
}

/// The processes that have loaded the faulty driver, from the file `pids`.
pub fn workers(scratch: &Scratch) -> BTreeSet<String> {
    scratch.read("pids").lines().map(|line| line.trim_start_matches("hanging ").into()).collect()
}

pub fn is_running(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

pub fn wait_until(condition: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
    condition()
}
