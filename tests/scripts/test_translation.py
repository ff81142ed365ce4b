"""The Chinese README repeats commands and figures of the English one, and must change when those do."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("pattern", [r"^(?:make|tenure|JAVA_HOME)\b[^#\n]*[^#\s]", r"(?<=\| )\d+\.\d+(?= \|)"])
def test_the_translation_has_the_same_commands_and_figures(pattern: str) -> None:
    english = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Limits")[0]
    chinese = (ROOT / "README.zh-Hans.md").read_text(encoding="utf-8")
    assert re.findall(pattern, chinese, re.M) == re.findall(pattern, english, re.M) != []
