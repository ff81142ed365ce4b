"""What the tests of the JDK's archive and of its snapshot share."""

from pathlib import Path

from support import BUILD, IS_ARM, RELEASE, run

ARCHIVE = BUILD / f"lib/tenure/jdk{RELEASE}.archive"
PAGE_BYTES = 4096
SNAPSHOT_HEADER_BYTES = 65536 if IS_ARM else PAGE_BYTES
PAGE_COUNT_AT = 96
RESTORED = "restored"


def observe(*command: str | Path) -> tuple[list[str], dict[str, str]]:
    """What the program prints, and what the VM says of the cache."""
    result = run(command[0], "-XX:+PrintCacheUse", *command[1:])
    assert result.returncode == 0, result.stderr
    notes = [line for line in result.stderr.splitlines() if line.startswith("cache: ")]
    rest = [line for line in result.stderr.splitlines() if line not in notes]
    return result.stdout.splitlines() + rest, dict(note.split(": ", 2)[1:] for note in notes)


def without_snapshots(archive: bytes) -> bytes:
    """The header has the number of pages that come before them."""
    return archive[: int.from_bytes(archive[PAGE_COUNT_AT : PAGE_COUNT_AT + 4], "little") * PAGE_BYTES]
