"""The overlay that `tenure --home` prints: what runs from it, where it is kept, and how it is kept fresh."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import BUILD, JDK, ROOT, TENURE, VM_NAME, home, lines, run, write


def vm_name(java: Path, classes: Path) -> str:
    (name,) = lines(java, "-cp", classes, "Show", "property", "java.vm.name")
    return name


def test_java_home_is_the_overlay(classes: Path) -> None:
    assert lines(TENURE, "-cp", classes, "Show", "property", "java.home", "java.vm.name") == [str(home()), VM_NAME]


def test_its_java_runs_on_tenure(classes: Path) -> None:
    assert vm_name(home() / "bin/java", classes) == VM_NAME


def test_a_child_with_no_environment_runs_on_tenure(classes: Path) -> None:
    assert lines(TENURE, "-cp", classes, "Show", "child") == [VM_NAME]


def test_its_javac_runs_on_tenure() -> None:
    javac = home() / "bin/javac"
    assert VM_NAME in run(javac, "-J-version").stderr
    lines(javac, "-d", "out", ROOT / "examples/Car.java")
    assert lines(JDK / "bin/java", "-cp", "out", "Car") == ["red car number 8", "black car number 4"]


def test_the_environment_cannot_select_hotspot(classes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("JDK_ALTERNATE_VM", str(JDK / "lib/server"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(JDK / "lib/server"))
    assert vm_name(TENURE, classes) == VM_NAME


def test_the_overlay_as_java_home_or_on_path_leads_to_itself(monkeypatch: pytest.MonkeyPatch) -> None:
    overlay = home()
    monkeypatch.setenv("JAVA_HOME", str(overlay))
    assert home() == overlay
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv("PATH", str(overlay / "bin"))
    assert home() == overlay


def test_tenure_linked_as_java_finds_the_jdk_behind_it(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    overlay = home()
    (tmp_path / "java").symlink_to(TENURE)
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv("PATH", f"{tmp_path}:{JDK}/bin")
    assert home(tmp_path / "java") == overlay


def test_it_follows_a_jdk_update_at_the_same_path(own_jdk: Path) -> None:
    overlay = home()
    (own_jdk / "bin/jar").unlink()
    write(own_jdk / "bin/java", "a newer launcher")
    write(own_jdk / "lib/libnew.so", "a new library")
    assert home() == overlay
    assert (overlay / "bin/java").read_text() == "a newer launcher"
    assert (overlay / "lib/libnew.so").read_text() == "a new library"
    assert not (overlay / "bin/jar").exists()


def test_a_fresh_overlay_is_left_alone() -> None:
    java = home() / "bin/java"
    before = java.stat().st_ctime_ns
    home()
    assert java.stat().st_ctime_ns == before


@pytest.mark.parametrize("entry", ["bin/java", "lib/libjava.so", "lib/server/libjvm.so", "conf"])
def test_a_lost_entry_comes_back(entry: str) -> None:
    path = home() / entry
    path.unlink()
    os.utime(path.parent, (0, 0))  # The clock may not have ticked since the overlay was made.
    home()
    assert path.exists()


def test_twenty_first_runs_at_once() -> None:
    with ThreadPoolExecutor(20) as pool:
        results = list(pool.map(lambda _: run(TENURE, "-fullversion"), range(20)))
    expected = run(JDK / "bin/java", "-fullversion").stderr
    assert {(result.returncode, result.stderr) for result in results} == {(0, expected)}
    assert {path.name for path in home().glob("bin/[!.]*")} == {path.name for path in JDK.glob("bin/*")}
    assert not list(Path(os.environ["HOME"]).iterdir()), "no run gave up on the first cache"


def test_the_cache_is_private_and_falls_back_in_order(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    assert home().parent == tmp_path / "cache/tenure"
    assert stat.S_IMODE(home().parent.stat().st_mode) == 0o700
    monkeypatch.delenv("XDG_CACHE_HOME")
    assert home().parent == tmp_path / "home/.cache/tenure"
    monkeypatch.delenv("HOME")
    assert home().parent == tmp_path / f"tmp/tenure-{os.geteuid()}"


@pytest.mark.parametrize("folder", ["cache", "cache/tenure"])
def test_a_cache_that_others_can_write_is_passed_over(tmp_path: Path, folder: str) -> None:
    home()
    (tmp_path / folder).chmod(0o777)
    assert home().is_relative_to(tmp_path / "home")


def test_a_link_in_place_of_the_cache_is_passed_over(tmp_path: Path) -> None:
    (tmp_path / "cache/tenure").symlink_to(tmp_path / "tmp")
    assert home().is_relative_to(tmp_path / "home")


@pytest.mark.parametrize("name", ["with space", "缓存", "with:colon"])
def test_unusual_cache_paths_in_an_ascii_locale(
    classes: Path, monkeypatch: pytest.MonkeyPatch, tmp_path: Path, name: str
) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / name / "not yet made"))
    monkeypatch.setenv("LC_ALL", "C")
    assert lines(TENURE, "-cp", classes, "Show", "child") == [VM_NAME]


def test_an_installed_tenure_needs_nothing_from_the_checkout(classes: Path, tmp_path: Path) -> None:
    lines("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "安装 prefix")
    installed = sorted(prefix.rglob("*"))
    maps = "\n".join(lines(prefix / "bin/tenure", "-cp", classes, "Show", "maps"))
    assert str(prefix / "lib/tenure/libjvm.so") in maps
    assert f"{ROOT}/" not in maps
    assert f"{BUILD}/" not in maps
    assert sorted(prefix.rglob("*")) == installed, "a run writes nothing under the prefix"


@pytest.mark.parametrize(
    ("file", "content", "problem"),
    [("release", 'JAVA_VERSION="11.0.2"\n', "is release 11.0.2"), ("bin/java", "", "cannot run")],
)
def test_help_needs_no_usable_jdk(own_jdk: Path, file: str, content: str, problem: str) -> None:
    write(own_jdk / file, content)
    result = run(TENURE, "--help")
    assert result.returncode == 0 and result.stdout.startswith("Usage: tenure") and "--explain" in result.stdout
    assert problem in result.stderr


@pytest.mark.skipif(not (JDK / "jmods").is_dir(), reason="this JDK has nothing for jlink to link")
def test_a_compressed_image_from_jlink_runs(classes: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    image = tmp_path / "image"
    lines(home() / "bin/jlink", "--add-modules", "java.base", "--compress=2", "--output", image)
    monkeypatch.setenv("JAVA_HOME", str(image))
    assert lines(TENURE, "-Xmx64m", "-cp", classes, "Show", "heap") == ["64"]
