"""`sitegraph serve` as a real process."""

import json
import os
import re
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx2

from tests.sites import COMMAND, html

EVENTS = {"Accept": "text/event-stream"}


@contextmanager
def serving(*flags, **variables):
    """A client for the server. The server must have logged no fault by the time that it stops."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        log = []
        reader = threading.Thread(target=lambda: log.extend(process.stderr))
        try:
            address = re.search(r"Serving on ([\w:/.]+)", process.stderr.readline())[1]
            reader.start()
            with httpx2.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.log, client.process = log, process
                yield client
        finally:
            process.terminate()
        reader.join()
    assert "Traceback" not in "".join(log), "".join(log)


def events(response):
    """Each server-sent event's name, id and data."""
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield fields["event"], fields.get("id"), json.loads(fields["data"])
            fields = {}


def build(api, source, **options):
    with api.stream("POST", "/api/builds", json={"source": str(source), **options}, headers=EVENTS) as response:
        assert response.status_code == 200, response.read()
        return list(events(response))[-1][2]


def problem(response):
    assert list(response.json()) == ["error"]
    return response.status_code, response.json()["error"]["code"]


def stall(web):
    """Give a site a page that comes only once the event is set."""
    released = threading.Event()
    web.pages["/"] = html("Home", links=["slow", "quick"])
    web.pages["/quick"] = html("Quick")
    web.pages["/slow"] = lambda _: released.wait(60) and html("Slow")
    return released


def eventually(holds):
    """Wait for what a server does in the background."""
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)
