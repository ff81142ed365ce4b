"""The reference-counting collector's own paths. The heap verifier checks every count against a trace in each pause."""

import re
from pathlib import Path

import pytest

from support import ROOT, TENURE, compile_java, lines


def log(classes: Path, scenario: str, *flags: str) -> str:
    options = ["-XX:+UseRefCountGC", "-XX:+VerifyHeap", "-Xlog:gc*", "-Xmn2m", *flags]
    printed = lines(TENURE, *options, "-cp", classes, "CountingScenarios", scenario)
    assert "done" in printed
    return "\n".join(printed)


def freed_megabytes(text: str) -> tuple[int, int]:
    figures = re.findall(r"Freed: (\d+)K by counting, (\d+)K by tracing", text)
    return sum(int(counted) for counted, _ in figures) // 1024, sum(int(traced) for _, traced in figures) // 1024


def test_counting_frees_garbage_without_cycles(classes: Path) -> None:
    text = log(classes, "trees", "-Xmx32m", "-Xms32m")
    counted, traced = freed_megabytes(text)
    assert counted > 60
    assert traced < counted / 10
    assert "Pause Full" not in text


def test_concurrent_traces_free_cycles(classes: Path) -> None:
    text = log(classes, "cycles")
    counted, traced = freed_megabytes(text)
    assert traced > 30
    assert counted < traced / 10
    assert "Pause Full" not in text


@pytest.mark.parametrize(
    "flags",
    [
        "-Xint",
        "-Xbatch -XX:TieredStopAtLevel=1",
        "-Xbatch",
        "-Xbatch -XX:ObjectAlignmentInBytes=32 -XX:HeapBaseMinAddress=1t",
    ],
)
def test_every_kind_of_store_is_counted(classes: Path, flags: str) -> None:
    assert "Concurrent" not in log(classes, "stores", "-Xms200m", *flags.split())


def test_a_full_log_starts_a_pause(classes: Path) -> None:
    assert "Pause Young (Field Log Full)" in log(classes, "noAllocation")


def test_sparse_regions_are_emptied_after_a_trace(classes: Path) -> None:
    text = log(classes, "thinOut", "-Xms200m", "-XX:+ExplicitGCInvokesConcurrent")
    assert "Pause Young (Mixed)" in text
    assert "Pause Full" not in text


def test_counting_goes_on_beside_one_trace_after_another(classes: Path) -> None:
    text = log(
        classes, "trees", "-XX:InitiatingHeapOccupancyPercent=0", "-XX:ParallelGCThreads=3", "-XX:ConcGCThreads=3"
    )
    assert text.count("Pause Cleanup") > 4
    assert sum(freed_megabytes(text)) > 60


@pytest.mark.parametrize("name", ["ConcurrentClearing", "DormantStacks"])
def test_probes_of_concurrent_cycles(tmp_path: Path, name: str) -> None:
    source = ROOT / f"tests/probes/tenure/{name}.java"
    (flags,) = re.findall(r"// flags: (.*)", source.read_text())
    options = flags.replace("UseG1GC", "UseRefCountGC").split()
    assert lines(TENURE, *options, "-cp", compile_java(tmp_path, source), name) == [f"ok {name}"]
