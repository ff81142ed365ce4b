"""Running programs/cache/Hot.java, and reading what -XX:+PrintCacheUse says of the run."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support import JDK, TENURE, Result, lines, run

PROGRAMS = Path(__file__).parent / "programs/cache"
MARK = bytes.fromhex("51ab1e01")  # Callee.MARK
# Without background compilation, what is compiled does not depend on timing.
FLAGS = ["-XX:+PrintCacheUse", "-XX:+PrintCompilation", "-Xbatch"]
COMPILATION = re.compile(r" *\d+ +\d+ (?:quick|profiling|optimized) +([^(]+)\(")


@dataclass
class Run:
    output: list[str]
    notes: str
    counts: dict[str, Counter[str]]
    restored: set[str]  # The methods whose code came from the cache.

    @staticmethod
    def of(result: Result) -> "Run":
        assert result.returncode == 0, result.stderr
        assert all(line.startswith("cache: ") for line in result.stderr.splitlines()), result.stderr
        counts = {
            kind: Counter({what: int(number) for number, what in re.findall(r"(\d+) ([^,]+)", figures)})
            for kind, figures in re.findall(r"^cache: (\w+): (\d.*)", result.stderr, re.MULTILINE)
        }
        printed = [(line, COMPILATION.match(line)) for line in result.stdout.splitlines()]
        restored = {match[1] for line, match in printed if match and "from the cache" in line}
        return Run([line for line, match in printed if not match], result.stderr, counts, restored)

    def total(self, what: str) -> int:
        return sum(counts[what] for counts in self.counts.values())

    @property
    def is_loaded(self) -> bool:
        return "the application's part: loaded" in self.notes

    @property
    def is_warm(self) -> bool:
        """Whether it skipped the verifier, and ran the program's own code as an earlier run had compiled it."""
        return self.counts["verified"]["read"] > 0 and any(name.startswith("Hot") for name in self.restored)


def command(*options: str | Path, class_path: str = "app") -> list[str | Path]:
    return [*options, "-cp", class_path, "Hot"]


def hot(*options: str | Path, class_path: str = "app", vm: Path = TENURE) -> Run:
    return Run.of(run(vm, *FLAGS, *command(*options, class_path=class_path)))


def expected(*options: str | Path, class_path: str = "app") -> list[str]:
    """What the stock JDK prints."""
    return lines(JDK / "bin/java", "-XX:TieredStopAtLevel=1", *command(*options, class_path=class_path))


def folder() -> Path:
    return Path(os.environ["XDG_CACHE_HOME"], "tenure/applications")


def cache_file() -> Path:
    (path,) = folder().iterdir()
    return path


def replace_unnoticed(path: Path, content: bytes) -> None:
    """Keeps the file's size, time stamp and inode."""
    before = path.stat()
    assert len(content) == before.st_size
    assert content != path.read_bytes()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
