"""Each test starts in an empty folder, with an empty cache and a plain environment."""

import os
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

pytest.register_assert_rewrite("cached", "clients", "support")

from cached import PROGRAMS, expected  # noqa: E402
from support import JDK, compile_java  # noqa: E402


@pytest.fixture(autouse=True)
def plain_environment(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if "JAVA" in name or name in ("CLASSPATH", "JDK_ALTERNATE_VM", "TENURE_CACHE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("JAVA_HOME", str(JDK))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    for name, folder in (("XDG_CACHE_HOME", "cache"), ("HOME", "home"), ("TMPDIR", "tmp")):
        (tmp_path / folder).mkdir(mode=0o700)
        monkeypatch.setenv(name, str(tmp_path / folder))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def classes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder that holds the classes of programs/."""
    folder = tmp_path_factory.mktemp("classes")
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"):
            monkeypatch.delenv(name, raising=False)
        return compile_java(folder, *Path(__file__).parent.glob("programs/*.java"))


@pytest.fixture
def jar(classes: Path, tmp_path: Path) -> Path:
    """A jar whose main class is Show, alone in its folder."""
    path = tmp_path / "jars/show.jar"
    path.parent.mkdir()
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nMain-Class: Show\n")
        archive.write(classes / "Show.class", "Show.class")
    return path


@pytest.fixture
def own_jdk(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """JAVA_HOME is a JDK that the test may change."""
    jdk = tmp_path / "some jdk"
    shutil.copytree(JDK / "bin", jdk / "bin")
    shutil.copy(JDK / "release", jdk)
    (jdk / "lib").mkdir()
    for entry in [JDK / "conf", *JDK.glob("lib/*")]:
        (jdk / entry.relative_to(JDK)).symlink_to(entry)
    monkeypatch.setenv("JAVA_HOME", str(jdk))
    return jdk


@pytest.fixture(scope="session")
def hot_classes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    sources = [PROGRAMS / f"{name}.java" for name in ("Hot", "Generator", "Patcher")]
    return compile_java(tmp_path_factory.mktemp("hot"), *sources)


@pytest.fixture(scope="session")
def changed_classes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_java(tmp_path_factory.mktemp("changed"), PROGRAMS / "Changed.java")


@pytest.fixture
def app(hot_classes: Path, tmp_path: Path) -> Path:
    """The folder app, with classes of programs/cache that the test may change."""
    return Path(shutil.copytree(hot_classes, tmp_path / "app"))


@pytest.fixture
def usual(app: Path) -> list[str]:
    """What those print, before any change."""
    return expected()
