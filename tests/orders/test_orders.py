"""The protocols of the VM hold on a processor that reorders, and need each order that they have."""

import re
import subprocess
from pathlib import Path

import pytest
from protocols import FILES, HERE, SPELLINGS, Order, Protocol, Quote, read_code, read_protocols

PROTOCOLS = [protocol for path in sorted(HERE.glob("*.txt")) for protocol in read_protocols(path)]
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


@each_protocol
def test_the_code_is_as_quoted(protocol: Protocol) -> None:
    assert [protocol.locate(file, read_code(file)) for file in protocol.files]


@each_protocol
def test_it_holds(protocol: Protocol, verifier: Path) -> None:
    assert not can_go_wrong(verifier, protocol.table())


@each_protocol
def test_it_fails_without_any_one_order(protocol: Protocol, verifier: Path) -> None:
    ordered = [step for step in protocol.steps if step.order != Order.RELAXED]
    assert ordered
    assert [step for step in ordered if not can_go_wrong(verifier, protocol.table(without=step))] == []


# Each use of these needs a protocol: the fences of C, and the lines that emit an order for AArch64.
FENCE = re.compile(
    r"(?<!void )(?<!#define )\b(?:FULL_FENCE|WEAK_MEMORY_\w+|__atomic_thread_fence|remote_fence|arch_code_written"
    r"|asm_(?:acquire|publish|store_release|store_fenced)|a64_(?:fence|load_acquire|store_release|atomic))(?=\()"
    r"|\bdmb\b|(?<=add_fence\(b, )FENCE_(?!COMPILER)|(?<=fence, )FENCE_(?!PAUSE)"
)
ANY_ORDER = re.compile("|".join(words for _, words, _ in SPELLINGS))


def is_noticed(file: str, code: str, protocols: list[Protocol]) -> bool:
    try:
        for protocol in protocols:
            protocol.locate(file, code)
    except LookupError:
        return True
    return False


def test_taking_out_any_one_fence_or_quoted_order_is_noticed() -> None:
    unnoticed, count = [], 0
    for file in FILES:
        code, protocols = read_code(file), [protocol for protocol in PROTOCOLS if file in protocol.files]
        quoted = [span for protocol in protocols for span in protocol.locate(file, code)]
        starts = {match.start() for match in FENCE.finditer(code)}
        starts |= {match.start() for span in quoted for match in ANY_ORDER.finditer(code, span.start, span.stop)}
        count += len(starts)
        for start in starts:
            if not is_noticed(file, code[:start] + "?" + code[start + 1 :], protocols):
                unnoticed.append((file, code.count("\n", 0, start) + 1))
    assert count > 200
    assert sorted(unnoticed) == []


@pytest.mark.parametrize(
    "quote",
    [
        Quote("model/quick.h", "quick_rewrite", "STORE_WHOLE("),
        Quote("model/quick.h", "quick_set_operand", "STORE_RELEASE("),  # The next function has it.
        Quote("thread/safepoint.c", "safepoint_begin", "Pairs with"),  # A comment has it.
    ],
)
def test_a_false_quote_is_noticed(quote: Quote) -> None:
    with pytest.raises(LookupError):
        quote.find(read_code(quote.file))
