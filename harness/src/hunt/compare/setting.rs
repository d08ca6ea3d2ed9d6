//! What differs between two runs besides their results, and which driver of one stands for which of the other.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use bitflags::bitflags;

use crate::error::Error;
use crate::run::{Device, Header, Label, StoredDriver, StoredRun};

bitflags! {
    /// What may explain a change.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Factors: u8 {
        const CASE = 1;
        const SHADERS = 1 << 1;
        const DRIVER = 1 << 2;
        const COMPILERS = 1 << 3;
        const SHADERPROOF = 1 << 4;
        const OPTIONS = 1 << 5;
    }
}

impl Factors {
    const WORDS: [(Self, &str); 6] = [
        (Self::CASE, "the case"),
        (Self::SHADERS, "the emitted shaders"),
        (Self::DRIVER, "the driver"),
        (Self::COMPILERS, "the outside compilers"),
        (Self::SHADERPROOF, "the build of Shaderproof"),
        (Self::OPTIONS, "the options"),
    ];

    /// For people.
    pub fn sentence(self) -> String {
        let words = Vec::from_iter(Self::WORDS.iter().filter(|(own, _)| self.contains(*own)).map(|(_, words)| *words));
        match words[..] {
            [] => "Nothing else that is recorded differs.".into(),
            [one] => format!("What else differs: only {one}."),
            _ => format!("What else differs: {}.", words.join(", ")),
        }
    }

    /// For scripts.
    pub fn keys(self) -> String {
        Vec::from_iter(self.iter_names().map(|(name, _)| name.to_lowercase())).join(" ")
    }
}

/// One `--pair OLD=NEW`.
#[derive(Clone, Debug)]
pub struct Pair(Label, Label);

impl FromStr for Pair {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (old, new) = text.split_once('=').ok_or("expected two drivers' labels, as OLD=NEW")?;
        Ok(Self(old.to_owned().try_into()?, new.to_owned().try_into()?))
    }
}

/// The settings of two runs, side by side.
pub(super) struct Settings {
    /// For a new driver, the old one that it stands for, and what differs for all its results.
    pub partners: BTreeMap<Label, (Label, Factors)>,
    /// Each difference, for people.
    pub lines: Vec<String>,
}

impl Settings {
    /// Unless some pairs are `asked` for, every driver takes part.
    pub fn new(old: &StoredRun, new: &StoredRun, asked: &[Pair]) -> Result<Self, Error> {
        let asked = asked.iter().map(|Pair(before, now)| Ok((driver(old, before)?, driver(new, now)?)));
        let mut pairs = asked.collect::<Result<Vec<_>, Error>>()?;
        let labels = BTreeSet::from_iter(pairs.iter().flat_map(|(old, new)| [(0, &old.label), (1, &new.label)]));
        if labels.len() < 2 * pairs.len() {
            return Err(Error::Usage("--pair names a driver twice on one side".into()));
        }
        let (old, new, mut this) = (&old.header, &new.header, Self { partners: BTreeMap::new(), lines: Vec::new() });
        if pairs.is_empty() {
            pairs.extend(new.drivers.iter().filter_map(|now| Some((partner(now, old, new)?, now))));
            for (header, side) in [(old, "old"), (new, "new")] {
                let is_alone = |own: &&StoredDriver| {
                    !pairs.iter().any(|&(before, now)| std::ptr::eq(before, *own) || std::ptr::eq(now, *own))
                };
                let alone = header.drivers.iter().filter(is_alone);
                this.lines.extend(alone.map(|own| format!("Only the {side} run has the driver {}", own.label)));
            }
        }
        let shared = this.compare_runs(old, new);
        for (before, now) in pairs {
            let factors = shared | this.compare_drivers(before, now);
            this.partners.insert(now.label.clone(), (before.label.clone(), factors));
        }
        Ok(this)
    }

    fn note(&mut self, what: &str, values: [String; 2], factors: Factors) -> Factors {
        let [old, new] = values;
        let line = format!("{what}: {old} -> {new}");
        self.lines.extend((old != new && !self.lines.contains(&line)).then_some(line));
        if old == new { Factors::empty() } else { factors }
    }

    fn compare_runs(&mut self, old: &Header, new: &Header) -> Factors {
        let both = |show: fn(&Header) -> String| [old, new].map(show);
        self.lines.extend(old.error.iter().map(|error| format!("The old run is incomplete: {error}")));
        let build = |run: &Header| format!("{} (build {})", run.shaderproof, run.build.as_deref().unwrap_or("unknown"));
        self.note("Shaderproof", both(build), Factors::SHADERPROOF)
            | self.note("--validate", both(|run| if run.validate { "on" } else { "off" }.into()), Factors::OPTIONS)
            | self.note("--timeout", both(|run| run.timeout.as_secs_f64().to_string()), Factors::OPTIONS)
            | self.note("--shard", both(|run| run.shard().to_string()), Factors::empty())
    }

    fn compare_drivers(&mut self, old: &StoredDriver, new: &StoredDriver) -> Factors {
        let both = |show: fn(&StoredDriver) -> String| [old, new].map(show);
        let label = if old.label == new.label { old.label.to_string() } else { format!("{}={}", old.label, new.label) };
        let device = |driver: &StoredDriver| {
            let Device { name, driver_version, api, .. } = &driver.device;
            format!("{driver_version} on {name}, {api}")
        };
        let mut factors = self.note(&format!("The driver {label}"), both(device), Factors::DRIVER);
        // Two builds of a driver may report one version.
        if factors.is_empty() {
            let file = |driver: &StoredDriver| driver.file.clone().unwrap_or_else(|| "the system's".into());
            factors |= self.note(&format!("The manifest of {label}"), both(file), Factors::DRIVER);
        }
        factors |= self.note(&format!("The targets of {label}"), both(|own| own.targets.join(",")), Factors::empty());
        for name in BTreeSet::from_iter(old.env.keys().chain(new.env.keys())) {
            let values = [old, new].map(|driver| driver.env.get(name).map_or("none", String::as_str).to_owned());
            factors |= self.note(&format!("{name} of {label}"), values, Factors::DRIVER);
        }
        // A compiler that one of them lacks made none of the results that both have.
        for (name, before, now) in old.tools.iter().filter_map(|(name, it)| Some((name, it, new.tools.get(name)?))) {
            factors |= self.note(name, [before.clone(), now.clone()], Factors::COMPILERS);
        }
        factors
    }
}

fn driver<'a>(run: &'a StoredRun, label: &Label) -> Result<&'a StoredDriver, Error> {
    run.header.drivers.iter().find(|driver| driver.label == *label).ok_or_else(|| {
        let (folder, labels) = (run.folder().display(), run.header.labels());
        Error::Usage(format!("--pair names {label}, but the drivers in {folder} are {labels}"))
    })
}

/// The old driver that `now` stands for. A label counts only where a run has several drivers of one API.
fn partner<'a>(now: &StoredDriver, old: &'a Header, new: &'a Header) -> Option<&'a StoredDriver> {
    let find = |header: &'a Header, label: &Label| header.drivers.iter().find(|driver| driver.label == *label);
    let only_one = |header: &'a Header| {
        let is_alike = |driver: &&StoredDriver| driver.device.api.split(' ').next() == now.device.api.split(' ').next();
        let mut alike = header.drivers.iter().filter(is_alike);
        alike.next().filter(|_| alike.next().is_none())
    };
    find(old, &now.label).or_else(|| only_one(new).and(only_one(old)).filter(|own| find(new, &own.label).is_none()))
}
