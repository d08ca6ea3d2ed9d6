"""check.py FOLDER [--quick] [NAME...]: see ci/check-limits."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inputs import CASES, LONG, SHADERS, Files, Probe, as_case

FOLDER, *NAMES = sys.argv[1:]
IS_QUICK = NAMES[:1] == ["--quick"]
NAMES = NAMES[IS_QUICK:]
HAS_HARNESS = Path(FOLDER, "shaderproof").exists()
TARGETS = ["spirv", "vulkan-glsl", "glsl --version 450", "wgsl", "hlsl --shader-model 62", "msl", "cpp", "ir", "reflection"]
# The address space and the CPU time that a refusal may take, and the time for what has to work.
MEMORY, SECONDS, PATIENCE = 10**9, 1, 20


@dataclass
class Run:
    label: str
    status: int
    printed: str
    seconds: float


def run(label: str, files: Files, target: str | None, is_capped: bool) -> Run:
    """Translates the first file to `target`, or else runs it as a case."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY if is_capped else 8 * MEMORY,) * 2)

    name = next(iter(files))
    command = [Path(FOLDER, "shaderproof-translate").resolve(), name, "--output", "out", "--to"]
    if target:
        command += target.split()
    else:
        command = [Path(FOLDER, "shaderproof").resolve(), "run", name, *"--target reference -j 1 --reruns 0 -o out".split()]
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files.items():
            Path(folder, name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        with subprocess.Popen(command, cwd=folder, preexec_fn=cap, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            printed = process.stdout.read().decode(errors="replace")
            _, status, usage = os.wait4(process.pid, 0)
    status, seconds = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
    return Run(f"{label} {(target or 'run').split()[0]}", status, printed, seconds)


def works(outcome: Run, may_be_unsupported: bool) -> bool:
    """A target, `reference` among them, may say that it has no room for what the translator takes."""
    is_named = any(text in outcome.printed for text in ["cannot express", "the device lacks", "past the limit"])
    return outcome.status == 0 or may_be_unsupported and outcome.status == 1 and is_named and "Crash" not in outcome.printed


def check(probe: Probe) -> Iterator[tuple[Run, bool]]:
    for amount in [probe.inside, *probe.past]:
        files, label, is_past = probe.make(amount), f"{probe.name} {amount}", amount != probe.inside
        # A refusal comes before any emitter, and the longest inputs would take minutes through all of them.
        targets = ["spirv"] if is_past or IS_QUICK or not probe.is_quick else TARGETS
        ways = [(files, None)] if probe in CASES else [(files, target) for target in targets] + [(as_case(files), None)]
        # The harness has spirv-val check a module that is within the limits, which takes it long on a large one.
        if "a.spv" in files and not is_past and probe.name != "ids" or not probe.fits_a_case:
            ways.pop()
        for files, target in filter(lambda way: way[0] and (way[1] or HAS_HARNESS), ways):
            outcome = run(label, files, target, is_past)
            if is_past:
                yield outcome, outcome.status == 1 and probe.message in outcome.printed and outcome.seconds <= SECONDS
            else:
                is_unlimited = probe in CASES or target == "spirv" and probe in SHADERS
                yield outcome, works(outcome, not is_unlimited)


def main() -> int:
    probes = [probe for probe in SHADERS + CASES if probe.is_quick] if IS_QUICK else SHADERS + CASES + LONG
    runs = failures = 0
    for probe in probes:
        for outcome, is_right in check(probe) if probe.name in NAMES or not NAMES else ():
            runs, failures = runs + 1, failures + (not is_right)
            if not is_right or not IS_QUICK:
                said = " ".join(outcome.printed.split())[:300] if not is_right or outcome.status else ""
                print(f"{'ok  ' if is_right else 'FAIL'} {outcome.label:44} {outcome.seconds:5.2f} s  status {outcome.status}  {said}", flush=True)
    print(f"{failures} of {runs} checks of the limits failed")
    return failures > 0 or runs == 0


sys.exit(main())
