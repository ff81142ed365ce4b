"""The guides to the source name only files and functions that exist, and the links between the pages resolve."""

import functools
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GUIDES = ["CONTRIBUTING.md", "docs/glossary.md", "docs/walkthroughs.md", "docs/architecture.md", "docs/design.md"]
PAGES = sorted(str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


@functools.cache
def functions() -> set[str]:
    """A declaration or a definition starts in the first column, which a call never does."""
    text = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.[ch]"))
    return set(re.findall(r"^\w[^\n=;{]*?(\w+)\(", text, flags=re.MULTILINE))


def missing_names(page: Path) -> list[str]:
    """A guide writes a function as `name()`, and a path from the root or from src/. GROUP is a placeholder."""
    text = prose(page)
    paths = re.findall(r"`(\w+/[\w/.-]*)`", text)
    missing = [path for path in paths if "GROUP" not in path and not is_in_checkout(path)]
    return missing + [name for name in re.findall(r"`([a-z_0-9]+|JVM_\w+)\(\)`", text) if name not in functions()]


def is_in_checkout(path: str) -> bool:
    return (ROOT / path).exists() or any(ROOT.glob(f"src/**/{path}"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\(([^):\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_names_what_exists(guide: str) -> None:
    assert missing_names(ROOT / guide) == []


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page: str) -> None:
    assert broken_links(ROOT / page) == []


def test_planted_mistakes_are_found(tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text("# A title\n`gc/mark.c` `gc/no.c` `evacuate()` `no_such()` [a](#a-title) [b](#no) [c](no.md)\n")
    assert missing_names(page) == ["gc/no.c", "no_such"]
    assert broken_links(page) == ["#no", "no.md"]
