"""The page of --profile."""

import json
import re
from pathlib import Path

import pytest

from browser import ROOT, Browser, compile_java, tenure


@pytest.fixture(scope="module")
def page(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = compile_java(tmp_path_factory.mktemp("profile"), ROOT / "tests/launcher/programs/Shares.java")
    shares = folder / "Shares.class"
    shares.write_bytes(shares.read_bytes().replace(b"\0\x08oneLarge", b"\0\x08&lt,\xe5\xba\x93'"))
    tenure(f"--profile={folder}/profile.html", "-cp", folder, "Shares", "allocation", "1")
    return folder / "profile.html"


def test_the_language_outlasts_a_reload(browser: Browser, page: Path) -> None:
    browser.open(page)
    browser.click("#language")
    browser.reload()
    assert browser.texts("h1, #language") == ["Tenure：性能剖析", "English"]


def test_every_remark_has_its_chinese(browser: Browser, page: Path) -> None:
    sources = "".join(path.read_text() for path in (ROOT / "src/inspect/profile").glob("*.c"))
    functions = re.findall(r"^static const char \*(?:describe_trap|why_interpreted)\(.*?^}", sources, re.M | re.S)
    remarks = re.findall(r'"([^"]+)"', "".join(functions)) + re.findall(r'_label\(tree, "", "(.+)"\)', sources)
    browser.open(page)
    browser.click("#language")
    chinese = browser.run(f"return {json.dumps(remarks)}.map(translated)")
    assert len(functions) == 2 and [text for text in chinese if text.isascii()] == []


def test_the_profile_zooms_and_searches_and_keeps_names_as_text(browser: Browser, page: Path) -> None:
    browser.open(page)
    seen = browser.run(
        """const frames = () => Object.fromEntries(all("#flames div").map((box) => [box.textContent, box]));
        const width = (name) => Math.round(parseFloat(frames()[name].style.width));
        const measures = texts("#measures button");
        all("#measures button")[2].click();
        const before = width("Shares.manySmall"), names = Object.keys(frames());
        const search = document.getElementById("search");
        search.value = "manysmall";
        search.dispatchEvent(new Event("input"));
        const matched = parseFloat(texts("#matched")[0]), marked = texts("#flames .match");
        frames()["Shares.manySmall"].click();
        const zoomed = width("Shares.manySmall"), detail = texts("#detail")[0];
        click("whole");
        click("lines");
        const lines = Object.keys(frames());
        click("language");
        return { measures, before, names, matched, marked, zoomed, detail, lines, chinese: texts("#measures button"),
          fetched: performance.getEntriesByType("resource").length }""",
    )
    assert seen["measures"] == ["CPU time", "Wall time", "Allocated", "Blocked on locks"]
    assert 15 < seen["before"] < 35 and abs(seen["matched"] - seen["before"]) <= 1 and seen["zoomed"] == 100
    assert seen["marked"] == ["Shares.manySmall"] and "Shares.manySmall" in seen["detail"]
    assert "Shares.&lt,库'" in seen["names"]
    assert any(line.startswith("Shares.manySmall:") for line in seen["lines"])
    assert seen["chinese"][0] == "CPU 时间" and seen["fetched"] == 0
