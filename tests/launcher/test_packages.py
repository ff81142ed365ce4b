"""The Debian package and the tarball, unpacked outside the checkout."""

import shutil
from pathlib import Path

import pytest

from support import BUILD, JDK, RELEASE, ROOT, TENURE, VM_NAME, home, lines, run, write

COMPLETION = "share/bash-completion/completions/tenure"


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages")
    result = run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    assert result.returncode == 0, result.stderr
    return folder


def unpack(package: Path, place: Path) -> Path:
    """Returns the prefix."""
    place.mkdir()
    if package.suffix == ".deb":
        lines("dpkg-deb", "-x", package, place)
    else:
        lines("tar", "-xf", package, "-C", place)
    (prefix,) = place.iterdir()
    return prefix


def test_debian_package_depends_on_the_jdk(packages: Path) -> None:
    (depends,) = lines("dpkg-deb", "--field", *packages.glob("*.deb"), "Depends")
    assert "openjdk-17-jdk-headless" in depends and "libc6 (>=" in depends


def test_debian_package_hears_of_an_update_of_the_jdk(packages: Path) -> None:
    (interest,) = lines("dpkg-deb", "--info", *packages.glob("*.deb"), "triggers")
    assert interest.split() == ["interest-noawait", "/usr/lib/jvm"]


@pytest.mark.parametrize("pattern", ["*.deb", "*.tar.gz"])
def test_it_runs_javac_before_and_after_a_jdk_update(packages: Path, own_jdk: Path, pattern: str) -> None:
    (package,) = packages.glob(pattern)
    prefix = unpack(package, Path("any place").resolve())
    assert (prefix / "share/man/man1/tenure.1.gz").is_file() and (prefix / COMPLETION).is_file()
    javac = home(prefix / "bin/tenure") / "bin/javac"
    assert (javac.parents[1] / "lib/server/libjvm.so").resolve().is_relative_to(prefix)
    for output in ("before", "after"):
        assert VM_NAME in run(javac, "-J-version").stderr
        lines(javac, "-d", output, ROOT / "examples/Car.java")
        assert Path(output, "Car.class").is_file()
        shutil.rmtree(own_jdk / "bin")
        shutil.copytree(JDK / "bin", own_jdk / "bin")
        write(own_jdk / "release", f'JAVA_VERSION="{RELEASE}.0.99"\n')
        assert home(prefix / "bin/tenure") == javac.parents[1]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("--ho", "--home"), ("--add-mod", "--add-modules"), ("-XX:+UseG1", "+UseG1GC"), ("-XX:MaxHeap", "MaxHeapSize=")],
)
def test_bash_completes_options(typed: str, offered: str) -> None:
    script = 'source "$1"; COMP_LINE="tenure $3"; COMP_POINT=${#COMP_LINE}; _tenure "$2"; echo "${COMPREPLY[@]}"'
    assert lines("bash", "-c", script, "bash", ROOT / "packaging/tenure.bash", TENURE, typed) == [offered]
