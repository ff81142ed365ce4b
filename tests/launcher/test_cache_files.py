"""Where the cache lies, who may have written it, its limits, and what damage and a bad disk do to a run."""

import fcntl
import os
import random
import resource
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from cached import FLAGS, Run, cache_file, command, expected, folder, hot
from support import BUILD, SECONDS, TENURE, lines, refusal, run, started

pytestmark = pytest.mark.usefixtures("app")
NOBODY = 65534


def state(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def indexed_records(path: Path) -> int:
    return int.from_bytes(path.read_bytes()[32:36], "little")


def test_the_folder_and_its_file_are_private() -> None:
    subprocess.run([TENURE, *command()], umask=0, check=True, stdout=subprocess.DEVNULL, timeout=SECONDS)
    assert [path.stat().st_mode & 0o777 for path in (folder(), cache_file())] == [0o700, 0o600]


def test_arguments_share_a_file_and_a_run_that_learns_nothing_leaves_it_alone() -> None:
    hot("-Xint")
    before = state(cache_file())
    again = Run.of(run(TENURE, *FLAGS, *command("-Xint"), "other", "arguments"))
    assert again.total("read") > 0
    assert state(cache_file()) == before


def test_later_runs_add_to_it() -> None:
    hot()
    assert hot("-Dclasses=21").counts["verified"]["written"] == 20
    assert hot("-Dclasses=21").counts["verified"]["written"] == 0


@pytest.mark.parametrize("name", ["elsewhere", "with space/\u0142\u00f3d\u017a/"])
def test_the_variable_moves_it(name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TENURE_CACHE", name)
    hot()
    assert hot().is_warm
    assert len(list(Path(name).iterdir())) == 1
    assert not folder().exists()


def test_off_neither_reads_nor_writes(usual: list[str], monkeypatch: pytest.MonkeyPatch) -> None:
    hot()
    before = state(cache_file())
    monkeypatch.setenv("TENURE_CACHE", "off")
    off = hot("-Dclasses=5")
    assert off.output == usual
    assert off.total("read") == off.total("written") == 0
    assert state(cache_file()) == before
    assert not Path("off").exists()
    assert "TENURE_CACHE is off" in lines(TENURE, "--cache")[0]


def test_home_is_the_default_and_may_be_missing(usual: list[str], monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("XDG_CACHE_HOME")
    hot()
    assert hot().is_warm
    assert list(Path("home/.cache/tenure/applications").iterdir())
    monkeypatch.setenv("HOME", str(Path("gone").resolve()))
    assert hot().output == usual
    assert not Path("gone").exists()
    monkeypatch.delenv("HOME")
    homeless = hot()
    assert homeless.output == usual
    assert "nor HOME" in homeless.notes


def test_the_command_lists_and_clears_only_its_own_files() -> None:
    assert lines(TENURE, "--cache") == [f"0 files, 0.0 MB, in {folder()}"]
    hot()
    notes = folder() / "notes.txt"
    notes.touch()
    _, row, total = lines(TENURE, "--cache")
    assert row.endswith(f"{time.strftime('%F', time.localtime(notes.stat().st_mtime))}  Hot")
    assert total.startswith("1 file, ")
    assert lines(TENURE, "--cache=clear")[0].startswith("Removed 1 file, ")
    assert list(folder().iterdir()) == [notes]


@pytest.mark.parametrize("words", ["--cache=", "--cache=empty", "--cache clear", "--cache=clear now"])
def test_the_command_refuses_other_words(words: str) -> None:
    assert "--cache=clear" in refusal(TENURE, *words.split())


@pytest.mark.parametrize("what", ["file", "folder"])
@pytest.mark.parametrize("how", ["group", "all", "owner"])
def test_what_another_user_could_have_written_is_not_loaded(usual: list[str], what: str, how: str) -> None:
    hot()
    path = cache_file() if what == "file" else folder()
    if how != "owner":
        path.chmod(path.stat().st_mode | (0o020 if how == "group" else 0o002))
    elif os.geteuid() == 0:
        os.chown(path, NOBODY, NOBODY)
    else:
        pytest.skip("only root can give a file away")
    before = state(cache_file())
    distrustful = hot()
    assert distrustful.output == usual
    assert "another user could" in distrustful.notes
    assert distrustful.total("read") == 0
    assert (state(cache_file()) == before) == (what == "folder")  # A file is replaced by a private one.


def test_a_link_is_neither_followed_nor_written_through() -> None:
    hot()
    link = cache_file()
    target = link.rename("target").resolve()
    link.symlink_to(target)
    before = state(target)
    assert not hot().is_loaded
    assert state(target) == before


def test_a_truncated_or_changed_file(usual: list[str]) -> None:
    hot()
    path, seeded = cache_file(), random.Random(1)
    sound = path.read_bytes()
    versions = [sound[:length] for length in (0, 20, len(sound) // 2, len(sound) - 1)]
    for place in [3, len(sound) - 1, *(seeded.randrange(len(sound)) for _ in range(4))]:
        versions.append(sound[:place] + bytes([sound[place] ^ 1 << seeded.randrange(8)]) + sound[place + 1 :])
    for version in versions:
        path.write_bytes(version)
        damaged = hot()
        assert damaged.output == usual
        assert damaged.is_loaded or "the application's part: the file is damaged" in damaged.notes
    assert hot().is_warm


def test_damaged_records_under_a_sound_index_are_replaced(usual: list[str]) -> None:
    hot()
    content = bytearray(cache_file().read_bytes())
    index = int.from_bytes(content[24:28], "little")
    content[48:index] = bytes(byte ^ 4 for byte in content[48:index])
    cache_file().write_bytes(content)
    damaged, mended = hot(), hot()
    assert damaged.output == mended.output == usual
    assert damaged.counts["code"]["damaged"] > 0 == mended.counts["verified"]["damaged"]
    assert mended.is_warm


def test_kill_in_the_middle_of_writing(usual: list[str]) -> None:
    """Each of these would go on defining classes, and so writing records, for minutes."""
    hot()
    for number in range(1, 4):
        before = state(cache_file())
        options = [f"-Dfirst={number}00000000", "-Dclasses=99999999", "-Dannounce=true", "-XX:CacheFileSize=8m"]
        with started(TENURE, *command(*options)):
            deadline = time.monotonic() + SECONDS
            while {state(path) for path in folder().glob("*.tenure-cache")} == {before}:
                assert time.monotonic() < deadline
        after = hot()
        assert after.output == usual
        assert after.is_warm


def test_a_server_that_is_killed_leaves_a_cache() -> None:
    with started(TENURE, "-Xbatch", *command("-Dserve=true")):
        deadline = time.monotonic() + SECONDS
        while not any(indexed_records(path) for path in folder().glob("*.tenure-cache")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert hot().total("read") > 0


def test_twenty_processes_at_once(usual: list[str]) -> None:
    def one(number: int) -> Run:
        return hot(f"-Dclasses={number}")

    with ThreadPoolExecutor(20) as pool:
        for count in (20, 8):  # Making the file, then adding to it.
            runs = list(pool.map(one, range(41 - 2 * count, 41 - count)))
            assert [run.output for run in runs] == [usual] * count
            assert sum(run.total("damaged") for run in runs) == 0
    assert all(run.is_warm for run in runs)
    assert cache_file()


def test_a_write_that_fails_half_way(usual: list[str]) -> None:
    hot()
    most = cache_file().stat().st_size + 100
    result = subprocess.run(
        [TENURE, *FLAGS, "-XX:-UsePerfData", *command("-Dclasses=50")],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
        capture_output=True,
        text=True,
        timeout=SECONDS,
    )
    limited, after = Run.of(result), hot()
    assert "cannot be written" in limited.notes
    assert limited.output == after.output == usual
    assert after.is_warm


def on_own_mount(mount: str) -> Run:
    """Runs with the cache's folder mounted that way, in a namespace that nothing else sees."""
    alone = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if run(*alone, mount, folder()).returncode:
        pytest.skip("this user cannot make a mount namespace")
    return Run.of(run(*alone, f'{mount} && exec "$@"', folder(), TENURE, *FLAGS, *command("-Dclasses=5")))


def test_a_full_disk(usual: list[str]) -> None:
    hot()
    full = on_own_mount('mount -t tmpfs -o size=4k,mode=700 none "$0"')
    assert full.output == usual
    assert "nearly full" in full.notes


def test_a_read_only_disk(usual: list[str]) -> None:
    hot()
    baked = on_own_mount('mount --bind -o ro "$0" "$0"')
    assert baked.output == usual
    assert baked.is_warm
    assert "read-only" in baked.notes


def test_a_cache_baked_into_an_image(app: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Root fills it, and a user who cannot write there runs a copy. Anybody else plays both parts."""
    hot()
    with TemporaryDirectory(dir="/tmp") as name:
        image = Path(name)
        for source, place in ((BUILD / "bin", "bin"), (BUILD / "lib", "lib"), (app, "app"), (folder(), "cache")):
            shutil.copytree(source, image / place)
        (image / "home").mkdir()
        lines("chmod", "-R", "a+rX", image)
        lines("chmod", "-R", "a-w", image / "cache")
        user = NOBODY if os.geteuid() == 0 else os.geteuid()
        os.chown(image / "home", user, -1)
        monkeypatch.setenv("XDG_CACHE_HOME", str(image / "home"))
        monkeypatch.setenv("TENURE_CACHE", str(image / "cache"))
        monkeypatch.chdir(image)
        words: list[str | Path] = [image / "bin/tenure", *FLAGS, "-XX:-UsePerfData", *command("-Dclasses=5")]
        baked = Run.of(subprocess.run(words, user=user, capture_output=True, text=True, timeout=SECONDS))
        assert baked.output == expected()
    assert baked.is_warm
    assert "read-only" in baked.notes


def test_a_file_keeps_to_its_cap_by_dropping_what_is_not_used() -> None:
    def batch(number: int) -> Run:
        return hot("-XX:CacheFileSize=32k", "-Xint", "-Drounds=1", f"-Dfirst={number * 1000}", "-Dclasses=150")

    for number in range(6):
        batch(number)
        assert cache_file().stat().st_size <= 32 * 1024
    assert batch(5).total("written") == 0
    assert batch(0).counts["verified"]["written"] == 150


def test_the_folder_keeps_to_its_cap_by_dropping_the_longest_unused() -> None:
    folder().mkdir(mode=0o700, parents=True)
    folder().parent.chmod(0o700)
    for days, name in enumerate(["new.tenure-cache", "old.tenure-cache", "left.tenure-draft", "notes.txt"], 1):
        (folder() / name).write_bytes(bytes(3 << 20))
        os.utime(folder() / name, (time.time() - days * 86400,) * 2)
    hot("-XX:CacheFolderSize=5m")
    assert sorted(path.name[:3] for path in folder().iterdir()) == ["Hot", "new", "not"]


def test_a_program_that_closes_the_descriptors_keeps_its_own_files() -> None:
    hot("-Xint")
    options = ["--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-Dclose=true", "-Dclasses=50"]
    closing = hot("-Xint", *options)
    assert closing.total("damaged") > 0
    assert {path.read_text() for path in Path().glob("own*")} == {"own"}
    assert closing.output == expected(*options)
    assert hot().is_loaded
    assert not list(folder().parent.glob("*.attempt"))  # The archive was not taken for damaged.


def test_no_descriptor_is_inherited_or_a_standard_one() -> None:
    hot()
    with started("sh", "-c", 'exec "$@" 2>&-', "sh", TENURE, "-Xint", *command("-Dserve=true")) as server:
        links = [
            link for link in Path(f"/proc/{server.pid}/fd").iterdir() if os.path.realpath(link) == str(cache_file())
        ]
        assert links
        for link in links:
            options = (link.parents[1] / "fdinfo" / link.name).read_text().split()[3]
            assert int(link.name) > 2
            assert int(options, 8) & os.O_CLOEXEC


def test_looking_for_classes_in_a_jar_leaves_it_closed(app: Path) -> None:
    jar = Path(shutil.make_archive("app", "zip", app)).resolve()
    with started(TENURE, "-Xbatch", *command("-Dserve=true", class_path=jar.name)) as server:
        links = [link for link in Path(f"/proc/{server.pid}/fd").iterdir() if os.path.realpath(link) == str(jar)]
    assert len(links) == 1  # The class loader's own.


def test_a_program_keeps_its_lock_on_its_own_jar(app: Path) -> None:
    jar = Path(shutil.make_archive("app", "zip", app)).resolve()
    with started(TENURE, "-Xbatch", *command("-Dserve=true", f"-Dlock={jar}", class_path=jar.name)) as server:
        links = [link for link in Path(f"/proc/{server.pid}/fd").iterdir() if os.path.realpath(link) == str(jar)]
        with jar.open("ab") as file, pytest.raises(BlockingIOError):
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert len(links) == 3  # The program's, its class loader's, and one for all of the VM's looks.
