"""The JDK's debuggers and jshell on Tenure. They connect over loopback only."""

import re
import subprocess
from pathlib import Path

import pytest

from support import JDK, NATIVE_AGENT, RELEASE, SECONDS, TENURE, home, lines, run, started, write

PROGRAMS = Path(__file__).parent / "programs/debugging"
HOT = ["-Xbatch", "-XX:CompileThreshold=20", "-XX:OptimizeThreshold=200", "-XX:+PrintCompilation"]
# So that the frames of the scenes are still compiled when the debugger looks at them.
OUT_OF_LINE = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Stop::here"]
SCENES = [
    "locals: -4 -1125899906842624 2.5 -0.125 false -9 X 300 new",
    "removed: 9009",
    "pop: 19002",
    "return: 77001 false",
    "spin: 5",
    "breakpoint: 1024",
    "steps: 16",
    "watch: 80",
    "exceptions: -1",
    "rethrows: 7550",
    "passing: 9",
    "methods: 12",
    "evaluate: 4",
    "blank: true",
    "swap: before after",
]
needs_virtual_threads = pytest.mark.skipif(RELEASE < 21, reason="this JDK has no virtual threads")


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("debugging")
    javac: list[str | Path] = [JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-XDignore.symbol.file", "-g", "-d"]
    subprocess.run([*javac, folder, *PROGRAMS.glob("*.java")], check=True)
    subprocess.run([*javac, folder / "revised", PROGRAMS / "revised/Swapped.java"], check=True)
    return folder


def debug(built: Path, flags: list[str], *arguments: str) -> list[str]:
    client: list[str | Path] = [TENURE, "-cp", built, "Debugger", built / "revised/Swapped.class"]
    return lines(*client, TENURE, *flags, "-cp", built, "Debuggee", *arguments)


def results(output: list[str]) -> list[str]:
    return [line for line in output if re.match(r"[a-z]+: ", line)]


def test_interpreted_code(built: Path) -> None:
    assert debug(built, ["-Xint"], "1") == [*SCENES, "monitors: notified"]


@pytest.mark.parametrize("flags", [["-XX:+UseSerialGC", *OUT_OF_LINE], ["-XX:+UseG1GC", "-XX:+VerifyHeap"]])
def test_compiled_code(built: Path, flags: list[str]) -> None:
    output = debug(built, [*HOT, *flags], "2000")
    assert results(output) == [*SCENES, "monitors: notified"]
    for method in ("locals", "removed", "inner", "spin", "sum"):
        assert any(f"Debuggee.{method}(" in line for line in output), method


def test_stored_code_hides_nothing(built: Path) -> None:
    lines(TENURE, "-Xbatch", "-cp", built, "Warm")
    assert results(debug(built, [], "50")) == [*SCENES, "monitors: notified"]


@needs_virtual_threads
@pytest.mark.parametrize(("flags", "rounds"), [(["-Xint"], "1"), ([*HOT, *OUT_OF_LINE], "2000")])
def test_virtual_threads(built: Path, flags: list[str], rounds: str) -> None:
    assert results(debug(built, flags, rounds, "virtual")) == [*SCENES, "parked: 43"]


def test_jdb(built: Path) -> None:
    agent = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"
    flags = [agent, "-Xbatch", "-XX:+PrintDeoptimization"]
    with subprocess.Popen([TENURE, *flags, "-cp", built, "Warm"], stdout=subprocess.PIPE, text=True) as program:
        try:
            assert program.stdout
            port = program.stdout.readline().split()[-1]
            command: list[str | Path] = [home() / "bin/jdb", "-attach", f"127.0.0.1:{port}"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as jdb:

                def answer(line: str, until: str) -> str:
                    assert jdb.stdin and jdb.stdout
                    jdb.stdin.write(line.encode())
                    text = ""
                    while not re.search(until, text, re.S):
                        more = jdb.stdout.read(4096)
                        assert more, text
                        text += more.decode()
                    return text

                answer("", r"VM Started.*main\[1\]")
                answer("stop in Warm.finish\n", r"Deferring.*main\[1\]")
                assert "Warm.finish()" in answer("cont\n", r"Breakpoint hit.*main\[1\]")
                assert "total = 90000" in answer("locals\n", r"Local variables.*main\[1\]")
                assert "= 180000" in answer("print Debuggee.twice(total)\n", r" = .*main\[1\]")
                answer("set total = 1\n", r" = 1.*main\[1\]")
                assert "[2] Warm.main" in answer("where\n", r"\[2\].*main\[1\]")
                answer("cont\n", "The application exited")
            output = program.communicate(timeout=SECONDS)[0].splitlines()
            assert "1" in output
            # jdb hears of each of the 4,000 throws, in case one is not caught.
            assert sum("deoptimized" in line for line in output) < 100
        finally:
            program.kill()


@pytest.mark.skipif(RELEASE > 21, reason="this JDK's agent has no onjcmd")
def test_jcmd_starts_the_debugger(classes: Path) -> None:
    agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,onjcmd=y,address=127.0.0.1:0"
    with started(TENURE, agent, "-cp", classes, "Show", "hook") as process:
        jcmd: list[str | Path] = [home() / "bin/jcmd", str(process.pid), "VM.start_java_debugging"]
        assert lines(*jcmd)[1:3] == ["Debugging has been started.", "Transport : dt_socket"]
        assert lines(*jcmd)[1] == "Debugging is already active."


def test_jshell_runs_snippets_in_a_second_vm() -> None:
    script = write(
        Path("script.jsh"),
        'System.out.println(System.getProperty("java.vm.name").split(" ")[0])\n'
        "System.out.println(ProcessHandle.current().parent().get().info().command().get())\n"
        "/exit\n",
    )
    result = run(home() / "bin/jshell", f"-J-Djava.util.prefs.userRoot={Path.cwd()}", script)
    assert result.stdout.splitlines() == ["Tenure", str(home() / "bin/jshell")], result.stderr


@pytest.mark.parametrize(
    "collector", ["-XX:+UseSerialGC", "-XX:+UseG1GC", "-XX:+UseConcMarkSweepGC", "-XX:+UseRefCountGC"]
)
def test_native_agent(built: Path, collector: str) -> None:
    agent = f"-agentpath:{NATIVE_AGENT.with_name('libjvmti_tour.so')}"
    assert lines(TENURE, agent, collector, "-Xmx64m", "-Dtour.word=given", "-cp", built, "Tour") == [
        f"freed: {sum(range(101, 5001))} kept: 5050 true null",
        "graph: [1.1=-7, 1.2>2, 2[1]>3, 3=w4, local0>1]",
        "every: 100",
        "sampled: a thousand",
        "allocated: 1 exhausted: 1",
        "rebound: 2 met: 52 changed",  # INTERRUPT
        "unloaded: 23",  # INVALID_METHODID
        "pauses: true",
        "phases: start=6 init=4 death=4",
    ]


def test_an_agents_thread_keeps_its_env_while_the_process_ends(built: Path) -> None:
    agent = f"-agentpath:{NATIVE_AGENT.with_name('liblingering_agent.so')}"
    assert lines(TENURE, agent, "-cp", built, "Warm")[-1] == "GetEnv at the end: 0"
