//! Finds a C++ compiler, and has it build each source once.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_128;

use super::Library;
use super::cache::{Cache, PRELUDE};

/// What every build is given, before the toolchain's own options.
const FLAGS: &[&str] = &[
    "-pipe",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-asynchronous-unwind-tables",
    "-fno-threadsafe-statics",
    "-ffp-contract=off",
    // A large frame must not step over the guard page of its fiber.
    #[cfg(target_os = "linux")]
    "-fstack-clash-protection",
];

/// The worker already holds the C library and its mathematics, and reading them would double the linker's time.
const LINK_FLAGS: &[&str] = &[
    "-shared",
    #[cfg(target_os = "linux")]
    "-nostdlib",
];

/// The most of a compiler's messages that is reported.
const MOST_LINES: usize = 30;

/// A way to compile one target's shaders.
#[derive(Debug)]
pub struct Toolchain {
    /// The compilers to try, in order. They take GCC's command line.
    pub programs: &'static [&'static str],
    /// The environment variable that names another. The same name and `FLAGS` adds options.
    pub variable: &'static str,
    /// The Debian package that has the first.
    pub package: &'static str,
    /// The language's standard and any other options.
    pub flags: &'static [&'static str],
    /// The header that every source starts with, which is precompiled.
    pub prelude: &'static str,
}

/// A compiler that is installed.
pub struct Compiler {
    toolchain: &'static Toolchain,
    program: OsString,
    version: String,
    flags: Vec<String>,
    /// A hash of all but the source that decides what is built.
    key: u128,
    cache: Cache,
    prelude: OnceCell<Result<PathBuf, String>>,
}

impl Compiler {
    /// The first of the toolchain's compilers that runs, or what to install.
    pub fn find(toolchain: &'static Toolchain) -> Result<Self, String> {
        let Toolchain { variable, package, .. } = toolchain;
        let chosen = env::var_os(variable).filter(|value| !value.is_empty());
        let programs =
            chosen.clone().map_or_else(|| toolchain.programs.iter().map(Into::into).collect(), |it| vec![it]);
        let ask = |program: OsString| {
            let output =
                Command::new(&program).arg("--version").env("LC_ALL", "C").stdin(Stdio::null()).output().ok()?;
            output.status.success().then(|| (program, String::from_utf8_lossy(&output.stdout).into_owned()))
        };
        let (program, about) = programs.into_iter().find_map(ask).ok_or_else(|| match chosen {
            Some(program) => {
                format!("{variable} names {program:?}, which does not run: unset it and install the package {package}")
            }
            None => format!("{} is missing: install the package {package}, or set {variable}", toolchain.programs[0]),
        })?;
        let added = env::var(format!("{variable}FLAGS")).unwrap_or_default();
        let flags = FLAGS.iter().chain(toolchain.flags).copied().chain(added.split_whitespace());
        let flags: Vec<String> = flags.map(str::to_owned).collect();
        let machine = (env::consts::ARCH, env::consts::OS);
        let key =
            xxh3_128(format!("{:?}{}", (&program, &about, &flags, LINK_FLAGS, machine), toolchain.prelude).as_bytes());
        let version = about.lines().next().unwrap_or_default().to_owned();
        Ok(Self { toolchain, program, version, flags, key, cache: Cache::new(key)?, prelude: OnceCell::new() })
    }

    /// The first line of what it says of itself.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Compiles the prelude and `source`, unless that was done before, and loads the result.
    ///
    /// Starting the compiler costs more than a shader does, so one source should hold all that a case needs.
    pub fn build(&self, source: &str) -> Result<Library, String> {
        let hash = xxh3_128(source.as_bytes());
        let (name, identity) = (format!("{hash:032x}.{}", env::consts::DLL_EXTENSION), (self.key, hash));
        if let Some(path) = self.cache.find(&name).filter(|path| is_sealed(path)) {
            return Library::load(&path, identity);
        }
        let prelude = self.prelude.get_or_init(|| self.precompile()).clone()?;
        let input = tempfile::tempfile().and_then(|mut file| {
            file.write_all(source.as_bytes())?;
            file.rewind()?;
            Ok(file)
        });
        let input = input.map_err(|error| format!("cannot write the compiler's input: {error}"))?;
        let path = self.cache.add(&name, |output| {
            let mut command = self.command(output);
            command.arg("-include").arg(prelude).args(LINK_FLAGS).args(["-x", "c++", "-"]).stdin(input);
            run(command)?;
            seal(output).map_err(|error| format!("cannot finish {}: {error}", output.display()))
        })?;
        Library::load(&path, identity)
    }

    /// Returns the prelude's path. GCC and Clang both look beside it for its precompiled form.
    fn precompile(&self) -> Result<PathBuf, String> {
        let write = |path: &Path| fs::write(path, self.toolchain.prelude).map_err(|error| error.to_string());
        let header = self.cache.find(PRELUDE).map_or_else(|| self.cache.add(PRELUDE, write), Ok)?;
        let name = format!("{PRELUDE}.gch");
        if self.cache.find(&name).is_none() {
            self.cache.add(&name, |output| {
                let mut command = self.command(output);
                command.args(["-x", "c++-header"]).arg(&header).stdin(Stdio::null());
                run(command)
            })?;
        }
        // Another worker may be removing the same files.
        _ = self.cache.trim();
        Ok(header)
    }

    fn command(&self, output: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.env("LC_ALL", "C").args(&self.flags).arg("-o").arg(output);
        if self.version.contains("clang") {
            // A cache that was restored from an archive has new dates.
            command.args(["-Xclang", "-fno-pch-timestamp"]);
        } else {
            // GCC would quote whatever file a shader's `#line` names.
            command.arg("-fno-diagnostics-show-caret");
        }
        command
    }
}

/// Ends a library with a hash of itself. Loading a damaged one would crash the same case in every run.
fn seal(library: &Path) -> io::Result<()> {
    let hash = xxh3_128(&fs::read(library)?);
    fs::OpenOptions::new().append(true).open(library)?.write_all(&hash.to_le_bytes())
}

fn is_sealed(library: &Path) -> bool {
    let bytes = fs::read(library).unwrap_or_default();
    bytes.split_last_chunk().is_some_and(|(code, &hash)| xxh3_128(code) == u128::from_le_bytes(hash))
}

fn run(mut command: Command) -> Result<(), String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot start {program}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    let messages = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = messages.lines().take(MOST_LINES).collect();
    Err(if lines.is_empty() { format!("{program} ended with {}", output.status) } else { lines.join("\n") })
}
