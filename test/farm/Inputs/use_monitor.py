"""use_monitor.py HPDL-FARM: uses the monitor's page in headless Chromium, through WebDriver."""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from farms import Farm, private_farm, wait_until

MARKUP = "<img src=x onerror=document.title=1></td><script>document.title=1</script>"
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url: str, data: bytes | None = None, method: str | None = None) -> tuple[int, bytes]:
    try:
        with OPENER.open(urllib.request.Request(url, data, method=method), timeout=120) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


class Browser:
    def __init__(self, farm: Farm, profile: str) -> None:
        driver = farm.spawn("chromedriver", "--port=0", stdout=subprocess.PIPE)
        assert driver.stdout
        port = next(match[1] for line in driver.stdout if (match := re.search(rb"successfully on port (\d+)", line)))
        self.url = f"http://127.0.0.1:{int(port)}/session"
        options = ["--headless", "--disable-gpu", "--window-size=1240,1000", f"--user-data-dir={profile}",
                   "--no-proxy-server", "--disable-background-networking", "--disable-component-update",
                   "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
                   *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        wanted = {"goog:chromeOptions": {"args": options}, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self.url += "/" + self.send("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def send(self, path: str, body: Any = None, method: str | None = None) -> Any:
        status, answer = fetch(self.url + path, None if body is None else json.dumps(body).encode(), method)
        if status != 200:
            raise LookupError(answer[:300])
        return json.loads(answer)["value"]

    def evaluate(self, expression: str) -> Any:
        return self.send("/execute/sync", {"script": f"return {expression}", "args": []})

    def shows(self, where: str, text: str) -> None:
        shown = f"document.querySelector('{where}').innerText"
        wait_until(f"{text!r} in {where}", lambda: text in self.evaluate(shown))

    def click(self, selector: str) -> None:
        def attempt() -> bool:
            try:
                [element] = self.send("/element", {"using": "css selector", "value": selector}).values()
                self.send(f"/element/{element}/click", {})
                return True
            except LookupError:  # The page has not caught up, or has replaced the row.
                return False

        wait_until(f"a click on {selector}", attempt)


def use_page(farm: Farm, browser: Browser, address: str) -> None:
    worker = farm.work("one", "./scan")
    farm("submit", "--wait", "add", 1, 2)
    failed, endless, queued = (int(farm("submit", *words))
                               for words in [("crash", MARKUP), ("pass", "never"), ("echo", MARKUP)])
    browser.send("/url", {"url": address})
    browser.shows("#failures", f"crash({MARKUP})")
    browser.shows("#workers", "pass(never)")
    browser.shows("#queue", f"echo({MARKUP})")
    browser.shows("#figures", "1\nfailed")
    for kind in ["done", "failed", "running"]:
        assert browser.evaluate(f"document.querySelectorAll('#timeline rect.{kind}').length") == 1, kind
    browser.click(f"[data-path='/log/{failed}']")
    browser.shows("#log", MARKUP)
    assert browser.evaluate("[document.title, document.images.length]") == ["hpdl-farm", 0]

    for ticket in [queued, endless]:
        browser.click(f"[data-path='/cancel/{ticket}']")
        assert "has been cancelled" in farm.attempt("result", "--wait", ticket).stderr
    Path("mended").touch()
    browser.click(f"[data-path='/retry/{failed}']")
    wait_until("the retry", lambda: farm.attempt("result", failed).stdout == "1\n")
    browser.click("[data-path='/stop/one']")
    assert worker.wait(60) == 0
    browser.shows("#workers", "There are no workers.")
    faults = [entry for entry in browser.send("/se/log", {"type": "browser"}) if "favicon" not in entry["message"]]
    assert not faults, faults


def main() -> None:
    with private_farm(Path(sys.argv[1]), "sqlite", lease=2) as farm, tempfile.TemporaryDirectory() as profile:
        monitor = farm.spawn(farm.tool, "monitor", farm.workspace, stdout=subprocess.PIPE)
        assert monitor.stdout
        address = monitor.stdout.readline().decode().strip()
        site, port = re.findall(r"^(http://127\.0\.0\.1:(\d+))/\?token=[0-9a-f]{32}$", address)[0]
        listening = subprocess.check_output(["ss", "-Hltn", f"sport = :{port}"], text=True)
        assert [line.split()[3] for line in listening.splitlines()] == [f"127.0.0.1:{port}"], listening
        for path, data in [("/", None), ("/?token=", None), ("/state/1", None), ("/log/1", None), ("/stop/", b"")]:
            assert fetch(site + path, data)[0] == 403, path
        browser = Browser(farm, profile)
        try:
            use_page(farm, browser, address)
            monitor.terminate()
            browser.shows("#trouble", "This page is out of date")
        finally:
            browser.send("", method="DELETE")


if __name__ == "__main__":
    main()
