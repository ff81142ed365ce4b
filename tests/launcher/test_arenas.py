"""Memory from the foreign API's arenas, under --explain and under a limit."""

import json
from pathlib import Path

import pytest

from support import RELEASE, TENURE, compile_java, lines, run, write

MB = 1024 * 1024

pytestmark = pytest.mark.skipif(RELEASE < 25, reason="the foreign API is final only in JDK 25")

HOARD = """
import java.lang.foreign.*;
import java.util.*;

public class Hoard {
    static final List<MemorySegment> kept = new ArrayList<>();

    public static void main(String[] args) {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            kept.add((i % 2 == 0 ? Arena.ofConfined() : Arena.ofShared()).allocate(1 << 20).fill((byte) 1));
            try (Arena brief = Arena.ofConfined()) {
                brief.allocate(1 << 20).fill((byte) 1);
            }
        }
    }
}
"""


@pytest.fixture(scope="module")
def hoard(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("hoard")
    return compile_java(folder, write(folder / "Hoard.java", HOARD))


def test_open_arenas_have_an_area_and_a_holder(hoard: Path) -> None:
    lines(TENURE, "--explain=report.json", "-cp", hoard, "Hoard", "30")
    report = json.loads(Path("report.json").read_text())
    areas = {area["name"]: area["bytes"] for area in report["areas"]}
    assert areas["arenas and Unsafe"] == pytest.approx(30 * MB, abs=MB)
    first = report["retainers"][0]
    assert "Hoard.kept" in str(first["path"])
    assert first["direct_bytes"] == 30 * MB


def test_arenas_count_for_the_limit(hoard: Path) -> None:
    assert lines(TENURE, "-XX:MemoryLimit=96m", "-cp", hoard, "Hoard", "50") == []
    result = run(TENURE, "-XX:MemoryLimit=96m", "-cp", hoard, "Hoard", "200")
    assert result.returncode == 1
    assert "java.lang.OutOfMemoryError" in result.stderr
    assert "under a limit of 96.0 MB: arenas and Unsafe" in result.stderr
