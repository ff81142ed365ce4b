"""-XX:MemoryLimit, and collections for the sake of native memory."""

import json
from pathlib import Path

import pytest

from support import TENURE, lines, refusal, run, write

MB = 1024 * 1024
KERNEL_THREAD_BYTES = 26 * 1024  # Its stack, its record and one page table.
LIMIT = "-XX:MemoryLimit=96m"


def measured(classes: Path, words: str, *wrapper: str) -> tuple[int, int, str]:
    """The exit status, the peak resident bytes and the standard error."""
    # A child of this process would inherit its peak.
    result = run("time", "-q", "-f", "%M", "-o", "peak", *wrapper, TENURE, "-cp", classes, *words.split())
    return result.returncode, int(Path("peak").read_text()) * 1024, result.stderr


def test_dropped_deflaters_prompt_collections_without_a_limit(classes: Path) -> None:
    status, peak, errors = measured(classes, "--explain -Xmx64m Leaks dropDeflaters")
    assert status == 0
    assert peak < 120 * MB
    assert "memory outside the heap had grown" in errors


@pytest.mark.parametrize("flag", ["-Xmixed", "-XX:MemoryLimit=1g"])
def test_classes_are_defined_while_a_thread_waits_for_cleaners(classes: Path, flag: str) -> None:
    assert lines(TENURE, flag, "-Xmn32m", "-cp", classes, "Leaks", "defineDuringCleaning") == []


@pytest.mark.parametrize(
    "words",
    [
        "Leaks threads direct instance dropDirect dropLoaders dropDeflaters garbage",
        "-XX:+UseG1GC Leaks threads direct map dropDirect garbage",
        "Leaks map listeners decoy decoy garbage",
        "Leaks direct direct direct garbage",
        "Leaks soft direct direct direct",
        "-Xmn30m Leaks churn growBlock",
        "-Xms64m -XX:+AlwaysPreTouch Leaks direct direct",
        "Leaks growBlock",
        "Leaks holes map listeners",  # Only if malloc is trimmed.
        "Leaks map crowd gc gc clear direct direct peaks",
    ],
)
def test_the_areas_share_the_limit(classes: Path, words: str) -> None:
    status, peak, errors = measured(classes, f"{LIMIT} {words}")
    assert (status, errors) == (0, "")
    assert peak < 96 * MB


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("Leaks direct map!", "Java heap space"),
        ("-Xmx1g Leaks small!", "What holds it?"),
        ("Leaks map direct!", "in direct buffers"),
        ("Leaks map direct threads!", "unable to create native thread"),
        ("Leaks deflaters!", "native libraries"),
    ],
)
def test_what_cannot_fit_gets_the_error_and_the_report(classes: Path, words: str, message: str) -> None:
    status, peak, errors = measured(classes, f"{LIMIT} {words}")
    assert status == 1
    assert peak < 96 * MB
    assert "java.lang.OutOfMemoryError" in errors
    assert "under a limit of 96.0 MB" in errors
    assert message in errors


def test_threads_leave_room_for_what_the_kernel_holds_for_them(classes: Path) -> None:
    status, peak, errors = measured(classes, "-XX:MemoryLimit=48m Leaks countThreads")
    assert status == 0
    assert int(errors) > 200
    assert peak + int(errors) * KERNEL_THREAD_BYTES < 48 * MB


def test_the_limit_holds_when_no_file_descriptor_is_free(classes: Path) -> None:
    words = f"{LIMIT} -XX:MaxDirectMemorySize=200m Leaks direct allFiles direct!"
    status, peak, errors = measured(classes, words, "prlimit", "--nofile=64")
    assert status == 1
    assert peak < 96 * MB
    assert "under a limit of 96.0 MB: direct buffers" in errors


def test_the_heap_keeps_to_its_own_limit_too(classes: Path) -> None:
    status, peak, _ = measured(classes, f"{LIMIT} -Xmx16m Leaks map")
    assert status == 1
    assert peak < 64 * MB


def test_code_is_evicted_before_the_error(classes: Path) -> None:
    result = run(TENURE, LIMIT, "-Xbatch", "-XX:+PrintCompilation", "-cp", classes, "Leaks", "map", "direct!")
    assert "evicted for room" in result.stdout


@pytest.mark.parametrize(("flag", "expected"), [("-Xmixed", 200 * MB), ("-XX:MemoryLimit=0", 0)])
def test_the_default_is_the_cgroups_limit(tmp_path: Path, flag: str, expected: int) -> None:
    for name in ("memory.max", "unified/memory.max", "memory/memory.limit_in_bytes"):
        write(tmp_path / "cgroup" / name, f"{200 * MB}\n")
    script = 'mount --bind cgroup /sys/fs/cgroup; exec "$@"'
    result = run("unshare", "-Urm", "sh", "-ec", script, "sh", TENURE, flag, "--explain=report.json", "-version")
    assert result.returncode == 0, result.stderr
    made = json.loads(Path("report.json").read_text())
    assert made["limit_bytes"] == expected
    assert (made["heap"]["max_bytes"] > 150 * MB) == bool(expected)


def test_the_heap_has_its_room_where_the_page_map_is_hidden(classes: Path) -> None:
    script = 'mount --bind /dev/null /proc/$$/pagemap; exec "$@"'
    words = ["-cp", str(classes), "Leaks", "map", "listeners", "decoy", "garbage"]
    result = run("unshare", "-Urm", "sh", "-ec", script, "sh", TENURE, LIMIT, *words)
    assert (result.returncode, result.stderr) == (0, "")


def test_impossible_limits_are_refused() -> None:
    assert "-Xms" in refusal(TENURE, LIMIT, "-Xms90m", "-version")
    assert "at least 32m" in refusal(TENURE, "-XX:MemoryLimit=1m", "-version")
