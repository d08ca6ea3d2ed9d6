//! The search for one case: from the trials so far, to the build to try next or to what has been found.
//!
//! Each stretch between two builds that differ is halved, so a case that began to crash in one build and to give a wrong
//! result in a later one has both found.

use std::collections::BTreeMap;

use super::trial::{Side, Sought, State, Trial};

/// The chance that is accepted of taking a build with a flaky failure for one without.
const RISK: f64 = 0.01;

/// What is the same for every case.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Without one, any change of verdict or cause is.
    pub sought: Option<Sought>,
    /// The attempts at a case on each build.
    pub repeat: usize,
}

/// Builds are known by their places in the list.
#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// No two builds can be told apart, as at most this one could be tested.
    Untestable(Option<usize>),
    /// The first and the last testable build do not show the change.
    Unchanged([usize; 2]),
    /// The last build before each change, and the first after it. Any between them are untestable.
    Changes(Vec<[usize; 2]>),
}

#[derive(Default)]
pub struct Search {
    pub trials: BTreeMap<usize, Trial>,
}

impl Search {
    /// Fails with the build that needs another attempt. `usable` is false for each build that is known not to load.
    pub fn conclude(&self, usable: &[bool], rules: Rules) -> Result<Finding, usize> {
        if self.trials.values().any(|trial| trial.unreadable.is_some()) {
            return Ok(Finding::Untestable(None));
        }
        let passes = self.passes_needed(rules.repeat);
        let settled =
            |build: usize| self.trials.get(&build).filter(|trial| trial.is_settled(rules.repeat, passes)).ok_or(build);
        let tells = |state: &State<'_>| rules.sought.is_none_or(|sought| sought.side(*state, |_| true).is_some());
        let end = |builds: &mut dyn Iterator<Item = usize>| {
            for build in builds.filter(|&build| usable[build]) {
                if let Some(state) = settled(build)?.state(rules.sought).filter(tells) {
                    return Ok(Some((build, state)));
                }
            }
            Ok::<_, usize>(None)
        };
        let Some((first, old)) = end(&mut (0..usable.len()))? else { return Ok(Finding::Untestable(None)) };
        let Some((last, new)) = end(&mut (first + 1..usable.len()).rev())? else {
            return Ok(Finding::Untestable(Some(first)));
        };
        let side = |sought: Sought, state| sought.side(state, |outputs| old == State::Pass(Some(outputs)));
        let is_sought = |sought| [side(sought, old), side(sought, new)] == [Some(Side::Old), Some(Side::New)];
        if old == new || !rules.sought.is_none_or(is_sought) {
            return Ok(Finding::Unchanged([first, last]));
        }

        // A build that skips the case or does not work at all is stepped round, unless an end is like that.
        let is_aside = |state: &State<'_>| matches!(state, State::Skip | State::Broken) && ![old, new].contains(state);
        let counts = |state: &State<'_>| tells(state) && !is_aside(state);
        let mut known = Vec::new();
        for (&build, trial) in self.trials.range(first..=last) {
            if !trial.is_settled(rules.repeat, rules.repeat) {
                return Err(build);
            }
            known.extend(trial.state(rules.sought).filter(counts).map(|state| (build, state)));
        }
        let changes = known.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| [pair[0].0, pair[1].0]);
        let changes = Vec::from_iter(changes);
        for &[before, after] in &changes {
            let untried = (before + 1..after).filter(|build| usable[*build] && !self.trials.contains_key(build));
            let untried = Vec::from_iter(untried);
            if let Some(&middle) = untried.get(untried.len() / 2) {
                return Err(middle);
            }
            settled(before).and(settled(after))?;
        }
        Ok(Finding::Changes(changes))
    }

    /// How often a build must pass to count as passing. It rises once any build has both passed and failed.
    pub fn passes_needed(&self, repeat: usize) -> usize {
        let flaky = self.trials.values().filter(|trial| trial.passes > 0 && trial.failures > 0);
        let (passes, failures) = flaky.fold((0, 0), |sums, trial| (sums.0 + trial.passes, sums.1 + trial.failures));
        if failures == 0 {
            return repeat;
        }
        // The true rate may be well below the one seen. By Laplace's rule, each pass makes the next one more likely.
        let (mut needed, mut chance) = (0, 1.0);
        while chance > RISK {
            chance *= (passes + needed + 1) as f64 / (passes + needed + failures + 2) as f64;
            needed += 1;
        }
        repeat.max(needed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches builds that pass (`.`), give other outputs (`d`), fail (`F`), crash (`C`), skip (`s`), do not load (`x`)
    /// or fail when `is_unlucky` (`?`). Gives the finding and how many builds were tried.
    fn search(builds: &str, sought: Option<Sought>, mut is_unlucky: impl FnMut() -> bool) -> (Finding, usize) {
        let (mut search, mut usable) = (Search::default(), vec![true; builds.len()]);
        loop {
            let build = match search.conclude(&usable, Rules { sought, repeat: 5 }) {
                Ok(finding) => return (finding, search.trials.len()),
                Err(build) => build,
            };
            let (verdict, output) = match builds.as_bytes()[build] {
                b'x' => {
                    usable[build] = false;
                    continue;
                }
                b'F' => ("Fail", "0"),
                b'?' if is_unlucky() => ("Fail", "0"),
                b'C' => ("Crash", "0"),
                b's' => ("Skip", "0"),
                b'd' => ("Pass", "1"),
                _ => ("Pass", "0"),
            };
            let outcome =
                serde_json::json!({ "verdict": verdict, "seconds": 0, "checks": 1, "outputs": { "a": output } });
            search.trials.entry(build).or_default().add(&serde_json::from_value(outcome).unwrap(), None);
        }
    }

    #[test]
    fn any_place_is_found_in_few_steps() {
        for place in 1..100 {
            let (finding, tried) = search(&(".".repeat(place) + &"F".repeat(100 - place)), None, || false);
            assert_eq!(finding, Finding::Changes(vec![[place - 1, place]]));
            assert!(tried <= 9, "{tried}");
        }
    }

    #[test]
    fn ends_are_checked_and_untestable_builds_stepped_round() {
        use Finding::{Changes, Unchanged, Untestable};
        for (builds, sought, wanted) in [
            ("..F..", None, Unchanged([0, 4])),
            ("FFFF.", None, Changes(vec![[3, 4]])),
            ("FFFF.", Some(Sought::Failure), Unchanged([0, 4])),
            ("FF...", Some(Sought::Fix), Changes(vec![[1, 2]])),
            ("x..xs.FFx", None, Changes(vec![[5, 6]])),
            ("...xsxFF", None, Changes(vec![[2, 6]])),
            ("..CCCFFF", None, Changes(vec![[1, 2], [4, 5]])),
            ("ss....FF", None, Changes(vec![[1, 2], [5, 6]])),
            ("ss....FF", Some(Sought::Failure), Changes(vec![[5, 6]])),
            ("...ss", Some(Sought::Skip), Changes(vec![[2, 3]])),
            ("..ddd", None, Unchanged([0, 4])),
            ("..Fdd", Some(Sought::Drift), Changes(vec![[1, 3]])),
            ("xsFx", Some(Sought::Failure), Untestable(Some(2))),
            ("xx", None, Untestable(None)),
        ] {
            assert_eq!(search(builds, sought, || false).0, wanted, "{builds}");
        }
    }

    #[test]
    fn a_flaky_failure_that_is_seen_is_seldom_misplaced() {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(1), [0; 2]);
        for _ in 0..500 {
            if let (Finding::Changes(changes), _) = search("......??????????", None, || random.f32() < 0.3) {
                counts[usize::from(changes != [[5, 6]])] += 1;
            }
        }
        // Five attempts at each build would misplace a third.
        assert!(counts[0] > 380 && counts[1] < 15, "{counts:?}");
    }
}
