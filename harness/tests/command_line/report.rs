//! `junit.xml`, `summary.md` and the files of the HTML report. `ci/check-report` opens the page in a browser.

use std::fs;

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::fixture::{Scratch, failing, passing, skipped};

/// A name, attributes and text.
type Element = (String, Vec<(String, String)>, String);

fn elements(xml: &str) -> Vec<Element> {
    assert!(!xml.contains(|character: char| character.is_control() && !"\n\t".contains(character)));
    let (mut reader, mut elements) = (Reader::from_str(xml), Vec::new());
    let text = |bytes: &[u8]| quick_xml::escape::unescape(str::from_utf8(bytes).unwrap()).unwrap().into_owned();
    loop {
        let (element, has_text) = match reader.read_event().unwrap() {
            Event::Eof => return elements,
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            _ => continue,
        };
        let name = text(element.name().as_ref().as_ref());
        let attributes = element.attributes().map(Result::unwrap);
        let attributes =
            attributes.map(|it| (text(it.key.as_ref().as_ref()), text(it.value.as_ref().as_ref()))).collect();
        let rest = &xml[reader.buffer_position() as usize..];
        let own = if has_text { text(rest.split('<').next().unwrap().as_bytes()) } else { String::new() };
        elements.push((name, attributes, own));
    }
}

/// Each test case's name, followed by its mark if it has one.
fn outline(scratch: &Scratch) -> String {
    let word = |(name, attributes, _): Element| match name.as_str() {
        "testcase" => format!("\n{}", attributes[0].1.split('@').next().unwrap()),
        "testsuite" => {
            attributes.iter().filter(|it| it.0 != "time").map(|(key, value)| format!("{key}={value} ")).collect()
        }
        "testsuites" => String::new(),
        _ => format!(" {name}"),
    };
    elements(&scratch.read("results/junit.xml")).into_iter().map(word).collect()
}

#[test]
fn junit_and_the_summary_follow_the_statuses() {
    let (pass, fail, skip) = (passing(), failing(), skipped());
    let scratch = Scratch::with(&[
        ("a.amber", &pass),
        ("b.amber", &fail),
        ("c.amber", &fail),
        ("d.amber", &pass),
        ("e.amber", &skip),
        ("f.amber", &fail.replace("EQ 8", "EQ 9")),
        ("known.txt", "c.amber@native/lavapipe,Fail\nd.amber@native/lavapipe,Fail\n"),
    ]);
    scratch.run(1, "--baseline known.txt");
    let cases = "a.amber\nb.amber failure\nc.amber skipped\nd.amber failure\ne.amber skipped\nf.amber failure";
    assert_eq!(outline(&scratch), format!("name=shaderproof tests=6 failures=3 errors=0 skipped=2 \n{cases}"));
    assert!(scratch.read("results/junit.xml").contains("To run it alone: shaderproof run ./b.amber --target native"));
    assert!(scratch.read("results/junit.xml").contains("\n\nBlame: the case. native/lavapipe and reference/cpu"));
    let summary = scratch.read("results/summary.md");
    for part in [
        "In all, the case: **2**.\n\n- **2** the case: `native/lavapipe and reference/cpu",
        "## Shaderproof: 2 of 6 failed\n",
        "| `native` | `lavapipe` | **2** | 1 | 1 | 1 | 1 |\n",
        "- **2** `Fail in compare: wrong values in a buffer`\n  - `b.amber@native/lavapipe`\n  - `f.amber@native/lavapipe`\n",
        "change there\n  - `d.amber@native/lavapipe`\n",
    ] {
        assert!(summary.contains(part), "{part:?} is not in:\n{summary}");
    }
    assert!(scratch.read("results/report/details/0.js").contains(r#""differing":1,"elements":[[0,"7","8"]]"#));
}

#[test]
fn a_run_that_proves_nothing_is_never_green() {
    let scratch = Scratch::with(&[("a.amber", &skipped())]);
    scratch.run(1, "");
    assert!(outline(&scratch).ends_with("errors=1 skipped=1 \na.amber skipped\nthe run error"));
    assert!(scratch.read("results/summary.md").contains("The run is incomplete\n\n`nothing was judged`"));
}

#[test]
fn changes_since_an_earlier_run_are_listed() {
    let (pass, fail) = (passing(), failing());
    let names = ["same", "broken", "fixed", "different", "gone"].map(|name| format!("{name}.amber"));
    let scratch =
        Scratch::with(&names.iter().map(String::as_str).zip([&*fail, &pass, &fail, &fail, &pass]).collect::<Vec<_>>());
    scratch.run(1, "--output old");
    scratch.write("broken.amber", &fail);
    scratch.write("fixed.amber", &pass);
    scratch.write("different.amber", fail.replace("7u;", "7u"));
    fs::rename(scratch.path("gone.amber"), scratch.path("new.amber")).unwrap();
    scratch.run(1, "");
    // CI systems leave hidden files out of an artifact.
    fs::remove_file(scratch.path("results/.shaderproof-files")).unwrap();
    scratch.expect(0, "report results --since old").says("results/report/index.html");
    let summary = scratch.read("results/summary.md");
    let lines = summary.split("### Since the earlier run\n\n").nth(1).unwrap().lines().take_while(|it| !it.is_empty());
    let starts = Vec::from_iter(lines.map(|line| line.split([':', '@']).next().unwrap()));
    let listed = [
        ("Began to fail", "broken"),
        ("Fails in another way", "different"),
        ("Passes, and failed before", "fixed"),
        ("Is new", "new"),
        ("Is gone", "gone"),
    ];
    assert_eq!(
        starts,
        listed.map(|(change, name)| [format!("- **1** {change}"), format!("  - `{name}.amber")]).concat()
    );
    assert!(
        summary.contains("`Pass -> Fail in compare: wrong values in a buffer`. What else differs: only the case.\n")
    );

    scratch.write("old/summary.md", "mine");
    fs::remove_file(scratch.path("old/.shaderproof-files")).unwrap();
    scratch.expect(1, "report old").says("summary.md was not written by a run");
    assert_eq!(scratch.read("old/summary.md"), "mine");
    scratch.expect(1, "report results --since nowhere").says("nowhere is not the output folder of a run");
}

#[test]
fn markup_and_controls_stay_text() {
    let name = "<b>`x`|\"q\"'&amp;,[l](u)\u{1b}\u{202e}.amber";
    let source = failing().replace("void main", "#error </script><!-- ]]> &lt; \u{7}\u{ffff}\nvoid main");
    let scratch = Scratch::with(&[(name, &source)]);
    scratch.run(1, "");
    let shown = "<b>`x`|\"q\"'&amp;%2C[l](u)%1B\\u{202e}.amber@native/lavapipe";
    let all = elements(&scratch.read("results/junit.xml"));
    assert_eq!(
        Vec::from_iter(all.iter().map(|element| &*element.0)),
        ["testsuites", "testsuite", "testcase", "failure"]
    );
    assert_eq!(all[2].1[0].1, shown);
    assert!(all[3].2.contains("\\u{1b}") || all[3].2.contains("\u{fffd}") || all[3].2.contains("%1B"), "{}", all[3].2);
    assert!(scratch.read("results/summary.md").contains(&format!("  - `` {shown} ``\n")));
    let (page, details) = (scratch.read("results/report/index.html"), scratch.read("results/report/details/0.js"));
    assert_eq!(
        (page.matches("</script").count(), page.matches("<b>").count(), details.matches('<').count()),
        (2, 0, 0)
    );
    assert!(details.contains(r"#error \u003c/script>\u003c!-- ]]> &lt; \\u{7}\\u{ffff}"), "{details}");
}
