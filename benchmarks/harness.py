"""What the benchmarks share: sites to build, a server for them, and the cost of a command."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

COMMAND = [sys.executable, "-m", "sitegraph"]


class QuietHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *arguments: Any) -> None:
        # A crawler that has finished may drop its idle connections.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*arguments)


@contextmanager
def served(folder: Path, before_reply: Callable[[], None] = lambda: None) -> Iterator[str]:
    class Handler(QuietHandler):
        def do_GET(self) -> None:
            before_reply()
            super().do_GET()

    with Server(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def measure(*arguments: str) -> tuple[float, int]:
    """The wall time of a command, and its peak memory in MB."""
    began = time.perf_counter()
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    return time.perf_counter() - began, usage.ru_maxrss >> 10


def _make_shop(folder: Path, pages: int) -> Path:
    folder.mkdir()
    for number in range(pages):
        offer = {"@type": "Offer", "price": number + 1, "priceCurrency": "EUR"}
        data = {"@context": "https://schema.org", "@type": "Product", "name": f"Tool {number}", "offers": offer}
        sizes = "".join(f"<dt>{name}<dd>{number + n} mm" for n, name in enumerate(("Width", "Height", "Depth")))
        links = "".join(f'<a href="{n}.html">Tool {n}</a> ' for n in range(5 * number + 1, min(5 * number + 6, pages)))
        (folder / f"{number or 'index'}.html").write_text(
            f'<title>Tool {number}</title><script type="application/ld+json">{json.dumps(data)}</script>'
            f"<main><h1>Tool {number}</h1><p>It is the tool for job {number}.</p><dl>{sizes}</dl>{links}</main>"
        )
    return folder


def folder_of(site: str, scratch: str) -> Path:
    """A number stands for a made-up shop of so many pages."""
    return _make_shop(Path(scratch, "shop"), int(site)) if site.isdecimal() else Path(site)


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """The address of a new database beside the one that `server` names."""
    import psycopg

    name, parts = f"sitegraph_benchmark_{uuid.uuid4().hex}", urlsplit(server)
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}".encode())
        try:
            yield f"postgresql://{parts.netloc}/{name}?{parts.query}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)".encode())
