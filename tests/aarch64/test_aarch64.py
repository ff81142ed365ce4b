"""The cross build for AArch64, under emulation. `make test-aarch64` builds it and runs these: see docs/arm.md."""

import re
from pathlib import Path

import pytest

from emulation import BUILD, disassemble, run

HERE = Path(__file__).resolve().parent
JAVA = HERE / "java"


def test_a_disassembler_reads_what_the_assembler_meant() -> None:
    lines = run("qemu-aarch64-static", "-L", BUILD / "root", BUILD / "tests/encodings").splitlines()
    cases = [(bytes.fromhex(code), text) for code, text in (line.split(" ", 1) for line in lines)]
    instructions = iter(disassemble(b"".join(code for code, _ in cases)))
    found = ["; ".join(next(instructions) for _ in code[::4]) for code, _ in cases]
    assert len(cases) > 6000
    assert [(text, meant) for text, (_, meant) in zip(found, cases, strict=True) if text != meant] == []


ORDERING = r"dmb \w+|(?:lda|stl|cas|swp|ldset)\w*"
# What each method of Orders.java must have: with LSE, and else if that differs.
ORDERS = {
    "plainLoad": [""],
    "volatileLoad": ["ldar"],
    "volatileStore": ["stlr, dmb ish"],
    "volatileDoubles": ["ldar, stlr, dmb ish"],
    "volatileBytes": ["ldarb, stlrb, dmb ish"],
    "volatileReferences": ["ldar, stlr, dmb ish"],
    "volatileStatics": ["ldar, stlr, dmb ish"],
    "twoVolatileStores": ["stlr, stlr, dmb ish"],
    "handleLoad": ["ldar"],
    "handleStore": ["stlr, dmb ish"],
    "opaqueAccesses": ["ldar, stlr"],
    "unsafeAccesses": ["ldar, stlr"],
    "acquireLoad": ["ldar"],
    "releaseStore": ["stlr"],
    "compareAndSet": ["casal", "ldaxr, stlxr"],
    "weakCompareAndSet": ["casal", "ldaxr, stlxr"],
    "getAndAdd": ["ldaddal", "ldaxr, stlxr"],
    "getAndSet": ["swpal", "ldaxr, stlxr"],
    "acquireFence": ["dmb ishld"],
    "releaseFence": ["dmb ish"],
    "fullFence": ["dmb ish"],
    "publishObject": ["dmb ishst"],
    "publishArray": ["dmb ishst"],
    "publishBox": ["dmb ishst"],
    "publishLambda": ["dmb ishst"],
    "cloneArray": ["dmb ishst"],
    "cloneObject": ["dmb ishst"],
    "Table.<init>": ["dmb ishst"],
    "throwingConstructor": ["dmb ishst, dmb ishst"],  # For the new object, and at each end of its constructor.
    "failingConstructor": ["dmb ishst, dmb ishst, dmb ishst"],
    "storeReference": [""],
    "testClass": ["dmb ishld"],
    "locked": ["ldar, ldsetal, casal", "ldar, ldaxr, stlxr, ldaxr, stlxr"],
}


def matches(pattern: str, instructions: list[str]) -> str:
    return ", ".join(match[0] for each in instructions if (match := re.match(pattern, each)))


def compile_java(program: str, folder: Path) -> None:
    run("javac", "-d", folder, HERE / f"{program}.java", HERE / "MachineCode.java")


def code_of(program: str, folder: Path, *flags: str, **environment: str) -> dict[str, list[str]]:
    compile_java(program, folder)
    output = run(JAVA, "-Xbatch", "-XX:+PerfMap", *flags, "-cp", folder, program, TENURE_CACHE="off", **environment)
    return {name: disassemble(bytes.fromhex(digits)) for name, digits in re.findall(r"^(\S+) (\w+)$", output, re.M)}


@pytest.mark.parametrize(
    ("processor", "variant", "collector"), [("neoverse-n1", 0, "G1"), ("cortex-a53", -1, "RefCount")]
)
def test_compiled_code_has_each_order(processor: str, variant: int, collector: str, tmp_path: Path) -> None:
    flags = [f"-XX:+Use{collector}GC", "-XX:CompileCommand=exclude,Orders::runAll"]
    code = code_of("Orders", tmp_path, *flags, QEMU_CPU=processor)
    found = {name: matches(ORDERING, code[name]) for name in ORDERS}
    assert found == {name: variants[variant] for name, variants in ORDERS.items()}
    stores = r"stu?r(?= w\d+, \[(?!x16))|dmb"  # The method's counter is at x16.
    # The header and the final field, then the fence, then the reference.
    assert matches(stores, code["publishObject"]) == "str, str, dmb, str"
    # The final field and the element behind it, then the fence.
    assert matches(stores, code["Table.<init>"]) == "str, str, dmb"
    # The store waits for a branch on the barrier's byte.
    assert re.search(r"ldrb, (cbnz|b.ne), str", matches(rf"ldrb|cbnz|b\.ne|{stores}", code["storeReference"]))


# For each method of Selection.java: the instructions to look at, and what they must be.
SELECTIONS = {
    "quotient": ("sdiv|mul", "mul"),
    "widenedSum": (r"sxtw|add x.*sxtw #2", r"add x.*"),
    "bitField": ("asr|ubfx", "ubfx"),
    "withoutBits": ("eor|bic", "bic"),
    "unsignedByte": ("ldrs?b", "ldrb"),
    "floatConstants": (r"fmov d\d+, .|ldr d", r"fmov d\d+, #, ldr d"),
    "oneAddress": (r"add(?= x.* #2)", "add"),
    "oneClassLoad": (r"and(?= .*0xffffffc0)", "and"),
    "twoLanes": (r"fsqrt v", "fsqrt v.*"),
    "truncation": (r"fcvtzs v", "fcvtzs v.*"),
}


def test_compiled_code_takes_the_short_ways(tmp_path: Path) -> None:
    code = code_of("Selection", tmp_path, "-XX:CompileCommand=exclude,Selection::main")
    found = {name: matches(looked_at, code[name]) for name, (looked_at, _) in SELECTIONS.items()}
    assert {name: text for name, text in found.items() if not re.fullmatch(SELECTIONS[name][1], text)} == {}


def test_ciphers_and_checksums_agree_with_the_libraries() -> None:
    output = run("qemu-aarch64-static", "-L", BUILD / "root", BUILD / "tests/unit/wide_kernels_test")
    assert "SKIPPED" not in output


# The calls and orders of each stub of stubs.c. What follows the first return are its slow paths.
SLOW_TRANSITIONS = "blr, blr, stlr, dmb ish, blr, blr, dmb ishst, ret"
STUBS = {
    "interpreter": "blr, dmb ishst, ret",
    "trap": "blr, dmb ishst, ret",
    "unwind": "blr, dmb ishst, ret",
    "allocation": "blr, dmb ishst, blr, ret",
    "card": "ret, ret",
    "builtin": "blr, dmb ishst, ret, blr, dmb ishst, ret",
    "jni": f"dmb ishld, stlr, blr, dmb ishld, dmb ishld, dmb ishst, ret, {SLOW_TRANSITIONS}",
    "downcall": f"stlr, blr, dmb ishld, dmb ishld, ret, {SLOW_TRANSITIONS}",
    "critical": "blr, ret, blr",
}


def test_the_stubs_have_each_order() -> None:
    lines = run("qemu-aarch64-static", "-L", BUILD / "root", BUILD / "tests/stubs").splitlines()
    code = {name: disassemble(bytes.fromhex(digits)) for name, digits in map(str.split, lines)}
    assert {name: matches(f"{ORDERING}|blr|ret", text) for name, text in code.items()} == STUBS


def listing_of(*part: str) -> str:
    return " ".join(run("aarch64-linux-gnu-objdump", *part, BUILD / "lib/tenure/libjvm.so").split())


@pytest.mark.parametrize(
    ("function", "ordering"),
    [
        ("arch_call", "dmb ishst"),
        ("arch_resume_frames", "blr .*dmb ishst"),
        ("symbol_permanent", "dmb ish "),
        ("jni_SetIntField", "dmb ish .*str .*dmb ish "),
        ("arch_code_written", "clear_cache.*syscall"),
        ("heap_copy_refs", "dmb ish "),
        ("thread_await", "stlr .*swp4_acq_rel.*dmb ish .*dmb ishld"),  # Into a safe region, and out again.
    ],
)
def test_the_library_has_each_order(function: str, ordering: str) -> None:
    assert re.search(ordering, listing_of(f"--disassemble={function}"))


def test_the_interpreter_acquires_each_opcode() -> None:
    listing = listing_of("-d", "-j", "interpreter_text")
    assert listing.count(" ldarb ") > 0.9 * listing.count(" br ") > 100


def test_a_second_run_has_the_stored_code(tmp_path: Path) -> None:
    compile_java("Orders", tmp_path)
    flags = ["-Xbatch", "-XX:+PerfMap", "-XX:+PrintCompilation"]
    logs = [run(JAVA, *flags, "-cp", tmp_path, "Orders", TENURE_CACHE=str(tmp_path / "cache")) for _ in range(2)]
    assert [bool(re.search(r"Orders.*runAll.*from the cache", log)) for log in logs] == [False, True]


def run_probes(flags: str, names: list[str]) -> None:
    options: list[str | Path] = ["--vm", f"{JAVA} {flags}", "--native", BUILD / "tests/native", "--slowdown", "10"]
    run(HERE.parent / "probes/run", *options, *names)


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("", "CompiledNatives IncubatingLinker LinkedCalls PublicationLitmus SpeculationNullAndBounds"),
        ("", "SortedNumbers"),
        ("-Xint", "JniCorners EveryOpcode"),
        ("-Xcomp", "IntegerCorners FloatCorners EveryOpcode"),
        ("-XX:+UseG1GC", "CompiledBarriers"),
    ],
)
def test_quick_probes(flags: str, names: str) -> None:
    run_probes(flags, names.split())
