//! What the runner and its workers say to each other. Both are the same build, so none of it is a stored format.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::device::{Device, Selector};
use super::results::{Role, Tool};
use crate::compare::{Distance, Tolerance};
use crate::digest::Digest;
use crate::outcome::{Step, Stop};
use crate::registry::Choice;
use crate::route::{Api, Route, Target};

/// The first argument of a process that is to serve as a worker.
pub(crate) const WORKER_ARGUMENT: &str = "--shaderproof-worker";

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// The first request, answered by [`Reply::Opened`].
    Open(Box<Open>),
    /// Answered by [`Reply::Step`] first and [`Reply::Done`] last.
    Run(Box<Task>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Open {
    pub api: Api,
    pub selector: Selector,
    pub targets: Vec<Target>,
    pub validate: bool,
    pub emitter: Option<Order>,
}

/// The outside emitter of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub choice: Choice,
    /// A folder for its files, which the runner removes.
    pub scratch: OsString,
    /// The time that one of its commands gets.
    pub limit: Duration,
}

/// One case on one target. Paths travel as `OsString`, which need not be UTF-8.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub path: OsString,
    /// The case, if it is built in and `path` only names it.
    pub text: Option<String>,
    pub suite_root: OsString,
    /// Its name in a file of several cases.
    pub member: Option<String>,
    pub route: Route,
    pub reference_folder: OsString,
    pub references: BTreeMap<String, Tolerance>,
    pub purpose: Purpose,
    /// The hash of the variables that the driver was given.
    pub driver_settings: Digest,
    /// The inputs of a result that the runner has already, so that the case need not be executed if it has them too.
    pub known_inputs: Option<Digest>,
}

/// What to do with the outputs that have references.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Compare them with the approved files.
    Judge,
    /// The same, and give back every output as a file too.
    Keep,
    /// The same on the CPU engine, which interprets the SPIR-V that a Vulkan driver would get.
    Interpret,
    /// Give them back as reference files, and nothing else.
    Capture,
    /// Compare them with the files in this folder, which await approval.
    Confirm(OsString),
    /// There are none: the file is a bare shader. Give back its [studies](crate::check::study) with this seed, as JSON.
    Study(u64),
    /// Give back an [`Observation`](super::Observation) in place of judging the last check.
    Observe,
    /// Compare them with the approved files, and also give back the case as a script that stands alone.
    Export,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Opened(Box<Opened>),
    /// This step begins. The first announces the case: a worker that dies before it is not that case's fault.
    Step(Step),
    /// The attachment is a file of this name.
    File(String, Role),
    /// The case has been read, and this is its version.
    Read(Digest),
    /// Our own code panicked, with this message.
    Panic(String),
    Done(Findings),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Opened {
    /// Every device that the worker's drivers offer.
    pub devices: Vec<Device>,
    /// The one that was selected, or why none was.
    pub selected: Result<Device, String>,
    /// The targets asked for that cannot run, each with its reason.
    pub missing_targets: Vec<(Target, String)>,
    pub tools: Vec<Tool>,
}

impl Opened {
    /// The place among the devices of each that is just like `device`.
    pub fn places_of(&self, device: &Device) -> Vec<usize> {
        (0..self.devices.len()).filter(|&index| self.devices[index] == *device).collect()
    }
}

/// What a worker that survived a case has to say about it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Findings {
    pub stop: Option<Stop>,
    pub checks: usize,
    pub outputs: BTreeMap<String, Digest>,
    pub distances: BTreeMap<String, Distance>,
    pub inputs: Option<Digest>,
    /// Whether those were the task's known inputs, so that nothing was executed or judged.
    pub reused: bool,
}

/// Writes one frame: two lengths, a message in JSON, and raw bytes.
pub(super) fn write(mut stream: impl Write, message: &impl Serialize, attachment: &[u8]) -> io::Result<()> {
    let json = serde_json::to_vec(message)?;
    let lengths = [json.len() as u64, attachment.len() as u64];
    stream.write_all(&[bytemuck::cast_slice(&lengths), &json, attachment].concat())
}

/// Reads a frame that [`write`] wrote.
pub(super) fn read<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<(T, Vec<u8>)> {
    let mut lengths = [0u64; 2];
    stream.read_exact(bytemuck::cast_slice_mut(&mut lengths))?;
    let mut part = |length| {
        // A worker's memory may be corrupt, so the length is not trusted with an allocation.
        let mut bytes = Vec::new();
        let whole = stream.by_ref().take(length).read_to_end(&mut bytes)? as u64 == length;
        if whole { Ok(bytes) } else { Err(io::Error::from(io::ErrorKind::UnexpectedEof)) }
    };
    Ok((serde_json::from_slice(&part(lengths[0])?)?, part(lengths[1])?))
}
