"""The page of --steps, used as a student would use it."""

import time
from pathlib import Path

import pytest

from browser import ROOT, SECONDS, Browser, compile_java, tenure

PROGRAMS = Path(__file__).parent / "programs"
MARKUP = "<img src=x onerror=alert(1)></script><!--库\U0001f697"
IS_IN_VIEW = """
const isInView = (selector) => {
  const element = document.querySelector(selector);
  const [box, pane] = [element, element.closest(".pane, header")].map((each) => each.getBoundingClientRect());
  const bottom = Math.min(pane.bottom + 1, innerHeight);
  return box.height > 0 && box.top >= pane.top - 1 && box.bottom <= bottom && box.right <= innerWidth;
};"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = compile_java(tmp_path_factory.mktemp("steps"), *PROGRAMS.glob("*.java"))
    for name, status in {"Shelf": 0, "Throwing": 1, "Workers": 0, "Crowd": 0}.items():
        tenure(f"--steps={folder}/{name}.html", "-cp", f"{folder}:{PROGRAMS}", name, status=status)
    tenure(f"--steps={folder}/Counted.html", "-XX:+UseRefCountGC", "-cp", f"{folder}:{PROGRAMS}", "Counted")
    car = folder / "Car.java"
    car.write_text((ROOT / "examples/Car.java").read_text().replace("Two objects", MARKUP), newline="\r\n")
    tenure(f"--steps={folder}/Car.html", car)
    flags = ["-Xmn40m", "-XX:SurvivorRatio=1", "-XX:MaxTenuringThreshold=3", "-XX:TargetSurvivorRatio=100"]
    tenure(f"--steps={folder}/Ageing.html", "-XX:+UseSerialGC", *flags, ROOT / "examples/steps/Ageing.java")
    return folder


def go_to(browser: Browser, comment: str) -> None:
    """The first step of the line that ends with this comment."""
    browser.run(f"""const lines = entryAt("s1", LAST).text.split("\\n");
        const line = lines.findIndex((text) => text.endsWith("// {comment}"));
        showLine(places.findIndex((place) => place.line === line + 1));""")


def line(browser: Browser) -> str:
    (text,) = browser.texts("#source .current")
    return text


def notices(browser: Browser) -> str:
    return browser.texts("#events")[0]


def is_in_view(browser: Browser, selector: str) -> bool:
    return bool(browser.run(f"{IS_IN_VIEW} return isInView('{selector}')"))


def test_car_steps_both_ways_by_line_and_by_bytecode(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Car.html")
    places = []
    for keys in ("", "Right Right Right", "Down Down", "Down", "Left", "Up"):
        browser.press(*keys.split())
        places.append([int(number) for number in browser.texts(".current .number")])
    assert places == [[11, 0], [2, 0], [12, 8], [13, 14], [12, 11], [12, 8]]
    browser.press("Down", "Down")
    assert browser.texts(".local .code") == ["args", "first"]
    browser.click(".local:nth-child(2) .reference")
    (car,) = browser.texts(".selected")
    assert "number 8" in car and "TLAB" in car and "header" in car
    assert browser.run('return all("#curves path").length') == 2
    assert MARKUP in browser.texts("#source")[0] and browser.texts("img") == []


def test_a_collection_moves_an_object_between_spaces(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Ageing.html")
    seen = browser.run("""const seen = [];
        for (; view.now < LAST; click("line-forward")) {
          const space = all(".object").find((box) => box.textContent.includes("Ageing"))?.closest(".space").id;
          if (space && space !== seen.at(-1)?.[0]) seen.push([space, texts("#events")[0]]);
        }
        return seen;""")
    assert [space for space, _ in seen] == ["eden", "survivor", "old"]
    assert all("Minor collection" in events and "Moved" in events for _, events in seen[1:])


def test_an_old_object_shows_its_reference_count(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Counted.html")
    counts = []
    for comment in ("young", "twice", "once"):
        go_to(browser, comment)
        counts.append(browser.texts("#o3 .count"))
    assert counts == [[], ["count 2 at the last collection"], ["count 1 at the last collection"]]


def test_only_what_nothing_holds_is_garbage(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html")
    go_to(browser, "bottom")
    browser.run("view.unfolded.has = () => true; drawPanels();")
    assert browser.texts(".garbage") == []
    elsewhere = [text for text in browser.texts(".object") if "not drawn" in text]
    assert [text[-4:] for text in elsewhere] == ["2010", "2020"]
    go_to(browser, "removed")
    assert [text[-4:] for text in browser.texts(".garbage") if "Book" in text] == ["1900", "2020"]


def test_collections_and_chars_show_as_they_were_written(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html")
    go_to(browser, "removed")
    objects = browser.texts(".object")
    assert any("ArrayList" in text and "size 29" in text and text.count("@") == 30 for text in objects)
    assert any("HashMap" in text and '"key"→@' in text for text in objects)
    assert any("length 300" in text and "and 200 more" in text for text in objects)
    assert {"'甲'", "'a'", r"'\n'", "'中'"} <= set(browser.texts(".slot"))


def test_what_is_alike_is_folded_and_a_click_follows_a_reference(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html")
    go_to(browser, "bottom")
    assert browser.run("return document.documentElement.scrollHeight") == 650
    assert is_in_view(browser, "#source .current") and is_in_view(browser, ".running")
    assert len(browser.texts(".frame")) == 4 and "28 more frames" in browser.texts("#threads")[0]
    assert "▸ 31 × Book" in browser.texts(".folder") and len(browser.texts(".object")) < 10
    browser.click(".item:nth-of-type(21) .reference")
    assert "year 1919" in browser.texts(".selected")[0] and is_in_view(browser, ".selected")
    browser.click("#heap .folder")
    assert len(browser.texts(".object")) > 31


def test_what_has_changed_is_brought_into_view(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html")
    go_to(browser, "after")
    browser.click("#heap .folder")
    browser.run('byId("heap").scrollTop = byId("source").scrollTop = 0')
    browser.press("Down", "Down")
    assert "char[]" in browser.texts(".fresh")[0]
    assert is_in_view(browser, ".fresh") and is_in_view(browser, "#source .current")


def test_a_line_keeps_the_notices_of_its_steps(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html")
    browser.press("Down", "Down")
    assert "Loaded: Shelf$Book" in notices(browser)
    go_to(browser, "call")
    browser.click("#over")
    assert line(browser).endswith("// after") and "Now garbage" in notices(browser)
    browser.press("o", "o", "o", "o")
    assert line(browser).endswith("// collected")
    assert "Full collection: System.gc()" in notices(browser) and "Collected: @" in notices(browser)


def test_events_are_marked_and_can_be_sought(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html")
    browser.click("#event-forward")
    assert "Loaded: Shelf$Book" in notices(browser)
    browser.click("#marks .of-collection")
    assert "Full collection" in notices(browser)
    browser.press("p")
    assert "Loaded: Shelf$Book" in notices(browser)


def test_each_exception_is_told_with_its_message_and_its_fate(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Throwing.html")
    told = browser.run("""const told = [];
        while (view.now < LAST) {
          click("event-forward");
          told.push(...texts("#events .of-exception").reverse());
        }
        return told;""")
    first, second = "IllegalArgumentException: <b>101</b>", "IllegalArgumentException: <b>7</b>"
    null = 'NullPointerException: Cannot invoke "String.length()" because "nothing" is null'
    leaves = "does not catch it, so it leaves the program's code."
    assert told == [
        f"Thrown: {first} — Throwing.check does not catch it, and ends.",
        f"Still in flight: {first} — A catch block of Throwing.main takes it.",
        f"Caught: {first}",
        f"Thrown: {second} — Throwing.check does not catch it, and ends.",
        f"Still in flight: {second} — a lambda in Throwing.main {leaves}",
        f"Thrown: {null} — Throwing.main {leaves}",
        f"Uncaught in thread “main”: {null}",
    ]


def test_a_task_that_has_thrown_leaves_no_frame(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Throwing.html")
    go_to(browser, "done")
    assert browser.texts(".frame b") == ["Throwing.main"]
    assert "pooled" in browser.texts("#states")[0]


def test_the_output_grows_with_the_steps(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Throwing.html")
    assert browser.texts("#output") == ["Nothing has been printed yet."]
    browser.press("Down")
    assert browser.texts("#output") == ["first"]
    browser.press("End")
    assert browser.texts("#output .error")[0] == "second"
    assert 'Exception in thread "main" java.lang.NullPointerException' in browser.texts("#output")[0]


def test_each_thread_has_its_state(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Workers.html")
    go_to(browser, "all there")
    assert browser.texts("#states > span") == ["main running", "brief ended", "sleeper sleeping", "rival blocked"]
    main, _, rival = browser.texts(".thread")
    assert "Has the lock of @2 Workers." in main
    assert "Wants the lock of @2 Workers." in rival and "“main” must release" in rival


def test_at_the_caps_garbage_gives_way_and_the_page_says_so(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Crowd.html")
    go_to(browser, "after garbage")
    assert "Older garbage that has been left out" in browser.texts("#heap")[0]
    assert "Collected" not in notices(browser)
    go_to(browser, "after all")
    assert "too many live objects" in browser.texts("#heap > .warning")[0]
    assert len([title for title in browser.texts(".object:not(.garbage) .title") if title.endswith(" Crowd")]) == 2


def test_keys_work_in_chinese_and_a_reload_keeps_language_and_step(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Car.html", "#5")
    browser.click("#language")
    browser.press("Right", "Right")
    deadline = time.monotonic() + SECONDS
    while browser.run("return location.hash") != "#7":
        assert time.monotonic() < deadline
    browser.reload()
    assert browser.texts("#position")[0].startswith("7 / ")
    assert {"方法区", "堆", "虚拟机栈", "输出"} <= set(browser.texts("h2"))
    browser.press("End")
    assert "程序已结束" in notices(browser)


def test_the_cause_of_a_collection_is_in_chinese_too(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Ageing.html")
    browser.click("#language")
    assert "新生代垃圾收集：分配失败" in browser.run('return all("#marks .of-collection")[0].title')


def test_every_label_has_both_languages_and_the_same_values(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Car.html")
    odd = browser.run("""const values = (text) => String(text.match(/\\{\\d\\}/g)?.sort());
        return Object.values(LABELS).filter(([en, zh]) => !zh || values(en) !== values(zh));""")
    assert odd == []


def test_a_phone_shows_everything_at_its_full_size(browser: Browser, pages: Path) -> None:
    browser.open(pages / "Shelf.html", width=400)
    go_to(browser, "bottom")
    page = browser.run("return [document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
    assert page == [400, 650]
    assert browser.run('return all("button").filter((button) => button.scrollWidth > button.offsetWidth).length') == 0
    assert all(is_in_view(browser, each) for each in ("#source .current", ".running", "#language", "#event-forward"))
    browser.click("#bytecode-tab")
    assert is_in_view(browser, "#bytecode .current")
    go_to(browser, "call")
    browser.click(".local:nth-child(3) .reference")
    assert is_in_view(browser, ".selected .title")
