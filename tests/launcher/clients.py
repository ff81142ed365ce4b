"""Running programs/Known.java on Tenure, and the JDK's own clients on HotSpot."""

import os
import pwd
import signal
import socket
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hprof import Dump
from support import JDK, SECONDS, TENURE, lines, started

COLLECTORS = [f"-XX:+Use{name}GC" for name in ("Serial", "ParNew", "Parallel", "ConcMarkSweep", "G1", "RefCount")]
ITEMS = 12345
COUNTERS = Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}")
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
LOOPBACK = "-Djava.rmi.server.hostname=127.0.0.1"


def client(name: str, *arguments: object) -> list[str | Path]:
    return [JDK / "bin" / name, *(f"-J{flag}" for flag in QUICK), *map(str, arguments)]


def tool(name: str, *arguments: object) -> str:
    return "\n".join(lines(*client(name, *arguments)))


def jstat(option: str, pid: int) -> dict[str, str]:
    names, values = tool("jstat", option, pid).replace("No GC", "None").replace("c Command", "cCommand").splitlines()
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
def known(classes: Path, *flags: str, scenario: str = "rest") -> Iterator[int]:
    """It must still be running at the end, and then leave no file behind."""
    with started(TENURE, *flags, "-cp", classes, "Known", scenario) as process:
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
