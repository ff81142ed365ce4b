"""The layering check refuses what the rooms table forbids."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-layers"


@pytest.mark.parametrize(
    ("source", "header", "allowed"),
    [
        ("gc/mark.c", "model/class.h", True),
        ("jit/x64/emit.c", "jit/graph.h", True),
        ("link/load.c", "runtime/calls.h", True),
        ("runtime/calls.c", "link/load.h", False),
        ("link/dynamic.c", "indy/common.h", False),
        ("jdk/jni/arrays.c", "link/load.h", True),
        ("gc/collect.c", "memory/limit.h", False),
        ("arch/stub.S", "model/class.h", False),
        ("interp/loop.c", "jit/graph.h", False),
        ("base/arena.c", "arena.h", False),
        ("base/arena.c", "base/../model/class.h", False),
        ("attic/old.c", "base/arena.h", False),
    ],
)
def test_include(tmp_path: Path, source: str, header: str, allowed: bool) -> None:
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(f'#include <sys/types.h>\n#include "{header}"\n')
    result = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert (result.returncode == 0) == allowed
    assert (source in result.stderr) != allowed
