//! Measures both sides of a contest, in a child process: peers abort on some inputs and never finish others.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;
use std::{mem, ptr, slice};

use crate::{Contest, Peer, Translator, heap};

/// The seconds of processor time, give or take one, after which a side has failed on an input.
const PATIENCE: u64 = 2;
/// The microseconds after which an input is not repeated.
const ENOUGH: f64 = 1e5;

#[derive(Clone, Copy)]
pub struct Cost {
    /// In microseconds.
    pub time: f64,
    /// The peak, in bytes.
    pub heap: usize,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    Waiting,
    Died,
    Refused,
    Done(Cost),
}

impl Outcome {
    pub fn cost(self) -> Option<Cost> {
        if let Self::Done(cost) = self { Some(cost) } else { None }
    }
}

/// The processor time of this thread and of the children that it has waited for, in microseconds.
fn processor_time() -> f64 {
    // SAFETY: both are plain data, which the calls fill.
    let (thread, children) = unsafe {
        let (mut thread, mut children) = (mem::zeroed(), mem::zeroed());
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut children);
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut thread);
        (thread, children)
    };
    let children = [children.ru_utime, children.ru_stime].map(|it| it.tv_sec as f64 * 1e6 + it.tv_usec as f64);
    thread.tv_sec as f64 * 1e6 + thread.tv_nsec as f64 / 1e3 + children[0] + children[1]
}

/// The wall time, or the processor time if that is less, as it is when another program takes the core meanwhile.
fn time(work: impl FnOnce() -> Option<()>) -> Option<f64> {
    let (before, start) = (processor_time(), Instant::now());
    work()?;
    Some((start.elapsed().as_secs_f64() * 1e6).min(processor_time() - before))
}

fn cost<T: ?Sized>(translator: &Translator<T>, input: &T, repeats: u32, is_weighed: bool) -> Option<Cost> {
    let (mut best, mut spent) = (f64::INFINITY, 0.0);
    for _ in 0..repeats {
        let time = time(|| translator(input))?;
        (best, spent) = (best.min(time), spent + time);
        if spent > ENOUGH && (time > ENOUGH || spent > time) {
            break;
        }
    }
    Some(Cost { time: best, heap: if is_weighed { heap::peak(|| _ = translator(input)) } else { 0 } })
}

/// Has the system end this process, and any that it starts, once it has run for [`PATIENCE`] more.
fn renew_patience() {
    // SAFETY: the limits are plain data, and the process is the child of `all`.
    unsafe {
        let mut used = mem::zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut used);
        let seconds = used.tv_sec as u64 + PATIENCE + 1;
        libc::setrlimit(libc::RLIMIT_CPU, &libc::rlimit { rlim_cur: seconds, rlim_max: libc::RLIM_INFINITY });
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
}

/// Fills in the outcomes that wait. A peer is not asked about an input that we do not translate.
fn resume<T: ?Sized>(contest: &Contest<T>, inputs: &[&T], outcomes: &mut [[Outcome; 2]], repeats: u32) {
    let peer = match &contest.peer {
        Peer::None => None,
        Peer::Rust(peer) => Some((peer, true)),
        Peer::Other(peer) => Some((peer, false)),
    };
    for (input, outcomes) in inputs.iter().zip(outcomes) {
        for (side, entrant) in [Some((&contest.ours, true)), peer].into_iter().enumerate() {
            if let (Outcome::Waiting, Some((translator, is_weighed))) = (outcomes[side], entrant)
                && (side == 0 || outcomes[0].cost().is_some())
            {
                // SAFETY: the place is a live reference. The parent must see this, even if nothing returns.
                unsafe { ptr::write_volatile(&mut outcomes[side], Outcome::Died) };
                renew_patience();
                if let Ok(cost) = panic::catch_unwind(AssertUnwindSafe(|| cost(translator, input, repeats, is_weighed)))
                {
                    outcomes[side] = cost.map_or(Outcome::Refused, Outcome::Done);
                }
            }
        }
    }
}

/// Our outcome and the peer's, for each input.
pub fn all<T: ?Sized>(contest: &Contest<T>, inputs: &[&T], repeats: u32) -> Vec<[Outcome; 2]> {
    let size = inputs.len().max(1) * size_of::<[Outcome; 2]>();
    // SAFETY: the mapping has room for the outcomes, which are written before they are read. The benchmarks have one
    // thread, the parent waits while the child runs, and the child ends without any of the parent's clean-up.
    unsafe {
        let (access, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        let memory = libc::mmap(ptr::null_mut(), size, access, sharing, -1, 0);
        assert!(memory != libc::MAP_FAILED, "there is no shared memory");
        let first = memory.cast::<[Outcome; 2]>();
        (0..inputs.len()).for_each(|index| first.add(index).write([Outcome::Waiting; 2]));
        let mut status = 1;
        while status != 0 {
            let child = libc::fork();
            if child == 0 {
                // What a peer says as it dies would break up the table.
                libc::dup2(libc::open(c"/dev/null".as_ptr(), libc::O_WRONLY), libc::STDERR_FILENO);
                resume(contest, inputs, slice::from_raw_parts_mut(first, inputs.len()), repeats);
                libc::_exit(0);
            }
            assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child, "there is no child process");
        }
        let outcomes = slice::from_raw_parts(first, inputs.len()).to_vec();
        libc::munmap(memory, size);
        outcomes
    }
}
