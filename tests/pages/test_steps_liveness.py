"""At every step of a random program, the page draws as alive just what the collector keeps.

The collector's word comes from a second run, which collects before each step. TENURE_SEEDS=N tries N programs."""

import json
import os
from pathlib import Path

import pytest

from browser import Browser, compile_java, tenure
from random_programs import program

SEEDS = range(int(os.environ.get("TENURE_SEEDS", "4")))
COLLECTORS = ["Serial", "RefCount", "G1", "ConcMarkSweep", "Parallel"]

DRAWN_ALIVE = """
view.unfolded.has = () => true;
return steps.slice(0, LAST).map((_, index) => {
  Object.assign(view, { now: index, since: index - 1 });
  drawHeap();
  return [all(".object:not(.garbage)").map((box) => box.id).sort(), all(".garbage").length];
});"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("random")
    for seed in SEEDS:
        (folder / f"Random{seed}.java").write_text(program(f"Random{seed}", seed, 30))
    compile_java(folder, *folder.glob("*.java"))
    for seed in SEEDS:
        words = [f"-XX:+Use{COLLECTORS[seed % len(COLLECTORS)]}GC", "-cp", str(folder), f"Random{seed}"]
        tenure(f"--steps={folder}/plain{seed}.html", *words)
        tenure(f"--steps={folder}/collected{seed}.html", "-XX:+CollectAtEveryStep", *words)
    return folder


def survivors(page: Path) -> list[list[str]]:
    """The objects that exist at each step, whatever the recorder thinks of them."""
    recording = json.loads(page.read_text().split('type="application/json">')[1].split("</script>")[0])
    state: dict[str, object] = {}
    result = []
    for step in recording["steps"][:-1]:
        state |= step["changes"]
        result.append(sorted(key for key, value in state.items() if key[0] == "o" and value))
    return result


@pytest.mark.parametrize("seed", SEEDS)
def test_the_live_set_is_the_collectors(browser: Browser, folder: Path, seed: int) -> None:
    browser.open(folder / f"plain{seed}.html")
    drawn, kept = browser.run(DRAWN_ALIVE), survivors(folder / f"collected{seed}.html")
    assert len(drawn) == len(kept) > 200
    assert any(garbage for _, garbage in drawn)
    for step, ((alive, _), expected) in enumerate(zip(drawn, kept, strict=True)):
        assert (step, alive) == (step, expected)
