"""Drives headless Chromium and Firefox on local files, by WebDriver. Neither may look up a host."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENURE_BUILD", ROOT / "build"))
TENURE = BUILD / "bin/tenure"
SECONDS = 120
KEYS = {"End": "\ue010", "Home": "\ue011", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}

CHROMIUM = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-component-update", "--accept-lang=en"]
CHROMIUM += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
FIREFOX = {"network.dns.disabled": True, "network.proxy.type": 0, "intl.accept_languages": "en"}
BROWSERS: dict[str, tuple[str, dict[str, Any]]] = {
    "chromium": ("chromedriver", {"goog:chromeOptions": {"args": CHROMIUM}}),
    "firefox": ("geckodriver", {"moz:firefoxOptions": {"args": ["-headless"], "prefs": FIREFOX}}),
}

LISTENER = "<script>var errors = []; onerror = (message) => errors.push(message);</script>"
# Firefox hides the page's own names from a driver's script.
RUN_IN_PAGE = """
document.head.appendChild(Object.assign(document.createElement("script"), { text: arguments[0] })).remove();
return [window.outcome, window.errors];"""
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const click = (id, times = 1) => { while (times-- > 0) document.getElementById(id).click(); };
"""


def tenure(*words: str | Path, status: int = 0) -> None:
    environment = os.environ | {"LC_ALL": "C.UTF-8", "TENURE_CACHE": "off"}
    result = subprocess.run([TENURE, *words], env=environment, capture_output=True, timeout=SECONDS)
    assert result.returncode == status, result.stderr


def compile_java(folder: Path, *sources: Path) -> Path:
    tenure("-m", "jdk.compiler/com.sun.tools.javac.Main", "-g", "-d", folder, *sources)
    return folder


class Browser:
    """A page is shown in a frame, since no browser makes its window as narrow as a phone."""

    def __init__(self, port: int, capabilities: dict[str, Any], folder: Path) -> None:
        self.port, self.folder, self.session = port, folder, "/session"
        self.session += "/" + self.ask("POST", "", capabilities={"alwaysMatch": capabilities})["sessionId"]
        self.ask("POST", "/window/rect", width=1500, height=1100)
        self.shown = 0

    def ask(self, method: str, path: str, **body: object) -> Any:  # noqa: ANN401
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=SECONDS)) as connection:
            content = json.dumps(body) if method == "POST" else None
            connection.request(method, self.session + path, content, {"Content-Type": "application/json"})
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def open(self, page: Path, fragment: str = "", width: int = 1366, height: int = 650) -> None:
        """In English, whatever an earlier test has chosen."""
        self.shown += 1
        copy = self.folder / f"{self.shown}.html"
        copy.write_text(page.read_text().replace("<style>", LISTENER + "<style>", 1))
        self.size = width, height
        self.load(copy.as_uri() + fragment)
        if self.run("return document.documentElement.lang") != "en":
            self.click("#language")

    def load(self, url: str) -> None:
        holder = self.folder / "holder.html"
        holder.write_text(f'<iframe src="{url}" width={self.size[0]} height={self.size[1]} style="border: 0"></iframe>')
        self.ask("POST", "/url", url="about:blank")
        self.ask("POST", "/url", url=holder.as_uri())
        self.ask("POST", "/frame", id=0)
        self.run("focus()")

    def reload(self) -> None:
        self.load(self.run("return location.href"))

    def run(self, script: str) -> Any:  # noqa: ANN401
        """Returns what the script does, which may use HELPERS. Fails if the page's own scripts have failed."""
        whole = f"{{ {HELPERS} window.outcome = (() => {{ {script} }})(); }}"
        result, errors = self.ask("POST", "/execute/sync", script=RUN_IN_PAGE, args=[whole])
        assert errors == []
        return result

    def texts(self, selector: str) -> list[str]:
        return list(self.run(f"return texts({json.dumps(selector)})"))

    def element(self, selector: str) -> str:
        (name,) = self.ask("POST", "/element", using="css selector", value=selector).values()
        return f"/element/{name}"

    def click(self, selector: str) -> None:
        """With the mouse, so it fails on what is hidden or covered."""
        self.ask("POST", self.element(selector) + "/click")

    def press(self, *keys: str) -> None:
        """Each is a letter, or one of KEYS."""
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")]
        self.ask("POST", "/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def screenshot(self, file: Path) -> None:
        self.ask("POST", "/frame", id=None)
        file.write_bytes(base64.b64decode(self.ask("GET", self.element("iframe") + "/screenshot")))
        self.ask("POST", "/frame", id=0)


@contextmanager
def started(name: str, folder: Path) -> Iterator[Browser]:
    driver, capabilities = BROWSERS[name]
    program = shutil.which(driver, path=f"{os.environ['PATH']}:{BUILD}/software/{driver}/bin")
    assert program, f"{driver} is missing: run make test-pages"
    log = folder / "driver.log"
    with log.open("w") as output, subprocess.Popen([program, "--port=0"], stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + SECONDS
            while not (port := re.search(r"(?:successfully on port |Listening on [\d.]+:)(\d+)\D", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            browser = Browser(int(port[1]), capabilities, folder)
            try:
                yield browser
            finally:
                browser.ask("DELETE", "")
        finally:
            process.terminate()
