"""-Xcheck:jni tells of each misuse, and of nothing else."""

import resource
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import BUILD, ROOT, TENURE, home, lines, run

BAD_REFERENCE = "Bad global or local ref passed to JNI"
ERRORS = {
    "unattached": "Using JNIEnv in non-Java thread",
    "other-thread": "Using JNIEnv in the wrong thread",
    "deleted-local": BAD_REFERENCE,
    "deleted-global": BAD_REFERENCE,
    "popped-local": BAD_REFERENCE,
    "local-as-global": "Invalid global JNI handle",
    "global-as-local": "Invalid local JNI handle",
    "global-as-weak": "Invalid weak global JNI handle",
    "null-object": "Null object",
    "object-as-class": "not a class",
    "object-as-string": "non-string",
    "object-as-array": "Non-array",
    "field-type": "Field type (instance) mismatch",
    "static-field": "Static field ID",
    "instance-field": "Non-static field ID",
    "foreign-field": "Wrong field ID",
    "static-method": "Static method ID",
    "foreign-method": "Wrong object class or methodID",
    "element-type": "Array element type mismatch",
    "overrun": "ReleaseIntArrayElements: failed bounds check",
    "critical-underrun": "ReleasePrimitiveArrayCritical: failed bounds check",
    "moved-pointer": "not allocated by its Get function",
    "released-twice": "released already",
    "foreign-text": "ReleaseStringUTFChars called on something",
}
WARNINGS = {
    "pending": "JNI call made with exception pending",
    "unchecked": "without checking exceptions when required to from CallVoidMethod",
    "in-critical": "Calling other JNI functions in the scope of",
    "many-locals": "JNI local refs: 33, exceeds capacity: 32",
    "argument-type": "a JniMisuse in place of a java.lang.String",
    "fault-handler": "SIGBUS handler modified",
    "result-type": "wrong result type",
}


@pytest.fixture(autouse=True)
def no_core_files() -> Iterator[None]:
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_CORE, limits)


def misuse(classes: Path, name: str, option: str = "-Xcheck:jni") -> list[str | Path]:
    return [TENURE, option, "-cp", classes, "JniMisuse", BUILD / "tests/native/libjni_misuse.so", name]


@pytest.mark.parametrize("name", ERRORS)
def test_misuse_that_would_corrupt_the_vm_ends_it(classes: Path, name: str) -> None:
    result = run(*misuse(classes, name))
    assert result.returncode == -signal.SIGABRT
    first = result.stdout.splitlines()[0]
    assert first.startswith("FATAL ERROR in native method: ")
    assert ERRORS[name] in first


@pytest.mark.parametrize("name", WARNINGS)
def test_other_misuse_gets_a_warning_with_the_stack(classes: Path, name: str) -> None:
    warning, native, _, last = lines(*misuse(classes, name, "-XX:+CheckJNICalls"))
    assert WARNINGS[name] in warning
    assert (native, last) == ("\tat JniMisuse.misuse(Native Method)", "done")
    assert lines(*misuse(classes, name, "-XX:-CheckJNICalls")) == ["done"]


@pytest.mark.parametrize("name", ["none", "planned-locals"])
def test_right_use_gets_none(classes: Path, name: str) -> None:
    assert lines(*misuse(classes, name)) == ["done"]


def test_handler_behind_libjsig_gets_none(classes: Path) -> None:
    assert lines("env", f"LD_PRELOAD={home()}/lib/libjsig.so", *misuse(classes, "fault-handler")) == ["done"]


def test_the_jdks_own_libraries_get_none() -> None:
    car = ROOT / "examples/Car.java"
    assert lines(TENURE, "-Xcheck:jni", car) == lines(TENURE, car)
