"""Heaps of over 30 GB, and heaps that lie high. The big ones hold sparse arrays, so they need little memory."""

from pathlib import Path

import pytest

from cached import FLAGS, Run
from hprof import Dump
from support import JDK, TENURE, lines, refusal, run

LOW, HIGH = "Zero based", "Non-zero disjoint base"
PLACED_HIGH = ["-Xmx1g", "-XX:HeapBaseMinAddress=1t"]
ALIGNED = ["-Xmx1g", "-XX:ObjectAlignmentInBytes=16"]
BOTH = [*PLACED_HIGH, "-XX:ObjectAlignmentInBytes=64"]


@pytest.fixture(scope="module")
def result(classes: Path) -> str:
    return lines(JDK / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", classes, "WideHeap", "0")[0]


def encoding(gigabytes: int, alignment: int, mode: str) -> str:
    return f"{gigabytes} GB, aligned to {alignment}, an object has {alignment}, {mode}"


@pytest.mark.parametrize(
    ("gigabytes", "alignment", "mode", "option"),
    [
        (30, 8, LOW, "-Xbatch"),
        (32, 8, HIGH, "-XX:+UseSerialGC"),
        (48, 16, LOW, "-XX:+UseParallelGC"),
        (64, 16, HIGH, "-XX:+UseConcMarkSweepGC"),
        (100, 32, LOW, "-XX:+UseG1GC"),
        (128, 32, HIGH, "-Xbatch"),
        (256, 64, HIGH, "-XX:+VerifyHeap"),
    ],
)
def test_heap_holds_what_was_asked(
    classes: Path, result: str, gigabytes: int, alignment: int, mode: str, option: str
) -> None:
    giants = (gigabytes - 1) // 8
    printed = lines(TENURE, f"-Xmx{gigabytes}g", option, "-cp", classes, "WideHeap", str(giants))
    assert printed == [result, encoding(gigabytes, alignment, mode)]


@pytest.mark.parametrize("engine", ["-Xint", "-Xcomp"])
def test_engines(classes: Path, result: str, engine: str) -> None:
    printed = lines(TENURE, *BOTH, engine, "-XX:+VerifyHeap", "-cp", classes, "WideHeap", "0")
    assert printed == [result, encoding(1, 64, HIGH)]


def test_stored_code_is_used_only_with_its_own_encoding(classes: Path, result: str) -> None:
    def is_warm(*options: str) -> bool:
        ran = Run.of(run(TENURE, *FLAGS, *options, "-cp", classes, "WideHeap", "0"))
        assert result in ran.output
        return any(name.startswith("WideHeap") for name in ran.restored)

    assert [is_warm(*options) for options in (["-Xmx1g"], PLACED_HIGH, ALIGNED)] == [False] * 3
    assert is_warm(*PLACED_HIGH, "-XX:HeapBaseMinAddress=3t") and is_warm(*ALIGNED)


def test_heap_dump(classes: Path) -> None:
    run(TENURE, *BOTH, "-cp", classes, "WideHeap", "0", "wide.hprof")
    dump = Dump(Path("wide.hprof"))
    kept = dump.statics("WideHeap")["kept"]
    assert kept in dump.reachable() and dump.instances[kept][1]["number"] == 3 << 16


def test_heap_that_follows_from_other_flags_may_be_big() -> None:
    def gigabytes(*options: str) -> int:
        listed = run(TENURE, *options, "-XX:+PrintFlagsFinal", "-version").stdout.splitlines()
        return next(int(line.split("=")[1].split()[0]) for line in listed if " MaxHeapSize " in line) >> 30

    assert gigabytes("-XX:MaxRAM=100g", "-XX:MaxRAMPercentage=75") == 75
    assert gigabytes("-XX:MaxRAM=4t") == 256
    assert gigabytes("-Xms40g") == 40


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-Xmx257g", "at most 256g"),
        ("-Xms1t", "at most 256g"),
        ("-XX:ObjectAlignmentInBytes=24", "8, 16, 32 or 64"),
        ("-XX:ObjectAlignmentInBytes=128", "8, 16, 32 or 64"),
        ("-XX:HeapBaseMinAddress=200t", "HeapBaseMinAddress"),
    ],
)
def test_refusals(option: str, message: str) -> None:
    assert message in refusal(TENURE, option, "-version")
