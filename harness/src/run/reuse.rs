//! The results of an earlier run that a new one may take over.

use std::collections::HashMap;
use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use super::protocol;
use super::results::{Attachment, Outcome, Record, Role};
use super::status::Verdict;
use super::store::StoredRun;
use crate::digest::Digest;
use crate::error::{AtPath, Error};

/// Earlier outcomes and their files, copied to a temporary file: the new run may be about to clear their folder.
pub struct Earlier {
    file: File,
    places: HashMap<String, Place>,
}

struct Place {
    inputs: Digest,
    offset: u64,
    length: usize,
}

/// An earlier outcome.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub inputs: Digest,
    file: &'a File,
    place: &'a Place,
}

/// An outcome, and the name, role and length of each file that follows it.
type Frame = (Outcome, Vec<(String, Role, usize)>);

impl Earlier {
    /// Takes what `run` has settled within `timeout`. A crash, a time-out or a flake settles nothing.
    pub fn read(run: &StoredRun, timeout: Duration) -> Result<Self, Error> {
        let temporary = env::temp_dir();
        let file = tempfile::tempfile().at(&temporary)?;
        let (mut writer, mut places, mut offset) = (BufWriter::new(&file), HashMap::new(), 0);
        run.for_each(|Record { name, status, outcome, attempts, artifacts, roles, .. }| {
            let is_settled = !matches!(outcome.verdict, Verdict::Crash | Verdict::Timeout)
                && !status.is_flake()
                && attempts.len() < 2
                && outcome.duration <= timeout;
            let Some(inputs) = outcome.inputs.filter(|_| is_settled) else { return Ok(()) };
            // A failure whose evidence has gone runs again.
            let Ok(files) = artifacts.iter().map(|path| run.artifact(path)).collect::<Result<Vec<_>, _>>() else {
                return Ok(());
            };
            let names = artifacts.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into());
            let list = names.zip(roles).zip(&files).map(|((name, role), bytes)| (name, role, bytes.len()));
            let (frame, mut bytes): (Frame, _) = ((outcome, list.collect()), Vec::new());
            protocol::write(&mut bytes, &frame, &files.concat())
                .and_then(|()| writer.write_all(&bytes))
                .at(&temporary)?;
            places.insert(name, Place { inputs, offset, length: bytes.len() });
            offset += bytes.len() as u64;
            Ok(())
        })?;
        writer.flush().at(&temporary)?;
        drop(writer);
        Ok(Self { file, places })
    }

    pub(super) fn find(&self, name: &str) -> Option<Candidate<'_>> {
        self.places.get(name).map(|place| Candidate { inputs: place.inputs, file: &self.file, place })
    }
}

impl Candidate<'_> {
    pub fn outcome(self) -> Result<Outcome, Error> {
        self.read().at(&env::temp_dir())
    }

    fn read(self) -> io::Result<Outcome> {
        let mut bytes = vec![0; self.place.length];
        self.file.read_exact_at(&mut bytes, self.place.offset)?;
        let ((outcome, list), mut contents): (Frame, _) = protocol::read(&mut &bytes[..])?;
        let files = list.into_iter().map(|(name, role, length)| Attachment {
            name,
            role,
            bytes: contents.drain(..length).collect(),
        });
        Ok(Outcome { reused: true, files: files.collect(), ..outcome })
    }
}
