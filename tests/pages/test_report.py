"""The page of --explain."""

from pathlib import Path

import pytest

from browser import ROOT, Browser, compile_java, tenure

CORRUPT = "<img src=x onerror=alert(1)><!--<script>库\u202e.jar"


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = compile_java(tmp_path_factory.mktemp("report"), ROOT / "tests/launcher/programs/Leaks.java")
    (folder / CORRUPT).write_text("no jar")
    words = ["Leaks", "map", "garbage", "gc", "decoy", "garbage"]
    tenure(f"--explain={folder}/report.html", "-cp", f"{folder / CORRUPT}:{folder}", *words)
    tenure(f"--explain={folder}/loaders.html", "-cp", folder, "Leaks", "everyPin")
    return folder


def test_the_report_draws_every_part_and_keeps_names_as_text(browser: Browser, folder: Path) -> None:
    browser.open(folder / "loaders.html")
    assert len(browser.texts("#loaders li code")) == 3
    browser.open(folder / "report.html")
    seen = browser.run(
        """return {
          tiles: texts("#map title"), paths: texts("#retainers > details > summary code"),
          tree: texts(".childless, summary"), curve: all("#heap .used")[0].getAttribute("d"),
          full: all("#pauses .full").length, ages: all("#ages rect").length,
          why: texts("#collections")[0], notes: texts("#notes")[0], images: all("img").length,
          fetched: performance.getEntriesByType("resource").length }""",
    )
    assert any(tile.startswith("old generation: ") for tile in seen["tiles"])
    assert seen["paths"][0] == "static Leaks.entries -> HashMap.table"
    assert any("HashMap.table java.util.HashMap$Node[]" in row for row in seen["tree"])
    assert seen["curve"].count("L") > 4 and "NaN" not in seen["curve"]
    assert seen["full"] >= 1 and seen["ages"] == 16
    assert "called System.gc()" in seen["why"]
    assert CORRUPT.replace("\u202e", r"\u202e") in seen["notes"]
    assert (seen["images"], seen["fetched"]) == (0, 0)
