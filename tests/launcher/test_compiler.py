"""The compiler's policies, as its logs show them, and its debugging flags."""

import subprocess
from pathlib import Path

import pytest

from support import RELEASE, SECONDS, TENURE, compile_java, lines, refusal, run, write


def log(classes: Path, work: str, *flags: str) -> list[str]:
    return lines(TENURE, "-Xbatch", "-XX:+PrintCompilation", *flags, "-cp", classes, "Compiled", work)


def about(name: str, output: list[str]) -> list[str]:
    return [line for line in output if name in line]


def test_a_hot_method_goes_through_every_mode(classes: Path) -> None:
    modes = [line.split()[2] for line in about(" bytes to ", about("Compiled.main", log(classes, "late-null")))]
    assert list(dict.fromkeys(modes)) == ["quick", "profiling", "optimized"]


def test_stopping_at_level_1_leaves_baseline_code(classes: Path) -> None:
    assert {line.split()[2] for line in log(classes, "late-null", "-XX:TieredStopAtLevel=1")[:-1]} == {"quick"}


def test_a_trap_that_keeps_coming_is_compiled_in(classes: Path) -> None:
    output = log(classes, "late-null", "-XX:+PrintDeoptimization")
    assert output[-1] == "sum 100000"
    assert 0 < len(about("deoptimized", about("Compiled.", output))) < 200


def test_random_deoptimization_changes_nothing(classes: Path) -> None:
    output = log(classes, "late-null", "-XX:+PrintDeoptimization", "-XX:DeoptimizeAtRandom=500")
    assert output[-1] == "sum 100000"
    assert len(about("deoptimized for INTERPRET", output)) > 200


def test_a_full_code_cache_is_emptied_and_used_again(classes: Path) -> None:
    output = log(classes, "kept-copies", "-XX:ReservedCodeCacheSize=64k", "-XX:TieredStopAtLevel=1")
    assert "sum 450000" in output
    first_eviction = output.index(about(": evicted for room", output)[0])
    assert about(" bytes to ", output[first_eviction:])


def test_cold_code_is_evicted_before_the_cache_is_full(classes: Path) -> None:
    output = log(classes, "kept-copies", "-XX:ReservedCodeCacheSize=150k")
    assert "sum 450000" in output
    assert about("applyAsInt", about(": evicted as cold", output))
    assert not about(": evicted for room", output)


def test_code_goes_with_its_class(classes: Path) -> None:
    assert len(about(": a class was unloaded", about("applyAsInt", log(classes, "dropped-copies")))) >= 19


def test_only_the_numbered_range_is_compiled(classes: Path) -> None:
    output = log(classes, "late-null", "-XX:CompileFirst=3", "-XX:CompileLast=5")
    assert {line.split()[1] for line in output[:-1]} == {"3", "4", "5"}


def test_the_graph_is_printed_after_each_pass_that_runs(classes: Path) -> None:
    flags = ["-Xbatch", "-XX:PrintIR=Compiled.main", "-XX:DisablePasses=vectorize"]
    steps = {
        line.split()[-1]
        for line in about("== ", run(TENURE, *flags, "-cp", classes, "Compiled", "late-null").stderr.splitlines())
    }
    assert {"parsing", "number_values", "hoist_invariants", "lower"} <= steps
    assert "vectorize" not in steps


def test_an_unknown_pass_is_refused() -> None:
    assert "DisablePasses" in refusal(TENURE, "-XX:DisablePasses=vectorize,vector", "-version")


def test_the_perf_map_names_compiled_code(classes: Path) -> None:
    with subprocess.Popen([TENURE, "-Xbatch", "-XX:+PerfMap", "-cp", classes, "Compiled", "late-null"]) as process:
        assert process.wait(SECONDS) == 0
    path = Path(f"/tmp/perf-{process.pid}.map")
    text = path.read_text()
    path.unlink()
    assert " Compiled.valueOf(LCompiled;)I [quick]\n" in text


def test_a_code_cache_too_small_for_the_stubs_is_refused() -> None:
    assert "ReservedCodeCacheSize" in refusal(TENURE, "-XX:ReservedCodeCacheSize=1k", "-version")


CLOSING_SCOPE = """
import jdk.incubator.foreign.*;

public class Closing {
    static long spin(MemorySegment segment, long turns) {
        long sum = 0;
        while (turns-- != 0) sum += MemoryAccess.getByteAtOffset(segment, 0);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        ResourceScope scope = ResourceScope.newSharedScope();
        MemorySegment segment = MemorySegment.allocateNative(8, scope);
        for (int i = 0; i < 2000; i++) spin(segment, 100);
        Thread reader = new Thread(() -> spin(segment, -1));
        reader.start();
        Thread.sleep(200);
        scope.close();
        reader.join();
    }
}
"""


@pytest.mark.skipif(RELEASE > 17, reason="the probe CloseSharedArena does this with the later API")
def test_a_compiled_loop_sees_its_memory_scope_closed(tmp_path: Path) -> None:
    source = write(tmp_path / "Closing.java", CLOSING_SCOPE)
    result = run(TENURE, "-Xbatch", "--add-modules", "jdk.incubator.foreign", source)
    assert result.returncode == 0, result.stderr
    assert "IllegalStateException: This segment is already closed" in result.stderr


RESTLESS_SITE = """
import java.lang.invoke.*;

public class Restless {
    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    public static void main(String[] args) throws Throwable {
        MethodHandle[] targets = {MethodHandles.constant(int.class, 0), MethodHandles.constant(int.class, 1)};
        int sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            if (i % 2000 == 0) SITE.setTarget(targets[i / 2000 % 2]);
            sum += (int) INVOKER.invokeExact();
        }
        System.out.println("sum " + sum);
    }
}
"""


def test_a_call_site_that_keeps_changing_is_not_compiled_for_ever(tmp_path: Path) -> None:
    compile_java(tmp_path, write(tmp_path / "Restless.java", RESTLESS_SITE))
    output = lines(TENURE, "-Xbatch", "-XX:+PrintCompilation", "-cp", tmp_path, "Restless")
    assert "sum 500000" in output
    assert 0 < len(about(" bytes to ", about("Restless.main", output))) < 100


def output_of(folder: Path, members: str, *flags: str) -> list[str]:
    compile_java(folder, write(folder / "Main.java", "public class Main {" + members + "}"))
    return lines(TENURE, "-Xbatch", "-XX:+PrintCompilation", *flags, "-cp", folder, "Main")


NEGATIVE_LENGTHS = """
public static void main(String[] args) {
    int sum = 0;
    for (int i = 0; i < 50_000; i++) {
        try {
            sum += new int[i % 2 - 1].length;
        } catch (NegativeArraySizeException e) {
            sum += e.getMessage().length();
        }
    }
    System.out.println("sum " + sum);
}
"""


@pytest.mark.parametrize("level", [1, 4])
def test_a_negative_length_that_keeps_coming_is_compiled_in(tmp_path: Path, level: int) -> None:
    output = output_of(tmp_path, NEGATIVE_LENGTHS, "-XX:+PrintDeoptimization", f"-XX:TieredStopAtLevel={level}")
    assert "sum 50000" in output
    assert len(about("deoptimized", about("Main.main", output))) < 200


LOOP_IN_ARGUMENTS = """
record Row(int i, long l, Object a, float f, double d, int sum) {}

public static void main(String[] args) {
    int n = args.length;
    System.out.println(new Row(n - 1, n + (1L << 40), new StringBuilder("kept"), n + 0.5f, n + 0.25, switch (n) {
        default -> {
            int sum = 0;
            for (int i = 0; i < 300_000; i++) sum += i == 250_000 ? ("late" + i).length() : new int[i % 64].length;
            yield sum;
        }
    }));
}
"""


def test_a_loop_is_entered_with_operands_on_the_stack(tmp_path: Path) -> None:
    output = output_of(tmp_path, LOOP_IN_ARGUMENTS, "-Xmx16m", "-XX:+VerifyIR")
    assert "Row[i=-1, l=1099511627776, a=kept, f=0.5, d=0.25, sum=9449482]" in output
    assert about(" optimized ", about(" @ ", about("Main.main", output)))


def huge_method(variables: int, statements: int) -> str:
    """Every variable is live at every statement, which is what costs a compiler most."""
    names = [f"v{i}" for i in range(variables)]
    return f"""
    static int field;

    static int huge(int[] a, int x) {{
        {"".join(f"int {name} = x++;" for name in names)}
        {"if (a[0] < x) field++;" * statements}
        {"".join(f"x += {name};" for name in names)}
        return x;
    }}

    static int small(int x) {{ return x % 7; }}

    public static void main(String[] args) throws Exception {{
        int sum = 0;
        for (int i = 0; i < 300; i++) sum += huge(new int[] {{i}}, i) + small(i);
        System.out.println("sum " + sum);
        System.out.println(java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/status")));
    }}
    """


def peak_megabytes(output: list[str]) -> int:
    return int(about("VmHWM", output)[0].split()[1]) // 1024


def test_a_method_that_is_over_the_budget_is_left_to_the_interpreter(tmp_path: Path) -> None:
    output = output_of(tmp_path, huge_method(2000, 1900))
    interpreted = lines(TENURE, "-Xint", "-cp", tmp_path, "Main")
    assert interpreted[0] in output
    assert [line.split(": ")[1] for line in about("Main.huge", output)] == ["over the compiler's budget"]
    assert about(" bytes to ", about("Main.small", output))
    assert peak_megabytes(output) < peak_megabytes(interpreted) + 48


def test_the_largest_ordinary_method_is_compiled_but_not_optimized(tmp_path: Path) -> None:
    output = output_of(tmp_path, huge_method(10, 4000), "-XX:OptimizeThreshold=0")
    assert [line.split()[2] for line in about(" bytes to ", about("Main.huge", output))] == ["quick"]


def costly_to_inline(calls: int, turns: int) -> str:
    """Only optimized code inlines `roomy`, and pays for all its unused variables at each branch of each copy."""
    return f"""
    static int roomy(int x) {{
        long {", ".join(f"v{i}" for i in range(4000))};
        {"".join(f"if ((x & {1 << i}) != 0) x = x * 5 + 3;" for i in range(9))}
        return x;
    }}

    static int caller(int x) {{
        for (int i = 0; i < {turns}; i++) {{ {"x = roomy(x + i) >>> 1;" * 30} }}
        return x;
    }}

    public static void main(String[] args) {{
        int sum = 0;
        for (int i = 0; i < {calls}; i++) sum += caller(i);
        System.out.println("sum " + sum);
    }}
    """


def history_of_caller(folder: Path, members: str, *flags: str) -> list[str]:
    output = output_of(folder, members, *flags)
    assert lines(TENURE, "-Xint", "-cp", folder, "Main")[0] in output
    return [line for line in about("Main.caller", output) if not line.endswith("replaced")]


@pytest.mark.parametrize(("threshold", "before"), [(100, ["quick", "profiling"]), (0, [])])
def test_a_method_that_cannot_be_optimized_ends_in_baseline_code(
    tmp_path: Path, threshold: int, before: list[str]
) -> None:
    events = history_of_caller(tmp_path, costly_to_inline(3000, 1), f"-XX:OptimizeThreshold={threshold}")
    assert [line.split()[2] for line in events] == [*before, "optimized", "quick"]
    assert events[-2].endswith("over the compiler's budget")


def test_a_frame_that_cannot_be_optimized_moves_to_baseline_code(tmp_path: Path) -> None:
    flags = ["-XX:OptimizeThreshold=100", "-XX:+PrintDeoptimization"]
    refused, compiled, left = history_of_caller(tmp_path, costly_to_inline(1, 20_000), *flags)[-3:]
    assert refused.endswith("over the compiler's budget")
    assert compiled.split()[2] == "quick" and " @ " in compiled
    assert left.split()[2] == "profiling" and "deoptimized" in left


def test_copying_a_hundred_loops_keeps_a_method_within_the_budget(tmp_path: Path) -> None:
    loops = """
        for (int i = 1; i <= n; i++) a[i] = s = isOdd ? s * 3 + a[i] : s ^ a[i - 1];
        for (int i = 0; i < 4; i++) s += a[i];"""
    members = f"""
    static int many(int[] a, int n, boolean isOdd) {{ int s = 7; {loops * 90} return s; }}

    public static void main(String[] args) {{
        for (int i = 0; i < 300; i++) many(new int[200], 150, i % 2 == 1);
    }}
    """
    optimized = about("optimized Main.many", output_of(tmp_path, members))
    assert about(" bytes to ", optimized)
    assert not about("budget", optimized)
