"""The commands of jcmd that report on the VM as a whole, or change what it records."""

import re
import signal
from itertools import takewhile
from pathlib import Path

from clients import ask, await_that, jcmd_request, known, socket_of, tool
from support import NATIVE_AGENT, SECONDS, TENURE, VM_NAME, lines, started

LISTENING = "-XX:+StartAttachListener"


def command(pid: int, line: str, succeeds: bool = True) -> str:
    await_that(socket_of(pid).exists)
    status, _, answer = ask(pid, jcmd_request(line)).partition("\n")
    assert (status == "0") == succeeds, answer
    return answer


def test_info_shows_the_whole_vm(classes: Path) -> None:
    with known(classes, LISTENING, "-Xmx64m", "-XX:MaxInlineLevel=7") as pid:
        command(pid, "GC.run")
        info = command(pid, "VM.info")
        assert tool("jinfo", "-flag", "MaxInlineLevel", pid) == "-XX:MaxInlineLevel=7"
    for part in (VM_NAME, "java_command: Known rest", "-XX:MaxHeapSize=67108864", "Eden", "pause ends", '"main" nid='):
        assert part in info


def test_logs_change_while_the_vm_runs(classes: Path) -> None:
    with known(classes, LISTENING) as pid:
        command(pid, "GC.run")
        command(pid, 'VM.log output="file=late log" what=gc,safepoint decorators=level output_options=filecount=2')
        assert "#2: file=late log all=off,gc=info,safepoint=info level filecount=2," in command(pid, "VM.log list")
        command(pid, "GC.run")
        command(pid, "VM.log rotate")
        assert re.fullmatch(
            r"\[info\] GC\(\d+\) Pause Full .*", re.findall(".*Pause.*", Path("late log.0").read_text())[0]
        )

        assert "Invalid level 'loud'" in command(pid, "VM.log output=#2 what=gc=off,gc+heap=loud", succeeds=False)
        assert "no output #9" in command(pid, "VM.log output=#9 what=gc", succeeds=False)
        assert "No such file" in command(pid, "VM.log output=absent/log what=gc", succeeds=False)
        assert "no such log: jni" in command(pid, "VM.log what=jni", succeeds=False)
        command(pid, "VM.log output=#2 what=safepoint=off")
        command(pid, "VM.log rotate")
        command(pid, "GC.run")
        command(pid, "VM.log disable")
        command(pid, "GC.run")
        text = Path("late log").read_text()
        assert text.count("Pause Full") == 1 and "Safepoint" not in text
        assert "late log" not in command(pid, "VM.log list")


def test_perf_map_on_request(classes: Path) -> None:
    with known(classes, LISTENING, "-Xbatch") as pid:
        path = Path(f"/tmp/perf-{pid}.map")
        command(pid, "Compiler.perfmap")
        command(pid, "Compiler.perfmap")
        entries = path.read_text().splitlines()
        path.unlink()
    assert entries and len(set(entries)) == len(entries)
    assert all(re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ \S+\(\S* \[\w+\]", entry) for entry in entries)


def test_native_memory_is_compared_with_a_baseline(classes: Path) -> None:
    with started(TENURE, LISTENING, "-cp", classes, "Options", "grow") as process:
        assert process.stdin and process.stdout
        assert "No baseline" in command(process.pid, "VM.native_memory summary.diff", succeeds=False)
        assert command(process.pid, "VM.native_memory baseline") == "Baseline taken\n"
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "grown\n"
        difference = command(process.pid, "VM.native_memory summary.diff scale=MB")
        assert re.search(r"Java heap \(.*committed=\d+MB \+3\dMB\)", difference), difference
        assert "+" not in command(process.pid, "VM.native_memory summary")
        process.stdin.close()
        assert process.wait(SECONDS) == 0


def test_reports_at_exit(classes: Path) -> None:
    options = ["-XX:+PrintNMTStatistics", "-XX:+DumpPerfMapAtExit", "-Xcomp"]
    pid, *report = lines("sh", "-c", 'echo $$; exec "$@"', "sh", TENURE, *options, "-cp", classes, "Show", "echo")
    path = Path(f"/tmp/perf-{pid}.map")
    text = path.read_text()
    path.unlink()
    assert " Show.main(" in text and "Native Memory Tracking:" in report


def test_agents_can_be_locked_out(classes: Path) -> None:
    with known(classes, LISTENING, "-XX:-EnableDynamicAgentLoading") as pid:
        assert "EnableDynamicAgentLoading" in command(pid, f"JVMTI.agent_load {NATIVE_AGENT}", succeeds=False)
        assert "EnableDynamicAgentLoading" in ask(pid, f"1\0load\0{NATIVE_AGENT}\0true\0\0".encode())
        assert NATIVE_AGENT.name not in Path(f"/proc/{pid}/maps").read_text()


def test_quit_signal_can_list_concurrent_locks(classes: Path) -> None:
    with started("env", "--default-signal", TENURE, "-XX:+PrintConcurrentLocks", "-cp", classes, "Known") as process:
        process.send_signal(signal.SIGQUIT)
        assert process.stdout
        dump = "".join(takewhile(lambda line: not line.startswith('"Finalizer"'), process.stdout))
        process.terminate()
        process.wait(SECONDS)
    assert "Locked ownable synchronizers:" in dump
