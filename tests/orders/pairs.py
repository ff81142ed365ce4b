"""Finds the ordered accesses of the C code by the place that they name. Run it to write counts.tsv anew.

A place is known by the last name in its expression, so fields of the same name are taken for one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from protocols import FILES, HERE, read_code

COUNTS = HERE / "counts.tsv"

# The names that stand for a place in one file, as a pointer to it does. A list's links count as its head.
ALIASES = {
    "classfile/archive.c": {"file": "adopted"},
    "gc/cycle.c": {"word": "turn"},
    "inspect/log.c": {"link": "log_stdout", "next": "log_stdout"},
    "interp/loop.c": {"address": "quick"},
    "jdk/jvmti/agents.c": {"end": "agents"},
    "jdk/jvmti/events.c": {"next": "jvmti_environments"},
    "jdk/jvmti/functions.h": {"next": "jvmti_environments"},
    "jdk/jvmti/jvmti.c": {"end": "jvmti_environments"},
    "jdk/management/memory.c": {"place": "beans", "manager_beans": "beans", "pool_beans": "beans"},
    "jit/history.c": {"bucket": "buckets"},
    "link/boot_loader.c": {"end": "entries", "next": "entries"},
    "link/class_path_index.c": {"folders_end": "folders", "next": "folders"},
    "link/lifetime.c": {"record": "ClassLoader_vm_loader"},
    "model/quick.h": {"pc": "quick"},
    "runtime/java_thread.c": {"binding": "Thread_threadStatus"},
}

# The places of which the C code has only one half, by the reason for that.
HALVES = {
    "Java code has the other half": ["ArrayList_size", "LogTag_tagSetLevel", "OPERAND", "VirtualThread_notified"],
    "machine code has the other half": ["start", "thread_jni_functions"],
    "the thread's own signal handler reads it": ["count", "is_stderr_stuck"],
    "its readers take it as a hint": ["allocation_sampling_mean", "is_builtin"],
    "its readers have acquired `enter`, and follow the pointer": ["shared_tail"],
}

ACCESS = re.compile(
    r"\b((?:WEAK_MEMORY_)?(?:LOAD|STORE)_(?:ACQUIRE|RELEASE|SEQ_CST|REF|(?:ORDERED|PUBLISHED)_BY)|COMPARE_AND_SET"
    r"|__(?:atomic|sync)_(?!\w+_fence)\w+)\("
)
BOTH_WAYS = "ACQ_REL|SEQ_CST|COMPARE_AND_SET|__sync_"


class Access(NamedTuple):
    file: str
    span: range
    place: str
    half: str  # "acquire", "release" or "update", which is both.
    is_ordered: bool  # If not, it names a partner that gives the order.


def arguments_at(code: str, start: int) -> tuple[list[str], int]:
    """Those of the call whose parenthesis opens before `start`, and where it ends."""
    arguments, depth = [], 0
    for mark in re.compile(r"[(){},]").finditer(code, start):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if depth < 0 or (mark[0] == "," and depth == 0):
            arguments.append(code[start : mark.start()])
            start = mark.end()
        if depth < 0:
            break
    return arguments, start


def name_of(expression: str) -> str:
    while (shorter := re.sub(r"\[[^][]*\]", "", expression)) != expression:
        expression = shorter
    return str(re.findall(r"[A-Za-z_]\w*", expression)[-1])


def accesses(file: str, code: str) -> Iterator[Access]:
    for call in ACCESS.finditer(code):
        arguments, end = arguments_at(code, call.end())
        name = call[1]
        # A builtin has its order as the last argument. A compare-and-swap has one more, for its failure.
        order = arguments[-2 if "compare_exchange" in name else -1] if name.startswith("__atomic") else name
        is_ordered = bool(re.search(f"ACQUIRE|RELEASE|{BOTH_WAYS}", order))
        if not is_ordered and not re.search("_BY|LOAD_REF", order):
            continue
        if "load" in name.lower() or "ACQUIRE" in order:
            half = "acquire"
        else:
            half = "release" if "store" in name.lower() or "RELEASE" in order else "update"
        place = name_of(arguments[name.endswith("_BY")])
        yield Access(file, range(call.start(), end), ALIASES.get(file, {}).get(place, place), half, is_ordered)


def all_accesses() -> list[Access]:
    return [access for file in FILES for access in accesses(file, read_code(file))]


def unpaired(found: list[Access]) -> set[str]:
    """The places that are acquired but never released, or the reverse."""
    halves = {(access.place, access.half) for access in found}
    return {
        access.place
        for access in found
        if access.is_ordered and access.half != "update"
        if not {(access.place, half) for half in {"acquire", "release", "update"} - {access.half}} & halves
    }


def table(found: Iterable[Access]) -> list[str]:
    counts = Counter((access.place, access.half) for access in found if access.is_ordered)
    halves = ["acquire", "release", "update"]
    rows = [[place, *(str(counts[place, half]) for half in halves)] for place in sorted({place for place, _ in counts})]
    return ["\t".join(row) for row in [["place", *halves], *rows]]


if __name__ == "__main__":
    COUNTS.write_text("\n".join(table(all_accesses())) + "\n")
