"""What threads share when they allocate, throw or look things up. These are counts, so they hold on any machine."""

from pathlib import Path

import pytest

from many_cores import GB_OF, NATIVE, atomic_instructions, measure
from support import IS_ARM, TENURE, lines

pytestmark = pytest.mark.skipif(IS_ARM, reason="the counting patches x86's lock prefixes")


@pytest.fixture(scope="module")
def sites() -> dict[int, str]:
    return atomic_instructions(TENURE)


def test_repeated_operations_share_nothing(classes: Path, sites: dict[int, str]) -> None:
    names = ["throw", "intern", "forName", "jni", "malloc"]
    times = 64000  # So many that the compiler's own locks are few beside them.
    results = measure(classes, sites, [f"{name}={times}" for name in names for _ in range(2)], "-Xmn64m")
    for name, counts in zip(names, results[1::2], strict=True):
        del counts.by_function["c_heap_count_for_java"]  # Each of the threads has a cache line of its own there.
        assert counts.locks < times / 10 and counts.atomics < times / 2, (name, counts)


def test_allocation_shares_little(classes: Path, sites: dict[int, str]) -> None:
    phases = [f"{name}={count}" for name, count in GB_OF.items()]
    warm_up = f"small={GB_OF['small'] // 2}"  # The first pause finds out how many threads allocate.
    for counts in measure(classes, sites, [warm_up, *phases], "-Xmn320m", "-XX:+UseSerialGC")[1:]:
        assert counts.locks < 2500 and counts.atomics < 60_000, counts


def test_eden_follows_the_processors(classes: Path) -> None:
    def pauses(processors: int) -> int:
        phases = [f"small={4 * GB_OF['small']}"] * 2
        return measure(classes, {}, phases, f"-XX:ActiveProcessorCount={processors}")[1].pauses

    assert pauses(64) < 120 < pauses(2)  # An Eden of 32 MB gives 128.


def test_optimized_code_leaves_dirty_cards_alone(classes: Path) -> None:
    options = ["-Xbatch", "-XX:+UseSerialGC", f"-Djava.library.path={NATIVE}"]
    assert lines(TENURE, *options, "-cp", classes, "ManyCores$Cards") == []
