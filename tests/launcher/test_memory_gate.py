"""The one gate for memory: no kind of allocation passes the limit, and no refusal ends the VM."""

import os
import shutil
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from clients import ask, jcmd_request, tool
from memory_mixes import COLLECTORS, run_mix, try_seed
from support import BUILD, TENURE, lines, started, write

MB = 1024 * 1024


@pytest.mark.parametrize("seed", range(len(COLLECTORS)))
def test_a_random_mix_keeps_to_its_limit(classes: Path, seed: int) -> None:
    assert try_seed(classes, seed) is None


@pytest.mark.parametrize(
    ("limit_mb", "words"),
    [
        (128, "-XX:+UseSerialGC MemoryMix 2 200000 chunks"),
        (64, "-Xmn48m -XX:+UseParallelGC MemoryMix 2 100000 chunks"),
        (128, "-Xmn100m -XX:+UseSerialGC MemoryMix 1 190000 hashes"),
        (64, "MemoryMix 1 100000 methods"),
        (64, "MemoryMix 1 100000 blocks"),
        (64, "MemoryMix 1 170000 deflaters"),
        (64, "MemoryMix 1 36000 streams"),
        (64, "MemoryMix 1 100000 stacks"),
        (64, "-Xint MemoryMix 1 150000 stacks"),
        (64, "MemoryMix 1 150000 dumps"),
        (80, "MemoryMix 1 400000 strings"),
    ],
)
def test_no_kind_of_memory_passes_the_limit(classes: Path, limit_mb: int, words: str) -> None:
    outcome = run_mix(classes, f"-XX:MemoryLimit={limit_mb}m {words}")
    assert outcome.fault() is None
    assert outcome.peak_mb < limit_mb


def test_a_large_array_does_not_count_on_holes_that_it_cannot_use(classes: Path) -> None:
    outcome = run_mix(classes, "-XX:MemoryLimit=256m Holes")
    assert outcome.status == 0
    assert outcome.peak_mb < 256


@pytest.mark.parametrize("kind", ["global", "local", "tags", "heap-tags"])
def test_references_and_tags_are_refused_at_the_limit(classes: Path, tmp_path: Path, kind: str) -> None:
    library = shutil.copy(BUILD / "tests/native/libendless_references.so", tmp_path)
    outcome = run_mix(classes, f"-XX:MemoryLimit=48m EndlessReferences {library} {kind}")
    assert (outcome.status, outcome.output) == (0, "refused\n")
    assert outcome.peak_mb < 48


@pytest.mark.parametrize(
    ("wrapper", "words"),
    [
        ("prlimit --as=1100000000", "-Xmx64m -XX:ReservedCodeCacheSize=32m MemoryMix 1 80000 methods"),
        ("prlimit --data=100000000", "-Xmx32m MemoryMix 1 80000 methods"),
        ("prlimit --data=100000000", "-Xmx32m MemoryMix 1 200000 blocks symbols"),
        ("prlimit --data=120000000", "-Xmx48m MemoryMix 1 100000 methods methods symbols strings blocks methods"),
        ("env", "-XX:MaxMetaspaceSize=24m MemoryMix 1 20000 methods"),
    ],
)
def test_a_full_method_area_or_c_heap_is_an_error(classes: Path, wrapper: str, words: str) -> None:
    outcome = run_mix(classes, words, *wrapper.split())
    assert outcome.fault() is None
    assert outcome.output != "done 0\n"


@pytest.mark.parametrize("crowd", ["1500 keep", "600 drop"])
def test_a_crowd_of_threads_gets_its_errors_after_few_collections(classes: Path, tmp_path: Path, crowd: str) -> None:
    log = tmp_path / "gc.log"
    outcome = run_mix(classes, f"-Xmx4m -Xlog:gc:file={log} Crowd {crowd}")
    assert outcome.fault() is None
    assert log.read_text().count("Pause Full") < 1500


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        *((kind, "refused") for kind in ("open", "exists", "class", "private")),
        *((kind, "ready") for kind in ("message", "shared", "unmapped")),
    ],
)
def test_copies_and_mappings_outside_the_heap_keep_to_the_limit(classes: Path, kind: str, answer: str) -> None:
    outcome = run_mix(classes, f"-XX:MemoryLimit=72m HiddenCopies {kind}")
    assert (outcome.status, outcome.output) == (0, f"{answer}\n")
    assert outcome.peak_mb < 72


@pytest.mark.parametrize("way", ["jcmd", "signal"])
def test_a_thread_dump_is_cut_at_the_limit(classes: Path, way: str) -> None:
    with started(TENURE, "-XX:MemoryLimit=48m", "-cp", classes, "HiddenCopies", "stacks") as process:
        assert process.stdout
        if way == "jcmd":
            tool("jcmd", process.pid, "VM.version")
            dump: Iterator[str] = iter(ask(process.pid, jcmd_request("Thread.print")).splitlines())
        else:
            process.send_signal(signal.SIGQUIT)
            dump = process.stdout
        assert "memory limit" in next(line for line in dump if "memory limit" in line or line.startswith('"last"'))
        status = Path(f"/proc/{process.pid}/status").read_text().split()
        assert int(status[status.index("VmHWM:") + 1]) < 48 * 1024


SWEPT = "MemoryMix 1 1500 chunks references hashes methods hot symbols strings blocks growth direct threads stacks"


def refusal_fault(classes: Path, number: int) -> str | None:
    """A single refusal is made up for by freeing memory. Only a row of them ends in the error."""
    collector = COLLECTORS[number // 3 % len(COLLECTORS)]
    flags = f"-XX:RefuseMemoryAt={number} -XX:RefuseMemoryFor={[1, 9, 40][number % 3]} {collector}"
    fault = run_mix(classes, f"{flags} -Xmn2m -XX:+VerifyHeap {SWEPT}").fault()
    return fault and f"{flags}: {fault}"


def test_any_request_may_be_refused(classes: Path) -> None:
    """TENURE_REFUSAL_STEP=1 tries every request."""
    assert run_mix(classes, f"-XX:RefuseMemoryAt=1000000 {SWEPT}").output == "done 0\n"
    assert run_mix(classes, f"-XX:RefuseMemoryAt=800 -XX:RefuseMemoryFor=400 {SWEPT}").output != "done 0\n"
    numbers = range(1, 1800, int(os.environ.get("TENURE_REFUSAL_STEP", "67")))
    with ThreadPoolExecutor(2) as pool:
        assert list(filter(None, pool.map(lambda number: refusal_fault(classes, number), numbers))) == []


def test_a_refusal_while_the_module_graph_is_restored_is_reported_as_such(classes: Path) -> None:
    for number in range(560, 760, 10):
        flags = f"-XX:RefuseMemoryAt={number} -XX:RefuseMemoryFor=40 -XX:+UseG1GC -Xmn2m"
        assert run_mix(classes, f"{flags} MemoryMix 1 100 chunks").fault() is None, flags


def under_changing_limit(classes: Path, first: str, *steps: str) -> list[int]:
    """What ChangingLimit prints, in a mock of a cgroup that has this limit at first."""
    names = [Path("cgroup", name) for name in ("memory.max", "unified/memory.max", "memory/memory.limit_in_bytes")]
    write(Path("limit"), f"{first}\n")
    for name in names:
        name.parent.mkdir(parents=True, exist_ok=True)
        name.hardlink_to("limit")
    script = 'mount --bind cgroup /sys/fs/cgroup; exec "$@"'
    output = lines("unshare", "-Urm", "sh", "-ec", script, "sh", TENURE, "-cp", classes, "ChangingLimit", *steps)
    return [int(line) for line in output]


@pytest.mark.parametrize("first", [str(400 * MB), "max"])
def test_a_lowered_cgroup_limit_is_met(classes: Path, first: str) -> None:
    resident, _, peak = under_changing_limit(classes, first, "soft", f"={64 * MB}", "resident", "fill", "resident")
    assert max(resident, peak) < 64


def test_a_raised_cgroup_limit_gives_the_heap_more(classes: Path) -> None:
    before, after, resident = under_changing_limit(classes, str(48 * MB), "fill", f"={400 * MB}", "fill", "resident")
    assert before < 48
    assert 300 < after < resident < 400
