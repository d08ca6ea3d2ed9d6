//! Runs a program's own code in a worker, so that its panics are not taken for ours.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside [`run`].
pub(crate) fn is_running() -> bool {
    IS_RUNNING.get()
}

/// What `guest` returns, or the message of its panic.
pub(crate) fn run<T>(guest: impl FnOnce() -> T) -> Result<T, String> {
    IS_RUNNING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(guest));
    IS_RUNNING.set(false);
    result.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        text.unwrap_or("no message").into()
    })
}
