//! `junit.xml`. It has a failure or an error exactly if the run's exit status is not 0.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::SIGNATURE;
use super::overview::{Kind, Overview};
use super::text::{shortened, visible};
use crate::run::{Header, Record, Verdict};

/// CI systems limit the size of the whole file, and the page has every word.
const LONGEST_TEXT: usize = 4096;
const LONGEST_MESSAGE: usize = 300;

/// The test cases wait in a temporary file, since their counts must come first.
pub(super) struct Junit {
    cases: Writer<BufWriter<File>>,
    /// How many have a `failure`, an `error` and a `skipped`.
    counts: [usize; 3],
}

#[derive(Clone, Copy)]
enum Mark {
    Failure,
    Error,
    Skipped,
}

impl Junit {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { cases: Writer::new(BufWriter::new(tempfile::tempfile_in(folder)?)), counts: [0; 3] })
    }

    pub fn add(&mut self, record: &Record, header: &Header) -> io::Result<()> {
        let Record { name, status, outcome, .. } = record;
        let mark = match (Kind::of(*status, header), outcome.verdict) {
            (Kind::Regression, Verdict::Crash | Verdict::Timeout) => Some(Mark::Error),
            (Kind::Regression | Kind::Improvement, _) => Some(Mark::Failure),
            (Kind::Expected | Kind::Skip, _) | (Kind::Flake, Verdict::Fail | Verdict::Crash | Verdict::Timeout) => {
                Some(Mark::Skipped)
            }
            (Kind::Pass | Kind::Flake, _) => None,
        };
        let explain = |mark| {
            let first = outcome.reason.lines().next().map_or_else(String::new, |line| format!(": {line}"));
            let command = record.command.iter().map(|command| format!("\n\nTo run it alone: {command}"));
            let blame = outcome.attribution().map(|blame| format!("\n\n{}", shortened(&blame, LONGEST_TEXT)));
            let explanation = if outcome.verdict.is_failure() { outcome.explanation() } else { String::new() };
            (
                mark,
                format!("{status}{first}"),
                shortened(&explanation, LONGEST_TEXT).into_owned()
                    + &String::from_iter(blame.into_iter().chain(command)),
            )
        };
        let class = format!("{}/{}", record.target, record.driver);
        self.case(name, &class, outcome.duration.as_secs_f64(), mark.map(explain))
    }

    /// `note` has the mark with its message and its text.
    fn case(&mut self, name: &str, class: &str, seconds: f64, note: Option<(Mark, String, String)>) -> io::Result<()> {
        let (name, class, time) = (visible(name), visible(class), format!("{seconds:.6}"));
        let case = self.cases.create_element("testcase");
        let case = case.with_attributes([("name", &*name), ("classname", &class), ("time", &time)]);
        let Some((mark, message, text)) = note else { return case.write_empty()?.get_mut().write_all(b"\n") };
        self.counts[mark as usize] += 1;
        let written = case.write_inner_content(|writer| {
            let element = writer.create_element(["failure", "error", "skipped"][mark as usize]);
            let element = element.with_attribute(("message", visible(&shortened(&message, LONGEST_MESSAGE))));
            element.write_text_content(BytesText::new(&visible(&text))).map(drop)
        });
        written?.get_mut().write_all(b"\n")
    }

    pub fn finish(mut self, file: &mut impl Write, overview: &Overview) -> io::Result<()> {
        if let Some(error) = overview.error() {
            self.case("the run", "shaderproof", 0.0, Some((Mark::Error, error.to_owned(), error.to_owned())))?;
        }
        let tests = (overview.rows.len() + usize::from(overview.error().is_some())).to_string();
        let ([failures, errors, skipped], time) =
            (self.counts.map(|count| count.to_string()), format!("{:.3}", overview.header.seconds.as_secs_f64()));
        let totals =
            [("name", "shaderproof"), ("tests", &tests), ("failures", &failures), ("errors", &errors), ("time", &time)];
        let mut cases = self.cases.into_inner().into_inner()?;
        cases.rewind()?;

        let mut writer = Writer::new_with_indent(file, ' ', 0);
        writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        write!(writer.get_mut(), "\n<!-- {SIGNATURE} -->")?;
        let written = writer.create_element("testsuites").with_attributes(totals).write_inner_content(|writer| {
            let suite =
                writer.create_element("testsuite").with_attributes(totals).with_attribute(("skipped", &*skipped));
            let copy = |writer: &mut Writer<&mut _>| io::copy(&mut b"\n".chain(&mut cases), writer.get_mut()).map(drop);
            suite.write_inner_content(copy).map(drop)
        });
        written?.get_mut().write_all(b"\n")
    }
}
