"""A headless browser for tests of pages, driven over WebDriver on the loopback address.

browser() starts one for all the tests of a file: Chromium, or Firefox if the file is run with
PMUX_BROWSER=firefox, as pmux_add_browser_test does. It opens only files, and has no network."""
import atexit
import base64
import functools
import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import SOURCE, need_program, run

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "End": "\ue010", "Left": "\ue012", "Up": "\ue013",
        "Right": "\ue014", "Down": "\ue015"}
CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-breakpad", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0,
    **dict.fromkeys([
        "network.captive-portal-service.enabled", "network.connectivity-service.enabled",
        "app.update.auto", "app.normandy.enabled", "extensions.update.enabled",
        "extensions.systemAddon.update.enabled", "media.gmp-manager.updateEnabled",
        "toolkit.telemetry.enabled", "toolkit.telemetry.unified", "dom.push.connection.enabled",
        "datareporting.healthreport.uploadEnabled", "datareporting.policy.dataSubmissionEnabled",
        "browser.safebrowsing.malware.enabled", "browser.safebrowsing.phishing.enabled",
        "browser.region.update.enabled", "browser.search.update"], False)}
# Scripts can use these. saying() gives the first element that fits and has the words in it.
HELPERS = """
const one = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const saying = (selector, words) => all(selector).find(node => node.textContent.includes(words));
"""


def chromium():
    need_program("chromium")
    need_program("chromedriver")
    options = {"binary": shutil.which("chromium"), "args": CHROMIUM_FLAGS}
    return ["chromedriver", "--port=0"], {"goog:chromeOptions": options}


def firefox():
    need_program("firefox-esr")
    driver = shutil.which("geckodriver")
    if not driver:
        need_program("micromamba")
        prefix = run(SOURCE / "scripts/conda-prefix", "geckodriver").stdout.strip()
        driver = f"{prefix}/bin/geckodriver"
    options = {"binary": os.path.realpath(shutil.which("firefox-esr")), "args": ["-headless"],
               "prefs": FIREFOX_PREFERENCES}
    return [driver, "--host", "127.0.0.1", "--port", "0", "--websocket-port", "0"], \
        {"moz:firefoxOptions": options}


def until(ask, what):
    """What `ask` gives, once that is true. The limit only keeps a failure from hanging."""
    for _ in range(2400):
        if answer := ask():
            return answer
        time.sleep(0.05)
    raise AssertionError(f"waited in vain for {what}")


class Browser:
    def __init__(self, command, capabilities):
        self.home, self.path = tempfile.mkdtemp(prefix="pmux-browser-"), "/session"
        log = Path(self.home, "driver.log")
        own = {"HOME": self.home, "TMPDIR": self.home, "PATH": os.environ["PATH"],
               "DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
               "MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        with log.open("w") as output:
            self.driver = subprocess.Popen(command, cwd=self.home, env=own, stdout=output,
                                           stderr=output, preexec_fn=os.setpgrp)
        atexit.register(self.close)
        ready = r"(?:successfully on port |Listening on 127.0.0.1:)(\d+)\D"
        self.port = int(until(lambda: re.search(ready, log.read_text()), command[0])[1])
        session = self.call("", {"capabilities": {"alwaysMatch": capabilities}})
        self.path += f"/{session['sessionId']}"
        self.call("/timeouts", {"script": 120000})
        self.call("/window/rect", {"width": 1280, "height": 900})

    def close(self):
        os.killpg(self.driver.pid, signal.SIGKILL)
        self.driver.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    def call(self, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        connection.request("GET" if body is None else "POST", self.path + path,
                           None if body is None else json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, f"{path} {str(body)[-200:]}: {value['message']}"
        return value

    def open(self, name, width=None):
        """A window cannot be made very narrow, so with a width the page is shown in a frame."""
        page = Path(name).resolve()
        if width:
            frame = f'<body style="margin:0"><iframe src="{page.name}" ' \
                    f'style="width:{width}px;height:100vh;border:0;display:block"></iframe>'
            page = page.with_suffix(".frame.html")
            page.write_text(f"<!DOCTYPE html>{frame}")
        self.call("/url", {"url": page.as_uri()})
        if width:
            self.call("/frame", {"id": 0})
        self.settle()
        return self

    def settle(self):
        """Lets the page draw what it has put off until the next frames."""
        self.call("/execute/async", {"args": [], "script": """const next = requestAnimationFrame;
            next(() => next(() => next(() => arguments[0]())));"""})

    def value(self, expression, *arguments):
        return self.call("/execute/sync", {"script": f"{HELPERS} return ({expression});",
                                           "args": arguments})

    def texts(self, selector):
        return self.value("all(arguments[0]).map(node => node.textContent)", selector)

    def text(self, selector):
        return " | ".join(self.texts(selector))

    def find(self, selector, words=""):
        element = self.value("saying(...arguments)", selector, words)
        assert element, f"no {selector} says {words!r}: {self.text(selector)[:600]}"
        return element

    def click(self, selector, words=""):
        element = self.find(selector, words)
        self.value("""(node => {
            node.scrollIntoView({block: 'nearest'});
            const {x, y, width, height} = node.getBoundingClientRect();
            const isFree = node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
            if (!isFree) node.scrollIntoView({block: 'center'});
        })(arguments[0])""", element)
        self.call(f"/element/{element[ELEMENT]}/click", {})

    def type(self, selector, text):
        """`text` can be the name of one of KEYS."""
        self.call(f"/element/{self.find(selector)[ELEMENT]}/value", {"text": KEYS.get(text, text)})

    def box(self, selector, words=""):
        """Its left, right, top, bottom, width and height in the window."""
        element = self.find(selector, words)
        return self.value("arguments[0].getBoundingClientRect().toJSON()", element)

    def screenshot(self, name):
        Path(name).write_bytes(base64.b64decode(self.call("/screenshot")))


@functools.cache
def browser():
    return Browser(*(firefox if os.environ.get("PMUX_BROWSER") == "firefox" else chromium)())
