//! What `results.json` says of a run as a whole.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::run::device::Device;
use crate::run::driver::Label;
use crate::run::expectations::Version;
use crate::run::pool::Pool;
use crate::run::results::seconds;
use crate::suite::CaseName;

const FORMAT: &str = "shaderproof-results";
const VERSION: u32 = 1;

/// All of `results.json` but its results.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Header {
    pub(super) format: String,
    pub(super) version: u32,
    /// The release that wrote it.
    pub shaderproof: String,
    /// The hash of that program's sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    /// The start, in Unix time.
    pub started: u64,
    /// How long it took.
    #[serde(with = "seconds")]
    pub seconds: Duration,
    /// Whether validation errors failed a case.
    pub validate: bool,
    /// The limit for one case on one target.
    #[serde(with = "seconds")]
    pub timeout: Duration,
    /// Whether a new flake fails the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fail_on_flake: bool,
    /// What cut the run short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The results that failed just before their device was found dead, and so may not be to blame.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<String>,
    /// What it set out to do. Early results lack this, and so does a merge of runs on different drivers.
    #[serde(rename = "plan", skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Recipe>,
    /// The drivers.
    pub drivers: Vec<StoredDriver>,
}

/// What a run set out to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// Its part of the whole.
    pub shard: Shard,
    /// How many results that part has.
    pub results: usize,
    /// The hash of the names of the results of all the shards.
    pub names: Digest,
    /// The hash of the files and references of their cases.
    pub cases: Digest,
    /// The hash of the lines of the baseline, flakes and skips files.
    pub expectations: Digest,
    /// How often each case runs at least.
    pub repeat: NonZeroUsize,
    /// How often a surprise may run again.
    pub reruns: usize,
    /// The seed of the order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shuffle: Option<u32>,
}

/// A driver, as a run found it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredDriver {
    /// Its name in results.
    pub label: Label,
    /// Its manifest, if that was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The variables that `--driver-env` and the suite file gave it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Its device.
    pub device: Device,
    /// The targets that it ran.
    pub targets: Vec<String>,
    /// The version of each outside compiler.
    pub tools: BTreeMap<String, String>,
}

/// One of some parts of a run, spelt `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// Which part, counting from 1.
    pub number: u32,
    /// How many there are.
    pub count: u32,
}

impl Shard {
    /// The only part of a run that is not divided.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Whether the case is in this part. Only its own name decides, so it stays there as others come and go.
    pub fn holds(self, case: &CaseName) -> bool {
        Digest::of(case.as_str()).0 % u64::from(self.count) + 1 == u64::from(self.number)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N, with K from 1 to N")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl Header {
    /// The header of a run on `pool` that starts now.
    pub fn new(pool: &Pool, recipe: Recipe, fail_on_flake: bool) -> Self {
        let drivers = pool.drivers().iter().map(|driver| StoredDriver {
            label: driver.label.clone(),
            file: driver.choice.file.as_ref().map(|file| file.display().to_string()),
            env: driver.choice.variables.clone(),
            device: driver.device.clone(),
            targets: driver.targets.iter().map(ToString::to_string).collect(),
            tools: driver
                .tools
                .iter()
                .filter_map(|tool| Some((tool.name.clone(), tool.version.clone().ok()?)))
                .collect(),
        });
        Self {
            format: FORMAT.into(),
            version: VERSION,
            shaderproof: env!("CARGO_PKG_VERSION").into(),
            build: Some(env!("SHADERPROOF_BUILD").into()),
            started: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            seconds: Duration::ZERO,
            validate: pool.settings().validate,
            timeout: pool.settings().timeout,
            fail_on_flake,
            error: None,
            suspects: Vec::new(),
            recipe: Some(recipe),
            drivers: drivers.collect(),
        }
    }

    pub(super) fn check_format(&self) -> Result<(), String> {
        if self.format == FORMAT && self.version == VERSION {
            return Ok(());
        }
        Err(format!(
            "this release reads {FORMAT} of version {VERSION}, not {} of version {}",
            self.format, self.version
        ))
    }

    /// Its part of the whole.
    pub fn shard(&self) -> Shard {
        self.recipe.as_ref().map_or(Shard::WHOLE, |recipe| recipe.shard)
    }

    /// The version of each driver that reports a number.
    pub fn versions(&self) -> BTreeMap<Label, Version> {
        self.drivers.iter().filter_map(|driver| Some((driver.label.clone(), Version::of(&driver.device)?))).collect()
    }

    /// The labels of its drivers, sorted, with commas between.
    pub fn labels(&self) -> String {
        let mut labels: Vec<_> = self.drivers.iter().map(|driver| driver.label.as_str()).collect();
        labels.sort_unstable();
        labels.join(", ")
    }

    /// Fails, saying how, if the results of `other` cannot stand in one file with these.
    pub(super) fn check_settings(&self, other: &Self) -> Result<(), String> {
        let program =
            |header: &Self| format!("{} (build {})", header.shaderproof, header.build.as_deref().unwrap_or("unknown"));
        same("Shaderproof", program(self), program(other))?;
        same("--validate", self.validate, other.validate)?;
        same("--fail-on-flake", self.fail_on_flake, other.fail_on_flake)?;
        same("--timeout", self.timeout.as_micros() as f64 / 1e6, other.timeout.as_micros() as f64 / 1e6)
    }

    /// Fails, saying how, unless `other` is about the same cases on the same drivers.
    pub(super) fn check_work(&self, other: &Self) -> Result<(), String> {
        self.check_settings(other)?;
        same("the list of drivers", self.labels(), other.labels())?;
        for ours in &self.drivers {
            for theirs in other.drivers.iter().filter(|theirs| theirs.label == ours.label) {
                let device =
                    |Device { name, driver_version, api, .. }: &Device| format!("{name}, {driver_version}, {api}");
                let tools = |driver: &StoredDriver| format!("{:?}", driver.tools);
                same(&format!("the driver {}", ours.label), device(&ours.device), device(&theirs.device))?;
                same("the list of targets", ours.targets.join(","), theirs.targets.join(","))?;
                same("the list of outside compilers", tools(ours), tools(theirs))?;
            }
        }
        let (Some(ours), Some(theirs)) = (&self.recipe, &other.recipe) else {
            return Err("one of them does not record what it set out to run".into());
        };
        same("the number of shards", ours.shard.count, theirs.shard.count)?;
        same("--repeat", ours.repeat, theirs.repeat)?;
        same("--reruns", ours.reruns, theirs.reruns)?;
        if ours.names != theirs.names {
            Err("they have different paths, targets or filters, or cases have come or gone".into())
        } else if ours.cases != theirs.cases {
            Err("a case or a reference differs between them".into())
        } else {
            Ok(())
        }
    }
}

pub(super) fn same<T: PartialEq + fmt::Display>(what: &str, first: T, second: T) -> Result<(), String> {
    if first == second { Ok(()) } else { Err(format!("{what} is {first} in the first and {second} in the second")) }
}
