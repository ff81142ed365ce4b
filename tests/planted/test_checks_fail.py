"""The checking builds notice a planted mistake, and pass the same program without it."""

import os
import subprocess
from pathlib import Path

import pytest


def check(program: str, mistake: str, complaint: str | None) -> None:
    command = [str(Path(os.environ["TENURE_BUILD"], "tests", program)), mistake]
    result = subprocess.run(["prlimit", "--core=0", *command], capture_output=True, text=True, timeout=60)
    assert (result.returncode == 0) == (complaint is None), result.stderr
    assert (complaint or "") in result.stderr


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ("none", None),
        ("assertion", 'strcmp(mistake, "assertion") != 0'),
        ("inversion", "is taken while SymbolLock is held"),
    ],
)
def test_a_debug_build(mistake: str, complaint: str | None) -> None:
    check("mistakes", mistake, complaint)


@pytest.mark.parametrize(("mistake", "complaint"), [("none", None), ("race", "ThreadSanitizer: data race")])
def test_thread_sanitizer(mistake: str, complaint: str | None) -> None:
    check("sanitized_mistakes", mistake, complaint)
