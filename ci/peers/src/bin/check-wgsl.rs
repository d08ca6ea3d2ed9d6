//! Parses and fully validates each WGSL file named, and prints `FILE<tab>reason` for those that naga rejects.

use std::error::Error;

use naga::valid::{Capabilities, ValidationFlags, Validator};

fn check(path: &str) -> Result<(), Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(&std::fs::read_to_string(path)?)?;
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    Ok(())
}

fn main() {
    // A panic is reported below, as that file's reason.
    std::panic::set_hook(Box::new(|_| {}));
    for path in std::env::args().skip(1) {
        let verdict = std::panic::catch_unwind(|| check(&path)).unwrap_or_else(|_| Err("naga panicked".into()));
        if let Err(error) = verdict {
            let causes = std::iter::successors(Some(&*error), |&error| error.source());
            let reason = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            println!("{path}\t{}", reason.replace('\n', " "));
        }
    }
}
