"""Each test starts in an empty folder, with JAVA_HOME and PATH leading to the VM under test."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("ecosystem.software")

from .software import BUILD, JDK, SOFTWARE, Vm  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--hotspot", action="store_true", help="run on the stock JDK, to check the tests themselves")
    parser.addoption("--vm-options", default="", help="options for every JVM that a test starts")
    parser.addoption("--load-seconds", type=int, default=600, help="how long Tomcat is under load")
    parser.addoption("--pause-ms", type=int, default=10, help="between the requests of each of Tomcat's 16 clients")
    parser.addoption("--starts", type=int, default=1000, help="how often JPype is started")
    parser.addoption(
        "--spark", type=Path, default=SOFTWARE / "pyspark/pyspark", help="the folder with Spark's bin and jars"
    )


@pytest.fixture(autouse=True)
def vm(request: pytest.FixtureRequest, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Vm:
    for name in list(os.environ):
        if "JAVA" in name or name in ("CLASSPATH", "JDK_ALTERNATE_VM", "TENURE_CACHE"):
            monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("JAVA_HOME", str(JDK))
    monkeypatch.chdir(tmp_path)
    if request.config.getoption("hotspot"):
        chosen = Vm(JDK, "OpenJDK 64-Bit Server VM")
    else:
        home = subprocess.check_output([BUILD / "bin/tenure", "--home"], text=True).strip()
        chosen = Vm(Path(home), "Tenure 64-Bit Server VM for OpenJDK")
    monkeypatch.setenv("JAVA_HOME", str(chosen.home))
    monkeypatch.setenv("PATH", f"{chosen.home}/bin:{os.environ['PATH']}")
    if options := request.config.getoption("vm_options"):
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", options)
    return chosen
