"""The report that a crash leaves."""

import fcntl
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support import BUILD, RELEASE, SECONDS, TENURE, Result, run, write

THREAD = "request-worker-número-17\\u000aforged"
LAST_SECTION = "/proc/self/maps:\n"


def crash(classes: Path, way: str, *options: str, setup: str = ":") -> Result:
    """The shell runs `setup` first, and $$ there is the VM's process id."""
    program: list[str | Path] = ["-cp", classes, "Crashes", way, BUILD / "tests/native/libfaults.so"]
    return run("sh", "-c", f'ulimit -c 0; {setup}; exec "$@"', "sh", TENURE, *options, *program)


def report_path(result: Result) -> Path:
    assert result.returncode == -signal.SIGABRT, result.stderr
    (name,) = re.findall(r"^The whole report is in (.*)\n\Z", result.stderr, re.M)
    return Path(name)


def test_report_is_left_in_the_working_folder(classes: Path, tmp_path: Path) -> None:
    result = crash(classes, "store", "-XX:+UseSerialGC", "-Xmx64m")
    path = report_path(result)
    text = path.read_text()
    (pid,) = re.findall(rf'SIGSEGV in thread "{re.escape(THREAD)}" \(\d+\) of process (\d+)\nAddress: 0x18\n', text)
    assert (path, path.stat().st_mode & 0o777) == (tmp_path / f"hs_err_pid{pid}.log", 0o600)
    assert text.startswith(result.stderr.rpartition("The whole report")[0])
    for pattern in (
        r"Java stack:\n\tat Crashes.fault\(Native Method\)\n\tat Crashes.lambda",
        r"Native stack:\n.* libfaults.so\+\S+ store_nowhere\n.* Java_Crashes_fault\n",
        r"libjvm.so\+\S+ interpreter_invoke\n",
        r"(RAX|X0)=0x[0-9a-f]{16} .*\n(.*\n)*.*(RIP|PC)=0x",
        r"jvm_args: -XX:\+UseSerialGC -Xmx64m",
        r"Flags:\n-XX:MaxHeapSize=67108864 ",
        r"Tenured Gen +total \d+K",
        r"pause ends: GC\(\d+\) Full, System.gc\(\)",
        r"loaded: Crashes",
        r'\t"Finalizer" nid=\d+ daemon',
        LAST_SECTION,
    ):
        assert re.search(pattern, text), pattern


@pytest.mark.parametrize(
    ("way", "pattern"),
    [
        ("overflow", r"Crashes.fault(.*\n)*(.* descend\n){50}"),
        ("jump", r"Native stack:\n\t0x0+18\n.* Java_Crashes_fault\n"),
        ("free", r"SIGABRT(.*\n)*.* libc.so.*\n.* Java_Crashes_fault\n"),
        ("stranger", r'in thread "stranger"(.*\n)*.* store_nowhere\n.* crash_alone\n'),
        ("damage", r"Native stack:\n.* store_nowhere\n"),
    ],
)
def test_report_is_whole_whatever_is_broken(classes: Path, way: str, pattern: str) -> None:
    text = report_path(crash(classes, way)).read_text()
    assert re.search(pattern, text), text
    assert "Registers:" in text and "Heap:" in text and LAST_SECTION in text


def test_crash_in_compiled_code_names_the_frames(classes: Path) -> None:
    commands = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Crashes::spin"]
    text = report_path(crash(classes, "compiled", "-Xbatch", *commands)).read_text()
    assert re.search(r"Java stack:\n\tat Crashes.spin\(Compiled Code\)\n\tat Crashes.spinOften\(Crashes.java:", text)
    assert re.search(r"Native stack:\n.*: Crashes.spin\(J\)J\n", text)
    assert "installed: Crashes.spinOften" in text


@pytest.mark.parametrize("setup", ["ln -s victim", "ln victim", "cp victim"])
def test_what_is_in_the_way_is_left_alone(classes: Path, tmp_path: Path, setup: str) -> None:
    write(tmp_path / "victim", "precious")
    path = report_path(crash(classes, "store", setup=f"{setup} hs_err_pid$$.log"))
    assert path.name.endswith("-2.log") and LAST_SECTION in path.read_text()
    assert path.with_name(path.name.replace("-2", "")).read_text() == "precious"


def test_named_file_is_replaced_unless_it_is_a_link(classes: Path, tmp_path: Path) -> None:
    old = write(tmp_path / "old.log", "precious")
    for name, link in (("soft.log", "-s"), ("hard.log", "-P")):
        subprocess.run(["ln", link, old, name], check=True)
        assert report_path(crash(classes, "store", f"-XX:ErrorFile={name}")).name.startswith("hs_err_pid")
        assert old.read_text() == "precious"
        os.unlink(name)
    assert report_path(crash(classes, "store", "-XX:ErrorFile=old.log")) == Path("old.log")
    assert old.read_text().startswith("Tenure ")


def test_temporary_folder_is_the_last_resort(classes: Path) -> None:
    path = report_path(crash(classes, "store", "-XX:ErrorFile=absent/crash.log", setup="cd /proc"))
    text = path.read_text()
    path.unlink()
    assert path.parent == Path("/tmp") and LAST_SECTION in text


@pytest.mark.parametrize("option", ["+ErrorFileToStderr", "ErrorFile=/dev/stderr", "+ErrorFileToStdout"])
def test_report_goes_to_a_stream(classes: Path, tmp_path: Path, option: str) -> None:
    result = crash(classes, "store", f"-XX:{option}")
    assert LAST_SECTION in (result.stdout if "Stdout" in option else result.stderr)
    assert not list(tmp_path.glob("*.log"))


def test_report_is_written_though_nobody_reads_standard_error(classes: Path, tmp_path: Path) -> None:
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    command: list[str | Path] = [TENURE, "-XX:-CreateCoredumpOnCrash", "-cp", classes, "Show", "crash"]
    if RELEASE >= 25:  # Or the program would wait for room to warn of Unsafe.
        command.insert(1, "--sun-misc-unsafe-memory-access=allow")
    status = subprocess.run(command, stderr=writer, timeout=SECONDS).returncode
    os.close(reader)
    os.close(writer)
    (path,) = tmp_path.glob("hs_err_pid*.log")
    assert status == 1 and path.read_text().count("has crashed") == 1 and "at Show.crash" in path.read_text()


def test_commands_run_after_the_report(classes: Path) -> None:
    commands = ["-XX:OnError=head -c 6 hs_err_pid%p.log", "-XX:OnError=echo ' again'"]
    result = crash(classes, "store", *commands, "-XX:-CreateCoredumpOnCrash")
    assert (result.returncode, result.stdout) == (1, "Tenure again\n")
