//! Bounds the memory that one case may take, for a case that says it could otherwise take it all.

use std::fs;

/// While this lives, the process can allocate only so much more.
pub(super) struct MemoryLimit(libc::rlimit);

impl MemoryLimit {
    /// It counts from what the worker holds now, which has drivers and compilers in it. Only Linux tells that.
    pub fn new(bytes: u64) -> Option<Self> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let held = status.lines().find_map(|line| line.strip_prefix("VmData:")?.split_whitespace().next())?;
        let wanted = held.parse::<u64>().ok()?.saturating_mul(1024).saturating_add(bytes);
        let mut former = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to a live `rlimit`.
        let is_known = unsafe { libc::getrlimit(libc::RLIMIT_DATA, &raw mut former) } == 0;
        is_known.then(|| {
            set(&libc::rlimit { rlim_cur: former.rlim_cur.min(wanted), ..former });
            Self(former)
        })
    }
}

impl Drop for MemoryLimit {
    fn drop(&mut self) {
        set(&self.0);
    }
}

/// This cannot fail, as the soft limit never passes the hard one.
fn set(limit: &libc::rlimit) {
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, limit) };
}
