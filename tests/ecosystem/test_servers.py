"""Servers under load."""

import http.client
import random
import re
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from .software import LOOPBACK, Process, Vm, class_path, compile_program, free_ports, run, server, write

LOAD_ROUNDS = 10
RSS_GROWTH = 1.15  # Allowed between the first half of the load and the second.
TOMCAT = "/usr/share/tomcat10"
SERVER_XML = """<Server port="-1"><Service name="Catalina">
  <Connector address="{address}" port="{port}" SSLEnabled="true" scheme="https" secure="true">
    <SSLHostConfig>
      <Certificate certificateKeystoreFile="keys.p12" certificateKeystorePassword="for-this-test"/>
    </SSLHostConfig>
  </Connector>
  <Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>
</Service></Server>
"""
WEB_XML = """<web-app>
  <servlet><servlet-name>jsp</servlet-name><servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class></servlet>
  <servlet-mapping><servlet-name>jsp</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping>
</web-app>
"""
PAGE = '<%@ page session="false" %><%= System.getProperty("java.vm.name") %> ${param.n * 2}'


def echo(port: int, seed: int) -> None:
    dice = random.Random(seed)
    with socket.create_connection((LOOPBACK, port), timeout=60) as connection, connection.makefile("rb") as answers:
        for _ in range(1000):
            message = dice.randbytes(dice.randint(1, 30000))
            connection.sendall(message)
            assert answers.read(len(message)) == message


def test_netty_echo(vm: Vm) -> None:
    path = class_path(*(f"netty-{part}" for part in ("buffer", "common", "resolver", "transport")))
    compile_program("Echo", path)
    (port,) = free_ports(1)
    with server(vm, port, "java", "-cp", path, "Echo", str(port)), ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda seed: echo(port, seed), range(8)))


def resident_kb(process: Process) -> int:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])


def fetch(port: int, path: str) -> str:
    connection = http.client.HTTPSConnection(LOOPBACK, port, context=ssl.create_default_context(cafile="own.pem"))
    connection.request("GET", path)
    return connection.getresponse().read().decode()


def test_tomcat_with_tls_under_load(vm: Vm, request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    (port,) = free_ports(1)
    write("conf/server.xml", SERVER_XML.format(address=LOOPBACK, port=port))
    write("conf/web.xml", WEB_XML)
    write("conf/catalina.properties", 'common.loader="${catalina.home}/lib/*.jar"\n')
    write("webapps/ROOT/page.jsp", PAGE)
    Path("temp").mkdir()
    store = ["-keystore", "keys.p12", "-storepass", "for-this-test"]
    run("keytool", "-genkeypair", *store, "-keyalg", "EC", "-dname", "CN=localhost", "-ext", f"san=ip:{LOOPBACK}")
    run("keytool", "-exportcert", *store, "-rfc", "-file", "own.pem")
    monkeypatch.setenv("CATALINA_BASE", str(Path.cwd()))
    seconds = max(1, request.config.getoption("load_seconds") // LOAD_ROUNDS)
    pace = write("pace.lua", f"function delay() return {request.config.getoption('pause_ms')} end")
    with server(vm, port, f"{TOMCAT}/bin/catalina.sh", "run") as tomcat:
        assert fetch(port, "/page.jsp?n=21") == f"{vm.name} 42"
        sizes, served = [], 0
        for _ in range(LOAD_ROUNDS):
            load = ["wrk", "-t1", "-c16", f"-d{seconds}", "--timeout=30", f"--script={pace}"]
            report = run(*load, f"https://{LOOPBACK}:{port}/page.jsp?n=1", seconds=seconds + 60)
            assert "Socket errors" not in report and "Non-2xx" not in report, report
            served += int(re.findall(r"(\d+) requests in", report)[0])
            sizes.append(resident_kb(tomcat))
        print(f"{served} requests; resident KB after each round: {sizes}")
        assert served > 0
        assert fetch(port, "/page.jsp?n=4") == f"{vm.name} 8"
        assert "SEVERE" not in Path(f"{port}.log").read_text()
        assert max(sizes[LOAD_ROUNDS // 2 :]) <= RSS_GROWTH * max(sizes[: LOAD_ROUNDS // 2])
