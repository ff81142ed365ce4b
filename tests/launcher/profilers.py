"""Clients too large to install for `make test`, so this file's name keeps it out. `make test-profilers` runs it."""

import re
from pathlib import Path

from clients import ITEMS, known, tool
from support import JDK, TENURE, lines, run, write

HEAP_LIBRARY = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
READER = """
import org.graalvm.visualvm.lib.jfluid.heap.*;

class Reader {
  public static void main(String[] args) throws Exception {
    Heap heap = HeapFactory.createHeap(new java.io.File(args[0]));
    System.out.println(heap.getJavaClassByName("Known$Item").getInstancesCount());
    Instance first = (Instance) heap.getJavaClassByName("Known").getValueOfStaticField("items");
    System.out.println(first.getValueOfField("number") + " " + first.getRetainedSize() / first.getSize());
    System.out.println(heap.getSystemProperties().get("java.vm.vendor"));
    for (Object root : heap.getGCRoots()) {
      if (root instanceof JavaFrameGCRoot frame
          && frame.getInstance().getJavaClass().getName().equals("Known$OnStack")) {
        System.out.println(frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()].getMethodName());
      }
    }
  }
}
"""


def test_visualvm_reads_a_dump(classes: Path) -> None:
    with known(classes) as pid:
        tool("jmap", "-dump:file=known.hprof", pid)
    found = lines(JDK / "bin/java", "-cp", HEAP_LIBRARY, write(Path("Reader.java"), READER), "known.hprof")
    assert found == [str(ITEMS), f"{ITEMS - 1} {ITEMS}", "The Tenure project", "main"]


def test_perf_names_java_frames(classes: Path) -> None:
    perf = ["perf", "record", "-g", "-o", "data", "-e", "cpu-clock:u"]
    recording = run(*perf, TENURE, "-XX:+PerfMap", "-cp", classes, "Known", "spin")
    assert recording.returncode == 0, recording.stderr
    samples = run("perf", "script", "-i", "data", "-F", "ip,sym,dso").stdout
    for path in set(re.findall(r"/tmp/perf-\d+\.map", samples)):
        Path(path).unlink()
    assert re.search(r"(\w+ Known.recurse\(I\)I \[\w+\] .*\n\s+){3}", samples)
