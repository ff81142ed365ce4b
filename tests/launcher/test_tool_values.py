"""Under each collector, the JDK's own clients show the heap and the threads of programs/Known.java as they are."""

import re
from pathlib import Path

import pytest

from clients import (
    COLLECTORS,
    ITEMS,
    LOOPBACK,
    QUICK,
    ask,
    await_counters,
    await_that,
    check_dump,
    free_port,
    jcmd_request,
    jstat,
    known,
    tool,
)
from hprof import Dump
from support import JDK, TENURE, VM_NAME, lines

SIZES = ["-Xms40m", "-Xmx40m", "-Xmn10m", "-XX:SurvivorRatio=8"]
LOGS = ["-Xlog:gc:gc.log", "-Xlog:class+load:classes.log"]
ITEM_ROW = rf"(?m)^ *\d+: +{ITEMS} +{ITEMS * 32}  Known\$Item$"
LITTER = 777
OLD_POOLS = dict(
    zip(
        COLLECTORS, ["Tenured Gen", "Tenured Gen", "PS Old Gen", "CMS Old Gen", "G1 Old Gen", "RC Old Gen"], strict=True
    )
)


def pauses(names: str) -> list[float]:
    """The milliseconds of each, from the log."""
    return [float(time) for time in re.findall(rf"Pause (?:{names}).* ([\d.]+)ms", Path("gc.log").read_text())]


def jmx(classes: Path, *arguments: object) -> list[str]:
    return lines(JDK / "bin/java", *QUICK, "-cp", classes, "JmxClient", *map(str, arguments))


def check_threads(pid: int) -> None:
    stacks = tool("jstack", "-l", pid)
    left, right = (stacks.partition(f'\n"{name}" #')[2].partition('\n"')[0] for name in ("left", "right"))
    (monitor,) = re.findall(r"Known.java:\d+\)\n\t- locked (<\w+>) \(a \[I\)", left)
    (lock,) = re.findall(r"parking to wait for  (<\w+>)", left)
    assert "BLOCKED" in right and f"waiting to lock {monitor}" in right
    assert f"Locked ownable synchronizers:\n\t- {lock}" in right
    assert 'which is held by "left"' in stacks and "Found 1 deadlock." in stacks


def check_all_objects(pid: int) -> None:
    histogram = tool("jmap", "-histo", pid)
    assert re.search(ITEM_ROW, histogram) and re.search(rf" {LITTER} +{LITTER * 8}  Known\$Litter", histogram)
    tool("jmap", "-dump:file=all.hprof", pid)
    assert [name for name, _ in Dump(Path("all.hprof")).instances.values()].count("Known$Litter") == LITTER


def check_live_objects(pid: int) -> None:
    histogram = tool("jmap", "-histo:live", pid)
    assert re.search(ITEM_ROW, histogram) and "Litter" not in histogram
    assert "Heap dump file created" in tool("jmap", "-dump:live,file=a dump.hprof", pid)
    check_dump(Path("a dump.hprof"))


def check_counters(pid: int) -> None:
    Path("commands").write_text("GC.run\nGC.heap_info")
    old_kilobytes = int(re.findall(r"total 30720K, used (\d+)K", tool("jcmd", pid, "-f", "commands"))[0])
    await_that(lambda: jstat("-gccause", pid)["LGCC"] == "DiagnosticCommand")
    gc = jstat("-gc", pid)
    assert [gc[name] for name in ("S0C", "S1C", "EC", "OC", "CCSC")] == ["1024.0", "1024.0", "8192.0", "30720.0", "-"]
    assert 2700 < old_kilobytes < 6000 and float(gc["OU"]) == pytest.approx(old_kilobytes, abs=1)
    assert (int(gc["YGC"]), int(gc["FGC"])) == (len(pauses("Young")), len(pauses("Full")))
    assert int(gc["YGC"]) >= 2 and float(gc["GCT"]) == pytest.approx(sum(pauses(".")) / 1000, abs=0.001)
    assert float(jstat("-gcutil", pid)["O"]) == pytest.approx(100 * old_kilobytes / 30720, abs=0.02)
    capacity = jstat("-gccapacity", pid)
    assert [capacity[name] for name in ("NGCMN", "NGC", "NGCMX")] == ["10240.0"] * 3
    assert [capacity[name] for name in ("OGCMN", "OGC", "OGCMX")] == ["30720.0"] * 3
    counts = jstat("-class", pid)
    assert (int(counts["Loaded"]), counts["Unloaded"]) == (Path("classes.log").read_text().count("source:"), "1")
    compiler = jstat("-compiler", pid)
    assert int(compiler["Compiled"]) > 0 and compiler["Failed"] == "0"


def check_beans(classes: Path, target: object, old_pool: str) -> None:
    assert jmx(classes, target, "größe.hprof") == [
        VM_NAME,
        "[left awaits right, right awaits left]",
        "main has worked: true",
        "main has allocated, in units of 10 MB: 2",
        f"{old_pool} of {30 << 20}",
        "System.gc()",
        "VM option: HeapDumpPath value: dumps  origin: MANAGEMENT (read-write)",
        str(ITEMS),
    ]
    assert Dump(Path("größe.hprof")).statics("Known")["items"]


def check_collector_beans(classes: Path, target: object, full_pauses: str = "Full", full_ends: str = "Full") -> None:
    rows = [line.split(",") for line in jmx(classes, target)]
    old, young = sorted(rows, key=lambda row: bool(re.search("Copy|ParNew|Scavenge|Young", row[0])))
    assert (int(young[1]), int(old[1])) == (len(pauses("Young")), len(pauses(full_ends)))
    assert int(young[2]) + 0.5 == pytest.approx(sum(pauses("Young")), abs=0.6)
    assert int(old[2]) + 0.5 == pytest.approx(sum(pauses(full_pauses)), abs=0.6)


@pytest.mark.parametrize("collector", COLLECTORS)
def test_each_tool_shows_true_values(classes: Path, collector: str) -> None:
    with known(classes, collector, "-Xbatch", LOOPBACK, *SIZES, *LOGS) as pid:
        await_counters(pid)
        assert f"\n{pid} Known rest {collector} -Xbatch" in "\n" + tool("jps", "-mv")
        before = pauses(".")
        check_threads(pid)
        check_all_objects(pid)
        assert pauses(".") == before
        check_live_objects(pid)
        check_counters(pid)
        check_beans(classes, pid, OLD_POOLS[collector])
        port = free_port()
        settings = f"jmxremote.port={port} jmxremote.host=127.0.0.1 jmxremote.authenticate=false jmxremote.ssl=false"
        assert ask(pid, jcmd_request(f"ManagementAgent.start {settings}")) == "0\n"
        check_collector_beans(classes, f"service:jmx:rmi:///jndi/rmi://127.0.0.1:{port}/jmxrmi")


def test_a_heap_that_has_shrunk_is_not_below_its_minimum(classes: Path) -> None:
    with known(classes) as pid:
        await_counters(pid)
        await_that(lambda: jstat("-gccause", pid)["LGCC"] == "System.gc()")
        sizes = jstat("-gccapacity", pid)
    for generation in ("NGC", "OGC"):
        assert float(sizes[f"{generation}MN"]) < float(sizes[generation]) < float(sizes[f"{generation}MX"])


def test_a_concurrent_cycle_counts_by_its_pauses_only(classes: Path) -> None:
    port = free_port()
    settings = [f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false"]
    properties = [f"-Dcom.sun.management.jmxremote.{setting}" for setting in settings]
    flags = ["-XX:+UseConcMarkSweepGC", "-XX:+ExplicitGCInvokesConcurrent", "-Xms200m", "-Xmn100m", LOOPBACK, *LOGS]
    with known(classes, *flags, *properties) as pid:
        await_counters(pid)
        logged = [len(pauses(names)) for names in ("Young", "Full", "Remark|Cleanup")]
        await_that(
            lambda: [int(count) for count in map(jstat("-gc", pid).__getitem__, ("YGC", "FGC", "CGC"))] == logged
        )
        assert logged[-1] >= 2
        url = f"service:jmx:rmi:///jndi/rmi://127.0.0.1:{port}/jmxrmi"
        check_collector_beans(classes, url, full_pauses="Full|Remark|Cleanup", full_ends="Full|Cleanup")


@pytest.mark.parametrize("collector", ["-XX:+UseG1GC", "-XX:+UseConcMarkSweepGC", "-XX:+UseRefCountGC"])
def test_beans_follow_concurrent_cycles(classes: Path, collector: str) -> None:
    assert lines(
        TENURE, collector, "-XX:+ExplicitGCInvokesConcurrent", "-Xms200m", *LOGS, "-cp", classes, "Cycles"
    ) == [
        "each collection ends after its start: true",
        "the usage after a cycle has the live data: true",
    ]
    assert not pauses("Full")


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_busy_heap_is_walked_without_a_collection(classes: Path, collector: str) -> None:
    flags = ["-XX:+StartAttachListener", "-Xmx24m", "-Xmn4m", "-XX:MaxTenuringThreshold=1", "-XX:+VerifyHeap", *LOGS]
    with known(classes, collector, *flags, scenario="churn") as pid:
        while len(pauses(".")) < 40:
            assert re.search(ITEM_ROW, ask(pid, jcmd_request("GC.class_histogram -all")))
        assert "file created" in ask(pid, jcmd_request("GC.heap_dump -all busy.hprof"))
    dump = Dump(Path("busy.hprof"))
    assert {target for targets in dump.edges.values() for target in targets} - {0} <= dump.edges.keys()
    assert "Inspection" not in Path("gc.log").read_text()
