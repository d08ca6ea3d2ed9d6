"""search.py SECONDS FOLDER COMMAND...: runs a fuzzer for so much CPU time, and prints how much it had.

libFuzzer counts wall time, which says little on a busy machine. Its first pass over the stored inputs is not counted.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def cpu_seconds(process: subprocess.Popen) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main(seconds: str, folder: str, *command: str) -> None:
    log, start, spent = Path(folder, "log"), None, 0.0
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as fuzzer:
        signal.signal(signal.SIGTERM, lambda *_: fuzzer.terminate())
        while spent < int(seconds) and fuzzer.poll() is None:
            if start is not None:
                spent = cpu_seconds(fuzzer) - start
            elif b"INITED" in log.read_bytes():
                start = cpu_seconds(fuzzer)
            time.sleep(0.5)
        if fuzzer.returncode is not None:
            Path(folder, "findings", "ended.txt").write_text(f"it ended early, with status {fuzzer.returncode}: see {log}\n")
        fuzzer.terminate()
    print(int(spent))


main(*sys.argv[1:])
