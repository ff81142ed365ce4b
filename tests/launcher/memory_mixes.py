"""Runs random mixes of every kind of allocation, each under a random limit and collector: see MemoryMix.java."""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support import TENURE, compile_java

COLLECTORS = [
    "",
    "-XX:+UseSerialGC",
    "-XX:+UseParallelGC",
    "-XX:+UseG1GC",
    "-XX:+UseConcMarkSweepGC",
    "-XX:+UseParNewGC",
    "-XX:+UseRefCountGC",
]
EXTRAS = ["", "", "", "-Xint", "-Xbatch", "-Xmn16m", "-Xmx1g", "-XX:ParallelGCThreads=4", "-XX:MaxMetaspaceSize=24m"]
STEPS = 24
SECONDS = 120


@dataclass
class Outcome:
    status: int
    peak_mb: float
    output: str
    errors: str

    def fault(self) -> str | None:
        """An OutOfMemoryError may end the program, since its handler may get one too. Nothing else may."""
        if self.status == 0 and self.output.startswith("done "):
            return None
        if self.status == 1 and re.search("OutOfMemoryError|Out of memory|when the memory ran out", self.errors):
            return None
        return f"status {self.status}\n{self.output}{self.errors[:3000]}"


def run_mix(classes: Path, words: str, *wrapper: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        peak = Path(folder, "peak")
        # A child of this process would inherit its peak.
        timed = ["time", "-q", "-f", "%M", "-o", str(peak), "timeout", "-s", "KILL", str(SECONDS)]
        command = [*timed, *wrapper, str(TENURE.resolve()), "-cp", str(classes), *words.split()]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=folder)
        return Outcome(result.returncode, int(peak.read_text()) / 1024, result.stdout, result.stderr)


def try_seed(classes: Path, seed: int) -> str | None:
    """What has gone wrong, if anything."""
    dice = random.Random(seed)
    limit_mb = dice.choice([40, 48, 64, 80, 96, 128, 192])
    options = f"-XX:MemoryLimit={limit_mb}m {COLLECTORS[seed % len(COLLECTORS)]} {dice.choice(EXTRAS)}"
    words = f"{options} MemoryMix {seed} {limit_mb * 1024} {STEPS}"
    outcome = run_mix(classes, words)
    fault = f"a peak of {outcome.peak_mb:.1f} MB" if outcome.peak_mb > limit_mb else outcome.fault()
    return fault and f"{words}: {fault}"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, nargs="?", default=1, help="the first seed; default: 1")
    parser.add_argument("last", type=int, nargs="?", default=100, help="the last seed; default: 100")
    options = parser.parse_args()
    seeds, failed = range(options.first, options.last + 1), 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        os.environ.setdefault("TENURE_CACHE", f"{folder}/cache")
        classes = compile_java(Path(folder), Path(__file__).parent / "programs/MemoryMix.java")
        for fault in filter(None, pool.map(lambda seed: try_seed(classes, seed), seeds)):
            failed += 1
            print("FAIL", fault, flush=True)
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return not failed


if __name__ == "__main__":
    sys.exit(not main())
