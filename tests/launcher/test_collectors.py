"""Each collector's policies, forced by a program and read from the log, with the heap verifier on."""

import re
from pathlib import Path

import pytest

from support import ROOT, TENURE, compile_java, lines, refusal, run

SERIAL, PARNEW, PARALLEL = "-XX:+UseSerialGC", "-XX:+UseParNewGC", "-XX:+UseParallelGC"
CMS, G1, REFCOUNT = "-XX:+UseConcMarkSweepGC", "-XX:+UseG1GC", "-XX:+UseRefCountGC"
CONCURRENT_GC = "-XX:+ExplicitGCInvokesConcurrent"
POLICY_PROBES = ["DynamicAge", "EdenFirst", "Pretenure", "SurvivorOverflow", "TenuringThreshold"]


def output(classes: Path, scenario: str, *flags: str) -> list[str]:
    printed = lines(TENURE, *flags, "-cp", classes, "HeapScenarios", scenario)
    assert "done" in printed
    return printed


def log(classes: Path, scenario: str, *flags: str) -> str:
    return "\n".join(output(classes, scenario, "-Xlog:gc*", "-XX:+VerifyHeap", *flags))


def eden_budgets(text: str) -> list[int]:
    return [int(kilobytes) for kilobytes in re.findall(r"Eden: \d+K->\d+K\((\d+)K\)", text)]


@pytest.mark.parametrize(("workers", "engine"), [(1, "-Xmixed"), (8, "-Xmixed"), (2, "-Xint")])
@pytest.mark.parametrize("collector", [PARALLEL, CMS, G1, REFCOUNT])
def test_graphs_match_their_shadows(classes: Path, collector: str, workers: int, engine: str) -> None:
    flags = [collector, f"-XX:ParallelGCThreads={workers}", f"-XX:ConcGCThreads={workers}", CONCURRENT_GC, "-Xmn2m"]
    flags.append(engine)
    printed = lines(TENURE, *flags, "-XX:+VerifyHeap", "-Xlog:gc*", "-cp", classes, "GraphModel", "1", "3", "20")
    text = "\n".join(printed)
    assert "done" in printed
    assert ("Using 8 workers" in text) == (workers == 8)
    assert ("Pause Remark" in text, "Pause Full" in text) == (collector != PARALLEL, collector == PARALLEL)


@pytest.fixture(scope="module")
def probes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    sources = [ROOT / f"tests/probes/memory/{name}.java" for name in POLICY_PROBES]
    return compile_java(tmp_path_factory.mktemp("probes"), *sources)


@pytest.mark.parametrize("name", POLICY_PROBES)
@pytest.mark.parametrize("collector", [PARNEW, CMS, G1])
def test_classic_policies_bind_other_collectors(probes: Path, collector: str, name: str) -> None:
    header = re.search(r"// flags: (.*)", (ROOT / f"tests/probes/memory/{name}.java").read_text())
    assert header
    assert lines(TENURE, *header[1].replace(SERIAL, collector).split(), "-cp", probes, name) == [f"ok {name}"]


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ([SERIAL], ["Copy", "MarkSweepCompact", "Eden Space", "Survivor Space", "Tenured Gen"]),
        ([PARALLEL], ["PS Scavenge", "PS MarkSweep", "PS Eden Space", "PS Survivor Space", "PS Old Gen"]),
        ([PARNEW], ["ParNew", "MarkSweepCompact", "Par Eden Space", "Par Survivor Space", "Tenured Gen"]),
        ([PARNEW, CMS], ["ParNew", "ConcurrentMarkSweep", "Par Eden Space", "Par Survivor Space", "CMS Old Gen"]),
        ([G1], ["G1 Young Generation", "G1 Old Generation", "G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"]),
    ],
)
def test_beans_have_hotspots_names(classes: Path, flags: list[str], names: list[str]) -> None:
    assert set(names) <= set(output(classes, "names", *flags))


@pytest.mark.parametrize(
    ("flags", "message"),
    [([SERIAL, G1], "Multiple garbage"), (["-Xmx1m"], "Too small"), (["-Xms64m", "-Xmx32m"], "Initial heap size")],
)
def test_impossible_heaps_are_refused(flags: list[str], message: str) -> None:
    assert message in refusal(TENURE, *flags, "-version")


@pytest.mark.parametrize("size", ["-Xmx2m", "-Xmx31g"])
def test_extreme_heaps_work(classes: Path, size: str) -> None:
    assert "Pause Young" in log(classes, "garbage", size)


def test_new_ratio_sizes_the_young_generation(classes: Path) -> None:
    assert set(eden_budgets(log(classes, "garbage", "-Xms40m", "-Xmx40m", "-XX:NewRatio=3"))) == {8192}


@pytest.mark.parametrize(
    ("flags", "step"),
    [(["-XX:TLABSize=16k"], 16384), (["-XX:-UseTLAB"], 8), (["-XX:TLABWasteTargetPercent=0"], 2048)],
)
def test_eden_is_handed_out_in_the_steps_asked_for(classes: Path, flags: list[str], step: int) -> None:
    assert output(classes, "edenStep", *flags)[0] == str(step)


@pytest.mark.parametrize("collector", [SERIAL, PARALLEL, CMS, G1, REFCOUNT])
def test_a_failed_promotion_loses_nothing(classes: Path, collector: str) -> None:
    assert "Promotion failed" in log(classes, "burst", collector, "-XX:ParallelGCThreads=3", "-Xmx32m", "-Xmn10m")


def test_a_failed_promotion_needs_little_memory(classes: Path) -> None:
    text = "\n".join(output(classes, "burstOfSmallObjects", SERIAL, "-Xlog:gc", "-Xmx60m", "-Xmn40m"))
    (grown,) = re.findall(r"Promotion failed.*grew (\d+)", text, re.S)
    assert int(grown) < 18


def test_the_strict_promotion_guarantee_collects_fully_instead(classes: Path) -> None:
    text = log(classes, "burst", SERIAL, "-Xms32m", "-Xmx32m", "-Xmn10m", "-XX:-HandlePromotionFailure")
    assert "could not take all of the young one" in text
    assert "Promotion failed" not in text


def test_a_slow_leak_ends_in_an_error(classes: Path) -> None:
    assert "stopped freeing useful space" in "\n".join(output(classes, "slowLeak", "-Xmx32m", "-Xlog:gc*"))


def test_the_limits_of_collecting_can_be_tightened(classes: Path) -> None:
    flags = ["-Xmx32m", "-XX:GCHeapFreeLimit=30", "-XX:GCTimeLimit=0"]
    assert "OutOfMemoryError" in run(TENURE, *flags, "-cp", classes, "HeapScenarios", "tightFit").stderr


def test_a_program_that_just_fits_goes_on(classes: Path) -> None:
    assert "Pause Full" in "\n".join(output(classes, "tightFit", "-Xmx32m", "-Xlog:gc"))


@pytest.mark.parametrize("collector", [SERIAL, CMS, G1, REFCOUNT])
def test_large_arrays_fill_the_heap(classes: Path, collector: str) -> None:
    assert "No room" not in log(classes, "largeArrays", collector, "-Xmx64m")


@pytest.mark.parametrize("collector", [SERIAL, G1])
def test_minor_pauses_reclaim_large_old_arrays(classes: Path, collector: str) -> None:
    text = log(classes, "largeGarbage", collector, "-Xms64m", "-Xmx64m", "-Xmn4m")
    assert "Pause Full (Allocation Failure)" not in text
    after_full, after_minor = map(int, re.findall(r"Tenured: \d+K->(\d+)K", text)[:2])
    assert after_minor < 16 * 1024 < after_full


def test_minor_pauses_clear_weak_references(classes: Path) -> None:
    assert "Pause Full" not in log(classes, "weakInMinor", "-Xmn4m")


@pytest.mark.parametrize(("millis", "fate"), [(0, "cleared"), (1000, "kept")])
def test_soft_references_follow_their_clock(classes: Path, millis: int, fate: str) -> None:
    assert output(classes, "softCache", f"-XX:SoftRefLRUPolicyMSPerMB={millis}")[0] == fate


def test_explicit_collections_can_be_disabled(classes: Path) -> None:
    assert "System.gc()" not in log(classes, "softCache", "-XX:+DisableExplicitGC")


@pytest.mark.parametrize("collector", [SERIAL, PARALLEL, CMS, G1, REFCOUNT])
def test_critical_sections_pin(classes: Path, collector: str) -> None:
    assert "System.gc()" in log(classes, "pinning", collector, CONCURRENT_GC, "-Xmn2m")


@pytest.mark.parametrize("collector", [CMS, G1, REFCOUNT])
def test_concurrent_cycles_unload_classes(classes: Path, collector: str) -> None:
    assert "Pause Full" not in log(classes, "unloading", collector, CONCURRENT_GC)


@pytest.mark.parametrize("collector", [CMS, G1, REFCOUNT])
def test_a_growing_method_area_starts_a_cycle(classes: Path, collector: str) -> None:
    text = log(classes, "unloadingUnasked", collector, "-XX:MetaspaceSize=1m")
    assert "(Concurrent Start) (Metadata GC Threshold)" in text
    assert "Pause Full" not in text


@pytest.mark.parametrize("collector", [SERIAL, PARNEW, PARALLEL, CMS, G1, REFCOUNT])
def test_old_referents_are_cleared_queued_and_finalized(classes: Path, collector: str) -> None:
    text = log(classes, "oldReferents", collector, CONCURRENT_GC, "-XX:SoftRefLRUPolicyMSPerMB=0")
    assert ("Pause Full" in text) == (collector not in (CMS, G1, REFCOUNT))


def test_g1_reclaims_old_garbage_in_mixed_pauses(classes: Path) -> None:
    text = log(classes, "turnover", G1, "-Xmn2m")
    assert "Pause Young (Mixed)" in text
    assert "Pause Full" not in text


def test_g1_takes_the_emptiest_regions_first(classes: Path) -> None:
    text = log(classes, "unevenGarbage", G1, CONCURRENT_GC, "-Xms256m", "-Xmn4m", "-XX:MaxGCPauseMillis=60000")
    first, *rest = (int(before) - int(after) for before, after in re.findall(r"Mixed.* (\d+)M->(\d+)M", text))
    assert first > 25 > sum(rest[:2]) > 0


def test_the_default_compacts_a_small_heap_and_marks_a_big_one_concurrently(classes: Path) -> None:
    small = log(classes, "turnover")
    assert ("Pause Full" in small, "Concurrent" in small) == (True, False)
    big = "\n".join(output(classes, "idleAfterBurst", "-Xlog:gc", "-XX:IdleCollectionSeconds=1"))
    assert "Concurrent Start" in big


def test_g1_shrinks_eden_to_its_pause_goal(classes: Path) -> None:
    assert "longer than their goal" in log(classes, "longPauses", G1, "-XX:MaxGCPauseMillis=1", "-XX:MaxNewSize=32m")


@pytest.mark.parametrize("flag", ["-XX:+UseZGC", "-XX:+UseShenandoahGC"])
def test_the_low_pause_flags_select_cycles_even_in_a_small_heap_and_say_so(classes: Path, flag: str) -> None:
    result = run(TENURE, flag, "-Xlog:gc", "-cp", classes, "HeapScenarios", "turnover")
    assert result.stderr.startswith(f"Tenure warning: {flag}: Tenure has no such collector, and uses its own")
    assert (result.returncode, "Concurrent Sweep" in result.stdout, "Pause Full" in result.stdout) == (0, True, False)


def test_a_big_initial_heap_does_not_override_the_pause_goal(classes: Path) -> None:
    assert max(eden_budgets(log(classes, "garbage", G1, "-Xms1g"))) < 128 * 1024


def test_cms_promotes_into_holes(classes: Path) -> None:
    text = log(classes, "turnover", CMS, "-Xmx64m", "-Xmn2m", "-XX:MaxTenuringThreshold=0")
    promoted = sum(int(kilobytes) for kilobytes in re.findall(r"Promoted: (\d+)K", text))
    assert promoted > 80 * 1024
    assert "Pause Full" not in text


def test_cms_compacts_when_its_holes_are_too_small(classes: Path) -> None:
    text = log(classes, "holes", CMS, CONCURRENT_GC, "-Xmx32m", "-Xmn4m")
    assert "Pause Full" in text.partition("System.gc()")[2]


@pytest.mark.parametrize(
    ("scenario", "flags"),
    [
        ("burst", [CMS, "-Xmx32m", "-Xmn10m"]),
        ("outrunMarking", [CMS, "-Xmx48m", "-Xmn4m"]),
        ("outrunMarking", [G1, "-Xmx48m", "-Xmn4m"]),
    ],
)
def test_a_cycle_that_is_too_late_gives_way_to_a_full_pause(classes: Path, scenario: str, flags: list[str]) -> None:
    always_marking = ["-XX:CMSInitiatingOccupancyFraction=0", "-XX:InitiatingHeapOccupancyPercent=0"]
    text = log(classes, scenario, *flags, *always_marking)
    assert re.search(r"GC\((\d+)\) Concurrent cycle abandoned.*GC\(\1\) Pause Full", text, re.S)


def test_cms_counts_only_its_pauses_as_collection_time(classes: Path) -> None:
    text = "\n".join(output(classes, "oldCollectionMillis", CMS, "-Xlog:gc", "-Xmn2m"))
    (reported,) = re.findall(r"millis (\d+)", text)
    assert "Pause Cleanup" in text
    assert int(reported) < 1 + sum(map(float, re.findall(r"Pause (?:Remark|Cleanup|Full).* ([\d.]+)ms", text)))


@pytest.mark.parametrize(("collector", "in_pauses", "concurrent"), [(PARALLEL, 3, 8), (CMS, 1, 3), (G1, 1, 5)])
def test_workers_are_as_many_as_asked_for(classes: Path, collector: str, in_pauses: int, concurrent: int) -> None:
    flags = [collector, CONCURRENT_GC, f"-XX:ParallelGCThreads={in_pauses}", f"-XX:ConcGCThreads={concurrent}"]
    helpers = int(output(classes, "workers", *flags)[0])
    assert 1 + helpers == (in_pauses if collector == PARALLEL else concurrent)


@pytest.mark.parametrize(
    "flags",
    [
        [G1, "-XX:InitiatingHeapOccupancyPercent={}"],
        [CMS, "-XX:+UseCMSInitiatingOccupancyOnly", "-XX:CMSInitiatingOccupancyFraction={}"],
    ],
)
@pytest.mark.parametrize("percent", [5, 90])
def test_cycles_start_at_the_occupancy_asked_for(classes: Path, flags: list[str], percent: int) -> None:
    text = log(classes, "turnover", *[flag.format(percent) for flag in flags], "-Xms256m", "-Xmx256m", "-Xmn8m")
    assert ("Concurrent Start" in text) == (percent == 5)


@pytest.mark.parametrize("sign", ["+", "-"])
def test_cms_follows_the_live_data_unless_told_not_to(classes: Path, sign: str) -> None:
    text = log(classes, "turnover", CMS, f"-XX:{sign}UseCMSInitiatingOccupancyOnly", "-Xmx256m", "-Xmn8m")
    assert ("Concurrent Start" in text) == (sign == "-")


@pytest.mark.parametrize(
    ("scenario", "flags"),
    [
        ("idleAfterBurst", [SERIAL]),
        ("idleAfterOneArray", []),
        ("idleAfterSparseBurst", []),
        ("idleAfterSparseBurst", [CMS]),
        ("idleAfterSparseBurst", [G1]),
        ("idleAfterSparseBurst", [REFCOUNT]),
    ],
)
def test_an_idle_process_gives_memory_back(classes: Path, scenario: str, flags: list[str]) -> None:
    assert "(Idle)" in "\n".join(output(classes, scenario, *flags, "-Xlog:gc", "-XX:IdleCollectionSeconds=1"))


def test_pretouch_makes_the_initial_heap_resident(classes: Path) -> None:
    assert int(output(classes, "resident", "-Xms128m")[0]) < 64
    assert int(output(classes, "resident", "-Xms128m", "-XX:+AlwaysPreTouch")[0]) > 128
