"""The second optimization of the hottest code, the life of stored code, and the compiler's threads."""

from pathlib import Path

import pytest

from support import TENURE, lines


def tiered(classes: Path, work: str, *flags: str) -> list[str]:
    return lines(TENURE, *flags, "-cp", classes, "Tiered", work)


@pytest.mark.parametrize("work", ["contexts", "loopContexts"])
@pytest.mark.parametrize(("threshold", "allocated"), [(500, "0"), (0, "24")])
def test_the_hottest_code_has_a_profile_for_each_caller(
    classes: Path, work: str, threshold: int, allocated: str
) -> None:
    flags = ["-Xbatch", f"-XX:ReoptimizeThreshold={threshold}", "-XX:CompileCommand=exclude,Tiered::contexts"]
    (sum_only,) = (line.split(",")[1] for line in tiered(classes, work, "-Xint"))
    assert tiered(classes, work, *flags)[-1] == f"{allocated} bytes,{sum_only}"


def test_an_interface_with_one_implementor_may_get_others(classes: Path) -> None:
    output = tiered(classes, "implementors", "-Xbatch", "-XX:+PrintDeoptimization")
    assert "deoptimized for RECEIVER at 1 in Tiered.rate(" in "".join(output)
    assert tiered(classes, "implementors", "-Xbatch") == ["60000 90000 120000"]


def test_a_long_call_stays_in_stored_code_whose_profile_fits(classes: Path) -> None:
    first = tiered(classes, "longCall", "-Xbatch")
    warm = tiered(classes, "longCall", "-Xbatch", "-XX:+PrintCompilation", "-XX:ReoptimizeThreshold=100")
    assert first[0] in warm
    events = [line for line in warm if "Tiered.stir(" in line]
    assert "optimized" in events[-1] and "from the cache" in events[-1]


@pytest.mark.parametrize(
    ("flag", "has_several"),
    [
        ("-XX:ActiveProcessorCount=8", "true"),
        ("-XX:ActiveProcessorCount=3", "false"),
        ("-XX:CICompilerCount=1", "false"),
    ],
)
def test_more_processors_get_more_compiler_threads(classes: Path, flag: str, has_several: str) -> None:
    flags = ["-XX:CompileThreshold=1", "-XX:OptimizeThreshold=0", "-XX:MaxMetaspaceSize=8m"]
    assert tiered(classes, "backlog", flag, *flags) == [f"{has_several} 507000"]
