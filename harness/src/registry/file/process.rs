//! Runs an emitter's command in a worker, within limits, and leaves no process behind.
//!
//! The command stays in the worker's process group, so it also ends when the worker is killed.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

/// The most that a command may write to each of its files.
pub(super) const MOST_BYTES: u64 = 16 << 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

pub(super) enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
}

/// `files` are those that it writes. They are no pipes, which a process that it leaves running would hold open.
pub(super) fn run(command: &mut Command, files: &[&Path], limit: Duration) -> io::Result<Ending> {
    let _strays = strays::Watch::start();
    let (start, mut child) = (Instant::now(), command.spawn()?);
    let is_flooded = || files.iter().any(|file| fs::metadata(file).is_ok_and(|file| file.len() > MOST_BYTES));
    let ending = loop {
        match child.try_wait()? {
            _ if is_flooded() => break Ending::Flooded,
            Some(status) => return Ok(Ending::Exited(status)),
            None if start.elapsed() > limit => break Ending::TimedOut,
            None => thread::sleep((start.elapsed() / 16 + Duration::from_micros(200)).min(LONGEST_PAUSE)),
        }
    };
    child.kill().and_then(|()| child.wait()).map(|_| ending)
}

/// Linux can hand a worker all that its commands leave running, even in sessions of their own.
#[cfg(target_os = "linux")]
mod strays {
    use std::{fs, mem, process, ptr};

    /// When it is dropped, it ends each child that the process has gained.
    pub struct Watch {
        /// A driver's own.
        earlier: Vec<i32>,
    }

    impl Watch {
        pub fn start() -> Self {
            // SAFETY: this option takes a number.
            unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
            Self { earlier: children() }
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            // SAFETY: the call takes no pointers, and a child keeps its ID until it is reaped.
            let kill =
                |&child: &i32| !self.earlier.contains(&child) && unsafe { libc::kill(child, libc::SIGKILL) } == 0;
            // Each that ends hands its own children on.
            while let killed @ [_, ..] = Vec::from_iter(children().into_iter().filter(kill)).as_slice() {
                // SAFETY: the status may be null.
                killed.iter().for_each(|&child| _ = unsafe { libc::waitpid(child, ptr::null_mut(), 0) });
            }
        }
    }

    fn children() -> Vec<i32> {
        // SAFETY: zeros are a valid `siginfo_t`, and these options leave every child as it is.
        if unsafe { libc::waitid(libc::P_ALL, 0, &mut mem::zeroed(), libc::WEXITED | libc::WNOHANG | libc::WNOWAIT) }
            < 0
        {
            return Vec::new();
        }
        let child = |entry: fs::DirEntry| {
            let id = entry.file_name().to_str()?.parse().ok()?;
            let status = fs::read(entry.path().join("stat")).ok()?;
            // The name, in parentheses, is followed by the state and the parent.
            let parent: u32 = String::from_utf8_lossy(&status).rsplit(')').next()?.split(' ').nth(2)?.parse().ok()?;
            (parent == process::id()).then_some(id)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}

/// Elsewhere they end with the worker.
#[cfg(not(target_os = "linux"))]
mod strays {
    pub struct Watch;

    impl Watch {
        pub fn start() -> Self {
            Self
        }
    }
}
