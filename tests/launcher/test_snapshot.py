"""A start from the snapshot is the same as one without it, and it holds nothing of the run that has made it."""

import bisect
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jdk_archive import ARCHIVE, PAGE_BYTES, RESTORED, observe, without_snapshots
from support import (
    BUILD,
    JDK,
    NATIVE_AGENT,
    RELEASE,
    ROOT,
    SECONDS,
    TENURE,
    compile_java,
    home,
    lines,
    refusal,
    run,
    write,
)

INTERNALS = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"
WATCHED = "classes are to be seen as they are loaded"
CONDITIONS = slice(24, 32)  # In a snapshot's header.

# What making a snapshot may change besides the variables marked SAVED.
MANAGERS_OF_MEMORY = re.compile(r"src/(heap/|gc/|base/(arena|metaspace|os|ledger|reservation)\.c)")
REDONE_AFTER_RESTORING = re.compile(r"src/(link/tally|inspect/latest_events|classfile/archive)\.c")
CACHES_AND_GARBAGE = {"cached_", "recent", "recent_permanent", "outgrown"}


@pytest.fixture(scope="module")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_java(tmp_path_factory.mktemp("snapshot"), *Path(__file__).parent.glob("programs/snapshot/*.java"))


@pytest.fixture
def plan() -> Path:
    lines(TENURE, "-Xint", "-XX:WriteBootPlan=plan", "-cp", BUILD / "lib/tenure/training", "Training")
    return Path("plan").resolve()


@pytest.fixture
def archive() -> Path:
    """A copy of the JDK's archive, with no snapshot."""
    copy = Path("copy.archive").resolve()
    copy.write_bytes(without_snapshots(ARCHIVE.read_bytes()))
    copy.chmod(0o644)
    return copy


def save(archive: Path, plan: Path, *options: str) -> tuple[bytes, str]:
    """A new snapshot, which is taken off the archive again, and the messages of its run."""
    length = archive.stat().st_size
    result = run(TENURE, *options, f"-XX:JdkArchiveFile={archive}", f"-XX:AddSnapshot={plan}", "-version")
    with archive.open("r+b") as file:
        file.seek(length)
        snapshot = file.read()
        file.truncate(length)
    return snapshot, result.stderr


def status(*options: str | Path) -> str:
    return observe(TENURE, *options, "-version")[1]["the snapshot"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", RESTORED),
        ("-Xint -ea", RESTORED),
        ("-XX:+UseSerialGC -Xmx16m -XX:+VerifyHeap -XX:CollectAtEvery=500", RESTORED),
        ("-XX:+UseG1GC -XX:+VerifyHeap -XX:CollectAtEvery=500", RESTORED),
        ("-XX:+UseConcMarkSweepGC -XX:+VerifyHeap -XX:CollectAtEvery=500", RESTORED),
        ("-XX:+UseParallelGC -XX:HeapBaseMinAddress=1t -XX:+VerifyHeap -XX:CollectAtEvery=500", RESTORED),
        ("-XX:MemoryLimit=64m -Xbatch -XX:CompileThreshold=5", RESTORED),
        ("--add-opens=java.base/java.lang=ALL-UNNAMED --add-modules=java.sql", RESTORED),
        ("-XX:-UseSnapshot", "it is turned off"),
        ("-Xshare:off", "there is no archive to go with"),
        ("-verbose:class", WATCHED),
        ("--limit-modules=java.sql", "the options change the modules"),
        ("-XX:ObjectAlignmentInBytes=16", "the options change the classes"),
        ("-XX:PretenureSizeThreshold=1k", "its address is taken, or the heap or the method area is too small"),
    ],
)
def test_which_runs_start_from_it(options: str, expected: str) -> None:
    assert status(*options.split()) == expected


def test_its_checksums_hold_on_a_processor_without_avx2(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2")
    assert status() == RESTORED


def test_a_run_with_an_agent_loads_its_classes_one_by_one() -> None:
    result = run(TENURE, "-XX:+PrintCacheUse", f"-agentpath:{NATIVE_AGENT}", "-version")
    assert f"the snapshot: {WATCHED}" in result.stderr


@pytest.mark.parametrize(("taken", "expected"), [(65 << 20, RESTORED), (2032 << 20, "its address is taken")])
def test_a_host_with_mappings_of_its_own(taken: int, expected: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+PrintCacheUse")
    embedder = f"""if True:
        import ctypes as c, mmap, sys
        c.CDLL(None).mmap(c.c_void_p({taken}), c.c_size_t(4096), 0, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, c.c_long())
        vm, env, arguments = c.c_void_p(), c.c_void_p(), (c.c_int * 6)(0x10008)
        assert c.CDLL(sys.argv[1], c.RTLD_GLOBAL).JNI_CreateJavaVM(c.byref(vm), c.byref(env), arguments) == 0
        destroy = c.cast(vm, c.POINTER(c.POINTER(c.c_void_p)))[0][3]
        sys.exit(c.CFUNCTYPE(c.c_int, c.c_void_p)(destroy)(vm))"""
    result = run(sys.executable, "-c", embedder, home() / "lib/server/libjvm.so")
    assert result.returncode == 0 and f"the snapshot: {expected}" in result.stderr


def test_the_booted_jdk_is_the_same_without_it(programs: Path, plan: Path) -> None:
    """The first run maps it. The second knows the size of the first, and copies it."""
    program: list[str | Path] = [INTERNALS, "-Xmn64m", "-cp", programs, "Statics", plan]
    mapped, copied = observe(TENURE, *program), observe(TENURE, *program)
    booted = observe(TENURE, "-XX:-UseSnapshot", *program)
    assert mapped[1]["the snapshot"] == copied[1]["the snapshot"] == RESTORED
    assert len(booted[0]) > 3000
    assert mapped[0] == booted[0] and copied[0] == booted[0]


def test_every_variable_that_linking_changes_is_saved(archive: Path, plan: Path) -> None:
    """If this names a new variable, mark it SAVED. List it above only if a restored VM is right without its value."""
    snapshot, messages = save(archive, plan, "-XX:+PrintCacheUse")
    symbols = [row.split() for row in lines("nm", "--numeric-sort", "--line-numbers", BUILD / "lib/tenure/libjvm.so")]
    variables = [(int(row[0], 16), row[2].split(".")[0], row[3]) for row in symbols if len(row) == 4]
    changed = {
        variables[bisect.bisect(variables, (int(line.split()[-1], 16), "~")) - 1] for line in messages.splitlines()
    }
    assert snapshot and "used_bytes" in {name for _, name, _ in changed}
    assert not [
        (name, source)
        for _, name, source in changed
        if not (
            name in CACHES_AND_GARBAGE or MANAGERS_OF_MEMORY.search(source) or REDONE_AFTER_RESTORING.search(source)
        )
    ]


def test_a_flag_that_would_change_it_is_among_its_conditions(archive: Path, plan: Path) -> None:
    rooms = ("classfile", "model", "link", "archiver", "interp", "indy", "runtime", "jdk/forms")
    read = {
        name
        for room in rooms
        for file in ROOT.glob(f"src/{room}/*.[ch]")
        for name in re.findall(r"\bflags\.(\w+)", file.read_text())
    }
    read.remove("CompileThreshold")  # The counters start again if it differs.
    read.remove("UseCompiler")
    usage = "\n".join(lines(TENURE, "--help"))
    options = ["--enable-preview", "-ea", "-esa", "-XX:ObjectAlignmentInBytes=16", "-XX:+UseG1GC", "-Xmx2g"]
    options += ["--finalization=disabled"] if RELEASE > 17 else []
    options += [
        f"-XX:{'-' if sign == '+' else '+'}{name}"
        for sign, name in re.findall(r"^ +-XX:([+-])(\w+)$", usage, re.M)
        if name in read
    ]
    options += [
        f"-XX:{name}={int(value) * 2 + 64}"
        for name, value in re.findall(r"^ +-XX:(\w+)=(\d+)$", usage, re.M)
        if name in read
    ]
    usual, _ = save(archive, plan)
    others = {option: save(archive, plan, option)[0] for option in options}
    assert sum(snapshot == usual for snapshot in others.values()) > 10
    assert others["-XX:-EnableContended"][CONDITIONS] != usual[CONDITIONS]
    assert not [option for option, other in others.items() if other != usual and other[CONDITIONS] == usual[CONDITIONS]]


def test_it_holds_nothing_of_the_run_that_has_made_it(
    archive: Path, plan: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    first, _ = save(archive, plan)
    for name, value in (("SECRET", "in the environment"), ("LC_ALL", "C"), ("TZ", "Asia/Tokyo")):
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("another java.home").resolve()))
    monkeypatch.chdir("home")
    second, _ = save(archive, plan, "-Dsecret=in a property", "-XX:ActiveProcessorCount=7", "-cp", "elsewhere")
    assert len(first) > 100 * PAGE_BYTES and first == second


SURROUNDINGS: list[tuple[dict[str, str], list[str]]] = [
    ({}, []),
    (
        {"GREETING": "hello", "LC_ALL": "C", "TZ": "Asia/Tokyo"},
        ["-Dgreeting=there", "-XX:ActiveProcessorCount=7", "-Xmx100m", "-ea", "-Duser.home=/nowhere"],
    ),
    (
        {"TZ": "America/Lima"},
        [
            *("-Duser.language=de", "-Dfile.encoding=UTF-16", "-Djava.io.tmpdir=tmp", "-XX:MaxDirectMemorySize=1m"),
            "-Djava.lang.Integer.IntegerCache.high=1000",
        ],
    ),
]


def test_each_start_has_its_own_surroundings(programs: Path, tmp_path: Path) -> None:
    outputs = set()
    for number, (variables, options) in enumerate(SURROUNDINGS):
        folder = write(tmp_path / f"folder{number}/tmp/file", "").parents[1]
        tenure, hotspot = (
            subprocess.run(
                [*java, *options, INTERNALS, "-cp", programs, "Afresh"],
                cwd=folder,
                env=os.environ | variables,
                input=f"input {number}".encode(),
                capture_output=True,
                timeout=SECONDS,
            )
            for java in ([str(TENURE), "-XX:+PrintCacheUse"], [str(JDK / "bin/java")])
        )
        assert b"the snapshot: restored" in tenure.stderr and hotspot.returncode == 0
        assert tenure.stdout == hotspot.stdout
        outputs.add(tenure.stdout)
    assert len(outputs) == len(SURROUNDINGS)


def test_each_start_has_its_own_order_of_sets_and_random_numbers(programs: Path) -> None:
    starts = [observe(TENURE, "-cp", programs, "Afresh", "varying") for _ in range(8)]
    assert {notes["the snapshot"] for _, notes in starts} == {RESTORED}
    for values in zip(*(output for output, _ in starts), strict=True):
        assert len(set(values)) > 1


def test_identity_hashes_are_the_same_without_it(classes: Path) -> None:
    program: list[str | Path] = ["-cp", classes, "BootLayer", "hash"]
    assert lines(TENURE, *program) == lines(TENURE, "-XX:-UseSnapshot", *program)


def test_damage_anywhere_changes_nothing(archive: Path, plan: Path, classes: Path) -> None:
    sound, _ = save(archive, plan)
    length = archive.stat().st_size

    def attempt(snapshot: bytes | bytearray) -> tuple[list[str], str]:
        with archive.open("r+b") as file:
            file.truncate(length)
            file.seek(length)
            file.write(snapshot)
        output, notes = observe(TENURE, f"-XX:JdkArchiveFile={archive}", "-cp", classes, "BootLayer")
        return output, notes["the snapshot"]

    expected, outcome = attempt(b"")
    assert outcome == "there is none" and attempt(sound) == (expected, RESTORED)
    for cut in (10, PAGE_BYTES, len(sound) // 2, len(sound) - 1):
        assert attempt(sound[:cut]) == (expected, "it is damaged")
    generator = random.Random(1)
    used = [place for place in range(0, len(sound), 61) if sound[place]]
    for place in (0, CONDITIONS.start, used[-1], *generator.sample(used, 12)):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << generator.randrange(8)
        assert attempt(damaged) == (expected, "it is damaged")


def test_the_snapshot_of_another_archive_is_not_used(archive: Path, plan: Path) -> None:
    foreign, _ = save(archive, plan)
    lines(TENURE, "-Xshare:off", "-XX:WriteJdkArchive=other", "-cp", BUILD / "lib/tenure/training", "Training")
    with Path("other").open("ab") as other:
        other.write(foreign)
    assert status("-XX:JdkArchiveFile=other") == "the options change the classes"


def test_a_changed_class_of_the_jdk_is_noticed(own_jdk: Path) -> None:
    image = own_jdk / "lib/modules"
    image.unlink()
    shutil.copy2(JDK / "lib/modules", image)
    assert status(f"-XX:JdkArchiveFile={ARCHIVE}") == RESTORED
    before = image.stat()
    with image.open("r+b") as file:
        file.seek(file.read().index(b"LauncherHelper.java"))
        file.write(b"Changed")
    os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert status(f"-XX:JdkArchiveFile={ARCHIVE}") != RESTORED
    image.unlink()


def test_runs_at_once_leave_the_file_as_it_was(programs: Path) -> None:
    before = ARCHIVE.read_bytes()
    command = [str(TENURE), "-XX:+PrintCacheUse", "-cp", str(programs), "Afresh", "varying"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(8)]
    assert all(b"the snapshot: restored" in process.communicate(timeout=SECONDS)[1] for process in runs)
    assert ARCHIVE.read_bytes() == before


@pytest.mark.parametrize(
    "text",
    [
        "class no/Such",
        "method 0 0",
        "class java/lang/Object\nmethod 999 0",
        "\n",
        "class java/lang/Object\nmethod 0 0 7",
    ],
)
def test_a_bad_plan_is_refused(archive: Path, text: str) -> None:
    length = archive.stat().st_size
    options = [f"-XX:JdkArchiveFile={archive}", f"-XX:AddSnapshot={write(Path('plan'), text)}"]
    assert "the plan does not fit" in refusal(TENURE, *options, "-version") and archive.stat().st_size == length


def test_none_is_made_of_patched_classes(archive: Path, plan: Path) -> None:
    snapshot, message = save(archive, plan, "--patch-module=java.base=patch")
    assert not snapshot and "the options change the modules" in message
