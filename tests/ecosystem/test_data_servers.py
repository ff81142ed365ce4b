"""A search engine and a query engine, each started by its own script with the JVM options that are usual for it."""

import json
import os
import shutil
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest

from .software import LOOPBACK, RELEASE, SOFTWARE, Vm, ask, fails_from, free_ports, server, wait_until, write

DOCUMENTS = 20_000
COLOURS = ["red", "green", "blue", "black", "white"]
# OpenSearch refuses to run as root.
NOT_ROOT = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
TRINO_OPTIONS = """-server -Xmx1G -XX:InitialRAMPercentage=80 -XX:MaxRAMPercentage=80 -XX:G1HeapRegionSize=32M
    -XX:+ExplicitGCInvokesConcurrent -XX:+ExitOnOutOfMemoryError -XX:+HeapDumpOnOutOfMemoryError
    -XX:-OmitStackTraceInFastThrow -XX:ReservedCodeCacheSize=512M -XX:PerMethodRecompilationCutoff=10000
    -XX:PerBytecodeRecompilationCutoff=10000 -Djdk.attach.allowAttachSelf=true -Djdk.nio.maxCachedBufferSize=2000000
    -XX:+UnlockDiagnosticVMOptions -XX:+UseAESCTRIntrinsics -Dfile.encoding=UTF-8"""
if RELEASE < 21:
    TRINO_OPTIONS += " -XX:-G1UsePreventiveGC"
TRINO_CONFIG = """coordinator=true
node-scheduler.include-coordinator=true
http-server.http.port={port}
discovery.uri=http://{address}:{port}
node.environment=test
node.bind-ip={address}
node.internal-address={address}
plugin.dir={plugins}
"""


@fails_from(24, "OpenSearch 2 needs a security manager")
def test_opensearch_indexes_searches_and_runs_scripts(vm: Vm, monkeypatch: pytest.MonkeyPatch) -> None:
    home = shutil.copytree(SOFTWARE / "opensearch/libexec/opensearch", Path("opensearch").resolve())
    (home / "plugins").mkdir()
    monkeypatch.setenv("OPENSEARCH_TMPDIR", str(Path.cwd()))
    port, transport = free_ports(2)
    settings = [f"network.host={LOOPBACK}", f"http.port={port}", f"transport.port={transport}"]
    settings += ["discovery.type=single-node", "cluster.routing.allocation.disk.threshold_enabled=false"]

    def call(method: str, path: str, *lines: object) -> dict[str, Any]:
        body = "".join(json.dumps(line) + "\n" for line in lines)
        return ask(port, method, path, body, Content_Type="application/json")

    with server(vm, port, *NOT_ROOT, home / "bin/opensearch", *(f"-E{setting}" for setting in settings)):
        call("GET", "/_cluster/health?wait_for_status=green")
        (node,) = call("GET", "/_nodes/jvm")["nodes"].values()
        assert node["jvm"]["vm_name"] == vm.name
        documents = [{"n": n, "colour": COLOURS[n * n % 5], "text": f"car {n} of {n % 97}s"} for n in range(DOCUMENTS)]
        for first in range(0, DOCUMENTS, 1000):
            batch = [line for document in documents[first : first + 1000] for line in ({"index": {}}, document)]
            assert not call("POST", "/cars/_bulk", *batch)["errors"]
        call("POST", "/cars/_forcemerge?max_num_segments=1")
        call("POST", "/cars/_refresh")

        assert call("POST", "/cars/_count", {"query": {"match": {"text": "13s"}}})["count"] == len(
            range(13, DOCUMENTS, 97)
        )
        doubled = {"sum": {"script": "doc['n'].value * 2"}}
        by_colour = {"terms": {"field": "colour.keyword"}, "aggs": {"doubled": doubled}}
        buckets = call("POST", "/cars/_search", {"size": 0, "aggs": {"all": by_colour}})["aggregations"]["all"][
            "buckets"
        ]
        sums: Counter[str] = Counter()
        for n in range(DOCUMENTS):
            sums[COLOURS[n * n % 5]] += 2 * n
        assert {bucket["key"]: bucket["doubled"]["value"] for bucket in buckets} == sums
        (node,) = call("GET", "/_nodes/stats/jvm")["nodes"].values()
        assert node["jvm"]["mem"]["heap_used_in_bytes"] > 0


def query(port: int, statement: str) -> list[Any]:
    rows = []
    answer = ask(port, "POST", "/v1/statement", statement, X_Trino_User="test")
    while True:
        if answer.get("error", {}).get("errorName") == "NO_NODES_AVAILABLE":
            return []  # For a few seconds, until the node has announced its catalogs to itself.
        assert "error" not in answer, answer["error"]
        rows += answer.get("data", [])
        if "nextUri" not in answer:
            return rows
        answer = ask(port, "GET", urlsplit(answer["nextUri"]).path, X_Trino_User="test")


def test_trino_joins_and_aggregates(vm: Vm) -> None:
    home = SOFTWARE / "trino-server/opt/trino-server"
    (port,) = free_ports(1)
    plugins = Path("plugins").resolve()
    plugins.mkdir()
    for connector in ("tpch", "memory", "jmx"):
        (plugins / connector).symlink_to(home / "plugin" / connector)
        write(f"etc/catalog/{connector}.properties", f"connector.name={connector}\n")
    write("etc/config.properties", TRINO_CONFIG.format(address=LOOPBACK, port=port, plugins=plugins))
    write("etc/jvm.config", "\n".join(TRINO_OPTIONS.split()))
    folders = [f"--etc-dir={Path.cwd()}/etc", f"--data-dir={Path.cwd()}/data"]

    with server(vm, port, "python3", home / "bin/launcher.py", "run", *folders) as trino:
        wait_until(lambda: "SERVER STARTED" in Path(f"{port}.log").read_text(), trino)
        own_name = 'SELECT vmname FROM jmx.current."java.lang:type=runtime"'
        wait_until(lambda: query(port, own_name), trino)
        assert query(port, own_name) == [[vm.name]]
        query(port, "CREATE TABLE memory.default.items AS SELECT * FROM tpch.tiny.lineitem")
        priorities = dict(query(port, "SELECT orderkey, orderpriority FROM tpch.tiny.orders"))
        sums: Counter[object] = Counter()
        for order, quantity in query(port, "SELECT orderkey, CAST(quantity AS integer) FROM tpch.tiny.lineitem"):
            sums[priorities[order]] += quantity
        joined = "memory.default.items JOIN tpch.tiny.orders USING (orderkey)"
        rows = query(port, f"SELECT orderpriority, sum(quantity) FROM {joined} GROUP BY 1")
        assert len(rows) == 5 and dict(rows) == sums
        assert query(port, "SELECT count(*) FROM tpch.sf1.orders WHERE comment LIKE '%'") == [[1_500_000]]
