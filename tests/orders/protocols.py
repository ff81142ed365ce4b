"""Reads protocols.txt, and finds the code that it quotes. See docs/memory-order.md."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[1] / "src"

# These are numbered as in machine.pml.
Kind = IntEnum("Kind", ["LOAD", "STORE", "FENCE", "MEMBARRIER"], start=0)
Order = IntEnum("Order", ["RELAXED", "ACQUIRE", "RELEASE", "SEQ_CST", "DEPENDENT"], start=0)
FINALLY = 0
MOST_STEPS = 12


def read_code(path: Path) -> str:
    """The file's text with its comments blanked, so that positions stay as they are."""
    return re.sub(r"/\*.*?\*/", lambda comment: re.sub(r".", " ", comment[0]), path.read_text(), flags=re.S)


@dataclass(frozen=True)
class Quote:
    file: str
    function: str  # Or a macro, or a label of the interpreter.
    text: str

    def find(self, after: int = 0) -> int:
        """Where it starts in the file. A definition reaches to the next line that is not indented."""
        code = read_code(SOURCES / self.file)
        head = rf"^(?=\S)(?:{self.function}:|[^{{\n]*\b{self.function}\b(?![^{{\n]*;$)).*\n"
        body = r"(?:(?:(?: |#if|#else|#endif).*)?\n)*"
        words = re.compile(r"[\s\\]+".join(map(re.escape, self.text.split())))
        for definition in re.finditer(head + body, code, re.M):
            if match := words.search(code, max(definition.start(), after), definition.end()):
                return match.start()
        raise LookupError(f"{self.function} in {self.file} lacks `{self.text}` at this step: update protocols.txt")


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
        if re.search(r"SEQ_CST|FULL_FENCE|COMPARE_AND_SET|MEMBARRIER", code):
            return Order.SEQ_CST
        if self.kind != Kind.STORE and re.search(r"ACQUIRE|ACQ_REL|asm_acquire", code):
            return Order.ACQUIRE
        if self.kind != Kind.LOAD and re.search(r"RELEASE|ACQ_REL", code):
            return Order.RELEASE
        return Order.RELAXED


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


def read_protocols() -> tuple[list[Protocol], list[Quote]]:
    """The protocols, and the fences that have none."""
    protocols: list[Protocol] = []
    unmodelled: list[Quote] = []
    thread, quotes = 0, unmodelled
    for line in (HERE / "protocols.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        if line.startswith(" " * 6):
            where, text = line.split(": ", 1)
            file, function = where.split()
            quotes.append(Quote(file, function, text))
        elif line.startswith(" " * 4):
            protocols[-1].steps.append(Step(thread, line.split()))
            quotes = protocols[-1].steps[-1].quotes
        elif line.startswith(" "):
            thread = FINALLY if line.strip() == "finally" else thread + 1
        else:
            protocols.append(Protocol(line))
            thread = 0
    return protocols, unmodelled
