"""-XX:CompileCommand and its kin."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import TENURE, run, write

TOTAL = f"total {sum(8 * i + (i & 3) * i for i in range(100_000))}"
USUAL = {"main", "step", "looping"}


@dataclass
class Run:
    compiled: set[str]  # The methods of Commanded that got code of their own; an overload has its parameter's letter.
    restored: bool  # Some of it came from the cache.
    allocates: bool
    output: str
    warnings: list[str]


def commanded(classes: Path, *options: str) -> Run:
    result = run(TENURE, "-Xbatch", "-XX:+PrintCompilation", *options, "-cp", classes, "Commanded")
    assert result.returncode == 0 and TOTAL in result.stdout, result.stderr
    methods = re.findall(r"^ *\d+ +\d+ \w+ +Commanded\.(\w+)\((.)", result.stdout, re.M)
    return Run(
        {name + letter * (name == "small") for name, letter in methods},
        bool(re.search(r"Commanded\..* from the cache", result.stdout)),
        "allocates true" in result.stdout,
        result.stdout,
        result.stderr.splitlines(),
    )


@pytest.mark.parametrize(
    ("command", "compiled"),
    [
        ("exclude,Commanded::looping", {"main", "step"}),
        ("Exclude Commanded looping", {"main", "step"}),
        ("exclude,*manded.loop*", {"main", "step"}),
        ("exclude,*mand*,*oo*,(I)I", {"main", "step"}),
        ("option,Commanded::looping,bool,Exclude,true", {"main", "step"}),
        ("exclude,Commanded::main([Ljava.lang.String;)V", {"step", "looping"}),
        ("exclude,Commanded::looping(J)", USUAL),
        ("exclude,Command::looping", USUAL),
        ("exclude,Commanded::*\nexclude,Commanded::looping,false", {"looping"}),
        ("compileonly,Commanded::looping", {"looping"}),
        ("dontinline,*::small", USUAL | {"smallI", "smallJ"}),
        ("dontinline,Commanded.small(J)J", USUAL | {"smallJ"}),
        ("inline,Commanded::looping", {"main", "step"}),
        ("inline,Commanded::small\ndontinline,Commanded::*", USUAL | {"consume"}),
    ],
)
def test_command_decides_what_is_compiled(classes: Path, command: str, compiled: set[str]) -> None:
    result = commanded(classes, *(f"-XX:CompileCommand={line}" for line in command.splitlines()))
    assert (result.compiled, result.warnings) == (compiled, [])
    assert result.output.startswith("CompileCommand: ")


def test_excluded_method_is_not_inlined_either(classes: Path) -> None:
    assert commanded(classes, "-XX:CompileCommand=exclude,Commanded::consume").allocates


@pytest.mark.parametrize("only", ["Commanded::looping,Commanded.step", ".looping,::step"])
@pytest.mark.parametrize("mode", ["-Xmixed", "-Xcomp"])
def test_compile_only(classes: Path, only: str, mode: str) -> None:
    result = commanded(classes, mode, f"-XX:CompileOnly={only}")
    assert result.compiled == {"looping", "step"} and "java/" not in result.output


def test_blackhole_keeps_its_arguments_without_a_call(classes: Path, tmp_path: Path) -> None:
    write(
        tmp_path / "hints",
        "\ufeffquiet\r\n# As JMH writes them.\r\n\r\nblackhole,Commanded.consume\r\ndontinline,*.*_stub\r\n",
    )
    result = commanded(classes, "-XX:CompileCommandFile=hints")
    assert (result.compiled, result.allocates, result.warnings) == (USUAL, True, [])
    assert "CompileCommand" not in result.output


def test_stored_code_neither_defeats_commands_nor_keeps_their_mark(classes: Path) -> None:
    blackhole, plain = ["-XX:CompileCommand=blackhole,Commanded::consume"], list[str]()
    runs = [commanded(classes, *options) for options in (plain, blackhole, plain, blackhole)]
    assert [result.allocates for result in runs] == [False, True, False, True]
    assert [result.restored for result in runs] == [False, False, True, True]


def test_bad_commands_are_named_and_passed_over(classes: Path, tmp_path: Path) -> None:
    write(
        tmp_path / "hints",
        "quiet\r\nprint,A::b\rexclude,A\nexclude,A*B::c\nexclude,A::b,maybe\nMaxNodeLimit,A::b,9\nexclude,*::looping",
    )
    result = commanded(classes, "-XX:CompileCommandFile=hints")
    assert result.compiled == {"main", "step"}
    reasons = ["commands are exclude", "name a class and a method", "a star may only", "true or false"]
    for number, (reason, warning) in enumerate(zip(reasons, result.warnings, strict=True), start=2):
        assert f"line {number} of hints" in warning and reason in warning
    assert "No such file" in commanded(classes, "-XX:CompileCommandFile=absent").warnings[0]
