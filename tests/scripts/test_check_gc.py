"""Each rule of the MAY_GC check fails on a planted mistake, and passes on the correct form."""

import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

PRELUDE = """
#include "heap/handles.h"
GC_POINT void gc(void);
MAY_THROW Object *make(void);
MAY_GC_ON_FAILURE bool check(void);
void use(const void *, ...);
"""

UNMARKED = "f needs MAY_GC or MAY_THROW"
LOST = "may collect, but is stored in an unmarked pointer"
STALE = "is used after"
UNORDERED = "one operand has a raw reference"

# The source, with «mistake¦correction» at each place where the two forms differ, and the complaint.
DECLARATIONS = {
    "call": ("«¦MAY_GC» void f(void) { gc(); }", UNMARKED),
    "chain": ("«¦MAY_GC» static void g(void) { gc(); } «¦MAY_GC» void f(void) { g(); }", UNMARKED),
    "prototype": ("«¦MAY_GC» void f(void); MAY_GC void f(void) { gc(); }", UNMARKED),
    "through_pointer": ("«¦MAY_GC» void f(MAY_GC void (*p)(void)) { p(); }", UNMARKED),
    "through_typedef": ("typedef MAY_GC void T(void); «¦MAY_GC» void f(T **p) { p[1](); }", UNMARKED),
    "cleanup": (
        "MAY_GC void end(int *); «¦MAY_GC» void f(void) { __attribute__((cleanup(end))) int i = 0; }",
        UNMARKED,
    ),
    "excused": ('«¦GC_SAFE("A reason.")» void f(void) { gc(); }', UNMARKED),
    "needless": ("«MAY_GC¦» void f(void) { use(0); }", "f is marked MAY_GC, but cannot collect"),
    "needless_circle": ("«MAY_GC¦» void f(void); «MAY_GC¦» void g(void) { f(); } void f(void) { g(); }", "cannot"),
    "variable": ("«¦MAY_GC» void (*p)(void); void f(void) { p = gc; }", LOST),
    "field": ("struct S { int i; «¦MAY_GC» void (*p)(void); } table[] = {{.p = gc}};", LOST),
    "hook": ("struct { «¦MAY_GC» void (*p)(void); } s; void f(void) { STORE_RELEASE(s.p, gc); }", LOST),
    "callback": ("void each(«¦MAY_GC» void (*p)(void)); void f(int i) { each(i ? gc : 0); }", LOST),
    "copy": ("«¦MAY_GC» void (*p)(void); void f(MAY_GC void (*q)(void)) { p = q; }", LOST),
    "returned": ("typedef «¦MAY_GC» void T(void); T *f(void) { return gc; }", LOST),
    "failure": ("MAY_GC_ON_FAILURE bool f(int i) { if (i) return check(); gc(); return «1¦0»; }", "may succeed"),
    "result": (
        "MAY_GC void end(int *);"
        "MAY_GC void *f(Handle h) { __attribute__((cleanup(end))) int i = 0; return «handle_get(h)¦h.slot»; }",
        "returned through end",
    ),
}

# The same for the body of a marked function that has `o`, `h` and `n`.
BODIES = {
    "straight": ("gc(); «¦o = handle_get(h);» use(o);", STALE),
    "ref": ("Ref r = *h.slot; gc(); use(0, «r¦*h.slot»);", STALE),
    "branch": ("if (n) { gc(); «¦return 0;» } use(o);", STALE),
    "short_circuit": ("if (n || (gc(), «n¦0»)) use(o);", STALE),
    "while": ("while (n--) { use(o); gc(); «¦o = handle_get(h);» }", STALE),
    "for": ("for (; n; use(o)) { gc(); «if (n) continue;¦» o = handle_get(h); }", STALE),
    "do": ("do { use(o); gc(); } while («n¦0»);", STALE),
    "break": ("for (;;) { gc(); «¦o = handle_get(h);» if (n) break; o = 0; } use(o);", STALE),
    "switch": ("switch (n) { case 0: gc(); «¦break;» case 1: use(o); }", STALE),
    "goto": ("again: use(o); gc(); «¦o = handle_get(h);» goto again;", STALE),
    "computed_goto": ("void *p = &&again; again: use(o); gc(); «¦o = handle_get(h);» goto *p;", STALE),
    "interior": ("int *p = ARRAY_DATA(o, int) + 1, i = *p; gc(); return «*p¦i»;", STALE),
    "field_address": ("uint32_t *p = &o->hash, i = *p; gc(); return «*p¦i»;", STALE),
    "slot": ("Slot s = «slot_object(o)¦slot_int(n)»; gc(); use(0, s);", STALE),
    "slots": ("Slot s[2] = {slot_object(o)}; gc(); «¦s[0] = s[1] = slot_int(0);» use(s);", STALE),
    "struct": ("struct S { Object *o; int i; } s = {o, 1}; gc(); use(0, «s.o¦s.i»);", STALE),
    "out_parameter": ("Slot s; use(&s); gc(); return «s.ref¦s.i»;", STALE),
    "filled_struct": ("struct { Object *o; int i; } s; use(&s); gc(); use(0, «s.o¦s.i»);", STALE),
    "vector": ("VECTOR(Object *) v; use(&v); gc(); use(0, «v.items[0]¦v.count»);", STALE),
    "unseen_callee": ("char *in(Object *), *copy(Arena *, Object *), *p = «in(o)¦copy(0, o)»; gc(); use(p);", STALE),
    "null_test": ("gc(); return «o->hash¦o != NULL»;", STALE),
    "failed": ("if («!¦»check()) use(o);", STALE),
    "try": ("TRY(n && «make()¦check()»); use(o);", STALE),
    "untested": ("bool ok = check(); if («n¦ok») use(o);", STALE),
    "tested_late": ("bool ok = check(); «gc();¦» if (ok) use(o);", STALE),
    "excused_variable": ('«¦GC_SAFE("A reason.")» Object *p = o; gc(); use(p);', STALE),
    "arguments": ("«use(handle_get(h), make());¦o = make(); use(handle_get(h), o);»", UNORDERED),
    "earlier_argument": ("use(0, «array_length(o)¦n», !make());", UNORDERED),
    "assignment": ("«handle_get(h)->hash = !make();¦n = !make(); handle_get(h)->hash = n;»", UNORDERED),
    "initializers": ("Object *both[] = {make(), «make()¦NULL»};", UNORDERED),
}

CASES = DECLARATIONS | {
    name: (f"MAY_GC int f(Object *o, Handle h, int n) {{ {body} }}", complaint)
    for name, (body, complaint) in BODIES.items()
}


def form(source: str, which: int) -> str:
    first, *others = source.split("«")
    return first + "".join(part.split("»")[0].split("¦")[which] + part.split("»")[1] for part in others)


def check(folder: Path, sources: dict[str, str]) -> list[str]:
    for name, text in sources.items():
        (folder / name).write_text(text)
    commands = [{"file": str(file), "command": f"cc -I{ROOT}/src -c {file}"} for file in folder.glob("*.c")]
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    result = subprocess.run([ROOT / "scripts/check-gc", folder, folder], capture_output=True, text=True)
    assert (result.returncode != 0) == bool(result.stderr)
    return result.stderr.splitlines()


@pytest.mark.parametrize("name", CASES)
def test_rule(tmp_path: Path, name: str) -> None:
    source, complaint = CASES[name]
    found = check(tmp_path, {"a.c": PRELUDE + form(source, 0)})
    place = f"{tmp_path}/a.c:{len(PRELUDE.splitlines()) + 1}: "
    assert any(line.startswith(place) and complaint in line for line in found), found
    assert check(tmp_path, {"a.c": PRELUDE + form(source, 1)}) == []


def test_calls_are_followed_across_files(tmp_path: Path) -> None:
    sources = {"a.c": PRELUDE + "void g(void) { gc(); }", "b.c": "void g(void); void f(void) { g(); }"}
    assert f"{tmp_path}/b.c:1: {UNMARKED}: it calls g" in check(tmp_path, sources)


def test_a_file_is_checked_again_only_if_it_or_a_header_has_changed(tmp_path: Path) -> None:
    def stored() -> list[int]:
        return [file.stat().st_ino for file in (tmp_path / "check-gc").iterdir()]

    assert check(tmp_path, {"a.c": '#include "a.h"\nvoid f(void) { g(); }', "a.h": "void g(void);"}) == []
    first = stored()
    assert check(tmp_path, {}) == []
    assert stored() == first
    assert UNMARKED in check(tmp_path, {"a.h": PRELUDE + "MAY_GC void g(void);"})[0]


def test_a_file_that_does_not_compile_fails(tmp_path: Path) -> None:
    assert "clang failed" in check(tmp_path, {"a.c": "void f("})[0]
