"""Each row of the compiler's tables of intrinsics names a method that the JDK has, with its exact descriptor."""

import re
from pathlib import Path

from support import JDK, TENURE, lines

ONLY_IN_LATER_UPDATES = {"java/lang/ref/Reference.get0()Ljava/lang/Object;"}


def declared_methods(holders: set[str]) -> set[str]:
    """Such as java/lang/Math.abs(I)I."""
    listing = "\n".join(lines(JDK / "bin/javap", "-J-XX:TieredStopAtLevel=1", "-private", "-s", *sorted(holders)))
    methods = set()
    for dotted, members in re.findall(r"\bclass ([\w.$]+)[^\n]*\{\n(.*?)^\}", listing, re.DOTALL | re.MULTILINE):
        for name, descriptor in re.findall(r"([\w.$]+)\(.*\n +descriptor: (.*)", members):
            methods.add(f"{dotted.replace('.', '/')}.{'<init>' if name == dotted else name}{descriptor}")
    return methods


def test_each_row_names_a_method_of_the_jdk(classes: Path) -> None:
    flags = ["-Xbatch", "-Xshare:off", "-XX:+PrintIntrinsics"]
    output = lines(TENURE, *flags, "-cp", classes, "Premises", "identity")
    rows = [line.split()[-1] for line in output if line.startswith(("intrinsic known: ", "intrinsic unsupported: "))]
    assert "java/lang/Math.abs(I)I" in rows
    assert len(set(rows)) == len(rows)
    assert set(rows) - declared_methods({row.partition(".")[0] for row in rows}) <= ONLY_IN_LATER_UPDATES
