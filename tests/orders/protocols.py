"""Reads the protocols in this folder, and finds the code that they quote. See docs/memory-order.md."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[1] / "src"
DEFINING_FILES = {"base/base.h", "base/weak_memory.h"}
FILES = sorted({str(path.relative_to(SOURCES)) for path in SOURCES.rglob("*.[chS]")} - DEFINING_FILES)

# These are numbered as in machine.pml.
Kind = IntEnum("Kind", ["LOAD", "STORE", "FENCE", "MEMBARRIER"], start=0)
Order = IntEnum("Order", ["RELAXED", "ACQUIRE", "RELEASE", "SEQ_CST", "DEPENDENT", "STORES"], start=0)
FINALLY = 0
MOST_STEPS = 12


# How C and the emitters spell each order, strongest first, and the kinds of step that can have it.
SPELLINGS = [
    (Order.SEQ_CST, r"SEQ_CST|FULL_FENCE|COMPARE_AND_SET|MEMBARRIER", list(Kind)),
    (Order.SEQ_CST, r"FENCE_FULL|DMB_ALL|a64_load_acquire|a64_store_release|a64_atomic", list(Kind)),
    (Order.ACQUIRE, r"ACQUIRE|ACQ_REL|asm_acquire", [Kind.LOAD, Kind.FENCE]),
    (Order.RELEASE, r"RELEASE|ACQ_REL", [Kind.STORE, Kind.FENCE]),
    (Order.STORES, r"FENCE_PUBLISH|asm_publish|dmb ishst", [Kind.FENCE]),
]


@cache
def read_code(file: str) -> str:
    """The file's text with its comments blanked, so that positions stay as they are."""
    text = (SOURCES / file).read_text()
    return re.sub(r"/\*.*?\*/", lambda comment: re.sub(r".", " ", comment[0]), text, flags=re.S)


@cache
def definitions(code: str, name: str) -> list[tuple[int, int]]:
    """Where each starts and ends. It reaches to the next line that is not indented."""
    head = rf"^(?=\S)(?:{name}:|[^{{\n]*\b{name}\b(?![^{{\n]*;$)).*\n"
    body = r"(?:(?:(?: |#if|#else|#endif).*)?\n)*"
    return [match.span() for match in re.finditer(head + body, code, re.M)]


@dataclass(frozen=True)
class Quote:
    file: str
    function: str  # Or a macro, a table, or a label of the interpreter.
    text: str

    def find(self, code: str, after: int = 0) -> range:
        """Where it is in `code`, which is its file's."""
        words = re.compile(r"[\s\\]+".join(map(re.escape, self.text.split())))
        for start, end in definitions(code, self.function):
            if match := words.search(code, max(start, after), end):
                return range(*match.span())
        raise LookupError(f"{self.function} in {self.file} lacks `{self.text}` at this step: update tests/orders")


@dataclass
class Step:
    thread: int
    words: list[str]
    quotes: list[Quote] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        return Kind[self.words[0].upper()]

    @property
    def order(self) -> Order:
        """A model cannot claim an order: it has the one that its quotes spell."""
        code = " ".join(quote.text for quote in self.quotes)
        if "dependent" in self.words:
            return Order.DEPENDENT
        if "unordered" in self.words:
            return Order.RELAXED
        spelled = (order for order, words, kinds in SPELLINGS if self.kind in kinds and re.search(words, code))
        return next(spelled, Order.RELAXED)


@dataclass
class Protocol:
    title: str
    steps: list[Step] = field(default_factory=list)

    def table(self, without: Step | None = None) -> str:
        """The input of machine.pml, perhaps with one step's order taken out."""
        assert len(self.steps) < MOST_STEPS
        places: dict[str, int] = {}
        rows = []
        for step in self.steps:
            is_access = step.kind in (Kind.LOAD, Kind.STORE)
            place, value = (places.setdefault(step.words[1], len(places)), step.words[2]) if is_access else (0, "0")
            kind, order = step.kind, step.order
            if step is without:
                kind, order = kind if is_access else Kind.FENCE, Order.RELAXED
            rows.append(f"{step.thread} {kind:d} {order:d} {place} {value}\n")
        return "".join(rows)

    def locate(self, file: str, code: str) -> list[range]:
        """Where its quotes of that file are. Those of one thread and function must be in the code's order."""
        found = []
        next_start: dict[tuple[int, str], int] = {}
        for step in self.steps:
            for quote in step.quotes:
                if quote.file == file:
                    found.append(quote.find(code, next_start.get((step.thread, quote.function), 0)))
                    next_start[step.thread, quote.function] = found[-1].start + 1
        return found

    @property
    def files(self) -> set[str]:
        return {quote.file for step in self.steps for quote in step.quotes}


def read_protocols(path: Path) -> list[Protocol]:
    protocols: list[Protocol] = []
    thread = 0
    for line in path.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        if line.startswith(" " * 6):
            where, text = line.split(": ", 1)
            file, function = where.split()
            protocols[-1].steps[-1].quotes.append(Quote(file, function, text))
        elif line.startswith(" " * 4):
            protocols[-1].steps.append(Step(thread, line.split()))
        elif line.startswith(" "):
            thread = FINALLY if line.strip() == "finally" else thread + 1
        else:
            protocols.append(Protocol(line))
            thread = 0
    return protocols
