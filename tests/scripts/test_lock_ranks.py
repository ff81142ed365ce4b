"""A lock without a rank does not compile, and no rank is listed that no lock has."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCES = Path(__file__).resolve().parents[2] / "src"
ORDER = SOURCES / "base/lock_order.h"


def compile_lock(kind: str) -> subprocess.CompletedProcess[str]:
    source = f'#include "base/lock.h"\nstatic {kind} lock;\nvoid f(void) {{ LOCK_SCOPE(&lock); }}\n'
    command = ["cc", "-fsyntax-only", f"-I{SOURCES}", "-xc", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def test_a_ranked_lock_compiles() -> None:
    result = compile_lock("SymbolLock")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("kind", "complaint"), [("Lock", "unknown type"), ("struct { uint32_t word; }", "generic")])
def test_an_unranked_lock_does_not(kind: str, complaint: str) -> None:
    result = compile_lock(kind)
    assert result.returncode != 0
    assert complaint in result.stderr.lower()


def test_every_rank_is_used() -> None:
    words = {word for file in SOURCES.rglob("*.[ch]") if file != ORDER for word in re.findall(r"\w+", file.read_text())}
    assert set(re.findall(r"X\((\w+(?:Lock|Gate))\)", ORDER.read_text())) - words == set()
