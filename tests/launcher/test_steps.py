"""What --steps records. tests/pages plays it in a browser."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from support import RELEASE, ROOT, TENURE, Result, compile_java, run, write

EXAMPLES = ROOT / "examples"
MAIN = "t1"
ROOMY = "-Xmn256m"  # Else what javac leaves in Eden could bring on a collection at any step.


@pytest.fixture(scope="module")
def examples(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_java(tmp_path_factory.mktemp("examples"), *EXAMPLES.glob("steps/*.java"))


def recording() -> dict[str, Any]:
    page = Path("steps.html").read_text()
    return dict(json.loads(page.split('type="application/json">')[1].split("</script>")[0]))


def states() -> Iterator[dict[str, Any]]:
    """The whole state at each step, with the step's events."""
    state: dict[str, Any] = {}
    for step in recording()["steps"]:
        state = {key: value for key, value in (state | step["changes"]).items() if value is not None}
        yield state | {"events": step["events"]}


def entries(state: dict[str, Any], kind: str) -> list[Any]:
    return [value for key, value in state.items() if re.fullmatch(rf"{kind}\d+", key)]


def changes(values: list[Any]) -> list[Any]:
    return [value for i, value in enumerate(values) if i == 0 or value != values[i - 1]]


def record(examples: Path, name: str) -> Result:
    flags = re.findall(r"// Flags: (.*)", (EXAMPLES / f"steps/{name}.java").read_text())
    return run(TENURE, "--steps=steps.html", *" ".join(flags).split(), "-cp", f"{examples}:{EXAMPLES}/steps", name)


def test_car_has_the_frames_offsets_and_values_that_it_must() -> None:
    result = run(TENURE, ROOMY, "--steps=steps.html", EXAMPLES / "Car.java")
    assert (result.stdout, result.stderr) == ("red car number 8\nblack car number 4\n", "")
    *running, last = states()
    places = [[(state[f"m{f['method']}"]["name"], f["bci"]) for f in state[MAIN]["frames"]] for state in running]

    def main(*offsets: int) -> list[Any]:
        return [[("Car.main", bci)] for bci in offsets]

    def call(name: str, caller: int) -> list[Any]:
        offsets = {"<init>": (0, 1, 4), "run": (0, 3, 4, 7, 8, 11, 16, 19)}[name]
        return [[(f"Car.{name}", bci), ("Car.main", caller)] for bci in offsets]

    assert places == [
        *main(0, 3, 4), *call("<init>", 4), *main(7, 8, 9, 11, 14, 15, 17, 20, 23, 24), *call("<init>", 24),
        *main(27, 28, 29, 31, 34, 35, 36, 39, 40), *call("run", 40), *main(43, 44), *call("run", 44), *main(47),
    ]  # fmt: skip

    state = running[places.index(main(17)[0])]  # About to store the first car's number.
    (frame,) = state[MAIN]["frames"]
    _, first, second = frame["locals"]
    assert (frame["stack"], second) == ([first, "8"], None)
    assert {variable["name"] for variable in state["m1"]["variables"]} == {"args", "first", "second"}
    assert state["s1"]["text"] == (EXAMPLES / "Car.java").read_text()
    car = state[f"o{first}"]
    fields = {field["name"]: field["value"] for field in car["fields"]}
    assert (car["type"], car["bytes"], car["space"], car["age"]) == ("Car", 16, "eden", 0)
    assert (fields["number"], state[f"o{fields['colour']}"]["text"]) == ("0", "red")
    assert state["h0"]["tlab"]["start"] <= car["address"] < state["h0"]["tlab"]["top"]

    resolved = [{entry["text"] for entry in s["c1"]["pool"] if entry["resolved"]} for s in (state, last)]
    assert '"red"' in resolved[0]
    assert {'"black"', "Car.number", "Car.run()"} <= resolved[1] - resolved[0]
    assert [(thread["state"], thread["frames"]) for thread in entries(last, "t")] == [("terminated", [])]


def test_a_cycle_is_collected(examples: Path) -> None:
    record(examples, "Cycle")
    counts = [sum(o["type"] == "Cycle" for o in entries(state, "o")) for state in states()]
    assert changes(counts) == [0, 1, 2, 0]


def test_counting_frees_a_chain_and_only_a_trace_frees_a_cycle(examples: Path) -> None:
    record(examples, "Counting")
    left = [
        (state["events"][-1]["kind"], sum(o["type"] == "Counting" for o in entries(state, "o")))
        for state in states()
        if state["events"]
    ]
    assert changes(left)[-3:] == [("minor", 4), ("minor", 2), ("full", 0)]


def test_an_object_ages_moves_and_is_promoted(examples: Path) -> None:
    record(examples, "Ageing")
    keeper = [o for state in states() for o in entries(state, "o") if o["type"] == "Ageing"]
    stages = changes([(o["space"], o["age"]) for o in keeper])
    assert stages == [("eden", 0), ("survivor", 1), ("survivor", 2), ("survivor", 3), ("old", 3)]
    assert len(changes([o["address"] for o in keeper])) == len(stages)


def test_instructions_show_their_operands(examples: Path) -> None:
    record(examples, "Ageing")
    code = "\n".join(instruction["text"] for instruction in next(states())["m1"]["code"])
    assert re.search(r"ldc #\d+ 10485760\nnewarray byte\n", code)


def test_an_object_is_resurrected_once(examples: Path) -> None:
    assert record(examples, "Resurrection").stdout == "alive: true\nalive: false\n"
    assert any(thread.get("name") == "Finalizer" for state in states() for thread in entries(state, "t"))
    assert changes([any(o["type"] == "Resurrection" for o in entries(s, "o")) for s in states()]) == [
        False,
        True,
        False,
    ]


def test_classes_are_initialized_at_their_first_use(examples: Path) -> None:
    record(examples, "Initialization")
    pairs = [{c["name"].partition("$")[2]: c["state"] for c in entries(state, "c")} for state in states()]
    stages = changes([(pair.get("Parent"), pair.get("Child")) for pair in pairs])
    assert stages[:2] == [(None, None), ("loaded", "loaded")]
    assert [stage[0] for stage in stages[2:]] == ["initializing", "initialized", "initialized", "initialized"]
    assert [stage[1] for stage in stages[-2:]] == ["initializing", "initialized"]


def test_only_a_class_that_no_parent_has_reaches_the_child(examples: Path) -> None:
    assert record(examples, "Delegation").stdout == "true\n"
    *_, last = states()
    assert {tuple(c["loaders"]) for c in entries(last, "c")} == {("AppClassLoader", "PlatformClassLoader", "Bootstrap")}
    depths = [len(state[MAIN]["frames"]) for state in states()]
    assert changes(depths) == [1, 2, 1, 2, 1, 0]  # The constructor, and one call of findClass.


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("HeapFull", "Java heap space"),
        ("ArrayTooLong", "Requested array size"),
        ("MethodAreaFull", "Metaspace"),
        ("DirectMemoryFull", "Cannot reserve"),
        ("TooManyThreads", "unable to create native thread"),
    ],
)
def test_each_lack_of_memory_ends_its_recording(examples: Path, name: str, message: str) -> None:
    record(examples, name)
    assert recording()["steps"][-1]["events"][-1]["text"].startswith(f"java.lang.OutOfMemoryError: {message}")


def test_a_long_run_is_capped_and_runs_on(classes: Path) -> None:
    result = run(TENURE, "--steps=steps.html", "-XX:CollectAtEvery=5000", "-cp", classes, "Leaks", "map", "decoy")
    assert result.returncode == 0
    assert "only the first 4999 steps" in result.stderr
    assert (recording()["capped"], len(recording()["steps"])) == (True, 5000)


def record_main(body: str, members: str = "") -> list[dict[str, Any]]:
    imports = "import java.lang.ref.*; import java.util.*; import java.util.concurrent.*;"
    main = f"public static void main(String[] args) throws Exception {{ {body} }}"
    source = write(Path("Main.java"), f"{imports} public class Main {{ {members} {main} }}")
    result = run(TENURE, ROOMY, "--steps=steps.html", source)
    assert (result.returncode, result.stderr) == (0, "")
    return list(states())


def test_collections_show_what_they_hold() -> None:
    items, pairs = 'List.of("a", "b", "c")', 'new TreeMap<>(Map.of("a", "b", "c", "d"))'
    lists = "ArrayList LinkedList Vector ArrayDeque PriorityQueue HashSet LinkedHashSet TreeSet CopyOnWriteArrayList"
    lists += " LinkedBlockingQueue ConcurrentLinkedQueue"
    cases = {f"new {name}<>({items})": "abc" for name in lists.split()}
    cases |= {f"new {name}<>({pairs})": "abcd" for name in ("HashMap", "LinkedHashMap", "TreeMap", "ConcurrentHashMap")}
    cases |= {
        items: "abc",
        'List.of("a")': "a",
        'Set.of("a")': "a",
        'Map.of("a", "b")': "ab",
        'Arrays.asList("a", "b")': "ab",
        'new Hashtable<>(Map.of("a", "b"))': "ab",
        f"Collections.unmodifiableList({items})": "abc",
        f"Collections.synchronizedMap({pairs})": "abcd",
        f"new ArrayBlockingQueue<>(3, false, {items}) {{{{ poll(); add(peek()); }}}}": "bcb",
        f'new ArrayDeque<>({items}) {{{{ push("z"); }}}}': "zabc",
        "new HashMap<>()": "",
        'Collections.singletonList("a")': "a",
        'Collections.singleton("a")': "a",
        'Collections.singletonMap("a", "b")': "ab",
        f"new ArrayList<>({items}).subList(1, 3)": "bc",
        "EnumSet.of(Letter.c, Letter.a)": "ac",
        'new EnumMap<>(Map.of(Letter.c, "d", Letter.a, "b"))': "abcd",
    }
    state = record_main(f"Object[] all = {{{', '.join(cases)}}};", "enum Letter { a, b, c }")[-2]
    held = [state[f"o{number}"] for number in state[f"o{state[MAIN]['frames'][0]['locals'][1]}"]["items"]]
    texts = ["".join(state[f"o{item}"]["text"] for item in each.get("items", each.get("pairs"))) for each in held]
    assert dict(zip(cases, texts, strict=True)) == cases
    assert all(
        each["size"] * (2 if "pairs" in each else 1) == len(text) for each, text in zip(held, texts, strict=True)
    )


def test_numbers_show_as_the_program_prints_them() -> None:
    reals = "0.0 -0.0 100.0 0.5 0.001 0.00012 1e-5 9999999.0 1e7 -12345678.9 1e300 0.1+0.2 4.9e-324 1/0.0 0.1f 1e10f"
    decimals = "0 0.00 19.99 -0.05 0.000001 0.0000001 1E+3 -1.25E+30 123456789012345678901234567890.5"
    numbers = reals.split() + [f'new java.math.BigDecimal("{text}")' for text in decimals.split()]
    numbers += [f'new java.math.BigInteger("{number}")' for number in (0, -7, 2**64, 2**640 - 1)]
    printing = "Object[] printed = Arrays.stream(all).map(String::valueOf).toArray();"
    state = record_main(f"Object[] all = {{{', '.join(numbers)}}}; {printing}")[-2]
    shown, printed = (
        [state[f"o{item}"] for item in state[f"o{array}"]["items"]] for array in state[MAIN]["frames"][0]["locals"][1:]
    )
    assert len(shown) == len(numbers)
    assert [each.get("boxed", each.get("text", ""))[:100] for each in shown] == [each["text"] for each in printed]


def test_an_object_passes_through_each_kind_of_reach() -> None:
    body = """Main object = new Main();
        Reference<Main> soft = new SoftReference<>(object), weak = new WeakReference<>(object);
        object = null; soft.clear(); object = weak.get(); object = null; weak.clear();"""
    seen = record_main(
        body, '@SuppressWarnings({"deprecation", "removal"}) protected void finalize() { new Object(); }'
    )
    reaches = [state.get("r2", {}).get("reach") for state in seen[:-1]]
    assert changes(reaches) == [None, "soft", "weak", None, "weak", "finalizable"]


@pytest.mark.skipif(RELEASE < 21, reason="There are no virtual threads.")
def test_a_parked_virtual_thread_keeps_its_frames() -> None:
    body = """CountDownLatch latch = new CountDownLatch(1);
        Thread thread = Thread.ofVirtual().name("light").start(() -> {
            Main own = new Main();
            try { latch.await(); } catch (InterruptedException e) {}
        });
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(20);
        latch.countDown(); thread.join();"""
    seen = record_main(body)
    parked = next(state for state in seen if state.get("t2", {}).get("state") == "waiting")
    own = parked["t2"]["frames"][0]["locals"][1]
    assert (parked["t2"]["name"], parked[f"o{own}"]["type"], f"r{own}" in parked) == ("light", "Main", False)
    assert seen[-1]["t2"]["state"] == "terminated"


def test_a_class_gets_its_own_source_and_not_one_whose_name_ends_alike(tmp_path: Path) -> None:
    compile_java(tmp_path, write(tmp_path / "Car.java", "public class Car {}"))
    main = write(Path("TestCar.java"), "class TestCar { public static void main(String[] a) { new Car(); } }")
    assert run(TENURE, "--steps=steps.html", "-cp", tmp_path, main).returncode == 0
    *_, last = states()
    assert [source["name"] for source in entries(last, "s")] == ["TestCar.java", "Car.java"]
