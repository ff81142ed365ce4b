"""The check of relaxed accesses refuses one that gives no reason, or names a partner that does not exist."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-atomics"
PARTNERS = "static TableLock table_lock;\nstatic Class *publish(Thread *t,\n    Symbol *name) {\n}\n"


@pytest.mark.parametrize(
    ("planted", "complaint"),
    [
        ("LOAD_RELAXED(count);", "LOAD_RELAXED gives no reason"),
        ("STORE_RELAXED(count, 1);", "STORE_RELAXED gives no reason"),
        ("__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);", "__ATOMIC_RELAXED gives no reason"),
        ("LOAD_ORDERED_BY(lost_lock, count);", "lost_lock is no lock or function"),
        ("LOAD_PUBLISHED_BY(\n    published, table);", "published is no lock or function"),
        ("__atomic_fetch_add(&count, 1, ORDERED_BY(count));", "count is no lock or function"),
        ("LOAD_HINT(count);", None),
        ("STORE_ORDERED_BY(table->table_lock, count, 1);", None),
        ("LOAD_RECHECKED_BY(publish, table);", None),
        ("/* LOAD_RELAXED */", None),
    ],
)
def test_relaxed_access(tmp_path: Path, planted: str, complaint: str | None) -> None:
    (tmp_path / "table.c").write_text(PARTNERS)
    (tmp_path / "mark.c").write_text(f"/* Two\n * lines. */\n{planted}\n")
    result = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert (result.returncode == 0) == (complaint is None), result.stderr
    assert not complaint or f"mark.c:3: {complaint}" in result.stderr
