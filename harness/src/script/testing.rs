//! What the tests of the parsers and the executor share.

use std::path::Path;

use super::{Action, Buffer, CaseFile, Check, Draw, ParseError, Probe, Script, Test};

pub(crate) fn try_script(text: &str) -> Result<Script, ParseError> {
    parse(text.as_bytes(), Path::new("case"), Path::new(""))
}

/// The script in a file of one of Amber's formats.
pub(super) fn parse(bytes: &[u8], path: &Path, suite_root: &Path) -> Result<Script, ParseError> {
    match CaseFile::parse(bytes, path, suite_root)?.case(None)?.into_owned() {
        Test::Vulkan(script) => Ok(script),
        Test::OpenGl(_) => panic!("{} is an OpenGL-style case", path.display()),
    }
}

#[track_caller]
pub(crate) fn script(text: &str) -> Script {
    try_script(text).unwrap()
}

/// Asserts that `text` is refused at its line that ends with `#!`, with a message that holds `cause`.
#[track_caller]
pub(super) fn assert_refused(text: &str, cause: &str) {
    let line = 1 + text.lines().position(|line| line.ends_with("#!")).expect("a marked line");
    let message = try_script(text).expect_err(text).to_string();
    assert!(message.starts_with(&format!("case:{line}: ")) && message.contains(cause), "{text}\ngave {message}");
}

/// The values in `bytes`.
pub(super) fn values<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

impl Script {
    #[track_caller]
    pub(super) fn named(&self, name: &str) -> &Buffer {
        self.buffers.iter().find(|buffer| buffer.name == name).expect(name)
    }

    pub(super) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.commands.iter().map(|command| &command.action)
    }

    pub(super) fn draws(&self) -> Vec<&Draw> {
        self.actions().filter_map(|action| if let Action::Draw(draw) = action { Some(draw) } else { None }).collect()
    }

    pub(super) fn probes(&self) -> Vec<&Probe> {
        let probe = |action| if let &Action::Check(Check { ref probe, .. }) = action { Some(probe) } else { None };
        self.actions().filter_map(probe).collect()
    }

    /// The bytes of each write, with its offset.
    pub(super) fn writes(&self) -> Vec<(usize, &[u8])> {
        let write = |action| match action {
            &Action::Write { offset, ref bytes, .. } => Some((offset, bytes.as_slice())),
            _ => None,
        };
        self.actions().filter_map(write).collect()
    }
}
