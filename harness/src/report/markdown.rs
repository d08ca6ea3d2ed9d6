//! `summary.md`, for the page of a CI job. It stays short however many results there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clap::ValueEnum;

use super::SIGNATURE;
use super::changes::{GROUPS_SHOWN, transition};
use super::overview::{Kind, Overview, Row};
use super::text::{shortened, visible};
use crate::hunt::compare::{Change, Comparison, Difference};
use crate::run::Header;

const NAMES_SHOWN: usize = 5;
const LONGEST_CODE: usize = 400;

/// A code span, the one place where Markdown sees no markup, link or mention.
fn code(text: &str) -> String {
    let text = visible(&shortened(text, LONGEST_CODE)).replace(['\n', '\t'], " ");
    let fence = "`".repeat(text.split(|character| character != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A table's row ends at a bar even inside a code span.
pub(super) fn cell(text: &str) -> String {
    code(&text.replace('|', "%7C"))
}

pub(super) fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", Vec::from_iter(cells).join(" | "))
}

/// An item of a list, with the first few of its `count` results under it.
fn group(title: &str, count: usize, names: impl Iterator<Item = String>) -> String {
    let names: String = names.take(NAMES_SHOWN).map(|name| format!("  - {}\n", code(&name))).collect();
    let rest = count.saturating_sub(NAMES_SHOWN);
    format!("- **{count}** {title}\n{names}{}", if rest > 0 { format!("  - and {rest} more\n") } else { String::new() })
}

pub(super) fn section(heading: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n### {heading}\n\n{body}") }
}

pub(super) fn summary(overview: &Overview) -> String {
    let Overview { header, totals, .. } = overview;
    let mut text = format!("<!-- {SIGNATURE} -->\n## Shaderproof: {}\n\n", overview.headline().0);
    text.extend(overview.error().map(|error| format!("{}\n\n", code(error))));
    text += &format!("{} results in {:.1} s", overview.rows.len(), header.seconds.as_secs_f64());
    text.extend((header.shard().count > 1).then(|| format!(", as shard {}", header.shard())));
    text.extend((totals.reused > 0).then(|| format!(", {} of them reused", totals.reused)));
    text += ". `report/index.html` has them all.\n\n";
    text += &table(overview);
    text += &overview.scorecard.markdown();
    text += &section("Failures by cause", &causes(overview, Kind::Regression));
    text += &section("Failures by blame", &blames(overview));
    let improved = || overview.rows.iter().filter(|row| row.kind == Kind::Improvement).map(|row| overview.name(row));
    let advice = Some(improved().count()).filter(|&count| count > 0);
    let advice = advice.map(|count| group("to take out of the baseline, or to change there", count, improved()));
    text += &section("Better than expected", &advice.unwrap_or_default());
    text += &section("Flakes", &causes(overview, Kind::Flake));
    text.extend(overview.comparison.map(|comparison| section("Since the earlier run", &changes(comparison))));
    text + &section("Drivers", &drivers(header))
}

fn table(overview: &Overview) -> String {
    let mut counts = BTreeMap::<_, [usize; Kind::ALL.len()]>::new();
    for result in &overview.rows {
        counts.entry(&overview.columns.items[result.column as usize]).or_default()[result.kind as usize] += 1;
    }
    let kinds = Vec::from_iter(Kind::ALL.into_iter().filter(|(kind, _)| overview.count(*kind) > 0));
    let mut text = row(["Target", "Driver"].into_iter().chain(kinds.iter().map(|kind| kind.1)).map(str::to_owned));
    text += &row(["---"; 2].into_iter().chain(kinds.iter().map(|_| "--:")).map(str::to_owned));
    for ((target, driver), counts) in counts {
        let numbers = kinds.iter().map(|&(kind, _)| match counts[kind as usize] {
            0 => String::new(),
            count if kind == Kind::Regression => format!("**{count}**"),
            count => count.to_string(),
        });
        text += &row([cell(target), cell(driver)].into_iter().chain(numbers));
    }
    text
}

/// The largest groups of the results of one `kind` that have a `key`.
fn largest<K: Ord>(
    overview: &Overview,
    kind: Kind,
    key: impl Fn(&Row) -> Option<K>,
    title: impl Fn(&K) -> String,
) -> String {
    let mut groups = BTreeMap::<K, Vec<&Row>>::new();
    for row in overview.rows.iter().filter(|row| row.kind == kind) {
        key(row).into_iter().for_each(|key| groups.entry(key).or_default().push(row));
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, rows)| Reverse(rows.len()));
    first_of(&groups, |key, rows| group(&title(key), rows.len(), rows.iter().map(|row| overview.name(row))))
}

fn first_of<K, T>(groups: &[(K, Vec<T>)], show: impl Fn(&K, &[T]) -> String) -> String {
    let shown = groups.iter().take(GROUPS_SHOWN).map(|(key, members)| show(key, members));
    let rest: usize = groups.iter().skip(GROUPS_SHOWN).map(|(_, members)| members.len()).sum();
    shown.chain((rest > 0).then(|| format!("- **{rest}** in {} other groups\n", groups.len() - GROUPS_SHOWN))).collect()
}

fn causes(overview: &Overview, kind: Kind) -> String {
    let title = |&cause: &u32| code(if cause == 0 { "Pass" } else { &overview.causes.items[cause as usize] });
    largest(overview, kind, |row| Some(row.cause), title)
}

fn blames(overview: &Overview) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    let failures = overview.rows.iter().filter(|row| row.kind == Kind::Regression);
    failures.filter_map(|row| row.blame).for_each(|(blame, _)| *counts.entry(blame).or_default() += 1);
    let counts = Vec::from_iter(counts.iter().map(|(blame, count)| format!("{blame}: **{count}**"))).join(", ");
    let title =
        |&(blame, evidence): &(_, u32)| format!("{blame}: {}", code(&overview.evidence.items[evidence as usize]));
    let groups = largest(overview, Kind::Regression, |row| row.blame, title);
    if groups.is_empty() { groups } else { format!("In all, {counts}.\n\n{groups}") }
}

fn changes(comparison: &Comparison) -> String {
    let line = |Difference { name, drifts, .. }: &&Difference| {
        drifts.first().map_or_else(|| name.to_string(), |drift| format!("{name}: {drift}"))
    };
    let mut text = String::new();
    for &change in Change::value_variants() {
        text += &first_of(&comparison.groups(change), |&shift, members| {
            let factors = shift.factors.map_or_else(String::new, |factors| format!(". {}", factors.sentence()));
            let title = format!("{}: {}{factors}", change.title(), code(&transition(comparison, shift)));
            group(&title, members.len(), members.iter().map(line))
        });
    }
    text.extend(text.is_empty().then_some("No result has changed.\n"));
    let circumstances = String::from_iter(comparison.circumstances().iter().map(|line| format!("- {}\n", code(line))));
    text + &section("What else differs between the runs", &circumstances)
}

fn drivers(header: &Header) -> String {
    let lines = header.drivers.iter().map(|driver| {
        let [label, name, version] =
            [driver.label.as_str(), &driver.device.name, &driver.device.driver_version].map(code);
        format!("- {label} is {name}, {version}\n")
    });
    lines.collect()
}
