"""The protocols of the C code hold on a processor that reorders, and need each order that they have."""

import re
import subprocess
from pathlib import Path

import pytest
from protocols import HERE, SOURCES, Order, Protocol, Quote, read_code, read_protocols

PROTOCOLS, UNMODELLED = read_protocols()
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS, ids=[protocol.title for protocol in PROTOCOLS])


@pytest.fixture(scope="module")
def verifier(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("spin")
    subprocess.run(["spin", "-o2", "-a", HERE / "machine.pml"], cwd=folder, check=True)
    subprocess.run(["cc", "-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"], cwd=folder, check=True)
    return folder / "pan"


def can_go_wrong(verifier: Path, table: str) -> bool:
    command: list[str | Path] = [verifier, "-n", "-w12", "-m2000"]
    report = subprocess.run(command, input=table, cwd=verifier.parent, capture_output=True, text=True).stdout
    if "assertion violated (steps_done<count)" in report:
        return True
    assert "errors: 0" in report and "too small" not in report, report
    return False


def locate(protocol: Protocol) -> set[tuple[str, int]]:
    """Where the quotes are. Those that one thread has from one function must be in the code's order."""
    latest: dict[tuple[int, str, str], int] = {}
    found = set()
    for step in protocol.steps:
        for quote in step.quotes:
            key = (step.thread, quote.file, quote.function)
            latest[key] = quote.find(latest.get(key, -1) + 1)
            found.add((quote.file, latest[key]))
    return found


@each_protocol
def test_the_code_is_as_quoted(protocol: Protocol) -> None:
    assert locate(protocol)


@each_protocol
def test_it_holds(protocol: Protocol, verifier: Path) -> None:
    assert not can_go_wrong(verifier, protocol.table())


@each_protocol
def test_it_fails_without_any_one_order(protocol: Protocol, verifier: Path) -> None:
    ordered = [step for step in protocol.steps if step.order != Order.RELAXED]
    assert ordered
    assert [step for step in ordered if not can_go_wrong(verifier, protocol.table(without=step))] == []


def test_every_fence_is_accounted_for() -> None:
    quoted = {(quote.file, quote.find()) for quote in UNMODELLED}.union(*map(locate, PROTOCOLS))
    fence = re.compile(
        r"^#define (?:FULL|WEAK_MEMORY)_FENCE.*|((?:FULL|WEAK_MEMORY)_FENCE|__atomic_thread_fence)\(", re.M
    )
    missing = []
    for path in sorted(SOURCES.rglob("*.[ch]")):
        file, code = str(path.relative_to(SOURCES)), read_code(path)
        starts = [match.start() for match in fence.finditer(code) if match[1]]
        missing += [(file, code.count("\n", 0, start) + 1) for start in starts if (file, start) not in quoted]
    assert missing == []


@pytest.mark.parametrize(
    "quote",
    [
        Quote("model/quick.h", "quick_rewrite", "STORE_RELAXED("),
        Quote("model/quick.h", "quick_set_operand", "STORE_RELEASE("),  # The next function has it.
        Quote("thread/safepoint.c", "safepoint_begin", "Pairs with"),  # A comment has it.
    ],
)
def test_a_false_quote_is_noticed(quote: Quote) -> None:
    with pytest.raises(LookupError):
        quote.find()
