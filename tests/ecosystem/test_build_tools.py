"""Build tools, and the JVMs that they start."""

import re
import shutil
from pathlib import Path
from textwrap import dedent
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from .software import (
    LOOPBACK,
    PROGRAMS,
    SECONDS,
    SOFTWARE,
    Vm,
    background,
    class_path,
    fails_from,
    free_ports,
    run,
    wait_until,
    write,
)


@fails_from(24, "Ant's script allows a security manager")
def test_ant(vm: Vm) -> None:
    shutil.copytree(PROGRAMS / "project", ".", dirs_exist_ok=True)
    output = run("ant")
    assert f"[echo] Ant runs on {vm.name}" in output
    assert f"[java] 168 primes on {vm.name}" in output


def test_maven_with_forked_junit(vm: Vm) -> None:
    shutil.copytree(PROGRAMS / "project", ".", dirs_exist_ok=True)
    run("cp", "--recursive", "--symbolic-link", "/usr/share/maven-repo", "repository")  # Maven writes to it.
    output = run("mvn", "--offline", "--batch-mode", "--show-version", "-Dmaven.repo.local=repository", "package")
    assert f"runtime: {vm.home}" in output
    report = ElementTree.parse("target/surefire-reports/TEST-PrimesTest.xml").getroot()
    assert [report.get(count) for count in ("tests", "failures", "errors")] == ["3", "0", "0"]
    properties = {entry.get("name"): entry.get("value", "") for entry in report.iter("property")}
    assert properties["java.vm.name"] == vm.name
    assert "surefirebooter" in properties["sun.java.command"]
    with ZipFile("target/primes-1.jar") as archive:
        assert "Primes.class" in archive.namelist()


def test_gradle_with_its_daemon(vm: Vm, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(PROGRAMS / "project", ".", dirs_exist_ok=True)
    monkeypatch.setenv("GRADLE_USER_HOME", str(Path.cwd() / "gradle"))
    monkeypatch.setenv("GRADLE_DAEMON_BIND_ADDRESS", LOOPBACK)
    gradle: list[str | Path] = [SOFTWARE / "gradle/bin/gradle", "--offline", "--console=plain"]
    try:
        first = run(*gradle, "--daemon", "build", "run")
        source = Path("src/main/java/Primes.java")
        source.write_text(source.read_text().replace("primes on", "primes again on"))
        second = run(*gradle, "--daemon", "build", "run")
    finally:
        run(*gradle, "--stop")
    assert f"168 primes on {vm.name}" in first and f"168 primes again on {vm.name}" in second
    (daemon,) = re.findall(rf"Daemon \d+ runs on {vm.name}", first)
    assert daemon in second
    report = ElementTree.parse("build/test-results/test/TEST-PrimesTest.xml").getroot()
    assert [report.get(count) for count in ("tests", "failures", "errors")] == ["3", "0", "0"]


def test_gradle_test_is_debugged(vm: Vm, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(PROGRAMS / "project", ".", dirs_exist_ok=True)
    monkeypatch.setenv("GRADLE_USER_HOME", str(Path.cwd() / "gradle"))
    monkeypatch.setenv("GRADLE_DAEMON_BIND_ADDRESS", LOOPBACK)
    (port,) = free_ports(1)
    with open("build.gradle", "a") as script:
        script.write(f"test {{ debugOptions {{ host = '{LOOPBACK}'; port = {port} }} }}\n")
    gradle: list[str | Path] = [SOFTWARE / "gradle/bin/gradle", "--offline", "--console=plain", "--no-daemon"]
    with background("gradle.log", *gradle, "test", "--debug-jvm", "--tests", "*Negative*") as build:
        wait_until(lambda: "Listening for transport" in Path("gradle.log").read_text(), build)
        assert run("java", PROGRAMS / "StopInTest.java", str(port)).splitlines() == [f"{vm.name} PrimesTest", "[-1]"]
        assert build.wait(SECONDS) == 0


def test_jshell(vm: Vm) -> None:
    script = """
        int twice(int x) { return x + x; }
        int call() { return twice(21); }
        System.out.println(call());
        int twice(int x) { return -x; }
        System.out.println(call());
        record Point(int x, int y) {}
        System.out.println(IntStream.range(0, 2).mapToObj(i -> new Point(i, i * i)).toList());
        System.out.println(new org.objenesis.ObjenesisStd().newInstance(Object.class).getClass());
        System.out.println(System.getProperty("java.vm.name") + System.getProperty("end"));
        /exit
    """
    preferences = f"-J-Djava.util.prefs.userRoot={Path.cwd()}"
    output = run(
        "jshell", preferences, "-R-Dend=!", "--class-path", class_path("objenesis"), write("script.jsh", dedent(script))
    )
    points = "[Point[x=0, y=0], Point[x=1, y=1]]"
    assert output.splitlines() == ["42", "-21", points, "class java.lang.Object", f"{vm.name}!"]
