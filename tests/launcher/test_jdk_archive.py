"""The JDK's part of the start-up cache changes nothing but speed, and is made again when it no longer fits."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

import pytest

from jdk_archive import ARCHIVE, PAGE_BYTES, RESTORED, SNAPSHOT_HEADER_BYTES, observe, without_snapshots
from support import BUILD, JDK, RELEASE, ROOT, SECONDS, TENURE, compile_java, home, lines, refusal, run, write

OTHER_USER = 54321
WITHHELD = "the options change the modules"


def use(*command: str | Path) -> tuple[str, str]:
    _, notes = observe(*command)
    return notes["the JDK's archive"], notes["the module graph"]


def archived_classes(notes: dict[str, str]) -> int:
    return int(notes["archived classes"].split()[0])


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 4 * SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_any_training() -> bool:
    return f"@tenure-training-{os.geteuid()}@" in Path("/proc/net/unix").read_text()


@pytest.fixture
def untrained(tmp_path: Path) -> Path:
    """The command of an installation that has no archive, as from the tarball. No earlier test's training is left."""
    wait_until(lambda: not is_any_training())
    prefix = tmp_path / "tenure"
    shutil.copytree(BUILD / "bin", prefix / "bin")
    shutil.copytree(BUILD / "lib", prefix / "lib", ignore=shutil.ignore_patterns("jdk[0-9]*"))
    return prefix / "bin/tenure"


def await_training(tenure: Path) -> Path:
    archive = Path(f"{home(tenure)}.jdk.archive")
    wait_until(lambda: archive.exists() and not archive.with_suffix(".training").exists())
    return archive


def test_a_first_run_parses_no_class_of_the_jdk(classes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TENURE_CACHE", "off")
    for java in (TENURE, home() / "bin/java"):
        output, notes = observe(java, "-verbose:class", "--dry-run", "-cp", classes, "BootLayer")
        assert archived_classes(notes) == sum("source: jrt:/" in line for line in output) > 200
        assert notes["the module graph"] == RESTORED


def test_an_embedded_vm_uses_it(classes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+PrintCacheUse")
    result = run(BUILD / "tests/embed", home() / "lib/server/libjvm.so", f"-Djava.class.path={classes}")
    assert "cache: the module graph: restored" in result.stderr


def test_javac_gets_its_own_classes_from_it() -> None:
    result = run(home() / "bin/javac", "-J-XX:+PrintCacheUse", write(Path("A.java"), "class A {}"))
    notes = dict(note.split(": ", 2)[1:] for note in result.stderr.splitlines())
    assert Path("A.class").exists() and archived_classes(notes) > 1500 and notes["the module graph"] == RESTORED


@pytest.mark.parametrize("option", ["-Xshare:off", "-XX:-UseSharedSpaces", "-Xverify:all"])
def test_options_that_turn_it_off(option: str) -> None:
    _, notes = observe(TENURE, option, "-version")
    assert archived_classes(notes) == 0 and "loaded" not in (notes["the JDK's archive"], notes["the JDK's part"])


@pytest.mark.parametrize(
    ("options", "graph"),
    [
        ("", RESTORED),
        ("-esa -ea -XX:+UseSerialGC -Xmx6m -XX:+VerifyHeap", RESTORED),
        ("-XX:+UseG1GC -XX:PretenureSizeThreshold=16 -XX:-UseTLAB -XX:+VerifyHeap", RESTORED),
        ("-XX:+UseConcMarkSweepGC -XX:CollectAtEvery=4000 -XX:+VerifyHeap", RESTORED),
        ("-XX:+UseParallelGC -Xmx20g -XX:AutoBoxCacheMax=1000 -Djava.lang.Integer.IntegerCache.high=1000", RESTORED),
        ("--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED", RESTORED),
        ("--add-reads=java.sql=java.desktop,ALL-UNNAMED --add-exports=java.base/sun.nio.ch=java.sql", RESTORED),
        ("--add-opens=absent/p=ALL-UNNAMED --enable-native-access=missing", RESTORED),
        ("--add-modules=java.sql,ALL-DEFAULT", RESTORED),
        ("--add-modules=java.se", WITHHELD),
        ("--add-modules=jdk.incubator.vector", WITHHELD),
        ("--limit-modules=java.sql", WITHHELD),
        ("--module-path=absent", WITHHELD),
        ("-Xbootclasspath/a:absent", WITHHELD),
        ("-esa --add-opens=java.base/java.lang=ALL-UNNAMED", WITHHELD),
    ],
)
def test_the_boot_layer_is_what_it_would_have_been(classes: Path, options: str, graph: str) -> None:
    program: list[str | Path] = [*options.split(), "-cp", classes, "BootLayer"]
    output, notes = observe(TENURE, *program)
    assert notes["the module graph"] == graph
    assert output == observe(TENURE, "-Xshare:off", *program)[0]


def test_a_main_module_alone_gets_a_smaller_graph() -> None:
    assert use(TENURE, "-m", "jdk.jartool/sun.tools.jar.Main", "--version") == ("loaded", WITHHELD)


def test_a_bad_module_option_gets_the_same_message() -> None:
    command = ["--add-opens=java.base=ALL-UNNAMED", "-version"]
    assert refusal(TENURE, *command) == refusal(TENURE, "-Xshare:off", *command)


def test_identity_hashes_are_the_same_and_the_order_of_sets_still_varies(classes: Path) -> None:
    program: list[str | Path] = ["-cp", classes, "BootLayer"]
    assert lines(TENURE, *program, "hash") == lines(TENURE, "-Xshare:off", *program, "hash")
    assert len({lines(TENURE, *program, "order")[0] for _ in range(8)}) > 1


def test_a_patch_wins_over_the_archive(tmp_path: Path) -> None:
    patch = "package java.lang; public interface Cloneable { int PATCHED = 1; }"
    source = write(tmp_path / "patch/java/lang/Cloneable.java", patch)
    lines(home() / "bin/javac", "--patch-module=java.base=patch", "-d", "patched", source)
    main = "public static void main(String[] args) { System.out.println(Cloneable.class.getFields().length); }"
    show = write(tmp_path / "Show.java", f"class Show {{ {main} }}")
    output, notes = observe(TENURE, "--patch-module=java.base=patched", show)
    assert output == ["1"] and archived_classes(notes) > 200


PLATFORM_PROGRAM = """
public class Platform {
    public static void main(String[] args) {
        Class<?> type = javax.tools.OptionChecker.class;
        System.out.println(type.getClassLoader().getDefinedPackage("javax.tools") + " " + type.getFields().length);
        System.out.println(type.getProtectionDomain().getCodeSource() + " " + type.getModule());
        if (args.length == 0) return;
        System.out.println(javax.tools.FileObject.class.getProtectionDomain() == type.getProtectionDomain());
    }
}
"""


def test_the_other_loaders_get_archived_classes_without_opening_the_image(tmp_path: Path) -> None:
    program: list[str | Path] = [
        "-cp",
        compile_java(tmp_path, write(tmp_path / "Platform.java", PLATFORM_PROGRAM)),
        "Platform",
    ]
    assert lines(TENURE, *program, "more") == lines(JDK / "bin/java", *program, "more")
    assert not [line for line in lines(TENURE, "-verbose:class", *program) if "ImageReader" in line]
    source = write(
        tmp_path / "patch/javax/tools/OptionChecker.java",
        "package javax.tools; public interface OptionChecker { int A = 1; }",
    )
    lines(home() / "bin/javac", "--patch-module=java.compiler=patch", "-d", "patched", source)
    patched: list[str | Path] = ["--patch-module=java.compiler=patched", *program]
    assert lines(TENURE, *patched) == lines(JDK / "bin/java", *patched)


def test_an_agent_can_change_classes_that_the_archive_has(classes: Path) -> None:
    with ZipFile("agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nPremain-Class: Rewording\n")
    output, notes = observe(TENURE, "-javaagent:agent.jar", "-cp", classes, "Rewording")
    assert output == ["No value patched", "JAVAC"] and notes["the module graph"] == RESTORED


def test_damage_anywhere_changes_nothing(classes: Path, tmp_path: Path) -> None:
    sound = without_snapshots(ARCHIVE.read_bytes())
    copy = tmp_path / "copy.archive"
    program: list[str | Path] = [f"-XX:JdkArchiveFile={copy}", "-cp", classes, "BootLayer"]

    def attempt(content: bytes | bytearray) -> tuple[list[str], int, str]:
        copy.write_bytes(content)
        copy.chmod(0o644)
        output, notes = observe(TENURE, *program)
        return output, archived_classes(notes), notes["the module graph"]

    expected, all_classes, _ = attempt(sound)
    for length in (0, 10, PAGE_BYTES, len(sound) - PAGE_BYTES):
        assert attempt(sound[:length])[:2] == (expected, 0)

    def flipped(pages: range) -> bytearray:
        content = bytearray(sound)
        for page in pages:
            content[page * PAGE_BYTES + generator.randrange(PAGE_BYTES)] ^= 1 << generator.randrange(8)
        return content

    generator, page_count = random.Random(1), (len(sound.rstrip(b"\0")) - 1) // PAGE_BYTES + 1
    for page in (0, 100):
        assert attempt(flipped(range(page, page + 1)))[:2] == (expected, 0)
    assert attempt(flipped(range(page_count - 1, page_count)))[::2] == (expected, "there is none")
    for start, end in ((0.12, 0.2), (0.2, 0.5), (0.87, 0.95)):
        output, used, _ = attempt(flipped(range(int(start * page_count), int(end * page_count), 3)))
        assert output == expected and used < all_classes


def test_a_file_that_another_user_could_write_is_not_loaded(tmp_path: Path) -> None:
    copy = Path(shutil.copy(ARCHIVE, tmp_path))
    command: list[str | Path] = [TENURE, f"-XX:JdkArchiveFile={copy}", "-version"]
    assert use(*command)[0] == "loaded"
    for mode in (0o664, 0o646):
        copy.chmod(mode)
        assert use(*command)[0] == "another user could have written the file"
    if os.geteuid() == 0:
        copy.chmod(0o644)
        os.chown(copy, OTHER_USER, OTHER_USER)
        assert use(*command)[0] == "another user could have written the file"


def test_a_changed_jdk_is_noticed_even_with_the_same_size_and_date(own_jdk: Path) -> None:
    image = own_jdk / "lib/modules"
    image.unlink()
    shutil.copy2(JDK / "lib/modules", image)
    command: list[str | Path] = [TENURE, f"-XX:JdkArchiveFile={ARCHIVE}", "-version"]
    assert use(*command) == ("loaded", RESTORED)

    before = image.stat()
    image.write_bytes(image.read_bytes().replace(b"OpenJDK Runtime Environment", b"Changed Runtime Environment"))
    os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
    output, notes = observe(*command)
    assert output[1].startswith("Changed Runtime") and notes["the module graph"] == "it does not fit this JDK"

    os.utime(image)
    assert use(*command)[0] == "the file is for another VM or JDK"
    image.unlink()


def test_first_runs_have_it_made_once_and_without_their_environment(
    untrained: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Dsecret=the-secret-value")
    requests = tmp_path / "requests"
    real = untrained.with_name("real")
    java = home(untrained) / "bin/java"
    untrained.rename(real)
    write(untrained, f'#!/bin/sh\necho "$1" >>"{requests}"\nexec "{real}" "$@"\n').chmod(0o755)
    runs = [subprocess.Popen([java, "-version"], stderr=subprocess.PIPE) for _ in range(20)]
    assert all(b"Tenure" in process.communicate(timeout=SECONDS)[1] for process in runs)

    archive = await_training(real)
    assert requests.read_text() == "--prepare\n"
    assert use(java, "-version") == ("loaded", RESTORED)
    for file in archive.parent.glob("*.jdk.*"):
        assert b"the-secret-value" not in file.read_bytes() and bytes(tmp_path) not in file.read_bytes()


def test_a_damaged_shared_archive_is_replaced_by_one_of_the_users_own(untrained: Path) -> None:
    content = bytearray(ARCHIVE.read_bytes())
    content[len(without_snapshots(bytes(content))) + SNAPSHOT_HEADER_BYTES] ^= 1
    shared = untrained.parents[1] / f"lib/tenure/jdk{RELEASE}.archive"
    shared.write_bytes(content)
    shared.chmod(0o644)
    assert observe(untrained, "-version")[1]["the snapshot"] == "it is damaged"
    await_training(untrained)
    assert observe(untrained, "-version")[1]["the snapshot"] == RESTORED


def test_the_program_notices_nothing_of_a_training(untrained: Path, classes: Path) -> None:
    java = home(untrained) / "bin/java"
    report = Path("report").resolve()
    stand_in = f'#!/bin/sh\n{{ nice; cat /proc/self/autogroup; ls -l /proc/self/fd; echo end; }} >"{report}"\nexit 1\n'
    java.rename(java.with_name("real"))
    write(java, stand_in).chmod(0o755)
    with Path("inherited").open("w") as inherited:
        result = subprocess.run(
            [java.with_name("real"), "-cp", classes, "Show", "status"],
            preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD]),
            pass_fds=[inherited.fileno()],
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
    assert "ShdPnd:\t0000000000000000" in result.stdout
    wait_until(lambda: report.exists() and report.read_text().endswith("end\n"))
    seen = report.read_text()
    assert seen.startswith("19\n") and " nice 0" not in seen and "inherited" not in seen and "pipe:" not in seen


def start_endless_training(tenure: Path) -> tuple[int, int]:
    """The process ids of a trainer and of its run, which never ends."""
    java = home(tenure) / "bin/java"
    ids = Path("ids").resolve()
    java.rename(java.with_name("real"))
    write(java, f'#!/bin/sh\necho $PPID $$ >"{ids}"\nexec sleep 600\n').chmod(0o755)
    run(java.with_name("real"), "-version")
    wait_until(lambda: ids.exists() and ids.read_text().endswith("\n"))
    trainer, its_run = map(int, ids.read_text().split())
    return trainer, its_run


def has_ended(process: int) -> bool:
    try:
        return "\tZ" in Path(f"/proc/{process}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_user_has_one_training_whatever_the_folder(
    untrained: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    trainer, _ = start_endless_training(untrained)
    try:
        for number in range(5):
            monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache{number}"))
            assert run(untrained, "-version").returncode == 0
        assert not list(tmp_path.glob("cache?/tenure/*.jdk.*"))
    finally:
        os.kill(trainer, signal.SIGKILL)
    wait_until(lambda: not is_any_training())
    run(untrained, "-version")
    await_training(untrained)


@pytest.mark.parametrize("end", [signal.SIGALRM, signal.SIGKILL], ids=["out of time", "killed"])
def test_a_training_run_ends_with_its_trainer(untrained: Path, end: signal.Signals) -> None:
    trainer, its_run = start_endless_training(untrained)
    os.kill(trainer, end)
    wait_until(lambda: has_ended(trainer) and has_ended(its_run))
    assert not is_any_training()


def test_the_build_notices_an_update_of_the_jdk_that_has_older_files(own_jdk: Path) -> None:
    (own_jdk / "include").symlink_to(JDK / "include")
    note = [ROOT / "scripts/note-jdk-state", Path("state")]
    lines(*note)
    os.utime("state", (0, 0))
    lines(*note)
    assert Path("state").stat().st_mtime == 0
    (own_jdk / "lib/modules").unlink()
    os.utime(write(own_jdk / "lib/modules", "an update"), (0, 0))
    lines(*note)
    assert Path("state").stat().st_mtime > 0
    assert "jdk.state" in lines("ninja", "-C", BUILD, "-t", "inputs", f"lib/tenure/jdk{RELEASE}.archive")


def count_requests(tenure: Path) -> Path:
    """Puts in the command's place one that only adds a line to the file that is returned."""
    requests = write(Path("requests").resolve(), "")
    write(tenure, f'#!/bin/sh\necho >>"{requests}"\n')
    return requests


def test_a_training_that_keeps_failing_is_tried_ever_more_seldom(untrained: Path) -> None:
    overlay = home(untrained)
    requests, counts = count_requests(untrained), []
    for minutes in (9, 11, 11, 21, 21, 0):
        assert run(overlay / "bin/java", "-version").returncode == 0
        counts.append(len(requests.read_text()))
        os.utime(f"{overlay}.jdk.attempt", (time.time() - 60 * minutes,) * 2)
    assert counts == [1, 1, 2, 2, 3, 3]


def test_no_training_where_the_archives_address_is_taken(untrained: Path) -> None:
    overlay = home(untrained)
    Path(shutil.copy(ARCHIVE, f"{overlay}.jdk.archive")).chmod(0o644)
    requests = count_requests(untrained)
    embedder = """if True:
        import ctypes as c, mmap, sys
        c.CDLL(None).mmap(c.c_void_p(65 << 20), c.c_size_t(4096), 0, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, c.c_long())
        vm, env, arguments = c.c_void_p(), c.c_void_p(), (c.c_int * 6)(0x10008)
        sys.exit(c.CDLL(sys.argv[1], c.RTLD_GLOBAL).JNI_CreateJavaVM(c.byref(vm), c.byref(env), arguments))"""
    lines(sys.executable, "-c", embedder, overlay / "lib/server/libjvm.so")
    assert requests.read_text() == ""


def test_the_users_own_parts_are_few_and_can_be_listed_and_cleared(
    untrained: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    overlay = home(untrained)
    for days in range(1, 11):
        other = overlay.with_name(f"home-{days}")
        (other / "lib/server").mkdir(parents=True)
        (other / "tenure-jdk").symlink_to(JDK)
        (other / "lib/server/libjvm.so").symlink_to("gone" if days == 1 else BUILD / "lib/tenure/libjvm.so")
        for suffix in ("archive", "records"):
            os.utime(write(Path(f"{other}.jdk.{suffix}"), "old"), (time.time() - days * 86400,) * 2)
    write(overlay.with_name("home-1.jdk.training") / "first.archive", "of a training that was killed")
    assert lines(untrained, "--cache")[3].endswith(f"a removed Tenure under {JDK.resolve()}")
    run(untrained, "-version")
    await_training(untrained)
    kept = {overlay.name, *(f"home-{days}" for days in range(2, 9))}
    assert {path.name.split(".")[0] for path in overlay.parent.glob("*.jdk.*")} == kept
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TENURE_CACHE", "elsewhere")
        assert len(lines(untrained, "--cache=clear")) == 1
    assert lines(untrained, "--cache=clear")[-1].startswith("Removed 8 archives, ")
    assert not list(overlay.parent.glob("*.jdk.*"))


def test_prepare_says_what_is_wrong(untrained: Path) -> None:
    assert "no further arguments" in refusal(untrained, "--prepare", "more")
    shutil.rmtree(untrained.parents[1] / "lib/tenure/training")
    assert "the training run failed" in refusal(untrained, "--prepare")
    assert not list(untrained.parents[1].glob("lib/tenure/jdk*"))
