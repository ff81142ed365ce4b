"""The compiler's policies, as its logs show them, and its debugging flags."""

import subprocess
from pathlib import Path

from support import SECONDS, TENURE, lines, refusal, run


def log(classes: Path, work: str, *flags: str) -> list[str]:
    return lines(TENURE, "-Xbatch", "-XX:+PrintCompilation", *flags, "-cp", classes, "Compiled", work)


def about(name: str, output: list[str]) -> list[str]:
    return [line for line in output if name in line]


def test_a_hot_method_goes_through_every_mode(classes):
    modes = [line.split()[2] for line in about(" bytes to ", about("Compiled.main", log(classes, "late-null")))]
    assert list(dict.fromkeys(modes)) == ["quick", "profiling", "optimized"]


def test_stopping_at_level_1_leaves_quick_code(classes):
    assert {line.split()[2] for line in log(classes, "late-null", "-XX:TieredStopAtLevel=1")[:-1]} == {"quick"}


def test_a_trap_that_keeps_coming_is_compiled_in(classes):
    output = log(classes, "late-null", "-XX:+PrintDeoptimization")
    assert output[-1] == "sum 100000"
    assert 0 < len(about("deoptimized", about("Compiled.", output))) < 200


def test_random_deoptimization_changes_nothing(classes):
    output = log(classes, "late-null", "-XX:+PrintDeoptimization", "-XX:DeoptimizeAtRandom=500")
    assert output[-1] == "sum 100000"
    assert len(about("deoptimized for INTERPRET", output)) > 200


def test_a_full_code_cache_is_emptied_and_used_again(classes):
    output = log(classes, "kept-copies", "-XX:ReservedCodeCacheSize=64k")
    assert "sum 450000" in output
    first_eviction = output.index(about(": evicted", output)[0])
    assert about(" bytes to ", output[first_eviction:])


def test_code_goes_with_its_class(classes):
    assert len(about(": a class was unloaded", about("applyAsInt", log(classes, "dropped-copies")))) >= 19


def test_only_the_numbered_range_is_compiled(classes):
    output = log(classes, "late-null", "-XX:CompileFirst=3", "-XX:CompileLast=5")
    assert {line.split()[1] for line in output[:-1]} == {"3", "4", "5"}


def test_the_graph_is_printed_after_each_pass_that_runs(classes):
    flags = ["-Xbatch", "-XX:PrintIR=Compiled.main", "-XX:DisablePasses=vectorize"]
    steps = {line.split()[-1] for line in about("== ", run(TENURE, *flags, "-cp", classes, "Compiled", "late-null").stderr.splitlines())}
    assert {"parsing", "number_values", "hoist_invariants", "lower"} <= steps
    assert "vectorize" not in steps


def test_the_perf_map_names_compiled_code(classes):
    with subprocess.Popen([TENURE, "-Xbatch", "-XX:+PerfMap", "-cp", classes, "Compiled", "late-null"]) as process:
        assert process.wait(SECONDS) == 0
    path = Path(f"/tmp/perf-{process.pid}.map")
    text = path.read_text()
    path.unlink()
    assert " Compiled.valueOf(LCompiled;)I [quick]\n" in text


def test_a_code_cache_too_small_for_the_stubs_is_refused():
    assert "ReservedCodeCacheSize" in refusal(TENURE, "-XX:ReservedCodeCacheSize=1k", "-version")
