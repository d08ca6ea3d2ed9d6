"""Sets what `compare` found between two lavapipes beside what Amber saw, and fails on a case that has no account."""
import collections
import csv
import json
import sys
from pathlib import Path

peers, output = map(Path, sys.argv[1:])
amber = collections.defaultdict(dict)
for row in csv.DictReader(peers.open()):
    amber[row["case"]][row["driver"]] = row["status"]
changes = {row["name"].split("@")[0]: row["change"] for row in csv.DictReader((output / "changes.csv").open())}
old, new = ({it["case"]: it for it in json.loads((output / run / "results.json").read_text())["results"]} for run in ["old", "new"])


def account(theirs, change, before, now):
    lacks = [it.get("skip", {}).get("kind") == "device-lacks" for it in (before, now)]
    if change == "fixed" and before["verdict"] == "Crash" and theirs[0] in ("Crash", "Timeout"):
        return "the old driver crashes"
    if change == "unskipped" and lacks[0]:
        return f"the old driver lacks {before['skip']['feature']}"
    if change == "drifted" and theirs == ("Pass", "Pass"):
        return "other outputs, which the probes accept"
    if change == "none" and all(lacks) and "images of format" in now["reason"]:
        return "both drivers lack the format"
    if change == "none" and theirs == ("Timeout", "Pass") and before["verdict"] == "Pass" and before["checks"] > 0:
        return "it passes its probes on both"


counts, strays = collections.Counter(), []
for case in new:
    theirs, change = (amber[case]["lavapipe-22.3"], amber[case]["lavapipe-26.2"]), changes.get(case, "none")
    if theirs[0] != theirs[1] or change != "none":
        reason = account(theirs, change, old[case], new[case])
        counts[change, reason or "UNEXPLAINED", " -> ".join(theirs)] += 1
        strays += [] if reason else [case]
print(f"\n{'Cases':>5}  {'Amber':17}{'compare':11}Because")
for (change, reason, theirs), count in sorted(counts.items()):
    print(f"{count:5}  {theirs:17}{change:11}{reason}")
sys.exit(f"error: no account of {', '.join(strays)}" if strays else 0)
