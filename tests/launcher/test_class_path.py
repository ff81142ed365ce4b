"""The VM reads classes from the class path's jars itself, and parses them ahead. A program can tell neither."""

import os
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest

from cached import Run, cache_file, replace_unnoticed
from support import JDK, TENURE, compile_java, lines, run

SOURCE = Path(__file__).parent / "programs/class_path/Asker.java"
NAMES = [f"p.C{number:03}" for number in range(100)]
SEVERAL = NAMES[:20]
MANIFEST = "META-INF/MANIFEST.MF"
needs_spare_processor = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="nothing reads ahead")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Asker, and the classes p.C000 and p.Heir, which extends p.C099."""
    folder = tmp_path_factory.mktemp("class_path")
    bodies = {"C000": "", "C099": "", "Heir": "extends C099"}
    for name, clause in bodies.items():
        text = f'package p; public class {name} {clause} {{ public static String MARK = "mark-0"; }}'
        (folder / f"{name}.java").write_text(text)
    compile_java(folder / "model", SOURCE, *folder.glob("*.java"))
    (folder / "asker").mkdir()
    for path in folder.glob("model/Asker*"):
        path.rename(folder / "asker" / path.name)
    return folder


def classes(compiled: Path, names: list[str], mark: int, prefix: str = "") -> dict[str, bytes]:
    model = (compiled / "model/p/C000.class").read_bytes().replace(b"mark-0", b"mark-%d" % mark)
    paths = [name.replace(".", "/") for name in names]
    return {f"{prefix}{path}.class": model.replace(b"p/C000", path.encode()) for path in paths}


def write_jar(path: str, entries: dict[str, bytes], method: int = ZIP_DEFLATED) -> None:
    with ZipFile(path, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)


def write_folder(path: str, entries: dict[str, bytes]) -> None:
    for name, content in entries.items():
        Path(path, name).parent.mkdir(parents=True, exist_ok=True)
        Path(path, name).write_bytes(content)


def ask(compiled: Path, class_path: str, *words: str, options: tuple[str, ...] = (), runs: int = 2) -> Run:
    """The last of some runs, which must all print what the stock JDK does."""
    command = [*options, "-cp", f"{compiled}/asker:{class_path}", "Asker", *words]
    expected = lines(JDK / "bin/java", "-XX:TieredStopAtLevel=1", *command)
    for _ in range(runs):
        last = Run.of(run(TENURE, "-XX:+PrintCacheUse", *command))
        assert last.output == expected
    return last


def count(result: Run, what: str) -> int:
    (number,) = re.findall(rf"^cache: classes {what}: (\d+)", result.notes, re.MULTILINE)
    return int(number)


def test_the_first_source_wins(compiled: Path) -> None:
    write_folder("folder", classes(compiled, NAMES[30:32], 1))
    write_jar("a.jar", classes(compiled, NAMES[:50], 2) | {MANIFEST: b"Class-Path: near.jar\n"})
    write_jar("near.jar", classes(compiled, NAMES[40:60], 3), ZIP_STORED)
    write_jar("b.jar", classes(compiled, NAMES, 4) | {MANIFEST: b"Implementation-Version: 7\n"})
    Path("b.jar").write_bytes(b"#!/bin/sh\n" + Path("b.jar").read_bytes())
    write_folder("last", classes(compiled, [*NAMES, "q.C000"], 5))
    write_folder("boot", classes(compiled, NAMES[70:72], 6))
    write_folder("spare", classes(compiled, NAMES[80:81], 7))
    late = ["copy=spare/p/C080.class=folder/p/C080.class", *NAMES[80:], "delete=folder/p/C080.class"]
    words = ["q.C000", *NAMES[:80], *late, "p.Absent"]
    result = ask(compiled, "folder:missing.jar:a.jar:b.jar:last", *words, options=("-Xbootclasspath/a:boot",))
    assert count(result, "read from jars by the VM") > 80


def test_versions_and_sealing(compiled: Path) -> None:
    versions = classes(compiled, [NAMES[15], NAMES[25]], 2, "META-INF/versions/11/")
    versions |= classes(compiled, NAMES[16:17], 3, "META-INF/versions/99/")
    write_jar("a.jar", classes(compiled, SEVERAL, 1) | versions | {MANIFEST: b"Multi-Release: true\nSealed: true\n"})
    write_jar("b.jar", classes(compiled, NAMES, 4))
    ask(compiled, "a.jar:b.jar", "p.Absent", *NAMES[:30])


def test_a_signed_jar(compiled: Path) -> None:
    write_jar("a.jar", classes(compiled, SEVERAL, 1))
    store = ["-J-XX:TieredStopAtLevel=1", "-keystore", "keys", "-storepass", "secret"]
    assert not run(
        JDK / "bin/keytool", *store, "-genkeypair", "-keyalg", "EC", "-alias", "a", "-dname", "CN=a"
    ).returncode
    assert not run(JDK / "bin/jarsigner", *store, "a.jar", "a").returncode
    with ZipFile("a.jar") as signed:
        entries = {name: signed.read(name) for name in signed.namelist()}
    write_jar("a.jar", entries | classes(compiled, SEVERAL[-1:], 2))
    assert "digest error" in "".join(ask(compiled, "a.jar", *SEVERAL).output)


def test_errors_are_the_loaders_own(compiled: Path) -> None:
    entries = classes(compiled, SEVERAL, 1) | {"p/Heir.class": (compiled / "model/p/Heir.class").read_bytes()}
    entries["p/C017.class"] = entries["p/C017.class"][:-3]
    entries["p/C018.class"] = entries["p/C000.class"]
    write_jar("a.jar", entries)
    words = [*SEVERAL[:15], "peek=p.C016", *SEVERAL[15:], "p.Heir", "p.Heir"]
    ask(compiled, "a.jar", *words, options=("--add-opens=java.base/java.lang=ALL-UNNAMED",))


@needs_spare_processor
@pytest.mark.parametrize("own_loader", [False, True])
def test_a_class_that_was_parsed_ahead_has_changed(compiled: Path, own_loader: bool) -> None:
    class_path, *words = ["none", "await", "loader=a.jar", *NAMES] if own_loader else ["a.jar", "await", *NAMES]
    entries = classes(compiled, NAMES, 1)
    write_jar("a.jar", entries)
    assert count(ask(compiled, class_path, *words, runs=4), "parsed ahead") > 50
    assert count(ask(compiled, class_path, *words, options=("-XX:MaxMetaspaceSize=50m",), runs=1), "parsed ahead") == 0
    for mark in range(2, 10):
        write_jar("new.jar", entries | classes(compiled, NAMES[60:61], mark))
        if Path("new.jar").stat().st_size == Path("a.jar").stat().st_size:
            break
    replace_unnoticed(Path("a.jar"), Path("new.jar").read_bytes())
    assert count(ask(compiled, class_path, *words, runs=1), "parsed ahead") > 50


@needs_spare_processor
def test_a_damaged_class_is_not_parsed_ahead(compiled: Path) -> None:
    write_jar("a.jar", classes(compiled, NAMES, 1))
    ask(compiled, "a.jar", "await", *NAMES)
    cache_file().write_bytes(cache_file().read_bytes().replace(b"mark-1", b"mark-2"))
    result = ask(compiled, "a.jar", "await", *NAMES, runs=1)
    assert result.counts["inflated"]["damaged"] > 50
    assert count(result, "parsed ahead") == 0
