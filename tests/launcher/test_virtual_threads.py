"""Virtual threads as tools and agents see them, and what only the JDK's internal API can show of continuations."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from clients import tool
from hprof import Dump
from support import JDK, RELEASE, TENURE, lines, run, started

pytestmark = pytest.mark.skipif(RELEASE < 21, reason="virtual threads came with JDK 21")

EXPORT = "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED"
ENGINES = ["-Xint", "-Xmixed", "-Xcomp"]
WAITERS = 300
HOLDS_MONITOR = RELEASE >= 25  # Before that, the sleeper stays on its carrier.


@pytest.fixture(scope="module")
def virtual(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("virtual")
    lines(JDK / "bin/javac", EXPORT, "-d", folder, *Path(__file__).parent.glob("programs/virtual/*.java"))
    return folder


@pytest.mark.parametrize("engine", ENGINES)
def test_continuations_nest_pin_and_can_be_walked(virtual: Path, engine: str) -> None:
    assert lines(TENURE, engine, EXPORT, "-cp", virtual, "Scopes") == [
        "in outer",
        "[innermost, outermost]",
        "inner ends",
        "in outer",
        "true",
        "true",
        "Pinned: CRITICAL_SECTION",
        "true",
        "Pinned: NATIVE",
        "passed up",
    ]


@pytest.mark.parametrize("engine", ENGINES[:2])
def test_a_parked_frame_outlives_the_redefinition_of_its_class(virtual: Path, engine: str) -> None:
    with ZipFile("agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Rewritten\nCan-Redefine-Classes: true\n")
    command = [engine, "-XX:-BackgroundCompilation", "-javaagent:agent.jar"]
    assert lines(TENURE, *command, "-cp", virtual, "Rewritten") == ["version-1 calls version-5"]


@pytest.mark.skipif(not HOLDS_MONITOR, reason="monitors belong to the carrier")
@pytest.mark.parametrize("engine", ENGINES)
def test_a_virtual_thread_waits_for_a_monitor_of_its_carrier(virtual: Path, engine: str) -> None:
    printed = lines(TENURE, engine, "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", virtual, "CarrierMonitor")
    assert printed == ["holds false", "carrier holds true", "entered true"] * 2


@pytest.mark.skipif(not HOLDS_MONITOR, reason="monitors belong to the carrier")
@pytest.mark.parametrize("engine", ["-Xint", "-Xbatch"])
def test_stress_unmounts_and_collects_at_each_monitor(virtual: Path, engine: str) -> None:
    """Deoptimizing at each switch would leave no compiled code to test, so it acts at every hundredth."""
    (pauses,) = lines(TENURE, engine, "-XX:StressContinuations=100", "-cp", virtual, "Entries", "50000")
    assert int(pauses) >= 500


@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_young_pauses_do_not_grow_with_parked_threads(virtual: Path, collector: str) -> None:
    """Load only lengthens pauses, so the shortest is compared. A pause that skips the stacks takes microseconds."""

    def shortest_pause_ms(threads: int) -> float:
        flags = [f"-XX:+Use{collector}GC", "-Xmx1g", "-Xmn8m", "-Xlog:gc"]
        log = run(TENURE, *flags, "-cp", virtual, "YoungPauses", str(threads)).stdout
        pauses = re.findall(r"Pause Young.* ([\d.]+)ms", log.rpartition("System.gc()")[2])
        assert "System.gc()" in log and len(pauses) > 20
        return min(map(float, pauses))

    assert shortest_pause_ms(300_000) < 3 * shortest_pause_ms(100) + 1


def test_explain_groups_parked_stacks_by_place(virtual: Path) -> None:
    lines(TENURE, "--explain=report.json", "-cp", virtual, "Waiters", str(WAITERS))
    parked = json.loads(Path("report.json").read_text())["parked"]
    places = {place["name"].split("(")[0]: place["stacks"] for place in parked["places"]}
    assert places == {"Waiters.atGate": WAITERS} | ({"Waiters.asleep": 1} if HOLDS_MONITOR else {})
    assert parked["stacks"] == WAITERS + HOLDS_MONITOR
    assert 50 < parked["bytes"] / parked["stacks"] < 1000
    text = run(TENURE, "--explain", "-cp", virtual, "Waiters", str(WAITERS)).stderr
    assert re.search(rf"Where do virtual threads wait\? .*\n.* {WAITERS} at Waiters.atGate\(Waiters.java:\d+\)", text)


def test_dumps_have_parked_threads(virtual: Path, tmp_path: Path) -> None:
    with started(TENURE, "-Xint", "-cp", virtual, "Waiters", str(WAITERS)) as process:
        tool("jcmd", process.pid, "Thread.dump_to_file", "-format=json", tmp_path / "threads.json")
        tool("jcmd", process.pid, "GC.heap_dump", tmp_path / "heap.hprof")
        printed = tool("jcmd", process.pid, "Thread.print")
    assert ("Mounted virtual thread" in printed) != HOLDS_MONITOR

    containers = json.loads((tmp_path / "threads.json").read_text())["threadDump"]["threadContainers"]
    threads = [thread for container in containers for thread in container["threads"]]
    waiters = [thread for thread in threads if thread["name"] == "waiter"]
    assert len(waiters) == WAITERS and all("Waiters.atGate" in str(thread["stack"]) for thread in waiters)
    (sleeper,) = [thread for thread in threads if thread["name"] == "sleeper"]
    if HOLDS_MONITOR:
        assert sleeper["state"] == "TIMED_WAITING" and "CountDownLatch" in waiters[0]["parkBlocker"]["object"]
        (owned,) = sleeper["monitorsOwned"]
        assert "Waiters.asleep" in sleeper["stack"][owned["depth"]]

    dump = Dump(tmp_path / "heap.hprof")
    treasures = {own for own, (name, _) in dump.instances.items() if name == "Waiters$Treasure"}
    assert len(treasures) == WAITERS and treasures <= dump.reachable()
    # The sleeper counts even if it is mounted.
    assert [dump.instances[own][0] for own in dump.threads].count("java/lang/VirtualThread") == WAITERS + 1


@pytest.mark.skipif(RELEASE < 25, reason="the commands came after JDK 21")
def test_jcmd_shows_the_scheduler_and_the_pollers(virtual: Path) -> None:
    with started(TENURE, "-Djdk.virtualThreadScheduler.parallelism=3", "-cp", virtual, "Waiters", "5") as process:
        assert "parallelism = 3" in tool("jcmd", process.pid, "Thread.vthread_scheduler")
        pollers = tool("jcmd", process.pid, "Thread.vthread_pollers")
    assert "Read I/O pollers" in pollers and "Write I/O pollers" in pollers
