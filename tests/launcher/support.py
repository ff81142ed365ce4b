"""What the launcher's tests share: where things are, and how a command is run."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENURE_BUILD", ROOT / "build"))
TENURE = BUILD / "bin/tenure"
NATIVE_AGENT = BUILD / "tests/native/libjvmti_agent.so"
JDK = Path(subprocess.check_output([ROOT / "scripts/find-jdk"], text=True).strip())
RELEASE = int(re.findall(r'^JAVA_VERSION="(\d+)', (JDK / "release").read_text(), re.M)[0])
IS_ARM = 'OS_ARCH="aarch64"' in (JDK / "release").read_text()
VM_NAME = "Tenure 64-Bit Server VM for OpenJDK"
SECONDS = 60 * int(os.environ.get("TENURE_SLOWDOWN", 1))
# What the class library of a later release prints about JNI, Unsafe and attached agents, under any VM.
JDK_WARNINGS = re.compile(r"^WARNING: A (restricted|terminally|Java agent|JVM TI agent).*\n(WARNING: .*\n)+\n?", re.M)
EMULATOR_NOTE = re.compile(r"^qemu: uncaught target signal.*\n", re.M)

Result = subprocess.CompletedProcess[str]


def run(*command: str | Path, stdin: str = "") -> Result:
    result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=SECONDS)
    result.stderr = EMULATOR_NOTE.sub("", result.stderr)
    if RELEASE > 17:
        result.stderr = JDK_WARNINGS.sub("", result.stderr)
    return result


def lines(*command: str | Path) -> list[str]:
    """The standard output of a command that must succeed with nothing on standard error."""
    result = run(*command)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


def refusal(*command: str | Path) -> str:
    """The message of a command that must fail cleanly: status 1, a few lines on standard error, no stack trace."""
    result = run(*command)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert 1 <= len(result.stderr.splitlines()) <= 4, result.stderr
    assert "\tat " not in result.stderr
    return result.stderr


@contextmanager
def started(*command: str | Path) -> Iterator[subprocess.Popen[str]]:
    """A command that has printed "ready". It is killed afterwards."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout and process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def home(tenure: Path = TENURE) -> Path:
    (line,) = lines(tenure, "--home")
    return Path(line)


def write(path: Path, content: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


def compile_java(folder: Path, *sources: Path) -> Path:
    """Compile with the stock JDK, so that a test's input does not depend on Tenure."""
    options = ["-J-XX:TieredStopAtLevel=1", "-XDignore.symbol.file", "-encoding", "UTF-8"]
    options.append("--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED")
    result = run(JDK / "bin/javac", *options, "-d", folder, *sources)
    assert result.returncode == 0, result.stderr
    return folder
