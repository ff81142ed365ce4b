"""--explain, --inspect, and what follows an uncaught OutOfMemoryError."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support import BUILD, ROOT, SECONDS, TENURE, lines, refusal, run, started

MB = 1024 * 1024
PLANTED = 200 * 100 * 1024


def report(classes: Path, *words: str) -> dict[str, Any]:
    """The report on Leaks. Words that start with a dash are the VM's."""
    flags = [word for word in words if word.startswith("-")]
    lines(TENURE, "--explain=report.json", *flags, "-cp", classes, "Leaks", *(w for w in words if w not in flags))
    return dict(json.loads(Path("report.json").read_text()))


def amounts(parts: list[dict[str, Any]]) -> dict[str, int]:
    return {part["name"]: part["bytes"] for part in parts}


@pytest.mark.parametrize(
    ("leak", "path"),
    [
        ("map", "static Leaks.entries"),
        ("threadLocal", "static Leaks.perThread -> the threads' values"),
        ("listeners", "static Leaks.bus -> Leaks$Bus.listeners"),
        ("instance", "static Leaks.plugins"),
        ("direct", "static Leaks.buffers"),
        ("small", "static Leaks.small"),
    ],
)
def test_a_planted_leak_is_ranked_first(classes: Path, leak: str, path: str) -> None:
    first, second, *_ = report(classes, "decoy", leak, "exit")["retainers"]
    assert first["path"] == path
    assert first["bytes"] == pytest.approx(PLANTED, rel=0.05)
    assert first["stands_out"]
    assert first["direct_bytes"] == (PLANTED if leak == "direct" else 0)
    assert second["path"].startswith("static Leaks.decoy")


def test_several_leaks_of_one_size_all_stand_out(classes: Path) -> None:
    retainers = report(classes, "map", "listeners", "direct", "instance", "decoy")["retainers"]
    assert [retainer["stands_out"] for retainer in retainers[:5]] == [True] * 4 + [False]


def test_a_leak_has_its_allocation_site_and_no_value(classes: Path) -> None:
    site = report(classes, "map")["retainers"][0]["sites"][0]
    assert site["name"].startswith("Leaks.plant(Leaks.java:")
    assert site["bytes"] == pytest.approx(PLANTED, rel=0.15)
    assert "a field's value" not in Path("report.json").read_text()


def test_garbage_and_soft_caches_accuse_nobody(classes: Path) -> None:
    made = report(classes, "garbage", "soft", "dropLoaders")
    assert not any(retainer["stands_out"] for retainer in made["retainers"])
    assert not any(pin["path"] for group in made["loaders"] for pin in group["pins"])


@pytest.mark.parametrize(
    ("pin", "condition"),
    [
        ("instance", "an instance of its class Leaks$Plugin is reachable"),
        ("class", "the Class object of Leaks$Plugin is reachable"),
        ("loader", "the loader itself is reachable"),
    ],
)
def test_a_loader_is_explained_by_the_condition_that_fails(classes: Path, pin: str, condition: str) -> None:
    group = report(classes, pin)["loaders"][0]
    assert (group["type"], group["count"]) == ("Leaks$PluginLoader", 200)
    assert group["pins"] == [{"condition": condition, "path": "static Leaks.plugins"}]
    assert group["heap_bytes"] == pytest.approx(PLANTED, rel=0.05)


def test_each_condition_that_fails_has_its_own_path(classes: Path) -> None:
    groups = report(classes, "everyPin")["loaders"]
    assert {pin["condition"]: pin["path"].split()[1] for pin in groups[0]["pins"]} == {
        "an instance of its class Leaks$Plugin is reachable": "Leaks.plugins",
        "the Class object of Leaks$Plugin is reachable": "Leaks.entries",
        "the loader itself is reachable": "Leaks.small",
    }


def test_loaders_along_a_chain_are_one_group(classes: Path) -> None:
    groups = report(classes, "chain")["loaders"]
    assert [(group["count"], group["pins"][0]["path"]) for group in groups] == [(200, "static Leaks.chain")]


def test_a_loader_is_pinned_by_a_running_method(classes: Path) -> None:
    (group,) = report(classes, "running")["loaders"]
    assert group["pins"][0] == {"condition": "a thread is running one of its methods", "path": "a running method"}


def test_a_long_analysis_shows_progress_on_a_terminal(classes: Path) -> None:
    ours, theirs = pty.openpty()
    command: list[str | Path] = [TENURE, "--explain=report.json", "-Xmn64m", "-cp", classes, "Leaks", "small", "map"]
    subprocess.run([*command, "listeners", "threadLocal"], stderr=theirs, check=True, timeout=SECONDS)
    os.close(theirs)
    assert "Tenure is tracing the heap: 1 million objects" in os.read(ours, 4096).decode()
    os.close(ours)


def test_a_slow_inspection_shows_progress_on_a_terminal(classes: Path) -> None:
    ours, theirs = pty.openpty()
    with started(TENURE, "-cp", classes, "Leaks", "wait") as process:
        lines(TENURE, "--inspect", str(process.pid))
        process.send_signal(signal.SIGSTOP)
        command: list[str | Path] = [TENURE, "--inspect=report.html", str(process.pid)]
        with subprocess.Popen(command, stderr=theirs) as inspection:
            os.close(theirs)
            shown = os.read(ours, 4096).decode()
            process.send_signal(signal.SIGCONT)
    os.close(ours)
    assert "is analysing its heap: 1 s" in shown
    assert inspection.returncode == 0


@pytest.mark.parametrize("flags", ["-Xmixed", "-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent"])
def test_a_full_collection_names_its_caller(classes: Path, flags: str) -> None:
    (full,) = report(classes, *flags.split(), "gc")["collections"]["explained"]
    assert "because Leaks.main(Leaks.java:" in full["why"]
    assert "DisableExplicitGC" in full["advice"]


def test_a_caller_with_no_frame_is_unknown(classes: Path) -> None:
    (full,) = report(classes, "namelessGc")["collections"]["explained"]
    assert "because an unknown caller called System.gc()" in full["why"]
    assert full["advice"] is None


def test_every_full_collection_is_in_a_sentence_and_repeats_share_one(classes: Path) -> None:
    made = report(classes, "namelessGc", "manyGcs", "gc")["collections"]
    first, *repeats, last = made["explained"]
    assert made["full"] == 202
    assert "an unknown caller" in first["why"]
    assert [each["count"] for each in repeats] == [1, 1, 1, 1, 196]
    assert "collected 196 times because Leaks.plant(" in repeats[-1]["why"]
    assert (repeats[-1]["id"], repeats[-1]["last_id"], last["id"]) == (5, 200, 201)
    assert "because Leaks.main(" in last["why"]


def test_a_collection_that_direct_buffers_need_is_not_blamed_on_the_program(classes: Path) -> None:
    full = report(classes, "-XX:MaxDirectMemorySize=24m", "dropDirect")["collections"]["explained"]
    (advice,) = {each["advice"] for each in full if "because java.nio.Bits.reserveMemory(" in each["why"]}
    assert "MaxDirectMemorySize" in advice


def test_a_full_collection_for_growth_has_its_numbers(classes: Path) -> None:
    full = report(classes, "-XX:+UseSerialGC", "map", "listeners", "threadLocal")["collections"]["explained"]
    assert "the old generation has reached its budget (the old generation held" in full[0]["why"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("-Xmn60m -XX:SurvivorRatio=1 -XX:MaxTenuringThreshold=1 decoy garbage", "age"),
        ("-Xmn60m -XX:SurvivorRatio=1 -XX:TargetSurvivorRatio=5 decoy garbage", "dynamic age"),
        ("-Xmn8m -XX:SurvivorRatio=30 map", "survivor overflow"),
        ("-Xmn4m large", "size"),
    ],
)
def test_promotions_are_counted_by_reason(classes: Path, words: str, reason: str) -> None:
    promotions = amounts(report(classes, *words.split())["collections"]["promotions"])
    assert promotions[reason] > max(4 * MB, 0.8 * sum(promotions.values()))


def test_a_collector_that_counts_says_what_counting_has_freed(classes: Path) -> None:
    lines(TENURE, "--explain=report.json", "-XX:+UseRefCountGC", "-Xmn4m", "-cp", classes, "Advised", "lingering")
    freed = json.loads(Path("report.json").read_text())["collections"]["freed"]
    assert freed["by_counting"] > 50 * MB + 20 * freed["by_tracing"]
    assert "freed" not in report(classes, "-XX:+UseSerialGC", "decoy")["collections"]


def test_make_run_ends_with_a_short_explanation() -> None:
    result = run("make", "-C", ROOT, "-o", "all", "-o", "packages-build", f"BUILD={BUILD}", "run")
    assert (result.returncode, "black car number 4" in result.stdout) == (0, True)
    explanation = result.stderr[result.stderr.index("Tenure, at exit:") :].splitlines()
    assert re.match(r"Where is the memory\? [\d.]+ MB is resident: ", explanation[1])
    assert "  No holder stands out." in explanation
    assert len(explanation) <= 8


def test_memory_that_no_allocator_counts_is_unattributed(classes: Path) -> None:
    """It is what the other areas leave, and malloc counts some pages that are not resident."""
    assert amounts(report(classes, "mapped")["areas"])["unattributed"] == pytest.approx(PLANTED, rel=0.15)


def test_what_cannot_be_measured_is_unknown(classes: Path) -> None:
    result = run("prlimit", "--nofile=64", TENURE, "-cp", classes, "Leaks", "allFiles", "tooLong")
    assert "Where is the memory? That is unknown" in result.stderr


def test_names_cannot_drive_the_terminal_or_turn_its_text(classes: Path) -> None:
    corrupt = Path("库\x1b[2J\u202e\u2066\u200f\u2028.jar")
    corrupt.write_text("no jar")
    errors = run(TENURE, "--explain", "-cp", f"{classes}:{corrupt}", "Leaks").stderr
    assert r"库\u001b[2J\u202e\u2066\u200f\u2028.jar is on the class path" in errors


def test_the_text_goes_to_stderr(classes: Path) -> None:
    result = run(TENURE, "--explain", "-cp", classes, "Leaks", "loader", "gc")
    assert (result.returncode, result.stdout) == (0, "")
    for question in (
        "Where is the memory?",
        "What holds it?",
        "Why is this class loader alive?",
        "Why this collection?",
    ):
        assert question in result.stderr


def test_inspection_needs_no_flag_and_adds_up_to_the_kernels_count(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Leaks", "map", "direct", "threads", "deflaters", "gc", "wait") as process:
        assert "static Leaks.entries" in "".join(lines(TENURE, "--inspect", str(process.pid)))
        assert lines(TENURE, "--inspect=report.json", str(process.pid)) == []
        assert lines(TENURE, "--inspect=report.html", str(process.pid)) == []
        resident = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096
    made = json.loads(Path("report.json").read_text())
    page = json.loads(Path("report.html").read_text().split('type="application/json">')[1].split("</script>")[0])
    assert page["retainers"][0]["path"] == made["retainers"][0]["path"]
    areas = amounts(made["areas"])
    assert sum(areas.values()) == made["resident_bytes"] == pytest.approx(resident, rel=0.05)
    assert areas["direct buffers"] == PLANTED
    assert areas["old generation"] > PLANTED
    assert areas["native libraries"] > 200 * 64 * 1024
    assert min(areas["Java stacks"], areas["native stacks"]) >= 200 * 4096
    assert areas["unattributed"] < resident / 10


def test_inspection_leaves_another_program_alone() -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        assert "does not run on Tenure" in refusal(TENURE, "--inspect", str(process.pid))
        assert process.poll() is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--inspect", "give --inspect PID"),
        ("--inspect x", "no process id"),
        ("--inspect 0", "no process id"),
        ("--inspect=a.txt 1", "FILE.json"),
        ("--explain=a.txt -version", ".html or .json"),
        ("--explain=missing/a.json -version", "No such file"),
        ("--steps -version", "--steps=FILE.html"),
    ],
)
def test_a_bad_request_is_refused(words: str, message: str) -> None:
    assert message in refusal(TENURE, *words.split())


@pytest.mark.parametrize(
    ("words", "holder"),
    [
        ("-Xmx24m Leaks local", "a local of Leaks.fillFromLocal (java.util.ArrayList)"),
        ("-Xmx24m Leaks reflected", "a local of Leaks.fillFromLocal"),
        ("-Xmx24m Leaks small!", "static Leaks.small"),
        ("-Xmx24m -XX:+UseG1GC Leaks map!", "static Leaks.entries"),
        ("-XX:MaxDirectMemorySize=16m Leaks direct!", "static Leaks.buffers"),
        ("-XX:MaxMetaspaceSize=4m Leaks class!", "the Class object of Leaks$Plugin is reachable: static Leaks.plugins"),
    ],
)
def test_an_uncaught_error_is_followed_by_its_holder(classes: Path, words: str, holder: str) -> None:
    result = run(TENURE, "-cp", classes, *words.split())
    trace, _, explanation = result.stderr.partition("Tenure, when the memory ran out")
    assert result.returncode == 1
    assert "java.lang.OutOfMemoryError" in trace
    assert holder in explanation


@pytest.mark.parametrize(
    ("words", "holder"),
    [
        ("small!", "static Leaks.small"),
        ("crowd instance!", "an instance of its class Leaks$Plugin is reachable: static Leaks.plugins"),
        ("crowd class!", "the Class object of Leaks$Plugin is reachable: static Leaks.plugins"),
    ],
)
def test_a_heap_of_small_objects_is_analysed_exactly_when_it_is_full(classes: Path, words: str, holder: str) -> None:
    errors = run(TENURE, "-Xmx64m", "-XX:+VerifyHeap", "-cp", classes, "Leaks", *words.split()).stderr
    ((reachable, used),) = re.findall(
        r"([\d.]+) MB in \d+ objects is strongly reachable; the heap has ([\d.]+) MB", errors
    )
    assert "The analysis shrank" not in errors
    assert float(reachable) == pytest.approx(float(used), rel=0.05)
    assert holder in errors


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("map catchOnce clear listeners tooLong", "when the memory ran out"),
        ("map catch catch clear listeners tooLong", ""),  # There may be no time left for a study at the throw.
        ("map catchOnce clear listeners throw", "after the error had ended its thread"),
    ],
)
def test_the_report_is_not_of_an_earlier_error(classes: Path, words: str, moment: str) -> None:
    errors = run(TENURE, "-cp", classes, "Leaks", *words.split()).stderr
    assert f"Tenure, {moment}" in errors
    assert "static Leaks.bus" in errors
    assert "static Leaks.entries" not in errors


def test_the_report_has_memory_when_no_address_is_left(classes: Path) -> None:
    words = ["-Xint", "-Xmx64m", "-cp", str(classes), "Leaks", "addresses", "decoy", "tooLong"]
    result = run("prlimit", f"--as={2500 * MB}", TENURE, *words)
    assert result.returncode == 1
    assert "static Leaks.decoy" in result.stderr


def test_the_full_report_after_an_uncaught_error_is_of_that_moment(classes: Path) -> None:
    run(TENURE, "--explain=report.json", "-Xmx24m", "-cp", classes, "Leaks", "local")
    made = json.loads(Path("report.json").read_text())
    assert made["retainers"][0]["path"].startswith("a local of Leaks.fillFromLocal")
    assert made["collections"]["exhaustion"].startswith("An allocation of")


@pytest.mark.parametrize(
    "words", ["-XX:-ExplainErrors Leaks local", "Leaks handler local", "-XX:+VerifyHeap Leaks hashes"]
)
def test_an_error_that_is_handled_is_not_explained(classes: Path, words: str) -> None:
    result = run(TENURE, "-Xmx16m", "-cp", classes, *words.split())
    assert "Tenure" not in result.stderr
    assert result.returncode == (0 if "hashes" in words else 1)
