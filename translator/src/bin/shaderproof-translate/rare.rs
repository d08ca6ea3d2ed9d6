//! Groups of options that clap is told of only when the command line may use them.
//!
//! To declare an option takes clap as long as a few lines of a shader take to translate, and there are over a hundred.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::ops::Deref;
use std::sync::atomic::{AtomicU8, Ordering};

use clap::{ArgMatches, Args, Command, FromArgMatches};

pub const HLSL: u8 = 1;
pub const MSL: u8 = 1 << 1;
pub const WGSL: u8 = 1 << 2;
pub const CPP: u8 = 1 << 3;
pub const TGSI: u8 = 1 << 4;
pub const LINKING: u8 = 1 << 5;

/// How a word that suggests each group starts, after any dashes.
const HINTS: [(&str, u8); 6] =
    [("hlsl", HLSL), ("msl", MSL), ("wgsl", WGSL), ("cpp", CPP), ("tgsi", TGSI), ("link", LINKING)];

/// The groups that are left out. clap's traits have no parameter that could carry this.
static LEFT_OUT: AtomicU8 = AtomicU8::new(0);

/// Runs `parse` with only the groups that `words` suggest and, if that fails in any way, again with all.
pub fn parse_briefly<T>(words: &[OsString], parse: impl Fn() -> clap::error::Result<T>) -> clap::error::Result<T> {
    let is_suggested =
        |hint| words.iter().filter_map(|word| word.to_str()).any(|word| word.trim_start_matches('-').starts_with(hint));
    LEFT_OUT.store(HINTS.iter().filter(|row| !is_suggested(row.0)).map(|row| row.1).sum(), Ordering::Relaxed);
    let brief = parse();
    LEFT_OUT.store(0, Ordering::Relaxed);
    brief.or_else(|_| parse())
}

/// The options `T`, of which none was given if the group was left out.
pub struct Rare<T, const GROUP: u8>(OnceCell<T>);

impl<T, const GROUP: u8> Rare<T, GROUP> {
    fn is_declared() -> bool {
        LEFT_OUT.load(Ordering::Relaxed) & GROUP == 0
    }

    /// The options, unless it is sure that none was given.
    pub fn parsed(&self) -> Option<&T> {
        self.0.get()
    }
}

impl<T: Default, const GROUP: u8> Rare<T, GROUP> {
    pub fn into_inner(self) -> T {
        self.0.into_inner().unwrap_or_default()
    }
}

impl<T: Args, const GROUP: u8> Deref for Rare<T, GROUP> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_or_init(|| {
            let matches = T::augment_args(Command::new("")).get_matches_from([""]);
            T::from_arg_matches(&matches).expect("no option of a group is required")
        })
    }
}

impl<T: Args, const GROUP: u8> FromArgMatches for Rare<T, GROUP> {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        Self::from_arg_matches_mut(&mut matches.clone())
    }

    fn from_arg_matches_mut(matches: &mut ArgMatches) -> clap::error::Result<Self> {
        Ok(Self(if Self::is_declared() { T::from_arg_matches_mut(matches)?.into() } else { OnceCell::new() }))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl<T: Args, const GROUP: u8> Args for Rare<T, GROUP> {
    fn augment_args(command: Command) -> Command {
        if Self::is_declared() { T::augment_args(command) } else { command }
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
