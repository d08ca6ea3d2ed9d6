//! What failures have in common: a message without the places, names and numbers that are one case's own.

use super::text::{shortened, visible};
use crate::outcome::Step;
use crate::run::{Outcome, Verdict};

const LONGEST: usize = 160;

/// The same text for results that went wrong in the same way. It is empty for a pass.
pub fn cause(outcome: &Outcome) -> String {
    let reason = outcome.reason.as_str();
    let rule = reason.find("VUID-").and_then(|start| reason[start..].split([' ', ']', ')', '\n']).next());
    // A line that ends with a colon only introduces what a compiler said.
    let said = || reason.lines().filter(|line| !line.trim_end().ends_with(':') && !line.trim().is_empty());
    let line = said().find(|line| line.to_ascii_lowercase().contains("error")).or_else(|| said().next());
    let first = reason.lines().next().unwrap_or("");
    let gist = match (outcome.verdict, outcome.step, rule) {
        (Verdict::Pass, ..) => return String::new(),
        (Verdict::Skip, ..) => return visible(&shortened(first, LONGEST)).into_owned(),
        // The number of a signal or of an exit status is the cause.
        (Verdict::Crash | Verdict::Timeout, ..) => first.to_owned(),
        (_, _, Some(rule)) => format!("validation error {rule}"),
        (_, Some(Step::Compare), _) if first.contains("` at pixel (") => "wrong pixels".to_owned(),
        (_, Some(Step::Compare), _) if first.contains("` at byte ") || first.contains("` at element ") => {
            "wrong values in a buffer".to_owned()
        }
        _ => general(&shortened(line.unwrap_or(first), 4 * LONGEST)),
    };
    let step = outcome.step.map_or_else(String::new, |step| format!(" in {step}"));
    format!("{}{step}: {}", outcome.verdict, visible(&shortened(&gist, LONGEST)))
}

/// A line without its places, and with `…` for each quotation and shader's name, and `N` for each number.
fn general(line: &str) -> String {
    let (mut words, mut closing, mut previous) = (Vec::new(), None, "");
    for word in line.split_whitespace() {
        let opening = word.chars().next().filter(|first| closing.is_none() && "`'\"".contains(*first));
        let is_place = word.contains('/') || word.split(':').nth(1).is_some_and(|it| it.parse::<u32>().is_ok());
        if let Some(quote) = closing.or(opening) {
            words.extend(opening.map(|_| "…"));
            closing = Some(quote).filter(|_| !word[usize::from(opening.is_some())..].contains(quote));
        } else if previous == "shader" && word.ends_with(':') && !is_place {
            words.push("…:");
        } else if word.trim_start_matches(['(', '[', '-', '%']).starts_with(|first: char| first.is_ascii_digit()) {
            words.extend((!is_place && words.last() != Some(&"N")).then_some("N"));
        } else if !is_place {
            words.push(word);
        }
        previous = word;
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(verdict: &str, step: &str, reason: &str) -> String {
        let outcome =
            serde_json::json!({ "verdict": verdict, "step": step, "reason": reason, "seconds": 0, "checks": 0 });
        cause(&serde_json::from_value(outcome).unwrap())
    }

    #[test]
    fn what_is_a_cases_own_is_left_out() {
        let refusal =
            "glslang refuses the translation of shader fs: a/b.glsl:12: error: 'x y' : undeclared, in 2 (3) ways";
        let general =
            "Fail in outside compile: glslang refuses the translation of shader …: error: … : undeclared, in N ways";
        assert_eq!(of("Fail", "outside-compile", refusal), general);
        assert_eq!(
            of("Fail", "translate", "no error is expected:\na.comp:1: note\nerror: `é` is odd"),
            "Fail in translate: error: … is odd"
        );
        assert_eq!(of("Fail", "compare", "a.amber:9: `fb` at pixel (1, 2) is red 3"), "Fail in compare: wrong pixels");
    }

    #[test]
    fn numbers_that_are_the_cause_stay() {
        assert_eq!(of("Crash", "execute", "the worker got signal 11"), "Crash in execute: the worker got signal 11");
        let layer = "validation error: [ VUID-vkCmdDraw-None-02699 ] Object 0x12";
        assert_eq!(of("Fail", "execute", layer), "Fail in execute: validation error VUID-vkCmdDraw-None-02699");
    }
}
