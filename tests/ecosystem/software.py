"""Running commands and servers."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).parent / "programs"
BUILD = Path(os.environ.get("TENURE_BUILD", ROOT / "build")).resolve()
SOFTWARE = BUILD / "software"  # From conda-forge, a folder for each package.
JDK = Path(subprocess.check_output([ROOT / "scripts/find-jdk"], text=True).strip())
RELEASE = int(re.findall(r'^JAVA_VERSION="(\d+)', (JDK / "release").read_text(), re.MULTILINE)[0])
LOOPBACK = "127.0.0.1"
LOOPBACK_IN_PROC = ("0100007F", "0000000000000000FFFF00000100007F")
SECONDS = 600

Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Vm:
    home: Path
    name: str

    def runs(self, process: Process) -> bool:
        return str((self.home / "lib/server/libjvm.so").resolve()) in Path(f"/proc/{process.pid}/maps").read_text()


def fails_from(release: int, reason: str) -> pytest.MarkDecorator:
    """Skips a test whose software does not run on HotSpot either, from this release of the JDK on."""
    return pytest.mark.skipif(release <= RELEASE, reason=f"not on JDK {RELEASE}, even with HotSpot: {reason}")


def run(*command: str | Path, stdin: str = "", seconds: int = SECONDS) -> str:
    """The standard output of a command that must succeed."""
    result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=seconds)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-8000:]
    return result.stdout


def class_path(*jars: str) -> str:
    """The working folder, and jars from Debian's packages."""
    return ":".join([".", *(f"/usr/share/java/{jar}.jar" for jar in jars)])


def compile_program(name: str, path: str, release: int = 17) -> None:
    run("javac", f"--release={release}", "-cp", path, "-d", ".", PROGRAMS / f"{name}.java")


def write(name: str, content: str) -> Path:
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]
    return ports


def ask(port: int, method: str, path: str, body: str = "", **headers: str) -> dict[str, Any]:
    """The answer, in JSON, to a request that must succeed. An underscore in a header's name stands for a hyphen."""
    with closing(HTTPConnection(LOOPBACK, port, timeout=SECONDS)) as connection:
        connection.request(method, path, body.encode(), {key.replace("_", "-"): text for key, text in headers.items()})
        response = connection.getresponse()
        answer = response.read()
    assert response.status < 300, answer
    return dict(json.loads(answer))


def listeners(process: Process) -> list[tuple[str, int]]:
    """The address, as the kernel prints it, and the port of each TCP socket on which the process listens."""
    own = set()
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            own.add(os.readlink(descriptor))
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    ends = [row[1].split(":") for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
    return [(address, int(port, 16)) for address, port in ends]


def wait_until(condition: Callable[[], object], *processes: Process) -> None:
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert all(process.poll() is None for process in processes), "a process has ended"
        assert time.monotonic() < deadline, "out of time"
        time.sleep(0.5)


@contextmanager
def background(log: str, *command: str | Path) -> Iterator[Process]:
    """A process that is killed afterwards, with its children. A failed test shows the end of its log."""
    with open(log, "wb") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
        )
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            print(f"--- {log}\n{Path(log).read_text(errors='replace')[-3000:]}")


@contextmanager
def server(vm: Vm, port: int, *command: str | Path) -> Iterator[Process]:
    """A process that runs on the VM, has the port, and listens on loopback only. Its log is PORT.log."""
    with background(f"{port}.log", *command) as process:
        wait_until(lambda: any(own == port for _, own in listeners(process)), process)
        assert vm.runs(process)
        assert all(address in LOOPBACK_IN_PROC for address, _ in listeners(process))
        yield process
