"""The files of --steps, --explain and --profile: what one held before is never lost for nothing."""

import os
from pathlib import Path

import pytest

from support import TENURE, run, write

OPTIONS = ["--steps=steps.html", "--explain=report.html", "--profile=profile.html"]
PAGES = [Path(option.partition("=")[2]) for option in OPTIONS]


@pytest.fixture(autouse=True)
def earlier_pages() -> None:
    for page in PAGES:
        page.write_text("earlier")


def names() -> set[str]:
    return {path.name for path in Path().iterdir()}


@pytest.mark.parametrize("words", ["Broken.java", "Missing.java", "Missing", "java.lang.Object", "-m no/Such", ""])
def test_a_program_that_never_begins_replaces_no_page(words: str) -> None:
    write(Path("Broken.java"), "class Broken { int }")
    result = run(TENURE, *OPTIONS, *words.split())
    assert result.returncode == 1
    assert [page.read_text() for page in PAGES] == ["earlier"] * 3
    assert "report.html is left as it was" in result.stderr


def test_a_program_that_fails_later_replaces_them() -> None:
    source = write(Path("Quits.java"), "class Quits { public static void main(String[] a) { System.exit(1); } }")
    assert run(TENURE, *OPTIONS, source).returncode == 1
    assert all(page.read_text().endswith("</html>\n") for page in PAGES)


def test_a_refused_launch_leaves_no_empty_file() -> None:
    before = names()
    assert run(TENURE, "--steps=a.html", "--explain=b.html", "--profile=c.html", "-XX:+NoSuchFlag").returncode == 1
    assert names() == before


def test_a_write_that_fails_halfway_replaces_no_page(classes: Path) -> None:
    run(TENURE, "-version")  # The first launch writes files of its own.
    before = names()
    result = run("sh", "-c", 'ulimit -f 4; exec "$@"', "sh", TENURE, *OPTIONS, "-cp", classes, "Known", "exit")
    assert result.stderr.count("File too large") == 3
    assert [page.read_text() for page in PAGES] == ["earlier"] * 3
    assert names() == before


def test_a_page_stays_private_and_a_link_stays_a_link(classes: Path) -> None:
    os.chmod("report.html", 0o600)
    os.symlink("report.html", "link.html")
    os.symlink("new.html", "dangling.html")
    run(TENURE, "--explain=link.html", "--profile=dangling.html", "-cp", classes, "Known", "exit")
    assert Path("link.html").is_symlink() and Path("dangling.html").is_symlink()
    assert os.stat("report.html").st_mode & 0o777 == 0o600
    assert all(Path(name).read_text().endswith("</html>\n") for name in ("report.html", "new.html"))
