//! The runner's handle on one worker process.
//!
//! The worker's standard input is a socket that carries the protocol both ways, so nothing that a
//! driver prints can be taken for a message. Its standard output and error go to one pipe, of which
//! only the end is kept. It leads a process group, so outside compilers die with it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::interrupt;
use super::protocol::{self, Reply, Request, WORKER_ARGUMENT};

/// How many of the last bytes that a worker printed are kept.
const TAIL_BYTES: usize = 4096;
/// How long to wait for the output of a dead worker, whose pipe an escaped child may hold open.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);
/// How long to wait for a killed worker to go. One that is stuck in a GPU's kernel driver never does.
const EXIT_LIMIT: Duration = Duration::from_secs(5);
/// How often a wait for a reply looks whether the run has been interrupted.
const GLANCE: Duration = Duration::from_millis(100);

/// A running worker, which is killed when this is dropped.
pub(super) struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
    tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when the pipe has been read to its end.
    drained: mpsc::Receiver<()>,
    is_killed: bool,
    exit: Option<ExitStatus>,
}

/// Why no reply came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Silence {
    Died,
    TimedOut,
}

/// What a worker leaves behind.
pub(super) struct Remains {
    /// The exit status or signal, in words.
    pub exit: String,
    /// Whether that signal is one that is sent on purpose, which no driver raises.
    pub was_signalled: bool,
    /// The end of what it printed since its last request.
    pub log: String,
}

impl Process {
    /// Starts this program as a worker, with `environment` added to ours.
    pub fn spawn(environment: Vec<(OsString, OsString)>) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let (printed, printer) = io::pipe()?;
        let child = Command::new(own_program()?)
            .arg(WORKER_ARGUMENT)
            .envs(environment)
            .stdin(OwnedFd::from(theirs))
            .stdout(printer.try_clone()?)
            .stderr(printer)
            .process_group(0)
            .spawn()?;
        let (draining, drained) = mpsc::channel();
        let process =
            Self { child, socket: BufReader::new(ours), tail: Arc::default(), drained, is_killed: false, exit: None };
        let tail = Arc::clone(&process.tail);
        thread::Builder::new().spawn(move || {
            keep_tail(printed, &tail);
            drop(draining);
        })?;
        Ok(process)
    }

    /// Sends a request. If the worker is dead, the next [`Self::receive`] says so.
    pub fn send(&mut self, request: &Request) {
        self.tail.lock().unwrap_or_else(PoisonError::into_inner).clear();
        let _ = protocol::write(self.socket.get_ref(), request, &[]);
    }

    /// Waits for the next reply and its attachment. An interrupt counts as the worker's death.
    pub fn receive(&mut self, deadline: Instant) -> Result<(Reply, Vec<u8>), Silence> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        // A time-out of zero would be an error, and a reply may be waiting already.
        let left = || deadline.saturating_duration_since(Instant::now()).max(Duration::from_micros(1));
        while self.socket.buffer().is_empty() {
            interrupt::check().map_err(|_| Silence::Died)?;
            let wait = self.socket.get_ref().set_read_timeout(Some(left().min(GLANCE)));
            match wait.and_then(|()| self.socket.fill_buf()).map_err(|error| error.kind()) {
                Err(Interrupted | TimedOut | WouldBlock) if Instant::now() < deadline => {}
                Err(Interrupted | TimedOut | WouldBlock) => return Err(Silence::TimedOut),
                Ok([]) | Err(_) => return Err(Silence::Died),
                Ok(_) => {}
            }
        }
        let reply =
            self.socket.get_ref().set_read_timeout(Some(left())).and_then(|()| protocol::read(&mut self.socket));
        reply.map_err(|error| match error.kind() {
            WouldBlock | TimedOut => Silence::TimedOut,
            _ => Silence::Died,
        })
    }

    /// Ends the worker, if it still lives, and collects what it left.
    pub fn finish(mut self) -> Remains {
        self.kill();
        let _ = self.drained.recv_timeout(DRAIN_LIMIT);
        let mut tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        Remains {
            exit: self.exit.map_or_else(|| "unknown cause".into(), |exit| exit.to_string()),
            was_signalled: matches!(self.exit.and_then(|exit| exit.signal()), Some(libc::SIGKILL | libc::SIGTERM)),
            log: String::from_utf8_lossy(tail.make_contiguous()).trim().into(),
        }
    }

    /// Kills the worker without waiting for it to go.
    pub fn signal(&self) {
        if !self.is_killed {
            // SAFETY: `killpg` takes no pointers. The child has not been reaped, so the group that
            // has its ID is still its own.
            unsafe { libc::killpg(self.child.id().cast_signed(), libc::SIGKILL) };
        }
    }

    fn kill(&mut self) {
        self.signal();
        if !std::mem::replace(&mut self.is_killed, true) {
            let start = Instant::now();
            while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < EXIT_LIMIT {
                thread::sleep(start.elapsed() / 8 + Duration::from_micros(100));
            }
            self.exit = self.child.try_wait().ok().flatten();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// This program, even if a build has replaced its file since it started.
fn own_program() -> io::Result<PathBuf> {
    env::current_exe().map(|path| if path.exists() { path } else { "/proc/self/exe".into() })
}

fn keep_tail(mut printed: PipeReader, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; TAIL_BYTES];
    while let Ok(length @ 1..) = printed.read(&mut chunk) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&chunk[..length]);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
    }
}
