"""The report and the steps in headless Chromium. Each test adds a script to a page, and reads what that returns."""

import html
import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TENURE = Path(os.environ.get("TENURE_BUILD", ROOT / "build")) / "bin/tenure"
SECONDS = 120
MARKUP = "<img src=x onerror=alert(1)></script><!--库\U0001f697"

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const click = (id, times = 1) => { while (times-- > 0) document.getElementById(id).click(); };
"""


def tenure(*words: str | Path) -> None:
    environment = os.environ | {"LC_ALL": "C.UTF-8", "TENURE_CACHE": "off"}
    subprocess.run([TENURE, *words], env=environment, check=True, capture_output=True, timeout=SECONDS)


def evaluate(page: Path, body: str) -> dict[str, Any]:
    """Fails if the page's own scripts do."""
    listen = "<script>const errors = []; onerror = (message) => errors.push(message);</script><style>"
    script = (
        f"{{ {HELPERS} const result = (() => {{ {body} }})(); document.title = JSON.stringify([errors, result]); }}"
    )
    page.write_text(page.read_text().replace("<style>", listen, 1) + f"<script>{script}</script>")
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--lang=en"]
    options += [f"--user-data-dir={page.parent}/profile", "--window-size=1400,900", "--dump-dom"]
    dom = subprocess.run(["chromium", *options, page.as_uri()], capture_output=True, text=True, timeout=SECONDS).stdout
    errors, result = json.loads(html.unescape(dom.split("<title>")[1].split("</title>")[0]))
    assert errors == []
    return dict(result)


def test_the_report_draws_every_part_and_keeps_names_as_text(tmp_path: Path) -> None:
    corrupt, page = tmp_path / "<img src=x onerror=alert(1)><!--<script>库\u202e.jar", tmp_path / "report.html"
    corrupt.write_text("no jar")
    tenure("-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", tmp_path, ROOT / "tests/launcher/programs/Leaks.java")
    tenure(f"--explain={page}", "-cp", f"{corrupt}:{tmp_path}", "Leaks", "map", "garbage", "gc", "decoy", "garbage")
    tenure(f"--explain={tmp_path}/loaders.html", "-cp", tmp_path, "Leaks", "everyPin")
    assert len(evaluate(tmp_path / "loaders.html", 'return { pins: texts("#loaders li code") }')["pins"]) == 3
    seen = evaluate(
        page,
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
    assert str(corrupt).replace("\u202e", r"\u202e") in seen["notes"]
    assert (seen["images"], seen["fetched"]) == (0, 0)


def test_car_steps_both_ways_by_line_and_by_bytecode(tmp_path: Path) -> None:
    source, page = tmp_path / "Car.java", tmp_path / "car.html"
    source.write_text((ROOT / "examples/Car.java").read_text().replace("Two objects", MARKUP), newline="\r\n")
    tenure(f"--steps={page}", source)
    seen = evaluate(
        page,
        """const place = () => texts(".current .number").map(Number), seen = { places: [place()] };
        const moves = [["forward", 3], ["line-forward", 2], ["line-forward", 1], ["back", 1], ["line-back", 1]];
        for (const [id, times] of moves) {
          click(id, times);
          seen.places.push(place());
        }
        click("line-forward", 2);
        Object.assign(seen, { locals: texts(".local td:first-child"), objects: texts(".object"),
          source: texts("#source")[0], arrows: all("#arrows > path").length, images: all("img").length });
        all("#language")[0].value = "zh-Hans";
        all("#language")[0].onchange();
        seen.headings = texts("h2");
        click("forward", 100);
        seen.end = texts("#events")[0];
        return seen;""",
    )
    assert seen["places"] == [[11, 0], [2, 0], [12, 8], [13, 14], [12, 11], [12, 8]]
    assert seen["locals"] == ["0 args", "1 first", "2"]
    assert any("Car" in text and "TLAB" in text and "number8" in text for text in seen["objects"])
    assert seen["arrows"] == 3
    assert MARKUP in seen["source"] and seen["images"] == 0
    assert {"方法区", "堆", "虚拟机栈"} <= set(seen["headings"])
    assert "程序已结束" in seen["end"]


def test_a_collection_moves_an_object_between_spaces(tmp_path: Path) -> None:
    page = tmp_path / "ageing.html"
    flags = ["-Xmn40m", "-XX:SurvivorRatio=1", "-XX:MaxTenuringThreshold=3", "-XX:TargetSurvivorRatio=100"]
    tenure(f"--steps={page}", *flags, ROOT / "examples/steps/Ageing.java")
    seen = evaluate(
        page,
        """const seen = [];
        for (let i = 0; i < 100; i++, click("forward")) {
          const space = all(".object").find((box) => box.textContent.includes("Ageing"))?.closest(".space").id;
          if (space && space !== seen.at(-1)?.[0]) seen.push([space, texts("#events")[0]]);
        }
        return { seen };""",
    )["seen"]
    assert [space for space, _ in seen] == ["eden", "survivor", "old"]
    assert all("Minor collection" in events and "Moved" in events for _, events in seen[1:])


def test_the_profile_zooms_and_searches_and_keeps_names_as_text(tmp_path: Path) -> None:
    page, programs = tmp_path / "profile.html", ROOT / "tests/launcher/programs"
    tenure("-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", tmp_path, programs / "Shares.java")
    shares = tmp_path / "Shares.class"
    shares.write_bytes(shares.read_bytes().replace(b"\0\x08oneLarge", b"\0\x08&lt,\xe5\xba\x93'"))
    tenure(f"--profile={page}", "-cp", tmp_path, "Shares", "allocation", "1")
    seen = evaluate(
        page,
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
        const language = document.getElementById("language");
        language.selectedIndex = 1;
        language.dispatchEvent(new Event("change"));
        return { measures, before, names, matched, marked, zoomed, detail, lines, chinese: texts("#measures button"),
          fetched: performance.getEntriesByType("resource").length }""",
    )
    assert seen["measures"] == ["CPU time", "Wall time", "Allocated", "Blocked on locks"]
    assert 15 < seen["before"] < 35 and abs(seen["matched"] - seen["before"]) <= 1 and seen["zoomed"] == 100
    assert seen["marked"] == ["Shares.manySmall"] and "Shares.manySmall" in seen["detail"]
    assert "Shares.&lt,库'" in seen["names"]
    assert any(line.startswith("Shares.manySmall:") for line in seen["lines"])
    assert seen["chinese"][0] == "CPU 时间" and seen["fetched"] == 0
