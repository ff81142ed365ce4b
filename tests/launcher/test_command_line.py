"""`tenure` takes what `java` takes."""

import re
from pathlib import Path

import pytest

from support import JDK, RELEASE, ROOT, TENURE, VM_NAME, compile_java, lines, run, write


def test_version_keeps_the_shape_that_scripts_parse() -> None:
    ours, theirs = run(TENURE, "-version"), run(JDK / "bin/java", "-version")
    assert (ours.returncode, ours.stdout) == (0, "")
    *library, vm = ours.stderr.splitlines()
    assert library == theirs.stderr.splitlines()[:2]
    assert re.fullmatch(rf"{VM_NAME} .*\(build \S+, .+\)", vm)


def test_version_with_two_dashes_goes_to_stdout() -> None:
    first, _, vm = lines(TENURE, "--version")
    assert re.match(rf"\w+ {RELEASE}\b", first)
    assert vm.startswith(VM_NAME)


def test_no_arguments_print_the_usage() -> None:
    result = run(TENURE)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Usage:")


def test_arguments_arrive_unchanged(classes: Path) -> None:
    words = ["two words", "", "汽车", "*", "--home", "-Xmx1", "@file", "'\"\\"]
    assert lines(TENURE, "-cp", classes, "Show", "echo", *words) == words


def test_class_path_wildcard(jar: Path) -> None:
    assert lines(TENURE, "-cp", f"missing:{jar.parent}/*", "Show", "property", "java.class.path") == [f"missing:{jar}"]


def test_class_path_variable(classes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLASSPATH", str(classes))
    assert lines(TENURE, "Show", "echo", "found") == ["found"]


def test_jar(jar: Path) -> None:
    assert lines(TENURE, "-jar", jar, "echo", "from a jar") == ["from a jar"]


def test_jar_with_a_shell_script_in_front(jar: Path) -> None:
    jar.write_bytes(f'#!/bin/sh\nexec "{TENURE}" -jar "$0" "$@"\n'.encode() + jar.read_bytes())
    jar.chmod(0o755)
    assert lines(jar, "echo", "prefixed") == ["prefixed"]


def test_module(tmp_path: Path) -> None:
    main = """package demo;
        public class Main { public static void main(String[] a) { System.out.println(Main.class.getModule()); } }"""
    sources = write(tmp_path / "module-info.java", "module demo {}"), write(tmp_path / "demo/Main.java", main)
    compile_java(tmp_path / "modules/demo", *sources)
    assert lines(TENURE, "-p", "modules", "-m", "demo/demo.Main") == ["module demo"]


@pytest.mark.parametrize(
    ("flags", "question", "answer"),
    [
        ([], "open", "false"),
        (["--add-opens", "java.base/java.lang=ALL-UNNAMED"], "open", "true"),
        (["--add-opens=java.base/java.io=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED"], "open", "true"),
        ([], "assertions", "false"),
        (["-ea"], "assertions", "true"),
        (["-ea:Show"], "assertions", "true"),
        (["-ea:..."], "assertions", "true"),
        (["-ea", "-da:Show"], "assertions", "false"),
        (["-XX:-OmitStackTraceInFastThrow", "-XX:+UseCountedLoopSafepoints"], "assertions", "false"),
    ],
)
def test_flag(classes: Path, flags: list[str], question: str, answer: str) -> None:
    assert lines(TENURE, *flags, "-cp", classes, "Show", question) == [answer]


def test_properties(classes: Path) -> None:
    flags = ["-Da=first", "-Da=x=y z", "-Dempty", "-D颜色=红"]
    assert lines(TENURE, *flags, "-cp", classes, "Show", "property", "a", "empty", "颜色") == ["x=y z", "", "红"]


def test_heap_sizes(classes: Path) -> None:
    (megabytes,) = lines(TENURE, "-XX:+UseSerialGC", "-Xms16m", "-Xmx64M", "-Xmn10m", "-cp", classes, "Show", "heap")
    assert 56 <= int(megabytes) <= 64


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_argument_file(classes: Path, tmp_path: Path, newline: str) -> None:
    write(tmp_path / "options", newline.join(["# a comment", '-Da="b c"', "-cp", str(classes), "Show", ""]))
    assert lines(TENURE, "@options", "property", "a") == ["b c"]


@pytest.mark.parametrize("variable", ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"])
def test_options_variable_yields_to_the_command_line(
    classes: Path, monkeypatch: pytest.MonkeyPatch, variable: str
) -> None:
    options = "-Da='from the variable'  -Db=lost"
    monkeypatch.setenv(variable, options)
    result = run(TENURE, "-Db=kept", "-cp", classes, "Show", "property", "a", "b")
    assert (result.returncode, result.stdout) == (0, "from the variable\nkept\n")
    assert f"Picked up {variable}: {options}\n" in result.stderr


def test_source_launch_of_the_example() -> None:
    assert lines(TENURE, ROOT / "examples/Car.java") == ["red car number 8", "black car number 4"]


def test_spaces_and_chinese_in_paths_and_class_names(tmp_path: Path) -> None:
    program = "public class 汽车 { public static void main(String[] a) { System.out.println(汽车.class + a[0]); } }"
    folder = compile_java(tmp_path / "我的 classes", write(tmp_path / "汽车.java", program))
    assert lines(TENURE, "-cp", folder, "汽车", " 红") == ["class 汽车 红"]


def test_standard_input_reaches_the_program(classes: Path) -> None:
    assert run(TENURE, "-cp", classes, "Show", "stdin", stdin="one\ntwo\n").stdout == "one\ntwo\n"


@pytest.mark.parametrize("status", [0, 3, 255])
def test_exit_status(classes: Path, status: int) -> None:
    result = run(TENURE, "-cp", classes, "Show", "exit", str(status))
    assert (result.returncode, result.stdout, result.stderr) == (status, "", "")


def test_uncaught_exception(classes: Path) -> None:
    result = run(TENURE, "-cp", classes, "Show", "throw", "broken")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(
        'Exception in thread "main" java.lang.IllegalStateException: broken\n\tat Show.main(Show.java:'
    )
