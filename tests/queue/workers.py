"""`sitegraph worker` as real processes."""

import json
import os
import re
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from tests.serve.servers import eventually
from tests.sites import COMMAND, html, product

_SETTINGS = {"SITEGRAPH_LOG_FORMAT": "json", "SITEGRAPH_WORKER_TIMEOUT": "4", "SITEGRAPH_WORKERS": "1"}


class Worker(subprocess.Popen):
    def __init__(self, variables):
        command = [*COMMAND, "worker", "--port", "0"]
        super().__init__(command, stderr=subprocess.PIPE, text=True, env=os.environ | _SETTINGS | variables)
        self.lines = []
        self.reader = threading.Thread(target=lambda: self.lines.extend(self.stderr))
        self.reader.start()

    def said(self, words):
        return [entry for entry in map(json.loads, self.lines[:]) if words in entry["message"]]

    def get(self, path):
        address = re.search(r"http\S+", self.said("Health and metrics")[0]["message"])[0]
        return httpx2.get(address + path, trust_env=False)

    def pages(self, work):
        return figures(self.get("/metrics")).get(("sitegraph_worker_pages_total", work), 0)


def figures(response):
    families = text_string_to_metric_families(response.text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@contextmanager
def working(count=1, **variables):
    """Each must end by itself when asked to, and have logged only JSON with no fault in it."""
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(variables)) for _ in range(count)]
        try:
            eventually(lambda: all(each.said("Waiting for jobs") for each in workers))
            yield workers
        finally:
            for each in workers:
                each.terminate()
            for each in workers:
                each.reader.join()
    for each in workers:
        assert not (faults := [entry for entry in each.said("") if entry["level"] == "error"]), faults
        assert each.returncode in (0, -9)


def shop(size):
    pages = {f"/{n}.html": product(f"Tool {n}", n + 1, [f"{(n * 7 + 1) % size}.html"]) for n in range(size)}
    return pages | {"/": html("Shop", links=list(pages))}
