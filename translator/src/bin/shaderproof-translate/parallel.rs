//! Spreads work over the cores.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Enough for a shader at the nesting limits, whatever stack the system gives by default.
const STACK_SIZE: usize = 64 << 20;

/// What `job` gives for each index below `count`, in order. It runs on threads with large stacks.
pub fn map<T: Send + Sync>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.take_while(|&index| index < count).for_each(|index| _ = results[index].set(job(index)));
    };
    let cores = if count > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    thread::scope(|scope| {
        for _ in 0..cores.min(count) {
            if thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).is_err() {
                return work();
            }
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
