"""The check of expressions refuses comma operators and assignments inside conditions, and nothing else."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-expressions"

pytestmark = pytest.mark.skipif(not shutil.which("clang-query"), reason="needs clang-query")


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("return a++, b;", "planted.c:2: comma"),
        ("for (; a; a--) a++, b++;", "planted.c:2: comma"),
        ("if ((a = b)) return 1;", "planted.c:2: assignment"),
        ("if ((a += b) > 2) return 1;", "planted.c:2: assignment"),
        ("return (a = b) ? 1 : 2;", "planted.c:2: assignment"),
        ("return (a = b) ?: 2;", "planted.c:2: assignment"),
        ("while (a && (b = f(a, b))) a--;", "planted.c:2: assignment"),
        ("return a || (b = 2);", "planted.c:2: assignment"),
        ("return undeclared;", "clang-query failed"),
        ("for (a = 0, b = 0; a < 3; a++, b++, b++) f(a, b);", ""),
        ("while ((a = f(a, b))) b++;", ""),
        ("if (a) a = b = 2;", ""),
        ("if (({ a = b; a > 2; })) return 1;", ""),
    ],
)
def test_statement(tmp_path: Path, statement: str, complaint: str) -> None:
    (tmp_path / "planted.c").write_text(f"int f(int a, int b) {{\n{statement}\nreturn 0; }}\n")
    entry = {"directory": str(tmp_path), "command": "cc -c planted.c", "file": "planted.c"}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    result = subprocess.run([SCRIPT, tmp_path, tmp_path / "planted.c"], capture_output=True, text=True)
    assert result.returncode == bool(complaint)
    assert complaint in result.stderr
