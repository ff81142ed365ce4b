"""Machine code and profiles from an earlier run: they are used, and only while what the compiler read still holds."""

import subprocess
from pathlib import Path

import pytest

from cached import cache_file
from support import RELEASE, ROOT, SECONDS, TENURE, compile_java, lines, run

CASES = """identity nullness exactClass mirror handle varHandle assertion boxes hierarchy initialization literal loading
overriding"""
OTHER = ["-Dother=true", "-ea", "-XX:AutoBoxCacheMax=200"]
LOGGED = ["-Xbatch", "-XX:+PrintCompilation", "-XX:ReoptimizeThreshold=0"]
needs_security_manager = pytest.mark.skipif(RELEASE >= 25, reason="the JDK no longer allows a security manager")


def is_log(line: str) -> bool:
    return line.split()[0].isdigit()


def modes(output: list[str], method: str, restored: bool) -> set[str]:
    made = [line for line in output if f".{method}(" in line and " bytes to " in line]
    return {line.split()[2] for line in made if ("from the cache" in line) == restored}


def premises(classes: Path, case: str, *flags: str) -> list[str]:
    return lines(TENURE, *LOGGED, *flags, "-cp", classes, "Premises", case)


@pytest.mark.parametrize("case", CASES.split())
def test_code_is_used_again_but_not_where_it_would_be_wrong(classes: Path, case: str) -> None:
    usual, other = premises(classes, case, "-Xint"), premises(classes, case, "-Xint", *OTHER)
    assert usual != other
    premises(classes, case)
    warm = premises(classes, case)
    assert modes(warm, "applyAsInt", restored=True)  # These two have inlined the case's method.
    assert "optimized" in modes(warm, "main", restored=True)
    assert [line for line in warm if not is_log(line)] == usual
    assert [line for line in premises(classes, case, *OTHER) if not is_log(line)] == other
    assert [line for line in premises(classes, case) if not is_log(line)] == usual


@pytest.mark.parametrize("means", ["unsafe", "reflection"])
def test_a_static_final_that_is_set_by_force_has_its_new_value(classes: Path, means: str) -> None:
    if means == "reflection" and RELEASE >= 21:
        pytest.skip("the JDK refuses this, on HotSpot too")
    command: list[str | Path] = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classes, "Premises", "forced"]
    interpreted = lines(TENURE, "-Xint", *command, means)
    assert lines(TENURE, "-Xbatch", *command) != interpreted
    warm = lines(TENURE, *LOGGED, *command, means)
    assert modes(warm, "applyAsInt", restored=True)
    assert [line for line in warm if not is_log(line)] == interpreted


@pytest.mark.parametrize("path", ["-Djava.class.path=", "-Xbootclasspath/a:"])
def test_no_number_of_the_program_is_stored(classes: Path, path: str) -> None:
    number = 0x2B5EC7
    assert lines(TENURE, "-Xbatch", f"-Dnumber={number}", f"{path}{classes}", "Confidant") == [str(60_000 * number)]
    assert number.to_bytes(4, "little") not in cache_file().read_bytes()


def test_a_later_run_compiles_nothing_that_an_earlier_one_did(classes: Path) -> None:
    command: list[str | Path] = [TENURE, *LOGGED, "-cp", classes, "Drift", "0"]
    assert modes(lines(*command), "spin", restored=False) == {"quick", "profiling", "optimized"}
    warm = lines(*command)
    assert "optimized" in modes(warm, "spin", restored=True)
    assert not modes(warm, "spin", restored=False)


def test_code_that_folds_a_number_is_stored_without_it(classes: Path) -> None:
    lines(TENURE, "-Xbatch", "-Dnumber=5", "-cp", classes, "Confidant")
    output = lines(TENURE, *LOGGED, "-Dnumber=7", "-cp", classes, "Confidant")
    assert output[-1] == str(60_000 * 7)
    assert "optimized" in modes(output, "number", restored=True)


THOROUGH = ["-Xbatch", "-XX:+PrintCompilation", "-XX:ReoptimizeThreshold=1000"]


def test_thorough_code_is_stored(classes: Path) -> None:
    first = lines(TENURE, *THOROUGH, "-cp", classes, "Drift", "0")
    assert len([line for line in first if "optimized Drift.spin(II)V:" in line and " bytes to " in line]) > 1
    assert not modes(lines(TENURE, *THOROUGH, "-cp", classes, "Drift", "0"), "spin", restored=False)


def test_stored_thorough_code_that_runs_long_is_made_anew(classes: Path) -> None:
    lines(TENURE, *THOROUGH, "-cp", classes, "Drift", "0")
    await_new_profile(classes, THOROUGH, "0")


def test_a_stored_profile_serves_code_that_cannot_be_used(classes: Path) -> None:
    lines(TENURE, "-Xbatch", "-cp", classes, "Drift", "0")
    output = lines(TENURE, *LOGGED, "-XX:CompileCommand=dontinline,Absent::method", "-cp", classes, "Drift", "0")
    assert modes(output, "spin", restored=False) == {"quick", "optimized"}


@pytest.mark.parametrize("flag", ["-Xcomp", "-XX:+VerifyIR", "-XX:DisablePasses=vectorize"])
def test_a_debugging_flag_has_everything_compiled_anew(classes: Path, flag: str) -> None:
    lines(TENURE, "-Xbatch", "-cp", classes, "Drift", "0")
    assert not [line for line in lines(TENURE, *LOGGED, flag, "-cp", classes, "Drift", "0") if "the cache" in line]


def await_new_profile(classes: Path, flags: list[str], path: str) -> list[str]:
    """Runs Drift until its stored code has been replaced by code of a new profile."""
    command: list[str | Path] = ["timeout", str(SECONDS), TENURE, *flags, "-cp", classes, "Drift", path, "until told"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        seen = []
        for line in process.stdout:
            seen.append(line)
            if "optimized" in modes([line], "spin", restored=False) and "profiling" in modes(seen, "spin", False):
                break
        process.communicate("\n")
    assert "optimized" in modes(seen, "spin", restored=True)
    assert process.returncode == 0
    assert modes(seen, "spin", restored=False) >= {"profiling", "optimized"}
    return seen


def test_hot_code_of_an_old_profile_is_profiled_afresh(classes: Path) -> None:
    lines(TENURE, "-Xbatch", "-cp", classes, "Drift", "0")
    seen = await_new_profile(classes, LOGGED, "1")
    assert "profiling" in modes(seen, "mix", restored=False)  # Or its old counts would have spin reviewed for ever.


@needs_security_manager
def test_a_sandbox_takes_neither_verdicts_nor_code(classes: Path) -> None:
    lines(TENURE, "-Xbatch", "-cp", classes, "Drift", "0")
    result = run(TENURE, *LOGGED, "-XX:+PrintCacheUse", "-Djava.security.manager", "-cp", classes, "Drift", "0")
    assert "the application's part: loaded" in result.stderr
    assert "verified: 0 read" in result.stderr
    assert modes(result.stdout.splitlines(), "spin", restored=False)
    assert not modes(result.stdout.splitlines(), "spin", restored=True)


@needs_security_manager
def test_code_is_not_linked_ahead_of_a_later_security_manager(tmp_path: Path) -> None:
    folder = compile_java(tmp_path / "classes", ROOT / "tests/probes/classes/LaterSecurityManager.java")
    command: list[str | Path] = [
        TENURE,
        *LOGGED,
        "-Djava.security.manager=allow",
        "-cp",
        folder,
        "LaterSecurityManager",
    ]
    lines(*command, "uses the class")
    assert modes(lines(*command, "uses the class"), "hot", restored=True)
    assert "ok LaterSecurityManager" in run(*command).stdout.splitlines()


@pytest.mark.parametrize("option", ["-XX:-EnableContended", "-XX:-RestrictContended", "-XX:ContendedPaddingWidth=8"])
def test_code_is_not_used_where_fields_may_lie_elsewhere(classes: Path, option: str) -> None:
    premises(classes, "identity")
    assert modes(premises(classes, "identity"), "applyAsInt", restored=True)
    assert not modes(premises(classes, "identity", option), "applyAsInt", restored=True)
