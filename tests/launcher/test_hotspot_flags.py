"""Each of HotSpot's flags is obeyed, gets a warning, or only tunes; and tools can ask for each."""

import re
from pathlib import Path

import pytest

from support import JDK, ROOT, TENURE, lines, refusal, run, write

UNLOCK = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"]


def listed(vm: Path, *options: str) -> list[tuple[str, str, str]]:
    """The type, name and value of each flag."""
    output = run(vm, *options, "-XX:+PrintFlagsFinal", "-version").stdout
    return re.findall(r"^ *(\w+) (\w+) += (\S*)", output, re.M)


def values(classes: Path, names: list[str], *options: str) -> dict[str, str]:
    result = run(TENURE, *options, "-cp", classes, "Options", "values", *names)
    assert result.returncode == 0, result.stderr
    return dict(line.split("=", 1) for line in result.stdout.splitlines())


def test_every_flag_of_hotspot_is_known_once_and_answered(classes: Path) -> None:
    ours = [name for _, name, _ in listed(TENURE)]
    assert len(ours) == len(set(ours)), "a flag is both declared and in a group of HotSpot's"
    assert {name for _, name, _ in listed(JDK / "bin/java", *UNLOCK)} - set(ours) == set()
    assert list(values(classes, ours)) == ours


def test_flags_of_hotspot_take_its_values_and_are_silent_with_our_own() -> None:
    declared = set(re.findall(r"^    -XX:[+-]?(\w+)", (ROOT / "docs/flags.md").read_text(), re.M))

    def options(flags: list[tuple[str, str, str]]) -> list[str]:
        return [
            f"-XX:{'+' if value == 'true' else '-'}{name}" if kind == "bool" else f"-XX:{name}={value}"
            for kind, name, value in flags
            if name not in declared and value[:1] not in ("", "{") and "HeapSize" not in name
        ]

    assert run(TENURE, *options(listed(JDK / "bin/java", *UNLOCK)), "-version").returncode == 0
    assert "warning" not in run(TENURE, *options(listed(TENURE)), "-version").stderr


def test_answers_are_true(classes: Path) -> None:
    given = ["-XX:+UseG1GC", "-XX:G1HeapRegionSize=4m", "-XX:+UseZGC", "-XX:-UseCompressedOops", "-Xmx64m"]
    given += ["-XX:MaxInlineLevel=3", "-XX:MaxInlineLevel=1k", "-XX:CompileThresholdScaling=0.5", "-XX:UseAVX=0"]
    expected = {
        "UseZGC": "false",
        "UseCompressedOops": "true",
        "ObjectAlignmentInBytes": "8",
        "SoftMaxHeapSize": str(64 << 20),
        "MaxInlineLevel": "1024",
        "CompileThresholdScaling": "0.5",
        "OmitStackTraceInFastThrow": "false",
        "OnError": "",
        "UseAVX": "0",
        "UseCpuFeatures": "false",
    }
    answers = values(classes, [*expected, "G1HeapRegionSize"], *given)
    assert answers == {**expected, "G1HeapRegionSize": str(256 << 10)}


@pytest.mark.parametrize(
    ("option", "question", "usual", "changed"),
    [
        ("-XX:-StackTraceInThrowable", "frames", "1", "0"),
        ("-XX:+ShowHiddenFrames", "frames", "1", "2"),
        ("-Xnoclassgc", "unloads", "true", "false"),
    ],
)
def test_flag_changes_what_a_program_sees(classes: Path, option: str, question: str, usual: str, changed: str) -> None:
    assert lines(TENURE, "-cp", classes, "Options", question) == [usual]
    assert lines(TENURE, option, "-cp", classes, "Options", question) == [changed]


def test_old_name_of_the_code_cache_size(classes: Path) -> None:
    assert values(classes, ["ReservedCodeCacheSize"], "-Xmaxjitcodesize64m") == {"ReservedCodeCacheSize": str(64 << 20)}


def test_flag_that_is_not_obeyed_is_named(classes: Path) -> None:
    options = ["-XX:hashCode=2", "-XX:ArchiveClassesAtExit=app.jsa", "-XX:-CompactStrings", "-XX:SelfDestructTimer=1"]
    options += ["-XX:-UseCompressedOops", "-XX:+LogVMOutput", "-XX:AbortVMOnException=E", "-Xshare:on"]
    options += ["-XX:CompilerDirectivesFile=a.json", "-XX:ThreadPriorityPolicy=1", "--illegal-access=permit"]
    result = run(TENURE, *options, "-cp", classes, "Show", "echo", "ran")
    assert result.stdout == "ran\n"
    assert re.findall(r"^Tenure warning: (\S+) has no effect: ", result.stderr, re.M) == options
    assert lines(TENURE, *options, "-XX:-PrintWarnings", "-cp", classes, "Show", "echo") == []


def test_own_output_can_go_to_standard_error(classes: Path) -> None:
    options = ["-XX:+PrintFlagsFinal", "-XX:+PrintCompilation", "-Xcomp", "-XX:+PrintVMOptions"]
    result = run(TENURE, *options, "-XX:+DisplayVMOutputToStderr", "-cp", classes, "Show", "echo", "ran")
    assert result.stdout == "ran\n"
    assert all(part in result.stderr for part in ("[Global flags]", " Show.main(", "VM option '+PrintFlagsFinal'"))


def test_list_of_loaded_classes(classes: Path) -> None:
    lines(TENURE, "-XX:DumpLoadedClassList=app.lst", "-cp", classes, "Options", "unloads")
    names = Path("app.lst").read_text().splitlines()
    assert "java/lang/Object" in names and names.count("Options") == 1


@pytest.mark.parametrize(
    ("option", "answer"),
    [("-Xshare:dump", "start-up cache"), ("-XX:+PrintFlagsInitial", "UseG1GC"), ("-Xinternalversion", "for linux-")],
)
def test_option_needs_no_main_class(option: str, answer: str) -> None:
    result = run(TENURE, option)
    assert result.returncode == 0 and answer in result.stdout + result.stderr


def test_flags_file_comes_before_the_command_line(classes: Path, tmp_path: Path) -> None:
    text = '\ufeff# The service\'s flags\r\n\r\n+UseSerialGC  NewRatio=3 # as before\r\nHeapDumpPath="a b#é"\r\n'
    write(tmp_path / "some flags", text + "-UseTLAB\r\n-XX:SurvivorRatio=4")
    expected = {
        "UseSerialGC": "true",
        "NewRatio": "5",
        "HeapDumpPath": "a b#é",
        "UseTLAB": "false",
        "SurvivorRatio": "4",
    }
    assert values(classes, list(expected), "-XX:NewRatio=5", "-XX:Flags=some flags") == expected


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"+UseSeriaGC", "Did you mean '+UseSerialGC'?"),
        (b"HeapDumpPath='a", "Unmatched quote in flags"),
        (b"MaxInlineLevel=many", "Give a whole number"),
        ("+UseSerialGC".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_flags_file_is_refused(content: bytes, advice: str) -> None:
    Path("flags").write_bytes(content)
    assert advice in refusal(TENURE, "-XX:Flags=flags", "-version")
