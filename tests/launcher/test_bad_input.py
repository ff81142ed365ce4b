"""Bad input gets one clear message on standard error and a non-zero exit."""

import re
import shutil
from pathlib import Path

import pytest

from support import JDK, TENURE, refusal, run, write


def test_no_jdk(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no JDK was found" in refusal(TENURE, "-version")


def test_java_home_that_is_no_jdk_is_not_passed_over(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(JDK / "bin"))
    assert f"JAVA_HOME is {tmp_path}, which is not a JDK: it has no release file" in refusal(TENURE, "-version")


@pytest.mark.parametrize("version", ["1.8.0_392", "11.0.17", "22", "26.0.2", "170"])
@pytest.mark.parametrize("variable", ["JAVA_HOME", "PATH"])
def test_unsupported_release(monkeypatch: pytest.MonkeyPatch, tmp_path: Path, version: str, variable: str) -> None:
    write(tmp_path / "jdk/release", f'JAVA_VERSION_DATE="17"\nJAVA_VERSION="{version}"\n')
    write(tmp_path / "jdk/bin/java", "").chmod(0o755)
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv(variable, str(tmp_path / ("jdk/bin" if variable == "PATH" else "jdk")))
    assert f"(from {variable}) is release {version}, and Tenure needs release 17" in refusal(TENURE, "-version")


def test_a_supported_jdk_later_on_the_path_is_named(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    for version in ("11.0.17", "21.0.4"):
        write(tmp_path / version / "release", f'JAVA_VERSION="{version}"\n')
        write(tmp_path / version / "bin/java", "").chmod(0o755)
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv("PATH", f"{tmp_path}/11.0.17/bin:{tmp_path}/21.0.4/bin")
    message = refusal(TENURE, "-version")
    assert "is release 11.0.17" in message
    assert f"Release 21.0.4 is installed: set JAVA_HOME to {tmp_path}/21.0.4." in message


def test_an_error_during_boot_has_a_usual_stack_trace() -> None:
    result = run(TENURE, "-Djava.system.class.loader=Absent", "-version")
    assert result.returncode == 1
    assert re.search(r"^\tat java.lang.System.initPhase3\(System.java:\d+\)$", result.stderr, re.M)


def test_incomplete_jdk(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    write(tmp_path / "jdk/release", 'JAVA_VERSION="17"\n')
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))
    assert "has no readable bin/java" in refusal(TENURE, "-version")


def test_missing_vm_does_not_fall_back_to_hotspot(tmp_path: Path) -> None:
    (tmp_path / "bin").mkdir()
    assert "libjvm.so" in refusal(shutil.copy(TENURE, tmp_path / "bin"), "-version")


def test_home_with_arguments() -> None:
    assert "--home takes no further arguments" in refusal(TENURE, "--home", "Main")


def test_missing_main_class() -> None:
    assert "Could not find or load main class Absent" in refusal(TENURE, "Absent")


def test_class_without_a_main_method() -> None:
    assert "Main method not found in class java.lang.Object" in refusal(TENURE, "java.lang.Object")


def test_missing_jar() -> None:
    assert "Unable to access jarfile absent.jar" in refusal(TENURE, "-jar", "absent.jar")


def test_corrupt_jar(jar: Path) -> None:
    jar.write_bytes(jar.read_bytes()[:-40])
    assert f"Invalid or corrupt jarfile {jar}" in refusal(TENURE, "-jar", jar)


@pytest.mark.parametrize("length", [0, 9, 500, -1])
def test_truncated_class(classes: Path, tmp_path: Path, length: int) -> None:
    (tmp_path / "Show.class").write_bytes((classes / "Show.class").read_bytes()[:length])
    assert "ClassFormatError: Truncated class file" in refusal(TENURE, "Show")


@pytest.mark.parametrize("flag", ["-Xmx", "-Xmxlots", "-Xmx12q", "-Xmx-1g", "-Xmx1.5g", "-Xmx99999999999999999999g"])
def test_nonsense_heap_size(flag: str) -> None:
    assert flag in refusal(TENURE, flag, "-version")


def test_method_area_too_small_to_start() -> None:
    assert "Metaspace" in refusal(TENURE, "-XX:MaxMetaspaceSize=1k", "-version")


def test_unknown_option() -> None:
    assert "-Xnonsense" in refusal(TENURE, "-Xnonsense", "-version")
