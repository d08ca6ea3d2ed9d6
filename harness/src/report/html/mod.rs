//! `report/index.html`: one page that needs no server, with a few numbers for each result.
//!
//! The page builds all that it shows from data, through `textContent`, so nothing from a case or a driver is ever
//! markup. A failure's details are in other files, which it loads as scripts because a page on a disk may read no other way.

mod details;
mod evidence;

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

pub(super) use self::details::Details;
use super::SIGNATURE;
use super::overview::{Change, Kind, Overview, Row, former_version};
use super::text::visible;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 4] =
    [include_str!("dom.js"), include_str!("pictures.js"), include_str!("details.js"), include_str!("page.js")];

/// JSON that can stand inside a `script` element.
fn embedded(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}

/// The numbers of a result, in the order that `page.js` reads them. One that may be absent counts from 1.
fn numbers(row: &Row) -> [u64; 10] {
    [
        row.case.into(),
        row.column.into(),
        row.status.into(),
        row.kind as u64,
        row.cause.into(),
        row.change.map_or(0, |change| change as u64 + 1),
        row.former_cause.into(),
        row.milliseconds,
        row.is_reused.into(),
        row.details.map_or(0, |file| u64::from(file) + 1),
    ]
}

pub(super) fn page(file: &mut impl Write, overview: &Overview) -> io::Result<()> {
    let Overview { header, since, .. } = *overview;
    let drivers = header.drivers.iter().map(|driver| {
        let (device, former) = (&driver.device, since.and_then(|since| former_version(driver, header, since)));
        json!({
            "label": driver.label, "name": visible(&device.name), "version": visible(&device.driver_version),
            "api": visible(&device.api), "kind": device.kind, "tools": driver.tools, "former": former.map(visible),
        })
    });
    let (headline, colour) = overview.headline();
    let run = json!({
        "headline": headline, "colour": colour as u8, "error": overview.error().map(visible),
        "release": header.shaderproof, "started": header.started, "seconds": header.seconds.as_secs_f64(),
        "shard": (header.shard().count > 1).then(|| header.shard()), "since": since.map(|since| since.started),
        "drivers": Vec::from_iter(drivers),
        "kinds": Kind::ALL.map(|kind| kind.1), "changes": Change::ALL.map(|change| change.1),
    });
    let data = Data {
        run,
        cases: overview.cases.items.iter().map(|case| visible(case)).collect(),
        columns: &overview.columns.items,
        statuses: &overview.statuses.items,
        causes: &overview.causes.items,
        gone: overview.gone.iter().map(|name| visible(name)).collect(),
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
    gone: Vec<Cow<'a, str>>,
    results: Vec<u64>,
}
