"""One build on the machines that Arm has: each size of page and of address space, and a later JDK."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from emulation import BUILD, run
from test_aarch64 import HERE, JAVA, compile_java, run_probes

TENURE = BUILD / "bin/tenure"


@pytest.mark.parametrize("binary", ["bin/tenure", "lib/tenure/launcher", "lib/tenure/libjvm.so"])
def test_segments_suit_the_largest_page(binary: str) -> None:
    listing = run("aarch64-linux-gnu-readelf", "-lW", BUILD / binary)
    assert set(re.findall(r"^ *LOAD .* (\S+)$", listing, re.M)) == {"0x10000"}
    ((start, size),) = re.findall(r"GNU_RELRO +\S+ (\S+) \S+ \S+ (\S+)", listing)
    assert (int(start, 16) + int(size, 16)) % 0x10000 == 0


def test_the_command_and_one_cache_serve_each_size_of_page(tmp_path: Path) -> None:
    run("javac", "-d", tmp_path, HERE / "Pages.java")
    (tmp_path / "mapped").write_bytes(bytes(70_001) + b"\x07" * 10)
    command: list[str | Path] = [HERE / "emulate", TENURE, "-Xbatch", "-XX:+PrintCacheUse", "-cp", tmp_path, "Pages"]
    for kilobytes in (4, 64, 16):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PRETENDED_PAGE_KB": str(kilobytes)}
        result = subprocess.run([*command, tmp_path / "mapped"], capture_output=True, text=True, env=environment)
        assert result.stdout == f"{kilobytes * 1024} 7\n", result.stderr
        assert "the snapshot: restored" in result.stderr


def bare_java(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    """Without the libraries that the emulation preloads."""
    environment["JDK_ALTERNATE_VM"] = f"{BUILD}/lib/tenure"
    qemu = ["qemu-aarch64-static", "-L", f"{BUILD}/root", "-E", ",".join(map("=".join, environment.items()))]
    java = [f"{BUILD}/root/usr/lib/jvm/unwrapped/bin/java", *arguments]
    return subprocess.run([*qemu, *java], capture_output=True, text=True)


def test_no_snapshot_is_saved_in_a_small_address_space(tmp_path: Path) -> None:
    """Left to itself, qemu maps as a kernel with 39 bits does."""
    archive = shutil.copy(BUILD / "lib/tenure/jdk17.archive", tmp_path)
    result = bare_java(f"-XX:JdkArchiveFile={archive}", "-XX:AddSnapshot=/dev/null", "Nothing")
    assert "address space is too small" in result.stderr


EXPEDITED, SYNC_CORE = 8, 32  # Commands of membarrier. Each is registered by the one that is twice as large.


@pytest.mark.parametrize(("refused", "command"), [(0, SYNC_CORE), (3 * SYNC_CORE, EXPEDITED), (-1, None)])
def test_no_code_is_compiled_that_other_cores_might_miss(refused: int, command: int | None) -> None:
    library = f"{BUILD}/tests/native/librefused_membarrier.so"
    flags = ["-Xbatch", "-XX:CompileThreshold=200", "-version"]
    result = bare_java(*flags, LD_PRELOAD=library, REFUSED_MEMBARRIERS=str(refused), TENURE_CACHE="off")
    assert result.returncode == 0, result.stderr
    assert ("refuses" in result.stderr) == ("interpreted mode" in result.stderr) == (command is None)
    if command:
        # To register is slow once there is a second thread.
        calls = [f"{2 * command} by first", f"{command} by first", f"{command} by other"]
        assert set(re.findall("membarrier (.*)", result.stdout)) == set(calls)


def test_a_misaligned_atomic_access_throws(tmp_path: Path) -> None:
    compile_java("Misaligned", tmp_path)
    assert run(JAVA, "-Xbatch", "-cp", tmp_path, "Misaligned", TENURE_CACHE="off").split() == [*"22222", "0"]


def test_virtual_threads_and_foreign_calls_of_jdk_25(monkeypatch: pytest.MonkeyPatch) -> None:
    """Its libraries sign their return addresses, on a processor that can."""
    jdk = run(HERE.parents[1] / "scripts/find-jdk", "25").strip()
    monkeypatch.setenv("PATH", f"{jdk}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("TENURE_AARCH64_JDK", "25")
    monkeypatch.setenv("QEMU_CPU", "max,pauth-impdef=on")
    run_probes("", ["MixedFrames", "ParkedFramesMove", "DeoptimizeParked", "Upcalls", "ReferenceKinds"])
