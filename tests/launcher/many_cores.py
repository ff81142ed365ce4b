"""Counts the pauses, locks and atomic instructions that 64 threads cost the VM, as if it had 64 processors.

As a script it prints the table of docs/memory.md, for the `tenure` command that it is given.
"""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, TENURE, compile_java, lines

NATIVE = BUILD / "tests/native"
LOCKING = "any_lock_acquire"
GB_OF = {"small": 1 << 20, "large": 1 << 12}  # How many of each phase's objects make a GB.


@dataclass
class Counts:
    pauses: int
    by_function: Counter[str]

    @property
    def locks(self) -> int:
        return self.by_function[LOCKING]

    @property
    def atomics(self) -> int:
        """Those outside locks."""
        return self.by_function.total() - self.locks


def atomic_instructions(tenure: Path) -> dict[int, str]:
    """The function of each, by its offset in the library."""
    found, function = {}, ""
    for line in lines("objdump", "-d", "--no-show-raw-insn", tenure.parents[1] / "lib/tenure/libjvm.so"):
        if line.endswith(">:"):
            function = line.split("<")[1][:-2]
        elif match := re.match(r" *(\w+):\tlock (?!or[lq] +\$0x0,)", line):  # That one is a fence.
            found[int(match[1], 16)] = function
    return found


def measure(
    classes: Path, sites: dict[int, str], phases: list[str], *options: str, tenure: Path = TENURE
) -> list[Counts]:
    one_processor = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if sites else []
    environment = ["env", f"LD_PRELOAD={NATIVE}/libatomic_counts.so", *one_processor]
    vm = [str(tenure), "-XX:ActiveProcessorCount=64", "-Xmx4g", f"-Djava.library.path={NATIVE}", *options]
    results = []
    for line in lines(*environment, *vm, "-cp", classes, "ManyCores", ",".join(map(str, sites)), *phases):
        pauses, hits = line.split(" ", 1)
        results.append(Counts(int(pauses), Counter()))
        for function, count in zip(sites.values(), json.loads(hits), strict=True):
            results[-1].by_function += Counter({function: count})
    return results


def print_table(tenure: Path) -> None:
    """Each phase runs twice, and the second time counts."""
    phases = [f"{name}={8 * count}" for name, count in GB_OF.items()]
    phases += [f"{name}=64000" for name in ("throw", "intern", "forName", "malloc", "jni")]
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(__file__).parent / f"programs/{name}.java" for name in ("ManyCores", "WideHeap")]
        twice = [phase for phase in phases for _ in range(2)]
        results = measure(compile_java(Path(folder), *sources), atomic_instructions(tenure), twice, tenure=tenure)
    for phase, counts in zip(phases, results[1::2], strict=True):
        name = phase.split("=")[0]
        unit, units = ("GB", 8) if name in GB_OF else ("1,000", 64)
        figures = f"{counts.pauses / units:.1f} pauses, {counts.locks / units:.0f} locks, {counts.atomics / units:.0f}"
        print(f"{name}, per {unit}: {figures} other atomic instructions; most in {counts.by_function.most_common(4)}")


if __name__ == "__main__":
    print_table(Path(sys.argv[1]).resolve())
