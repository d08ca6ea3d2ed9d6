//! `summary.md`, for the page of a CI job. It stays short however many results there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::SIGNATURE;
use super::overview::{Change, Kind, Overview, Row, former_version};
use super::text::{shortened, visible};
use crate::run::Header;

const CAUSES_SHOWN: usize = 10;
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
fn cell(text: &str) -> String {
    code(&text.replace('|', "%7C"))
}

fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", Vec::from_iter(cells).join(" | "))
}

/// An item of a list, with the first few of its `count` results under it.
fn group(title: &str, count: usize, names: impl Iterator<Item = String>) -> String {
    let names: String = names.take(NAMES_SHOWN).map(|name| format!("  - {}\n", code(&name))).collect();
    let rest = count.saturating_sub(NAMES_SHOWN);
    format!("- **{count}** {title}\n{names}{}", if rest > 0 { format!("  - and {rest} more\n") } else { String::new() })
}

fn section(heading: &str, body: &str) -> String {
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
    text += &section("Failures by cause", &causes(overview, Kind::Regression));
    let improved = || overview.rows.iter().filter(|row| row.kind == Kind::Improvement).map(|row| overview.name(row));
    let advice = Some(improved().count()).filter(|&count| count > 0);
    let advice = advice.map(|count| group("to take out of the baseline, or to change there", count, improved()));
    text += &section("Better than expected", &advice.unwrap_or_default());
    text += &section("Flakes", &causes(overview, Kind::Flake));
    text.extend(overview.since.map(|_| section("Since the earlier run", &changes(overview))));
    text + &section("Drivers", &drivers(header, overview.since))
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

fn causes(overview: &Overview, kind: Kind) -> String {
    let mut groups = BTreeMap::<u32, Vec<&Row>>::new();
    overview.rows.iter().filter(|row| row.kind == kind).for_each(|row| groups.entry(row.cause).or_default().push(row));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, rows)| Reverse(rows.len()));
    let shown = groups.iter().take(CAUSES_SHOWN).map(|(cause, rows)| {
        let cause = Some(overview.causes.items[*cause as usize].as_str()).filter(|cause| !cause.is_empty());
        group(&code(cause.unwrap_or("Pass")), rows.len(), rows.iter().map(|row| overview.name(row)))
    });
    let rest: usize = groups.iter().skip(CAUSES_SHOWN).map(|(_, rows)| rows.len()).sum();
    shown.chain((rest > 0).then(|| format!("- **{rest}** of {} other causes\n", groups.len() - CAUSES_SHOWN))).collect()
}

fn changes(overview: &Overview) -> String {
    let mut text = String::new();
    for (change, title) in Change::ALL {
        let rows = overview.rows.iter().filter(|row| row.change == Some(change));
        let count = Some(rows.clone().count()).filter(|&count| count > 0);
        text.extend(count.map(|count| group(title, count, rows.map(|row| overview.name(row)))));
    }
    let gone = &overview.gone;
    text.extend((!gone.is_empty()).then(|| group("Is gone", gone.len(), gone.iter().cloned())));
    if text.is_empty() { "No result has changed.\n".to_owned() } else { text }
}

fn drivers(header: &Header, since: Option<&Header>) -> String {
    let lines = header.drivers.iter().map(|driver| {
        let version = &driver.device.driver_version;
        let former = since.and_then(|since| former_version(driver, header, since));
        let former = former.map_or_else(String::new, |former| format!(", and was {}", code(former)));
        format!("- {} is {}, {}{former}\n", code(driver.label.as_str()), code(&driver.device.name), code(version))
    });
    lines.collect()
}
