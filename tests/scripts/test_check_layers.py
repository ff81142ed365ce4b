"""The layering check refuses what the rooms table forbids."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-layers"


@pytest.mark.parametrize(
    ("source", "header", "allowed"),
    [
        ("gc/mark.c", "model/class.h", True),
        ("jit/x64/emit.c", "jit/graph.h", True),
        ("link/load.c", "runtime/calls.h", True),
        ("runtime/calls.c", "link/load.h", False),
        ("link/dynamic.c", "indy/common.h", False),
        ("jdk/jni/arrays.c", "link/load.h", True),
        ("gc/collect.c", "memory/limit.h", False),
        ("arch/stub.S", "model/class.h", False),
        ("interp/loop.c", "jit/graph.h", False),
        ("base/arena.c", "arena.h", False),
        ("base/arena.c", "base/../model/class.h", False),
        ("attic/old.c", "base/arena.h", False),
    ],
)
def test_include(tmp_path: Path, source: str, header: str, allowed: bool) -> None:
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(f'#include <sys/types.h>\n#include "{header}"\n')
    result = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert (result.returncode == 0) == allowed
    assert (source in result.stderr) != allowed


@pytest.mark.parametrize(
    ("planted", "complaint"),
    [
        ('void f(void) { class_declared_field(box, SYMBOL("value"), NULL); }', "value is looked up by name"),
        ("bool f(void) { return jdk_release.number >= 21; }", "asks for the release"),
        ("bool f(void) { return release_is_in(FROM_21); }", "asks for the release"),
        ("void (*on_pause)(void);", "on_pause holds a function"),
        ("static MAY_GC bool (*on_pause)(Thread *t) = NULL;", "on_pause holds a function"),
        ("void f(void) {\n    static void (*kept)(void);\n}", "kept holds a function"),
        ("typedef void Action(void);\nstatic Action *actions[4];", "actions[4] holds a function"),
        ("typedef void (*Action)(void);\nextern Action action;", "action holds a function"),
        ("typedef struct {\n    void (*run)(void);\n} Calls;\nCalls calls;", "calls holds a function"),
        ("MAY_THROW Class *class_load(Thread *t,\n    Symbol *name);", "may not declare class_load"),
        ("extern bool loading_verbose;", "may not declare loading_verbose"),
        ("bool is_on(void) { return hooks.step; }\nvoid f(void) { hooks.step(); }", "a hook is not a flag"),
        ("void f(void) {\n    if (hooks.step) hooks.step();\n}", None),
        ("void for_each(void (*visit)(void));", None),
        ("typedef struct {\n    void (*run)(void);\n} Pass;\nstatic const Pass passes[] = {0};", None),
        ("/*\nvoid (*on_pause)(void);\n*/", None),
    ],
)
def test_upward_call(tmp_path: Path, planted: str, complaint: str | None) -> None:
    loading = "bool loading_verbose;\nClass *class_load(Thread *t, Symbol *name) { return NULL; }"
    for name, text in ("link/loading.c", loading), ("gc/mark.c", planted):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text + "\n")
    result = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert (result.returncode == 0) == (complaint is None), result.stderr
    assert (complaint or "") in result.stderr
