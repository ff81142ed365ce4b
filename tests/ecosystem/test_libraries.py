"""Libraries that rewrite classes, reach into the JDK or call native code."""

import os
from zipfile import ZipFile

from .software import PROGRAMS, Vm, class_path, compile_program, fails_from, run, write

JNI_FOLDER = f"/usr/lib/{os.uname().machine}-linux-gnu/jni"


def output_of(vm: Vm, name: str, path: str, *options: str, release: int = 17) -> list[str]:
    """Each program starts by printing the name of its VM."""
    compile_program(name, path, release)
    vm_name, *rest = run("java", "-cp", path, *options, name).splitlines()
    assert vm_name == vm.name
    return rest


def test_jacoco(vm: Vm) -> None:
    with ZipFile("/usr/share/java/org.jacoco.agent.jar") as archive:
        archive.extract("jacocoagent.jar")
    # Debian's JaCoCo is older than the JDK, and does not read its class files.
    run("javac", "--release", "11", "-d", ".", PROGRAMS / "project/src/main/java/Primes.java")
    assert run("java", "-javaagent:jacocoagent.jar=includes=Primes", "Primes") == f"168 primes on {vm.name}\n"
    coverage = output_of(vm, "Coverage", class_path("org.jacoco.core", "asm-all"))
    assert coverage == ["<init> 0 of 0", "isPrime 4 of 4", "countBelow 0 of 0", "require 1 of 2", "main 0 of 0"]


def test_mockito_with_inline_mocks(vm: Vm) -> None:
    write("mockito-extensions/org.mockito.plugins.MockMaker", "mock-maker-inline")
    path = class_path("mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis")
    newer_classes = "-Dnet.bytebuddy.experimental=true"  # Debian's Byte Buddy knows the class files up to JDK 20.
    output = output_of(vm, "Mocks", path, newer_classes, release=8)  # Debian's Mockito predates nests.
    assert output == ["mock 7 0", "real 20", "spy 30 -1", "jdk 5", "verified", "not verified"]


@fails_from(21, "Debian's Lombok reads fields that javac no longer has")
def test_lombok(vm: Vm) -> None:
    assert output_of(vm, "Generated", class_path("lombok")) == [
        "Generated.Person(name=Ada, age=36, tags=[a, b])",
        "true true 37",
        "name is marked non-null but is null",
    ]


def test_jna(vm: Vm) -> None:
    assert output_of(vm, "Foreign", class_path("jna")) == [
        "5 1024.0 1.5|x",
        "[1, 2, 3, 5, 8]",
        "3 2",
        "errno 9",
        "thread 77",
    ]


def test_sqlite(vm: Vm) -> None:
    output = output_of(vm, "Database", class_path("sqlite-jdbc"), f"-Djava.library.path={JNI_FOLDER}")
    assert output == [f"20000 {sum(range(20000))} ñ9999", f"{sum(i * i for i in range(20000))}", "ok"]
