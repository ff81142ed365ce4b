"""tenure --profile, on programs that know their own shares of time, bytes and waiting."""

import math
import os
import pty
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from support import JDK, RELEASE, ROOT, SECONDS, TENURE, compile_java, lines, refusal, run, started

PROGRAMS = ROOT / "tests/launcher/programs"


@pytest.fixture(scope="module")
def classes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_java(tmp_path_factory.mktemp("shares"), PROGRAMS / "Shares.java")


def stacks_in(file: Path) -> Counter[str]:
    stacks: Counter[str] = Counter()
    for line in file.read_text().splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[stack] += int(weight)
    return stacks


def weight_under(stacks: Counter[str], method: str) -> int:
    return sum(weight for stack, weight in stacks.items() if f"Shares.{method}:" in stack)


@pytest.mark.parametrize(
    ("mode", "measure", "first", "second", "unit"),
    [
        ("cpu", "cpu", "heavy", "light", 4000),
        ("inlined", "cpu", "thrice", "single", 4000),
        ("wall", "wall", "nap", "doze", 4000),
        ("allocation", "allocation", "manySmall", "oneLarge", 1 << 18),
        ("locks", "locks", "awaitMonitor", "awaitLock", 4000),
        pytest.param(
            "virtual",
            "locks",
            "awaitMonitor",
            "awaitLock",
            4000,
            marks=pytest.mark.skipif(RELEASE < 21, reason="no virtual threads"),
        ),
    ],
)
def test_shares_are_found(
    classes: Path, tmp_path: Path, mode: str, measure: str, first: str, second: str, unit: int
) -> None:
    """`unit` is what a sample weighs. A busy machine gives few, so the bound follows from their number."""
    file = tmp_path / "stacks.collapsed"
    _, truth = lines(TENURE, f"--profile={file}", f"--by={measure}", "-cp", classes, "Shares", mode, "1.5")
    stacks = stacks_in(file)
    part, whole = weight_under(stacks, first), weight_under(stacks, first) + weight_under(stacks, second)
    assert abs(100 * part / whole - float(truth)) < 3 + 200 / math.sqrt(whole / unit)


@pytest.mark.skipif(RELEASE < 21, reason="no virtual threads")
@pytest.mark.parametrize("flag", ["-Xint", "-Xbatch"])
def test_a_deep_virtual_thread_waits_with_its_own_frames(classes: Path, tmp_path: Path, flag: str) -> None:
    file = tmp_path / "stacks.collapsed"
    lines(TENURE, flag, f"--profile={file}", "--by=wall", "-cp", classes, "Shares", "deep", "0.5")
    waits = [stack for stack in stacks_in(file) if stack.count("Shares.descend") == 21]
    depths = {stack.count("Shares.waitAtEachDepth") for stack in waits}
    assert len(depths) > 20 and max(depths) <= 31


def test_inlined_frames_have_their_lines(classes: Path, tmp_path: Path) -> None:
    file, source = tmp_path / "stacks.txt", (PROGRAMS / "Shares.java").read_text().splitlines()
    lines(TENURE, "-Xbatch", f"--profile={file}", "--by=wall", "-cp", classes, "Shares", "inlined", "1")
    texts = {"hotLoop": "x = thrice(x)", "thrice": "once(once(once", "once": "mixOnce(mixOnce", "mixOnce": ">>> 29"}
    frames = [
        f"Shares.{name}:{next(n for n, line in enumerate(source, 1) if text in line)}" for name, text in texts.items()
    ]
    assert any(
        stack.endswith(";".join([frames[0], *(f"{frame}_[i]" for frame in frames[1:])])) for stack in stacks_in(file)
    )


def test_the_table_names_traps_the_interpreter_and_the_vms_own_work(classes: Path) -> None:
    table = run(TENURE, "-Xbatch", "--profile", "-cp", classes, "Shares", "traps", "1").stderr
    assert re.search(r"\d+ times  Shares\$Fickle.applyAsInt:\d+ \(a path that had never run\)", table)
    assert "(libjvm.so)" in table
    excluded = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Shares::spin"]
    table = run(TENURE, *excluded, "--profile", "-cp", classes, "Shares", "cpu", "1").stderr
    assert re.search(r"in the interpreter:\n(.*\n)*.*Shares.spin:\d+ \(it is excluded", table)
    assert re.findall(r"^[A-Z][\w ]+(?=: )", table, re.M) == ["CPU time", "Wall time", "Allocated", "Blocked on locks"]


def test_a_name_cannot_forge_a_frame_or_a_line(classes: Path, tmp_path: Path) -> None:
    file = tmp_path / "odd name.folded"
    (tmp_path / "Shares.class").write_bytes(
        (classes / "Shares.class").read_bytes().replace(b"\0\5heavy", b"\0\5a\n\x1b 9")
    )
    lines(TENURE, f"--profile={file}", "--by=wall", "-cp", tmp_path, "Shares", "cpu", "0.5")
    assert "\x1b" not in file.read_text()
    assert any(re.search(r"Shares\.cpu:\d+;Shares\.a\S+ 9:\d+", stack) for stack in stacks_in(file))


@pytest.mark.parametrize("flag", ["-XX:+UseG1GC", "-Xint", "-XX:DeoptimizeAtRandom=200"])
def test_a_storm_of_samples_changes_no_result(classes: Path, tmp_path: Path, flag: str) -> None:
    javac: list[str | Path] = ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", tmp_path, PROGRAMS / "Shares.java"]
    lines(TENURE, flag, f"--profile={tmp_path}/javac.html", "--rate=10000", *javac)
    assert (tmp_path / "Shares.class").read_bytes() == (classes / "Shares.class").read_bytes()
    assert "com.sun.tools.javac.comp.Attr" in (tmp_path / "javac.html").read_text()


def test_a_running_program_is_profiled_again_and_again(classes: Path, tmp_path: Path) -> None:
    with started(TENURE, "-cp", classes, "Shares", "wall", "100") as program:
        pid = f"--pid={program.pid}"
        assert any("Shares.nap" in line for line in lines(TENURE, "--profile", "--seconds=1", pid))
        assert "Give start with its settings" in run(JDK / "bin/jcmd", str(program.pid), "Tenure.profile").stderr
        assert "give cpu, wall" in refusal(TENURE, "--profile", pid, "--by=luck")
        assert "No such file" in refusal(TENURE, f"--profile={tmp_path}/missing/a.html", pid)
        file = tmp_path / "cut short.txt"
        reader, terminal = pty.openpty()
        with subprocess.Popen(
            [TENURE, pid, f"--profile={file}", "--by=wall", "--seconds=50"], stderr=terminal
        ) as client:
            os.close(terminal)
            while b"Ctrl-C" not in os.read(reader, 4096):
                continue
            assert "another profile" in refusal(TENURE, "--profile", pid)
            time.sleep(0.3)
            client.send_signal(signal.SIGINT)
            assert client.wait(SECONDS) == 0
        os.close(reader)
        assert weight_under(stacks_in(file), "wall") > 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--profile=a.svg"], "must end in .html"),
        (["--profile=/no/such/folder/a.html"], "No such file"),
        (["--profile", "--rate=0"], "samples a second"),
        (["--profile", "--seconds=soon"], "seconds"),
        (["--by=wall"], "need --profile"),
        (["--profile", "--pid=1"], "give --profile[=FILE] --pid=PID"),
    ],
)
def test_mistakes_are_named(words: list[str], message: str) -> None:
    assert message in refusal(TENURE, *words, "Main")


def test_an_allocation_that_the_compiler_has_moved_keeps_its_site(tmp_path: Path) -> None:
    compile_java(tmp_path, PROGRAMS / "MovedAllocation.java")
    file = tmp_path / "stacks.collapsed"
    lines(TENURE, "-Xbatch", f"--profile={file}", "--by=allocation", "-cp", tmp_path, "MovedAllocation")
    stacks = stacks_in(file)
    assert sum(weight for stack, weight in stacks.items() if "MovedAllocation.make:" in stack) > 0.95 * stacks.total()
