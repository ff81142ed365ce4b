"""Java agents and native agents. programs/agents/Scenarios.java has the checks of java.lang.instrument."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from clients import COLLECTORS
from support import JDK, NATIVE_AGENT, SECONDS, TENURE, lines, refusal, run, started

SOURCES = Path(__file__).parent / "programs/agents"
ASM = [f"/usr/share/java/{name}.jar" for name in ("asm", "asm-tree")]
MANIFEST = f"""Manifest-Version: 1.0
Class-Path: {" ".join(ASM)}
Main-Class: Scenarios
Premain-Class: Scenarios
Agent-Class: Scenarios
Can-Redefine-Classes: true
Can-Retransform-Classes: true
Can-Set-Native-Method-Prefix: true
"""
REDEFINITION = ["inlined", "runningFrames", "otherThreads", "jdkClass", "oldClassFileAndUnloading", "everyClass"]


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the classes in first/ and revised/."""
    folder = tmp_path_factory.mktemp("agents")
    javac: list[str | Path] = [JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"]
    for options in (
        ["-d", folder / "first", "-cp", ":".join(ASM), *SOURCES.glob("*.java")],
        ["-d", folder / "revised", "-cp", folder / "first", SOURCES / "revised/Subjects.java"],
    ):
        result = run(*javac, *map(str, options))
        assert result.returncode == 0, result.stderr
    return folder


def agent_jar(built: Path, more_manifest: str = "") -> Path:
    path = Path("my agent.jar").resolve()
    with ZipFile(path, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", MANIFEST + more_manifest)
        for file in (built / "first").iterdir():
            archive.write(file, file.name)
    return path


def command(built: Path, jar: Path, flags: list[str], scenarios: list[str]) -> list[str | Path]:
    return [TENURE, f"-Dclasses={built}", *flags, "-jar", jar, *scenarios]


def passed(scenarios: list[str]) -> list[str]:
    return [f"{scenario} ok" for scenario in scenarios]


def check(built: Path, flags: list[str], scenarios: list[str]) -> None:
    jar = agent_jar(built)
    output = lines(*command(built, jar, [f"-javaagent:{jar}=a=b", *flags], scenarios))
    assert output == ["premain a=b", *passed(scenarios)]


@pytest.mark.parametrize(
    "flags",
    [
        "-Xint -XX:+UseSerialGC",
        "-XX:+UseG1GC",
        "-Xbatch -XX:+UseParallelGC",
        "-XX:CompileThreshold=20 -XX:OptimizeThreshold=100 -XX:+UseConcMarkSweepGC -XX:+VerifyHeap",
    ],
)
def test_redefinition_of_running_code(built: Path, flags: str) -> None:
    check(built, flags.split(), REDEFINITION)


def test_the_rest_of_instrumentation(built: Path) -> None:
    check(built, [], ["transformers", "annotations", "refusals", "queries", "searchPaths"])


def test_redefining_again_and_again_takes_no_more_room(built: Path) -> None:
    check(built, [], ["againAndAgain", "linkedAnew"])


@pytest.mark.parametrize(
    "flags",
    [
        "-Xint -XX:+UseSerialGC",
        "-XX:+UseG1GC -XX:MetaspaceSize=1m -XX:CompileThreshold=20 -XX:OptimizeThreshold=100",
        "-Xcomp -XX:MaxMetaspaceSize=12m",
    ],
)
def test_old_versions_are_freed(built: Path, flags: str) -> None:
    check(built, flags.split(), ["alwaysNew"])


def test_boot_class_path_of_the_manifest(built: Path) -> None:
    with ZipFile("boot.jar", "w") as archive:
        archive.write(built / "first/Subjects.class", "Subjects.class")
    jar = agent_jar(built, "Boot-Class-Path: boot.jar\n")
    output = lines(*command(built, jar, [f"-javaagent:{jar}"], ["manifestBootPath"]))
    assert output == ["premain null", "manifestBootPath ok"]


def test_launcher_agent(built: Path) -> None:
    jar = agent_jar(built, "Launcher-Agent-Class: Scenarios\n")
    assert lines(*command(built, jar, [], ["transformers"])) == ["agentmain ", "transformers ok"]


def test_self_attach(built: Path) -> None:
    scenarios = ["selfAttach", "inlined", "jdkClass"]
    output = lines(*command(built, agent_jar(built), ["-Djdk.attach.allowAttachSelf"], scenarios))
    assert output == ["agentmain self", *passed(scenarios)]


def test_premain_can_attach_another_agent(built: Path) -> None:
    jar = agent_jar(built)
    flags = ["-Djdk.attach.allowAttachSelf", f"-javaagent:{jar}=attach"]
    assert lines(*command(built, jar, flags, [])) == ["premain attach", "agentmain self"]


@pytest.mark.parametrize("collector", COLLECTORS)
def test_attach_from_hotspot(built: Path, collector: str) -> None:
    jar = agent_jar(built)
    with started(*command(built, jar, [collector], ["awaitAgent", "inlined"])) as process:
        attach: list[str | Path] = [JDK / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", jar, "Attach", str(process.pid)]
        missing, no_jar, *loaded = lines(*attach, "absent", "absent.jar", NATIVE_AGENT, jar)
        assert "Could not find agent library absent" in missing
        assert "Agent JAR not found" in no_jar
        assert loaded == ["loaded", "loaded"]
        output = process.communicate(timeout=SECONDS)[0].splitlines()
    assert output[-5:] == ["attached 0", "agentmain from outside", "awaitAgent ok", "inlined ok", "unloaded 0"]


def test_jcmd_loads_an_agent(built: Path) -> None:
    jar = agent_jar(built)
    with started(*command(built, jar, [], ["awaitAgent"])) as process:
        jcmd: list[str | Path] = [JDK / "bin/jcmd", "-J-XX:TieredStopAtLevel=1", str(process.pid)]
        assert lines(*jcmd, "JVMTI.agent_load", f'"{NATIVE_AGENT}"', "fail")[1:] == ["return code: -1"]
        assert lines(*jcmd, "JVMTI.agent_load", f'"{jar}"', "word")[1:] == ["return code: 0"]
        assert process.communicate(timeout=SECONDS)[0] == "agentmain word\nawaitAgent ok\n"


def test_native_agent_gets_errors_for_what_is_missing(built: Path) -> None:
    jar = agent_jar(built)
    assert lines(*command(built, jar, [f"-agentpath:{NATIVE_AGENT}", f"-javaagent:{jar}"], ["nativePrefix"])) == [
        "future version -3",  # JNI_EVERSION
        "too early 112",  # WRONG_PHASE
        "missing capability 98",  # NOT_AVAILABLE
        "event without capability 99",  # MUST_POSSESS_CAPABILITY
        "late capability 98",
        "without capability 99",
        "not a class 21",  # INVALID_CLASS
        "premain null",
        "nativePrefix ok",
        "unloaded 0",
    ]


@pytest.mark.parametrize("ending", [["echo"], ["exit", "0"]])
def test_threads_still_run_when_an_agent_is_unloaded(classes: Path, ending: list[str]) -> None:
    assert lines(TENURE, f"-agentpath:{NATIVE_AGENT}=thread", "-cp", classes, "Show", *ending)[-1] == "unloaded 0"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-javaagent:absent.jar", "Error opening zip file or JAR manifest missing : absent.jar"),
        ("-agentlib:absent", "Could not find agent library absent"),
        ("-agentlib:zip", "has no Agent_OnLoad"),
        (f"-agentpath:{NATIVE_AGENT}=fail", "failed to start"),
    ],
)
def test_agent_that_cannot_start(option: str, message: str) -> None:
    assert message in refusal(TENURE, option, "-version")
