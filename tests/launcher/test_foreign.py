"""The foreign API: the memory of arenas, and the mistakes that end the process."""

import json
from pathlib import Path

import pytest

from support import RELEASE, TENURE, compile_java, lines, run, write

MB = 1024 * 1024

pytestmark = pytest.mark.skipif(RELEASE < 25, reason="the foreign API is final only in JDK 25")

HOARD = """
import java.lang.foreign.*;
import java.util.*;

public class Hoard {
    static final List<MemorySegment> kept = new ArrayList<>();

    public static void main(String[] args) {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            kept.add((i % 2 == 0 ? Arena.ofConfined() : Arena.ofShared()).allocate(1 << 20).fill((byte) 1));
            try (Arena brief = Arena.ofConfined()) {
                brief.allocate(1 << 20).fill((byte) 1);
            }
        }
    }
}
"""

MISTAKE = """
import java.lang.foreign.*;
import java.lang.invoke.*;

public class Mistake {
    static int compare(long left, long right) { return 0; }

    public static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        ValueLayout word = ValueLayout.JAVA_LONG;
        FunctionDescriptor comparison = FunctionDescriptor.of(ValueLayout.JAVA_INT, word, word);
        MethodHandle compare = MethodHandles.lookup().findStatic(Mistake.class, "compare", comparison.toMethodType());
        Arena arena = Arena.ofConfined();
        long stub = linker.upcallStub(compare, comparison, arena).address();
        if (args[0].equals("closed")) arena.close();
        Linker.Option[] options = args[0].equals("critical") ? new Linker.Option[] {Linker.Option.critical(false)}
                                                             : new Linker.Option[0];
        MethodHandle qsort = linker.downcallHandle(linker.defaultLookup().findOrThrow("qsort"),
                                                   FunctionDescriptor.ofVoid(word, word, word, word), options);
        long numbers = Arena.global().allocate(8).address();
        for (int i = 0; i <= 50_000; i++) qsort.invokeExact(numbers, i < 50_000 ? 1L : 2L, 4L, stub);
    }
}
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("programs")
    return compile_java(folder, write(folder / "Hoard.java", HOARD), write(folder / "Mistake.java", MISTAKE))


def test_open_arenas_have_an_area_and_a_holder(programs: Path) -> None:
    lines(TENURE, "--explain=report.json", "-cp", programs, "Hoard", "30")
    report = json.loads(Path("report.json").read_text())
    areas = {area["name"]: area["bytes"] for area in report["areas"]}
    assert areas["arenas and Unsafe"] == pytest.approx(30 * MB, abs=MB)
    first = report["retainers"][0]
    assert "Hoard.kept" in str(first["path"])
    assert first["direct_bytes"] == 30 * MB


def test_arenas_count_for_the_limit(programs: Path) -> None:
    assert lines(TENURE, "-XX:MemoryLimit=96m", "-cp", programs, "Hoard", "50") == []
    result = run(TENURE, "-XX:MemoryLimit=96m", "-cp", programs, "Hoard", "200")
    assert result.returncode == 1
    assert "java.lang.OutOfMemoryError" in result.stderr
    assert "under a limit of 96.0 MB: arenas and Unsafe" in result.stderr


@pytest.mark.parametrize("engine", ["-Xint", "-Xbatch"])
@pytest.mark.parametrize(("mistake", "message"), [("closed", "arena is closed"), ("critical", "critical function")])
def test_a_forbidden_upcall_is_reported(programs: Path, engine: str, mistake: str, message: str) -> None:
    result = run(TENURE, engine, "--enable-native-access=ALL-UNNAMED", "-cp", programs, "Mistake", mistake)
    assert result.returncode != 0
    assert message in result.stderr
    assert "at Mistake.main" in result.stderr
