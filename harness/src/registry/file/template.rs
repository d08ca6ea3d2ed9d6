//! Text with placeholders, such as `--entry={entry-point}`.

use std::ffi::OsString;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placeholder {
    Input,
    Output,
    Stage,
    EntryPoint,
    Version,
    SpirvVersion,
    SpareBinding,
}

const NAMES: [(&str, Placeholder); 7] = [
    ("{input}", Placeholder::Input),
    ("{output}", Placeholder::Output),
    ("{stage}", Placeholder::Stage),
    ("{entry-point}", Placeholder::EntryPoint),
    ("{version}", Placeholder::Version),
    ("{spirv-version}", Placeholder::SpirvVersion),
    ("{spare-binding}", Placeholder::SpareBinding),
];

/// Each piece of text, with the placeholder after it.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Template(Vec<(String, Option<Placeholder>)>);

/// Braces around anything but a word stand for themselves, and `{{` for one.
impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        while let Some(start) = rest.find('{') {
            let (before, from) = rest.split_at(start);
            let word = from[1..].split(|next: char| !next.is_ascii_alphabetic() && !"-_".contains(next)).next();
            let name = word.filter(|word| !word.is_empty()).and_then(|word| from.get(..word.len() + 2));
            if let Some(name) = name.filter(|name| name.ends_with('}')) {
                let known = NAMES.iter().find(|known| known.0 == name).ok_or_else(|| {
                    let names = NAMES.map(|known| known.0).join(", ");
                    format!("{name} is none of {names}; `{{{{` stands for a brace")
                })?;
                pieces.push((before.to_owned(), Some(known.1)));
                rest = &from[name.len()..];
            } else {
                pieces.push((rest[..=start].to_owned(), None));
                rest = from[1..].strip_prefix('{').unwrap_or(&from[1..]);
            }
        }
        pieces.push((rest.to_owned(), None));
        Ok(Self(pieces))
    }
}

impl Template {
    pub fn uses(&self, placeholder: Placeholder) -> bool {
        self.0.iter().any(|piece| piece.1 == Some(placeholder))
    }

    /// A value is never searched for placeholders.
    pub fn fill(&self, value: impl Fn(Placeholder) -> OsString) -> OsString {
        self.0
            .iter()
            .flat_map(|(text, next)| [text.into(), next.map(&value).unwrap_or_default()])
            .collect::<Vec<OsString>>()
            .join(std::ffi::OsStr::new(""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_words_in_braces_are_filled() {
        let fill = |text: &str| Template::try_from(text.to_owned()).map(|template| template.fill(|_| "{stage}".into()));
        assert_eq!(fill("-e={entry-point}.{version}").unwrap(), "-e={stage}.{stage}");
        assert_eq!(fill("${1} { a } {} {{input} {é} {aé {").unwrap(), "${1} { a } {} {input} {é} {aé {");
        assert!(fill("{entry_point}").unwrap_err().starts_with("{entry_point} is none of {input}, "));
    }
}
