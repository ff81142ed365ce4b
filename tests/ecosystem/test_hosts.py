"""Programs in other languages that create a JVM inside their own process."""

import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from .software import SECONDS, Vm, run

# Debian's is not position-independent, so its malloc heap starts at a random place among the VM's low addresses.
PYTHON = "/usr/bin/python3"
START = """
import jpype, jpype.imports
jpype.startJVM(classpath=["/usr/share/java/org.jpype.jar"])
from java.lang import System
print(System.getProperty("java.vm.name"))
"""
WORK = """
import threading
from java.util import ArrayList
from java.util.stream import IntStream

print(IntStream.range(0, 50_000).map(lambda n: n % 7).sum())
words = ArrayList(["pear", "fig", "apple"])
words.sort(jpype.JProxy("java.util.Comparator", dict={"compare": lambda a, b: len(a) - len(b)}))
print(words)
sums = []
threads = [threading.Thread(target=lambda: sums.append(IntStream.range(0, 10_000).sum())) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sums)
try:
    words.addAll(None)
except jpype.JClass("java.lang.NullPointerException"):
    print("caught")
ballast = [bytes(1000) for _ in range(500_000)]
System.gc()
print(len(ballast))
"""


def test_jpype_calls_both_ways(vm: Vm) -> None:
    total = sum(n % 7 for n in range(50_000))
    expected = [vm.name, str(total), "[fig, pear, apple]", str([sum(range(10_000))] * 4), "caught", "500000"]
    assert run(PYTHON, "-c", START + WORK).splitlines() == expected


def test_jpype_always_starts(vm: Vm, request: pytest.FixtureRequest) -> None:
    def start(_: int) -> tuple[int, str]:
        result = subprocess.run([PYTHON, "-c", START], capture_output=True, text=True, timeout=SECONDS)
        return result.returncode, result.stdout + (result.stderr[-200:] if result.returncode else "")

    starts = request.config.getoption("starts")
    with ThreadPoolExecutor(2) as pool:
        assert Counter(pool.map(start, range(starts))) == {(0, f"{vm.name}\n"): starts}
