"""-Xlog, -verbose and the log flags of Java 8."""

import re
from pathlib import Path

import pytest

from clients import COLLECTORS
from support import JDK, RELEASE, TENURE, lines, refusal, run

EXIT_TAGS = "gc,exit" if RELEASE >= 25 else "gc,heap,exit"
DATE = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}"
PAUSE = r"GC\(0\) Pause Young \(Allocation Failure\) \d+M->\d+M\(\d+M\) \d+\.\d{3}ms"


def log(classes: Path, *flags: str) -> str:
    return "\n".join(lines(TENURE, "-XX:+UseSerialGC", "-Xmn10m", *flags, "-cp", classes, "Known", "exit"))


def tags(text: str) -> set[str]:
    return set(re.findall(r"\[([a-z,]+) *\] ", text))


@pytest.mark.parametrize("flag", ["-Xlog:gc", "-verbose:gc", "-XX:+PrintGC"])
def test_gc_log(classes: Path, flag: str) -> None:
    assert re.match(
        rf"\[0.\d{{3}}s\]\[info\]\[gc\] Using Serial\n\[[\d.]+s\]\[info\]\[gc\] {PAUSE}\n", log(classes, flag)
    )


def test_selections_add_up_from_left_to_right(classes: Path) -> None:
    found = tags(log(classes, "-Xlog:safepoint", "-Xlog:disable", "-Xlog:gc*,gc+ergo=off,unload+class"))
    assert found == {"gc", "gc,init", "gc,start", "gc,heap", EXIT_TAGS, "gc,metaspace", "gc,cpu", "class,unload"}


def test_standard_streams_have_numbers_too(classes: Path) -> None:
    result = run(TENURE, "-Xlog:gc:#1:none", "-Xlog:gc+init:#0:none", "-cp", classes, "Show", "echo")
    assert result.stderr.startswith("Using ") and result.stdout.startswith("Version: ")


def test_heap_is_described_at_exit(classes: Path) -> None:
    text = log(classes, "-Xlog:gc+heap*::none")
    (kept,) = re.findall(r"Tenured: \d+K->(\d+)K\S+\nHeap\n", text)
    assert re.search(rf"\n  Tenured Gen +total \d+K, used {kept}K, max \d+K\n Metaspace +used [^\n]*$", text)


@pytest.mark.parametrize("collector", ["-XX:+UseG1GC", "-XX:+UseConcMarkSweepGC", "-XX:+UseRefCountGC"])
def test_concurrent_phase_has_the_number_of_the_pause_that_began_it(classes: Path, collector: str) -> None:
    flags = [collector, "-XX:+ExplicitGCInvokesConcurrent", "-Xlog:gc::none"]
    text = "\n".join(lines(TENURE, *flags, "-cp", classes, "Known", "exit"))
    marking = r"GC\((\d+)\) Pause Young \(Concurrent Start\).*\nGC\(\1\) Concurrent Mark [\d.]+ms\n"
    assert re.search(marking + r"GC\((\d+)\) Pause Remark.*\nGC\(\2\) Concurrent ", text)


@pytest.mark.parametrize("collector", COLLECTORS)
def test_heap_is_never_shown_larger_than_its_limit(classes: Path, collector: str) -> None:
    flags = [collector, "-XX:+ExplicitGCInvokesConcurrent", "-Xmx32m", "-Xlog:gc"]
    text = run(TENURE, *flags, "-cp", classes, "Known", "leak").stdout
    assert 28 <= max(map(int, re.findall(r"M\((\d+)M\)", text))) <= 32


@pytest.mark.parametrize(("level", "has_ages"), [("debug", False), ("trace", True)])
def test_age_log(classes: Path, level: str, has_ages: bool) -> None:
    text = log(classes, f"-Xlog:gc+age={level}")
    assert "[debug][gc,age] GC(0) Desired survivor size" in text and ("GC(0) - age   1:" in text) == has_ages


def test_class_log(classes: Path) -> None:
    text = log(classes, "-verbose:class")
    assert "[info][class,load] java.lang.Object source: jrt:/java.base\n" in text
    assert f"] Known$Item source: file:{classes}/\n" in text
    assert re.findall(r"\[class,unload\] unloading class (\S+)", text) == ["Known$OnStack"]


def test_safepoint_times_add_up(classes: Path) -> None:
    pattern = (
        r'"Collect", Time since last: \d+ ns, Reaching safepoint: (\d+) ns, At safepoint: (\d+) ns, Total: (\d+) ns'
    )
    text = log(classes, "-Xlog:safepoint,gc")
    times = re.findall(pattern, text)
    assert len(times) == text.count("Pause") > 0
    assert all(int(reaching) + int(at) == int(total) for reaching, at, total in times)


def test_decorators_come_in_a_fixed_order(classes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TZ", "XXX-2")
    text = log(classes, "-Xlog:gc::tg,l,tid,pid,hn,un,tn,um,tm,u,utctime,time", "-Xlog:gc:bare.log:none")
    clocks = rf"\[{DATE}\+0200\]\[{DATE}\+0000\]\[[\d.]+s\](\[\d+ms\]){{2}}(\[\d+ns\]){{2}}"
    assert re.match(clocks + r"\[.+\](\[\d+\]){2}\[info\]\[gc\] Using Serial", text)
    assert Path("bare.log").read_text().startswith("Using Serial\nGC(0)")


def test_file_rotates_and_loses_no_line(classes: Path) -> None:
    whole = log(classes, "-Xlog:class+load::none", '-Xlog:class+load:file="a:b.log":none:filecount=50,filesize=4k')
    older = sorted(Path().glob("a:b.log.??"))
    assert len(older) > 2 and all(4096 <= path.stat().st_size < 4400 for path in older)
    assert "".join(path.read_text() for path in [*older, Path("a:b.log")]) == whole + "\n"
    log(classes, "-Xlog:class+load:few.log::filecount=2,filesize=1k")
    assert sorted(path.name for path in Path().glob("few*")) == ["few.log", "few.log.0", "few.log.1"]


def test_earlier_log_is_kept(classes: Path) -> None:
    Path("gc.log").write_text("earlier")
    assert log(classes, "-Xlog:gc:gc.log", "-Xlog:gc:%p-%t.log") == ""
    assert Path("gc.log.0").read_text() == "earlier"
    assert [path for path in Path().iterdir() if re.fullmatch(r"\d+-\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d.log", path.name)]


def test_file_behind_a_link_rotates_and_the_link_stays(classes: Path) -> None:
    Path("disk").mkdir()
    Path("link.log").symlink_to("disk/real.log")
    whole = log(classes, "-Xlog:class+load::none", "-Xlog:class+load:link.log:none:filecount=50,filesize=4k")
    older = sorted(Path("disk").glob("real.log.??"))
    assert len(older) > 2 and "".join(path.read_text() for path in [*older, Path("link.log")]) == whole + "\n"
    assert [path.is_symlink() for path in Path().glob("link*")] == [True]


def test_file_behind_dev_stdout_never_rotates(classes: Path) -> None:
    option = "-Xlog:class+load:/dev/stdout::filesize=1k"
    lines("sh", "-c", 'echo earlier >out; exec "$@" >>out', "sh", TENURE, option, "-cp", classes, "Known", "exit")
    assert list(Path().glob("out*")) == [Path("out")]
    assert re.fullmatch(r"earlier\n.*java.lang.Object .*Known\$Item .*", Path("out").read_text(), re.S)


def test_flags_of_java_8_mean_what_they_do_on_hotspot(classes: Path) -> None:
    for name, java in (("tenure", TENURE), ("hotspot", JDK / "bin/java")):
        flags = ["-XX:+UseSerialGC", "-Xmn10m", "-XX:+PrintGCDetails", f"-Xloggc:{name}.log"]
        assert "Pause" not in "".join(lines(java, *flags, "-cp", classes, "Known", "exit"))
        text = Path(f"{name}.log").read_text()
        assert re.search(rf"^\[[\d.]+s\]\[info *\]\[gc +\] {PAUSE}$", text, re.M)
        assert tags(text) > {"gc,start", "gc,heap", EXIT_TAGS, "gc,metaspace", "gc,cpu"}


def test_flags_of_java_8(classes: Path) -> None:
    flags = ["PrintGCDetails", "PrintTenuringDistribution", "PrintGCDateStamps", "PrintGCApplicationStoppedTime"]
    assert log(classes, *(f"-XX:+{flag}" for flag in flags), "-Xloggc:gc.log") == ""
    text = Path("gc.log").read_text()
    assert re.match(rf"\[{DATE}", text) and re.search(PAUSE, text) and {"gc,heap", "safepoint"} < tags(text)
    assert re.search(r"GC\(0\) Desired survivor size 52\d{4} bytes, new threshold \d+ \(max threshold 15\)", text)
    (first_survivors,) = re.findall(r"GC\(0\) - age   1: +(\d+) bytes, +\1 total", text)
    assert int(first_survivors) > 12345 * 32


@pytest.mark.parametrize(("path", "cause"), [("no/such/gc.log", "No such file"), ("/dev/full", "No space left")])
def test_log_that_cannot_be_written_is_one_warning(classes: Path, path: str, cause: str) -> None:
    result = run(TENURE, f"-Xlog:gc*:{path}", "-cp", classes, "Show", "echo", "ran")
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert re.fullmatch(rf"Tenure warning: cannot \w+ the log file {path}: {cause}.*\n", result.stderr)


@pytest.mark.parametrize("option", ["-Xlog:gc=loud", "-Xlog:gc:a.log:colour", "-Xlog:gc:a.log::filesize=big"])
def test_bad_log_option_is_refused(option: str) -> None:
    assert option in refusal(TENURE, option, "-version")
    assert not Path("a.log").exists()
