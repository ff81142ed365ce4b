"""The page of --steps."""

from pathlib import Path

from browser import ROOT, Browser, tenure

MARKUP = "<img src=x onerror=alert(1)></script><!--库\U0001f697"


def test_car_steps_both_ways_by_line_and_by_bytecode(browser: Browser, tmp_path: Path) -> None:
    source, page = tmp_path / "Car.java", tmp_path / "car.html"
    source.write_text((ROOT / "examples/Car.java").read_text().replace("Two objects", MARKUP), newline="\r\n")
    tenure(f"--steps={page}", source)
    browser.open(page)
    seen = browser.run(
        """const place = () => texts(".current .number").map(Number), seen = { places: [place()] };
        const moves = [["forward", 3], ["line-forward", 2], ["line-forward", 1], ["back", 1], ["line-back", 1]];
        for (const [id, times] of moves) {
          click(id, times);
          seen.places.push(place());
        }
        click("line-forward", 2);
        Object.assign(seen, { locals: texts(".local td:first-child"), objects: texts(".object"),
          source: texts("#source")[0], arrows: all("#arrows > path").length, images: all("img").length });
        click("language");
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


def test_a_collection_moves_an_object_between_spaces(browser: Browser, tmp_path: Path) -> None:
    page = tmp_path / "ageing.html"
    flags = ["-Xmn40m", "-XX:SurvivorRatio=1", "-XX:MaxTenuringThreshold=3", "-XX:TargetSurvivorRatio=100"]
    tenure(f"--steps={page}", *flags, ROOT / "examples/steps/Ageing.java")
    browser.open(page)
    seen = browser.run(
        """const seen = [];
        for (let i = 0; i < 100; i++, click("forward")) {
          const space = all(".object").find((box) => box.textContent.includes("Ageing"))?.closest(".space").id;
          if (space && space !== seen.at(-1)?.[0]) seen.push([space, texts("#events")[0]]);
        }
        return { seen };""",
    )["seen"]
    assert [space for space, _ in seen] == ["eden", "survivor", "old"]
    assert all("Minor collection" in events and "Moved" in events for _, events in seen[1:])
