//! Reading an output folder, one result at a time, whether its run finished or was killed.

use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::header::Header;
use super::output::inside;
use super::{JOURNAL, RESULTS_JSON};
use crate::error::{AtPath, Error};
use crate::run::results::Record;

/// The results in an output folder.
#[derive(Debug)]
pub struct StoredRun {
    /// What is known of the run as a whole. Its `error` tells whether it was cut short.
    pub header: Header,
    folder: PathBuf,
    /// The journal if there is one, or else `results.json`.
    file: PathBuf,
}

impl StoredRun {
    /// Reads the header of the run in `folder`.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let absent = || {
            Error::Usage(format!("{} is not the output folder of a run: it has no {RESULTS_JSON}", folder.display()))
        };
        Self::find(folder)?.ok_or_else(absent)
    }

    /// Like [`open`](Self::open), for a folder that need not hold a run.
    pub fn find(folder: &Path) -> Result<Option<Self>, Error> {
        let Some(file) = [JOURNAL, RESULTS_JSON].map(|name| folder.join(name)).into_iter().find(|file| file.exists())
        else {
            return Ok(None);
        };
        let mut reader = BufReader::new(File::open(&file).at(&file)?);
        let header: serde_json::Result<Header> = if file.ends_with(JOURNAL) {
            let mut line = Vec::new();
            reader.read_until(b'\n', &mut line).at(&file)?;
            serde_json::from_slice(&line)
        } else {
            serde_json::from_reader(reader)
        };
        let header = header.map_err(|error| malformed(&file, &error))?;
        header.check_format().map_err(|message| Error::Invalid { path: file.clone(), line: 1, message })?;
        Ok(Some(Self { header, folder: folder.into(), file }))
    }

    /// The output folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Hands each result to `sink`. They come sorted by name, unless the run was killed or is still going.
    pub fn for_each(&self, mut sink: impl FnMut(Record) -> Result<(), Error>) -> Result<(), Error> {
        let reader = BufReader::new(File::open(&self.file).at(&self.file)?);
        if self.file.ends_with(JOURNAL) {
            // A kill or a power cut may have damaged a line. Its result is then one that the run has yet to give.
            let mut lines = reader.split(b'\n').skip(1);
            return lines.try_for_each(|line| serde_json::from_slice(&line.at(&self.file)?).map_or(Ok(()), &mut sink));
        }
        let mut records = Records { sink: &mut sink, error: None };
        let read = serde_json::Deserializer::from_reader(reader).deserialize_map(&mut records);
        records.error.map_or_else(|| read.map_err(|error| malformed(&self.file, &error)), Err)
    }

    /// The contents of one of a result's `artifacts`. The folder may have come from another machine, so no path or
    /// link may lead out of it.
    pub fn artifact(&self, relative: &Path) -> Result<Vec<u8>, Error> {
        let outside = || Error::Usage(format!("{} is not a file of {}", relative.display(), self.folder.display()));
        let path = inside(&self.folder, relative).filter(|_| relative.starts_with("artifacts")).ok_or_else(outside)?;
        if path.symlink_metadata().at(&path)?.is_file() { fs::read(&path).at(&path) } else { Err(outside()) }
    }
}

fn malformed(path: &Path, error: &serde_json::Error) -> Error {
    Error::Invalid { path: path.into(), line: error.line(), message: format!("not the results of a run: {error}") }
}

/// Visits the whole document, and then its array of results.
struct Records<'a> {
    sink: &'a mut dyn FnMut(Record) -> Result<(), Error>,
    error: Option<Error>,
}

impl<'de> Visitor<'de> for &mut Records<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("results")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut found = None;
        while let Some(key) = fields.next_key::<String>()? {
            if key == "results" {
                found = Some(fields.next_value_seed(&mut *self)?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        found.ok_or_else(|| de::Error::missing_field("results"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element()? {
            if let Err(error) = (self.sink)(record) {
                self.error = Some(error);
                return Err(de::Error::custom("the reader stopped"));
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Records<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}
