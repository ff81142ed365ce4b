"""The flight recorder: its options, its commands and the jdk.jfr API. The JDK's own jfr reads the files."""

import json
import zipfile
from pathlib import Path
from typing import Any

import pytest

from support import JDK, RELEASE, ROOT, TENURE, compile_java, lines, run, started

KINDS = (
    "shop.Order,ExecutionSample,ObjectAllocationSample,GarbageCollection,GCHeapSummary,JavaMonitorEnter,"
    "JavaMonitorWait,ThreadPark,ThreadStart,ThreadEnd,ClassLoad,Compilation,Deoptimization,CPULoad,"
    "VirtualThreadPinned,JVMInformation,OldObjectSample"
)


@pytest.fixture(scope="module")
def classes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_java(tmp_path_factory.mktemp("recorded"), ROOT / "tests/launcher/programs/Recorded.java")


def jfr(*words: str | Path) -> str:
    return "\n".join(lines(JDK / "bin/jfr", "-J-XX:TieredStopAtLevel=1", *words))


def events_in(file: Path) -> dict[str, list[Any]]:
    events: dict[str, list[Any]] = {}
    for event in json.loads(jfr("print", "--json", "--stack-depth", "3", "--events", KINDS, file))["recording"][
        "events"
    ]:
        events.setdefault(event["type"].removeprefix("jdk."), []).append(event["values"])
    return events


def methods(event: dict[str, Any]) -> list[str]:
    return [frame["method"]["name"] for frame in event["stackTrace"]["frames"]] if event["stackTrace"] else []


def names(events: list[Any], field: str, name: str = "name") -> list[str]:
    return [event[field][name] for event in events if event[field]]


def test_recording_from_launch_has_the_events_of_the_program_and_the_vm(classes: Path, tmp_path: Path) -> None:
    file = tmp_path / "my run.jfr"
    settings = "jdk.ClassLoad#enabled=true,jdk.ClassLoad#stackTrace=false,"
    settings += "jdk.Compilation#threshold=0ms,jdk.CPULoad#period=100ms"
    output = lines(TENURE, f"-XX:StartFlightRecording:filename={file},{settings}", "-cp", classes, "Recorded", "work")
    assert "Started recording 1." in output[0]
    events = events_in(file)
    (order,) = events["shop.Order"]
    assert (order["number"], order["item"], methods(order)[:2]) == (7, "čaj 🍵", ["order", "work"])
    assert any(methods(sample)[0] == "spin" for sample in events["ExecutionSample"])
    assert any(
        methods(s)[:1] == ["allocate"] and s["objectClass"]["name"] == "[J" for s in events["ObjectAllocationSample"]
    )
    explicit = next(event["gcId"] for event in events["GarbageCollection"] if event["cause"] == "System.gc()")
    before, after = (event for event in events["GCHeapSummary"] if event["gcId"] == explicit)
    assert (before["when"], after["when"]) == ("Before GC", "After GC")
    assert 0 < after["heapUsed"] <= before["heapUsed"]
    assert "Recorded$Gate" in names(events["JavaMonitorEnter"], "monitorClass")
    assert "Recorded$Gate" in names(events["JavaMonitorWait"], "monitorClass")
    assert "Recorded$Gate" in names(events["ThreadPark"], "parkedClass")
    assert "rival" in names(events["ThreadStart"], "thread", "javaName")
    assert "rival" in names(events["ThreadEnd"], "thread", "javaName")
    assert "Recorded$Gate" in names(events["ClassLoad"], "loadedClass")
    assert "spin" in names(events["Compilation"], "method")
    assert "spin" in names(events["Deoptimization"], "method")
    assert any(0 < event["jvmUser"] <= event["machineTotal"] <= 1 for event in events["CPULoad"])
    assert events["JVMInformation"][0]["javaArguments"] == "Recorded work"
    assert "OldObjectSample" not in events
    assert "shop.Order" in jfr("summary", file)
    if RELEASE >= 21:
        assert "napper" in names(events["VirtualThreadPinned"], "eventThread", "javaName")
        assert "Recorded.spin" in jfr("view", "hot-methods", file)


def test_jcmd_records_a_program_that_is_already_running(classes: Path, tmp_path: Path) -> None:
    file = tmp_path / "a dump.jfr"
    with started(TENURE, "-XX:+StartAttachListener", "-cp", classes, "Recorded", "serve") as program:
        assert program.stdin
        assert program.stdout

        def jcmd(line: str) -> str:
            result = run(JDK / "bin/jcmd", str(program.pid), line)
            return result.stdout + result.stderr

        assert "Started recording 1." in jcmd("JFR.start name=mine")
        assert "name=mine" in jcmd("JFR.check")
        print(file=program.stdin, flush=True)
        assert program.stdout.readline() == "ordered\n"
        assert "Dumped recording" in jcmd(f'JFR.dump name=mine filename="{file}"')
        assert 'Could not stop recording "other"' in jcmd("JFR.stop name=other")
        assert 'Stopped recording "mine"' in jcmd("JFR.stop name=mine")
    assert [event["item"] for event in events_in(file)["shop.Order"]] == ["during"]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("stream", ["1 3", "2 300000"]),
        ("rotate", ["60000 [writer Recorded$Gate order 37]"]),
        ("overflow", ["true", "49999 main Recorded$Gate order 200"]),
        ("unload", ["0 guest0", "1 guest1", "2 guest2", "3"]),
    ],
)
def test_api(classes: Path, mode: str, expected: list[str]) -> None:
    assert lines(TENURE, "-XX:FlightRecorderOptions:memorysize=1m", "-cp", classes, "Recorded", mode) == expected


def test_agents_may_change_the_classes_of_events(tmp_path: Path) -> None:
    folder = compile_java(tmp_path, ROOT / "tests/launcher/programs/Instrumented.java")
    manifest = "Premain-Class: Instrumented\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
    with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", manifest)
    output = lines(TENURE, f"-javaagent:{folder / 'agent.jar'}", "-cp", folder, "Instrumented")
    assert output == ["swapped:new", "advised:new", "swapped:old", "swapped:old", "advised:new"]


def test_a_chunk_that_cannot_be_written_spoils_no_other(classes: Path) -> None:
    result = run("prlimit", "--fsize=2000000", TENURE, "-cp", classes, "Recorded", "refused")
    assert result.stdout.splitlines() == ["before", "after"], result.stderr
    assert "so events are lost: File too large" in result.stderr


def test_events_alone_do_not_start_the_recorder(classes: Path) -> None:
    loaded = "\n".join(lines(TENURE, "-Xlog:class+load", "-cp", classes, "Recorded", "idle"))
    assert "Recorded$Order" in loaded
    assert "jdk.jfr.internal" not in loaded


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-XX:FlightRecorderOptions:a=b", "Unknown setting 'a=b'"),
        ("-XX:FlightRecorderOptions=stackdepth=deep", "Invalid value in stackdepth=deep"),
        ("-XX:StartFlightRecording=settings=nowhere", "nowhere"),
    ],
)
def test_bad_option_is_named(classes: Path, option: str, message: str) -> None:
    result = run(TENURE, option, "-cp", classes, "Recorded", "idle")
    assert result.returncode == 1
    assert message in result.stderr
