"""Each acquire and release of the C code has its other half, and none goes missing unnoticed."""

from pairs import COUNTS, HALVES, accesses, all_accesses, table, unpaired
from protocols import read_code

FOUND = all_accesses()
EXCUSED = {place for places in HALVES.values() for place in places}


def test_each_half_has_the_other() -> None:
    assert unpaired(FOUND) == EXCUSED, "add the other half, or name it in tests/orders/pairs.py"


def test_the_counts_are_as_recorded() -> None:
    assert table(FOUND) == COUNTS.read_text().splitlines(), "if that is meant, run python3 tests/orders/pairs.py"


def test_making_any_one_access_plain_is_noticed() -> None:
    ordered, recorded, left_unpaired = [access for access in FOUND if access.is_ordered], table(FOUND), 0
    for file, span, *_ in ordered:
        code = read_code(file)
        plain = code[: span.start] + code[code.index("(", span.start) :]
        found = [access for access in FOUND if access.file != file] + list(accesses(file, plain))
        assert table(found) != recorded
        left_unpaired += unpaired(found) != EXCUSED
    print(f"{left_unpaired} of {len(ordered)} removals leave a half without the other")
    assert left_unpaired > len(ordered) / 5 > 100
