//! `report/index.html`: one page that needs no server, with a few numbers for each result.
//!
//! The page builds all that it shows from data, through `textContent`, so nothing from a case or a driver is ever
//! markup. A failure's details are in other files, which it loads as scripts because a page on a disk may read no other way.

mod details;
mod evidence;

use std::borrow::Cow;
use std::io::{self, Write};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

pub(super) use self::details::Details;
use super::SIGNATURE;
use super::overview::{Kind, Overview, Row};
use super::text::visible;
use crate::hunt::compare::Change;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 5] = [
    include_str!("dom.js"),
    include_str!("pictures.js"),
    include_str!("details.js"),
    include_str!("page.js"),
    include_str!("scorecard.js"),
];

/// JSON that can stand inside a `script` element.
fn embedded(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}

/// The numbers of a result, in the order that `page.js` reads them. One that may be absent counts from 1.
fn numbers(row: &Row) -> [u64; 11] {
    [
        row.case.into(),
        row.column.into(),
        row.status.into(),
        row.kind as u64,
        row.cause.into(),
        row.change.map_or(0, |change| change as u64 + 1),
        row.note.into(),
        row.milliseconds,
        row.is_reused.into(),
        row.details.map_or(0, |file| u64::from(file) + 1),
        row.blame.map_or(0, |(blame, _)| blame as u64 + 1),
    ]
}

/// The kind of result whose colour a change has.
fn colour(change: Change) -> Kind {
    match change {
        _ if Change::REGRESSIONS.contains(&change) => Kind::Regression,
        Change::Different | Change::Drifted => Kind::Expected,
        Change::Flaky => Kind::Flake,
        Change::Fixed | Change::Unskipped => Kind::Pass,
        Change::New => Kind::Improvement,
        _ => Kind::Skip,
    }
}

pub(super) fn page(file: &mut impl Write, overview: &Overview) -> io::Result<()> {
    let Overview { header, comparison, .. } = *overview;
    let drivers = header.drivers.iter().map(|driver| {
        let device = &driver.device;
        json!({
            "label": driver.label, "name": visible(&device.name), "version": visible(&device.driver_version),
            "api": visible(&device.api), "kind": device.kind, "tools": driver.tools,
        })
    });
    let changes = Change::value_variants().iter().map(|&change| (change.title(), colour(change) as u8));
    let circumstances = comparison.iter().flat_map(|it| it.circumstances()).map(|line| visible(&line).into_owned());
    let blames = overview.totals.blamed.keys().map(|&blame| (blame as u8 + 1, blame.to_string()));
    let differences = comparison.iter().flat_map(|comparison| &comparison.differences);
    let (headline, colour) = overview.headline();
    let run = json!({
        "headline": headline, "colour": colour as u8, "error": overview.error().map(visible),
        "release": header.shaderproof, "started": header.started, "seconds": header.seconds.as_secs_f64(),
        "shard": (header.shard().count > 1).then(|| header.shard()), "since": comparison.map(|it| it.old.header.started),
        "drivers": Vec::from_iter(drivers), "circumstances": Vec::from_iter(circumstances), "blames": Vec::from_iter(blames),
        "kinds": Kind::ALL.map(|kind| kind.1), "changes": Vec::from_iter(changes),
        "scorecard": overview.scorecard.json(),
    });
    let data = Data {
        run,
        cases: overview.cases.items.iter().map(|case| visible(case)).collect(),
        columns: &overview.columns.items,
        statuses: &overview.statuses.items,
        causes: &overview.causes.items,
        notes: &overview.notes.items,
        gone: differences.filter(|it| it.shift.change == Change::Gone).map(|it| visible(&it.name)).collect(),
        results: overview.rows.iter().flat_map(numbers).collect(),
    };
    // The data goes in last, and so is never searched for a place to fill.
    let page = PAGE.replace("{signature}", SIGNATURE).replace("{style}", STYLE).replace("{script}", &SCRIPTS.concat());
    let (before, after) = page.split_once("{data}").unwrap_or_default();
    write!(file, "{before}{}{after}", embedded(&data)?)
}

#[derive(Serialize)]
struct Data<'a> {
    run: serde_json::Value,
    cases: Vec<Cow<'a, str>>,
    columns: &'a [(String, String)],
    statuses: &'a [String],
    causes: &'a [String],
    notes: &'a [String],
    gone: Vec<Cow<'a, str>>,
    results: Vec<u64>,
}
