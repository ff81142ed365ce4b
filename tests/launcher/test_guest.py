"""The VM inside a process that has its own mappings, handlers, stacks and descriptors: see programs/host."""

import os
import re
import signal
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from support import BUILD, JDK, RELEASE, SECONDS, home, lines, run, started

Command = Callable[..., list[str | Path]]


@pytest.fixture
def host(classes: Path) -> Command:
    """The command line of a scenario."""
    library = home() / "lib/server/libjvm.so"

    def command(scenario: str, *options: str, program: str = "host") -> list[str | Path]:
        return [BUILD / "tests" / program, library, scenario, f"-Djava.class.path={classes}", *options]

    return command


@pytest.mark.parametrize("collector", ["G1", "Serial", "ConcMarkSweep"])
def test_heap_avoids_stray_pages(host: Command, collector: str) -> None:
    assert lines(*host("stray_pages", "-Xmx256m", "-Xbatch", f"-XX:+Use{collector}GC")) == []


def test_stored_code_stays_right_when_places_move(host: Command) -> None:
    for scenario in ("plain", "stray_pages", "large_break", "stray_pages", "no_room_below_16_tb", "plain"):
        assert lines(*host(scenario, "-Xmx256m")) == []


@pytest.mark.parametrize("heap", ["-XX:MaxRAM=64g", "-Xms8g", "-Xmx48g"])
def test_heap_needs_no_low_addresses(host: Command, heap: str) -> None:
    assert lines(*host("no_room_below_16_tb", heap, "-Xbatch")) == []


def test_start_without_low_memory_says_so_and_can_be_tried_again(host: Command) -> None:
    result = run(*host("no_low_memory_at_first"))
    assert result.returncode == 0 and "first 2 GB of addresses" in result.stderr


def test_heap_that_cannot_be_committed_is_an_out_of_memory_error(host: Command) -> None:
    assert lines(*host("data_limit", "-Xmx2g")) == []


@pytest.mark.parametrize(
    "scenario",
    [
        "earlier_handler",
        "broken_pipe",
        "ignored_fault_signal",
        "blocked_signals",
        "handlers_after_the_end",
        "large_stacks",
        "tiny_stack",
        "coroutines",
        "thread_ends_while_attached",
        "forked_children",
    ],
)
def test_scenario(host: Command, scenario: str) -> None:
    assert lines(*host(scenario, "-Xbatch")) == []


@pytest.mark.parametrize("option", ["-Xint", "-XX:MemoryLimit=200m"])
def test_coroutines(host: Command, option: str) -> None:
    assert lines(*host("coroutines", option)) == []


def test_libjsig_keeps_a_later_handler_behind_the_vms(host: Command) -> None:
    assert lines("env", f"LD_PRELOAD={JDK}/lib/libjsig.so", *host("later_handler", "-Xbatch")) == []


def test_host_may_keep_its_handler_first(host: Command) -> None:
    assert lines(*host("handler_comes_first", "-Xbatch", "-XX:+AllowUserSignalHandlers")) == []


def test_one_shot_handler_runs_once(host: Command) -> None:
    result = run(*host("one_shot_handler"))
    assert (result.returncode, result.stdout) == (-signal.SIGABRT, "handled\n")


def test_profiler_stays_within_the_hosts_signal_stack(host: Command, tmp_path: Path) -> None:
    assert lines(*host("small_signal_stacks", f"--profile={tmp_path}/stacks.txt")) == []


def test_refused_profile_leaves_the_hosts_timer_running(host: Command) -> None:
    result = run(*host("another_profiler", "--profile"))
    assert "uses the signal SIGPROF" in result.stdout + result.stderr
    assert result.returncode == 0 and "the timer runs on" in result.stdout


@pytest.mark.skipif([*map(int, re.findall(r"\d+", os.uname().release))] < [6, 4], reason="the timer outlives an exec")
def test_profile_does_not_kill_the_program_of_an_exec(host: Command) -> None:
    assert lines(*host("exec", "--profile", "--by=cpu")) == ["done"]


def test_large_thread_local_data(host: Command) -> None:
    assert lines(*host("threads_of_the_vm", program="host_with_thread_locals")) == []


def test_hooks(host: Command) -> None:
    ended = run(*host("hooks", "-Xlog:gc:stdout:none", "-Xprof"))
    assert (ended.returncode, ended.stderr) == (7, "")
    warning, log, last = ended.stdout.splitlines()
    assert warning.startswith("hook for stderr: Tenure warning: -Xprof")
    assert log.startswith("hook for stdout: Using") and last == "exit hook 7"
    assert lines(*host("hooks", "-Xunheard-of"))[0].startswith("hook for stderr: Unrecognized option")
    failed = run(*host("hooks", "-Djava.system.class.loader=Absent"))
    assert (failed.returncode, failed.stderr) == (1, "") and "abort hook" in failed.stdout.splitlines()


def test_failed_start_leaves_no_trace(host: Command) -> None:
    result = run(*host("retries"))
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (0, "", 3)
    late = run(*host("late_failure"))
    assert (late.returncode, late.stdout) == (0, "") and "libabsent.so" in late.stderr


@pytest.mark.parametrize("case", ["exit_handler_calls_java", "exit_handler_joins_a_thread", "exit_while_stdio_is_held"])
def test_exit(host: Command, case: str) -> None:
    if case == "exit_while_stdio_is_held" and RELEASE >= 21:
        pytest.skip("the JDK loads libstdc++ on its way out, which waits for stdout at exit, as it does on HotSpot")
    result = run(*host(case, "-XX:+PrintCacheUse"))
    assert (result.returncode, result.stdout) == (7, "done\n")


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_closed_descriptors_are_left_to_the_host(host: Command) -> None:
    options = ["-Xlog:gc,class+load:file=vm.log", "-XX:+PerfMap", "-XX:MemoryLimit=400m", "-XX:+StartAttachListener"]
    with started(*host("daemon", *options, "-XX:DumpLoadedClassList=list")) as process:
        assert process.stdin and process.stdout
        socket, perf_map = Path(f"/tmp/.java_pid{process.pid}"), Path(f"/tmp/perf-{process.pid}.map")
        try:
            wait_until(lambda: any(Path("/tmp").glob(f"hsperfdata_*/{process.pid}")))
            os.write(process.stdin.fileno(), b"\n")
            assert process.stdout.readline() == "daemon\n"
            wait_until(lambda: not socket.exists())
            assert "Tenure" in lines(JDK / "bin/jcmd", str(process.pid), "VM.version")[1]
            os.write(process.stdin.fileno(), b"\n")
            assert process.wait(SECONDS) == 0
            assert "Guest.link" in perf_map.read_text() or "Guest.churn" in perf_map.read_text()
        finally:
            perf_map.unlink(missing_ok=True)
    assert "java.text.Bidi" in Path("vm.log").read_text() and "java/text/Bidi" in Path("list").read_text()
