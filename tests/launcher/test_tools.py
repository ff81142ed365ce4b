"""The JDK's own clients, running on HotSpot, against programs/Known.java on Tenure."""

import os
import pwd
import re
import signal
import socket
import stat
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from hprof import Dump
from support import JDK, SECONDS, TENURE, VM_NAME, home, lines, run, started

COLLECTORS = ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseConcMarkSweepGC", "-XX:+UseG1GC"]
SIZES = ["-Xms40m", "-Xmx40m", "-Xmn10m", "-XX:SurvivorRatio=8"]
ITEMS = 12345
COUNTERS = Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}")
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
LOOPBACK = "-Djava.rmi.server.hostname=127.0.0.1"

needs_mounts = pytest.mark.skipif(run("unshare", "-Urm", "true").returncode != 0, reason="no user namespaces")


def client(name: str, *arguments: object) -> list[str | Path]:
    return [JDK / "bin" / name, *(f"-J{flag}" for flag in QUICK), *map(str, arguments)]


def tool(name: str, *arguments: object) -> str:
    return "\n".join(lines(*client(name, *arguments)))


def jstat(option: str, pid: int) -> dict[str, str]:
    names, values = tool("jstat", option, pid).replace("No GC", "None").splitlines()
    return dict(zip(names.split(), values.split(), strict=False))


def await_that(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def await_counters(pid: int) -> Path:
    counters = COUNTERS / str(pid)
    await_that(lambda: counters.exists() and counters.stat().st_size)
    return counters


@contextmanager
def known(classes: Path, *flags: str) -> Iterator[int]:
    """It must still be running at the end, and then leave no file behind."""
    with started(TENURE, *flags, "-cp", classes, "Known", "rest") as process:
        yield process.pid
        process.terminate()
        assert process.wait(SECONDS) == 128 + signal.SIGTERM
        assert not socket_of(process.pid).exists() and not (COUNTERS / str(process.pid)).exists()


def socket_of(pid: int) -> Path:
    return Path(f"/tmp/.java_pid{pid}")


def connect(pid: int) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(socket_of(pid)))
    connection.settimeout(SECONDS)
    return connection


def ask(pid: int, request: bytes) -> str:
    with connect(pid) as connection, suppress(ConnectionError):
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile(errors="replace").read()
    return ""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def jcmd_request(line: str) -> bytes:
    return f"1\0jcmd\0{line}\0\0\0".encode()


def after_mounting(script: str, *command: str | Path) -> list[str | Path]:
    """The command, in a view of the file systems that is its own."""
    return ["unshare", "-Urm", "sh", "-ec", script + '; exec "$@"', "sh", *command]


def check_dump(path: Path) -> None:
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    dump = Dump(path)
    statics = dump.statics("Known")
    assert dump.arrays[statics["large"]] == tuple(range(300_000))
    item = statics["items"]
    for number in reversed(range(ITEMS)):
        name, fields = dump.instances[item]
        item = fields["next"]
        assert (name, fields) == (
            "Known$Item",
            {"number": number, "wide": 0x0102030405060708, "small": -2, "next": item},
        )
    assert item == 0
    assert [own in dump.roots for own, (name, _) in dump.instances.items() if name == "Known$OnStack"] == [True]
    assert list(dump.names.values()).count("Known$OnStack") == 2
    assert dump.instances.keys() | dump.arrays.keys() <= dump.reachable()


@pytest.mark.parametrize("collector", COLLECTORS)
def test_heap_and_threads_are_shown_as_they_are(classes: Path, collector: str) -> None:
    with known(classes, collector, *SIZES, "-Xlog:gc:gc.log") as pid:
        assert re.search(rf"^ *\d+: +{ITEMS} +{ITEMS * 32}  Known\$Item$", tool("jmap", "-histo:live", pid), re.M)
        assert "Heap dump file created" in tool("jmap", "-dump:live,file=a dump.hprof", pid)
        check_dump(Path("a dump.hprof"))

        stacks = tool("jstack", "-l", pid)
        left, right = (stacks.partition(f'\n"{name}" #')[2].partition('\n"')[0] for name in ("left", "right"))
        (monitor,) = re.findall(r"Known.java:\d+\)\n\t- locked (<\w+>) \(a \[I\)", left)
        (lock,) = re.findall(r"parking to wait for  (<\w+>)", left)
        assert "BLOCKED" in right and f"waiting to lock {monitor}" in right
        assert f"Locked ownable synchronizers:\n\t- {lock}" in right
        assert 'which is held by "left"' in stacks and "Found 1 deadlock." in stacks

        heap = tool("jcmd", pid, "GC.heap_info")
        (old_kilobytes,) = re.findall(r"total 30720K, used (\d+)K", heap)
        await_that(lambda: abs(float(jstat("-gc", pid)["OU"]) - int(old_kilobytes)) <= 1)
        gc, log = jstat("-gc", pid), Path("gc.log").read_text()
        assert [gc[name] for name in ("S0C", "S1C", "EC", "OC", "CCSC")] == [
            "1024.0",
            "1024.0",
            "8192.0",
            "30720.0",
            "-",
        ]
        assert (int(gc["YGC"]), int(gc["FGC"])) == (log.count("Pause Young"), log.count("Pause Full"))
        assert int(gc["YGC"]) >= 2 and 2700 < int(old_kilobytes) < 6000


def test_jstat_counts_a_concurrent_cycle_by_its_pauses_only(classes: Path) -> None:
    with known(classes, "-XX:+UseConcMarkSweepGC", "-XX:+ExplicitGCInvokesConcurrent", "-Xlog:gc:gc.log") as pid:

        def agrees_with_the_log() -> bool:
            gc, log = jstat("-gc", pid), Path("gc.log").read_text()
            logged = [len(re.findall(f"Pause ({names})", log)) for names in ("Young", "Full", "Remark|Cleanup")]
            return [int(gc[name]) for name in ("YGC", "FGC", "CGC")] == logged and logged[-1] >= 2

        await_counters(pid)
        await_that(agrees_with_the_log)


def test_jstat_on_tenure_does_not_find_a_killed_process(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Known", "rest") as process:
        counters = await_counters(process.pid)
    result = run(home() / "bin/jstat", "-J-XX:-UsePerfData", "-gc", str(process.pid))
    counters.unlink(missing_ok=True)
    assert result.stdout == "" and f"{process.pid} not found" in result.stderr


def test_jstat_has_each_view(classes: Path) -> None:
    with known(classes, *SIZES, "-Xbatch", "-Xlog:class+load,class+unload:classes.log") as pid:
        tool("jcmd", pid, "GC.run")
        await_that(lambda: "Diagnostic Command" in tool("jstat", "-gccause", pid))
        assert 8 < float(jstat("-gcutil", pid)["O"]) < 20
        capacity = jstat("-gccapacity", pid)
        assert [capacity[name] for name in ("NGCMX", "NGC", "OGCMX")] == ["10240.0", "10240.0", "30720.0"]
        counts = jstat("-class", pid)
        assert (int(counts["Loaded"]), counts["Unloaded"]) == (Path("classes.log").read_text().count("source:"), "1")
        compiler = jstat("-compiler", pid)
        assert int(compiler["Compiled"]) > 0 and compiler["Failed"] == "0"


def test_jcmd_and_jinfo_answer(classes: Path) -> None:
    with known(classes, "-Dcolour=grün", "-Xmx64m") as pid:
        assert not socket_of(pid).exists()
        expected = {
            "help": r"GC.heap_dump\nGC.heap_info\n",
            "help Thread.print": r"Syntax: Thread.print \[-l\]",
            "Thread.print": r'"main" #1 .*\n.*TIMED_WAITING \(sleeping\)\n\tat java.lang.Thread.sleep\(java.base@17',
            "GC.class_histogram": rf" {ITEMS} +{ITEMS * 32}  Known\$Item",
            'GC.heap_dump "by jcmd.hprof"': r"Heap dump file created \[\d+ bytes",
            "VM.flags": r"-XX:MaxHeapSize=67108864 ",
            "VM.system_properties": r"colour=gr\\u00FCn",
            "VM.version": rf"{VM_NAME} version .*\nJDK 17",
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
        assert ask(pid, jcmd_request("JFR.start")) == "1\nTenure has no flight recorder.\n"
        with ExitStack() as stalled:
            for number in range(40):
                connection = stalled.enter_context(connect(pid))
                connection.sendall(jcmd_request("VM.system_properties") if number % 2 else b"1\0")
            assert ask(pid, jcmd_request("GC.run")) == "0\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_is_refused_even_if_the_socket_is_open_to_all(classes: Path) -> None:
    with known(classes, "-XX:+StartAttachListener") as pid:
        socket_of(pid).chmod(0o666)
        os.seteuid(pwd.getpwnam("nobody").pw_uid)
        try:
            answer = ask(pid, jcmd_request("VM.version"))
        finally:
            os.seteuid(0)
        assert answer == "" and VM_NAME in ask(pid, jcmd_request("VM.version"))


def test_command_that_comes_during_start_up_waits_for_the_library(classes: Path) -> None:
    command: list[str | Path] = [home() / "bin/java", "-Xrs", "-XX:CollectAtEvery=50", "-cp", classes, "Show", "stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        await_that(socket_of(process.pid).exists)
        assert ask(process.pid, jcmd_request("JVMTI.agent_load missing.jar")) and process.poll() is None
        assert f"java.vm.name={VM_NAME}" in ask(process.pid, jcmd_request("VM.system_properties"))
    assert process.returncode == 0


def test_full_heap_can_be_inspected(classes: Path) -> None:
    with started(TENURE, "-Xmx12m", "-cp", classes, "Known", "fill") as process:
        assert re.search(r"^ +1: +\d{4,} +\d{7}  \[B", tool("jmap", "-histo", process.pid), re.M)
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


@pytest.mark.parametrize(("collector", "is_remote"), zip(COLLECTORS, [False, True] * 2, strict=True))
def test_jmx_client(classes: Path, collector: str, is_remote: bool) -> None:
    port = free_port()
    settings = [f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false"] if is_remote else []
    properties = [f"-Dcom.sun.management.jmxremote.{setting}" for setting in settings]
    with known(classes, collector, LOOPBACK, *properties) as pid:
        target = f"service:jmx:rmi:///jndi/rmi://127.0.0.1:{port}/jmxrmi" if is_remote else str(pid)
        assert lines(JDK / "bin/java", *QUICK, "-cp", classes, "JmxClient", target, "größe.hprof") == [
            VM_NAME,
            "[left awaits right, right awaits left]",
            "System.gc()",
            "VM option: HeapDumpPath value: dumps  origin: MANAGEMENT (read-write)",
            str(ITEMS),
        ]
    assert Dump(Path("größe.hprof")).statics("Known")["items"]


def test_heap_is_dumped_when_it_runs_out(classes: Path) -> None:
    Path("dumps").mkdir()
    flags = ["-Xmx12m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps", "-XX:+ExitOnOutOfMemoryError"]
    result = run(TENURE, *flags, "-cp", classes, "Known", "leak")
    (dump,) = Path("dumps").glob("java_pid*.hprof")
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
