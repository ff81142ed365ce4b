"""What threads share when they allocate, throw or look things up. These are counts, so they hold on any machine."""

from pathlib import Path

import pytest

from many_cores import atomic_instructions, measure
from support import TENURE


@pytest.fixture(scope="module")
def sites() -> dict[int, str]:
    return atomic_instructions(TENURE)


def test_repeated_operations_share_nothing(classes: Path, sites: dict[int, str]) -> None:
    names = ["throw", "intern", "forName", "jni", "malloc"]
    results = measure(classes, sites, [f"{name}=12800" for name in names for _ in range(2)], "-Xmn64m")
    for name, counts in zip(names, results[1::2], strict=True):
        del counts.by_function["c_heap_count_for_java"]  # Each of the threads has a cache line of its own there.
        assert counts.locks < 1280 and counts.atomics < 6400, (name, counts)
