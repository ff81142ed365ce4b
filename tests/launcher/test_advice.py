"""Each piece of the report's advice is followed, and must help."""

import json
import re
from pathlib import Path
from typing import Any

import pytest

from support import TENURE, run

FLAG = re.compile(r"-X[\w:+=]+")


def collections(classes: Path, *words: str) -> dict[str, Any]:
    """Words that start with a dash are the VM's. The result has the exit status too."""
    flags = [word for word in words if word.startswith("-")]
    command = ["--explain=report.json", *flags, "-cp", str(classes), "Advised", *(w for w in words if w not in flags)]
    Path("report.json").unlink(missing_ok=True)
    status = run(TENURE, *command).returncode
    return dict(json.loads(Path("report.json").read_text())["collections"], status=status)


def count(made: dict[str, Any], cause: str) -> int:
    return sum(each["count"] for each in made["explained"] if cause in each["why"])


@pytest.mark.parametrize(
    ("words", "advice", "cause"),
    [
        ("-XX:+UseSerialGC grow", "-Xms", "old generation"),
        ("-XX:+UseSerialGC -Xmx48m crowded", "-Xmx", "old generation"),
        ("-XX:+UseSerialGC -XX:MemoryLimit=72m crowded", "fills", "old generation"),
        ("-XX:+UseSerialGC -Xmn4m lingering", "-Xmn", "old generation"),
        ("call", "DisableExplicitGC", "System.gc()"),
        ("-XX:IdleCollectionSeconds=1 idle", "IdleCollectionSeconds", "quiet"),
        ("-XX:MetaspaceSize=3m loaders", ":MetaspaceSize", "method area"),
        ("-XX:MaxMetaspaceSize=5m loaders", "MaxMetaspaceSize", "reached its limit"),
        ("-XX:MaxDirectMemorySize=40m keepDirect", "MaxDirectMemorySize", "System.gc()"),
        ("-XX:MemoryLimit=72m -XX:MaxDirectMemorySize=1g keepDirect", "MemoryLimit", "memory limit"),
        ("call", "Remove the call", "System.gc()"),
        ("dropDirect", "reuse them", "outside the heap"),
        ("deflaters", "close streams", "outside the heap"),
    ],
)
def test_advice_on_a_collection_helps(classes: Path, words: str, advice: str, cause: str) -> None:
    before = collections(classes, *words.split())
    *_, given = (each["advice"] for each in before["explained"] if advice in (each["advice"] or ""))
    after = collections(classes, *words.split(), *(["mended"] if " " in advice else FLAG.findall(given)))
    assert after["status"] == 0
    assert count(after, cause) < count(before, cause)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("-Xmn4m lingering", "did not fit the survivor space"),
        ("-Xmn6m -XX:SurvivorRatio=1 -XX:TargetSurvivorRatio=20 -XX:MaxTenuringThreshold=5 young", "highest age"),
        ("-Xmn4m large", "too large to start young"),
        ("-XX:PretenureSizeThreshold=100k medium", "PretenureSizeThreshold"),
    ],
)
def test_advice_on_promotion_helps(classes: Path, words: str, advice: str) -> None:
    before = collections(classes, "-XX:+UseSerialGC", *words.split())
    assert advice in before["promotion_advice"]
    after = collections(classes, "-XX:+UseSerialGC", *words.split(), *FLAG.findall(before["promotion_advice"]))
    promoted = [sum(part["bytes"] for part in made["promotions"]) for made in (before, after)]
    assert after["status"] == 0
    assert promoted[1] < promoted[0] / 2


@pytest.mark.parametrize("size", ["-Xmx32m", "-Xmx48m", "-XX:MemoryLimit=80m"])
def test_the_vm_starts_with_all_advice_on_a_small_heap(classes: Path, size: str) -> None:
    explained = collections(classes, size, "-XX:+UseSerialGC", "crowded")["explained"]
    assert explained
    for advice in {each["advice"] or "" for each in explained}:
        assert run(TENURE, size, *FLAG.findall(advice), "-version").returncode == 0


def test_native_memory_that_is_in_use_gets_no_advice_on_dropped_objects(classes: Path) -> None:
    explained = collections(classes, "keepDirect")["explained"]
    assert {each["advice"] for each in explained if "outside the heap" in each["why"]} == {None}
