"""Attaching and the counters, also where things go wrong. test_tool_values.py checks what the tools show."""

import fcntl
import os
import pwd
import re
import signal
import socket
import stat
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from clients import (
    COUNTERS,
    ITEMS,
    LOOPBACK,
    ask,
    await_counters,
    await_that,
    check_dump,
    client,
    connect,
    free_port,
    jcmd_request,
    known,
    socket_of,
    tool,
)
from support import JDK, NATIVE_AGENT, RELEASE, SECONDS, TENURE, VM_NAME, home, lines, run, started

needs_mounts = pytest.mark.skipif(run("unshare", "-Urm", "true").returncode != 0, reason="no user namespaces")


def after_mounting(script: str, *command: str | Path) -> list[str | Path]:
    """The command, in a view of the file systems that is its own."""
    return ["unshare", "-Urm", "sh", "-ec", script + '; exec "$@"', "sh", *command]


def test_jstat_on_tenure_does_not_find_a_killed_process(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Known", "rest") as process:
        counters = await_counters(process.pid)
    result = run(home() / "bin/jstat", "-J-XX:-UsePerfData", "-gc", str(process.pid))
    counters.unlink(missing_ok=True)
    assert result.stdout == "" and re.search(f"{process.pid} not found|not attach to {process.pid}", result.stderr)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_jstat_on_tenure_trusts_only_a_file_of_the_process_user(classes: Path) -> None:
    with known(classes) as pid:
        counters = await_counters(pid)
        command: list[str | Path] = [home() / "bin/jstat", "-J-XX:-UsePerfData", "-class", str(pid)]
        assert lines(*command)[0].startswith("Loaded")
        os.chown(counters, pwd.getpwnam("nobody").pw_uid, -1)
        assert re.search(f"{pid} not found|not attach to {pid}", run(*command).stderr)


def test_jcmd_and_jinfo_answer(classes: Path) -> None:
    with known(classes, "-Dcolour=grün", "-Xmx64m") as pid:
        assert not [name for name in Path(f"/proc/{pid}/fd").glob("*") if name.is_socket() and int(name.name) > 2]
        expected = {
            "help": r"GC.heap_dump\nGC.heap_info\n",
            "help Thread.print": r"Syntax: Thread.print \[-l\]",
            "Thread.print": r'"main" #\d .*\n.*TIMED_WAITING \(sleeping\)\n\tat java.lang.Thread.sleep\w*\(java.base@',
            "GC.class_histogram": rf" {ITEMS} +{ITEMS * 32}  Known\$Item",
            'GC.heap_dump "by jcmd.hprof"': r"Heap dump file created \[\d+ bytes",
            "VM.flags": r"-XX:MaxHeapSize=67108864 ",
            "VM.system_properties": r"colour=gr\\u00FCn",
            "VM.version": rf"{VM_NAME} version .*\nJDK {RELEASE}",
            "VM.uptime": r"\n\d+\.\d{3} s\n",
            "VM.classloaders show-classes": r'\n {6}\+-- "guest", \S+URLClassLoader \(1 classes\)\n +Known\$OnStack',
            "VM.metaspace": r"Total Usage - \d loaders, \d{3,4} classes",
            "VM.native_memory summary scale=MB": r"Java heap \(reserved=\d+MB, committed=\d\d?MB\)",
        }
        Path("commands").write_text("\n".join(expected))
        answers = tool("jcmd", pid, "-f", "commands")
        assert [command for command, pattern in expected.items() if not re.search(pattern, answers)] == []
        assert "passer-by" not in answers
        assert "jvm_args: -Dcolour=grün -Xmx64m \njava_command: Known rest" in tool("jinfo", pid)
        tool("jinfo", "-flag", "+HeapDumpOnOutOfMemoryError", pid)
        assert tool("jinfo", "-flag", "HeapDumpOnOutOfMemoryError", pid) == "-XX:+HeapDumpOnOutOfMemoryError"
        assert "cannot be changed" in run(*client("jinfo", "-flag", "NewRatio=3", pid)).stderr
        assert "File exists" in ask(pid, jcmd_request("GC.heap_dump commands"))
        assert Path("commands").read_text().startswith("help")
        assert "file created" in ask(pid, jcmd_request("GC.heap_dump -overwrite commands"))
        os.mkfifo("pipe")
        assert "File exists" in ask(pid, jcmd_request("GC.heap_dump -overwrite pipe")) and Path("pipe").is_fifo()
        assert socket_of(pid).stat().st_mode == stat.S_IFSOCK | 0o600
        socket_of(pid).unlink()
        assert VM_NAME in tool("jcmd", pid, "VM.version")


def test_bad_clients_harm_nobody(classes: Path) -> None:
    with known(classes, "-XX:+StartAttachListener", "-Dlong=" + "x" * 120_000, "-Dmore=" + "y" * 120_000) as pid:
        assert ask(pid, b"") == ask(pid, b"1\0jcmd") == ask(pid, b"\xff" * 100_000) == ""
        assert ask(pid, b"\0" * 100) == "101\n"
        assert ask(pid, b"1\0%n%s\xff\0\0\0\0").startswith("1\nOperation %n%s")
        for line in ("No.such", "GC.run now", "Thread.print -x", "GC.heap_dump", "VM.set_flag", "help '"):
            assert ask(pid, jcmd_request(line)).startswith("1\n")
        with ExitStack() as stalled:
            for number in range(40):
                connection = stalled.enter_context(connect(pid))
                connection.sendall(jcmd_request("VM.system_properties") if number % 2 else b"1\0")
            assert ask(pid, jcmd_request("GC.run")) == "0\n"


def test_sigquit_with_an_output_that_nobody_reads_keeps_nothing_waiting(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Known", "rest") as process:
        output = process.stdout
        assert output
        room = fcntl.fcntl(output, fcntl.F_SETPIPE_SZ, 4096)
        with open(f"/proc/{process.pid}/fd/1", "wb") as same_pipe:
            same_pipe.write(b"." * room)
        process.send_signal(signal.SIGQUIT)
        assert VM_NAME in tool("jcmd", process.pid, "VM.version")
        for _ in range(10):
            assert ask(process.pid, b"1\0datadump\0\0\0\0") == "0\n"
        process.terminate()
        assert process.wait(SECONDS) == 128 + signal.SIGTERM


def version_for(user: str, pid: int) -> str:
    entry = pwd.getpwnam(user)
    os.setegid(entry.pw_gid)
    os.seteuid(entry.pw_uid)
    try:
        return ask(pid, jcmd_request("VM.version"))
    finally:
        os.seteuid(0)
        os.setegid(0)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_only_the_own_user_and_root_may_attach(classes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TENURE_CACHE", "off")
    user = ["setpriv", "--reuid=nobody", f"--regid={pwd.getpwnam('nobody').pw_gid}", "--clear-groups"]
    reads_all = ["--securebits=+no_setuid_fixup", "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    with started(*user, *reads_all, home() / "bin/java", "-XX:-UsePerfData", "-cp", classes, "Known") as process:
        assert VM_NAME in tool("jcmd", process.pid, "VM.version")
        socket_of(process.pid).chmod(0o666)
        assert VM_NAME in version_for("nobody", process.pid) and version_for("daemon", process.pid) == ""
        process.terminate()
        process.wait(SECONDS)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_is_refused_even_if_the_socket_is_open_to_all(classes: Path) -> None:
    with known(classes, "-XX:+StartAttachListener") as pid:
        socket_of(pid).chmod(0o666)
        assert version_for("nobody", pid) == "" and VM_NAME in version_for("root", pid)


def test_command_that_comes_during_start_up_waits_for_the_library(classes: Path) -> None:
    command: list[str | Path] = [home() / "bin/java", "-Xrs", "-XX:CollectAtEvery=50", "-cp", classes, "Show", "stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        await_that(socket_of(process.pid).exists)
        assert ask(process.pid, jcmd_request(f'JVMTI.agent_load "{NATIVE_AGENT}" early')) == "0\nreturn code: 0\n"
        assert f"java.vm.name={VM_NAME}" in ask(process.pid, jcmd_request("VM.system_properties"))
    assert process.returncode == 0


def test_reading_the_cpu_time_of_a_thread_stops_no_other(classes: Path) -> None:
    stops = lines(TENURE, "-Xint", "-Xlog:safepoint", "-cp", classes, "Known", "poll")
    assert stops and [line for line in stops if '"Collect"' not in line] == []


def test_full_heap_can_be_inspected(classes: Path) -> None:
    with started(TENURE, "-Xmx12m", "-cp", classes, "Known", "fill") as process:
        assert re.search(r"^ +1: +\d{4,} +\d{7}  \[B", tool("jmap", "-histo:live", process.pid), re.M)
        process.terminate()
        process.wait(SECONDS)


def test_heap_dump_is_streamed(classes: Path) -> None:
    def peak_kilobytes() -> int:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])

    with started(TENURE, "-Xmx64m", "-XX:+StartAttachListener", "-cp", classes, "Known", "fill") as process:
        before = peak_kilobytes()
        assert "file created" in ask(process.pid, jcmd_request("GC.heap_dump -all full.hprof"))
        assert Path("full.hprof").stat().st_size > 50 << 20 and peak_kilobytes() - before < 8 << 10
        process.terminate()
        process.wait(SECONDS)


def test_management_agent_starts_and_stops_on_request(classes: Path) -> None:
    port = free_port()
    settings = [f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false"]
    with known(classes, LOOPBACK) as pid:
        tool("jcmd", pid, "ManagementAgent.start", *(f"jmxremote.{setting}" for setting in settings))
        socket.create_connection(("127.0.0.1", port)).close()
        assert ask(pid, jcmd_request("ManagementAgent.stop")) == "0\n"
        assert "AgentConfigurationError" in ask(pid, jcmd_request("ManagementAgent.start"))


def test_flags_keep_tools_out(classes: Path) -> None:
    with started(TENURE, "-XX:+DisableAttachMechanism", "-XX:-UsePerfData", "-cp", classes, "Known") as process:
        Path(f".attach_pid{process.pid}").touch()
        process.send_signal(signal.SIGQUIT)
        assert process.stdout and any(line.startswith("Full thread dump") for line in process.stdout)
        assert not socket_of(process.pid).exists() and not (COUNTERS / str(process.pid)).exists()


@pytest.mark.parametrize(("path", "name"), [("dumps", r"java_pid\d+.hprof"), ("dumps/of-%p", r"of-\d+")])
def test_heap_is_dumped_when_it_runs_out(classes: Path, path: str, name: str) -> None:
    Path("dumps").mkdir()
    flags = ["-Xmx12m", "-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={path}", "-XX:+ExitOnOutOfMemoryError"]
    result = run(TENURE, *flags, "-cp", classes, "Known", "leak")
    (dump,) = Path("dumps").iterdir()
    assert re.fullmatch(name, dump.name)
    assert result.returncode == 3 and f"Heap dump file created [{dump.stat().st_size} bytes" in result.stdout
    check_dump(dump)


@needs_mounts
def test_full_disk_loses_the_dump_the_log_and_the_counters_only(classes: Path) -> None:
    full = "/tmp/hsperfdata_root"
    script = f"mkdir -p {full}; mount -t tmpfs -o size=4k,mode=755 none {full}; echo >{full}/filler"
    command: list[str | Path] = [home() / "bin/java", f"-Xlog:gc:{full}/gc.log", "-cp", classes, "Known"]
    with started(*after_mounting(script, *command)) as process:
        assert "No space left" in run(*client("jcmd", process.pid, "GC.heap_dump", f"{full}/dump")).stderr
        assert sorted(os.listdir(f"/proc/{process.pid}/root{full}")) == ["filler", "gc.log"]
        process.terminate()
        assert process.wait(SECONDS) == 128 + signal.SIGTERM


@needs_mounts
def test_read_only_temporary_folder_only_keeps_tools_out(classes: Path) -> None:
    script = "mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp"
    result = run(
        *after_mounting(script, home() / "bin/java", "-XX:+StartAttachListener", "-cp", classes, "Known", "spin")
    )
    assert result.returncode == 0
    assert re.fullmatch(r"Tenure.*: tools cannot attach through .*: Read-only file system\n", result.stderr)


@needs_mounts
def test_jps_sees_the_program_in_spite_of_stale_files(classes: Path) -> None:
    folder, dead = "/tmp/hsperfdata_root", 2**22 + 1
    script = f"""mkdir -p {folder}; for each in /tmp/hsperfdata_*; do mount -t tmpfs -o mode=755 none "$each"; done
        echo rubbish | tee {folder}/$$ {folder}/{dead} >/tmp/.java_pid$$"""
    with started(*after_mounting(script, home() / "bin/java", "-Xmx50m", "-cp", classes, "Known", "rest")) as process:
        pid = process.pid
        inside = Path(f"/proc/{pid}/root{folder}")
        await_that(lambda: os.listdir(inside) == [str(pid)] and (inside / str(pid)).stat().st_size > 4096)
        beside = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials"]
        for jdk in (JDK, home()):
            assert lines(*beside, jdk / "bin/jps", "-J-XX:-UsePerfData", "-mv") == [f"{pid} Known rest -Xmx50m"]
        assert VM_NAME in tool("jcmd", pid, "VM.version")
        process.terminate()
        process.wait(SECONDS)


def test_counters_cut_short_do_no_harm(classes: Path) -> None:
    with known(classes) as pid:
        counters = await_counters(pid)
        assert stat.S_IMODE(counters.stat().st_mode) == 0o600
        os.truncate(counters, 0)
        await_that(lambda: counters.stat().st_size)
