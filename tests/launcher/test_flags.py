"""-XX flags: the table and what is printed from it, HotSpot's flags, and mistakes."""

import re
from pathlib import Path

import pytest

from support import RELEASE, ROOT, TENURE, lines, refusal, run, write

MB = 1 << 20
LAUNCH_LINES = {
    "kafka": """-Xmx256M -server +UseG1GC MaxGCPauseMillis=20 InitiatingHeapOccupancyPercent=35
        +ExplicitGCInvokesConcurrent -Xlog:gc*:file=gc.log:time,tags:filecount=10,filesize=100M""",
    "elasticsearch": """+UseG1GC +AlwaysPreTouch -Xms64m -Xmx64m -Xss1m +HeapDumpOnOutOfMemoryError HeapDumpPath=data
        ErrorFile=hs_err_pid%p.log -XX:-OmitStackTraceInFastThrow ActiveProcessorCount=2 ReplayDataFile=replay_%p.log
        -Djava.security.manager=allow
        -Xlog:gc*,gc+age=trace,safepoint:file=gc.log:utctime,pid,tags:filecount=32,filesize=64m""",
    "gradle": """-Xms256m -Xmx512m MaxMetaspaceSize=384m +HeapDumpOnOutOfMemoryError
        --add-opens=java.base/java.util=ALL-UNNAMED""",
    "spring": """+ExitOnOutOfMemoryError ActiveProcessorCount=4 MaxDirectMemorySize=10M -Xmx412345K
        MaxMetaspaceSize=81234K ReservedCodeCacheSize=240M -Xss1M +UnlockDiagnosticVMOptions
        NativeMemoryTracking=summary +PrintNMTStatistics MaxRAMPercentage=75.0""",
    "minecraft": """-Xms100M -Xmx100M +UseG1GC +ParallelRefProcEnabled MaxGCPauseMillis=200 +UnlockExperimentalVMOptions
        +DisableExplicitGC +AlwaysPreTouch G1NewSizePercent=30 G1MaxNewSizePercent=40 G1HeapRegionSize=8M
        G1ReservePercent=20 G1HeapWastePercent=5 G1MixedGCCountTarget=4 InitiatingHeapOccupancyPercent=15
        G1MixedGCLiveThresholdPercent=90 G1RSetUpdatingPauseTimePercent=5 SurvivorRatio=32 +PerfDisableSharedMem
        MaxTenuringThreshold=1""",
    "cassandra": """+UseParNewGC +UseConcMarkSweepGC +CMSParallelRemarkEnabled SurvivorRatio=8 MaxTenuringThreshold=1
        CMSInitiatingOccupancyFraction=75 +UseCMSInitiatingOccupancyOnly CMSWaitDuration=10000
        +CMSClassUnloadingEnabled +PrintGCDetails +PrintGCDateStamps +PrintHeapAtGC +PrintTenuringDistribution
        +PrintGCApplicationStoppedTime +UseGCLogFileRotation NumberOfGCLogFiles=10 GCLogFileSize=10M""",
    "cms": """+UseConcMarkSweepGC +UseCMSCompactAtFullCollection CMSFullGCsBeforeCompaction=0
        CMSInitiatingOccupancyFraction=70 SoftRefLRUPolicyMSPerMB=0 -XX:-UseParNewGC""",
}


def final_flags(*options: str) -> dict[str, tuple[str, str]]:
    """Each flag's value and origin."""
    result = run(TENURE, *options, "-XX:+PrintFlagsFinal", "-version")
    assert result.returncode == 0, result.stderr
    title, *rows = result.stdout.splitlines()
    assert title == "[Global flags]"
    found = [re.fullmatch(r" *\w+ (\w+) += (\S*) +\{product\} \{(.+)\}", row) for row in rows]
    assert all(found)
    return {match[1]: (match[2], match[3]) for match in found if match}


@pytest.mark.parametrize("project", LAUNCH_LINES)
def test_launch_line_starts(classes: Path, project: str) -> None:
    options = [word if word[0] == "-" else f"-XX:{word}" for word in LAUNCH_LINES[project].split()]
    if RELEASE >= 25:  # Its class library refuses to start with this.
        options = [option for option in options if not option.startswith("-Djava.security.manager")]
    result = run(TENURE, *options, "-cp", classes, "Show", "echo", "started")
    assert result.returncode == 0, result.stderr
    assert "started" in result.stdout.splitlines()
    assert all(line.startswith("Tenure warning: ") for line in result.stderr.splitlines())


def test_final_flags_show_value_and_origin() -> None:
    flags = final_flags("-XX:SurvivorRatio=6", "-XX:-UseTLAB", "-XX:MaxRAM=1g")
    assert flags["SurvivorRatio"] == ("6", "command line")
    assert flags["UseTLAB"] == ("false", "command line")
    assert flags["NewRatio"] == ("2", "default")
    assert flags["MaxHeapSize"] == (str(256 * MB), "ergonomic")


@pytest.mark.parametrize(
    ("options", "name", "value"),
    [
        ("-Xmx1g -Xmx64m", "MaxHeapSize", 64 * MB),
        ("-XX:MaxHeapSize=0x4000000", "MaxHeapSize", 64 * MB),
        ("-XX:MaxRAM=1g -XX:MaxRAMPercentage=75.0", "MaxHeapSize", 768 * MB),
        ("-XX:MaxRAM=1g -XX:MaxRAMFraction=2", "MaxHeapSize", 512 * MB),
        ("-XX:MaxRAM=128m", "MaxHeapSize", 64 * MB),
        ("-XX:MaxRAM=1g -XX:InitialRAMPercentage=12.5", "InitialHeapSize", 128 * MB),
        ("-XX:MaxRAM=1g -XX:InitialRAMPercentage=50 -Xmx64m", "InitialHeapSize", 64 * MB),
        ("-XX:MaxPermSize=64m", "MaxMetaspaceSize", 64 * MB),
        ("-XX:PermSize=8m", "MetaspaceSize", 8 * MB),
        ("-XX:+AlwaysTenure", "MaxTenuringThreshold", 0),
        ("-XX:ParallelCMSThreads=3", "ConcGCThreads", 3),
        ("-XX:+ExplicitGCInvokesConcurrentAndUnloadsClasses", "ExplicitGCInvokesConcurrent", "true"),
        ("-Xmn24g", "MaxHeapSize", 36 * 1024 * MB),
        ("-Xss136k", "ThreadStackSize", 136),
    ],
)
def test_option_sets_flag(options: str, name: str, value: int | str) -> None:
    assert final_flags(*options.split())[name][0] == str(value)


def test_processor_count(classes: Path) -> None:
    assert lines(TENURE, "-XX:ActiveProcessorCount=7", "-cp", classes, "Show", "processors") == ["7"]


def test_options_file(classes: Path, tmp_path: Path) -> None:
    write(tmp_path / "options", "-Da='b c'\r\n-Xmx64m\r\n")
    assert lines(TENURE, "-XX:VMOptionsFile=options", "-cp", classes, "Show", "property", "a") == ["b c"]


def test_help_and_manual_list_every_flag() -> None:
    output = "\n".join(lines(TENURE, "--help"))
    assert output.startswith("Usage:")
    table = output[output.index("Tenure's flags") :]
    assert set(re.findall(r"^    -XX:[+-]?(\w+)", table, re.M)) < set(final_flags())
    assert table in (ROOT / "docs/flags.md").read_text(), "run scripts/update-flags-doc"


def test_tuning_flags_are_silent_and_listed_on_request(classes: Path) -> None:
    tuning = ["-XX:MaxInlineLevel=15", "-XX:+UseStringDeduplication", "-Xmaxf0.5"]
    assert lines(TENURE, *tuning, "-cp", classes, "Show", "echo") == []
    listed = lines(TENURE, "-XX:+PrintIgnoredFlags", "-Xmx64m", *tuning, "-cp", classes, "Show", "echo")
    assert listed == [f"Ignored: {option}" for option in tuning]


@pytest.mark.parametrize(
    "option",
    [
        "-XX:+HeapDumpAfterFullGC",
        "-Xlog:jni",
    ],
)
def test_request_that_cannot_be_met_gets_a_warning(classes: Path, option: str) -> None:
    result = run(TENURE, option, "-cp", classes, "Show", "echo", "ran")
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert result.stderr.startswith(f"Tenure warning: {option} has no effect: ")


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("-XX:MaxMetaSpaceSize=64m", "Did you mean 'MaxMetaspaceSize=64m'?"),
        ("-XX:+ExitOnOutOfMemory", "Did you mean '+ExitOnOutOfMemoryError'?"),
        ("-XX:-TeiredCompilation", "Did you mean '-TieredCompilation'?"),
        ("-XX:+Qqqq", "tenure --help lists the flags"),
        ("-XX:", "Unrecognized VM option"),
        ("-XX:+" + "Long" * 20, "Unrecognized VM option"),
        ("-XX:UseTLAB", "Write -XX:+UseTLAB or -XX:-UseTLAB"),
        ("-XX:+NewRatio", "Write -XX:NewRatio=VALUE"),
        ("-XX:+MaxGCPauseMillis", "Write -XX:MaxGCPauseMillis=VALUE"),
        ("-XX:SurvivorRatio=0", "from 1 to"),
        ("-XX:MaxRAMPercentage=nan", "from 0 to 100"),
        ("-XX:MaxDirectMemorySize=1gb", "optional k, m or g"),
        ("-XX:VMOptionsFile=absent", "No such file"),
        ("-Xss1k", "from 136k to 1g"),
    ],
)
def test_mistake_is_refused_with_advice(option: str, advice: str) -> None:
    assert advice in refusal(TENURE, option, "-version")


def test_unknown_options_can_be_passed_over(classes: Path) -> None:
    assert lines(TENURE, "-XX:+Qqqq", "-XX:+IgnoreUnrecognizedVMOptions", "-cp", classes, "Show", "echo", "a") == ["a"]


def test_unmatched_quote_in_the_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Da='b")
    assert "Unmatched quote in JAVA_TOOL_OPTIONS" in refusal(TENURE, "-version")


def test_absent_module_is_named() -> None:
    assert "Module absent not found" in refusal(TENURE, "--add-modules", "absent", "-version")
