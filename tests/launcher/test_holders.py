"""The report names the field that leaks, what has grown, and what is wasted."""

import json
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pytest

from support import RELEASE, TENURE, compile_java, lines, refusal, run, started, write

PLANTED = 2000 * 10_000
SERVICE = "Holders$Service"
FROM_21 = pytest.mark.skipif(RELEASE < 21, reason="needs virtual threads")


def read_report() -> dict[str, Any]:
    return dict(json.loads(Path("report.json").read_text()))


def report(classes: Path, shape: str) -> dict[str, Any]:
    lines(TENURE, "--explain=report.json", "-cp", classes, "Holders", shape)
    return read_report()


@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        ("sessions", [f"{SERVICE}.sessions"]),
        ("listeners", [f"{SERVICE}.listeners"]),
        ("lambdas", [f"{SERVICE}.listeners"]),
        ("weak", [f"{SERVICE}.weak"]),
        ("hashed", [f"{SERVICE}.seen"]),
        ("text", [f"{SERVICE}.text"]),
        ("linked", [f"{SERVICE}.head", f"{SERVICE}.tail"]),
        ("direct", [f"{SERVICE}.buffers"]),
        ("emptyLoaders", [f"{SERVICE}.loaders"]),
        ("plugins", [f"{SERVICE}.plugins"]),
        ("two", ["static Holders.byId", "static Holders.byName"]),
        ("three", ["static Holders.byAge", "static Holders.byId", "static Holders.byName"]),
        ("workers", ["Holders$Worker.done"]),
        ("queue", [f"{SERVICE}.stuck"]),
        ("timer", [f"{SERVICE}.timer"]),
        ("library", [f"{SERVICE}.document"]),
        ("threadLocal", ["static Holders.audit"]),
        ("beanLocal", [f"{SERVICE}.scratch"]),
        pytest.param("virtual", [f"{SERVICE}.gate"], marks=FROM_21),
        pytest.param("abandoned", ["a local of Holders.await"], marks=FROM_21),
    ],
)
def test_a_leak_is_named_by_its_field_with_its_site(classes: Path, shape: str, fields: list[str]) -> None:
    first, second, *_ = report(classes, shape)["retainers"]
    assert sorted(first["name"].split(" and ")) == fields
    assert all(field in first["path"] for field in fields)
    assert first["stands_out"] and first["of_application"]
    assert first["bytes"] > 4 * second["bytes"]
    assert first["sites"][0]["name"].startswith("Holders")
    assert sum(site["bytes"] for site in first["sites"]) == pytest.approx(first["bytes"], rel=0.5)


@pytest.mark.parametrize(
    ("words", "field", "is_exact"),
    [
        ("-Xmx32m Holders sessions!", "sessions", True),
        ("-Xmx32m Holders queue!", "stuck", True),
        ("-Xmx48m Holders hashed!", "seen", False),
        ("-Xmx32m Holders sessions! 70000", "sessions", False),
    ],
)
def test_the_field_is_named_when_the_memory_runs_out(classes: Path, words: str, field: str, is_exact: bool) -> None:
    errors = run(TENURE, "-cp", classes, *words.split()).stderr
    ((reachable, used, first),) = re.findall(
        r"What holds it\? ([\d.]+) MB .* has ([\d.]+) MB(?s:.*?) MB  (\S+)", errors
    )
    assert first.rstrip(",") == f"{SERVICE}.{field}"
    assert float(reachable) == pytest.approx(float(used), rel=0.05)
    assert ("The analysis shrank" not in errors) == is_exact


def test_native_memory_has_its_site(classes: Path) -> None:
    (site,) = report(classes, "direct")["native_sites"]
    assert site["name"].startswith("Holders.plant(")
    assert site["bytes"] == pytest.approx(PLANTED, rel=0.5)


@pytest.mark.parametrize(
    ("shape", "count", "defined", "site"),
    [("emptyLoaders", 20_000, 0, "Holders.plant("), ("plugins", 5, 5, "Holders.plant(")],
)
def test_loaders_have_their_site(classes: Path, shape: str, count: int, defined: int, site: str) -> None:
    (group,) = report(classes, shape)["loaders"]
    assert (group["count"], group["classes"]) == (count, defined)
    assert group["sites"][0]["name"].startswith(site)


def test_waste_is_shown_by_holder_and_without_values(classes: Path) -> None:
    counts = {(waste["holder"], waste["kind"]): waste["count"] for waste in report(classes, "waste")["waste"]}
    assert counts == pytest.approx(
        {
            (f"{SERVICE}.names", "duplicate strings"): 20_000,
            (f"{SERVICE}.rows", "duplicate arrays"): 20_000,
            (f"{SERVICE}.empty", "empty collections"): 20_000,
            (f"{SERVICE}.roomy", "oversized collections"): 2000,
        },
        rel=0.01,
    )
    text = run(TENURE, "--explain", "-cp", classes, "Holders", "waste").stderr
    assert f"2000 oversized collections, held by {SERVICE}.roomy" in text
    assert "secret" not in text + Path("report.json").read_text()


def test_two_inspections_rank_holders_by_their_gain(classes: Path) -> None:
    with started(TENURE, "-cp", classes, "Holders", "grow") as process:
        assert process.stdin and process.stdout
        lines(TENURE, "--inspect=report.json", str(process.pid))
        assert "growth" not in read_report()
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        lines(TENURE, "--inspect=report.json", str(process.pid))
        assert "  No holder has grown." in lines(TENURE, "--inspect", "--seconds=1", str(process.pid))
        assert "whole number" in refusal(TENURE, "--inspect", "--seconds=x", str(process.pid))
    made = read_report()
    (grown,) = made["growth"]["retainers"]
    assert (made["retainers"][0]["name"], grown["name"]) == ("static Holders.steady", f"{SERVICE}.sessions")
    assert grown["gained_bytes"] == pytest.approx(PLANTED / 10, rel=0.05)


@pytest.mark.parametrize(
    ("way", "grown"),
    [("beside", ["small"]), ("moved", ["small"]), ("queued", ["quiet"]), ("replaced", []), ("renamed", [])],
)
def test_a_gain_goes_to_the_holder_that_has_made_it(classes: Path, way: str, grown: list[str]) -> None:
    with started(TENURE, "-cp", classes, "Growing", way) as process:
        assert process.stdin and process.stdout
        lines(TENURE, "--inspect", str(process.pid))
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        lines(TENURE, "--inspect=report.json", str(process.pid))
    gains = {each["name"]: each["gained_bytes"] for each in read_report()["growth"]["retainers"]}
    assert gains == pytest.approx({f"static Growing.{field}": 100 * 10_000 for field in grown}, rel=0.05)


def test_a_librarys_field_gives_way_to_the_applications(tmp_path: Path) -> None:
    cache = "package org.lib; public class Cache { public java.util.List<Object> all = new java.util.ArrayList<>(); }"
    store = "package com.shop.core; public class Store { public org.lib.Cache cache = new org.lib.Cache(); }"
    main = """package com.shop.web; public class Main { static com.shop.core.Store store = new com.shop.core.Store();
      public static void main(String[] a) { for (int i = 0; i < 999; i++) store.cache.all.add(new byte[9999]); } }"""
    sources = {"org/lib/Cache": cache, "com/shop/core/Store": store, "com/shop/web/Main": main}
    compile_java(tmp_path, *(write(tmp_path / f"{name}.java", text) for name, text in sources.items()))
    for jar, name in zip(("lib.jar", "core.jar", "the shop.jar"), sources, strict=True):
        with ZipFile(jar, "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", "Main-Class: com.shop.web.Main\nClass-Path: lib.jar core.jar\n")
            archive.write(f"{name}.class")
    for words, name in (
        (["-jar", "the shop.jar", "other.jar"], "Store.cache"),
        (["-cp", "lib.jar:the shop.jar", "com.shop.web.Main"], "Store.cache"),
        (["-XX:ApplicationPackages=com.shop,org.lib", "-jar", "the shop.jar"], "Cache.all"),
    ):
        lines(TENURE, "--explain=report.json", *words)
        first = read_report()["retainers"][0]
        assert (first["name"], first["path"]) == (name, "static Main.store -> Store.cache -> Cache.all")
