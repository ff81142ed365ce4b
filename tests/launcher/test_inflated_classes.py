"""The start-up cache keeps classes inflated and checked, but only those that a jar really has."""

import json
import zlib
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest

from cached import MARK, Run, cache_file, expected, hot
from support import JDK, TENURE, compile_java, lines, run

SOURCE = Path(__file__).parent / "programs/inflated/Unpacker.java"
NAME = "Unpacker.class"


@pytest.fixture(scope="module")
def unpacker(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_java(tmp_path_factory.mktemp("unpacker"), SOURCE)


def write_jar(path: str, entries: dict[str, bytes], method: int = ZIP_DEFLATED) -> bytes:
    with ZipFile(path, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return Path(path).read_bytes()


def unpack(unpacker: Path, content: bytes, url: str, *options: str) -> Run:
    """One run, which must print what the stock JDK does."""
    Path("deflated").write_bytes(zlib.compress(content, wbits=-15))
    words = ["-cp", str(unpacker), "Unpacker", "deflated", url.format(Path.cwd())]
    result = Run.of(run(TENURE, "-XX:+PrintCacheUse", *options, *words))
    assert result.output == lines(JDK / "bin/java", "-XX:TieredStopAtLevel=1", *words)
    return result


def until_settled(unpacker: Path, content: bytes, url: str) -> Run:
    """A run that ends before its records are made leaves them to the next."""
    for _ in range(4):
        last = unpack(unpacker, content, url)
        if last.counts["inflated"]["read"]:
            break
    return last


@pytest.mark.parametrize(
    ("url", "is_there"),
    [
        ("file:{}/inner.jar", True),
        ("jar:file:{}/outer.jar!/lib/inner.jar!/", True),
        ("file:{}/other.jar", False),
        ("file:{}/missing.jar", False),
    ],
)
def test_only_a_class_that_is_where_it_claims_is_kept(unpacker: Path, url: str, is_there: bool) -> None:
    content = (unpacker / NAME).read_bytes()
    write_jar("outer.jar", {"lib/inner.jar": write_jar("inner.jar", {NAME: content})}, ZIP_STORED)
    write_jar("other.jar", {NAME: content + b" "})
    assert (until_settled(unpacker, content, url).counts["inflated"]["read"] > 0) == is_there
    assert (content in cache_file().read_bytes()) == is_there


def test_a_large_class_and_a_change_near_its_end(unpacker: Path) -> None:
    """The JDK passes such an entry to zlib in pieces."""
    texts = [Random(number).randbytes(20).hex() * (number % 3 + 1) for number in range(1500)]
    Path("Large.java").write_text(f"class Large {{ Object[] texts = {{{', '.join(map(json.dumps, texts))}}}; }}")
    content = (compile_java(Path("large"), Path("Large.java")) / "Large.class").read_bytes()
    for version in content, content.replace(b"Large.java", b"Other.java"):
        write_jar("inner.jar", {"Large.class": version})
        unpack(unpacker, version, "file:{}/inner.jar")
        assert until_settled(unpacker, version, "file:{}/inner.jar").counts["inflated"]["read"] > 0
        assert version in cache_file().read_bytes()
    # A copy of the record for each of these streams would not fit.
    unpack(unpacker, version, "file:{}/inner.jar", "-XX:MemoryLimit=80m", "-Dunfinished=600")


def test_a_class_that_no_longer_passes_the_parser(unpacker: Path) -> None:
    content = (unpacker / NAME).read_bytes()
    write_jar("inner.jar", {NAME: content})
    assert until_settled(unpacker, content, "file:{}/inner.jar").counts["checked"]["read"] > 0
    broken = content.replace(b"drain", b"dr;in")
    write_jar("inner.jar", {NAME: broken})
    for _ in range(2):
        assert "ClassFormatError" in unpack(unpacker, broken, "file:{}/inner.jar").output[0]


def test_a_damaged_record_is_passed_over(unpacker: Path) -> None:
    content = (unpacker / NAME).read_bytes()
    write_jar("inner.jar", {NAME: content})
    until_settled(unpacker, content, "file:{}/inner.jar")
    cache_file().write_bytes(cache_file().read_bytes().replace(b"drain", b"train"))
    assert unpack(unpacker, content, "file:{}/inner.jar").counts["inflated"]["damaged"] > 0


def test_a_compressed_jar_whose_class_changes(app: Path) -> None:
    classes = {path.name: path.read_bytes() for path in app.iterdir()}
    write_jar("app.jar", classes)
    before = [hot(class_path="app.jar") for _ in range(3)][-1]
    assert before.counts["inflated"]["read"] > 0
    write_jar("app.jar", classes | {"Callee.class": classes["Callee.class"].replace(MARK, MARK[:3] + b"\x09")})
    assert hot(class_path="app.jar").output == expected(class_path="app.jar") != before.output
