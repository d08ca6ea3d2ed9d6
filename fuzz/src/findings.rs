//! Runs one input, and keeps it if it panics or is slow.
//!
//! With `SHADERPROOF_FINDINGS` naming a folder, the smallest input for each panic's place goes there and the search
//! goes on. Without it a finding aborts, as libFuzzer expects.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;
use std::{env, fs};

use cpu_time::ThreadTime;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

/// Of CPU time. Instrumented code is several times slower, and a small shader may expand to the limit of instructions.
const PATIENCE: Duration = Duration::from_secs(10);

/// The place and the message of the last panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    give_signals_a_stack();
    let folder = env::var_os("SHADERPROOF_FINDINGS")?;
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|it| format!("{}-{}", it.file(), it.line())).unwrap_or_default();
        let message = panic.payload_as_str().unwrap_or_default();
        // One assertion can stand for many faults, which the words of its first line tell apart.
        let words = message.lines().next().unwrap_or_default().split(' ');
        let words: Vec<_> = words.filter(|word| word.chars().all(|it| it.is_ascii_alphabetic() || it == ':')).collect();
        let name = format!("{}-{}", place.rsplit("src/").next().unwrap_or_default(), words.join("-"));
        *PANIC.lock().unwrap() = (name.replace(['/', ':'], "-").chars().take(100).collect(), panic.to_string());
    }));
    Some(folder.into())
});

/// Without a sanitizer, libFuzzer's handler has no stack of its own, and so could not save an input that overflows ours.
fn give_signals_a_stack() {
    let memory = vec![0u8; 1 << 20].leak();
    let stack = libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_flags: 0, ss_size: memory.len() };
    // SAFETY: the memory is never freed, and has no other use.
    assert_eq!(unsafe { libc::sigaltstack(&stack, std::ptr::null_mut()) }, 0);
}

/// `attempt` draws its options from a seed that is the input's hash, or else `SHADERPROOF_SEED`.
pub fn watch(input: &[u8], attempt: impl Fn(&[u8], &mut Rng)) {
    static SEED: LazyLock<Option<u64>> = LazyLock::new(|| env::var("SHADERPROOF_SEED").ok()?.parse().ok());
    let (folder, seed, start) = (FOLDER.as_ref(), SEED.unwrap_or_else(|| xxh3_64(input)), ThreadTime::now());
    let (name, message) = match panic::catch_unwind(AssertUnwindSafe(|| attempt(input, &mut Rng::with_seed(seed)))) {
        Err(_) => PANIC.lock().unwrap().clone(),
        Ok(()) if start.elapsed() > PATIENCE => (format!("slow-{seed:x}"), format!("it took {:?}", start.elapsed())),
        Ok(()) => return,
    };
    let path = folder.unwrap_or_else(|| panic!("{message}")).join(&name);
    if !fs::metadata(&path).is_ok_and(|kept| kept.len() <= input.len() as u64) {
        fs::write(&path, input).unwrap();
        fs::write(path.with_file_name(name + ".txt"), format!("SHADERPROOF_SEED={seed}\n{message}\n")).unwrap();
    }
}
