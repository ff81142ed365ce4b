"""The page of --explain."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from browser import ROOT, TENURE, Browser, compile_java, tenure

CORRUPT = "<img src=x onerror=alert(1)><!--<script>库\u202e.jar"


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    sources = [ROOT / f"tests/launcher/programs/{name}.java" for name in ("Leaks", "Holders")]
    folder = compile_java(tmp_path_factory.mktemp("report"), *sources)
    (folder / CORRUPT).write_text("no jar")
    words = ["Leaks", "map", "garbage", "gc", "decoy", "garbage"]
    tenure(f"--explain={folder}/report.html", "-cp", f"{folder / CORRUPT}:{folder}", *words)
    tenure(f"--explain={folder}/loaders.html", "-cp", folder, "Leaks", "everyPin")
    full = ["-XX:+UseSerialGC", "-Xmx32m", "-cp", str(folder), "Holders", "sessions!"]
    tenure(f"--explain={folder}/full.html", *full, status=1)
    command: list[str | Path] = [TENURE, "-cp", folder, "Holders", "grow"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdin and process.stdout
            process.stdout.readline()
            tenure("--inspect", str(process.pid))
            print(file=process.stdin, flush=True)
            process.stdout.readline()
            tenure(f"--inspect={folder}/growth.html", str(process.pid))
        finally:
            process.kill()
    return folder


def test_the_report_draws_every_part_and_keeps_names_as_text(browser: Browser, folder: Path) -> None:
    browser.open(folder / "loaders.html")
    assert len(browser.texts("#loaders li code.warning")) == 3
    browser.open(folder / "report.html")
    seen = browser.run(
        """return {
          tiles: texts("#map title"), paths: texts("#retainers > details > summary code"),
          waste: texts("#waste")[0], curve: all("#heap .used")[0].getAttribute("d"),
          full: all("#pauses .full").length, ages: all("#ages rect").length,
          why: texts("#collections")[0], notes: texts("#notes")[0], images: all("img").length,
          fetched: performance.getEntriesByType("resource").length }""",
    )
    assert any(tile.startswith("old generation: ") for tile in seen["tiles"])
    assert seen["paths"][0] == "static Leaks.entries"
    assert "duplicate arrays, held by static Leaks.entries" in seen["waste"]
    assert seen["curve"].count("L") > 4 and "NaN" not in seen["curve"]
    assert seen["full"] >= 1 and seen["ages"] == 16
    assert "called System.gc()" in seen["why"]
    assert CORRUPT.replace("\u202e", r"\u202e") in seen["notes"]
    assert (seen["images"], seen["fetched"]) == (0, 0)


def test_what_has_grown_is_shown_with_its_path_and_its_inner_fields(browser: Browser, folder: Path) -> None:
    browser.open(folder / "growth.html")
    assert browser.texts("#growth > details > summary code") == ["Holders$Service.sessions"]
    assert "path: static Holders.beans -> " in browser.texts("#growth")[0]
    assert "Holders$Session.data byte[], 400 times" in browser.texts("#growth .childless")[0]


@pytest.mark.parametrize("page", ["growth.html", "loaders.html"])
def test_every_label_is_in_chinese_too(browser: Browser, folder: Path, page: str) -> None:
    browser.open(folder / page)
    browser.click("#language")
    labels = browser.texts("h1, h2, h3, #summary, #areas tr, #promotions tr, #waste div, #loaders li, p.faint")
    browser.click("#language")
    assert len(labels) > 40
    assert [text for text in labels if not re.search("[\u4e00-\u9fff]", text)] == []


@pytest.mark.parametrize("page", ["report.html", "full.html", "loaders.html"])
def test_no_english_sentence_is_left_and_the_figures_and_flags_stay(browser: Browser, folder: Path, page: str) -> None:
    browser.open(folder / page)
    script = 'return texts("#collections td, #collections p.warning, #promotion-advice, #notes, #retainers code")'
    english = browser.run(script)
    browser.click("#language")
    chinese = browser.run(script)
    assert [text for text in chinese if re.search(r"\b(?!static)[a-z]+ [a-z]+\b", text.replace(CORRUPT[:30], ""))] == []
    for pair in zip(english, chinese, strict=True):
        before, after = (sorted(re.findall(r"-X[!-\-0-~]+|\d+", text)) for text in pair)
        assert before == after


def test_all_that_the_vm_can_say_has_its_chinese(browser: Browser, folder: Path) -> None:
    names = ["advice", "error_studies", "heap_graph", "history", "jar_notes", "links", "loaders", "report", "waste"]
    code = "".join((ROOT / f"src/inspect/explain/{name}.c").read_text() for name in names)
    reasons = r"^\w[^\n;]*(?:collect_young|objection_to_minor|last_resort|make_room)\([^\n;]*{$.*?^}"
    for path in (ROOT / "src/gc").rglob("*.c"):
        code += "".join(re.findall(reasons, path.read_text(), re.M | re.S))
    code = re.sub(r"/\*.*?\*/|'.'|(?:progress_show|after)\(.*?\)|\*words = \".*?\"", "", code, flags=re.S)
    pieces = {piece for text in re.findall(r'"(.*?)"', code) for piece in re.split(r"%[.*\w]*?[sud]", text)}
    phrases = [piece for piece in pieces if re.search("[a-z] [a-z]", piece)]
    browser.open(folder / "report.html")
    untranslated = f"return {json.dumps(phrases)}.filter((text) => !Object.keys(CHINESE).join().includes(text))"
    assert "a promotion failed" in phrases and browser.run(untranslated) == []
    odd = browser.run("""const parts = (text) => String(text.match(new RegExp(PART, "g"))?.sort());
        return Object.entries(CHINESE).filter(([english, chinese]) => parts(english) !== parts(chinese));""")
    assert odd == []
