"""Stored code serves another processor or collector, as far as each method allows."""

from pathlib import Path

import pytest

from cached import expected, hot

FEATURES = Path("/proc/cpuinfo").read_text().split()


@pytest.mark.skipif("popcnt" not in FEATURES, reason="no method would need a feature")
def test_a_processor_with_fewer_features(app: Path) -> None:
    hot(class_path=str(app))
    plain = hot("-XX:-UseCpuFeatures", class_path=str(app))
    assert plain.output == expected(class_path=str(app))
    assert "Hot.measure" in plain.restored
    assert "Hot.numbers" not in plain.restored  # It counts bits.
    assert plain.counts["code"]["read from the JDK's"] > 2 * plain.counts["code"]["refused"]


@pytest.mark.skipif("popcnt" not in FEATURES, reason="no method would gain from a feature")
def test_a_processor_with_more_features(app: Path) -> None:
    hot("-XX:-UseCpuFeatures", class_path=str(app))
    rich = hot(class_path=str(app))
    assert rich.output == expected(class_path=str(app))
    assert {"Hot.measure", "Hot.numbers"} <= rich.restored
    assert rich.counts["code"]["written"] > 0  # The optimized code of the second.


def test_a_collector_with_fewer_barriers(app: Path) -> None:
    hot("-XX:+UseG1GC", class_path=str(app))
    serial = hot("-XX:+UseSerialGC", "-Xmn2m", "-XX:+VerifyHeap", class_path=str(app))
    assert serial.output == expected(class_path=str(app))
    assert {"Hot.measure", "Hot.links"} <= serial.restored


def test_a_collector_with_more_barriers(app: Path) -> None:
    hot("-XX:+UseSerialGC", class_path=str(app))
    marking = hot("-XX:+UseG1GC", "-Xmn2m", "-XX:+VerifyHeap", class_path=str(app))
    assert marking.output == expected(class_path=str(app))
    assert "Hot.measure" in marking.restored
    assert "Hot.links" not in marking.restored  # It stores references.
