"""Work that would make one pause long is done beside the program, or is spread over several pauses."""

import re
from pathlib import Path

import pytest

from support import TENURE, lines

CMS, G1, REFCOUNT = "-XX:+UseConcMarkSweepGC", "-XX:+UseG1GC", "-XX:+UseRefCountGC"


def output(classes: Path, scenario: str, *flags: str) -> list[str]:
    return lines(TENURE, *flags, "-cp", classes, "ShortPauses", scenario)


def test_the_string_table_shrinks_in_a_busy_program(classes: Path) -> None:
    flags = [G1, "-XX:InitiatingHeapOccupancyPercent=0", "-Xms160m", "-Xmx160m", "-Xmn8m", "-XX:+AlwaysPreTouch"]
    (megabytes,) = output(classes, "interned", *flags)
    assert int(megabytes) >= 10


@pytest.mark.parametrize("collector", [CMS, G1, REFCOUNT])
def test_a_cycle_frees_dead_classes_after_its_remark(classes: Path, collector: str) -> None:
    flags = [collector, "-XX:+ExplicitGCInvokesConcurrent", "-XX:+VerifyHeap", "-XX:MetaspaceSize=100m"]
    assert output(classes, "deadClasses", *flags) == ["done"]


def test_no_pause_of_a_cycle_frees_dead_classes(classes: Path) -> None:
    """There is no compiler's thread here, which would free them too."""
    flags = [G1, "-Xint", "-XX:+ExplicitGCInvokesConcurrent", "-XX:MetaspaceSize=100m", "-Xlog:gc,gc+metaspace"]
    log = "\n".join(output(classes, "deadClasses", *flags))
    pauses = re.findall(r"Metaspace: (\d+)K->(\d+)K.*\n.*Pause (Remark|Cleanup)", log)
    kilobytes = {name: (int(before), int(after)) for before, after, name in pauses}
    freed_between = kilobytes["Remark"][1] - kilobytes["Cleanup"][0]
    assert freed_between > 1000
    assert all(before - after < freed_between for before, after in kilobytes.values())


@pytest.mark.parametrize(
    "words", [f"stores {G1} -Xint", "stores -Xbatch", f"stores {CMS} -Xcomp", f"copies {G1} -Xmixed"]
)
def test_many_dirty_cards_start_a_pause(classes: Path, words: str) -> None:
    flags = ["-XX:MaxGCPauseMillis=5", "-XX:ParallelGCThreads=1", "-Xmn8m", "-XX:+VerifyHeap", "-Xlog:gc"]
    printed = output(classes, *words.split(), *flags)
    assert "done" in printed
    assert any("(Many Dirty Cards)" in line for line in printed)


def test_a_cycle_can_start_although_eden_has_never_been_full(classes: Path) -> None:
    flags = ["-XX:MaxGCPauseMillis=5", "-XX:ParallelGCThreads=1", "-Xmn8m", "-XX:InitiatingHeapOccupancyPercent=0"]
    printed = output(classes, "stores", *flags, "-Xlog:gc")
    assert any("(Concurrent Start) (Many Dirty Cards)" in line for line in printed)


@pytest.mark.parametrize("engine", ["-Xint", "-Xbatch"])
def test_stores_to_huge_new_arrays_are_counted(classes: Path, engine: str) -> None:
    assert output(classes, "hugeArrays", REFCOUNT, engine, "-Xmn2m", "-XX:+VerifyHeap") == ["done"]
