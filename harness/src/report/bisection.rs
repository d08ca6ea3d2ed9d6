//! What `bisect` prints.

use std::collections::BTreeMap;

use super::terminal::{indented, say};
use crate::hunt::bisect::{Build, Finding, Rules, Search, Trial};

/// How many names are printed of cases that did not change.
const NAMES_SHOWN: usize = 5;

/// Says how a build did in the `trials` that were just made.
pub fn build(build: &Build, trials: Vec<&Trial>) {
    if let Err(reason) = &build.settings {
        return say(&format!("{} does not load:\n{}", build.name, indented(reason)));
    }
    say(&format!("{}: {}", build.name, build.version.as_deref().unwrap_or_default()));
    let mut counts = BTreeMap::<_, usize>::new();
    trials.iter().for_each(|trial| *counts.entry(trial.to_string()).or_default() += 1);
    counts.iter().take(NAMES_SHOWN).for_each(|(state, count)| say(&format!("{count:7}  {state}")));
    let rest: usize = counts.values().skip(NAMES_SHOWN).sum();
    if rest > 0 {
        say(&format!("{rest:7}  otherwise"));
    }
}

/// Prints what has no answer, and then each change in the order of the builds.
pub fn findings(builds: &[Build], findings: &[(&String, &Search, Finding)], rules: Rules) {
    let (mut others, mut changes) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, BTreeMap<_, Vec<_>>>::new());
    for &(name, search, ref finding) in findings {
        let Finding::Changes(found) = finding else {
            others.entry(no_answer(builds, search, finding, rules)).or_default().push(name);
            continue;
        };
        for &pair in found {
            let [old, new] = pair.map(|build| &search.trials[&build]);
            let passes = search.passes_needed(rules.repeat);
            let mut how =
                if new.has_drifted_from(old) { "Pass, with other outputs".into() } else { format!("{old} -> {new}") };
            if passes > rules.repeat {
                how += &format!("; to count as passing, a build had to pass {passes} times");
            }
            changes.entry(pair).or_default().entry(how).or_default().push((name, new.explanation()));
        }
    }
    for (heading, names) in others {
        say(&format!("\n{heading}"));
        names.iter().take(NAMES_SHOWN).for_each(|name| say(&format!("    {name}")));
        if names.len() > NAMES_SHOWN {
            say(&format!("    and {} more", names.len() - NAMES_SHOWN));
        }
    }
    for ([before, after], groups) in changes {
        let (old, new) = (&builds[before].name, &builds[after].name);
        let untestable = Vec::from_iter(builds[before + 1..after].iter().map(|build| build.name.as_str())).join(", ");
        say(&match untestable.as_str() {
            "" => format!("\nThe change is in {new}, which follows {old}:"),
            _ => format!("\nThe change is after {old}: in {new}, or in one that cannot be tested ({untestable}):"),
        });
        for (how, members) in groups {
            say(&format!("  {how}"));
            members.iter().for_each(|(name, _)| say(&format!("    {name}")));
            if let [(_, Some(explanation)), ..] = members[..] {
                say(&format!(
                    "  {}:\n{}",
                    if members.len() > 1 { "The first says" } else { "It says" },
                    indented(explanation)
                ));
            }
        }
    }
}

fn no_answer(builds: &[Build], search: &Search, finding: &Finding, rules: Rules) -> String {
    if let Some(reason) = search.trials.values().find_map(|trial| trial.unreadable.as_ref()) {
        return format!("Cannot be read: {reason}");
    }
    let on = |build: usize| format!("on {}, {}", builds[build].name, search.trials[&build]);
    let [first, last] = match *finding {
        Finding::Unchanged(ends) => ends,
        Finding::Untestable(Some(build)) => return format!("Only one build can be tested: {}", on(build)),
        _ => {
            return format!(
                "No build can be tested: {}",
                search.trials.keys().next_back().map_or("none loads".into(), |&last| on(last))
            );
        }
    };
    let [old, new] = [first, last].map(|build| &search.trials[&build]);
    if old.state(rules.sought) != new.state(rules.sought) {
        return format!("The ends differ, but not as --find asks: {}; {}", on(first), on(last));
    }
    let state = if old.to_string() == new.to_string() { old.to_string() } else { format!("{old}, and {new}") };
    let drift = if new.has_drifted_from(old) { ", with other outputs, which --find drift follows" } else { "" };
    format!("The same on {} and {}: {state}{drift}", builds[first].name, builds[last].name)
}
