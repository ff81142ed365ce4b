"""Clusters whose members are all on loopback."""

import socket
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from .software import (
    LOOPBACK,
    SECONDS,
    Vm,
    background,
    class_path,
    compile_program,
    fails_from,
    free_ports,
    run,
    server,
    wait_until,
    write,
)

WRITES = 200  # Before the leader is killed, and again after.
ZOO_CFG = """tickTime=1000
initLimit=60
syncLimit=30
maxSessionTimeout=120000
admin.enableServer=false
dataDir={folder}
clientPortAddress={address}
clientPort={port}
{members}
"""


def is_leader(port: int) -> bool:
    with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=60) as connection:
        connection.sendall(b"srvr")
        return "Mode: leader" in connection.makefile().read()
    return False


def acknowledged() -> list[str]:
    return [line for line in Path("writer.log").read_text().splitlines() if line.startswith("acknowledged ")]


def test_zookeeper_loses_no_write_with_its_leader(vm: Vm) -> None:
    path = class_path("zookeeper", "slf4j-nop")
    compile_program("Writer", path)
    ports = free_ports(9)
    members = "\n".join(f"server.{i + 1}={LOOPBACK}:{ports[3 + i]}:{ports[6 + i]}" for i in range(3))
    with ExitStack() as stack:
        nodes = {}
        for number, port in enumerate(ports[:3], 1):
            folder = write(f"node{number}/myid", str(number)).parent
            settings = write(
                f"{number}.cfg", ZOO_CFG.format(folder=folder, address=LOOPBACK, port=port, members=members)
            )
            main = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
            nodes[port] = stack.enter_context(server(vm, port, "java", "-cp", path, main, settings))
        wait_until(lambda: any(map(is_leader, nodes)), *nodes.values())
        addresses = ",".join(f"{LOOPBACK}:{port}" for port in nodes)
        writer = stack.enter_context(background("writer.log", "java", "-cp", path, "Writer", addresses))
        wait_until(lambda: len(acknowledged()) >= WRITES, writer)

        (leader,) = filter(is_leader, nodes)
        nodes[leader].kill()
        nodes.pop(leader).wait()
        before = len(acknowledged())
        wait_until(lambda: len(acknowledged()) >= before + WRITES, writer, *nodes.values())
        writer.communicate(timeout=SECONDS)
        assert writer.returncode == 0
        assert sum(map(is_leader, nodes)) == 1
        for port in nodes:
            stored = run("java", "-cp", path, "Writer", f"{LOOPBACK}:{port}", "read").splitlines()
            assert {line.removeprefix("acknowledged ") for line in acknowledged()} <= set(stored)


@fails_from(23, "Spark's Hadoop calls Subject.getSubject")
def test_spark_shuffles_between_two_workers(
    vm: Vm, request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> None:
    spark = request.config.getoption("spark")
    compile_program("Shuffle", f"{spark}/jars/*")
    run("jar", "cf", "job.jar", *Path().glob("Shuffle*.class"))
    own = {
        "SPARK_HOME": spark,
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_DIRS": Path.cwd(),
        "SPARK_SCALA_VERSION": "2.13",
    }
    for name, value in own.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("SPARK_MASTER_OPTS", "-Dspark.master.rest.enabled=false -Dspark.worker.timeout=600")
    master, *workers = free_ports(3)
    url = f"spark://{LOOPBACK}:{master}"

    def daemon(main: str, port: int) -> list[str]:
        where = ["--host", LOOPBACK, "--port", str(port), "--webui-port", "0"]
        return [f"{spark}/bin/spark-class", f"org.apache.spark.deploy.{main}", *where]

    with ExitStack() as stack:
        stack.enter_context(server(vm, master, *daemon("master.Master", master)))
        for port in workers:
            share = ["--cores", "1", "--memory", "1g", "--work-dir", f"{Path.cwd()}/work{port}", url]
            stack.enter_context(server(vm, port, *daemon("worker.Worker", port), *share))
        settings = ["ui.enabled=false", f"driver.host={LOOPBACK}", "sql.shuffle.partitions=4", "cores.max=2"]
        settings += [
            "scheduler.minRegisteredResourcesRatio=1",
            f"scheduler.maxRegisteredResourcesWaitingTime={SECONDS}s",
        ]
        options = [f"--conf=spark.{setting}" for setting in settings]
        output = run(f"{spark}/bin/spark-submit", "--master", url, *options, "--class", "Shuffle", "job.jar")

    sums: Counter[int] = Counter()
    for number in range(200_000):
        sums[number * number % 101] += number
    rows = " ".join(f"{key}={total}" for key, total in sorted(sums.items()))
    assert output.splitlines() == [f"[{vm.name} 0, {vm.name} 1]", rows, rows]
