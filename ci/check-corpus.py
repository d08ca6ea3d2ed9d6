"""Counts the verdicts of ci/check-corpus, and judges them. Arguments: its output folder and its baseline."""

import collections
import json
import sys
from pathlib import Path

LEAST_VERDICTS = 0.85
MOST_FALSE_ALARMS = 0.01
NO_VERDICT = {"not-checked", "endless", "invalid"}
# In the baseline, the lines below this one are `check`'s own mistakes.
FALSE_ALARMS = "# False alarms."


def main(output: Path, baseline: Path) -> bool:
    shaders = json.loads((output / "check.json").read_text())["shaders"]
    run = json.loads((output / "results.json").read_text())
    verdicts = collections.Counter(shader["verdict"] for shader in shaders)
    for verdict, count in verdicts.most_common():
        print(f"{verdict:16} {count:5}")

    by_route = collections.defaultdict(collections.Counter)
    for result in run["results"]:
        by_route[f"{result['target']}/{result['driver']}"][result["status"]] += 1
    for route, statuses in sorted(by_route.items()):
        print(f"{route:28} {dict(statuses.most_common())}")

    surprises = [it["name"] for it in run["results"] if it["status"] not in ("Pass", "Skip", "ExpectedFail")]
    surprises += [it["shader"] for it in shaders if it["verdict"] == "fails" and "case" not in it]
    for name in surprises:
        print(f"not explained: {name}")

    lines = baseline.read_text().partition(FALSE_ALARMS)[2].splitlines()
    false_alarms = {line.partition("@")[0] for line in lines if "@" in line and not line.startswith("#")}
    judged = sum(count for verdict, count in verdicts.items() if verdict not in NO_VERDICT)
    compared = verdicts["agrees"] + verdicts["mismatch"] + verdicts["fails"]
    print(f"A verdict on {judged} of {len(shaders)} ({judged / len(shaders):.1%}).")
    print(f"False alarms on {len(false_alarms)} of the {compared} compared ({len(false_alarms) / compared:.2%}).")
    return not surprises and judged >= LEAST_VERDICTS * len(shaders) and len(false_alarms) < MOST_FALSE_ALARMS * compared


if __name__ == "__main__":
    sys.exit(0 if main(*map(Path, sys.argv[1:])) else 1)
