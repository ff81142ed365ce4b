"""The compiler may read the VM's changing state only through its queries, which record it for stored code."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ["base/flags.h", "heap/roots.h", "jit/queries/queries.h", "jit/stored/transcript.h", "model/well_known.h"]
PARAMETERS = "Compilation *c, Class *type, MethodBody *body, Node *node"

# An expression, and the name in its complaint.
MISTAKES = [
    ("type->state", "Class.state"),
    ("LOAD_ACQUIRE(type->array_class)", "Class.array_class"),
    ("(*node->stamp.type).first_subclass", "Class.first_subclass"),
    ("type->initializer", "Class.initializer"),
    ("class_is_initialized(type)", "class_is_initialized"),
    ("body->pool->resolved[1]", "ConstantPool.resolved"),
    ("body->method->body", "Method.body"),
    ("body->sites[0].target", "CallSite.target"),
    ("root_get(node->object->slot)", "root_get"),
    ("*node->object->slot", "a reference in the heap or in a root"),
    ("flags.CompileThreshold", "Flags.CompileThreshold"),
    ("calls_before_engine", "calls_before_engine"),
    ("(transcribe_state(c, type), 0)", "transcribe_state"),
]
CORRECT = ["query_is_initialized(c, type)", "type->instance_bytes", "body->bytecode->length", "offsetof(Class, state)"]


@pytest.fixture
def sources(tmp_path: Path) -> Path:
    return Path(shutil.copytree(ROOT / "src", tmp_path / "src"))


def complaints(sources: Path, expressions: list[str]) -> list[str]:
    """Plants a pass that has one function on each line."""
    planted = sources / "jit/passes/planted.c"
    functions = [f"bool f{i}({PARAMETERS}) {{ return {each}; }}\n" for i, each in enumerate(expressions)]
    planted.write_text("".join([*(f'#include "{header}"\n' for header in HEADERS), *functions]))
    command = [ROOT / "scripts/check-compiler-reads", sources, planted]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode != 0) == bool(result.stderr)
    return result.stderr.splitlines()


def test_each_direct_read_is_refused(sources: Path) -> None:
    found = complaints(sources, [expression for expression, _ in MISTAKES])
    for line, (_, name) in enumerate(MISTAKES, len(HEADERS) + 1):
        assert f"jit/passes/planted.c:{line}: the compiler may read {name} only through jit/queries/queries.h" in found


def test_queries_and_lasting_facts_are_allowed(sources: Path) -> None:
    assert complaints(sources, CORRECT) == []


def test_a_setting_that_the_compiler_reads_must_stay_in_the_key(sources: Path) -> None:
    keys = sources / "jit/stored/keys.c"
    keys.write_text(keys.read_text().replace("jdk_release", "0"))
    assert complaints(sources, []) == [
        "jit/stored/keys.c: the compiler reads jdk_release, which the key no longer covers"
    ]
