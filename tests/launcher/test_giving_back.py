"""What a program drops goes back, and nothing that passes leaves the VM worse off for good."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest

from support import BUILD, TENURE, lines

JEMALLOC, TCMALLOC = "libjemalloc.so.2", "libtcmalloc_minimal.so.4"
# Each is a scenario, a library to preload, and flags.
IDLERS = [
    ("heap", ""),
    ("heap", "", "-XX:+UseParallelGC"),
    ("heap", "", "-XX:+UseG1GC"),
    ("heapBesideGarbage", ""),
    ("holes", "", "-XX:+UseConcMarkSweepGC"),
    ("holes", "", "-XX:+UseRefCountGC"),
    ("buffers", ""),
    ("buffers", JEMALLOC),
    ("buffers", TCMALLOC),
    ("largeBuffers", ""),
    ("loaders", ""),
    ("stacks", ""),
    ("stacks", "", "-Xint"),
]
Figures = dict[tuple[str, ...], Future[int]]


def figure(classes: Path, scenario: str, library: str | Path = "", *flags: str) -> int:
    (line,) = lines("env", f"LD_PRELOAD={library}", TENURE, *flags, "-cp", classes, "GivingBack", scenario)
    return int(line)


@pytest.fixture(scope="module")
def idlers(classes: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Figures]:
    """They mostly sleep, so all run at once."""
    cases = [*IDLERS, ("asleep", ""), ("awake", "")]
    with pytest.MonkeyPatch.context() as monkeypatch, ThreadPoolExecutor(len(cases)) as pool:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        figures = {case: pool.submit(figure, classes, *case, "-XX:IdleCollectionSeconds=1") for case in cases}
        pool.shutdown()
    yield figures


@pytest.mark.parametrize("case", IDLERS, ids=" ".join)
def test_what_is_dropped_while_idle_goes_back(idlers: Figures, case: tuple[str, ...]) -> None:
    assert idlers[case].result() == 0


def test_an_idle_program_is_collected_ever_less_often(idlers: Figures) -> None:
    assert 1 <= idlers["asleep", ""].result() <= 2
    assert 1 <= idlers["awake", ""].result() <= 4


@pytest.mark.parametrize("library", [JEMALLOC, TCMALLOC, BUILD / "tests/native/libsilent_malloc.so"], ids=str)
def test_native_growth_is_seen_under_another_malloc(classes: Path, library: str | Path) -> None:
    assert figure(classes, "deflaters", library, "-Xmx64m") < 150


def test_interned_strings_leave_the_method_area_to_classes(classes: Path) -> None:
    assert figure(classes, "interned", "", "-XX:MaxMetaspaceSize=6m") > 0


@pytest.mark.parametrize("scenario", ["besideDeepStacks", "besideDirtyCards"])
def test_roots_do_not_shrink_eden(classes: Path, scenario: str) -> None:
    assert figure(classes, scenario, "", "-XX:MaxGCPauseMillis=1") < 40


@pytest.mark.parametrize("kilobytes", [87, 129, 257])
def test_awkward_arrays_fill_the_heap_when_addresses_are_short(classes: Path, kilobytes: int) -> None:
    limited = ["sh", "-c", 'ulimit -v 1500000; exec "$@"', "sh"]
    (percent,) = lines(*limited, TENURE, "-Xmx256m", f"-Dkilobytes={kilobytes}", "-cp", classes, "GivingBack", "arrays")
    assert int(percent) >= 90


def test_the_vm_gets_its_threads_after_a_shortage(classes: Path) -> None:
    preload = f"LD_PRELOAD={BUILD / 'tests/native/libscarce_threads.so'}"
    flags = ["-XX:+UseG1GC", "-XX:ParallelGCThreads=2"]
    assert lines("env", preload, TENURE, *flags, "-cp", classes, "GivingBack", "shortage") == ["[]"]


def test_samples_of_old_profiles_become_rare(classes: Path) -> None:
    lines(TENURE, "-Xbatch", "-Dseconds=0", "-cp", classes, "GivingBack", "spin")
    log = lines(TENURE, "-Xlog:safepoint", "-Dseconds=4", "-cp", classes, "GivingBack", "spin")
    assert len(log) < 100
