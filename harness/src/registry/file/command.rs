//! The emitter that a file describes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, iter};

use tempfile::TempDir;

use super::process::{self, Ending, MOST_BYTES};
use super::template::Placeholder;
use super::{EmitterFile, Output};
use crate::digest::Digest;
use crate::error::Error;
use crate::registry::{Convention, Emitter, Input, Refusal, Request};
use crate::route::Target;

/// How much of what a command says goes into a result.
const MESSAGE_BYTES: u64 = 4096;
const VERSION_LIMIT: Duration = Duration::from_secs(20);

/// It ends this process's stray children, so it is only for a worker.
pub(crate) struct CommandEmitter {
    file: EmitterFile,
    text: Digest,
    /// Where commands run.
    folder: PathBuf,
    /// Where their files go. The runner removes it, since a worker may be killed.
    scratch: PathBuf,
    limit: Duration,
}

/// A folder with the files of one command.
struct Files {
    folder: TempDir,
    printed: PathBuf,
    said: PathBuf,
}

impl Files {
    fn new(scratch: &Path) -> io::Result<Self> {
        let folder = tempfile::tempdir_in(scratch)?;
        Ok(Self { printed: folder.path().join("stdout"), said: folder.path().join("stderr"), folder })
    }

    /// The start of both streams, without the folder's name, which is new each time.
    fn message(&self) -> String {
        let start = |path| String::from_utf8_lossy(&read(path, MESSAGE_BYTES)).trim().to_owned();
        let text = [&self.said, &self.printed].map(|path| start(path)).join("\n");
        text.trim().replace(&format!("{}/", self.folder.path().display()), "")
    }
}

/// A file that is missing, or is not a plain one, is empty.
fn read(path: &Path, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    }
    bytes
}

impl CommandEmitter {
    /// Each command gets `limit`.
    pub fn new(text: &str, folder: PathBuf, scratch: PathBuf, limit: Duration) -> Result<Self, Error> {
        Ok(Self { file: EmitterFile::parse(text, &folder)?, text: Digest::of(text), folder, scratch, limit })
    }

    /// The file that a command's first word names.
    fn program(&self, word: &Path) -> Option<PathBuf> {
        let path = env::var_os("PATH").filter(|_| !word.as_os_str().as_bytes().contains(&b'/')).unwrap_or_default();
        env::split_paths(&path).map(|folder| self.folder.join(folder).join(word)).find(|file| file.is_file())
    }

    fn run(
        &self,
        words: &[OsString],
        input: Stdio,
        files: &Files,
        output: &Path,
        limit: Duration,
    ) -> io::Result<Ending> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "there is no such program");
        let mut command = Command::new(self.program(words[0].as_ref()).ok_or_else(missing)?);
        command.args(&words[1..]).current_dir(&self.folder).env("TMPDIR", files.folder.path());
        command.stdin(input).stdout(File::create(&files.printed)?).stderr(File::create(&files.said)?);
        process::run(&mut command, &[&files.printed, &files.said, output], limit)
    }

    /// Stands for the file, its programs, and the files that their arguments name: a rebuilt program keeps its version.
    fn fingerprint(&self) -> Result<Digest, String> {
        let mut paths = Vec::new();
        for output in self.file.output.get_ref().values() {
            let mut words = output.get_ref().command.0.iter().map(|word| PathBuf::from(word.fill(|_| "\0".into())));
            let program = words.next().unwrap_or_default();
            let missing = || format!("there is no program `{}`; install it, or give its path", program.display());
            let files = words.map(|word| self.folder.join(word)).filter(|file| file.is_file());
            for path in iter::once(self.program(&program).ok_or_else(missing)?).chain(files) {
                paths.extend((!paths.contains(&path)).then_some(path));
            }
        }
        Ok(paths.iter().fold(self.text, |digest, path| digest.and(fs::read(path).unwrap_or_default())))
    }

    fn stated_version(&self, words: &[String]) -> Result<String, String> {
        let failed = |cause: String| format!("its version-command, {words:?}, failed: {cause}");
        let files = Files::new(&self.scratch).map_err(|error| failed(error.to_string()))?;
        let words = Vec::from_iter(words.iter().map(OsString::from));
        match self.run(&words, Stdio::null(), &files, &files.printed, VERSION_LIMIT) {
            Ok(Ending::Exited(status)) if status.success() => {
                Ok(files.message().lines().next().unwrap_or_default().chars().take(200).collect())
            }
            Ok(Ending::Exited(status)) => Err(failed(format!("{status}\n{}", files.message()))),
            Ok(Ending::TimedOut | Ending::Flooded) => Err(failed("it does not end".into())),
            Err(error) => Err(failed(error.to_string())),
        }
    }

    fn translate(&self, output: &Output, request: &Request<'_>) -> io::Result<Result<Vec<u8>, Refusal>> {
        let (files, stage) = (Files::new(&self.scratch)?, request.stage.extension());
        // Many programs tell a file's language, or GLSL's stage, by its extension.
        let source = files.folder.path().join("input").with_extension(match self.file.input {
            Input::Glsl => stage,
            other => other.extension(),
        });
        let named = files.folder.path().join("output").with_extension(match request.target.extension() {
            "glsl" => stage,
            other => other,
        });
        fs::write(&source, request.input)?;
        let value = |placeholder| -> OsString {
            match placeholder {
                Placeholder::Input => source.clone().into(),
                Placeholder::Output => named.clone().into(),
                Placeholder::Stage => stage.into(),
                Placeholder::EntryPoint => request.entry_point.into(),
                Placeholder::Version => request.version.unwrap_or_default().to_string().into(),
                Placeholder::SpirvVersion => format!("1.{}", request.spirv_minor).into(),
                Placeholder::SpareBinding => request.spare_binding.to_string().into(),
            }
        };
        let words = Vec::from_iter(output.command.0.iter().map(|word| word.fill(value)));
        let input = if output.uses(Placeholder::Input) { Stdio::null() } else { File::open(&source)?.into() };
        let result = if output.uses(Placeholder::Output) { &named } else { &files.printed };
        Ok(match self.run(&words, input, &files, result, self.limit)? {
            Ending::Exited(status) if status.success() => {
                let escaped = |placeholder| value(placeholder).to_string_lossy().replace('$', "$$").into();
                output.adapt(read(result, MOST_BYTES), escaped)
            }
            Ending::Exited(status) if status.code().is_some_and(|code| self.file.refusal_statuses.contains(&code)) => {
                Err(self.refusal(files.message(), status))
            }
            Ending::Exited(status) => Err(Refusal::Crash(format!("{status}\n{}", files.message()))),
            Ending::TimedOut => Err(Refusal::Hang(format!("it was stopped after {:?}", self.limit))),
            Ending::Flooded => Err(Refusal::Crash(format!("it wrote more than {} MiB", MOST_BYTES >> 20))),
        })
    }

    fn refusal(&self, message: String, status: std::process::ExitStatus) -> Refusal {
        let is_unsupported = |line: &&str| self.file.unsupported.iter().any(|own| own.0.is_match(line.as_bytes()));
        match message.lines().find(is_unsupported) {
            Some(line) => Refusal::Unsupported(line.trim().to_owned()),
            None if message.is_empty() => Refusal::Error(format!("it gives no reason ({status})")),
            None => Refusal::Error(message),
        }
    }
}

impl Output {
    /// Makes the edits, and then looks for what cannot be run.
    fn adapt(&self, mut code: Vec<u8>, value: impl Fn(Placeholder) -> OsString) -> Result<Vec<u8>, Refusal> {
        for edit in &self.edits {
            code = edit.find.0.replace_all(&code, edit.replace.fill(&value).as_bytes()).into_owned();
        }
        let skip = self.skips.iter().find(|skip| skip.find.0.is_match(&code));
        skip.map_or(Ok(code), |skip| Err(Refusal::CannotRun(skip.feature.clone())))
    }
}

impl Emitter for CommandEmitter {
    fn version(&self) -> Result<String, String> {
        let fingerprint = self.fingerprint()?;
        let stated = self.file.version_command.as_ref().map(|command| self.stated_version(&command.0)).transpose()?;
        Ok(format!("{} [{:016x}]", stated.unwrap_or_default(), fingerprint.0).trim().to_owned())
    }

    fn convention(&self, target: Target) -> Option<Convention> {
        self.file.convention(target)
    }

    fn emit(&self, request: &Request<'_>) -> Result<Vec<u8>, Refusal> {
        let output = self.file.output(request.target).ok_or_else(|| Refusal::CannotRun(request.target.to_string()))?;
        if request.version != output.language_version && !output.uses(Placeholder::Version) {
            return Err(Refusal::CannotRun("another version, for a command without {version}".into()));
        }
        self.translate(output, request)
            .unwrap_or_else(|error| Err(Refusal::Crash(format!("it cannot be run: {error}"))))
    }
}
