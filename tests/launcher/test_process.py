"""How the process meets signals, limits and crashes."""

import re
import signal
from pathlib import Path

import pytest

from support import SECONDS, TENURE, lines, run, started

NO_CORE = ["prlimit", "--core=0"]
# What Exhaust uses up: the limit that makes it scarce, and how the error's message starts.
LIMITS = {
    "heap": ([TENURE, "-Xmx16m"], "Java heap space"),
    "array": ([TENURE, "-Xmx16m"], "Requested array size exceeds VM limit"),
    "classes": ([TENURE, "-XX:MaxMetaspaceSize=12m"], "Metaspace"),
    "direct": ([TENURE, "-XX:MaxDirectMemorySize=1m"], "Cannot reserve 2097152 bytes of direct buffer memory"),
    "threads": (["prlimit", f"--as={9 << 30}", TENURE, "-Xmx16m"], "unable to create native thread"),
}


def exhaust(classes: Path, what: str, *flags: str) -> list[str | Path]:
    return [*map(str, LIMITS[what][0]), *flags, "-cp", classes, "Exhaust", what]


@pytest.mark.parametrize("what", LIMITS)
def test_program_catches_out_of_memory_and_goes_on(classes: Path, what: str) -> None:
    caught, last = lines(*exhaust(classes, what))
    assert caught.startswith(f"caught {LIMITS[what][1]}")
    assert last == "went on"


def test_class_space_has_a_limit_of_its_own(classes: Path) -> None:
    output = lines(TENURE, "-XX:CompressedClassSpaceSize=1m", "-cp", classes, "Exhaust", "classes")
    assert output == ["caught Compressed class space", "went on"]


@pytest.mark.parametrize("what", LIMITS)
def test_exit_on_out_of_memory(classes: Path, what: str) -> None:
    result = run(*exhaust(classes, what, "-XX:+ExitOnOutOfMemoryError"))
    assert result.returncode == 3
    assert result.stdout.startswith(f"Terminating due to java.lang.OutOfMemoryError: {LIMITS[what][1]}")


@pytest.mark.parametrize("what", LIMITS)
def test_heap_dump_on_out_of_memory(classes: Path, what: str) -> None:
    output = lines(*exhaust(classes, what, "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dump"))
    assert output[-1] == "went on"
    assert Path("dump").read_bytes().startswith(b"JAVA PROFILE")


def test_error_that_the_program_makes_up_does_not_end_it(classes: Path) -> None:
    output = lines(TENURE, "-XX:+ExitOnOutOfMemoryError", "-cp", classes, "Exhaust", "pretend")
    assert output == ["caught pretended", "went on"]


def test_command_on_out_of_memory(classes: Path) -> None:
    output = lines(*exhaust(classes, "direct", "-XX:OnOutOfMemoryError=test %p = $PPID && echo command ran"))
    assert output[-3] == "command ran"


def test_crash_on_out_of_memory(classes: Path) -> None:
    result = run(*NO_CORE, *exhaust(classes, "heap", "-XX:+CrashOnOutOfMemoryError"))
    assert result.returncode == -signal.SIGABRT
    assert "Cause: OutOfMemoryError: Java heap space\n" in result.stderr
    assert "\tat Exhaust.take(Exhaust.java:" in result.stderr


@pytest.mark.parametrize("megabytes", [1000, 3000])
def test_default_sizes_fit_a_limited_address_space(classes: Path, megabytes: int) -> None:
    (heap,) = lines("prlimit", f"--as={megabytes << 20}", TENURE, "-cp", classes, "Show", "heap")
    assert megabytes / 5 < int(heap) <= megabytes / 4


def test_crash_report_shows_the_java_stack(classes: Path, tmp_path: Path) -> None:
    result = run(*NO_CORE, TENURE, "-XX:ErrorFile=crash-%p.log", "-cp", classes, "Show", "crash")
    assert (result.returncode, result.stdout) == (-signal.SIGABRT, "")
    assert re.search(r"SIGSEGV.*Address: 0x8\n.*\tat Show.crash\(Show.java:\d+\)\n\tat Show.main", result.stderr, re.S)
    (copy,) = tmp_path.glob("crash-[0-9]*.log")
    assert copy.read_text().startswith(result.stderr.rpartition("The whole report")[0])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signal_runs_the_shutdown_hooks(classes: Path, number: int) -> None:
    with started("env", "--default-signal", TENURE, "-cp", classes, "Show", "hook") as process:
        process.send_signal(number)
        assert process.communicate(timeout=SECONDS)[0] == "hook ran\n"
        assert process.returncode == 128 + number


def test_sigterm_while_the_heap_is_full(classes: Path) -> None:
    with started(TENURE, "-Xmx16m", "-cp", classes, "Exhaust", "heap-and-wait") as process:
        process.terminate()
        assert process.wait(SECONDS / 2) == 128 + signal.SIGTERM


def test_reduced_signal_usage_leaves_sigterm_alone(classes: Path) -> None:
    with started(TENURE, "-Xrs", "-cp", classes, "Show", "hook") as process:
        process.terminate()
        assert process.wait(SECONDS) == -signal.SIGTERM


def test_sigquit_prints_the_threads_and_the_program_goes_on(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Show", "hook") as process:
        process.send_signal(signal.SIGQUIT)
        assert process.stdout and any(line.startswith("Full thread dump") for line in process.stdout)
        process.terminate()
        dump = process.stdout.read()
    assert re.search(r'"main" #\d .*\tat Show.waitWithHook\(Show.java:\d+\).*"Finalizer".*hook ran\n$', dump, re.S)


def test_name_of_a_thread_stays_text(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Show", "named", "\U0001f600\x1b[2J\nforged") as process:
        process.send_signal(signal.SIGQUIT)
        assert process.stdout
        first = next(line for line in process.stdout if line.startswith('"'))
    assert first.startswith('"\U0001f600\\u001b[2J\\u000aforged" #')


def test_sigquit_names_a_deadlock(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Show", "deadlock") as process:
        process.send_signal(signal.SIGQUIT)
        assert process.stdout and any(line.startswith("Full thread dump") for line in process.stdout)
        process.terminate()
        dump = process.stdout.read()
    assert re.search(r"\tat Show.lambda.*\n\t- locked <\w+> \(a java.lang.Class for Show\)", dump)
    assert 'a java.lang.Class),\n  which is held by "other"' in dump
    assert 'ReentrantLock$NonfairSync),\n  which is held by "main"' in dump
