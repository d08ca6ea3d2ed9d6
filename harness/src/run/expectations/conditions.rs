//! The fields that limit a line to some driver versions, or to one way of failing.

use std::cmp::Ordering;
use std::fmt;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::Subject;
use crate::outcome::Step;
use crate::run::device::Device;
use crate::run::results::Outcome;

/// The numbers of a driver's version, the most significant first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version(Vec<u64>);

impl Version {
    /// The first number with a dot in what the driver reports, as in `Mesa 24.1.0-devel` or AMDVLK's `2023.Q3.1`.
    pub fn of(device: &Device) -> Option<Self> {
        let text = &device.driver_version;
        let number = |word: &str| {
            let word = word.strip_prefix('v').unwrap_or(word);
            let parts = word.split('.').map_while(|part| {
                part.strip_prefix('Q').unwrap_or(part).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
            });
            Some(Self(parts.collect())).filter(|version| version.0.len() > 1)
        };
        // `GL_VERSION` starts with the version of the API, which the device keeps unless it is Mesa's.
        let of_the_api = usize::from(device.api.starts_with("OpenGL") && !text.starts_with("Mesa"));
        text.split([' ', '-', '(', ',']).filter_map(number).nth(of_the_api)
    }

    /// Compares as many numbers as `bound` has, so that 22.3.6 equals 22.3.
    fn compare(&self, bound: &Self) -> Ordering {
        self.0.iter().chain([&0].into_iter().cycle()).take(bound.0.len()).cmp(&bound.0)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }
}

/// What a condition is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ConditionKind {
    /// The driver's version.
    Version,
    /// The step that ended the case.
    Step,
    /// Part of the reason, or of the worker's last output.
    Message,
}

impl ConditionKind {
    /// The kind that a field starts with, and the rest of the field.
    pub(super) fn of(field: &str) -> Option<(Self, &str)> {
        let field = field.trim_start();
        let (word, rest) = field.split_at(field.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(field.len()));
        Some((clap::ValueEnum::from_str(word, true).ok()?, rest.trim_start()))
    }
}

/// Each way to compare versions, the longer spellings first.
const RELATIONS: [(&str, &[Ordering]); 7] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("==", &[Ordering::Equal]),
    ("=", &[Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
struct Bound {
    sign: &'static str,
    allowed: &'static [Ordering],
    version: Version,
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let &(sign, allowed) = RELATIONS.iter().find(|(sign, _)| text.starts_with(sign))?;
        let numbers = text[sign.len()..].trim().split('.').map(|part| part.parse().ok());
        Some(Self { sign, allowed, version: Version(numbers.collect::<Option<_>>()?) })
    }
}

/// All that limits one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Conditions {
    bounds: Vec<Bound>,
    pub step: Option<Step>,
    pub message: Option<String>,
}

impl Conditions {
    /// Reads the fields that follow a line's status or pattern. It also gives back those that are no conditions, such
    /// as a duration or a note.
    pub fn parse(fields: &[String]) -> Result<(Self, Vec<String>), String> {
        let (mut conditions, mut notes) = (Self::default(), Vec::new());
        let used = fields.iter().rposition(|field| !field.trim().is_empty()).map_or(0, |last| last + 1);
        let mut fields = fields[..used].iter().peekable();
        while let Some(field) = fields.next() {
            let malformed = || {
                let forms = "version>=N.N (or <, <=, =, !=, >), step=STEP and message=TEXT";
                format!("{:?} is not a condition; those are {forms}, the last two at most once", field.trim())
            };
            match ConditionKind::of(field) {
                Some((ConditionKind::Version, rest)) => {
                    conditions.bounds.push(Bound::parse(rest).ok_or_else(malformed)?)
                }
                Some((ConditionKind::Step, rest)) if conditions.step.is_none() => {
                    let name = rest.strip_prefix('=').ok_or_else(malformed)?.trim().to_lowercase().replace(' ', "-");
                    let step = Step::deserialize(StrDeserializer::<Error>::new(&name));
                    conditions.step = Some(step.map_err(|error| error.to_string().replace("variant", "step"))?);
                }
                Some((ConditionKind::Message, rest)) if conditions.message.is_none() => {
                    let mut text = rest.strip_prefix('=').ok_or_else(malformed)?.to_owned();
                    while let Some(more) = fields.next_if(|field| !is_condition(field)) {
                        text.extend([",", more]);
                    }
                    let text = Some(text.trim()).filter(|text| !text.is_empty()).ok_or_else(malformed)?;
                    conditions.message = Some(unquoted(text));
                }
                // To pass over a misspelt condition would widen the line.
                None if !field.contains(['=', '<', '>']) => notes.push(field.clone()),
                _ => return Err(malformed()),
            }
        }
        Ok((conditions, notes))
    }

    /// Whether the line is about this version of the driver. A driver without a number is in no range.
    pub fn are_in_force(&self, Subject { version, .. }: Subject<'_>) -> bool {
        let holds = |bound: &Bound| version.is_some_and(|own| bound.allowed.contains(&own.compare(&bound.version)));
        self.bounds.iter().all(holds)
    }

    /// Whether the line is about this outcome. What did not fail is an improvement on any failure.
    pub fn describe(&self, outcome: &Outcome) -> bool {
        let says = |text: &String| outcome.reason.contains(text) || outcome.log.contains(text);
        !outcome.verdict.is_failure()
            || self.step.is_none_or(|step| outcome.step == Some(step)) && self.message.as_ref().is_none_or(says)
    }

    pub fn has(&self, kind: ConditionKind) -> bool {
        match kind {
            ConditionKind::Version => !self.bounds.is_empty(),
            ConditionKind::Step => self.step.is_some(),
            ConditionKind::Message => self.message.is_some(),
        }
    }

    /// Whether they leave other versions in force than this very one.
    pub fn reach_beyond(&self, version: &Version) -> bool {
        let is_exact = |bound: &Bound| bound.allowed == [Ordering::Equal] && bound.version == *version;
        !self.bounds.is_empty() && !self.bounds.iter().any(is_exact)
    }

    /// Adds a bound with one of the signs of [`RELATIONS`].
    pub fn bound(&mut self, sign: &str, version: &Version) {
        self.bounds.extend(Bound::parse(&format!("{sign}{version}")));
    }
}

/// Each condition, with a comma before it.
impl fmt::Display for Conditions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bounds.iter().try_for_each(|Bound { sign, version, .. }| write!(formatter, ",version{sign}{version}"))?;
        self.step.iter().try_for_each(|step| write!(formatter, ",step={}", step.to_string().replace(' ', "-")))?;
        self.message.iter().try_for_each(|text| write!(formatter, ",{}", quoted(&format!("message={text}"))))
    }
}

/// Whether a field begins as a condition does.
pub(super) fn is_condition(field: &str) -> bool {
    ConditionKind::of(field).is_some_and(|(_, rest)| rest.starts_with(['=', '<', '>', '!']))
}

/// The fields of a line, as typed or as a spreadsheet quotes them.
pub(super) fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut parts) = (Vec::new(), line.split(','));
    while let Some(first) = parts.next() {
        let mut field = first.to_owned();
        while field.trim_start().starts_with('"') && field.matches('"').count() % 2 == 1 {
            let Some(more) = parts.next() else { break };
            field.extend([",", more]);
        }
        fields.push(unquoted(&field));
    }
    fields
}

fn unquoted(field: &str) -> String {
    let inner = field.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inner = inner.filter(|inner| !inner.replace("\"\"", "").contains('"'));
    inner.map_or_else(|| field.into(), |inner| inner.replace("\"\"", "\""))
}

/// `field` as CSV has it.
pub(super) fn quoted(field: &str) -> String {
    if field.contains([',', '"']) { format!("\"{}\"", field.replace('"', "\"\"")) } else { field.into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::DeviceKind;

    fn version(api: &str, text: &str) -> Option<Version> {
        let [name, driver, family] = Default::default();
        Version::of(&Device {
            name,
            kind: DeviceKind::Other,
            driver,
            driver_version: text.into(),
            family,
            api: api.into(),
        })
    }

    fn parse(line: &str) -> Result<Conditions, String> {
        Conditions::parse(&fields(line)).map(|(conditions, _)| conditions)
    }

    #[test]
    fn the_drivers_own_number_is_found() {
        for (api, text, wanted) in [
            ("Vulkan 1.3", "Mesa 22.3.6 (LLVM 15.0.6)", "22.3.6"),
            ("Vulkan 1.3", "Mesa 24.1.0-devel (git-1a2b3c)", "24.1.0"),
            ("Vulkan 1.3", "Mesa 23.2.1-1ubuntu3.1~22.04.2", "23.2.1"),
            ("Vulkan 1.3", "550.54.14", "550.54.14"),
            ("Vulkan 1.3", "2023.Q3.1 (LLPC)", "2023.3.1"),
            ("OpenGL 4.5", "Mesa 22.3.6", "22.3.6"),
            ("OpenGL 4.6", "4.6.0 NVIDIA 550.54.14", "550.54.14"),
            ("OpenGL ES 3.2", "OpenGL ES 3.2 NVIDIA 550.54", "550.54"),
        ] {
            assert_eq!(version(api, text).unwrap().to_string(), wanted);
        }
        assert_eq!(version("Vulkan 1.1", "build 7"), None);
    }

    #[test]
    fn a_bound_compares_as_many_numbers_as_it_has() {
        let own = version("Vulkan", "Mesa 22.3.6");
        let holds = |line, version| parse(line).unwrap().are_in_force(Subject { name: "", version });
        for line in ["version=22.3", "version<=22", "version>=22.3.6.0", "version>9,version<22.10", "Version != 22.3.5"]
        {
            assert!(holds(line, own.as_ref()) && !holds(line, None), "{line}");
        }
        for line in ["version>22.3", "version<22.3", "version!=22", "version>=22,version<22.3.6"] {
            assert!(!holds(line, own.as_ref()), "{line}");
        }
    }

    #[test]
    fn a_message_keeps_its_commas_and_quotes() {
        let typed = parse("0.25, message=got 1, not \"2\", step=outside compile,,").unwrap();
        assert_eq!((typed.message.as_deref(), typed.step), (Some("got 1, not \"2\""), Some(Step::OutsideCompile)));
        assert_eq!(parse(&typed.to_string()), Ok(typed));
        assert_eq!(parse("message=\"a, b\"").unwrap().message.unwrap(), "a, b");
    }

    #[test]
    fn a_slip_is_never_taken_for_a_note() {
        for line in ["stpe=compare", "step compare", "step=draw", "version>=x", "version 22", "<22", "message="] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
