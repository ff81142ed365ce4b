"""A C program runs the VM through the Invocation API."""

from pathlib import Path

from support import BUILD, VM_NAME, home, run


def test_embedding(classes: Path) -> None:
    result = run(BUILD / "tests/embed", home() / "lib/server/libjvm.so", f"-Djava.class.path={classes}")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [VM_NAME, "attached as worker", "worker ends", "destroyed"]
