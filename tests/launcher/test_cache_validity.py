"""A cache never changes what a program does: a warm run prints what the stock JDK prints, whatever has changed."""

import re
import shutil
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pytest

from cached import FLAGS, MARK, Run, cache_file, expected, folder, hot, replace_unnoticed
from support import BUILD, JDK, RELEASE, TENURE, run

pytestmark = pytest.mark.usefixtures("app")
# With this, a run that finds the JDK's part stale starts no training that would outlive the test.
BUILT_ARCHIVE = f"-XX:JdkArchiveFile={BUILD}/lib/tenure/jdk{RELEASE}.archive"


def check_warm(*options: str, before: list[str], class_path: str = "app") -> None:
    """Both the run that meets the change and the one after it, which uses what that one has added."""
    right = expected(*options, class_path=class_path)
    assert right != before
    for _ in range(2):
        warm = hot(*options, class_path=class_path)
        assert warm.output == right
        assert warm.is_warm, warm.notes


def patched(content: bytes) -> bytes:
    return content.replace(MARK, MARK[:3] + b"\x09")


def write_jar(path: Path, classes: dict[str, bytes]) -> bytes:
    with ZipFile(path, "w") as archive:
        for name, content in classes.items():
            archive.writestr(ZipInfo(name), content)
    return path.read_bytes()


def test_a_second_run_reads_what_the_first_wrote(usual: list[str]) -> None:
    first, second = hot(), hot()
    assert first.output == second.output == usual
    assert not first.is_loaded
    assert second.is_warm
    assert second.counts["order"]["read"] == second.counts["footprint"]["read"] == 1
    assert {"Hot.measure", "Hot.constants", "Hot.links", "Hot$$Lambda$1.applyAsLong"} <= second.restored
    assert second.counts["verified"]["read"] == first.counts["verified"]["written"]
    assert second.counts["verified"]["written"] == second.total("damaged") == 0


def test_an_inlined_callee_replaced_by_one_of_the_same_size_and_time() -> None:
    before = hot().output
    callee = Path("app/Callee.class")
    replace_unnoticed(callee, patched(callee.read_bytes()))
    check_warm(before=before)


def test_a_jar_replaced_by_one_of_the_same_size_and_time(app: Path) -> None:
    classes = {path.name: path.read_bytes() for path in app.iterdir()}
    write_jar(Path("app.jar"), classes)
    before = hot(class_path="app.jar").output
    changed = write_jar(Path("new.jar"), classes | {"Callee.class": patched(classes["Callee.class"])})
    replace_unnoticed(Path("app.jar"), changed)
    check_warm(before=before, class_path="app.jar")


@pytest.mark.parametrize("name", ["Base", "Middle"])
def test_a_superclass_with_other_fields_or_an_overriding_method(changed_classes: Path, name: str) -> None:
    before = hot().output
    shutil.copy(changed_classes / f"{name}.class", "app")
    check_warm(before=before)


@pytest.mark.parametrize("version", [61, 49], ids=["type checking", "type inference"])
@pytest.mark.parametrize("error", ["VerifyError", "NoClassDefFoundError"])
def test_a_verified_class_that_no_longer_passes(changed_classes: Path, version: int, error: str) -> None:
    checked = Path("app/Checked.class")
    checked.write_bytes(checked.read_bytes()[:7] + bytes([version]) + checked.read_bytes()[8:])
    hot()
    assert hot().counts["verified"]["written"] == 0
    Path("app/Leaf.class").unlink()
    if error == "VerifyError":
        shutil.copy(changed_classes / "Leaf.class", "app")
    warm = hot()
    assert warm.output == expected() == [f"java.lang.{error}"]
    assert warm.counts["verified"]["refused"] == 1


def test_a_warm_run_loads_the_same_classes_in_the_same_order() -> None:
    cold, warm = hot("-verbose:class"), hot("-verbose:class")
    assert warm.is_warm
    first, second = (re.findall(r" (\S+) source: file:", "\n".join(run.output)) for run in (cold, warm))
    assert "Leaf" in first
    assert first == second


def test_another_order_of_the_class_path(changed_classes: Path) -> None:
    """The order is a manifest's, since two class paths on the command line would not share a file."""
    Path("other").mkdir()
    shutil.copy(changed_classes / "Base.class", "other")

    def set_order(order: str) -> None:
        write_jar(Path("path.jar"), {"META-INF/MANIFEST.MF": f"Class-Path: {order}\n".encode()})

    set_order("app/ other/")
    before = hot(class_path="path.jar").output
    set_order("other/ app/")
    check_warm(before=before, class_path="path.jar")
    assert hot(class_path="app:other").output == before != hot(class_path="other:app").output


@pytest.mark.parametrize(
    "option", ["-Dfactor=-77", "-Dword=\u0142\u00f3d\u017a", "-Dodd=true", "-Dnumbers=5", "-Duser.language=tr"]
)
def test_other_properties_and_static_finals(option: str) -> None:
    check_warm(option, before=hot().output)


def test_another_locale(monkeypatch: pytest.MonkeyPatch) -> None:
    before = hot("-Duser.language=tr").output
    monkeypatch.setenv("LC_ALL", "C")
    check_warm("-Duser.language=de", before=before)


def test_another_working_folder(app: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    before = hot(class_path=str(app)).output
    monkeypatch.chdir(app)
    check_warm(before=before, class_path=str(app))


@pytest.mark.parametrize(
    "options",
    [
        [
            "-XX:+UseSerialGC",
            "-XX:+UseG1GC",
            "-XX:+UseConcMarkSweepGC",
            "-XX:+UseParallelGC",
            "-XX:+UseRefCountGC",
            "-XX:+UseG1GC",
        ],
        ["-Xmx16m", "-Xmx8g", "-Xmx16m"],
        ["-XX:+UseCpuFeatures", "-XX:-UseCpuFeatures", "-XX:+UseCpuFeatures"],
        ["-XX:+LinkCommonCallSites", "-XX:-LinkCommonCallSites", "-XX:+LinkCommonCallSites"],
    ],
    ids=["collector", "heap size", "processor", "call sites"],
)
def test_other_flags_of_the_vm(usual: list[str], options: list[str]) -> None:
    runs = [hot(option, "-Xmn2m", "-XX:+VerifyHeap") for option in options]
    assert [run.output for run in runs] == [usual] * len(options)
    assert all(run.total("read") for run in runs[1:])
    assert runs[-1].is_warm


@pytest.mark.parametrize(
    "options",
    [
        ["-javaagent:agent.jar"],
        ["-javaagent:agent.jar=late", "-Dretransform=true"],
        ["-javaagent:agent.jar=Callee"],
        ["-javaagent:agent.jar=Patcher$Bystander", "-Dretransform=true"],
    ],
)
def test_an_agent_comes_and_goes(usual: list[str], options: list[str]) -> None:
    manifest = b"Premain-Class: Patcher\nCan-Retransform-Classes: true\n"
    write_jar(Path("agent.jar"), {"META-INF/MANIFEST.MF": manifest})
    check_warm(*options, before=hot().output)
    after = hot()
    assert after.output == usual
    assert after.is_warm


def test_an_updated_jdk(own_jdk: Path, usual: list[str]) -> None:
    hot()
    assert hot().is_warm
    image = (JDK / "lib/modules").read_bytes()
    (own_jdk / "lib/modules").unlink()
    (own_jdk / "lib/modules").write_bytes(image.replace(b"No value present", b"No value at hand"))
    updated = hot(BUILT_ARCHIVE)
    assert updated.output == [line.replace("present", "at hand") for line in usual] != usual
    assert not updated.is_loaded
    (own_jdk / "lib/modules").unlink()


def test_an_updated_tenure(usual: list[str]) -> None:
    for part in ("bin", "lib"):
        shutil.copytree(BUILD / part, Path("vm", part))
    vm, library = Path("vm/bin/tenure").resolve(), Path("vm/lib/tenure/libjvm.so")
    hot(vm=vm)
    assert hot(vm=vm).is_warm
    old = cache_file()
    content = bytearray(library.read_bytes())
    content[content.index(b"\x14\0\0\0\x03\0\0\0GNU\0") + 12] ^= 1  # The linker's hash of the library.
    replace_unnoticed(library, bytes(content))
    updated = hot(BUILT_ARCHIVE, vm=vm)
    assert updated.output == usual
    assert not updated.is_loaded
    (new,) = set(folder().iterdir()) - {old}
    old.replace(new)
    assert "application's part: the file is for another VM" in hot(BUILT_ARCHIVE, vm=vm).notes


@pytest.mark.parametrize(
    ("url", "is_there"),
    [
        ("file:{}/a%20b/", True),
        ("file:{}/versions.jar", True),
        ("jar:file:{}/outer.jar!/classes!/", True),
        ("jar:file:{}/outer.jar!/lib/inner.jar!/", True),
        ("file:{}/outer.jar", False),
        ("file:{}/other.jar", False),
        ("jrt:/java.base", False),
    ],
)
def test_code_is_kept_only_for_a_class_that_is_where_it_claims(app: Path, url: str, is_there: bool) -> None:
    name = "Generator$Template.class"
    content = (app / name).read_bytes()
    shutil.copytree(app, "a b")
    write_jar(Path("versions.jar"), {name: b"old", f"META-INF/versions/11/{name}": content})
    write_jar(Path("other.jar"), {name: content + b" "})
    inner = write_jar(Path("inner.jar"), {name: content})
    write_jar(Path("outer.jar"), {"lib/inner.jar": inner, f"classes/{name}": content})
    first, second = (Run.of(run(TENURE, *FLAGS, "-cp", app, "Generator", url.format(app.parent))) for _ in range(2))
    assert first.output == second.output
    assert second.is_loaded
    assert ("Generator$Template.step" in second.restored) == is_there


def test_no_file_holds_a_secret(monkeypatch: pytest.MonkeyPatch) -> None:
    secret = "5ec2e7f00dd15ea5"
    monkeypatch.setenv("SECRET", secret)
    runs = [hot(f"-Dword={secret}", f"-Dfactor={int(secret, 16)}") for _ in range(3)]
    assert runs[0].output == runs[2].output
    assert runs[2].is_warm
    assert not [name for name in runs[2].restored if name.startswith("Generator$Template")]
    number = bytes.fromhex(secret)
    halves = [half for whole in (number, number[::-1]) for half in (whole[:4], whole[4:])]
    forms = [secret[:8].encode(), secret[:8].encode("utf-16-le"), *halves]
    stored = cache_file().name.encode() + cache_file().read_bytes()
    assert [form for form in forms if form in stored] == []
    monkeypatch.setenv("SECRET", "0ddba11ca55e77e5")
    check_warm(before=runs[0].output)
